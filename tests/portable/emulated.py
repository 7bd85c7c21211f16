"""Runs the portable layer's AMD machine code in tinygrad's emulator, against the references that the NVIDIA side meets.

python -m tests.portable.emulated CHECKOUT

CHECKOUT is github.com/tinygrad/tinygrad at the commit a9069c177a9d. It takes about a minute of one core.
"""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import click

from tests.portable import builds, checks

WAVE_SIZES = {"gfx1100": 32, "gfx942": 64}
SCOPES = {"block": 1, "device": 2, "system": 2}  # with the number of blocks


def planned(build, warp):
    """Each check, by its name. `build` makes a module of a source."""
    module = build(checks.SOURCE)
    yield from ((f"bit fields of {name}", partial(checks.fields, module, name)) for name in checks.INTEGERS)
    yield from ((check.__name__, partial(check, module)) for check in (checks.words, checks.toward_zero))
    for check in (checks.places, checks.votes, checks.cub_shuffles):
        yield check.__name__, partial(check, module, warp)
    yield from ((f"shuffles of {size} bytes", partial(checks.shuffles, module, warp, size)) for size in checks.SIZES)
    for name in checks.ATOMIC_TYPES:
        atomics = build(checks.contention_source(name))
        for scope, blocks in SCOPES.items():
            yield f"atomics of {name} at {scope} scope", partial(checks.contention, atomics, name, scope, blocks)


def complaint(check):
    try:
        check()
    except AssertionError as error:
        return str(error) or "a wrong result"
    return None


@click.command(help=__doc__)
@click.argument("checkout", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
def main(checkout):
    if not (checkout / "test/mockgpu/amd/emu.py").exists():
        raise click.UsageError(f"{checkout} is not a checkout of tinygrad that has test/mockgpu/amd/emu.py")
    sys.path.insert(0, str(checkout))
    os.environ["CC"] = "clang-22"  # the emulator compiles each instruction for the host
    from tests.portable.emulator import Module

    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        for clang in builds.AMD_CLANGS:
            for target, warp in WAVE_SIZES.items():
                build = partial(Module, clang=clang, target=target, folder=Path(folder))
                results = {name: complaint(check) for name, check in planned(build, warp)}
                faulty = build(checks.SOURCE.replace("= shuffle_up<", "= shuffle_down<"))
                if not complaint(partial(checks.shuffles, faulty, warp, 8)):
                    results["the control"] = "a planted fault went unnoticed"
                wrong = {name: text for name, text in results.items() if text}
                click.echo(
                    f"{clang}, {target}, {warp} lanes: {len(results) - len(wrong)} of {len(results)} checks pass"
                )
                click.echo("".join(f"  {name}: {text}\n" for name, text in wrong.items()), nl=False)
                failures += len(wrong)
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
