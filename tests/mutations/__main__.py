"""Runs seeded mutations of the bundled specs, and lists those that `ptxgen diff` and the oracle disagree on."""

import argparse
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.mutations.trials import CALLED_COMPATIBLE, FALSE_ALARM, MISSED, Bench


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.mutations", description=__doc__)
    parser.add_argument("numbers", nargs="*", type=int, metavar="NUMBER", help="run these mutations alone")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--first", type=int, default=0, help="the number of the first mutation, to run in parts")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--clang", default=shutil.which("clang++-22"), metavar="PATH", help="clang++ 22 or later")
    options = parser.parse_args()
    if not options.clang:
        parser.error("clang++-22 was not found; give --clang PATH")
    tally, stems, numbers = Counter(), set(), options.numbers or range(options.first, options.first + options.count)
    with tempfile.TemporaryDirectory(prefix="ptxgen-") as folder:
        bench = Bench(Path(folder), options.clang)
        for done, number in enumerate(numbers, 1):
            trial = bench.trial(options.seed, number)
            stems.add(trial.stem)
            tally.update({trial.fault: 1, "changing": trial.bytes_differ, "breaking": bool(trial.breakage)})
            tally["unclassified"] += any(change.kind == "unclassified" for change in trial.diff.changes)
            if trial.fault or options.numbers:
                print(trial, flush=True)
            if done % 100 == 0:
                print(f"{done:,}/{len(numbers):,}", file=sys.stderr)
    print(f"{len(numbers):,} mutations of {len(stems)} specs: {tally['changing']:,} change the output,", end=" ")
    print(f"and {tally['breaking']:,} break callers.")
    print(", ".join(f"{name}: {tally[name]}" for name in (MISSED, CALLED_COMPATIBLE, FALSE_ALARM, "unclassified")))
    return 1 if tally[MISSED] or tally[CALLED_COMPATIBLE] else 0


if __name__ == "__main__":
    sys.exit(main())
