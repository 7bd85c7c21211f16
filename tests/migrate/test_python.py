"""`ptxgen migrate` on CuTe DSL and Triton: the real compilers make the same machine code before and after."""

import importlib.util
from pathlib import Path

import pytest

from tests.adoption import builds
from tests.commands import ptxgen

CUTE = """\
from cutlass import Float32, Int32, Int64, Uint32
from cutlass._mlir.dialects import llvm  # for the asm
from cutlass.cutlass_dsl import T


def exp2(a: Float32, *, loc=None, ip=None) -> Float32:
    value = a.ir_value(loc=loc, ip=ip)
    return Float32(llvm.inline_asm(T.f32(), [value], "ex2.approx.ftz.f32 $0, $1;", "=f,f", loc=loc, ip=ip))


def body(memory):
    address = Int64(memory.toint())
    pair = llvm.inline_asm(
        llvm.StructType.get_literal([T.f32(), T.f32()]),
        [address.ir_value()],
        "ld.global.v2.b32 {$1, $0}, [$2];",  # the other way round
        "=f,=f,l,~{memory}",
        has_side_effects=True,
    )
    x, y = (Float32(llvm.extractvalue(T.f32(), pair, [0])), Float32(llvm.extractvalue(T.f32(), pair, [1])))
    shifted = llvm.inline_asm(T.i32(), [Uint32(y).ir_value(), Int32(3).ir_value()], "shr.s32 $0, $1, $2;", "=r,r,r")
    llvm.inline_asm(
        None,
        [address.ir_value(), exp2(Float32(x)).ir_value(), Int32(shifted).ir_value()],
        "{ .reg .pred p; setp.ne.b32 p, $2, 0; @p red.global.add.f32 [$0], $1; }",
        "l,f,r,~{memory}",
        has_side_effects=True,
    )
"""
TRITON = """\
import triton
import triton.language as tl


@triton.jit
def kernel(data):
    places = data + tl.arange(0, 128)
    bits = tl.inline_asm_elementwise("shr.u32 $0, $1, 4;", "=r,r", [tl.load(places)], tl.int32, is_pure=True, pack=1)
    tl.store(places, bits >> 30)
"""


def loaded(path, text):
    path.write_text(text)
    spec = importlib.util.spec_from_file_location(path.stem, path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


def machine_code(ptx):
    (instructions,) = builds.sass(ptx, "sm_90a").values()
    return instructions


def test_cute_dsl(migrate, tmp_path):
    from tests.python.cute_kernels import compile_kernel

    migrated, outcomes = migrate(CUTE, "code.py")
    assert [outcome.reason for outcome in outcomes] == [""] * 4
    assert "import llvm  # for the asm\nimport ptxgen_cute as ptx\n" in migrated
    assert "return Float32(ptx.ex2_approx_ftz(value, loc=loc, ip=ip))\n" in migrated
    assert "# the other way round" in migrated
    modules = loaded(tmp_path / "before.py", CUTE), loaded(tmp_path / "after.py", migrated)
    before, after = (machine_code(compile_kernel(module.body)[0]) for module in modules)
    assert any("MUFU.EX2" in instruction for instruction in before)
    assert after == before


def test_an_offset_is_added_to_the_address(migrate):
    assert "address + 8, " in migrate(CUTE.replace("[$2]", "[$2+8]"), "code.py")[0]


def test_triton(migrate, tmp_path):
    from tests.python.triton_kernels import compile_jit

    migrated, _ = migrate(TRITON, "code.py")
    assert "inline_asm" not in migrated
    modules = loaded(tmp_path / "before.py", TRITON), loaded(tmp_path / "after.py", migrated)
    before, after = (machine_code(compile_jit(module.kernel, {"data": "*i32"})["ptx"]) for module in modules)
    assert after == before


@pytest.mark.parametrize(
    ("text", "old", "new", "reason"),
    [
        (CUTE, "a: Float32", "a", "value is not known to be a number"),
        (CUTE, "a: Float32", "a: Int32", "does not have the type that the wrapper takes"),
        (CUTE, '"ex2.approx.ftz.f32 $0, $1;"', '"ex2.approx" + ".f32 $0, $1;"', "computed"),
        (CUTE, "    x, y =", "    print(pair)\n    x, y =", "`pair` is used otherwise"),
        (CUTE, "shr.s32 $0, $1, $2;", "shr.s32 $0, $1, $2; not.b32 $0, $0;", "--new-specs"),
        (TRITON, "pack=1", "pack=2", "packs several elements"),
        (TRITON, "shr.u32 $0, $1, 4;", "shfl.sync.bfly.b32 $0, $1, 1, 31, -1;", "several threads may hold one element"),
        (TRITON.replace("tl.load(places)", "advance()"), "$1, 4", "$1, $1", "twice"),
    ],
)
def test_a_doubtful_call_stays_with_its_reason(migrate, text, old, new, reason):
    assert old in text
    reasons = [outcome.reason for outcome in migrate(text.replace(old, new), "code.py")[1] if not outcome.migrated]
    assert len(reasons) == 1
    assert reason in reasons[0]


def test_the_import_is_as_optional_as_the_dsl_and_hides_no_name(migrate):
    text = TRITON.replace(
        "import triton.language as tl\n",
        "try:\n    import triton.language as tl\nexcept ImportError:\n    ptx = None\n",
    )
    migrated, _ = migrate(text, "code.py")
    assert "    import triton.language as tl\n    import ptxgen_triton\nexcept" in migrated
    assert "ptxgen_triton.shr_u32(" in migrated


def test_a_block_gets_a_spec_and_the_project_s_own_package(tmp_path, monkeypatch):
    from tests.python.cute_kernels import compile_kernel

    ptxgen("init", tmp_path / "lib", "--namespace", "migrated")
    monkeypatch.chdir(tmp_path / "lib")
    text = CUTE.replace("shr.s32 $0, $1, $2;", "{ .reg .b32 t; shr.s32 t, $1, $2; brev.b32 $0, t; }")
    (path := Path("code.py")).write_text(text)
    assert "4 of 4" in ptxgen("migrate", path, "--new-specs", "--write").stderr
    ptxgen("render")
    monkeypatch.syspath_prepend(Path("generated/python").resolve())
    modules = loaded(tmp_path / "before.py", text), loaded(tmp_path / "after.py", path.read_text())
    before, after = (machine_code(compile_kernel(module.body)[0]) for module in modules)
    assert after == before
