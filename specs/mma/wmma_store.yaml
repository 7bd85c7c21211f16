# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: wmma.store
summary: Stores the result of `wmma.mma` from a warp's registers to memory.
manual: warp-level-matrix-instructions-wmma-st
description: |
  All 32 lanes pass the same address and stride. The matrix is M by N, and the shape must be the one that computed it.
generic: true
effect: memory
header: alone
modifiers:
  order: row col
  space: generic global shared
let:
  reg: {type=f16: f16x2, else: <type>}
  alignment: = min(shape.m * shape.n * bits(type) / 256, 16)  # as for `wmma.load`
  dense: {order=row: = shape.n, else: = shape.m}
operands:
  addr: <space> <type>* -- The first element.
  values: <reg>[shape.m * shape.n * bits(type) / bits(reg) / 32] -- This lane's part of the matrix.
  stride: u32 -- The elements from one row to the next, or from one column to the next for `.col`. Without it they are dense.
expects:
  - whole_warp
  - not in_local(addr) if space=generic
  - addr % number(alignment) == 0
  - stride % (8 * number(alignment) // bits(type)) == 0
  - stride == 0 or stride >= number(dense)  # as for `wmma.load`
requires:
  always: sm_70 ptx 6.3
  type=s32: sm_72
  shape=m8n8k32|m8n8k128: sm_75
  shape=m16n16k8|m8n8k4: sm_80 ptx 7.0
variants:
  - syntax: wmma.store.d.sync.aligned.<order>.<shape>.<space>.<type> [addr], values{, stride}
    modifiers: {shape: m16n16k16 m8n32k16 m32n8k16, type: f16 f32 s32}
  - syntax: wmma.store.d.sync.aligned.<order>.<shape>.<space>.<type> [addr], values{, stride}
    modifiers: {shape: m16n16k8 m8n8k4 m8n8k32 m8n8k128}
    let:
      type: {shape=m16n16k8: f32, shape=m8n8k4: f64, else: s32}
exceptions:
  - ptxas: allows-excluded
    if: type=f32 and shape=m8n8k32|m8n8k128
    reason: ptxas takes `.f32` for the shapes whose accumulators are integers, though nothing can multiply into it.
pitfalls:
  - Every row, or column for `.col`, must be aligned to the size of `values`. That binds the stride as well as the address.
  - The stride counts elements, not bytes, and must be at least a dense row or column.
example: |
  __device__ void store(float* tile, const float (&d)[8], unsigned stride) {
    ptxgen::wmma_store_d_row_m16n16k16(ptxgen::space_global, tile, d, stride);
  }
