"""The declarations behind `PTXGEN_HAS(call)`, which says whether a build has the form that one call selects.

Each function gets a double that takes the same arguments, and whose result type holds the answer:

    template <dot_scope Scope>
    constant<bool, (PTXGEN_SM >= 70) && (!(Scope == dot_scope::cluster) || PTXGEN_SM >= 90)> fence(scope_t<Scope>);

The doubles have no bodies, since the macro only asks for that type.
"""

from __future__ import annotations

from collections.abc import Iterator

from ptxgen.cxx import adapters, availability, names, needs, printing, typed
from ptxgen.cxx.wrappers import Function, Wrapper

FOLDER = "has"  # of the headers; inside `detail`, also the namespace


def declarations(function: Function) -> list[str]:
    if not _depends_on_the_call(function):
        return list(_for_any_call(function))
    return [*(line for wrapper in function.wrappers for line in _double(wrapper)), *_adapters(function)]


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


def _for_any_call(function: Function) -> Iterator[str]:
    """A pack cannot take a braced list, so the parameters up to the last array are spelled out."""
    signatures, macro = [wrapper.signature for wrapper in function.wrappers], function.wrappers[0].style.macro
    arrays = [n for signature in signatures for n, found in enumerate(signature.parameters) if found.kind == "array"]
    parameters = ", ".join([*["any = {}"] * (max(arrays, default=-1) + 1), "const Others&..."])
    head = f"{macro}_HOST_DEVICE constant<bool, {_bracketed(function.available)}> {names.before_call(function.name)}"
    yield f"template <int..., class... Others> {head}({parameters});"
    if any(signature.chosen_result for signature in signatures):
        yield f"template <class Result, class... Others> {head}({parameters});"


def _double(wrapper: Wrapper) -> list[str]:
    dispatch, macro = wrapper.dispatch, wrapper.style.macro
    hints = dispatch.selectors[len(dispatch.selectors) - len(wrapper.signature.hints) :]
    template = [*wrapper.signature.template, *(f"auto {hint.constant} = {hint.among_hints}" for hint in hints)]
    if wrapper.checks_integers:
        template += wrapper.signature.integer_guards
    terms = []
    for need in dict.fromkeys([needs.Need(dispatch.gate), *needs.of(dispatch)]):
        is_open = availability.condition(need.gate, dispatch.tables, macro)
        terms.append(_bracketed(is_open if need.when == "true" else f"!({need.when}) || ({is_open})"))
    head = f"{macro}_HOST_DEVICE auto {names.before_call(wrapper.name)}("
    return [
        *printing.listed("template <", template or ["class = void"], ">"),
        *printing.listed(head, wrapper.signature.declarations, ") -> constant<bool,"),
        *(f"  {term} &&" for term in terms[:-1]),
        f"  {terms[-1]}>;",
    ]


def _adapters(function: Function) -> Iterator[str]:
    style = function.wrappers[0].style
    for adapter in adapters.build([adapters.Overload(found.signature, found.leaves) for found in function.wrappers]):
        callee = names.before_call(f"{FOLDER}::{function.name}{adapter.explicit}")
        head = f"{style.macro}_DEVICE auto {names.before_call(function.name)}("
        yield from printing.listed("template <", adapter.template, ">")
        yield from printing.listed(head, adapter.parameters, ")")
        yield f"  -> decltype({callee}({', '.join(adapter.arguments)}));"


def _bracketed(condition: str) -> str:
    """A bare `>` would end the list of template arguments."""
    return f"({condition})"
