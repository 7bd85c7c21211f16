"""Gates as preprocessor conditions, and as the macros that refuse a call where a gate is closed."""

from __future__ import annotations

import functools
import itertools
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from ptxgen.core import advice
from ptxgen.core.gates import Gate, Span, Version
from ptxgen.core.tables import Tables

# A gate's name is also a file's name. One that lists a great many targets is cut to this length and numbered.
_LONGEST_NAME = 100


def number(version: Version) -> int:
    """PTX 8.6 is 860."""
    return version.major * 100 + version.minor * 10


@functools.lru_cache(maxsize=4096)
def condition(gate: Gate, tables: Tables, macro: str) -> str:
    """True, in `#if` and in C++, while device code is built where the gate is open."""
    lowest = next(iter(tables.targets.by_name.values()))

    def targets(span: Span) -> str:
        target = span.target
        if span.alone:
            return f"{macro}_SM == {target.number} && {macro}_SM_SUFFIX == {('', 'f', 'a').index(target.suffix)}"
        if target.suffix:
            return f"{macro}_{target.name.upper()}"
        start = f"{macro}_SM > 0" if target is lowest else f"{macro}_SM >= {target.number}"
        return f"{start} && {macro}_SM < {span.until.number}" if span.until else start

    terms = []
    for span in tables.targets.spans(gate):
        implied = span.ptx <= span.target.first
        terms.append(targets(span) + ("" if implied else f" && {macro}_PTX >= {number(span.ptx)}"))
    either = " || ".join(f"({term})" if " " in term and len(terms) > 1 else term for term in terms)
    return f"({either}) && {macro}_PTX < {number(gate.removed)}" if gate.removed else either


@dataclass(frozen=True)
class Check:
    """The macros of one gate. They are defined once, in `detail/gates/sm90_ptx800.cuh` for this one:

    PTXGEN_HAS_SM90_PTX800      true where the gate is open
    PTXGEN_NEEDS_SM90_PTX800    what a wrapper calls: empty where the gate is open, and a refusal elsewhere
    """

    gate: Gate
    tables: Tables
    prefix: str  # of every macro
    label: str  # such as SM90_PTX800

    @property
    def name(self) -> str:
        return f"{self.prefix}_NEEDS_{self.label}"

    @property
    def test(self) -> str:
        return f"{self.prefix}_HAS_{self.label}"

    @property
    def header(self) -> str:
        return f"detail/gates/{self.label.lower()}.cuh"

    @property
    def condition(self) -> str:
        return condition(self.gate, self.tables, self.prefix)

    @property
    def needs(self) -> str:
        return advice.needs(self.gate, self.tables)

    @functools.cached_property
    def remedies(self) -> list[tuple[str, str]]:
        """For the GPUs on which another build would have the gate open: their `#if` condition, and the advice."""
        gpus = list(dict.fromkeys(target.number for target in self.tables.targets.by_name.values()))
        by_words: dict[str, list[int]] = {}
        for gpu in gpus:
            if words := self._advice(gpu):
                by_words.setdefault(words, []).append(gpu)
        return [(_among(found, gpus, self.prefix), words) for words, found in by_words.items()]

    def _advice(self, gpu: int) -> str:
        found = advice.remedy(self.gate, self.tables, gpu)
        if found is None:
            return ""
        if found.target.suffix or found.target.number != gpu:
            return f"build with {found.flag} and {found.versions}"
        is_always_open = found.ptx <= found.target.first and not found.removed
        return "" if is_always_open else f"build with {found.versions}"


def _among(chosen: Sequence[int], gpus: Sequence[int], macro: str) -> str:
    """A condition for some of the GPUs. A run of them that ends with the newest takes in later ones too."""
    terms = []
    for is_chosen, members in itertools.groupby(gpus, chosen.__contains__):
        first, *others = members
        if is_chosen and others and others[-1] == gpus[-1]:
            terms.append(f"{macro}_SM >= {first}")
        elif is_chosen:
            terms.append(
                f"({macro}_SM >= {first} && {macro}_SM <= {others[-1]})" if others else f"{macro}_SM == {first}"
            )
    return " || ".join(terms)


@functools.lru_cache(maxsize=4096)
def check(gate: Gate, tables: Tables, macro: str) -> Check:
    label = _feature_label(gate, tables) or _span_label(gate, tables)
    if len(label) > _LONGEST_NAME:
        label = f"{label[:_LONGEST_NAME]}_{zlib.crc32(label.encode())}"
    return Check(gate, tables, macro, label)


def _feature_label(gate: Gate, tables: Tables) -> str:
    """Such as `TCGEN05_PTX900`, where the gate is a named feature of the targets table from some PTX version on."""
    targets = tables.targets
    for name, feature in targets.features.items():
        if feature.versions.keys() == gate.versions.keys() and len(targets.spans(gate)) > 1:
            since = {target: max(ptx, gate.least) for target, ptx in feature.entries}
            if targets.gate(since, feature.removed) == gate:
                return f"{name.upper()}_PTX{number(gate.least)}"
    return ""


def _span_label(gate: Gate, tables: Tables) -> str:
    """Such as `SM90_PTX800`, or `SM90A_PTX800_OR_SM100F_SM120F_PTX880`."""
    by_version: dict[Version, list[str]] = {}
    for span in tables.targets.spans(gate):
        word = f"SM{span.target.number}{span.target.suffix.upper()}"
        if span.alone:
            word += "_ONLY"
        elif span.until:
            word += f"_BELOW_SM{span.until.number}"
        by_version.setdefault(span.ptx, []).append(word)
    label = "_OR_".join(f"{'_'.join(words)}_PTX{number(ptx)}" for ptx, words in sorted(by_version.items()))
    return f"{label}_BEFORE_PTX{number(gate.removed)}" if gate.removed else label
