//! Texts with a few bytes changed are refused or work; none panics. The seeds are the fuzzer's too.

use std::path::Path;

use super::steps::FIXTURES;
use super::{corpus, exercise};
use crate::base::error::Kind;
use crate::filters::FILTERS;

fn seeds(parser: &str) -> Vec<Vec<u8>> {
    let fixture = |name| std::fs::read(Path::new(FIXTURES).join(name)).unwrap();
    let examples = FILTERS.iter().map(|filter| filter.example);
    match parser {
        "steps" => examples
            .chain(["resize:width=40,kernel=cubic\nrotate:12\ncrop:x=1,y=2,width=9,height=5\nblur:30"])
            .map(Vec::from)
            .collect(),
        "recipes" => vec![
            fixture("recipe-v1.toml"),
            "version = 1\n[[step]]\nfilter = 'curves'\npoints = [[0, 0.1], [1, 1]]\n[output]\ndpi = 72"
                .into(),
        ],
        "cube" => vec![
            fixture("warm.cube"),
            "LUT_1D_SIZE 2\nDOMAIN_MIN -1 0 0\nDOMAIN_MAX 1 2 1\nLUT_1D_INPUT_RANGE 0 4\n0 0 0\n1 0.5 1"
                .into(),
        ],
        _ => ["{folder}/{stem}-{n:04}", "{ext}", "{{{width}x{height}}}"].map(Vec::from).into(),
    }
}

/// Of `count` mutants of each seed, some must get through and some must not.
fn try_mutants(parser: &str, words: &[&str], count: usize) {
    let mut random = fastrand::Rng::with_seed(6);
    let seeds = seeds(parser);
    let mut accepted = 0;
    for seed in &seeds {
        corpus::offer(parser, seed);
    }
    for seed in seeds.iter().flat_map(|seed| std::iter::repeat_n(seed, count)) {
        let mut bytes = seed.clone();
        for _ in 0..random.usize(1..4) {
            let start = random.usize(..=bytes.len());
            let end = bytes.len().min(start + random.usize(..3));
            bytes.splice(start..end, words[random.usize(..words.len())].bytes());
        }
        match exercise(parser, &bytes) {
            Ok(()) => accepted += 1,
            Err(error) => assert_ne!(error.kind, Kind::Internal, "{}: {error}", bytes.escape_ascii()),
        }
    }
    assert!((100..seeds.len() * count * 4 / 5).contains(&accepted), "{accepted}");
}

const WORDS: &[&str] = &["0", "-", "9999", "e99", "e-99", "nan", ",", "=", ":", "/", " ", "\n", "é", "\"["];

#[test]
fn mutated_steps() {
    try_mutants("steps", WORDS, 400);
}

#[test]
fn mutated_recipes() {
    try_mutants("recipes", WORDS, 1500);
}

#[test]
fn mutated_tables() {
    try_mutants("cube", WORDS, 2500);
}

#[test]
fn mutated_templates() {
    let words = ["{", "}", "{ext}", "{folder}", "{stem}", "{n:", ".", "/", "\\", ":", "é", "\0", "9", "x"];
    try_mutants("templates", &words, 7000);
}
