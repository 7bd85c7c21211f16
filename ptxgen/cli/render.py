"""`ptxgen render`."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import Any

import click

from ptxgen.cli.common import FINDING, counted, project, specs_option


@click.command("render")
@specs_option
@click.option("--out", metavar="DIR", type=click.Path(path_type=Path), help="The output folder.  [default: generated]")
@click.option(
    "--only", multiple=True, metavar="INSTR", help="Render this instruction and leave the others. May be repeated."
)
@click.option("--namespace", metavar="NS", help="The C++ namespace, and the macros' prefix.  [default: ptxgen]")
@click.option("--check", is_flag=True, help="Write nothing; exit with 1 if the output is stale.")
@click.pass_context
def render_command(context: click.Context, /, check: bool, **flags: Any) -> None:
    """Write the headers, docs and schemas."""
    current = project(**flags)
    changes, out = current.render(check), current.settings.out
    if not check:
        click.echo(
            f"{out}: {counted(len(changes.written), 'file')} written, {len(changes.removed)} removed, {changes.unchanged} unchanged"
        )
    elif changes.stale:
        for path in changes.stale:
            state = "left over" if path in changes.removed else "stale" if (out / path).exists() else "missing"
            click.echo(f"{state}: {out / path}")
        click.echo(f"To mend this, run: {_command(flags)}")
        context.exit(FINDING)
    else:
        click.echo(f"{out}: {counted(changes.unchanged, 'file')} up to date")


def _command(flags: dict[str, Any]) -> str:
    words = ["ptxgen", "render"]
    for name, given in flags.items():
        for value in given if isinstance(given, tuple) else [given]:
            option = f"--{name.replace('_', '-')}"
            words += [option] if value is True else [option, str(value)] if value else []
    return shlex.join(words)
