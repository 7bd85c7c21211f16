"""Records a run on a GPU: RUN from `ptxgen verify --stage run --json`, and TESTS from `pytest -m gpu --gpu-results`.

python -m tests.gpu.report RUN TESTS && ptxgen render

It writes specs/gpu-run.json, which the reference pages read, the summary in docs/hardware.rst, and the list of the
opcodes that were left out.
"""

import csv
import io
import json
from collections import Counter
from pathlib import Path
from typing import get_args

import click

from ptxgen import Project
from ptxgen.core.gates import Version
from ptxgen.outputs import filters
from ptxgen.outputs.rst import hardware
from ptxgen.verify import execution

ROOT = Path(__file__).resolve().parents[2]
RECORD = Path("specs", hardware.FILE_NAME)
SUMMARY = Path("docs", "hardware.rst")
LEFT_OUT = Path("docs", "opcodes-left-out.csv")
TARGET = "sm_90a"
# These work on memory that a switch between GPUs provides.
SEVERAL_GPUS = ("multimem.", "fabric.")
REASONS = get_args(hardware.Reason)

# What keeps a reference from covering the opcodes that no test has.
NO_TEST = "it needs a kernel of its own, and no test has this opcode"
WHY_NO_TEST = {
    **dict.fromkeys(("tex", "tld4", "txq", "suq", "istypep"), "no test has this kind of texture or query"),
    **dict.fromkeys(("prefetch", "applypriority", "discard", "pmevent"), "it has no result to compare"),
    **dict.fromkeys(
        ("fence", "membar", "tensormap.cp_fenceproxy"), "it only orders memory, and no test shows that order"
    ),
    "createpolicy": "its result is opaque",
    "brkpt": "it needs a debugger",
}

_PAGE = """\
.. Made by `python -m tests.gpu.report`; do not edit.

What ran on hardware
====================

Device: {device}, as ``{run.target}``. Toolkit: CUDA {run.toolkit}. \
{run.tests_passed:,} tests passed and {run.tests_failed:,} failed.
{executed:,} of {instructions:,} instructions were executed.
Of the {runnable:,} opcodes that one such GPU can run, {ran:,} ran ({share:.1%}).
Each of the others is in :download:`a list with its reason <{list}>`.
Each instruction's page in the :doc:`reference <reference/index>` has its own figures, under "On hardware".

An instruction counts as *executed* if the results of at least one of its opcodes were checked, and no check of it
failed. One that is *assembled only* has passed ``ptxgen verify`` (:doc:`verifying`), and nothing more. A check shows
the values that an opcode gives. What shows its memory ordering is :ref:`a separate matter <orderings>`.

.. csv-table::
   :header: Opcodes,Count

   Gave the values that their specs state,"{by_spec:,}"
   Ran in a test with a kernel and a reference of its own,"{by_test:,}"
   "Ran, and went wrong as a :doc:`hazard <hazards>` says","{left[hazard]:,}"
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


def not_run(instruction, stage, tests, ptx):
    """The reason for each opcode whose results were not found right. `stage` is the `run` of verify's report."""
    checked = set(stage["compared"].get(instruction.name, ()))
    for test in tests:
        if test["passed"] and instruction.name in test["instructions"]:
            checked.update(test["opcodes"])
    gates = {}
    for form in instruction.forms:
        gates.setdefault(form.opcode, set()).add(form.gate)
    reasons = {
        opcode: min((_reason(instruction, gate, ptx) for gate in found), key=REASONS.index)
        for opcode, found in gates.items()
        if opcode not in checked
    }
    # A test may keep clear of a hazard that the stage runs into.
    left_out = stage["left_out"].get(instruction.name, {})
    return reasons | {opcode: "hazard" for opcode, reason in left_out.items() if "hazard" in reason}


def outcome(instruction, stage, tests, reasons):
    left = Counter(reasons.values())
    ran = len({form.opcode for form in instruction.forms}) - left.total()
    failed = execution.FAILED in stage["left_out"].get(instruction.name, {}).values()
    failed |= any(not test["passed"] and instruction.name in test["instructions"] for test in tests)
    return hardware.Outcome(
        status="failed" if failed else "executed" if ran else "assembled only",
        ran=ran,
        by_spec=len(stage["compared"].get(instruction.name, ())),
        not_run={reason: left[reason] for reason in REASONS if left[reason]},
    )


def recorded(project, stage, tests):
    """The record, and the list of the opcodes that the GPU has and that do not count."""
    toolkits = sorted({Version.parse(part["toolkit"]) for part in (stage, *tests)})
    ptx = project.catalog.tables.toolkits[toolkits[-1]]
    outcomes, listing = {}, io.StringIO()
    rows = csv.writer(listing, lineterminator="\n")
    rows.writerow(["instruction", "opcode", "reason"])
    for instruction in sorted(project.instructions(), key=lambda instruction: instruction.name):
        name, reasons = instruction.name, not_run(instruction, stage, tests, ptx)
        outcomes[name] = outcome(instruction, stage, tests, reasons)
        for opcode, reason in sorted(reasons.items()):
            if reason == "no test":
                rows.writerow([name, opcode, WHY_NO_TEST.get(name, NO_TEST)])
            elif reason == "hazard":
                rows.writerow([name, opcode, f"it {stage['left_out'][name][opcode]}"])
    passed = sum(test["passed"] for test in tests)
    run = hardware.Run(
        device=", ".join(sorted({part["device"] for part in (stage, *tests)})),
        target=TARGET,
        toolkit=", ".join(map(str, toolkits)),
        tests_passed=passed,
        tests_failed=len(tests) - passed,
        instructions=outcomes,
    )
    return run, listing.getvalue()


def as_json(run):
    """With a line for each instruction, so that a new run is easy to review."""
    fields = run.model_dump(exclude_defaults=True)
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
    by_spec, runnable = sum(found.by_spec for found in outcomes), ran + left["no test"] + left["hazard"]
    result = _PAGE.format(
        run=run,
        device=filters.rst(run.device),
        executed=sum(found.status == "executed" for found in outcomes),
        instructions=len(outcomes),
        ran=ran,
        runnable=runnable,
        share=ran / runnable,
        by_spec=by_spec,
        by_test=ran - by_spec,
        list=LEFT_OUT.name,
        left=left,
    )
    for status in ("failed", "assembled only"):
        if names := [name for name, found in run.instructions.items() if found.status == status]:
            result += f"\n**{status.capitalize()}** ({len(names)}):\n{_linked(names)}.\n"
    return result


@click.command(help=__doc__)
@click.argument("verified", metavar="RUN", type=click.File(encoding="utf-8"))
@click.argument("results", metavar="TESTS", type=click.File(encoding="utf-8"))
def main(verified, results):
    try:
        stage = json.load(verified)["run"]
        if not stage["device"]:
            raise ValueError("its kernels were only built")
    except (ValueError, TypeError, KeyError) as error:
        raise click.UsageError(f"{verified.name} is not the JSON of verify's run on a GPU: {error}") from None
    try:
        # A rehearsal's records name no device.
        tests = [test for test in json.load(results) if "device" in test]
    except (ValueError, TypeError) as error:
        raise click.UsageError(f"{results.name} is not what --gpu-results writes: {error}") from None
    if not tests:
        raise click.UsageError(f"{results.name} records no test that ran on a GPU")
    run, left_out = recorded(Project(), stage, tests)
    for path, content in {RECORD: as_json(run), SUMMARY: page(run), LEFT_OUT: left_out}.items():
        (ROOT / path).write_text(content, encoding="utf-8")
    click.echo(f"wrote {RECORD}, {SUMMARY} and {LEFT_OUT}; `ptxgen render` brings the reference up to date", err=True)


if __name__ == "__main__":
    main()
