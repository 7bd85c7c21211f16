# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: prmt
summary: Builds a word from any four of the eight bytes of two words.
manual: data-movement-and-conversion-instructions-prmt
description: |
  Bytes 0 to 3 are those of `a`, and bytes 4 to 7 those of `b`. Without a mode, each of the four low nibbles of
  `selector` picks one byte of the result; a nibble's top bit fills that byte with the picked byte's sign.

  With a mode, only the selector's two low bits count. They choose a window that slides up (`.f4e`) or down (`.b4e`),
  a byte or half to repeat (`.rc8`, `.rc16`), or where to clamp at the left or right edge (`.ecl`, `.ecr`).
effect: pure
modifiers:
  mode: f4e b4e rc8 ecl ecr rc16
operands:
  d: out u32 -- The picked bytes.
  a: b32 -- Bytes 0 to 3.
  b: b32 -- Bytes 4 to 7.
  selector: u32 -- Which bytes to pick.
variants:
  - syntax: prmt.b32{.<mode>} d, a, b, selector
reference: |
  source = split(b << 32 | a, 8, 8)
  if mode:
    c, i = selector & 3, range(4)
    d = source[{"f4e": c + i, "b4e": (c - i) % 8, "rc8": c + 0 * i, "ecl": max(c, i), "ecr": min(c, i),
                "rc16": c % 2 * 2 + i % 2}[mode]]
  else:
    nibbles = split(selector, 4, 4)
    d = source[nibbles & 7] if nibbles < 8 else -(source[nibbles & 7] >> 7)
  d = join(d, 8)
cases:
  - {if: not mode, in: {a: 0x33221100, b: 0x77665544, selector: 0x0527}, out: {d: 0x00552277}}
pitfalls:
  - "`__byte_perm` ignores each nibble's top bit; `prmt` does not."
example: |
  __device__ unsigned swap_bytes(unsigned x) {
    return ptxgen::prmt(x, 0u, 0x0123);
  }
