//! Nothing replaces an input with less than it held, or deletes what it did not make.

use std::fs;

use crate::support::Folder;

/// An uncompressed TIFF with pages of one pixel.
fn tiff(pages: u32, photometric: u32, channels: u32) -> Vec<u8> {
    let tags =
        [(256u16, 1), (257, 1), (258, 8), (262, photometric), (273, 8), (277, channels), (279, channels)];
    let mut bytes = b"II*\0\x10\0\0\0\x10\x20\x30\x40\x50\x60\x70\x80".to_vec();
    for page in 1..=pages {
        bytes.extend((tags.len() as u16).to_le_bytes());
        for (tag, value) in tags {
            bytes.extend(tag.to_le_bytes());
            bytes.extend(b"\x03\0\x01\0\0\0");
            bytes.extend(value.to_le_bytes());
        }
        let next = if page == pages { 0 } else { bytes.len() as u32 + 4 };
        bytes.extend(next.to_le_bytes());
    }
    bytes
}

/// The first of two pages gets the second as a SubIFD, in the place of its last tag.
fn with_a_picture_under_it() -> Vec<u8> {
    let mut bytes = tiff(2, 1, 1);
    let next = 16 + 2 + 7 * 12;
    let entry = [&330u16.to_le_bytes()[..], b"\x04\0\x01\0\0\0", &bytes[next..next + 4], &[0; 4]].concat();
    bytes.copy_within(next - 12..next, next - 24);
    bytes[next - 12..next + 4].copy_from_slice(&entry);
    bytes
}

#[test]
fn doubles_are_replaced_only_if_they_stay_as_stored() {
    let folder = Folder::new();
    folder.waves("in.ppm", 20, 10);
    folder.tool("gdal_translate -q -ot Float64 -b 1 -scale 0 255 0 0.777 in.ppm in.tif");
    let before = folder.by_gdal("in.tif");
    assert!(folder.run("run in.tif in.tif --overwrite", 1).stderr.contains("64-bit"));
    folder.run("run in.tif in.tif --overwrite --as-stored", 0);
    assert!(folder.by_gdal("in.tif") == before);
}

const TRANSPARENT: &[u8] =
    b"P7\nWIDTH 2\nHEIGHT 1\nDEPTH 4\nMAXVAL 255\nTUPLTYPE RGB_ALPHA\nENDHDR\n\x10\x20\x30\0\x50\x60\x70\x80";

#[test]
fn an_input_is_not_replaced_by_part_of_itself() {
    let folder = Folder::new();
    for (case, bytes, options) in [
        ("pages", tiff(3, 2, 3), "flip"),
        ("a chosen page", tiff(3, 2, 3), "--page 2"),
        ("extra channels", tiff(1, 2, 6), "flip"),
        ("inks", tiff(1, 5, 4), "flip"),
        ("alpha", TRANSPARENT.to_vec(), "--compression jpeg"),
        ("a second picture in text", b"P2 1 1 255\n7\nP2 1 1 255\n9\n".to_vec(), "flip"),
        ("a picture under the page", with_a_picture_under_it(), "flip"),
        ("depth", b"P5 1 1 65535\n\x12\x34".to_vec(), "--compression jpeg"),
    ] {
        folder.write("in.tif", &bytes);
        let message = folder.run(&format!("run in.tif ./in.tif {options} --overwrite"), 1).stderr;
        assert!(message.contains("in.tif") && folder.read("in.tif") == bytes, "{case}: {message}");
        folder.run(&format!("run in.tif other.tif {options} --overwrite"), 0);
    }
    folder.write("in.tif", tiff(1, 2, 3));
    folder.run("run in.tif in.tif grayscale --overwrite", 0);
}

#[test]
#[cfg(unix)]
fn no_link_leads_round_that() {
    let folder = Folder::new();
    let book = tiff(3, 2, 3);
    fs::create_dir(folder.path("in")).unwrap();
    folder.write("in/book.tif", &book);
    std::os::unix::fs::symlink("in/book.tif", folder.path("soft.tif")).unwrap();
    std::os::unix::fs::symlink("in", folder.path("same")).unwrap();
    fs::hard_link(folder.path("in/book.tif"), folder.path("book.tif")).unwrap();
    for other in ["soft.tif", "same/book.tif", "book.tif"] {
        folder.run(&format!("run in/book.tif {other} --overwrite"), 1);
        folder.run(&format!("run {other} in/book.tif --overwrite"), 1);
    }
    for output in ["in", "same", "."] {
        folder.run(&format!("batch in {output} --on-conflict overwrite"), 1);
    }
    assert!(folder.read("in/book.tif") == book && folder.read("book.tif") == book);
}

#[test]
fn deepzoom_deletes_only_tiles_and_never_its_input() {
    let folder = Folder::new();
    folder.noise("in.ppm", 300, 20);
    folder.run("run in.ppm map.dzi", 0);
    folder.run("run map_files/9/0_0.jpeg map.dzi --overwrite", 1);
    for stranger in ["1/master.tif", "1/20261225_173000.jpg", "1/01_02.jpg", "1/0_0.jpeg.bak", "12", "a.css"]
    {
        let path = folder.path(&format!("map_files/{stranger}"));
        fs::write(&path, "precious").unwrap();
        folder.run("run in.ppm map.dzi --overwrite", 1);
        fs::remove_file(path).unwrap();
    }
    for clutter in ["1/.DS_Store", "1/._0_0.jpeg", "._1", "vips-properties.xml"] {
        folder.write(&format!("map_files/{clutter}"), "");
    }
    folder.run("run in.ppm map.dzi crop:width=2,height=2 --overwrite", 0);
    assert_eq!(folder.names(), ["in.ppm", "map.dzi", "map_files"]);
    assert_eq!(folder.path("map_files").read_dir().unwrap().count(), 2);
    assert!(!folder.path("map.dzi").is_symlink());
}

#[test]
fn a_lossless_webp_stays_so_unless_a_quality_is_given() {
    let folder = Folder::new();
    fs::create_dir(folder.path("in")).unwrap();
    folder.write("clear.pam", TRANSPARENT);
    folder.run("run clear.pam in/a.webp --quality 100", 0);
    for (arguments, is_exact) in [("exact", true), ("lossy --quality 90", false)] {
        folder.run(&format!("batch in {arguments}"), 0);
        let output = arguments.split(' ').next().unwrap();
        folder.run(&format!("run {output}/a.webp back.pam --overwrite"), 0);
        assert_eq!(folder.read("back.pam") == TRANSPARENT, is_exact);
    }
    folder.run("run lossy/a.webp again.webp", 0);
    assert!(folder.read("again.webp").windows(4).any(|chunk| chunk == b"VP8 "));
}
