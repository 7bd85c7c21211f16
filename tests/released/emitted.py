"""The PTX that a call emits, in a form that two compilations can be compared in."""

import hashlib
import itertools
import operator
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WORKER = ROOT / "ptxgen" / "toolchain" / "nvrtc_worker.py"
CALLS_PER_FILE = 250
FAILED = "does not compile: "
# The changelog's step for the bare bool of cp.async. The release's headers have no `zero_if`.
UPGRADE = """#ifdef PTXGEN_DETAIL_OPERANDS_ZERO_IF_CUH
#define ZERO_IF ptxgen::zero_if
#else
#define ZERO_IF
#endif"""


@dataclass(frozen=True)
class Call:
    instruction: str
    form: str
    function: str
    header: str
    target: str
    parameters: str  # of a kernel around the statement
    statement: str


def _build_macros(target):
    """Tells the headers what is being built. NVRTC does not assemble asm, so one release of it serves every target."""
    number, suffix = re.fullmatch(r"sm_(\d+)([af]?)", target).groups()
    lines = ["#undef __CUDA_ARCH__", f"#define __CUDA_ARCH__ {number}0", "#define PTXGEN_PTX 950"]
    if suffix:
        lines.append(f"#define __CUDA_ARCH_FAMILY_SPECIFIC__ {number}0")
    if suffix == "a":
        lines.append(f"#define __CUDA_ARCH_SPECIFIC__ {number}0")
    return lines


def _upgraded(call):
    if call.instruction == "cp.async":
        return call.statement.replace("ignore[0]", "ZERO_IF(ignore[0])")
    return call.statement


def _source(calls):
    lines = _build_macros(calls[0].target)
    lines += [f"#include <{header}>" for header in dict.fromkeys(call.header for call in calls)]
    lines += [UPGRADE, '#line 1 "calls"']
    lines += [
        f'extern "C" __global__ void call_{n}({call.parameters}) {{ {_upgraded(call)} }}'
        for n, call in enumerate(calls)
    ]
    return "\n".join(lines)


def _without_unread_zeros(kernel):
    """NVRTC gives text that it splices into an opcode a register, which it sets to 0 and nothing reads."""
    for statement, register in re.findall(r"(mov\.u32\s+(%r\d+), 0;)", kernel):
        if len(re.findall(rf"{register}\b", kernel)) == 1:
            kernel = kernel.replace(statement, "")
    return kernel


def _without_global_conversions(kernel):
    """A global address is the same number as its pointer, so an asm statement may be given either."""
    asm = "".join(re.findall(r"// begin inline asm(.*?)// end inline asm", kernel, re.DOTALL))
    for statement, address, pointer in re.findall(r"(cvta\.to\.global\.u64\s+(%rd\d+), (%rd\d+);)", kernel):
        if statement not in asm and f"[{address}]" in asm:
            kernel = re.sub(rf"{address}\b", pointer, kernel.replace(statement, ""))
    return kernel


def normalised(kernel):
    """One statement a line, without comments and the compiler's declarations, and registers numbered by first use."""
    kernel = _without_global_conversions(kernel)
    kernel = _without_unread_zeros(re.sub(r"//.*|\.reg\s+\.\w+\s+%\w+<\d+>;", "", kernel))
    kernel = re.sub(r"\bcall_\d+(?=_param)", "call", kernel)
    kernel = re.sub(r"\$L__BB\d+_", "$L_", kernel)
    numbers = {}
    kernel = re.sub(
        r"%(p|rs|rd|rq|r|fd|f)\d+\b", lambda found: f"%{found[1]}{numbers.setdefault(found[0], len(numbers))}", kernel
    )
    return "\n".join(" ".join(statement.split()) for statement in kernel.split(";"))


def _compile(calls, include, nvrtc):
    """Each call's PTX, or else the compiler's complaint."""
    command = [sys.executable, "-I", "-S", WORKER, nvrtc, "-arch=compute_90", "-std=c++17", f"-I{include}"]
    command.append("-DPTXGEN_ALLOW_ALL_HAZARDS")  # a workaround is meant to differ
    done = subprocess.run(command, input=_source(calls), capture_output=True, text=True, check=False)
    if done.returncode == 0:
        entries = (entry.partition("(") for entry in done.stdout.split(".visible .entry ")[1:])
        kernels = {name: normalised(text) for name, _, text in entries}
        return [kernels[f"call_{n}"] for n in range(len(calls))]
    complaint = FAILED + (re.findall(r"error.*", done.stderr) or [done.stderr.strip()])[0]
    if len(calls) == 1 or "catastrophic error" in done.stderr:
        return [complaint] * len(calls)
    half = len(calls) // 2
    return _compile(calls[:half], include, nvrtc) + _compile(calls[half:], include, nvrtc)


def _files(calls):
    target = operator.attrgetter("target")
    for _, group in itertools.groupby(sorted(calls, key=target), target):
        listed = list(group)
        yield from (listed[start : start + CALLS_PER_FILE] for start in range(0, len(listed), CALLS_PER_FILE))


def emitted(calls, includes, nvrtc, jobs=1):
    """Yields each call, followed by its PTX with each of the include folders."""

    def work(file):
        return zip(file, *(_compile(file, include, nvrtc) for include in includes), strict=True)

    with ThreadPoolExecutor(jobs) as pool:
        for results in pool.map(work, _files(calls)):
            yield from results


def digest(ptx):
    return hashlib.sha256(ptx.encode()).hexdigest()[:12]


def release_of(nvrtc):
    """Such as `13.5`."""
    return subprocess.run([sys.executable, WORKER, nvrtc], capture_output=True, text=True, check=True).stdout.split()[0]
