import pytest

from ptxgen import Project, Settings


@pytest.fixture(scope="session")
def _project():
    """One for all tests, so that each spec is loaded once."""
    return Project()


@pytest.fixture
def lint_paths(_project):
    def run(*paths, targets=(), fix=False, **settings):
        _project.settings = Settings(
            targets=tuple(targets), **{f"lint_{key}": value for key, value in settings.items()}
        )
        return _project.lint(paths, fix=fix)

    return run


@pytest.fixture
def lint(lint_paths, tmp_path):
    """Saves the text as a file and gives its report."""

    def run(text, name="code.cu", **options):
        (tmp_path / name).write_bytes(text.encode())
        report = lint_paths(tmp_path / name, **options)
        assert not report.problems
        return report

    return run
