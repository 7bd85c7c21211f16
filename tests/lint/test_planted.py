"""A small run of benchmarks/lint_faults.py, on the correct statements of the other tests."""

import itertools

from benchmarks import lint_faults
from tests import toolchains
from tests.lint.test_rules import CLEAN, device


def test_planted_faults_are_found(tmp_path):
    for number, body in enumerate(CLEAN):
        (tmp_path / f"{number}.cu").write_text(device(body))
    faults = list(itertools.islice(lint_faults.planted([tmp_path], 0, toolchains.ptxas()), 30))
    assert len(faults) == 30
    assert [(kind, str(faulty)) for kind, faulty, is_found in faults if not is_found] == []
