//! Writes the binary files of the Netpbm family.

use crate::base::error::{Error, Kind, Result};
use crate::base::geometry::Size;
use crate::codec::format::{Encoder, WriteRequest};
use crate::codec::formats::uncompressed::{RowEncoder, RowLayout};
use crate::codec::io::bytes::ByteOrder;
use crate::codec::samples::encoding::reorder;
use crate::raster::{Depth, Shape};

/// `.pnm` takes the kind that the picture needs. The other extensions each name one.
pub(super) fn start_pnm(request: WriteRequest) -> Result<Box<dyn Encoder>> {
    let Shape { size: Size { width, height }, layout } = request.shape;
    let sample = layout.depth.bytes();
    let white = layout.depth.white();
    let extension = request.path.extension().unwrap_or_default().to_ascii_lowercase();
    match (extension.to_str(), layout.colours) {
        (Some("pbm" | "pgm"), 3) => Err(Error::new(
            Kind::Unsuitable,
            "PGM and PBM hold no colour; add the step grayscale or threshold, or save it as .ppm",
        )),
        (Some("pbm"), _) => start(request, format!("P4\n{width} {height}\n"), 1, move |row, out| {
            for (pixels, out) in row.chunks(8 * sample).zip(out) {
                let dark =
                    pixels.chunks(sample).map(|pixel| ByteOrder::NATIVE.number(pixel) <= white as usize / 2);
                *out = dark.enumerate().map(|(index, dark)| u8::from(dark) << (7 - index)).sum();
            }
        }),
        (Some("ppm"), 1) => {
            start(request, format!("P6\n{width} {height}\n{white}\n"), 24 * sample, move |row, out| {
                for (index, out) in out.chunks_exact_mut(sample).enumerate() {
                    ByteOrder::Big.store(ByteOrder::NATIVE.number(&row[index / 3 * sample..][..sample]), out);
                }
            })
        }
        (_, 1) => start_whole(request, format!("P5\n{width} {height}\n{white}\n"), ByteOrder::Big),
        _ => start_whole(request, format!("P6\n{width} {height}\n{white}\n"), ByteOrder::Big),
    }
}

pub(super) fn start_pam(request: WriteRequest) -> Result<Box<dyn Encoder>> {
    let Shape { size: Size { width, height }, layout } = request.shape;
    let channels = layout.channels();
    let white = layout.depth.white();
    let tuple = ["GRAYSCALE", "GRAYSCALE_ALPHA", "RGB", "RGB_ALPHA"][channels - 1];
    let head = format!(
        "P7\nWIDTH {width}\nHEIGHT {height}\nDEPTH {channels}\nMAXVAL {white}\nTUPLTYPE {tuple}\nENDHDR\n"
    );
    start_whole(request, head, ByteOrder::Big)
}

pub(super) fn start_pfm(request: WriteRequest) -> Result<Box<dyn Encoder>> {
    let Shape { size: Size { width, height }, layout } = request.shape;
    let kind = if layout.colours == 3 { 'F' } else { 'f' };
    start_whole(request, format!("P{kind}\n{width} {height}\n-1.0\n"), ByteOrder::Little)
}

/// Stores the samples as they are, but for their byte order.
fn start_whole(request: WriteRequest, head: String, order: ByteOrder) -> Result<Box<dyn Encoder>> {
    let layout = request.shape.layout;
    start(request, head, 8 * layout.bytes(), move |row, out| {
        out.copy_from_slice(row);
        reorder(out, layout.depth.bytes(), order);
    })
}

fn start(
    WriteRequest { file, shape, .. }: WriteRequest,
    head: String,
    pixel_bits: usize,
    pack: impl Fn(&[u8], &mut [u8]) + Send + Sync + 'static,
) -> Result<Box<dyn Encoder>> {
    file.write(0, head.as_bytes())?;
    let bottom_up = shape.layout.depth == Depth::F32;
    let rows = RowLayout { size: shape.size, offset: head.len(), pixel_bits, alignment: 1, bottom_up };
    Ok(RowEncoder::boxed(file, shape, rows, pack))
}
