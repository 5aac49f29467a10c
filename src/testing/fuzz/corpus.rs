//! Gives the fuzzer the inputs that the mutation tests start from, as its first corpus.

use std::path::Path;

/// Saves `bytes` as a seed for `parser`, if `scripts/fuzz` has named a folder for them.
pub(crate) fn offer(parser: &str, bytes: &[u8]) {
    if let Some(corpus) = std::env::var_os("TILEWRIGHT_FUZZ_CORPUS") {
        let folder = Path::new(&corpus).join(parser);
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join(format!("seed-{:08x}", crc32fast::hash(bytes))), bytes).unwrap();
    }
}
