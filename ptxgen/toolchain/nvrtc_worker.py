"""Compiles standard input with NVRTC: `nvrtc_worker.py LIBRARY [OPTION]...`. With no option, prints what it knows.

A process of its own can be given a time limit, and keeps releases that share a library name apart.
"""

import ctypes
import sys
from pathlib import Path


def load(library: Path) -> ctypes.CDLL:
    # NVRTC opens its builtins by name alone, and a wheel's folder is on no search path.
    patterns = ("libnvrtc-builtins.so.*", "nvrtc-builtins64_*.dll")
    for builtins in sorted(path for pattern in patterns for path in library.parent.glob(pattern))[:1]:
        ctypes.CDLL(str(builtins), ctypes.RTLD_GLOBAL)
    return ctypes.CDLL(str(library))


def describe(nvrtc: ctypes.CDLL) -> str:
    major, minor, count = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
    nvrtc.nvrtcVersion(ctypes.byref(major), ctypes.byref(minor))
    nvrtc.nvrtcGetNumSupportedArchs(ctypes.byref(count))
    nvrtc.nvrtcGetSupportedArchs(architectures := (ctypes.c_int * count.value)())
    return " ".join([f"{major.value}.{minor.value}", *map(str, architectures)])


def compile_source(nvrtc: ctypes.CDLL, source: bytes, options: list[str]) -> tuple[int, bytes, bytes]:
    """The status, the log and the PTX."""
    program = ctypes.c_void_p()
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, b"source.cu", 0, None, None)
    status = nvrtc.nvrtcCompileProgram(
        program, len(options), (ctypes.c_char_p * len(options))(*map(str.encode, options))
    )

    def fetch(what: str) -> bytes:
        size = ctypes.c_size_t()
        getattr(nvrtc, f"nvrtcGet{what}Size")(program, ctypes.byref(size))
        getattr(nvrtc, f"nvrtcGet{what}")(program, buffer := ctypes.create_string_buffer(size.value + 1))
        return buffer.value

    result = (status, fetch("ProgramLog"), b"" if status else fetch("PTX"))
    nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
    return result


def main(library: str, *options: str) -> int:
    nvrtc = load(Path(library))
    if not options:
        print(describe(nvrtc))
        return 0
    status, log, ptx = compile_source(nvrtc, sys.stdin.buffer.read(), list(options))
    sys.stderr.buffer.write(log)
    sys.stdout.buffer.write(ptx)
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
