"""A small sample of what `python -m tests.python` compiles."""

import pytest

from tests.python import probes, sweep


@pytest.mark.parametrize("name", sweep.LANGUAGES)
def test_forms_compile_and_are_read_back(project, name):
    language = sweep.Language(name, project)
    forms = probes.first_of_each(project, language.has) + probes.sample(project, language.has, 100)
    assert list(language.failures(list(dict.fromkeys(forms)))) == []
