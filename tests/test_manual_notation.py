"""What is copied from the PTX manual into a spec is understood, or refused at its line."""

import pytest

from tests import specs
from tests.commands import ptxgen
from tests.specs import POPC

VOTE = """\
format: 1
instruction: vote.sync
summary: Votes across a warp.
effect: collective
variants:
  - syntax: {syntax}
    modifiers: {{mode: all any}}
    operands: {{d: out pred, a: pred, m: u32}}
"""


@pytest.mark.parametrize(
    ("syntax", "found", "advice"),
    [
        ("vote.sync.<mode>.pred d, {!}a, m", "{!}", "the caller negates"),
        ("vote.sync.<mode>.pred d, a{, {!}m}", "{!}", "the caller negates"),
        ("vote.sync.<mode>.pred d, a, {-}m", "{-}", "the caller negates"),
        ("'@{!}a vote.sync.<mode>.pred d, a, m'", "{!}", "the caller negates"),
        ("vote.sync.<mode>.pred d, {!a}, m", "{!a}", "a variant with it and one without"),
        ("vote.sync.<mode>.pred d, a, [m{+4}]", "{+4}", "a variant with it and one without"),
        ("vote.sync.<mode>.pred d, {a,} m", "{a,}", "after its separator"),
        ("vote.sync.<mode>.pred {_|}d, a, m", "{_|}", "after its separator"),
        ("vote.sync.<mode>.pred d[|a], m", "[|a]", "stands in braces"),
        ("vote.sync.<mode>.pred d, a[, m]", "[, m]", "stands in braces"),
        ("vote.sync.<mode>.pred d, a, {m, ..., m}", "...", "declare one vector"),
        ("vote.sync.<mode>.pred d, a, m,", ",", "an operand is missing"),
        ("vote.sync.<mode>[.ftz].pred d, a, m", "[.ftz]", "stands in braces"),
        ("vote.sync.<mode>{.shared{::cta}}.pred d, a, m", "{.shared{::cta}}", "do not nest"),
        ("vote.sync.<mode>.shared{::cta}.pred d, a, m", "{::cta}", "do not nest"),
        ("vote.sync{.all,.any}.pred d, a, m", "{.all,.any}", "for a choice"),
        ("vote.sync.all|any.pred d, a, m", "all|any", "for a choice"),
        ("vote.sync.mode.pred d, a, m", ".mode", "write .<mode>"),
        ("vote.sync{.mode}.pred d, a, m", ".mode", "write .<mode>"),
    ],
)
def test_notation_that_a_spec_lacks_is_refused_with_advice(tmp_path, syntax, found, advice):
    (error,) = specs.errors(tmp_path, vote_sync=VOTE.format(syntax=syntax))
    assert error.startswith("vote_sync.yaml:6:") and repr(found) in error and advice in error


@pytest.mark.parametrize(
    ("operands", "written"),
    [("d, !a, m", "!"), ("d, a, {m}", "{%"), ("d, a {, m}", "vote.sync.all.pred"), ("d, a, -m", "-%")],
)
def test_signs_vectors_and_optional_operands_are_kept(tmp_path, operands, written):
    header = specs.header(tmp_path, "vote_sync", VOTE.format(syntax=f"vote.sync.<mode>.pred {operands}"))
    assert any(written in line for line in header.splitlines() if '"' in line and "vote.sync.all" in line)


@pytest.mark.parametrize("retired", ["sm_11", "sm_20", "SM_30", "32"])
def test_every_target_meets_the_requirement_of_a_retired_one(tmp_path, retired):
    form = next(specs.project(tmp_path, popc=f"{POPC}requires: {retired} ptx 6.0 until sm_53\n").forms())
    assert form.targets == {"sm_35": "6.0", "sm_37": "6.0", "sm_50": "6.0", "sm_52": "6.0"}


def test_a_retired_target_cannot_be_built_for():
    result = ptxgen("list", "bfe", "--target", "sm_30")
    assert result.exit_code == 2 and "sm_30 is older than sm_35, the oldest target" in result.stderr


def test_a_slip_in_a_target_is_not_taken_for_a_retired_one(tmp_path):
    assert "did you mean 'sm_90'" in specs.errors(tmp_path, popc=f"{POPC}requires: sm_9\n")[0]
