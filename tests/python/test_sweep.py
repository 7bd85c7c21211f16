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
        assert ours == theirs, identity


def test_other_instructions_have_other_sass():
    lines = ["byte = thread() * 4", "store(memory, byte, ptx.FUNCTION(load(memory, byte, u32)))"]
    counted, reversed_ = (
        python_sass.sass("triton", [line.replace("FUNCTION", name) for line in lines], "sm_90a")
        for name in ("popc", "brev")
    )
    assert sum(ours != theirs for ours, theirs in zip(counted, reversed_, strict=True)) == 1
