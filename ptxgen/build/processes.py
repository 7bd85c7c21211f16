"""Runs programs side by side, and ends them all when the work is interrupted."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from ptxgen.build.diagnostics import Failure
from ptxgen.errors import InputError

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class Stopped(Exception):
    """Ends a thread whose work is no longer wanted."""


class Processes:
    def __init__(self) -> None:
        if not hasattr(os, "killpg"):
            raise InputError.of("--compile-commands needs a POSIX system; on Windows, run ptxgen and the build in WSL")
        self.cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        self._lock = threading.Lock()
        self._running: set[int] = set()
        self._stopped_by: BaseException | None = None

    def run(self, words: Sequence[str | Path], folder: Path, variables: Iterable[tuple[str, str]] = ()) -> str:
        """What the program printed, or else raises `Failure`. It runs in `folder`, with its temporary files there."""
        environment = os.environ | dict(variables) | {"TMPDIR": str(folder), "LC_ALL": "C", "CCACHE_DISABLE": "1"}
        with self._lock:
            if self._stopped_by:
                raise Stopped
            try:
                process = subprocess.Popen(
                    words,
                    cwd=folder,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    process_group=0,  # so that its own children can be ended with it
                )
            except (OSError, ValueError) as error:
                raise Failure(f"cannot run {words[0]}: {getattr(error, 'strerror', error)}") from None
            self._running.add(process.pid)
        output = os.fsdecode(process.communicate()[0])
        with self._lock:
            self._running.remove(process.pid)
            if self._stopped_by:
                raise Stopped
        if process.returncode:
            raise Failure(output or f"{words[0]} ended with status {process.returncode}")
        return output

    def each(self, work: Callable[[_Item], _Result], items: Iterable[_Item]) -> list[_Result]:
        """Does the work in threads. An interrupt, or an error in one of them, ends every program that is running."""
        with ThreadPoolExecutor(self.cores) as pool:
            try:
                return list(pool.map(work, items))
            except BaseException as error:
                cause = self._stop(error)
                pool.shutdown(cancel_futures=True)
                raise cause from None

    def _stop(self, error: BaseException) -> BaseException:
        """Gives the first error, which the other threads' `Stopped` must not hide."""
        with self._lock:
            self._stopped_by = self._stopped_by or error
            for group in self._running:
                with suppress(ProcessLookupError):
                    os.killpg(group, signal.SIGKILL)
            return self._stopped_by
