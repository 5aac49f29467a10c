//! Raw files of a known scene, from a made-up camera.

use super::support::*;
use crate::base::error::Kind;
use crate::base::geometry::{Rect, Size};
use crate::codec::camera::HEADROOM;
use crate::codec::io::bytes::ByteOrder;
use crate::codec::metadata::ifd::{Directory, Packer, TagValue, tag};
use crate::codec::open;
use crate::raster::Pixels;
use crate::testing::steps::{largest_difference, values};

const SIZE: Size = Size::new(150, 102);
const BLACK: f64 = 512.0;
const WHITE: f64 = 16000.0;
const NEUTRAL: [f64; 3] = [0.5, 1.0, 0.7];
const X_TRANS: &str = "GGRGGBGGBGGRBRGRBGGGBGGRGGRGGBRBGBRG";

/// Smooth colours, with a fine grey pattern on them.
fn scene(x: usize, y: usize, channel: usize) -> f64 {
    let (x, y) = (x as f64, y as f64);
    (0.35 + 0.15 * (x / 23.0 + y / 31.0 + 2.0 * channel as f64).sin())
        * (1.0 + 0.3 * (x * 0.7 + y * 0.3).sin())
}

/// `pattern` has a letter for each place of a square mosaic. Without one, each pixel has all three colours.
fn dng(pattern: &str, light: impl Fn(usize, usize, usize) -> f64, more: &[(u16, TagValue)]) -> Vec<u8> {
    let colours = Vec::from_iter(pattern.chars().map(|letter| "RGB".find(letter).unwrap() as u8));
    let (side, planes) = (colours.len().isqrt(), if colours.is_empty() { 3 } else { 1 });
    let mut strip = Vec::new();
    for index in 0..SIZE.area() * planes {
        let (x, y) = (index / planes % SIZE.width, index / planes / SIZE.width);
        let colour = if planes == 3 { index % 3 } else { colours[y % side * side + x % side].into() };
        let level = BLACK + (WHITE - BLACK) * (light(x, y, colour) * NEUTRAL[colour]).min(1.0);
        strip.extend((level.round() as u16).to_le_bytes());
    }
    let mut directory = Directory::default();
    for (tag, number) in [
        (tag::SUBFILE_TYPE, 0),
        (tag::WIDTH, SIZE.width),
        (tag::HEIGHT, SIZE.height),
        (tag::BITS_PER_SAMPLE, 16),
        (tag::COMPRESSION, 1),
        (tag::PHOTOMETRIC, if planes == 3 { 34892 } else { 32803 }),
        (tag::STRIP_OFFSETS, 8),
        (tag::SAMPLES_PER_PIXEL, planes),
        (tag::ROWS_PER_STRIP, SIZE.height),
        (tag::STRIP_BYTE_COUNTS, strip.len()),
    ] {
        directory.set(tag, TagValue::long(number));
    }
    let usual = [
        (tag::MAKE, TagValue::ascii(b"Example")),
        (tag::MODEL, TagValue::ascii(b"One")),
        (tag::DNG_VERSION, TagValue::bytes(&[1, 4, 0, 0])),
        (50714, TagValue::shorts(&vec![BLACK as u16; planes])),
        (50717, TagValue::shorts(&vec![WHITE as u16; planes])),
        (50721, TagValue::rationals(&[0.5, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.7])),
        (50728, TagValue::rationals(&NEUTRAL)),
    ];
    let mosaic = [(33421, TagValue::shorts(&[side as u16; 2])), (33422, TagValue::bytes(&colours))];
    for (tag, value) in usual.iter().chain(mosaic.iter().filter(|_| planes == 1)).chain(more) {
        directory.set(*tag, value.clone());
    }
    let mut packer = Packer::new(ByteOrder::Little, false, 8 + strip.len());
    let first = packer.push(&directory);
    [packer.header(first), strip, packer.into_bytes()].concat()
}

/// The camera's light, balanced as shot.
fn light_of(pixels: &Pixels) -> Vec<f64> {
    values(pixels).iter().map(|root| root * root * f64::from(HEADROOM)).collect()
}

fn mean_error(pixels: &Pixels, from: [usize; 2]) -> f64 {
    let (width, light) = (pixels.shape.size.width, light_of(pixels));
    let error =
        |(i, v): (usize, &f64)| (v - scene(from[0] + i / 3 % width, from[1] + i / 3 / width, i % 3)).abs();
    light.iter().enumerate().map(error).sum::<f64>() / light.len() as f64
}

#[test]
fn every_kind_of_sensor_gives_the_scene_and_any_part_of_it() {
    let folder = Folder::new();
    for (pattern, allowed) in
        [("RGGB", 0.004), ("BGGR", 0.004), ("GRBG", 0.004), ("GBRG", 0.004), (X_TRANS, 0.008), ("", 1e-4)]
    {
        let path = folder.put("a.dng", &dng(pattern, scene, &[]));
        let whole = read(&path).unwrap();
        assert!(mean_error(&whole, [0, 0]) < allowed, "{pattern}: {}", mean_error(&whole, [0, 0]));
        let source = random_source(&open(&path, None).unwrap());
        for rect in [Rect::new(33, 17, 51, 40), Rect::new(149, 101, 1, 1)] {
            assert!(
                *part(&*source, whole.shape, rect).bytes == *part(&whole, whole.shape, rect).bytes,
                "{pattern}"
            );
        }
    }
}

#[test]
fn the_picture_is_the_default_crop_of_the_active_area() {
    let more = [
        (50829, TagValue::shorts(&[2, 4, 100, 148])),
        (50719, TagValue::shorts(&[3, 5])),
        (50720, TagValue::shorts(&[120, 80])),
    ];
    let picture = read(&Folder::new().put("a.dng", &dng("RGGB", scene, &more))).unwrap();
    assert!(picture.shape.size == Size::new(120, 80) && mean_error(&picture, [7, 7]) < 0.004);
}

#[test]
fn a_blown_highlight_is_not_pink() {
    let lamp = |x: usize, y: usize, _| 4.0 / (1.0 + (x as f64 - 75.0).hypot(y as f64 - 50.0) / 12.0);
    for pattern in ["RGGB", X_TRANS, ""] {
        for pixel in light_of(&read(&Folder::new().put("a.dng", &dng(pattern, lamp, &[]))).unwrap()).chunks(3)
        {
            assert!(pixel[0].max(pixel[2]) < 1.15 * pixel[1], "{pattern}: {pixel:?}");
        }
    }
}

#[test]
fn a_gain_map_is_applied_and_another_correction_is_warned_of() {
    let words = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_be_bytes()));
    let opcodes = |kind| {
        let parts = [
            words(&[1, kind, 0x0103_0000, 0, 84, 0, 0, 102, 150, 0, 1, 1, 1, 1, 2]),
            [1f64, 1.0, 0.0, 0.0].map(f64::to_be_bytes).concat(),
            words(&[1, 1f32.to_bits(), 2f32.to_bits()]),
        ];
        [(51009, TagValue::opaque(&parts.concat()))]
    };
    let (folder, falling) = (Folder::new(), |x, _, _| 0.3 / (1.0 + (x as f64 + 0.5) / 150.0));
    let mapped = folder.put("a.dng", &dng("RGGB", falling, &opcodes(9)));
    assert!(largest_difference(&light_of(&read(&mapped).unwrap()), &vec![0.3; 3 * SIZE.area()]) < 0.003);
    let warnings = |path| open(path, None).unwrap().warnings.len();
    assert_eq!(
        (warnings(&mapped), warnings(&folder.put("b.dng", &dng("RGGB", falling, &opcodes(1))))),
        (0, 1)
    );
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused_by_name() {
    let (folder, file) = (Folder::new(), std::fs::read(fixture("camera.dng")).unwrap());
    assert_eq!(read(&fixture("camera.dng")).unwrap().shape.size, Size::new(96, 64));
    for length in (1..20).map(|step| file.len() * step / 20).chain([file.len() - 2]) {
        let path = folder.put("a.dng", &file[..length]);
        assert_eq!(read(&path).err().map(|error| error.file), Some(Some(path)), "{length}");
    }
}

#[test]
fn an_unknown_camera_is_named_and_its_preview_is_not_shown() {
    let mut directory = Directory::default();
    directory.set(tag::MAKE, TagValue::ascii(b"NIKON CORPORATION"));
    directory.set(tag::MODEL, TagValue::ascii(b"NIKON Q 77"));
    for (tag, number) in [
        (tag::SUBFILE_TYPE, 0),
        (tag::WIDTH, 2),
        (tag::HEIGHT, 1),
        (tag::BITS_PER_SAMPLE, 8),
        (tag::STRIP_OFFSETS, 8),
        (tag::STRIP_BYTE_COUNTS, 2),
    ] {
        directory.set_short(tag, number);
    }
    let mut packer = Packer::new(ByteOrder::Big, false, 10);
    let first = packer.push(&directory);
    let file = [packer.header(first), vec![0; 2], packer.into_bytes()].concat();
    let error = read(&Folder::new().put("a.nef", &file)).err().unwrap();
    assert!(error.kind == Kind::CameraRaw && error.to_string().contains("Q 77"), "{error}");
}

#[test]
fn changed_tags_are_read_or_refused() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(3));
    let files = ["RGGB", X_TRANS, ""].map(|pattern| dng(pattern, scene, &[]));
    let mut refused = 0;
    for round in 0..450 {
        let mut file = files[round % 3].clone();
        let at = file.len() - random.usize(1..380);
        file[at] = [0, 1, 3, 255, random.u8(..)][random.usize(..5)];
        if let Err(error) = read(&folder.put("a.dng", &file)) {
            assert_ne!(error.kind, Kind::Internal, "round {round}: {error}");
            refused += 1;
        }
    }
    assert!((20..400).contains(&refused), "{refused}");
}
