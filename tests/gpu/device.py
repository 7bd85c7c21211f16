"""Compiles CUDA source against the generated headers and launches it, with NumPy arrays for buffers."""

import functools
import os
import re
import subprocess
import sys
import time

import numpy as np
import pytest
from cuda.bindings import driver

from ptxgen.spec.gates import Version
from ptxgen.verify import readback
from tests import toolchains

TARGET = "sm_90a"
PTX = Version(9, 0)  # forms that need more are left to ptxas
TIME_LIMIT = 20


def call(result):
    """The value of a driver call, as in `call(driver.cuMemAlloc(size))`."""
    status, *values = result
    if status != driver.CUresult.CUDA_SUCCESS:
        raise RuntimeError(status.name)
    return values[0] if values else None


@functools.cache
def unavailable():
    try:
        call(driver.cuInit(0))
        major = driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR
        return None if call(driver.cuDeviceGetAttribute(major, 0)) == 9 else "these tests need a Hopper GPU"
    except Exception as error:  # without a driver, the bindings raise an error of their own
        return f"no NVIDIA GPU ({type(error).__name__})"


@functools.cache
def _tools():
    return toolchains.compiler("nvrtc"), toolchains.ptxas()


@functools.cache
def _context():
    return call(driver.cuDevicePrimaryCtxRetain(0))


def _statements(ptx):
    parts = (readback.kernels(".entry " + part) for part in ptx.split(".entry ")[1:])
    return [statement for part in parts for body in part.values() for statement in body]


class Gpu:
    def __init__(self, rehearsing):
        self.rehearsing, self._buffers = rehearsing, []
        self.record = {"opcodes": [], "toolkit": str(_tools()[0].release)}
        if not rehearsing:
            call(driver.cuCtxSetCurrent(_context()))
            self.record["device"] = call(driver.cuDeviceGetName(64, 0)).partition(b"\0")[0].decode()

    def require(self):
        """Ends a rehearsal; call it before using the driver directly."""
        if self.rehearsing:
            pytest.skip("rehearsed: compiled, not run")

    def compile(self, source, *options, include=toolchains.INCLUDE):
        """Kernels must be `extern "C"`. NVRTC compiles them, so no CUDA or C++ header is at hand."""
        nvrtc, ptxas = _tools()
        done = nvrtc.compile(source, TARGET, [f"-I{include}", *options])
        assert done.ptx, done.log
        if self.rehearsing:
            assert (outcome := ptxas.assemble(done.ptx, TARGET)).ok, outcome
        return Module(self, done.ptx)

    def run_program(self, source, folder, *options):
        """Builds a whole program with nvcc, runs it, and returns what it printed."""
        nvcc, program = toolchains.tool("nvcc"), folder / "program"
        flags = ["-std=c++17", "-gencode", "arch=compute_90a,code=sm_90a", f"-I{toolchains.INCLUDE}"]
        libraries = f"-L{nvcc.resolve().parent.parent / 'lib'}"
        subprocess.run(
            [nvcc, *flags, libraries, "--keep", f"--keep-dir={folder}", source, "-o", program, *options],
            check=True,
            timeout=300,
        )
        self.require()
        done = subprocess.run([program], capture_output=True, text=True, timeout=3 * TIME_LIMIT, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        self.note(_statements("".join(path.read_text() for path in folder.glob("*.ptx"))))
        return done.stdout

    def note(self, statements):
        opcodes = {found[1] for each in statements if (found := re.match(r"(?:@\S+ )?([a-z]\S*)", each))}
        self.record["opcodes"] += sorted(opcodes.difference(self.record["opcodes"]))

    def upload(self, array):
        """The device address of a copy that lasts until the test ends."""
        self.require()
        assert array.flags.c_contiguous
        self._buffers.append(address := int(call(driver.cuMemAlloc(max(array.nbytes, 1)))))
        call(driver.cuMemcpyHtoD(address, array.ctypes.data, array.nbytes))
        return address

    def download(self, address, array):
        call(driver.cuMemcpyDtoH(array.ctypes.data, address, array.nbytes))
        return array

    def wait(self):
        deadline = time.monotonic() + TIME_LIMIT
        while (status := driver.cuStreamQuery(0))[0] == driver.CUresult.CUDA_ERROR_NOT_READY:
            if time.monotonic() > deadline:
                # Nothing but the end of the process stops a kernel. pytest-xdist reports the test and goes on.
                print(f"a kernel ran for more than {TIME_LIMIT} s", file=sys.__stderr__)
                os._exit(1)
        call(status)

    def close(self):
        for address in self._buffers:
            driver.cuMemFree(address)  # fails after a kernel's fault, which the test has reported


class Module:
    def __init__(self, gpu, ptx):
        self.gpu, self.ptx = gpu, ptx

    @functools.cached_property
    def _loaded(self):
        return call(driver.cuModuleLoadData(self.ptx.encode() + b"\0")), readback.kernels(self.ptx)

    @functools.cached_property
    def _shared_code(self):
        """The statements of device functions that were not inlined."""
        functions = "".join(".entry f(" + part.partition(".entry ")[0] for part in self.ptx.split(".func ")[1:])
        return _statements(functions)

    def launch(self, name, *arguments, grid=1, block=32, shared=0):
        """Runs a kernel to its end.

        An array is copied to the device, passed as a pointer, and copied back. A NumPy scalar or `bytes` is passed
        by value. For clusters, give the kernel `__cluster_dims__`.
        """
        gpu = self.gpu
        gpu.require()
        module, bodies = self._loaded
        kernel = call(driver.cuModuleGetFunction(module, name.encode()))
        limit = driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
        call(driver.cuFuncSetAttribute(kernel, limit, shared))
        addresses = {n: gpu.upload(each) for n, each in enumerate(arguments) if isinstance(each, np.ndarray)}
        values = [np.uint64(addresses[n]) if n in addresses else each for n, each in enumerate(arguments)]
        cells = [np.frombuffer(each if isinstance(each, bytes) else each.tobytes(), np.uint8) for each in values]
        pointers = np.array([cell.ctypes.data for cell in cells], np.uint64)
        shape = [(*each, 1, 1)[:3] if isinstance(each, tuple) else (each, 1, 1) for each in (grid, block)]
        call(driver.cuLaunchKernel(kernel, *shape[0], *shape[1], shared, 0, pointers.ctypes.data if cells else 0, 0))
        gpu.wait()
        for n, address in addresses.items():
            if arguments[n].flags.writeable:
                gpu.download(address, arguments[n])
        gpu.note(bodies[name] + self._shared_code)
