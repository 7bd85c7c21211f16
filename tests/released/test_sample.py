"""A seeded sample of the calls of 0.2.0 still emits the PTX that it did. `python -m tests.released` takes them all."""

import shutil

import pytest

from tests import commands, toolchains
from tests.released import sample
from tests.released.emitted import digest, emitted, release_of

RECORDED_WITH, DIGESTS = sample.read()


@pytest.fixture(scope="module")
def nvrtc():
    path = toolchains.tool("nvrtc")
    if release_of(path) != RECORDED_WITH:
        toolchains.missing(f"the digests hold for NVRTC {RECORDED_WITH}; install the `cuda` extra, or record them anew")
    return path


def changed(calls, include, nvrtc):
    return {call.form: ptx for call, ptx in emitted(calls, [include], nvrtc) if digest(ptx) != DIGESTS[call]}


def test_released_calls_emit_the_same_ptx(nvrtc):
    found = changed(DIGESTS, toolchains.INCLUDE, nvrtc)
    assert not found, "\n\n".join(f"{form} now gives:\n{ptx}" for form, ptx in found.items())


@pytest.mark.parametrize(
    ("old", "new"),
    [("%2, %3;", "%3, %2;"), ('"bfe.', '"bfi.'), (" bfe(", " renamed(")],
    ids=["operands swapped", "another opcode", "function gone"],
)
def test_a_changed_header_is_noticed(tmp_path, nvrtc, old, new):
    shutil.copytree(toolchains.INCLUDE / "ptxgen" / "detail", tmp_path / "ptxgen" / "detail")
    header = tmp_path / "ptxgen" / "bfe.cuh"
    shutil.copy(toolchains.INCLUDE / "ptxgen" / "bfe.cuh", header)
    calls = [call for call in DIGESTS if call.instruction == "bfe"]
    assert calls and not changed(calls, tmp_path, nvrtc)
    commands.edit(header, old, new)
    assert set(changed(calls, tmp_path, nvrtc)) == {call.form for call in calls}
