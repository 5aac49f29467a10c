//! Metadata in a JPEG's application segments and comments.

use super::segment::{MOST_HEADER_BYTES, ROOM, Segment, bodies, marker};
use crate::base::error::{Error, Kind, Result};
use crate::base::geometry::Size;
use crate::base::warning::{Topic, Warning};
use crate::codec::io::bytes::ByteOrder;
use crate::codec::metadata::ifd::TiffStructure;
use crate::codec::metadata::{Exif, Extension, Metadata, Xmp, photoshop};

// How the bodies of application segments start.
pub const JFIF: &[u8] = b"JFIF\0";
const EXIF: &[u8] = b"Exif\0\0";
const XMP: &[u8] = b"http://ns.adobe.com/xap/1.0/\0";
const EXTENDED_XMP: &[u8] = b"http://ns.adobe.com/xmp/extension/\0";
const ICC: &[u8] = b"ICC_PROFILE\0";
const PHOTOSHOP: &[u8] = b"Photoshop 3.0\0";
const MORE_PICTURES: &[u8] = b"MPF\0";
const ISO_GAIN_MAP: &[u8] = b"urn:iso:std:iso:ts:21496:-1";

/// The most bytes that EXIF or XMP can take in one segment.
pub const PACKET_ROOM: usize = ROOM - XMP.len();
/// A part of extended XMP starts with the digest of the whole, its length, and the part's offset.
const PART_HEAD: usize = 32 + 4 + 4;

pub fn read(segments: &[Segment]) -> Metadata {
    let mut metadata = Metadata::default();
    if let Some(block) = bodies(segments, marker::APP1, &EXIF[..5]).find_map(|body| body.get(1..)) {
        metadata.set_exif(block);
    }
    if let Some(&[_, _, unit @ (1 | 2), a, b, c, d, ..]) = bodies(segments, marker::APP0, JFIF).next() {
        let dpi = [[a, b], [c, d]]
            .map(|each| f64::from(u16::from_be_bytes(each)) * if unit == 2 { 2.54 } else { 1.0 });
        // Where the two differ, EXIF is more exact, unless JFIF says something else and is no default.
        let telling =
            |exif: [f64; 2]| (exif[0] - dpi[0]).abs() >= 1.0 && ![1.0, 72.0, 96.0].contains(&dpi[0]);
        if metadata.dpi.is_none_or(telling) {
            metadata.set_dpi(dpi);
        }
    }
    read_xmp(segments, &mut metadata);
    let mut parts: Vec<_> =
        bodies(segments, marker::APP2, ICC).filter_map(|body| body.split_at_checked(2)).collect();
    parts.sort_by_key(|(numbers, _)| numbers[0]);
    parts.dedup_by_key(|(numbers, _)| numbers[0]);
    metadata.icc =
        (!parts.is_empty()).then(|| parts.into_iter().flat_map(|(_, part)| part).copied().collect());
    metadata.set_photoshop(&bodies(segments, marker::APP13, PHOTOSHOP).collect::<Vec<_>>().concat());
    for comment in bodies(segments, marker::COM, b"") {
        metadata.add_comment(comment);
    }
    for name in segments.iter().filter_map(unread_name) {
        metadata.left_out.note(name);
    }
    if bodies(segments, marker::APP1, &EXIF[..5]).count() > 1
        || bodies(segments, marker::APP1, XMP).count() > 1
    {
        metadata.left_out.note("a second block of EXIF or XMP");
    }
    metadata
}

fn read_xmp(segments: &[Segment], metadata: &mut Metadata) {
    let packet = bodies(segments, marker::APP1, XMP).next().unwrap_or_default();
    let mut parts: Vec<_> = bodies(segments, marker::APP1, EXTENDED_XMP)
        .filter_map(|body| body.split_at_checked(PART_HEAD))
        .collect();
    if parts.is_empty() {
        return metadata.set_xmp(packet);
    }
    // An editor may have left an old extension behind, which the packet does not name.
    parts.retain(|(head, _)| memchr::memmem::find(packet, &head[..32]).is_some());
    parts.sort_by_key(|(head, _)| *head);
    let extension: Vec<u8> = parts.into_iter().flat_map(|(_, part)| part).copied().collect();
    match Xmp::join(packet, &extension) {
        Some(joined) => metadata.set_xmp(joined.as_bytes()),
        None => {
            metadata.set_xmp(packet);
            metadata.left_out.note("damaged extended XMP");
        }
    }
}

/// The name of an application segment that is neither read, nor mere storage, nor a thumbnail.
fn unread_name(Segment { marker, body }: &Segment) -> Option<String> {
    let known: &[&[u8]] = match *marker {
        marker::APP0 => &[JFIF, b"JFXX", b"AVI1"],
        marker::APP1 => &[&EXIF[..5], XMP, EXTENDED_XMP],
        marker::APP2 => &[ICC, MORE_PICTURES, ISO_GAIN_MAP],
        // Photoshop's "Save for Web" notes its quality in a short one, and any text in a longer one.
        marker::APP12 if body.len() <= 15 => &[b"Ducky"],
        marker::APP13 => &[PHOTOSHOP, b"Adobe_CM"],
        marker::APP14 => &[b"Adobe"],
        other if (marker::APP0..=marker::APP15).contains(&other) => &[],
        _ => return None,
    };
    if known.iter().any(|start| body.starts_with(start)) || body.iter().all(|&byte| byte == 0) {
        return None;
    }
    let signature =
        body.iter().take(16).take_while(|byte| byte.is_ascii_graphic()).map(|&byte| char::from(byte));
    Some(format!("segment APP{} {}", marker - marker::APP0, String::from_iter(signature)).trim_end().into())
}

/// Warnings for the pictures and the film that a file has after its first picture.
pub fn parts_left_out(segments: &[Segment]) -> Vec<Warning> {
    let xmp_says = |sign: &[u8]| {
        bodies(segments, marker::APP1, XMP).any(|body| memchr::memmem::find(body, sign).is_some())
    };
    // The signs of Apple's, Adobe's and ISO's gain maps.
    let has_gain_map = bodies(segments, marker::APP0, b"").any(|body| body.ends_with(b"AMPF"))
        || xmp_says(b"/hdr-gain-map/")
        || bodies(segments, marker::APP2, ISO_GAIN_MAP).next().is_some();
    let further: usize =
        bodies(segments, marker::APP2, MORE_PICTURES).take(1).filter_map(further_pictures).sum();
    let losses = [
        (has_gain_map, "its HDR gain map is dropped"),
        (further > usize::from(has_gain_map), "only the first of its pictures is used"),
        (xmp_says(b":MotionPhoto") || xmp_says(b":MicroVideo"), "its motion clip is dropped"),
    ];
    losses
        .into_iter()
        .filter(|(has, _)| *has)
        .map(|(_, text)| Warning::new(Topic::PartLeftOut, text))
        .collect()
}

/// How many pictures a multi-picture index lists after the first, not counting previews.
fn further_pictures(index: &[u8]) -> Option<usize> {
    const ENTRIES: u16 = 0xb002;
    const PREVIEW: usize = 1;
    let structure = TiffStructure::new(index).ok()?;
    let entries = structure.directory(structure.first).ok()?.bytes(ENTRIES).ok()??;
    let class = |entry: &[u8]| structure.order.number(&entry[..4]) >> 16 & 0xff;
    Some(entries.chunks_exact(16).skip(1).filter(|entry| class(entry) != PREVIEW).count())
}

/// The start of a file, up to its tables.
pub fn head(mut metadata: Metadata, size: Size, has_inks: bool) -> Result<Vec<u8>> {
    // A slide's resolution is too high for JFIF, which has no inks either. That leaves it to EXIF.
    let dpi = metadata.dpi.filter(|dpi| !has_inks && dpi.iter().all(|each| *each <= u16::MAX.into()));
    if dpi != metadata.dpi {
        metadata.exif.get_or_insert_with(Exif::default);
    }
    let density = dpi.unwrap_or([1.0; 2]).map(|each| (each.round() as u16).max(1).to_be_bytes());
    let jfif = [JFIF, &[1, 2, u8::from(dpi.is_some())], density.as_flattened(), &[0, 0]];
    let mut segments = Vec::from_iter((!has_inks).then(|| Segment::new(marker::APP0, &jfif)));
    if let Some(mut exif) = metadata.exif {
        exif.complete_for_jpeg(size);
        segments.push(Segment::new(marker::APP1, &[EXIF, &exif.to_block(metadata.dpi)]));
    }
    if let Some((packet, extension)) = metadata.xmp.as_ref().and_then(|xmp| xmp.split(PACKET_ROOM)) {
        segments.push(Segment::new(marker::APP1, &[XMP, packet.as_bytes()]));
        segments.extend(extension.iter().flat_map(extension_segments));
    }
    let parts = metadata.icc.as_deref().unwrap_or_default().chunks(ROOM - ICC.len() - 2);
    let count = u8::try_from(parts.len())
        .map_err(|_| Error::new(Kind::TooLarge, "the colour profile is past JPEG's limit of 16 MB"))?;
    segments.extend(
        parts.zip(1..=count).map(|(part, number)| Segment::new(marker::APP2, &[ICC, &[number, count], part])),
    );
    let resources = photoshop::pack(metadata.iptc.as_deref(), &metadata.paths);
    segments.extend(
        resources.chunks(ROOM - PHOTOSHOP.len()).map(|part| Segment::new(marker::APP13, &[PHOTOSHOP, part])),
    );
    let comments = metadata.comments.iter().flat_map(|comment| comment.chunks(ROOM));
    segments.extend(comments.map(|part| Segment::new(marker::COM, &[part])));
    segments.extend(has_inks.then(|| Segment::new(marker::APP14, &[b"Adobe\0\x64\0\0\0\0\0"])));
    let mut head = vec![0xff, marker::SOI];
    for segment in &segments {
        segment.write(&mut head);
    }
    if head.len() + 256 * segments.len() > MOST_HEADER_BYTES - ROOM {
        return Err(Error::new(Kind::TooLarge, "its metadata is past the limit of 64 MiB for JPEG"));
    }
    Ok(head)
}

fn extension_segments(Extension { digest, text }: &Extension) -> impl Iterator<Item = Segment> {
    const PART: usize = ROOM - EXTENDED_XMP.len() - PART_HEAD;
    text.as_bytes().chunks(PART).enumerate().map(|(index, part)| {
        let mut numbers = [0; 8];
        ByteOrder::Big.store(text.len(), &mut numbers[..4]);
        ByteOrder::Big.store(index * PART, &mut numbers[4..]);
        Segment::new(marker::APP1, &[EXTENDED_XMP, digest.as_bytes(), &numbers, part])
    })
}
