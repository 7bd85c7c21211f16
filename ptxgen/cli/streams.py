"""Makes standard output and standard error behave alike on every system."""

from __future__ import annotations

import errno
import io
import sys
from contextlib import suppress

import click


def use_utf8() -> None:
    """A pipe or a file gets UTF-8, whatever the locale. What a stream cannot encode is written as an escape."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")


def report(error: OSError) -> None:
    """Says in one line what the system refused, such as output to a full disk."""
    subject = error.filename or ("cannot write the output" if error.errno == errno.ENOSPC else "the system refused")
    with suppress(OSError):
        click.echo(f"ptxgen: error: {subject}: {error.strerror or error}", err=True)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            with suppress(OSError):
                stream.close()  # or Python would try again as it ends, and change the exit status
