//! It is compiled for the host, whose `core` is at hand, and then given a GPU's triple.

#![no_std]

unsafe extern "C" {
    safe fn thread() -> u32;
}

#[inline(never)]
fn fallible(numbers: &[u32], id: u32, case: u32) -> u32 {
    let result = if id == case { Err(id) } else { Ok(id) };
    match case {
        1 => numbers[if id == 1 { 100 } else { 0 }],
        2 => 8 / (id ^ 2),
        3 => result.unwrap(),
        4 if id == 4 => panic!("{id} of {numbers:?}"),
        5 => {
            assert_ne!(id, 5, "in case {case}");
            id
        }
        _ => id,
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn kernel(numbers: &mut [u32; 8], case: u32) {
    let id = thread();
    // Else the optimizer drops a store that only a panic would show.
    unsafe { core::ptr::write_volatile(&mut numbers[id as usize], 1000) };
    numbers[id as usize] += fallible(&[7, 9], id, case);
}
