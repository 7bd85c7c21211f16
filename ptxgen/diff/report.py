"""A diff as text for a terminal, Markdown for a pull request, or JSON."""

from __future__ import annotations

import dataclasses
import json
import re
from collections.abc import Iterator

from ptxgen.diff.changes import UNCLASSIFIED, Change, Diff

# GitHub takes 65,536 characters in a comment; the rest is room for what a workflow adds.
MAX_MARKDOWN = 60_000
_MAX_CELL = 400


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def _verdict(diff: Diff) -> str:
    if not diff.changes:
        return "No changes for callers."
    if all(change.kind == "prose" for change in diff.changes):
        return "Only prose changed."
    breaking = sum(change.breaking for change in diff.changes)
    total = _counted(len(diff.changes), "change")
    if unclassified := sum(change.kind == UNCLASSIFIED for change in diff.changes):
        return f"{total}, {breaking or 'none'} known to be breaking, {unclassified} unclassified."
    return f"{total}, {breaking or 'none'} breaking."


def _sections(diff: Diff) -> dict[str, list[Change]]:
    sections: dict[str, list[Change]] = {"Breaking": [], "Unclassified": [], "Compatible": []}
    for change in diff.changes:
        title = "Breaking" if change.breaking else "Unclassified" if change.kind == UNCLASSIFIED else "Compatible"
        sections[title].append(change)
    return {title: changes for title, changes in sections.items() if changes}


def _facts(change: Change) -> Iterator[tuple[str, str]]:
    """Labelled pieces of code. A call or an asm statement that is the same on both sides comes once."""
    yield "e.g." if change.forms > 1 else "form", change.example
    if (change.old, change.new) != (change.old_asm, change.new_asm):
        yield from (("was", change.old), ("now", change.new))
    for label, old, new in (
        ("call", change.old_call, change.new_call),
        ("py", change.old_python, change.new_python),
        ("asm", change.old_asm, change.new_asm),
    ):
        if old and new and old != new:
            yield from ((f"old {label}", old), (f"new {label}", new))
        else:
            yield label, old or new


def as_text(diff: Diff) -> str:
    lines = []
    for title, changes in _sections(diff).items():
        lines.append(title)
        for change in changes:
            extent = f", {_counted(change.forms, 'form')}" if change.forms else ""
            where = f" where {change.which}" if change.which else ""
            lines.append(f"  {change.instruction}: {change.kind}{extent}{where}")
            facts = [(label, text) for label, text in _facts(change) if text]
            width = max([len("e.g."), *(len(label) for label, _ in facts)])
            rows = [change.detail, *(f"{label:{width}} {text}" for label, text in facts), *change.excerpt.split("\n")]
            lines += [f"      {row}".rstrip() for row in rows if row]
        lines.append("")
    return "\n".join([*lines, _verdict(diff)]) + "\n"


def _code(text: str) -> str:
    """A code span that cannot leave its table cell."""
    text = " ".join(text.split()).replace("`", "'").replace("\\", "/")
    text = text if len(text) <= _MAX_CELL else text[:_MAX_CELL] + "..."
    return "`" + text.replace("|", "\\|") + "`" if text else ""


def _plain(text: str) -> str:
    return re.sub(r"[^\w ,.:-]|(?<!\w)_|_(?!\w)", lambda odd: f"&#{ord(odd[0])};", " ".join(text.split())[:_MAX_CELL])


def _sentence(text: str) -> str:
    """Text in which backquotes mark code, and nothing else is markup."""
    pieces = text.split("`")
    return " ".join(filter(None, (_code(piece) if n % 2 else _plain(piece) for n, piece in enumerate(pieces))))


def _details(change: Change) -> list[str]:
    labelled = (("where", change.which), *_facts(change))
    return list(
        filter(None, [_sentence(change.detail), *(f"{label} {_code(text)}" for label, text in labelled if text)])
    )


def _row(change: Change) -> list[str]:
    forms = f"{change.forms:,}" if change.forms else ""
    return [f"| {_code(change.instruction)} | {change.kind} | {forms} | {'<br>'.join(_details(change))} |"]


def _paragraph(change: Change) -> list[str]:
    """An excerpt has several lines, which a table cannot hold. Its fence is longer than any in it."""
    lines = ["", f"{_code(change.instruction)}: {'<br>'.join(_details(change))}"]
    if not change.excerpt:
        return lines
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", change.excerpt))])
    return [*lines, "", f"{fence}diff", change.excerpt, fence]


def as_markdown(diff: Diff) -> str:
    lines = [f"## Spec changes from {_code(diff.old)} to {_code(diff.new)}", "", _verdict(diff)]
    size, shown = len("\n".join(lines).encode()), 0
    for title, changes in _sections(diff).items():
        head = ["", f"### {title}"]
        if title != "Unclassified":
            head += ["", "| Instruction | Change | Forms | Details |", "|---|---|--:|---|"]
        for change in changes:
            addition, head = head + (_paragraph(change) if title == "Unclassified" else _row(change)), []
            if (size := size + len("\n".join(addition).encode()) + 1) <= MAX_MARKDOWN:
                lines, shown = lines + addition, shown + 1
    if shown < len(diff.changes):
        lines += ["", f"{len(diff.changes) - shown:,} more changes do not fit here; `ptxgen diff` lists them all."]
    return "\n".join(lines) + "\n"


def as_json(diff: Diff) -> str:
    return json.dumps({"breaking": diff.breaking, **dataclasses.asdict(diff)}, indent=2) + "\n"


FORMATS = {"text": as_text, "markdown": as_markdown, "json": as_json}
