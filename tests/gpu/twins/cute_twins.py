"""The kernels of twins.cu in CuTe DSL."""

import cutlass
import ptxgen_cute as ptx
from cutlass import cute


@cute.jit
def atomics(memory):
    thread, out = ptx.get_sreg_tid_x(dtype=cutlass.Int32), memory + 4096
    value = ptx.ld(memory + thread)
    ptx.red(out + (value & 3), value, sem="relaxed", scope="gpu", op="add")
    ptx.red(out + 4, value, sem="relaxed", scope="gpu", op="min", type="s32")
    ptx.red(out + 5, value, sem="release", scope="cta", op="xor", guard=value > 0)
    ptx.st(out + 256 + thread, ptx.atom(out + 128 + thread, value, op="exch"))
    ptx.st(out + 384 + thread, ptx.call("atom.global.cas.b32", out + 128 + thread, value | 1, thread))


@cute.jit
def guarded_loads(memory):
    place = memory + ptx.get_sreg_tid_x()
    value = ptx.ld(place)
    ptx.st(place + 4096, ptx.ld(place + 128, guard=value > 0))
    ptx.st(place + 4224, ptx.ld(place, guard=value < 0, otherwise=7))


@cute.jit
def fetched(memory):
    tile = cute.arch.alloc_smem(cutlass.Int32, 4096, alignment=1024)
    barrier = cute.arch.alloc_smem(cutlass.Uint64, 1)
    if ptx.get_sreg_tid_x() == 0:
        ptx.mbarrier_init(barrier, 1)
        ptx.fence_proxy_async()
        ptx.mbarrier_arrive_expect_tx(barrier, 16384, sem="release", scope="cta")
        ptx.cp_async_bulk(tile, memory, 16384, barrier)
    ptx.bar_sync(0)
    ptx.mbarrier_wait_parity(barrier, 0)
    return tile


@cute.jit
def bulk_copy(memory):
    thread = ptx.get_sreg_tid_x()
    ptx.st(memory + 4096 + thread, ptx.ld(fetched(memory) + (4095 - 31 * thread)))


@cute.jit
def mma(memory):
    thread = ptx.get_sreg_tid_x()
    row = cute.recast_ptr(fetched(memory), dtype=cutlass.Float16) + 8 * thread
    a, b = ptx.ldmatrix_m8n8(row, num=4), ptx.ldmatrix_m8n8_trans(row + 1024, num=2)
    sums = ptx.mma_m16n8k16_row_col_f32_f16_f16_f32(a, b, (1, 2, 3, 4))
    ptx.st(cute.recast_ptr(memory, dtype=cutlass.Float32) + 4096 + 4 * thread, sums)


@cute.jit
def wgmma(memory):
    tile = fetched(memory)
    a, b = ptx.matrix_descriptor.k_major(tile, "bytes128"), ptx.matrix_descriptor.k_major(tile + 2048, "bytes128")
    sums = ptx.wgmma_fence((cutlass.Float32(0),) * 4)
    for _ in cutlass.range(4):
        sums = ptx.wgmma_mma_async_f32_f16_f16(sums, a, b, True)
        a, b = a.advanced(32), b.advanced(32)
    ptx.wgmma_commit_group()
    sums = ptx.wgmma_wait_group(0, sums)
    ptx.st(cute.recast_ptr(memory, dtype=cutlass.Float32) + 4096 + 4 * ptx.get_sreg_tid_x(), sums)
