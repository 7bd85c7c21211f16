"""The generator's own speed and memory over the bundled specs, and how they grow with ten times the specs.

python -m benchmarks.generator [--growth] [--verify]
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ptxgen import bundled
from ptxgen.spec import document
from ptxgen.spec.catalog import Catalog


def run(*arguments, rounds=1):
    """The least seconds, and the megabytes, of a ptxgen command."""
    results = []
    for _ in range(rounds):
        start = time.perf_counter()
        process = subprocess.Popen([sys.executable, "-m", "ptxgen", *map(str, arguments)], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        assert os.waitstatus_to_exitcode(status) in (0, 1 if arguments[0] == "diff" else 0), arguments
        results.append((time.perf_counter() - start, usage.ru_maxrss / 1024))
    return min(results)


def show(label, result):
    print(f"{label:44}{result[0]:7.2f} s {result[1]:6.0f} MB", flush=True)
    return result


def multiplied(folder, copies):
    """The bundled specs, as often as asked, each copy under instruction and function names of its own."""
    folder.mkdir()
    catalog = Catalog()
    for stem in catalog.stems:
        for n in range(copies):
            spec = document.read(catalog.path(stem)).data
            spec["instruction"] += f".copy{n}"
            for level in (level for level in (spec, *spec["variants"]) if "call" in level):
                calls = level["call"] if isinstance(level["call"], list) else [level["call"]]
                level["call"] = [call.replace("(", f"_copy{n}(") for call in calls]
            (folder / f"{stem}_copy{n}.yaml").write_text(json.dumps(spec, indent=1, ensure_ascii=False), "utf-8")
    return folder


def main(folder, growth, verify):
    out = ["--out", folder / "out"]
    show("render", run("render", *out))
    for name in ("bfe", "wgmma.mma_async", "ld"):
        show(f"show {name}", run("show", name, rounds=3))
        show(f"render --only {name}", run("render", "--only", name, *out, rounds=3))
    for ptx in ("atom.add.release.gpu.global.s32", "ld.global.nc.v4.f32"):
        show(f"find {ptx}", run("find", ptx, rounds=3))
    changed = shutil.copytree(bundled.SPECS, folder / "changed") / "movement" / "ld.yaml"
    changed.write_text(changed.read_text().replace("ptx 7.4", "ptx 7.5", 1))
    show("diff of one line in ld", run("diff", bundled.SPECS, folder / "changed"))
    if growth:
        once, tenfold = (
            show(
                f"render, {n} times the specs",
                run("render", "--specs", multiplied(folder / str(n), n), "--out", folder / f"out{n}"),
            )
            for n in (1, 10)
        )
        print(f"growth: time {tenfold[0] / once[0]:.1f} times, memory {tenfold[1] / once[1]:.1f} times")
    if verify:
        show("verify --stage gates", run("verify", "--stage", "gates"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--growth", action="store_true", help="also render ten times the specs")
    parser.add_argument("--verify", action="store_true", help="also prove all gates with the installed ptxas")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), **vars(parser.parse_args()))
