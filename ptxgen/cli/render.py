"""`ptxgen render`."""

from __future__ import annotations

import os
import shlex
import sys
from pathlib import Path
from typing import Any

import click

from ptxgen import depfile
from ptxgen.cache.results import Cache
from ptxgen.cli.common import FINDING, counted, project_of, specs_option
from ptxgen.cli.progress import status_line
from ptxgen.settings import Settings, settings_file

_PATH = click.Path(path_type=Path)
_FILE = click.Path(path_type=Path, dir_okay=False)


@click.command("render")
@specs_option
@click.option("--bundled/--no-bundled", default=None, help="Render the bundled specs beside those of --specs.")
@click.option("--out", metavar="DIR", type=_PATH, help="The output folder.  [default: generated]")
@click.option(
    "--only", multiple=True, metavar="INSTR", help="Render this instruction and leave the others. May be repeated."
)
@click.option(
    "--instruction",
    "instructions",
    multiple=True,
    metavar="INSTR",
    help="Render this instruction, or a pattern such as 'mbarrier.*', and remove the others. May be repeated.",
)
@click.option("--target", "targets", multiple=True, metavar="T", help="Keep only forms that T has. May be repeated.")
@click.option(
    "--used-by",
    multiple=True,
    metavar="PATH",
    type=_PATH,
    help="Keep only the functions that this source file, or those in this folder, may call. May be repeated.",
)
@click.option("--namespace", metavar="NS", help="The C++ namespace, and the macros' prefix.  [default: ptxgen]")
@click.option("--include-prefix", metavar="DIR", help="The headers' folder in #include <...>.  [default: ptxgen]")
@click.option(
    "--templates",
    multiple=True,
    metavar="DIR",
    type=_PATH,
    help="Templates that replace bundled ones. May be repeated.",
)
@click.option("--single-header", metavar="FILE", type=_PATH, help="Write one self-contained header and nothing else.")
@click.option("--check", is_flag=True, help="Write nothing; exit with 1 if the output is stale.")
@click.option(
    "--list-inputs", is_flag=True, help="Write nothing; print the folders and files that the output depends on."
)
@click.option(
    "--depfile", "depfile_path", metavar="FILE", type=_FILE, help="Write a rule for Make or Ninja with what was read."
)
@click.option(
    "--stamp", metavar="FILE", type=_FILE, help="The target of that rule, which is touched.  [default: the depfile]"
)
@click.option(
    "--jobs",
    "-j",
    metavar="N",
    type=click.IntRange(1),
    help="The most processes.  [default: one a core, up to 8]",
)
@click.pass_context
def render_command(
    context: click.Context,
    /,
    check: bool,
    list_inputs: bool,
    depfile_path: Path | None,
    stamp: Path | None,
    jobs: int | None,
    **flags: Any,
) -> None:
    """Write the headers, docs and schemas."""
    if stamp and not depfile_path:
        raise click.UsageError("--stamp needs --depfile")
    if depfile_path and (check or list_inputs):
        raise click.UsageError("--check and --list-inputs write nothing, so they cannot take --depfile")
    settings = Settings.find().override(**flags)
    if list_inputs:
        sources = [path for path in depfile.sources(settings.used_by) if not path.is_dir()]
        for source in filter(None, (settings_file(), *settings.folders, *settings.templates, *sources)):
            click.echo(source.resolve().as_posix())
        return
    with status_line("starting") as progress:
        current = project_of(settings, Cache.of_user(settings), _processes(jobs))
        changes, single = current.render(check, progress), current.settings.single_header
    if depfile_path:
        depfile.write(depfile_path, stamp, depfile.inputs(current.settings))
    out, name = single.parent if single else current.settings.out, single or current.settings.out
    if not check:
        written = counted(len(changes.written), "file")
        click.echo(f"{name}: {written} written, {len(changes.removed)} removed, {changes.unchanged} unchanged")
    elif changes.stale:
        for path in changes.stale:
            state = "left over" if path in changes.removed else "stale" if (out / path).exists() else "missing"
            click.echo(f"{state}: {out / path}")
        click.echo(f"To mend this, run: {_command(flags)}")
        context.exit(FINDING)
    else:
        click.echo(f"{name}: {counted(changes.unchanged, 'file')} up to date")


def _processes(jobs: int | None) -> int:
    if sys.platform != "linux":  # workers are forked, which is safe only there
        return 1
    return jobs or min(len(os.sched_getaffinity(0)), 8)


def _command(flags: dict[str, Any]) -> str:
    words = ["ptxgen", "render"]
    for option in render_command.params:
        given = flags.get(option.name or "")
        for value in given if isinstance(given, tuple) else [given]:
            if isinstance(value, bool):
                words += option.opts if value else option.secondary_opts
            elif value:
                words += [option.opts[0], str(value)]
    return shlex.join(words)
