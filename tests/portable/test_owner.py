from pathlib import Path

from tests import toolchains
from tests.portable import builds


def test_owners_against_a_fake_runtime(tmp_path):
    cuda = toolchains.tool("nvcc").resolve().parent.parent / "include"
    options = ["-std=c++17", *builds.STRICT, "-isystem", cuda, f"-I{toolchains.INCLUDE}", "-o", tmp_path / "program"]
    builds.succeed(toolchains.tool("g++"), *options, Path(__file__).with_name("owner_cases.cpp"))
    builds.succeed(tmp_path / "program")
