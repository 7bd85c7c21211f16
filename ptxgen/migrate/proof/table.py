"""Writes what the builds showed as Markdown, for the description of a pull request."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from ptxgen.errors import listing
from ptxgen.migrate.evidence import Comparison, Proof
from ptxgen.migrate.model import Outcome, shown
from ptxgen.migrate.proof import names

MAX_ROWS = 40  # of each list, so that all fits into a pull request


def markdown(proof: Proof, outcomes: Sequence[Outcome]) -> str:
    different = [kernel for kernel in proof.kernels if not kernel.is_identical]
    put_back = [outcome for outcome in outcomes if outcome.put_back]
    converted = [outcome for outcome in outcomes if outcome.migrated]
    unreached = [outcome for outcome in converted if not outcome.kernels]
    skipped: dict[tuple[str, str], list[str]] = defaultdict(list)
    for each in proof.skipped:
        skipped[shown(each.source), each.reason].append(each.target or "all")
    targets = listing(sorted({kernel.target for kernel in proof.kernels}), "and") or "no target"
    counts = {
        "Kernels identical": len(proof.kernels) - len(different),
        "Kernels different, and no worse": len(different),
        "Statements converted and compared": len(converted) - len(unreached),
        "Statements put back": len(put_back),
        "Statements that no build reached": len(unreached),
        "Commands built": proof.commands,
        "Commands skipped": len(skipped),
    }
    tables = [
        _table([f"Before and after, for {targets}", "Count"], [[name, f"{n:,}"] for name, n in counts.items()]),
        _table(["Kernel that differs", "File", "Target", "How"], list(_kernel_rows(different))),
        _table(["Put back", "Why"], list(_reason_rows(put_back))),
        _table(["No build reached", "Lines"], [[_code(path), lines] for path, lines in _lines(unreached).items()]),
        _table(
            ["Command skipped", "Target", "Why"],
            [[_code(path), ", ".join(on), _code(reason)] for (path, reason), on in skipped.items()],
        ),
    ]
    return "\n".join(filter(None, tables))


def _kernel_rows(kernels: Sequence[Comparison]) -> Iterator[list[str]]:
    """Those whose length changed most come first. One that lost half of its instructions needs a look too."""
    kernels = sorted(kernels, key=lambda each: -abs(each.after.instructions / max(each.before.instructions, 1) - 1))
    for kernel, name in zip(kernels, names.readable([kernel.name for kernel in kernels]), strict=True):
        how = ", ".join(kernel.differences()) or "other SASS, with as many instructions and registers"
        yield [_code(name), _code(kernel.source), kernel.target, how]


def _reason_rows(outcomes: Iterable[Outcome]) -> Iterator[list[str]]:
    by_reason = defaultdict(list)
    for outcome in outcomes:
        by_reason[outcome.reason].append(outcome)
    for reason, sharing in by_reason.items():
        for path, lines in _lines(sharing).items():
            yield [_code(f"{path}:{lines}"), _code(reason)]


def _lines(outcomes: Iterable[Outcome]) -> dict[str, str]:
    """For each file, such as `3, 17, 20`."""
    by_path = defaultdict(list)
    for outcome in outcomes:
        by_path[outcome.path].append(str(outcome.line))
    return {
        path: ", ".join(lines[:MAX_ROWS]) + (f" and {len(lines) - MAX_ROWS:,} more" if lines[MAX_ROWS:] else "")
        for path, lines in by_path.items()
    }


def _table(heads: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    if not rows:
        return ""
    more = [[f"and {len(rows) - MAX_ROWS:,} more", *[""] * (len(heads) - 1)]] if rows[MAX_ROWS:] else []
    return "".join(f"| {' | '.join(row)} |\n" for row in [heads, ["---"] * len(heads), *rows[:MAX_ROWS], *more])


def _code(text: str) -> str:
    """Markdown would take the `<int>` of a name for HTML."""
    return "`" + re.sub(r"\s", " ", text).replace("`", "'").replace("|", r"\|") + "`"
