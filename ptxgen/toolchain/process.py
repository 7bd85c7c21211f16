"""Runs a tool, for a bounded time."""

from __future__ import annotations

import subprocess
from collections.abc import Sequence
from pathlib import Path

from ptxgen.errors import InputError

TIMEOUT = 300.0


def run(command: Sequence[str | Path], timeout: float = TIMEOUT, feed: str = "") -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command, input=feed, capture_output=True, encoding="utf-8", errors="replace", timeout=timeout, check=False
        )
    except subprocess.TimeoutExpired:
        raise InputError.of(f"{command[0]} did not finish within {timeout:g} s") from None
    except OSError as error:
        raise InputError.of(f"cannot run {command[0]}: {error.strerror}") from None
