import pytest

from ptxgen import Project


@pytest.fixture(scope="session")
def _migrating_project():
    """One for all tests, so that each spec is loaded once."""
    return Project()


@pytest.fixture
def migrate(_migrating_project, tmp_path):
    """Saves the text as a file, migrates that twice, and gives its new text and the first run's outcomes."""

    def run(text, name="code.cu"):
        (path := tmp_path / name).write_bytes(text.encode())
        first = _migrating_project.migrate([path], write=True)
        assert not first.problems
        assert not _migrating_project.migrate([path]).patch
        return path.read_bytes().decode(), first.outcomes

    return run
