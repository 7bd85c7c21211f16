"""Runs kernels of mistakes.cu, and says of each whether it `finished`, `stopped` or `hung`."""

import argparse
import ctypes
import os
import threading
import time
from pathlib import Path

from cuda.bindings import driver

from ptxgen.run.device import Device, DriverError, call

GRID, BLOCK, BYTES = (4, 1, 1), (64, 1, 1), 4096
TIME_LIMIT = 20  # in seconds, for one kernel


def replay(stream, launch, seconds):
    """Makes a graph of the launch, and runs that again and again."""
    call(driver.cuStreamBeginCapture(stream, driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_GLOBAL))
    launch()
    graph = call(driver.cuGraphInstantiate(call(driver.cuStreamEndCapture(stream)), 0))
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        call(driver.cuGraphLaunch(graph, stream))
        call(driver.cuStreamSynchronize(stream))


def outcome(device, module, name, seconds):
    device.write(data := device.allocate(BYTES), bytes(BYTES))
    kernel, stream = call(driver.cuModuleGetFunction(module, name.encode())), call(driver.cuStreamCreate(0))
    arguments = (data, 0), (ctypes.c_void_p, ctypes.c_uint)

    def launch():
        call(driver.cuLaunchKernel(kernel, *GRID, *BLOCK, 0, stream, arguments, 0))

    try:
        replay(stream, launch, seconds) if seconds else launch()
        call(driver.cuCtxSynchronize())
    except DriverError:
        return "stopped"
    finally:
        ctypes.CDLL(None).fflush(None)  # a kernel's message goes through the C library
    return "finished"


def give_up():
    print("hung", flush=True)
    os._exit(1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cubin", type=Path)
    parser.add_argument("kernels", nargs="+")
    parser.add_argument("--replay", type=float, default=0, metavar="SECONDS", help="run each in a graph for this long")
    options = parser.parse_args()
    device = Device()
    module = device.load(options.cubin.read_bytes())
    for name in options.kernels:
        (timer := threading.Timer(TIME_LIMIT, give_up)).start()
        print(outcome(device, module, name, options.replay), flush=True)
        timer.cancel()
