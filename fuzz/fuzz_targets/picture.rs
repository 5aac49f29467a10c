//! Any bytes as an input file. A panic is a finding, even one that the program would contain.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| tilewright::fuzz_picture(bytes));
