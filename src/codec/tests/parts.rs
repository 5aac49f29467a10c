//! Reading only part of a file, or a reduced copy of it.

use super::foreign::JPEG_KINDS;
use super::support::*;
use crate::base::geometry::{Rect, Size};
use crate::codec::{WriteOptions, open};
use crate::raster::{Layout, Pixels};
use crate::system::Workspace;

/// Wider than a group of the widest MCUs, with grain enough for every coefficient.
fn jpeg_of_each_kind(folder: &Folder) -> impl Iterator<Item = &'static str> {
    let (mut pixels, mut random) = (waves(603, 141, Layout::RGB8), fastrand::Rng::with_seed(4));
    for sample in &mut pixels.bytes[..100_000] {
        *sample = sample.saturating_add_signed(random.i8(-40..40));
    }
    folder.save("in.ppm", &pixels, &WriteOptions::default());
    JPEG_KINDS.iter().copied().filter(|kind| *kind != "-arithmetic").inspect(|kind| {
        folder.run(&format!("cjpeg {kind} -outfile made.jpg in.ppm"));
    })
}

fn assert_parts_agree(folder: &Folder, name: &str, whole: &Pixels, case: &str) {
    let (mut random, Size { width, height }) = (fastrand::Rng::with_seed(5), whole.shape.size);
    for _ in 0..8 {
        // Opened afresh, so that it has to find its way there.
        let source = random_source(&open(&folder.path(name), None).unwrap());
        for _ in 0..3 {
            let (x, y) = (random.usize(..width), random.usize(..height));
            let rect = Rect::new(x, y, random.usize(1..=width - x), random.usize(1..=height - y));
            let [made, expected] = [&*source, whole].map(|source| part(source, whole.shape, rect));
            assert!(*made.bytes == *expected.bytes, "{case} {rect:?}");
        }
    }
}

#[test]
fn any_part_of_a_jpeg_is_as_libjpeg_has_it() {
    let folder = Folder::new();
    for kind in jpeg_of_each_kind(&folder) {
        folder.run("djpeg -outfile expected.pnm made.jpg");
        assert!(open(&folder.path("made.jpg"), None).unwrap().streams, "{kind}");
        assert_parts_agree(&folder, "made.jpg", &read(&folder.path("expected.pnm")).unwrap(), kind);
    }
}

#[test]
fn an_eighth_of_a_jpeg_is_near_libjpegs() {
    let folder = Folder::new();
    for kind in jpeg_of_each_kind(&folder) {
        folder.run("djpeg -scale 1/8 -outfile expected.pnm made.jpg");
        let copies = open(&folder.path("made.jpg"), None).unwrap().reduced_copies();
        let made = decode(&copies[0], &Workspace::default()).unwrap();
        let (mean, _) = difference(&made, &read(&folder.path("expected.pnm")).unwrap());
        // libjpeg transforms subsampled chroma at a larger size, where ours is interpolated.
        let is_subsampled = !["1x1", "-grayscale", "-rgb"].iter().any(|word| kind.contains(word));
        assert!(mean <= if is_subsampled { 12.0 } else { 0.0 }, "{kind}: {mean}");
    }
}

#[test]
fn damage_just_before_a_restart_marker_is_found_by_the_reader_of_that_row() {
    let folder = Folder::new();
    folder.save("in.ppm", &waves(200, 64, Layout::RGB8), &WriteOptions::default());
    folder.run("cjpeg -sample 1x1 -restart 1 -outfile made.jpg in.ppm");
    let file = std::fs::read(folder.path("made.jpg")).unwrap();
    let marker = memchr::memmem::find(&file, &[0xff, 0xd2]).unwrap();
    let picture =
        open(&folder.put("odd.jpg", &[&file[..marker], b"abc", &file[marker..]].concat()), None).unwrap();
    let source = random_source(&picture);
    part(&*source, picture.shape, Rect::new(0, 24, 200, 8));
    assert_eq!(picture.decoding_warnings(), []);
    part(&*source, picture.shape, Rect::new(0, 16, 200, 8));
    assert_eq!(picture.decoding_warnings().len(), 1);
}

#[test]
fn a_lossy_webp_streams_as_libwebp_has_it() {
    let folder = Folder::new();
    for (width, height) in [(700, 901), (131, 77), (64, 32), (1, 1), (2, 3)] {
        let path = folder.save("made.webp", &waves(width, height, Layout::RGB8), &WriteOptions::default());
        let mut whole = Pixels::zeroed(open(&path, None).unwrap().shape);
        whole.bytes.copy_from_slice(&webp::Decoder::new(&std::fs::read(&path).unwrap()).decode().unwrap());
        assert!(*read(&path).unwrap().bytes == *whole.bytes);
    }
}
