"""Warp collectives, in whole warps and in warps that are split into teams with masks of their own."""

import functools
import operator

import numpy as np
import pytest

LANES = np.arange(32)
# The team of each lane, for each warp. Lanes of team -1 stay out.
TEAMS = np.array(
    [LANES * 0, LANES // 16, LANES // 8, LANES % 2, LANES % 5 - 1, np.where(LANES < 19, 0, -1), LANES] * 4,
)
MEMBERS = (((TEAMS[:, :, None] == TEAMS[:, None, :]) & (TEAMS[:, None, :] >= 0)) @ (1 << LANES)).astype(np.uint32)


def run(gpu, header, expressions, **inputs):
    """Each expression's bits in each lane. `inputs` are a C++ type and an array of the shape of `TEAMS`."""
    parameters = "".join(f", const {type_}* {name}_" for name, (type_, _) in inputs.items())
    loads = " ".join(f"const auto {name} = {name}_[i];" for name in inputs)
    stores = "\n".join(f"out[i][{n}] = word({each});" for n, each in enumerate(expressions))
    module = gpu.compile(f"""
        #include <ptxgen/{header}.cuh>
        using namespace ptxgen;
        __device__ unsigned word(float value) {{ return __float_as_uint(value); }}
        template <class Integer> __device__ unsigned word(Integer value) {{ return value; }}
        extern "C" __global__ void run(unsigned (*out)[{len(expressions)}], const unsigned* masks{parameters}) {{
          const int i = blockIdx.x * 32 + threadIdx.x;
          const unsigned members = masks[i];
          if (members == 0) return;
          bool flag;
          unsigned extra;
          {loads}
          {stores}
        }}""")
    out = np.zeros((*TEAMS.shape, len(expressions)), np.uint32)
    module.launch("run", out, MEMBERS, *(array for _, array in inputs.values()), grid=len(TEAMS))
    return out


def lanes():
    """(warp, lane, the lanes of its team) for each lane that takes part."""
    for warp, lane in np.argwhere(TEAMS >= 0).tolist():
        yield warp, lane, np.flatnonzero(TEAMS[warp] == TEAMS[warp, lane]).tolist()


def mask(team):
    return sum(1 << lane for lane in team)


@pytest.mark.executes("shfl.sync")
@pytest.mark.parametrize("mode", ["up", "down", "bfly", "idx"])
def test_shuffles(gpu, mode):
    rng = np.random.default_rng(1)
    bits = rng.integers(0, 1 << 32, TEAMS.shape, np.uint32)
    bits[:, :4] = [0x7FA00001, 0x80000000, 1, 0xFF800000]  # a signalling NaN, -0, a subnormal and an infinity
    steps, widths = rng.integers(0, 64, TEAMS.shape, np.uint32), [32, 16, 8, 4, 2, 1]
    steps[::2] %= 4
    expressions = []
    for width in widths:
        operands = f"step, {(32 - width) << 8 | (0 if mode == 'up' else 31)}, members"
        expressions += [f"shfl_sync_{mode}(value, {operands})", f"shfl_sync_{mode}(value, flag, {operands})", "flag"]
    out = run(gpu, "shfl_sync", expressions, value=("float", bits), step=("unsigned", steps))
    for warp, lane, team in lanes():
        step = int(steps[warp, lane]) % 32
        for width, (plain, value, in_range) in zip(widths, out[warp, lane].reshape(-1, 3), strict=True):
            first = lane - lane % width
            source = {"up": lane - step, "down": lane + step, "bfly": lane ^ step, "idx": first + step % width}[mode]
            inside = source >= first if mode == "up" else source < first + width
            assert in_range == inside, (warp, lane, width)
            if not inside or source in team:
                assert plain == value == bits[warp, source if inside else lane], (warp, lane, width)


@pytest.mark.executes("vote.sync")
def test_votes(gpu):
    votes = np.random.default_rng(2).random(TEAMS.shape) < np.repeat([0, 0.1, 0.9, 1], 7)[:, None]
    modes = ["all", "any", "uni", "ballot"]
    out = run(gpu, "vote_sync", [f"vote_sync_{mode}(vote, members)" for mode in modes], vote=("bool", votes))
    for warp, lane, team in lanes():
        ayes = [each for each in team if votes[warp, each]]
        assert out[warp, lane].tolist() == [ayes == team, bool(ayes), ayes in ([], team), mask(ayes)], (warp, lane)


@pytest.mark.executes("match.sync")
@pytest.mark.parametrize(
    ("type_", "pool"),
    [
        ("int", np.array([7, -7, 1 << 20], np.int32)),
        ("float", np.array([np.nan, 0.0, -0.0], np.float32)),
        ("long long", np.array([1, 1 + (1 << 40), 2], np.int64)),
    ],
    ids=["int", "float", "long long"],
)
def test_matches(gpu, type_, pool):
    picks = np.random.default_rng(3).integers(0, np.repeat([1, 2, 3, 3], 7)[:, None], TEAMS.shape)
    calls = ["match_any_sync(key, members)", "match_all_sync(key, members)", "match_all_sync(flag, key, members)"]
    out = run(gpu, "match_sync", [*calls, "flag"], key=(type_, pool[picks]))
    for warp, lane, team in lanes():
        peers = [each for each in team if picks[warp, each] == picks[warp, lane]]
        agreed = mask(team) if peers == team else 0
        assert out[warp, lane].tolist() == [mask(peers), agreed, agreed, peers == team], (warp, lane)


@pytest.mark.executes("redux.sync")
@pytest.mark.parametrize(("type_", "dtype"), [("int", np.int32), ("unsigned", np.uint32)])
def test_reductions(gpu, type_, dtype):
    operations = {"add": operator.add, "min": min, "max": max}
    operations |= {"and_op": operator.and_, "or_op": operator.or_, "xor_op": operator.xor}
    values = np.random.default_rng(4).integers(0, 1 << 32, TEAMS.shape, np.uint32).view(dtype)
    out = run(gpu, "redux_sync", [f"redux_sync(op_{op}, value, members)" for op in operations], value=(type_, values))
    for warp, lane, team in lanes():
        expected = [functools.reduce(each, values[warp, team].tolist()) % 2**32 for each in operations.values()]
        assert out[warp, lane].tolist() == expected, (warp, lane)


@pytest.mark.executes("elect.sync")
def test_each_team_elects_one_of_its_own(gpu):
    out = run(gpu, "elect_sync", ["elect_sync(members)", "elect_sync(extra, members)", "extra"])
    for warp, lane, team in lanes():
        (leader,) = [each for each in team if out[warp, each, 0]]
        assert out[warp, lane].tolist() == [lane == leader, lane == leader, leader], (warp, lane)


@pytest.mark.executes("activemask")
def test_active_lanes_include_the_caller_and_none_that_left(gpu):
    out = run(gpu, "activemask", ["activemask()"])[..., 0]
    for warp, lane, _ in lanes():
        active = np.flatnonzero(out[warp, lane] >> LANES & 1)
        assert lane in active
        assert (TEAMS[warp, active] >= 0).all()
        assert (out[warp, active] == out[warp, lane]).all()
