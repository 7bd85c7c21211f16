"""The real worker on a made-up GPU, for the specs of test_stage.py: `python -m tests.run.fake_gpu`.

Each of those adds 1 to a word. What a kernel does here depends on the name of its instruction.
"""

import os
import sys
import types

from ptxgen.run import bundle, worker

_kernels = {}
_read = bundle.read


class DriverError(RuntimeError):
    pass


class Hang(RuntimeError):
    pass


class Device:
    name, target = "Made-up GPU", "sm_90"

    def load(self, image):
        assert image.startswith(b"\x7fELF")

    def allocate(self, size):
        return 0

    def write(self, address, data):
        self.memory = bytearray(data)

    def read(self, address, size):
        return self.memory

    def launch(self, module, name, arguments, grid, block):
        self.instruction, words = _kernels[name].instruction, memoryview(self.memory).cast("I")
        for d in range(0, 8 * grid[0] * block[0], 8):  # a row has eight words: d, a and padding
            if self.instruction != "idle":
                words[d] = (words[d + 1] + (2 if self.instruction == "wrong" else 1)) % 2**32
            if self.instruction == "clobbering":
                words[d + 1] = words[d]

    def wait(self, seconds):
        if self.instruction == "faulting":
            raise DriverError("CUDA_ERROR_MISALIGNED_ADDRESS")
        if self.instruction == "hanging":
            raise Hang(f"the kernel ran for more than {seconds:g} s")
        if self.instruction == "crashing":
            os._exit(7)

    def close(self):
        pass


def _remembered(model, path):
    batch = _read(model, path)
    _kernels.update((kernel.name, kernel) for kernel in batch.kernels)
    return batch


if __name__ == "__main__":
    bundle.read = _remembered
    sys.modules["ptxgen.run.device"] = types.SimpleNamespace(Device=Device, DriverError=DriverError, Hang=Hang)
    worker.main()
