# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: clusterlaunchcontrol.query_cancel
summary: Tells whether a request of `clusterlaunchcontrol.try_cancel` succeeded.
manual: parallel-synchronization-and-communication-instructions-clusterlaunchcontrol-query-cancel
effect: pure
requires: sm_100 ptx 8.6
operands:
  canceled: out pred -- Whether a cluster was canceled.
  index: out b32 -- That block's index along the axis.
  indexes: out b32[4] -- That block's x, y and z, then an unspecified value.
  answer: b128 -- The answer, loaded from shared memory.
variants:
  - syntax: clusterlaunchcontrol.query_cancel.is_canceled.pred.b128 canceled, answer
    call: clusterlaunchcontrol_query_cancel_is_canceled(answer)
  - syntax: clusterlaunchcontrol.query_cancel.get_first_ctaid.v4.b32.b128 indexes, answer
    summary: Gives the index of the canceled cluster's first block.
    call: clusterlaunchcontrol_query_cancel_get_first_ctaid(indexes, answer)
  - syntax: clusterlaunchcontrol.query_cancel.get_first_ctaid::<axis>.b32.b128 index, answer
    summary: Gives one coordinate of the canceled cluster's first block.
    modifiers: {axis: x y z}
    call: clusterlaunchcontrol_query_cancel_get_first_ctaid_<axis>(answer)
pitfalls:
  - The index is undefined unless the request succeeded.
example: |
  __device__ int next_tile(uint4 answer) {
    if (!ptxgen::clusterlaunchcontrol_query_cancel_is_canceled(answer)) return -1;
    return ptxgen::clusterlaunchcontrol_query_cancel_get_first_ctaid_x<int>(answer);
  }
