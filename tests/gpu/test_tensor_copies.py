"""Copies and reductions through tensor maps. Every box overhangs its tensor."""

import math

import numpy as np
import pytest

from tests.gpu import clusters, reductions, tensors
from tests.gpu.clusters import hinted

HEADERS = """
    cp_async_bulk_tensor cp_async_bulk_prefetch_tensor cp_reduce_async_bulk_tensor cp_async_bulk_commit_group
    cp_async_bulk_wait_group tensormap_replace tensormap_cp_fenceproxy
"""
EXTENTS, BOX = [24, 5, 4, 3, 2], [16, 4, 3, 2, 2]
CHANNELS, PIXELS = 8, 16

# The space tag, the box, and what follows the coordinates. Each block of a pair gets one box.
DESTINATIONS = {
    "shared": ("space_shared", "box", "&bar", ""),
    "own": ("space_cluster", "box", "&bar", ""),
    "remote": ("space_cluster", "other(box)", "other(&bar)", ""),
    "multicast": ("space_cluster", "box", "&bar", ", 0b11"),
}


def numbered(extents, first=1):
    return np.arange(first, first + math.prod(extents), dtype=np.uint32).reshape(extents[::-1])


def braced(values):
    return "{" + ", ".join(map(str, values)) + "}"


def loader(gpu, count, mode, start, offsets, destination, hint):
    space, box, barrier, mask = DESTINATIONS[destination]
    mode, extra = f"_{mode}" if mode else "", f", {braced(offsets)}" if offsets else ""
    arguments = f"{space}, space_global, {box}, &map, {braced(start)}, {barrier}{extra}{mask}"
    kernel = f"""
        {tensors.MAP}
        PAIR load(const __grid_constant__ Map map, u32* out) {{
          __shared__ alignas(128) u32 box[{count}];
          __shared__ u64 bar;
          copy(box, out, {count});
          expect(&bar, sizeof box);
          if (threadIdx.x == 0 && {"rank() == 0" if mask else "true"}) {{
            cp_async_bulk_prefetch_tensor{"" if hint else "_L2"}{mode}(space_global, &map, {braced(start)}{extra});
            {hinted(f"cp_async_bulk_tensor{mode}", arguments, hint)};
          }}
          await(&bar);
          meet();
          copy(out + rank() * {count}, box, {count});
        }}
    """
    return gpu.compile(clusters.source(HEADERS, kernel))


@pytest.mark.executes("cp.async.bulk.tensor", "cp.async.bulk.prefetch.tensor")
@pytest.mark.parametrize("hint", [False, True])
@pytest.mark.parametrize("destination", DESTINATIONS)
@pytest.mark.parametrize("rank", [1, 2, 3, 4, 5])
def test_a_tile_is_loaded_with_zeros_outside(gpu, rank, destination, hint):
    tensor, start = numbered(EXTENTS[:rank]), [12, -1, 2, 1, 0][:rank]
    expected = tensors.loaded(tensor, tensors.tile(start, BOX[:rank]))
    module, found = loader(gpu, expected.size, "", start, [], destination, hint), ~np.stack([expected] * 2)
    module.launch("load", tensors.tiled_map(gpu.upload(tensor), tensor, BOX[:rank]), found, grid=2)
    np.testing.assert_array_equal(found, [expected] * 2)


def images(rank):
    """Two images, and a start near the end of the first, so that a column runs on into the second."""
    return numbered([24, *[13, 4, 3][: rank - 2], 2]), [4, *[9, 2, 1][: rank - 2], 0]


@pytest.mark.executes("cp.async.bulk.tensor", "cp.async.bulk.prefetch.tensor")
@pytest.mark.parametrize("hint", [False, True])
@pytest.mark.parametrize("destination", DESTINATIONS)
@pytest.mark.parametrize("rank", [3, 4, 5])
def test_an_im2col_load_follows_the_filter(gpu, rank, destination, hint):
    (tensor, start), offsets = images(rank), [2, 0, 1][: rank - 2]
    expected = tensors.loaded(tensor, tensors.im2col(tensor.shape, start, offsets, -1, CHANNELS, PIXELS))
    module, found = loader(gpu, expected.size, "im2col", start, offsets, destination, hint), ~np.stack([expected] * 2)
    module.launch("load", tensors.im2col_map(gpu.upload(tensor), tensor, -1, CHANNELS, PIXELS), found, grid=2)
    np.testing.assert_array_equal(found, [expected] * 2)


def store(gpu, tensor, start, mode, op, hint, values, make_map):
    """The tensor after a store of `values`, or after a reduction if there is an `op`."""
    function = ("cp_reduce_async_bulk_tensor" if op else "cp_async_bulk_tensor") + mode
    arguments = f"space_global, space_shared, {f'op_{op}, ' if op else ''}&map, {braced(start)}, box"
    kernel = f"""
        {tensors.MAP}
        extern "C" __global__ void store(const __grid_constant__ Map map, const char* in) {{
          __shared__ alignas(128) char box[{values.nbytes}];
          copy(box, in, sizeof box);
          meet();
          if (threadIdx.x == 0) {{
            {hinted(function, arguments, hint)};
            cp_async_bulk_commit_group();
            cp_async_bulk_wait_group<0>();
          }}
        }}
    """
    module, address = gpu.compile(clusters.source(HEADERS, kernel)), gpu.upload(tensor)
    module.launch("store", make_map(address), values)
    return gpu.download(address, np.empty_like(tensor))


@pytest.mark.executes("cp.async.bulk.tensor", "cp.reduce.async.bulk.tensor")
@pytest.mark.parametrize("hint", [False, True])
@pytest.mark.parametrize("op", ["", *reductions.OPERATIONS])
@pytest.mark.parametrize(("rank", "mode"), [(n, "") for n in range(1, 6)] + [(n, "_im2col_no_offs") for n in (3, 4, 5)])
def test_a_store_changes_its_box_alone(gpu, rank, mode, op, hint):
    if mode:
        tensor, start = images(rank)
        indexes = tensors.im2col(tensor.shape, start, [0] * (rank - 2), 0, CHANNELS, PIXELS)
    else:
        tensor, start = numbered(EXTENTS[:rank]), [12, 3, 2, 1, 0][:rank]
        indexes = tensors.tile(start, BOX[:rank])

    def make_map(address):
        if mode:
            return tensors.im2col_map(address, tensor, 0, CHANNELS, PIXELS)
        return tensors.tiled_map(address, tensor, BOX[:rank])

    old = tensors.loaded(tensor, indexes)
    values = np.random.default_rng(rank).integers(0, 2 * old + 2).astype(np.uint32)  # some below, and some above
    expected = tensors.stored(tensor, indexes, reductions.OPERATIONS[op](old, values) if op else values)
    np.testing.assert_array_equal(store(gpu, tensor, start, mode, op, hint, values, make_map), expected)


@pytest.mark.executes("cp.reduce.async.bulk.tensor")
@pytest.mark.parametrize(
    ("op", "name"), [pair for pair in reductions.IN_GLOBAL if pair not in [("add", "s64"), ("add", "f64")]]
)
def test_the_map_gives_a_reduction_its_type(gpu, op, name):
    old, values = reductions.operands(name, 128)
    tensor, indexes = old.reshape(8, 16), tensors.tile([0, 2], [16, 8])
    expected = tensors.stored(tensor, indexes, reductions.OPERATIONS[op](tensors.loaded(tensor, indexes), values))
    found = store(gpu, tensor, [0, 2], "", op, False, values, lambda at: tensors.tiled_map(at, tensor, [16, 8]))
    reductions.assert_same_bits(found, expected)


def swizzled(box):
    """With 128-byte rows, the 16-byte chunks of a row change places by the row's number."""
    rows = box.reshape(-1, 8, 4)
    return np.array([row[np.arange(8) ^ n % 8] for n, row in enumerate(rows)]).ravel()


FIRST, SECOND = numbered([64, 12]), numbered([64, 12], first=5000)
START = [40, 6]
WINDOW = tensors.tile(START, [32, 8])
# What is replaced in a map of FIRST with boxes of 32 by 8, and what a load from START then gives.
REPLACEMENTS = {
    "global_address": ("global_address(TO, second)", tensors.loaded(SECOND, WINDOW)),
    "rank": ("rank(TO, 0)", tensors.loaded(FIRST[0], tensors.tile(START[:1], [32]))),
    "box_dim": ("box_dim(TO, n32_t<1>{}, 3)", tensors.loaded(FIRST, tensors.tile(START, [32, 3]))),
    "global_dim": ("global_dim(TO, n32_t<0>{}, 48)", tensors.loaded(FIRST[:, :48], WINDOW)),
    "global_stride": (
        "global_stride(TO, n32_t<0>{}, 128ull)",
        np.where(tensors.inside(FIRST, WINDOW), WINDOW @ [32, 1] + 1, 0),
    ),
    "element_stride": ("element_stride(TO, n32_t<1>{}, 2)", tensors.loaded(FIRST, WINDOW[WINDOW[:, 0] % 2 == 0])),
    "elemtype": ("elemtype(TO, n32_t<1>{})", tensors.loaded(FIRST.view(np.uint16)[:, :64], WINDOW).view(np.uint32)),
    "swizzle_mode": ("swizzle_mode(TO, n32_t<3>{})", swizzled(tensors.loaded(FIRST, WINDOW))),
}


def load_after_replacing(gpu, calls, space, start, count, tensor=FIRST):
    replace = " ".join(f"tensormap_replace_{call};" for call in calls)
    if space == "shared":
        change = f"""
          copy(draft.words, map->words, 32);
          __syncwarp();
          if (threadIdx.x == 0) {{ {replace.replace("TO", "space_shared, &draft")} }}
          __syncwarp();
          tensormap_cp_fenceproxy(sem_release, scope_gpu, map, &draft);
        """
    else:
        change = f"""
          if (threadIdx.x == 0) {{ {replace.replace("TO", f"space_{space}, map")} }}
          fence_proxy_tensormap_generic(sem_release, scope_gpu);
        """
    kernel = f"""
        {tensors.MAP}
        extern "C" __global__ void load(Map* map, const u32* second, u32* out) {{
          __shared__ alignas(1024) u32 box[{count}];
          __shared__ Map draft;
          __shared__ u64 bar;
          {change}
          expect(&bar, sizeof box);
          if (threadIdx.x == 0) {{
            fence_proxy_tensormap_generic(sem_acquire, scope_gpu, map);
            cp_async_bulk_tensor(space_shared, space_global, box, map, {braced(start)}, &bar);
          }}
          await(&bar);
          copy(out, box, {count});
        }}
    """
    module, found = gpu.compile(clusters.source(HEADERS, kernel)), np.zeros(count, np.uint32)
    original = np.frombuffer(tensors.tiled_map(gpu.upload(tensor), tensor, [32, 8]), np.uint8)
    module.launch("load", original, SECOND.copy(), found)
    return found


@pytest.mark.executes("tensormap.replace", "tensormap.cp_fenceproxy")
@pytest.mark.parametrize("space", ["global", "shared", "generic"])
@pytest.mark.parametrize("field", REPLACEMENTS)
def test_a_replaced_field_changes_the_load(gpu, field, space):
    call, expected = REPLACEMENTS[field]
    found = load_after_replacing(gpu, [call], space, START[:1] if field == "rank" else START, expected.size)
    np.testing.assert_array_equal(found, expected)


@pytest.mark.executes("tensormap.replace")
@pytest.mark.parametrize("space", ["global", "shared", "generic"])
def test_a_replaced_fill_mode_loads_nan_from_outside(gpu, space):
    tensor = FIRST.astype(np.float32)
    found = load_after_replacing(gpu, ["fill_mode(TO, n32_t<1>{})"], space, START, len(WINDOW), tensor)
    np.testing.assert_array_equal(found.view(np.float32), tensors.loaded(tensor, WINDOW, np.nan))
