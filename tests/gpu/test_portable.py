"""The portable layer on an NVIDIA GPU."""

import functools
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.gpu import device
from tests.portable import builds, checks

_compiled = {}


@pytest.fixture
def module(gpu):
    if "ptx" not in _compiled:
        _compiled["ptx"] = gpu.compile(checks.SOURCE).ptx
    return device.Module(gpu, _compiled["ptx"])


@pytest.mark.parametrize("name", checks.INTEGERS)
def test_bit_fields(module, name):
    checks.fields(module, name)


@pytest.mark.parametrize("check", [checks.words, checks.toward_zero])
def test_arithmetic(module, check):
    check(module)


@pytest.mark.parametrize("check", [checks.places, checks.votes, checks.cub_shuffles])
def test_warp(module, check):
    check(module, 32)


@pytest.mark.executes("shfl.sync")
@pytest.mark.parametrize("size", checks.SIZES)
def test_shuffles(module, size):
    checks.shuffles(module, 32, size)


@pytest.mark.parametrize(("grid", "block"), [(114, 256), ((4, 19, 6), (8, 4, 4)), (1000, 64)])
def test_100000_barriers(module, grid, block):
    checks.rounds(module, np.zeros(1, np.uint32), 100_000, grid, block)


def test_barrier_across_launches_of_other_shapes(module):
    storage = np.zeros(1, np.uint32)
    for n, blocks in enumerate([1, 2, 3, 5, 7, 9, 17, 33, 131, 200, 257, 300, 1, 513, 900, 1500, 2]):
        checks.rounds(module, storage, 501 + n, blocks, [1, 3, 32, 50][n % 4])


def test_host_owners(gpu, tmp_path):
    assert gpu.run_program(Path(checks.__file__).with_name("barrier_program.cu"), tmp_path) == "passed\n"


CLUSTER_CONTENTION = """
#include <ptxgen/barrier_cluster.cuh>
KERNEL __cluster_dims__(4) on_cluster(T* cell, const T* values, T* olds) {
  contend(cell, values, olds, scope::cluster);
}
KERNEL __cluster_dims__(4) on_another_block(T* cell, const T* values, T* olds) {
  SHARED T copy[11];
  const u32 n = row_major_block_id() * block_shape().x + row_major_thread_id();
  if (n < 11) copy[n] = cell[n];
  ptxgen::barrier_cluster_arrive(), ptxgen::barrier_cluster_wait();
  contend(static_cast<T*>(__cluster_map_shared_rank(copy, 0)), values, olds, scope::cluster);
  ptxgen::barrier_cluster_arrive(), ptxgen::barrier_cluster_wait();
  if (n < 11) cell[n] = copy[n];
}
"""


@pytest.mark.executes("atom")
@pytest.mark.parametrize("name", checks.ATOMIC_TYPES)
def test_atomics_under_contention(gpu, name):
    module = gpu.compile(checks.contention_source(name) + CLUSTER_CONTENTION)
    for scope, blocks in [("device", 64), ("system", 16), ("cluster", 4), ("another_block", 4), ("block", 1)]:
        checks.contention(module, name, scope, blocks)


def test_float_atomics_with_nan_and_signed_zero(gpu):
    body = """KERNEL k(float* cell, const float* value, int* swapped) {
      const u32 n = row_major_thread_id();
      atomic_fetch_min(cell + 3 * n, value[n]);
      atomic_fetch_max(cell + 3 * n + 1, value[n]);
      float expected = value[n];
      swapped[n] = atomic_compare_exchange_strong(cell + 3 * n + 2, expected, 7.0f);
    }"""
    old, value = np.array([[np.nan, 1, np.nan, 0.0, -np.inf], [2, np.nan, np.nan, -0.0, -1]], np.float32)
    cell, swapped = np.repeat(old[:, None], 3, 1), np.zeros(5, np.int32)
    gpu.compile(builds.source(body)).launch("k", cell, value, swapped, block=5)
    assert_array_equal(cell[:, :2].T, [np.fmin(old, value), np.fmax(old, value)])
    assert swapped.tolist() == [0, 0, 1, 0, 0]


# Pairs of blocks take turns. Each reads the other's plain stores, from a line that it has cached, and answers.
MESSAGES = """
KERNEL k(u32* flags, u32* data, u32* wrong) {
  const u32 block = row_major_block_id(), pair = block %% 48;
  u32 *flag = flags + 32 * pair, *message = data + 1024 * pair, mistakes = 0;
  for (u32 turn = block / 48; turn < 4000; turn += 2) {
    for (u32 patience = 0; (%s) != turn; ++patience) if (patience > 1u << 22) trap();
    %s;
    for (u32 i = 0; i < 1024; i += 67) mistakes += message[i] != turn;
    for (u32 i = 0; i < 1024; i += 67) message[i] = turn + 1;
    %s;
  }
  wrong[block] = mistakes;
}
"""


def _on_flag(operation, order, *operands):
    return f"atomic_{operation}({', '.join(['flag', *operands])}, order::{order}, scope::device)"


_load, _store = functools.partial(_on_flag, "load"), lambda order: _on_flag("store", order, "turn + 1")
PROTOCOLS = {
    "release-acquire": (_load("acquire"), "", _store("release")),
    "seq_cst": (_load("seq_cst"), "", _store("seq_cst")),
    "updates": (_on_flag("fetch_or", "acquire", "0"), "", _on_flag("fetch_add", "release", "1")),
    "fences": (
        _load("relaxed"),
        "fence(order::acquire, scope::device)",
        f"fence(order::release, scope::device); {_store('relaxed')}",
    ),
    "unordered": (_load("relaxed"), "", _store("relaxed")),
}


@pytest.mark.executes("ld", "st", "fence")
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_message_passing_between_blocks(gpu, protocol):
    flags, data, wrong = np.zeros((48, 32), np.uint32), np.zeros((48, 1024), np.uint32), np.ones(96, np.uint32)
    gpu.compile(builds.source(MESSAGES % PROTOCOLS[protocol])).launch("k", flags, data, wrong, grid=96, block=1)
    assert (flags[:, 0] == 4000).all()
    # Without ordering the reader gets stale lines from its L1 cache, which shows that this test can fail.
    assert wrong.any() == (protocol == "unordered")


def test_named_barriers_exit_and_double_rounding(gpu):
    body = """KERNEL k(u32* out, double* real) {
      SHARED u32 board[64];
      const u32 n = row_major_thread_id();
      if (n >= 96) ptxgen::cub::ThreadExit();
      if (n < 64) { board[n] = n * n; ptxgen::cub::BAR(64); out[n] = board[63 - n]; }
      if (n < 32) named_barrier_arrive(2, 64);
      if (n >= 64) { named_barrier_sync(2, 64); out[n] = board[n % 64]; }
      if (n == 0) { real[2] = mul_toward_zero(real[0], real[1]); real[3] = fma_toward_zero(1.0, 1.0, -1e-300); }
    }"""
    out, real = np.full(128, 7, np.uint32), np.array([1 / 3, 3, 0, 0])
    gpu.compile(builds.source(body, "compat/cub.cuh")).launch("k", out, real, block=128)
    assert out.tolist() == [n * n for n in [*range(63, -1, -1), *range(32)]] + [7] * 32
    assert real[2:].tolist() == [1 - 2**-53] * 2


def test_trap(gpu, tmp_path):
    """In a program of its own, since a process cannot use the GPU again after a trap."""
    (source := tmp_path / "trap.cu").write_text("""#include <cstdio>
        #include <ptxgen/compat/cub.cuh>
        __global__ void k() { ptxgen::cub::ThreadTrap(); }
        int main() { k<<<1, 1>>>(); std::puts(cudaGetErrorName(cudaDeviceSynchronize())); }""")
    assert gpu.run_program(source, tmp_path) == "cudaErrorLaunchFailure\n"
