"""Each hazard's fault shows in the builds that its spec names, and in no other.

When a new ptxas mends one, its test fails here. Then end the hazard's `releases` at the last faulty one.
"""

import functools

import pytest

from tests import toolchains
from tests.misuse import faults

RELEASES = ["ptxas-12.0", "ptxas-12.4", "ptxas-12.9", "ptxas-13.0", "ptxas"]
ptxas = functools.cache(toolchains.ptxas)


@pytest.mark.parametrize("probe", faults.PROBES, ids=lambda probe: f"{probe.instruction}-{probe.hazard}")
def test_the_fault_shows_where_the_spec_says(probe, project, request):
    (hazard,) = (
        found for found in project.catalog.instruction(probe.instruction).hazards if found.name == probe.hazard
    )
    installed = list(map(ptxas, RELEASES))
    if not request.config.getoption("--thorough"):  # the newest, and the last one before a fault was mended
        before_mended = [assembler for assembler in installed if hazard.last and assembler.release <= hazard.last]
        installed = [*before_mended[-1:], installed[-1]]
    for assembler in installed:
        seen = faults.observe(probe, assembler)
        assert seen == {target: hazard.hits(target, assembler.release, probe.flags) for target in seen}, assembler
    assert set(seen) == set(probe.targets), "the newest ptxas takes the probe on every target"


def test_every_hazard_has_a_probe(project):
    specified = [
        path.stem for path in map(project.catalog.path, project.catalog.stems) if "\nhazards:" in path.read_text()
    ]
    hazards = {(spec.name, hazard.name) for spec in project.instructions(specified) for hazard in spec.hazards}
    assert hazards == {(probe.instruction, probe.hazard) for probe in faults.PROBES} | faults.ONLY_ON_A_GPU
