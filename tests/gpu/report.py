"""Records the run whose results `pytest -m gpu --gpu-results FILE` wrote.

python -m tests.gpu.report RESULTS.json && ptxgen render

It writes specs/gpu-run.json, which the reference pages read, and the summary in docs/hardware.rst.
"""

import json
from collections import Counter
from pathlib import Path
from typing import get_args

import click

from ptxgen import Project
from ptxgen.emit import hardware, text
from ptxgen.spec.gates import Version

ROOT = Path(__file__).resolve().parents[2]
RECORD = Path("specs", hardware.FILE_NAME)
SUMMARY = Path("docs", "hardware.rst")
TARGET = "sm_90a"
# These work on memory that a switch between GPUs provides.
SEVERAL_GPUS = ("multimem.", "fabric.")
REASONS = get_args(hardware.Reason)

_PAGE = """\
.. Made by `python -m tests.gpu.report`; do not edit.

What ran on hardware
====================

Device: {device}, as ``{run.target}``. Toolkit: CUDA {run.toolkit}. \
{run.tests_passed:,} tests passed and {run.tests_failed:,} failed.
{executed:,} of {instructions:,} instructions were executed.
Of the {runnable:,} opcodes that one such GPU can run, {ran:,} ran.
Each instruction's page in the :doc:`reference <reference/index>` has its own figures, under "On hardware".

An instruction counts as *executed* if a test that checks its results launched at least one of its opcodes, and no such
test failed. One that is *assembled only* has passed ``ptxgen verify`` (:doc:`verifying`), and nothing more.

.. csv-table::
   :header: Opcodes,Count

   Ran in a test that checks their results,"{ran:,}"
   "Could run, but no test has them","{left[no test]:,}"
   Need several GPUs,"{left[several GPUs]:,}"
   Need a newer toolkit,"{left[newer toolkit]:,}"
   Need a newer GPU,"{left[newer GPU]:,}"
   Need an older GPU,"{left[older GPU]:,}"

An opcode is an instruction with its modifiers, such as ``add.rn.f32``. Forms that differ only in their operands count
once, so all special registers of one type are a single ``mov``.
"""


def _reason(instruction, gate, ptx):
    if TARGET not in gate.versions:
        targets = instruction.variants[0].tables.targets.by_name
        newer = any(targets[name].number > targets[TARGET].number for name in gate.versions)
        return "newer GPU" if newer else "older GPU"
    if instruction.name.startswith(SEVERAL_GPUS):
        return "several GPUs"
    return "no test" if gate.versions[TARGET] <= ptx else "newer toolkit"


def outcome(instruction, tests, ptx):
    own = [test for test in tests if instruction.name in test["instructions"]]
    launched = {opcode for test in own if test["passed"] for opcode in test["opcodes"]}
    gates = {}
    for form in instruction.forms:
        gates.setdefault(form.opcode, set()).add(form.gate)
    left = Counter(
        min((_reason(instruction, gate, ptx) for gate in found), key=REASONS.index)
        for opcode, found in gates.items()
        if opcode not in launched
    )
    ran = len(gates) - left.total()
    failed = any(not test["passed"] for test in own)
    return hardware.Outcome(
        status="failed" if failed else "executed" if ran else "assembled only",
        ran=ran,
        not_run={reason: left[reason] for reason in REASONS if left[reason]},
    )


def recorded(project, tests):
    toolkits = sorted({Version.parse(test["toolkit"]) for test in tests})
    ptx = project.catalog.tables.toolkits[toolkits[-1]]
    passed = sum(test["passed"] for test in tests)
    return hardware.Run(
        device=", ".join(sorted({test["device"] for test in tests})),
        target=TARGET,
        toolkit=", ".join(map(str, toolkits)),
        tests_passed=passed,
        tests_failed=len(tests) - passed,
        instructions={instruction.name: outcome(instruction, tests, ptx) for instruction in project.instructions()},
    )


def as_json(run):
    """With a line for each instruction, so that a new run is easy to review."""
    fields = run.model_dump()
    rows = [
        f"    {json.dumps(name)}: {json.dumps(found)}" for name, found in sorted(fields.pop("instructions").items())
    ]
    head = [f"  {json.dumps(name)}: {json.dumps(value)}," for name, value in fields.items()]
    return "\n".join(["{", *head, '  "instructions": {', ",\n".join(rows), "  }", "}", ""])


def _linked(names):
    """Links to the pages of instructions. A long family, such as `tcgen05`, is named once and counted."""
    families = {}
    for name in sorted(names):
        families.setdefault(name.split(".")[0], []).append(f":doc:`reference/{name.replace('.', '_')}`")
    return ",\n".join(
        f"{links[0]} and {len(links) - 1} more of ``{family}``" if len(links) > 3 else ", ".join(links)
        for family, links in families.items()
    )


def page(run):
    outcomes = run.instructions.values()
    ran, left = sum(found.ran for found in outcomes), sum((Counter(found.not_run) for found in outcomes), Counter())
    result = _PAGE.format(
        run=run,
        device=text.rst(run.device),
        executed=sum(found.status == "executed" for found in outcomes),
        instructions=len(outcomes),
        ran=ran,
        runnable=ran + left["no test"],
        left=left,
    )
    for status in ("failed", "assembled only"):
        if names := [name for name, found in run.instructions.items() if found.status == status]:
            result += f"\n**{status.capitalize()}** ({len(names)}):\n{_linked(names)}.\n"
    return result


@click.command(help=__doc__)
@click.argument("results", type=click.File(encoding="utf-8"))
def main(results):
    try:
        # A rehearsal's records name no device.
        tests = [test for test in json.load(results) if "device" in test]
    except (ValueError, TypeError) as error:
        raise click.UsageError(f"{results.name} is not what --gpu-results writes: {error}") from None
    if not tests:
        raise click.UsageError(f"{results.name} records no test that ran on a GPU")
    run = recorded(Project(), tests)
    (ROOT / RECORD).write_text(as_json(run), encoding="utf-8")
    (ROOT / SUMMARY).write_text(page(run), encoding="utf-8")
    click.echo(f"wrote {RECORD} and {SUMMARY}; `ptxgen render` brings the reference up to date", err=True)


if __name__ == "__main__":
    main()
