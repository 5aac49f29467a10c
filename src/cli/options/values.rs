//! Counts, sizes and dimensions as they are typed.

use crate::base::error::{Error, Result};
use crate::base::geometry::Size;

pub(in crate::cli) fn parse_count(typed: &str) -> Result<usize> {
    match typed.parse() {
        Ok(count @ 1..) => Ok(count),
        _ => Err(Error::usage("must be a whole number from 1 up")),
    }
}

pub(in crate::cli) fn parse_dimensions(typed: &str) -> Result<Size> {
    let (width, height) =
        typed.split_once(['x', 'X', '×']).ok_or_else(|| Error::usage("must be like 8165x4915"))?;
    Size::new(parse_count(width)?, parse_count(height)?).within_limits()
}

/// `K`, `KiB` and `KB` all mean 1024, as they do for memory.
pub(super) fn parse_size(typed: &str) -> Result<usize> {
    let lower = typed.trim().to_lowercase();
    let (number, unit) = lower.split_at(lower.find(char::is_alphabetic).unwrap_or(lower.len()));
    let prefix = unit.strip_suffix("ib").or(unit.strip_suffix('b')).unwrap_or(unit);
    let power = ["", "k", "m", "g", "t"].iter().position(|&known| known == prefix);
    if let Some(power) = power
        && let Ok(number) = number.trim().parse::<f64>()
    {
        let bytes = number * 1024f64.powi(power as i32);
        if (1.0..1e18).contains(&bytes) {
            return Ok(bytes as usize);
        }
    }
    Err(Error::usage("must be a size such as 256MiB or 2G"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_binary_however_they_are_spelled() {
        let sizes = ["4096", "4k", "4 KiB", "1.5MB", "2G"].map(|typed| parse_size(typed).unwrap());
        assert_eq!(sizes, [4096, 4096, 4096, 3 << 19, 2 << 30]);
        assert!(["", "0", "-1G", "lots", "2X", "1e99"].iter().all(|typed| parse_size(typed).is_err()));
    }
}
