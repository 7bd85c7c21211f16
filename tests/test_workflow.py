"""The GitHub workflow, as a library without Python files copies it."""

import os
import sys
from pathlib import Path

import pytest
import yaml

from tests import toolchains
from tests.commands import commit_all, edit, ptxgen, run

WORKFLOW = yaml.safe_load((toolchains.ROOT / ".github/workflows/specs.yml").read_text())
STEPS = WORKFLOW["jobs"]["check"]["steps"]


def test_python_is_set_up_without_a_cache():
    """With one, the action fails unless the repository has a requirements.txt or a pyproject.toml."""
    (setup,) = (step for step in STEPS if step.get("uses", "").startswith("actions/setup-python"))
    assert setup["with"].keys() == {"python-version"}


@pytest.mark.parametrize("project", [".", "gpu/my kernels"])
def test_the_shell_steps_review_the_first_pull_request_and_a_breaking_one(project, tmp_path):
    toolchains.tool("ptxas")
    repository, summary, tools = tmp_path / "library", tmp_path / "summary.md", tmp_path / "bin"
    repository.mkdir()
    tools.mkdir()
    (tools / "pip").write_text('#!/bin/sh\nprintf "pip got [%s]\\n" "$@"\n')  # to install needs a network
    (tools / "pip").chmod(0o755)
    environment = os.environ | {
        "PTXGEN": "ptxgen[cuda] @ git+file:///ptxgen@v1",
        "PROJECT": project,
        "GITHUB_STEP_SUMMARY": str(summary),
        "PYTHONPATH": str(toolchains.ROOT),
        "PATH": os.pathsep.join([str(tools), str(Path(sys.executable).parent), os.environ["PATH"]]),
    }
    assert WORKFLOW["env"].keys() == {"PTXGEN", "PROJECT"}

    def step(name, status=0):
        (script,) = (step["run"] for step in STEPS if step.get("name", "").startswith(name))
        return run("bash", "-e", "-c", script, cwd=repository, env=environment, status=status)

    (repository / "README").write_text("A CUDA library.\n")
    commit_all(repository)
    ptxgen("init", repository / project, "--namespace", "ours")
    ptxgen("-C", repository / project, "render")
    commit_all(repository)
    assert "pip got [ptxgen[cuda] @ git+file:///ptxgen@v1]" in step("Install")
    assert "::warning" not in step("Summarise") and "| `lane_rank` | added |" in summary.read_text()
    assert "up to date" in step("Check")
    assert "0 failures" in step("Verify")

    edit(repository / project / "specs/wait_until.yaml", "cta cluster gpu sys", "cta gpu sys")
    commit_all(repository)
    assert "::warning title=Breaking change" in step("Summarise")
    assert "To mend this" in step("Check", status=1)
