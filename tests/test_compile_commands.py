"""What is made of the entries of a compile_commands.json, before anything runs."""

import json
import re
import shlex
from pathlib import Path

import pytest

from ptxgen.build import database, machine_code
from ptxgen.build.builder import Builder
from ptxgen.build.diagnostics import Failure
from ptxgen.build.flags import Input
from tests import toolchains
from tests.commands import run


@pytest.fixture
def read(tmp_path):
    """The commands, with the test's folder written as `TOP`, and the reasons for those that are skipped."""
    (tmp_path / "out").mkdir()
    for name, text in {"out/pre.h": "", "out/a.rsp": '-I"../my inc" @b.rsp', "out/b.rsp": "-DB", "out/c": "@c"}.items():
        (tmp_path / name).write_text(text)

    def commands(line):
        (path := tmp_path / "db.json").write_text(
            json.dumps([{"directory": "out", "file": "../k.cu", "command": line}])
        )
        found, skipped = database.read(path)
        lines = [
            [
                *map("=".join, each.variables),
                each.compiler,
                *(f"{a.flag}{a.path}" if isinstance(a, Input) else a for a in each.arguments),
            ]
            for each in found
        ]
        return [shlex.join(words).replace(str(tmp_path), "TOP") for words in lines] + [each.reason for each in skipped]

    return commands


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("ccache nvcc -MD -MT k.o -MF k.o.d -x cu -c ../k.cu -o k.o", "nvcc -x cu"),
        ("cmake -E env A=1 sccache ./nvcc -dc ../k.cu --output-file=k.o", "A=1 TOP/out/nvcc -rdc=true"),
        ("export A=/a && B=$A/b:$UNSET gcc -c ../k.cu C=1", "A=/a 'B=/a/b:$UNSET' gcc C=1"),
        ("NVCC_APPEND_FLAGS='-I.. --keep -G' nvcc -O3 -c ../k.cu", "NVCC_APPEND_FLAGS= nvcc -O3 -I=TOP -G"),
        ("nvcc --keep --keep-dir=. -odir objects --time t.csv -cubin ../k.cu", "nvcc"),
        ("nvcc --generate-dependencies-with-compile --dependency-output k.d -c ../k.cu", "nvcc"),
        ("nvcc ../k.cu other.cu extra.o -o app -DCONFIG=a.h -D B.h", "nvcc -DCONFIG=a.h -D B.h"),
        (
            "nvcc -I.,.. -isystem=s --pre-include pre.h ../k.cu",
            "nvcc -I=TOP/out -I=TOP -isystem=TOP/out/s -include=TOP/out/pre.h",
        ),
        ("nvcc --options-file a.rsp -Xptxas -c -c ../k.cu", "nvcc '-I=TOP/my inc' -DB -Xptxas -c"),
        ("nvcc -Xcompiler=-fPIC,-O2 -ccbin g++ -c ../k.cu", "nvcc -Xcompiler -fPIC,-O2 -ccbin g++"),
        ("nvcc -Xcompiler -MD,-MF,/k.d,-Ii,-O2 -c ../k.cu", "nvcc -Xcompiler=-ITOP/out/i -Xcompiler -O2"),
        ("g++-12 -iquote q -include cstdio -Wp,-MD,k.d -ok.o -c ../k.cu", "g++-12 -iquoteTOP/out/q -include cstdio"),
        (
            "clang++ -Xclang -include-pch -Xclang p.pch -Xclang -include -Xclang pre.h ../k.cu",
            "clang++ -includeTOP/out/pre.h",
        ),
        (": && cd .. && c++ -Ia -save-temps=obj -c k.cu > log 2>&1 && rm k.cu", "c++ -ITOP/a"),
        ("nvcc -DA='$(touch x);' -c ../k.cu", "nvcc '-DA=$(touch x);'"),
        ("icpx -c ../k.cu", "icpx is not nvcc, clang or gcc"),
        ("gcc @gone.rsp -c ../k.cu", "cannot read the response file gone.rsp: No such file or directory"),
        ("gcc @c -c ../k.cu", "the response file c includes itself"),
        ("gcc '-c ../k.cu", "cannot split it into words: no closing quotation"),
    ],
)
def test_a_command_loses_its_outputs_and_its_relative_paths(read, line, expected):
    assert read(line) == [expected]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("_ZN33_GLOBAL__N__05c55d9a_4_a_cu__Z1gj4anonEPj", "_ZN12_GLOBAL__N_14anonEPj"),
        (
            "__nv_static_31__1770f274_4_b_cu_91647a7f_12624__ZN2v242_GLOBAL__N__1770f274_4_b_cu_91647a7f_126241qEv",
            "_ZN2v212_GLOBAL__N_11qEv",
        ),
        ("_ZN2v142_GLOBAL__N__1770f274_4_b_cu_91647a7f_126241qEv", "_ZN2v112_GLOBAL__N_11qEv"),
        (f"_ZN110_GLOBAL__N__1770f274_77_{'b' * 74}_cu_91647a7f1qEv", "_ZN12_GLOBAL__N_11qEv"),
        ("_ZL1kPj__intern__5f1c2e0a9b3d4c77", "_ZL1kPj"),
    ],
)
def test_a_kernels_name_loses_the_hash_of_its_path(name, expected):
    assert machine_code.stable_name(name) == expected


def test_errors_are_read_with_the_lines_that_led_to_them():
    printed = """\
/a.cu(3): warning #177-D: variable "x" was declared but never referenced
/h.cuh(7): error: static assertion failed
    static_assert(ok, "error: no");
          detected during:
            instantiation of "void f<N>() [with N=1]" at line 12 of /a.cu
In file included from /b.h:2,
                 from /a.cpp:1:
/h.cuh:11:2: error: #error "too old"
In file included from /a.cpp:1:
In file included from /b.h:2:
/h.cuh:5:1: fatal error: unknown type
/b.h:9:3: note: in instantiation of function template specialization 'f<1>' requested here
ptxas /tmp/a.ptx, line 34; error   : Feature 'elect' requires .target sm_90 or higher
"""
    header, way = Path("/h.cuh"), [(Path("/b.h"), 2), (Path("/a.cpp"), 1)]
    assert [(error.message, error.lines, error.included_from) for error in Failure(printed).errors] == [
        ("static assertion failed", [(header, 7), (Path("/a.cu"), 12)], []),
        ('#error "too old"', [(header, 11)], way),
        ("unknown type", [(header, 5), (Path("/b.h"), 9)], way),
        ("Feature 'elect' requires .target sm_90 or higher", [], []),
    ]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("-cubin -arch=sm_90a", {"sm_90a": "-cubin"}),
        ("-c -arch=sm_90a", {"compute_90": "-cubin", "sm_90a": "-c"}),
        (
            "-c -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=compute_90",
            {"sm_80": "-c", "compute_90": "-cubin"},
        ),
    ],
)
def test_a_command_has_a_pass_for_each_target_that_it_makes(words, expected, tmp_path):
    (tmp_path / "k.cu").touch()
    entry = {"directory": ".", "file": "k.cu", "command": f"{toolchains.tool('nvcc')} {words} k.cu"}
    (tmp_path / "db.json").write_text(json.dumps([entry]))
    (command,), _ = database.read(tmp_path / "db.json")
    assert {each.target: each.mode for each in Builder(tmp_path).passes(command)} == expected


def test_a_kernel_that_was_not_measured_is_not_called_unharmed():
    with pytest.raises(Failure, match="no registers or no instructions for k"):
        machine_code.read("\t\tFunction : k\n        /*0000*/  EXIT ;  /* 0x000000000000794d */\n")


@pytest.mark.parametrize("start", ["__global__", "__device__"])
def test_registers_and_stack_are_measured_before_linking_too(start, tmp_path):
    body = "int a[64]; for (int i = 0; i < 64; i++) a[i] = p[i] * n; for (int i = 0; i < n; i++) a[p[i]]++; *p = a[n];"
    (tmp_path / "k.cu").write_text(f'extern "C" {start} void f(int* p, int n) {{ {body} }}')
    said = run(toolchains.tool("nvcc"), "-cubin", "-rdc=true", "-Xptxas=-v", "k.cu", cwd=tmp_path, with_stderr=True)
    listing = run(toolchains.tool("cuobjdump"), *machine_code.CUOBJDUMP_FLAGS, tmp_path / "k.cubin")
    code = machine_code.read(listing)["f"]
    assert code.local_bytes == int(re.search(r"(\d+) bytes stack frame", said)[1]) >= 256
    assert code.registers > max(map(int, re.findall(r"\bR(\d+)\b", listing.partition("Function : f")[2])))
    assert 0 < code.local_accesses < code.instructions
