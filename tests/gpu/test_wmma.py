"""Every form of wmma.mma, between wmma.load and wmma.store. The fragments are opaque, so only memory is compared."""

import itertools

import numpy as np
import pytest

from tests.gpu import matrices
from tests.gpu.matrices import bits, encode

BYTES = 4096  # of each matrix's buffer
ELEMENTS = {"s8": "signed char", "u8": "unsigned char", "s32": "int", "f32": "float", "f64": "double"}
UNTYPED = {"f16": "unsigned short", "bf16": "unsigned short", "tf32": "float", "s4": "void", "u4": "void", "b1": "void"}

HEADERS = "".join(f"#include <ptxgen/wmma_{each}.cuh>\n" for each in ("load", "mma", "store"))
KERNEL = """
extern "C" __global__ void {name}(uint4* global) {{
  __shared__ __align__(128) uint4 shared[{pieces}];
  for (int i = threadIdx.x; i < {pieces}; i += 32) shared[i] = global[i];
  __syncwarp();
  char* base = reinterpret_cast<char*>({buffer});
  {statements}
  __syncwarp();
  for (int i = threadIdx.x; i < {pieces}; i += 32) global[i] = {buffer}[i];
}}
"""


class Matrix:
    """One of a, b, c and d as it lies in its buffer."""

    def __init__(self, name, values, type_, order, padded):
        self.name, self.type, self.order, self.padded = name, type_, order, padded
        self.lines = values if order == "row" else values.T
        self.width = self.lines.shape[1] * bits(type_) // 8
        self.pitch = (self.width + 63) // 32 * 32 if padded else self.width

    def within(self, buffers):
        lines = buffers["abcd".index(self.name), : len(self.lines) * self.pitch].reshape(-1, self.pitch)
        return lines[:, : self.width]

    def declaration(self):
        register = ELEMENTS[self.type] if self.type in ("s32", "f32", "f64") else "unsigned"
        doubled = self.type == "f16" and self.name in "ab"
        count = 8 if doubled else self.lines.size * min(bits(self.type), 32) // 1024
        return f"{register} {self.name}[{count}];"

    def transfer(self, shape, space):
        pointer = f"({(ELEMENTS | UNTYPED)[self.type]}*)(base + {'abcd'.index(self.name) * BYTES})"
        verb, operands = ("store", [pointer, "d"]) if self.name == "d" else ("load", [self.name, pointer])
        operands += [str(self.pitch * 8 // bits(self.type))] * self.padded
        suffix = f"_{self.type}" * (self.type in UNTYPED)
        function = f"wmma_{verb}_{self.name}_{self.order}_{shape}{suffix}"
        return f"ptxgen::{function}(ptxgen::space_{space}, {', '.join(operands)});"


def types(opcode):
    """Those of D, of A and B, and of C."""
    found = matrices.types(opcode)
    return found[0], found[1] if len(found) == 4 else "f16", found[-1]


def case(name, opcode, space, padded, flipped):
    """The kernel's source, its buffers, and D as it should be stored."""
    words, (m, n, k), (dtype, type_, ctype) = opcode.split("."), matrices.shape(opcode), types(opcode)
    a, b, c = matrices.problem(matrices.seeded(opcode + name), m, n, k, type_, type_)
    orders = [word for word in words if word in ("row", "col")]
    orders += orders[::-1] if flipped else orders
    values = (a, b, c, matrices.multiply_add(words, a, b, c))
    *inputs, d = map(Matrix, "abcd", values, (type_, type_, ctype, dtype), orders, [padded] * 4)
    buffers = np.full((4, BYTES), 0xA5, np.uint8)
    for each in inputs:
        each.within(buffers)[...] = encode(each.lines, each.type)
    statements = [
        *(each.declaration() for each in (*inputs, d)),
        *(each.transfer(f"m{m}n{n}k{k}", space) for each in inputs),
        f"ptxgen::{opcode.replace('.sync.aligned', '').replace('.', '_')}(d, a, b, c);",
        d.transfer(f"m{m}n{n}k{k}", space),
    ]
    buffer = "shared" if space == "shared" else "global"
    return KERNEL.format(name=name, pieces=BYTES // 4, buffer=buffer, statements="\n  ".join(statements)), buffers, d


@pytest.mark.executes("wmma.load", "wmma.mma", "wmma.store")
@pytest.mark.parametrize("type_", ["f16", "bf16", "tf32", "f64", "s8", "u8", "s4", "u4", "b1"])
@pytest.mark.parametrize("space", ["global", "shared", "generic"])
def test_wmma(gpu, project, type_, space):
    (lowered,) = project.lowered(["wmma.mma"])
    opcodes = [form.opcode for form in lowered.instruction.forms if types(form.opcode)[1] == type_]
    # Where the layouts of A and B are fixed, flipping gives C and D their other layout.
    ways = list(itertools.product(opcodes, (True, False), (False, True) if bits(type_) < 8 else (False,)))
    cases = [case(f"case_{n}", opcode, space, *way) for n, (opcode, *way) in enumerate(ways)]
    module = gpu.compile(HEADERS + "".join(source for source, _, _ in cases))
    differences = {}
    for n, (_, buffers, d) in enumerate(cases):
        before = buffers.copy()
        module.launch(f"case_{n}", buffers)
        d.within(before)[...] = stored = d.within(buffers).copy()
        stray = None if np.array_equal(before, buffers) else "bytes outside D changed"
        differences[ways[n]] = matrices.difference(stored, d.lines, d.type) or stray
    matrices.assert_all_agree(differences)
