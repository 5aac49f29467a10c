//! What slide scanners and microscopes say in a TIFF's description.
//!
//! Only the size of a pixel is taken from it. The rest can name a patient, as can the pictures of
//! the slide's label.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::base::geometry::Size;
use crate::codec::io::input_file::InputFile;
use crate::codec::metadata::ifd::{Ifd, tag};

const MICRONS_TO_AN_INCH: f64 = 25_400.0;

/// A page's pixels to the inch of the specimen. `first` is the file's first directory, which
/// describes all its pages.
pub fn resolution(first: &Ifd<InputFile>, page: &Ifd<InputFile>) -> Option<[f64; 2]> {
    let description = first.text(tag::DESCRIPTION)?;
    let microns = if description.starts_with("Aperio ") {
        // The thumbnail and the smaller levels are pages, and repeat the figure of the first.
        let shrink = size_of(first)?.width as f64 / size_of(page)?.width as f64;
        [aperio_microns(&description).filter(|_| !is_label(page))? * shrink; 2]
    } else if description.starts_with("ImageJ=") {
        imagej_microns(&description, page)?
    } else {
        ome_microns(&description, size_of(page)?)?
    };
    Some(microns.map(|microns| MICRONS_TO_AN_INCH / microns))
}

/// Whether a directory holds a photograph of the label, or of the whole slide with its label.
pub fn is_label(ifd: &Ifd<InputFile>) -> bool {
    let Some(description) = ifd.text(tag::DESCRIPTION) else { return false };
    let names_label = |line: &str| line.starts_with("label ") || line.starts_with("macro ");
    description.starts_with("Aperio ") && description.lines().any(names_label)
}

fn size_of(ifd: &Ifd<InputFile>) -> Option<Size> {
    Some(Size::new(ifd.integer(tag::WIDTH, 0).ok()?, ifd.integer(tag::HEIGHT, 0).ok()?))
}

/// From `...|MPP = 0.4990|...`.
fn aperio_microns(description: &str) -> Option<f64> {
    let mut fields = description.split('|').filter_map(|field| field.split_once('='));
    let (_, value) = fields.find(|(name, _)| name.trim() == "MPP")?;
    value.split(';').next()?.trim().replace(',', ".").parse().ok()
}

/// ImageJ's resolution tags count pixels to the unit that its description names.
fn imagej_microns(description: &str, page: &Ifd<InputFile>) -> Option<[f64; 2]> {
    let unit = microns_in(description.lines().find_map(|line| line.strip_prefix("unit="))?.trim())?;
    let microns = |tag| Some(unit / page.reals(tag).ok()?.first()?);
    let across = microns(tag::X_RESOLUTION)?;
    Some([across, microns(tag::Y_RESOLUTION).unwrap_or(across)])
}

/// From the first `Pixels` element that has the page's size.
fn ome_microns(description: &str, size: Size) -> Option<[f64; 2]> {
    let mut reader = Reader::from_str(description);
    loop {
        match reader.read_event().ok()? {
            Event::Start(element) | Event::Empty(element) if element.local_name().as_ref() == b"Pixels" => {
                let side = |name| attribute(&element, name)?.parse().ok();
                if side("SizeX") != Some(size.width) || side("SizeY") != Some(size.height) {
                    continue;
                }
                let microns = |name: &str| {
                    let unit = attribute(&element, &format!("{name}Unit"))
                        .map_or(Some(1.0), |unit| microns_in(&unit))?;
                    Some(unit * attribute(&element, name)?.parse::<f64>().ok()?)
                };
                let across = microns("PhysicalSizeX")?;
                return Some([across, microns("PhysicalSizeY").unwrap_or(across)]);
            }
            Event::Eof => return None,
            _ => {}
        }
    }
}

fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    let attribute = element.try_get_attribute(name).ok()??;
    Some(attribute.normalized_value(quick_xml::XmlVersion::Implicit1_0).ok()?.into_owned())
}

fn microns_in(unit: &str) -> Option<f64> {
    Some(match unit {
        "Å" => 1e-4,
        "nm" => 1e-3,
        // With the micro sign, with a Greek mu, and as ImageJ escapes the first.
        "\u{b5}m" | "\u{3bc}m" | r"\u00B5m" | "um" | "micron" | "microns" => 1.0,
        "mm" => 1e3,
        "cm" => 1e4,
        "in" | "inch" => MICRONS_TO_AN_INCH,
        "m" | "meter" => 1e6,
        _ => return None,
    })
}
