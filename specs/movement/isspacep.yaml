# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: isspacep
summary: Tells whether a pointer points into a state space.
manual: data-movement-and-conversion-instructions-isspacep
effect: pure
modifiers:
  space: global shared shared::cluster local const param
operands:
  inside: out pred -- Whether it does.
  addr: generic const void* -- The pointer.
requires:
  space=param: sm_70 ptx 7.7
variants:
  - syntax: isspacep.<space> inside, addr
pitfalls:
  - The spaces nest. A kernel parameter is also global, and the block's shared memory is also the cluster's.
example: |
  __device__ bool is_shared(const void* pointer) {
    return ptxgen::isspacep(ptxgen::space_shared, pointer);
  }
