//! Metadata in the boxes of a JP2 file.

use super::boxes::{self, Boxes};
use crate::codec::io::bytes::ByteOrder;
use crate::codec::metadata::ifd::{Packer, TagValue, TiffStructure, tag};
use crate::codec::metadata::{Geo, Metadata, photoshop};

// What a `uuid` box starts with.
const XMP: [u8; 16] = 0xbe7acfcb_97a9_42e8_9c71_999491e3afac_u128.to_be_bytes();
const GEOTIFF: [u8; 16] = 0xb14bf8bd_083d_4b43_a5ae_8cd7d5a6ce03_u128.to_be_bytes();
const IPTC: [u8; 16] = 0x33c7a4d2_b81d_4723_a0ba_f1a3e097ad38_u128.to_be_bytes();
const EXIF: [u8; 16] = *b"JpgTiffExif->JP2";
const ADOBE_EXIF: [u8; 16] = 0x0537cdab_9d0c_4431_a72a_fa561f2a113e_u128.to_be_bytes();

const METRES_TO_AN_INCH: f64 = 0.0254;
/// The boxes that say how the pixels are stored, or nothing.
const STRUCTURE: &[&[u8; 4]] = &[
    b"jP  ", b"ftyp", b"rreq", b"ihdr", b"bpcc", b"colr", b"pclr", b"cmap", b"cdef", b"resc", b"resd",
    b"jpch", b"jplh", b"free",
];

pub fn read(boxes: &Boxes) -> Metadata {
    let mut metadata = Metadata::default();
    if let Some(dpi) = [b"resc", b"resd"].into_iter().find_map(|kind| resolution(boxes.get(kind)?)) {
        metadata.set_dpi(dpi);
    }
    for (kind, body) in boxes.iter() {
        match (kind, body.split_first_chunk()) {
            (b"uuid", Some((&XMP, packet))) => metadata.set_xmp(packet),
            (b"uuid", Some((&EXIF | &ADOBE_EXIF, block))) => metadata.set_exif(block),
            (b"uuid", Some((&IPTC, records))) => metadata.iptc = photoshop::iptc(records),
            (b"uuid", Some((&GEOTIFF, tiff))) => {
                let main =
                    TiffStructure::new(tiff).and_then(|structure| structure.directory(structure.first));
                metadata.geo = main.ok().and_then(|main| Geo::from_directory(&main));
            }
            (b"xml ", _) if memchr::memmem::find(body, b"<x:xmpmeta").is_some() => metadata.set_xmp(body),
            _ if STRUCTURE.contains(&kind) || kind == b"asoc" => {}
            _ => metadata.left_out.note(format!("its {} box", String::from_utf8_lossy(kind).trim())),
        }
    }
    // Maps mostly give their position twice: as GeoTIFF, and as GML in one of these.
    for body in boxes.all(b"asoc") {
        match memchr::memmem::find(body, b"gml.data") {
            Some(_) if metadata.geo.is_some() => {}
            Some(_) => metadata.left_out.note("its georeference in GML"),
            None => metadata.left_out.note("its asoc box"),
        }
    }
    metadata
}

/// The box has a fraction and a power of ten of pixels to the metre, first down and then across.
fn resolution(body: &[u8]) -> Option<[f64; 2]> {
    let body: &[u8; 10] = body.first_chunk()?;
    let number = |at: usize| ByteOrder::Big.number(&body[at..at + 2]) as f64;
    Some([1, 0].map(|axis| {
        let dpi = number(4 * axis) / number(4 * axis + 2)
            * 10f64.powi((body[8 + axis] as i8).into())
            * METRES_TO_AN_INCH;
        if (dpi - dpi.round()).abs() < dpi * 1e-4 && dpi < 10_000.0 { dpi.round() } else { dpi }
    }))
}

/// The box for inside the header box.
pub fn write_resolution([across, down]: [f64; 2], out: &mut Vec<u8>) {
    // With 254 below the line, a whole number of pixels to the inch is exact.
    let (mut fractions, mut powers) = (Vec::new(), Vec::new());
    for dpi in [down, across] {
        let power = (dpi / f64::from(u16::MAX)).log10().ceil() as i32;
        fractions.extend([(dpi / 10f64.powi(power)).round() as u16, 254].map(u16::to_be_bytes));
        powers.push((power + 4) as u8);
    }
    let mut both = Vec::new();
    for kind in [b"resc", b"resd"] {
        boxes::write(kind, &[fractions.as_flattened(), &powers], &mut both);
    }
    boxes::write(b"res ", &[&both], out);
}

/// The boxes for between the header box and the codestream.
pub fn write(metadata: &Metadata, out: &mut Vec<u8>) {
    let bodies = [
        (GEOTIFF, metadata.geo.as_ref().map(geotiff)),
        (EXIF, metadata.exif.as_ref().map(|exif| exif.to_block(metadata.dpi))),
        (IPTC, metadata.iptc.clone()),
        (XMP, metadata.xmp.as_ref().map(|xmp| xmp.bytes().to_vec())),
    ];
    for (id, body) in bodies {
        if let Some(body) = body {
            boxes::write(b"uuid", &[&id, &body], out);
        }
    }
}

/// GeoJP2 keeps the tags in a TIFF of one pixel.
fn geotiff(geo: &Geo) -> Vec<u8> {
    const PIXEL_AT: usize = 8;
    let mut tags = geo.to_directory();
    for tag in [tag::WIDTH, tag::HEIGHT, tag::PHOTOMETRIC, tag::SAMPLES_PER_PIXEL, tag::STRIP_BYTE_COUNTS] {
        tags.set_short(tag, 1);
    }
    tags.set_short(tag::BITS_PER_SAMPLE, 8);
    tags.set(tag::STRIP_OFFSETS, TagValue::long(PIXEL_AT));
    let mut packer = Packer::new(ByteOrder::NATIVE, false, PIXEL_AT + 2);
    let first = packer.push(&tags);
    [packer.header(first), vec![0; 2], packer.into_bytes()].concat()
}
