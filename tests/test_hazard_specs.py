"""Hazards as spec data: which forms and builds they hit, and how they are shown."""

import pytest

from ptxgen.spec.gates import Version
from tests import commands, specs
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
