"""Loads and stores of every width in every state space, with each ordering and a spread of cache hints."""

import itertools

import numpy as np
import pytest

BLOCKS, THREADS, SLOT = 2, 32, 32
SIZES = {"unsigned char": 1, "short": 2, "float": 4, "double": 8, "uint4": 16}
SHAPES = [(name, count) for name, size in SIZES.items() for count in (1, 2, 4) if size * count <= 16]
SCOPES = ["scope_cta", "scope_cluster", "scope_gpu", "scope_sys"]
EVICTIONS = ["L1_evict_normal", "L1_evict_unchanged", "L1_evict_first", "L1_evict_last", "L1_no_allocate"]

# Where a thread's slot is, and the pointer through which the wrappers reach it. In the cluster that is the other
# block's slot.
PLACES = {
    "": ("scratch + index", "own"),
    "space_global": ("scratch + index", "own"),
    "space_shared": ("shared + threadIdx.x", "own"),
    "space_cluster": ("shared + threadIdx.x", "mapa(own, blockIdx.x ^ 1)"),
    "space_local": ("&local", "own"),
}

KERNEL = """
#include <ptxgen/barrier_cluster.cuh>
#include <ptxgen/createpolicy.cuh>
#include <ptxgen/mapa.cuh>
#include <ptxgen/%(header)s.cuh>
using namespace ptxgen;
struct alignas(16) Slot { unsigned char at[32]; };
__device__ void meet() { barrier_cluster_arrive(); barrier_cluster_wait(); }
__device__ __noinline__ void copy(Slot* to, const Slot* from) { meet(); *to = *from; meet(); }

extern "C" __global__ void __cluster_dims__(2, 1, 1) run(const Slot* data, Slot* scratch, Slot* out) {
  __shared__ Slot shared[32];
  Slot local;
  const unsigned index = blockIdx.x * 32 + threadIdx.x;
  const auto policy = createpolicy_fractional_L2_evict_last_L2_evict_first(0.5f);
  Slot* own = %(own)s;
  auto* reached = %(reached)s;
  %(body)s
  meet();
}
"""


def call(function, *arguments):
    return f"{function}({', '.join(filter(None, arguments))})"


def ways(instruction, space, ordered, hints):
    """(function, leading tags, trailing arguments) for each way to access the space."""
    found = [(instruction, "", "")]
    if space != "space_local":
        found += [(instruction, "sem_volatile", "")]
        found += [(instruction, f"{sem}, {scope}", "") for sem in ("sem_relaxed", ordered) for scope in SCOPES]
    if space in ("", "space_global"):
        found += [(instruction, "", hint) for hint in hints]
        found += [(f"{instruction}_L2_cache_hint", "", "policy")]
        found += [(f"{instruction}_L2_cache_hint", f"{ordered}, scope_gpu", "policy, L1_no_allocate")]
    return found


def run(gpu, header, body, own, reached, cases):
    rng = np.random.default_rng(1)
    data = rng.integers(0, 256, (BLOCKS, THREADS, SLOT), np.uint8)
    out = np.zeros((len(cases), *data.shape), np.uint8)
    module = gpu.compile(KERNEL % {"header": header, "own": own, "reached": reached, "body": body})
    module.launch("run", data, np.zeros_like(data), out, grid=BLOCKS, block=THREADS)
    return data, out


def check_loads(gpu, header, space, cases, own, reached, fill="copy(own, data + index);"):
    """Each case loads the second value of its size from the slot."""
    body = [fill]
    for n, ((function, tags, trailing), (type_, count)) in enumerate(cases):
        address = f"(const {type_}*) reached + {count}"
        result = f"*({type_} (*)[{count}]) (out + {n * BLOCKS * THREADS} + index)"
        if count == 1:
            body.append(f"({result})[0] = {call(function, tags, space, address, trailing)};")
        else:
            body.append(call(function, tags, space, result, address, trailing) + ";")
    data, out = run(gpu, header, "\n".join(body), own, reached, cases)
    seen = data[::-1] if space == "space_cluster" else data
    for got, (way, (type_, count)) in zip(out, cases, strict=True):
        size = SIZES[type_] * count
        expected = np.zeros_like(data)
        expected[..., :size] = seen[..., size : 2 * size]
        assert np.array_equal(got, expected), (way, type_, count)


@pytest.mark.executes("ld")
@pytest.mark.parametrize("space", PLACES)
def test_ld(gpu, space):
    hints = [*EVICTIONS, "cop_ca", "cop_cg", "cop_cs", "cop_lu", "cop_cv", "L2_64B", "L2_128B", "L2_256B, cop_cg"]
    cases = list(itertools.product(ways("ld", space, "sem_acquire", hints), SHAPES))
    scalars = [(name, 1) for name in SIZES]
    if space in ("", "space_global"):
        cases += itertools.product([("ld_mmio", "sem_relaxed, scope_sys", "")], scalars)
    if space == "space_global":
        named = [("ld_L1_evict_first_L2_256B", "", ""), ("ld_L1_no_allocate_L2_cache_hint", "", "policy")]
        cases += itertools.product(named, scalars)
    check_loads(gpu, "ld", space, cases, *PLACES[space])


@pytest.mark.executes("ld.global.nc")
def test_ld_nc(gpu):
    found = [("ld_nc", "", hint) for hint in ["", *EVICTIONS, "cop_ca", "cop_cg", "cop_cs", "L1_no_allocate, L2_256B"]]
    cases = list(itertools.product([*found, ("ld_nc_L2_cache_hint", "", "policy, L2_128B")], SHAPES))
    cases += [(("ld_nc_L1_evict_last_L2_cache_hint_L2_256B", "", "policy"), (name, 1)) for name in SIZES]
    check_loads(gpu, "ld_global_nc", "space_global", cases, "scratch", "data + index", fill="")


@pytest.mark.executes("st")
@pytest.mark.parametrize("space", PLACES)
def test_st(gpu, space):
    """Each case stores the slot's first value of its size over the second, and must leave the rest alone."""
    hints = [*EVICTIONS, "cop_wb", "cop_cg", "cop_cs", "cop_wt"]
    cases = list(itertools.product(ways("st", space, "sem_release", hints), SHAPES))
    if space == "space_global":
        special = [("st_mmio", "sem_relaxed, scope_sys", ""), ("st_L1_evict_last_L2_cache_hint", "", "policy")]
        cases += itertools.product(special, [(name, 1) for name in SIZES])
    body = []
    for n, ((function, tags, trailing), (type_, count)) in enumerate(cases):
        value = f"*(const {type_}{f' (*)[{count}]' if count > 1 else '*'}) (data + index)"
        store = call(function, tags, space, f"({type_}*) reached + {count}", value, trailing)
        body.append(f"copy(own, data + index); {store}; copy(out + {n * BLOCKS * THREADS} + index, own);")
    data, out = run(gpu, "st", "\n".join(body), *PLACES[space], cases)
    writer = data[::-1] if space == "space_cluster" else data
    for got, (way, (type_, count)) in zip(out, cases, strict=True):
        size = SIZES[type_] * count
        expected = data.copy()
        expected[..., size : 2 * size] = writer[..., :size]
        assert np.array_equal(got, expected), (way, type_, count)


@pytest.mark.executes("ld", "ld.global.nc", "ldu")
def test_narrow_loads_extend_their_sign(gpu):
    module = gpu.compile("""
        #include <ptxgen/ld.cuh>
        #include <ptxgen/ld_global_nc.cuh>
        #include <ptxgen/ldu.cuh>
        using namespace ptxgen;
        extern "C" __global__ void run(const signed char* bytes, const short* shorts, int (*out)[8]) {
          const int i = blockIdx.x;
          out[i][0] = ld_s8(bytes + i);
          out[i][1] = ld_s8(sem_acquire, scope_gpu, space_global, bytes + i);
          out[i][2] = ld_nc_s8(space_global, bytes + i);
          out[i][3] = ldu_s8(space_global, bytes + i);
          out[i][4] = ld_s16(shorts + i);
          out[i][5] = ld_s16(space_global, shorts + i, cop_cg);
          out[i][6] = ld_nc_s16(space_global, shorts + i);
          out[i][7] = ldu_s16(space_global, shorts + i);
        }""")
    bytes_, shorts = np.arange(-128, 128, dtype=np.int8), np.linspace(-32768, 32767, 256).astype(np.int16)
    out = np.zeros((256, 8), np.int32)
    module.launch("run", bytes_, shorts, out, grid=256, block=1)
    np.testing.assert_array_equal(out, np.stack([bytes_] * 4 + [shorts] * 4, 1))


@pytest.mark.executes("ld", "ldu")
def test_constants_parameters_and_uniform_loads(gpu):
    words = np.random.default_rng(2).integers(0, 1 << 32, (32, 4), np.uint32)
    module = gpu.compile(f"""
        #include <ptxgen/ld.cuh>
        #include <ptxgen/ldu.cuh>
        using namespace ptxgen;
        struct alignas(16) Table {{ unsigned at[128]; }};
        __constant__ Table constants = {{{{{", ".join(f"{word}u" for word in words.flat)}}}}};
        extern "C" __global__ void
        run(const __grid_constant__ Table table, const Table* global, unsigned (*out)[4][4]) {{
          const int i = blockIdx.x;
          ld(space_const, out[i][0], constants.at + 4 * i);
          ld(space_param, out[i][1], table.at + 4 * i);
          ldu(space_global, out[i][2], global->at + 4 * i);
          out[i][3][0] = ld(space_const, constants.at + 4 * i);
          out[i][3][1] = ld(space_param, table.at + 4 * i + 1);
          out[i][3][2] = ldu(space_global, global->at + 4 * i + 2);
          out[i][3][3] = ldu(global->at + 4 * i + 3);
        }}""")
    out = np.zeros((32, 4, 4), np.uint32)
    module.launch("run", words.tobytes(), words, out, grid=32, block=1)
    np.testing.assert_array_equal(out, np.stack([words] * 4, 1))


@pytest.mark.executes("prefetch", "prefetchu", "applypriority", "discard", "createpolicy")
def test_cache_control_changes_no_data_but_the_discarded_lines(gpu):
    module = gpu.compile("""
        #include <ptxgen/applypriority.cuh>
        #include <ptxgen/createpolicy.cuh>
        #include <ptxgen/discard.cuh>
        #include <ptxgen/ld.cuh>
        #include <ptxgen/prefetch.cuh>
        #include <ptxgen/prefetchu.cuh>
        using namespace ptxgen;
        extern "C" __global__ void run(int (*lines)[2][32], int (*out)[3]) {
          int* kept = lines[threadIdx.x][0];
          prefetch_L1(kept);
          prefetch_L2(space_generic, kept);
          prefetch_L2_evict_last(kept);
          prefetchu_L1(kept);
          const auto streaming = createpolicy_fractional_L2_evict_first();
          const auto ranged = createpolicy_range_L2_evict_last_L2_evict_first(space_global, lines, 4096, 8192);
          out[threadIdx.x][0] = ld_L2_cache_hint(space_global, kept, streaming);
          out[threadIdx.x][1] = ld_L2_cache_hint(space_global, kept + 1, ranged);
          out[threadIdx.x][2] = streaming != createpolicy_fractional_L2_evict_last();
          kept[31] = -1;
          applypriority_L2_evict_normal(space_global, kept);
          discard_L2(space_global, lines[threadIdx.x][1]);
          lines[threadIdx.x][1][0] = -2;
        }""")
    before = np.arange(32 * 64, dtype=np.int32).reshape(32, 2, 32)
    lines, out = before.copy(), np.zeros((32, 3), np.int32)
    module.launch("run", lines, out)
    np.testing.assert_array_equal(out, np.c_[before[:, 0, :2], np.ones(32)])
    np.testing.assert_array_equal(lines[:, 0], np.c_[before[:, 0, :31], np.full(32, -1)])
    assert (lines[:, 1, 0] == -2).all()
