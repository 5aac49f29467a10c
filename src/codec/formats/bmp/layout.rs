//! What the reader and the writer both know about a bitmap's bytes.

/// The length of the file header, which the bitmap header follows.
pub const FILE_HEADER: usize = 14;
/// The lengths of the two bitmap headers in common use.
pub const INFO_HEADER: usize = 40;
pub const V5_HEADER: usize = 124;

pub const BIT_FIELDS: usize = 3;
/// Where red, green, blue and alpha are in an ordinary pixel.
pub const BGRA: [usize; 4] = [0xff_0000, 0xff00, 0xff, 0xff00_0000];
pub const EMBEDDED_PROFILE: usize = u32::from_be_bytes(*b"MBED") as usize;

/// Copies pixels of `FROM` bytes to pixels of `TO` bytes, exchanging red and blue.
pub fn swap_red_and_blue<const FROM: usize, const TO: usize>(from: &[u8], to: &mut [u8]) {
    for (from, to) in from.as_chunks::<FROM>().0.iter().zip(to.as_chunks_mut::<TO>().0) {
        *to = std::array::from_fn(|channel| from[if channel < 3 { 2 - channel } else { channel }]);
    }
}
