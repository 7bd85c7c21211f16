"""Picks the form that the arguments fit best, or says why none does."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from .forms import Form, Operand
from .tables import Facts, PtxError, Slot, Type, Variant, parameter_name
from .values import (
    OTHER_SIGN,
    Argument,
    Kind,
    Value,
    describe,
    element_fit,
    flatten,
    literal_fit,
    space_fit,
    type_fit,
    wraps,
)

_MOST_LISTED = 8
_WIDTHS = {"generic": 64, "global": 64, "tensor memory": 32}  # of the pointers that may stand for a number


class Request(NamedTuple):
    """A call, with each of the DSL's values replaced by what is known of it."""

    positional: Sequence[Argument]
    keywords: Mapping[str, Argument]  # without the options that every function has
    dtype: str = ""
    guard: Argument | None = None
    otherwise: Argument | None = None
    signless_pointers: bool = False  # see `Backend`


class Candidate(NamedTuple):
    form: Form
    parameters: Sequence[Operand]  # in the order of the call
    respelled: int = 0  # by how many words its opcode differs from the one asked for
    inferred: int = 0  # how many state spaces it has that the caller left out


class Choice(NamedTuple):
    form: Form
    given: Mapping[str, Argument]  # for each input; with a guard, for each output too


class _Attempt(NamedTuple):
    candidate: Candidate
    given: dict[str, Argument]
    misfits: list[Operand]
    rank: tuple[int, ...]


def modifier_values(variant: Variant, name: str, wanted: Argument, facts: Facts) -> _Matching:
    column = variant.columns[name]
    tags = facts.tags[column.family] if isinstance(column, Slot) and column.family else {}
    return _Matching(wanted, tags, facts.silent)


class _Matching:
    """The values of a column that a keyword stands for: `"L1::no_allocate"` or `"no_allocate"`, `"v4"` or `4`."""

    def __init__(self, wanted: Argument, tags: Mapping[str, tuple[str, ...]], silent: Sequence[str]) -> None:
        self._wanted = wanted
        word = wanted.kind.detail if isinstance(wanted, Value) else None
        self._spellings = next((same for short, same in tags.items() if word == short or word in same), (word,))
        self._absent = word in silent

    def __contains__(self, value: object) -> bool:
        wanted = self._wanted
        if isinstance(wanted, list) or wanted.kind.category not in ("word", "int"):
            return False
        if wanted.kind.category == "int":
            return re.findall(r"\d+", str(value))[:1] == [str(wanted.number)]
        if isinstance(wanted.kind.detail, str):
            return value in self._spellings or (self._absent and not value)
        return bool(value) == bool(wanted.kind.detail)


def modifiers(variant: Variant, request: Request, facts: Facts) -> dict[str, _Matching] | None:
    """The columns that the keywords restrict. None if the variant has no use for one of the keywords."""
    columns = {parameter_name(name): name for name in variant.columns}
    operands = {parameter_name(declaration.name): declaration for declaration in variant.operands}
    found = {}
    for word, argument in request.keywords.items():
        if word in operands and operands[word].role != "out":
            continue
        if word in columns:
            found[columns[word]] = modifier_values(variant, columns[word], argument, facts)
        elif word not in operands and not _is_off(argument):
            return None
    return found


def _is_off(argument: Argument) -> bool:
    return isinstance(argument, Value) and argument.kind.category == "word" and not argument.kind.detail


def listed(words: Iterable[str]) -> str:
    *others, last = dict.fromkeys(words)
    if len(others) >= _MOST_LISTED:
        return ", ".join(others[:_MOST_LISTED]) + " and more"
    return f"{', '.join(others)} or {last}" if others else last


def close_to(word: str, known: Iterable[str], most: int) -> list[str]:
    import difflib  # only mistakes pay for it

    return difflib.get_close_matches(word, list(known), most)


def signature(parameters: Iterable[Operand]) -> str:
    def spell(operand: Operand) -> str:
        default = "=()" if operand.role == "tie" else "" if operand.default is None else f"={operand.default}"
        return parameter_name(operand.name) + (f"[{operand.length}]" if operand.length else "") + default

    return f"({', '.join(map(spell, parameters))})"


def choose(candidates: Sequence[Candidate], request: Request, facts: Facts, by_opcode: bool) -> Choice:
    """`by_opcode` says that the caller has spelled out the opcode, so that no argument's sign selects a form."""
    bound = [(candidate, given) for candidate in candidates if (given := _bind(candidate, request)) is not None]
    if not bound:
        named = "".join(f", {word}=" for word in request.keywords)
        shapes = listed(signature(candidate.parameters) for candidate in candidates)
        raise PtxError(f"takes {shapes}, not {len(request.positional)} positional argument(s){named}")
    types: dict[str, set[Type]] = {}
    for candidate, _ in bound:
        for operand in candidate.form.operands:
            types.setdefault(operand.name, set()).add(operand.type)
    words = (
        value.kind.detail for value in request.keywords.values() if isinstance(value, Value) and value.kind[0] == "word"
    )
    pinned = by_opcode or bool(request.dtype) or any(word in facts.types for word in words)
    selecting = {name: found for name, found in types.items() if len(found) > 1 and not by_opcode}
    judge = _Judge(request, facts, selecting, pinned)
    attempts = [judge.attempt(candidate, given) for candidate, given in bound]
    if not (fitting := [attempt for attempt in attempts if not attempt.misfits]):
        raise PtxError(_why_not(attempts, request, pinned))
    least = min(attempt.rank for attempt in fitting)
    best = [attempt for attempt in fitting if attempt.rank == least]
    _refuse_ambiguity([attempt.candidate.form for attempt in best])
    chosen = Choice(best[0].candidate.form, best[0].given)
    if request.signless_pointers and not chosen.form.is_signless:
        _refuse_lost_sign(chosen, selecting, request.dtype, facts)
    return chosen


def _bind(candidate: Candidate, request: Request) -> dict[str, Argument] | None:
    """The argument for each operand, as Python would pass them. None if their number or names do not fit."""
    parameters, form = candidate.parameters, candidate.form
    if len(request.positional) > len(parameters):
        return None
    given = {operand.name: argument for operand, argument in zip(parameters, request.positional, strict=False)}
    present = {operand.name for operand in form.operands}
    for declaration in form.variant.operands:
        name = declaration.name
        if (argument := request.keywords.get(parameter_name(name))) is None:
            continue
        if not any(operand.name == name for operand in parameters):
            # `in_range=True` asks for an optional output, and `policy=None` for no such input.
            if (name in present) == _is_off(argument):
                return None
        elif given.setdefault(name, argument) is not argument:
            return None
    for operand in parameters:
        if operand.name not in given:
            if operand.role != "tie" and operand.default is None:
                return None
            given[operand.name] = [] if operand.default is None else Value(Kind("int"), -1, operand.default)
    if request.otherwise is not None:
        outputs, kept = [operand for operand in form.operands if operand.role == "out"], request.otherwise
        parts = kept if isinstance(kept, list) and len(outputs) != 1 else [kept] * len(outputs)
        if len(parts) != len(outputs):
            return None
        for operand, part in zip(outputs, parts, strict=True):
            count = 2 if operand.bits > 64 else operand.length
            given[operand.name] = [part] * count if count and not isinstance(part, list) else part
    return given


class _Judge:
    def __init__(self, request: Request, facts: Facts, selecting: Mapping[str, set[Type]], pinned: bool) -> None:
        self.request, self.types = request, facts.types
        self.pinned = pinned  # whether the caller has named a type
        self.selecting = selecting  # the types of each operand whose type differs between the candidates

    def attempt(self, candidate: Candidate, given: dict[str, Argument]) -> _Attempt:
        form, misfits = candidate.form, []
        typed = literal = 0
        pointed_at = {
            operand.type: value.kind.detail
            for operand in form.operands
            if operand.space and isinstance(value := given.get(operand.name), Value) and value.kind[0] == "pointer"
        }
        exact_types = set()
        for operand in form.operands:
            if operand.name not in given:
                continue
            # A sign that selects the form must be the right one, unless a pointer has told it already.
            rivals = self.selecting.get(operand.name, set()) - {operand.type}
            either_sign = operand.type in pointed_at or all(rival.bits != operand.type.bits for rival in rivals)
            values = _elements(operand, given[operand.name])
            costs = [self._fit(operand, value, either_sign, candidate) for value in values or ()]
            if values and operand.declaration.exact and not operand.space:
                exact_types |= {self._format(value.kind.detail) for value in values if value.kind[0] == "register"}
            if values and (element := pointed_at.get(operand.type)) and not self._suit(operand, values, element):
                costs.append(None)
            if values is None or None in costs or (operand.declaration.exact and len(exact_types) > 1):
                misfits.append(operand)
                continue
            for value, cost in zip(values, costs, strict=True):
                if value.kind.category in ("register", "pointer"):
                    typed += cost or 0
                else:
                    literal += cost or 0
        outputs = form.outputs
        if self.request.dtype:
            cost = _result_fit(outputs[0], self.types[self.request.dtype]) if outputs else 0
            misfits += outputs[:1] if cost is None else []
            typed += cost or 0
        rank = (
            candidate.respelled,
            typed,
            candidate.inferred,
            literal,
            len(outputs),
            sum(1 for operand in outputs if operand.length or operand.bits > 64),
            1 if form.variant.label else 0,
            sum(1 for operand in form.operands if operand.bits > 64),
            _optional_modifiers(form),
        )
        return _Attempt(candidate, given, misfits, rank)

    def _format(self, type_name: str) -> str:
        return type_name if self.types[type_name].kind in ("float", "opaque") else "an integer"

    def _suit(self, operand: Operand, values: Sequence[Value], element: str) -> bool:
        """C++ converts an int that is stored through a `float*`. Here nothing converts, so the bits would be wrong."""
        if self.pinned or operand.space or operand.type.kind != "bits":
            return True
        formats = {self._format(value.kind.detail) for value in values if value.kind.category == "register"}
        has_float = any(value.kind.category == "float" for value in values)
        return formats <= {self._format(element)} and not (has_float and self._format(element) == "an integer")

    def _fit(self, operand: Operand, value: Value, either_sign: bool, candidate: Candidate) -> int | None:
        category, detail, space, mark = value.kind
        if mark and not mark.fits(operand, candidate.form.opcode):
            return None
        if operand.role == "imm":
            return 0 if value.number is not None and operand.allows(value.number) else None
        if operand.role == "tie":
            return 0 if category == "register" else None
        if operand.space:
            cost = space_fit(operand, value, self.types)
            if cost is None or category != "pointer":
                return cost
            if candidate.inferred and (space, operand.space) == ("global", "generic") and _chosen_space(operand):
                return None  # an instruction that has a space for this pointer would have been found by it
            if not detail:
                return cost
            return self._pointer_fit(operand, self.types[detail], cost, candidate.form)
        wanted = self.types["b64"] if operand.bits > 64 else operand.type
        if category == "pointer":  # as a plain number
            return 2 if wanted.kind in ("bits", "unsigned", "integer") and wanted.bits == _WIDTHS.get(space) else None
        if category == "register":
            return type_fit(wanted, self.types[detail], either_sign)
        if operand.name in self.selecting and wraps(wanted, value) and not candidate.form.is_signless:
            return None
        return literal_fit(wanted, value)

    def _pointer_fit(self, operand: Operand, element: Type, space_cost: int, form: Form) -> int | None:
        """A `dtype` takes the place of the pointer's elements, but does not overrule their sign where that matters."""
        selects, dtype = operand.name in self.selecting, self.request.dtype
        cost = element_fit(operand.type, element, selects and not dtype, self.pinned)
        if type_fit(operand.type, element, True) == OTHER_SIGN:
            if self.request.signless_pointers and (element.kind == "signed" or form.is_signless):
                cost = OTHER_SIGN - 1  # so that a value's sign outweighs it
            elif _has_both_signs(self.selecting.get(operand.name, ()), element.bits) and not form.is_signless:
                return None
        return None if cost is None else space_cost + (0 if dtype else cost)


def _has_both_signs(types: Iterable[Type], bits: int) -> bool:
    return {type_.kind for type_ in types if type_.bits == bits} >= {"signed", "unsigned"}


def _refuse_lost_sign(chosen: Choice, selecting: Mapping[str, set[Type]], dtype: str, facts: Facts) -> None:
    """A pointer that claims signed integers may point to unsigned ones, so another argument has to tell the sign."""
    for operand in chosen.form.operands:
        pointer, bits = chosen.given.get(operand.name), operand.type.bits
        if not (operand.space and isinstance(pointer, Value) and pointer.kind[:2] == ("pointer", f"s{bits}")):
            continue
        if operand.type.kind not in ("signed", "unsigned") or not _has_both_signs(
            selecting.get(operand.name, ()), bits
        ):
            continue
        partners = [other.name for other in chosen.form.operands if other.type == operand.type and not other.space]
        values = flatten([chosen.given.get(name, []) for name in partners])
        if any(value.kind.category == "register" or (value.number or 0) < 0 for value in values):
            continue
        if not (dtype and facts.types[dtype].bits == bits):
            slot = next((name for name, value in chosen.form.row.items() if value == operand.type.name), "type")
            raise PtxError(
                f"the result depends on the sign of the integers at `{parameter_name(operand.name)}`, which this "
                f"language's pointers forget; give {parameter_name(slot)}='s{bits}' or 'u{bits}'"
            )


def _optional_modifiers(form: Form) -> int:
    """Of forms that fit equally well, a call means the one with the fewest of these."""
    slots = ((name, column) for name, column in form.variant.columns.items() if isinstance(column, Slot))
    return sum(1 for name, slot in slots if form.row[name] and (slot.family or "" in slot.values))


def _chosen_space(operand: Operand) -> bool:
    return "<" in (operand.declaration.space or "")


def _result_fit(output: Operand, dtype: Type) -> int | None:
    if output.space:
        return None
    return type_fit(Type("b64", "bits", 64) if output.bits > 64 else output.type, dtype, True)


def _elements(operand: Operand, argument: Argument) -> list[Value] | None:
    """The value for each of the operand's registers. None if the argument has another shape."""
    values = flatten(argument)
    if operand.role == "tie":
        return values
    count = 2 if operand.bits > 64 else operand.length
    if isinstance(argument, list):
        return values if count and len(values) == len(argument) == count else None
    return values if count <= 1 else None


def _why_not(attempts: Sequence[_Attempt], request: Request, pinned: bool) -> str:
    fewest = min(len(attempt.misfits) for attempt in attempts)
    nearest = [attempt for attempt in attempts if len(attempt.misfits) == fewest]
    nearest.sort(key=lambda attempt: (bool(attempt.misfits[0].space), attempt.rank))  # a pointer is blamed last
    first = nearest[0].misfits[0]
    rivals = [attempt.misfits[0] for attempt in nearest if attempt.misfits[0].name == first.name]
    wanted = listed(map(str, rivals))
    if all(rival.space for rival in rivals):
        elements = [rival.type.name for rival in rivals if rival.type.bits]
        wanted = f"a {listed(rival.space for rival in rivals)} address" + (
            f" of {listed(elements)}" if elements else ""
        )
    if first.name not in nearest[0].given:
        return f"returns {wanted}, which `dtype` {request.dtype} cannot hold"
    argument, advice = nearest[0].given[first.name], ""
    if first.space and isinstance(argument, Value) and argument.kind.category != "pointer":
        advice = f"; as an integer, a {first.space} address has {first.bits} bits"
    elif any(wraps(first.type, value) for value in flatten(argument)):
        advice = ", which would wrap around; convert the other arguments, or name the type with a keyword"
    elif first.declaration.exact and not first.space:
        advice = "; its values must agree in type"
    elif not pinned and (element := _element_beside(first, nearest[0])):
        advice = f"; the pointer is to {element}, and values are not converted"
    name = "otherwise" if first.role == "out" else parameter_name(first.name)
    return f"`{name}` takes {wanted}, not {describe(argument)}{advice}"


def _element_beside(operand: Operand, attempt: _Attempt) -> str:
    """For a value that is moved as bits through a pointer, the type of that pointer's elements."""
    for other in attempt.candidate.parameters if operand.type.kind == "bits" and not operand.space else ():
        pointer = attempt.given[other.name]
        if other.space and other.type == operand.type and isinstance(pointer, Value) and pointer.kind.space:
            return str(pointer.kind.detail)
    return ""


def _refuse_ambiguity(forms: Sequence[Form]) -> None:
    if len({(*form.lines, *(operand.length for operand in form.operands)) for form in forms}) == 1:
        return
    slots = (name for form in forms for name, column in form.variant.columns.items() if isinstance(column, Slot))
    values = {name: [form.row.get(name, "") for form in forms] for name in slots}
    open_slots = [
        f"{parameter_name(name)}={listed(repr(value or None) for value in found)}"
        for name, found in values.items()
        if len(set(found)) > 1
    ]
    advice = f"give {'; and '.join(open_slots)}" if open_slots else "name one with `call`"
    raise PtxError(f"the arguments fit {listed(form.opcode for form in forms)}; {advice}")
