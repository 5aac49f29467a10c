//! Files whose tables are far larger than what may be held of them.

use super::built::psd;
use super::support::*;
use crate::base::geometry::Size;
use crate::codec::{Compression, WriteOptions};
use crate::raster::{Depth, Layout};

#[test]
fn a_long_table_of_tiles_goes_straight_to_the_file() {
    let folder = Folder::new();
    let pixels = waves(1, 4100 * 256, Layout::new(Depth::U8, 1));
    for bigtiff in [false, true] {
        let options = WriteOptions { tiled: true, bigtiff, ..compressed(Compression::Zstd) };
        let path = folder.save("out.tif", &pixels, &options);
        let report = folder.run("tiffinfo -s out.tif");
        assert!(report.contains("4100 Tiles") && !report.contains("arning"), "{}", &report[..400]);
        let picture = crate::codec::open(&path, None).unwrap();
        let source = random_source(&picture);
        for rect in pixels.shape.size.rect().tiles(Size::new(1, 256)).skip(4090) {
            assert_eq!(*part(&*source, pixels.shape, rect).bytes, *part(&pixels, pixels.shape, rect).bytes);
        }
    }
}

#[test]
fn any_packed_row_of_a_tall_composite_is_found() {
    const HEIGHT: usize = 700;
    let mut table = vec![0, 1];
    let mut rows = Vec::new();
    let mut expected = waves(2, HEIGHT, Layout::new(Depth::U8, 1));
    for (y, pixels) in expected.bytes.chunks_mut(2).enumerate() {
        pixels.fill(y as u8);
        // A literal pair and a run of two differ in length.
        let row = if y % 3 == 0 { vec![1, y as u8, y as u8] } else { vec![255, y as u8] };
        table.extend([0, row.len() as u8]);
        rows.extend(row);
    }
    let mut file = psd(false, (1, 1), 0, &[table, rows].concat());
    file[14..18].copy_from_slice(&(HEIGHT as u32).to_be_bytes());
    assert_reads_as(&Folder::new().put("in.psd", &file), &expected, 0.0, "a tall composite");
}

/// Memory is measured as Linux reports it, in a process that runs no other test.
#[cfg(target_os = "linux")]
mod measured {
    use std::os::unix::fs::FileExt;
    use std::path::Path;

    use super::*;
    use crate::base::geometry::Rect;
    use crate::codec::io::bytes::ByteOrder;
    use crate::codec::metadata::ifd::{Directory, Packer, TagValue, tag};
    use crate::codec::{Metadata, create, open};
    use crate::raster::{Shape, Sink};
    use crate::system::Workspace;

    fn peak_bytes() -> usize {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        line.trim_end_matches("kB").trim().parse::<usize>().unwrap() << 10
    }

    /// Starts the calling test again on its own, where `work` must add less than `most` bytes to the peak.
    fn assert_takes_less_than(most: usize, work: impl FnOnce()) {
        const ALONE: &str = "TILEWRIGHT_TEST_ALONE";
        if std::env::var_os(ALONE).is_some() {
            let before = peak_bytes();
            work();
            let taken = peak_bytes() - before;
            assert!(taken < most, "{} MiB", taken >> 20);
            return;
        }
        let outcome = std::process::Command::new(std::env::current_exe().unwrap())
            .args(["--exact", std::thread::current().name().unwrap()])
            .env(ALONE, "1")
            .env("RAYON_NUM_THREADS", "4")
            .output()
            .unwrap();
        let report = String::from_utf8_lossy(&outcome.stdout);
        assert!(outcome.status.success() && report.contains("1 passed"), "{report}");
    }

    /// A square of tiles of 16 pixels a side. Only the last is stored, and it is all sevens.
    fn write_sparse_tiff(path: &Path, side: usize) {
        let count = (side / 16) * (side / 16);
        let offsets = 8 + 256;
        let lengths = offsets + 4 * count;
        let end = lengths + 4 * count;
        let mut tags = Directory::default();
        for (tag, number) in [
            (tag::WIDTH, side),
            (tag::HEIGHT, side),
            (tag::TILE_WIDTH, 16),
            (tag::TILE_HEIGHT, 16),
            (tag::BITS_PER_SAMPLE, 8),
        ] {
            tags.set(tag, TagValue::long(number));
        }
        tags.set(tag::TILE_OFFSETS, TagValue::offsets_in_file(offsets, count, false));
        tags.set(tag::TILE_BYTE_COUNTS, TagValue::offsets_in_file(lengths, count, false));
        let mut packer = Packer::new(ByteOrder::Little, false, end);
        let first = packer.push(&tags);
        let file = std::fs::File::create(path).unwrap();
        file.write_all_at(&[packer.header(first), vec![7; 256]].concat(), 0).unwrap();
        file.write_all_at(&8u32.to_le_bytes(), lengths as u64 - 4).unwrap();
        file.write_all_at(&256u32.to_le_bytes(), end as u64 - 4).unwrap();
        file.write_all_at(&packer.into_bytes(), end as u64).unwrap();
    }

    #[test]
    fn the_places_of_four_million_tiles_are_not_held() {
        assert_takes_less_than(16 << 20, || {
            const SIDE: usize = 32_000;
            let folder = Folder::new();
            write_sparse_tiff(&folder.path("in.tif"), SIDE);
            let picture = open(&folder.path("in.tif"), None).unwrap();
            let bottom = part(&*random_source(&picture), picture.shape, Rect::new(0, SIDE - 40, SIDE, 40));
            assert_eq!(
                bottom.bytes.iter().map(|&sample| usize::from(sample)).sum::<usize>(),
                (7 + 255) * 256
            );
            assert_eq!(bottom.bytes.last_chunk(), Some(&[7, 255]));
        });
    }

    #[test]
    fn wide_rows_of_tiles_that_are_ready_too_early_wait_on_the_disk() {
        assert_takes_less_than(24 << 20, || {
            let folder = Folder::new();
            let shape = Shape { size: Size::new(40_000, 1024), layout: Layout::new(Depth::U8, 1) };
            let workspace =
                Workspace { memory: 8 << 20, scratch: folder.path("scratch"), ..Workspace::default() };
            let options = WriteOptions { tiled: true, ..compressed(Compression::None) };
            let output =
                create(&folder.path("out.tif"), shape, &Metadata::default(), &options, false, &workspace)
                    .unwrap();
            for top in (0..1024).step_by(16).rev() {
                output.write(top, &mut vec![(top / 16) as u8; 16 * shape.row_bytes()]).unwrap();
            }
            output.finish().unwrap().commit().unwrap();
            let picture = open(&folder.path("out.tif"), None).unwrap();
            let column = part(&*random_source(&picture), shape, Rect::new(39_999, 0, 1, 1024));
            assert!(column.bytes.iter().enumerate().all(|(y, &sample)| usize::from(sample) == y / 16));
        });
    }
}
