"""Message passing: a reader that sees the flag must see the data that was written before it.

A run of `verify` shows the value that an ordered access gives, and not its ordering. These tests show the ordering, as
far as a test can. Each has a control, the same kernel with relaxed accesses. Where the control never reads stale data
either, the test could not have failed on this hardware. A third kernel leaves out only the release. `--gpu-results`
records the stale reads of all three.
"""

import numpy as np
import pytest

PAIRS, ROUNDS = 32, 200

# Each lane of a writing warp passes messages to the same lane of a reading warp. Before a round, the reader pulls the
# old data into its cache, and only then lets the writer start.
SOURCE = """
#include <ptxgen/atom.cuh>
#include <ptxgen/fence.cuh>
#include <ptxgen/ld.cuh>
#include <ptxgen/red.cuh>
#include <ptxgen/st.cuh>
using namespace ptxgen;

struct Mailbox { alignas(128) unsigned data; alignas(128) unsigned flag; alignas(128) unsigned go; };
constexpr int PATIENCE = 1 << 18;

extern "C" __global__ void %(cluster)s run(Mailbox* boxes, unsigned* seen, unsigned* stale) {
  constexpr auto scope = scope_%(scope)s;
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x, warp = thread / 32;
  Mailbox& box = boxes[warp / 2 * 32 + thread %% 32];
  unsigned* flag = &box.flag;
  for (unsigned round = 1; round <= %(rounds)d; ++round) {
    int tries = 0;
    if (warp %% 2 == 0) {
      while (ld(sem_relaxed, scope, space_global, &box.go) != round) if (++tries == PATIENCE) return;
      st(space_global, &box.data, round);
      %(publish)s;
    } else {
      const unsigned old = ld(space_global, &box.data);
      st(sem_relaxed, scope, space_global, &box.go, old < round ? round : 0u);
      while (%(poll)s != round) if (++tries == PATIENCE) return;
      %(after)s;
      const bool fresh = ld(space_global, &box.data) == round;
      seen[thread] += 1;
      stale[thread] += !fresh;
    }
  }
}
"""

STORE, LOAD = "st(sem_%s, scope, space_global, flag, round)", "ld(sem_%s, scope, space_global, flag)"
EXCHANGE, PEEK = "atom(sem_%s, scope, space_global, op_exch, flag, round)", "atom(sem_%s, scope, op_add, flag, 0u)"
# How the writer publishes, how the reader polls, and the ordering of each.
WAYS = {
    "st.release, ld.acquire": (STORE, "release", LOAD, "acquire"),
    "red.release, ld.acquire": ("red(sem_%s, scope, space_global, op_add, flag, 1u)", "release", LOAD, "acquire"),
    "atom.release, atom.acquire": (EXCHANGE, "release", PEEK, "acquire"),
    "atom.acq_rel": (EXCHANGE, "acq_rel", PEEK, "acq_rel"),
    "fence.acq_rel": (STORE, "fence(sem_acq_rel, scope)", LOAD, "fence(sem_acq_rel, scope)"),
    "fence.sc": (STORE, "fence(sem_sc, scope)", LOAD, "fence(sem_sc, scope)"),
}


def source(scope, publish, release, poll, acquire):
    """An ordering is a modifier of the access, or a fence beside a relaxed access."""
    fenced_writer, fenced_reader = "(" in release, "(" in acquire
    return SOURCE % {
        "scope": scope,
        "cluster": "__cluster_dims__(2, 1, 1)" if scope == "cluster" else "",
        "rounds": ROUNDS,
        "publish": f"{release}; {publish % 'relaxed'}" if fenced_writer else publish % release,
        "poll": poll % ("relaxed" if fenced_reader else acquire),
        "after": acquire if fenced_reader else "",
    }


def stale_reads(module, scope):
    """For the scope of a block, both warps are in one block. Otherwise each has its own."""
    seen, stale = np.zeros((2, PAIRS * 64), np.uint32)
    shape = {"grid": PAIRS, "block": 64} if scope == "cta" else {"grid": 2 * PAIRS, "block": 32}
    module.launch("run", np.zeros((PAIRS * 32, 96), np.uint32), seen, stale, **shape)
    assert seen.sum() == PAIRS * 32 * ROUNDS, "some messages never arrived"
    return int(stale.sum())


@pytest.mark.executes("fence")
@pytest.mark.parametrize("scope", ["cta", "cluster", "gpu", "sys"])
@pytest.mark.parametrize("way", WAYS)
def test_message_passing(gpu, way, scope):
    publish, release, poll, acquire = WAYS[way]
    orderings = {"ordered": (release, acquire), "control": ("relaxed", "relaxed"), "no release": ("relaxed", acquire)}
    modules = {name: gpu.compile(source(scope, publish, pair[0], poll, pair[1])) for name, pair in orderings.items()}
    stale = {name: stale_reads(module, scope) for name, module in modules.items()}
    gpu.record["litmus"] = {"way": way, "scope": scope, "messages": PAIRS * 32 * ROUNDS, "stale": stale}
    assert stale["ordered"] == 0
    if scope != "cta":  # the warps of a block share one cache
        assert stale["control"] > 0, "the control read nothing stale, so this test shows nothing"
