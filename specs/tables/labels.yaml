# yaml-language-server: $schema=../../generated/schema/table.json
format: 1

# Types that say what a number or a bool means, for operands that are easily taken for something else.
labels:
  copy_bytes:
    summary: Reads only this many bytes, and writes zeros for the rest.
    holds: i32
    exclusive: true
  zero_if:
    summary: If the condition holds, writes zeros and reads nothing.
    holds: pred
    exclusive: true
    opposite: {name: copy_if, summary: "Copies if the condition holds. Otherwise it writes zeros and reads nothing."}
    deprecated:
      types: pred
      error: true
      say: A bare bool means "do not copy" here. Write zero_if(condition) to keep that, or copy_if(in_bounds) to copy.
  mbarrier_state:
    summary: What an arrival on a barrier returned, which names the phase of that arrival.
    holds: u64
    deprecated:
      types: pred i16 i32
      error: true
      say: This takes the 64-bit state that mbarrier_arrive returned. For a parity, call the function that ends in _parity.
  mbarrier_parity:
    summary: Names a phase of a barrier by its parity, which is 0 for the first phase and then alternates.
    holds: u32
    deprecated:
      types: i64
      error: true
      say: This takes a parity, not the state that mbarrier_arrive returned. If it is one, write mbarrier_parity(value).
  multicast_mask:
    summary: Has a bit for the rank of each block of the cluster that a copy goes to.
    holds: u16
    deprecated:
      types: i64
      error: true
      say: This is a mask of blocks. For a cache policy, call the function with L2_cache_hint in its name.
        If it is a mask, write multicast_mask(value).
  cache_policy:
    summary: An eviction policy for L2, as `createpolicy` makes it.
    holds: u64
    deprecated:
      types: pred i16 i32
      error: true
      say: This takes a 64-bit cache policy; a byte count, a condition or a mask comes before it.
        If it is a policy, write cache_policy(value).
  member_mask:
    summary: Has a bit for each lane of the warp that takes part.
    holds: u32
    deprecated:
      types: pred f32
      error: true
      say: This is the mask of lanes, which comes last here and first in CUDA's intrinsics.
        If it is the mask, write member_mask(value).
  source_lane:
    summary: The lane that a shuffle reads, or its distance from the caller's.
    holds: u32
    deprecated:
      types: f32
      error: true
      say: This is the source lane. The value comes first here and the mask of lanes last, unlike in __shfl_sync.
