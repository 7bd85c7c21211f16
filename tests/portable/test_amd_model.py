"""The AMD branches of the headers, run on a CPU model of the builtins against the references that the H100 meets."""

import ctypes
from pathlib import Path

import numpy as np
import pytest

from tests import toolchains
from tests.portable import builds, checks


class Model:
    def __init__(self, library, warp):
        self.library, self.warp = library, warp

    def launch(self, name, *arrays, grid=1, block=1):
        shapes = [n for each in (grid, block) for n in ((*each, 1, 1)[:3] if isinstance(each, tuple) else (each, 1, 1))]
        pointers = (ctypes.c_void_p * 4)(*(array.ctypes.data for array in arrays))
        self.library.launch(self.library[name], pointers, (ctypes.c_uint * 6)(*shapes), self.warp)


def build(folder, *options):
    path = folder / "kernels.so"
    model = ["-include", Path(__file__).with_name("wavefront.h"), "-Wno-ignored-attributes", "-shared", "-fPIC"]
    # An overlong shift or a signed overflow stops the run.
    checked = ["-fsanitize=shift,signed-integer-overflow", "-fsanitize-trap=all"]
    command = [toolchains.tool("clang++-22"), "-x", "c++", "-std=c++20", f"-I{toolchains.INCLUDE}", *model, *checked]
    builds.succeed(*command, *options, "-", "-o", path, text=checks.SOURCE)
    return ctypes.CDLL(str(path))


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return build(tmp_path_factory.mktemp("model"))


@pytest.fixture(params=[32, 64])
def model(library, request):
    return Model(library, request.param)


@pytest.mark.parametrize("name", checks.INTEGERS)
def test_bit_fields(library, name):
    checks.fields(Model(library, 64), name)


@pytest.mark.parametrize("check", [checks.words, checks.toward_zero])
def test_arithmetic(library, check):
    check(Model(library, 64))


@pytest.mark.parametrize("check", [checks.places, checks.votes, checks.cub_shuffles])
def test_warp(model, check):
    check(model, model.warp)


@pytest.mark.parametrize("size", checks.SIZES)
def test_shuffles(model, size):
    checks.shuffles(model, model.warp, size)


@pytest.mark.parametrize("generation", ["GFX10", "GFX11"])
def test_shuffles_cross_the_halves_of_64_lanes_where_ds_bpermute_cannot(generation, tmp_path):
    checks.shuffles(Model(build(tmp_path, f"-D__{generation}__", "-D__HIP_DEVICE_COMPILE__"), 64), 64, 1)


def test_barrier_across_launches_of_other_shapes(library):
    storage = np.zeros(1, np.uint32)
    for count, grid, block in [(3, 1, 1), (8, (2, 1, 2), (1, 3, 1)), (3, (3, 2, 2), 1), (5, 2, 2)]:
        checks.rounds(Model(library, 64), storage, count, grid, block)
