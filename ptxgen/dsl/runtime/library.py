"""A package's functions. Each is made when it is first asked for, from the table of its instruction."""

from __future__ import annotations

import functools
import importlib
import re
import warnings
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from . import choice, hazards, names, opcodes, pairs, statement, targets
from .backend import Backend
from .choice import Candidate, Request
from .opcodes import Equivalence, Opcode
from .statement import Shape, Statement
from .tables import OPTIONS, PACKAGE_NAMES, Facts, HazardWarning, Instruction, Label, PtxError, module_name
from .targets import Build
from .values import Argument, Kind, Value, flatten

if TYPE_CHECKING:
    from .meanings import Meanings

_NO_ARGUMENTS = Request((), {})
_PYTHON_TYPES = frozenset([int, float, bool, str, tuple, list, type(None)])


class Library:
    """`index` has, for the first word of each function and opcode, the tables in which to look."""

    def __init__(
        self, package: str, index: Mapping[str, str], facts: Facts, equivalence: Equivalence, backend: Backend
    ) -> None:
        self.package, self.index, self.facts = package, index, facts
        self.equivalence, self.backend = equivalence, backend
        self._entries: dict[str, list[names.Entry]] = {}
        self._statements: dict[Hashable, Statement] = {}

    @functools.cached_property
    def meanings(self) -> Meanings:
        from .meanings import Meanings

        return Meanings(importlib.import_module(f"{self.package}._meanings").MEANINGS, self.facts, self.backend)

    def _stems(self, name: str) -> list[str]:
        """The tables that may have the function or opcode, the likeliest first."""
        words = re.split(r"[._:]+", name)
        stems = self.index.get(words[0], "").split()
        return sorted(stems, key=lambda stem: -len(stem) if set(words).issuperset(stem.split("_")) else 0)

    def _table(self, stem: str) -> Instruction:
        table: Instruction = importlib.import_module(f"{self.package}._tables.{module_name(stem)}").INSTRUCTION
        return table

    def functions(self, start: str = "") -> list[str]:
        """The names of all functions, or of those whose first word is that of `start`."""
        stems = self._stems(start) if start else {stem for stems in self.index.values() for stem in stems.split()}
        variants = (variant for stem in stems for variant in self._table(stem).variants)
        return sorted({name for variant in variants for call in variant.calls for name in call.functions})

    def entries(self, function: str) -> list[names.Entry]:
        """Empty if there is no such function."""
        if function not in self._entries:
            found = (list(names.entries(self._table(stem), function)) for stem in self._stems(function))
            self._entries[function] = next(filter(None, found), [])
        return self._entries[function]

    def attributes(self) -> list[str]:
        return [*PACKAGE_NAMES, *self.meanings.names, *self.functions()]

    def attribute(self, name: str) -> Any:
        """What the package has under this name."""
        if name in ("PtxError", "HazardWarning"):
            return PtxError if name == "PtxError" else HazardWarning
        if name in PACKAGE_NAMES:
            method = getattr(self, name)
            return self.backend.function(method, name, method.__doc__ or "")
        if not self.entries(name) and name in self.meanings.names:
            return self.meanings.builder(name)
        return self.backend.function(functools.partial(self.invoke, name), name, self._docstring(name))

    def _docstring(self, function: str) -> str:
        if not (entries := self.entries(function)):
            close = choice.close_to(function, self.functions(function) or self.index, 3)
            advice = f"; did you mean {choice.listed(close)}?" if close else ""
            raise AttributeError(f"module {self.package!r} has no attribute {function!r}{advice}", name=function)
        return names.docstring(entries)

    def available(self, arguments: Sequence[Any], keywords: Mapping[str, Any], context: Any) -> bool:
        """Whether the target that the kernel is being traced for has this opcode."""
        opcode, _ = self._opcode(arguments)
        build = self.backend.build(context)
        try:
            found = self._spelled(opcode, _NO_ARGUMENTS)
        except PtxError as error:
            raise PtxError(f"{opcode}: {error}") from None
        nearest = min(candidate.respelled for candidate in found)
        return any(
            targets.has(candidate.form, build, self.facts) for candidate in found if candidate.respelled == nearest
        )

    def call(self, arguments: Sequence[Any], keywords: Mapping[str, Any], context: Any) -> Any:
        """Emits the form with this opcode. Takes its inputs in PTX order, and returns one value, a tuple or None."""
        opcode, inputs = self._opcode(arguments)
        return self.invoke(opcode, inputs, keywords, context, by_opcode=True)

    def to_shared(self, arguments: Sequence[Any], keywords: Mapping[str, Any], context: Any) -> Any:
        """The 32-bit address of a pointer into shared memory, for arithmetic in bytes."""
        kinds = [self.backend.kind(argument) for argument in arguments]
        if keywords or [kind and kind.space for kind in kinds] != ["shared"]:
            raise PtxError("to_shared: takes one pointer into shared memory")
        return self.backend.address(arguments[0], context)

    def _opcode(self, arguments: Sequence[Any]) -> tuple[str, Sequence[Any]]:
        """The opcode, with the special register that may follow it, and the other arguments."""
        opcode = arguments[0] if arguments else None
        if not (isinstance(opcode, str) or isinstance(opcode := self.backend.plain(opcode), str)):
            raise PtxError(f"the first argument is an opcode, such as 'add.s32', not {type(opcode).__name__}")
        may_be_text = len(arguments) > 1 and self.backend.kind(arguments[1]) is None
        if may_be_text and isinstance(register := self.backend.plain(arguments[1]), str):
            return f"{opcode} {register}", arguments[2:]
        return opcode, arguments[1:]

    def invoke(
        self, name: str, arguments: Sequence[Any], keywords: Mapping[str, Any], context: Any, by_opcode: bool = False
    ) -> Any:
        """All but the first call of each kind find their statement ready."""
        values = [*arguments, *keywords.values()]
        kinds = tuple(map(self.backend.scalars.get, map(type, values)))
        if None in kinds:
            given, values = values, []
            kinds = tuple([self._kind(argument, values, context) for argument in given])
        build = self.backend.build(context)
        key = (name, by_opcode, kinds, tuple(keywords), build)
        try:
            if (found := self._statements.get(key)) is None:
                exact_key = (key, *(value for value in values if type(value) is int))
                if (found := self._statements.get(exact_key)) is None:
                    request = _request(kinds, list(keywords), values)
                    request = request._replace(signless_pointers=self.backend.signless_pointers)
                    found, numbers_matter = self._compose(name, by_opcode, request, build)
                    self._statements[exact_key if numbers_matter else key] = found
            outputs = self.backend.emit(found, values, context)
        except PtxError as error:
            raise PtxError(f"{name}: {error}") from None
        for message, category in found.warnings:
            warnings.warn(message, category, stacklevel=4)
        return outputs[0] if found.returned == 0 else self._shaped(found.returned, outputs)

    def _kind(self, value: Any, values: list[Any], context: Any) -> Any:
        """A Kind, or nested tuples of them. Appends what they describe to `values`."""
        is_python = type(value) in _PYTHON_TYPES  # asking the DSL about these would take longest
        if is_python or (kind := self.backend.kind(value)) is None:
            value = value if is_python else self.backend.plain(value)
            if isinstance(value, tuple | list):
                return tuple([self._kind(element, values, context) for element in value])
            if value is None or isinstance(value, bool | str):
                kind = Kind("word", value)
            elif isinstance(value, int):
                value = int(value)  # of an IntEnum, say
                kind = Kind("int", value.bit_length() if value >= 0 else ~(~value).bit_length())
            elif isinstance(value, float):
                kind = Kind("float")
            else:
                kind = self.backend.kind(value) or Kind("other", f"a {type(value).__name__}")
        values.append(self.meanings.bits(value.marked, context) if kind.mark else value)
        return kind

    def _compose(self, name: str, by_opcode: bool, request: Request, build: Build) -> tuple[Statement, bool]:
        """The statement, and whether it depends on the exact values of the ints."""
        found = self._spelled(name, request) if by_opcode else names.candidates(self.entries(name), request, self.facts)
        if self.backend.takes_pairs:
            found += list(pairs.candidates(found, request, self.facts))
        chosen = choice.choose(found, request, self.facts, by_opcode)
        if not targets.has(chosen.form, build, self.facts):
            raise PtxError(targets.refusal(chosen.form, build, self.facts, self.backend.how_to_build_for))
        numbers_matter = any(operand.role == "imm" for candidate in found for operand in candidate.parameters)
        numbers_matter |= any(value.kind.category == "int" for value in flatten(list(request.keywords.values())))
        emitted, warned = hazards.mended(chosen, build, self.facts)
        built = statement.build(emitted, request, self.facts, self.backend.types, self.backend.least_outputs)
        doubts = [] if by_opcode else [(f"{name}: {message}", FutureWarning) for message in self._doubts(chosen)]
        return built._replace(warnings=(*((message, HazardWarning) for message in warned), *doubts)), numbers_matter

    def _doubts(self, chosen: choice.Choice) -> Iterator[str]:
        """What to say of plain values that are easily taken for something else."""
        for operand in chosen.form.operands:
            if operand.type.meaning and isinstance(label := self.meanings.table[operand.type.meaning], Label):
                (value,) = flatten(chosen.given[operand.name])
                plain = {"int": "i32", "word": "pred"}.get(value.kind.category, value.kind.detail)
                if not value.kind.mark and re.sub("^[su]", "i", plain) in label.deprecated:
                    yield label.warning

    def _spelled(self, text: str, request: Request) -> list[Candidate]:
        opcode = Opcode.parse(text)
        stems = self._stems(opcode.instruction or ".".join(opcode.words))
        for stem in stems:
            if found := opcodes.candidates(opcode, [self._table(stem)], request, self.facts, self.equivalence):
                return found
        if request.keywords and self._spelled(text, _NO_ARGUMENTS):
            raise PtxError(f"has no form with {choice.listed(f'that `{word}`' for word in request.keywords)}")
        entries = self.entries(re.sub(r"[.:]+", "_", text))
        if snippets := [entry for entry in entries if entry.variant.snippet]:  # they have a name and no opcode
            return names.candidates(snippets, request, self.facts)
        problem = "no form has this opcode" if stems else "there is no such instruction"
        raise PtxError(f"{problem}; `ptxgen find {text!r}` names the nearest")

    def _shaped(self, shape: Shape, outputs: Sequence[Any]) -> Any:
        if isinstance(shape, tuple):
            return self.backend.vector([self._shaped(part, outputs) for part in shape])
        return None if shape is None else outputs[shape]


def _request(kinds: Sequence[Any], keywords: Sequence[str], values: Sequence[Any]) -> Request:
    remaining = enumerate(values)

    def argument(kind: Any) -> Argument:
        if not isinstance(kind, Kind):
            return [argument(part) for part in kind]
        position, value = next(remaining)
        return Value(kind, position, int(value) if isinstance(value, int) else None)

    arguments = [argument(kind) for kind in kinds]
    count = len(arguments) - len(keywords)
    named = dict(zip(keywords, arguments[count:], strict=True))
    dtype, guard, otherwise = (_option(named.pop(option, None)) for option in OPTIONS)
    if dtype is not None and (isinstance(dtype, list) or dtype.kind.category != "dtype"):
        raise PtxError("`dtype` takes one of the DSL's scalar types")
    return Request(arguments[:count], named, dtype.kind.detail if dtype else "", guard, otherwise)


def _option(argument: Argument | None) -> Argument | None:
    return None if isinstance(argument, Value) and argument.kind == Kind("word", None) else argument
