"""Checks `ptxgen migrate` on generated kernels. The exit status is 1 if any input fails."""

import argparse
import functools
import os
import shlex
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from tests.migrate.fuzz import oracle
from tests.migrate.fuzz.kernels import kernel

BATCH = 250


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.migrate.fuzz", description=__doc__)
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--only", type=int, nargs="+", metavar="N", help="run just these inputs, and print them")
    parser.add_argument("--gpu", action="store_true", help="also run on a Hopper GPU, and hold the interpreter to that")
    parser.add_argument("--into", action="store_true", help="run `migrate --into`, and compile as C++14")
    parser.add_argument("--ptxgen", type=shlex.split, default=oracle.PTXGEN, metavar="COMMAND", help="another ptxgen")
    options = parser.parse_args()
    numbers = options.only or range(options.count)
    starts = range(0, len(numbers), BATCH)
    batches = ({number: kernel(options.seed, number) for number in numbers[at : at + BATCH]} for at in starts)
    cases = []
    check = functools.partial(oracle.check, ptxgen=options.ptxgen, on_gpu=options.gpu, into=options.into)
    with ProcessPoolExecutor(options.jobs) as pool:
        for batch in pool.map(check, batches):
            cases += batch
            for case in batch:
                if case.failure or options.only:
                    print(oracle.report(case), flush=True)
            print(f"{len(cases):,} of {len(numbers):,}", file=sys.stderr)
    failures = Counter(case.failure for case in cases if case.failure)
    converted, statements = sum(case.converted for case in cases), sum(case.statements for case in cases)
    print(f"{len(cases):,} inputs of seed {options.seed}")
    print(f"converted: {converted:,} of {statements:,} statements ({converted / statements:.1%})")
    for failure in dict.fromkeys([oracle.WRONG, oracle.BROKEN, *failures]):
        print(f"{failure}: {failures[failure]}", *[f"#{case.number}" for case in cases if case.failure == failure][:20])
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
