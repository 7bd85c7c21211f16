"""The declarations behind `PTXGEN_HAS(call)`, which says whether a build has the form that one call selects.

Each function gets a double that takes the same arguments, and whose result type holds the answer:

    template <dot_scope Scope>
    constant<bool, (PTXGEN_SM >= 70) && (!(Scope == dot_scope::cluster) || PTXGEN_SM >= 90)> fence(scope_t<Scope>);

The doubles have no bodies, since the macro only asks for that type.
"""

from __future__ import annotations

from typing import NamedTuple

from ptxgen.cxx import availability, needs, stand_ins, typed
from ptxgen.cxx.signature import ANY_TEMPLATE, Signature, TemplateParameter
from ptxgen.cxx.wrappers import Function, Wrapper

FOLDER = "has"  # of the headers; inside `detail`, also the namespace


class Double(NamedTuple):
    signature: Signature
    gates: list[tuple[str, str]]  # the condition of each, and a test for the calls that need it


class Tests(NamedTuple):
    function: Function
    doubles: list[Double]  # one for each wrapper; none if all calls have the same answer
    spelled_out: int  # how many parameters cannot be left to a pack
    has_chosen_result: bool


def of(function: Function) -> Tests:
    doubles = list(map(_double, function.wrappers)) if _depends_on_the_call(function) else []
    signatures = function.signatures
    return Tests(function, doubles, stand_ins.spelled_out(signatures), any(own.chosen_result for own in signatures))


def supports(function: Function) -> set[str]:
    """The headers in `detail/` that its declarations use."""
    if not _depends_on_the_call(function):
        return set()
    operands = [
        operand for wrapper in function.wrappers for leaf in wrapper.leaves for operand in leaf.operands.values()
    ]
    of_signatures = (wrapper.signature.supports for wrapper in function.wrappers)
    return {"holders", *typed.supports(operands)}.union(*of_signatures)


def _depends_on_the_call(function: Function) -> bool:
    cases = (case for wrapper in function.wrappers for case in wrapper.dispatch.cases)
    return any(group.gate != function.gate for case in cases for group in case.groups)


def _double(wrapper: Wrapper) -> Double:
    dispatch, signature = wrapper.dispatch, wrapper.signature
    template = [*signature.template]
    template += [TemplateParameter("auto", hint.constant, hint.among_hints) for hint in dispatch.hints]
    if wrapper.checks_integers:
        template += signature.integer_guards
    needed = dict.fromkeys([needs.Need(dispatch.gate), *needs.of(dispatch)])
    gates = [(availability.condition(need.gate, dispatch.tables, wrapper.style.macro), need.when) for need in needed]
    return Double(signature.with_template(*template or [ANY_TEMPLATE]), gates)
