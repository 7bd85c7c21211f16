"""The compilers that tests use. A missing one skips the test, except in CI, where it fails it."""

import os
import shutil
from pathlib import Path

import pytest

from ptxgen.toolchain import locate
from ptxgen.toolchain.compilers import Clang, Nvcc, Nvrtc
from ptxgen.toolchain.ptxas import Ptxas

ROOT = Path(__file__).resolve().parent.parent
INCLUDE = ROOT / "generated" / "include"
# `.ci/toolchains` installs the older releases here.
OLDER = Path(os.environ.get("PTXGEN_TOOLCHAINS", ROOT / ".toolchains"))
_OLDER = {
    "ptxas-11.8": "cu118/nvidia/cuda_nvcc/bin/ptxas",
    "ptxas-12.9": "cu129/nvidia/cuda_nvcc/bin/ptxas",
    "nvrtc-12.0": "cu120/nvidia/cuda_nvrtc/lib/libnvrtc.so.12",
    "nvrtc-12.9": "cu129/nvidia/cuda_nvrtc/lib/libnvrtc.so.12",
    "ptxas-12.0": "ptxas120/nvidia/cuda_nvcc/bin/ptxas",
    "ptxas-12.4": "ptxas124/nvidia/cuda_nvcc/bin/ptxas",
    "ptxas-13.0": "cu130/nvidia/cu13/bin/ptxas",
    "nvcc-13.0": "cu130/nvidia/cu13/bin/nvcc",
    "cutlass": "cutlass/cutlass_library/source/include",
    "rustc-nvptx": "rust/rustc",
}


def missing(why):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(why)


def tool(name):
    """The path of `ptxas`, `nvrtc`, `nvrtc-12.0`, `clang++-22`, `cmake` and so on."""
    if name in _OLDER:
        path, hint = OLDER / _OLDER[name], "run .ci/toolchains"
    elif name in ("nvrtc", "ptxas", "nvcc", "cuobjdump", "nvdisasm"):
        path, hint = locate.nvrtc() if name == "nvrtc" else locate.program(name), "install the `cuda` extra"
    else:
        path, hint = shutil.which(name), "run .ci/toolchains"
    if not (path and Path(path).exists()):
        missing(f"{name} is not installed; {hint}")
    if name.startswith("nvcc"):
        tool("g++")  # nvcc preprocesses with it, also for device code alone
    return Path(path)


def compiler(name):
    return {"nvcc": Nvcc, "nvrtc": Nvrtc, "clang++": Clang}[name.partition("-")[0]](tool(name))


def ptxas(name="ptxas"):
    return Ptxas.at(tool(name))
