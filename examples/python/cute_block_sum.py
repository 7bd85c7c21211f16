"""CuTe DSL: each block fetches a tile with a bulk copy, sums it with shuffles, and adds that to a total.

    pip install 'ptxgen[cute]' && python cute_block_sum.py

This compiles the kernel, which needs no GPU, and prints the PTX. Launch `block_sum` as you would any other.
"""

import tempfile

import cutlass
import ptxgen_cute as ptx
from cutlass import cute
from cutlass.cute.runtime import make_ptr

THREADS = 128
BYTES = THREADS * 4
EVERYONE = 0xFFFFFFFF


@cute.kernel
def block_sum_kernel(values: cute.Pointer, total: cute.Pointer):
    tile = cute.arch.alloc_smem(cutlass.Float32, THREADS, alignment=16)
    barrier = cute.arch.alloc_smem(cutlass.Uint64, 1)
    thread, block = ptx.get_sreg_tid_x(), ptx.get_sreg_ctaid_x()

    if thread == 0:
        ptx.mbarrier_init(barrier, 1)
        ptx.fence_proxy_async()  # the copy engine must see the barrier initialised
        ptx.mbarrier_arrive_expect_tx(barrier, BYTES, sem="release", scope="cta")
        ptx.cp_async_bulk(tile, values + block * THREADS, BYTES, barrier)
    cute.arch.sync_threads()
    while not ptx.mbarrier_try_wait_parity(barrier, 0):
        pass

    value = ptx.ld(tile + thread)
    for step in cutlass.range_constexpr(5):
        value += ptx.shfl_sync_bfly(value, 1 << step, 31, EVERYONE)
    ptx.red(total, value, sem="relaxed", scope="gpu", op="add", guard=ptx.get_sreg_laneid() == 0)


@cute.jit
def block_sum(values: cute.Pointer, total: cute.Pointer, blocks: cutlass.Int32):
    block_sum_kernel(values, total).launch(grid=(blocks, 1, 1), block=(THREADS, 1, 1))


def compiled():
    """The kernel's PTX and cubin for Hopper."""
    pointer = make_ptr(cutlass.Float32, 0, cutlass.AddressSpace.gmem, assumed_align=16)
    with tempfile.TemporaryDirectory() as folder:
        options = f"--gpu-arch sm_90a --keep-ptx --keep-cubin --dump-dir={folder}"
        result = cute.compile(block_sum, pointer, pointer, cutlass.Int32(1), options=options)
        return result.__ptx__, result.__cubin__


if __name__ == "__main__":
    print(compiled()[0])
