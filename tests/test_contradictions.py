"""Specs that contradict themselves: what the user is told, at which line, and the code that is emitted."""

import re
import shutil

import pytest

from ptxgen import Project, bundled
from tests import specs, toolchains
from tests.commands import ptxgen

OPERANDS = {"d": "out u32", "a": "u32", "b": "u32", "t": "local u32"}


def snippet(*statements, effect="pure", more="", **operands):
    """A spec with those of the operands that the statements name, whose first statement is on line 7."""
    used = set(re.findall(r"\w+", " ".join(statements)))
    declared = {name: text for name, text in (OPERANDS | operands).items() if name in used}
    body = "".join(f"      {statement}\n" for statement in statements)
    listed = "".join(f"      {name}: {text}\n" for name, text in declared.items())
    return specs.spec("s", f"effect: {effect}\nvariants:\n  - syntax: |\n{body}    operands:\n{listed}{more}")


def rendered(folder, text, stem="s"):
    """The warnings as (line, message), and the header."""
    project = specs.project(folder, **{stem: text})
    project.render()
    header = (folder / "out" / "include" / "ptxgen" / f"{stem}.cuh").read_text()
    return [(warning.where.line, warning.message) for warning in project.warnings], header


def compiled(folder, body, compiler="nvrtc"):
    source = f'#include <ptxgen/s.cuh>\nextern "C" __global__ void k(unsigned* p) {{ {body} }}\n'
    result = toolchains.compiler(compiler).compile(source, "sm_80", [f"-I{folder / 'out' / 'include'}"])
    assert result.ptx, result.log
    return result.ptx


def test_the_bundled_specs_draw_no_warning():
    project = Project()
    project.lowered()
    assert project.warnings == []


def test_a_sound_snippet_draws_no_warning(tmp_path):
    warnings, header = rendered(tmp_path, snippet("add.u32 t, a, 1;", "add.u32 d, t, b;"))
    assert warnings == []
    assert ': "=r"(d)' in header


def test_an_input_used_as_scratch_is_a_copy(tmp_path):
    ((line, message),), _ = rendered(tmp_path, snippet("add.u32 a, a, 1;", "add.u32 d, a, a;"))
    assert line == 7
    assert "'a' is an input" in message and "declare it 'inout'" in message
    ptx = compiled(tmp_path, "unsigned mine = p[0]; p[1] = ptxgen::s(mine); p[2] = mine;")
    scratch = re.search(r"add\.u32 (%r\d+), \1, 1;", ptx)[1]
    assert re.search(r"\+8\], (%r\d+);", ptx)[1] != scratch


@pytest.mark.parametrize("declared", ["u32", "b32", "u32[2]", "pred", "shared u32*", "global void*"])
def test_an_input_of_any_kind_can_be_scratch(tmp_path, declared):
    statement, argument = {
        "u32": ("add.u32 a, a, 1;", "p[0]"),
        "b32": ("not.b32 a, a;", "p[0]"),
        "u32[2]": ("add.u32 a[1], a[0], 1;", "{p[0], p[1]}"),
        "pred": ("not.pred a, a;", "p[0] != 0"),
        "shared u32*": ("add.u32 a, a, 4;", "p"),
        "global void*": ("add.u64 a, a, 4;", "p"),
    }[declared]
    warnings, header = rendered(tmp_path, snippet(statement, "mov.u32 d, 1;", a=declared))
    assert [line for line, _ in warnings] == [7]
    assert re.search(r'"\+[rl]"\(a_reg', header)
    assert "assign(a," not in header
    compiled(tmp_path, f"p[1] = ptxgen::s({argument});")


def test_an_output_that_is_read_first_starts_as_zero(tmp_path):
    ((line, message),), header = rendered(tmp_path, snippet("add.u32 t, a, b;", "add.u32 d, d, t;"))
    assert line == 8
    assert "'d' may be read here before it is written" in message and "'inout'" in message
    assert "uint32_t d{};" in header and '"+r"(d)' in header
    compiled(tmp_path, "p[2] = ptxgen::s(p[0], p[1]);")


def test_an_output_written_under_a_guard_and_then_read_is_read_write(tmp_path):
    text = snippet("setp.ne.u32 p, a, 0;", "@p mov.u32 d, 1;", "add.u32 d, d, 1;", p="local pred")
    ((line, _),), header = rendered(tmp_path, text)
    assert line == 9
    assert '"+r"(d)' in header


def test_each_element_of_a_vector_is_followed(tmp_path):
    statements = "setp.ne.u32 p, a, 0;", "mov.u32 d[0], 0;", "@p mov.u32 d[1], 1;"
    ((_, message),), header = rendered(
        tmp_path, snippet(*statements, p="local pred", d="out u32[2]", more="    call: s(a, d)\n")
    )
    assert "'d' is not always written in full" in message
    assert '"+r"(d[1])' in header


@pytest.mark.parametrize(
    ("statement", "effect", "clobbers"),
    [
        ("mov.u32 d, %clock;", "stateful", False),
        ("activemask.b32 d;", "collective", False),
        ("addc.u32 d, a, 0;", "stateful", False),
        ("fence.sc.gpu; mov.u32 d, 0;", "memory", True),
    ],
)
def test_an_effect_weaker_than_the_body_is_raised(tmp_path, statement, effect, clobbers):
    ((line, message),), header = rendered(tmp_path, snippet("mov.u32 t, 0;", statement))
    assert line == 8
    assert f"'pure' is weaker than this statement's, so the wrapper is {effect!r}" in message
    assert "asm volatile(" in header
    assert ('"memory"' in header) == clobbers


def test_a_lone_statement_is_held_against_the_bundled_catalogue(tmp_path):
    ((_, message),), header = rendered(tmp_path, snippet("mov.u32 d, %clock;"))
    assert "'stateful'" in message and "asm volatile(" in header


def test_a_carry_that_stays_inside_the_statement_is_pure(tmp_path):
    warnings, header = rendered(tmp_path, snippet("add.cc.u32 t, a, b;", "addc.u32 d, t, 0;"))
    assert warnings == []
    assert "asm volatile" not in header


@pytest.mark.parametrize("statement", ["st.global.u32 [p], a;", "red.global.add.u32 [p], a;"])
def test_a_store_through_const(tmp_path, statement):
    ((line, message),), _ = rendered(tmp_path, snippet(statement, effect="memory", p="global const u32*"))
    assert line == 7
    assert "stores through 'p', which is declared 'const'" in message


def test_a_load_through_const_is_fine(tmp_path):
    assert rendered(tmp_path, snippet("ld.global.u32 d, [p];", effect="memory", p="global const u32*"))[0] == []


def test_a_statement_that_the_catalogue_lacks(tmp_path):
    ((line, message),), header = rendered(tmp_path, snippet("mov.u32 t, a;", "frobnicate.u32 d, t;"))
    assert line == 8
    assert message.startswith("frobnicate.u32 is not in the catalogue")
    assert '"=r"(d)' in header


@pytest.mark.parametrize(
    ("operands", "cause"),
    [({"a": "u32 = 0"}, "'b' follows it in the call"), ({"b": "b32 = 0"}, "its C++ type is not")],
)
def test_a_default_that_cannot_apply(tmp_path, operands, cause):
    ((line, message),), _ = rendered(tmp_path, snippet("xor.b32 d, a, b;", **operands))
    assert line == {"a": 10, "b": 11}[next(iter(operands))]
    assert "cannot apply" in message and cause in message


def test_an_order_of_arguments_that_no_call_pins(tmp_path):
    statements = "add.u32 t, b, 1;", "sub.u32 d, t, a;"
    ((_, message),), header = rendered(tmp_path, snippet(*statements))
    assert "the call takes (b, a)" in message and "'call: s(b, a)'" in message
    assert "s(uint32_t b, uint32_t a)" in header
    assert rendered(tmp_path, snippet(*statements, more="    call: s(b, a)\n"))[0] == []


def test_a_comma_before_a_ptx_version_is_read_as_and(tmp_path):
    text = snippet("mov.u32 d, a;", more="    requires: sm_70, ptx 7.6\n")
    ((line, message),), _ = rendered(tmp_path, text)
    assert line == 11
    assert "a comma means 'or'" in message
    (form,) = specs.project(tmp_path, s=text).forms()
    assert "sm_60" not in form.targets and form.targets["sm_70"] == "7.6"


@pytest.mark.parametrize("name", ["Lazy", "uint32_t", "NULL", "linux", "a_reg", "class"])
def test_an_operand_with_a_name_that_cxx_has_taken(tmp_path, name):
    rendered(tmp_path, snippet(f"xor.b32 d, a, {name};", a="b32[1]", **{name: "u32"}).replace("d, a,", "d, a[0],"))
    assert "xor.b32" in compiled(tmp_path, "p[2] = ptxgen::s({p[0]}, p[1]);", "nvcc")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (snippet("add.u32 t, a, 1;", "add.u32 t, t, d;"), "s.yaml:8:1: nothing writes the output 'd'"),
        (snippet("mov.u32 d, 0;", "add.u32 d, t, a;"), "s.yaml:8:1: nothing writes the local 't'"),
        (snippet("mov.u32 d, 0;", "add.u32 a, d, 1;", a="imm 0..3"), "s.yaml:8:1: the destination 'a' is an immediate"),
        (snippet("bmsk.clamp.b32 a, d, b;"), "s.yaml:7:1: the destination 'a' is an input"),
        (snippet("bmsk.clamp.b32 d, a b;"), "s.yaml:7:1: a ',' or a ';' is missing between 'a' and 'b'"),
        (snippet("add.u32 d, a, b;", b="u32 = 0x1ffffffff"), "the default 0x1ffffffff does not fit in a u32"),
        (snippet("mov.u32 d, 0;", "add.u32 t, a, 1", "add.u32 d, t, b;"), "s.yaml:8:1: this statement does not end"),
        (snippet("mov.u32 d, 0;", "add.u32 d, d, c;"), "s.yaml:8:1: unknown operand 'c'"),
        (snippet("mov.u32 d, a;").replace("instruction: ", "instruction:\u00a0"), "s.yaml:2:13: a no-break space"),
    ],
)
def test_what_has_no_right_reading_is_refused(tmp_path, text, expected):
    assert any(expected in error for error in specs.errors(tmp_path, s=text))


def test_comments_in_a_snippet_change_nothing(tmp_path):
    plain = rendered(tmp_path, snippet("add.u32 t, a, 1;", "add.u32 d, t, b;"))
    commented = snippet("// One more; then the rest.", "add.u32 t, a, 1; // first", "add.u32 d, /* sum */ t, b;")
    assert rendered(tmp_path, commented) == plain


def test_commands_print_warnings_to_stderr_and_succeed(tmp_path):
    specs.project(tmp_path, s=snippet("add.u32 a, a, 1;", "add.u32 d, a, a;"))
    result = ptxgen("render", "--specs", tmp_path / "specs", "--out", tmp_path / "out")
    assert result.exit_code == 0
    assert re.search(r"s\.yaml:7:\d+: warning: the destination 'a' is an input", result.stderr)
    assert "warning:" not in result.stdout


def test_find_sees_a_syntax_line_that_is_wrapped(tmp_path):
    text = specs.spec("count", "effect: pure\noperands: {d: out u32, a: b32}\nvariants:\n  - syntax: >\n")
    (answer,) = specs.project(tmp_path, count=text + "      popc.b32\n      d, a\n").find("popc.b32 %0, %1;")
    assert [match.function for match in answer.matches] == ["count"]


def test_an_immediate_that_spells_part_of_a_destination_is_not_written(tmp_path):
    text = snippet("vadd2.u32.u32.u32 t.h<mask>, a, b, a;", "not.b32 d, t;", mask="imm 0|1|10")
    warnings, header = rendered(tmp_path, text)
    assert warnings == []
    assert '"n"(MaskImm)' in header


def test_an_immediate_as_the_destination_is_refused(tmp_path):
    (error,) = specs.errors(tmp_path, s=snippet("add.u32 count, a, 1;", "mov.u32 d, a;", count="imm 0..3"))
    assert re.fullmatch(r"s.yaml:7:\d+: the destination 'count' is an immediate, which cannot be written", error)


def test_a_copy_of_the_bundled_specs_loads_as_a_project_s_own(tmp_path):
    """A project's own statements are all matched against the catalogue, which the bundled ones mostly are not."""
    shutil.copytree(bundled.SPECS, tmp_path / "specs")
    project = specs.project(tmp_path)
    assert len(project.instructions()) > 200
    assert project.warnings == []
