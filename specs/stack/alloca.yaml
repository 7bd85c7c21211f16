# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: alloca
summary: Allocates local memory on the calling function's stack, until it returns or calls `stackrestore`.
manual: stack-manipulation-instructions-alloca
description: |
  The C library defines `alloca` as a macro, so the calls carry their type. They give an address in the local space,
  which `cvta(space_local, address)` turns into a pointer.
effect: memory
requires: sm_52 ptx 7.3
modifiers:
  type: u32 u64
operands:
  address: out <type> -- The memory's local address.
  size: <type> -- How many bytes.
  alignment: imm 1|2|4|8|16|32|64|128|256|512|1024|2048|4096|8192|16384|32768|65536|131072|262144|524288|1048576|2097152|4194304|8388608
    = 8 -- In bytes; the memory is aligned to at least 8.
variants:
  - syntax: alloca.<type> address, size, alignment
    call: alloca_<type>(...)
pitfalls:
  - The compiler cannot size the stack for it. Raise `cudaLimitStackSize`, since nothing reports an overflow.
  - Where the compiler inlines the calling function, the memory lasts as long as the outer one. In a loop, free it with
    `stackrestore`.
example: |
  __device__ __forceinline__ unsigned long long scratch(unsigned long long bytes) {
    return ptxgen::alloca_u64<16>(bytes);
  }
