"""Compiles probes with Triton or Gluon, which need no GPU for that."""

import functools
import tempfile

import ptxgen_triton
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.backends.nvidia.compiler import get_ptxas
from triton.compiler import ASTSource
from triton.experimental import gluon
from triton.experimental.gluon import language as gl
from triton.experimental.gluon._runtime import GluonASTSource
from triton.language import core

from tests.python import probes
from tests.python.marks import CARRIERS, sink, source

TARGETS = ["sm_75", "sm_80", "sm_86", "sm_89", "sm_90a", "sm_100a", "sm_103a", "sm_107a", "sm_110a", "sm_120a"]
TYPES = {
    "pred": tl.int1,
    **{f"u{bits}": getattr(tl, f"uint{bits}") for bits in (8, 16, 32, 64)},
    **{f"s{bits}": getattr(tl, f"int{bits}") for bits in (8, 16, 32, 64)},
    **{"f16": tl.float16, "bf16": tl.bfloat16, "f32": tl.float32, "f64": tl.float64},
}
_bodies = []


def _capability(target):
    return int(target.removeprefix("sm_").rstrip("af"))


def toolkit(target):
    return tuple(map(int, get_ptxas(_capability(target)).version.split(".")))


def compile_jit(kernel, signature, constants=None, target="sm_90a"):
    """What Triton makes of a kernel, by the stage's name, such as `ptx` and `cubin`."""
    constants = constants or {}
    signature = signature | dict.fromkeys(constants, "constexpr")
    source_ = (GluonASTSource if kernel.is_gluon() else ASTSource)(kernel, signature, constants)
    with tempfile.TemporaryDirectory() as folder, triton.knobs.cache.scope():
        triton.knobs.cache.dir = folder
        return triton.compile(source_, target=GPUTarget("cuda", _capability(target), 32)).asm


@core.builtin
def _run_body(pointers, _semantic=None, _generator=None):
    _bodies.pop()(pointers, _generator)


@triton.jit
def _triton_kernel(memory):
    _run_body(memory + tl.arange(0, 128) * 2)


@gluon.jit
def _gluon_kernel(memory):
    _run_body(memory + gl.arange(0, 128, gl.BlockedLayout([1], [32], [4], [0])) * 2)


@triton.jit
def apply(memory, CASE: tl.constexpr):
    """Stores what another jit function makes of 128 elements."""
    places = memory + tl.arange(0, 128)
    tl.store(places, CASE(tl.load(places)))


class Traced:
    """The package, as a kernel that is being traced sees it."""

    def __init__(self, generator):
        self._context = {"_semantic": generator.semantic, "_generator": generator}

    def __getattr__(self, name):
        return functools.partial(getattr(ptxgen_triton, name), **self._context)


def compile_kernel(body, target="sm_90a", language="triton"):
    """The PTX and the cubin of a kernel that calls `body` with a pointer for each thread, and with its generator."""
    _bodies.append(body)
    stages = compile_jit(_gluon_kernel if language == "gluon" else _triton_kernel, {"memory": "*i32"}, target=target)
    return stages["ptx"], stages["cubin"]


def compile_probes(batch, target, language="triton"):
    def body(pointers, generator):
        semantic = generator.semantic
        base = semantic.cast(pointers, tl.uint64)

        def by_hand(type_, text, constraints, *values):
            return core.inline_asm_elementwise(text, constraints, values, type_, False, 1, _semantic=semantic)

        def resized(value, type_):
            same_size = not value.dtype.is_ptr() and value.dtype.primitive_bitwidth == type_.primitive_bitwidth
            return semantic.bitcast(value, type_) if same_size else semantic.cast(value, type_)

        def value(operand, element, type_name=""):
            type_name = type_name or probes.type_name(operand)
            loaded = by_hand(TYPES[CARRIERS[type_name]], *source(type_name, operand.name, element), base)
            return resized(loaded, TYPES[type_name])

        def address(operand):
            number = value(operand, 0, f"u{operand.bits}")
            if operand.space != "global":
                return number
            return semantic.cast(number, tl.pointer_type(TYPES[probes.type_name(operand)]))

        for probe in batch:
            by_hand(tl.int32, "// probe", "=r")
            for name, results in probe.run(Traced(generator), value, address).items():
                for element, result in enumerate(results):
                    result = resized(result, tl.uint8) if result.dtype.is_fp8() else result
                    type_name = next((name for name, type_ in TYPES.items() if type_ == result.dtype), "u64")
                    text, constraints = sink(type_name, name, element, first=1)
                    by_hand(tl.int32, text, f"=r,{constraints}", base, resized(result, TYPES[CARRIERS[type_name]]))

    return compile_kernel(body, target, language)
