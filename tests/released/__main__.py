"""Compiles every call of a release with its own headers and with today's, and lists those whose PTX differs."""

import argparse
import difflib
import gzip
import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

from ptxgen.toolchain import locate
from tests.released import sample
from tests.released.emitted import FAILED, ROOT, Call, digest, emitted, release_of


def released_calls(release):
    """Listing them needs ptxgen's dependencies, so the list is kept in the release's folder for the next run."""
    kept = release / "calls.jsonl.gz"
    if not kept.exists():
        command = [sys.executable, "-P", Path(__file__).with_name("listing.py")]
        environment = os.environ | {"PYTHONPATH": str(release)}
        listed = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout
        kept.write_bytes(gzip.compress(listed))
    return [Call(**json.loads(line)) for line in gzip.decompress(kept.read_bytes()).splitlines()]


def record(calls, include, nvrtc, jobs):
    results = dict(emitted(sample.draw(calls), [include], nvrtc, jobs))
    if failed := [f"{call.form} {ptx}" for call, ptx in results.items() if ptx.startswith(FAILED)]:
        sys.exit("\n".join(failed))
    sample.write(release_of(nvrtc), {call: digest(ptx) for call, ptx in results.items()})
    print(f"{len(results):,} calls written to {sample.FILE}")


def compare(calls, includes, nvrtc, jobs):
    """Prints each difference, and returns their number. A call that compiles with neither side counts as one."""
    differing = Counter()
    for done, (call, before, after) in enumerate(emitted(calls, includes, nvrtc, jobs), 1):
        if before != after or before.startswith(FAILED):
            differing[call.instruction] += 1
            changes = list(difflib.unified_diff(before.splitlines(), after.splitlines(), n=0, lineterm=""))[2:]
            print(f"{call.form} on {call.target}: {call.statement}", *changes or [before], sep="\n  ")
        if done % 5000 == 0:
            print(f"{done:,}/{len(calls):,}", file=sys.stderr)
    for instruction, count in differing.most_common():
        print(f"{instruction}: {count:,} differ")
    print(f"{len(calls):,} calls compared with NVRTC {release_of(nvrtc)}: {differing.total():,} differ")
    return differing.total()


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.released", description=__doc__)
    parser.add_argument("instructions", nargs="*", metavar="INSTR", help="compare these alone")
    parser.add_argument("--release", type=Path, required=True, metavar="DIR", help="the source tree of 0.2.0")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), metavar="N")
    parser.add_argument("--nvrtc", type=Path, default=locate.nvrtc(), metavar="PATH", help="libnvrtc, 12.9 or later")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth call")
    parser.add_argument("--record", action="store_true", help="write the tests' sample from the release's headers")
    options = parser.parse_args()
    release = options.release.resolve()
    includes = [release / "generated" / "include", ROOT / "generated" / "include"]
    if not includes[0].is_dir():
        parser.error(f"{includes[0]} is missing")
    if not (options.nvrtc and options.nvrtc.is_file()):
        parser.error("no NVRTC was found; give --nvrtc PATH")
    if min(options.jobs, options.every) < 1:
        parser.error("--jobs and --every take a positive number")
    calls = released_calls(release)
    if options.record:
        return record(calls, includes[0], options.nvrtc, options.jobs)
    if unknown := set(options.instructions) - {call.instruction for call in calls}:
        parser.error(f"the release has no instruction {min(unknown)}")
    if options.instructions:
        calls = [call for call in calls if call.instruction in options.instructions]
    return 1 if compare(calls[:: options.every], includes, options.nvrtc, options.jobs) else 0


if __name__ == "__main__":
    sys.exit(main())
