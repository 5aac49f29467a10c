//! Metadata in PNG chunks, including the hexadecimal "raw profiles" of ImageMagick and ExifTool.

use std::io::Read;

use super::chunk::{self, Chunks};
use crate::base::warning::{Topic, Warning};
use crate::codec::compress::deflate::zlib;
use crate::codec::compress::inflate::Inflater;
use crate::codec::io::bytes::ByteOrder;
use crate::codec::metadata::{Metadata, photoshop, profile};

const XMP: &[u8] = b"XML:com.adobe.xmp";
const RAW_PROFILE: &[u8] = b"Raw profile type ";

/// The metadata, and warnings about it.
pub fn read(chunks: &Chunks, colours: usize) -> (Metadata, Vec<Warning>) {
    let mut metadata = Metadata::default();
    // One allowance for all that is inflated, since a few bytes can stand for many.
    let mut room = 64 << 20;
    let embedded = chunks.get(b"iCCP").and_then(|body| inflate(split_at_nul(body)?.1.get(1..)?, &mut room));
    let mut lost = chunks.skipped || chunks.get(b"iCCP").is_some() && embedded.is_none();
    metadata.icc = embedded;
    if let Some([counts @ .., 1]) = chunks.get(b"pHYs").filter(|body| body.len() == 9) {
        metadata.set_per_metre([&counts[..4], &counts[4..]].map(|count| ByteOrder::Big.number(count)));
    }
    for (name, body) in &chunks.known {
        let Some((keyword, rest)) = split_at_nul(body) else { continue };
        let kind = if keyword == XMP { Some(XMP) } else { keyword.strip_prefix(RAW_PROFILE) };
        let Some(kind) = kind else { continue };
        let Some(text) = text(name, rest, &mut room) else {
            lost = true;
            continue;
        };
        match kind {
            XMP => metadata.set_xmp(&text),
            b"xmp" => metadata.set_xmp(&from_hex(&text)),
            b"exif" | b"APP1" => metadata.set_exif(&from_hex(&text)),
            b"icc" | b"icm" if metadata.icc.is_none() => metadata.icc = Some(from_hex(&text)),
            b"iptc" | b"8bim" => metadata.iptc = photoshop::iptc(&from_hex(&text)).or(metadata.iptc),
            _ => {}
        }
    }
    if let Some(block) = chunks.get(b"eXIf") {
        metadata.set_exif(block);
    }
    metadata.icc = metadata.icc.or_else(|| implied_profile(chunks, colours));
    let mut warnings = Vec::new();
    if lost {
        warnings.push(Warning::new(Topic::Damage, "some of its metadata is damaged, and is dropped"));
    }
    if let Some(&[_, transfer, _, full_range]) = chunks.get(b"cICP") {
        warnings.extend(profile::hdr_warning(transfer));
        if full_range == 0 {
            warnings.push(Warning::new(Topic::Profile, "its video levels are kept, so its black is grey"));
        }
    }
    (metadata, warnings)
}

/// A profile for a file that states its colours by numbers, unless they amount to sRGB.
fn implied_profile(chunks: &Chunks, colours: usize) -> Option<Vec<u8>> {
    if let Some(&[primaries, transfer, ..]) = chunks.get(b"cICP") {
        return profile::from_code_points(primaries, transfer, colours);
    } else if chunks.get(b"sRGB").is_some() {
        return None;
    }
    let numbers = |name| -> Vec<f32> {
        let body = chunks.get(name).unwrap_or_default();
        body.as_chunks().0.iter().map(|each| u32::from_be_bytes(*each) as f32 / 100_000.0).collect()
    };
    profile::from_gamma(
        numbers(b"gAMA").first().map_or(2.2, |stated| 1.0 / stated),
        numbers(b"cHRM").try_into().ok(),
        colours,
    )
}

fn split_at_nul(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let at = bytes.iter().position(|&byte| byte == 0)?;
    Some((&bytes[..at], &bytes[at + 1..]))
}

/// The text of a chunk, from what follows its keyword.
fn text(name: &[u8; 4], rest: &[u8], room: &mut usize) -> Option<Vec<u8>> {
    let (compressed, text) = match name {
        b"tEXt" => (false, rest),
        b"zTXt" => (true, rest.get(1..)?),
        b"iTXt" => (*rest.first()? == 1, split_at_nul(split_at_nul(rest.get(2..)?)?.1)?.1),
        _ => return None,
    };
    if compressed { inflate(text, room) } else { Some(text.to_vec()) }
}

fn inflate(packed: &[u8], room: &mut usize) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    let outcome = Inflater::new(packed).take(*room as u64).read_to_end(&mut bytes);
    *room -= bytes.len();
    (outcome.is_ok() && *room > 0).then_some(bytes)
}

/// The text is a line with a name, one with a length, and then the digits.
fn from_hex(text: &[u8]) -> Vec<u8> {
    let lines = text.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()).skip(2);
    let digits: Vec<u32> = lines.flatten().filter_map(|&digit| char::from(digit).to_digit(16)).collect();
    digits.as_chunks().0.iter().map(|[high, low]| (high << 4 | low) as u8).collect()
}

pub fn write(metadata: &Metadata, out: &mut Vec<u8>) {
    if let Some(icc) = &metadata.icc {
        chunk::write(b"iCCP", &[b"ICC profile\0\0", &zlib(icc)], out);
    }
    if let Some(counts) = metadata.per_metre() {
        chunk::write(b"pHYs", &[counts.map(u32::to_be_bytes).as_flattened(), &[1]], out);
    }
    if let Some(exif) = &metadata.exif {
        chunk::write(b"eXIf", &[&exif.to_block(metadata.dpi)], out);
    }
    if let Some(xmp) = &metadata.xmp {
        chunk::write(b"iTXt", &[XMP, &[0; 5], xmp.bytes()], out);
    }
    if let Some(resources) = metadata.iptc.as_deref().map(photoshop::wrap_iptc) {
        let mut text = format!("iptc\0\niptc\n{:8}\n", resources.len());
        for line in resources.chunks(36) {
            text.extend(line.iter().map(|byte| format!("{byte:02x}")));
            text.push('\n');
        }
        chunk::write(b"tEXt", &[RAW_PROFILE, text.as_bytes()], out);
    }
}
