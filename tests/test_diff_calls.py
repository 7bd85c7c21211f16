"""`ptxgen diff` calls an edit breaking if some call stops compiling or means something else, and only then."""

import shutil
from pathlib import Path

import pytest

from ptxgen import Project, bundled
from tests.commands import edit, ptxgen
from tests.specs import spec

SNIPPET = """
    effect: pure
    operands: {d: out u32, a: u32, b: u32, t: local u32}
    variants:
      - syntax: |
          add.u32 t, a, 1;
          sub.u32 d, t, b;
"""
PINNED = SNIPPET + "    call: s(a, b)\n"
UNPACK = """
    effect: pure
    operands: {lo: out u32, hi: out u32, a: u64}
    variants: [{syntax: "mov.b64 {lo, hi}, a"}]
"""
LOAD = """
    effect: memory
    operands: {d: out u32, p: global const u32*}
    variants: [{syntax: "ld.global.u32 d, [p]"}]
"""
TYPED = """
    effect: pure
    modifiers: {type: b32 b64}
    operands: {d: out u32, a: <type>, n: imm 0..7 = 0}
    call: s(a, n)
    variants: [{syntax: "s.<type> d, a, n"}]
"""
LOOP = """
    effect: memory
    operands: {bar: shared b64*, phase: u32, done: local pred}
    requires: sm_90
    variants:
      - syntax: |
          again:
          mbarrier.try_wait.parity.shared::cta.b64 done, [bar], phase;
          @!done bra again;
"""


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("old").mkdir()
    Path("new").mkdir()


def changes(body, *replacements):
    for side in ("old", "new"):
        Path(side, "s.yaml").write_text(spec("s", body))
    for old, new in replacements:
        edit(Path("new/s.yaml"), old, new)
    return Project().diff("old", "new").changes


@pytest.mark.parametrize(
    ("body", "replacements", "expected"),
    [
        (UNPACK, [("{lo, hi}", "{hi, lo}")], [("signature changed", True)]),
        (SNIPPET, [("local u32", "local u64")], [("asm changed", True)]),
        (PINNED, [("s(a, b)", "s(b, a)"), ("a, 1", "a, 2")], [("signature changed", True)]),
        (PINNED, [("a, 1", "a, 2")], [("asm changed", True)]),
        (SNIPPET, [("t, a, 1", "t, b, 1"), ("d, t, b", "d, t, a")], [("signature changed", True)]),
        (SNIPPET, [(" t,", " sum,"), ("t: local", "sum: local")], [("prose", False)]),
        (LOOP, [("again", "retry")], [("unclassified", False)]),
        (LOOP, [("shared::cta.b64", "shared.b64")], [("asm changed", False)]),
        (LOAD, [("const u32*", "const void*")], [("signature changed", False)]),
        (LOAD, [("const u32*", "const b32*")], [("signature changed", False)]),
        (LOAD.replace("u32*", "void*"), [("void*", "u32*")], [("signature changed", True)]),
        (LOAD, [("const u32*", "u32*")], [("signature changed", True)]),
        (LOAD, [("global const", "shared const")], [("signature changed", True)]),
        (LOAD, [("global const", "global cvta const")], [("unclassified", False)]),
        (LOAD, [("out u32", "out s32")], [("signature changed", True)]),
        (TYPED, [("b32 b64", "b32 b64 b16")], [("added", False)]),
        # An `unsigned` used to select `.b32`.
        (TYPED, [("b32 b64", "b32 b64 u32")], [("asm changed", True), ("added", False)]),
        # With one type the parameter was a plain `uint32_t`, which took an `int` too.
        (
            TYPED.replace("b32 b64", "u32"),
            [("type: u32", "type: u32 u64")],
            [("signature changed", True), ("added", False)],
        ),
        # C++ does not see a modifier's name, and Python passes it as a keyword.
        (TYPED, [("type: b32", "width: b32"), ("<type>", "<width>")], [("signature changed", True)]),
        (TYPED, [("= 0", "= 1")], [("signature changed", True)]),
        (TYPED, [("0..7", "0..9")], [("signature changed", False)]),
    ],
)
def test_the_verdict_follows_from_the_old_calls(body, replacements, expected):
    assert [(change.kind, change.breaking) for change in changes(body, *replacements)] == expected


def test_a_swap_of_like_operands_shows_the_call_and_the_asm():
    for side in ("old", "new"):
        shutil.copy(bundled.SPECS / "integer" / "bfe.yaml", side)
    edit(Path("new/bfe.yaml"), "d, a, pos, len", "d, a, len, pos")
    result = ptxgen("diff", "old", "new")
    assert result.exit_code == 1
    assert result.stdout.splitlines()[1:12] == [
        "  bfe: signature changed, 4 forms",
        "      `pos` and `len` change places.",
        "      e.g.     bfe.u32",
        "      was      u32 bfe(u32 a, u32 pos, u32 len)",
        "      now      u32 bfe(u32 a, u32 len, u32 pos)",
        "      old call d = ptxgen::bfe(a, pos, len)",
        "      new call d = ptxgen::bfe(a, len, pos)",
        "      old py   d = ptx.bfe(a, pos, len)",
        "      new py   d = ptx.bfe(a, len, pos)",
        "      old asm  bfe.u32 d, a, pos, len;",
        "      new asm  bfe.u32 d, a, len, pos;",
    ]


def test_a_local_s_type_shows_in_the_asm():
    (change,) = changes(SNIPPET, ("local u32", "local u64"))
    assert (change.old_asm[:12], change.new_asm[:12]) == (".reg .b32 t;", ".reg .b64 t;")


def test_a_snippet_changes_with_the_spec_of_an_instruction_in_its_body():
    tick = "effect: pure\noperands: {d: out u32}\nvariants: [{syntax: tick.u32 d}]"
    twice = "effect: pure\noperands: {d: out u32}\nvariants: [{syntax: 'tick.u32 d; add.u32 d, d, d;'}]"
    for side in ("old", "new"):
        Path(side, "tick.yaml").write_text(spec("tick", tick))
        Path(side, "twice.yaml").write_text(spec("twice", twice))
    edit(Path("new/tick.yaml"), "pure", "stateful")
    found = [(change.instruction, change.kind) for change in Project().diff("old", "new").changes]
    assert found == [("tick", "effect changed"), ("twice", "effect changed")]


def test_the_warnings_of_an_edited_spec_go_to_standard_error():
    changes(SNIPPET, ("add.u32 t, a, 1", "add.u32 a, a, 1; mov.u32 t, a"))
    assert "new/s.yaml:8:" in ptxgen("diff", "old", "new").stderr


def test_a_snippet_whose_arguments_leave_the_declared_order_is_warned_of():
    flip = [("t, a, 1", "t, b, 1"), ("d, t, b", "d, t, a")]
    changes(SNIPPET, *flip)
    assert "pin the order with 'call: s(b, a)'" in ptxgen("diff", "old", "new").stderr
    changes(PINNED, *flip)
    assert ptxgen("diff", "old", "new").stderr == ""


@pytest.mark.parametrize(
    "key", ["generic: true", "hazards: {odd: {harm: miscompiled, problem: It is off., instead: Wait.}}"]
)
def test_a_key_that_diff_knows_nothing_of_is_judged_by_the_output(key):
    """Even beside an edit that explains why the output differs."""
    found = changes(TYPED, ("effect: pure", f"effect: pure\n{key}"), ("0..7", "0..9"))
    assert [change.kind for change in found] == ["unclassified", "signature changed"]
    assert f"`{key.partition(':')[0]}` changed" in found[0].detail
