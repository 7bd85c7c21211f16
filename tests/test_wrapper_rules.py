"""The wrapper rules of docs/architecture.rst.

Rule 1 is in test_loading.py, rule 8 in test_misuse.py and rule 9 in test_compilers.py.
"""

import re

import pytest

from benchmarks import sass
from tests import specs, toolchains


def ptx_of(source, *headers, options=(), include=toolchains.INCLUDE, compiler="nvrtc"):
    prelude = "".join(f"#include <ptxgen/{name}.cuh>\n" for name in headers) + "using namespace ptxgen;\n"
    done = toolchains.compiler(compiler).compile(prelude + source, "sm_90a", [f"-I{include}", *options])
    assert done.ptx and not done.log, done.log
    assert (outcome := toolchains.ptxas().assemble(done.ptx, "sm_90a")).ok, outcome
    return done.ptx


def test_2_an_unused_pure_call_vanishes():
    ptx = ptx_of("__global__ void k(unsigned* p, unsigned x) { prmt(x, x, 1); *p = bfe(x, 1, 2); }", "bfe", "prmt")
    assert (ptx.count("bfe.u32"), ptx.count("prmt.b32")) == (1, 0)


def test_2_collectives_clocks_and_atomics_stay():
    source = """__global__ void k(unsigned* p, unsigned x) {
      shfl_sync_idx(x, 0, 31, ~0u);
      atom(op_add, p, x);
      *p = get_sreg_clock() - get_sreg_clock();
    }"""
    ptx = ptx_of(source, "shfl_sync", "atom", "get_sreg")
    assert (ptx.count("shfl.sync"), ptx.count("atom.add"), ptx.count("%clock")) == (1, 1, 2)


def test_2_memory_is_read_again_after_a_barrier():
    source = "__global__ void k(int* p, int* q) { int a = *p; barrier_cluster_wait(); *q = a + *p; }"
    assert ptx_of(source, "barrier_cluster").count("ld.global") == 2


def test_3_bits_stay_bits():
    source = """struct Pair { Pair(short); short a, b; };
    __global__ void k(float* f, Pair* p) { *f = shfl_sync_idx(*f, 0, 31, ~0u); *p = shfl_sync_idx(*p, 0, 31, ~0u); }"""
    ptx = ptx_of(source.replace("Pair(short);", "__device__ Pair(short);"), "shfl_sync")
    assert ptx.count("shfl.sync.idx.b32") == 2 and not re.search(r"cvt\S*f32", ptx)


def test_3_typedefs_agree():
    source = """__global__ void k(long* a, long long* b, unsigned long* c) {
      *a = shr(*a, 1), *b = shr(*b, 2), *c = shr(*c, 3);
    }"""
    assert re.findall(r"shr\.\w+", ptx_of(source, "shr")) == ["shr.s64", "shr.s64", "shr.b64"]


SNIPPET = specs.spec(
    "spin",
    """
    effect: memory
    operands: {seen: out u32, last: out u32, addr: global const u32*, wanted: u32, p: local pred}
    variants:
      - syntax: |
          again:
          ld.volatile.global.u32 seen, [addr];
          setp.ne.u32 p, seen, wanted;
          @p mov.u32 last, seen;
          @p bra again;
    """,
)


@pytest.mark.parametrize("compiler", ["nvrtc", "nvrtc-12.0"])
def test_4_snippets_are_braced_and_clobber_early(tmp_path, compiler):
    assert ': "=&r"(seen), "+&r"(last)' in specs.header(tmp_path, "spin", SNIPPET)
    source = "__global__ void k(unsigned* p) { p[1] = spin(p, 1, p[2]) + spin(p, 2, p[3]); }"
    assert ptx_of(source, "spin", include=tmp_path / "out/include", compiler=compiler).count("again:") == 2


def test_5_immediates_survive_a_debug_build():
    source = "__global__ void k() { setmaxnreg_inc<232>(); setmaxnreg_dec(n32_t<40>{}); }"
    options = ["-G", "-DPTXGEN_ALLOW_SETMAXNREG_DEBUG"]
    assert sorted(re.findall(r"aligned\.u32 (\w+);", ptx_of(source, "setmaxnreg", options=options))) == ["232", "40"]


def test_6_typed_addresses_need_no_conversion():
    source = """__global__ void k(shared_address<unsigned long long> barrier) {
      mbarrier_arrive(barrier + 1);
      mbarrier_arrive(space_cluster, mapa(space_cluster, barrier, 1));
    }"""
    ptx = ptx_of(source, "mbarrier_arrive", "mapa")
    assert "cvta" not in ptx and re.search(r"add\.s32\s+%r\d+, %r\d+, 8;", ptx)
    assert "cvta.to.shared" in ptx_of(
        "__global__ void k(long* barrier) { mbarrier_arrive(barrier); }", "mbarrier_arrive"
    )


def test_7_a_carry_chain_is_one_statement(project):
    chain = next(form for form in project.catalog.instruction("add.cc").forms if len(form.lines()) > 3)
    ptx = ptx_of(project.example([chain.id]), "add_cc")
    assert any("add.cc" in block and "addc.cc" in block for block in ptx.split("// begin inline asm"))


def test_7_tied_registers_are_not_read_before_their_wait():
    source = """__global__ void k(float* p, float x) {
      float d[1] = {x};
      p[0] = d[0] * 3;
      wgmma_wait_group<0>(%s);
      p[1] = d[0] * 3;
    }"""
    assert [ptx_of(source % tied, "wgmma_wait_group").count("mul.f32") for tied in ("", "d")] == [1, 2]


def test_10_a_wrapper_costs_nothing(project, request):
    tools = [toolchains.tool(name) for name in ("nvrtc", "ptxas", "cuobjdump")]
    some = ["bfe", "shfl.sync", "vote.sync", "mbarrier.arrive", "ld", "atom", "cvt", "ldmatrix", "wgmma.mma_async"]
    compared, different = sass.compare(project, [] if request.config.getoption("--thorough") else some, *tools)
    assert compared >= len(some) and different == []
