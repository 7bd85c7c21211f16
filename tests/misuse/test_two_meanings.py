"""An operand that is easily taken for something else has a type that says what it means."""

import re

import pytest

from tests.misuse.statements import compile_file, compile_statement

COMPILERS = ["nvrtc", "nvrtc-12.0", "clang++-19"]

CP_ASYNC_BOOL_INVERTED = """
#include <ptxgen/cp_async.cuh>
__global__ void stage(const float4* rows, unsigned count) {
  __shared__ float4 tile[128];
  const bool valid = threadIdx.x < count;
  ptxgen::cp_async_cg(tile + threadIdx.x, rows + threadIdx.x, ptxgen::n32_t<16>{}, valid);
}
"""


def test_cp_async_bool_inverted():
    outcome = compile_file(CP_ASYNC_BOOL_INVERTED, "ptxgen::cp_async", "sm_80", "nvcc")
    outcome.assert_refused("Write zero_if(condition) to keep that, or copy_if(in_bounds) to copy.")


def copy(last, compiler="nvrtc"):
    parameters = "char* to, const char* from, int n"
    return compile_statement(
        "cp_async", parameters, f"cp_async_cg(to, from, n32_t<16>{{}}, {last});", "sm_80", compiler
    )


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_bare_bool_is_refused(compiler):
    bare, ignored, copied = (copy(last, compiler) for last in ("n > 7", "zero_if(n > 7)", "copy_if(n <= 7)"))
    bare.assert_refused("A bare bool means")
    ignored.assert_clean()
    copied.assert_clean()


@pytest.mark.parametrize(
    ("argument", "ignores"), [("copy_if(true)", 0), ("copy_if(false)", 1), ("zero_if(true)", 1), ("zero_if(false)", 0)]
)
def test_what_reaches_the_ignore_predicate(argument, ignores):
    ptx = copy(argument).ptx
    (register,) = re.findall(r"setp\.ne\.b32 ignore_, (%r\d+), 0;", ptx)
    assert re.search(rf"mov\.[bu]32\s+{register}, {ignores};", ptx), ptx


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_count_of_bytes(compiler):
    plain, named = copy("n", compiler), copy("copy_bytes(n)", compiler)
    plain.assert_clean()
    assert plain.code == named.code
    assert re.search(r"cp\.async\.cg\.shared\.global \[%r\d+\], \[%rd\d+\], 16, %r\d+;", named.ptx)


def wait(argument):
    return compile_statement("mbarrier_try_wait", "uint64_t* bar, int parity", f"bar[1] = {argument};", "sm_90")


def test_a_parity_is_not_a_barriers_state():
    wait("mbarrier_try_wait(bar, parity)").assert_refused("For a parity, call the function that ends in _parity")
    wait("mbarrier_try_wait(bar, bar[2])").assert_clean()
    wait("mbarrier_try_wait_parity(bar, parity)").assert_clean()


def test_a_state_is_not_a_parity():
    wait("mbarrier_try_wait_parity(bar, bar[2])").assert_refused("write mbarrier_parity(value)")
    wait("mbarrier_try_wait_parity(bar, mbarrier_parity(bar[2] & 1))").assert_clean()


@pytest.mark.parametrize(
    ("header", "operands"), [("cp_async_bulk", "to, from, 64"), ("cp_async_bulk_tensor", "to, from, {0, 0}")]
)
def test_a_cache_policy_is_not_a_multicast_mask(header, operands):
    def copy_with(last):
        statement = f"{header}(space_cluster, space_global, {operands}, bar, {last});"
        return compile_statement(header, "char* to, char* from, uint64_t* bar, uint64_t policy", statement, "sm_90a")

    copy_with("policy").assert_refused("For a cache policy, call the function with L2_cache_hint in its name")
    plain, named = copy_with("0b11"), copy_with("multicast_mask(3ull)")
    plain.assert_clean()
    assert plain.code == named.code


def test_a_count_of_bytes_is_not_a_cache_policy():
    def hinted(last):
        statement = f"cp_async_cg_L2_cache_hint(to, from, n32_t<16>{{}}, {last});"
        return compile_statement("cp_async", "char* to, char* from, int n, uint64_t policy", statement, "sm_80")

    hinted("n").assert_refused("This takes a 64-bit cache policy")
    hinted("n, policy").assert_clean()


def test_a_label_passes_where_its_plain_value_does():
    statement = "*p = ld_L2_cache_hint(space_global, p, cache_policy(policy));"
    compile_statement("cp_async ld", "int* p, uint64_t policy", statement, "sm_80").assert_clean()


@pytest.mark.parametrize(
    ("header", "right", "as_the_intrinsic", "message"),
    [
        ("vote_sync", "vote_sync_ballot(*x > 0, mask)", "vote_sync_ballot(mask, *x > 0)", "mask of lanes"),
        ("match_sync", "match_any_sync(*x, mask)", "match_any_sync(mask, *x)", "mask of lanes"),
        ("shfl_sync", "shfl_sync_bfly(*x, 1, 31, mask)", "shfl_sync_bfly(mask, *x, 1, 32)", "the source lane"),
    ],
)
def test_the_argument_order_of_cudas_intrinsics(header, right, as_the_intrinsic, message):
    def outcome(call):
        return compile_statement(header, "float* x, unsigned mask", f"*x = {call};", "sm_80")

    outcome(right).assert_clean()
    outcome(as_the_intrinsic).assert_refused(message)
