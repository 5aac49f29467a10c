//! EXIF, held as directories so that it can go into a block of its own or among a TIFF's tags.
//!
//! The thumbnail, and the tags that describe how the old file stored its pixels, are left behind.

use super::ifd::{Directory, Ifd, Packer, TagValue, TiffStructure, tag};
use super::left_out::LeftOut;
use super::reframing::{Reframing, Region};
use crate::base::geometry::Size;
use crate::codec::io::bytes::{ByteOrder, Bytes};
use crate::codec::samples::encoding::reorder;

/// The tags of the main directory that stay true of an edited picture: names, dates, ratings and the like.
const DESCRIPTIVE: &[u16] = &[
    269, 270, 271, 272, 274, 285, 305, 306, 315, 316, 18246, 18249, 33432, 40091, 40092, 40093, 40094, 40095,
    50341,
];

/// The artist, the copyright, and the author as Windows writes it.
const RIGHTS: &[u16] = &[315, 33432, 40093];

/// Descriptions in which other programs record a file's layout, and which would mislead them now.
const LAYOUTS: &[&[u8]] = &[b"{\"shape\"", b"shape=("];
/// The same, but these say more besides.
const MICROSCOPES: &[&[u8]] = &[b"ImageJ=", b"<?xml", b"<OME", b"Aperio "];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Exif {
    /// The byte order is kept, because maker notes and comments depend on it.
    order: ByteOrder,
    main: Directory,
}

impl Exif {
    /// Reads a block, with or without JPEG's prefix, and returns its resolution too.
    pub fn parse(block: &[u8], left_out: &mut LeftOut) -> Option<(Self, Option<[f64; 2]>)> {
        let structure = TiffStructure::new(block.strip_prefix(b"Exif\0\0").unwrap_or(block)).ok()?;
        let main = structure.directory(structure.first).ok()?;
        Some((Self::from_directory(&main, &[], left_out).unwrap_or_default(), resolution(&main)))
    }

    /// Gathers the EXIF among the tags of a main directory, if there is any. It notes the other tags,
    /// except those that the caller reads.
    pub fn from_directory<B: Bytes + ?Sized>(
        ifd: &Ifd<B>,
        read: &[u16],
        left_out: &mut LeftOut,
    ) -> Option<Self> {
        let known = [DESCRIPTIVE, &[tag::EXIF, tag::GPS], read].concat();
        for tag in ifd.tags().filter(|tag| !known.contains(tag) && !tag::is_storage(*tag)) {
            left_out.note(format!("tag {tag}"));
        }
        let mut main = ifd.load(|tag| DESCRIPTIVE.contains(&tag));
        if let Some(TagValue { bytes, .. }) = main.values.get(&tag::DESCRIPTION) {
            if starts_with_any(bytes, MICROSCOPES) {
                left_out.note("the description that its scanner or microscope wrote");
            }
            if is_structural(bytes) {
                main.values.remove(&tag::DESCRIPTION);
            }
        }
        let plain = |tag| {
            !matches!(tag, tag::EXIF | tag::GPS | tag::INTEROPERABILITY | tag::COMPRESSED_BITS_PER_PIXEL)
        };
        if let Some(photo) = ifd.child(tag::EXIF) {
            let mut directory = photo.load(plain);
            // Many maker notes point into themselves by offsets in the file, so they must not move.
            if let Some(note) = directory.values.get_mut(&tag::MAKER_NOTE).filter(|note| note.bytes.len() > 8)
            {
                note.pinned = photo.offset(tag::MAKER_NOTE).filter(|offset| (16..1 << 16).contains(offset));
            }
            let interoperability = photo.child(tag::INTEROPERABILITY).map(|child| child.load(|tag| tag <= 2));
            directory.children.extend(interoperability.map(|child| (tag::INTEROPERABILITY, child)));
            directory.children.retain(|_, child| !child.is_empty());
            main.children.insert(tag::EXIF, directory);
        }
        main.children.extend(ifd.child(tag::GPS).map(|gps| (tag::GPS, gps.load(plain))));
        main.children.retain(|_, child| !child.is_empty());
        (!main.is_empty()).then_some(Self { order: ifd.structure.order, main })
    }

    /// A block for JPEG, PNG or WebP, without a prefix.
    pub fn to_block(&self, dpi: Option<[f64; 2]>) -> Vec<u8> {
        let mut main = self.main.clone();
        if dpi.is_some() {
            set_resolution(&mut main, dpi);
        }
        main.set_short(tag::YCBCR_POSITIONING, 1);
        let (at, note) = self.pinned().unwrap_or((0, &[]));
        let mut packer = Packer::new(self.order, false, 8).around(at..at + note.len());
        let first = packer.push(&main);
        let mut block = packer.header(first);
        block.extend(packer.into_bytes());
        block.resize(block.len().max(at + note.len()), 0);
        block[at..at + note.len()].copy_from_slice(note);
        block
    }

    /// The tags for the main directory of a TIFF in the machine's byte order. The writer must also
    /// store what is [`Self::pinned`].
    pub fn to_directory(&self) -> Directory {
        let mut main = self.main.clone();
        if let Some(photo) = main.children.get_mut(&tag::EXIF) {
            // The standard allows these only with JPEG.
            let banned = [tag::COMPONENTS_CONFIGURATION, tag::PIXEL_WIDTH, tag::PIXEL_HEIGHT];
            photo.values.retain(|tag, _| !banned.contains(tag));
            photo.children.clear();
            // A Unicode comment is in the byte order of the file around it.
            let comment = photo.values.get_mut(&tag::USER_COMMENT).map(|value| &mut value.bytes);
            if let Some(comment) = comment.filter(|bytes| bytes.starts_with(b"UNICODE\0")) {
                reorder(&mut comment[8..], 2, self.order);
            }
        }
        main.children.retain(|_, child| !child.is_empty());
        main
    }

    /// Adds the tags that the standard requires with JPEG, which a TIFF's EXIF lacks.
    pub fn complete_for_jpeg(&mut self, size: Size) {
        if let Some(photo) = self.photo() {
            photo.values.entry(tag::COMPONENTS_CONFIGURATION).or_insert(TagValue::opaque(&[1, 2, 3, 0]));
            photo.set(tag::PIXEL_WIDTH, TagValue::long(size.width));
            photo.set(tag::PIXEL_HEIGHT, TagValue::long(size.height));
        }
    }

    /// The maker note and the offset that it must have.
    pub fn pinned(&self) -> Option<(usize, &[u8])> {
        let note = self.main.children.get(&tag::EXIF)?.values.get(&tag::MAKER_NOTE)?;
        Some((note.pinned?, &note.bytes))
    }

    pub(super) fn has_gps(&self) -> bool {
        self.main.children.contains_key(&tag::GPS)
    }

    /// The maker's note goes too, as some cameras repeat the place there. `None` if nothing is left.
    pub(super) fn without_location(mut self) -> Option<Self> {
        self.main.children.remove(&tag::GPS);
        self.remove_maker_note();
        self.main.children.retain(|_, child| !child.is_empty());
        (!self.main.is_empty()).then_some(self)
    }

    pub(super) fn only_rights(mut self) -> Option<Self> {
        self.main.children.clear();
        self.main.values.retain(|tag, _| RIGHTS.contains(tag));
        (!self.main.is_empty()).then_some(self)
    }

    /// Cameras that are set to Adobe RGB embed no profile, and say so only here.
    pub(super) fn says_adobe_rgb(&self) -> bool {
        let photo = self.main.children.get(&tag::EXIF);
        let index = photo.and_then(|photo| {
            photo.children.get(&tag::INTEROPERABILITY)?.values.get(&tag::INTEROPERABILITY_INDEX)
        });
        index.is_some_and(|index| index.bytes.starts_with(b"R03"))
            && photo.is_some_and(|photo| photo.reals(tag::COLOUR_SPACE) != [1.0])
    }

    pub(super) fn take_orientation(&mut self) -> u16 {
        let orientation = self.main.reals(tag::ORIENTATION).first().map_or(1, |&value| value as u16);
        self.main.correct(tag::ORIENTATION, TagValue::shorts(&[1]));
        orientation
    }

    pub(super) fn set_size(&mut self, size: Size) {
        if let Some(photo) = self.photo() {
            photo.correct(tag::PIXEL_WIDTH, TagValue::long(size.width));
            photo.correct(tag::PIXEL_HEIGHT, TagValue::long(size.height));
        }
    }

    /// Moves the subject's place: a centre, with a diameter, a width and a height, or neither.
    pub(super) fn follow(&mut self, reframing: Reframing, left_out: &mut LeftOut) {
        let Some(photo) = self.photo() else { return };
        let [old, new] =
            [reframing.source, reframing.output].map(|size| [size.width as f64, size.height as f64]);
        for tag in [tag::SUBJECT_AREA, tag::SUBJECT_LOCATION] {
            let [x, y, ref sides @ ..] = photo.reals(tag)[..] else { continue };
            let [width, height] = [sides.first(), sides.last()].map(|side| side.copied().unwrap_or(0.0));
            let region =
                Region { centre: [x / old[0], y / old[1]], sides: [width / old[0], height / old[1]] };
            match reframing.follow(region).filter(|_| new.iter().all(|side| *side <= u16::MAX.into())) {
                Some(Region { centre, sides: moved }) => {
                    let numbers = [centre, moved]
                        .map(|pair| [0, 1].map(|axis| (pair[axis] * new[axis]).round() as u16));
                    photo.set(tag, TagValue::shorts(&numbers.as_flattened()[..2 + sides.len().min(2)]));
                }
                None => {
                    photo.values.remove(&tag);
                    left_out.note("the subject's place");
                }
            }
        }
    }

    /// Puts text into a tag of the main directory, unless that says something else. Returns whether it is there.
    pub(super) fn add_text(&mut self, tag: u16, text: &str) -> bool {
        // All of EXIF must fit in one JPEG segment.
        if text.len() > 2000 || text.contains('\0') || is_structural(text.as_bytes()) {
            return false;
        }
        let value = TagValue::ascii(text.as_bytes());
        self.main.values.retain(|&each, old| each != tag || !is_blank(&old.bytes));
        *self.main.values.entry(tag).or_insert(value.clone()) == value
    }

    pub(super) fn replace_text(&mut self, tag: u16, text: &str) {
        self.main.values.insert(tag, TagValue::ascii(text.as_bytes()));
        // Windows shows its own tag for the author ahead of the artist.
        self.main.values.retain(|&each, _| tag != tag::ARTIST || each != 40093);
    }

    /// Sets the user's comment, unless there is one. Returns whether it did.
    pub(super) fn add_comment(&mut self, comment: &[u8]) -> bool {
        let order = self.order;
        let photo = self.main.children.entry(tag::EXIF).or_default();
        // The first eight bytes name the encoding.
        let old = photo.values.get(&tag::USER_COMMENT).and_then(|old| old.bytes.get(8..));
        if old.is_some_and(|old| !is_blank(old)) {
            return false;
        }
        let bytes = match str::from_utf8(comment) {
            Ok(text) if text.is_ascii() => [b"ASCII\0\0\0", comment].concat(),
            Ok(text) => {
                let mut units: Vec<u8> = text.encode_utf16().flat_map(u16::to_ne_bytes).collect();
                reorder(&mut units, 2, order);
                [b"UNICODE\0", &units[..]].concat()
            }
            Err(_) => [&[0; 8], comment].concat(),
        };
        photo.set(tag::USER_COMMENT, TagValue::opaque(&bytes));
        photo.values.entry(tag::EXIF_VERSION).or_insert(TagValue::opaque(b"0232"));
        true
    }

    pub(super) fn set_colour_space(&mut self, srgb: bool) {
        if let Some(photo) = self.photo() {
            photo.correct(tag::COLOUR_SPACE, TagValue::shorts(&[if srgb { 1 } else { 0xffff }]));
            // Cameras use the interoperability index to say sRGB or Adobe RGB.
            photo.children.clear();
        }
    }

    /// Returns whether there was a note to remove.
    pub fn remove_maker_note(&mut self) -> bool {
        self.photo().is_some_and(|photo| photo.values.remove(&tag::MAKER_NOTE).is_some())
    }

    fn photo(&mut self) -> Option<&mut Directory> {
        self.main.children.get_mut(&tag::EXIF)
    }
}

fn starts_with_any(text: &[u8], starts: &[&[u8]]) -> bool {
    starts.iter().any(|start| text.starts_with(start))
}

fn is_structural(description: &[u8]) -> bool {
    starts_with_any(description, LAYOUTS) || starts_with_any(description, MICROSCOPES)
}

/// Cameras leave room for text by writing spaces or zeros.
fn is_blank(text: &[u8]) -> bool {
    text.iter().all(|byte| matches!(byte, 0 | b' '))
}

pub(super) fn plausible(dpi: [f64; 2]) -> Option<[f64; 2]> {
    dpi.iter().all(|each| (0.01..1e9).contains(each)).then_some(dpi)
}

/// The resolution in a TIFF or EXIF directory, in pixels to the inch.
pub fn resolution<B: Bytes + ?Sized>(ifd: &Ifd<B>) -> Option<[f64; 2]> {
    let to_inches = match ifd.integer(tag::RESOLUTION_UNIT, 2).ok()? {
        2 => 1.0,
        3 => 2.54,
        _ => return None,
    };
    let read = |tag| Some(ifd.reals(tag).ok()?.first()? * to_inches);
    let across = read(tag::X_RESOLUTION)?;
    plausible([across, read(tag::Y_RESOLUTION).unwrap_or(across)])
}

/// TIFF requires the tags, so an unknown resolution is written as square pixels without a unit.
pub fn set_resolution(directory: &mut Directory, dpi: Option<[f64; 2]>) {
    let [across, down] = dpi.unwrap_or([1.0; 2]);
    directory.set(tag::X_RESOLUTION, TagValue::rationals(&[across]));
    directory.set(tag::Y_RESOLUTION, TagValue::rationals(&[down]));
    directory.set_short(tag::RESOLUTION_UNIT, if dpi.is_some() { 2 } else { 1 });
}
