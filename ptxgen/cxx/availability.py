"""Gates as preprocessor conditions, and as the messages of failed checks."""

from __future__ import annotations

import functools
import zlib
from dataclasses import dataclass

from ptxgen.spec.gates import Gate, Span, Version
from ptxgen.spec.tables import Tables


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
    """A macro that refuses a call where a gate is closed."""

    name: str
    condition: str
    needs: str


@functools.lru_cache(maxsize=4096)
def check(gate: Gate, tables: Tables, macro: str) -> Check:
    first, *others = tables.targets.spans(gate)
    test = condition(gate, tables, macro)
    plain = not (others or first.until or first.alone or gate.removed)
    detail = f"PTX{number(first.ptx)}" if plain else f"ETC_{zlib.crc32(test.encode()) & 0xFFFFFF:06X}"
    return Check(f"{macro}_NEEDS_{first.target.name.upper().replace('_', '')}_{detail}", test, _needs(gate, tables))


def _needs(gate: Gate, tables: Tables) -> str:
    """What a form needs, and how to get it."""
    toolkit = next((cuda for cuda, ptx in tables.toolkits.items() if ptx >= gate.least), None)
    text = tables.targets.describe(gate)
    if toolkit and toolkit != next(iter(tables.toolkits)):
        text += f" (CUDA {toolkit} or later)"
    spans = tables.targets.spans(gate)
    if special := sorted(
        (span for span in spans if span.target.suffix), key=lambda span: (span.target.number, span.ptx)
    ):
        name = special[0].target.name
        text += f"; build with -gencode arch={name.replace('sm', 'compute')},code={name}"
    return text
