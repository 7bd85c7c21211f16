"""What the commands share."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ptxgen.settings import Settings

if TYPE_CHECKING:
    from ptxgen.project import Project

FINDING = 1
BAD_INPUT = 2

specs_option = click.option(
    "--specs",
    multiple=True,
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="A specs folder to use in place of the bundled one. May be repeated.",
)


def project(**flags: Any) -> Project:
    from ptxgen.project import Project  # `ptxgen --include-dir` needs none of the generator

    made = Project(Settings.find().override(**flags))

    @click.get_current_context().call_on_close
    def print_warnings() -> None:
        for warning in made.warnings:
            click.echo(warning, err=True)

    return made


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
