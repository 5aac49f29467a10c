//! Metadata in the tags of a TIFF's page.

use crate::base::error::Result;
use crate::codec::io::input_file::InputFile;
use crate::codec::metadata::ifd::{Directory, Ifd, TagValue, tag};
use crate::codec::metadata::{Exif, Geo, LeftOut, Metadata, photoshop, resolution};

/// The tags beyond EXIF's that are read, or that get a warning of their own.
const READ: &[u16] = &[
    tag::XMP,
    tag::ICC,
    tag::IPTC,
    tag::PHOTOSHOP,
    tag::PHOTOSHOP_LAYERS,
    tag::PIXEL_SCALE,
    tag::TIE_POINTS,
    tag::TRANSFORMATION,
    tag::GEO_KEYS,
    tag::GEO_DOUBLES,
    tag::GEO_TEXT,
    tag::CAMERA_MODEL_COEFFICIENTS,
    tag::GDAL_METADATA,
    tag::NO_DATA,
];

/// The x and y of sRGB's red, green and blue.
const SRGB_PRIMARIES: [f64; 6] = [0.64, 0.33, 0.3, 0.6, 0.15, 0.06];

pub fn read(ifd: &Ifd<InputFile>) -> Result<Metadata> {
    let bytes = |tag| ifd.bytes(tag).ok().flatten().unwrap_or_default();
    let mut left_out = LeftOut::default();
    let mut known = READ.to_vec();
    if ifd.has(tag::NDPI_VERSION) {
        known.extend(ifd.tags().filter(|&tag| tag >= tag::NDPI_VERSION));
        left_out.note("the tags that its scanner wrote");
    }
    let mut metadata = Metadata {
        icc: ifd.bytes(tag::ICC)?,
        dpi: resolution(ifd),
        exif: Exif::from_directory(ifd, &known, &mut left_out),
        iptc: photoshop::iptc(&bytes(tag::IPTC)),
        geo: Geo::from_directory(ifd),
        left_out,
        ..Metadata::default()
    };
    metadata.set_photoshop(&bytes(tag::PHOTOSHOP));
    metadata.set_xmp(&bytes(tag::XMP));
    let primaries = ifd.reals(tag::PRIMARIES).unwrap_or_default();
    if metadata.icc.is_none()
        && primaries.iter().zip(SRGB_PRIMARIES).any(|(own, srgb)| (own - srgb).abs() > 0.01)
    {
        metadata.left_out.note("its primaries, which are not sRGB's");
    }
    Ok(metadata)
}

/// The tags for the first directory, without the profile and the resolution, which every level has.
pub fn to_tags(metadata: &Metadata) -> Directory {
    let mut tags = metadata.exif.as_ref().map(Exif::to_directory).unwrap_or_default();
    tags.values.extend(metadata.xmp.as_ref().map(|xmp| (tag::XMP, TagValue::bytes(xmp.bytes()))));
    tags.values.extend(metadata.geo.iter().flat_map(|geo| geo.to_directory().values));
    if let Some(iptc) = &metadata.iptc {
        // By custom the bytes are declared as 32-bit numbers.
        let mut words = vec![0; iptc.len().div_ceil(4)];
        bytemuck::cast_slice_mut(&mut words)[..iptc.len()].copy_from_slice(iptc);
        tags.set(tag::IPTC, TagValue::longs(&words));
    }
    if !metadata.paths.is_empty() {
        tags.set(tag::PHOTOSHOP, TagValue::bytes(&photoshop::pack(None, &metadata.paths)));
    }
    tags
}
