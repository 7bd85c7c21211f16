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
    libraries = (
        path for root in _roots() for lib in ("lib", "lib64") for path in sorted((root / lib).glob("libnvrtc.so.*"))
    )
    return next(libraries, None)
