//! Dusty scans, with and without infrared.

use std::path::Path;

use crate::base::geometry::Size;

pub(crate) const SCAN: Size = Size::new(500, 420);

/// How much light the specks and one curled hair let through. Some lie where the cleaning's cells meet.
pub(crate) fn through_dust(x: usize, y: usize) -> f64 {
    const SPECKS: [[f64; 3]; 6] = [
        [60.0, 50.0, 2.0],
        [200.0, 90.0, 4.0],
        [384.0, 200.0, 3.0],
        [384.0, 384.0, 3.5],
        [120.0, 330.0, 1.5],
        [450.0, 60.0, 3.0],
    ];
    let (x, y) = (x as f64, y as f64);
    let beyond_hair =
        if y > 180.0 && x > 230.0 { ((x - 230.0).hypot(y - 180.0) - 66.0).abs() - 1.0 } else { 9.0 };
    let beyond = SPECKS
        .iter()
        .map(|[left, top, radius]| (x - left).hypot(y - top) - radius)
        .fold(beyond_hair, f64::min);
    1.0 - 0.85 * (0.5 - beyond).clamp(0.0, 1.0)
}

/// Seeded, with a standard deviation of 0.012.
pub(crate) fn grain(x: usize, y: usize) -> f64 {
    let mut random = fastrand::Rng::with_seed((y * 100_003 + x) as u64);
    0.024 * (random.f64() + random.f64() + random.f64() - 1.5)
}

pub(crate) fn sky(x: usize, y: usize, channel: usize) -> f64 {
    [0.35 + y as f64 / 2000.0, 0.45 + x as f64 / 3000.0, 0.8 - y as f64 / 3000.0][channel] + grain(x, y)
}

/// A sky with small dark dots of its own, which only infrared can tell from dust.
pub(crate) fn dotted(x: usize, y: usize, channel: usize) -> f64 {
    let is_dot = (x % 70).abs_diff(25).max((y % 70).abs_diff(15)) < 3;
    sky(x, y, channel) * if is_dot { 0.3 } else { 1.0 }
}

#[derive(Clone, Copy)]
pub(crate) enum ScanLayout {
    FourthSample,
    OwnPage,
}

/// Writes a 16-bit scan as a scanner's program would. Channel 3 of `sample` is the infrared.
pub(crate) fn write_scan(path: &Path, layout: ScanLayout, sample: impl Fn(usize, usize, usize) -> f64) {
    let pages: &[(u32, &[usize])] = match layout {
        ScanLayout::FourthSample => &[(0, &[0, 1, 2, 3])],
        ScanLayout::OwnPage => &[(0, &[0, 1, 2]), (4, &[3])],
    };
    let mut file = b"II*\0\0\0\0\0A scanner\0".to_vec();
    let mut link = 4;
    for &(subfile_type, channels) in pages {
        let start = file.len() as u32;
        for index in 0..SCAN.area() {
            for &channel in channels {
                file.extend(
                    ((sample(index % SCAN.width, index / SCAN.width, channel) * 65535.0).round() as u16)
                        .to_le_bytes(),
                );
            }
        }
        let (end, count) = (file.len() as u32, channels.len() as u32);
        file[link..link + 4].copy_from_slice(&end.to_le_bytes());
        let numbers = [
            (254, subfile_type),
            (256, SCAN.width as u32),
            (257, SCAN.height as u32),
            (258, 16),
            (262, count.min(2)),
            (273, start),
            (277, count),
            (279, end - start),
        ];
        // Each is a tag, a type, a count and a value. The last points to the software's name.
        let entries = Vec::from_iter(
            numbers.map(|(tag, value)| (tag, 4u16, 1u32, value)).into_iter().chain([(305u16, 2, 10, 8)]),
        );
        file.extend((entries.len() as u16).to_le_bytes());
        for (tag, kind, count, value) in entries {
            file.extend(
                [&tag.to_le_bytes()[..], &kind.to_le_bytes(), &count.to_le_bytes(), &value.to_le_bytes()]
                    .concat(),
            );
        }
        link = file.len();
        file.extend([0; 4]);
    }
    std::fs::write(path, file).unwrap();
}

/// A scan that names this software, in nine letters.
pub(crate) fn write_scan_by(software: &str, path: &Path) {
    write_scan(path, ScanLayout::OwnPage, |_, _, _| 0.5);
    let mut file = std::fs::read(path).unwrap();
    file[8..17].copy_from_slice(software.as_bytes());
    std::fs::write(path, file).unwrap();
}

/// Colour film of `dotted` under the dust. Its infrared has the red's ghost, and lies off by 2 and 1.
pub(crate) fn colour_film(x: usize, y: usize, channel: usize) -> f64 {
    if channel < 3 {
        return dotted(x, y, channel) * through_dust(x, y);
    }
    let (x, y) = (x.saturating_sub(2), y.saturating_sub(1));
    0.9 * dotted(x, y, 0).powf(0.2) * through_dust(x, y) + grain(y, x) / 4.0
}
