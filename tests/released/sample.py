"""The released calls that the tests keep, each with a digest of the PTX that the release's headers gave."""

import csv
import dataclasses
import random
from pathlib import Path

from tests.released.emitted import Call

FILE = Path(__file__).with_name("sample.tsv")
FUNCTIONS_PER_INSTRUCTION = 4
MORE_PER_INSTRUCTION = 1


def draw(calls):
    """Of each instruction, one call of each of a few functions, and a few more of any."""
    instructions = {}
    for call in calls:
        instructions.setdefault(call.instruction, {}).setdefault(call.function, []).append(call)
    drawn = []
    for name, functions in instructions.items():
        rng, groups = random.Random(name), list(functions.values())
        drawn += [rng.choice(group) for group in rng.sample(groups, min(FUNCTIONS_PER_INSTRUCTION, len(groups)))]
        drawn += rng.choices([call for group in groups for call in group], k=MORE_PER_INSTRUCTION)
    return list(dict.fromkeys(drawn))


def write(nvrtc_release, digests):
    with FILE.open("w", newline="") as file:
        file.write(f"# Written by `python -m tests.released --record` with NVRTC {nvrtc_release}\n")
        rows = sorted((*dataclasses.astuple(call), digest) for call, digest in digests.items())
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows(rows)


def read():
    """The NVRTC release that the digests hold for, and the digest of each call."""
    heading, *lines = FILE.read_text().splitlines()
    return heading.split()[-1], {Call(*row[:-1]): row[-1] for row in csv.reader(lines, delimiter="\t")}
