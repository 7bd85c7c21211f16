"""Gives a library's asm statements the qualifiers of their wrappers, and changes nothing else.

    cd migrated && ptxgen migrate . --write --json > ../outcomes.json && cd ..
    python -m benchmarks.migration_control control outcomes.json

`control` is a further copy of the original. `benchmarks.migration` can then compare it with the migrated copy, to tell
what the stricter and looser calls do to the SASS from what the calls themselves do.
"""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path

from ptxgen.scan import cxx, files
from ptxgen.scan.model import Edit

KEYWORDS = re.compile(r"\w+\s*(?:(?:__)?volatile(?:__)?)?")


def edits(source, notes_by_place):
    for asm in cxx.scan(source).statements:
        where = source.location(asm.start)
        notes, keywords = notes_by_place.get((where.line, where.column), ""), KEYWORDS.match(source.text, asm.start)
        if "volatile" in notes:  # `__asm__` is out of the reach of a `#define asm asm volatile`
            yield Edit(*keywords.span(), "__asm__ " if "looser" in notes else "__asm__ volatile")
        if "clobber" in notes and asm.add_clobber:
            yield asm.add_clobber


def main():
    root, outcomes = map(Path, sys.argv[1:])
    by_path = defaultdict(dict)
    for outcome in json.loads(outcomes.read_text()):
        if outcome["notes"] and not outcome["path"].endswith(".py"):
            by_path[outcome["path"]][outcome["line"], outcome["column"]] = " ".join(outcome["notes"])
    for path, notes_by_place in by_path.items():
        source = files.read(root / path)
        files.write(source, files.edited(source.text, edits(source, notes_by_place)))


if __name__ == "__main__":
    main()
