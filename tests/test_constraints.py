"""Random snippets, whose constraints are held against an interpreter that shares no code with ptxgen.

The interpreter runs a snippet once for each way that its guards can fall, and notes what happens to each register.
"""

import itertools
import random
import re

import pytest

from ptxgen.core.guard import guarded as with_guard
from tests import specs

DECLARED = {"d": "out u32", "e": "out u32[2]", "x": "inout u32", "a": "u32", "b": "u32[2]", "t": "local u32"}
REGISTERS = ["d", "e[0]", "e[1]", "x", "a", "b[0]", "b[1]", "t"]
SOURCES = {"mov.u32": 1, "not.b32": 1, "add.u32": 2, "xor.b32": 2, "min.u32": 2, "mad.lo.u32": 3}
SNIPPETS = 300


def owner(register):
    return register.partition("[")[0]


def random_steps(rng):
    """(guard, opcode, destination, sources) for a snippet that writes each output and local that it names."""
    while True:
        steps = []
        for _ in range(rng.randint(2, 6)):
            opcode = rng.choice(list(SOURCES))
            destination = rng.choices(REGISTERS, weights=[4, 3, 3, 2, 1, 0.3, 0.3, 2])[0]
            sources = rng.choices([*REGISTERS, "7"], weights=[1, 1, 1, 2, 4, 3, 3, 1, 2], k=SOURCES[opcode])
            steps.append((rng.choices(["", "@g ", "@!g "], weights=[6, 2, 2])[0], opcode, destination, sources))
        read = {owner(source) for step in steps for source in step[3]}
        written = {owner(step[2]) for step in steps}
        if read & {"d", "e", "t"} <= written and written & {"d", "e", "x"}:
            return steps


def observed(steps):
    """The constraint that each operand needs, from running the steps."""
    named = {owner(register) for step in steps for register in (step[2], *step[3])} & set(DECLARED) - {"t"}
    written = {owner(step[2]) for step in steps} | {"x"}
    old_value_matters, overwrites_an_input = {"x", "a", "b"}, set()
    for taken in itertools.product(*([True, False] if step[0] else [True] for step in steps)):
        # `g` has one value in a run. An early clobber does not count on that, so it is judged on the other runs too.
        values_of_g = {runs == (step[0] == "@g ") for runs, step in zip(taken, steps, strict=True) if step[0]}
        fresh, stale = set(), set()  # the registers that this run writes, and the operands whose old value it reads
        for runs, (guarded, _, destination, sources) in zip(taken, steps, strict=True):
            if guarded or (runs and {owner(source) for source in sources} & {"a", "b"} - written):
                overwrites_an_input |= set(map(owner, fresh))  # the guard is an input too
            if runs:
                stale |= {owner(source) for source in sources if source not in fresh}
                fresh.add(destination)
        if len(values_of_g) < 2:
            old_value_matters |= stale | {owner(register) for register in REGISTERS if register not in fresh}
    return {
        name: ("+" if name in old_value_matters else "=") + ("&" if name in overwrites_an_input else "")
        if name in written
        else ""
        for name in named
    }


def as_spec(name, steps):
    lines = [f"{guard}{opcode} {to}, {', '.join(of)};" for guard, opcode, to, of in steps]
    used = set(re.findall(r"\w+", " ".join(lines)))
    operands = ", ".join(f'{key}: "{text}"' for key, text in (DECLARED | {"g": "pred"}).items() if key in used)
    return specs.spec(name, f'effect: pure\noperands: {{{operands}}}\nvariants:\n  - syntax: "{" ".join(lines)}"\n')


@pytest.fixture(scope="module")
def snippets(tmp_path_factory):
    rng = random.Random(10)
    steps = {f"s{number}": random_steps(rng) for number in range(SNIPPETS)}
    folder = tmp_path_factory.mktemp("snippets")
    return specs.project(folder, **{name: as_spec(name, own) for name, own in steps.items()}), steps


def test_constraints_agree_with_the_interpreter(snippets):
    project, steps = snippets
    seen = set()
    for instruction in project.instructions():
        constraints = instruction.forms[0].statement().constraints
        derived = {name: constraint.modifiers for name, constraint in constraints.items() if name != "g"}
        assert derived == observed(steps[instruction.name]), instruction.forms[0].ptx
        seen.update(derived.values())
    assert seen == {"", "=", "+", "=&", "+&"}


def test_the_headers_bind_what_the_interpreter_asks_for(snippets):
    project, steps = snippets
    files = {file.path: file.content.decode() for file in project.files()}
    for lowered in project.lowered():
        header = files[f"include/{lowered.header}"]
        bound = {}
        for modifiers, expression in re.findall(r'"([=+&]*)r"\(([a-z])(?:_reg)?\b', header):
            bound.setdefault(expression, modifiers)  # the second is for compilers that have no `&`
        bound.pop("g", None)
        assert bound == observed(steps[lowered.instruction.name]), header


def test_a_guard_makes_every_output_read_write_and_changes_nothing_else(snippets):
    project, steps = snippets
    for instruction in project.instructions():
        statement, guard = with_guard(instruction.forms[0].statement(), project.catalog.tables.types["pred"])
        derived = {name: constraint.modifiers for name, constraint in statement.constraints.items() if name != "g"}
        expected = {name: wanted.replace("=", "+") for name, wanted in observed(steps[instruction.name]).items()}
        assert derived == expected | {guard.name: ""}, instruction.forms[0].ptx
