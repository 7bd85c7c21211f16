"""Recognises a wait loop: a statement that does nothing but repeat one instruction until its predicate is true.

    retry: mbarrier.try_wait.parity.shared.b64 p, [%0], %1;  @!p bra retry;

People write the same loop with `@p bra done; bra retry; done:`, so its branches are followed and not compared.
"""

from __future__ import annotations

from collections.abc import Container

from ptxgen.match.block import Block
from ptxgen.match.ptx_text import Statement


def repeated(block: Block, branches: Container[str]) -> Statement | None:
    """The instruction that the block repeats, if it is such a loop. `branches` has the opcodes of control flow."""
    working = [
        (position, item.statement)
        for position, item in enumerate(block.items)
        if item.statement and item.statement.opcode.partition(".")[0] not in branches
    ]
    if len(working) != 1 or block.unreadable:
        return None
    position, statement = working[0]
    if statement.guard or not statement.operands:
        return None
    predicate = statement.operands[0]
    is_entered = _next_stop(block, 0, position, {}) == position
    when_false = _next_stop(block, position + 1, position, {f"@{predicate}": False, f"@!{predicate}": True})
    when_true = _next_stop(block, position + 1, position, {f"@{predicate}": True, f"@!{predicate}": False})
    return statement if is_entered and when_false == position and when_true == len(block.items) else None


def _next_stop(block: Block, position: int, instruction: int, guards: dict[str, bool]) -> int | None:
    """Follows branches to the instruction or to the end. None if that takes a guard or a label that is not known."""
    labels = {item.label: place for place, item in enumerate(block.items) if item.label}
    for _ in range(len(block.items) + 1):
        if position in (instruction, len(block.items)):
            return position
        branch = block.items[position].statement
        if branch is None or guards.get(branch.guard) is False:
            position += 1
        elif (branch.guard and branch.guard not in guards) or "".join(branch.operands) not in labels:
            return None
        else:
            position = labels[branch.operands[0]]
    return None
