"""The cache and the worker processes make commands faster, and never change what they give."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from ptxgen import Project, Settings, bundled
from ptxgen.cache.results import Cache
from ptxgen.cache.snapshot import digest
from ptxgen.cache.store import Store
from tests import commands, specs, toolchains
from tests.commands import edit
from tests.specs import POPC
from tests.test_render import CLZ, snapshot

# `twice` is a snippet of `frob`, so its effect follows from the spec of frob.
FROB = specs.spec("frob", "effect: pure\noperands: {d: out u32, a: u32}\nvariants:\n  - syntax: frob.b32 d, a\n")
TWICE = specs.spec(
    "twice",
    "effect: pure\noperands: {d: out u32, a: u32, t: local u32}\n"
    "variants:\n  - syntax: |\n      frob.b32 t, a;\n      frob.b32 d, t;\n",
)
UMBRELLA, PAGE = "cuda/umbrella.cuh.j2", "rst/page.rst.j2"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A project with templates of its own and an empty cache, as the current folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PTXGEN_CACHE_DIR", str(tmp_path / "cache"))
    specs.project(tmp_path, popc=POPC, frob=FROB, twice=TWICE)
    Path("ptxgen.toml").write_text('specs = ["specs"]\ntemplates = ["mine"]\n')
    Path("mine/rst").mkdir(parents=True)
    shutil.copy(bundled.TEMPLATES / PAGE, Path("mine", PAGE))
    return tmp_path


def results():
    """All that the commands with a cache give."""
    shutil.rmtree("generated", ignore_errors=True)
    done = [commands.ptxgen(*words) for words in (["render"], ["show", "twice"], ["find", "frob.b32"])]
    return [(result.exit_code, result.stdout, result.stderr) for result in done], snapshot(Path("generated"))


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def edit_unnoticeably():
    """Neither the size nor the time tells."""
    before = Path("specs/popc.yaml").stat()
    edit(Path("specs/popc.yaml"), "Counts", "Totals")
    os.utime("specs/popc.yaml", ns=(before.st_atime_ns, before.st_mtime_ns))


def record_a_run():
    outcome = {"status": "executed", "ran": 1, "not_run": {}}
    run = {"device": "H100", "target": "sm_90a", "toolkit": "13.0", "tests_passed": 1, "tests_failed": 0}
    write("specs/gpu-run.json", json.dumps(run | {"instructions": {"popc": outcome}}))


def add_a_closer_spec():
    """Its name is closer to the opcode in `twice` than that of frob."""
    write("specs/frob_b32.yaml", FROB.replace("n: frob", "n: frob.b32").replace("pure", "stateful\ncall: other(a)"))


EDITS = {
    "a spec": edit_unnoticeably,
    "a spec that a snippet uses": lambda: edit(Path("specs/frob.yaml"), "pure", "stateful"),
    "a new spec": lambda: write("specs/clz.yaml", CLZ),
    "a new spec that a snippet uses": add_a_closer_spec,
    "a spec less": lambda: Path("specs/frob.yaml").unlink(),
    "a moved spec": lambda: os.renames("specs/popc.yaml", "specs/bits/popc.yaml"),
    "a rival name": lambda: write("specs/clz.yaml", CLZ.replace("variants:", "call: popc(a)\nvariants:")),
    "a template": lambda: write(f"mine/{PAGE}", "Gone.\n"),
    "a new template": lambda: write(f"mine/{UMBRELLA}", "// mine\n"),
    "a table": lambda: write("specs/tables/more.yaml", "format: 1\nnonsense: 1\n"),
    "a type": lambda: write("specs/tables/more.yaml", "format: 1\ntypes: {u32: {kind: signed, bits: 32}}\n"),
    "a record of a run": record_a_run,
    "the namespace": lambda: edit(Path("ptxgen.toml"), "specs =", 'namespace = "mine"\nspecs ='),
    "the prefix": lambda: edit(Path("ptxgen.toml"), "specs =", 'include-prefix = "mine"\nspecs ='),
}


@pytest.mark.parametrize("change", EDITS)
def test_an_edit_gives_what_it_gives_without_a_cache(change, folder, monkeypatch):
    before = results()
    EDITS[change]()
    after = results()
    monkeypatch.setenv("PTXGEN_NO_CACHE", "1")
    assert after != before and after == results()


def point(link, target):
    Path(link).unlink(missing_ok=True)
    Path(link).symlink_to(target)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("rst/.licence", lambda: write("mine/rst/.licence", "NEW")),
        (".shared/licence.txt", lambda: write("mine/.shared/licence.txt", "NEW")),
        (".absent", lambda: write("mine/.absent", "NEW")),
        ("chosen/licence.txt", lambda: point("mine/chosen", "new")),
    ],
)
def test_any_file_that_a_template_includes_counts(folder, name, change):
    for path in ("rst/.licence", ".shared/licence.txt", "old/licence.txt"):
        write(f"mine/{path}", "OLD")
    write("mine/new/licence.txt", "NEW")
    point("mine/chosen", "old")
    point("mine/old/loop", "..")
    write(f"mine/{PAGE}", f'{{% include "{name}" ignore missing %}}')
    assert commands.ptxgen("render").exit_code == 0
    change()
    assert commands.ptxgen("render", "--check").exit_code == 1
    commands.ptxgen("render", "--depfile", "rule.d")
    assert any("NEW" in page.read_text() for page in Path("generated/docs").rglob("popc.rst"))
    assert f"{Path('mine', name).resolve()}:" in Path("rule.d").read_text()
    assert str(Path("mine", name).resolve()) in commands.ptxgen("render", "--list-inputs").stdout.splitlines()


def test_a_template_cannot_include_what_is_not_watched(folder):
    point("mine/top", "..")
    write("LICENSE", "text")
    write(f"mine/{PAGE}", '{% include "top/LICENSE" %}')
    result = commands.ptxgen("render")
    assert result.exit_code == 2 and "put a link to the file itself" in result.stderr
    point("mine/LICENSE", "../LICENSE")
    write(f"mine/{PAGE}", '{% include "LICENSE" %}')
    assert commands.ptxgen("render").exit_code == 0


def test_the_cache_saves_the_work_and_keeps_the_warnings(folder, monkeypatch):
    edit(Path("specs/frob.yaml"), "pure", "stateful")
    first = results()
    assert "is weaker than this statement's" in first[0][0][2]
    monkeypatch.setattr("ptxgen.spec.build.instruction", None)
    assert results() == first


def test_a_broken_template_of_show_stops_only_that_command(folder):
    write("mine/text/show.txt.j2", "{{ nonsense }}")
    assert commands.ptxgen("render").exit_code == 0
    assert "'nonsense' is undefined" in commands.ptxgen("show", "popc").stderr


def test_damage_cannot_change_the_output(folder):
    def swapped(_):
        return max((path.read_bytes() for path in Path("cache").iterdir()), key=len)

    right = results()
    for damage in (lambda data: data.replace(b"e", b"a"), lambda data: data[:-9], lambda _: b"", swapped):
        for path in Path("cache").iterdir():
            path.write_bytes(damage(path.read_bytes()))
        assert results() == right
    shutil.rmtree("cache")
    Path("cache").write_text("A file stands where the folder should be.")
    assert results() == right


def test_a_spec_that_is_saved_during_a_render_leaves_nothing_in_the_cache(folder):
    settings = Settings.find()
    cache = Cache(settings, folder / "cache")
    edit(Path("specs/popc.yaml"), "Counts", "Tallies")
    Project(settings, cache=cache).render()
    edit(Path("specs/popc.yaml"), "Tallies", "Counts")
    commands.ptxgen("render")
    assert "Counts" in Path("generated/include/ptxgen/popc.cuh").read_text()


def test_every_file_of_ptxgen_that_a_command_opens_is_in_the_keys(tmp_path):
    """Whatever the snapshot opens is in them. This holds a new kind of input against it."""
    script = """
import sys
opened = set()
sys.addaudithook(lambda event, arguments: event == "open" and opened.add(str(arguments[0])))
from ptxgen import Project, Settings, bundled
from ptxgen.cache.snapshot import Snapshot
settings = Settings(instructions=("mbarrier.try_wait", "bfe"))
project = Project(settings)
project.files(), project.show("bfe"), project.find("bfe.u32")
read = {path for path in opened if path.startswith(str(bundled.ROOT)) and not path.endswith(".pyc")}
opened.clear()
Snapshot(settings)
print(len(read), *sorted(path for path in read - opened if "site-packages" not in path and "__pycache__" not in path))
"""
    count, *unknown = commands.run(sys.executable, "-c", script, cwd=toolchains.ROOT).split()
    assert int(count) > 30 and not unknown


def test_the_store_drops_what_was_used_longest_ago_and_nothing_foreign(tmp_path):
    store, keys = Store(tmp_path), [digest(number) for number in range(4)]
    (tmp_path / "notes.txt").write_bytes(bytes(10**6))
    for age, key in enumerate(keys):
        store.put(key, bytes(10**5))
        os.utime(tmp_path / key, (1000 - age, 1000 - age))
    store.get(keys[3])
    store.trim(250_000)
    assert {path.name for path in tmp_path.iterdir()} == {keys[0], keys[3], "notes.txt"}


def test_workers_give_the_same_files_and_report_every_mistake(folder):
    for number in range(16):
        write(f"specs/frob{number}.yaml", FROB.replace("frob", f"frob{number}"))
    settings = Settings.find()
    assert Project(settings, processes=2).files() == Project(settings).files()
    for number in (3, 12):
        edit(Path(f"specs/frob{number}.yaml"), "effect", "efect")
    result = commands.ptxgen("render", "--jobs", 2)
    assert result.exit_code == 2 and result.stderr.count("unknown key 'efect'") == 2


def test_a_gate_from_the_cache_is_the_gate_that_was_put_there(project, tmp_path):
    gate, store = project.catalog.tables.targets.parse("sm_90a ptx 8.0"), Store(tmp_path)
    store.put(digest(), gate)
    assert store.get(digest()) == gate != project.catalog.tables.targets.everywhere
