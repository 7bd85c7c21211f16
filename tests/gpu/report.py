"""Prints docs/hardware.rst from the file that `pytest -m gpu --gpu-results FILE` writes.

python -m tests.gpu.report RESULTS.json > docs/hardware.rst
"""

import json
from collections import Counter
from dataclasses import dataclass

import click

from ptxgen import Project
from ptxgen.emit import coverage, text
from ptxgen.spec.gates import Version

TARGET = "sm_90a"
# These work on memory that a switch between GPUs provides.
SEVERAL_GPUS = ("multimem.", "fabric.")
# Of the reasons that an opcode's forms have, the first counts.
REASONS = ("no test", "several GPUs", "newer toolkit", "newer GPU", "older GPU")

_HEAD = """\
.. Made by `python -m tests.gpu.report`; do not edit.

What ran on hardware
====================

Device: {devices}, as ``{target}``. Toolkit: CUDA {toolkits}. {passed:,} tests passed and {failed:,} failed.
{executed:,} of {instructions:,} instructions were executed.
Of the {runnable:,} opcodes that one such GPU can run, {ran:,} ran.

An instruction is *executed* if a test that checks its results launched one of its opcodes, and no such test failed. One
that is *assembled only* has the checks of ``ptxgen verify`` and no more (:doc:`verifying`).

*Opcodes* counts the instruction's distinct opcodes, and those of them that were in a kernel which such a test launched.
Forms that differ only in their operands count once, so all special registers of one type are a single ``mov``. The last
column says why the others did not run: they need a newer or an older GPU, a newer toolkit or several GPUs, or no test
has them.
"""
_TABLE = """
{title}
{line}

.. list-table::
   :header-rows: 1

   * - Instruction
     - Status
     - Opcodes
     - Not run
"""


@dataclass(frozen=True)
class Outcome:
    status: str
    ran: int
    left: Counter  # the other opcodes, by reason


def _reason(instruction, gate, ptx):
    if TARGET not in gate.versions:
        targets = instruction.variants[0].tables.targets.by_name
        newer = any(targets[name].number > targets[TARGET].number for name in gate.versions)
        return "newer GPU" if newer else "older GPU"
    if instruction.name.startswith(SEVERAL_GPUS):
        return "several GPUs"
    return "no test" if gate.versions[TARGET] <= ptx else "newer toolkit"


def outcome(instruction, records, ptx):
    own = [each for each in records if instruction.name in each["instructions"]]
    launched = {opcode for each in own if each["passed"] for opcode in each["opcodes"]}
    gates = {}
    for form in instruction.forms:
        gates.setdefault(form.opcode, set()).add(form.gate)
    left = Counter(
        min((_reason(instruction, gate, ptx) for gate in found), key=REASONS.index)
        for opcode, found in gates.items()
        if opcode not in launched
    )
    ran = len(gates) - left.total()
    failed = any(not each["passed"] for each in own)
    return Outcome("**failed**" if failed else "executed" if ran else "assembled only", ran, left)


def page(project, records):
    toolkits = sorted({Version.parse(each["toolkit"]) for each in records})
    ptx = project.catalog.tables.toolkits[toolkits[-1]]
    outcomes = {each: outcome(each, records, ptx) for each in project.instructions()}
    passed, ran = sum(each["passed"] for each in records), sum(each.ran for each in outcomes.values())
    result = _HEAD.format(
        devices=text.rst(", ".join(sorted({each["device"] for each in records}))),
        target=TARGET,
        toolkits=", ".join(map(str, toolkits)),
        passed=passed,
        failed=len(records) - passed,
        executed=sum(each.status == "executed" for each in outcomes.values()),
        instructions=len(outcomes),
        ran=ran,
        runnable=ran + sum(each.left["no test"] for each in outcomes.values()),
    )
    for section in coverage.sections(list(outcomes)):
        result += _TABLE.format(title=section.title, line="-" * len(section.title))
        for instruction in section.instructions:
            found = outcomes[instruction]
            why = ", ".join(f"{reason}: {found.left[reason]:,}" for reason in REASONS if found.left[reason])
            result += f"   * - :doc:`reference/{instruction.stem}`\n     - {found.status}\n"
            result += f"     - {found.ran:,} of {found.ran + found.left.total():,}\n     - {why}".rstrip() + "\n"
    return result


@click.command(help=__doc__)
@click.argument("results", type=click.File(encoding="utf-8"))
def main(results):
    try:
        # A rehearsal's records name no device.
        records = [each for each in json.load(results) if "device" in each]
    except (ValueError, TypeError) as error:
        raise click.UsageError(f"{results.name} is not what --gpu-results writes: {error}") from None
    if not records:
        raise click.UsageError(f"{results.name} records no test that ran on a GPU")
    click.echo(page(Project(), records), nl=False)


if __name__ == "__main__":
    main()
