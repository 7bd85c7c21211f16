# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: vote
summary: Combines a predicate across the active lanes of the warp, on GPUs before Volta.
manual: parallel-synchronization-and-communication-instructions-vote
description: "`vote.sync` replaces it on every target."
effect: collective
requires: sm_35 until sm_70
operands:
  a: pred -- This lane's vote.
variants:
  - syntax: vote.<mode>.pred d, a
    modifiers:
      mode: all any uni
    operands:
      d: out pred -- Whether all lanes vote true (`.all`), any does (`.any`), or all agree (`.uni`).
  - syntax: vote.ballot.b32 d, a
    operands:
      d: out u32 -- Bit n is the vote of lane n, and 0 for an inactive lane.
example: |
  __device__ bool any_negative(int x) {
    return ptxgen::vote_any(x < 0);
  }
