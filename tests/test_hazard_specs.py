"""Hazards as spec data: which forms and builds they hit, and how they are shown."""

import pytest

from ptxgen.core.gates import Version
from tests import commands, specs, toolchains
from tests.python.paper import Paper, Value
from tests.specs import POPC

WIDE = """\
hazards:
  wide_count:
    harm: slow
    if: type=b64
    targets: sm_80
    except: sm_90a
    releases: 12.1..12.4
    flags: rdc
    problem: ptxas counts `b64` bit by bit.
    instead: Count each half.
"""


def test_a_hazard_concerns_some_forms_and_hits_some_builds(tmp_path):
    narrow, wide = specs.project(tmp_path, popc=POPC + WIDE).instructions()[0].forms
    (hazard,) = wide.hazards
    assert narrow.hazards == ()
    assert hazard.message == (
        "On sm_80 or later except sm_90a, with CUDA 12.1 to 12.4, under `-rdc`: "
        "ptxas counts `b64` bit by bit. Count each half."
    )
    assert [hazard.hits(target, flags={"rdc"}) for target in ("sm_75", "sm_80", "sm_90a", "sm_100a")] == [0, 1, 0, 1]
    assert [hazard.hits("sm_80", Version(12, minor), {"rdc"}) for minor in (0, 1, 4, 5)] == [0, 1, 1, 0]
    assert not hazard.hits("sm_80", Version(12, 1), {"debug"})


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("harm: slow", "harm: slw", "14:11: unknown harm 'slw'; did you mean 'slow'?"),
        ("type=b64", "type=b46", "15:9: unknown type value 'b46'"),
        ("type=b64", "type=b64 and type=b32", "13:3: no form meets the condition of the hazard 'wide_count'"),
        ("sm_90a", "sm_75", "13:3: 'except' leaves no target that the hazard hits"),
        ("12.1..12.4", "12.4..12.1", "13:3: the releases 12.4..12.1 end before they start"),
        ("flags: rdc", "flags: rcd", "13:3: unknown flag 'rcd'; did you mean 'rdc'?"),
        ("problem:", "problme:", "unknown key 'problme'; did you mean 'problem'?"),
    ],
)
def test_mistakes(old, new, message, tmp_path):
    assert message in "\n".join(specs.errors(tmp_path, popc=POPC + WIDE.replace(old, new)))


def test_show_and_the_page_say_whom_it_hits(tmp_path):
    specs.project(tmp_path, popc=POPC + WIDE).render()
    shown = commands.ptxgen("show", "popc", "--specs", tmp_path / "specs").stdout
    assert "Hazards\n  - wide_count (slow). On sm_80 or later except sm_90a, with CUDA 12.1 to 12.4" in shown
    page = (tmp_path / "out/docs/popc.rst").read_text()
    assert "``wide_count`` (slow)\n   On sm_80 or later" in page and "Count each half." in page


HALVES = (
    POPC.replace("variants:", "  halves: local b32[2]\n  part: local u32\nvariants:")
    + """\
hazards:
  wide_count: {harm: miscompiled, if: type=b64, problem: ptxas counts one half.}
workarounds:
  wide_count: |
    mov.b64 {halves[0], halves[1]}, a;
    popc.b32 part, halves[0];
    popc.b32 d, halves[1];
    add.u32 d, d, part;
"""
)


def test_a_workaround_reaches_the_headers_and_the_python_packages(tmp_path):
    project = specs.project(tmp_path, popc=HALVES)
    project.render()
    for header in ("popc.cuh", "guarded/popc.cuh"):
        text = (tmp_path / "out/include/ptxgen" / header).read_text()
        assert text.count("#if PTXGEN_WORK_AROUND_POPC_WIDE_COUNT") == text.count("add.u32 %0, %0, part;") == 1
    ptx = Paper(tmp_path / "out/python/ptxgen_dsl")
    ptx.popc(Value("u64", "x"))
    assert ptx.text.endswith("popc.b32 part, halves0; popc.b32 out0, halves1; add.u32 out0, out0, part; }")
    ptx.popc(Value("u32", "x"))
    assert ptx.text == "popc.b32 out0, x;"


def test_verify_assembles_a_workaround_that_no_build_at_hand_takes(tmp_path):
    toolchains.tool("nvrtc")
    broken = HALVES.replace("add.u32", "add.u23").replace("if: type=b64", "if: type=b64, releases: ..11.0")
    (failure,) = specs.project(tmp_path, popc=broken).verify(stages=["wrappers"]).failures
    assert (failure.kind, failure.form) == ("does not assemble", "popc.b64")


SECOND = """\
    workarounds: {other: 'mov.u32 d, 0'}
  - {syntax: 'popc.<type> d, a', label: again, call: count(a)}
hazards:
  other: {harm: slow, if: type=b32, problem: x}"""


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("  wide_count: |", "  wide_cuont: |", "unknown hazard 'wide_cuont'; did you mean 'wide_count'?"),
        ("d, d, part", "d, d, prat", "21:1: unknown operand 'prat'; did you mean 'part'?"),
        ("add.u32", "add.<tpye>", "unknown modifier or operand 'tpye'; did you mean 'type'?"),
        ("halves[1];", "halves[2];", "halves has no element 2"),
        ("d, halves[1];\n    add.u32 d, d,", "part, halves[1];\n    add.u32 part, part,", "leaves out 'd'"),
        ("if: type=b64", "if: type=b64, remote: a", "popc.b64 has no address 'a' that can lead into another block"),
        ("workarounds:", "  other: {harm: slow, problem: x}\nworkarounds:\n  other: mov.u32 d, 0", "can have only one"),
        (
            "hazards:",
            SECOND,
            "popc.b32 has no workaround for 'other'",
        ),
    ],
)
def test_mistakes_in_a_workaround(old, new, message, tmp_path):
    assert message in "\n".join(specs.errors(tmp_path, popc=HALVES.replace(old, new)))
