"""A bad value is reported where the user wrote it."""

from pathlib import Path

import pytest

from tests.commands import ptxgen


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.cu").touch()


@pytest.mark.parametrize("file", ["ptxgen.toml", "pyproject.toml"])
@pytest.mark.parametrize(
    ("setting", "command", "cause"),
    [
        ('namespace = "my-lib"', "render", "'my-lib' is not a C++ namespace"),
        ('namespace = "class"', "show bfe", "'class' is not a C++ namespace"),
        ('include-prefix = "../up"', "render", "the include prefix '../up'"),
        ('specs = ["nowhere"]', "render", "the specs folder 'nowhere' does not exist"),
        ('templates = ["nowhere"]', "render --only bfe", "the templates folder 'nowhere' does not exist"),
        ('instructions = ["bfee"]', "render", "unknown instruction 'bfee'"),
        ('only = ["bfee"]', "render", "unknown instruction 'bfee'"),
        ('targets = ["sm_91"]', "render", "unknown target 'sm_91'"),
        ('targets = ["sm_91"]', "lint a.cu", "unknown target 'sm_91'"),
        ('lint.select = ["nothing"]', "lint a.cu", "unknown rule 'nothing'"),
        ('lint.ignore = ["nothing"]', "lint a.cu", "unknown rule 'nothing'"),
        ('lint.toolkit = "new"', "lint a.cu", "expected a version"),
        ('lint.build-flags = ["fast"]', "lint a.cu", "unknown build flag 'fast'"),
    ],
)
def test_a_bad_value_is_reported_at_its_line(file, setting, command, cause):
    first_line = "[tool.ptxgen]" if file == "pyproject.toml" else "# ours"
    Path(file).write_text(f'{first_line}\nout = "out"\n{setting}\n')
    result = ptxgen(*command.split())
    assert result.exit_code == 2 and result.stderr.startswith(f"{file}:3:1: error: {cause}")


def test_the_file_is_not_blamed_for_a_flag():
    Path("ptxgen.toml").write_text('namespace = "fine"\n')
    assert ptxgen("render", "--namespace", "my-lib").stderr == "ptxgen: error: 'my-lib' is not a C++ namespace\n"
