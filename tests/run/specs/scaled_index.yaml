format: 1
instruction: scaled_index
summary: The offset of an element.
effect: pure
operands:
  d: out s64
  index: s32
  stride: s32
  base: s64
variants:
  - syntax: |
      mad.wide.s32 d, index, stride, base;
reference: d = base + index * stride
