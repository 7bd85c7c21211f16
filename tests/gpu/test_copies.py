"""Asynchronous copies, reductions and stores of plain memory."""

import itertools

import numpy as np
import pytest

from tests.gpu import clusters, reductions
from tests.gpu.clusters import hinted

CP_ASYNC = "cp_async cp_async_commit_group cp_async_wait_group cp_async_wait_all cp_async_mbarrier_arrive"
GROUPS = "cp_async_bulk_commit_group cp_async_bulk_wait_group"
HALVES = "struct __half { short bits; }; struct __nv_bfloat16 { short bits; };"


def words(*shape):
    return np.random.default_rng(0).integers(1, 2**32, shape, np.uint32)


@pytest.mark.executes("cp.async", "cp.async.wait_all")
@pytest.mark.parametrize(("cop", "size"), [("ca", 4), ("ca", 8), ("ca", 16), ("cg", 16)])
def test_cp_async_reads_what_it_is_told_and_writes_zeros_for_the_rest(gpu, cop, size):
    lanes = np.arange(32)
    limits = {
        "": lanes * 0 + size,
        f", lane % {size + 1}": lanes % (size + 1),
        ", zero_if(lane % 3 == 1)": (lanes % 3 != 1) * size,
        ", copy_if(lane < 20)": (lanes < 20) * size,
        f", copy_bytes(lane % {size})": lanes % size,
    }
    forms = list(itertools.product(limits, (False, True), ("", ", L2_64B", ", L2_128B", ", L2_256B")))
    calls = [
        f"cp_async_{cop}{'_L2_cache_hint' * hint}(tile + {n} * 32 + lane, in + {n} * 32 + lane, n32_t<{size}>{{}}"
        f"{limit}{', policy()' * hint}{prefetch});"
        for n, (limit, hint, prefetch) in enumerate(forms)
    ]
    kernel = f"""
        extern "C" __global__ void run(const uint4* in, uint4* out) {{
          __shared__ uint4 tile[{len(forms)} * 32];
          u32 lane = threadIdx.x;
          copy(tile, out, {len(forms)} * 32);
          {" ".join(calls)}
          cp_async_wait_all();
          copy(out, tile, {len(forms)} * 32);
        }}
    """
    source = words(len(forms), 32, 4).view(np.uint8)
    found = np.full_like(source, 0xEE)
    gpu.compile(clusters.source(CP_ASYNC, kernel)).launch("run", source, found)
    for (limit, *rest), given, copied in zip(forms, source, found, strict=True):
        expected = np.where(np.arange(16) < limits[limit][:, None], given, 0)
        expected[:, size:] = 0xEE
        np.testing.assert_array_equal(copied, expected, f"{limit} {rest}")


WAITS = {
    "group": "cp_async_commit_group(); cp_async_wait_group<0>(); __syncthreads();",
    "older group": "cp_async_commit_group(); cp_async_commit_group(); cp_async_wait_group<1>(); __syncthreads();",
    "barrier": "cp_async_mbarrier_arrive(&bar); mbarrier_arrive(&bar); await(&bar);",
    "generic barrier": "cp_async_mbarrier_arrive(space_generic, &bar); mbarrier_arrive(&bar); await(&bar);",
    "noinc": "cp_async_mbarrier_arrive_noinc(&bar); await(&bar);",
    "generic noinc": "cp_async_mbarrier_arrive_noinc(space_generic, &bar); await(&bar);",
}


@pytest.mark.executes("cp.async", "cp.async.commit_group", "cp.async.wait_group", "cp.async.mbarrier.arrive")
@pytest.mark.parametrize("wait", WAITS)
def test_a_wait_shows_the_copies_of_other_threads(gpu, wait):
    kernel = f"""
        extern "C" __global__ void reverse(const uint4* in, uint4* out) {{
          __shared__ uint4 tile[256];
          __shared__ u64 bar;
          if (threadIdx.x == 0) mbarrier_init(&bar, 256);
          __syncthreads();
          cp_async(space_shared, space_global, tile + threadIdx.x, in + threadIdx.x, n32_t<16>{{}}, cop_cg);
          {WAITS[wait]}
          out[threadIdx.x] = tile[255 - threadIdx.x];
        }}
    """
    source, found = words(256, 4), np.zeros((256, 4), np.uint32)
    gpu.compile(clusters.source(CP_ASYNC, kernel)).launch("reverse", source, found, block=256)
    np.testing.assert_array_equal(found, source[::-1])


@pytest.mark.executes("cp.async.bulk", "cp.async.bulk.prefetch")
@pytest.mark.parametrize("hint", [False, True])
@pytest.mark.parametrize(
    ("arguments", "rows"),
    [
        ("space_shared, space_global, tile, row, 1008, &bar", [0, 1]),
        ("space_cluster, space_global, tile, row, 1008, &bar", [0, 1]),
        ("space_cluster, space_global, other(tile), row, 1008, other(&bar)", [1, 0]),
        ("space_cluster, space_global, tile, row, 1008, &bar, rank() ? 1 : 2", [1, 0]),
    ],
    ids=["shared", "own", "remote", "multicast"],
)
def test_a_bulk_load_reaches_its_block(gpu, arguments, rows, hint):
    kernel = f"""
        PAIR load(const u32* in, u32* out) {{
          __shared__ alignas(16) u32 tile[256];
          __shared__ u64 bar;
          const u32* row = in + rank() * 256;
          copy(tile, out, 256);
          expect(&bar, 1008);
          if (threadIdx.x == 0) {{
            {"cp_async_bulk_prefetch(row, 1008)" if hint else "cp_async_bulk_prefetch_L2(space_global, row, 1008)"};
            {hinted("cp_async_bulk", arguments, hint)};
          }}
          await(&bar);
          meet();
          copy(out + rank() * 256, tile, 256);
        }}
    """
    source, found = words(2, 256), np.zeros((2, 256), np.uint32)
    gpu.compile(clusters.source("cp_async_bulk cp_async_bulk_prefetch", kernel)).launch("load", source, found, grid=2)
    np.testing.assert_array_equal(found, source[rows] * (np.arange(256) < 252))


@pytest.mark.executes("cp.async.bulk")
def test_a_multicast_reaches_the_blocks_of_its_mask_alone(gpu):
    kernel = """
        extern "C" __global__ void __cluster_dims__(4, 1, 1) load(const u32* in, u32* out) {
          __shared__ alignas(16) u32 tile[64];
          __shared__ u64 bar;
          copy(tile, out, 64);
          expect(&bar, rank() == 1 ? 0 : 256);
          if (rank() == 0 && threadIdx.x == 0) cp_async_bulk(space_cluster, space_global, tile, in, 256, &bar, 0b1101);
          await(&bar);
          meet();
          copy(out + rank() * 64, tile, 64);
        }
    """
    source, found = words(64), np.zeros((4, 64), np.uint32)
    gpu.compile(clusters.source("cp_async_bulk", kernel)).launch("load", source, found, grid=4)
    np.testing.assert_array_equal(found, [source, source * 0, source, source])


def into_global(gpu, header, cxx, calls, target, source):
    """Runs each call on a row of `target`, as `row`, with `source` in shared memory as `tile`."""
    steps = [f"{call}; cp_async_bulk_commit_group(); row += {len(source)};" for call in calls]
    kernel = f"""
        {HALVES}
        extern "C" __global__ void run({cxx}* row, const {cxx}* in) {{
          __shared__ alignas(16) {cxx} tile[{len(source)}];
          copy(tile, in, {len(source)});
          meet();
          if (threadIdx.x == 0) {{
            {" ".join(steps)}
            cp_async_bulk_wait_group_read<0>();
            for (auto& element : tile) const_cast<volatile char&>(reinterpret_cast<char&>(element)) = 0;
            cp_async_bulk_wait_group<0>();
          }}
        }}
    """
    gpu.compile(clusters.source(f"{header} {GROUPS}", kernel)).launch("run", target, source)


def into_other_block(gpu, header, cxx, statement, targets, sources):
    """Each block has a row of `targets` as `target`, and sends its row of `sources`, as `tile`, to the other's."""
    count = targets.shape[1]
    kernel = f"""
        PAIR run({cxx}* targets, const {cxx}* sources) {{
          __shared__ alignas(16) {cxx} target[{count}], tile[{count}];
          __shared__ u64 bar;
          u32 lane = threadIdx.x;
          copy(target, targets + rank() * {count}, {count});
          copy(tile, sources + rank() * {count}, {count});
          expect(&bar, sizeof tile);
          {statement};
          await(&bar);
          copy(targets + rank() * {count}, target, {count});
          meet();
        }}
    """
    gpu.compile(clusters.source(header, kernel)).launch("run", targets, sources, grid=2)


@pytest.mark.executes("cp.async.bulk", "cp.async.bulk.commit_group", "cp.async.bulk.wait_group")
def test_a_bulk_store_has_read_its_source_after_the_wait(gpu):
    calls = [hinted("cp_async_bulk", "space_global, space_shared, row, tile, 16368", hint) for hint in (False, True)]
    source, found = words(4096), np.zeros((2, 4096), np.uint32)
    into_global(gpu, "cp_async_bulk", "u32", calls, found, source)
    np.testing.assert_array_equal(found, [source * (np.arange(4096) < 4092)] * 2)


@pytest.mark.executes("cp.async.bulk")
def test_blocks_swap_their_shared_memory(gpu):
    call = "if (lane == 0) cp_async_bulk(space_cluster, space_shared, other(target), tile, sizeof tile, other(&bar))"
    sources, found = words(2, 512), np.zeros((2, 512), np.uint32)
    into_other_block(gpu, "cp_async_bulk", "u32", call, found, sources)
    np.testing.assert_array_equal(found, sources[::-1])


@pytest.mark.executes("cp.reduce.async.bulk")
@pytest.mark.parametrize(("op", "name"), reductions.IN_GLOBAL)
def test_a_bulk_reduction_into_global_memory(gpu, op, name):
    old, source = reductions.operands(name, 256)
    arguments = f"space_global, space_shared, op_{op}, row, tile, sizeof tile"
    calls, found = [hinted("cp_reduce_async_bulk", arguments, hint) for hint in (False, True)], np.stack([old, old])
    into_global(gpu, "cp_reduce_async_bulk", reductions.TYPES[name][1], calls, found, source)
    reductions.assert_same_bits(found, np.stack([reductions.OPERATIONS[op](old, source)] * 2))


REDUCTIONS = {
    "bulk": "if (lane == 0) cp_reduce_async_bulk(space_cluster, space_shared, OP, other(target), tile, sizeof tile,"
    " other(&bar))",
    "single": "red_async(OP, other(target) + lane, tile[lane], other(&bar))",
    "generic": "red_async(sem_relaxed, scope_cluster, space_generic, OP, mapa(target + lane, rank() ^ 1), tile[lane],"
    " mapa(&bar, rank() ^ 1))",
}


@pytest.mark.executes("cp.reduce.async.bulk", "red.async")
@pytest.mark.parametrize("how", REDUCTIONS)
@pytest.mark.parametrize(("op", "name"), reductions.BETWEEN_BLOCKS)
def test_a_reduction_into_another_block(gpu, op, name, how):
    old, sources = reductions.operands(name, 64).reshape(2, 2, 32)
    found, call = old.copy(), REDUCTIONS[how].replace("OP", f"op_{op}")
    into_other_block(gpu, "cp_reduce_async_bulk red_async", reductions.TYPES[name][1], call, found, sources)
    reductions.assert_same_bits(found, reductions.OPERATIONS[op](old, sources[::-1]))


@pytest.mark.executes("st.async")
@pytest.mark.parametrize("generic", [False, True])
@pytest.mark.parametrize(("name", "count"), [("f32", 1), ("f32", 2), ("f32", 4), ("f64", 1), ("u64", 2)])
def test_st_async_stores_into_another_block(gpu, name, count, generic):
    cxx, elements = reductions.TYPES[name][1], ", ".join(f"tile[lane * {count} + {n}]" for n in range(count))
    value = f"{cxx} value[] = {{{elements}}}" if count > 1 else f"{cxx} value = {elements}"
    call = (
        f"st_async(space_generic, mapa(target + lane * {count}, rank() ^ 1), value, mapa(&bar, rank() ^ 1))"
        if generic
        else f"st_async(other(target) + lane * {count}, value, other(&bar))"
    )
    sources = reductions.operands(name, 32 * count)
    found = np.zeros_like(sources)
    into_other_block(gpu, "st_async", cxx, f"{value}; {call}", found, sources)
    reductions.assert_same_bits(found, sources[::-1])
