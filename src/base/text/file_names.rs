//! Sorts and numbers the names of files.

use std::path::{Path, PathBuf};

/// Orders names as people do: `frame2` before `Frame10`.
pub(crate) fn natural_order(a: &str, b: &str) -> std::cmp::Ordering {
    /// A run of digits sorts as a zero, then by its length and digits without leading zeros.
    fn parts(mut name: &str) -> impl Iterator<Item = (char, usize, &str)> {
        std::iter::from_fn(move || {
            let first = name.chars().next()?;
            let rest = name.trim_start_matches(|character: char| character.is_ascii_digit());
            let number = name[..name.len() - rest.len()].trim_start_matches('0');
            name = if first.is_ascii_digit() { rest } else { &name[first.len_utf8()..] };
            let letter = if first.is_ascii_digit() { '0' } else { first.to_lowercase().next()? };
            Some((letter, number.len(), number))
        })
    }
    parts(a).cmp(parts(b)).then_with(|| a.cmp(b))
}

/// `a.tif` as `a-2.tif`.
pub(crate) fn numbered(name: &Path, number: usize) -> PathBuf {
    let mut stem = name.file_stem().unwrap_or_default().to_owned();
    stem.push(format!("-{number}"));
    name.with_file_name(stem).with_added_extension(name.extension().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_in_names_sort_by_value() {
        let mut names = ["Frame10", "frame2", "é", "frame02", "frame", "frame2b", "a100"];
        names.sort_by(|a, b| natural_order(a, b));
        assert_eq!(names, ["a100", "frame", "frame02", "frame2", "frame2b", "Frame10", "é"]);
    }
}
