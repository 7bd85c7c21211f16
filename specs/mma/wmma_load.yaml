# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: wmma.load
summary: Loads a matrix from memory into a warp's registers, as an operand of `wmma.mma`.
manual: warp-level-matrix-instructions-wmma-ld
description: |
  All 32 lanes pass the same address and stride. `.a` is M by K, `.b` is K by N and `.c` is M by N. Which lane receives
  which element depends on the GPU, so the registers are good for `wmma` instructions of the same shape, and for
  arithmetic that treats every element alike.
generic: true
effect: memory
header: alone
modifiers:
  order: row col
  space: generic global shared
let:
  elements: {matrix=a: = shape.m * shape.k, matrix=b: = shape.k * shape.n, else: = shape.m * shape.n}
  reg: {type=f32|s32|f64: <type>, else: b32}
  regs: {type=f16 and matrix!=c: 8, else: = elements * bits(type) / bits(reg) / 32}
  alignment: = min(regs * bits(reg) / 8, 16)  # the manual asks for all of `d`, but CUDA's own strides are of 16 bytes
  dense:  # the elements of a row, or of a column for `.col`
    matrix=a and order=row or matrix=b and order=col: = shape.k
    order=row: = shape.n
    else: = shape.m
  element: {type=s4|u4|b1: void, else: <type>}
operands:
  d: out <reg>[regs] of <type> -- This lane's part of the matrix.
  addr: <space> const <element>* -- The first element.
  stride: u32 -- The elements from one row to the next, or from one column to the next for `.col`. Without it they are dense.
expects:
  - whole_warp
  - not in_local(addr) if space=generic
  - addr % number(alignment) == 0
  - stride % (8 * number(alignment) // bits(type)) == 0
  - stride == 0 or stride >= number(dense)
requires:
  always: sm_70 ptx 6.3
  type=s8|u8|s32: sm_72
  shape=m8n8k32|m8n8k128: sm_75
  type=bf16 or shape=m16n16k8|m8n8k4: sm_80 ptx 7.0
variants:
  - syntax: wmma.load.<matrix>.sync.aligned.<order>.<shape>.<space>.<type> d, [addr]{, stride}
    group: multiplicand
    modifiers:
      matrix: a b
      shape: m16n16k16 m8n32k16 m32n8k16 m16n16k8 m8n8k4 m8n8k32 m8n8k128
      type: f16 bf16 s8 u8 tf32 f64 s4 u4 b1
    rules:
      type=f16|bf16|s8|u8: shape=m16n16k16|m8n32k16|m32n8k16
      type=tf32: shape=m16n16k8
      type=f64: shape=m8n8k4
      type=s4|u4: shape=m8n8k32
      type=b1: shape=m8n8k128
      type=s4|u4|b1: matrix=a and order=row or matrix=b and order=col
  - syntax: wmma.load.<matrix>.sync.aligned.<order>.<shape>.<space>.<type> d, [addr]{, stride}
    group: accumulator
    modifiers: {matrix: c, shape: m16n16k16 m8n32k16 m32n8k16, type: f16 f32 s32}
  - syntax: wmma.load.<matrix>.sync.aligned.<order>.<shape>.<space>.<type> d, [addr]{, stride}
    group: accumulator
    modifiers: {matrix: c, shape: m16n16k8 m8n8k4 m8n8k32 m8n8k128}
    let:
      type: {shape=m16n16k8: f32, shape=m8n8k4: f64, else: s32}
exceptions:
  - ptxas: allows-excluded
    if: type=f32 and shape=m8n8k32|m8n8k128
    reason: ptxas takes `.f32` for the shapes whose accumulators are integers, though nothing can multiply into it.
pitfalls:
  - Every row, or column for `.col`, must be aligned to the size of `d`. That binds the stride as well as the address.
  - The stride counts elements, not bytes, also where they are narrower than a byte.
  - A stride shorter than a dense row or column is undefined. The checks let 0 pass, since kernels use it to repeat a row.
example: |
  __device__ void load_a(unsigned (&a)[8], const unsigned short* tile, unsigned stride) {
    ptxgen::wmma_load_a_row_m16n16k16_f16(ptxgen::space_global, a, tile, stride);
  }
