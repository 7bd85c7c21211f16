"""Builds sources of a library before and after `ptxgen migrate --write`, and compares the SASS of each kernel.

    python -m benchmarks.migration lib migrated-lib src/gemm.cu -- -arch=sm_90a -Iinclude

nvcc runs in each of the two folders, so sources and include paths are relative to them.
"""

import argparse
import hashlib
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from ptxgen import get_include
from ptxgen.toolchain import locate

SAME, REORDERED, OTHER = "the same", "the same opcodes", "other opcodes"


def build(root, source, flags, cubin):
    """What nvcc said if it failed; else nothing."""
    command = [locate.program("nvcc"), "-std=c++17", "-x", "cu", "-cubin", "-w", *flags, source, "-o", cubin]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
    return done.stderr + done.stdout if done.returncode else ""


def kernels(cubin):
    """The instructions of each, without padding. Names of file scope hold a hash of the path, which is dropped."""
    command = [locate.program("nvdisasm"), "--print-code", "--no-dataflow", cubin]
    listing = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    listing = re.sub(r"(_INTERNAL_|_GLOBAL__N__)[0-9a-f]{8}(\w*?_c(?:u|uh|pp)_)[0-9a-f]{8}", r"\1\2", listing)
    _, *parts = re.split(r"^\.text\.(\S+):$", re.sub(r"\.L_x_\d+", ".L", listing), flags=re.MULTILINE)
    instruction = re.compile(r"/\*[0-9a-f]{4,}\*/\s+(?!\s|NOP)(.*?)\s*;")
    return {name: instruction.findall(code) for name, code in zip(parts[::2], parts[1::2], strict=True)}


def opcodes(instructions):
    return Counter(re.sub(r"^@\S+ ", "", instruction).split()[0] for instruction in instructions)


def compare(source, before, after):
    tally, change = Counter(), Counter()
    for name, old in before.items():
        new = after[name]
        tally[SAME if old == new else REORDERED if opcodes(old) == opcodes(new) else OTHER] += 1
        change.update(opcodes(new))
        change.subtract(opcodes(old))
    sizes = [sum(map(len, side.values())) for side in (before, after)]
    verdicts = ", ".join(f"{tally[verdict]} {verdict}" for verdict in (SAME, REORDERED, OTHER))
    print(f"{source}: {len(before)} kernels: {verdicts}; {sizes[0]:,} instructions, then {sizes[1]:,}")
    if largest := [item for item in sorted(change.items(), key=lambda item: -abs(item[1])) if item[1]]:
        print("   ", ", ".join(f"{opcode} {count:+}" for opcode, count in largest[:16]))


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.migration", description=__doc__)
    parser.add_argument("original", type=Path)
    parser.add_argument("migrated", type=Path)
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the cubins here, and reuse the original's")
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    options, flags = parser.parse_args(sys.argv[1:split]), sys.argv[split + 1 :]
    broken = 0
    with tempfile.TemporaryDirectory(prefix="ptxgen-") as folder:
        for source in options.sources:
            stem = f"{Path(source).stem}-{hashlib.sha256(repr((source, flags)).encode()).hexdigest()[:8]}"
            old, new = ((options.keep or Path(folder)).resolve() / f"{stem}.{side}.cubin" for side in ("old", "new"))
            if not old.exists() and (said := build(options.original, source, flags, old)):
                print(f"{source}: the original does not build: {re.findall('.*(?:error|fatal).*', said)[:1]}")
            elif said := build(options.migrated, source, [*flags, f"-I{get_include()}"], new):
                print(f"{source}: BROKEN by the migration:\n{said[:6000]}")
                broken += 1
            else:
                compare(source, kernels(old), kernels(new))
    return 1 if broken else 0


if __name__ == "__main__":
    sys.exit(main())
