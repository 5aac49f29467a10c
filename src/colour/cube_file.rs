//! Reads `.cube` look-up tables, in Adobe's form and in Resolve's, which may put a 1D table in
//! front of a 3D one.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::error::{Error, InFile, Kind, Result};
use crate::base::text;
use crate::graph::{Cube, Curve, PointOp, Table};
use crate::system::small_file;

const LARGEST_FILE: u64 = 512 << 20;

pub(crate) struct CubeFile {
    pub path: PathBuf,
    pub checksum: u32,
    pub ops: Vec<PointOp>,
}

impl CubeFile {
    pub fn load(path: &Path) -> Result<Self> {
        let bytes = small_file::read(path, LARGEST_FILE).in_file(path)?;
        let ops = parse(&text::decode(&bytes)).in_file(path)?;
        Ok(Self { path: std::path::absolute(path)?, checksum: crc32fast::hash(&bytes), ops })
    }
}

impl PartialEq for CubeFile {
    fn eq(&self, other: &Self) -> bool {
        (&self.path, self.checksum) == (&other.path, other.checksum)
    }
}

impl std::fmt::Debug for CubeFile {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.path.fmt(f)
    }
}

/// What the keywords say of the 1D table or of the 3D one.
#[derive(Clone, Copy)]
struct Header {
    size: usize,
    low: [f64; 3],
    high: [f64; 3],
}

impl Header {
    fn onto_domain(self) -> Result<Option<PointOp>> {
        if (0..3).any(|channel| self.low[channel] >= self.high[channel]) {
            return Err(Error::new(Kind::Damaged, "DOMAIN_MIN must be below DOMAIN_MAX"));
        }
        let plain = (self.low, self.high) == ([0.0; 3], [1.0; 3]);
        Ok((!plain).then(|| PointOp::Curve(Curve::stretch(self.low, self.high))))
    }
}

pub(crate) fn parse(text: &str) -> Result<Vec<PointOp>> {
    let mut headers = [Header { size: 0, low: [0.0; 3], high: [1.0; 3] }; 2];
    let mut rows = Vec::new();
    for (index, line) in text.lines().flat_map(|line| line.split('\r')).enumerate() {
        read_line(line, &mut headers, &mut rows).map_err(|error| error.at(format!("line {}", index + 1)))?;
    }
    let [curves, cube] = headers;
    let expected = curves.size + cube.size.pow(3);
    if expected == 0 {
        return Err(Error::new(
            Kind::Damaged,
            "not a .cube table: it has neither LUT_3D_SIZE nor LUT_1D_SIZE",
        ));
    }
    if rows.len() != expected {
        return Err(Error::new(
            Kind::Damaged,
            format!("its size calls for {expected} rows, but it has {}", rows.len()),
        ));
    }
    let entries = rows.split_off(curves.size);
    let mut ops = Vec::new();
    if !rows.is_empty() {
        let table = |channel: usize| Table {
            samples: rows.iter().map(|row| row[channel]).collect(),
            beyond: [0.0; 2],
        };
        ops.extend(curves.onto_domain()?);
        ops.push(PointOp::Curve(Curve::Table(Arc::new([0, 1, 2].map(table)))));
    }
    if !entries.is_empty() {
        ops.extend(cube.onto_domain()?);
        ops.push(PointOp::Cube(Arc::new(Cube { side: cube.size, entries, is_trilinear: false })));
    }
    Ok(ops)
}

fn read_line(line: &str, headers: &mut [Header; 2], rows: &mut Vec<[f32; 3]>) -> Result<()> {
    let line = line.split('#').next().unwrap_or_default().trim();
    let Some(first) = line.split_whitespace().next() else { return Ok(()) };
    if !first.starts_with(char::is_alphabetic) {
        rows.push(numbers(line)?.map(|value| value as f32));
        return Ok(());
    }
    let rest = &line[first.len()..];
    let size = |largest: f64| match numbers(rest)? {
        [size] if size.fract() == 0.0 && (2.0..=largest).contains(&size) => Ok(size as usize),
        _ => Err(Error::new(Kind::Damaged, format!("{first} must be a whole number from 2 to {largest}"))),
    };
    let set_range = |header: &mut Header| {
        numbers(rest).map(|[low, high]| (header.low, header.high) = ([low; 3], [high; 3]))
    };
    match first.to_uppercase().as_str() {
        "LUT_1D_SIZE" => headers[0].size = size(65536.0)?,
        "LUT_3D_SIZE" => headers[1].size = size(256.0)?,
        "LUT_1D_INPUT_RANGE" => set_range(&mut headers[0])?,
        "LUT_3D_INPUT_RANGE" => set_range(&mut headers[1])?,
        "DOMAIN_MIN" => [headers[0].low, headers[1].low] = [numbers(rest)?; 2],
        "DOMAIN_MAX" => [headers[0].high, headers[1].high] = [numbers(rest)?; 2],
        // The title, and makers' own keywords.
        _ => {}
    }
    Ok(())
}

fn numbers<const N: usize>(text: &str) -> Result<[f64; N]> {
    let number = |word: &str| word.parse().ok().filter(|value: &f64| value.abs() < 1e30);
    let found: Option<Vec<f64>> = text.split_whitespace().map(number).collect();
    found.and_then(|found| found.try_into().ok()).ok_or_else(|| {
        let shown: String = text.trim().chars().take(40).collect();
        Error::new(
            Kind::Damaged,
            format!("expected {N} number(s) with a point for decimals, not \"{shown}\""),
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn letter_case_comments_and_encodings_make_no_difference() {
        let plain = parse("LUT_1D_SIZE 2\n0 0 0\n1 0.5 1\n").unwrap();
        let messy = "TITLE \"Été #2\"\r\n# note\r\n\r\nlut_1d_size\t2 # two\r\n 0 0 0\r\n1.0 5e-1 +1";
        let utf16: Vec<u8> =
            "\u{feff}".encode_utf16().chain(messy.encode_utf16()).flat_map(u16::to_le_bytes).collect();
        for bytes in [format!("\u{feff}{messy}").into_bytes(), utf16] {
            assert_eq!(parse(&text::decode(&bytes)).unwrap(), plain);
        }
    }

    #[test]
    fn faults_are_placed() {
        let cause = |text| parse(text).unwrap_err().cause;
        assert!(cause("LUT_1D_SIZE 2\n0 0 0\n1 0,5 1").starts_with("line 3"));
        assert!(cause("LUT_3D_SIZE 2\n0 0 0").contains("8 rows"));
        assert!(cause("LUT_3D_SIZE 9999").contains("2 to 256"));
        assert!(cause("hello").contains("not a .cube"));
    }
}
