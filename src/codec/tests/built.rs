//! Rarer kinds of file, put together byte by byte from their specifications.

use super::support::*;
use crate::base::error::Kind;
use crate::codec::compress::deflate::zlib;
use crate::codec::io::bytes::ByteOrder;
use crate::codec::metadata::ifd::{Directory, Packer, TagValue, tag};
use crate::codec::{is_picture, open};
use crate::raster::{Depth, Layout};
use crate::system::Workspace;

/// A file, and the samples that it must decode to.
pub struct BuiltFile {
    pub name: &'static str,
    pub file: Vec<u8>,
    pub expected: Vec<u8>,
}

fn case(name: &'static str, file: Vec<u8>, expected: &[u8]) -> BuiltFile {
    BuiltFile { name, file, expected: expected.to_vec() }
}

/// A TIFF two pixels wide, of one strip, with 8-bit samples unless `tags` say otherwise.
pub fn tiff(tags: &[(u16, &[u16])], strip: &[u8]) -> Vec<u8> {
    let mut directory = Directory::default();
    let length = strip.len() as u16;
    let usual = [
        (tag::WIDTH, 2),
        (tag::HEIGHT, 1),
        (tag::BITS_PER_SAMPLE, 8),
        (tag::STRIP_OFFSETS, 8),
        (tag::STRIP_BYTE_COUNTS, length),
    ];
    for (tag, number) in usual {
        directory.set_short(tag, number);
    }
    for (tag, numbers) in tags {
        directory.set(*tag, TagValue::shorts(numbers));
    }
    let mut packer = Packer::new(ByteOrder::Big, false, 8 + strip.len());
    let first = packer.push(&directory);
    [packer.header(first), strip.to_vec(), packer.into_bytes()].concat()
}

fn tiffs() -> Vec<BuiltFile> {
    use tag::{
        BITS_PER_SAMPLE as BITS, EXTRA_SAMPLES as EXTRA, PHOTOMETRIC as KIND, SAMPLES_PER_PIXEL as SAMPLES,
    };
    let map: &[u16] = &[0, 65535, 257, 0, 0, 514];
    vec![
        case("white is zero", tiff(&[(KIND, &[0]), (BITS, &[4])], &[0x1f]), &[238, 0]),
        case(
            "palette",
            tiff(&[(KIND, &[3]), (BITS, &[1]), (tag::COLOUR_MAP, map)], &[0x40]),
            &[0, 1, 0, 255, 0, 2],
        ),
        case(
            "CMYK",
            tiff(&[(KIND, &[5]), (SAMPLES, &[4])], &[255, 0, 0, 0, 0, 0, 0, 51]),
            &[0, 255, 255, 204, 204, 204],
        ),
        case(
            "Lab",
            tiff(&[(KIND, &[8]), (SAMPLES, &[3])], &[255, 0, 0, 128, 236, 30]),
            &[255, 255, 255, 98, 128, 66],
        ),
        case(
            "subsampled",
            tiff(&[(KIND, &[6]), (SAMPLES, &[3]), (tag::YCBCR_SUBSAMPLING, &[2, 1])], &[50, 100, 128, 178]),
            &[120, 14, 50, 170, 64, 100],
        ),
        case(
            "associated alpha",
            tiff(&[(KIND, &[1]), (SAMPLES, &[2]), (EXTRA, &[1])], &[17, 51, 0, 0]),
            &[85, 51, 0, 0],
        ),
        case(
            "infrared, then alpha",
            tiff(&[(KIND, &[1]), (SAMPLES, &[3]), (EXTRA, &[0, 2])], &[1, 2, 3, 4, 5, 6]),
            &[1, 3, 4, 6],
        ),
        case("unmarked extra channel", tiff(&[(KIND, &[1]), (SAMPLES, &[2])], &[1, 2, 3, 4]), &[1, 3]),
        case("wrong byte count", tiff(&[(tag::STRIP_BYTE_COUNTS, &[1])], &[1, 2]), &[1, 2]),
    ]
}

/// A bitmap of 3 by 2 pixels. `table` is its palette or its masks.
pub fn bmp(bits: u32, method: u32, table: &[u32], pixels: &[u8]) -> Vec<u8> {
    let header = [0, 0, 54 + 4 * table.len() as u32, 40, 3, 2, 1 | bits << 16, method, 0, 0, 0, 0, 0];
    let words = header.iter().chain(table).flat_map(|word| word.to_le_bytes());
    b"BM".iter().copied().chain(words).chain(pixels.iter().copied()).collect()
}

/// A document of 2 by 1 pixels. `layers` is its count of layers, with the sign that marks transparency.
pub fn psd(big: bool, (mode, channels): (u8, u8), layers: i16, composite: &[u8]) -> Vec<u8> {
    let length = |bytes: usize| bytes.to_be_bytes()[if big { 0 } else { 4 }..].to_vec();
    let list = [length(2), layers.to_be_bytes().to_vec()].concat();
    let header = [0, 1 + u8::from(big), 0, 0, 0, 0, 0, 0, 0, channels, 0, 0, 0, 1, 0, 0, 0, 2, 0, 8, 0, mode];
    [b"8BPS", &header[..], &[0; 8], &length(list.len()), &list, composite].concat()
}

pub fn png(size: [u32; 2], form: [u8; 5], chunks: &[(&[u8; 4], &[u8])], rows: &[u8]) -> Vec<u8> {
    let header = [size.map(u32::to_be_bytes).as_flattened(), &form].concat();
    let packed = zlib(rows);
    let mut file = b"\x89PNG\r\n\x1a\n".to_vec();
    for (name, body) in [&[(b"IHDR", &header[..])], chunks, &[(b"IDAT", &packed), (b"IEND", &[])]].concat() {
        let checked = [name, body].concat();
        file.extend(
            [&(body.len() as u32).to_be_bytes(), &checked[..], &crc32fast::hash(&checked).to_be_bytes()]
                .concat(),
        );
    }
    file
}

pub const GIF: &[u8] =
    b"GIF89a\x02\0\x01\0\x80\0\0\x01\x02\x03\x04\x05\x06,\0\0\0\0\x02\0\x01\0\0\x02\x02\x44\x0a\0;";

pub fn cases() -> Vec<BuiltFile> {
    let greys = [0, 0x0a0a0a, 0x141414];
    let mut cases = vec![
        case(
            "RLE8",
            bmp(8, 1, &greys, &[0, 3, 1, 2, 1, 0, 0, 0, 0, 2, 1, 0, 2, 2, 0, 1]),
            &[0, 20, 20, 10, 20, 10],
        ),
        case("RLE4", bmp(4, 2, &greys, &[3, 0x12, 0, 0, 3, 0x20, 0, 1]), &[20, 0, 20, 10, 20, 10]),
        case("1-bit BMP", bmp(1, 0, &greys[1..], &[0xa0, 0, 0, 0, 0x40, 0, 0, 0]), &[10, 20, 10, 20, 10, 20]),
        case("5-6-5", bmp(16, 3, &[0xf800, 0x7e0, 0x1f], &[0x1f, 0x04].repeat(8)), &[0, 130, 255].repeat(6)),
        case("plain PBM", b"P1 # note\n3 1\n10 1".to_vec(), &[0, 255, 0]),
        case("plain PGM", b"P2\n2 1 # note\n10\n2 10\n".to_vec(), &[51, 255]),
        case("PGM to 10", b"P5 2 1 10 \x02\x0a".to_vec(), &[51, 255]),
        case("PSD with a selection", psd(false, (1, 2), 1, &[0, 0, 1, 2, 3, 4]), &[1, 2]),
        case("PSD on white", psd(false, (1, 2), -1, &[0, 0, 221, 9, 51, 255]), &[85, 51, 9, 255]),
        case("packed PSB", psd(true, (1, 1), 0, &[0, 1, 0, 0, 0, 2, 255, 7]), &[7, 7]),
        case(
            "CMYK PSD",
            psd(false, (4, 4), 0, &[0, 0, 0, 255, 255, 255, 255, 255, 255, 0]),
            &[0, 255, 255, 0, 0, 0],
        ),
        case(
            "PNG key",
            png([2, 1], [2, 0, 0, 0, 0], &[(b"tRNS", &[0, 2])], &[0, 0b0110_0000]),
            &[85, 255, 170, 0],
        ),
        case(
            "PNG palette",
            png([2, 1], [8, 3, 0, 0, 0], &[(b"PLTE", &[1, 2, 3, 4, 5, 6]), (b"tRNS", &[7])], &[0, 1, 0]),
            &[4, 5, 6, 255, 1, 2, 3, 7],
        ),
        case("GIF", GIF.to_vec(), &[1, 2, 3, 4, 5, 6]),
    ];
    cases.extend(tiffs());
    cases
}

#[test]
fn each_decodes_to_what_its_specification_says() {
    let folder = Folder::new();
    for BuiltFile { name, file, expected } in cases() {
        let pixels = read(&folder.put("case", &file)).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_eq!(*pixels.bytes, expected, "{name}");
    }
}

pub fn interlaced_png(width: usize, height: usize, samples: &[u8]) -> Vec<u8> {
    let mut rows = Vec::new();
    for [left, top, across, down] in
        [[0, 0, 8, 8], [4, 0, 8, 8], [0, 4, 4, 8], [2, 0, 4, 4], [0, 2, 2, 4], [1, 0, 2, 2], [0, 1, 1, 2]]
    {
        for y in (top..height).step_by(down).filter(|_| left < width) {
            rows.push(0);
            rows.extend((left..width).step_by(across).map(|x| samples[y * width + x]));
        }
    }
    png([width as u32, height as u32], [8, 0, 0, 0, 1], &[], &rows)
}

#[test]
fn an_interlaced_png_comes_out_in_order_whatever_the_budget() {
    let folder = Folder::new();
    let workspace = Workspace { memory: 0, scratch: folder.path("scratch"), ..Workspace::default() };
    for (width, height) in [(1, 1), (1, 9), (9, 1), (5, 3), (701, 503)] {
        let pixels = waves(width, height, Layout::new(Depth::U8, 1));
        let picture =
            open(&folder.put("in.png", &interlaced_png(width, height, &pixels.bytes)), None).unwrap();
        assert!(*decode(&picture, &workspace).unwrap().bytes == *pixels.bytes, "{width} by {height}");
    }
}

#[test]
fn a_pngs_gamma_becomes_a_profile_unless_it_is_the_usual_one() {
    let folder = Folder::new();
    let profile = |gamma: u32| {
        let file = png([1, 1], [8, 2, 0, 0, 0], &[(b"gAMA", &gamma.to_be_bytes())], &[0; 4]);
        open(&folder.put("in.png", &file), None).unwrap().metadata.icc
    };
    assert!(profile(100_000).is_some() && profile(45_455).is_none());
}

#[test]
fn a_refusal_has_its_kind_and_its_file() {
    let folder = Folder::new();
    let huge = tiff(&[(tag::WIDTH, &[60_000]), (tag::HEIGHT, &[60_000])], &[0; 2]);
    for (name, file, kind) in [
        ("a.tif", tiff(&[(tag::DNG_VERSION, &[1])], &[0; 2]), Kind::CameraRaw),
        ("a.tif", tiff(&[(tag::PHOTOMETRIC, &[32803])], &[0; 2]), Kind::CameraRaw),
        ("a.NEF", tiff(&[], &[0; 2]), Kind::CameraRaw),
        ("a.jpg", [&b"FUJIFILMCCD-RAW 0201"[..], &[0; 200]].concat(), Kind::CameraRaw),
        ("a.tif", tiff(&[(tag::COMPRESSION, &[34661])], &[0; 2]), Kind::Unsupported),
        ("a.tif", huge, Kind::Truncated),
        ("a.png", png([900_000; 2], [8, 0, 0, 0, 0], &[], &[0; 2]), Kind::Truncated),
        ("a.ppm", b"P6 90000 90000 255 ...".to_vec(), Kind::Truncated),
        ("a.png", b"<html>Not found</html>".to_vec(), Kind::Unrecognised),
        ("a.png", Vec::new(), Kind::Unrecognised),
    ] {
        let path = folder.put(name, &file);
        assert_eq!(is_picture(&path), kind == Kind::CameraRaw, "{name}");
        let error = read(&path).err().unwrap();
        assert_eq!((error.kind, &error.file), (kind, &Some(path)), "{error}");
    }
}

#[test]
fn a_refusal_shows_the_feature_or_the_limit() {
    for (file, shown) in [
        (tiff(&[(tag::COMPRESSION, &[34661])], &[0; 2]), "JBIG"),
        (png([3_000_000, 1], [8, 0, 0, 0, 0], &[], &[0; 2]), "2,000,000"),
        (png([1, 1], [8, 0, 0, 0, 0], &[(b"CgBI", &[0; 4])], &[0; 2]), "CgBI"),
    ] {
        let message = open(&Folder::new().put("in", &file), None).err().unwrap().to_string();
        assert!(message.contains(shown), "{message}");
    }
}

#[test]
fn old_style_jpeg_finds_its_headers_apart_from_its_strip() {
    let folder = Folder::new();
    let pixels = waves(40, 24, Layout::RGB8);
    let jpeg = std::fs::read(folder.save("in.jpg", &pixels, &Default::default())).unwrap();
    let coded = jpeg.windows(2).position(|pair| pair == [0xff, 0xda]).unwrap() + 14;
    let tags: [(u16, &[u16]); 7] = [
        (tag::WIDTH, &[40]),
        (tag::HEIGHT, &[24]),
        (tag::COMPRESSION, &[6]),
        (tag::PHOTOMETRIC, &[6]),
        (tag::OLD_JPEG_STREAM, &[8]),
        (tag::STRIP_OFFSETS, &[8 + coded as u16]),
        (tag::STRIP_BYTE_COUNTS, &[(jpeg.len() - coded) as u16]),
    ];
    assert_reads_as(&folder.put("in.tif", &tiff(&tags, &jpeg)), &pixels, 2.0, "old-style JPEG");
}
