//! Metadata on its way from format to format, as ExifTool writes and reads it.

use super::support::*;
use crate::base::geometry::{Affine, Orientation, Size};
use crate::base::warning::Topic;
use crate::codec::{Compression, Metadata, MetadataLevel, Reframing, WriteOptions, open, output_format};
use crate::raster::Layout;

/// Saves a picture, and has ExifTool tag it.
pub fn tagged(folder: &Folder, name: &str) -> std::path::PathBuf {
    let icc = moxcms::ColorProfile::new_adobe_rgb().encode().ok();
    let metadata = Metadata { icc, dpi: Some([2400.0, 1200.0]), ..Metadata::default() };
    write(&folder.path(name), &waves(40, 30, Layout::RGB8), &metadata, &WriteOptions::default()).unwrap();
    folder.run(&format!(
        "exiftool -n -overwrite_original -EXIF:Model=Scanner -EXIF:Orientation=6 -EXIF:ISO=400 -ExifImageWidth=40 \
         -ExifImageHeight=30 -EXIF:FlashpixVersion=0100 -GPS:GPSLatitude=12.5 -GPS:GPSLatitudeRef=N -GPS:GPSProcessingMethod=GPS -XMP-dc:Title=Été -XMP-tiff:Orientation=6 \
         -XMP-exif:ExifImageWidth=40 -IPTC:Keywords=harbour {name}"
    ));
    folder.path(name)
}

#[test]
fn it_carries_between_formats_upright_and_with_the_new_size() {
    let folder = Folder::new();
    let pixels = waves(15, 20, Layout::RGB8);
    for source in ["in.jpg", "in.png", "in.tif"] {
        let picture = open(&tagged(&folder, source), None).unwrap();
        assert_eq!(picture.orientation, Orientation::from_exif(6));
        assert_eq!(picture.metadata.contents(), ["EXIF", "GPS", "XMP", "IPTC"], "{source}");
        let mut metadata = picture.metadata.clone();
        let to_source = Affine { x: [0.0, 2.0, 0.0], y: [-2.0, 0.0, 30.0] };
        metadata.follow(Reframing {
            source: picture.shape.size,
            output: Size::new(15, 20),
            to_source,
            is_bent: false,
        });
        for target in ["out.jpg", "out.png", "out.tif", "out.webp"] {
            // ExifTool holds a TIFF with EXIF to that standard, which knows no deflate.
            write(&folder.path(target), &pixels, &metadata, &compressed(Compression::None)).unwrap();
            let back = open(&folder.path(target), None).unwrap().metadata;
            assert_eq!(
                (&back.icc, back.dpi),
                (&picture.metadata.icc, Some([1200.0, 2400.0])),
                "{source} {target}"
            );
        }
        let report = folder.run(
            "exiftool -n -T -validate -warning -Model -ISO -GPSLatitude -Title -EXIF:Orientation -XMP:Orientation \
             -EXIF:ExifImageWidth -XMP:ExifImageWidth -Keywords out.jpg out.png out.tif out.webp",
        );
        let line =
            |width, keywords| format!("0 0 0\t-\tScanner\t400\t12.5\tÉté\t1\t1\t{width}\t15\t{keywords}");
        let expected = [line("15", "harbour"), line("15", "harbour"), line("-", "harbour"), line("15", "-")];
        assert_eq!(report.lines().collect::<Vec<_>>(), expected, "{source}");
    }
}

#[test]
fn what_a_format_drops_is_named_and_strip_keeps_the_profile() {
    let folder = Folder::new();
    let mut metadata = open(&tagged(&folder, "in.jpg"), None).unwrap().metadata;
    let dropped =
        |metadata: &Metadata, name: &str| output_format(name.as_ref()).unwrap().would_drop(metadata);
    assert_eq!(dropped(&metadata, "a.tif"), []);
    assert_eq!(dropped(&metadata, "a.jpg"), []);
    assert!(dropped(&metadata, "a.bmp")[0].to_string().ends_with("EXIF, XMP, IPTC"));
    metadata.set_xmp(format!("<a>{}</a>", "x".repeat(70_000)).as_bytes());
    assert_eq!(dropped(&metadata, "a.jpg")[0].topic, Topic::Metadata);
    metadata.reduce_to(MetadataLevel::None);
    assert!(metadata.contents().is_empty() && metadata.icc.is_some() && metadata.dpi.is_some());
}

#[test]
fn a_profile_larger_than_a_jpeg_segment_survives() {
    let folder = Folder::new();
    let mut icc = moxcms::ColorProfile::new_adobe_rgb().encode().unwrap();
    icc.extend((0..200_000).map(|index| (index % 251) as u8));
    let metadata = Metadata { icc: Some(icc), ..Metadata::default() };
    for name in ["a.jpg", "a.bmp"] {
        write(&folder.path(name), &waves(9, 9, Layout::RGB8), &metadata, &WriteOptions::default()).unwrap();
        assert!(open(&folder.path(name), None).unwrap().metadata == metadata, "{name}");
    }
}

#[test]
fn a_maker_note_keeps_its_offset() {
    use crate::codec::io::bytes::ByteOrder;
    use crate::codec::metadata::ifd::{Directory, Packer, TagValue, tag};

    let mut main = Directory::default();
    let mut photo = Directory::default();
    photo.set(tag::MAKER_NOTE, TagValue::opaque(b"points into itself"));
    main.children.insert(tag::EXIF, photo);
    let mut packer = Packer::new(ByteOrder::Big, false, 8);
    let first = packer.push(&main);
    let block = [packer.header(first), packer.into_bytes()].concat();
    let find = |bytes: &[u8], text: &[u8]| bytes.windows(text.len()).position(|each| each == text).unwrap();

    let folder = Folder::new();
    let mut metadata = Metadata::default();
    metadata.set_exif(&block);
    for (name, header) in [("a.jpg", &b"MM\0*"[..]), ("a.tif", b"")] {
        write(&folder.path(name), &waves(9, 9, Layout::RGB8), &metadata, &WriteOptions::default()).unwrap();
        let file = std::fs::read(folder.path(name)).unwrap();
        let start = if header.is_empty() { 0 } else { find(&file, header) };
        assert_eq!(find(&file, b"points") - start, find(&block, b"points"), "{name}");
        assert!(open(&folder.path(name), None).unwrap().metadata.exif.unwrap().pinned().is_some());
    }
}

#[test]
fn a_cameras_adobe_rgb_setting_becomes_a_profile() {
    let folder = Folder::new();
    let path = folder.save("in.jpg", &waves(9, 9, Layout::RGB8), &WriteOptions::default());
    for (tags, has_profile) in
        [("-EXIF:ColorSpace=1 -InteropIndex=R98", false), ("-EXIF:ColorSpace=65535 -InteropIndex=R03", true)]
    {
        folder.run(&format!("exiftool -n -overwrite_original {tags} in.jpg"));
        assert_eq!(open(&path, None).unwrap().metadata.icc.is_some(), has_profile);
    }
}

#[test]
fn the_author_and_rights_outlast_the_location_and_the_camera() {
    let folder = Folder::new();
    let source = tagged(&folder, "in.jpg");
    folder.run(
        "exiftool -overwrite_original -EXIF:Artist=Ann -EXIF:Copyright=Hers -XMP-dc:Creator=Ann -XMP-dc:Rights=Hers \
         -IPTC:By-line=Ann -IPTC:CopyrightNotice=Hers -IPTC:City=Oslo -XMP-photoshop:City=Oslo \
         -XMP-exif:GPSLatitude=12.5 -XMP-iptcExt:LocationShownCity=Oslo in.jpg",
    );
    for (level, others) in
        [(MetadataLevel::NoLocation, "Scanner\tÉté\tharbour"), (MetadataLevel::Copyright, "-\t-\t-")]
    {
        let mut metadata = open(&source, None).unwrap().metadata;
        metadata.reduce_to(level);
        for name in ["out.jpg", "out.png", "out.tif"] {
            write(&folder.path(name), &waves(9, 9, Layout::RGB8), &metadata, &WriteOptions::default())
                .unwrap();
            let report = folder.run(&format!(
                "exiftool -T -EXIF:Artist -XMP:Creator -By-line -EXIF:Copyright -XMP:Rights -CopyrightNotice \
                 -GPSLatitude -City -LocationShownCity -Model -Title -Keywords {name}"
            ));
            let expected = format!("Ann\tAnn\tAnn\tHers\tHers\tHers\t-\t-\t-\t{others}");
            assert_eq!(report.trim_end(), expected, "{level:?} {name}");
        }
    }
}

#[test]
fn every_level_of_a_pyramid_has_the_profile() {
    let folder = Folder::new();
    let metadata = Metadata { icc: crate::codec::metadata::profile::adobe_rgb(), ..Metadata::default() };
    let options = WriteOptions { pyramid: true, ..WriteOptions::default() };
    write(&folder.path("a.tif"), &waves(600, 40, Layout::RGB8), &metadata, &options).unwrap();
    assert_eq!(folder.run("tiffinfo a.tif").matches("ICC Profile").count(), 3);
}
