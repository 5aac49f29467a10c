//! Turns the bytes of a text file into text.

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
