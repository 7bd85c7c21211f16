"""The bad and the good example on each rule's page."""

import re
import textwrap

import pytest

from ptxgen.lint import rules

TARGETS = {"missing-on-target": ["sm_80"]}


def example(rule, kind):
    found = re.search(rf"^{kind}:\n\n\.\. code-block:: cuda\n\n((?:   .*\n?|\n)+)", rules.ALL[rule].explanation, re.M)
    return textwrap.dedent(found[1]) + "\n"


@pytest.mark.parametrize("rule", rules.ALL)
def test_the_bad_example_breaks_the_rule(rule, lint):
    assert rule in {finding.rule for finding in lint(example(rule, "Bad"), targets=TARGETS.get(rule, ())).findings}


@pytest.mark.parametrize("rule", rules.ALL)
def test_the_good_example_is_clean(rule, lint):
    assert lint(example(rule, "Good"), targets=TARGETS.get(rule, ())).findings == []
