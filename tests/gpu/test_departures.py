"""Where an H100 departs from the manual, as the specs' pitfalls and hazards say.

The specs' own references keep clear of these inputs. Here each spec gets one case with the hardware's result instead.
"""

import re

import pytest

from ptxgen import bundled
from tests import specs

WORDS = "not asel and not bsel"
PLAIN = f"{WORDS} and not dsel"
UNSIGNED = "types=u32.u32.u32"

# The spec, the forms, the inputs, and what an H100 gives.
DEPARTURES = {
    "bfe does not mask a position in 64 bits": ("integer/bfe", "type=u64", "a: 0xFF0, pos: 260, len: 8", "0"),
    "bfi does not mask a position in 64 bits": ("integer/bfi", "type=b64", "a: 15, b: 0, pos: 260, len: 4", "0"),
    "sat wraps at the top": ("video/vadd", f"{UNSIGNED} and sat and not op2 and {PLAIN}", "a: 0xFFFFFFFF, b: 2", "1"),
    "sat makes a negative byte the largest": (
        "video/vsub",
        f"{UNSIGNED} and sat and dsel=b and {WORDS}",
        "a: 1, b: 2, c: 0, dpart: 0",
        "0xFF",
    ),
    "a sum wraps before max": (
        "video/vadd",
        f"types=s32.s32.s32 and not sat and op2=max and {PLAIN}",
        "a: 0x7FFFFFFF, b: 1, c: 5",
        "5",
    ),
    "a negative difference beats any c": (
        "video/vsub",
        f"{UNSIGNED} and not sat and op2=max and {PLAIN}",
        "a: 1, b: 2, c: 5",
        "0xFFFFFFFF",
    ),
    "sat sees 34 bits of a shift": (
        "video/vshl",
        f"{UNSIGNED} and sat and mode=clamp and not op2 and {PLAIN}",
        "a: 4, b: 32",
        "0",
    ),
    "a distance wraps at the top": (
        "video/vabsdiff",
        f"types=u32.u32.s32 and sat and not op2 and {PLAIN}",
        "a: 0xFFFFFFFF, b: -2",
        "1",
    ),
    **{
        f"{name} makes a negative byte the largest": (
            f"video/{name}",
            f"types=u32.s32.s32 and sat and dsel=b and {WORDS}",
            "a: -1, b: -2, c: 0, dpart: 0",
            "0xFF",
        )
        for name in ("vmin", "vmax")
    },
    "a shifted word is not clamped to its byte": (
        "video/vshr",
        f"{UNSIGNED} and sat and mode=clamp and dsel=b and {WORDS}",
        "a: 0x102, b: 0, c: 0, dpart: 0",
        "2",
    ),
    "vset takes c as signed": (
        "video/vset",
        f"types=s32.s32 and cmp=lt and op2=min and {PLAIN}",
        "a: 0, b: 1, c: 0xFFFFFFFF",
        "0xFFFFFFFF",
    ),
    "vmad takes a word as signed": (
        "video/vmad",
        f"{UNSIGNED} and sat and not po and not scale and not negate and {WORDS}",
        "a: 0x80000000, b: 1, c: 0",
        "0",
    ),
}


@pytest.mark.parametrize("departure", DEPARTURES)
def test_departure(gpu, tmp_path, departure):
    name, forms, inputs, result = DEPARTURES[departure]
    text = (bundled.SPECS / f"{name}.yaml").read_text()
    without_results = re.sub(r"^( *)(inputs|reference|cases):.*\n(\1 .*\n)*", "", text, flags=re.MULTILINE)
    case = f"cases: [{{if: {forms}, in: {{{inputs}}}, out: {{d: {result}}}}}]\n"
    project = specs.project(tmp_path, **{name.partition("/")[2]: without_results + case})
    built = project.verify(stages=["run"], targets=["sm_90a"], build_only=tmp_path / "kernels")
    assert built.run.built and not built.failures
    gpu.require()
    report = project.verify(stages=["run"], prebuilt=tmp_path / "kernels")
    assert not report.failures, "\n".join(map(str, report.failures))
    assert report.run.compared and "hazard" not in str(report.run.left_out)
