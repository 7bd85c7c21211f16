"""Textures, and the sizes of surfaces, over CUDA arrays whose contents the host knows."""

import contextlib

import numpy as np
import pytest
from cuda.bindings import driver

from tests.gpu.device import call

WIDTH, HEIGHT, DEPTH = 16, 8, 4
SHAPES = {"1d": (0, 0), "2d": (HEIGHT, 0), "3d": (HEIGHT, DEPTH), "a1d": (0, DEPTH), "a2d": (HEIGHT, DEPTH)}
FORMATS = {"uint32": "UNSIGNED_INT32", "int32": "SIGNED_INT32", "float32": "FLOAT"}
CXX = {"uint32": "unsigned", "int32": "int", "float32": "float"}
TEXEL = "int x = threadIdx.x, y = threadIdx.y, z = blockIdx.x, at = (z * blockDim.y + y) * blockDim.x + x;"


class Image:
    """A CUDA array of four-component texels, indexed [z, y, x, component] on the host. One thread takes each texel."""

    def __init__(self, gpu, stack, geometry, texels):
        gpu.require()
        self.stack, self.shape, self.dtype = stack, texels.shape, texels.dtype
        self.threads = {"grid": texels.shape[0], "block": (WIDTH, texels.shape[1])}
        layout = driver.CUDA_ARRAY3D_DESCRIPTOR()
        layout.Width, (layout.Height, layout.Depth), layout.NumChannels = WIDTH, SHAPES[geometry], 4
        layout.Format = self.format = getattr(driver.CUarray_format, f"CU_AD_FORMAT_{FORMATS[texels.dtype.name]}")
        layout.Flags = driver.CUDA_ARRAY3D_SURFACE_LDST | driver.CUDA_ARRAY3D_LAYERED * (geometry[0] == "a")
        self.array = call(driver.cuArray3DCreate(layout))
        stack.callback(driver.cuArrayDestroy, self.array)
        self._copy(texels, "src", "dst")
        self.resource = driver.CUDA_RESOURCE_DESC()
        self.resource.resType = driver.CUresourcetype.CU_RESOURCE_TYPE_ARRAY
        self.resource.res.array.hArray = self.array

    def _copy(self, texels, host, device):
        copy = driver.CUDA_MEMCPY3D()
        copy.Depth, copy.Height, copy.WidthInBytes = *texels.shape[:2], texels.strides[1]
        setattr(copy, f"{host}MemoryType", driver.CUmemorytype.CU_MEMORYTYPE_HOST)
        setattr(copy, f"{host}Host", texels.ctypes.data)
        setattr(copy, f"{host}Pitch", texels.strides[1])
        setattr(copy, f"{host}Height", texels.shape[1])
        setattr(copy, f"{device}MemoryType", driver.CUmemorytype.CU_MEMORYTYPE_ARRAY)
        setattr(copy, f"{device}Array", self.array)
        call(driver.cuMemcpy3D(copy))
        return texels

    def read(self):
        return self._copy(np.zeros(self.shape, self.dtype), "dst", "src")

    def surface(self):
        handle = call(driver.cuSurfObjectCreate(self.resource))
        self.stack.callback(driver.cuSurfObjectDestroy, handle)
        return np.uint64(int(handle))

    def texture(self, resource=None):
        """Unfiltered, and clamped at the edges."""
        sampler = driver.CUDA_TEXTURE_DESC()
        sampler.addressMode = [driver.CUaddress_mode.CU_TR_ADDRESS_MODE_CLAMP] * 3
        sampler.flags = driver.CU_TRSF_READ_AS_INTEGER
        handle = call(driver.cuTexObjectCreate(resource or self.resource, sampler, None))
        self.stack.callback(driver.cuTexObjectDestroy, handle)
        return np.uint64(int(handle))

    def linear_texture(self, gpu):
        """The same texels in plain device memory."""
        resource, texels = driver.CUDA_RESOURCE_DESC(), self.read()
        resource.resType = driver.CUresourcetype.CU_RESOURCE_TYPE_LINEAR
        linear = resource.res.linear
        linear.devPtr, linear.sizeInBytes = gpu.upload(texels), texels.nbytes
        linear.format, linear.numChannels = self.format, 4
        return self.texture(resource)


@pytest.fixture
def image(gpu):
    with contextlib.ExitStack() as stack:
        yield lambda geometry, texels: Image(gpu, stack, geometry, texels)


def drawn(geometry, dtype="uint32", seed=0):
    height, depth = SHAPES[geometry]
    return np.random.default_rng(seed).integers(1, 1 << 20, (depth or 1, height or 1, WIDTH, 4)).astype(dtype)


def kernels(gpu, headers, element, bodies):
    includes = "".join(f"#include <ptxgen/{name}.cuh>\n" for name in headers.split())
    return gpu.compile(
        includes
        + "using namespace ptxgen;\n"
        + "\n".join(
            f'extern "C" __global__ void {name}(unsigned long long h, {element} (*data)[4]) {{ {TEXEL} {body}; }}'
            for name, body in bodies.items()
        )
    )


def moved(texels, dx, dy=0):
    """The texels at (x + dx, y + dy), clamped to the edges."""
    rows, columns = (
        np.clip(np.arange(n) + step, 0, n - 1) for n, step in zip(texels.shape[1:3], (dy, dx), strict=True)
    )
    return texels[:, rows][:, :, columns]


@pytest.mark.executes("tex")
@pytest.mark.parametrize("dtype", FORMATS)
@pytest.mark.parametrize("geometry", SHAPES)
def test_tex(gpu, image, geometry, dtype):
    axes = {"1": ["x"], "2": ["x", "y"], "3": ["x", "y", "z", "0"]}[geometry[-2]]
    layer = "z, " * (geometry[0] == "a")

    def vector(items):
        return "{" + ", ".join(items) + "}"

    whole, centre = layer + vector(axes), layer + vector(f"{axis} + 0.5f" for axis in axes)
    flat, offset = vector(["0.0f"] * len(axes)), vector(["-2", "1", "0", "0"][: len(axes)])
    bodies = {
        "integers": f"tex_{geometry}(data[at], h, {whole})",
        "floats": f"tex_{geometry}(data[at], h, {centre})",
        "level": f"tex_level_{geometry}(data[at], h, {centre}, 0.0f)",
        "gradient": f"tex_grad_{geometry}(data[at], h, {centre}, {flat}, {flat})",
        "resident": f"bool in; tex_{geometry}(data[at], in, h, {centre}); data[at][0] *= in",
        "offset": f"tex_{geometry}(data[at], h, {centre}, {offset})",
    }
    module = kernels(gpu, "tex", CXX[dtype], bodies)
    source = image(geometry, texels := drawn(geometry, dtype))
    for name in bodies:
        handle = source.linear_texture(gpu) if (geometry, name) == ("1d", "integers") else source.texture()
        module.launch(name, handle, got := np.zeros_like(texels), **source.threads)
        np.testing.assert_array_equal(got, moved(texels, -2, 1) if name == "offset" else texels, name)


@pytest.mark.executes("tld4")
@pytest.mark.parametrize("geometry", ["2d", "a2d"])
def test_tld4(gpu, image, geometry):
    corner = "z, " * (geometry == "a2d") + "{x + 1.0f, y + 1.0f}"
    bodies = {name: f"tld4_{geometry}(component_{name}, data[at], h, {corner})" for name in "rgba"}
    module = kernels(gpu, "tld4", "float", bodies)
    source = image(geometry, texels := drawn(geometry, "float32"))
    footprint = np.stack([moved(texels, *step) for step in ((0, 1), (1, 1), (1, 0), (0, 0))], -1)
    for component, name in enumerate(bodies):
        module.launch(name, source.texture(), got := np.zeros_like(texels), **source.threads)
        np.testing.assert_array_equal(got, footprint[..., component, :], name)


@pytest.mark.executes("txq", "suq")
def test_sizes(gpu, image):
    bodies = {
        name: "; ".join(f"data[0][{n}] = {name}_{size}(h)" for n, size in enumerate(("width", "height", "depth")))
        for name in ("txq", "suq")
    }
    module = kernels(gpu, "txq suq", "unsigned", bodies)
    source = image("3d", drawn("3d"))
    for name, handle in (("txq", source.texture()), ("suq", source.surface())):
        module.launch(name, handle, got := np.zeros(4, np.uint32), block=1)
        assert got[:3].tolist() == [WIDTH, HEIGHT, DEPTH], name
