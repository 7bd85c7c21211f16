"""`-C`, and the hooks as pre-commit runs them, for a project that is not at the top of its repository."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.commands import commit_all, edit, git, ptxgen, run
from tests.toolchains import ROOT

HEADER = Path("kernels/generated/include/kernels_ptx/lane_rank.cuh")


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """The current folder, with a rendered project in `kernels`."""
    (root := tmp_path / "library").mkdir()
    monkeypatch.chdir(root)
    ptxgen("init", "kernels")
    ptxgen("-C", "kernels", "render")
    commit_all(root)
    return root


@pytest.fixture
def hook(repository, tmp_path):
    """Stages everything and runs one hook. It uses this environment's ptxgen, since to install one needs a network."""
    (source := tmp_path / "hooks").mkdir()
    shutil.copy(ROOT / ".pre-commit-hooks.yaml", source)
    commit_all(source)
    environment = os.environ | {
        "PRE_COMMIT_HOME": str(tmp_path / "pre-commit"),
        "PYTHONPATH": str(ROOT),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }

    def start(name, *args, status=0):
        hooks = [{"id": name, "language": "system", "args": args}]
        repos = [{"repo": str(source), "rev": git(source, "rev-parse", "HEAD").strip(), "hooks": hooks}]
        Path(".git/config.yaml").write_text(json.dumps({"repos": repos}))
        git(repository, "add", "-A")
        return run(sys.executable, "-m", "pre_commit", "run", "-c", ".git/config.yaml", env=environment, status=status)

    return start


def reword():
    edit(Path("kernels/specs/lane_rank.yaml"), "Counts the lanes", "Tallies the lanes")


@pytest.mark.parametrize("args", [(), ("-C", "kernels")])
def test_the_hooks_check_and_render_a_project_in_a_subfolder(hook, args):
    reword()
    assert "include/kernels_ptx/lane_rank.cuh" in hook("ptxgen-check", *args, status=1)
    assert "files were modified" in hook("ptxgen-render", *args, status=1)
    assert "Tallies the lanes" in HEADER.read_text() and not Path("generated").exists()
    assert "Passed" in hook("ptxgen-check", *args)


def test_settings_for_lint_at_the_top_are_no_project_to_render(repository):
    Path("pyproject.toml").write_text('[tool.ptxgen]\ntargets = ["sm_90"]\nlint = {exclude = ["third_party"]}\n')
    assert ptxgen("render", "--all-projects", "--check").exit_code == 0


def test_the_check_runs_for_a_deleted_spec(hook):
    Path("kernels/specs/lane_rank.yaml").unlink()
    assert f"left over: {HEADER}" in hook("ptxgen-check", status=1)


def test_the_check_runs_for_a_changed_source(hook, repository):
    edit(Path("kernels/ptxgen.toml"), "specs = ", 'used-by = ["a.cu"]\nspecs = ')
    Path("kernels/a.cu").write_text("auto f = kernels_ptx::wait_until;\n")
    ptxgen("-C", "kernels", "render")
    commit_all(repository)
    Path("kernels/a.cu").write_text("auto f = kernels_ptx::lane_rank;\n")
    assert f"missing: {HEADER}" in hook("ptxgen-check", status=1)


def test_the_lint_hook_checks_each_file_with_the_settings_of_its_project(hook):
    kernel = '__global__ void k() { asm volatile("fence.proxy.async;" ::: "memory"); }\n'
    for folder, target in (("old", "sm_80"), ("new", "sm_90")):
        Path(folder, "src").mkdir(parents=True)
        Path(folder, "src/a.cu").write_text(kernel)
        Path(folder, "ptxgen.toml").write_text(f'targets = ["{target}"]\n[lint]\nexclude = ["vendor.cu"]\n')
        Path(folder, "src/vendor.cu").write_text('__global__ void k() { asm("nonsense.u32 %3;"); }\n')
    Path("top.cu").write_text(kernel)
    shutil.copytree("old", "third_party")
    Path("ptxgen.toml").write_text('[lint]\nexclude = ["third_party"]\n')
    log = hook("ptxgen-lint", status=1)
    assert "old/src/a.cu:1:" in log and "1 error and 0 warnings in 3 files" in log


def test_without_a_project_the_hook_refuses(hook):
    Path("kernels/ptxgen.toml").unlink()
    Path("pyproject.toml").write_text('[project]\ndependencies = ["ptxgen"]  # no [tool.ptxgen] here\n')
    assert "no project is here" in hook("ptxgen-render", status=1)
    assert not Path("generated").exists()


def test_all_projects_are_checked_and_the_advice_mends_them(repository):
    ptxgen("init", ".", "--namespace", "top")
    shutil.copytree("kernels/specs", "more/specs")
    Path("more/pyproject.toml").write_text('[tool]\nptxgen = {specs = ["specs"]}\n')
    commit_all(repository)
    reword()
    lines = ptxgen("render", "--all-projects", "--check").stdout.splitlines()
    assert {f"stale: {HEADER}", "missing: generated/include/top/ptx.cuh"} <= set(lines)
    assert "missing: more/generated/include/ptxgen/lane_rank.cuh" in lines
    assert ptxgen(*lines[-1].removeprefix("To mend this, run: ptxgen ").split()).exit_code == 0
    assert [ptxgen("-C", folder, "render", "--check").exit_code for folder in (".", "kernels", "more")] == [0, 0, 0]


def test_flags_that_say_where_the_project_is_end_the_search(repository):
    assert ptxgen("render", "--all-projects", "--instruction", "bfe", "--out", "vendored").exit_code == 0
    assert Path("vendored/include/ptxgen/bfe.cuh").exists()


def test_a_command_runs_as_if_started_in_the_folder(repository):
    reword()
    assert "lane_rank: prose" in ptxgen("-C", "kernels", "diff", "HEAD").stdout
    result = ptxgen("-C", "kernels", "-C", "specs", "render", "--check")
    assert result.stdout.endswith("To mend this, run: ptxgen -C kernels -C specs render\n")
    assert ptxgen("-C", "kernels", "render", "--out", "here").exit_code == 0
    assert Path("kernels/here/include/kernels_ptx/lane_rank.cuh").exists() and Path.cwd() == repository


@pytest.mark.parametrize("folder", ["nowhere", "kernels/ptxgen.toml"])
def test_what_is_no_folder_is_refused(repository, folder):
    result = ptxgen("-C", folder, "render")
    assert result.exit_code == 2 and f"cannot enter '{folder}'" in result.stderr
    assert not Path("generated").exists()
