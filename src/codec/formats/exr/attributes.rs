//! Metadata in the attributes of an OpenEXR header.

use exr::math::Vec2;
use exr::meta::attribute::{AttributeValue, Chromaticities, Text};
use exr::meta::header::Header;

use crate::codec::metadata::{Metadata, NamedText};
use crate::codec::samples::primaries::Primaries;

/// Those that say how the pixels are stored, and those that are read by name.
const KNOWN: &[&str] = &[
    "adoptedNeutral",
    "channels",
    "chromaticities",
    "chunkCount",
    "compression",
    "dataWindow",
    "displayWindow",
    "dwaCompressionLevel",
    "lineOrder",
    "name",
    "pixelAspectRatio",
    "preview",
    "screenWindowCenter",
    "screenWindowWidth",
    "tiles",
    "type",
    "version",
    "xDensity",
];

pub fn primaries(header: &Header) -> Primaries {
    header.shared_attributes.chromaticities.map_or(
        Primaries::REC_709,
        |Chromaticities { red, green, blue, white }| {
            Primaries([red, green, blue, white].map(|Vec2(x, y)| [x.into(), y.into()]))
        },
    )
}

pub fn read(header: &Header) -> Metadata {
    let mut metadata = Metadata::default();
    let aspect = f64::from(header.shared_attributes.pixel_aspect);
    match header.own_attributes.horizontal_density.map(f64::from) {
        Some(dpi) => metadata.set_dpi([dpi, dpi * aspect]),
        None if aspect != 1.0 => metadata.left_out.note("the shape of its pixels, which are not square"),
        None => {}
    }
    let mut attributes = Vec::from_iter(header.all_named_attributes());
    attributes.sort_by_key(|(name, _)| *name);
    for (name, value) in attributes {
        match (&*String::from_utf8_lossy(name), value) {
            (name, _) if KNOWN.contains(&name) => {}
            ("comments", AttributeValue::Text(text)) => metadata.add_comment(text.as_slice()),
            (name, AttributeValue::Text(text)) => metadata.texts.push(NamedText {
                keyword: if name == "owner" { "Copyright" } else { name }.into(),
                text: String::from_utf8_lossy(text.as_slice()).into(),
                ..NamedText::default()
            }),
            (name, _) => metadata.left_out.note(format!("its attribute {name}")),
        }
    }
    metadata
}

pub fn write(metadata: &Metadata, header: &mut Header) {
    let primaries = metadata.icc.as_deref().and_then(Primaries::of_profile);
    header.shared_attributes.chromaticities =
        primaries.filter(|own| !own.is_near(Primaries::REC_709)).map(|own| {
            let [red, green, blue, white] = own.0.map(|[x, y]| Vec2(x as f32, y as f32));
            Chromaticities { red, green, blue, white }
        });
    if let Some([across, down]) = metadata.dpi {
        header.own_attributes.horizontal_density = Some(across as f32);
        header.shared_attributes.pixel_aspect = (down / across) as f32;
    }
    let (own, mut comments) = (&mut header.own_attributes, metadata.comments.clone());
    for NamedText { keyword, text, .. } in &metadata.texts {
        let value = Text::from_slice_unchecked(text.as_bytes());
        match keyword.as_str() {
            "Copyright" if own.owner.is_none() => own.owner = Some(value),
            "capDate" => own.capture_date = Some(value),
            "software" => own.software_name = Some(value),
            _ => comments.push(format!("{keyword}: {text}").into()),
        }
    }
    own.comments = (!comments.is_empty()).then(|| Text::from_slice_unchecked(&comments.join(&b'\n')));
}
