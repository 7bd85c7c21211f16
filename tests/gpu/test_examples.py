"""The programs in examples/, which check their own results."""

import pytest

from tests import toolchains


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
