"""Edits that several rules offer."""

from __future__ import annotations

from ptxgen.lint.file import File
from ptxgen.source.analysis import Analysis
from ptxgen.source.model import Asm, Binding, Edit


def initialised(file: File, analysis: Analysis, register: str) -> tuple[str, Edit | None]:
    """How to make an output start with its variable's value: in words, and as an edit."""
    binding = analysis.bindings[register]
    if analysis.asm.dialect == "inline_ptx":
        return "pass it in read_write_args", None
    if analysis.asm.dialect != "c++":  # where a + crashes the compiler
        return f'pass the initial value as one more input, with the constraint "{register[1:]}"', None
    wanted = binding.constraint.replace("=", "+")
    if _may_have_effects(file, analysis.asm, binding):
        return f'write "{wanted}" with a reference to {binding.text}, since nvcc evaluates such an operand twice', None
    return f'write "{wanted}"', constraint(binding, wanted)


def _may_have_effects(file: File, asm: Asm, binding: Binding) -> bool:
    """Whether reading the output, or working out its address again, may change anything. A macro's argument may."""
    return asm.in_macro or file.model.expression(binding.text, asm.site).facts.loaded.has_effects


def constraint(binding: Binding, wanted: str) -> Edit | None:
    return Edit(*binding.constraint_span, wanted) if binding.constraint_span else None
