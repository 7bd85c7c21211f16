"""Plants seeded faults in specs, and counts those that `verify` catches. It needs a GPU.

python -m tests.run.faults [--count N] [--seed N] [--json FILE]

A fault is one edit to one statement of a `syntax`: two operands of one type change places, a type gets the other sign,
or a modifier gives way to a near one. The specs are the snippets in tests/run/specs and the small bundled ones that
have a reference. An edit that cannot change a result, such as swapping the terms of a sum, is no fault. The tables
below say which those are, from the manual and before any run.
"""

import itertools
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import click

from ptxgen import Project

SNIPPETS = Path(__file__).with_name("specs")
MAX_FORMS = 64
KINDS = ("swapped operands", "wrong sign", "wrong modifier")

# The first two inputs of these may change places.
COMMUTATIVE = {"add", "addc", "mul", "mad", "madc", "fma", "mul24", "mad24", "sad", "min", "max", "and", "or", "xor"}
# The signed and the unsigned forms of these give the same bits.
SIGNLESS = re.compile(r"(add|addc|sub|subc)(\.cc)?\.[su]\d+|(mul|mad|madc)\.lo\..*")
NEAR = [
    *(("lo", "hi"), ("min", "max"), ("add", "sub"), ("addc", "add"), ("subc", "sub"), ("and", "or"), ("xor", "or")),
    *(("l", "r"), ("lt", "le"), ("gt", "ge"), ("rn", "rz"), ("rm", "rp"), ("rni", "rzi"), ("div", "rem")),
    *(("sin", "cos"), ("shl", "shr"), ("popc", "clz")),
]


@dataclass(frozen=True)
class Fault:
    kind: str
    spec: Path
    line: int
    old: str
    new: str

    @property
    def text(self):
        lines = self.spec.read_text().splitlines(keepends=True)
        lines[self.line] = lines[self.line].replace(self.old, self.new)
        return "".join(lines)

    def __str__(self):
        return f"{self.spec.name}:{self.line + 1}: {self.kind}: '{self.old}' became '{self.new}'"


def subjects():
    """The spec files, each with the lines of the variants that a Hopper GPU can run against a reference."""
    found = {path: range(1000) for path in sorted(SNIPPETS.glob("*.yaml"))}
    for instruction in Project().instructions():
        lines = [
            variant.where.line - 1
            for variant in instruction.variants
            if variant.reference and len(variant.statements) == 1 and "sm_90a" in variant.forms[0].gate.versions
        ]
        if lines and len(instruction.forms) <= MAX_FORMS:
            found[Path(instruction.where.path)] = lines
    return found


def _swaps(opcode, operands, types):
    names = operands.split(", ")
    for first, second in itertools.combinations(range(1, len(names)), 2):
        one, other = (types.get(names[place].partition("[")[0]) for place in (first, second))
        harmless = (first, second) == (1, 2) and re.match(r"\w+", opcode)[0] in COMMUTATIVE
        if one and one == other and names[first] != names[second] and not harmless:
            swapped = list(names)
            swapped[first], swapped[second] = names[second], names[first]
            yield f"{opcode} {', '.join(swapped)}"


def _respelled(opcode, operands, other_word):
    words = opcode.split(".")
    for place, word in enumerate(words):
        for other in other_word(word, place == len(words) - 1):
            yield f"{'.'.join([*words[:place], other, *words[place + 1 :]])} {operands}"


def _faults_of(path, wanted):
    text = path.read_text()
    types = dict(re.findall(r"^ +(\w+): (?:out |inout |local |exact )?([\w<>]+)(?:\[.*\])?(?: --.*)?$", text, re.M))
    for number, line in enumerate(text.splitlines()):
        statement = re.fullmatch(r" {6}(\w\S*) (.*);", line) or re.fullmatch(r"  - syntax: (\w\S*) (.*)", line)
        if not statement or number not in wanted:
            continue
        opcode, operands = statement.groups()

        def other_sign(word, is_last, opcode=opcode):
            # The result of `set` is all ones under either sign.
            matters = not SIGNLESS.fullmatch(opcode) and (is_last or not opcode.startswith("set."))
            return [{"s": "u", "u": "s"}[word[0]] + word[1:]] if matters and re.fullmatch(r"[su]\d+", word) else []

        def near(word, is_last):
            return [pair[1 - pair.index(word)] for pair in NEAR if word in pair]

        edits = _swaps(opcode, operands, types), *(_respelled(opcode, operands, way) for way in (other_sign, near))
        for kind, results in zip(KINDS, edits, strict=True):
            yield from (Fault(kind, path, number, f"{opcode} {operands}", result) for result in results)


def planted(count, seed):
    every = [fault for path, lines in subjects().items() for fault in _faults_of(path, lines)]
    return random.Random(seed).sample(every, min(count, len(every)))


def caught_by(name, text):
    """The first stage that objects to the spec, or None."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_text(text)
        stages = ["--stage", "gates", "--stage", "wrappers", "--stage", "run", "--target", "sm_90a"]
        command = [sys.executable, "-m", "ptxgen", "verify", "--specs", folder, *stages, "--json"]
        done = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
    if done.returncode == 2 and name in done.stderr:
        return "loading"
    assert done.returncode in (0, 1) and done.stdout, done.stderr
    kinds = {failure["kind"] for failure in json.loads(done.stdout)["failures"]}
    return None if not kinds else "run" if kinds <= {"wrong result", "fault", "hang"} else "ptxas or NVRTC"


@click.command(help=__doc__)
@click.option("--count", default=150, show_default=True)
@click.option("--seed", default=0, show_default=True)
@click.option("--json", "record", type=click.File("w"), help="Write the counts there.")
def main(count, seed, record):
    faults = planted(count, seed)
    originals = sorted({fault.spec for fault in faults})
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        sound = pool.map(lambda path: caught_by(path.name, path.read_text()), originals)
        if wrong := [path.name for path, stage in zip(originals, sound, strict=True) if stage]:
            raise click.ClickException(f"these fail without any fault: {', '.join(wrong)}")
        stages = list(pool.map(lambda fault: caught_by(fault.spec.name, fault.text), faults))
    missed = [str(fault) for fault, stage in zip(faults, stages, strict=True) if not stage]
    counts = {
        "planted": dict(Counter(fault.kind for fault in faults)),
        "caught": dict(Counter(filter(None, stages))),
        "missed": missed,
    }
    click.echo(text := json.dumps(counts, indent=2))
    if record:
        record.write(text)
    sys.exit(len(missed) > 0.05 * len(faults))


if __name__ == "__main__":
    main()
