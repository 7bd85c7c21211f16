"""A diff as text for a terminal, Markdown for a pull request, or JSON."""

from __future__ import annotations

import dataclasses
import json
import re
from collections.abc import Iterator

from ptxgen.diff.changes import Change
from ptxgen.diff.compare import Diff

# GitHub takes 65,536 characters in a comment; the rest is room for what a workflow adds.
MAX_MARKDOWN = 60_000
_MAX_CELL = 400


def _forms(change: Change) -> str:
    return f"{change.forms:,} form{'s' * (change.forms != 1)}" if change.forms else ""


def _verdict(diff: Diff) -> str:
    if not diff.changes:
        return "No changes for callers."
    if all(change.kind == "prose" for change in diff.changes):
        return "Only prose changed."
    total, breaking = len(diff.changes), sum(change.breaking for change in diff.changes)
    return f"{total} change{'s' * (total != 1)}, {breaking or 'none'} breaking."


def _sections(diff: Diff) -> Iterator[tuple[str, list[Change]]]:
    for title, breaking in (("Breaking", True), ("Compatible", False)):
        if changes := [change for change in diff.changes if change.breaking == breaking]:
            yield title, changes


def as_text(diff: Diff) -> str:
    lines = []
    for title, changes in _sections(diff):
        lines.append(title)
        for each in changes:
            extent = _forms(each) + f" where {each.which}" * bool(each.which)
            lines.append(f"  {each.instruction}: {each.kind}" + f", {extent}" * bool(extent))
            rows = (
                ("", each.detail),
                ("e.g. " if each.forms > 1 else "form ", each.example),
                ("was  ", each.old),
                ("now  ", each.new),
            )
            lines += [f"      {label}{text}" for label, text in rows if text]
        lines.append("")
    return "\n".join([*lines, _verdict(diff)]) + "\n"


def _code(text: str) -> str:
    """A code span that cannot leave its table cell."""
    text = " ".join(text.split()).replace("`", "'").replace("\\", "/")
    text = text if len(text) <= _MAX_CELL else text[:_MAX_CELL] + "..."
    return "`" + text.replace("|", "\\|") + "`" if text else ""


def _plain(text: str) -> str:
    return re.sub(r"[^\w ,.:-]|(?<!\w)_|_(?!\w)", lambda odd: f"&#{ord(odd[0])};", " ".join(text.split())[:_MAX_CELL])


def _row(change: Change) -> str:
    labelled = (
        ("where", change.which),
        ("e.g." if change.forms > 1 else "form", change.example),
        ("was", change.old),
        ("now", change.new),
    )
    details = [_plain(change.detail), *(f"{label} {_code(text)}" for label, text in labelled if text)]
    cells = (
        _code(change.instruction),
        change.kind,
        f"{change.forms:,}" if change.forms else "",
        "<br>".join(filter(None, details)),
    )
    return f"| {' | '.join(cells)} |"


def as_markdown(diff: Diff) -> str:
    lines = [f"## Spec changes from {_code(diff.old)} to {_code(diff.new)}", "", _verdict(diff)]
    size, shown = len("\n".join(lines).encode()), 0
    for title, changes in _sections(diff):
        head = ["", f"### {title}", "", "| Instruction | Change | Forms | Details |", "|---|---|--:|---|"]
        for change in changes:
            addition, head = [*head, _row(change)], []
            if (size := size + len("\n".join(addition).encode()) + 1) <= MAX_MARKDOWN:
                lines, shown = lines + addition, shown + 1
    if shown < len(diff.changes):
        lines += ["", f"{len(diff.changes) - shown:,} more changes do not fit here; `ptxgen diff` lists them all."]
    return "\n".join(lines) + "\n"


def as_json(diff: Diff) -> str:
    return json.dumps({"breaking": diff.breaking, **dataclasses.asdict(diff)}, indent=2) + "\n"


FORMATS = {"text": as_text, "markdown": as_markdown, "json": as_json}
