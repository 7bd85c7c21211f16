"""A helper that no kernel calls may hold any call, on any target."""

from random import Random

import pytest

from tests.adoption import builds, uncalled_helpers


@pytest.fixture(scope="module")
def sites(project):
    return uncalled_helpers.all_sites(project)


def test_a_migrated_helper_for_blackwell_builds_for_hopper(project, tmp_path):
    (path := tmp_path / "helper.cu").write_text(builds.case("stand_in_arity"))
    project.migrate([path], write=True)
    assert "ptxgen::cp_async_bulk_tensor_tile_gather4_L2_cache_hint(" in path.read_text()
    assert not builds.refusal(path.read_text(), "sm_90", "nvcc")


def test_every_overload_on_the_oldest_target(project, sites):
    build = uncalled_helpers.build_with(project, "nvrtc")
    lacking = uncalled_helpers.lacking(build, "sm_75", sites)
    assert len(lacking) > 3000
    assert uncalled_helpers.failures(build, "sm_75", lacking) == []


@pytest.mark.parametrize(("compiler", "target"), [("nvrtc-12.0", "sm_90"), ("clang++-22", "sm_120a")])
def test_a_sample_in_other_builds(project, sites, compiler, target):
    build = uncalled_helpers.build_with(project, compiler)
    sample = Random(target).sample(uncalled_helpers.lacking(build, target, sites), 30)
    assert uncalled_helpers.failures(build, target, sample) == []
