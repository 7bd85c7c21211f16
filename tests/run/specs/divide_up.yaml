format: 1
instruction: divide_up
summary: Divides and rounds up.
effect: pure
operands:
  d: out u32
  a: u32
  b: u32
  rest: local u32
  q: local u32
variants:
  - syntax: |
      div.u32 q, a, b;
      rem.u32 rest, a, b;
      min.u32 rest, rest, 1;
      add.u32 d, q, rest;
reference: |
  assume(b != 0)
  d = whole(a / b, "rp")
