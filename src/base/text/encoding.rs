//! Turns the bytes of a text file into text.

/// Reads UTF-8, or what a byte-order mark announces. Bytes that are not valid become U+FFFD.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    text.into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_order_mark_is_obeyed_and_removed() {
        assert_eq!(decode(b"\xef\xbb\xbf\xc3\xa9\r\n"), "é\r\n");
        assert_eq!(decode(b"\xff\xfe\xe9\0"), "é");
        assert_eq!(decode(b"\xfe\xff\0\xe9"), "é");
    }

    #[test]
    fn no_other_encoding_is_guessed() {
        assert_eq!(decode(b"\xe9t"), "\u{fffd}t");
    }
}
