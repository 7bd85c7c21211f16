"""What the docs and `show` say about an instruction."""

from __future__ import annotations

import itertools
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from ptxgen.core.model import Variant
from ptxgen.core.operands import Operand
from ptxgen.core.product import Slot
from ptxgen.core.tables import Type
from ptxgen.cxx.lowering import Lowered
from ptxgen.cxx.wrappers import Wrapper
from ptxgen.dsl import examples
from ptxgen.errors import listing
from ptxgen.outputs.wording import Wording
from ptxgen.spec.synopsis import synopsis

WIDTH = 88
OPEN_LINES = 36  # of one variant's signatures; a page folds the rest away
OPEN_LINES_OF_NAMES = 4
VARIANTS_WITHOUT_HEADINGS = 3
# Where a line of syntax may be broken: after a space, or before a modifier or an optional part.
_BREAK = re.compile(r"(?<= )(?<!\{, )|(?=\{[.,])|(?<!\{)(?=\.)")


# The names in signatures that need a word of explanation: a pattern that finds one, and what a page then says.
_NOTATION = {
    r"class \w+Ptr\b": "A type whose name ends in `Ptr` is a pointer, or a typed address such as `shared_address<T>`.",
    r"\bpointee<": "`pointee<P>` is the type that `P` points to.",
    r"\btarget<": "`target<P>` is what `P` points to, with its `const`.",
    r"class \w+Type\b": "A type whose name ends in `Type` is the argument's; the operands' table says which fit.",
    r"\b(?!n32_t)\w+_t<": "A parameter without a name takes one of the tags in the table of operands.",
    r"\bn32_t<": "`n32_t<N>` is a compile-time integer: pass `n32_t<8>{}`, or give `8` as a template argument.",
    r"\bHints\.\.\.": "`Hints` are any of the hints in the table of operands, in any order.",
    r"class Result\b": "`Result` may be any type of the same size as its default.",
    r"= \w+_result\b": "A default that ends in `_result` holds that format's bits, and works as an integer.",
    r"\bresult_like<": "`result_like<F, T>` is `T`. An integer comes back as the bits of numbers in the format `F`.",
}


class Part(NamedTuple):
    """One variant. In its prose, backquotes mark code."""

    variant: Variant
    wrappers: Sequence[Wrapper]
    summary: str
    syntax: list[str]
    rules: list[str]
    needs: str
    further_needs: list[str]
    signatures: list[str]
    more: list[str]  # the other signatures, and the names of functions that are like one that is spelled out

    @property
    def functions(self) -> list[str]:
        return list(dict.fromkeys(wrapper.name for wrapper in self.wrappers))


@dataclass(frozen=True)
class View:
    lowered: Lowered
    parts: list[Part]

    @cached_property
    def python(self) -> examples.Examples:
        return examples.of(self.lowered.interface)

    def of_group(self, group: str) -> View:
        return View(self.lowered, [part for part in self.parts if part.variant.group == group])

    @cached_property
    def sections(self) -> dict[str, list[Part]]:
        """The parts under headings: a group's name, or in a long list what the names of the functions start with."""
        stem, sections = self.lowered.instruction.stem, dict[str, list[Part]]()
        for part in self.parts:
            columns = zip(*(name.split("_") for name in part.functions), strict=False)
            shared = "_".join(words[0] for words in itertools.takewhile(lambda words: len(set(words)) == 1, columns))
            if part.variant.group:
                title = part.variant.group.replace("_", " ")
                title = title if re.search("[0-9A-Z]", title) else title.capitalize()
            elif len(self.parts) > VARIANTS_WITHOUT_HEADINGS and shared.startswith(f"{stem}_"):
                title = shared
            else:
                title = "General"
            sections.setdefault(title, []).append(part)
        return dict(sorted(sections.items(), key=lambda section: section[0] != "General"))

    @cached_property
    def notation(self) -> list[str]:
        """Sentences that explain the names which these signatures use."""
        shown = "\n".join(line for part in self.parts for line in (*part.signatures, *part.more))
        sentences = [sentence for pattern, sentence in _NOTATION.items() if re.search(pattern, shown)]
        meanings = (name for part in self.parts[:1] for name in part.variant.tables.meanings)
        if typed := [f"`{name}`" for name in meanings if name in shown and re.search(rf"\b{name} \w", shown)]:
            sentences.append(f"A plain value may stand for {listing(typed)}.")
        return sentences

    @cached_property
    def operands(self) -> list[tuple[str, str, str]]:
        """The name, type and meaning of each tag and operand."""
        variants = {part.variant for part in self.parts}
        tags: dict[tuple[str, bool], dict[str, None]] = {}
        operands: dict[tuple[str, str], dict[int, Operand]] = {}  # by their ids, as thousands of leaves share a few
        passed: dict[tuple[Variant, str], Slot] = {}
        for leaf in (leaf for wrapper in self.lowered.wrappers for leaf in wrapper.leaves if leaf.variant in variants):
            passed |= {(leaf.variant, s.name): s for s in (*leaf.arguments, *leaf.hints) if isinstance(s, Slot)}
            for operand in leaf.operands.values():
                if operand.role != "local":
                    operands.setdefault((operand.name, operand.doc), {})[id(operand)] = operand
        for (variant, name), slot in passed.items():
            assert slot.family
            column = variant.product.columns[name]
            values = {row[column] for row in variant.rows}
            found = (slot.family.by_spelling[value].name for value in slot.values if value and value in values)
            tags.setdefault((name, slot.family.hint), {}).update(dict.fromkeys(found))
        rows = [
            (hint, (name, "hint" if hint else "tag", listing(f"`{tag}`" for tag in found)))
            for (name, hint), found in tags.items()
        ]
        return [
            *(row for hint, row in rows if not hint),
            *((name, _describe(list(found.values())), doc) for (name, doc), found in operands.items()),
            *(row for hint, row in rows if hint),
        ]


def view(lowered: Lowered) -> View:
    wrappers: dict[Variant, list[Wrapper]] = {}
    for wrapper in lowered.wrappers:
        for variant in wrapper.variants:
            wrappers.setdefault(variant, []).append(wrapper)
    instruction = lowered.instruction
    return View(lowered, [_part(variant, wrappers[variant], instruction.summary) for variant in instruction.variants])


def _part(variant: Variant, wrappers: Sequence[Wrapper], summary: str) -> Part:
    wording, found = Wording(variant), synopsis(variant, variant.rows)
    rules, (needs, further) = wording.rules(), wording.needs()
    syntax = [line for statement in found.statements for line in _filled(_BREAK.split(statement))]
    syntax += [line for name, values in found.legend for line in _wrapped(f"{name}: {' '.join(values)}", "  ", "    ")]
    return Part(
        variant,
        wrappers,
        "" if variant.summary == " ".join(summary.split()) else variant.summary,
        syntax,
        [*rules, *wording.definitions()],
        needs,
        further,
        *_signatures(wrappers),
    )


def _signatures(wrappers: Sequence[Wrapper]) -> tuple[list[str], list[str]]:
    """Of functions whose overloads differ only in scalar types, one is spelled out and the others are named."""
    if len(wrappers) <= OPEN_LINES and len(every := _joined(list(map(_prototype, wrappers)))) <= OPEN_LINES:
        return every, []
    overloads: dict[str, list[Wrapper]] = {}
    for wrapper in wrappers:
        overloads.setdefault(wrapper.name, []).append(wrapper)
    alike: dict[str, list[str]] = {}
    for name, found in overloads.items():
        shape = str([(wrapper.signature.result, wrapper.signature.declarations) for wrapper in found])
        alike.setdefault(re.sub(r"\b(u?int[0-9]+_t|float|double)\b", "", shape), []).append(name)
    spelled = [_prototype(wrapper) for first, *_ in alike.values() for wrapper in overloads[first]]
    names = [_wrapped(f"Like {first}: {' '.join(rest)}", "// ", "//   ") for first, *rest in alike.values() if rest]
    if sum(map(len, names)) <= OPEN_LINES_OF_NAMES and len(every := _joined(spelled + names)) <= OPEN_LINES * 5 // 4:
        return every, []
    fitting = sum(total <= OPEN_LINES * 2 // 3 for total in itertools.accumulate(map(len, spelled))) or 1
    return _joined(spelled[:fitting]), _joined(spelled[fitting:] + names)


def _joined(blocks: Sequence[list[str]]) -> list[str]:
    """With blank lines between them, unless each is one line."""
    apart = [""] if any(len(block) > 1 for block in blocks) else []
    return [line for block in blocks for line in [*apart, *block]][len(apart) :]


def _prototype(wrapper: Wrapper) -> list[str]:
    """The declaration, without the unnamed template parameters that only steer overload resolution."""
    found = wrapper.signature
    named = [_for_readers(str(parameter)) for parameter in found.template if parameter.name]
    result, *declarations = map(_for_readers, (found.return_type, *found.declarations))
    return [
        *(_call("template <", named, ">") if named else ()),
        *_call(f"{result} {wrapper.name}(", declarations, ");"),
    ]


@cache
def _for_readers(code: str) -> str:
    """With the types that a caller passes, in place of the classes that receive them."""
    code = re.sub(r"detail::(\w+)_operand(<[^>]*>)?", r"\1", code)
    code = re.sub(r"detail::value_for<(.*)>", r"\1", code)
    return re.sub(r"detail::|number_format::|/\*|\*/", "", code)


def _call(head: str, items: Sequence[str], tail: str) -> Iterator[str]:
    return _filled([head, *(f"{item}, " for item in items[:-1]), "".join(items[-1:]) + tail])


def _filled(pieces: Iterable[str]) -> Iterator[str]:
    line = ""
    for piece in pieces:
        if line.strip() and len(line + piece.rstrip()) > WIDTH:
            yield line.rstrip()
            line = "    "
        line += piece
    yield line


def _wrapped(text: str, first: str, later: str) -> list[str]:
    return textwrap.wrap(text, WIDTH, initial_indent=first, subsequent_indent=later, break_long_words=False)


def _describe(found: Sequence[Operand]) -> str:
    """The type of one operand over all the forms that have it, such as "output: `f32`, array of 2 or 4"."""
    first = found[0]
    types = listing(dict.fromkeys(_type(operand.type) for operand in found if operand.type))
    if first.role == "tie":
        return "any registers"
    if first.role == "imm":
        spans = dict.fromkeys(span for operand in found for span in operand.allowed)
        return f"immediate: {listing(map(_span, spans))}"
    role = {"out": "output: ", "inout": "input and output: "}.get(first.role, "")
    if first.space:
        spaces = listing(dict.fromkeys(operand.space for operand in found if operand.space))
        return f"{role}{spaces} address of {types}" if types else f"{role}{spaces} address"
    counts = sorted({operand.count for operand in found if operand.count})
    if not counts:
        return role + types
    lengths = f"{counts[0]} to {counts[-1]}" if len(counts) > 4 else listing(map(str, counts))
    return f"{role}{types}, array of {lengths}"


def _type(type_: Type) -> str:
    if type_.meaning:
        return f"`{type_.meaning}` or `{type_.name}`"
    return f"`{type_.name}`"


def _span(values: range) -> str:
    ends = f"{values[0]} to {values[-1]}" if len(values) > 1 else str(values[0])
    return f"{ends} in steps of {values.step}" if values.step > 1 else ends
