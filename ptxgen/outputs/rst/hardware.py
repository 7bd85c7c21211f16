"""The record of a run on a GPU, from which each reference page says what ran of its instruction.

The record is a file at the top of a specs folder, and speaks only for the specs of that folder. So a spec of your own
that is called `min` does not inherit the evidence for the bundled `min`.
"""

from __future__ import annotations

import functools
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, NonNegativeInt, ValidationError

from ptxgen.core.model import Instruction
from ptxgen.errors import InputError, Location, first_cause

FILE_NAME = "gpu-run.json"

# Why an opcode did not run. Where its forms have different reasons, the earliest here counts.
Reason = Literal["hazard", "no test", "several GPUs", "newer toolkit", "newer GPU", "older GPU"]


class Outcome(BaseModel):
    """One instruction's opcodes: `bfe` has four, from `bfe.u32` to `bfe.s64`."""

    model_config = ConfigDict(extra="forbid")

    status: Literal["executed", "assembled only", "failed"]
    ran: NonNegativeInt
    by_spec: NonNegativeInt = 0  # of those, the ones that `verify --stage run` compared with what the spec states
    not_run: dict[Reason, NonNegativeInt]

    @property
    def opcodes(self) -> int:
        return self.ran + sum(self.not_run.values())


class Run(BaseModel):
    model_config = ConfigDict(extra="forbid")

    device: str
    target: str
    toolkit: str
    tests_passed: NonNegativeInt
    tests_failed: NonNegativeInt
    instructions: dict[str, Outcome]


class Evidence(NamedTuple):
    run: Run
    outcome: Outcome


def evidence(instruction: Instruction) -> Evidence | None:
    """What the record in the instruction's specs folder says of it, if there is one."""
    folder = Path(instruction.where.path).parents[instruction.source.count("/")]
    if not (path := folder / FILE_NAME).is_file():
        return None
    try:
        run = _parsed(path.read_bytes())
    except OSError as error:
        raise InputError.of(f"cannot read the record of a GPU run: {error.strerror}", Location(str(path))) from None
    except ValidationError as error:
        cause = first_cause(error)
        raise InputError.of(f"this is not a record of a GPU run: {cause}", Location(str(path))) from None
    outcome = run.instructions.get(instruction.name)
    return Evidence(run, outcome) if outcome else None


@functools.lru_cache(maxsize=4)
def _parsed(content: bytes) -> Run:
    return Run.model_validate_json(content)
