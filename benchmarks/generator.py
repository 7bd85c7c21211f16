"""How long the generator's commands take, beside those of an earlier release.

python -m benchmarks.generator RELEASE [--rounds N] [--growth] [--verify]

RELEASE is a git revision, such as that of 0.1.0. Run it on a quiet machine: only the CPU times bear a load.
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
from typing import NamedTuple

from ptxgen import bundled
from ptxgen.spec import document
from ptxgen.spec.catalog import Catalog

SOURCES = ("ptxgen", "specs", "templates")
INSTRUCTIONS = ("bfe", "wgmma.mma_async", "ld")  # a usual one, and the two largest
OPCODES = ("atom.add.release.gpu.global.s32", "ld.global.nc.v4.f32")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # of the largest process


class Copy:
    """One version of ptxgen, in a folder where its specs can be edited."""

    def __init__(self, folder, revision=None):
        self.folder = folder
        folder.mkdir()
        if revision:
            archive = subprocess.check_output(["git", "archive", revision, *SOURCES], cwd=bundled.ROOT)
            subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        else:
            for name in SOURCES:
                shutil.copytree(bundled.ROOT / name, folder / name)

    def compile(self):
        """Runs each timed command once, which leaves the bytecode of all that it imports."""
        for command in (("render",), ("show", INSTRUCTIONS[0]), ("find", OPCODES[0])):
            self.run(*command)
            self.remove("cache")

    def run(self, *arguments, status=0, cache="cache"):
        environment = os.environ | {"PYTHONPATH": str(self.folder), "PTXGEN_CACHE_DIR": str(self.folder / cache)}
        # Libraries that were installed without bytecode would otherwise be compiled in every command.
        environment |= {"PYTHONPYCACHEPREFIX": str(self.folder / "bytecode"), "PYTHONDONTWRITEBYTECODE": ""}
        command = [sys.executable, "-m", "ptxgen", *map(str, arguments)]
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=self.folder, env=environment, stdout=subprocess.DEVNULL)
        _, ended, usage = os.wait4(process.pid, 0)
        assert os.waitstatus_to_exitcode(ended) == status, arguments
        return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)

    def remove(self, *names):
        for name in names:
            shutil.rmtree(self.folder / name, ignore_errors=True)

    def spec(self, name):
        return next((self.folder / "specs").rglob(f"{name.replace('.', '_')}.yaml"))

    def edit(self, name):
        """Changes the summary, which the header, the page, the Python stub and the indexes all have."""
        self.spec(name).write_text(self.spec(name).read_text().replace("summary: ", "summary: Now. ", 1))


def one_round(ours, release):
    """Each row's name, with our cost and the release's."""
    ours.remove("generated", "cache")
    release.remove("generated")
    full = release.run("render")
    yield "render, empty cache", ours.run("render"), full
    ours.remove("generated")
    yield "render into a new folder", ours.run("render"), full
    yield "render, nothing edited", ours.run("render"), full
    for name in INSTRUCTIONS:
        ours.edit(name)
        yield f"render after an edit of {name}", ours.run("render"), full
    for query in (*(("show", name) for name in INSTRUCTIONS), *(("find", opcode) for opcode in OPCODES)):
        released = release.run(*query)
        yield f"{' '.join(query)}, empty cache", ours.run(*query, cache="empty"), released
        ours.remove("empty")
        yield f"{' '.join(query)}, after a render", ours.run(*query), released
        yield f"{' '.join(query)}, again", ours.run(*query), released


def compare(ours, release, rounds):
    ours.compile()
    release.compile()
    rows = {}
    for _ in range(rounds):
        for name, *costs in one_round(ours, release):
            rows.setdefault(name, []).append(costs)
    print(f"{'The least of ' + str(rounds):54}{'seconds':>8}{'release':>8}{'ratio':>7}{'CPU ratio':>11}{'MB':>6}")
    for name, pairs in rows.items():
        now, was = (Cost(*map(min, zip(*side, strict=True))) for side in zip(*pairs, strict=True))
        times = f"{now.seconds:8.2f}{was.seconds:8.2f}{now.seconds / was.seconds:7.2f}"
        print(f"{name:54}{times}{now.cpu_seconds / was.cpu_seconds:11.2f}{now.megabytes:6.0f}", flush=True)


def show(label, cost):
    print(f"{label:54}{cost.seconds:8.2f} s {cost.cpu_seconds:8.2f} s of CPU {cost.megabytes:6.0f} MB", flush=True)
    return cost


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


def main(folder, release, rounds, growth, verify):
    ours = Copy(folder / "ours")
    compare(ours, Copy(folder / "release", release), rounds)
    before = shutil.copytree(ours.folder / "specs", folder / "before")
    ours.spec("ld").write_text(ours.spec("ld").read_text().replace("ptx 7.4", "ptx 7.5", 1))
    show("diff of one line in ld", ours.run("diff", before, "specs", status=1))
    if growth:
        once, tenfold = (
            show(
                f"render, {n} times the specs",
                ours.run("render", "--specs", multiplied(folder / str(n), n), "--out", n),
            )
            for n in (1, 10)
        )
        time_ratio, memory_ratio = tenfold.seconds / once.seconds, tenfold.megabytes / once.megabytes
        print(f"growth: time {time_ratio:.1f} times, memory {memory_ratio:.1f} times")
    if verify:
        show("verify --stage gates", Copy(folder / "unedited").run("verify", "--stage", "gates"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", help="the git revision to measure beside")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--growth", action="store_true", help="also render ten times the specs")
    parser.add_argument("--verify", action="store_true", help="also prove all gates with the installed ptxas")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), **vars(parser.parse_args()))
