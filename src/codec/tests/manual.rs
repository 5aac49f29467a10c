//! The manual's table of formats follows from the code.

use std::path::Path;

use crate::base::geometry::MAX_SIDE;
use crate::base::text::{bytes, grouped};
use crate::codec::metadata::MetadataPart;
use crate::codec::{FORMATS, Format, WriteOptions};

fn row(format: &Format) -> String {
    let list = |items: Vec<String>| items.join(", ");
    let writes = format.capabilities(&WriteOptions::default()).map(|capabilities| {
        let mut facts: Vec<_> = capabilities.depths.iter().map(ToString::to_string).collect();
        facts.extend(capabilities.alpha.then(|| "alpha".into()));
        facts.extend(
            (capabilities.largest.width < MAX_SIDE)
                .then(|| format!("up to {} a side", grouped(capabilities.largest.width))),
        );
        facts.extend(
            (capabilities.max_bytes < usize::MAX).then(|| format!("up to {}", bytes(capabilities.max_bytes))),
        );
        if format.written_extensions() != format.extensions {
            facts.push(format!("as `.{}`", format.written_extensions().join("`, `.")));
        }
        list(facts)
    });
    let keeps = format.writer().map_or(&[][..], |writer| writer.keeps);
    let cells = [
        format.name.into(),
        list(format.extensions.iter().map(|extension| format!("`.{extension}`")).collect()),
        format.reads.into(),
        writes.unwrap_or_default(),
        list(keeps.iter().copied().map(MetadataPart::name).map(String::from).collect()),
        if format.streams { "yes" } else { "no" }.into(),
    ];
    format!("| {} |\n", cells.join(" | "))
}

#[test]
fn the_table_of_formats_is_current() {
    let head =
        "| Format | Extensions | Reads | Writes | Metadata written | Streams |\n|---|---|---|---|---|---|\n";
    let table: String =
        [head.to_owned()].into_iter().chain(FORMATS.iter().map(|format| row(format))).collect();
    let page =
        std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/formats.md")).unwrap();
    assert!(
        page.replace('\r', "").contains(&format!("\n\n{table}\n")),
        "docs/formats.md should have:\n\n{table}"
    );
}

/// The Windows installer and the Mac's bundle are made from that list.
#[test]
fn the_packages_offer_to_open_all_that_is_read() {
    let read = FORMATS.iter().filter(|format| format.can_read()).flat_map(|format| format.extensions);
    let listed = include_str!("../../../packaging/extensions.txt").split_whitespace();
    assert_eq!(Vec::from_iter(listed), Vec::from_iter(read.copied()));
}
