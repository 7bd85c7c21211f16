"""Reads a form's statements back from PTX, and follows each register to see that every operand is in its place.

A probe takes each input from a statement that ends in `// source NAME ELEMENT`, and gives each output to one that ends
in `// sink NAME ELEMENT`. What is expected comes from the spec's model, and not from the packages' tables.
"""

import re

from ptxgen.core import registers
from ptxgen.core.lines import Ref

_REGISTER = r"%?[A-Za-z_]\w*"
_MARK = re.compile(rf"({_REGISTER})(?:, \[.*\])?; // (source|sink) (\w+) (\d+)")


def _pattern(line):
    text, references = "", []
    for part in line.parts:
        if not isinstance(part, Ref):
            text += re.escape(part)
        elif part.operand.role == "imm":
            text += str(part.operand.sample)
        else:
            text += r"\{([^{}]*)\}" if registers.is_braced(part) else f"({_REGISTER})"
            references.append(part)
    return re.compile(text), references


def _elements(reference, position):
    """The values that the register at this position of the reference holds. One of 128 bits holds two."""
    name = reference.operand.name
    return [(name, 0), (name, 1)] if reference.operand.bits == 128 else [(name, reference.index or position)]


def mismatch(form, operands, ptx):
    """What is wrong with the probe's part of the PTX, if anything. `operands` have the roles that callers see."""
    expected, holds, sunk = [_pattern(line) for line in form.lines()], {}, set()
    for line in (" ".join(line.split()).removeprefix("{ ") for line in ptx.splitlines()):
        if mark := _MARK.search(line):
            register, origin = mark[1], (mark[3], int(mark[4]))
            if mark[2] == "source":
                holds[register] = [origin]
            elif expected or holds.get(register) != [("result", *origin)]:
                return f"element {mark[4]} of the result {mark[3]} does not come from its place in '{form.ptx}'"
            else:
                sunk.add(mark[3])
        elif expected and (match := expected[0][0].fullmatch(line)):
            written = {}
            for reference, listed in zip(expected.pop(0)[1], match.groups(), strict=True):
                role, found = operands[reference.operand.name].role, listed.split(", ")
                if len(found) != len(registers.of_reference(reference)):
                    return f"{reference.operand.name} has the wrong length in '{line}'"
                for position, register in enumerate(found):
                    inputs = _elements(reference, position)
                    results = [("result", *element) for element in inputs]
                    if role in ("in", "inout") and holds.get(register) not in (inputs, results):
                        return f"{reference.operand.name} does not reach its place in '{line}'"
                    if role in ("out", "inout"):
                        written[register] = results
            holds |= written
        elif move := re.fullmatch(r"[a-z][\w.:]* (\{.*?\}|[^,]*), (.*);", line):
            targets, read = (re.findall(_REGISTER, side) for side in move.groups())
            origins = [origin for register in dict.fromkeys(read) for origin in holds.get(register, [])]
            if len(targets) == len(origins):
                holds |= {target: [origin] for target, origin in zip(targets, origins, strict=True)}
            else:
                holds |= dict.fromkeys(targets, origins)
    if expected:
        return f"the PTX has no '{form.ptx}'"
    if unused := [name for name, operand in operands.items() if operand.role in ("out", "inout") and name not in sunk]:
        return f"{unused[0]} is not returned"
    return None
