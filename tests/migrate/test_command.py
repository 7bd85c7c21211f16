"""`ptxgen migrate` on files as people keep them."""

import json
from pathlib import Path

import pytest

from tests.adoption import builds
from tests.commands import git, ptxgen

OLD = """\
// A licence, © somebody.

#pragma once
#include <stdint.h>

__device__ uint32_t count(uint32_t mask) {
\tuint32_t n;\x20\x20
\tasm("popc.b32 %0, %1;"
\t    : "=r"(n) : "r"(mask));  // ones
\treturn n;
}"""
NEW = """\
// A licence, © somebody.

#pragma once
#include <stdint.h>
#include <ptxgen/popc.cuh>

__device__ uint32_t count(uint32_t mask) {
\tuint32_t n;\x20\x20
\tn = ptxgen::popc(mask);  // ones
\treturn n;
}"""
NOTHING_BUILT = "Nothing was built; --compile-commands compares the kernels before and after."
BLOCKS = """
extern "C" __global__ void poll(unsigned* out, unsigned barrier, unsigned phase) {
  asm volatile("{ .reg .pred done; again: mbarrier.test_wait.parity.shared.b64 done, [%0], %1;"
               "@done bra over; nanosleep.u32 5; bra again; over: }" :: "r"(barrier), "r"(phase) : "memory");
  unsigned low = out[0], high = out[1];
  asm("add.cc.u32 %0, %0, %2; addc.u32 %1, %1, 0;" : "+r"(low), "+r"(high) : "r"(phase));
  asm("add.cc.u32 %0, %0, %2; addc.u32 %1, %1, 0;" : "+r"(high), "+r"(low) : "r"(barrier));
  out[0] = low, out[1] = high;
}
"""


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_the_patch_and_write_change_the_same_bytes_and_no_others(start, newline):
    old, new = ((start + text.replace("\n", newline)).encode() for text in (OLD, NEW))
    (path := Path("my bits.cuh")).write_bytes(old)
    shown = ptxgen("migrate", ".")
    assert (shown.exit_code, path.read_bytes()) == (0, old)
    Path("patch").write_bytes(shown.stdout_bytes)
    git(Path(), "apply", "patch")
    assert path.read_bytes() == new
    path.write_bytes(old)
    written = ptxgen("migrate", ".", "--write")
    assert (written.stdout, written.stderr) == ("", f"Migrated 1 of 1 PTX statement, in 1 file. {NOTHING_BUILT}\n")
    assert path.read_bytes() == new


def test_a_bad_file_gets_one_line_and_the_others_are_migrated():
    Path("a.cu").write_bytes(b"\0asm")
    Path("b.py").write_text("inline_asm(")
    Path("c.cuh").write_text(OLD)
    done = ptxgen("migrate", ".", "missing.cu", "--write")
    assert done.exit_code == 2
    assert [line.partition(":")[0] for line in done.stderr.splitlines()[:-1]] == ["a.cu", "b.py", "missing.cu"]
    assert Path("c.cuh").read_text() == NEW


def test_json_says_what_became_of_each_statement():
    Path("old").mkdir()
    for name in ("plain.c", "bits.cuh", "old/bits.cuh"):
        Path(name).write_text(OLD)
    place = {"line": 8, "column": 2, "notes": []}
    assert json.loads(ptxgen("migrate", ".", "--json", "--exclude", "old").stdout) == [
        {"path": "bits.cuh", **place, "migrated": True, "reason": ""},
        {"path": "plain.c", **place, "migrated": False, "reason": "wrappers need C++"},
    ]


def test_a_fragment_inside_a_class_has_its_headers_included_outside():
    Path("members.inl").write_text('__device__ static void stop() { asm("trap;"); }\n')
    Path("k.cu").write_text('struct Group {\n#include "members.inl"\n};\n__global__ void k() { Group::stop(); }\n')
    ptxgen("migrate", ".", "--write")
    assert "ptxgen::trap()" in Path("members.inl").read_text()
    assert "trap;" in builds.ptx("nvrtc", Path("k.cu").read_text(), "sm_90", f"-I{Path.cwd()}")


def test_new_specs_keep_blocks_whole(monkeypatch):
    assert "ptxgen init" in ptxgen("migrate", ".", "--new-specs").stderr
    ptxgen("init", "lib", "--namespace", "lib")
    monkeypatch.chdir("lib")
    (path := Path("k.cu")).write_text(BLOCKS)
    assert "+++ b/specs/migrated/" in ptxgen("migrate", path, "--new-specs").stdout
    assert not Path("specs/migrated").exists()
    assert "3 of 3" in ptxgen("migrate", path, "--new-specs", "--write").stderr
    assert len(list(Path("specs/migrated").iterdir())) == 2  # equal blocks share a spec
    rendered = ptxgen("render")
    assert (rendered.exit_code, "warning" in rendered.stderr) == (0, False)
    own = f"-I{Path('generated/include').resolve()}"
    before, after = (builds.ptx("nvrtc", text, "sm_90", own) for text in (BLOCKS, path.read_text()))
    assert "asm" not in path.read_text()
    assert builds.sass(after, "sm_90") == builds.sass(before, "sm_90")
