"""Kernels of twins.cu in Gluon. Those with shared memory need Triton 3.9."""

import ptxgen_triton as ptx
from triton.experimental import gluon
from triton.experimental.gluon import language as gl


@gluon.jit
def atomics(memory):
    thread, out = ptx.get_sreg_tid_x(dtype=gl.int32), memory + 4096
    value = gl.load(memory + thread)
    ptx.red(out + (value & 3), value, sem="relaxed", scope="gpu", op="add")
    ptx.red(out + 4, value, sem="relaxed", scope="gpu", op="min")
    ptx.red(out + 5, value, sem="release", scope="cta", op="xor", guard=value > 0)
    gl.store(out + 256 + thread, ptx.atom(out + 128 + thread, value, op="exch"))
    gl.store(out + 384 + thread, ptx.call("atom.global.cas.b32", out + 128 + thread, value | 1, thread))


@gluon.jit
def fetched(memory):
    """The allocation, and the address of its first multiple of 1,024 bytes."""
    shared = gl.allocate_shared_memory(gl.int32, [8192], gl.SwizzledSharedLayout(1, 1, 1, [0]))
    tile = (ptx.to_shared(shared) + 1023) // 1024 * 1024
    barrier, first = tile + 16384, ptx.get_sreg_tid_x() == 0
    ptx.mbarrier_init(barrier, 1, space="shared", guard=first)
    ptx.fence_proxy_async()
    ptx.mbarrier_arrive_expect_tx(barrier, 16384, sem="release", scope="cta", space="shared", guard=first)
    ptx.cp_async_bulk(tile, memory, 16384, barrier, to="shared", guard=first)
    ptx.bar_sync(0)
    ptx.mbarrier_wait_parity(barrier, 0)
    return shared, tile


@gluon.jit
def bulk_copy(memory):
    thread = ptx.get_sreg_tid_x()
    shared, tile = fetched(memory)
    gl.store(memory + 4096 + thread, ptx.call("ld.shared.s32", tile + 4 * (4095 - 31 * thread)))
    shared._keep_alive()


@gluon.jit
def mma(memory):
    thread = ptx.get_sreg_tid_x()
    shared, tile = fetched(memory)
    a = ptx.ldmatrix_m8n8(tile + 16 * thread, num=4)
    b = ptx.ldmatrix_m8n8_trans(tile + 2048 + 16 * thread, num=2)
    sums = ptx.mma_m16n8k16_row_col_f32_f16_f16_f32(a, b, (1, 2, 3, 4))
    ptx.st(memory.to(gl.pointer_type(gl.float32)) + 4096 + 4 * thread, sums)
    shared._keep_alive()


@gluon.jit
def wgmma(memory):
    thread = ptx.get_sreg_tid_x()
    shared, tile = fetched(memory)
    a, b = ptx.matrix_descriptor.k_major(tile, "bytes128"), ptx.matrix_descriptor.k_major(tile + 8192, "bytes128")
    zero = gl.zeros_like(thread).to(gl.float32)
    sums = ptx.wgmma_fence((zero, zero, zero, zero))
    for _ in range(4):
        sums = ptx.wgmma_mma_async_f32_f16_f16(sums, a, b, True)
        a, b = a.advanced(32), b.advanced(32)
    ptx.wgmma_commit_group()
    ptx.st(memory.to(gl.pointer_type(gl.float32)) + 4096 + 4 * thread, ptx.wgmma_wait_group(0, sums))
    shared._keep_alive()
