//! Damaged inputs and interrupted outputs.

use std::collections::BTreeMap;
use std::fs;

use super::support::*;
use super::{built, foreign, metadata};
use crate::base::error::{Hint, Kind, Result};
use crate::codec::io::bytes::ByteOrder;
use crate::codec::metadata::ifd::{Directory, Packer, TagValue, tag};
use crate::codec::metadata::photoshop;
use crate::codec::{Compression, FORMATS, Metadata, WriteOptions, create, open};
use crate::raster::{Depth, Layout, Pixels, Sink};
use crate::system::Workspace;
use crate::testing::fuzz::{corpus, pictures};

/// A small file of each kind that the tests can make. They are the fuzzer's seeds too.
fn samples() -> Vec<(String, Vec<u8>)> {
    let folder = Folder::new();
    let pixels = waves(40, 35, Layout::RGB8);
    let options = WriteOptions::default();
    let mut samples: Vec<_> =
        built::cases().into_iter().map(|case| (case.name.to_owned(), case.file)).collect();
    samples.push(("interlaced".into(), built::interlaced_png(40, 35, &pixels.bytes)));
    let mut add = |name: &str, path: std::path::PathBuf| samples.push((name.into(), fs::read(path).unwrap()));
    for format in FORMATS.iter().filter(|format| format.can_write() && format.can_read()) {
        let pixels = waves(40, 35, format.fit(pixels.shape, &options).unwrap());
        add(format.name, folder.save(&format!("a.{}", format.extensions[0]), &pixels, &options));
    }
    folder.save("plain.tif", &pixels, &compressed(Compression::None));
    folder.save("page.pbm", &waves(40, 35, Layout::new(Depth::U8, 1)), &options);
    let tiffs = foreign::TIFF_KINDS.iter().map(|(kind, _)| format!("tiffcp {kind} plain.tif made"));
    let jpegs = foreign::JPEG_KINDS.iter().map(|kind| format!("cjpeg {kind} -outfile made a.pnm"));
    for command in
        tiffs.chain(jpegs).chain(["g3:2d", "g4"].map(|kind| format!("ppm2tiff -c {kind} page.pbm made")))
    {
        folder.run(&command);
        add(&command, folder.path("made"));
    }
    let codestreams = [
        "-t 16,24 -n 3 -d 3,5 -SOP -EPH -PLT -p RPCL -TP R",
        "-I -r 9,3 -n 4 -M 63 -TLM",
        "-n 2 -s 2,1 -c [16,16]",
    ];
    for (kind, name) in codestreams.into_iter().zip(["made.j2k", "made.jp2", "made.jp2"]) {
        folder.run(&format!("opj_compress -i a.pnm -o {name} {kind}"));
        add(kind, folder.path(name));
    }
    for kind in ["-z piz -m -t 16 16", "-z rle -t 32 8", "-z b44", "-z dwaa"] {
        folder.run(&format!("exrmaketiled {kind} a.exr made"));
        add(kind, folder.path("made"));
    }
    let rows = [&[2, 2, 0, 8][..], &[3, 9, 8, 7, 133, 127].repeat(4), &[9, 9, 9, 128, 1, 1, 1, 7]].concat();
    let head = b"#?RADIANCE\nPRIMARIES=.7 .3 .2 .8 .1 0 .3 .3\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 8\n";
    add("Radiance", folder.put("made", &[&head[..], &rows].concat()));
    for name in ["tagged.jpg", "tagged.png", "tagged.tif"] {
        add(name, metadata::tagged(&folder, name));
    }
    for name in ["ramps.avif", "ramps.heic", "ramps.jxl", "ramps.jph", "waves.ndpi", "waves.svs"] {
        add(name, fixture(name));
    }
    samples
}

fn attempt(folder: &Folder, bytes: &[u8]) -> Result<Pixels> {
    read(&folder.put("damaged", bytes))
}

#[test]
fn a_cut_file_is_an_error_unless_every_pixel_is_still_there() {
    let folder = Folder::new();
    // Where the last sample is a decimal number, nothing shows that digits are missing.
    for (name, bytes) in samples().into_iter().filter(|(name, _)| name != "plain PGM") {
        let whole = attempt(&folder, &bytes).ok();
        for length in (0..bytes.len()).step_by(bytes.len() / 24 + 1).chain(bytes.len() - 6..bytes.len()) {
            match attempt(&folder, &bytes[..length]) {
                Ok(cut) => assert!(
                    *cut.bytes == *whole.as_ref().unwrap().bytes,
                    "{name} cut to {length} of {}",
                    bytes.len()
                ),
                Err(error) => {
                    assert!(error.file.is_some() && error.kind != Kind::Internal, "{name}: {error}")
                }
            }
        }
    }
}

#[test]
fn a_jpeg_that_ends_properly_but_early_is_an_error() {
    let folder = Folder::new();
    for (name, bytes) in samples().into_iter().filter(|(name, _)| name.starts_with("cjpeg -sample")) {
        assert!(attempt(&folder, &[&bytes[..bytes.len() - 12], &[0xff, 0xd9]].concat()).is_err(), "{name}");
    }
}

/// A block of each kind of metadata.
fn blocks() -> Vec<Vec<u8>> {
    let tagged = open(&metadata::tagged(&Folder::new(), "a.jpg"), None).unwrap().metadata;
    let mut placed = Directory::default();
    placed.set(tag::PIXEL_SCALE, TagValue::doubles(&[2.0, 2.0, 0.0]));
    placed.set(tag::TIE_POINTS, TagValue::doubles(&[0.0, 0.0, 0.0, 500.0, 900.0, 0.0]));
    placed.set(tag::GEO_KEYS, TagValue::shorts(&[1, 1, 0, 1, 1025, 0, 1, 2]));
    placed.set(tag::CAMERA_MODEL_COEFFICIENTS, TagValue::doubles(&[1.0; 92]));
    let mut packer = Packer::new(ByteOrder::Big, false, 8);
    let first = packer.push(&placed);
    vec![
        [packer.header(first), packer.into_bytes()].concat(),
        tagged.exif.unwrap().to_block(tagged.dpi),
        tagged.xmp.unwrap().bytes().to_vec(),
        photoshop::pack(tagged.iptc.as_deref(), &[]),
        tagged.icc.unwrap(),
    ]
}

/// Tries `rounds` mutants, none of which may cause a panic, and returns how many were accepted.
fn mutate(name: &str, bytes: &[u8], rounds: usize, exercise: fn(&[u8]) -> Result<()>) -> usize {
    let mut random = fastrand::Rng::with_seed(bytes.len() as u64);
    let mut accepted = 0;
    for round in 0..rounds {
        let mut mutated = bytes.to_vec();
        for _ in 0..random.usize(1..4) {
            // Headers are at one end or the other.
            let offset = random.usize(..bytes.len().min([64, 400, usize::MAX][round % 3]));
            let at = if random.bool() { offset } else { bytes.len() - 1 - offset };
            mutated[at] = [0, 1, 255, mutated[at] ^ 1 << random.u8(..8), random.u8(..)][random.usize(..5)];
        }
        match exercise(&mutated) {
            Ok(()) => accepted += usize::from(mutated != bytes),
            Err(error) => assert_ne!(error.kind, Kind::Internal, "{name}, round {round}: {error}"),
        }
    }
    accepted
}

#[test]
fn mutated_files_never_cause_a_panic() {
    const ROUNDS: usize = 150;
    let mut accepted_by_parser = BTreeMap::<String, usize>::new();
    let mut tried = 0;
    for (name, bytes) in samples() {
        let parser = pictures::parser_of(&bytes).unwrap();
        corpus::offer(&parser, &bytes);
        let accepted = mutate(&name, &bytes, ROUNDS, pictures::picture);
        // A build may lack the decoder.
        if pictures::picture(&bytes).is_ok() {
            *accepted_by_parser.entry(parser).or_default() += accepted;
            tried += ROUNDS;
        }
    }
    // Mutants that are all refused at the door would show nothing about the decoders.
    assert!(accepted_by_parser.len() >= 11, "{accepted_by_parser:?}");
    assert!(accepted_by_parser.values().all(|&accepted| accepted > 0), "{accepted_by_parser:?}");
    assert!(accepted_by_parser.values().sum::<usize>() < tried * 4 / 5, "{accepted_by_parser:?}");
}

#[test]
fn mutated_metadata_never_spoils_an_output() {
    for (index, bytes) in blocks().iter().enumerate() {
        corpus::offer("metadata", bytes);
        assert!(mutate("metadata", bytes, 60, pictures::metadata) > 30, "block {index}");
    }
}

#[test]
fn a_file_that_shrinks_is_reported_as_changed() {
    let folder = Folder::new();
    let path = folder.save("in.bmp", &waves(50, 50, Layout::RGB8), &WriteOptions::default());
    let picture = open(&path, None).unwrap();
    assert_eq!(picture.check_unchanged(), Ok(()));
    fs::File::options().write(true).open(&path).unwrap().set_len(100).unwrap();
    assert!(picture.check_unchanged().is_err());
    assert_eq!(decode(&picture, &Workspace::default()).unwrap_err().kind, Kind::Changed);
}

#[test]
fn an_abandoned_output_leaves_the_old_one_and_nothing_else() {
    let folder = Folder::new();
    let mut pixels = waves(300, 300, Layout::RGB8);
    let shape = pixels.shape;
    for name in ["old.dzi", "old.png"] {
        let path = folder.put(name, b"precious");
        let start = |overwrite| {
            create(
                &path,
                shape,
                &Metadata::default(),
                &WriteOptions::default(),
                overwrite,
                &Workspace::default(),
            )
        };
        assert_eq!(start(false).err().unwrap().hint, Some(Hint::Overwrite));
        assert!(start(true).unwrap().finish().is_err(), "rows are missing");
        let output = start(true).unwrap();
        output.write(0, &mut pixels.bytes).unwrap();
        drop(output.finish().unwrap());
        assert_eq!(fs::read(&path).unwrap(), b"precious");
    }
    assert_eq!(folder.names(), ["old.dzi", "old.png"]);
}

#[test]
fn deepzoom_replaces_its_own_folder_but_no_other() {
    let folder = Folder::new();
    let options = WriteOptions::default();
    folder.save("map.dzi", &waves(300, 300, Layout::RGB8), &options);
    folder.save("map.dzi", &waves(2, 2, Layout::RGB8), &options);
    assert_eq!((folder.names().len(), folder.path("map_files").read_dir().unwrap().count()), (2, 2));
    let precious = folder.put("map_files/style.css", b"precious");
    assert!(
        write(&folder.path("map.dzi"), &waves(2, 2, Layout::RGB8), &Metadata::default(), &options).is_err()
    );
    assert!(precious.exists());
}

#[test]
#[cfg(unix)]
fn replacing_follows_a_link_and_keeps_the_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::new();
    let pixels = waves(5, 5, Layout::RGB8);
    let real = folder.put("real.png", b"old");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real.png", folder.path("link.png")).unwrap();
    assert!(folder.save("link.png", &pixels, &WriteOptions::default()).is_symlink());
    assert_reads_as(&real, &pixels, 0.0, "the link's target");
    assert_eq!((real.metadata().unwrap().permissions().mode() & 0o777, folder.names().len()), (0o640, 2));
}
