//! Tells a file that has been cut short, which the unpacking crate would fill out with zeros.

use crate::base::error::Result;
use crate::codec::errors::{cut_short, damaged};
use crate::codec::io::bytes::{ByteOrder, Bytes};
use crate::codec::io::input_file::InputFile;
use crate::codec::metadata::ifd::{Ifd, TiffStructure, tag};

const MOST_DIRECTORIES: usize = 64;

/// Those of a file that is laid out as a TIFF is, whatever its signature: the first, and all that it leads to.
pub fn directories(file: &InputFile) -> Result<Vec<Ifd<'_, InputFile>>> {
    let order = match &file.array_at(0)? {
        b"II" => ByteOrder::Little,
        b"MM" => ByteOrder::Big,
        _ => return Ok(Vec::new()),
    };
    let structure = TiffStructure::new(file).or_else(|_| TiffStructure::classic(file, order))?;
    let (mut offsets, mut found) = (vec![structure.first], Vec::new());
    for index in 0..MOST_DIRECTORIES {
        if let Some(ifd) = offsets.get(index).and_then(|&offset| structure.directory(offset).ok()) {
            offsets.extend(
                ifd.integers(tag::SUB_IFDS)
                    .unwrap_or_default()
                    .into_iter()
                    .chain([ifd.next])
                    .filter(|&offset| offset > 0),
            );
            found.push(ifd);
        }
    }
    Ok(found)
}

/// Fails if any pixels that the file lists lie past its end.
pub fn check(file: &InputFile, directories: &[Ifd<InputFile>]) -> Result<()> {
    let (head, mut parts) = (file.array_at::<8>(0)?, Vec::new());
    let number = |at, count| file.number_at(at, count, ByteOrder::Big);
    for ifd in directories {
        // The crate makes room for a tag's value before it looks for it, even if that is gigabytes.
        let is_sound = |ifd: &Ifd<InputFile>| ifd.tags().all(|tag| ifd.length(tag) <= file.length());
        if !is_sound(ifd) || !ifd.child(tag::EXIF).is_none_or(|exif| is_sound(&exif)) {
            return Err(damaged("one of its tags is longer than the file"));
        }
        for tags in [[tag::STRIP_OFFSETS, tag::STRIP_BYTE_COUNTS], [tag::TILE_OFFSETS, tag::TILE_BYTE_COUNTS]]
        {
            let [offsets, lengths] = tags.map(|tag| ifd.integers(tag).unwrap_or_default());
            // Panasonic writes an offset of all ones where it has another tag for that.
            parts.extend(offsets.into_iter().zip(lengths).filter(|(offset, _)| *offset != u32::MAX as usize));
        }
    }
    match (&head, directories.first()) {
        (b"FUJIFILM", _) => parts.push((number(100, 4)?, number(104, 4)?)),
        ([b'I', b'I', b'U', 0, ..], Some(main)) => parts.push(panasonic_pixels(main)),
        ([.., b'f', b't', b'y', b'p'], _) => {
            let mut at = 0;
            while file.holds(at, 16) && parts.len() < MOST_DIRECTORIES {
                let length = Some(number(at, 4)?).filter(|&short| short != 1).unwrap_or(number(at + 8, 8)?);
                parts.push((at, length));
                at = at.saturating_add(if length == 0 { usize::MAX } else { length });
            }
        }
        _ => {}
    }
    if parts.into_iter().all(|(offset, length)| file.holds(offset, length)) {
        Ok(())
    } else {
        Err(cut_short())
    }
}

/// The file gives no length, but up to its seventh format so many pixels take 16 bytes.
fn panasonic_pixels(main: &Ifd<InputFile>) -> (usize, usize) {
    let [width, height, bits, format, offset] =
        [2, 3, 10, 45, 280].map(|tag| main.integer(tag, 0).unwrap_or(0));
    let in_a_packet = match (format, bits) {
        (0..=4, _) | (6, 12) => 14,
        (6, _) => 11,
        (5 | 7, 12) => 10,
        (5 | 7, _) => 9,
        _ => return (offset, 0),
    };
    (offset, (width / in_a_packet).saturating_mul(height).saturating_mul(16))
}
