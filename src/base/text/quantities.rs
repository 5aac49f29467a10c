//! Counts, sizes and lengths of time as people read them.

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantities_read_well() {
        assert_eq!([0, 999, 1000, 1_234_567].map(grouped), ["0", "999", "1,000", "1,234,567"]);
        assert_eq!([12, 1536, 64 << 20].map(bytes), ["12 bytes", "1.5 KiB", "64 MiB"]);
        assert_eq!([2.2, 125.0, 4800.0].map(duration), ["3 s", "2 min", "1 h 20 min"]);
    }
}
