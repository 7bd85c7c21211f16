"""`ptxgen diff` sees all that a render reads, wherever git runs it."""

import shutil
import sys
from pathlib import Path

import pytest

from ptxgen import Change, Diff, Project, Settings, bundled
from ptxgen.diff import report
from tests.commands import commit_all, edit, git, ptxgen
from tests.specs import POPC
from tests.test_cache import record_a_run, write
from tests.toolchains import ROOT

REMOVED = "popc: removed, 1 form where type=b64"


@pytest.fixture
def repository(tmp_path, monkeypatch):
    root = tmp_path / "library"
    (root / "ptx" / "specs").mkdir(parents=True)
    (root / "ptx" / "specs" / "popc.yaml").write_text(POPC)
    (root / "ptx" / "ptxgen.toml").write_text('specs = ["specs"]\n')
    commit_all(root)
    monkeypatch.chdir(root / "ptx")
    return root


def kinds(*sides):
    return [(change.instruction, change.kind) for change in Project(Settings.find()).diff(*sides).changes]


def override(name):
    """Copies a bundled template into the project."""
    path = Path("templates", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copy(bundled.TEMPLATES / name, path))


def test_an_edit_of_a_template_is_shown_as_an_excerpt(repository):
    Path("ptxgen.toml").write_text('specs = ["specs"]\ntemplates = ["templates"]\n')
    template = override("cuda/instruction.cuh.j2")
    assert kinds("HEAD") == []
    commit_all(repository)
    template.write_text(template.read_text() + "{# no output #}")
    assert kinds("HEAD") == []
    template.write_text(template.read_text() + "#define LEAKED 1\n")
    result = ptxgen("diff", "HEAD")
    assert result.exit_code == 0
    assert result.stdout.startswith(
        "Unclassified\n  templates: unclassified\n      It changes include/ptxgen/popc.cuh.\n"
    )
    assert "      +#define LEAKED 1\n" in result.stdout
    assert "```diff\n" in ptxgen("diff", "HEAD", "--format", "markdown").stdout
    edit(Path("specs/popc.yaml"), "b32 b64", "b32")
    commit_all(repository)
    assert kinds("HEAD~1", "HEAD") == [("popc", "removed"), ("templates", "unclassified")]


def test_a_hidden_file_that_a_template_includes_counts(repository):
    write("ptxgen.toml", 'specs = ["specs"]\ntemplates = ["templates"]\n')
    write("templates/cuda/umbrella.cuh.j2", '{% include ".shared/.licence" %}')
    write("templates/.shared/.licence", "// old")
    commit_all(repository)
    assert kinds("HEAD") == []
    write("templates/.shared/.licence", "// new")
    assert "+// new" in ptxgen("diff", "HEAD").stdout


@pytest.mark.parametrize(
    ("edited", "output"),
    [("src/deep/new.cu", ""), ("src/deep/list.def", ""), ("../common/inner.h", 'single-header = "ptx.cuh"')],
)
def test_the_sources_of_used_by_count(repository, edited, output):
    write("ptxgen.toml", f'specs = ["specs"]\nused-by = ["src"]\n{output}\n')
    write("specs/clz.yaml", POPC.replace("popc", "clz"))
    write("src/a.cu", '#include "../../common/outer.h"\n#include <vector>\n#include <list.def>\n')
    write("src/deep/list.def", "auto h = ptxgen::brev;\n")
    write("specs/brev.yaml", POPC.replace("popc", "brev"))
    write("../common/outer.h", '#include "inner.h"\nauto f = ptxgen::popc;\n')
    write("../common/inner.h", "")
    write("../unused/b.cu", "auto g = ptxgen::clz;\n")
    Path("src/linked").symlink_to("../../unused")
    commit_all(repository)
    write("src/more.cu", "int calls_nothing;\n")
    assert kinds("HEAD") == []
    shutil.copytree(repository, before := repository.parent / "before", symlinks=True)
    write(edited, (Path(edited).read_text() if Path(edited).exists() else "") + "auto g = ptxgen::clz;\n")
    result = ptxgen("diff", "HEAD")
    assert result.exit_code == 0 and "The sources of `used-by` call other functions. It changes" in result.stdout
    commit_all(repository)
    assert set(kinds("HEAD~1", "HEAD")) == set(kinds(before / "ptx", Path())) == {("settings", "unclassified")}
    assert kinds("HEAD") == []


def test_the_record_of_a_run_on_a_gpu_counts(repository):
    record_a_run()
    assert ("popc", "prose") in kinds("HEAD")
    commit_all(repository)
    assert kinds("HEAD") == []
    assert str(Path("specs/gpu-run.json").resolve()) in ptxgen("render", "--list-inputs").stdout
    ptxgen("render", "--depfile", "rule.d")
    assert "specs/gpu-run.json:" in Path("rule.d").read_text()


def test_in_a_checkout_of_ptxgen_its_own_templates_count(repository):
    Path("ptxgen.toml").unlink()
    shutil.copytree(bundled.SPECS / "tables", "specs/tables")
    template = override("cuda/instruction.cuh.j2")
    commit_all(repository)
    template.write_text(template.read_text() + "#define LEAKED 1\n")
    assert kinds("HEAD") == [("templates", "unclassified")]
    template.write_text("{{ from_another_version }}")
    assert "cannot be rendered" in ptxgen("diff", "HEAD").stdout


def test_two_project_folders_are_compared_with_their_settings(repository, monkeypatch):
    monkeypatch.chdir(repository)
    shutil.copytree("ptx", "copy")
    assert kinds("ptx", "copy") == []
    Path("copy/ptxgen.toml").write_text('specs = ["specs"]\nnamespace = "other"\n')
    assert kinds("ptx", "copy") == kinds("ptx/specs", "copy/specs") == [("settings", "signature changed")]


def test_a_table_that_changes_only_a_support_header_is_reported(repository):
    Path("specs/tables").mkdir()
    Path("specs/tables/more.yaml").write_text("format: 1\ntypes: {e9m9: {kind: opaque, bits: 32, cxx: my_float}}\n")
    (change,) = Project(Settings.find()).diff("HEAD").changes
    assert (change.instruction, change.kind) == ("tables", "unclassified")
    assert "+struct my_float;" in change.excerpt


@pytest.mark.parametrize("folder", ["kernels", "ptx/kernels"], ids=["beside a project", "inside one"])
def test_the_commit_that_starts_a_project_only_adds(repository, monkeypatch, folder):
    write(repository / folder / "specs/clz.yaml", POPC.replace("popc", "clz"))
    monkeypatch.chdir(repository / folder)
    write("ptxgen.toml", 'specs = ["specs"]\nnamespace = "ours"\ntargets = ["sm_90"]\ntemplates = ["templates"]\n')
    write("templates/cuda/umbrella.cuh.j2", "// ours\n")
    assert kinds("HEAD") == [("clz", "added")]
    commit_all(repository)
    edit(Path("ptxgen.toml"), "ours", "later")
    assert kinds("HEAD~1", "HEAD") == [("clz", "added")]


@pytest.mark.parametrize(
    ("earlier", "expected"),
    [("README", []), ("generated/include/ptxgen/ptx.cuh", [("settings", "signature changed")])],
)
def test_the_first_settings_file_breaks_only_what_was_rendered_before(tmp_path, monkeypatch, earlier, expected):
    monkeypatch.chdir(tmp_path)
    write(earlier, "")
    commit_all(tmp_path)
    write("ptxgen.toml", 'namespace = "ours"\n')
    assert kinds("HEAD") == expected


def test_a_revision_has_the_specs_that_its_own_settings_name(repository):
    Path("specs").rename("instructions")
    edit(Path("ptxgen.toml"), '["specs"]', '["instructions"]')
    assert kinds("HEAD") == []


@pytest.mark.parametrize(
    ("link", "target"), [("clz.yaml", "common/clz.yaml"), ("more", "common"), ("more", "../outside")]
)
def test_links_are_followed_in_a_revision(repository, link, target):
    for folder in (repository / "common", repository.parent / "outside"):
        folder.mkdir()
        (folder / "clz.yaml").write_text(POPC.replace("popc", "clz"))
    Path("specs", link).symlink_to(f"../../{target}")
    Path("specs/loop").symlink_to(".")
    commit_all(repository)
    assert kinds("HEAD") == []
    edit(repository / "common" / "clz.yaml", "b32 b64", "b32")
    assert kinds("HEAD") == ([] if "outside" in target else [("clz", "removed")])
    Path("specs", link).unlink()
    commit_all(repository)
    result = ptxgen("diff", "HEAD~1", "HEAD")
    assert (result.exit_code, result.stdout.splitlines()[1]) == (1, "  clz: removed, 2 forms")


def test_specs_in_a_submodule_are_read_at_its_recorded_commit(repository):
    Path("specs/vendor").mkdir()
    Path("specs/vendor/clz.yaml").write_text(POPC.replace("popc", "clz"))
    commit_all(Path("specs/vendor"))
    commit_all(repository)
    edit(Path("specs/vendor/clz.yaml"), "b32 b64", "b32")
    commit_all(Path("specs/vendor"))
    assert kinds("HEAD") == [("clz", "removed")]


@pytest.mark.parametrize("linked", [False, True])
def test_it_works_from_a_hook(repository, linked):
    """git gives a hook in a linked worktree `GIT_DIR`, and every hook `GIT_INDEX_FILE`."""
    tree, said = (repository.parent / "linked" if linked else repository), repository.parent / "said"
    if linked:
        git(repository, "worktree", "add", "-q", tree)
    hook = repository / ".git" / "hooks" / "pre-commit"
    hook.write_text(
        f"#!/bin/sh\ncd ptx && PYTHONPATH='{ROOT}' '{sys.executable}' -m ptxgen diff HEAD >'{said}' 2>&1\ntrue\n"
    )
    hook.chmod(0o755)
    edit(tree / "ptx/specs/popc.yaml", "b32 b64", "b32")
    commit_all(tree)
    assert REMOVED in said.read_text()


@pytest.mark.parametrize("folder", [".", "ptx", "ptx/specs"])
@pytest.mark.parametrize("absolute", [False, True])
def test_git_dir_may_be_set(repository, monkeypatch, folder, absolute):
    edit(Path("specs/popc.yaml"), "b32 b64", "b32")
    monkeypatch.chdir(repository / folder)
    monkeypatch.setenv("GIT_DIR", str(repository / ".git") if absolute else ".git")
    assert REMOVED in ptxgen("diff", "HEAD", *(["--specs", "ptx/specs"] if folder == "." else [])).stdout


def test_a_server_s_hook_compares_two_revisions_of_a_bare_repository(repository, monkeypatch):
    edit(Path("specs/popc.yaml"), "b32 b64", "b32")
    commit_all(repository)
    git(repository.parent, "clone", "-q", "--bare", repository, "bare")
    monkeypatch.chdir(repository.parent / "bare")
    monkeypatch.setenv("GIT_DIR", ".")
    assert REMOVED in ptxgen("diff", "HEAD~1", "HEAD", "--specs", "ptx/specs").stdout


def test_a_shallow_clone_says_that_it_lacks_the_base(repository, monkeypatch):
    edit(Path("specs/popc.yaml"), "Counts", "Adds up")
    commit_all(repository)
    git(repository.parent, "clone", "-q", "--depth=1", repository.as_uri(), "shallow")
    monkeypatch.chdir(repository.parent / "shallow" / "ptx")
    edit(Path("specs/popc.yaml"), "b32 b64", "b32")
    assert REMOVED in ptxgen("diff", "HEAD").stdout
    result = ptxgen("diff", "HEAD~1")
    assert result.exit_code == 2
    assert "this clone is shallow" in result.stderr and "fetch-depth: 0" in result.stderr


def test_an_excerpt_cannot_leave_its_markdown_block():
    awkward = Change("templates", "unclassified", False, detail="It changes `a` <b>.", excerpt=" ```\n+@all")
    text = report.as_markdown(Diff("old", "new", (awkward,)))
    assert text.endswith("````diff\n ```\n+@all\n````\n") and "<b>" not in text
