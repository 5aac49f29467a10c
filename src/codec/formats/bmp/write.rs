//! Writes a bottom-up bitmap, each band straight to its place.

use super::layout::{
    BGRA, BIT_FIELDS, EMBEDDED_PROFILE, FILE_HEADER, INFO_HEADER, V5_HEADER, swap_red_and_blue,
};
use crate::base::error::Result;
use crate::codec::format::{Encoder, WriteRequest};
use crate::codec::formats::uncompressed::{RowEncoder, RowLayout};
use crate::codec::io::bytes::ByteOrder;

pub(super) fn start(request: WriteRequest) -> Result<Box<dyn Encoder>> {
    const SRGB: usize = u32::from_be_bytes(*b"sRGB") as usize;
    const PERCEPTUAL: usize = 4;
    let WriteRequest { file, shape, metadata, .. } = request;
    let alpha = shape.layout.alpha;
    let icc = metadata.icc.as_deref().unwrap_or_default();
    // The short header is the one that every program reads.
    let header = if alpha || !icc.is_empty() { V5_HEADER } else { INFO_HEADER };
    let offset = FILE_HEADER + header;
    let pixel_bits = 8 * shape.layout.bytes();
    let rows = RowLayout { size: shape.size, offset, pixel_bits, alignment: 4, bottom_up: true };
    let end = offset + rows.bytes();
    let [across, down] = metadata.per_metre().unwrap_or_default().map(|count| count as usize);
    let (method, masks) = if alpha { (BIT_FIELDS, BGRA) } else { (0, [0; 4]) };
    let (space, profile_at) = if icc.is_empty() { (SRGB, 0) } else { (EMBEDDED_PROFILE, end - FILE_HEADER) };
    let words = [
        &[end + icc.len(), 0, offset][..],
        &[
            header,
            shape.size.width,
            shape.size.height,
            1 | pixel_bits << 16,
            method,
            rows.bytes(),
            across,
            down,
            0,
            0,
        ],
        &masks,
        &[space],
        &[0; 12],
        &[PERCEPTUAL, profile_at, icc.len(), 0],
    ];
    let mut head = vec![0; offset];
    head[..2].copy_from_slice(b"BM");
    for (out, word) in head[2..].chunks_exact_mut(4).zip(words.concat()) {
        ByteOrder::Little.store(word, out);
    }
    file.write(0, &head)?;
    file.write(end, icc)?;
    let pack = if alpha { swap_red_and_blue::<4, 4> } else { swap_red_and_blue::<3, 3> };
    Ok(RowEncoder::boxed(file, shape, rows, pack))
}
