"""Fences through message passing, the block's barriers, and the ends of threads and grids."""

import numpy as np
import pytest

ROUNDS = 200

# A writer and a reader take turns. The reader's weak loads leave each round's message in its L1, so only the acquiring
# side of the protocol lets it see the next.
MESSAGES = """
#include <ptxgen/atom.cuh>
#include <ptxgen/barrier_cluster.cuh>
#include <ptxgen/fence.cuh>
#include <ptxgen/ld.cuh>
#include <ptxgen/mapa.cuh>
#include <ptxgen/membar.cuh>
#include <ptxgen/nanosleep.cuh>
#include <ptxgen/red.cuh>
#include <ptxgen/st.cuh>
using namespace ptxgen;
struct Channel { int message[8][32], sent[32], taken[32]; };
__device__ void meet() { barrier_cluster_arrive(); barrier_cluster_wait(); }

template <class Scope>
__device__ void talk(Scope scope, Channel* channel, bool writer, int rounds, int* sums) {
  auto send = [=](int* flag, int round) { %(send)s; };
  auto receive = [=](int* flag, int round) {
    for (int tries = 0; tries < 20000 && %(poll)s != round; ++tries) nanosleep(20);
    %(acquire)s;
  };
  for (int round = 1; round <= rounds; ++round) {
    if (writer) {
      for (int n = 0; n < 8; ++n) st(channel->message[n], round * (n + 1));
      send(channel->sent, round);
      receive(channel->taken, round);
    } else {
      receive(channel->sent, round);
      for (int n = 0; n < 8; ++n) sums[round - 1] += ld(channel->message[n]);
      send(channel->taken, round);
    }
  }
}

extern "C" __global__ void %(attribute)s run(Channel* channels, int rounds, int* sums) {
  __shared__ Channel shared;
  shared.sent[0] = shared.taken[0] = 0;
  meet();
  const int party = (blockIdx.x * blockDim.x + threadIdx.x) / 32, pair = party / 2;
  if (threadIdx.x %% 32 == 0) talk(scope_%(scope)s, %(channel)s, party %% 2 == 0, rounds, sums + pair * rounds);
  meet();
}
"""
RELAXED_STORE, RELAXED_LOAD = "st(sem_relaxed, scope, flag, round)", "ld(sem_relaxed, scope, flag)"


def fenced(release, acquire=None):
    return {"send": f"{release}; {RELAXED_STORE}", "poll": RELAXED_LOAD, "acquire": acquire or release}


PROTOCOLS = {
    "default": fenced("fence(scope)"),
    "sc": fenced("fence(sem_sc, scope)"),
    "acq_rel": fenced("fence(sem_acq_rel, scope)"),
    "one_way": fenced("fence(sem_release, scope)", "fence(sem_acquire, scope)"),
    "ld_st": {"send": "st(sem_release, scope, flag, round)", "poll": "ld(sem_acquire, scope, flag)", "acquire": ""},
    "atomics": {
        "send": "red(sem_release, scope, op_add, flag, 1)",
        "poll": "atom(sem_acquire, scope, op_or_op, flag, 0)",
        "acquire": "",
    },
}


def pass_messages(gpu, scope, protocol, channel="channels + pair"):
    pairs, attribute = 8, "__cluster_dims__(2, 1, 1)" * (scope == "cluster")
    module = gpu.compile(MESSAGES % {"scope": scope, "attribute": attribute, "channel": channel, **protocol})
    sums, block = np.zeros((pairs, ROUNDS), np.int32), 64 if scope == "cta" else 32
    channels = np.zeros((pairs, 10, 32), np.int32)
    module.launch("run", channels, np.int32(ROUNDS), sums, grid=pairs * 64 // block, block=block)
    np.testing.assert_array_equal(sums, [36 * np.arange(1, ROUNDS + 1)] * pairs)


@pytest.mark.executes("fence", "ld", "st", "atom", "red", "nanosleep")
@pytest.mark.parametrize("scope", ["cta", "cluster", "gpu", "sys"])
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_messages_arrive(gpu, protocol, scope):
    pass_messages(gpu, scope, PROTOCOLS[protocol])


@pytest.mark.executes("membar")
@pytest.mark.parametrize(("scope", "level"), [("cta", "cta"), ("gpu", "gl"), ("sys", "sys")])
def test_messages_arrive_through_membar(gpu, scope, level):
    pass_messages(gpu, scope, fenced(f"membar_{level}()"))


@pytest.mark.executes("fence")
def test_messages_arrive_through_the_writers_shared_memory(gpu):
    restricted = fenced(
        "if (writer) fence_sync_restrict(sem_release, space_shared, scope); else fence(scope)",
        "fence_sync_restrict(sem_acquire, space_cluster, scope)",
    )
    pass_messages(gpu, "cluster", restricted, "mapa(&shared, 0)")


BARRIERS = [("bar", ""), ("barrier", ""), ("barrier", "_aligned")]


@pytest.mark.executes("bar", "barrier")
@pytest.mark.parametrize(("name", "aligned"), BARRIERS)
def test_named_barriers_hand_values_over(gpu, name, aligned):
    """Two pairs of warps work at their own pace, each pair on two barriers of its own."""
    module = gpu.compile(f"""
        #include <ptxgen/{name}.cuh>
        #include <ptxgen/nanosleep.cuh>
        using namespace ptxgen;
        extern "C" __global__ void run(int (*out)[2][32], int* last) {{
          __shared__ int box[2][32];
          const int lane = threadIdx.x % 32, pair = threadIdx.x / 64, full = 1 + 14 * pair, empty = 2 + pair;
          for (int round = 0; round < 16; ++round) {{
            if (threadIdx.x % 64 < 32) {{
              nanosleep(500 * (pair + round % 3));
              box[pair][lane] = 1000 * round + 100 * pair + lane;
              {name}_arrive{aligned}(full, 64);
              {name}_sync{aligned}(empty, 64);
            }} else {{
              {name}_sync{aligned}(full, 64);
              out[round][pair][lane] = box[pair][31 - lane];
              {name}_arrive{aligned}(empty, 64);
            }}
          }}
          {name}_sync{aligned}(0);
          last[threadIdx.x] = box[1 - pair][lane];
        }}""")
    out, last = np.zeros((16, 2, 32), np.int32), np.zeros((2, 2, 32), np.int32)
    module.launch("run", out, last, block=128)
    round_, pair, lane = np.indices(out.shape)
    np.testing.assert_array_equal(out, 1000 * round_ + 100 * pair + 31 - lane)
    pair, _, lane = np.indices(last.shape)
    np.testing.assert_array_equal(last, 15000 + 100 * (1 - pair) + lane)


@pytest.mark.executes("bar", "barrier")
@pytest.mark.parametrize(("name", "aligned"), BARRIERS)
def test_barriers_reduce_votes(gpu, name, aligned):
    module = gpu.compile(f"""
        #include <ptxgen/{name}.cuh>
        using namespace ptxgen;
        extern "C" __global__ void run(const bool* votes, unsigned (*out)[2][3]) {{
          const int i = blockIdx.x * 192 + threadIdx.x, half = 1 + threadIdx.x / 96;
          out[i][0][0] = {name}_red_popc{aligned}(0, votes[i]);
          out[i][0][1] = {name}_red_and{aligned}(0, votes[i]);
          out[i][0][2] = {name}_red_or{aligned}(0, votes[i]);
          out[i][1][0] = {name}_red_popc{aligned}(half, 96, votes[i]);
          out[i][1][1] = {name}_red{aligned}(op_and_op, half, 96, votes[i]);
          out[i][1][2] = {name}_red{aligned}(op_or_op, half, 96, votes[i]);
        }}""")
    thread = np.arange(192)
    votes = np.array([thread < 0, thread >= 0, thread == 100, thread != 5, thread < 96, thread % 3 == 1])
    out = np.zeros((*votes.shape, 2, 3), np.uint32)
    module.launch("run", votes, out, grid=len(votes), block=192)
    for n, size in enumerate((192, 96)):
        groups = votes.reshape(-1, size)
        expected = np.stack([groups.sum(1), groups.all(1), groups.any(1)], 1)
        np.testing.assert_array_equal(out[:, :, n].reshape(-1, 3), expected.repeat(size, 0))


@pytest.mark.executes("barrier", "bar.warp.sync", "exit")
def test_divergent_threads_meet_and_exited_ones_are_not_awaited(gpu):
    module = gpu.compile("""
        #include <ptxgen/bar_warp_sync.cuh>
        #include <ptxgen/barrier.cuh>
        #include <ptxgen/exit.cuh>
        #include <ptxgen/nanosleep.cuh>
        extern "C" __global__ void run(int (*out)[2]) {
          __shared__ int box[2][96];
          const int i = threadIdx.x;
          if (i >= 64) ptxgen::exit();
          if (i % 2) {
            ptxgen::nanosleep(2000);
            box[0][i] = 100 + i;
            ptxgen::bar_warp_sync(3u << (i & 30));
            out[i][0] = box[0][i - 1];
            box[1][i] = 300 + i;
            ptxgen::barrier_sync(0);
          } else {
            box[0][i] = 200 + i;
            ptxgen::bar_warp_sync(3u << (i & 30));
            out[i][0] = box[0][i + 1];
            box[1][i] = 400 + i;
            ptxgen::barrier_sync(0);
          }
          out[i][1] = box[1][i ^ 33];
        }""")
    out = np.full((96, 2), -1, np.int32)
    module.launch("run", out, block=96)
    expected = [[100 + 100 * (i % 2) + (i ^ 1), 300 + 100 * (i % 2) + (i ^ 33)] for i in range(64)]
    assert out.tolist() == expected + [[-1, -1]] * 32


@pytest.mark.executes("griddepcontrol", "trap")
def test_a_dependent_grid_waits_and_a_trap_reaches_the_host(gpu, tmp_path):
    """A program of its own, since a trap spoils the context."""
    (source := tmp_path / "grids.cu").write_text("""
        #include <cstdio>
        #include <ptxgen/griddepcontrol.cuh>
        #include <ptxgen/nanosleep.cuh>
        #include <ptxgen/trap.cuh>
        __global__ void produce(int* cells, int value) {
          ptxgen::griddepcontrol_launch_dependents();
          for (int n = 0; n < 20; ++n) ptxgen::nanosleep(1000000);
          cells[0] = value;
        }
        __global__ void consume(int* cells) {
          ptxgen::griddepcontrol_wait();
          cells[1] += cells[0];
        }
        __global__ void require(bool holds) { if (!holds) ptxgen::trap(); }

        int main() {
          int *cells, sum = 0;
          cudaMalloc(&cells, 8);
          cudaMemset(cells, 0, 8);
          cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization};
          early.val.programmaticStreamSerializationAllowed = 1;
          const cudaLaunchConfig_t config{1, 1, 0, nullptr, &early, 1};
          for (int value : {1, 10, 100}) {
            produce<<<1, 1>>>(cells, value);
            cudaLaunchKernelEx(&config, consume, cells);
          }
          cudaMemcpy(&sum, cells + 1, 4, cudaMemcpyDeviceToHost);
          printf("%d", sum);
          for (bool holds : {true, false}) {
            require<<<1, 1>>>(holds);
            printf(" %s", cudaGetErrorName(cudaDeviceSynchronize()));
          }
        }""")
    assert gpu.run_program(source, tmp_path).split() == ["111", "cudaSuccess", "cudaErrorLaunchFailure"]
