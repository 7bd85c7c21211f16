"""`migrate --compile-commands` with real compilers."""

import json
import os
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from ptxgen import Project, get_include
from tests import toolchains
from tests.adoption.builds import CLANG_PRELUDE
from tests.commands import ptxgen, run


def function(name, opcode="popc.b32", start="__device__ inline"):
    """One line, with one asm statement."""
    return (
        f'{start} unsigned {name}(unsigned x) {{ unsigned y; asm("{opcode} %0, %1;" : "=r"(y) : "r"(x)); return y; }}\n'
    )


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def snapshot():
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in Path().rglob("*") if path.is_file()}


def clang(*words, source="k.cu", targets=("sm_80",)):
    """An entry of a database. clang runs without CUDA's headers, so a build takes a moment."""
    write({"prelude.h": CLANG_PRELUDE})
    toolkit = [f"--ptxas-path={toolchains.tool('ptxas')}", "-nocudainc", "-nocudalib", "--cuda-feature=+ptx88"]
    flags = [*toolkit, "-x", "cuda", "-O2", "-include", "prelude.h", *(f"--cuda-gpu-arch={each}" for each in targets)]
    arguments = [str(toolchains.tool("clang++-22")), *flags, *words, "-c", source, "-o", "k.o"]
    return {"directory": str(Path.cwd()), "file": source, "arguments": arguments}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    (folder := tmp_path / "my library").mkdir()
    monkeypatch.chdir(folder)


@pytest.fixture
def prove(_migrating_project):
    def proved(*entries):
        write({"db.json": json.dumps(entries)})
        before = snapshot()
        migration = _migrating_project.migrate(["."], compile_commands="db.json")
        assert snapshot() == before
        return migration

    return proved


def fates(migration):
    return {
        f"{each.path}:{each.line}": "put back" if each.put_back else "compared" if each.kernels else "not reached"
        for each in migration.outcomes
        if each.migrated or each.put_back
    }


def test_a_cmake_project_with_nvcc():
    write(
        {
            "CMakeLists.txt": """
                cmake_minimum_required(VERSION 3.24)
                project(lib CUDA)
                add_library(lib STATIC src/k.cu)
                target_include_directories(lib PRIVATE include)
                set_target_properties(lib PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_STANDARD 17 UNITY_BUILD ON)
                target_compile_options(lib PRIVATE --keep -Xfatbin=-compress-all -Dbrev=1)
            """,
            "include/bits.cuh": function("ones")
            + f"#if __CUDA_ARCH__ >= 900\n{function('zeros', 'clz.b32')}#else\n#define zeros\n#endif\n"
            + f"#ifdef NEVER\n{function('never')}#endif\n"
            + function("unused", start="template <class> __device__")
            + function("uncalled"),
            "include/clash.cuh": function("mirrored", "brev.b32"),
            "src/k.cu": """#include <cassert>
                #include <bits.cuh>
                #include "../include/clash.cuh"
                template <int...> constexpr int count = 0;
                template <int A, int B> constexpr int count<A, B> = 2;
                static_assert(count<__CUDA_ARCH_LIST__> == 2);
            """
            + function("own", "bfind.u32")
            + """namespace { template <int Line> __global__ void hidden(unsigned* p) { assert(*p); *p = own(*p); } }
                static __global__ void counts(unsigned* p) { *p = ones(*p) + zeros(p[1]) + mirrored(p[2]); }
                static void* kernels[] __attribute__((used)) = {(void*)hidden<__LINE__>, (void*)counts};
            """,
        }
    )
    nvcc = toolchains.tool("nvcc")
    settings = {
        "CMAKE_CUDA_COMPILER": nvcc,
        "CMAKE_CUDA_COMPILER_WORKS": "ON",
        "CMAKE_CUDA_FLAGS": f"-L{nvcc.parent.parent / 'lib'}",
        "CMAKE_CUDA_ARCHITECTURES": "80-real;90-virtual",
        "CMAKE_EXPORT_COMPILE_COMMANDS": "ON",
    }
    run(toolchains.tool("cmake"), "-B", "out", *(f"-D{name}={value}" for name, value in settings.items()))
    assert "--options-file" in Path("out/compile_commands.json").read_text()
    before = snapshot()
    done = ptxgen("migrate", "src", "include", "--write", "--compile-commands", "out/compile_commands.json")
    assert done.exit_code == 0, done.stderr
    assert {str(path) for path, state in snapshot().items() if state != before.get(path)} == {
        "include/bits.cuh",
        "src/k.cu",
    }
    assert "include/clash.cuh:1:63: put back: it breaks the build of" in done.stderr
    assert f"-I{get_include()}" in done.stderr
    assert done.stdout.startswith("""
| Before and after, for compute_90 and sm_80 | Count |
| --- | --- |
| Kernels identical | 4 |
| Kernels different, and no worse | 0 |
| Statements converted and compared | 3 |
| Statements put back | 1 |
| Statements that no build reached | 3 |
| Commands built | 1 |
| Commands skipped | 0 |
""")
    assert "| `include/bits.cuh` | 8, 10, 11 |" in done.stdout


def test_ninjas_database_with_clang_and_a_host_compiler():
    device = " ".join(clang("--cuda-device-only", targets=["sm_80", "sm_90"])["arguments"][:-4])
    write(
        {
            "out/build.ninja": f"""
rule device
  command = cd .. && env LANG=C {device} @out/$out.rsp -MD -MF out/$out.d -c src/k.cu -o out/$out && touch out/done
  rspfile = $out.rsp
  rspfile_content = -I linked -save-temps
rule host
  command = g++ -std=c++14 -D__device__= -isystem ../linked -c $in -o $out > $out.log
rule script
  command = touch ran && cp $in $out
build k.o: device ../src/k.cu
build host.o: host ../src/host.cpp
build broken.o: host ../src/broken.cpp
build copy.cu: script ../src/k.cu
build all: phony k.o
""",
            "out/k.o.rsp": "-I linked -save-temps",
            "lib/device.cuh": function("ones"),
            "lib/both.h": function("shared"),
            "lib/all.h": '#include "both.h"\n',
            "src/k.cu": "#include <device.cuh>\n#include <all.h>\n"
            "__global__ void k(unsigned* p) { *p = ones(*p) + shared(p[1]); }\n",
            "src/host.cpp": "#include <all.h>\n",
            "src/broken.cpp": "#include <all.h>\nint x = y;\n",
        }
    )
    Path("linked").symlink_to("lib")
    write({"db.json": run(toolchains.tool("ninja"), "-C", "out", "-t", "compdb")})
    before = snapshot()
    done = ptxgen("migrate", "lib", "--json", "--compile-commands", "db.json")
    assert (done.exit_code, snapshot()) == (0, before)
    both, device = json.loads(done.stdout)
    assert [(each["migrated"], each["put_back"]) for each in (both, device)] == [(False, True), (True, False)]
    assert both["reason"].startswith("it breaks the build of host.cpp for the host: ")
    assert [(each["name"], each["target"], each["identical"]) for each in device["kernels"]] == [
        ("_Z1kPj", "sm_80", True),
        ("_Z1kPj", "sm_90", True),
    ]
    assert "src/broken.cpp: warning: its command for the host is skipped: src/broken.cpp:2: 'y'" in done.stderr
    assert "| Commands skipped | 1 |" in done.stderr


def test_the_statement_that_makes_a_kernel_worse_is_found(prove):
    """The kernel does more work once the header for `brev` is included, as no look at the statement could tell."""
    names = {"a": "popc.b32", "b": "clz.b32", "c": "brev.b32", "d": "bfind.u32", "e": "popc.b32"}
    kernels = """
        __global__ void other(unsigned* p) { *p = e(*p); }
        __global__ void hurt(volatile unsigned* p) {
          p[0] = a(p[0]) + b(p[1]) + c(p[2]) + d(p[3]);
        #ifdef PTXGEN_HAS_BREV
          p[4] = p[5];
        #endif
        }
    """
    write({"k.cu": "".join(function(*item) for item in names.items()) + kernels})
    migration = prove(clang("--cuda-device-only"))
    assert list(fates(migration).values()) == ["compared", "compared", "put back", "compared", "compared"]
    assert migration.outcomes[2].reason.startswith("hurt in k.cu for sm_80: ")
    assert migration.outcomes[2].reason.endswith(" instructions")
    assert [kernel.is_identical for kernel in migration.proof.kernels] == [True, True]


def test_a_header_that_cannot_be_included_costs_no_search(prove):
    calls = " + ".join(f"f{n}(p[{n}])" for n in range(30))
    functions = "".join(function(f"f{n}", ["popc.b32", "clz.b32"][n % 2]) for n in range(30))
    write({"k.cu": f"{functions}__global__ void k(unsigned* p) {{ *p = {calls}; }}"})
    migration = prove(clang("--cuda-device-only", "-std=c++14"))
    assert (set(fates(migration).values()), migration.patch) == ({"put back"}, "")
    assert "C++17" in migration.outcomes[0].reason
    assert migration.proof.builds <= 6


def test_a_command_for_device_code_alone_gets_no_host_pass(prove):
    kernel = '__global__ void k(unsigned* p) { *p = a(*p); }\nvoid host() { asm("no such instruction"); }\n'
    write({"k.cu": function("a") + kernel})
    migration = prove({"directory": ".", "file": "k.cu", "command": f"{toolchains.tool('nvcc')} -ptx k.cu"})
    assert (fates(migration), migration.proof.skipped) == ({"k.cu:1": "compared"}, [])


def test_a_function_counts_as_reached_only_if_a_kernel_calls_it(prove):
    apart = "__device__ __attribute__((noinline))"
    kernel = "__global__ void k(unsigned* p) { *p = called(*p); }\n"
    write({"k.cu": function("called", start=apart) + function("uncalled", start=apart) + kernel})
    assert fates(prove(clang("--cuda-device-only"))) == {"k.cu:1": "compared", "k.cu:2": "not reached"}


def test_a_header_that_the_copy_cannot_replace_is_not_called_proved(prove, monkeypatch):
    write({"lib/a.cuh": function("a"), "k.cu": "#include <a.cuh>\n__global__ void k(unsigned* p) { *p = a(*p); }\n"})
    monkeypatch.setenv("CPATH", str(Path("lib").resolve()))
    migration = prove(clang("--cuda-device-only"))
    assert fates(migration) == {"lib/a.cuh:1": "not reached"}
    assert "CPATH" in migration.proof.skipped[0].reason


def test_a_variable_in_front_of_the_compiler_is_set(prove):
    write({"extra/n.h": "", "k.cu": "#include <n.h>\n" + function("a") + "__global__ void k(int* p) { *p = a(*p); }"})
    entry = clang("--cuda-device-only")
    entry["arguments"][:0] = ["env", f"CPATH={Path('extra').resolve()}"]
    assert fates(prove(entry)) == {"k.cu:2": "compared"}


def test_new_specs_are_rendered_for_the_builds_alone():
    block = 'asm("add.cc.u32 %0, %0, %2; addc.u32 %1, %1, 0;" : "+r"(low), "+r"(high) : "r"(n));'
    write({"k.cu": f"__global__ void k(unsigned* p, unsigned low, unsigned high, int n) {{\n{block}\n*p = high;}}"})
    write({"db.json": json.dumps([clang("--cuda-device-only")])})
    project = Project.init(".", "lib")
    before = snapshot()
    migration = project.migrate(["k.cu"], new_specs=True, compile_commands="db.json")
    assert (fates(migration), snapshot()) == ({"k.cu:2": "compared"}, before)
    assert Path("generated/include").absolute() in migration.proof.include_folders


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_the_compilers_and_leaves_nothing(number, tmp_path):
    started, scratch = tmp_path / "started", tmp_path / "scratch"
    scratch.mkdir()
    os.mkfifo(started)
    write({"k.cu": function("a"), "slow-gcc": f"#!/bin/sh\nsleep 600 > '{started}' &\nwait\n"})
    Path("slow-gcc").chmod(0o755)
    write({"db.json": json.dumps([{"directory": ".", "file": "k.cu", "command": "./slow-gcc -c k.cu"}])})
    before = snapshot()
    command = [sys.executable, "-m", "ptxgen", "migrate", ".", "--write", "--compile-commands", "db.json"]
    environment = os.environ | {"TMPDIR": str(scratch), "PYTHONPATH": str(toolchains.ROOT)}
    # A shell's background job would pass on that it ignores SIGINT.
    process = subprocess.Popen(command, env=environment, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    with started.open() as pipe:  # opens when `sleep` has started, and ends when it has ended
        process.send_signal(number)
        assert process.wait(60) != 0
        assert select.select([pipe], [], [], 60)[0]
    assert (snapshot(), list(scratch.iterdir())) == (before, [])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "db.json:1:1: error: cannot read the file"),
        ('[\n{"directory"}]', "db.json:2:13: error: not JSON"),
        ('[{"file": "k.cu"}]', "not a list of compile commands: 0: directory: Field required"),
        ('[{"directory": ".", "file": "k.o", "command": "ar r k.a k.o"}]', "no command that compiles"),
    ],
)
def test_a_bad_database_changes_nothing(text, message):
    write({"k.cu": function("a"), **({"db.json": text} if text else {})})
    done = ptxgen("migrate", ".", "--write", "--compile-commands", "db.json")
    assert (done.exit_code, Path("k.cu").read_text()) == (2, function("a"))
    assert message in done.stderr
