"""Patches made from edits, held against git."""

import random

from ptxgen.migrate.model import Rewrite
from ptxgen.source.model import Edit, Source
from tests.commands import git


def test_git_applies_the_patch_of_any_edits(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dice, expected, patch = random.Random(1), {}, ""

    def text(length):
        return "".join(dice.choices(["a", "b", "\n", "\n", "\r\n"], k=dice.randrange(length)))

    for number in range(300):
        old, mark = text(80), dice.choice(["", "\ufeff"])
        cuts = sorted(dice.sample(range(len(old) + 1), min(len(old) + 1, dice.randrange(1, 6))))
        edits = [
            Edit(start, min(start + dice.randrange(6), limit), text(5))
            for start, limit in zip(cuts, [*cuts[1:], len(old)], strict=True)
        ]
        new = old
        for edit in reversed(edits):
            new = new[: edit.start] + edit.text + new[edit.end :]
        (path := tmp_path / f"{number}.cu").write_bytes((mark + old).encode())
        if new != old:
            expected[path] = (mark + new).encode()
            patch += "".join(Rewrite.of(Source(path, old, has_bom=bool(mark)), edits).patch())
    (tmp_path / "patch").write_bytes(patch.encode())
    git(tmp_path, "apply", "patch")
    assert {path: path.read_bytes() for path in expected} == expected
