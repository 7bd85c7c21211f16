"""On AMD a lane mask acts as a 64-bit integer, and does not go into 32 bits in silence where there are 64 lanes."""

import re

import pytest

from tests.portable import builds

NARROWING = [
    "const unsigned votes = warp_ballot(p[lane_id()] > 0); *p = static_cast<u32>(__builtin_popcount(votes));",
    "*p = static_cast<u32>(__builtin_popcount(warp_ballot(*p > 0) & lane_mask_lt()));",
    "const auto peers = match_any<4>(*p); *p = peers;",
    "auto others = ~lane_mask_le(); int bits = others; *p = static_cast<u32>(bits);",
    "*p = all_lanes;",
    "const int votes = ptxgen::cub::WARP_BALLOT(1, all_lanes); *p = static_cast<u32>(votes);",
    "*p |= warp_ballot(*p > 0);",
    "*p = ptxgen::cub::LaneMaskGt();",
]
HALF_A_WAVEFRONT = [
    "*p = warp_any(*p > 0, 0xffffffff);",
    "*p = shuffle_xor(*p, 1, ~0u);",
    "warp_sync(*p);",
    "*p = ptxgen::cub::ShuffleIndex<32>(*p, 0, 0xffffffff);",
]
RIGHT = """
static_assert(sizeof(lane_mask) == 8 && all_lanes == ~0ull && (all_lanes << 40 >> 62) == 3);
static_assert((true ? all_lanes : 0) == ~0ull);
template <lane_mask Members = all_lanes> DEVICE void meet() { warp_sync(Members); }
enum { odd_lanes = 0x55555555 };
KERNEL k(u64* wide, u32* narrow, bool* flag, lane_mask* masks, lane_mask given) {
  auto mask = warp_ballot(*flag, given);
  lane_mask none = 0, all = -1ull;
  meet();
  warp_sync(-1);
  warp_sync(odd_lanes);
  warp_sync(lane_mask{0xffffffff});
  if (*wide) mask = 1ull << 40;
  auto below = mask & lane_mask_lt();
  below &= below - 1;
  below |= 1ull << lane_id();
  below >>= 1;
  wide[0] = mask ^ (below & -below) ^ (odd_lanes | all);
  wide[1] = *flag ? mask : none;
  wide[2] = *flag ? mask : 0;
  wide[7] = *flag ? mask : 0ull;
  wide[8] = wide[mask & 3] + wide[mask];
  all |= mask;
  wide[3] &= mask;
  wide[4] = shuffle_index(mask, 0);
  narrow[0] = static_cast<u32>(__builtin_popcountll(mask) + __builtin_ctzll(mask));
  narrow[1] = static_cast<u32>(mask);
  narrow[2] = (u32) (mask >> 32);
  narrow[3] = mask >> lane_id() & 1;
  narrow[4] = mask & 0xffffffffu;
  narrow[5] &= mask;
  narrow[6] = mask & 1;
  SHARED volatile lane_mask posted[2];
  posted[0] = mask;
  posted[1] = 0;
  const lane_mask read = posted[0];
  wide[5] = posted[1];
  wide[6] = posted[0] & read;
  *flag = mask;
  if (mask && !none && mask != 0 && 0 < mask && mask == all_lanes) warp_sync(0xffull);
  lane_mask seen = atomic_fetch_or(masks, mask, order::relaxed, scope::block);
  atomic_compare_exchange_strong(masks, seen, atomic_load(masks + 1));
  atomic_store(masks, seen);
}
"""


@pytest.mark.parametrize("clang", builds.AMD_CLANGS)
@pytest.mark.parametrize(
    ("target", "options", "lanes"), [("gfx942", [], 64), ("gfx1100", [], 32), ("gfx1100", ["-mwavefrontsize64"], 64)]
)
def test_32_bits_are_reported_at_the_callers_line_where_there_are_64_lanes(clang, target, options, lanes):
    mistakes = NARROWING + HALF_A_WAVEFRONT
    head = builds.source("#include <ptxgen/compat/cub.cuh>" + RIGHT)
    kernels = "".join(f"KERNEL k{number}(u32* p) {{ {body} }}\n" for number, body in enumerate(mistakes))
    lenient = ["-Wno-error", "-Wno-conversion", "-fsyntax-only"]
    done = builds.run(*builds.hip(clang, target, *lenient, *options), text=head + kernels)
    reports = re.findall(r"^(\S+):(\d+):\d+: (error|warning): (.*)", done.stderr, re.MULTILINE)
    first = head.count("\n") + 1
    wanted = [("<stdin>", str(first + number)) for number in range(len(mistakes))] if lanes == 64 else []
    assert [report[:2] for report in reports] == wanted, done.stderr
    assert all(level == "error" and "lanes 32 to 63" in text for *_, level, text in reports), done.stderr
