//! What we write: it reads back, other programs accept it, and it does not depend on the bands.

use super::support::*;
use crate::base::error::Kind;
use crate::base::geometry::{Rect, Size};
use crate::codec::{Chroma, Compression, FORMATS, Metadata, WriteOptions, create, open, output_format};
use crate::raster::{Depth, Layout, Pixels, Shape, Sink};
use crate::system::Workspace;

const COMPRESSIONS: [Compression; 5] =
    [Compression::None, Compression::Lzw, Compression::Deflate, Compression::Zstd, Compression::Jpeg];

#[test]
fn every_format_gives_back_every_layout_that_it_takes() {
    let folder = Folder::new();
    let options = WriteOptions::default();
    for format in FORMATS.iter().filter(|format| format.can_write() && format.can_read()) {
        for (layout, (width, height)) in
            every_layout().flat_map(|layout| [(layout, (67, 45)), (layout, (1, 1))])
        {
            let pixels = waves(width, height, layout);
            if format.fit(pixels.shape, &options).unwrap() == layout {
                let path = folder.save(&format!("out.{}", format.extensions[0]), &pixels, &options);
                assert_eq!(open(&path, None).unwrap().format, *format);
                // OpenEXR's colour is multiplied by its alpha, which rounds the last bit.
                let rounding = if format.name == "OpenEXR" && layout.alpha { 1e-5 } else { 0.0 };
                assert_reads_as(
                    &path,
                    &pixels,
                    if format.is_lossy() { 4.0 } else { rounding },
                    &format!("{format:?} {layout}"),
                );
            }
        }
    }
}

#[test]
fn libtiff_decodes_every_kind_of_tiff_to_the_same_pixels() {
    let folder = Folder::new();
    for (compression, variant) in
        COMPRESSIONS.into_iter().flat_map(|each| (0..3).map(move |variant| (each, variant)))
    {
        let options = WriteOptions { tiled: variant == 1, bigtiff: variant == 2, ..compressed(compression) };
        let lossy = compression == Compression::Jpeg;
        for layout in [Layout::RGB8, Layout::new(Depth::U16, 2), Layout::new(Depth::F32, 4)]
            .into_iter()
            .take(if lossy { 1 } else { 3 })
        {
            let pixels = waves(530, 300, layout);
            let case = format!("{options:?} {layout}");
            assert_reads_as(
                &folder.save("out.tif", &pixels, &options),
                &pixels,
                if lossy { 2.0 } else { 0.0 },
                &case,
            );
            let report =
                folder.run("tiffinfo -D out.tif") + &folder.run("tiffcp -c none -s out.tif plain.tif");
            assert!(!report.to_lowercase().contains("warning"), "{case}: {report}");
            assert_reads_as(&folder.path("plain.tif"), &pixels, if lossy { 2.0 } else { 0.0 }, &case);
        }
    }
}

#[test]
fn jpeg_strips_limit_only_the_width() {
    let folder = Folder::new();
    let options = compressed(Compression::Jpeg);
    let tall = waves(8, 66_000, Layout::RGB8);
    assert_reads_as(&folder.save("tall.tif", &tall, &options), &tall, 2.0, "tall");
    let wide = Shape { size: tall.shape.size.transposed(), ..tall.shape };
    let refusal = output_format("a.tif".as_ref()).unwrap().fit(wide, &options).unwrap_err();
    assert_eq!(refusal.kind, Kind::TooLarge);
}

#[test]
fn blocks_join_into_files_that_strict_readers_accept() {
    let folder = Folder::new();
    let pixels = waves(1203, 700, Layout::RGB8);
    for chroma in [Chroma::Full, Chroma::Halved] {
        folder.save("out.jpg", &pixels, &WriteOptions { chroma: Some(chroma), ..WriteOptions::default() });
        folder.run("djpeg -strict -outfile out.ppm out.jpg");
        assert_reads_as(&folder.path("out.ppm"), &pixels, 2.0, "JPEG");
    }
    assert_reads_as(&folder.save("out.png", &pixels, &WriteOptions::default()), &pixels, 0.0, "PNG");
    folder.run("pngcheck out.png");
}

#[test]
fn bytes_do_not_depend_on_the_bands_their_order_or_the_budget() {
    let folder = Folder::new();
    let pixels = waves(1100, 900, Layout::RGB8);
    let pyramid = WriteOptions { pyramid: true, ..WriteOptions::default() };
    let plain = ["a.tif", "a.png", "a.jpg", "a.bmp"].map(|name| (name, WriteOptions::default()));
    for (name, options) in plain.into_iter().chain([("a.tif", pyramid)]) {
        let expected = std::fs::read(folder.save(name, &pixels, &options)).unwrap();
        let workspace =
            Workspace { memory: 1 << 20, scratch: folder.path("scratch"), ..Workspace::default() };
        let output =
            create(&folder.path(name), pixels.shape, &Metadata::default(), &options, true, &workspace)
                .unwrap();
        let rows = 19usize.next_multiple_of(output.row_multiple());
        let mut bands: Vec<_> = pixels.shape.size.rect().tiles(Size::new(1100, rows)).collect();
        fastrand::Rng::with_seed(2).shuffle(&mut bands);
        for band in bands {
            output.write(band.y, &mut part(&pixels, pixels.shape, band).bytes).unwrap();
        }
        output.finish().unwrap().commit().unwrap();
        assert!(std::fs::read(folder.path(name)).unwrap() == expected, "{name} {options:?}");
    }
}

/// The plain definition of a pyramid's next level, for 8-bit RGB.
fn halved(pixels: &Pixels) -> Pixels {
    let full = pixels.shape.size;
    let size = pixels.shape.size.at_level(1);
    let mut half = Pixels::zeroed(Shape { size, ..pixels.shape });
    for (index, out) in half.bytes.iter_mut().enumerate() {
        let x = index / 3 % size.width * 2;
        let y = index / 3 / size.width * 2;
        let at = |(x, y): (usize, usize)| {
            pixels.bytes[(y.min(full.height - 1) * full.width + x.min(full.width - 1)) * 3 + index % 3]
        };
        *out = (([(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)].map(at).map(u32::from).iter().sum::<u32>()
            + 2)
            / 4) as u8;
    }
    half
}

#[test]
fn a_pyramid_halves_down_to_one_tile_and_is_one_page() {
    let folder = Folder::new();
    let mut expected = waves(1031, 777, Layout::RGB8);
    let path = folder.save("out.tif", &expected, &WriteOptions { pyramid: true, ..WriteOptions::default() });
    assert!(!folder.run("tiffinfo -D out.tif").contains("arning"));
    let picture = open(&path, None).unwrap();
    assert_eq!((picture.pages, picture.reduced_levels().len(), picture.warnings.len()), (1, 3, 0));
    for (size, level) in picture.reduced_levels() {
        let found = part(&*level, picture.shape, size.rect());
        assert!(difference(&found, &halved(&expected)).1 < 1.01, "{size}");
        expected = found;
    }
}

#[test]
fn deepzoom_tiles_overlap_by_one_and_go_down_to_one_pixel() {
    let folder = Folder::new();
    let pixels = waves(600, 509, Layout::RGB8);
    folder.save("map.dzi", &pixels, &WriteOptions::default());
    assert_eq!(folder.names(), ["map.dzi", "map_files"]);
    let half = halved(&pixels);
    for (tile, level, rect) in [
        ("10/0_0", &pixels, Rect::new(0, 0, 255, 255)),
        ("10/1_1", &pixels, Rect::new(253, 253, 256, 256)),
        ("10/2_2", &pixels, Rect::new(507, 507, 93, 2)),
        ("9/1_1", &half, Rect::new(253, 253, 47, 2)),
    ] {
        assert_reads_as(
            &folder.path(&format!("map_files/{tile}.jpeg")),
            &part(level, level.shape, rect),
            2.0,
            tile,
        );
    }
    assert_eq!(read(&folder.path("map_files/0/0_0.jpeg")).unwrap().shape.size, Size::new(1, 1));
}

#[test]
fn a_netpbm_extension_chooses_the_kind() {
    let folder = Folder::new();
    let options = WriteOptions::default();
    let mut grey = waves(9, 1, Layout::new(Depth::U8, 1));
    grey.bytes.copy_from_slice(&[0, 127, 128, 255, 0, 0, 0, 0, 0]);
    assert_eq!(std::fs::read(folder.save("a.pbm", &grey, &options)).unwrap(), b"P4\n9 1\n\xcf\x80");
    assert_eq!(read(&folder.save("a.ppm", &grey, &options)).unwrap().bytes[3..6], [127; 3]);
    let refusal =
        write(&folder.path("a.pgm"), &waves(2, 2, Layout::RGB8), &Metadata::default(), &options).unwrap_err();
    assert_eq!(refusal.kind, Kind::Unsuitable);
}

#[test]
fn a_format_fits_the_layout_or_names_its_limit() {
    let fit = |name: &str, side, layout| {
        output_format(name.as_ref())?
            .fit(Shape { size: Size::new(side, side), layout }, &WriteOptions::default())
    };
    assert_eq!(fit("a.PNG", 9, Layout::new(Depth::F32, 2)), Ok(Layout::new(Depth::U16, 2)));
    assert_eq!(fit("a.jpg", 9, Layout::new(Depth::U16, 4)), Ok(Layout::RGB8));
    assert_eq!(fit("a.webp", 9, Layout::new(Depth::U8, 1)), Ok(Layout::RGB8));
    for (name, limit) in [("a.jpg", "65,500"), ("a.webp", "16,383"), ("a.bmp", "GiB")] {
        let error = fit(name, 65_501, Layout::RGB8).unwrap_err();
        assert!(error.kind == Kind::TooLarge && error.to_string().contains(limit), "{name}: {error}");
    }
    for name in ["a.xyz", "a.psd", "a"] {
        assert_eq!(fit(name, 9, Layout::RGB8).unwrap_err().kind, Kind::Usage);
    }
}
