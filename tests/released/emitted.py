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
_REGISTER = re.compile(r"%(?:p|rs|rd|rq|r|fd|f)\d+\b")
FAILED = "does not compile: "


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


def _source(calls):
    lines = _build_macros(calls[0].target)
    lines += [f"#include <{header}>" for header in dict.fromkeys(call.header for call in calls)]
    lines += ['#line 1 "calls"']
    lines += [
        f'extern "C" __global__ void call_{n}({call.parameters}) {{ {call.statement} }}' for n, call in enumerate(calls)
    ]
    return "\n".join(lines)


def _in_order_of_use(kernel):
    """The statements, with each of the compiler's own computations right before its first use, and none that is unused.

    A compiler may order those as it likes. Each keeps the count of the asm statements and stores that came before it.
    """
    listed, waiting, effects = [], {}, 0

    def add(statement):
        for register in _REGISTER.findall(statement):
            while waiting.get(register):
                add(waiting[register].pop(0))
        listed.append(statement)

    for asm, own in re.findall(
        r"// begin inline asm(.*?)// end inline asm|([^;/\s][^;]*?;|//[^\n]*)", kernel, re.DOTALL
    ):
        if computed := re.match(r"(?!st\.|bra)[a-z][\w.:]*\s+(%\w+),", own):
            is_load = own.startswith("ld.") and not own.startswith("ld.param")
            waiting.setdefault(computed[1], []).append(f"after {effects}: {own}" if is_load else own)
        elif not own.startswith(("//", ".reg")):
            effects += bool(asm) or own.startswith("st.")
            add(re.sub("//.*", "", asm or own))
    return "".join(listed)


def normalised(kernel):
    """One statement a line, without comments and the compiler's declarations, and registers numbered by first use."""
    kernel = _in_order_of_use(re.sub(r"\.reg\s+\.\w+\s+%\w+<\d+>;", "", kernel))
    kernel = re.sub(r"\bcall_\d+(?=_param)", "call", kernel)
    kernel = re.sub(r"\$L__BB\d+_", "$L_", kernel)
    numbers = {}
    kernel = _REGISTER.sub(
        lambda found: f"{found[0].rstrip('0123456789')}{numbers.setdefault(found[0], len(numbers))}", kernel
    )
    return "\n".join(" ".join(statement.split()) for statement in kernel.split(";"))


def _compile(calls, include, nvrtc):
    """Each call's PTX, or else the compiler's complaint."""
    command = [sys.executable, "-I", "-S", WORKER, nvrtc, "-arch=compute_90", "-std=c++17", f"-I{include}"]
    command.append("-DPTXGEN_ALLOW_ALL_HAZARDS")  # a workaround is meant to differ
    done = subprocess.run(command, input=_source(calls), capture_output=True, text=True, check=False)
    if done.returncode == 0:
        entries = (entry.partition("(") for entry in done.stdout.split(".visible .entry ")[1:])
        kernels = {name: normalised(text.partition("{")[2]) for name, _, text in entries}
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
