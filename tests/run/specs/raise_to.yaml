format: 1
instruction: raise_to
summary: Raises a cell to a value, and says by how much.
effect: memory
operands:
  gain: out u32
  cell: global u32*
  value: u32
  old: local u32
  new: local u32
variants:
  - syntax: |
      atom.global.max.u32 old, [cell], value;
      max.u32 new, old, value;
      sub.u32 gain, new, old;
reference: |
  gain = max(value - cell[0], 0)
  cell[0] = max(cell[0], value)
