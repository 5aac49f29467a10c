//! What slide scanners and microscopes say about a TIFF's directories.
//!
//! Only their roles and the size of a pixel are taken. The rest can name a patient, as can the pictures of
//! the slide's label.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::base::geometry::Size;
use crate::codec::io::input_file::InputFile;
use crate::codec::metadata;
use crate::codec::metadata::ifd::{Ifd, tag};

const MICRONS_TO_AN_INCH: f64 = 25_400.0;

/// Who wrote a file, as far as that decides what its directories are.
pub enum Writer {
    Aperio,
    Hamamatsu,
    /// With the sizes of the pictures that its description names as labels and overviews.
    Ome(Vec<Size>),
    Other,
}

pub enum Role {
    /// Its subfile type says.
    AsMarked,
    Level,
    /// The largest one of a focal plane is a page, and the rest are its levels.
    InPlane(usize),
    /// A thumbnail, or a photograph of the slide or its label.
    Aside,
}

impl Writer {
    pub fn of(first: &Ifd<InputFile>) -> Self {
        let description = first.text(tag::DESCRIPTION).unwrap_or_default();
        if first.has(tag::NDPI_VERSION) {
            Self::Hamamatsu
        } else if description.starts_with("Aperio ") && first.has(tag::TILE_WIDTH) {
            Self::Aperio
        } else if description.ends_with("OME>") || description.contains("<OME ") {
            let mut sizes = ome_asides(&description);
            sizes.retain(|size| Some(*size) != size_of(first));
            Self::Ome(sizes)
        } else {
            Self::Other
        }
    }

    pub fn role(&self, ifd: &Ifd<InputFile>, is_first: bool) -> Role {
        let has_no_lens = || ifd.reals(tag::NDPI_MAGNIFICATION).is_ok_and(|lens| lens.first() < Some(&0.0));
        match self {
            Self::Hamamatsu if !is_first && has_no_lens() => Role::Aside,
            Self::Hamamatsu => Role::InPlane(ifd.integer(tag::NDPI_FOCAL_PLANE, 0).unwrap_or(0)),
            _ if is_first => Role::AsMarked,
            Self::Aperio if ifd.has(tag::TILE_WIDTH) && !is_label(ifd) => Role::Level,
            Self::Aperio => Role::Aside,
            Self::Ome(asides) if size_of(ifd).is_some_and(|size| asides.contains(&size)) => Role::Aside,
            _ if is_label(ifd) => Role::Aside,
            _ => Role::AsMarked,
        }
    }
}

/// A page's pixels to the inch of the specimen. `first` is the file's first directory, which
/// describes all its pages.
pub fn resolution(first: &Ifd<InputFile>, page: &Ifd<InputFile>) -> Option<[f64; 2]> {
    if first.has(tag::NDPI_VERSION) {
        return metadata::resolution(page);
    }
    let description = first.text(tag::DESCRIPTION)?;
    let microns = if description.starts_with("Aperio ") {
        let shrink = size_of(first)?.width as f64 / size_of(page)?.width as f64;
        [aperio_microns(&description)? * shrink; 2]
    } else if description.starts_with("ImageJ=") {
        imagej_microns(&description, page)?
    } else {
        ome_microns(&description, size_of(page)?)?
    };
    Some(microns.map(|microns| MICRONS_TO_AN_INCH / microns))
}

/// Whether a directory holds a photograph of the label, or of the whole slide with its label.
fn is_label(ifd: &Ifd<InputFile>) -> bool {
    // Only a short text is read, as every page of a long book is asked.
    let Some(description) =
        (ifd.length(tag::DESCRIPTION) < 4096).then(|| ifd.text(tag::DESCRIPTION)).flatten()
    else {
        return false;
    };
    let names_label = |line: &str| line.starts_with("label ") || line.starts_with("macro ");
    description.starts_with("Aperio ") && description.lines().any(names_label)
}

/// The sizes of the `Image` elements that are named as pictures of the slide, and not of the specimen.
fn ome_asides(description: &str) -> Vec<Size> {
    let (mut reader, mut sizes, mut is_aside) = (Reader::from_str(description), Vec::new(), false);
    while let Some(event) = reader.read_event().ok().filter(|event| *event != Event::Eof && sizes.len() < 64)
    {
        let (Event::Start(element) | Event::Empty(element)) = event else { continue };
        let side = |name| attribute(&element, name)?.parse().ok();
        match element.local_name().as_ref() {
            b"Image" => {
                let name = attribute(&element, "Name").unwrap_or_default().to_lowercase();
                let name = name.trim_end_matches(" image");
                is_aside = ["label", "macro", "overview", "thumbnail"]
                    .iter()
                    .any(|word| name.rsplit(' ').next() == Some(word));
            }
            b"Pixels" if is_aside => {
                sizes.extend(side("SizeX").zip(side("SizeY")).map(|(x, y)| Size::new(x, y)))
            }
            _ => {}
        }
    }
    sizes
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
