"""Counts the SASS instructions of the portable atomics and shuffles, beside `cuda::atomic_ref` and `__shfl_sync`.

Run `python benchmarks/portable_sass.py`. It needs nvcc and no GPU, and exits with 1 if any portable kernel is longer.
"""

import argparse
import itertools
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from ptxgen.toolchain import locate

INCLUDE = Path(__file__).resolve().parent.parent / "generated" / "include"
INTEGERS, FLOATS = ["int", "unsigned", "long long", "unsigned long long"], ["float", "double"]
ORDERS = ["relaxed", "acquire", "release", "acq_rel", "seq_cst"]
SCOPES = ["block", "device", "system"]
UPDATES = ["exchange", "fetch_add", "fetch_sub", "fetch_min", "fetch_max", "fetch_and", "fetch_or", "fetch_xor"]
# What each operation does with the `{}` that stand for its start and for its trailing order.
CALLS = {
    "load": "*out = {}{})",
    "store": "{}v, {})",
    **dict.fromkeys(UPDATES, "*out = {}v, {})"),
    **dict.fromkeys(["compare_exchange_strong", "compare_exchange_weak"], "*ok = {}e, v, {}); *out = e"),
}


def atomics():
    """(operation, type, details, our statement, the peer's)"""
    for operation, type_, order, scope in itertools.product(CALLS, INTEGERS + FLOATS, ORDERS, SCOPES):
        illegal = {"load": ("release", "acq_rel"), "store": ("acquire", "acq_rel")}.get(operation, ())
        if order not in illegal and not (type_ in FLOATS and operation in UPDATES[5:]):
            ours = f"portable::atomic_{operation}(p, ", f"portable::order::{order}, portable::scope::{scope}"
            peer = f"cuda::atomic_ref<T, cuda::thread_scope_{scope}>(*p).{operation}(", f"cuda::memory_order_{order}"
            yield operation, type_, f"{order}, {scope}", CALLS[operation].format(*ours), CALLS[operation].format(*peer)
    for order, scope in itertools.product(ORDERS, SCOPES):
        ours = f"portable::fence(portable::order::{order}, portable::scope::{scope})"
        peer = f"cuda::atomic_thread_fence(cuda::memory_order_{order}, cuda::thread_scope_{scope})"
        yield "fence", "int", f"{order}, {scope}", f"*p = v; {ours}; *out = v", f"*p = v; {peer}; *out = v"


def shuffles():
    routes = {"up": "_up", "down": "_down", "xor": "_xor", "index": ""}
    types = ["unsigned char", "short", "int", "long long", *FLOATS]
    for route, type_, width, step in itertools.product(routes, types, [4, 32], ["1", "n"]):
        ours = f"portable::shuffle_{route}<{width}>(p[threadIdx.x], {step})"
        peer = f"__shfl{routes[route]}_sync(0xffffffff, p[threadIdx.x], {step}, {width})"
        statements = (f"out[threadIdx.x] = {call}" for call in (ours, peer))
        yield f"shuffle_{route}", type_, f"width {width}, step {step}", *statements


def count(kernels, target, include):
    """The length of each kernel, without the padding after its last instruction."""
    source = "#include <cuda/atomic>\n#include <ptxgen/portable.cuh>\nnamespace portable = ptxgen::portable;\n"
    for n, (type_, statement) in enumerate(kernels):
        parameters = f"{type_}* p, {type_} v, {type_} e, unsigned n, {type_}* out, bool* ok"
        source += f'extern "C" __global__ void k{n}({parameters}) {{ using T = {type_}; {statement}; }}\n'
    nvcc, nvdisasm = locate.program("nvcc"), locate.program("nvdisasm")
    if not (nvcc and nvdisasm):
        sys.exit(f"nvcc and nvdisasm are needed; {locate.HOW_TO_GET}")
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "kernels.cu")).write_text(source)
        options = ["-std=c++17", "-w", "-DNDEBUG", "-cubin", f"-arch={target}", f"-I{include}"]
        subprocess.run([nvcc, *options, file, "-o", file.with_suffix(".cubin")], check=True)
        listing = subprocess.run([nvdisasm, "-c", file.with_suffix(".cubin")], check=True, capture_output=True).stdout
    sections = re.split(r"^\s*\.section\s+\.text\.k(\d+),", listing.decode(), flags=re.MULTILINE)[1:]
    # Every kernel ends in a branch to itself, and then NOPs.
    lengths = {
        int(n): len(re.findall(r"/\*[0-9a-f]{4}\*/\s+(?!NOP)\S", text)) - 1
        for n, text in zip(sections[::2], sections[1::2], strict=True)
    }
    return [lengths[n] for n in range(len(kernels))]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", default="sm_90")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth case")
    parser.add_argument("--include", type=Path, default=INCLUDE, help="the folder that holds ptxgen/portable.cuh")
    options = parser.parse_args()
    cases = [*atomics(), *shuffles()][:: options.every]
    lengths = count([(case[1], statement) for case in cases for statement in case[3:]], options.target, options.include)
    groups, longer = defaultdict(list), []
    for (operation, type_, details, *_), ours, peer in zip(cases, lengths[::2], lengths[1::2], strict=True):
        groups[operation].append((ours, peer))
        longer += [f"longer: {operation} of {type_} ({details}): {ours} against {peer}"] * (ours > peer)
    print(f"{'operation':24} cases  mean ptxgen  mean peer  shorter  equal  longer")
    for operation, pairs in groups.items():
        ours, peer = (sum(side) / len(pairs) for side in zip(*pairs, strict=True))
        shorter, equal = sum(a < b for a, b in pairs), sum(a == b for a, b in pairs)
        tally = f"{shorter:7}  {equal:5}  {len(pairs) - shorter - equal:6}"
        print(f"{operation:24} {len(pairs):5}  {ours:11.1f}  {peer:9.1f}  {tally}")
    print(*longer, f"{len(cases)} cases on {options.target}, {len(longer)} longer than the peer", sep="\n")
    return 1 if longer else 0


if __name__ == "__main__":
    sys.exit(main())
