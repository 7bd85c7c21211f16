"""Compiles a Python kernel from its source, or takes its cubin from a folder, and launches it through the driver.

`pytest tests/gpu/test_python.py --rehearse --cubins DIR` fills that folder without a GPU. With it, the same tests run
on a machine that has other releases of the kernel languages, or none.
"""

import functools
import hashlib
import json
import re
import tempfile
from pathlib import Path

import numpy as np
import pytest

from tests import toolchains
from tests.gpu import device
from tests.python import sources

THREADS = 128
SHARED_BYTES = 32 * 1024


class Cubin(device.Module):
    """Has one kernel, which takes a pointer to 32-bit integers."""

    def __init__(self, gpu, entry, image):
        super().__init__(gpu, "")
        self.entry, self.image = entry, image

    @functools.cached_property
    def _loaded(self):
        return self.gpu.device.load(self.image), {self.entry: []}

    def run(self, memory, blocks=1):
        scratch = [np.uint64(0)] * 2  # Triton adds two such pointers to every kernel
        self.launch(self.entry, memory, *scratch, grid=blocks, block=THREADS, shared=SHARED_BYTES)


@functools.cache
def _packages():
    return b"".join(path.read_bytes() for path in sorted((toolchains.ROOT / "generated" / "python").rglob("*.py")))


def build(gpu, language, source, function, folder, least_release=None):
    """`folder` may be None. Without the cubin and without the language, the test is skipped."""
    digest = hashlib.sha256(f"{function} {source}".encode() + _packages()).hexdigest()
    path = folder and folder / f"{language}-{digest[:20]}.json"
    if path and path.exists():
        kept = json.loads(path.read_text())
        return Cubin(gpu, kept["entry"], bytes.fromhex(kept["cubin"]))
    pytest.importorskip("cutlass" if language == "cute" else "triton", least_release)
    with tempfile.TemporaryDirectory() as scratch:
        ptx, cubin = sources.compiled(language, getattr(sources.imported(source, Path(scratch)), function))
    entry = re.search(r"\.entry (\w+)", ptx)[1]
    if path:
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"entry": entry, "cubin": cubin.hex()}))
    return Cubin(gpu, entry, cubin)
