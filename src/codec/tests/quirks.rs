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
    assert_eq!(samples(&file), [0, 0, 0, 0, 7, 255, 7, 255]);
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

/// The samples, and whether decoding them gave a warning.
fn samples_and_doubt(file: &[u8]) -> (Vec<u8>, bool) {
    let picture = open(&Folder::new().put("in", file), None).unwrap();
    let pixels = decode(&picture, &Default::default()).unwrap();
    (pixels.bytes.to_vec(), !picture.decoding_warnings().is_empty())
}

#[test]
fn spare_bytes_before_restart_markers_are_skipped() {
    for options in ["-restart 1", "-restart 7B -sample 1x1"] {
        let (file, scans) = jpeg(options);
        for (spare, is_in_doubt) in
            [(vec![0; 12], false), (vec![0; 70_000], false), (b"stray bytes".to_vec(), true)]
        {
            let mut padded = Vec::new();
            for (index, &byte) in file.iter().enumerate() {
                if index > scans[0] && matches!(file[index..], [0xff, 0xd0..=0xd7, ..]) {
                    padded.extend(&spare);
                }
                padded.push(byte);
            }
            assert!(samples_and_doubt(&padded) == (samples(&file), is_in_doubt), "{options}");
        }
    }
}

#[test]
fn a_jpeg_that_has_lost_a_restart_marker_is_an_error() {
    let (mut file, _) = jpeg("-restart 1");
    let marker = file.windows(2).rposition(|pair| pair == [0xff, 0xd3]).unwrap();
    file.drain(marker..marker + 2);
    assert_eq!(refusal(&file), Kind::Damaged);
}

/// A fax 8 pixels wide, from its codes as ones and zeros.
fn fax(compression: u16, height: u16, codes: &str) -> Vec<u8> {
    let bits: Vec<u8> = codes.bytes().filter(u8::is_ascii_digit).map(|digit| digit - b'0').collect();
    let byte = |bits: &[u8]| bits.iter().zip((0..8).rev()).map(|(bit, shift)| bit << shift).sum::<u8>();
    let strip: Vec<u8> = bits.chunks(8).map(byte).collect();
    let tags: [(u16, &[u16]); 5] = [
        (tag::PHOTOMETRIC, &[0]),
        (tag::WIDTH, &[8]),
        (tag::HEIGHT, &[height]),
        (tag::BITS_PER_SAMPLE, &[1]),
        (tag::COMPRESSION, &[compression]),
    ];
    tiff(&tags, &strip)
}

/// Rows of pixels, with `#` for black.
fn page(rows: &str) -> Vec<u8> {
    rows.split_whitespace().flat_map(str::bytes).map(|pixel| if pixel == b'#' { 0 } else { 255 }).collect()
}

#[test]
fn a_group_4_row_may_refer_to_a_run_of_no_length() {
    // White 2, black 0, white 3, black 3. The next row turns black below the run of no length.
    let file = fax(4, 2, "001 0111 0000110111  001 1000 10   1 1   000000000001 000000000001");
    assert_eq!(samples_and_doubt(&file), (page(".....### ..######"), false));
    let folder = Folder::new();
    folder.put("in.tif", &file);
    folder.run("tiffcp -c none in.tif plain.tif");
    assert_eq!(*read(&folder.path("plain.tif")).unwrap().bytes, *samples(&file));
}

#[test]
fn a_fax_may_have_a_few_short_or_missing_rows_but_not_many() {
    const END: &str = "000000000001";
    // White 5 and black 3; white 2 and black 2; nothing.
    let rows = format!("{END} 1100 10 {END} 0111 11 {END} {END} 1100 10");
    assert_eq!(samples_and_doubt(&fax(3, 4, &rows)), (page(".....### ..##.... ........ .....###"), true));
    let ended = format!("001 1100 10 1 1 {END} {END}");
    assert_eq!(samples_and_doubt(&fax(4, 3, &ended)), (page(".....### .....### ........"), true));
    assert_eq!(refusal(&fax(4, 30, &ended)), Kind::Truncated);
    assert_eq!(refusal(&fax(3, 30, &rows)), Kind::Truncated);
    assert_eq!(refusal(&fax(4, 3, &format!("001 1100 10 0000001 {}", "1".repeat(80)))), Kind::Damaged);
}

#[test]
fn an_unmarked_fourth_channel_is_alpha_unless_a_scanner_wrote_it() {
    let rgba = [1, 2, 3, 4, 5, 6, 7, 8];
    for (software, expected) in [("Panotools", &rgba[..]), ("VueScan", &[1, 2, 3, 5, 6, 7])] {
        let folder = Folder::new();
        let path =
            folder.put("in.tif", &tiff(&[(tag::PHOTOMETRIC, &[2]), (tag::SAMPLES_PER_PIXEL, &[4])], &rgba));
        folder.run(&format!("exiftool -m -Software={software} in.tif"));
        assert_eq!(*read(&path).unwrap().bytes, *expected);
        assert_eq!(open(&path, None).unwrap().warnings.len(), 1);
    }
}

#[test]
fn a_16_bit_tga_is_read_whatever_it_says_of_alpha() {
    let tga = |kind, alpha_bits: u8, pixels: [u16; 2]| {
        let header = [0, 0, kind, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 1, 0, 16, 0x20 | alpha_bits];
        [&header[..], pixels.map(u16::to_le_bytes).as_flattened()].concat()
    };
    for alpha_bits in [0, 1, 8] {
        assert_eq!(samples(&tga(2, alpha_bits, [0x7c00, 0x0210])), [255, 0, 0, 0, 132, 132]);
    }
    assert_eq!(samples(&tga(2, 1, [0xfc00, 0x0210])), [255, 0, 0, 255, 0, 132, 132, 0]);
    assert_eq!(samples(&tga(3, 0, [0x0201, 0x0403])), [1, 2, 3, 4]);
}

#[test]
fn a_bitmap_reads_the_same_without_its_file_header() {
    let pixels: Vec<u8> = (100..124).collect();
    let saved = Folder::new();
    let with_alpha =
        saved.save("a.bmp", &waves(5, 4, Layout::new(crate::raster::Depth::U8, 4)), &WriteOptions::default());
    for file in [
        bmp(24, 0, &[], &pixels),
        bmp(1, 0, &[0x0a0b0c, 0x141516], &pixels[..8]),
        bmp(16, 3, &[0xf800, 0x7e0, 0x1f], &pixels[..16]),
        std::fs::read(with_alpha).unwrap(),
    ] {
        assert_eq!(samples(&file[14..]), samples(&file));
        assert_eq!(refusal(&file[14..file.len() - 6]), Kind::Truncated);
    }
}

/// The fixture is plain blue, 600 by 400 pixels, after a red preview whose width is given as a ratio.
#[cfg(feature = "jxl")]
#[test]
fn a_jpeg_xl_preview_is_passed_over() {
    let bare = std::fs::read(fixture("preview.jxl")).unwrap();
    let boxed = |kind: &[u8], body: &[u8]| [&(8 + body.len() as u32).to_be_bytes(), kind, body].concat();
    let in_boxes = [
        boxed(b"JXL ", b"\r\n\x87\n"),
        boxed(b"ftyp", b"jxl \0\0\0\0jxl "),
        boxed(b"jxlp", &[&[0; 4], &bare[..5]].concat()),
        boxed(b"xml ", b"<a/>"),
        boxed(b"jxlp", &[&[0x80, 0, 0, 1], &bare[5..]].concat()),
    ]
    .concat();
    for file in [&bare, &in_boxes] {
        assert!(samples(file) == [20, 60, 220].repeat(600 * 400));
        assert_eq!(refusal(&file[..file.len() - 4]), Kind::Truncated);
    }
    assert!(open(&Folder::new().put("in", &in_boxes), None).unwrap().metadata.xmp.is_some());
}

#[cfg(feature = "jxl")]
#[test]
fn a_jpeg_xl_names_the_boxes_that_are_not_read() {
    let head = b"\0\0\0\x0cJXL \r\n\x87\n\0\0\0\x14ftypjxl \0\0\0\0jxl \0\0\0\x09jumb!\0\0\0\0jxlc";
    let file = [&head[..], &std::fs::read(fixture("ramps.jxl")).unwrap()].concat();
    let mut expected = crate::codec::metadata::LeftOut::default();
    expected.note("box jumb");
    assert_eq!(open(&Folder::new().put("in", &file), None).unwrap().metadata.left_out, expected);
}
