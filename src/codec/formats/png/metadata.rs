//! Metadata in PNG chunks, including the hexadecimal "raw profiles" of ImageMagick and ExifTool.

use std::io::Read;

use encoding_rs::mem::{decode_latin1, encode_latin1_lossy, is_str_latin1};

use super::chunk::{self, Chunks};
use crate::base::warning::{Topic, Warning};
use crate::codec::compress::deflate::zlib;
use crate::codec::compress::inflate::Inflater;
use crate::codec::io::bytes::ByteOrder;
use crate::codec::metadata::{Metadata, NamedText, photoshop, profile};

const XMP: &[u8] = b"XML:com.adobe.xmp";
const COMMENT: &str = "Comment";
const RAW_PROFILE: &[u8] = b"Raw profile type ";

/// The metadata, and warnings about it.
pub fn read(chunks: &Chunks, colours: usize) -> (Metadata, Vec<Warning>) {
    let mut metadata = Metadata { left_out: chunks.unread.clone(), ..Metadata::default() };
    // One allowance for all that is inflated, since a few bytes can stand for many.
    let mut room = 64 << 20;
    let embedded = chunks.get(b"iCCP").and_then(|body| inflate(split_at_nul(body)?.1.get(1..)?, &mut room));
    let mut lost = chunks.skipped || chunks.get(b"iCCP").is_some() && embedded.is_none();
    metadata.icc = embedded;
    if let Some([counts @ .., 1]) = chunks.get(b"pHYs").filter(|body| body.len() == 9) {
        metadata.set_per_metre([&counts[..4], &counts[4..]].map(|count| ByteOrder::Big.number(count)));
    }
    for (name, body) in chunks.known.iter().filter(|(name, _)| matches!(name, b"tEXt" | b"zTXt" | b"iTXt")) {
        match TextChunk::parse(name, body, &mut room) {
            Some(chunk) => chunk.add_to(&mut metadata),
            None => lost = true,
        }
    }
    if let Some(block) = chunks.get(b"eXIf") {
        metadata.set_exif(block);
    }
    // ImageMagick repeats each EXIF tag as text, which would go stale.
    let count = metadata.texts.len();
    metadata.texts.retain(|text| !text.keyword.starts_with("exif:"));
    if metadata.texts.len() < count && metadata.exif.is_none() {
        metadata.left_out.note("EXIF written as text");
    }
    metadata.icc = match chunks.get(b"cICP") {
        Some(&[primaries, transfer, ..]) => {
            profile::beside_code_points(metadata.icc, primaries, transfer, colours)
        }
        _ => metadata.icc.or_else(|| implied_profile(chunks, colours)),
    };
    let mut warnings = Vec::new();
    if lost {
        warnings.push(Warning::new(Topic::Damage, "some of its metadata is damaged, and is dropped"));
    }
    if let Some(&[_, _, _, 0]) = chunks.get(b"cICP") {
        warnings.push(Warning::new(Topic::Profile, "its video levels are kept, so its black is grey"));
    }
    (metadata, warnings)
}

/// A profile for a file that states a gamma and primaries, unless they amount to sRGB.
fn implied_profile(chunks: &Chunks, colours: usize) -> Option<Vec<u8>> {
    if chunks.get(b"sRGB").is_some() {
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

struct TextChunk<'a> {
    keyword: &'a [u8],
    /// The language and the keyword in it. A chunk that has them is in UTF-8, and any other in Latin-1.
    translation: Option<[&'a [u8]; 2]>,
    text: Vec<u8>,
}

impl<'a> TextChunk<'a> {
    fn parse(name: &[u8; 4], body: &'a [u8], room: &mut usize) -> Option<Self> {
        let (keyword, rest) = split_at_nul(body).filter(|(keyword, _)| (1..80).contains(&keyword.len()))?;
        let (compressed, translation, text) = match name {
            b"tEXt" => (false, None, rest),
            b"zTXt" => (true, None, rest.get(1..)?),
            _ => {
                let (language, after) = split_at_nul(rest.get(2..)?)?;
                let (translated, text) = split_at_nul(after)?;
                (rest[0] == 1, Some([language, translated]), text)
            }
        };
        Some(Self {
            keyword,
            translation,
            text: if compressed { inflate(text, room)? } else { text.to_vec() },
        })
    }

    fn add_to(self, metadata: &mut Metadata) {
        match self.keyword.strip_prefix(RAW_PROFILE) {
            Some(b"xmp") => metadata.set_xmp(&from_hex(&self.text)),
            Some(b"exif" | b"APP1") => metadata.set_exif(&from_hex(&self.text)),
            Some(b"icc" | b"icm") => _ = metadata.icc.get_or_insert_with(|| from_hex(&self.text)),
            Some(b"iptc" | b"8bim") => metadata.set_photoshop(&from_hex(&self.text)),
            Some(kind) => metadata.left_out.note(format!("raw profile {}", decode_latin1(kind))),
            None if self.keyword == XMP => metadata.set_xmp(&self.text),
            None => {
                let decode = if self.translation.is_some() { String::from_utf8_lossy } else { decode_latin1 };
                let text = NamedText {
                    keyword: decode_latin1(self.keyword).into(),
                    text: decode(&self.text).into(),
                    translation: self.translation.unwrap_or_default().map(|each| decode(each).into()),
                };
                if text.keyword.eq_ignore_ascii_case(COMMENT) && text.translation[0].is_empty() {
                    metadata.add_comment(text.text.as_bytes());
                } else {
                    metadata.texts.push(text);
                }
            }
        }
    }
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
    write_raw_profile("iptc", &photoshop::pack(metadata.iptc.as_deref(), &[]), out);
    write_raw_profile("8bim", &photoshop::pack(None, &metadata.paths), out);
    for NamedText { keyword, text, translation } in &metadata.texts {
        write_text(keyword, text.as_bytes(), translation, out);
    }
    for comment in &metadata.comments {
        write_text(COMMENT, comment, &Default::default(), out);
    }
}

/// Text goes in a `tEXt` chunk if Latin-1 holds it, as more programs read those. So do bytes that are not UTF-8.
fn write_text(keyword: &str, text: &[u8], [language, translated]: &[String; 2], out: &mut Vec<u8>) {
    let keyword = encode_latin1_lossy(keyword);
    let text: Vec<u8> = text.iter().map(|&byte| if byte == 0 { b' ' } else { byte }).collect();
    match str::from_utf8(&text) {
        Err(_) => chunk::write(b"tEXt", &[&keyword, &[0], &text], out),
        Ok(text) if is_str_latin1(text) && language.is_empty() && translated.is_empty() => {
            chunk::write(b"tEXt", &[&keyword, &[0], &encode_latin1_lossy(text)], out);
        }
        Ok(_) => {
            let parts = [&*keyword, &[0; 3], language.as_bytes(), &[0], translated.as_bytes(), &[0], &text];
            chunk::write(b"iTXt", &parts, out);
        }
    }
}

fn write_raw_profile(kind: &str, bytes: &[u8], out: &mut Vec<u8>) {
    if bytes.is_empty() {
        return;
    }
    let mut text = format!("{kind}\0\n{kind}\n{:8}\n", bytes.len());
    for line in bytes.chunks(36) {
        text.extend(line.iter().map(|byte| format!("{byte:02x}")));
        text.push('\n');
    }
    chunk::write(b"tEXt", &[RAW_PROFILE, text.as_bytes()], out);
}
