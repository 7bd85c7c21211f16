"""`migrate --into`."""

import json
import re
from pathlib import Path

import pytest

from ptxgen import Project
from ptxgen.errors import InputError
from ptxgen.settings import Settings
from tests import toolchains
from tests.adoption import builds
from tests.commands import git, ptxgen, run
from tests.migrate.test_proof import clang, function, snapshot, write

KERNEL = "__global__ void k(unsigned* p, float* f, int c) {{\n  unsigned x = p[0], y = 0;\n  {}\n  p[1] = y;\n}}\n"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def into(_migrating_project):
    def migrated(files, header="ptx.cuh"):
        write(files)
        migration = _migrating_project.migrate(files, into=header, write=True)
        assert not migration.problems
        assert not _migrating_project.migrate(["."], into=header).patch
        return migration.outcomes

    return migrated


def ptx(path, compiler="nvrtc"):
    """Of a C++14 build that does not have ptxgen's headers."""
    source = f'{builds.CLANG_PRELUDE}#include "{Path(path).absolute()}"\n'
    done = toolchains.compiler(compiler).compile(source, "sm_90", ["-std=c++14"])
    assert done.ptx, done.log
    assert not re.search(r"\d\)?: warning", done.log), done.log
    assert toolchains.ptxas().assemble(done.ptx, "sm_90").ok
    return done.ptx


@pytest.mark.parametrize("opcode", ["popc.b32 %0, %2", "ld.global.b32 %0, [%1]"])
@pytest.mark.parametrize("volatile", ["", " volatile"])
@pytest.mark.parametrize("clobber", ["", ' : "memory"'])
def test_a_function_has_the_qualifiers_of_its_statement(into, opcode, volatile, clobber):
    operand = '"r"(x)' if "popc" in opcode else '"l"(p)'
    statement = f'asm{volatile}("{opcode.replace("%2", "%1")};" : "=r"(y) : {operand}{clobber});'
    (outcome,) = into({"k.cu": KERNEL.format(statement)})
    assert outcome.migrated
    assert not outcome.notes
    (written,) = re.findall(r"\basm( volatile)?\(.*?\)( : \"memory\")?\);", Path("ptx.cuh").read_text(), re.DOTALL)
    assert written == (volatile, clobber)


def test_a_volatile_statement_runs_as_often_as_before(into):
    twice = 'asm volatile("{ .reg .u32 t; add.u32 t, %1, 3; popc.b32 %0, t; }" : "=r"(y) : "r"(x));' * 2
    assert all(outcome.migrated for outcome in into({"k.cu": KERNEL.format(twice)}))
    assert [ptx("k.cu").count(opcode) for opcode in ("add.u32", "popc.b32")] == [2, 2]


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ('asm volatile("fence.sc.gpu;" : "+r"(y) :: "memory");', "no instruction names %0"),
        ('asm("st.global.u32 [%1], %2; ld.global.u32 %0, [%1];" : "=r"(y) : "l"(p), "r"(x));', "drop or reorder"),
        ('asm volatile("st.u32 [%1], 1; popc.b32 %0, %2;" : "=r"(y) : "l"(p), "r"(p[0]));', "after its store"),
        ('asm("{ .reg .u32 t; mov.u32 t, %1; mov.u32 %0, t; }" : "=r"(y) : "r"(x) : "memory");', "plain C++"),
    ],
)
def test_what_calls_would_make_looser_stays(into, statement, reason):
    (outcome,) = into({"k.cu": KERNEL.format(statement)})
    assert reason in outcome.reason
    assert not Path("ptx.cuh").exists()


@pytest.mark.parametrize("compiler", ["nvrtc", "clang++-22"])
def test_guards_immediates_and_vectors(into, compiler):
    statements = """
  asm volatile("{ .reg .pred q; setp.ne.b32 q, %2, 0; @q ld.global.u32 %0, [%1]; }" : "+r"(y) : "l"(p), "r"(c));
  asm("lop3.b32 %0, %0, %1, %1, %2;" : "+r"(y) : "r"(x), "n"(0xE8));
  float a, b;
  asm volatile("ld.global.v2.f32 {%0, %1}, [%2+8];" : "=f"(a), "=f"(b) : "l"(f));
  asm volatile("{ .reg .pred q; shfl.sync.up.b32 %0|q, %1, 1, 0, -1; }" : "=r"(x) : "r"(y));
  f[0] = a + b + x;"""
    assert all(outcome.migrated for outcome in into({"k.cu": KERNEL.format(statements)}))
    text = ptx("k.cu", compiler)
    assert re.search(r"@\w+ ld\.global\.b32", text)
    assert re.search(r"lop3\.b32 .*, 232;", text)
    assert "bra" not in text


def test_a_file_may_have_its_own_uint64_t(into):
    load = 'uint64_t a, b; asm volatile("ld.global.v2.u64 {%0, %1}, [%2];" : "=l"(a), "=l"(b) : "l"(p)); y = a + b + x;'
    (outcome,) = into({"k.cu": "typedef unsigned long long uint64_t;\n" + KERNEL.format(load)})
    assert outcome.migrated
    assert "ld.global.v2.b64" in ptx("k.cu")


def test_host_code_may_see_what_it_saw_before(into, tmp_path):
    both, device = function("both", start="__host__ __device__ inline"), function("device", "clz.b32")
    assert all(outcome.migrated for outcome in into({"a.h": both + device}))
    header = Path("ptx.cuh").read_text()
    assert "PTXGEN_PLAIN_HOST_DEVICE unsigned popc_b32_host_device(" in header
    assert "PTXGEN_PLAIN unsigned clz_b32(" in header
    source = '#include "a.h"\n__global__ void k(unsigned* p) { *p = both(device(*p)); }\nint main() {}\n'
    assert "popc.b32" in builds.compile_object(source, "sm_90", tmp_path)
    write({"host.cpp": '#define __host__\n#define __device__\n#include "a.h"\nint main() {}\n'})
    for compiler in ("g++", "clang++-22"):
        run(toolchains.tool(compiler), "-std=c++14", "-Wall", "-Wextra", "-Werror", "host.cpp", "-o", "host")


def test_a_later_run_only_adds(into):
    into({"src/deep/a.cuh": function("a")}, "include/lib/ptx.cuh")
    first = Path("include/lib/ptx.cuh").read_text()
    into({"b.cuh": function("b", "brev.b32") + function("again")}, "include/lib/ptx.cuh")
    second = Path("include/lib/ptx.cuh").read_text()
    assert second.startswith(first)
    assert second.count('"popc.b32') == 1
    assert "template" not in second  # no helper is in use
    assert '#include "../../include/lib/ptx.cuh"' in Path("src/deep/a.cuh").read_text()
    into({"c.cuh": function("d")}, "other/ptx.cuh")  # a second header with the same function
    includes = "".join(f'#include "{name}.cuh"\n' for name in ("src/deep/a", "b", "c"))
    write({"k.cu": includes + KERNEL.format("y = a(x) + b(x) + d(x);")})
    assert "brev.b32" in ptx("k.cu")


@pytest.mark.parametrize("text", ["// mine\n", "", "// Generated by ptxgen as ptx.cuh; do not edit.\n"])
def test_another_file_at_that_path_is_refused(_migrating_project, text):
    write({"a.cu": function("a"), "ptx.cuh": text})
    before = snapshot()
    with pytest.raises(InputError, match="did not write this file"):
        _migrating_project.migrate(["a.cu"], into="ptx.cuh", write=True)
    assert snapshot() == before


def test_no_call_is_written_if_the_header_cannot_be():
    write({"a.cu": function("a")})
    done = ptxgen("migrate", "a.cu", "--write", "--into", "a.cu/ptx.cuh")
    assert (done.exit_code, Path("a.cu").read_text()) == (2, function("a"))


def test_the_patch_has_the_header():
    write({"k.cu": function("a") + KERNEL.format("y = a(x);")})
    done = ptxgen("migrate", "k.cu", "--into", "lib/ptx.cuh")
    assert "in 1 file. The functions that they call are in lib/ptx.cuh." in done.stderr
    assert not Path("lib").exists()
    Path("patch").write_text(done.stdout)
    git(Path.cwd(), "apply", "patch")
    assert "popc.b32" in ptx("k.cu")


def test_the_namespace_is_the_projects():
    write({"k.cu": function("a") + KERNEL.format("y = a(x);")})
    Project(Settings(namespace="acme::gpu")).migrate(["k.cu"], into="ptx.cuh", write=True)
    assert "acme::gpu::plain::popc_b32(x)" in Path("k.cu").read_text()
    assert "PTXGEN" not in Path("ptx.cuh").read_text()
    assert "popc.b32" in ptx("k.cu")


def test_it_is_proved_before_the_header_exists(_migrating_project):
    write({"k.cu": function("a") + KERNEL.format("y = a(x);"), "db.json": json.dumps([clang("-std=c++14")])})
    before = snapshot()
    migration = _migrating_project.migrate(["k.cu"], into="new/ptx.cuh", compile_commands="db.json")
    assert snapshot() == before
    ((kernel,),) = (outcome.kernels for outcome in migration.outcomes if outcome.migrated)
    assert kernel.is_identical
    assert not migration.proof.include_folders
