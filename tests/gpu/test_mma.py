"""Every form of mma and mma.sp that Hopper has."""

import numpy as np
import pytest

from ptxgen.cxx import calls
from tests.gpu import device, matrices
from tests.gpu.matrices import encode


def dense(opcode, rng):
    """The bytes of each lane's inputs, and each lane's elements of the result."""
    (_, atype, btype, ctype), (m, n, k) = matrices.types(opcode), matrices.shape(opcode)
    if (m, n, k, atype) == (8, 8, 4, "f16"):
        return four_products(opcode, rng)
    a, b, c = matrices.problem(rng, m, n, k, atype, btype)
    inputs = {
        "a": encode(matrices.a_fragment(a, atype), atype),
        "b": encode(matrices.b_fragment(b, btype), btype),
        "c": encode(matrices.c_fragment(c), ctype),
    }
    return inputs, matrices.c_fragment(matrices.multiply_add(opcode.split("."), a, b, c))


def four_products(opcode, rng):
    """In .m8n8k4 with .f16, lanes 0 to 3 and 16 to 19 compute the first product, and so on."""
    alayout, blayout, dtype, _, _, ctype = opcode.split(".")[-6:]
    a, b, c = map(np.array, zip(*(matrices.problem(rng, 8, 8, 4, "f16", "f16") for _ in range(4)), strict=True))
    lane, low, i, j = matrices.LANE, matrices.THREAD, np.arange(4), np.arange(8)
    product, high = lane // 4 % 4, lane // 16 * 4

    def accumulator(values, type_):
        if type_ == "f16":
            return values[product, low + high, j]
        return values[product, (lane & 1) + (j & 2) + high, (j & 4) + (lane & 2) + (j & 1)]

    inputs = {
        "a": encode(a[product, low + high, i] if alayout == "row" else a[product, i + high, low], "f16"),
        "b": encode(b[product, low, i + high] if blayout == "row" else b[product, i, low + high], "f16"),
        "c": encode(accumulator(c, ctype), ctype),
    }
    return inputs, accumulator(a @ b + c, dtype)


def sparse(opcode, rng, selector):
    _, atype, btype, ctype = matrices.types(opcode)
    a, b, c = matrices.problem(rng, *matrices.shape(opcode), atype, btype)
    a, kept, codes = matrices.sparsify(rng, a, atype, ordered="ordered" in opcode)
    inputs = {
        "a": encode(matrices.a_fragment(kept, atype), atype),
        "b": encode(matrices.b_fragment(b, btype), btype),
        "c": encode(matrices.c_fragment(c), ctype),
        "metadata": matrices.metadata(codes, atype, selector),
    }
    return inputs, matrices.c_fragment(matrices.multiply_add(opcode.split("."), a, b, c))


def check(gpu, project, instruction, atype, reference):
    (lowered,) = project.lowered([instruction])
    cases = []
    for form in lowered.instruction.forms:
        if form.gate.allows(device.TARGET, device.PTX) and matrices.types(form.opcode)[1] == atype:
            selector = form.operands.get("selector")
            for constants in [{"selector": each} for each in selector.allowed[0]] if selector else [{}]:
                kernel = calls.kernel(lowered.site(form), f"form_{len(cases)}", "threadIdx.x", constants)
                name = f"{form.opcode} {constants or ''}"
                cases.append((name, kernel, *reference(form.opcode, matrices.seeded(name), **constants)))
    module = gpu.compile(project.source([kernel for _, kernel, _, _ in cases]))
    differences = {}
    for name, kernel, inputs, expected in cases:
        dtype = matrices.types(name.split()[0])[0]
        d = np.full_like(encode(expected, dtype), 0xA5)
        module.launch(kernel.name, d, *(inputs[operand.name] for operand in kernel.operands[1:]))
        differences[name] = matrices.difference(d, expected, dtype)
    matrices.assert_all_agree(differences)


@pytest.mark.executes("mma")
@pytest.mark.parametrize("atype", ["f16", "bf16", "tf32", "f64", "e4m3", "e5m2", "s8", "u8", "s4", "u4", "b1"])
def test_mma(gpu, project, atype):
    check(gpu, project, "mma", atype, dense)


@pytest.mark.executes("mma.sp")
@pytest.mark.parametrize("atype", ["f16", "bf16", "tf32", "e4m3", "e5m2", "s8", "u8", "s4", "u4"])
def test_sparse_mma(gpu, project, atype):
    check(gpu, project, "mma.sp", atype, sparse)
