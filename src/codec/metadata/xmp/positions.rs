//! The XMP properties that give positions in the picture. Each follows the geometry or is dropped.

use super::scan::{Edit, Property, RDF, Scan};
use crate::base::geometry::Affine;
use crate::codec::metadata::left_out::LeftOut;
use crate::codec::metadata::reframing::{Reframing, Region};

const SPHERE: &str = "http://ns.google.com/photos/1.0/panorama/";
/// The Metadata Working Group's regions, which Lightroom, digiKam and iPhones write.
const REGIONS: &str = "http://www.metadataworkinggroup.com/schemas/regions/";
const WINDOWS_REGION: &str = "http://ns.microsoft.com/photo/1.2/t/Region#";

/// Each with its name in a warning.
const NOT_FOLLOWED: &[(&str, &str, &str)] = &[
    ("http://iptc.org/std/Iptc4xmpExt/2008-02-29/", "ImageRegion", "IPTC's regions"),
    ("http://ns.acdsee.com/regions/", "Regions", "ACDSee's regions"),
    ("http://ns.adobe.com/exif/1.0/", "SubjectArea", "the subject's place in XMP"),
    ("http://ns.adobe.com/exif/1.0/", "SubjectLocation", "the subject's place in XMP"),
];

pub fn follow(text: &str, reframing: Reframing, left_out: &mut LeftOut) -> String {
    let scan = Scan::new(text);
    let mut edits = follow_sphere(&scan, reframing).unwrap_or_else(|| {
        let tags = scan.properties.iter().filter(|property| property.namespace == SPHERE);
        tags.inspect(|_| left_out.note("the photo sphere tags")).map(Property::removal).collect()
    });
    // The items of lists that hold the property in hand. A region is one.
    let mut items: Vec<&Property> = Vec::new();
    for property in &scan.properties {
        items.retain(|item| item.whole.end > property.whole.start);
        let followed = match (property.namespace.as_str(), property.name.as_str()) {
            (RDF, "li") => {
                items.push(property);
                continue;
            }
            (REGIONS, "AppliedToDimensions") => {
                let sides = [("w", reframing.output.width), ("h", reframing.output.height)];
                let correct = |(name, side)| Some(field(&scan, property, name)?.correction(side));
                Some(sides.into_iter().filter_map(correct).collect())
            }
            (REGIONS, "Area") => follow_area(&scan, property, reframing),
            (WINDOWS_REGION, "Rectangle") => follow_rectangle(&scan, property, reframing),
            _ => {
                if let Some((.., what)) =
                    NOT_FOLLOWED.iter().find(|(space, name, _)| property.is(space, name))
                {
                    left_out.note(what);
                    edits.push(property.removal());
                }
                continue;
            }
        };
        edits.extend(followed.unwrap_or_else(|| {
            left_out.note("face regions that are not in the result");
            vec![items.last().unwrap_or(&property).removal()]
        }));
    }
    scan.edited(edits)
}

/// A photo sphere's picture is a part of the full panorama. It can follow a crop and a resize.
fn follow_sphere(scan: &Scan, reframing: Reframing) -> Option<Vec<Edit>> {
    let Affine { x: [across @ (0.0..), 0.0, left], y: [0.0, down @ (0.0..), top] } = reframing.to_source
    else {
        return None;
    };
    let Reframing { source, output, is_bent: false, .. } = reframing else { return None };
    let mut edits = Vec::new();
    for (side, edge, [old, new], stretch, shift) in [
        ("Width", "Left", [source.width, output.width], across, left),
        ("Height", "Top", [source.height, output.height], down, top),
    ] {
        let names = [
            format!("FullPano{side}Pixels"),
            format!("CroppedAreaImage{side}Pixels"),
            format!("CroppedArea{edge}Pixels"),
        ];
        let [full, part, start] = [0, 1, 2].map(|index| scan.named(SPHERE, &names[index]).next());
        // With no sizes stated, the picture is the whole sphere, and must stay so.
        if full.is_none() && part.is_none() && (new as f64 * stretch - old as f64).abs() < 0.5 {
            continue;
        }
        let (full, part, start) = (full?, part?, start?);
        // Another program may have resized the picture, and left the tags.
        let unit = old as f64 / scan.number(part).filter(|side| *side > 0.0)?;
        edits.push(full.correction((scan.number(full)? * unit / stretch).round()));
        edits.push(part.correction(new));
        edits.push(start.correction(((scan.number(start)? * unit + shift) / stretch).round()));
    }
    Some(edits)
}

/// An area is a centre, with a width and a height, a diameter, or neither.
fn follow_area(scan: &Scan, area: &Property, reframing: Reframing) -> Option<Vec<Edit>> {
    let [x, y, width, height, diameter] = ["x", "y", "w", "h", "d"].map(|name| field(scan, area, name));
    let number = |field: Option<&Property>| scan.number(field?);
    let sides = [width, height].map(|side| number(side.or(diameter)).unwrap_or(0.0));
    let Region { centre, sides } = reframing.follow(Region { centre: [number(x)?, number(y)?], sides })?;
    let values =
        [(x, centre[0]), (y, centre[1]), (width, sides[0]), (height, sides[1]), (diameter, sides[0])];
    Some(
        values
            .into_iter()
            .filter_map(|(field, value)| Some(field?.correction(format!("{value:.6}"))))
            .collect(),
    )
}

/// Windows writes the left, the top, the width and the height as one text.
fn follow_rectangle(scan: &Scan, rectangle: &Property, reframing: Reframing) -> Option<Vec<Edit>> {
    let numbers: Vec<f64> =
        scan.value(rectangle).split(',').map_while(|each| each.trim().parse().ok()).collect();
    let [left, top, width, height] = numbers[..] else { return None };
    let region = Region { centre: [left + width / 2.0, top + height / 2.0], sides: [width, height] };
    let Region { centre: [x, y], sides: [width, height] } = reframing.follow(region)?;
    let text = format!("{:.6}, {:.6}, {width:.6}, {height:.6}", x - width / 2.0, y - height / 2.0);
    Some(vec![rectangle.correction(text)])
}

fn field<'a>(scan: &'a Scan, structure: &Property, name: &str) -> Option<&'a Property> {
    scan.inside(structure).iter().find(|property| property.name == name && !property.is_syntax())
}
