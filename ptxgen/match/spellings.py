"""Which opcodes mean the same. The facts are in the `find/` folder of a specs folder."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field

from ptxgen import bundled
from ptxgen.errors import InputError
from ptxgen.spec import document, schema

FOLDER = "find"

Words = tuple[str, ...]  # an opcode, parted at its dots


class _RuleSpec(schema.Closed):
    opcodes: schema.Words = Field([])
    unless: schema.Words = Field([])
    default: schema.Words = Field([])
    same: dict[str, schema.Words] = Field({})
    first: schema.Name | None = None
    note: schema.Text | None = None


class _FileSpec(schema.Closed):
    format: int = Field(ge=1, le=schema.FORMAT)
    ordered: dict[schema.Name, schema.Text] = Field({})
    exclusive: dict[schema.Name, schema.Text] = Field({})
    spellings: list[_RuleSpec] = Field([])
    unwrapped: dict[str, schema.Text] = Field({})


@dataclass(frozen=True)
class _Rule:
    opcodes: tuple[Words, ...]  # each a first word, and others that must be there; none for any opcode
    unless: frozenset[str]
    defaults: Words
    same: Mapping[str, str]  # each other spelling, with the one that stands for all
    first: str | None  # `same` holds only for the first word of this kind
    note: str

    def concerns(self, root: str) -> bool:
        return not self.opcodes or any(each[0] == root for each in self.opcodes)

    def applies(self, words: Sequence[str]) -> bool:
        named = not self.opcodes or any(each[0] == words[0] and set(each) <= set(words) for each in self.opcodes)
        return named and self.unless.isdisjoint(words)


class Spellings:
    """The bundled facts, and those of the specs folders given."""

    def __init__(self, folders: Iterable[Path] = ()) -> None:
        self._rules: list[_Rule] = []
        self._by_root: dict[str, list[_Rule]] = {}
        self._ordered: dict[str, re.Pattern[str]] = {}
        self._exclusive: dict[str, re.Pattern[str]] = {}
        self._kinds: dict[str, str] = {}
        self.unwrapped: dict[str, str] = {}  # opcodes that have no wrapper by design, each with what to do instead
        for folder in dict.fromkeys((bundled.SPECS, *folders)):
            for path in sorted((folder / FOLDER).glob("*.y*ml")):
                self._add(document.read(path))

    def _add(self, read: document.Document) -> None:
        spec = schema.validate(_FileSpec, read)
        for section, patterns in (("ordered", self._ordered), ("exclusive", self._exclusive)):
            for name, text in getattr(spec, section).items():
                try:
                    patterns[name] = re.compile("|".join(text.split()))
                except re.error as error:
                    raise InputError.of(f"not a regular expression: {error}", read.at(section, name)) from None
        self.unwrapped |= {root: advice for roots, advice in spec.unwrapped.items() for root in roots.split()}
        self._rules += [
            _Rule(
                tuple(tuple(opcode.split(".")) for opcode in schema.words(each.opcodes)),
                frozenset(schema.words(each.unless)),
                tuple(schema.words(each.default)),
                {other: word for word, others in each.same.items() for other in schema.words(others)},
                each.first,
                each.note or "",
            )
            for each in spec.spellings
        ]

    def kind(self, word: str) -> str:
        """Such as `type` or `scope`; empty for a modifier of no listed kind."""
        if word not in self._kinds:
            patterns = self._ordered | self._exclusive
            self._kinds[word] = next((name for name, pattern in patterns.items() if pattern.fullmatch(word)), "")
        return self._kinds[word]

    def _concerning(self, root: str) -> list[_Rule]:
        if root not in self._by_root:
            self._by_root[root] = [rule for rule in self._rules if rule.concerns(root)]
        return self._by_root[root]

    def plain(self, words: Words) -> list[tuple[str, str]]:
        """Each word that is no default: the spelling that stands for its equivalents, and the word itself."""
        pairs = [(word, word) for word in words]
        for rule in self._concerning(words[0]):
            if rule.applies(words):
                places = [n for n, (_, word) in enumerate(pairs) if not rule.first or self.kind(word) == rule.first]
                for n in places[:1] if rule.first else places:
                    pairs[n] = rule.same.get(pairs[n][0], pairs[n][0]), pairs[n][1]
                for default in rule.defaults:
                    # A default beside a rival, as in ld.weak.acquire, is a mistake and has to stay visible.
                    kind = self.kind(default)
                    rivals = [pair for pair in pairs if pair[0] == default or (kind and self.kind(pair[0]) == kind)]
                    if len(rivals) == 1 and rivals[0][0] == default:
                        pairs.remove(rivals[0])
        return pairs

    def key(self, words: Words) -> Words:
        """Equal for opcodes that mean the same."""
        root, *rest = (usual for usual, _ in self.plain(words))
        return root, *sorted(
            rest, key=lambda word: (kind, "") if (kind := self.kind(word)) in self._ordered else ("", word)
        )

    def related(self, words: Words) -> set[str]:
        """Every word that an equivalent opcode might have."""
        found = {*words, *(usual for usual, _ in self.plain(words))}
        for rule in reversed(self._concerning(words[0])):
            found.update(rule.defaults)
            found.update([other for other, usual in rule.same.items() if usual in found])
        return found

    def notes(self, given: Words, form: Words) -> list[str]:
        """What to know about the rules that it takes to get from one spelling to the other."""
        differing = set(given) ^ set(form)
        return [
            rule.note
            for rule in self._concerning(given[0])
            if rule.note and rule.applies(given) and not differing.isdisjoint((*rule.defaults, *rule.same))
        ]
