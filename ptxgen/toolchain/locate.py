"""Finds CUDA's tools: in NVIDIA's wheels first, then in a system toolkit."""

from __future__ import annotations

import os
import shutil
import sys
from pathlib import Path

HOW_TO_GET = (
    "install NVIDIA's wheels with `pip install 'cuda-toolkit[nvcc,nvrtc]'` (ptxgen's `cuda` extra), "
    "or put a whole CUDA toolkit on PATH"
)

# Below a toolkit's or a wheel's folder: on Linux, and on Windows up to CUDA 12, in toolkit 13 and in its wheels.
_NVRTC = (
    "lib/libnvrtc.so.*",
    "lib64/libnvrtc.so.*",
    "bin/nvrtc64_*_0.dll",
    "bin/x64/nvrtc64_*_0.dll",
    "bin/x86_64/nvrtc64_*_0.dll",
)


def _roots() -> list[Path]:
    wheels = [Path(entry) / "nvidia" / part for entry in sys.path for part in ("cu13", "cuda_nvcc", "cuda_nvrtc")]
    named = [Path(os.environ[name]) for name in ("CUDA_HOME", "CUDA_PATH") if name in os.environ]
    on_path = [Path(nvcc).resolve().parent.parent] if (nvcc := shutil.which("nvcc")) else []
    return wheels + named + on_path


def program(name: str) -> Path | None:
    folders = [str(root / "bin") for root in _roots()] + [os.environ.get("PATH", "")]
    found = shutil.which(name, path=os.pathsep.join(folders))
    return Path(found) if found else None


def nvrtc() -> Path | None:
    return next((path for root in _roots() for pattern in _NVRTC for path in sorted(root.glob(pattern))), None)


def include_folder(tool: Path) -> Path:
    """The headers that came with a program or a library, which lies one or two folders below their toolkit's."""
    above = tool.parent.parent
    return (above.parent if above.name == "bin" else above) / "include"
