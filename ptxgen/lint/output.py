"""Findings as text, as JSON and as SARIF."""

from __future__ import annotations

import dataclasses
import json
import os
import re
import urllib.parse
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from ptxgen.lint import rules
from ptxgen.lint.linter import LintReport
from ptxgen.lint.model import Finding

_WIDTH = 160  # of the source that is shown
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def text(findings: Sequence[Finding]) -> Iterator[str]:
    for finding in findings:
        start = max(finding.column - _WIDTH * 3 // 4, 0)
        margin = " " * len(str(finding.line))
        path = os.fsencode(finding.path).decode(errors="backslashreplace")  # a name need not be UTF-8
        lines = [f"{path}:{finding.line}:{finding.column}: {finding.severity}: {finding.message} [{finding.rule}]"]
        if finding.column <= len(finding.source_line):
            lines += [
                f" {finding.line} | {finding.source_line[start : start + _WIDTH].rstrip()}",
                f" {margin} | {' ' * (finding.column - 1 - start)}^",
            ]
        lines.append(f" {margin} = {'fix' if finding.fixable else 'help'}: {finding.help}")
        yield "\n".join(_CONTROL.sub(" ", line) for line in lines) + "\n"


def statistics(findings: Sequence[Finding]) -> list[dict[str, str | int]]:
    counts = Counter((finding.rule, finding.severity) for finding in findings)
    fixable = Counter((finding.rule, finding.severity) for finding in findings if finding.fixable)
    return [
        {"count": count, "rule": rule, "severity": severity, "fixable": fixable[rule, severity]}
        for (rule, severity), count in sorted(counts.items(), key=lambda entry: (-entry[1], entry[0]))
    ]


def as_json(findings: Sequence[Finding]) -> str:
    return json.dumps([dataclasses.asdict(finding) for finding in findings], indent=2)


def sarif(report: LintReport, version: str) -> str:
    """SARIF 2.1.0, which GitHub's code scanning and most editors read."""
    described = [
        {"id": rule.name, "shortDescription": {"text": rule.summary}, "help": {"text": rule.explanation}}
        for rule in rules.ALL.values()
    ]
    results = [
        {
            "ruleId": finding.rule,
            "level": finding.severity,
            "message": _message(f"{finding.message}; {finding.help}"),
            "locations": [_location(finding.path, finding.line, finding.column)],
        }
        for finding in report.findings
    ]
    notifications = [
        {
            "level": "error",
            "message": _message(problem.message),
            "locations": [_location(*dataclasses.astuple(problem.where))] if problem.where else [],
        }
        for problem in report.problems
    ]
    run = {
        "tool": {"driver": {"name": "ptxgen", "version": version, "rules": described}},
        "invocations": [{"executionSuccessful": not notifications, "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2)


def _message(words: str) -> dict[str, str]:
    # In SARIF, braces mark placeholders.
    return {"text": words.replace("{", "{{").replace("}", "}}")}


def _location(path: str, line: int, column: int) -> dict[str, object]:
    uri = Path(path).as_uri() if Path(path).is_absolute() else urllib.parse.quote(path, errors="surrogateescape")
    return {
        "physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line, "startColumn": column}}
    }
