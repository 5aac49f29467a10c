//! What GDAL's tags say about a page's samples, put in terms of the samples as they are read.

use super::page::TiffPage;
use crate::base::error::Hint;
use crate::base::warning::{Topic, Warning};
use crate::codec::io::input_file::InputFile;
use crate::codec::metadata::ifd::{Ifd, tag};
use crate::codec::metadata::{GdalMetadata, Metadata, NoData};
use crate::codec::samples::encoding::SampleFormat;
use crate::codec::samples::model::SampleModel;
use crate::codec::samples::photometric::Photometric;
use crate::raster::{Depth, Sample, with_sample};

/// The samples, as the file stores them, that mark a hole.
#[derive(Clone, Copy)]
pub enum StoredNoData {
    Value(f64),
    Colour([f64; 3]),
}

/// Reads GDAL's tags into `metadata`, and returns what marks the holes.
pub fn read(ifd: &Ifd<InputFile>, page: &TiffPage, metadata: &mut Metadata) -> Option<StoredNoData> {
    let parsed = GdalMetadata::parse(&ifd.text(tag::GDAL_METADATA).unwrap_or_default());
    if parsed.is_none() {
        metadata.left_out.note("GDAL's damaged metadata");
    }
    let mut gdal = parsed.unwrap_or_default();
    let colour = gdal.take_hole_colour().and_then(|text| {
        let numbers: Vec<f64> = text.split_whitespace().map_while(number).collect();
        Some(StoredNoData::Colour(*numbers.first_chunk()?))
    });
    let text = ifd.text(tag::NO_DATA);
    let nodata = text.as_deref().and_then(number).map(StoredNoData::Value).or(colour);

    let colours = page.model.layout().colours;
    // The bands that are left out get a warning of their own.
    gdal.drop_bands_from(colours);
    let reading = Reading::of(page);
    match reading {
        Some(Reading::AS_STORED) => {}
        // Without a scale, shifted heights and stretched measurements would lose their meaning.
        Some(Reading { factor, shift }) if gdal.has_scales() || page.is_map && holds_measurements(page) => {
            gdal.rescale(colours, factor, shift);
        }
        Some(_) => {}
        None => {
            if gdal.drop_bands_from(0) {
                metadata.left_out.note("the description, scale and offset of its bands");
            }
        }
    }
    let is_palette = matches!(page.model.colour, Photometric::Palette(_));
    if text.is_some() && (nodata.is_none() || reading.is_none() && !is_palette) {
        metadata.left_out.note("its nodata value");
    }
    if !gdal.is_empty() {
        metadata.geo.get_or_insert_default().gdal = gdal;
    }
    nodata
}

fn holds_measurements(page: &TiffPage) -> bool {
    page.encoding.format == SampleFormat::Signed || page.stated_bits > 8
}

fn number(text: &str) -> Option<f64> {
    // Old Windows programs spell NaN as 1.#QNAN.
    if text.contains("#QNAN") || text.contains("#IND") {
        return Some(f64::NAN);
    }
    text.trim().replace(',', ".").parse().ok()
}

/// A stored nodata value as it is read. `None` if no sample can have it, or if samples are converted.
pub fn nodata_as_read(page: &TiffPage, stored: f64) -> Option<NoData> {
    let Reading { factor, shift } = Reading::of(page)?;
    let depth = page.model.layout().depth;
    let unit = (stored - shift) / factor / f64::from(depth.white());
    let is_possible = depth == Depth::F32 || stored.fract() == 0.0 && (-1e-9..=1.0 + 1e-9).contains(&unit);
    is_possible.then(|| NoData { unit: with_sample!(depth, S => S::from_unit(unit as f32).to_unit()), depth })
}

/// The warning for numbers that are read as other numbers.
pub fn conversion(page: &TiffPage) -> Option<Warning> {
    let bits = page.stated_bits;
    let text = match page.encoding.format {
        SampleFormat::Float if bits > 32 => {
            format!("its {bits}-bit floats are rounded to 32 bits")
        }
        SampleFormat::Float => return None,
        _ if bits > 16 && page.is_map => {
            format!(
                "its {bits}-bit integers become floats of the same value, which are exact up to 16,777,216"
            )
        }
        _ if bits > 16 => format!("its {bits}-bit integers are rescaled to floats from 0 to 1"),
        SampleFormat::Signed => return Some(SampleModel::signed_warning()),
        SampleFormat::Unsigned if !page.is_map => return None,
        SampleFormat::Unsigned if matches!(page.model.colour, Photometric::Palette(_)) => {
            "its palette is expanded to colours, so the pixels' own numbers are lost".into()
        }
        SampleFormat::Unsigned if bits != 8 && bits != 16 => {
            format!("its {bits}-bit samples are stretched to {}", page.model.depth)
        }
        SampleFormat::Unsigned => return None,
    };
    Some(Warning::new(Topic::Converted, text).with_hint(Hint::KeepAsStored))
}

/// A stored sample is `factor` × the sample as it is read + `shift`.
#[derive(Clone, Copy, PartialEq)]
struct Reading {
    factor: f64,
    shift: f64,
}

impl Reading {
    const AS_STORED: Self = Self { factor: 1.0, shift: 0.0 };

    /// `None` where reading converts the colours. GDAL, too, reads YCbCr as RGB.
    fn of(page: &TiffPage) -> Option<Self> {
        let white = f64::from(page.model.depth.white());
        let values = 2f64.powi(page.stated_bits as i32);
        let lowest = if page.encoding.format == SampleFormat::Signed { -values / 2.0 } else { 0.0 };
        let plain = match page.model.depth {
            Depth::F32 => Self::AS_STORED,
            Depth::U8 | Depth::U16 => Self { factor: (values - 1.0) / white, shift: lowest },
        };
        match page.model.colour {
            Photometric::Grey | Photometric::Rgb | Photometric::YCbCr(_) => Some(plain),
            Photometric::InvertedGrey => {
                Some(Self { factor: -plain.factor, shift: plain.shift + plain.factor * white })
            }
            _ => None,
        }
    }
}
