format: 1
instruction: compare
summary: Gives -1, 0 or 1.
effect: pure
operands:
  d: out s32
  a: s64
  b: s64
  less: local s32
  more: local s32
variants:
  - syntax: |
      set.lt.s32.s64 less, a, b;
      set.gt.s32.s64 more, a, b;
      sub.s32 d, less, more;
reference: d = -1 if a < b else 1 if a > b else 0
