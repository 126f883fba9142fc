//! Reads the buffer of a module's variables by the addresses that a kernel has left.

#[derive(Clone, Copy)]
pub(crate) struct Variables<'a> {
    pub bytes: &'a [u8],
    /// On the device.
    pub address: u64,
}

impl<'a> Variables<'a> {
    /// The bytes from an address to the end; `None` if it lies elsewhere.
    pub(crate) fn starting_at(self, address: u64) -> Option<&'a [u8]> {
        self.bytes.get(usize::try_from(address.checked_sub(self.address)?).ok()?..)
    }

    pub(crate) fn number(self, address: u64, bytes: usize) -> Option<u64> {
        Some(self.starting_at(address)?.get(..bytes)?.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    /// One that ends in a zero.
    pub(crate) fn string(self, address: u64) -> Option<String> {
        Some(String::from_utf8_lossy(self.starting_at(address)?.split(|&byte| byte == 0).next()?).into_owned())
    }
}
