"""Every operation and type of atom and red, with 64 threads contending for each cell."""

import functools
import itertools
from collections import Counter
from dataclasses import dataclass

import ml_dtypes
import numpy as np
import pytest

THREADS, CELLS = 256, 4
OPERATIONS = {
    "add": np.add,
    "min": np.minimum,
    "max": np.maximum,
    "and_op": np.bitwise_and,
    "or_op": np.bitwise_or,
    "xor_op": np.bitwise_xor,
    "inc": lambda old, bound: np.where(old >= bound, 0, old + 1).astype(old.dtype),
    "dec": lambda old, bound: np.where((old == 0) | (old > bound), bound, old - 1),
    "exch": lambda old, value: value,
}
INTEGERS = {"unsigned": np.uint32, "int": np.int32, "unsigned long long": np.uint64, "long long": np.int64}
FLOATS = {"float": np.float32, "double": np.float64}
WHOLE = {"unsigned short": np.uint16, "float": np.uint32, "long": np.uint64, "uint4": np.dtype("V16")}
HALVES = {"f16": np.float16, "bf16": ml_dtypes.bfloat16}

# Where the cells are while the threads work on them, and the scopes that include all threads.
SPACES = {
    "": ("cells", ["", "scope_gpu", "scope_sys"]),
    "space_global": ("cells", ["", "scope_cluster", "scope_gpu", "scope_sys"]),
    "space_shared": ("shared", ["", "scope_cta", "scope_gpu"]),
    "space_cluster": ("mapa(shared, 0)", ["", "scope_cluster", "scope_sys"]),
    "generic remote": ("mapa(shared, 0)", ["", "scope_cluster", "scope_sys"]),
}

PRELUDE = """
#include <ptxgen/%s.cuh>
#include <ptxgen/barrier_cluster.cuh>
#include <ptxgen/createpolicy.cuh>
#include <ptxgen/mapa.cuh>
using namespace ptxgen;
__device__ void meet() { barrier_cluster_arrive(); barrier_cluster_wait(); }
"""
KERNEL = """
extern "C" __global__ void __cluster_dims__(%(blocks)d, 1, 1) case_%(n)d(
    %(type)s* cells, const %(type)s (*values)[%(count)d], const %(type)s* expected, %(type)s (*old)[%(count)d]) {
  __shared__ %(type)s shared[4];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (%(staged)d && i < 4) shared[i] = cells[i];
  meet();
  auto* cell = %(cells)s + i %% 4 * %(count)d;
  %(statement)s;
  meet();
  if (%(staged)d && i < 4) cells[i] = shared[i];
}
"""


@dataclass(frozen=True)
class Case:
    op: str
    type: str  # in C++
    element: np.dtype
    format: str = ""  # what ends the function's name
    count: int = 1  # of the vector
    packed: int = 1  # elements in each of its values


def cases(instruction, space):
    found = [Case(op, *each) for op in ("add", "min", "max", "and_op", "or_op", "xor_op") for each in INTEGERS.items()]
    found += [Case("add", *each) for each in FLOATS.items()]
    found += [Case(op, "unsigned", np.uint32) for op in ("inc", "dec")]
    if instruction == "atom":
        found += [Case("cas", *each) for each in WHOLE.items()]
        found += [Case("exch", *each) for each in WHOLE.items() if each[0] != "unsigned short"]
    shapes = [("add", 1)]
    if SPACES[space][0] == "cells":
        found += [Case("add", "float", np.float32, count=count) for count in (2, 4)]
        shapes += itertools.product(("add", "min", "max"), (2, 4, 8))
    for (name, element), (op, count) in itertools.product(HALVES.items(), shapes):
        found.append(Case(op, "unsigned short", element, name, count))
        found += [Case(op, "unsigned", element, f"{name}x2", count, 2)] if count < 8 else []
    return found


def blocks(space):
    return 1 if space == "space_shared" else 2


def compile_cases(gpu, instruction, space, semantics):
    """One kernel for each case. Semantics, scopes and the use of a cache policy rotate from one to the next."""
    cells, scopes = SPACES[space]
    found, source = cases(instruction, space), PRELUDE % instruction
    orders = itertools.cycle(itertools.product(semantics, scopes))
    for n, (case, (sem, scope)) in enumerate(zip(found, orders, strict=False)):
        hinted = cells == "cells" and case.op != "cas" and n % 7 < 2
        name = [instruction, "noftz" * bool(case.format), "L2_cache_hint" * hinted, case.format]
        arguments = [
            sem,
            scope,
            space * space.startswith("space"),
            f"op_{case.op}",
            "old[i]" * (instruction == "atom" and case.count > 1),
            "cell",
        ]
        arguments += ["expected[i]" * (case.op == "cas"), "values[i]" + "[0]" * (case.count == 1)]
        arguments += ["createpolicy_fractional_L2_evict_last()" * hinted]
        statement = f"{'_'.join(filter(None, name))}({', '.join(filter(None, arguments))})"
        source += KERNEL % {
            "n": n,
            "blocks": blocks(space),
            "type": case.type,
            "count": case.count,
            "staged": cells != "cells",
            "cells": cells,
            "statement": "old[i][0] = " * (instruction == "atom" and case.count == 1) + statement,
        }
    return found, gpu.compile(source)


def draw(rng, case, count, exact):
    """`exact` floats have sums that no order of additions rounds."""
    element, shape = np.dtype(case.element), (count, case.count * case.packed)
    if case.op in ("cas", "exch"):
        # Few values, so that comparisons succeed; they differ in their first or last byte only.
        pool = np.full((4, element.itemsize), 0xA5, np.uint8)
        pool[:, 0], pool[:, -1] = [1, 1, 2, 2], [3, 0xFF, 3, 0xFF]
        return pool[rng.integers(4, size=count)].view(element)
    if case.op in ("inc", "dec"):
        return np.full(shape, 22, element) if exact else rng.integers(0, 9, shape, element)
    if element.kind not in "iu":
        return (rng.integers(-3, 4, shape) if exact and case.op == "add" else rng.normal(0, 9, shape)).astype(element)
    bits = rng.integers(0, 256, (7, count, element.itemsize), np.uint8).view(element)
    # Without a bias, 64 random values would clear or set every bit.
    return {"and_op": np.bitwise_or, "or_op": np.bitwise_and}.get(case.op, np.bitwise_xor).reduce(bits)


def launch(module, n, case, grid, exact):
    rng = np.random.default_rng(n)
    start, values, expected = (draw(rng, case, count, exact) for count in (CELLS, THREADS, THREADS))
    end, old = start.copy(), np.zeros_like(values)
    buffers = [each.view(np.uint8) for each in (end, values, expected, old)]
    module.launch(f"case_{n}", *buffers, grid=grid, block=THREADS // grid)
    return start, values, expected, old, end


def reduced(case, start, values):
    return functools.reduce(OPERATIONS[case.op], values.reshape(-1, *start.shape), start)


def tally(*parts):
    return Counter(np.concatenate(parts).view(f"V{parts[0].itemsize}").tolist())


@pytest.mark.executes("atom")
@pytest.mark.parametrize("space", SPACES)
def test_atom(gpu, space):
    """Each value that a cell ever held is read by exactly one thread, or is its last."""
    found, module = compile_cases(gpu, "atom", space, ["", "sem_relaxed", "sem_acquire", "sem_release", "sem_acq_rel"])
    wrong = []
    for n, case in enumerate(found):
        start, values, expected, old, end = launch(module, n, case, blocks(space), exact=False)
        new = np.where(old == expected, values, old) if case.op == "cas" else OPERATIONS[case.op](old, values)
        for cell, lane in np.ndindex(start.shape):
            written = tally(start[cell : cell + 1, lane], new[cell::CELLS, lane])
            if written != tally(old[cell::CELLS, lane], end[cell : cell + 1, lane]):
                wrong.append(case)
    assert not set(wrong)


@pytest.mark.executes("red")
@pytest.mark.parametrize("space", SPACES)
def test_red(gpu, space):
    found, module = compile_cases(gpu, "red", space, ["", "sem_relaxed", "sem_release"])
    wrong = []
    for n, case in enumerate(found):
        start, values, _, _, end = launch(module, n, case, blocks(space), exact=True)
        if not np.array_equal(end, reduced(case, start, values)):
            wrong.append(case)
    assert not wrong


@pytest.mark.executes("atom", "red")
def test_float_addition_flushes_subnormals_in_global_memory_alone(gpu):
    module = gpu.compile("""
        #include <ptxgen/atom.cuh>
        #include <ptxgen/red.cuh>
        using namespace ptxgen;
        extern "C" __global__ void run(float tiny, float* out) {
          __shared__ float shared[2];
          shared[0] = shared[1] = 0;
          atom(space_global, op_add, out, tiny);
          red(space_global, op_add, out + 1, tiny);
          atom(space_shared, op_add, shared, tiny);
          red(space_shared, op_add, shared + 1, tiny);
          out[2] = shared[0], out[3] = shared[1];
        }""")
    tiny, out = np.float32(1e-40), np.zeros(4, np.float32)
    module.launch("run", tiny, out, block=1)
    assert out.tolist() == [0, 0, tiny, tiny]
