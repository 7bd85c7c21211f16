"""The programs in examples/, which check their own results, and a planted fault that the references must catch."""

import pytest

from ptxgen import Project, Settings, bundled
from tests import toolchains
from tests.gpu import pure, test_bits


@pytest.mark.parametrize(
    ("name", "output"),
    [
        ("cluster_exchange", "0 of 4 blocks wrong\n"),
        ("warp_reduce", "0 of 32 lanes wrong\n"),
        ("montgomery", "0 of 128 powers wrong\n"),
        ("gemm", "0 of 4718592 elements wrong\n"),
    ],
)
def test_example(gpu, tmp_path, name, output):
    assert gpu.run_program(toolchains.ROOT / "examples" / f"{name}.cu", tmp_path, "-O2") == output


def test_swapped_operands_are_caught(gpu, tmp_path):
    spec = (bundled.SPECS / "integer" / "bfe.yaml").read_text()
    (tmp_path / "bfe.yaml").write_text(spec.replace("d, a, pos, len", "d, a, len, pos"))
    faulty = Project(Settings(specs=(tmp_path,), out=tmp_path / "out"))
    faulty.render()
    with pytest.raises(AssertionError, match="4 of 4 forms differ"):
        pure.check(
            gpu,
            faulty,
            "bfe",
            pure.each(test_bits.bfe),
            inputs=test_bits.below_512,
            include=tmp_path / "out" / "include",
        )
