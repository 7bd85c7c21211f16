# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: ldmatrix
summary: Loads one, two or four small matrices from shared memory into a warp's registers, laid out for `mma`.
manual: warp-level-matrix-instructions-ldmatrix
description: |
  Each lane names one row, which has 16 bytes, or 8 with `.s4`. With 8 rows to a matrix, lanes 0 to 7 name the rows of
  the first, lanes 8 to 15 those of the second, and so on. The length of `d` gives the number of matrices; one of 16 by
  16 takes two registers.
generic: true
effect: memory
modifiers:
  num: x1 x2 x4
  space: shared generic
  packed: b6x16_p32 b4x16_p64
let:
  all_lanes: {num=x4 or m16n16 and num=x2: all_lanes}  # whether every lane names a row
  row_bytes: {s4: 8, else: 16}
operands:
  d: out b32[num] -- This lane's part of each matrix.
  row: <space> const void* -- The row that this lane names, aligned to 16 bytes, or to 8 with `.s4`.
expects:
  - whole_warp
  - row % number(row_bytes) == 0 if all_lanes
  - in_shared(row) if all_lanes
  - row % number(row_bytes) == 0 or laneid >= 8 * count(d) if not all_lanes
  - in_shared(row) or laneid >= 8 * count(d) if not all_lanes
  - row % 16 == 0 or sm > 75 if m8n8 and num=x1|x2  # sm_75 needs a valid address from every lane
  - in_shared(row) or sm > 75 if m8n8 and num=x1|x2
requires:
  always: sm_75 ptx 6.5
  m16n16 or packed: blackwell
  s4: sm_90a sm_100f sm_110f sm_120f ptx 9.4
rules:
  m16n16: num=x1|x2
layouts:
  d: {m16n16: matrix_m16n16_trans, m8n16: matrix_m8n16, trans: matrix_m8n8_trans, else: matrix_m8n8}
variants:
  - syntax: ldmatrix.sync.aligned.m8n8.<num>{.trans}.<space>.b16 d, [row]
  - syntax: ldmatrix.sync.aligned.m16n16.<num>.trans.<space>.<format> d, [row]
    summary: Loads and transposes 16 by 16 matrices of bytes, or of 6-bit or 4-bit values that it pads to bytes.
    modifiers: {format: b8 b8x16.b6x16_p32 b8x16.b4x16_p64}
    operands:
      d: out b32[num * 2] -- This lane's part of each matrix.
  - syntax: ldmatrix.sync.aligned.m8n16.<num>.<space>.b8x16.<packed> d, [row]
    summary: Loads 8 by 16 matrices of 6-bit or 4-bit values, and pads each value to a byte.
  - syntax: ldmatrix.sync.aligned.m8n16.<num>.<space>.s8.s4 d, [row]
    summary: Loads 8 by 16 matrices of signed 4-bit values, and extends each value to a byte.
timing: {if: space=shared}
pitfalls:
  - The address is a row for the whole warp, not the data that this lane receives.
  - On sm_75, lanes whose row is not needed must still pass a valid address.
  - Rows that lie a multiple of 128 bytes apart share their banks. Pad or swizzle them.
example: |
  #include <ptxgen/mma.cuh>

  // A warp adds A * transpose(B) to d. A is 16 x 16 and B is 8 x 16, in bf16 in shared memory, aligned
  // to 16 bytes. Rows are padded to 24 elements, which avoids bank conflicts.
  __device__ void multiply_add(float (&d)[4], const unsigned short (*A)[24], const unsigned short (*B)[24]) {
    using namespace ptxgen;
    const unsigned lane = threadIdx.x % 32;
    unsigned a[4], b[2];  // the lengths select .x4 and .x2
    // Lanes 0 to 7 give the rows of the first 8 x 8 matrix, lanes 8 to 15 those of the second, and so on.
    ldmatrix_m8n8(space_shared, a, &A[lane % 16][lane / 16 * 8]);
    ldmatrix_m8n8(space_shared, b, &B[lane % 8][lane / 8 % 2 * 8]);
    mma_m16n8k16_row_col_f32_bf16_bf16_f32(d, a, b, d);
  }
