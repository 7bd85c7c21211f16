"""Reads a compiled kernel's PTX, to see that it holds a form's statements with each operand in its place.

Registers are traced from the kernel's parameters to the asm and from there to the stores, so nothing here
depends on how the wrapper numbered its operands.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from ptxgen.cxx.calls import Kernel
from ptxgen.spec.model import Line, Ref

_REGISTER = r"%?[A-Za-z_]\w*"

Origin = tuple[str, int]  # an operand, and an offset in its memory or a register's position in the asm


def kernels(ptx: str) -> dict[str, list[str]]:
    """Each kernel's statements, by its name."""
    ptx = re.sub(
        r"//.*|^\s*\.loc.*",
        "",
        ptx.replace("// begin inline asm", "ASM;").replace("// end inline asm", "END;"),
        flags=re.MULTILINE,
    )
    return {
        entry.partition("(")[0].strip(): [
            " ".join(each.split()).lstrip("{} ") for each in re.split(r";|(?<=\w:)\s", entry.partition("{")[2])
        ]
        for entry in ptx.split(".entry ")[1:]
    }


def _pattern(line: Line) -> tuple[re.Pattern[str], list[Ref]]:
    text, refs = "", []
    for part in line.parts:
        if not isinstance(part, Ref):
            text += re.escape(str(part).rstrip(";"))
        elif part.operand.role == "imm":
            text += str(part.operand.sample)
        else:
            count = 4 if part.operand.bits == 256 else part.operand.count if part.index is None else None
            text += rf"\{{((?:{_REGISTER}, ){{{count - 1}}}{_REGISTER})\}}" if count else f"({_REGISTER})"
            refs.append(part)
    return re.compile(text), refs


def mismatch(kernel: Kernel, statements: Sequence[str]) -> str | None:
    """What is wrong with the kernel's PTX, if anything."""
    names = [operand.name for operand in kernel.operands]
    expected = [_pattern(line) for line in kernel.site.form.lines()]
    pointers: dict[str, set[str]] = {}
    inputs: dict[str, set[Origin]] = {}
    outputs: dict[str, set[Origin]] = {}
    stored: dict[str, list[tuple[int, set[Origin]]]] = {}
    in_asm, produced = False, set()
    for statement in statements:
        if statement in ("ASM", "END"):
            in_asm = statement == "ASM"
        elif in_asm and expected and (match := expected[0][0].fullmatch(statement)):
            for ref, listed in zip(expected.pop(0)[1], match.groups(), strict=True):
                operand, registers = ref.operand, listed.split(", ")
                if operand.role in ("in", "inout") and (operand.name, ref.index) not in produced:
                    origins = [
                        {(p, 0) for p in pointers.get(r, ())} if operand.space else inputs.get(r, set())
                        for r in registers
                    ]
                    if not _in_order(origins, operand.name):
                        return f"{operand.name} does not reach its place in '{statement}'"
                if operand.role in ("out", "inout"):
                    produced.add((operand.name, ref.index))
                    outputs |= {r: {(operand.name, ref.index or n)} for n, r in enumerate(registers)}
        elif move := re.fullmatch(r"([a-z][\w.:]*) (\{.*?\}|[^,]*), (.*)", statement):
            opcode, (written, read) = move[1], (re.findall(_REGISTER, side) for side in (move[2], move[3]))
            offset = int(found[1]) if (found := re.search(r"\+(\d+)\]", statement)) else 0
            if parameter := re.search(r"_param_(\d+)\]", move[3]):
                pointers[written[0]] = {names[int(parameter[1])]}
            elif opcode.startswith("ld."):
                inputs |= {r: {(p, offset + n) for p in pointers.get(read[0], ())} for n, r in enumerate(written)}
            elif opcode.startswith("st."):
                for name in pointers.get(written[0], ()):
                    stored.setdefault(name, []).extend((offset + n, outputs.get(r, set())) for n, r in enumerate(read))
            else:
                pointers |= dict.fromkeys(written, set().union(*(pointers.get(r, ()) for r in read)))
                for flow in (inputs, outputs):
                    flow |= dict.fromkeys(written, set().union(*(flow.get(r, ()) for r in read)))
    if expected:
        return f"the PTX has no '{kernel.site.form.ptx}'"
    for operand in kernel.operands:
        origins = [found for _, found in sorted(stored.get(operand.name, []), key=lambda store: store[0])]
        if operand.role != "in" and not _in_order(origins, operand.name):
            return f"the result {operand.name} does not come from its place in '{kernel.site.form.ptx}'"
    return None


def _in_order(origins: Sequence[set[Origin]], name: str) -> bool:
    """Whether each register comes from this operand alone, and none from an earlier element than the last."""
    if not origins or any({operand for operand, _ in each} != {name} for each in origins):
        return False
    positions = [min(position for _, position in each) for each in origins]
    return positions == sorted(positions)
