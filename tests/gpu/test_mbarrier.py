"""Barriers in shared memory: their counting, step by step, and kernels that rely on it."""

from dataclasses import dataclass

import numpy as np
import pytest

from tests.gpu import clusters

HEADERS = """
    mbarrier_arrive_drop mbarrier_complete_tx mbarrier_expect_tx mbarrier_inval mbarrier_pending_count
    mbarrier_try_wait setmaxnreg
"""

# Each line ends a phase with its last step, and with no earlier one.
PHASES = """
    init 4, arrive, arrive 2, arrive
    expect_tx 64, arrive 4, complete_tx 48, complete_tx 16
    arrive_expect_tx 32, arrive_no_complete 2, complete_tx 32, arrive
    arrive_drop, arrive_drop_no_complete 1, arrive_drop_expect_tx 8, arrive, complete_tx 8
    arrive
    init 1048575, arrive_no_complete 1, arrive_drop 1048572, arrive 2
    arrive_no_complete 1, arrive, arrive
"""
STEPS = [(*step.split(), "")[:2] for line in PHASES.strip().splitlines() for step in line.split(",")]


@dataclass
class Model:
    expected: int
    pending: int
    bytes: int = 0
    phase: int = 0

    def step(self, name, amount):
        if name.endswith("_tx"):
            self.bytes += -amount if name == "complete_tx" else amount
        arrivals = 0 if not name.startswith("arrive") else 1 if name.endswith("_tx") else amount
        self.pending -= arrivals
        self.expected -= arrivals if "drop" in name else 0
        if self.pending == self.bytes == 0:
            self.phase, self.pending = self.phase + 1, self.expected


def tags(*names):
    return "".join(f"{name}, " for name in names if name)


def statement(name, amount, sem, scope, space):
    """Block 0 owns the barrier. With `space_cluster`, block 1 takes the steps that another block may take."""
    last = f", {amount}" if amount else ""
    own = "space_generic" if space == "space_generic" else ""
    if name == "init":
        reset = f"if (live) mbarrier_inval({tags(own)}&bar); live = true;"
        return f"if (rank() == 0) {{ {reset} mbarrier_init({tags(own)}&bar{last}); }}"
    if name.endswith("no_complete"):
        given = tags(sem and "sem_release, scope_cta", own or (sem and "space_shared"))
        call = f"state = mbarrier_{name}({given}&bar{last})"
        return f"if (rank() == 0) {{ {call}; *pending = mbarrier_pending_count(state); }}"
    given = tags(sem if name.startswith("arrive") else sem and "sem_relaxed", scope, space)
    if space == "space_cluster":
        return f"if (rank() == 1) mbarrier_{name}({given}mapa(space_cluster, &bar, 0){last});"
    return f"if (rank() == 0) {'state = ' * name.startswith('arrive')}mbarrier_{name}({given}&bar{last});"


ORDERS = [(f"sem_{sem}", f"scope_{scope}") for sem in ("release", "relaxed") for scope in ("cta", "cluster")]
SPELLINGS = [("", "", space) for space in ("", "space_generic", "space_cluster")] + [
    (*order, space) for order in ORDERS for space in ("space_shared", "space_generic", "space_cluster")
]


@pytest.mark.executes(
    *(f"mbarrier.{name}" for name in ("init", "inval", "arrive", "arrive_drop", "expect_tx", "complete_tx")),
    *("mbarrier.test_wait", "mbarrier.try_wait", "mbarrier.pending_count", "mapa", "barrier.cluster"),
)
@pytest.mark.parametrize(("sem", "scope", "space"), SPELLINGS)
def test_each_step_agrees_with_a_model(gpu, sem, scope, space):
    given = tags(sem.replace("release", "acquire"), scope, space if space == "space_generic" else "")
    waits = [("test_wait", ""), ("try_wait", ""), ("try_wait", ", 1000")]
    looks = [f"mbarrier_{wait}_parity({given}bar, {parity}{limit})" for parity in (0, 1) for wait, limit in waits]
    looks += [f"has_state && mbarrier_{wait}({given}bar, state{limit})" for wait, limit in waits]

    lines, expected, counts, model, state = [], [], [], None, None
    for name, amount in STEPS:
        before = model.pending if name.endswith("no_complete") else 0
        if name == "init":
            model, state = Model(int(amount), int(amount)), None
        else:
            if name.startswith("arrive") and (space != "space_cluster" or before):
                state = model.phase
            model.step(name, int(amount or 1))
        usable = state is not None and model.phase - state <= 1
        odd = model.phase % 2 == 1
        expected.append([odd] * 3 + [not odd] * 3 + [usable and model.phase > state] * 3)
        counts.append(before)
        lines.append(f"{statement(name, amount, sem, scope, space)} look(&bar, state, {int(usable)}, seen);")

    kernel = f"""
        __device__ __noinline__ void look(u64* bar, u64 state, bool has_state, bool* seen) {{
          meet();
          if (rank() == 0) {{ {" ".join(f"seen[{n}] = {look};" for n, look in enumerate(looks))} }}
          meet();
        }}
        PAIR steps(bool* seen, u32* pending) {{
          __shared__ u64 bar;
          u64 state = 0;
          bool live = false;
          {f" seen += {len(looks)}; ++pending; ".join(lines)}
        }}
    """
    seen, pending = np.zeros((len(STEPS), len(looks)), bool), np.zeros(len(STEPS), np.uint32)
    gpu.compile(clusters.source(HEADERS, kernel)).launch("steps", seen, pending, grid=2, block=1)
    assert list(zip(STEPS, seen.tolist(), strict=True)) == list(zip(STEPS, expected, strict=True))
    assert pending.tolist() == counts


@pytest.mark.executes("mbarrier.arrive", "mbarrier.arrive_drop", "mbarrier.try_wait")
@pytest.mark.parametrize("given", ["", "sem_acquire, scope_cta, ", "sem_acquire, scope_cluster, "])
def test_the_remaining_threads_go_on_after_others_drop_out(gpu, given):
    kernel = f"""
        extern "C" __global__ void rounds(u32* sums) {{
          __shared__ u64 bar;
          __shared__ u32 votes[8];
          if (threadIdx.x == 0) mbarrier_init(&bar, blockDim.x);
          if (threadIdx.x < 8) votes[threadIdx.x] = 0;
          __syncthreads();
          for (u32 round = 0;; ++round) {{
            atomicAdd(&votes[round], threadIdx.x);
            if (round == threadIdx.x / 32) {{
              if (round == 7) mbarrier_arrive(&bar); else mbarrier_arrive_drop(&bar);
              return;
            }}
            mbarrier_wait({given}&bar, mbarrier_arrive(&bar));
            sums[threadIdx.x * 8 + round] = votes[round];
          }}
        }}
    """
    sums = np.zeros((256, 8), np.uint32)
    gpu.compile(clusters.source(HEADERS, kernel)).launch("rounds", sums, block=256)
    expected = [[sum(range(32 * n, 256)) if n < thread // 32 else 0 for n in range(8)] for thread in range(256)]
    np.testing.assert_array_equal(sums, expected)


@pytest.mark.executes("mbarrier.arrive", "mbarrier.try_wait", "setmaxnreg")
@pytest.mark.parametrize("given", ["", "sem_acquire, scope_cta, ", "sem_acquire, scope_cluster, "])
def test_a_warp_specialised_pipeline_delivers_every_tile_in_order(gpu, given):
    kernel = f"""
        extern "C" __global__ void __launch_bounds__(384, 1) pipeline(const u32* tiles, u32 count, u32* digests) {{
          __shared__ u64 full[3], empty[3];
          __shared__ u32 stages[3][128];
          if (threadIdx.x < 3) {{
            mbarrier_init(&full[threadIdx.x], 128);
            mbarrier_init(&empty[threadIdx.x], 256);
          }}
          __syncthreads();
          if (threadIdx.x < 128) {{
            setmaxnreg_dec<40>();
            for (u32 n = 0; n < count; ++n) {{
              mbarrier_wait_parity({given}&empty[n % 3], n / 3 % 2 ^ 1);
              stages[n % 3][threadIdx.x] = tiles[n * 128 + threadIdx.x];
              mbarrier_arrive(to_shared(full) + n % 3);
            }}
          }} else {{
            setmaxnreg_inc<232>();
            u32 digest = 0;
            for (u32 n = 0; n < count; ++n) {{
              mbarrier_wait_parity({given}&full[n % 3], n / 3 % 2);
              digest = digest * 31 + stages[n % 3][127 - threadIdx.x % 128];
              mbarrier_arrive(&empty[n % 3]);
            }}
            digests[threadIdx.x - 128] = digest;
          }}
        }}
    """
    tiles, digests = np.random.default_rng(0).integers(0, 2**32, (100, 128), np.uint32), np.zeros(256, np.uint32)
    gpu.compile(clusters.source(HEADERS, kernel)).launch("pipeline", tiles, np.uint32(len(tiles)), digests, block=384)
    expected = np.zeros(128, np.uint32)
    for tile in tiles:
        expected = expected * np.uint32(31) + tile[::-1]
    np.testing.assert_array_equal(digests, np.tile(expected, 2))
