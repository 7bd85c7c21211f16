"""For an opcode that has no form: the nearest ones that do, and the modifier at fault."""

from __future__ import annotations

import difflib
import functools
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ptxgen.core.shapes import Shape, Spelled
from ptxgen.errors import listing
from ptxgen.match.spellings import Spellings, Words

MAX_SHOWN = 5
_MAX_COMPARED = 400
_TYPO = 0.7  # how alike two words are from which one counts as a slip for the other


class _Near(NamedTuple):
    spelled: Spelled
    extra: Words  # what was written and the form lacks
    missing: Words  # the reverse
    edits: int
    unlikeness: float  # parts forms that take equally many edits


def explain(words: Words, shapes: Sequence[Shape], spellings: Spellings) -> tuple[str, list[Spelled]]:
    related = spellings.related(words)
    strangeness = {shape: len(shape.fixed - related) for shape in shapes}
    # Each slot in turn may take any value, while the others keep to the words that were written.
    found: dict[Words, Spelled] = {}
    for shape in shapes:
        if (budget := min(strangeness.values()) + 1 - strangeness[shape]) >= 0:
            for spelled in shape.around(related) if budget else shape.spelled(related):
                found.setdefault(spelled.words, spelled)
    distance = {opcode: len(set(opcode).symmetric_difference(words)) for opcode in found}
    candidates: dict[Words, Spelled] = {}
    for opcode in sorted(found, key=distance.__getitem__)[:_MAX_COMPARED]:
        candidates.setdefault(spellings.key(opcode), found[opcode])
    if not candidates:
        return "no form has these modifiers", []
    ranked = sorted(
        (_compare(words, candidate, spellings) for candidate in candidates.values()),
        key=lambda near: (near.edits, near.unlikeness, len(near.spelled.words), near.spelled.words),
    )
    best = [near for near in ranked if near.edits == ranked[0].edits]
    known = {word for shape in shapes for word in _vocabulary(shape)} | {word for opcode in found for word in opcode}
    known |= {
        word
        for word in words
        if not known.isdisjoint(spellings.related((words[0], word)) - spellings.related(words[:1]))
    }
    return _fault(words, best, known | spellings.related(words[:1])), [near.spelled for near in best[:MAX_SHOWN]]


def _vocabulary(shape: Shape) -> Iterable[str]:
    values = (value for slot in shape.variant.product.slots.values() for value in slot.values if value)
    return [*shape.fixed, *(word for value in values for word in value.split("."))]


def _compare(words: Words, spelled: Spelled, spellings: Spellings) -> _Near:
    given, legal = spellings.plain(words), spellings.plain(spelled.words)
    extra, missing = _surplus(given, legal), _surplus(legal, given)
    # A word that replaces one of its kind, or that looks like a typing slip for it, is a single edit.
    unpaired, edits, unlikeness = list(missing), len(extra), 0.0
    for word in extra:
        kind = spellings.kind(word)
        rivals = [*unpaired, *(rival for rival in spelled.words if rival not in words)]
        likeness, other = max(((_likeness(word, rival), rival) for rival in rivals), default=(0.0, ""))
        unlikeness += 1 - likeness if likeness >= _TYPO else 0.5 + 0.1 * bool(missing) - 0.05 * likeness
        if likeness < _TYPO:
            other = next((rival for rival in unpaired if spellings.kind(rival) == kind), "")
        if other in unpaired:
            unpaired.remove(other)
    # Types in other places than where they were written make a form less like the one that was meant.
    types = [[usual for usual, _ in side if spellings.kind(usual) == "type"] for side in (given, legal)]
    moved = sum(a != b for a, b in zip(*types, strict=False)) > sum(spellings.kind(word) == "type" for word in extra)
    moved = moved and len(types[0]) == len(types[1])
    return _Near(spelled, extra, missing, edits + len(unpaired) + moved, unlikeness + moved)


@functools.lru_cache(maxsize=4096)
def _likeness(one: str, other: str) -> float:
    return difflib.SequenceMatcher(None, one.lower(), other.lower()).ratio()


def _surplus(these: list[tuple[str, str]], those: list[tuple[str, str]]) -> Words:
    left = Counter(usual for usual, _ in those)
    found = []
    for usual, word in these:
        left[usual] -= 1
        found += [word] if left[usual] < 0 else []
    return tuple(found)


def _fault(words: Words, best: Sequence[_Near], known: set[str]) -> str:
    first = best[0]
    name = ".".join(word for word in first.spelled.instruction.name.split(".") if word in words) or words[0]
    if strangers := [word for word in first.extra if word not in known]:
        close = [word for word in first.spelled.words if word not in words and _likeness(strangers[0], word) >= _TYPO]
        return f"{name} has no modifier {_dotted(strangers, 'or')}" + (f"; did you mean .{close[0]}?" if close else "")
    if incomplete := [near for near in best if near.missing and not near.extra]:
        options = list(dict.fromkeys("".join(f".{word}" for word in near.missing) for near in incomplete))
        return f"a modifier is missing: add {listing(options[:12] + ['others'] * (len(options) > 12))}"
    if not first.extra:
        return f"the order of the modifiers matters here: {first.spelled} is a form, and means something else"
    blamed = [word for word in dict.fromkeys(words) if any(word in near.extra for near in best)]
    if len(blamed) > 1 and len(first.extra) == 1:
        return f"{_dotted(blamed, 'and')} do not go together"
    if len(first.extra) == 1 and words.count(first.extra[0]) > 1 and not first.missing:
        return f".{first.extra[0]} is given once too often"
    return f"{_dotted(first.extra, 'and')} {'does' if len(first.extra) == 1 else 'do'} not go with the other modifiers"


def _dotted(words: Iterable[str], last: str) -> str:
    return listing((word if word.startswith("%") else f".{word}" for word in words), last)
