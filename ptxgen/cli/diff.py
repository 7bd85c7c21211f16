"""`ptxgen diff`."""

from __future__ import annotations

from pathlib import Path

import click

from ptxgen.cli.common import FINDING, specs_option
from ptxgen.cli.progress import status_line
from ptxgen.diff.compare import diff
from ptxgen.diff.report import FORMATS
from ptxgen.project import Project
from ptxgen.settings import Settings


@click.command("diff", short_help="Say what a change of specs means for callers.")
@click.argument("old")
@click.argument("new", required=False)
@specs_option
@click.option("--format", "style", type=click.Choice(list(FORMATS)), default="text", show_default=True)
@click.pass_context
def diff_command(context: click.Context, old: str, new: str | None, specs: tuple[Path, ...], style: str) -> None:
    """Say what changed for callers from OLD to NEW; exit with 1 if any of it breaks them.

    Each is a specs folder, a project's folder or a git revision. NEW is by default the project as it is now.
    """
    with status_line("reading both sides") as progress:
        found = diff(old, new, Settings.find().override(specs=specs), Project, progress)
    for warning in found.warnings:
        click.echo(warning, err=True)
    click.echo(FORMATS[style](found), nl=False)
    context.exit(FINDING if found.breaking else 0)
