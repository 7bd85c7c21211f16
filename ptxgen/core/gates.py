"""Targets, and gates: which targets have a form, and from which PTX version."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import ClassVar, NamedTuple

from .errors import Invalid, unknown

# The manual still names these, as in "requires sm_30 or higher". Every target of the table meets such a requirement.
_RETIRED = ("sm_10", "sm_11", "sm_12", "sm_13", "sm_20", "sm_21", "sm_30", "sm_32")


class Version(NamedTuple):
    major: int
    minor: int

    @classmethod
    def parse(cls, text: str) -> Version:
        if not (match := re.fullmatch(r"([0-9]{1,2})\.([0-9]{1,2})", text)):
            raise Invalid(f"expected a version such as 8.0, not {text!r}")
        return cls(int(match[1]), int(match[2]))

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}"


@dataclass(frozen=True)
class Target:
    """What a compiler builds for, such as `sm_90a`."""

    number: int
    suffix: str
    first: Version
    family: int
    renamed: int | None = None  # the same GPU's number in other PTX versions

    @cached_property
    def name(self) -> str:
        return f"sm_{self.number}{self.suffix}"


def target_name(text: str) -> str:
    """`sm_90`, `SM_90` and `90` all name `sm_90`."""
    return "sm_" + text.lower().removeprefix("sm").removeprefix("_")


class Gate:
    """Each target that has a form, with the least PTX version there.

    Equal gates are one object, so that the millions of comparisons and look-ups of a render go by identity.
    """

    entries: tuple[tuple[str, Version], ...]
    removed: Version | None  # the first PTX version that no longer has it
    _made: ClassVar[dict[object, Gate]] = {}

    def __new__(cls, entries: tuple[tuple[str, Version], ...], removed: Version | None = None) -> Gate:
        gate = super().__new__(cls)
        gate.entries, gate.removed = entries, removed
        return cls._made.setdefault((entries, removed), gate)

    def __reduce__(self) -> tuple[object, ...]:
        return Gate, (self.entries, self.removed)

    def __repr__(self) -> str:
        return f"Gate({self.entries}, {self.removed!r})"

    @cached_property
    def versions(self) -> Mapping[str, Version]:
        return dict(self.entries)

    @cached_property
    def least(self) -> Version:
        """The first PTX version in which any target has the form."""
        return min(self.versions.values())

    def allows(self, target: str, ptx: Version) -> bool:
        return target in self.versions and self.versions[target] <= ptx and not (self.removed and ptx >= self.removed)


class Span(NamedTuple):
    """Targets that share a least PTX version: `target` and those it covers, below `until`."""

    target: Target
    ptx: Version
    until: Target | None = None
    alone: bool = False  # without the targets it would cover

    def __str__(self) -> str:
        if self.target.suffix and self.target.renamed and not self.alone:
            return f"{self.target.name}/sm_{self.target.renamed}{self.target.suffix}"
        if self.alone or self.target.suffix:
            return self.target.name
        return f"{self.target.name} up to but not {self.until.name}" if self.until else f"{self.target.name} or later"


class Targets:
    """The targets table, and the arithmetic of gates over it."""

    def __init__(self, targets: Iterable[Target], versions: Iterable[Version]) -> None:
        order = sorted(targets, key=lambda t: (t.number, ("", "f", "a").index(t.suffix)))
        self.by_name = {target.name: target for target in order}
        self.versions = sorted(set(versions))
        self.everywhere = Gate(tuple((target.name, target.first) for target in order))
        self.features: dict[str, Gate] = {}
        self._parsed: dict[str, Gate] = {}
        self._met: dict[tuple[Gate, ...], Gate] = {}
        self._joined: dict[frozenset[Gate], Gate] = {}
        self._spans: dict[Gate, tuple[Span, ...]] = {}
        self._spanned: dict[object, Gate] = {}
        self._described: dict[Gate, str] = {}

    def among(self, names: Iterable[str]) -> Targets:
        """The same table with only these targets."""
        return Targets((self.by_name[name] for name in names), self.versions)

    def named(self, text: str) -> Target:
        if (name := target_name(text)) not in self.by_name:
            if name in _RETIRED:
                raise Invalid(f"{name} is older than {next(iter(self.by_name))}, the oldest target that ptxgen knows")
            raise Invalid(unknown("target", text, [*self.by_name, *self.features]))
        return self.by_name[name]

    def covered(self, base: Target, until: Target | None = None) -> list[Target]:
        """The targets that have whatever `base` has."""

        def covers(other: Target) -> bool:
            if not base.suffix:
                return base.number <= other.number and (until is None or other.number < until.number)
            if other.number in (base.number, base.renamed):
                return other.suffix in (base.suffix, "a")
            return (
                base.suffix == "f" and bool(other.suffix) and base.family == other.family and base.number < other.number
            )

        return [target for target in self.by_name.values() if covers(target)]

    def gate(self, versions: Mapping[str, Version], removed: Version | None = None) -> Gate:
        kept = (name for name in self.by_name if name in versions and not (removed and versions[name] >= removed))
        return Gate(tuple((name, versions[name]) for name in kept), removed)

    def meet(self, gates: tuple[Gate, ...]) -> Gate:
        """Where all of the gates are open."""
        if gates not in self._met:
            self._met[gates] = reduce(self._intersection, gates, self.everywhere)
        return self._met[gates]

    def _intersection(self, one: Gate, other: Gate) -> Gate:
        if (one, other) not in self._met:
            versions = {name: max(ptx, other.versions[name]) for name, ptx in one.entries if name in other.versions}
            self._met[one, other] = self.gate(versions, min(filter(None, (one.removed, other.removed)), default=None))
        return self._met[one, other]

    def join(self, gates: Iterable[Gate]) -> Gate:
        """Where any of the gates is open."""
        if (distinct := frozenset(gates)) not in self._joined:
            self._joined[distinct] = next(iter(distinct)) if len(distinct) == 1 else self._union(distinct)
        return self._joined[distinct]

    def _union(self, gates: frozenset[Gate]) -> Gate:
        versions: dict[str, Version] = {}
        for gate in gates:
            for name, version in gate.entries:
                versions[name] = min(version, versions.get(name, version))
        ends = [gate.removed for gate in gates if gate.removed]
        return self.gate(versions, max(ends) if ends and len(ends) == len(gates) else None)

    def parse(self, text: str) -> Gate:
        """Reads a requirement such as `sm_90a ptx 8.0, sm_100f ptx 8.8` or `sm_30 until sm_70`."""
        if text not in self._parsed:
            self._parsed[text] = self.join(self._alternative(part) for part in text.split(","))
        return self._parsed[text]

    def _alternative(self, text: str) -> Gate:
        pattern = r"(?P<targets>.*?)(?: ?\bptx (?P<ptx>\S+))??(?: ?\buntil (?:ptx (?P<removed>\S+)|(?P<until>\S+)))?"
        match = re.fullmatch(pattern, " ".join(text.split()), re.IGNORECASE)
        if not match or not match[0]:
            raise Invalid("expected a requirement such as 'sm_90 ptx 7.8'")
        until = self.named(match["until"]) if match["until"] else None
        reached = [self._reached(word, until) for word in match["targets"].split()]
        ptx = self._version(match["ptx"]) if match["ptx"] else self.versions[0]
        removed = self._version(match["removed"]) if match["removed"] else None
        floor = Gate(tuple((name, ptx) for name in self.by_name), removed)
        return self.meet((floor, self.join(reached)) if reached else (floor,))

    def _reached(self, word: str, until: Target | None) -> Gate:
        """The targets that one word of a requirement stands for."""
        if word in self.features:
            return self.features[word]
        is_retired = target_name(word) in _RETIRED and target_name(word) not in self.by_name
        base = next(iter(self.by_name.values())) if is_retired else self.named(word)
        return self.gate({target.name: target.first for target in self.covered(base, until)})

    def _version(self, text: str) -> Version:
        if (version := Version.parse(text)) not in self.versions:
            raise Invalid(unknown("PTX version", text, map(str, self.versions)))
        return version

    def spans(self, gate: Gate) -> tuple[Span, ...]:
        """The gate as a few spans, the way that the manual would state it."""
        if gate not in self._spans:
            spans, left = [], dict(gate.entries)
            while left:
                name, ptx = next(iter(left.items()))
                spans.append(span := self._widest(self.by_name[name], ptx, gate))
                for target in [span.target] if span.alone else self.covered(span.target, span.until):
                    if gate.versions[target.name] == max(ptx, target.first):
                        left.pop(target.name, None)
            self._spans[gate] = tuple(spans)
        return self._spans[gate]

    def spanning(self, *spans: tuple[str, tuple[int, int], str], removed: Version | None = None) -> Gate:
        """The gate that has these `spans`, each a target, a PTX version, and the target before which it ends.

        A span that ends with its own target is that target alone.
        """
        if (spans, removed) not in self._spanned:
            versions: dict[str, Version] = {}
            for name, ptx, until in spans:
                base = self.by_name[name]
                for target in [base] if until == name else self.covered(base, self.by_name.get(until)):
                    least = max(Version(*ptx), target.first)
                    versions[target.name] = min(least, versions.get(target.name, least))
            self._spanned[spans, removed] = self.gate(versions, removed)
        return self._spanned[spans, removed]

    def _widest(self, base: Target, ptx: Version, gate: Gate) -> Span:
        closed = [
            target
            for target in self.covered(base)
            if target.name not in gate.versions or gate.versions[target.name] > max(ptx, target.first)
        ]
        if not closed:
            return Span(base, ptx)
        if base.suffix or closed[0].number == base.number:
            return Span(base, ptx, alone=True)
        return Span(base, ptx, self.by_name[f"sm_{closed[0].number}"])

    def describe(self, gate: Gate) -> str:
        """Such as `sm_90a with PTX 8.0, sm_100f or sm_120f with PTX 8.8`."""
        if gate not in self._described:
            self._described[gate] = "any target" if gate == self.everywhere else self._words(gate)
        return self._described[gate]

    def _words(self, gate: Gate) -> str:
        by_version: dict[Version, list[str]] = {}
        for span in self.spans(gate):
            by_version.setdefault(span.ptx, []).append(str(span))
        text = ", ".join(f"{' or '.join(names)} with PTX {ptx}" for ptx, names in sorted(by_version.items()))
        return (text or "no target") + (f", before PTX {gate.removed}" if gate.removed else "")
