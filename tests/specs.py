"""Small specs for tests, and projects made from them."""

import textwrap

import pytest

from ptxgen import InputError, Project, Settings

POPC = """\
format: 1
instruction: popc
summary: Counts set bits.
effect: pure
modifiers:
  type: b32 b64
operands:
  d: out u32 -- The count.
  a: <type> -- The bits.
variants:
  - syntax: popc.<type> d, a
"""


def spec(name, body):
    return f"format: 1\ninstruction: {name}\nsummary: A test.\n{textwrap.dedent(body).lstrip()}"


def project(folder, **specs):
    """A project in `folder`, from the text or bytes of each spec by its file's stem."""
    (folder / "specs").mkdir(exist_ok=True)
    for stem, text in specs.items():
        (folder / "specs" / f"{stem}.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return Project(Settings(specs=(folder / "specs",), out=folder / "out"))


def header(folder, stem, text):
    project(folder, **{stem: text}).render()
    return (folder / "out" / "include" / "ptxgen" / f"{stem}.cuh").read_text()


def errors(folder, **specs):
    """Each mistake as `file:line:column: message`."""
    with pytest.raises(InputError) as raised:
        project(folder, **specs).render()
    assert not (folder / "out").exists()
    return [f"{each.where}: {each.message}".replace(f"{folder / 'specs'}/", "") for each in raised.value.problems]
