# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: pmevent
summary: Signals an event that a profiler can count.
manual: miscellaneous-instructions-pmevent
effect: stateful
variants:
  - syntax: pmevent event
    operands:
      event: imm 0..15 -- The event.
  - syntax: pmevent.mask events
    summary: Signals several events that a profiler can count.
    operands:
      events: imm 0..65535 -- Bit n stands for event n.
example: |
  __device__ void count_slow_path() {
    ptxgen::pmevent<3>();
  }
