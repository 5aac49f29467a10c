//! Photoshop's list of image resources, which also carries IPTC in JPEG and PNG files.

use crate::codec::io::bytes::{ByteOrder, Bytes};

pub const IPTC: usize = 1028;

/// Each resource's number and contents, up to the first that is damaged.
pub fn resources(mut list: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    std::iter::from_fn(move || {
        let number = list.number_at(4, 2, ByteOrder::Big).ok()?;
        let name_end = (7 + usize::from(*list.get(6)?)).next_multiple_of(2);
        let length = list.number_at(name_end, 4, ByteOrder::Big).ok()?;
        let contents = list.get(name_end + 4..)?.get(..length)?;
        // Other programs add resources under signatures of their own.
        let number = if list.starts_with(b"8BIM") { number } else { 0 };
        list = list.get(name_end + 4 + length.next_multiple_of(2)..).unwrap_or_default();
        Some((number, contents))
    })
}

/// The IPTC records in a list of resources, or in a block that is bare records already.
pub fn iptc(block: &[u8]) -> Option<Vec<u8>> {
    let bare = Some(block).filter(|block| block.starts_with(&[0x1c]));
    let records = bare.or_else(|| Some(resources(block).find(|(number, _)| *number == IPTC)?.1))?;
    // TIFF pads the records with zeros, which are not part of them.
    let mut end = 0;
    while let Some(&[0x1c, _, _, high, low]) = records.get(end..end + 5) {
        end = if high < 0x80 { end + 5 + ByteOrder::Big.number(&[high, low]) } else { records.len() };
    }
    (end > 0).then(|| records[..end.min(records.len())].to_vec())
}

/// A list with IPTC as its one resource.
pub fn wrap_iptc(records: &[u8]) -> Vec<u8> {
    let number = (IPTC as u16).to_be_bytes();
    let length = (records.len() as u32).to_be_bytes();
    [b"8BIM", &number[..], &[0, 0], &length, records, &[0][..records.len() % 2]].concat()
}
