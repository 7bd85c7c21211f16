"""Runs clang's machine code for an AMD GPU in tinygrad's instruction-level emulator.

The emulator is in tinygrad's repository and not in its package, so a checkout must be on `sys.path` first.
"""

import ctypes
import struct
from unittest import mock

import numpy as np
from test.mockgpu.amd import emu
from tinygrad.runtime.support.elf import elf_loader

from tests.portable import builds

ARCHITECTURES = {"gfx1100": "rdna3", "gfx942": "cdna"}
# The registers that a kernel may ask to start with, in the order of their bits in its descriptor, and their lengths.
USER_REGISTERS = {"scratch buffer": 4, "dispatch": 2, "queue": 2, "arguments": 2, "dispatch id": 2, "flat scratch": 2}
ALL_LDS = 65536 // 512 << 15  # in a kernel's resource word, 64 KiB of shared memory
# The emulator's memory is made of whole words.
ALIGNED_ACCESSES = ("-Xclang", "-target-feature", "-Xclang", "-unaligned-access-mode")

# What follows fills six gaps of the emulator, whose own kernels never meet them.

# 1. It would flush subnormals whatever a kernel asks for, and clang's kernels ask to keep them.
emu._get_ftz_lib = lambda: (None, 0)

# 2. It has no caches, and does not know the instructions that invalidate them or write them back.
MUBUF, S_NOP = 0b111000, 0xBF800000
CACHE_OPCODES = {"rdna3": (43, 44), "cdna": (40, 41)}  # in the encoding MUBUF


def _decode_without_cache_control(address, architecture, decode=emu._decode_at):
    words = (ctypes.c_uint32 * 2).from_address(address)
    if words[0] >> 26 == MUBUF and words[0] >> 18 & 0x7F in CACHE_OPCODES[architecture]:
        words[:] = S_NOP, S_NOP
    return decode(address, architecture)


emu._decode_at = _decode_without_cache_control


# 3. It looks for the bit that makes an atomic return the old value by RDNA's name alone.
def _field_by_either_name(instruction, name, default=0, field=emu._iattr):
    return field(instruction, "sc0" if name == "glc" and hasattr(instruction, "sc0") else name, default)


emu._iattr = _field_by_either_name


# 4. It reads one of the four data registers of a 64-bit compare-and-swap in global memory.
# 5. On CDNA, it returns half of the double that an atomic addition found.
# 6. It follows the addresses in shared memory of idle lanes too, which may hold anything.
def _compile_access(instruction, context, parse=emu.parse_pcode):
    def parse_mended(code, values):
        if "DATA[127 : 64]" in code:
            first = context.inst_field(type(instruction).data)
            words = [context.rvgpr_dyn(first + emu._c(place), values["laneId"]) for place in range(4)]
            code = code.replace("DATA[127 : 64]", "COMPARAND")
            values = values | {"DATA": emu._u64(*words[:2]), "COMPARAND": emu._u64(*words[2:])}
        if "DATA.f64" in code:
            code = code.replace("RETURN_DATA = ", "RETURN_DATA.f64 = ")
        if "_lds" in values:
            active = emu._lane_active(context.rexec(), values["laneId"])
            values = values | {name: active.where(values[name], emu._c(0)) for name in ("ADDR", "ADDR_BASE", "vgpr_a")}
        return parse(code, values)

    with mock.patch.object(emu, "parse_pcode", parse_mended):
        return emu._compile_mem_op(instruction, context)


emu._INST_HANDLERS |= dict.fromkeys((emu.ir3.GLOBAL, emu.irc.GLOBAL, emu.ir3.DS, emu.irc.DS), _compile_access)


class Module:
    """The kernels of one source, with the `launch` that checks.py expects."""

    def __init__(self, source, clang, target, folder):
        self.architecture = ARCHITECTURES[target]
        image, _, _ = elf_loader(builds.amd_object(source, clang, target, folder, "-O2", *ALIGNED_ACCESSES))
        self.image = np.frombuffer(bytearray(image) + bytes(64), np.uint8)  # the decoder reads ahead
        symbols = map(str.split, builds.succeed("nm", "--defined-only", folder / "device.o").splitlines())
        self.symbols = {name: int(address, 16) for address, _, name in symbols}

    def launch(self, name, *arrays, grid=1, block=1):
        grid, block = ((*shape, 1, 1)[:3] if isinstance(shape, tuple) else (shape, 1, 1) for shape in (grid, block))
        scratch, resources, wanted = struct.unpack_from("<4xI44xIH", self.image, self.symbols[f"{name}.kd"])
        pointers = struct.pack(f"<{len(arrays)}Q", *(array.ctypes.data for array in arrays))
        threads = np.multiply(grid, block)
        buffers = {
            # After its own arguments, a kernel finds hidden ones, of which the first are the shape of the launch.
            "arguments": np.frombuffer(pointers + struct.pack("<3I3H238x", *grid, *block), np.uint8),
            "dispatch": np.frombuffer(struct.pack("<4x3H2x3I40x", *block, *threads), np.uint8),
        }
        registers = []
        for bit, (register, length) in enumerate(USER_REGISTERS.items()):
            address = buffers[register].ctypes.data if register in buffers else 0
            if wanted >> bit & 1:
                registers += [address >> 32 * word & 0xFFFFFFFF for word in range(length)]
        entry = self.image.ctypes.data + self.symbols[name]
        arguments = buffers["arguments"].ctypes.data
        emu.run_asm(entry, 0, *grid, *block, arguments, resources | ALL_LDS, scratch, self.architecture, registers)
