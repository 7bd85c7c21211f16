"""What `render` reads: linked folders, a user's templates, and specs that are too large."""

import os
import pty
import select
import subprocess
import sys
from dataclasses import replace

import pytest

from ptxgen import InputError, Project
from ptxgen.outputs import tree
from tests import specs, toolchains
from tests.specs import POPC
from tests.test_render import CLZ, snapshot


@pytest.fixture
def linked(tmp_path):
    """`specs/more` is a link to a folder with the spec of clz."""
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/clz.yaml").write_text(CLZ)
    specs.project(tmp_path, popc=POPC)
    (tmp_path / "specs/more").symlink_to("../elsewhere")
    return tmp_path


def test_a_linked_folder_renders_as_a_real_one(linked):
    specs.project(linked).render()
    assert (linked / "out/include/ptxgen/clz.cuh").exists()
    (linked / "specs/more").unlink()
    (linked / "elsewhere").rename(linked / "specs/more")
    assert specs.project(linked).render().stale == ()


def test_circles_of_links_and_second_ways_to_a_spec_change_nothing(linked):
    (linked / "elsewhere/back").symlink_to("../specs")
    (linked / "specs/up").symlink_to("..")
    (linked / "specs/twice").symlink_to("../elsewhere")
    (linked / "elsewhere/popc.yaml").symlink_to("../specs/popc.yaml")
    assert specs.project(linked).catalog.stems == ["clz", "popc"]


def test_a_broken_link_is_an_error_and_nothing_is_pruned(linked):
    specs.project(linked).render()
    before = snapshot(linked / "out")
    (linked / "elsewhere").rename(linked / "moved")
    with pytest.raises(InputError, match=r"more is a link to \.\./elsewhere, which does not exist"):
        specs.project(linked).render()
    assert snapshot(linked / "out") == before


def render_with(folder, templates):
    for name, content in templates.items():
        (folder / "mine" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "mine" / name).write_bytes(content)
    Project(replace(specs.project(folder, popc=POPC).settings, templates=(folder / "mine",))).render()
    return (folder / "out/include/ptxgen/ptx.cuh").read_text()


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("cuda/umbrela.cuh.j2", "did you mean 'cuda/umbrella.cuh.j2'?"),
        ("cuda/umbrella.cuh", "did you mean 'cuda/umbrella.cuh.j2'?"),
        ("umbrella.cuh.j2", "did you mean 'cuda/umbrella.cuh.j2'?"),
        ("gone/long_ago.j2", "unknown template 'gone/long_ago.j2'"),
    ],
)
def test_an_override_that_replaces_nothing_is_reported(name, hint, tmp_path):
    with pytest.raises(InputError) as raised:
        render_with(tmp_path, {name: b"// mine\n"})
    assert f"{name}:1:1: error: this file replaces nothing" in str(raised.value) and hint in str(raised.value)
    assert not (tmp_path / "out").exists()


def test_an_override_may_bring_helpers_and_notes(tmp_path):
    templates = {
        "cuda/umbrella.cuh.j2": b'\xef\xbb\xbf{% include "parts/licence.j2" %}\r\n',
        "parts/licence.j2": b"// Ours.\r\n",
        "README.md": b"Why we replace the umbrella.\n",
    }
    assert render_with(tmp_path, templates).endswith("do not edit.\n// Ours.\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"//\n{% if %}\n", "j2:2:1: error: Expected an expression"),
        (b"//\n// \xe9\n", "j2:2:1: error: a template must"),
    ],
)
def test_a_broken_override_is_reported_at_its_line(content, message, tmp_path):
    with pytest.raises(InputError, match=message):
        render_with(tmp_path, {"cuda/umbrella.cuh.j2": content})


def wide_spec(slots, rules=""):
    """Ten to the power of `slots` forms."""
    names = "abcdef"[:slots]
    modifiers = ", ".join(f"{name}: {' '.join(f'{name}{digit}' for digit in range(10))}" for name in names)
    syntax = "".join(f".<{name}>" for name in names)
    body = f"effect: pure\nmodifiers: {{{modifiers}}}\noperands: {{x: out u32}}\n{rules}"
    return specs.spec("wide", f"{body}variants:\n  - syntax: wide{syntax} x\n")


def test_too_many_forms_are_refused(tmp_path):
    (message,) = specs.errors(tmp_path, wide=wide_spec(6))
    assert message.startswith("wide.yaml:8:13: the rules leave 1,000,000 forms, past the limit of 50,000 for a spec")


def test_fewer_forms_with_many_registers_are_refused_too(tmp_path):
    (message,) = specs.errors(tmp_path, wide=wide_spec(4).replace("out u32}", '"out u32[100]"}'))
    assert message.startswith("wide.yaml:8:13: the asm statements have a size of 1,160,000, past the limit")


def test_the_limit_counts_what_the_rules_leave(tmp_path):
    project = specs.project(tmp_path, wide=wide_spec(6, "rules: {always: a=a0 and b=b0 and c=c0 and d=d0}\n"))
    assert len(project.instructions()[0].forms) == 100


@pytest.mark.parametrize("on_terminal", [True, False])
def test_slow_work_shows_progress_on_a_terminal_only(on_terminal, tmp_path):
    """Here the work is slow because another render holds the output folder, until the line has been seen."""
    specs.project(tmp_path, popc=POPC)
    reader, writer = pty.openpty() if on_terminal else os.pipe()
    script = "import ptxgen.cli, ptxgen.cli.progress as p; p.QUIET_SECONDS = 0; ptxgen.cli.main()"
    command = [sys.executable, "-c", script, "render", "--specs", "specs", "--out", "out"]
    environment = os.environ | {"PYTHONPATH": str(toolchains.ROOT)}
    with tree.locked(tmp_path / "out"):
        process = subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, stderr=writer)
        os.close(writer)
        seen = b""
        while on_terminal and b"\rwaiting for out (" not in seen:
            assert select.select([reader], [], [], 120)[0], seen
            seen += os.read(reader, 1000)
    assert process.communicate()[0].startswith(b"out: ") and process.returncode == 0
    assert on_terminal or os.read(reader, 1000) == b""
    os.close(reader)
