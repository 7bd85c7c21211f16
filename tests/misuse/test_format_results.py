"""A result that is a format's bits becomes the right number or does not compile, and still works as an integer."""

import re

import pytest

from tests import toolchains
from tests.adoption import builds
from tests.misuse.statements import compile_file, compile_statement

HALF_RESULT_CONVERTED = """
#include <cuda_fp16.h>
#include <ptxgen/cvt.cuh>
__global__ void k(__half* o) { __half h = ptxgen::cvt_rn_f16_f32(1.0f); *o = h; }
"""


def test_half_result_converted():
    outcome = compile_file(HALF_RESULT_CONVERTED, "__global__", "sm_90", "nvcc")
    outcome.assert_clean()
    (register,) = re.findall(r"cvt\.rn\.f16\.f32 (%rs\d+),", outcome.code)
    assert re.search(rf"st\.global\.[bu]16\s+\[%rd\d+\], {register};", outcome.code)
    assert "cvt.rn.f16.u16" not in outcome.code


def includes(headers):
    return "".join(f"#include <ptxgen/{name}.cuh>\n" for name in headers.split()) + "using namespace ptxgen;\n"


def machine_code(ptx, target):
    """Each kernel's instructions, without the numbers of their labels."""
    return {name: re.sub(r"\.L_x_\d+", "", "\n".join(code)) for name, code in builds.sass(ptx, target).items()}


def cuda_options():
    return [f"-I{toolchains.tool('nvcc').parent.parent / 'include'}", f"-I{builds.cccl()}"]


NUMBERS = "#include <cuda_fp8.h>\n#include <cutlass/half.h>\n#include <cutlass/bfloat16.h>\n"
NUMBERS += includes("add atom cvt generic/cvt guarded/ex2")
PARAMETERS = "T* out, float x, unsigned short* bits, unsigned word, unsigned long long wide"
# Each way in which a result gets its type, and the C++ types that hold the result's format.
RESULTS = {
    "cvt_rn_f16_f32(x)": "__half cutlass::half_t",
    "cvt_rn_bf16_f32(x)": "__nv_bfloat16 cutlass::bfloat16_t",
    "cvt_rn_f16x2_f32(x, x)": "__half2",
    "cvt_rn_satfinite_e4m3x2_f32(x, x)": "__nv_fp8x2_e4m3",
    "cvt_rn_satfinite_e2m1x2_f32(x, x)": "",
    "cvt_rna_tf32_f32(x)": "",
    "add_f16(bits[0], bits[1])": "__half cutlass::half_t",
    "add_bf16x2(word, word)": "__nv_bfloat162",
    "add_f32x2(wide, wide)": "",
    "atom_noftz_f16(op_add, bits, 1)": "__half cutlass::half_t",
    "guarded::ex2_approx_f16(x > 0, bits[0])": "__half cutlass::half_t",
    "generic::cvt<generic::word::rn, generic::word::f16, float>(x)": "__half cutlass::half_t",
}
NUMBER_TYPES = ["float", "double", "__half", "__nv_bfloat16", "__nv_fp8_e4m3", "__nv_fp8_e5m2", "cutlass::half_t"]
COPIES = ["T number = R; *out = number;", "*out = [](T number) { return number; }(R);", "*out = x > 0 ? R : out[1];"]
OTHER_USES = ["*out = R;", "*out = T(R);", "*out = T{R};", "auto kept = R; *out = static_cast<T>(kept);"]
ARITHMETIC = ["*out = R * out[1];", "*out = out[1] + R;", "*out -= R;", "*bits = R < out[1];"]
ARITHMETIC += ["T sum = R + R; *out = sum;", "T twice = R * 2; *out = twice;", "*out = -R;", "*out = R / out[1];"]


def kernels(statements):
    """One line for each pair of a type and a statement."""
    return [
        f'extern "C" __global__ void k{number}({PARAMETERS.replace("T", type_)}) {{ using T = {type_}; {statement} }}'
        for number, (type_, statement) in enumerate(statements)
    ]


def number_options():
    return [*cuda_options(), f"-I{toolchains.tool('cutlass')}", "-default-device"]


def test_a_type_of_the_results_format_gets_the_same_bits():
    uses = [(type_, use, result) for result, types in RESULTS.items() for type_ in types.split() for use in COPIES]
    given = [(type_, use.replace("R", result)) for type_, use, result in uses]
    cast = [(type_, use.replace("R", f"bit_cast<T>({result})")) for type_, use, result in uses]
    ptx = builds.ptx("nvrtc", NUMBERS + "\n".join(kernels(given + cast)), "sm_100a", *number_options())
    code = machine_code(ptx, "sm_100a")
    assert [use for n, use in enumerate(given) if code[f"k{n}"] != code[f"k{n + len(given)}"]] == []


def test_no_other_use_as_a_number_compiles():
    """Only the controls do, which shows that the other lines fail for the reason that is being tested."""
    uses = [
        (type_, use.replace("R", result))
        for result, holders in RESULTS.items()
        for type_ in NUMBER_TYPES
        for use in COPIES + OTHER_USES
        if type_ not in holders.split()
    ]
    uses += [(type_, use.replace("R", "cvt_rn_f16_f32(x)")) for type_ in NUMBER_TYPES for use in ARITHMETIC]
    controls = [("float", f"*bits = {result};") for result in RESULTS]
    controls += [("float", use.replace("R", "word")) for use in COPIES + OTHER_USES + ARITHMETIC]
    source = NUMBERS + "\n".join(kernels(controls + uses))
    errors = builds.errors_by_line(source, "sm_100a", *number_options(), "-Xcudafe=--error_limit=9999")
    accepted = {use for line, use in enumerate(controls + uses, NUMBERS.count("\n") + 1) if line not in errors}
    assert accepted == set(controls)


@pytest.mark.parametrize("compiler", ["nvrtc", "clang++-19"])
@pytest.mark.parametrize("statement", ["*out = cvt_rn_f16_f32(*out);", "*out = 0.5f * cvt_rn_f16_f32(*out);"])
def test_the_refusal_says_what_to_write(compiler, statement):
    outcome = compile_statement("cvt", "float* out", statement, "sm_80", compiler)
    assert not outcome.ptx and outcome.names_the_line
    assert "name the type, as in cvt_rn_f16_f32<__half>(x), or use bit_cast" in outcome.log


def test_a_result_passes_only_for_its_own_format():
    statement = "*out = cvt_f32_FORMAT(cvt_rn_f16_f32(*out));"
    compile_statement("cvt", "float* out", statement.replace("FORMAT", "f16"), "sm_90").assert_clean()
    compile_statement("cvt", "float* out", statement.replace("FORMAT", "bf16"), "sm_90").assert_refused("must be bf16")


# `H` is the bits of an f16 number, `P` of a pair, and `W` of a pair of f32 numbers.
AS_INTEGERS = [
    "u[0] = H; u[1] = P; int narrow = P; long long wide = H; u[2] = narrow + wide;",
    "u[0] = H << 16 | H; u[1] = (P >> 3 & 0xff) ^ ~P; u[2] = P % 3;",
    "u[0] = H + (H << 16); u[1] = 2 * P - P / 3; u[2] = -P; u[3] += H; u[4] |= H; u[5] = *(u + H) + u[P];",
    "u[0] = P == 0; u[1] = 0x3c00 < H; u[2] = H != P; u[3] = !H || P; if (H) u[4] = 1;",
    "u[0] = x > 0 ? P : 0; u[1] = x > 1 ? u[2] : P;",
    "auto kept = P; kept = u[1]; kept += 3; kept <<= 1; kept |= H; u[2] = kept++; u[0] = --kept;",
    "auto kept = P; for (int i = 0; i < 3; ++i) kept = add_f16x2(kept, u[i]); u[0] = kept;",
    'auto kept = H; asm volatile("st.global.b16 [%0], %1; st.global.b32 [%0+4], %2;" :: "l"(u), "h"(kept), "r"(P));',
    "u[0] = prmt(P, P, 0x1032); u[1] = bfe(P, 10, 5); u[2] = add(P, 1); u[3] = selp(P, 0u, x > 0);",
    "u[0] = shfl_sync_bfly(P, 1, 31, ~0u); u[1] = mov_b32({H, H}); u[2] = popc(P);",
    "st(space_global, u, P); u[1] = atom_noftz_f16(op_add, (unsigned short*) u, H);",
    "u[0] = guarded::add_f16x2(guarded::or_else(x > 0, 7), P, u[1]);",
    "u[0] = guarded::ld(guarded::or_else(x > 0, P), space_global, u + 1);",
    "u[0] = bit_cast<int>(P); *(float*) (u + 1) = bit_cast<float>(P);",
    "unsigned list[2] = {P, H}; u[0] = list[u[1]];",
    "float d[4] = {}; mma_m16n8k8_row_col_f32_f16_f16_f32(d, {P, P}, {P}, d); u[0] = d[0];",
    "u[0] = and_(W, 255) + (W >> 32);",
]
INTEGERS = builds.CLANG_PRELUDE + includes(
    "guarded/add guarded/ld and atom bfe cvt mma mov popc prmt selp shfl_sync st"
)


@pytest.mark.parametrize("compiler", ["nvrtc", "nvrtc-12.0", "clang++-19"])
def test_it_gives_the_machine_code_of_a_plain_integer(compiler):
    results = {"H": "cvt_rn_f16_f32(x)", "P": "cvt_rn_f16x2_f32(x, 1.0f)", "W": "wide(u)"}
    plain = {"H": "(unsigned short) H", "P": "(unsigned) P", "W": "(unsigned long long) W"}
    source = INTEGERS + "__device__ inline auto wide(unsigned* u) { "
    # Only Blackwell has a result of 64 bits, and the older compilers do not know it.
    source += "return detail::format_bits<number_format::none, unsigned long long>(*(unsigned long long*) u); }\n"
    for number, statement in enumerate(AS_INTEGERS):
        with_casts = re.sub(r"\b[HPW]\b", lambda name: f"({plain[name[0]]})", statement)
        for prefix, text in (("result", statement), ("integer", with_casts)):
            body = re.sub(r"\b[HPW]\b", lambda name: results[name[0]], text)
            source += f'extern "C" __global__ void {prefix}{number}(unsigned* u, float x) {{ {body} }}\n'
    warnings = ["-Wall", "-Wextra", "-Wno-unused-parameter"] if "clang" in compiler else []
    code = machine_code(builds.ptx(compiler, source, "sm_80", *warnings), "sm_80")
    assert [use for n, use in enumerate(AS_INTEGERS) if code[f"result{n}"] != code[f"integer{n}"]] == []


def test_cudas_functions_take_it_in_both_passes_of_nvcc(tmp_path):
    source = f"""
    #include <cuda_fp16.h>
    {includes("cvt st")}
    __global__ void k(__half* out, float x) {{
      out[0] = __ushort_as_half(cvt_rn_f16_f32(x));
      st(space_global, out + 1, cvt_rn_f16_f32(x + __uint_as_float(cvt_rna_tf32_f32(x))));
    }}"""
    ptx = builds.compile_object(source, "sm_80", tmp_path)
    assert re.findall(r"\bcvt\.\S+", ptx) == ["cvt.rn.f16.f32", "cvt.rna.tf32.f32", "cvt.rn.f16.f32"]
