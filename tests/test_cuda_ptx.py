"""Every call that the installed `cuda::ptx` documents gives the same instruction with only the namespace changed."""

import re
from dataclasses import dataclass
from functools import cache

import pytest

from tests import toolchains
from tests.cuda_ptx import emitted, overloads

BATCH = 800  # calls, after which the next header starts a new compilation


@dataclass(frozen=True)
class Difference:
    """In calls that match, `cuda::ptx` emits `theirs` where ptxgen emits `ours`. Without those two, ptxgen refuses."""

    header: str
    calls: str
    theirs: str = ""
    ours: str = ""


# docs/migrating-from-cuda-ptx.rst explains each of these.
DELIBERATE = [
    Difference("setmaxnreg", r"\(\)"),
]


@pytest.fixture(scope="module")
def outcomes(request):
    """Gives a header's calls, each with both outcomes. The selected headers share compilations, made on demand."""
    nvrtc = toolchains.compiler("nvrtc")
    if not (include := overloads.include()):
        toolchains.missing("CCCL is not installed beside nvcc; install the `cuda` extra")
    selected = (item for item in request.session.items if getattr(item, "function", None) is test_same_instruction)
    batches, home = [[]], {}
    for header in sorted(item.callspec.params["header"] for item in selected):
        if len(batches[-1]) >= BATCH:
            batches.append([])
        batches[-1] += overloads.calls(header)
        home[header] = len(batches) - 1

    @cache
    def compiled(number):
        calls = batches[number]
        theirs = emitted.compile_calls(nvrtc, "cuda/ptx", "cuda::ptx", [f"-I{include}/cccl", f"-I{include}"], calls)
        ours = emitted.compile_calls(nvrtc, "ptxgen/ptx.cuh", "ptxgen", [f"-I{toolchains.INCLUDE}"], calls)
        return [(call, theirs[call], ours[call]) for call in calls]

    return lambda header: [each for each in compiled(home[header]) if each[0].header == header]


@pytest.mark.parametrize("header", overloads.headers() or ["absent"])
def test_same_instruction(header, outcomes):
    results, failures = outcomes(header), []
    unused = {each for each in DELIBERATE if each.header == header}
    assert results, f"no overload was found in {header}.h"
    for call, theirs, ours in results:
        if isinstance(theirs, emitted.Refused) and call.extra:
            continue
        expected, refused = str(theirs), False
        for each in DELIBERATE:
            if each.header == header and re.search(each.calls, str(call)) and each.theirs in expected:
                expected, refused = expected.replace(each.theirs, each.ours), refused or not each.theirs
                unused.discard(each)
        if not (isinstance(ours, emitted.Refused) if refused else ours and ours == expected):
            failures.append(f"{call}\n    cuda::ptx  {theirs}\n    ptxgen     {ours}")
    if failures:
        pytest.fail("\n".join([f"{len(failures)} of {len(results)} calls differ", *failures]), pytrace=False)
    assert not unused, "these differences are gone"
