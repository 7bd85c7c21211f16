"""Makes the names of kernels readable."""

from __future__ import annotations

import shutil
from collections.abc import Sequence

from ptxgen.toolchain import process

MAX_LENGTH = 120


def readable(names: Sequence[str]) -> list[str]:
    """Without their parameters, such as `gemm<128, true>`. They stay mangled where binutils is not installed."""
    if names and (demangler := shutil.which("c++filt")):
        names = process.run([demangler, "--no-params"], feed="\n".join(names)).stdout.splitlines()
    return [name if len(name) <= MAX_LENGTH else f"{name[: MAX_LENGTH - 1]}…" for name in names]
