"""The kernels of twins.cu that Triton can have."""

import ptxgen_triton as ptx
import triton
import triton.language as tl


@triton.jit
def guarded_loads(memory):
    place = memory + tl.arange(0, 128)
    value = tl.load(place)
    tl.store(place + 4096, ptx.ld(place + 128, guard=value > 0))
    tl.store(place + 4224, ptx.ld(place, guard=value < 0, otherwise=7))


@triton.jit
def pairs(memory):
    halves = memory.to(tl.pointer_type(tl.float16)) + tl.arange(0, 1024)
    tl.store(halves + 8192, ptx.fma_rn_relu_f16x2(tl.load(halves), 2.0, tl.load(halves + 1024)))
