"""The kernels of awkward.cu before and after `migrate`: the same results, and no new warning, with each compiler."""

import re
import struct
from pathlib import Path

import pytest

from ptxgen import Project
from tests import toolchains
from tests.adoption import builds
from tests.migrate.fuzz import interpreter

_FOUND = re.finditer(
    r"\nnamespace (\w+) \{\n.*?\n\}\n\}\n", Path(__file__).with_name("awkward.cu").read_text(), re.DOTALL
)
BEFORE = {found[1]: found[0] for found in _FOUND}
# The interpreter lacks their instructions.
ONLY_COMPILED = {
    "extern_shared",
    "long_out_arg",
    "wgmma_2d",
    "parity_types",
    "multicast",
    "masks",
    "formats",
    "half_registers",
}
PRELUDE = f"""{builds.CLANG_PRELUDE}
typedef unsigned long uint64_t;
#ifdef __clang__
#define __shared__ __attribute__((shared))
typedef unsigned long size_t;
struct alignas(4) ushort2 {{ unsigned short x, y; }};
#endif
"""
OUT, IN = 1 << 36, 2 << 36


@pytest.fixture(scope="module")
def after(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    for name, text in BEFORE.items():
        (folder / f"{name}.cu").write_text(text)
    assert not [outcome for outcome in Project().migrate([folder], write=True).outcomes if not outcome.migrated]
    return {name: (folder / f"{name}.cu").read_text() for name in BEFORE}


def built(compiler, texts, options):
    """The PTX of all the texts, and each warning with the name of its text."""
    source = PRELUDE + "".join(f'#line 1 "{name}.cu"\n{text}' for name, text in texts.items())
    done = toolchains.compiler(compiler).compile(source, "sm_90a", [*builds.OPTIONS, *options])
    assert done.ptx, done.log
    return done.ptx, set(re.findall(r"(\w+)\.cuh?[(:][\d:)]+ warning(.*)", done.log))


def results(ptx):
    """What each kernel leaves in `o`, with 0 and with 1 for `c`."""
    found = {}
    for name in BEFORE.keys() - ONLY_COMPILED:
        entry = re.search(rf"\.entry {name}_kernel\(.*?(?=\.entry |\Z)", ptx, re.DOTALL)[0]
        for c in (0, 1):
            buffers = {
                OUT: bytearray(struct.pack("<2I", 50, 51)),
                IN: bytearray(struct.pack("<4I", 100, 101, 102, 103)),
            }
            interpreter.kernels(entry)[f"{name}_kernel"].run([OUT, IN, c], buffers)
            found[name, c] = struct.unpack("<2I", buffers[OUT])
    return found


@pytest.mark.parametrize(("compiler", "options"), [("nvcc", []), ("nvrtc", []), ("clang++-22", ["-Wall", "-Wextra"])])
def test_each_kernel_computes_the_same_with_no_new_warning(after, compiler, options):
    (old_ptx, old_warnings), (new_ptx, new_warnings) = (built(compiler, texts, options) for texts in (BEFORE, after))
    assert new_warnings <= old_warnings
    assert results(new_ptx) == results(old_ptx)


@pytest.mark.parametrize(("compiler", "options"), [("nvrtc", []), ("clang++-22", ["-Wall", "-Wextra"])])
def test_so_it_does_through_plain_functions(_migrating_project, tmp_path, compiler, options):
    for name, text in BEFORE.items():
        (tmp_path / f"{name}.cu").write_text(text)
    outcomes = _migrating_project.migrate([tmp_path], into=tmp_path / "ptx.cuh", write=True).outcomes
    assert sum(outcome.migrated for outcome in outcomes) > 0.8 * len(outcomes)
    after, options = {name: (tmp_path / f"{name}.cu").read_text() for name in BEFORE}, [*options, f"-I{tmp_path}"]
    (old_ptx, old_warnings), (new_ptx, new_warnings) = (built(compiler, texts, options) for texts in (BEFORE, after))
    assert new_warnings <= old_warnings
    assert results(new_ptx) == results(old_ptx)


def test_a_host_compiler_reads_them(after, tmp_path):
    (path := tmp_path / "host.cpp").write_text("".join(after.values()).replace("extern __shared__", "extern"))
    headers = [f"-I{builds.cccl().parent}", "-include", "cuda_runtime.h", "-include", "stdint.h", *builds.OPTIONS]
    builds.run(toolchains.tool("g++"), "-fsyntax-only", "-std=c++17", *headers, path)


def test_windows_line_endings_change_nothing_else(after, tmp_path):
    for name, text in BEFORE.items():
        (tmp_path / f"{name}.cu").write_text(text, newline="\r\n")
    Project().migrate([tmp_path], write=True)
    found = {name: (tmp_path / f"{name}.cu").read_bytes().decode() for name in BEFORE}
    assert found == {name: text.replace("\n", "\r\n") for name, text in after.items()}


def test_two_dynamic_shared_arrays_are_one(after):
    assert after["extern_shared"].rindex("sb[0]") < after["extern_shared"].index("sa[0] =")
