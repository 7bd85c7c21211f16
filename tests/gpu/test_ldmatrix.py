"""ldmatrix, stmatrix and movmatrix on 8 by 8 matrices, with the rows scattered over shared memory."""

import numpy as np
import pytest

from tests.gpu import matrices

ROWS = 64
KERNEL = """
#include <ptxgen/ldmatrix.cuh>
#include <ptxgen/stmatrix.cuh>
extern "C" __global__ void move(uint4* memory, const int* rows, unsigned (*registers)[{count}]) {{
  __shared__ uint4 tile[{rows}];
  for (int i = threadIdx.x; i < {rows}; i += 32) tile[i] = memory[i];
  __syncwarp();
  uint4* row = &tile[rows[threadIdx.x]];
  auto& mine = registers[threadIdx.x];
  {call};
  __syncwarp();
  for (int i = threadIdx.x; i < {rows}; i += 32) memory[i] = tile[i];
}}
"""


def fragments(rows, trans):
    """Each lane's pair of elements from every 8 rows."""
    return np.hstack([matrices.c_fragment(each.T if trans else each) for each in rows.reshape(-1, 8, 8)])


def scattered(seed):
    """Memory, and the row of it that each lane names."""
    rng = matrices.seeded(seed)
    return rng.permutation(ROWS * 8).astype(np.uint16).reshape(ROWS, 8), rng.permutation(ROWS)[:32].astype(np.int32)


@pytest.mark.executes("ldmatrix")
@pytest.mark.parametrize("space", ["shared", "generic"])
@pytest.mark.parametrize("trans", ["", "_trans"])
@pytest.mark.parametrize("count", [1, 2, 4])
def test_ldmatrix(gpu, count, trans, space):
    call = f"ptxgen::ldmatrix_m8n8{trans}(ptxgen::space_{space}, mine, row)"
    (memory, rows), registers = scattered(call), np.zeros((32, count * 2), np.uint16)
    expected = fragments(memory[rows[: count * 8]], trans)
    gpu.compile(KERNEL.format(count=count, rows=ROWS, call=call)).launch("move", memory, rows, registers)
    np.testing.assert_array_equal(registers, expected)


@pytest.mark.executes("stmatrix")
@pytest.mark.parametrize("tag", ["", "ptxgen::space_generic, "], ids=["shared", "generic"])
@pytest.mark.parametrize("trans", ["", "_trans"])
@pytest.mark.parametrize("count", [1, 2, 4])
def test_stmatrix(gpu, count, trans, tag):
    call = f"ptxgen::stmatrix_m8n8{trans}({tag}row, mine)"
    memory, rows = scattered(call)
    expected = memory.copy()
    expected[rows[: count * 8]] = stored = np.arange(count * 64, dtype=np.uint16).reshape(-1, 8) + 1000
    gpu.compile(KERNEL.format(count=count, rows=ROWS, call=call)).launch("move", memory, rows, fragments(stored, trans))
    np.testing.assert_array_equal(memory, expected)


@pytest.mark.executes("movmatrix")
def test_movmatrix(gpu):
    source = """
    #include <ptxgen/movmatrix.cuh>
    extern "C" __global__ void move(unsigned* pairs) {
      pairs[threadIdx.x] = ptxgen::movmatrix_m8n8_trans(pairs[threadIdx.x]);
    }"""
    matrix = np.arange(64, dtype=np.uint16).reshape(8, 8)
    pairs = matrices.c_fragment(matrix)
    gpu.compile(source).launch("move", pairs)
    np.testing.assert_array_equal(pairs, matrices.c_fragment(matrix.T))
