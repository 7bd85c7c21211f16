"""Small samples of what `python -m tests.python` and `python -m benchmarks.python_sass` compile."""

import pytest

from benchmarks import python_sass
from tests.python import probes, sweep


@pytest.mark.parametrize("name", sweep.LANGUAGES)
def test_forms_compile_and_are_read_back(project, name):
    language = sweep.Language(name, project)
    forms = probes.first_of_each(project, language.has) + probes.sample(project, language.has, 100)
    assert list(language.failures(list(dict.fromkeys(forms)))) == []


@pytest.mark.parametrize("name", sweep.LANGUAGES)
def test_a_call_has_the_sass_of_inline_asm(project, name):
    for identity, ours, theirs in python_sass.compare(project, name, ["fma", "ld.global.nc", "mbarrier.try_wait"]):
        assert len(ours) > 8 and ours == theirs, identity
