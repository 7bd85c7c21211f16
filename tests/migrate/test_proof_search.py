"""The search for the statements to put back, against made-up builds that are counted."""

import math
import random

import pytest

from ptxgen.migrate.proof.search import Fault, Search


def search(jobs, faults, cores=1):
    """What is put back, and the builds that it took."""
    builds = []

    def build(job, kept):
        builds.append((job, kept))
        return faults(job, kept)

    jobs = {job: frozenset(numbers) for job, numbers in jobs.items()}
    put_back = Search(jobs, build, lambda work, items: list(map(work, items)), cores).run()
    assert len(set(builds)) == len(builds)
    for job, numbers in jobs.items():
        if final := numbers.difference(put_back):
            assert (job, final) in builds
            assert not faults(job, final)
    return put_back, builds


def without_hints(culprits):
    return lambda job, kept: [Fault("error", f"{n} is bad", frozenset()) for n in sorted(kept & culprits)[:1]]


def test_a_harmless_migration_takes_one_build_for_each_job():
    assert len(search({"a": range(50), "b": range(30, 90)}, lambda job, kept: [])[1]) == 2


@pytest.mark.parametrize("count", [16, 256, 4096])
@pytest.mark.parametrize("bad", [1, 3])
def test_the_builds_grow_with_the_logarithm_of_the_statements(count, bad):
    culprits = set(random.Random(count).sample(range(count), bad))
    put_back, builds = search({"a": range(count)}, without_hints(culprits))
    assert put_back == {n: f"{n} is bad" for n in culprits}
    assert len(builds) <= bad * (math.log2(count) + 1) + 1


def test_errors_that_name_their_statements_take_one_more_build():
    culprits = set(range(0, 1000, 7))
    put_back, builds = search(
        {"a": range(1000)}, lambda job, kept: [Fault(n, "bad", frozenset([n])) for n in kept & culprits]
    )
    assert (put_back.keys(), len(builds)) == (culprits, 2)


def test_kernels_that_share_no_statement_are_searched_in_the_same_builds():
    culprits = {16 * kernel + kernel % 16 for kernel in range(40)}

    def faults(job, kept):
        return [Fault(n // 16, "worse", frozenset(range(n // 16 * 16, n // 16 * 16 + 16))) for n in kept & culprits]

    put_back, builds = search({"a": range(1000)}, faults)
    assert put_back.keys() == culprits
    assert len(builds) <= math.log2(16) + 3


def test_a_culprit_that_spoils_many_jobs_is_searched_in_the_quickest():
    jobs = {"quick": range(64), "slow": range(64), "slower": range(64), "apart": range(100, 110)}
    put_back, builds = search(jobs, without_hints({41}))
    assert list(put_back) == [41]
    assert [sum(job == name for job, _ in builds) for name in ("slow", "slower", "apart")] == [2, 2, 1]


def test_a_wrong_hint_blames_no_one():
    def faults(job, kept):
        return [Fault("error", "bad", frozenset([3]))] if 20 in kept else []

    assert list(search({"a": range(32)}, faults)[0]) == [20]


def test_one_of_two_statements_that_harm_only_together_is_put_back():
    def faults(job, kept):
        return [Fault("kernel", "worse", frozenset(range(32)))] if kept >= {4, 27} else []

    assert list(search({"a": range(32)}, faults)[0]) == [27]


@pytest.mark.parametrize("cores", [1, 2, 16])
def test_whatever_the_builds_say_the_final_set_has_passed(cores):
    """Register allocation is chaotic: taking a statement away may make a kernel worse. `search` checks the result."""
    for seed in range(100):

        def faults(job, kept, seed=seed):
            dice = random.Random(repr((seed, job, sorted(kept))))
            hints = (frozenset(dice.sample(range(30), dice.randrange(6))) for _ in range(dice.randrange(3)))
            return [Fault(dice.randrange(4), "worse", hint) for hint in hints]

        search({"a": range(20), "b": range(10, 30)}, faults, cores)


@pytest.mark.parametrize("cores", [2, 4, 64])
def test_more_cores_find_the_same_culprits(cores):
    assert search({"a": range(100)}, without_hints({0, 37, 38, 99}), cores)[0].keys() == {0, 37, 38, 99}
