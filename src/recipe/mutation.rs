//! Steps, recipes and `.cube` tables with a few bytes changed are refused or work; none panics.

use std::path::Path;

use super::{Recipe, parse_step};
use crate::filter::{Chain, FILTERS, Step, cube_file};
use crate::geometry::Size;
use crate::histogram::Histogram;
use crate::pixel::Layout;
use crate::raster::Shape;
use crate::text;

const FIXTURES: &str = "tests/fixtures";

fn mutants(seed: &[u8], count: usize) -> impl Iterator<Item = String> {
    const WORDS: [&str; 14] =
        ["0", "-", "9999", "e99", "e-99", "nan", ",", "=", ":", "/", " ", "\n", "é", "\"["];
    let mut random = fastrand::Rng::with_seed(seed.len() as u64);
    (0..count).map(move |_| {
        let mut bytes = seed.to_vec();
        for _ in 0..random.usize(1..4) {
            let start = random.usize(..=bytes.len());
            let end = bytes.len().min(start + random.usize(..3));
            bytes.splice(start..end, WORDS[random.usize(..WORDS.len())].bytes());
        }
        text::decode(&bytes)
    })
}

/// Whether the steps could be lowered.
fn lower(steps: &[Step]) -> bool {
    let mut chain = Chain::new(Shape { size: Size::new(64, 48), layout: Layout::RGB8 }, None, 0);
    let histogram = Histogram::new(3);
    steps.iter().all(|step| step.lower(&mut chain, Some(&histogram)).is_ok())
        && chain.finish(Layout::RGB8.depth).cost().is_finite()
}

#[test]
fn mutated_steps() {
    let typed = FILTERS.iter().flat_map(|filter| mutants(filter.example.as_bytes(), 400));
    let steps: Vec<Step> = typed.filter_map(|text| parse_step(&text, Path::new(FIXTURES)).ok()).collect();
    assert!(steps.chunks(1).filter(|step| lower(step)).count() > 100);
    for step in steps {
        assert_eq!(parse_step(&step.to_string(), Path::new("")).unwrap(), step);
    }
}

#[test]
fn mutated_recipes() {
    let seed = std::fs::read(Path::new(FIXTURES).join("recipe-v1.toml")).unwrap();
    let recipes = mutants(&seed, 1500).filter_map(|text| Recipe::parse(&text, Path::new(FIXTURES)).ok());
    assert!(recipes.filter(|recipe| lower(&recipe.steps[..recipe.steps.len().min(4)])).count() > 10);
}

#[test]
fn mutated_tables() {
    let seed = std::fs::read(Path::new(FIXTURES).join("warm.cube")).unwrap();
    let accepted = mutants(&seed, 5000).filter(|text| cube_file::parse(text).is_ok()).count();
    assert!((10..4000).contains(&accepted), "{accepted}");
}
