"""Compiles test sources for either vendor, with warnings as errors and no vendor's header."""

import subprocess

from tests import toolchains

AMD_CLANGS = ["clang++-19", "clang++-22"]
AMD_TARGETS = ["gfx90a", "gfx942", "gfx1100"]
STRICT = ["-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Werror"]

PRELUDE = """
#ifndef KERNEL
#ifdef __clang__
#define KERNEL extern "C" __attribute__((global)) void
#define SHARED __attribute__((shared))
#define DEVICE __attribute__((device))
#else
#define KERNEL extern "C" __global__ void
#define SHARED __shared__
#define DEVICE __device__
#endif
#endif
using namespace ptxgen::portable;
using u32 = unsigned;
using u64 = unsigned long long;
"""


def source(body, header="portable.cuh"):
    return f"#include <ptxgen/{header}>\n{PRELUDE}\n{body}\n"


def run(*command, text=None, folder=None):
    return subprocess.run(command, input=text, cwd=folder, capture_output=True, text=True, timeout=600, check=False)


def succeed(*command, text=None):
    done = run(*command, text=text)
    assert done.returncode == 0, done.stdout + done.stderr[:4000]
    return done.stdout


def hip(clang, target, *options, include=toolchains.INCLUDE):
    """The command that compiles standard input as device code."""
    device = ["-x", "hip", "--cuda-device-only", "-nogpuinc", "-nogpulib", "--no-gpu-bundle-output"]
    strict = ["-std=c++17", *STRICT, "-Wno-atomic-alignment", f"-I{include}"]
    return [toolchains.tool(clang), *device, f"--offload-arch={target}", *strict, *options, "-"]


def llvm_ir(text, clang, target, *options):
    return succeed(*hip(clang, target, "-O1", "-S", "-emit-llvm", "-o", "-", *options), text=text)


def amd_object(text, clang, target, folder, *options):
    """The ELF file's bytes. Only an object shows that the back end can select every instruction."""
    succeed(*hip(clang, target, "-O1", "-c", "-o", folder / "device.o", *options), text=text)
    content = (folder / "device.o").read_bytes()
    assert content[:4] == b"\x7fELF" and content[18] == 224  # EM_AMDGPU
    return content


def cuda(text, compiler, target="sm_90", *options):
    strict = STRICT if compiler.startswith("clang") else []
    return toolchains.compiler(compiler).compile(text, target, [f"-I{toolchains.INCLUDE}", *strict, *options])


def ptx(text, compiler, target="sm_90", *options):
    done = cuda(text, compiler, target, *options)
    assert done.ptx and "warning" not in done.log, done.log[:4000]
    return done.ptx
