//! Files that bend their specification, or that would cost far more than their length.

use super::built::{GIF, bmp, png, psd, tiff};
use super::support::*;
use crate::base::error::Kind;
use crate::base::warning::Topic;
use crate::codec::io::bytes::ByteOrder;
use crate::codec::metadata::ifd::{Directory, Packer, TagValue, tag};
use crate::codec::{Metadata, WriteOptions, open};
use crate::raster::Layout;

fn samples(file: &[u8]) -> Vec<u8> {
    read(&Folder::new().put("in", file)).unwrap().bytes.to_vec()
}

fn warnings(file: &[u8]) -> Vec<Topic> {
    open(&Folder::new().put("in", file), None).unwrap().warnings.iter().map(|warning| warning.topic).collect()
}

fn refusal(file: &[u8]) -> Kind {
    read(&Folder::new().put("in", file)).unwrap_err().kind
}

fn grey_png(chunks: &[(&[u8; 4], &[u8])]) -> Vec<u8> {
    png([1, 1], [8, 0, 0, 0, 0], chunks, &[0; 2])
}

/// A JPEG that `cjpeg` makes, and where each of its scans starts.
fn jpeg(options: &str) -> (Vec<u8>, Vec<usize>) {
    let folder = Folder::new();
    folder.save("in.ppm", &waves(200, 160, Layout::RGB8), &WriteOptions::default());
    folder.put("apart", b"0; 1; 2;");
    folder.run(&format!("cjpeg {options} -outfile made.jpg in.ppm"));
    let file = std::fs::read(folder.path("made.jpg")).unwrap();
    let scans = memchr::memmem::find_iter(&file, &[0xff, 0xda]).collect();
    (file, scans)
}

fn ended_at(jpeg: &[u8], length: usize) -> Vec<u8> {
    [&jpeg[..length], &[0xff, 0xd9]].concat()
}

#[test]
fn a_jpeg_of_several_scans_that_ends_inside_one_is_an_error() {
    for options in ["-progressive", "-progressive -restart 1", "-scans apart"] {
        let (file, scans) = jpeg(&format!("-quality 98 {options}"));
        assert_eq!((samples(&file).len(), warnings(&file)), (200 * 160 * 3, Vec::new()), "{options}");
        for middle in [(scans[0] + scans[1]) / 2, (scans[scans.len() - 1] + file.len()) / 2] {
            assert_eq!(refusal(&ended_at(&file, middle)), Kind::Damaged, "{options} at {middle}");
        }
    }
}

#[test]
fn a_progressive_jpeg_that_ends_at_a_restart_marker_is_an_error() {
    for options in ["-sample 2x2", "-sample 1x1 -arithmetic", "-grayscale"] {
        let (file, _) = jpeg(&format!("-progressive -restart 3B {options}"));
        assert_eq!(warnings(&file), [], "{options}");
        samples(&file);
        let last = file.windows(2).rposition(|pair| matches!(pair, [0xff, 0xd0..=0xd7])).unwrap();
        assert_eq!(refusal(&ended_at(&file, last)), Kind::Damaged, "{options}");
    }
}

#[test]
fn a_jpeg_that_lacks_scans_is_a_warning_and_one_that_lacks_a_colour_an_error() {
    let (file, scans) = jpeg("-progressive");
    assert_eq!(warnings(&ended_at(&file, scans[4])), [Topic::Damage]);
    let (file, scans) = jpeg("-scans apart");
    assert_eq!(refusal(&ended_at(&file, scans[2])), Kind::Damaged);
}

#[test]
fn an_ordinary_jpeg_in_a_tiff_that_calls_it_rgb_keeps_its_colours() {
    let (file, _) = jpeg("-sample 1x1");
    let tags: [(u16, &[u16]); 5] = [
        (tag::WIDTH, &[200]),
        (tag::HEIGHT, &[160]),
        (tag::SAMPLES_PER_PIXEL, &[3]),
        (tag::COMPRESSION, &[7]),
        (tag::PHOTOMETRIC, &[2]),
    ];
    assert!(samples(&tiff(&tags, &file)) == samples(&file));
}

#[test]
fn a_strip_of_no_length_is_not_read_from_its_neighbour() {
    let tags: [(u16, &[u16]); 5] = [
        (tag::HEIGHT, &[2]),
        (tag::ROWS_PER_STRIP, &[1]),
        (tag::COMPRESSION, &[32773]),
        (tag::STRIP_OFFSETS, &[8, 8]),
        (tag::STRIP_BYTE_COUNTS, &[0, 2]),
    ];
    let file = tiff(&tags, &[255, 7]);
    assert_eq!(samples(&file), [0, 0, 7, 7]);
    assert_eq!(warnings(&file), [Topic::Damage]);
}

#[test]
fn tiffs_that_would_cost_far_more_than_their_length_are_refused() {
    let wide: [(u16, &[u16]); 2] = [(tag::TILE_WIDTH, &[60_000]), (tag::TILE_HEIGHT, &[16])];
    assert_eq!(refusal(&tiff(&wide, &[0; 2])), Kind::Damaged);

    let tables = [0xff, 0xdb, 0, 2].repeat(2000).into_iter().chain([0xff, 0xd9]).collect::<Vec<u8>>();
    let tables: Vec<u16> = tables.as_chunks().0.iter().map(|pair| u16::from_be_bytes(*pair)).collect();
    assert_eq!(
        refusal(&tiff(&[(tag::COMPRESSION, &[7]), (tag::JPEG_TABLES, &tables)], &[0; 2])),
        Kind::Damaged
    );

    // 5,000 tiles side by side, each of 16 by 2,000,000 pixels, all from the same bytes.
    let mut tags = Directory::default();
    for (tag, number) in [
        (tag::WIDTH, 80_000),
        (tag::HEIGHT, 1),
        (tag::TILE_WIDTH, 16),
        (tag::TILE_HEIGHT, 2_000_000),
        (tag::COMPRESSION, 32773),
    ] {
        tags.set(tag, TagValue::long(number));
    }
    tags.set(tag::TILE_OFFSETS, TagValue::longs(&[8; 5000]));
    let mut packer = Packer::new(ByteOrder::Big, false, 10);
    let first = packer.push(&tags);
    assert_eq!(
        refusal(&[packer.header(first), vec![255, 0], packer.into_bytes()].concat()),
        Kind::Unsupported
    );
}

#[test]
fn directories_that_overlap_end_the_list_of_pages() {
    // IfdEntry `n` ends with the count of the directory after it, and the later ones start with links.
    const COUNT: usize = 300;
    let mut file = tiff(&[], &[0; 2]);
    let start = file.len();
    let link = file.len() - 4;
    file[link..].copy_from_slice(&(start as u32 + 12).to_be_bytes());
    for index in 0..=2 * COUNT {
        let head = if index <= COUNT { 0x0100_0003 } else { start + 12 * (index - COUNT + 1) };
        let words = [head, 1, 1 << 16 | COUNT].map(|word| (word as u32).to_be_bytes());
        file.extend([&[0; 2][..usize::from(index == 0) * 2], words.as_flattened()].concat());
    }
    let picture = open(&Folder::new().put("in", &file), Some(1)).unwrap();
    assert_eq!(picture.pages, 3);
    assert_eq!(picture.warnings[0].topic, Topic::Damage);
}

#[test]
fn a_composite_too_dark_to_be_blended_with_white_is_taken_as_it_is() {
    assert_eq!(samples(&psd(false, (1, 2), -1, &[0, 0, 221, 9, 51, 128])), [221, 51, 9, 128]);
}

#[test]
fn a_png_says_what_it_cannot_use() {
    assert_eq!(refusal(&grey_png(&[(b"CgBI", &[0; 4])])), Kind::Unsupported);
    assert_eq!(warnings(&grey_png(&[(b"iCCP", b"name\0\0not deflated")])), [Topic::Damage]);
    assert_eq!(warnings(&grey_png(&[(b"cICP", &[9, 16, 0, 1])])), [Topic::Profile]);
    assert_eq!(warnings(&grey_png(&[(b"cICP", &[1, 13, 0, 0])])), [Topic::Profile]);
    assert_eq!(warnings(&grey_png(&[(b"prIv", &[1])])), []);
}

#[test]
fn a_pngs_profile_may_come_from_text_or_from_primaries_alone() {
    let profile = |name: &[u8; 4], body: &[u8]| {
        let file = png([1, 1], [8, 2, 0, 0, 0], &[(name, body)], &[0; 4]);
        open(&Folder::new().put("in", &file), None).unwrap().metadata.icc
    };
    let icc = moxcms::ColorProfile::new_adobe_rgb().encode().unwrap();
    let mut text = format!("Raw profile type icc\0\nicc\n{}\n", icc.len());
    text.extend(icc.iter().map(|byte| format!("{byte:02x}")));
    assert!(profile(b"tEXt", text.as_bytes()) == Some(icc));
    let wide = [31270u32, 32900, 64000, 33000, 21000, 71000, 15000, 6000].map(u32::to_be_bytes);
    assert!(profile(b"cHRM", wide.as_flattened()).is_some());
}

#[test]
fn an_alpha_mask_outside_the_pixel_is_ignored() {
    let file = bmp(16, 6, &[0xf800, 0x7e0, 0x1f, 0xff00_0000], &[0x1f, 0].repeat(8));
    assert_eq!(samples(&file), [0, 0, 255].repeat(6));
}

#[test]
fn a_netpbm_header_may_end_as_windows_text() {
    assert_eq!(samples(b"P5\r\n2 1\r\n255\r\n\x01\x02"), [1, 2]);
    assert_eq!(samples(b"P5\r2 1\r255\r\n\x01"), [10, 1]);
}

#[test]
fn further_frames_are_a_warning() {
    let head = &GIF[..19];
    let frame = &GIF[19..GIF.len() - 1];
    assert_eq!(warnings(&[head, frame, frame, b";"].concat()), [Topic::PartLeftOut]);
    assert_eq!(warnings(&[head, b"!\xff\x0bNETSCAPE2.0\x03\x01\0\0\0", frame, b";"].concat()), []);
    assert_eq!(warnings(&b"P5 1 1 255 a".repeat(2)), [Topic::PartLeftOut]);
}

#[test]
fn a_unicode_comment_follows_the_byte_order_of_a_tiff() {
    let mut main = Directory::default();
    let mut photo = Directory::default();
    photo.set(tag::USER_COMMENT, TagValue::opaque(b"UNICODE\0\0h\0i"));
    main.children.insert(tag::EXIF, photo);
    let mut packer = Packer::new(ByteOrder::Big, false, 8);
    let first = packer.push(&main);
    let mut metadata = Metadata::default();
    metadata.set_exif(&[packer.header(first), packer.into_bytes()].concat());
    let tags = metadata.exif.unwrap().to_directory();
    let comment = &tags.children[&tag::EXIF].values[&tag::USER_COMMENT].bytes;
    assert_eq!(&comment[8..], [104u16, 105].map(u16::to_ne_bytes).as_flattened());
}
