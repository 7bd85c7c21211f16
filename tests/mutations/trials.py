"""Makes one mutation, and sets what `diff` says of it beside what the oracle says."""

import difflib
import json
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from random import Random

import yaml

from ptxgen import InputError, Project, bundled
from ptxgen.spec import document
from tests.mutations import oracle
from tests.mutations.edits import EDITS, Inapplicable

# Specs with up to this many forms are drawn equally often. Beyond it, a spec is drawn the less, the more it costs.
CHEAP_FORMS = 150
MISSED, CALLED_COMPATIBLE, FALSE_ALARM = "missed", "breaking, but not called so", "false alarm"


@dataclass(frozen=True)
class Trial:
    number: int
    stem: str
    edit: str
    patch: str
    bytes_differ: bool
    breakage: str
    diff: object

    @property
    def fault(self):
        if self.bytes_differ and not self.diff.changes:
            return MISSED
        if self.breakage and not self.diff.breaking:
            return CALLED_COMPATIBLE
        return FALSE_ALARM if self.diff.breaking and not self.breakage else ""

    def __str__(self):
        said = "; ".join(f"{change.kind} {change.detail}".strip() for change in self.diff.changes) or "nothing"
        found = self.breakage or ("compatible" if self.bytes_differ else "the same bytes")
        return (
            f"{self.number}: {self.edit} in {self.stem}: {self.fault}\n{self.patch}\n  oracle: {found}\n  diff: {said}"
        )


class Bench:
    """Two copies of the bundled specs, of which the second has one edit at a time."""

    def __init__(self, folder, clang, max_forms=None):
        self.folder, self.clang = folder, clang
        self.old, self.new = (shutil.copytree(bundled.SPECS, folder / side / "specs") for side in ("old", "new"))
        self.catalog = Project().catalog
        sizes = {
            stem: sum(len(variant.rows) for variant in self.catalog.instruction(stem, checked=False).variants)
            for stem in self.catalog.stems
        }
        self.weights = {stem: min(1, CHEAP_FORMS / size) for stem, size in sizes.items() if size <= (max_forms or size)}
        self._unedited = {}

    def trial(self, seed, number):
        """The edits take turns. One that does not apply, or that makes a spec invalid, is drawn again."""
        random, edit = Random(f"{seed} {number}"), EDITS[number % len(EDITS)]
        while True:
            (stem,) = random.choices(list(self.weights), list(self.weights.values()))
            source = self.catalog.path(stem).relative_to(bundled.SPECS)
            spec = json.loads(json.dumps(document.read(self.old / source).data))  # so that no alias shares a part
            before = _as_yaml(spec)
            try:
                edit(spec, random)
            except Inapplicable:
                continue
            if (after := _as_yaml(spec)) == before:
                continue
            lines = difflib.unified_diff(before.splitlines(), after.splitlines(), n=0, lineterm="")
            patch = "\n".join(f"  {line[:150]}" for line in list(lines)[2:10] if not line.startswith("@@"))
            (self.new / source).write_text(after)
            try:
                if verdicts := self._judge(stem, random):
                    return Trial(number, stem, edit.__name__, patch, *verdicts)
            finally:
                shutil.copy(self.old / source, self.new / source)

    def _judge(self, stem, random):
        with tempfile.TemporaryDirectory(dir=self.folder) as out:
            try:
                new = oracle.State(self.new, stem, Path(out))
                new.targets  # noqa: B018 - two forms with one id are a mistake too
            except InputError:
                return None
            if stem not in self._unedited:
                self._unedited[stem] = oracle.State(self.old, stem, self.folder / "rendered" / stem)
            old = self._unedited[stem]
            breakage = oracle.breakage(old, new, random, self.clang)
            return old.files != new.files, breakage, Project().diff(self.old, self.new)


def _as_yaml(spec):
    return yaml.dump(spec, Dumper=getattr(yaml, "CSafeDumper", yaml.SafeDumper), sort_keys=False, width=10_000)
