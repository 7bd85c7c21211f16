"""`ptxgen migrate`."""

from __future__ import annotations

import dataclasses
import json
from collections import Counter
from pathlib import Path

import click

from ptxgen.cli.common import BAD_INPUT, counted, specs_option
from ptxgen.cli.progress import status_line
from ptxgen.migrate.model import Migration
from ptxgen.project import Project
from ptxgen.settings import Settings


@click.command("migrate", short_help="Turn asm statements into wrapper calls.")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option("--write", is_flag=True, help="Change the files, and print no patch.")
@click.option("--new-specs", is_flag=True, help="Write a spec for each block of several instructions.")
@click.option("--exclude", multiple=True, metavar="PATTERN", help="Skip the files and folders that match.")
@click.option("--json", "as_json", is_flag=True, help="Print what became of each statement, and no patch.")
@specs_option
@click.pass_context
def migrate_command(
    context: click.Context,
    /,
    paths: tuple[Path, ...],
    write: bool,
    new_specs: bool,
    exclude: tuple[str, ...],
    as_json: bool,
    specs: tuple[Path, ...],
) -> None:
    """Print a patch that turns the asm statements of C++ and Python files into wrapper calls.

    Standard error says which statements stay and why, and where a call differs from its statement.
    Nothing is compiled or executed.
    """
    project = Project(Settings.find().override(specs=specs))
    with status_line("reading the specs") as progress:
        migration = project.migrate(paths, write=write, new_specs=new_specs, exclude=exclude, progress=progress)
    if as_json:
        click.echo(json.dumps([dataclasses.asdict(outcome) for outcome in migration.outcomes], indent=2))
    else:
        if not write:
            # As bytes, so that line endings and encodings stay as they are.
            click.echo(migration.patch.encode(errors="surrogateescape"), nl=False)
        for outcome in migration.outcomes:
            for remark in outcome.notes if outcome.migrated else [f"left: {outcome.reason}"]:
                click.echo(f"{outcome.path}:{outcome.line}:{outcome.column}: {remark}", err=True)
    for problem in migration.warnings + migration.problems:
        click.echo(problem, err=True)
    click.echo(_summary(migration, write), err=True)
    context.exit(BAD_INPUT if migration.problems else 0)


def _summary(migration: Migration, write: bool) -> str:
    migrated = sum(outcome.migrated for outcome in migration.outcomes)
    changed = sum(rewrite.old is not None for rewrite in migration.rewrites)
    notes = Counter(note.partition(":")[0] for outcome in migration.outcomes for note in outcome.notes)
    sentences = [
        f"{'Migrated' if write else 'The patch migrates'} {migrated:,} of "
        f"{counted(len(migration.outcomes), 'PTX statement')}, in {counted(changed, 'file')}."
    ]
    if notes:
        sentences.append(f"Calls that are stricter than their asm: {notes['stricter']:,}; looser: {notes['looser']:,}.")
    if specs := len(migration.rewrites) - changed:
        sentences.append(f"Run `ptxgen render` for the {counted(specs, 'new spec')}.")
    return " ".join(sentences)
