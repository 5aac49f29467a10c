//! IPTC's IIM records: a list of numbered datasets.

/// A dataset's record and its number there.
pub type Dataset = (u8, u8);

/// The character set, and the version of the record that describes the picture.
const STRUCTURE: &[Dataset] = &[(1, 90), (2, 0)];
/// The author, the author's title, the credit line and the copyright notice.
pub const RIGHTS: &[Dataset] = &[(2, 80), (2, 85), (2, 110), (2, 116)];
/// The place shown, as a code and a name; the city, the place in it, the state; the country, twice.
pub const LOCATION: &[Dataset] = &[(2, 26), (2, 27), (2, 90), (2, 92), (2, 95), (2, 100), (2, 101)];

/// The wanted datasets, if there are any. Those from the first damaged or oversized one on are left out.
pub fn retain(mut records: &[u8], is_wanted: impl Fn(Dataset) -> bool) -> Option<Vec<u8>> {
    let mut kept = Vec::new();
    let mut has_content = false;
    while let &[0x1c, record, number, high @ ..0x80, low, ..] = records
        && let Some(dataset) = records.split_off(..5 + usize::from(u16::from_be_bytes([high, low])))
    {
        if STRUCTURE.contains(&(record, number)) {
            kept.extend(dataset);
        } else if is_wanted((record, number)) {
            kept.extend(dataset);
            has_content = true;
        }
    }
    has_content.then_some(kept)
}
