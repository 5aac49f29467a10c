//! Finds the steps in TOML that does not read as a whole recipe.

use std::path::Path;

use serde::Deserialize;
use serde::de::IntoDeserializer;
use toml::de::{DeTable, DeValue};
use toml::{Spanned, Table, Value as Toml};

use super::steps::{MAX_STEPS, Recipe};

/// A document that has lost its version is read as the oldest.
const OLDEST_VERSION: i64 = 1;

impl Recipe {
    /// The steps of `text` that still read, each by itself. Paths may be relative to `base`.
    pub fn salvage(text: &str, base: &Path) -> Self {
        let (document, errors) = DeTable::parse_recoverable(text);
        let version = entry(document.get_ref(), "version").and_then(owned).filter(Toml::is_integer);
        let version = version.unwrap_or(Toml::Integer(OLDEST_VERSION));
        let faults: Vec<usize> = errors.iter().filter_map(|error| Some(error.span()?.start)).collect();
        let rating = entry(document.get_ref(), "rating")
            .and_then(owned)
            .map(|rating| format!("version = {version}\nrating = {rating}"));
        let mut recipe = rating.and_then(|alone| Self::parse(&alone, base).ok()).unwrap_or_default();
        let Some(DeValue::Array(steps)) = entry(document.get_ref(), "step").map(Spanned::get_ref) else {
            return recipe;
        };
        for (index, step) in steps.iter().enumerate() {
            // A step that has lost a line might still read, and mean something else.
            let end = steps.get(index + 1).map_or(usize::MAX, |next| next.span().start);
            if faults.iter().any(|fault| (step.span().start..end).contains(fault)) {
                continue;
            }
            let Some(step) = owned(step) else { continue };
            let alone =
                Table::from_iter([("version".into(), version.clone()), ("step".into(), vec![step].into())]);
            if let Ok(alone) = Self::parse_saved(&alone.to_string(), base) {
                recipe.steps.extend(alone.steps);
            }
        }
        recipe.steps.truncate(MAX_STEPS);
        recipe
    }

    /// Whether `text` is meant as a recipe with steps, be they sound or not.
    pub fn lists_steps(text: &str) -> bool {
        let (document, _) = DeTable::parse_recoverable(text);
        entry(document.get_ref(), "step").is_some_and(|steps| steps.get_ref().is_array())
    }
}

fn entry<'a, 'text>(table: &'a DeTable<'text>, name: &str) -> Option<&'a Spanned<DeValue<'text>>> {
    table.iter().find(|(key, _)| key.get_ref().eq_ignore_ascii_case(name)).map(|(_, value)| value)
}

fn owned(value: &Spanned<DeValue>) -> Option<Toml> {
    Toml::deserialize(value.clone().into_deserializer()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    const INVERT: &str = "[[step]]\nfilter = 'invert'\n";
    const FLIP: &str = "[[step]]\nfilter = 'flip'\n";

    fn salvaged(text: &str) -> String {
        format!("{:?}", Recipe::salvage(text, Path::new("")).steps)
    }

    #[test]
    fn a_bad_step_costs_only_itself() {
        for bad in [
            "filter = 'lut'\nfile = 'gone.cube'",
            "filter = 'saturation'\namount = = 2",
            "filter = 'saturation'\namount = 'cut sho",
            "filter = 'saturation'\n[[step.unknown]]\nfilter = 'edges'",
        ] {
            assert_eq!(
                salvaged(&format!("version = 1\n{INVERT}[[step]]\n{bad}\n{FLIP}")),
                "[invert, flip]",
                "{bad}"
            );
        }
    }

    #[test]
    fn a_file_that_is_cut_anywhere_keeps_its_whole_steps() {
        for length in "[[step]]\n".len()..FLIP.len() - 1 {
            assert_eq!(
                salvaged(&format!("version = 1\n{INVERT}{}", &FLIP[..length])),
                "[invert]",
                "{length}"
            );
        }
    }

    #[test]
    fn steps_are_found_by_structure_and_read_by_the_documents_version() {
        assert_eq!(salvaged("version = 1\nstep = [{filter = 'none'}, {filter = 'flip'}]"), "[flip]");
        assert_eq!(salvaged("version = 1\n# [[step]]\nfilter = 'invert'"), "[]");
        assert_eq!(salvaged(INVERT), "[invert]");
        assert_eq!(salvaged(&format!("version = 999\n{INVERT}")), "[]");
    }

    #[test]
    fn a_step_keeps_its_whole_mask_or_is_left_out() {
        let masked = |low| {
            format!(
                "{INVERT}[[step.mask]]\nshape = 'luminance'\n[[step.mask]]\nshape = 'luminance'\nlow = {low}\n"
            )
        };
        let text = format!("version = 2\n{}{}{FLIP}", masked("= 1"), masked("0.5"));
        assert_eq!(salvaged(&text), "[invert mask:luminance mask:luminance,low=0.5, flip]");
    }

    #[test]
    fn prose_about_steps_lists_none() {
        assert!(Recipe::lists_steps("[[step]]\nfilter = = 1") && Recipe::lists_steps("step = [{}]"));
        assert!(!Recipe::lists_steps("Begin each with [[step]], then") && !Recipe::lists_steps(""));
    }
}
