//! A coding, in the form that `shaders/jpeg.cl` declares.

use crate::backend::opencl::driver::Argument;
use crate::backend::opencl::launch::value;
use crate::raster::coded::Coding;

const LOOKUP_BITS: u32 = 10;
/// Of a `Huffman`, and of the three `Plane`s.
const HUFFMAN_WORDS: usize = (1 << LOOKUP_BITS) + 2 * 17 + 2 * 256;
pub(super) const TABLE_BYTES: usize = 4 * 3 * (64 + 2 * HUFFMAN_WORDS);

pub(super) fn summary(coding: &Coding) -> Argument<'static> {
    let Coding { planes, sampling, is_ycbcr } = coding;
    value([sampling.width, sampling.height, planes.len(), usize::from(*is_ycbcr)].map(|number| number as i32))
}

pub(super) fn planes(coding: &Coding) -> Vec<u32> {
    let mut words = Vec::new();
    for plane in &coding.planes {
        words.extend(plane.factors.map(f32::to_bits));
        for codes in &plane.codes {
            append_huffman(codes, &mut words);
        }
    }
    words
}

fn append_huffman(table: &[(u8, u32, u32)], words: &mut Vec<u32>) {
    let mut lookup = [0; 1 << LOOKUP_BITS];
    let [mut beyond, mut offset] = [[0; 17]; 2];
    let [mut entries, mut codes] = [[0; 256]; 2];
    // Only a damaged table has more codes than there are symbols. The rest then count as bad ones.
    for ((index, entry), &(symbol, code, length)) in (0u32..).zip(&mut entries).zip(table) {
        *entry = length << 8 | u32::from(symbol);
        if let Some(spare) = LOOKUP_BITS.checked_sub(length) {
            lookup[(code << spare) as usize..][..1 << spare].fill(*entry);
        }
        beyond[length as usize] = code + 1;
        offset[length as usize] = index.wrapping_sub(code);
        codes[usize::from(symbol)] = code << 8 | length;
    }
    words.extend([&lookup[..], &beyond, &offset, &entries, &codes].concat());
}
