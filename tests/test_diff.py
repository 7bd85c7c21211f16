"""`ptxgen diff`: one small edit beside what a reviewer is told about it."""

import json
import shutil
from pathlib import Path

import pytest

from ptxgen import Change, Diff, Project, bundled
from ptxgen.diff import report
from tests.commands import commit_all, edit, git, ptxgen

SPEC = """\
format: 1
instruction: poke
summary: Changes a word.
effect: memory
modifiers:
  sem: relaxed release
  scope: cta gpu sys
  type: u32 u64
operands:
  addr: shared <type>* -- Where.
  low: <type> -- The first value.
  high: <type> -- The second value.
  step: imm 0..7 -- How far.
requires:
  always: sm_70 ptx 6.0
  type=u64: sm_80
variants:
  - syntax: poke.<sem>.<scope>.shared.add.<type> [addr], low, high, step
"""


@pytest.fixture
def folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for side in ("old", "new"):
        Path(side).mkdir()
        Path(side, "poke.yaml").write_text(SPEC)


def changes():
    return [(each.kind, each.breaking, each.forms, each.which) for each in Project().diff("old", "new").changes]


@pytest.mark.usefixtures("folders")
@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("cta gpu sys", "cta gpu", [("removed", True, 4, "scope=sys")]),
        ("cta gpu sys", "cta gpu sys cluster", [("added", False, 4, "scope=cluster")]),
        (
            "requires:",
            "rules: {sem=release: scope!=cta}\nrequires:",
            [("removed", True, 2, "sem=release and scope=cta")],
        ),
        ("type=u64: sm_80", "type=u64: sm_90", [("gate narrowed", True, 6, "type=u64")]),
        ("type=u64: sm_80", "type=u64: sm_75", [("gate widened", False, 6, "type=u64")]),
        ("always: sm_70 ptx 6.0", "always: sm_70 ptx 8.0", [("gate narrowed", True, 12, "")]),
        ("always: sm_70 ptx 6.0", "always: sm_70 ptx 6.0 until ptx 9.5", [("gate narrowed", True, 12, "")]),
        ("effect: memory", "effect: memory\nheader: alone", [("header changed", True, 0, "")]),
        ("effect: memory", "effect: memory\ncall: prod(...)", [("signature changed", True, 12, "")]),
        ("effect: memory", "effect: memory\ncall: [default, prod(...)]", [("call added", False, 12, "")]),
        ("low: <type>", "low: u16", [("signature changed", True, 12, "")]),
        ("imm 0..7", "imm 0..3", [("signature changed", True, 12, "")]),
        ("imm 0..7", "imm 0..15 = 0", [("signature changed", False, 12, "")]),
        (
            "effect: memory",
            "effect: memory\ncall: poke_shared_add(sem, scope, addr, high, low, step)",
            [("signature changed", True, 12, "")],
        ),
        ("[addr], low, high, step", "[addr], low, high, step, 1", [("asm changed", True, 12, "")]),
        ("<scope>.shared.add", "<scope>.shared.max", [("removed", True, 12, ""), ("added", False, 12, "")]),
        ("poke.<sem>.<scope>.shared.add", "poke.<sem>.<scope>.shared.add.sync", [("asm changed", True, 12, "")]),
        (".add.<type> [", ".<type>.add [", [("asm changed", False, 12, "")]),
        ("high, step\n", "high, step\n    label: wide\n", [("id changed", False, 12, "")]),
        ("Changes a word.", "Alters a word.", [("prose", False, 0, "")]),
        ("low", "first", [("prose", False, 0, "")]),
        ("cta gpu sys", "[cta, gpu, sys]  # a list", []),
        ("cta gpu sys", "sys cta gpu", [("unclassified", False, 0, "")]),  # the Python tables keep the order
        ("u32 u64", "u64 u32", [("unclassified", False, 0, "")]),
        ("type=u64: sm_80", "type=u64: SM_80", []),
        ("Changes a word.", ">\n  Changes\n  a word.", []),
    ],
)
def test_an_edit_reads_as_its_cause(old, new, expected):
    edit(Path("new/poke.yaml"), old, new)
    assert changes() == expected


@pytest.mark.usefixtures("folders")
def test_an_effect_breaks_callers_only_when_it_promises_less():
    for side, effect in (("old", "memory"), ("new", "stateful")):
        Path(side, "poke.yaml").write_text(SPEC.replace("[addr]", "addr").replace("memory", effect))
    assert changes() == [("effect changed", True, 12, "")]
    assert not Project().diff("new", "old").breaking


@pytest.mark.usefixtures("folders")
def test_a_file_that_is_saved_differently_is_no_change():
    Path("new/poke.yaml").unlink()
    Path("new/poke.yml").write_text(SPEC.replace("\n", "\r\n"), "utf-16")
    result = ptxgen("diff", "old", "new")
    assert (result.exit_code, result.stdout) == (0, "No changes for callers.\n")


@pytest.mark.usefixtures("folders")
def test_a_moved_spec_is_said_since_the_output_names_it():
    Path("new/misc").mkdir()
    Path("new/poke.yaml").rename("new/misc/poke.yaml")
    assert Project().diff("old", "new").changes == (Change("poke", "prose", False, detail="the spec's path"),)


@pytest.mark.usefixtures("folders")
def test_breaking_changes_come_first_and_set_the_status():
    edit(Path("new/poke.yaml"), "type=u64: sm_80", "type=u64: sm_90")
    Path("new/jab.yaml").write_text(SPEC.replace("poke", "jab"))
    result = ptxgen("diff", "old", "new")
    assert result.exit_code == 1
    assert result.stdout == (
        "Breaking\n"
        "  poke: gate narrowed, 6 forms where type=u64\n"
        "      e.g. poke.relaxed.cta.shared.add.u64\n"
        "      was  sm_80 or later with PTX 7.0\n"
        "      now  sm_90 or later with PTX 7.8\n"
        "      call ptxgen::poke_shared_add(ptxgen::sem_relaxed, ptxgen::scope_cta, addr, low, high,"
        " ptxgen::n32_t<0>{})\n"
        '      py   ptx.poke_shared_add(addr, low, high, 0, sem="relaxed", scope="cta")\n'
        "      asm  poke.relaxed.cta.shared.add.u64 [addr], low, high, step;\n\n"
        "Compatible\n"
        "  jab: added, 12 forms\n"
        "      The whole instruction is new.\n"
        "      e.g. jab.relaxed.cta.shared.add.u32\n"
        "      call ptxgen::jab_shared_add(ptxgen::sem_relaxed, ptxgen::scope_cta, addr, low, high,"
        " ptxgen::n32_t<0>{})\n"
        '      py   ptx.jab_shared_add(addr, low, high, 0, sem="relaxed", scope="cta")\n'
        "      asm  jab.relaxed.cta.shared.add.u32 [addr], low, high, step;\n\n"
        "2 changes, 1 breaking.\n"
    )
    parsed = json.loads(ptxgen("diff", "old", "new", "--format", "json").stdout)
    assert (parsed["breaking"], [each["instruction"] for each in parsed["changes"]]) == (True, ["poke", "jab"])


@pytest.mark.usefixtures("folders")
def test_an_edit_of_the_tables_is_one_change_for_all_that_it_reaches():
    for side in ("old", "new"):
        shutil.copytree(bundled.SPECS / "tables", Path(side, "tables"))
        for number in range(5):
            Path(side, f"poke{number}.yaml").write_text(SPEC.replace("poke", f"poke{number}"))
    edit(Path("new/tables/targets.yaml"), "  sm_35: {ptx: 3.1}\n", "  sm_130: {ptx: 9.5, a: 9.5}\n")
    edit(Path("new/tables/modifiers.yaml"), "requires:\n", "requires:\n  scope=sys: sm_90\n")
    found = [(each.instruction, each.kind, each.forms, each.detail) for each in Project().diff("old", "new").changes]
    assert [change for change in found if change[1] != "unclassified"] == [
        ("tables", "removed", 0, "Targets: sm_35."),
        ("tables", "gate narrowed", 24, "In poke, poke0, poke1 and 3 more."),
        ("tables", "added", 0, "Targets: sm_130, sm_130a."),
    ]


@pytest.mark.usefixtures("folders")
def test_the_portable_table_is_compared_too():
    for side in ("old", "new"):
        shutil.copytree(bundled.SPECS / "portable", Path(side, "portable"))
    edit(Path("new/portable/mapping.yaml"), "device: {nvidia: gpu", "device: {nvidia: sys")
    assert Project().diff("old", "new").changes == (
        Change("portable", "asm changed", True, old="nvidia: gpu", new="nvidia: sys", detail="scopes.device"),
    )


@pytest.fixture
def repository(tmp_path, monkeypatch):
    root = tmp_path / "a repository"
    (root / "specs" / "my ops").mkdir(parents=True)
    (root / "specs" / "my ops" / "poke.yaml").write_text(SPEC)
    commit_all(root)
    monkeypatch.chdir(root)
    return root


def test_revisions_are_read_without_touching_the_work_tree(repository, monkeypatch):
    git(repository, "checkout", "-q", "-b", "topic")
    edit(repository / "specs/my ops/poke.yaml", "cta gpu sys", "cta gpu")
    commit_all(repository)
    edit(repository / "specs/my ops/poke.yaml", "u32 u64", "u32 u64 s32")
    monkeypatch.chdir(repository / "specs")
    files = {path: path.stat().st_mtime_ns for path in repository.rglob("*")}

    def kinds(*sides):
        return [each.kind for each in Project().diff(*sides).changes]

    assert kinds("main") == ["removed", "added"]
    assert kinds("HEAD") == ["added"]
    assert (
        kinds("main", "topic") == kinds("main..topic") == kinds("main...") == kinds("main:specs", "HEAD") == ["removed"]
    )
    assert files == {path: path.stat().st_mtime_ns for path in repository.rglob("*")}


def test_the_settings_name_the_folders_of_a_revision(repository):
    (repository / "ptxgen.toml").write_text('specs = ["ptx"]\n')
    (repository / "specs").rename(repository / "ptx")
    assert [(each.kind, each.forms) for each in json_changes("main")] == [("added", 12)]
    commit_all(repository)
    assert json_changes("main") == []


def json_changes(*sides):
    return [Change(**each) for each in json.loads(ptxgen("diff", *sides, "--format", "json").stdout)["changes"]]


def test_bad_sides_are_named(repository):
    edit(repository / "specs/my ops/poke.yaml", "effect:", "efect:")
    commit_all(repository)
    (repository / "empty").mkdir()
    for sides, message in [
        (("nowhere",), "'nowhere' is neither a folder nor a git revision"),
        (("--", "--output=x"), "neither a folder nor a git revision"),
        (("HEAD~1", "HEAD"), "HEAD:specs/my ops/poke.yaml:4:1: error: unknown key 'efect'"),
        (("empty", "specs"), "no spec files in empty"),
        (("HEAD:docs",), "HEAD has no spec files in docs"),
    ]:
        result = ptxgen("diff", *sides)
        assert (result.exit_code, result.stdout) == (2, "")
        assert message in result.stderr


def test_markdown_fits_a_comment_and_keeps_text_in_its_cell():
    awkward = Change("shfl", "asm changed", True, 2, "a|b", "x", "d|p `", "a\\|\n# b", "<script> | [a](b) @all")
    text = report.as_markdown(Diff("a|`b", "new", (awkward,) * 2000))
    assert 50_000 < len(text.encode()) < 65_536
    rows = [line for line in text.splitlines() if line.startswith("| `shfl`")]
    assert f"{2000 - len(rows):,} more changes do not fit" in text
    assert rows[0].replace("\\|", "").count("|") == 5
    assert not any(markup in text for markup in ("<script>", "[a]", "@all", "\n# b"))


@pytest.mark.parametrize(
    ("setting", "kind", "breaking"),
    [
        ('targets = ["sm_80"]\nnamespace = "other"', "signature changed", True),
        ('targets = ["sm_90"]', "removed", True),
        ('targets = ["sm_80", "sm_90"]', "added", False),
    ],
)
def test_settings_that_callers_see(repository, setting, kind, breaking):
    (repository / "ptxgen.toml").write_text('specs = ["specs"]\ntargets = ["sm_80"]\n')
    commit_all(repository)
    (repository / "ptxgen.toml").write_text(f'specs = ["specs"]\n{setting}\n')
    assert [(each.instruction, each.kind, each.breaking) for each in json_changes("main")] == [
        ("settings", kind, breaking)
    ]
