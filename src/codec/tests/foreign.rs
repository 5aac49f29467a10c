//! Files that other programs write.

use rayon::prelude::*;

use super::support::*;
use crate::base::error::{Hint, Kind};
use crate::base::geometry::{Orientation, Size};
use crate::codec::{Compression, WriteOptions, open};
use crate::raster::{Depth, Input, Layout, Pixels, Shape};
use crate::system::Workspace;

/// Options of `tiffcp`, and how far from the original the result may be.
pub const TIFF_KINDS: &[(&str, f32)] = &[
    ("-c none -r 7 -B", 0.0),
    ("-c none -p separate -t -w 32 -l 16", 0.0),
    ("-c packbits -r 5", 0.0),
    ("-c lzw:2 -p separate -r 9", 0.0),
    ("-c lzw -f lsb2msb -8 -B", 0.0),
    ("-c zip:2 -t -w 48 -l 32", 0.0),
    ("-c zstd:2 -r 11", 0.0),
    ("-c lzma:2 -r 50", 0.0),
    ("-c jpeg:95 -r 16", 2.0),
    ("-c jpeg:r:95 -t -w 32 -l 32", 2.0),
    ("-c jpeg:r:95 -p separate -r 16", 2.0),
    ("-c webp -t -w 64 -l 64", 6.0),
];

/// Options of `cjpeg`.
pub const JPEG_KINDS: &[&str] = &[
    "-sample 1x1",
    "-sample 2x2",
    "-sample 2x1 -optimize",
    "-sample 1x2 -restart 1",
    "-sample 2x2 -restart 5B",
    "-sample 4x1",
    "-grayscale",
    "-grayscale -sample 2x2",
    "-rgb",
    "-progressive",
    "-progressive -sample 2x1 -quality 100 -restart 3B",
    "-progressive -grayscale -quality 30",
    "-arithmetic",
    "-quality 100 -sample 1x1",
    "-quality 3",
];

#[test]
fn libtiffs_layouts_and_compressions_are_read() {
    let folder = Folder::new();
    let pixels = waves(101, 83, Layout::RGB8);
    folder.save("plain.tif", &pixels, &compressed(Compression::None));
    for (kind, tolerance) in TIFF_KINDS {
        folder.run(&format!("tiffcp {kind} plain.tif made.tif"));
        assert_reads_as(&folder.path("made.tif"), &pixels, *tolerance, kind);
    }
    for (layout, kind) in
        [(Layout::new(Depth::U16, 4), "-c zip:2 -B"), (Layout::new(Depth::F32, 3), "-c lzw:3 -t")]
    {
        let pixels = waves(101, 83, layout);
        folder.save("plain.tif", &pixels, &compressed(Compression::None));
        folder.run(&format!("tiffcp {kind} plain.tif made.tif"));
        assert_reads_as(&folder.path("made.tif"), &pixels, 0.0, kind);
    }
}

#[test]
fn fax_compression_is_read() {
    let folder = Folder::new();
    let expected =
        read(&folder.save("page.pbm", &waves(203, 90, Layout::new(Depth::U8, 1)), &WriteOptions::default()))
            .unwrap();
    for kind in ["g3", "g3:2d", "g3:2d:fill", "g4"] {
        folder.run(&format!("ppm2tiff -r 70 -c {kind} page.pbm page.tif"));
        assert_reads_as(&folder.path("page.tif"), &expected, 0.0, kind);
    }
}

#[test]
fn one_giant_strip_streams() {
    let folder = Folder::new();
    let pixels = waves(1000, 800, Layout::RGB8);
    folder.save("plain.tif", &pixels, &compressed(Compression::None));
    let tight = Workspace { memory: 1 << 20, ..Workspace::default() };
    for (kind, tolerance) in
        [("lzw:2", 0.0), ("zip:2 -p separate", 0.0), ("zstd", 0.0), ("packbits", 0.0), ("jpeg:95", 2.0)]
    {
        folder.run(&format!("tiffcp -r 800 -c {kind} plain.tif made.tif"));
        let picture = open(&folder.path("made.tif"), None).unwrap();
        assert!(matches!(picture.decode(&tight), Ok(Input::Sequential(_))), "{kind}");
        assert!(difference(&decode(&picture, &tight).unwrap(), &pixels).0 <= tolerance, "{kind}");
    }
}

#[test]
fn pages_are_counted_and_chosen() {
    let folder = Folder::new();
    let second = waves(30, 20, Layout::RGB8);
    folder.save("a.tif", &waves(10, 10, Layout::RGB8), &WriteOptions::default());
    folder.save("b.tif", &second, &WriteOptions::default());
    folder.run("tiffcp a.tif b.tif book.tif");
    let page = |number| open(&folder.path("book.tif"), number);
    assert_eq!(page(None).unwrap().pages, 2);
    assert_eq!(page(None).unwrap().warnings[0].hint, Some(Hint::ChoosePage));
    assert_eq!(page(Some(1)).unwrap().warnings, []);
    assert_eq!(*decode(&page(Some(2)).unwrap(), &Workspace::default()).unwrap().bytes, *second.bytes);
    assert_eq!(page(Some(3)).err().unwrap().kind, Kind::Unsuitable);
}

#[test]
fn every_kind_of_jpeg_decodes_as_libjpeg_does() {
    let folder = Folder::new();
    for (width, height) in [(131, 77), (16, 16), (3, 2)] {
        folder.save("in.ppm", &waves(width, height, Layout::RGB8), &WriteOptions::default());
        for kind in JPEG_KINDS {
            folder.run(&format!("cjpeg {kind} -outfile made.jpg in.ppm"));
            folder.run("djpeg -outfile expected.pnm made.jpg");
            // Our own decoder is exact.
            let tolerance = if *kind == "-arithmetic" { 0.6 } else { 0.0 };
            let case = format!("{kind} at {width} by {height}");
            assert_reads_as(
                &folder.path("made.jpg"),
                &read(&folder.path("expected.pnm")).unwrap(),
                tolerance,
                &case,
            );
        }
    }
}

/// The fixtures are this picture: red grows to the right, green downwards, and alpha to the right.
fn ramps() -> Pixels {
    let mut pixels = Pixels::zeroed(Shape { size: Size::new(48, 32), layout: Layout::new(Depth::U8, 4) });
    for (index, pixel) in pixels.bytes.chunks_mut(4).enumerate() {
        let x = (index % 48) as u8;
        let y = (index / 48) as u8;
        pixel.copy_from_slice(&[5 * x, 8 * y, 60, 255 - 2 * x]);
    }
    pixels
}

#[test]
fn the_heavy_decoders_read_colour_and_alpha() {
    for (name, built) in [
        ("ramps.avif", cfg!(feature = "avif")),
        ("ramps.heic", cfg!(feature = "heic")),
        ("ramps.jxl", cfg!(feature = "jxl")),
    ] {
        if built {
            assert_reads_as(&fixture(name), &ramps(), 2.0, name);
        } else {
            assert_eq!(read(&fixture(name)).unwrap_err().kind, Kind::Unsupported);
        }
    }
}

#[test]
fn heif_turns_become_an_orientation() {
    assert_eq!(
        open(&fixture("ramps-orientation-7.avif"), None).unwrap().orientation,
        Orientation::from_exif(7)
    );
}

#[test]
fn a_jpeg_gives_the_same_pixels_from_any_row_in_any_order() {
    let folder = Folder::new();
    let mut random = fastrand::Rng::with_seed(4);
    folder.save("in.ppm", &waves(700, 600, Layout::RGB8), &WriteOptions::default());
    for kind in ["-quality 100 -sample 2x2", "-sample 1x1 -restart 7B", "-sample 2x2 -restart 1"] {
        folder.run(&format!("cjpeg {kind} -outfile made.jpg in.ppm"));
        folder.run("djpeg -outfile expected.ppm made.jpg");
        let expected = read(&folder.path("expected.ppm")).unwrap();
        let input = open(&folder.path("made.jpg"), None).unwrap().decode(&Workspace::default());
        let Ok(Input::Random(source)) = input else { panic!("{kind} cannot be read by position") };
        let mut tiles: Vec<_> = expected.shape.size.rect().tiles(Size::new(256, 47)).collect();
        random.shuffle(&mut tiles);
        tiles.into_par_iter().for_each(|tile| {
            assert!(
                *part(&*source, expected.shape, tile).bytes == *part(&expected, expected.shape, tile).bytes,
                "{kind} {tile:?}"
            );
        });
    }
}
