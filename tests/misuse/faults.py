"""Shows each hazard's fault in what ptxas makes of a small kernel. The kernels are plain PTX and use no wrapper.

To see which releases have which fault: python -m tests.misuse.faults PTXAS...
"""

import functools
import itertools
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ptxgen.toolchain.ptxas import Ptxas
from tests import toolchains

MODULE = """\
.version {version}
.target {target}
.address_size 64
.extern .shared .align 128 .b8 tile[];
.visible .entry kernel(.param .u64 in_pointer, .param .u64 in_wide, .param .u32 in_word) .maxntid 384 {bounds} {{
  .reg .b64 pointer, wide; .reg .b32 word; .reg .b16 mask;
  ld.param.u64 pointer, [in_pointer]; ld.param.u64 wide, [in_wide]; ld.param.u32 word, [in_word];
  cvt.u16.u32 mask, word;
  {body}
}}
"""

# The destination is the sum of a part for each thread and a part for the whole warp, which moves in a loop.
COPY_LOOP = """
  .reg .b32 thread, base, to, step, round, lap; .reg .b64 policy, from; .reg .pred more;
  createpolicy.fractional.L2::evict_first.b64 policy;
  mov.u32 thread, %tid.x; mov.u32 base, tile; mad.lo.u32 base, thread, 16, base;
  mad.wide.u32 from, thread, 16, pointer; mov.u32 step, 0; mov.u32 round, 0;
again: .pragma "nounroll";
  div.u32 lap, round, 3; mad.lo.s32 to, lap, -12288, base; add.u32 to, to, step;
  cp.async.cg.shared.global.L2::cache_hint [to], [from], 16, policy;
  cp.async.cg.shared.global.L2::cache_hint [to + 2048], [from + 2048], 16, policy;
  add.u64 from, from, 4096; add.u32 step, step, 4096; add.u32 round, round, 1;
  setp.lt.s32 more, round, word; @more bra again;
  cp.async.wait_all;
"""
CARRY_CHAIN = """
  .reg .b64 d<3>, a<3>, top, place; .reg .b32 thread;
  mov.u32 thread, %tid.x; mad.wide.u32 place, thread, 256, pointer; ld.global.u64 wide, [place + 248];
  ld.global.u64 d0, [place]; ld.global.u64 a0, [place + 128];
  ld.global.u64 d1, [place + 8]; ld.global.u64 a1, [place + 136];
  ld.global.u64 d2, [place + 16]; ld.global.u64 a2, [place + 144];
  mad.lo.cc.u64 d0, a0, wide, d0; madc.lo.cc.u64 d1, a1, wide, d1; madc.lo.cc.u64 d2, a2, wide, d2; addc.u64 top, 0, 0;
  mad.hi.cc.u64 d1, a0, wide, d1; madc.hi.cc.u64 d2, a1, wide, d2; madc.hi.u64 top, a2, wide, top;
  st.global.u64 [place], d0; st.global.u64 [place + 8], d1; st.global.u64 [place + 16], d2;
  st.global.u64 [place + 240], top;
"""
STRIDE = 0x7654320


@dataclass(frozen=True)
class Assembled:
    cubin: bytes
    log: str

    @functools.cached_property
    def sass(self):
        with tempfile.NamedTemporaryFile(suffix=".cubin") as file:
            Path(file.name).write_bytes(self.cubin)
            command = [toolchains.tool("nvdisasm"), "-c", file.name]
            return subprocess.run(command, capture_output=True, text=True, check=True, timeout=60).stdout


def assemble(ptxas, body, target, flags=()):
    """None if this ptxas lacks the target or the form."""
    if target not in ptxas.targets:
        return None
    with tempfile.TemporaryDirectory() as folder:
        source, cubin = Path(folder, "kernel.ptx"), Path(folder, "kernel.cubin")
        bounds = ".minnctapersm 1" if "setmaxnreg" in body else ""  # it lets ptxas be generous with registers
        source.write_text(MODULE.format(version=ptxas.newest_ptx, target=target, bounds=bounds, body=body))
        options = [{"rdc": "--compile-only", "debug": "--device-debug"}[flag] for flag in flags]
        command = [ptxas.path, f"-arch={target}", *options, source, "-o", cubin]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
        return None if done.returncode else Assembled(cubin.read_bytes(), done.stdout + done.stderr)


def reads_unwritten_registers(made):
    copies = "".join(re.findall(r"LDGSTS.*", made.sass))
    written = set(re.findall(r"\b(?:U[A-Z0-9_.]+|[SR]2UR|LDCU\S*) (?:U?P\w+, )?(UR\d+)", made.sass))
    assert copies
    return not written.issuperset(re.findall(r"UR\d+", copies))


def has_no_remote_loop(made):
    """ptxas tries an `ATOM` that other blocks refuse. What it falls back to must be a loop, not a load and a store."""
    return bool(re.search(r"\bST\.E", made.sass)) and not re.search(r"\bATOM\.E\.CAS", made.sass)


def adds_a_high_word_as_a_low_one(made):
    """The cross products of two 64-bit factors sum to 65 bits. Only their low word may start a new carry."""
    return bool(re.search(r"IMAD\.HI\.U32 (R\d+), P\d.*?IADD3 R\d+, P\d, R\d+, \1, RZ", made.sass, re.DOTALL))


@dataclass(frozen=True)
class Probe:
    instruction: str
    hazard: str
    body: str
    shows: Callable[[Assembled], bool]
    targets: tuple[str, ...]
    flags: tuple[str, ...] = ()


CLUSTERS = ("sm_90", "sm_100", "sm_120")
SUFFIXED = ("sm_90", "sm_90a", "sm_100", "sm_100f", "sm_103a", "sm_110a", "sm_120", "sm_120a")
BULK_COPIES = {
    "cp.async.bulk": "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes%s"
    " [word], [pointer], 64, [tile]%s;",
    "cp.async.bulk.tensor": "cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes%s"
    " [word], [pointer, {word}], [tile]%s;",
}


# The statements get the words `a`, `b` and `c` and the short `narrow` from memory, and their result is `d`.
ON_WORDS = """
  .reg .b32 a, b, c, d, e; .reg .b16 narrow, low, high;
  ld.volatile.global.u32 a, [pointer]; ld.volatile.global.u32 b, [pointer + 4]; ld.volatile.global.u32 c, [pointer + 8];
  ld.global.u16 narrow, [pointer + 12];
  %s
  st.global.u32 [pointer], d;
"""
UPPER = " mov.b32 {low, high}, e; st.global.u16 [pointer + 16], high; mov.u32 d, 0;"
STORES_WHAT_IT_LOADED = r"LDG?\.E\.[SU]16\S* (R\d+),(?:(?!PRMT).)*STG\.E\.U16 [^;]*, \1 ;"
SUBNORMALS = "mov.b32 e, 0x3000; div.%s.ftz.f32 d, e, e;"
SCALAR_VIDEO = {
    **{name: f"{name}.u32.u32.u32" for name in ("vadd", "vsub", "vabsdiff", "vmin", "vmax")},
    **{name: f"{name}.u32.u32.u32.clamp" for name in ("vshl", "vshr")},
    "vset": "vset.u32.u32.lt",
}
# The instruction, the hazard, the statements, and what their machine code has where the fault shows.
IN_SASS = [
    ("add", "packed_add_constant", "mov.b32 e, 0x50003; add.s16x2 e, a, e;" + UPPER, r"VIADD\.16x2 [^;]*, 0x0 ;"),
    ("add", "packed_add_constant", "mov.b32 e, 0x50003; add.u16x2 e, e, a;" + UPPER, r"VIADD\.16x2 [^;]*, 0x0 ;"),
    ("bfe", "sign_past_word_constant", "bfe.s32 d, a, 33, 4;", r"\A(?!.*(?:SHF\.R\.S|SGXT))"),
    ("bfi", "long_field_constant", "bfi.b32 d, a, b, 11, 44;", "0x7ff800"),
    ("cvt", "half_without_flush", "cvt.rp.ftz.f16.f32 low, a; cvt.u32.u16 d, low;", r"\A(?!.*FTZ).*F2F\.F16\.F32\.RP"),
    ("cvt", "tf32_loses_nan", "cvt.rna.tf32.f32 d, a;", r"\A(?!.*(?:FADD|FMUL|0x7fff)).*LOP3[^;]*0xffffe000"),
    ("cvt", "widened_upper_half", "cvt.u32.u16 e, narrow;" + UPPER, STORES_WHAT_IT_LOADED),
    ("div", "approximate_division_constants", SUBNORMALS % "approx", "FMUL R"),
    ("div", "full_division_constants", SUBNORMALS % "full", "FMUL R"),
    ("ld", "widened_upper_half", "ld.global.s16 e, [pointer + 14];" + UPPER, STORES_WHAT_IT_LOADED),
    ("ld.global.nc", "widened_upper_half", "ld.global.nc.s16 e, [pointer + 14];" + UPPER, STORES_WHAT_IT_LOADED),
    ("ldu", "widened_upper_half", "ldu.global.s16 e, [pointer + 14];" + UPPER, STORES_WHAT_IT_LOADED),
    ("mad", "widened_upper_half", "mad.wide.u16 e, narrow, 1, 0;" + UPPER, STORES_WHAT_IT_LOADED),
    ("mul", "widened_upper_half", "mul.wide.u16 e, narrow, 1;" + UPPER, STORES_WHAT_IT_LOADED),
    ("suld", "clamp_after_narrowing", "suld.b.2d.v2.b32.clamp {d, e}, [wide, {a, b}];", r"SULD\.D\.BA\.2D\.(?!64)"),
    *((name, "video_upper_half", f"{opcode} d.h1, a, b, c;", "0x3254") for name, opcode in SCALAR_VIDEO.items()),
]
# Hazards that no one instruction of the machine code shows. tests/gpu/test_departures.py runs into them.
ONLY_ON_A_GPU = {(name, "video_emulation") for name in (*SCALAR_VIDEO, "vmad")}


def has(pattern, made):
    return bool(re.search(pattern, made.sass, re.DOTALL))


def _update(instruction, operation):
    value = "wide" if "64" in operation else "word"
    result = f"{value}, " if instruction == "atom" else ""
    return f"{instruction}.relaxed.cluster.shared::cluster.{operation} {result}[word], {value};"


def _probes():
    yield Probe("cp.async", "cp_async_cache_policy", COPY_LOOP, reads_unwritten_registers, ("sm_89", *CLUSTERS))
    for flags, hazard in itertools.product(((), ("rdc",), ("debug",)), ("setmaxnreg_rdc", "setmaxnreg_debug")):
        body, targets = "setmaxnreg.dec.sync.aligned.u32 40;", ("sm_90a", "sm_100a", "sm_120a")
        if all(map(hazard.endswith, flags)):
            yield Probe("setmaxnreg", hazard, body, lambda made: "USETMAXREG" not in made.sass, targets, flags)
    for name, copy in BULK_COPIES.items():
        plain, multicast = copy % ("", ""), copy % (".multicast::cluster", ", mask")
        yield Probe(name, "cluster_copy_driver_call", plain, lambda made: b"__cuda_syscall" in made.cubin, SUFFIXED)
        yield Probe(name, "multicast_advisory", multicast, lambda made: "Advisory" in made.log, SUFFIXED)
    for name, hazard, operations in [
        ("atom", "remote_atomic", ["min.u64", "and.b64", "add.noftz.f16x2"]),
        ("red", "remote_atomic", ["max.s64", "or.b64", "xor.b64", "add.noftz.bf16x2"]),
        ("atom", "remote_float_add", ["add.f32"]),
        ("red", "remote_float_add", ["add.f64"]),
    ]:
        for operation in operations:
            targets = CLUSTERS if operation in ("min.u64", "add.noftz.bf16x2", "add.f64") else CLUSTERS[:1]
            yield Probe(name, hazard, _update(name, operation), has_no_remote_loop, targets)
    for name in ("mad.cc", "madc"):
        yield Probe(name, "wide_carry_chain", CARRY_CHAIN, adds_a_high_word_as_a_low_one, ("sm_90",))
    for name, product in (("mul", r"mul.hi.u64 high, \4, wide;"), ("mad", r"mad.hi.u64 high, \4, wide, 0;")):
        apart = rf"{{ .reg .b64 high; {product} add\1\2.u64 \3, high, \5; }}"
        body = re.sub(r"mad(c?)\.hi(\.cc|)\.u64 (\w+), (\w+), wide, (\w+);", apart, CARRY_CHAIN)
        yield Probe(name, "wide_carry_chain", body, adds_a_high_word_as_a_low_one, ("sm_90",))
    for name, hazard, statements, sass in IN_SASS:
        yield Probe(name, hazard, ON_WORDS % statements, functools.partial(has, sass), ("sm_90",))
    # A tensor map holds a stride divided by 16, so a ptxas that takes bytes never has the stride itself as a constant.
    body = f"tensormap.replace.tile.global_stride.global.b1024.b64 [pointer], 0, {STRIDE};"
    stored = STRIDE.to_bytes(4, "little")
    yield Probe("tensormap.replace", "tensormap_stride_unit", body, lambda made: stored in made.cubin, ("sm_90a",))


PROBES = list(_probes())


def observe(probe, ptxas):
    """Whether the fault shows, for each target on which this ptxas has the form."""
    made = {target: assemble(ptxas, probe.body, target, probe.flags) for target in probe.targets}
    return {target: probe.shows(result) for target, result in made.items() if result}


if __name__ == "__main__":
    for shown in PROBES:
        print(shown.hazard, *shown.flags, "in", shown.body if "\n" not in shown.body else shown.instruction)
        for assembler in (Ptxas.at(Path(path)) for path in sys.argv[1:]):
            seen = observe(shown, assembler)
            faulty, right = (" ".join(name for name in seen if seen[name] == wanted) for wanted in (True, False))
            print(f"  {assembler}  faulty: {faulty or '-'}  right: {right or '-'}", flush=True)
