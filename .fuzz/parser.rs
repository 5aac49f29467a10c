//! Any bytes into the parser that `PARSER` names. A panic is a finding, even one that the program
//! would contain.

#![no_main]

use std::sync::LazyLock;

static PARSER: LazyLock<String> =
    LazyLock::new(|| std::env::var("PARSER").expect("scripts/fuzz sets PARSER"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| tilewright::fuzz(&PARSER, bytes));
