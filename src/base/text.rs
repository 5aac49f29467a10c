//! Numbers, sizes and names as people read them.

use std::path::{Path, PathBuf};

/// `1234567` as `1,234,567`.
pub(crate) fn grouped(number: usize) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// A count of bytes in binary units: `1.5 GiB`.
pub(crate) fn bytes(count: usize) -> String {
    let power = (count.max(1).ilog(1024) as usize).min(4);
    let value = count as f64 / (1u64 << (10 * power)) as f64;
    let decimals = usize::from(value < 10.0 && value.fract() >= 0.05);
    format!("{value:.decimals$} {}", ["bytes", "KiB", "MiB", "GiB", "TiB"][power])
}

/// A rough length of time: `3 s`, `2 min`, `1 h 20 min`.
pub(crate) fn duration(seconds: f64) -> String {
    match seconds.ceil() as u64 {
        seconds @ ..90 => format!("{seconds} s"),
        seconds @ ..3570 => format!("{} min", (seconds + 30) / 60),
        seconds => format!("{} h {} min", (seconds + 30) / 3600, (seconds + 30) / 60 % 60),
    }
}

/// Spells out control characters, so that a file's name or metadata cannot steer a terminal.
pub(crate) fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// A text file as editors save it: UTF-8 or UTF-16, with or without a byte-order mark, or Latin-1,
/// and with any kind of line ending.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().map(|&pair| unit(pair)).collect::<Vec<_>>())
    };
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8(rest.to_vec())
            .unwrap_or_else(|_| rest.iter().map(|&byte| char::from(byte)).collect()),
    };
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// "`typed` is not a `what`", with the nearest valid name, or all of them if none is near.
pub(crate) fn unknown<'a>(what: &str, typed: &str, valid: impl IntoIterator<Item = &'a str>) -> String {
    let valid: Vec<&str> = valid.into_iter().collect();
    let likeness = |name: &str| strsim::jaro_winkler(&typed.to_lowercase(), name);
    match valid.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(name) if likeness(name) > 0.75 => {
            format!("unknown {what} \"{typed}\"; did you mean \"{name}\"?")
        }
        Some(_) => format!("unknown {what} \"{typed}\"; choose from {}", valid.join(", ")),
        None => format!("unknown {what} \"{typed}\"; there are none to set"),
    }
}

/// `"a", "b" or "c"`.
pub(crate) fn alternatives<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut quoted: Vec<String> = names.into_iter().map(|name| format!("\"{name}\"")).collect();
    let last = quoted.pop().unwrap_or_default();
    if quoted.is_empty() { last } else { format!("{} or {last}", quoted.join(", ")) }
}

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
    fn quantities_read_well() {
        assert_eq!([0, 999, 1000, 1_234_567].map(grouped), ["0", "999", "1,000", "1,234,567"]);
        assert_eq!([12, 1536, 64 << 20].map(bytes), ["12 bytes", "1.5 KiB", "64 MiB"]);
        assert_eq!([2.2, 125.0, 4800.0].map(duration), ["3 s", "2 min", "1 h 20 min"]);
    }

    #[test]
    fn numbers_in_names_sort_by_value() {
        let mut names = ["Frame10", "frame2", "é", "frame02", "frame", "frame2b", "a100"];
        names.sort_by(|a, b| natural_order(a, b));
        assert_eq!(names, ["a100", "frame", "frame02", "frame2", "frame2b", "Frame10", "é"]);
    }

    #[test]
    fn escape_sequences_are_spelled_out() {
        assert_eq!(printable("été\u{1b}[2J\n"), "été\\u{1b}[2J\\n");
    }

    #[test]
    fn the_nearest_name_is_suggested() {
        assert!(unknown("step", "Blurr", ["invert", "blur"]).ends_with("did you mean \"blur\"?"));
        assert!(unknown("step", "xyz", ["invert", "blur"]).ends_with("invert, blur"));
    }
}
