"""`ptxgen init`."""

from __future__ import annotations

import shlex
from pathlib import Path

import click

from ptxgen import scaffold


@click.command("init")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--namespace", metavar="NS", help="The C++ namespace and include prefix.  [default: DIR's name and _ptx]")
def init_command(folder: Path, namespace: str | None) -> None:
    """Start a project with specs of its own."""
    for path in scaffold.create(folder, namespace):
        click.echo(f"wrote {path}")
    enter = f"cd {shlex.quote(str(folder))} && " * (folder != Path())
    click.echo(f"Next: {enter}ptxgen render && ptxgen verify")
