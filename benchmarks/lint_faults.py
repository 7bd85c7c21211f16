"""Plants faults in the correct asm statements of some C++ sources, and counts how many `ptxgen lint` finds.

A statement counts as correct if it assembles and lint has nothing to say of it, once it has `volatile` and a memory
clobber. Each fault is planted alone, in the statement's own file, and is found if lint then has a finding there.
What is a fault is never lint's to say: ptxas has to refuse the statement, or else it fits a pattern below.

python -m benchmarks.lint_faults [--faults 200] [--seed 0] PATH...
"""

import argparse
import dataclasses
import itertools
import random
import re
import sys
from collections import Counter
from pathlib import Path

from ptxgen import InputError, Project
from ptxgen.lint.linter import Linter
from ptxgen.source import cxx, files
from ptxgen.source.model import Source
from ptxgen.toolchain import locate
from ptxgen.toolchain.ptxas import Ptxas

MAX_FILE = 150_000  # characters, since each fault has its whole file linted
TARGETS = ("sm_90a", "sm_100a", "sm_120a")
REGISTERS = {"h": "b16", "r": "b32", "l": "b64", "f": "f32", "d": "f64", "q": "b128"}
ORDERS_MEMORY = r"\b(bar|barrier|fence|membar)\.|wait_group|wait_all|try_wait|\.acquire|\.release|griddepcontrol\.wait"
HAS_AN_EFFECT = r"\batom\.|%clock|%globaltimer|ld\S*\.(acquire|volatile|relaxed)|try_wait|mbarrier\.arrive"


@dataclasses.dataclass(frozen=True)
class Statement:
    text: str
    operands: tuple  # of a constraint and an expression
    volatile: bool = True
    clobbers_memory: bool = True

    def __str__(self):
        text = self.text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
        outputs, inputs = (
            ", ".join(f'"{letters}"({value})' for letters, value in self.operands if (letters[0] in "=+") == is_output)
            for is_output in (True, False)
        )
        clobber = ' : "memory"' if self.clobbers_memory else ""
        return f'asm{" volatile" if self.volatile else ""}("{text}" : {outputs} : {inputs}{clobber})'

    def with_text(self, pattern, replacement, rng):
        """With one match of the pattern replaced; None if there is none."""
        if not (matches := list(re.finditer(pattern, self.text))):
            return None
        match = rng.choice(matches)
        new = replacement(match) if callable(replacement) else match.expand(replacement)
        return dataclasses.replace(self, text=self.text[: match.start()] + new + self.text[match.end() :])

    def with_constraint(self, number, letters):
        operands = list(self.operands)
        operands[number] = letters, operands[number][1]
        return dataclasses.replace(self, operands=tuple(operands))

    def assembles(self, ptxas, target, copies=1):
        names, declarations = [], []
        for number, (letters, value) in enumerate(self.operands):
            if register := REGISTERS.get(letters[-1]):
                declarations.append(f".reg .{register} operand{number};")
            names.append(f"operand{number}" if register else value if value.isdecimal() else "1")
        if any(int(number) >= len(names) for number in re.findall(r"(?<!%)%(\d+)", self.text)):
            return False
        text = re.sub(r"%(%|\d+)", lambda found: "%" if found[1] == "%" else names[int(found[1])], self.text)
        body = "\n".join([*declarations, *[text] * copies])
        return ptxas.assemble(f".version 9.4\n.target {target}\n.entry kernel() {{\n{body}\n}}\n", target).ok


def misspelled(match, rng):
    word, at = match[0], rng.randrange(1, len(match[0]))
    return rng.choice([word[:at] + word[at + 1 :], word[:at] + word[at] + word[at:], word[:at] + "x" + word[at + 1 :]])


def other_letter(statement, rng):
    if not statement.operands:
        return None
    letters = statement.operands[number := rng.randrange(len(statement.operands))][0]
    return statement.with_constraint(number, letters[:-1] + rng.choice("hrlfd".replace(letters[-1], "")))


def last_output_as_input(statement, rng):
    number = sum(letters[0] in "=+" for letters, _ in statement.operands) - 1
    if number < 0 or statement.operands[number][0][0] != "=":
        return None
    return statement.with_constraint(number, statement.operands[number][0][-1])


def read_output_as_blank(statement, rng):
    """`+` becomes `=` for an operand that the first instruction both writes and reads."""
    found = re.match(r"[\s{]*(?:mma|add|sub|mad|fma|and|or)\S*\s+\{?\s*%(\d+)\b[^;]*%\1\b", statement.text)
    letters = statement.operands[int(found[1])][0] if found else ""
    return statement.with_constraint(int(found[1]), f"={letters[1:]}") if letters.startswith("+") else None


def guarded_output_as_blank(statement, rng):
    """`+` becomes `=` for an operand whose only mention is as the result of a guarded instruction."""
    for number in re.findall(r"@!?\s*%?\w+\s+(?:ld|mov)\S*\s+\{?\s*%(\d+)", statement.text):
        letters = statement.operands[int(number)][0]
        if letters[0] == "+" and len(re.findall(rf"%{number}\b", statement.text)) == 1:
            return statement.with_constraint(int(number), f"={letters[1:]}")
    return None


def input_read_late(statement, rng):
    """An instruction is added that reads an input after the only one has written the output."""
    letters = [letters for letters, _ in statement.operands]
    if letters[:2] != ["=r", "r"] or statement.text.count(";") != 1 or "%0" not in statement.text:
        return None
    return dataclasses.replace(statement, text=f"{statement.text}\nxor.b32 %0, %0, %1;")


def unbraced(statement, rng):
    found = re.fullmatch(r"\s*\{(.*\.reg.*)\}\s*", statement.text, re.DOTALL)
    return dataclasses.replace(statement, text=found[1]) if found else None


# Faults that ptxas has to confirm, in two copies of the statement.
REFUSED = {
    "misspelled instruction": lambda s, rng: s.with_text(
        r"\b(?<![.%:])[a-z]\w+(?=\.\w)", lambda m: misspelled(m, rng), rng
    ),
    "misspelled modifier": lambda s, rng: s.with_text(r"(?<=\w)\.\w\w+", lambda m: misspelled(m, rng), rng),
    "modifier left out": lambda s, rng: s.with_text(r"(?<=\w)\.[\w:]+", "", rng),
    "other type": lambda s, rng: s.with_text(r"(?<=\w\.[bsuf])(16|32|64)\b", rng.choice(["16", "32", "64"]), rng),
    "other constraint": other_letter,
    "operand left out": lambda s, rng: s.with_text(r",\s*%\d+", "", rng),
    "operand out of range": lambda s, rng: s.with_text(r"(?<!%)%\d+", f"%{len(s.operands)}", rng),
    "address without brackets": lambda s, rng: s.with_text(r"\[\s*(%\d+)\s*\]", r"\1", rng),
    "punctuation left out": lambda s, rng: s.with_text(r"[;,{}\]]", " ", rng),
    "register not declared": lambda s, rng: s.with_text(r"\.reg\b[^;]*;", "", rng),
    "declaration outside braces": unbraced,
}
# Faults that assemble.
SILENT = {
    "no memory clobber": lambda s, _: (
        re.search(ORDERS_MEMORY, s.text) and dataclasses.replace(s, clobbers_memory=False)
    ),
    "no volatile": lambda s, _: (
        re.search(HAS_AN_EFFECT, s.text)
        and any(letters[0] in "=+" for letters, _ in s.operands)
        and dataclasses.replace(s, volatile=False, clobbers_memory=False)
    ),
    "input written": last_output_as_input,
    "output read first": read_output_as_blank,
    "output written under a guard": guarded_output_as_blank,
    "no &": input_read_late,
    "operand repeated in a vector": lambda s, rng: s.with_text(r"\{\s*(%\d+)\s*,\s*(?!\1\b)%\d+", r"{\1, \1", rng),
    "one percent sign": lambda s, rng: s.with_text(r"%%(?=[a-z])", "%", rng),
}


def statements(paths):
    """Each distinct statement that is written out in a function, with its place."""
    seen = set()
    for path in files.walk(paths):
        try:
            source = files.read(path)
        except InputError:
            continue
        for asm in cxx.scan(source).statements if len(source.text) < MAX_FILE and not source.is_python else ():
            if (
                asm.in_macro
                or asm.uses_preprocessor
                or ";" not in asm.template
                or not all(b.span for b in asm.bindings)
            ):
                continue
            operands = tuple((b.constraint, source.text[slice(*b.span)].strip()) for b in asm.bindings)
            text = asm.template if asm.has_colon else asm.template.replace("%", "%%")
            if (key := "".join(text.split())) not in seen:
                seen.add(key)
                yield asm, Statement(re.sub(r"//.*", "", text), operands)


def is_reported(linter, asm, statement):
    source, new = asm.source, str(statement)
    file, faults = linter.check(Source(source.path, source.text[: asm.start] + new + source.text[asm.end :]))
    is_read = any(analysis.asm.start == asm.start for analysis in file.statements)
    return is_read, any(asm.start <= f.offset < asm.start + len(new) for rule, f in faults if rule != "unreadable")


def planted(paths, seed, ptxas):
    """An endless stream, while statements last, of a kind of fault, the faulty statement and whether lint finds it."""
    project, rng = Project(), random.Random(seed)
    linter, pool = Linter(project.catalog, project.settings), list(statements(paths))

    def of_kind(kind, plant):
        for asm, statement in rng.sample(pool, len(pool)):
            if not (faulty := plant(statement, rng)):
                continue
            if not (target := next((target for target in TARGETS if statement.assembles(ptxas, target, 2)), None)):
                continue
            if kind in REFUSED and any(
                faulty.assembles(ptxas, other, 2) for other in dict.fromkeys((target, *TARGETS))
            ):
                continue
            if is_reported(linter, asm, statement) == (True, False):
                yield kind, faulty, is_reported(linter, asm, faulty)[1]

    rounds = itertools.zip_longest(*itertools.starmap(of_kind, (REFUSED | SILENT).items()))
    return filter(None, itertools.chain.from_iterable(rounds))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    total, found = Counter(), Counter()
    faults = planted(given.paths, given.seed, Ptxas.at(locate.program("ptxas")))
    for kind, faulty, is_found in itertools.islice(faults, given.faults):
        total[kind] += 1
        found[kind] += is_found
        if not is_found:
            print(f"missed, {kind}: {faulty}", file=sys.stderr)
    for kind, count in total.items():
        print(f"{found[kind]:>4} of {count:>4}  {kind}")
    print(f"{found.total():>4} of {total.total():>4}  in all")


if __name__ == "__main__":
    main()
