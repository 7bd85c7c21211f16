"""Shows on a terminal that a slow command is at work."""

from __future__ import annotations

import os
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

QUIET_SECONDS = 1.5  # with the time to start, a command that takes two seconds shows a line
_REDRAW_SECONDS = 0.25


def _write(text: str) -> None:
    """Goes around the stream's lock, which would stay held in a worker that is forked at this moment."""
    os.write(sys.stderr.fileno(), text.encode(errors="replace"))


@contextmanager
def status_line(step: str) -> Iterator[Callable[[str], None]]:
    """Keeps a line such as `rendering 3/40: ld (5 s)` on standard error, and wipes it at the end.

    Gives a function that names the next step. A thread draws the line, so the seconds count on during one long step.
    Nothing is written for quick work, or if standard error is no terminal.
    """
    started, finished = time.monotonic(), threading.Event()

    def announce(next_step: str) -> None:
        nonlocal step
        step = next_step

    def draw() -> None:
        pause, width = QUIET_SECONDS, 0
        while not finished.wait(pause):
            line = f"{step} ({time.monotonic() - started:.0f} s)"[: shutil.get_terminal_size().columns - 1]
            pause, width = _REDRAW_SECONDS, max(width, len(line))
            _write(f"\r{line:{width}}")
        if width:
            _write(f"\r{' ' * width}\r")

    if not (sys.stderr and sys.stderr.isatty()):
        yield announce
        return
    drawing = threading.Thread(target=draw, daemon=True)
    drawing.start()
    try:
        yield announce
    finally:
        finished.set()
        drawing.join()
