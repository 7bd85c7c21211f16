"""barrier.cluster orders what each block writes for its neighbour, round after round."""

import numpy as np
import pytest

KERNEL = """
#include <ptxgen/ptx.cuh>
using namespace ptxgen;
extern "C" __global__ void __cluster_dims__(4) run(unsigned* out) {
  __shared__ unsigned cells[64];
  const unsigned next = (blockIdx.x + 1) %% 4;
  const auto synchronise = [] { %s; %s; };
  unsigned value = blockIdx.x * 64 + threadIdx.x;
  synchronise();
  for (int round = 0; round < 9; ++round) {
    nanosleep(2000 * ((blockIdx.x + round) %% 4)); // without the barrier, a fast block would read too early
    if (round %% 2) *mapa(&cells[threadIdx.x], next) = value + 1000;
    else st(space_cluster, mapa(space_cluster, &cells[threadIdx.x], next), value + 1000);
    synchronise();
    value = cells[threadIdx.x];
    synchronise();
  }
  out[blockIdx.x * 64 + threadIdx.x] = value;
}"""


@pytest.mark.executes("barrier.cluster", "mapa")
@pytest.mark.parametrize("aligned", ["", "_aligned"])
@pytest.mark.parametrize(("arrive", "wait"), [("", ""), ("sem_release", "sem_acquire"), ("sem_relaxed", "")])
def test_values_travel_round_the_cluster(gpu, aligned, arrive, wait):
    release = "fence(sem_acq_rel, scope_cluster); " * (arrive == "sem_relaxed")
    calls = (f"{release}barrier_cluster_arrive{aligned}({arrive})", f"barrier_cluster_wait{aligned}({wait})")
    gpu.compile(KERNEL % calls).launch("run", out := np.zeros(256, np.uint32), grid=4, block=64)
    np.testing.assert_array_equal(out, np.roll(np.arange(256), 9 * 64) + 9000)
