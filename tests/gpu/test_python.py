"""Python kernels against the C++ wrappers, which the other tests here compare with the manual."""

import functools
import os
import random
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest

from ptxgen.core.expectations import broken
from ptxgen.core.gates import Version
from ptxgen.cxx import calls
from ptxgen.run import samples
from ptxgen.run.values import codec
from ptxgen.spelling.python import python_call
from tests import toolchains
from tests.commands import run
from tests.gpu import device, python_kernels
from tests.python import probes, sources

TWINS = Path(__file__).with_name("twins")
PTX = Version(8, 7)  # the latest that Triton 3.6 has
COUNT = 512
SHARDS = 16
BATCH = 24
# Beside the pure instructions, those that need nothing but a whole warp.
OF_WARPS = ("shfl.sync", "vote.sync", "redux.sync", "match.sync", "movmatrix", "mma")
# These take an address or a handle as a number, for which random bits will not do.
OF_ADDRESSES = ("cvta", "createpolicy", "istypep")


def chosen_forms(project, language, most):
    """Up to `most` forms of each instruction that reads and writes registers alone."""
    for instruction in project.instructions():
        forms = [
            form
            for form in instruction.forms
            if form.effect == "pure" or (instruction.name in OF_WARPS and language != "triton")
            if form.gate.allows(device.TARGET, PTX) and instruction.name not in OF_ADDRESSES
            if not any(hazard.stops for hazard in form.hazards)
        ]
        for form in random.Random(instruction.name).sample(forms, min(most, len(forms))):
            operands = form.operands.values()
            if any(operand.role in ("in", "inout") for operand in operands) and not any(o.space for o in operands):
                yield form


def codec_of(type_):
    is_number = type_.kind == "bool" or type_.name.partition("x")[0] in ("f16", "bf16", "f32", "f64")
    return codec(type_.name if is_number else f"b{min(type_.bits, 64)}")


@functools.cache
def pool(held):
    """Edge values and random ones, as their bits."""
    return np.frombuffer(samples.draw(random.Random(0), held, 2048), f"u{held.size}")


class Case:
    """A form's inputs, and where each operand lies in the one buffer of a Python kernel."""

    def __init__(self, site, number, start):
        self.site, self.kernel = site, calls.kernel(site, f"form_{number}", "blockIdx.x * blockDim.x + threadIdx.x")
        rng, self.arrays, self.starts = np.random.default_rng(zlib.crc32(site.form.id.encode())), {}, {}
        for operand in self.kernel.operands:
            array = rng.choice(pool(codec_of(operand.type)), (COUNT, probes.length(operand) or 1))
            if operand.name == "members":
                array[...] = 0xFFFFFFFF
            elif any(own.is_about_numbers and operand in own.inputs for own in site.form.expectations):
                allowed = [n for n in range(512) if not broken(site.form.expectations, {operand.name: n})]
                array[...] = rng.choice(allowed, array.shape)
            self.arrays[operand.name], self.starts[operand.name] = array, start
            start += array.nbytes
        self.end = start

    def _bytes(self, operand):
        array = self.arrays[operand.name]
        first = self.starts[operand.name]
        return [f"{first + place * array.itemsize} + index * {array.strides[0]}" for place in range(array.shape[1])]

    def _loaded(self, operand):
        if operand.role == "imm":
            return str(operand.sample)
        type_ = probes.type_name(operand)
        load = "load(memory, {}, u8) != 0" if type_ == "pred" else f"load(memory, {{}}, {type_})"
        loads = [load.format(byte) for byte in self._bytes(operand)]
        return f"({', '.join(loads)},)" if probes.length(operand) else loads[0]

    def lines(self):
        call = python_call(self.site, pinned=True)
        yield f"results = {call.expression(self._loaded)}"
        for position, operand in enumerate(call.outputs):
            result = f"results[{position}]" if len(call.outputs) > 1 else "results"
            for place, byte in enumerate(self._bytes(operand)):
                yield f"store(memory, {byte}, {f'{result}[{place}]' if probes.length(operand) else result})"

    def difference(self, module, memory):
        """Runs the C++ kernel, and compares its arrays with their parts of `memory`."""
        module.launch(self.kernel.name, *self.arrays.values(), grid=COUNT // 128, block=128)
        for operand in self.kernel.operands:
            name, held, expected = operand.name, codec_of(operand.type), self.arrays[operand.name]
            got = np.frombuffer(memory, expected.dtype, expected.size, self.starts[name]).reshape(expected.shape)
            unequal = np.flatnonzero((got != expected).any(1))  # of these, some may be NaN on both sides
            if wrong := [row for row in unequal if not held.agree(got[row].tobytes(), expected[row].tobytes())]:
                row = {name: array[wrong[0]].tolist() for name, array in self.arrays.items()}
                return f"{self.site.form.id}: {len(wrong)} differ in {name}, as {got[wrong[0]]} from {row}"
        return None


def _differences(gpu, project, language, forms, cubins):
    cases = []
    for form in forms:
        cases.append(Case(probes.site(project, form), len(cases), cases[-1].end if cases else 0))
    source = sources.module(language, ["index = thread()", *(line for case in cases for line in case.lines())])
    python = python_kernels.build(gpu, language, source, "kernel", cubins)
    cxx = gpu.compile(project.source([case.kernel for case in cases]))
    if gpu.rehearsing:
        return []
    memory = np.concatenate([array.view(np.uint8).ravel() for case in cases for array in case.arrays.values()])
    python.run(memory, COUNT // python_kernels.THREADS)
    return [found for case in cases if (found := case.difference(cxx, memory))]


@pytest.mark.parametrize("shard", range(SHARDS))
@pytest.mark.parametrize("language", ["cute", "triton", "gluon"])
def test_forms_give_the_results_of_the_cxx_wrappers(gpu, project, pytestconfig, language, shard):
    """Of each instruction 8 forms, or 250 with `--thorough`."""
    forms = list(chosen_forms(project, language, 250 if pytestconfig.getoption("--thorough") else 8))
    batches = [forms[start : start + BATCH] for start in range(0, len(forms), BATCH)][shard::SHARDS]
    cubins = pytestconfig.getoption("--cubins")
    differences = [found for batch in batches for found in _differences(gpu, project, language, batch, cubins)]
    gpu.require()
    assert not differences, "\n".join(differences)


@pytest.mark.parametrize(
    ("language", "name"),
    [
        *(("cute", name) for name in ("atomics", "guarded_loads", "bulk_copy", "mma", "wgmma")),
        *(("triton", name) for name in ("guarded_loads", "pairs")),
        *(("gluon", name) for name in ("atomics", "bulk_copy", "mma", "wgmma")),
    ],
)
def test_a_kernel_leaves_the_memory_that_its_cxx_twin_does(gpu, pytestconfig, language, name):
    source = (TWINS / f"{language}_twins.py").read_text()
    least = "3.9" if language == "gluon" and name != "atomics" else None  # for shared memory
    python = python_kernels.build(gpu, language, source, name, pytestconfig.getoption("--cubins"), least)
    before = np.random.default_rng(0).uniform(-2, 2, 2 * 8192).astype(np.float16).view(np.int32)
    got, expected = before.copy(), before.copy()
    gpu.compile((TWINS / "twins.cu").read_text()).launch(name, expected, block=python_kernels.THREADS)
    python.run(got)
    assert np.count_nonzero(expected != before) >= 128
    np.testing.assert_array_equal(got, expected)


def _run(gpu, pytestconfig, language, lines, memory):
    source = sources.module(language, ["index = thread()", *lines])
    kernel = python_kernels.build(gpu, language, source, "kernel", pytestconfig.getoption("--cubins"))
    gpu.require()
    kernel.run(memory)


@pytest.mark.parametrize(
    ("element", "number", "bits"),
    [
        ("float16", "-float('inf')", 0xFC00),
        ("bfloat16", "2**-30", 0x3080),
        ("float8e4nv", "1", 0x38),
        ("float8e5", "-0.0", 0x80),
    ],
)
def test_a_guarded_load_gives_otherwise_in_its_own_format(gpu, pytestconfig, element, number, bits):
    memory = np.full(python_kernels.THREADS, 7, np.uint8 if "8" in element else np.uint16)
    lines = [
        f"place = memory.to(tl.pointer_type(tl.{element})) + index",
        f"tl.store(place, ptx.ld(place, guard=index % 2 == 0, otherwise={number}))",
    ]
    _run(gpu, pytestconfig, "triton", lines, memory)
    assert memory.tolist() == [7, bits] * (python_kernels.THREADS // 2)


def test_a_swizzled_pointer_reads_what_its_tensor_wrote(gpu, pytestconfig):
    memory = np.zeros(python_kernels.THREADS, np.int32)
    lines = [
        "plain = cute.arch.alloc_smem(s32, 256, alignment=1024)",
        "tile = cute.make_tensor(cute.recast_ptr(plain, cute.make_swizzle(3, 4, 3)), 256)",
        "tile[index] = index",
        "store(memory, 4 * index, ptx.ld(tile.iterator + index))",
    ]
    _run(gpu, pytestconfig, "cute", lines, memory)
    assert memory.tolist() == list(range(python_kernels.THREADS))


@pytest.mark.parametrize(
    ("name", "output"),
    [
        ("triton_gelu_fp8", "0 of 10000 values wrong\n"),
        ("triton_fp4", "0 of 20000 values wrong\n"),
        ("triton_signal", "0 sums wrong\n"),
        ("gluon_histogram", "0 of 20 counts wrong\n"),
    ],
)
def test_an_example_that_triton_launches(gpu, name, output):
    gpu.require()
    pytest.importorskip("torch")
    environment = os.environ | {"PYTHONPATH": str(toolchains.ROOT / "generated" / "python")}
    assert run(sys.executable, toolchains.ROOT / "examples" / "python" / f"{name}.py", env=environment) == output
