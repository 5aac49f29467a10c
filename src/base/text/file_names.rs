//! The names of files: their extensions, their order and their numbering.

use std::cmp::Ordering;
use std::path::{Path, PathBuf};

/// Whether the extension is one of `known`, in any letter case.
pub(crate) fn has_extension(path: &Path, known: &[&str]) -> bool {
    path.extension().is_some_and(|extension| known.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

/// Orders names as people do: `frame2` before `Frame10`. A batch numbers its outputs in this order,
/// so a change to it would rename users' files.
pub(crate) fn natural_order(a: &str, b: &str) -> Ordering {
    SortKeys { rest: a }.cmp(SortKeys { rest: b }).then_with(|| a.cmp(b))
}

/// One character of a name, or one run of digits. The fields are compared in their order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SortKey<'a> {
    /// In lower case. Among other characters, a number sorts where a zero would.
    character: char,
    digit_count: usize,
    /// The number without its leading zeros.
    digits: &'a str,
}

struct SortKeys<'a> {
    rest: &'a str,
}

impl<'a> Iterator for SortKeys<'a> {
    type Item = SortKey<'a>;

    fn next(&mut self) -> Option<SortKey<'a>> {
        let first = self.rest.chars().next()?;
        if !first.is_ascii_digit() {
            self.rest = &self.rest[first.len_utf8()..];
            return Some(SortKey { character: first.to_lowercase().next()?, digit_count: 0, digits: "" });
        }
        let (number, rest) = self.rest.split_at(self.rest.bytes().take_while(u8::is_ascii_digit).count());
        self.rest = rest;
        let digits = number.trim_start_matches('0');
        Some(SortKey { character: '0', digit_count: digits.len(), digits })
    }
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
