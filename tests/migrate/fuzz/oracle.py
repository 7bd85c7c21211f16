"""Migrates kernels, compiles them before and after, executes both, and compares the memory."""

import functools
import re
import struct
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from random import Random

from cuda.bindings import nvrtc

from tests import toolchains
from tests.migrate.fuzz import interpreter
from tests.migrate.fuzz.arithmetic import Unknown
from tests.migrate.fuzz.kernels import RESULTS
from tests.migrate.fuzz.operands import REGION

PTXGEN = (sys.executable, "-m", "ptxgen")
# The faults of `migrate`, and then those of this package.
WRONG, BROKEN, CRASH = "wrong", "stops compiling", "migrate fails"
BAD_INPUT, UNKNOWN, GPU_DIFFERS = "bad input", "the interpreter lacks something", "the GPU and the interpreter differ"

_MARGIN = 128  # bytes before and after what `mem` points to
_STDINT = """#pragma once
typedef short int16_t; typedef int int32_t; typedef long int64_t;
typedef unsigned short uint16_t; typedef unsigned uint32_t; typedef unsigned long uint64_t;
"""
_ASM = re.compile(r"\b(?:asm|__asm__)\b")


@dataclass
class Case:
    number: int
    before: str
    after: str = ""
    failure: str = ""
    detail: str = ""
    header: tuple = ()  # the name and the text of the one that `--into` wrote

    @property
    def statements(self):
        return len(_ASM.findall(self.before))

    @property
    def converted(self):
        return self.statements - len(_ASM.findall(self.after))

    def fail(self, failure, detail):
        if not self.failure:
            self.failure, self.detail = failure, str(detail).strip()


class Refused(Exception):
    """By a tool, which may have named the numbers of the inputs at fault."""

    def __init__(self, log, suspects=()):
        super().__init__(log)
        self.suspects = set(map(int, suspects))


def check(sources, ptxgen=PTXGEN, on_gpu=False, into=False):
    """A `Case` for each of the sources, which are given by their numbers."""
    cases = [Case(number, source, source) for number, source in sources.items()]
    include = subprocess.run([*ptxgen, "--include-dir"], capture_output=True, text=True, check=True).stdout.strip()
    _in_parts(functools.partial(_migrate, ptxgen, into), cases, CRASH)
    changed = [case for case in cases if case.after != case.before]
    before, after = {}, {}
    # A kernel could use what another one of its compilation has included. So those with <stdint.h> are kept apart from
    # those without, and the first one is compiled alone.
    parts = defaultdict(list)
    for case in changed:
        standard = 14 if into and not re.search(r"template <[^>]*\bauto\b", case.before) else 17
        parts[standard, "<stdint.h>" in case.before, case is changed[0]].append(case)
    for (standard, *_), part in parts.items():
        options = [f"-std=c++{standard}", *([] if into else [f"-I{include}"])]
        before |= _in_parts(functools.partial(_build, "before", options, on_gpu), part, BAD_INPUT)
        after |= _in_parts(functools.partial(_build, "after", options, on_gpu), part, BROKEN)
    for case in changed:
        if not case.failure:
            _compare(case, before[case.number], after[case.number], on_gpu)
    return cases


def _in_parts(work, cases, failure):
    """Does the work on many cases at once, and on fewer where that is refused, until it has those at fault."""
    try:
        return work(cases) if cases else {}
    except Refused as refusal:
        if len(cases) == 1:
            cases[0].fail(failure, refusal)
            return {}
        parts = [[case] for case in cases if case.number in refusal.suspects]
        rest = [case for case in cases if case.number not in refusal.suspects]
        parts += [rest] if parts else [rest[::2], rest[1::2]]
    return {number: result for part in parts for number, result in _in_parts(work, part, failure).items()}


def _migrate(ptxgen, into, cases):
    with tempfile.TemporaryDirectory() as folder:
        for case in cases:
            Path(folder, f"{case.number}.cu").write_text(case.before)
        header = Path(folder, f"ptx{cases[0].number}.h")
        command = [*ptxgen, "migrate", "--write", *(["--into", header] if into else []), folder]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            raise Refused(done.stderr[-2000:], re.findall(r"(\d+)\.cu:\d+:\d+: error", done.stderr))
        for case in cases:
            case.after = Path(folder, f"{case.number}.cu").read_text()
            case.header = (header.name, header.read_text()) if header.exists() else ()
    return {}


def _build(version, options, on_gpu, cases):
    """The PTX and the cubin of each kernel. Each source ends with the end of its own macros."""
    sources = ((case.number, getattr(case, version)) for case in cases)
    ptx = _compiled(
        "".join(
            f'#line 1 "{number}.cu"\n{source}'
            + "".join(f"#undef {name}\n" for name in re.findall(r"#define (\w+)", source))
            for number, source in sources
        ),
        options,
        dict([("stdint.h", _STDINT), *(case.header for case in cases if case.header)]),
    )
    cubin = _assembled(ptx, "-O3" if on_gpu else "-O0")
    entries = dict(re.findall(r"\.entry k(\d+)(\(.*?)(?=\.entry |\Z)", ptx, re.DOTALL))
    return {case.number: (f".entry k{entries[str(case.number)]}", cubin) for case in cases}


def _compiled(source, options, headers):
    texts, names = ([part.encode() for part in parts] for parts in (headers.values(), headers))
    _, program = nvrtc.nvrtcCreateProgram(source.encode(), b"all.cu", len(headers), texts, names)
    options = [option.encode() for option in ("-arch=compute_90", "-w", "-D__asm__=asm", *options)]
    try:
        if nvrtc.nvrtcCompileProgram(program, len(options), options)[0]:
            nvrtc.nvrtcGetProgramLog(program, log := bytearray(nvrtc.nvrtcGetProgramLogSize(program)[1]))
            text = log.decode(errors="replace").rstrip("\0")
            raise Refused(text, re.findall(r"(\d+)\.cu", text))
        nvrtc.nvrtcGetPTX(program, ptx := bytearray(nvrtc.nvrtcGetPTXSize(program)[1]))
        return ptx.decode().rstrip("\0")
    finally:
        nvrtc.nvrtcDestroyProgram(program)


def _assembled(ptx, level):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "all.ptx").write_text(ptx)
        command = [toolchains.tool("ptxas"), level, "-w", "-arch=sm_90", "all.ptx", "-o", "all.cubin"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        if done.returncode == 0:
            return Path(folder, "all.cubin").read_bytes()
    lines = ptx.splitlines()
    wrong = [int(line) for line in re.findall(r"line (\d+);", done.stderr)]
    suspects = (re.findall(r"\.entry k(\d+)", "".join(lines[:line]))[-1] for line in wrong)
    raise Refused("\n".join([done.stderr, *(lines[line - 1] for line in wrong)]), suspects)


@functools.cache
def _data(c):
    """What `out`, `mem`, `in`, `wide` and `real` hold at the start. Each data set has its own `c`."""
    rng = Random(c)

    def integers(count, bits):
        edges = [0, 1, 2, 31, 200, 2 ** (bits - 1), 2 ** (bits - 1) - 1, 2**bits - 1, 2**bits - 16]
        values = (rng.choice(edges) if rng.random() < 0.3 else rng.getrandbits(bits) for _ in range(count))
        return b"".join(value.to_bytes(bits // 8, "little") for value in values)

    def floats(count, layout):
        return struct.pack(f"<{count}{layout}", *(rng.uniform(-1, 1) * rng.choice([1, 50, 5e9]) for _ in range(count)))

    regions = {
        "r": integers(8, 32),
        "l": integers(4, 64),
        "f": floats(8, "f"),
        "d": floats(4, "d"),
        "h": integers(16, 16),
    }
    mem = b"".join(regions[kind] for kind in sorted(REGION, key=REGION.get))
    return (
        bytes(8 * RESULTS),
        bytes(_MARGIN) + mem + bytes(_MARGIN),
        integers(64, 32),
        integers(64, 64),
        floats(64, "f"),
    )


def _arguments(addresses, c):
    out, mem, *inputs = addresses
    return [out, mem + _MARGIN, *inputs, c]


def _interpreted(kernel, c):
    buffers = {(n + 1) << 36: bytearray(content) for n, content in enumerate(_data(c))}
    kernel.run(_arguments(buffers, c), buffers)
    return list(buffers.values())


@functools.cache
def _gpu():
    """The device, a function that loads each cubin once, and the addresses of the buffers."""
    from ptxgen.run.device import Device  # it only loads and launches

    device = Device()
    return device, functools.cache(device.load), [device.allocate(len(content)) for content in _data(0)]


def _on_gpu(cubin, name, c):
    device, load, addresses = _gpu()
    for address, content in zip(addresses, _data(c), strict=True):
        device.write(address, content)
    *pointers, _ = _arguments(addresses, c)
    cells = [*(struct.pack("<Q", pointer) for pointer in pointers), struct.pack("<i", c)]
    device.launch(load(cubin), name, cells, (1, 1, 1), (1, 1, 1))
    device.wait(20)
    return [device.read(address, len(content)) for address, content in zip(addresses, _data(c), strict=True)]


def _compare(case, before, after, on_gpu):
    """A kernel that faults in the interpreter is kept from the GPU, where it would spoil all later launches."""
    results = []
    for version, (ptx, cubin), failure in (("before", before, BAD_INPUT), ("after", after, WRONG)):
        try:
            kernel = interpreter.kernels(ptx)["k"]
            results.append([_interpreted(kernel, c) for c in range(4)])
        except (interpreter.Fault, Unknown) as error:
            case.fail(UNKNOWN if isinstance(error, Unknown) else failure, f"{version}: {error}")
            return
        if on_gpu and (
            difference := _difference(results[-1], [_on_gpu(cubin, f"k{case.number}", c) for c in range(4)])
        ):
            case.fail(GPU_DIFFERS, f"{version}, interpreted and on the GPU: {difference}")
    if difference := _difference(*results):
        case.fail(WRONG, f"before and after: {difference}")


def _difference(first, second):
    for c, runs in enumerate(zip(first, second, strict=True)):
        for name, old, new in zip(("out", "mem", "in", "wide", "real"), *runs, strict=True):
            if old != new:
                old_words, new_words = (memoryview(data).cast("Q" if name == "out" else "I") for data in (old, new))
                at = next(at for at, word in enumerate(old_words) if word != new_words[at])
                index = at - _MARGIN // 4 if name == "mem" else at
                return f"with c = {c}, {name}[{index}] is {old_words[at]:#x} and {new_words[at]:#x}"
    return ""


def report(case):
    heading = f"==== input {case.number}: {case.failure or 'right'}"
    return "\n".join([heading, *case.detail.splitlines()[:12], "---- before", case.before + "---- after", case.after])
