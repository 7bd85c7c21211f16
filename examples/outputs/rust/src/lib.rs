#![no_std]
#![feature(abi_ptx, asm_experimental_arch, stdarch_nvptx)]

pub mod ptx; // rendered by ptxgen

use core::arch::nvptx::_thread_idx_x;

/// Adds up bits 4 to 11 of each lane's value, mixed with the keys, and has one lane store the sum.
///
/// # Safety
/// Launch one whole warp. `values` must hold 32 numbers.
#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn sum_of_fields(values: *mut u32, key: u32, salt: u32) {
    const ALL_LANES: u32 = u32::MAX;
    unsafe {
        let mixed = ptx::lop3_b32::<0x96>(*values.add(_thread_idx_x() as usize), key, salt); // a ^ b ^ c
        let mut sum = ptx::bfe_u32(mixed, 4, 8);
        for distance in [16, 8, 4, 2, 1] {
            sum += ptx::shfl_sync_bfly_b32(sum, distance, 31, ALL_LANES);
        }
        if ptx::elect_sync(ALL_LANES) != 0 {
            *values = sum;
        }
    }
}
