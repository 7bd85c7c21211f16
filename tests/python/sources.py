"""Kernels as source text, which is the same in all languages but for a prelude."""

import importlib.util
import textwrap

_TRITON = """
@jit
def load(memory, byte, TYPE: tl.constexpr):
    return tl.load((memory.to(tl.pointer_type(tl.uint8)) + byte).to(tl.pointer_type(TYPE)))

@jit
def store(memory, byte, value):
    if value.dtype == tl.int1:
        tl.store(memory.to(tl.pointer_type(tl.uint8)) + byte, value.to(tl.uint8))
    else:
        tl.store((memory.to(tl.pointer_type(tl.uint8)) + byte).to(tl.pointer_type(value.dtype)), value)

pred, u8, u16, u32, u64 = map(tl.constexpr, (tl.int1, tl.uint8, tl.uint16, tl.uint32, tl.uint64))
s8, s16, s32, s64 = map(tl.constexpr, (tl.int8, tl.int16, tl.int32, tl.int64))
f16, bf16, f32, f64 = map(tl.constexpr, (tl.float16, tl.bfloat16, tl.float32, tl.float64))
"""
# Each defines `ptx`, the types, `jit`, `thread()`, `load(memory, byte, TYPE)` and `store(memory, byte, value)`.
PRELUDES = {
    "cute": """
import cutlass
import ptxgen_cute as ptx
from cutlass import cute
from cutlass._mlir.dialects import llvm
from cutlass.cute import jit
from cutlass.cutlass_dsl import dsl_user_op

@dsl_user_op
def inline_asm(types, inputs, text, constraints, pure, *, loc=None, ip=None):
    carriers = [u16 if TYPE.width == 16 else TYPE for TYPE in types]
    held = [carrier.mlir_type for carrier in carriers]
    values = [(value.bitcast(u16) if value.width == 16 else value).ir_value(loc=loc, ip=ip) for value in inputs]
    result = llvm.StructType.get_literal(held) if len(held) > 1 else held[0] if held else None
    found = llvm.inline_asm(result, values, text, constraints, has_side_effects=not pure, loc=loc, ip=ip)
    if len(held) > 1:
        return [TYPE(llvm.extractvalue(held[n], found, [n], loc=loc, ip=ip)) for n, TYPE in enumerate(carriers)]
    return [TYPE(found) for TYPE in carriers]

def thread():
    return cute.arch.block_idx()[0] * 128 + cute.arch.thread_idx()[0]

def place(memory, byte, TYPE):
    pointer = cute.make_ptr(TYPE, memory.toint() + byte, memory.memspace, assumed_align=TYPE.width // 8)
    return cute.make_tensor(pointer, 1)

def load(memory, byte, TYPE):
    return place(memory, byte, TYPE)[0]

def store(memory, byte, value):
    if value.width <= 8:
        value = cutlass.Uint8(value) if value.width == 1 else value.bitcast(cutlass.Uint8)
    place(memory, byte, type(value))[0] = value

pred, u8, u16, u32, u64 = cutlass.Boolean, cutlass.Uint8, cutlass.Uint16, cutlass.Uint32, cutlass.Uint64
s8, s16, s32, s64 = cutlass.Int8, cutlass.Int16, cutlass.Int32, cutlass.Int64
f16, bf16, f32, f64 = cutlass.Float16, cutlass.BFloat16, cutlass.Float32, cutlass.Float64
""",
    "triton": """
import ptxgen_triton as ptx
import triton.language as tl
from triton import jit

@jit
def thread():
    return tl.program_id(0) * 128 + tl.arange(0, 128)
"""
    + _TRITON,
    "gluon": """
import ptxgen_triton as ptx
from triton.experimental.gluon import jit
from triton.experimental.gluon import language as tl

@jit
def thread():
    return tl.program_id(0) * 128 + tl.arange(0, 128, tl.BlockedLayout([1], [32], [4], [0]))
"""
    + _TRITON,
}


def module(language, lines):
    """The source of a module whose function `kernel(memory)` has these lines."""
    return f"{PRELUDES[language]}\n@jit\ndef kernel(memory):\n" + textwrap.indent("\n".join(lines), "    ") + "\n"


def inline_asm(language, types, text, constraints, inputs, pure):
    """An expression that does not use ptxgen, and gives a tuple. `types` and `inputs` have commas between."""
    if language == "cute":
        return f"inline_asm([{types}], [{inputs}], {text!r}, {constraints!r}, {pure})"
    dtypes = ", ".join(f"{name}.value" for name in types.split(", "))
    return f"tl.inline_asm_elementwise({text!r}, {constraints!r}, [{inputs}], [{dtypes}], {pure}, 1)"


def imported(source, folder):
    """The languages read a kernel's source from its file, so `folder` must last until it is compiled."""
    path = folder / "kernels.py"
    path.write_text(source)
    spec = importlib.util.spec_from_file_location("kernels", path)
    spec.loader.exec_module(found := importlib.util.module_from_spec(spec))
    return found


def compiled(language, function, target="sm_90a"):
    """The PTX and the cubin of a function that takes a pointer to 32-bit integers."""
    if language == "cute":
        return importlib.import_module("tests.python.cute_kernels").compile_kernel(function, target)
    kernels = importlib.import_module("tests.python.triton_kernels")
    stages = kernels.compile_jit(function, {function.arg_names[0]: "*i32"}, {}, target)
    return stages["ptx"], stages["cubin"]
