"""Finds the rules that say which tags go together, so that a wrapper states each once and not in every branch.

`ld` takes some thousand combinations of tags, yet a few rules describe them all:

    sem_acquire or sem_relaxed needs a scope tag
    a cop tag cannot go with an L1 tag

Once the wrapper has asserted those, a branch needs to test only what tells it from the other branches.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ptxgen.cxx.tags import ABSENT, Box, Combination, Selector

# The search tries every combination of the tags that behave differently. Beyond this many, it finds no rules.
_MOST_COMBINATIONS = 5000


class Rule(NamedTuple):
    """None of `tags` of the selector at `position` goes with one of `other_tags` of the one at `other_position`."""

    position: int
    tags: tuple[int, ...]
    other_position: int
    other_tags: tuple[int, ...]

    def test(self, selectors: Sequence[Selector], domain: Box) -> str:
        """True for the calls that keep the rule."""
        sides = ((self.position, self.tags), (self.other_position, self.other_tags))
        return " || ".join(
            selectors[n].test([tag for tag in domain[n] if tag not in tags], domain[n]) for n, tags in sides
        )

    def words(self, selectors: Sequence[Selector], domain: Box) -> str:
        sides = [(self.position, self.tags), (self.other_position, self.other_tags)]
        (first, tags), (second, other_tags) = sorted(sides, key=lambda side: ABSENT in side[1])
        subject = selectors[first].phrase(tags, domain[first])
        if ABSENT in other_tags:
            needed = [tag for tag in domain[second] if tag not in other_tags]
            return f"{subject} needs {selectors[second].phrase(needed, domain[second])}"
        return f"{subject} cannot go with {selectors[second].phrase(other_tags, domain[second])}"


class Rules(NamedTuple):
    rules: tuple[Rule, ...]
    boxes: tuple[Box | None, ...]  # for each case, a box in which the rules leave exactly its forms, if there is one


@functools.lru_cache(maxsize=1024)
def find(covers: tuple[tuple[Box, ...], ...], domain: Box) -> Rules:
    """`covers` has the forms of each case, as disjoint boxes."""
    # Tags that stand in the same boxes behave alike, so the first of each such class speaks for the others.
    boxes = list(dict.fromkeys(box for cover in covers for box in cover))
    classes = [_classes(tags, [box[n] for box in boxes]) for n, tags in enumerate(domain)]
    if math.prod(map(len, classes)) > _MOST_COMBINATIONS:
        return Rules((), (None,) * len(covers))

    def inside(box: Box) -> set[Combination]:
        return set(
            itertools.product(*([tag for tag in tags if tag in own] for tags, own in zip(box, classes, strict=True)))
        )

    def whole(n: int, speakers: Iterable[int]) -> tuple[int, ...]:
        return tuple(sorted(tag for speaker in speakers for tag in classes[n][speaker]))

    forms = {cover: set().union(*map(inside, cover)) for cover in covers}
    legal = set().union(*forms.values())
    rules, allowed = _fewest(_candidates(legal, classes), inside(domain))

    def box_of(own: set[Combination]) -> Box | None:
        box = [whole(n, {form[n] for form in own}) for n in range(len(domain))]
        if inside(tuple(box)) & allowed != own:
            return None
        for n in range(len(domain)):  # a selector that the rules settle need not be tested
            if inside((*box[:n], domain[n], *box[n + 1 :])) & allowed == own:
                box[n] = domain[n]
        return tuple(box)

    found = {cover: box_of(own) for cover, own in forms.items()}
    return Rules(
        tuple(
            Rule(r.position, whole(r.position, r.tags), r.other_position, whole(r.other_position, r.other_tags))
            for r in rules
        ),
        tuple(found[cover] for cover in covers),
    )


def _classes(tags: Sequence[int], choices: Sequence[Sequence[int]]) -> dict[int, list[int]]:
    """The tags that are in the same `choices`, under the first of them."""
    alike: dict[tuple[bool, ...], list[int]] = {}
    for tag in tags:
        alike.setdefault(tuple(tag in choice for choice in choices), []).append(tag)
    return {members[0]: members for members in alike.values()}


def _candidates(legal: set[Combination], classes: Sequence[dict[int, list[int]]]) -> list[Rule]:
    """Rules about two selectors that no legal combination breaks."""
    found = []
    for first, second in itertools.permutations(range(len(classes)), 2):
        pairs = {(form[first], form[second]) for form in legal}
        refused = {tag: {other for other in classes[second] if (tag, other) not in pairs} for tag in classes[first]}
        for others in filter(None, refused.values()):
            tags = tuple(tag for tag in refused if refused[tag] >= others)
            found.append(Rule(first, tags, second, tuple(sorted(others))))
    return list(dict.fromkeys(found))


def _fewest(candidates: Sequence[Rule], everything: set[Combination]) -> tuple[list[Rule], set[Combination]]:
    """A few of the rules that refuse as much as all of them, and the combinations that they allow."""
    breaking = {
        rule: {
            form
            for form in everything
            if form[rule.position] in rule.tags and form[rule.other_position] in rule.other_tags
        }
        for rule in candidates
    }
    chosen, allowed = [], set(everything)
    while breaking and breaking[best := max(breaking, key=lambda rule: len(breaking[rule] & allowed))] & allowed:
        allowed -= breaking.pop(best)
        chosen.append(best)
    return sorted(chosen, key=lambda rule: sorted((rule.position, rule.other_position))), allowed
