"""`render --used-by` keeps only the `wgmma` shapes that the sources can reach, and all of them when in doubt."""

import re
from pathlib import Path

import pytest

from ptxgen.source.lengths import Lengths
from ptxgen.source.model import Source
from tests import commands, toolchains

MMA = "wgmma_mma_async_f32_bf16_bf16"
CALL = f"ptxgen::{MMA}(sum, 1ull, 2ull, true);"
KERNEL = "__global__ void k(float* out) { float sum[%s] = {}; " + CALL + " *out = sum[0]; }\n"
ALL_SHAPES = set(range(8, 257, 8))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("void k() { float d[8] = {}; ns::f<1>(d, 2); }", [8]),
        ("constexpr int m = 2, n = 256; void k() { float d[(n - 16) / m + 4u]; f(d); }", [124]),
        ("#ifndef K_H\nnamespace a { const unsigned n = 8; void k() { uint32_t d[n]; f(d); } }\n#endif", [8]),
        ("void k(float (&d)[4]) { f(d); } void l() { float d[2][16]; [&] { f(d[1]); }(); }", [4, 16]),
        ("void k() { { float d[4]; f(d); } { float d[8]; f(d); } }", [4, 8]),
        ("using Row = float[010]; void k() { Row d[2]; f(d[1]); float e[1 << 4]; f(e); }", [8, 16]),
        # A build chooses the length.
        ("#define N 8\nvoid k() { float d[N]; f(d); }", [None]),
        ("constexpr int n = N; void k() { float d[n]; f(d); }", [None]),
        ("#ifdef SMALL\nconstexpr int n = 8;\n#endif\nvoid k() { float d[n]; f(d); }", [None]),
        ("void k() {\n#if A\nfloat d[4];\n#else\nfloat d[8];\n#endif\nf(d); }", [None]),
        # The name means something else by then.
        ("constexpr int n = 8; template <int n> void k() { float d[n]; f(d); }", [None]),
        ("constexpr int n = 8; struct S { void k() { float d[n]; f(d); } static constexpr int n = 4; };", [None]),
        ("constexpr int n = 8; void k() { using other::n; float d[n]; f(d); }", [None]),
        ("constexpr int n = 8; void k() { enum { n = 4 }; float d[n]; f(d); }", [None]),
        ("const int n = 8; namespace a { const int n = 4; } namespace a { void k() { float d[n]; f(d); } }", [None]),
        ("constexpr int n = 8;\n#define n 4\nvoid k() { float d[n]; f(d); }", [None]),
        ("void k() { float d[8]; [](auto& d) { f(d); }(e); }", [None]),
        ("void k() { float d[8]; [&d = e] { f(d); }(); }", [None]),
        ("void k() { float d[8]; for (auto& d : e) f(d); }", [None]),
        ("void k() { float d[8]; { auto& [d, e] = pair; f(d); } }", [None]),
        ("namespace a { constexpr int n = 8; } void k() { float d[n]; f(d); }", [None]),
        ("void k() { { constexpr int n = 8; } float d[n]; f(d); }", [None]),
        ("void g(float (&d)[8]); void k() { f(d); }", [None]),
        # It is no plain array of registers.
        ("void k() { float4 d[8]; f(d); }", [None]),
        ("void k() { float d[2][8]; f(d); }", [None]),
        ("void k() { float* d[8]; f(d); f(*d[0]); f(); }", [None, None, None]),
        ("void k() { float d[8]; f(slice<0, 4>(d)); f(other.d); }", [None, None]),
        # The arithmetic is beyond it.
        ("void k() { float e[1 / 0]; f(e); float g[sizeof(int)]; f(g); }", [None, None]),
        ("const int n = n + n; void k() { float d[n]; f(d); }", [None]),
        ("void k() { float d[" + "~" * 5000 + "8" + "]; f(d); }", [None]),
    ],
    ids=lambda value: str(value)[:60],
)
def test_the_length_of_a_call_s_first_argument(source, expected):
    assert Lengths(Source(Path("k.cu"), source)).passed_to("f") == expected


def header_for(folder, **sources):
    for name, text in sources.items():
        (folder / name.replace("_", ".")).write_text(text)
    flags = ["--instruction=wgmma.mma_async", "--used-by", folder, "--single-header", folder / "ptx.cuh"]
    result = commands.ptxgen("render", *flags)
    assert result.exit_code == 0, result.output
    return (folder / "ptx.cuh").read_text()


def shapes(text):
    return set(map(int, re.findall(r"m64n(\d+)k16\.f32\.bf16\.bf16", text)))


@pytest.mark.parametrize("compiler", ["nvrtc", "nvrtc-12.0"])
def test_the_shapes_that_are_called_compile_and_another_says_what_to_do(tmp_path, compiler):
    header = header_for(tmp_path, a_cu=KERNEL % 128, b_cu=f"// {MMA}\n" + KERNEL % "2 * 8")
    assert shapes(header) == {32, 256}
    nvrtc = toolchains.compiler(compiler)
    assert shapes(nvrtc.compile(header + KERNEL % 16, "sm_90a", []).ptx) == {32}
    refused = nvrtc.compile(header + KERNEL % 8, "sm_90a", [])
    assert not refused.ptx and "kept only the forms where d has 16 or 128 elements" in refused.log


@pytest.mark.parametrize(
    "other",
    [
        {"b_cu": "template <int n> " + KERNEL % "n"},
        {"b_cu": f"#define MMA(sum) {CALL}"},
        {"b_cu": f'auto source = "\\n{MMA}(sum, a, b, true);";'},
        {"b_cu": "#define MMA(type) wgmma_mma_async_f32_##type"},
        {"b_cu": f"void k(bool c) {{ float sum[8]; ptxgen::guarded::{MMA}(c, sum, 1ull, 2ull, true); }}"},
        {"b_cu": "ptxgen::generic::wgmma_mma_async<shape>(sum);"},
        {"b_py": f"ptx.{MMA}(sum, a, b, True)"},
    ],
)
def test_one_call_in_doubt_keeps_every_shape(tmp_path, other):
    assert shapes(header_for(tmp_path, a_cu=KERNEL % 128, **other)) == ALL_SHAPES


def test_check_fails_when_a_length_changes(tmp_path):
    header_for(tmp_path, a_cu=KERNEL % 128)
    (tmp_path / "a.cu").write_text(KERNEL % 64)
    flags = ["--instruction=wgmma.mma_async", "--used-by", tmp_path, "--single-header", tmp_path / "ptx.cuh"]
    assert commands.ptxgen("render", *flags, "--check").exit_code == 1
