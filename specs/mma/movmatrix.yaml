# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: movmatrix
summary: Transposes an 8 by 8 matrix of 16-bit values that a warp holds in registers.
manual: warp-level-matrix-instructions-movmatrix
description: |
  Lane `l` holds columns `l % 4 * 2` and the next of row `l / 4`, before and after. All 32 lanes take part.
effect: collective
requires: sm_75 ptx 7.8
operands:
  d: out b32 -- This lane's two elements of the transpose.
  a: b32 -- This lane's two elements of the matrix.
variants:
  - syntax: movmatrix.sync.aligned.m8n8.trans.b16 d, a
example: |
  __device__ unsigned transpose(unsigned pair) {
    return ptxgen::movmatrix_m8n8_trans(pair);
  }
