//! Replaces each number with its greatest common divisor with another.

#![no_std]
#![feature(abi_gpu_kernel, stdarch_nvptx)]
#![allow(improper_gpu_kernel_arg)]

use core::arch::nvptx::_thread_idx_x;

fn gcd(mut a: u64, mut b: u64) -> u64 {
    loop {
        (a, b) = (b, a % b);
        if b == 0 {
            return a;
        }
    }
}

#[unsafe(no_mangle)]
pub extern "gpu-kernel" fn divisors(numbers: &mut [u64; 4], other: u64) {
    // SAFETY: it only reads a register.
    let number = &mut numbers[unsafe { _thread_idx_x() } as usize];
    *number = gcd(other, *number);
}
