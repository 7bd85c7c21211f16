"""The CPU time and memory of `ptxgen lint` on some paths, and how its time grows with ten times the input.

python -m benchmarks.lint_speed PATH...
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

STATEMENTS = """
  asm volatile("{{ .reg .pred p; setp.ne.b32 p, %2, {n}; @p ld.shared.u32 %0, [%1]; }}" : "=r"(x) : "r"(at), "r"(y));
  asm("add.cc.u32 %0, %0, {n};" : "+r"(x)); asm("addc.u32 %0, %0, 0;" : "+r"(y));
  tile[{n}] = x;
  asm volatile("bar.sync 0;");
  ptxgen::cp_async_bulk(ptxgen::space_global, ptxgen::space_shared, to, tile, 16);
"""
KERNEL = (
    "__global__ void kernel{n}(unsigned* to, unsigned x, unsigned y) {{\n  __shared__ unsigned tile[9999];{body}}}\n"
)
PYTHON = 'def load{n}(p):\n    return llvm.inline_asm(T.i32(), [p], "ld.acquire.gpu.u32 $0, [$1 + {n}];", "=r,l")\n'


def kernel(number, statements):
    return KERNEL.format(n=number, body="".join(STATEMENTS.format(n=n) for n in statements))


# Each shape of input, as a function from a size to its files.
SHAPES = {
    "many files": lambda size: {f"{n}.cu": kernel(n, [n]) for n in range(size)},
    "many functions": lambda size: {"a.cu": "".join(kernel(n, [n]) for n in range(size))},
    "one long function": lambda size: {"a.cu": kernel(0, range(size))},
    "one Python file": lambda size: {"a.py": "".join(PYTHON.format(n=n) for n in range(4 * size))},
}
SIZE = 200


def cost(path, tool="lint"):
    """CPU seconds, and the peak memory in MB."""
    command = [sys.executable, "-m", "ptxgen", tool, path]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) in (0, 1), f"ptxgen {tool} {path} failed"
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def seconds_for(files, tool="lint"):
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text)
        return cost(folder, tool)[0]


def main():
    for path in sys.argv[1:]:
        seconds, megabytes = cost(path)
        print(f"{seconds:6.2f} s  {megabytes:4.0f} MB  {path}", flush=True)
    for shape, files in SHAPES.items():
        small, large = seconds_for(files(SIZE)), seconds_for(files(10 * SIZE))
        print(f"{small:6.2f} s, and {large / small:4.1f} times that for ten times the input: {shape}", flush=True)


if __name__ == "__main__":
    main()
