//! Numbers, colours and positions as they are typed. Each gives `None` for text that it cannot read.

use super::position::{Length, Position, PrintLength};

pub(super) fn number(typed: &str) -> Option<f64> {
    // Word processors turn a hyphen into a true minus.
    typed.replace('−', "-").parse().ok().filter(|value: &f64| value.is_finite())
}

pub(super) fn numbers(typed: &str, separators: &[char]) -> Option<Vec<f64>> {
    let words = typed.split(|c: char| c.is_whitespace() || separators.contains(&c));
    words.filter(|word| !word.is_empty()).map(number).collect()
}

pub(super) fn triple(typed: &str) -> Option<[f64; 3]> {
    match numbers(typed, &['/'])?[..] {
        [all] => Some([all; 3]),
        [red, green, blue] => Some([red, green, blue]),
        _ => None,
    }
}

pub(super) fn hex_colour(typed: &str) -> Option<[f64; 3]> {
    let digits = typed.strip_prefix('#').filter(|digits| digits.len() == 6)?;
    let [_, rgb @ ..] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    Some(rgb.map(|byte| f64::from(byte) / 255.0))
}

pub(super) fn named_colour(typed: &str) -> Option<[f64; 3]> {
    let mut names = [("white", 1.0), ("black", 0.0)].into_iter();
    names.find(|(name, _)| name.eq_ignore_ascii_case(typed)).map(|(_, level)| [level; 3])
}

pub(super) fn print_length(typed: &str) -> Option<PrintLength> {
    let typed = typed.to_lowercase();
    let in_unit = |unit: (&'static str, f64)| {
        Some(PrintLength { number: number(typed.strip_suffix(unit.0)?.trim())?, unit })
    };
    PrintLength::UNITS.into_iter().find_map(in_unit)
}

pub(super) fn points(typed: &str) -> Option<Vec<[f64; 2]>> {
    let point = |word: &str| numbers(word, &['/'])?.try_into().ok();
    let mut points: Vec<[f64; 2]> = typed.split_whitespace().map(point).collect::<Option<_>>()?;
    points.sort_by(|a, b| a[0].total_cmp(&b[0]));
    Some(points)
}

pub(super) fn length(typed: &str) -> Option<Length> {
    match typed.strip_suffix('%') {
        Some(percent) => number(percent).map(Length::Percent),
        None => number(typed).map(Length::Pixels),
    }
}

pub(super) fn lengths(typed: &str) -> Option<Vec<Length>> {
    typed.split(|c: char| c.is_whitespace() || c == '/').filter(|word| !word.is_empty()).map(length).collect()
}

pub(super) fn position(typed: &str) -> Option<Position> {
    let [x, y] = lengths(typed)?.try_into().ok()?;
    Some(Position { x, y })
}
