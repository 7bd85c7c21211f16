"""Compiles CUDA source against the generated headers and launches it, with NumPy arrays for buffers."""

import functools
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
from cuda.bindings import driver

from ptxgen.core.gates import Version
from ptxgen.cxx.hazards import release_number
from ptxgen.run.device import Device, Hang, call
from ptxgen.verify import readback
from tests import toolchains

TARGET = "sm_90a"
CODE = "arch=compute_90a,code=sm_90a"
PTX = Version(9, 0)  # forms that need more are left to ptxas
TIME_LIMIT = 20


@functools.cache
def unavailable():
    try:
        return None if Device().target == "sm_90" else "these tests need a Hopper GPU"
    except RuntimeError as error:
        return f"no NVIDIA GPU ({type(error).__name__})"


@functools.cache
def _tools():
    return toolchains.compiler("nvrtc"), toolchains.ptxas()


def _statements(ptx):
    parts = (readback.kernels(".entry " + part) for part in ptx.split(".entry ")[1:])
    return [statement for part in parts for body in part.values() for statement in body]


def assembled(ptx, ptxas):
    with tempfile.TemporaryDirectory() as folder:
        older = re.sub(r"\.version \S+", f".version {ptxas.newest_ptx}", ptx)
        outcome = ptxas.build(older, TARGET, cubin := Path(folder, "kernels.cubin"))
        assert outcome.ok, outcome
        return cubin.read_bytes()


class Gpu:
    def __init__(self, rehearsing, is_checked=False):
        self.rehearsing = rehearsing
        self.defines = ["-DPTXGEN_CHECKED"] if is_checked else []
        self.ptxas, self.options = None, ()
        self.record = {"opcodes": [], "toolkit": str(_tools()[0].release)}
        if not rehearsing:
            self.device = Device()
            self.record["device"] = self.device.name

    def require(self):
        """Ends a rehearsal; call it before using the driver directly."""
        if self.rehearsing:
            pytest.skip("rehearsed: compiled, not run")

    def build_as(self, ptxas, *options):
        """From now on, an older ptxas assembles the kernels in place of the driver, and the headers are told so."""
        self.ptxas = toolchains.ptxas(ptxas)
        self.options = (f"-DPTXGEN_CUDA={release_number(self.ptxas.release)}", *options)

    def compile(self, source, *options, include=toolchains.INCLUDE, target=TARGET):
        """Kernels must be `extern "C"`. NVRTC compiles them, so no CUDA or C++ header is at hand.

        With an older `target`, the GPU runs that target's PTX.
        """
        nvrtc, ptxas = _tools()
        done = nvrtc.compile(source, target, [f"-I{include}", *self.defines, *self.options, *options])
        assert done.ptx, done.log
        if self.ptxas:
            return Module(self, done.ptx, assembled(done.ptx, self.ptxas))
        if self.rehearsing:
            assert (outcome := ptxas.assemble(done.ptx, target)).ok, outcome
        return Module(self, done.ptx)

    def build_program(self, source, folder, *options, code=CODE):
        """Builds a whole program with nvcc, and returns its path."""
        nvcc, program = toolchains.tool("nvcc"), folder / "program"
        flags = ["-std=c++17", "-gencode", code, f"-I{toolchains.INCLUDE}", *self.defines]
        libraries = f"-L{nvcc.resolve().parent.parent / 'lib'}"
        subprocess.run(
            [nvcc, *flags, libraries, "--keep", f"--keep-dir={folder}", source, "-o", program, *options],
            check=True,
            timeout=300,
        )
        return program

    def run_program(self, source, folder, *options, code=CODE):
        """Builds a whole program, runs it, and returns what it printed."""
        program = self.build_program(source, folder, *options, code=code)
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
        self.device.write(address := self.device.allocate(array.nbytes), array.tobytes())
        return address

    def download(self, address, array):
        call(driver.cuMemcpyDtoH(array.ctypes.data, address, array.nbytes))
        return array

    def wait(self):
        try:
            self.device.wait(TIME_LIMIT)
        except Hang as hang:
            print(hang, file=sys.__stderr__)
            os._exit(1)  # pytest-xdist reports the test and goes on

    def close(self):
        if not self.rehearsing:
            self.device.close()


class Module:
    def __init__(self, gpu, ptx, cubin=None):
        self.gpu, self.ptx, self.cubin = gpu, ptx, cubin

    @functools.cached_property
    def _loaded(self):
        return self.gpu.device.load(self.cubin or self.ptx.encode()), readback.kernels(self.ptx)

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
        addresses = {n: gpu.upload(each) for n, each in enumerate(arguments) if isinstance(each, np.ndarray)}
        values = [np.uint64(addresses[n]) if n in addresses else each for n, each in enumerate(arguments)]
        cells = [each if isinstance(each, bytes) else each.tobytes() for each in values]
        shape = [(*each, 1, 1)[:3] if isinstance(each, tuple) else (each, 1, 1) for each in (grid, block)]
        gpu.device.launch(module, name, cells, *shape, shared)
        gpu.wait()
        for n, address in addresses.items():
            if arguments[n].flags.writeable:
                gpu.download(address, arguments[n])
        gpu.note(bodies[name] + self._shared_code)
