//! Photoshop's list of image resources, which carries IPTC and paths in JPEG, PNG and TIFF files too.

use super::left_out::LeftOut;
use super::reframing::Reframing;
use crate::codec::io::bytes::{ByteOrder, Bytes};

const IPTC: usize = 1028;
const CLIPPING_PATH_NAME: usize = 2999;

/// A resource as the list has it. It borrows its bytes while the list is read, and owns them to be carried.
#[derive(Clone, Debug, PartialEq)]
pub struct Resource<B = Vec<u8>> {
    pub number: usize,
    /// With its length before it, and its padding.
    name: B,
    pub contents: B,
}

/// Each resource, up to the first that is damaged.
pub fn resources(mut list: &[u8]) -> impl Iterator<Item = Resource<&[u8]>> {
    std::iter::from_fn(move || {
        let number = list.number_at(4, 2, ByteOrder::Big).ok()?;
        let name_end = (7 + usize::from(*list.get(6)?)).next_multiple_of(2);
        let length = list.number_at(name_end, 4, ByteOrder::Big).ok()?;
        let resource = Resource {
            // Other programs add resources under signatures of their own.
            number: if list.starts_with(b"8BIM") { number } else { 0 },
            contents: list.get(name_end + 4..)?.get(..length)?,
            name: &list[6..name_end],
        };
        list = list.get(name_end + 4 + length.next_multiple_of(2)..).unwrap_or_default();
        Some(resource)
    })
    .take(1 << 16)
}

/// The paths in a list, with the name of the one that clips. It notes what else the user put there.
pub(super) fn paths(list: &[u8], left_out: &mut LeftOut) -> Vec<Resource> {
    let mut paths = Vec::new();
    for Resource { number, name, contents } in resources(list) {
        let has_any = |from: usize| contents.iter().skip(from).any(|&byte| byte != 0);
        match number {
            1025 | 2000..=CLIPPING_PATH_NAME => {
                paths.push(Resource { number, name: name.to_vec(), contents: contents.to_vec() })
            }
            1008 if has_any(0) => left_out.note("Photoshop's caption"),
            1032 if has_any(12) => left_out.note("guides"),
            1034 if has_any(0) => left_out.note("Photoshop's copyright flag"),
            1035 => left_out.note("Photoshop's web address"),
            1065 => left_out.note("layer comps"),
            // Photoshop's settings for printing and for its own window, thumbnails, what is read
            // elsewhere, and the state of plug-ins.
            1000..=1099 | 3000 | 4000..=4999 | 10000 => {}
            0 => left_out.note("another program's Photoshop resource"),
            number => left_out.note(format!("Photoshop resource {number}")),
        }
    }
    paths
}

/// Moves the paths' points. `None` if one would lie too far outside the picture to be stored.
pub(super) fn follow(mut paths: Vec<Resource>, reframing: Reframing) -> Option<Vec<Resource>> {
    /// A coordinate is a share of the picture's side, with 24 bits after the point.
    const ONE: f64 = (1 << 24) as f64;
    let map = reframing.in_shares();
    for path in paths.iter_mut().filter(|path| path.number != CLIPPING_PATH_NAME) {
        for record in path.contents.as_chunks_mut::<26>().0 {
            // These kinds of record are knots, of three points each, with the vertical first.
            let [0, 1 | 2 | 4 | 5, points @ ..] = record else { continue };
            for [y, x] in points.as_chunks_mut::<4>().0.as_chunks_mut::<2>().0 {
                let moved = map.apply([*x, *y].map(|bytes| f64::from(i32::from_be_bytes(bytes)) / ONE));
                if moved.iter().any(|share| share.abs() >= 16.0) {
                    return None;
                }
                [*x, *y] = moved.map(|share| ((share * ONE).round() as i32).to_be_bytes());
            }
        }
    }
    Some(paths)
}

/// The IPTC records in a list of resources, or in a block that is bare records already.
pub fn iptc(block: &[u8]) -> Option<Vec<u8>> {
    let bare = Some(block).filter(|block| block.starts_with(&[0x1c]));
    let records = bare.or_else(|| Some(resources(block).find(|each| each.number == IPTC)?.contents))?;
    // TIFF pads the records with zeros, which are not part of them.
    let mut end = 0;
    while let Some(&[0x1c, _, _, high, low]) = records.get(end..end + 5) {
        end = if high < 0x80 { end + 5 + ByteOrder::Big.number(&[high, low]) } else { records.len() };
    }
    (end > 0).then(|| records[..end.min(records.len())].to_vec())
}

/// A list of the IPTC records and the paths. It is empty if they are.
pub fn pack(iptc: Option<&[u8]>, paths: &[Resource]) -> Vec<u8> {
    let iptc = iptc.map(|records| Resource { number: IPTC, name: vec![0, 0], contents: records.to_vec() });
    let mut list = Vec::new();
    for Resource { number, name, contents } in iptc.iter().chain(paths) {
        let (number, length) = ((*number as u16).to_be_bytes(), (contents.len() as u32).to_be_bytes());
        list.extend([b"8BIM", &number[..], name, &length, contents, &[0][..contents.len() % 2]].concat());
    }
    list
}
