"""Small things that stood in the way of a port."""

import re

import pytest

from tests import toolchains
from tests.adoption import builds


def kernel(header, *statements):
    """Each statement is on a line of its own, from line 4 on."""
    head = f'#include <ptxgen/{header}.cuh>\nusing namespace ptxgen;\nextern "C" __global__ void k(unsigned* p) {{\n'
    return head + "\n".join(statements) + "\n}\n"


def assembled(source, target):
    """The asm statements of a source that ptxas accepts."""
    ptx = builds.ptx("nvrtc", source, target)
    assert toolchains.ptxas().assemble(ptx, target).ok
    return re.findall(r"// begin inline asm\s*(.*?)\s*// end inline asm", ptx, re.DOTALL)


@pytest.mark.parametrize("compiler", ["nvcc", "nvrtc", "nvrtc-12.9", "clang++-22"])
def test_the_vector_types_of_32_bytes(compiler):
    copies = [
        f"st(space_global, (ptxgen::{name}*) p, ld(space_global, (const ptxgen::{name}*) p + 1));"
        for name in ("longlong4_32a", "ulonglong4_32a", "double4_32a")
    ]
    ptx = builds.ptx(compiler, builds.CLANG_PRELUDE + kernel("ptx", *copies), "sm_100")
    assert ptx.count("ld.global.v4.b64") == ptx.count("st.global.v4.b64") == 3


def test_those_types_are_the_toolkits_own():
    assert builds.ptx("nvcc", kernel("ld", "*(::double4_32a*) p = ptxgen::double4_32a{1, 2, 3, 4};"), "sm_80")


ADDRESS_RULES = """
#include <ptxgen/mapa.cuh>
template <template <class> class Address>
struct Rules {
  static constexpr Address<double> a{64}, b{96};
  static_assert((a + 2).value == 80 && (2 + a).value == 80 && (a - 2).value == 48 && (a + -2).value == 48);
  static_assert(b - a == 4 && a - b == -4);
  static_assert(a == b - 4 && a != b && a < b && a <= b && a <= a && b > a && b >= a && b >= b);
  static_assert(!(a == b) && !(a != a) && !(a < a) && !(b <= a) && !(a > a) && !(a >= b));
  static constexpr bool steps() {
    Address<double> x = a;
    return (x += 3).value == 88 && (x -= 1).value == 80 && (x++).value == 80 && (++x).value == 96 &&
           (x--).value == 96 && (--x).value == 80;
  }
  static constexpr Address<void> untyped{8};
  static_assert(untyped == untyped);
};
static_assert(Rules<ptxgen::shared_address>::steps() && Rules<ptxgen::cluster_address>::steps());
"""


def test_addresses_step_and_compare_as_pointers_do(tmp_path):
    (source := tmp_path / "rules.cpp").write_text(ADDRESS_RULES)
    builds.run(toolchains.tool("g++"), "-std=c++17", "-Wall", "-Werror", "-fsyntax-only", *builds.OPTIONS, source)


def test_addresses_of_different_windows_or_types_do_not_compare():
    source = kernel(
        "mapa",
        "*p = to_shared(p) == cluster_address<unsigned>{0};",
        "*p = to_shared(p) - shared_address<double>{0};",
        "*p = to_shared(p) < to_shared(p) + 1;",
    )
    assert sorted(builds.errors_by_line(source, "sm_90")) == [4, 5]


def tensor_copy(group):
    barrier = "mapa(space_cluster, (unsigned long long*) p, 0)"
    call = f"cp_async_bulk_tensor(space_shared, space_global, cta_group_{group}, p, p, {{0, 0}}, {barrier});"
    return "#include <ptxgen/mapa.cuh>\n" + kernel("cp_async_bulk_tensor", call)


def test_a_pair_of_blocks_may_share_a_barrier():
    assert (
        "shared::cta.global.tile.mbarrier::complete_tx::bytes.cta_group::2" in assembled(tensor_copy(2), "sm_100a")[1]
    )


def test_a_lone_block_may_not_use_another_blocks_barrier():
    assert "a cluster_address needs" in builds.errors_by_line(tensor_copy(1), "sm_100a")[5]


@pytest.mark.parametrize(
    ("header", "call", "expected"),
    [
        ("st_bulk", "st_bulk(p, *p);", r"st.bulk.weak.shared::cta \[%r\d+\], %rd\d+, 0;"),
        ("st_bulk", "st_bulk_size32(p, *p);", r"st.bulk.weak.shared::cta \[%r\d+\], %r\d+, 0;"),
        (
            "tcgen05_alloc",
            "tcgen05_alloc(cta_group_1, space_generic, p, 32);",
            r"tcgen05.alloc.cta_group::1.sync.aligned.b32 \[%rd\d+\], %r\d+;",
        ),
        (
            "tcgen05_commit",
            "tcgen05_commit(cta_group_1, space_generic, (unsigned long long*) p);",
            r"tcgen05.commit.cta_group::1.mbarrier::arrive::one.b64 \[%rd\d+\];",
        ),
    ],
)
def test_the_width_of_a_size_or_an_address(header, call, expected):
    (statement,) = assembled(kernel(header, call), "sm_100a")
    assert re.fullmatch(expected, statement)


def test_a_wait_loop_takes_a_time_hint():
    (loop,) = assembled(kernel("mbarrier_try_wait", "mbarrier_wait_parity((long*) p, 1, 1000);"), "sm_90")
    assert re.search(r"try_wait.parity.shared::cta.b64 \w+, \[%r\d+\], %r\d+, %r\d+;\s+@!\w+ bra", loop)


def test_only_an_enum_class_of_its_size_is_a_cache_policy():
    copy = "cp_async_bulk_L2_cache_hint(space_global, space_shared, p, p, 16, Hint::first);"
    calls = [f"{{ enum class Hint : {base} {{ first = 1 }}; {copy} }}" for base in ("unsigned long long", "int")]
    assert sorted(builds.errors_by_line(kernel("cp_async_bulk", *calls), "sm_90")) == [5]


def test_a_pinned_register_is_read_again():
    """The compiler must assume that the call changed the value, so it cannot reuse the product."""
    before, after = "float2 x = *(float2*) p; p[2] = x.x * x.y;", "p[3] = x.x * x.y;"
    sources = [kernel("wgmma_fence", before, pin, after) for pin in ("", "pin_registers(x);")]
    assert [builds.ptx("nvrtc", source, "sm_80").count("mul.f32") for source in sources] == [1, 2]
