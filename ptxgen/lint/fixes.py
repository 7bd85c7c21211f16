"""Edits that several rules offer."""

from __future__ import annotations

from ptxgen.source.analysis import Analysis
from ptxgen.source.model import Binding, Edit


def initialised(analysis: Analysis, register: str) -> tuple[str, Edit | None]:
    """How to make an output start with its variable's value: in words, and as an edit."""
    binding = analysis.bindings[register]
    if analysis.asm.dialect == "inline_ptx":
        return "pass it in read_write_args", None
    if analysis.asm.dialect != "c++":  # where a + crashes the compiler
        return f'pass the initial value as one more input, with the constraint "{register[1:]}"', None
    wanted = binding.constraint.replace("=", "+")
    return f'write "{wanted}"', constraint(binding, wanted)


def constraint(binding: Binding, wanted: str) -> Edit | None:
    return Edit(*binding.constraint_span, wanted) if binding.constraint_span else None
