//! A step as it is typed: `name`, `name:value` or `name:key=value,key=value`.

use std::path::Path;

use crate::base::error::{Error, Result};
use crate::filters::{self, Filter, Kind, Step};

/// Paths in the step may be relative to `base`.
pub(crate) fn parse_step(text: &str, base: &Path) -> Result<Step> {
    let (name, values) = text.split_once(':').unwrap_or((text, ""));
    let filter = filters::find(name.trim())?;
    split(filter, values)
        .and_then(|pairs| Step::from_text(filter, &pairs, base))
        .map_err(|error| error.at(filter.name))
}

fn split(filter: &Filter, values: &str) -> Result<Vec<(String, String)>> {
    let mut pairs: Vec<(String, String)> = Vec::new();
    let is_key = |key: &str| key.trim().chars().all(|c| c.is_ascii_alphabetic() || c == '-' || c == '_');
    let takes_commas = |key: &str| {
        filter.params.iter().any(|param| {
            param.name.eq_ignore_ascii_case(key)
                && matches!(param.kind, Kind::Lut | Kind::Profile | Kind::Matrix)
        })
    };
    for piece in values.split(',').filter(|piece| !piece.trim().is_empty()) {
        match (piece.split_once('=').filter(|(key, _)| is_key(key)), pairs.last_mut(), filter.params.first())
        {
            (Some((key, value)), ..) => pairs.push((key.trim().into(), value.into())),
            (None, None, Some(first)) => pairs.push((first.name.into(), piece.into())),
            (None, None, None) => return Err(Error::usage("it takes no value")),
            (None, Some((key, value)), _) if takes_commas(key) => *value = format!("{value},{piece}"),
            (None, Some(_), _) => {
                return Err(Error::usage(format!(
                    "\"{piece}\" has no name; write key=value, and a point for decimals"
                )));
            }
        }
    }
    Ok(pairs)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(text: &str) -> String {
        parse_step(text, Path::new("")).map_or_else(|error| error.to_string(), |step| step.to_string())
    }

    #[test]
    fn every_spelling_of_a_step_means_the_same() {
        for text in ["sharpen:2,amount=0.5", "Sharpen: Amount = 0.50 , SIGMA=2e0,"] {
            assert_eq!(parsed(text), "sharpen:sigma=2,amount=0.5");
        }
        assert_eq!(parsed("crop:aspect=3:2"), "crop:aspect=3:2");
        assert_eq!(parsed("curves:1/1 0/0.1"), "curves:points=0/0.1 1/1");
    }

    #[test]
    fn a_wrong_step_names_what_would_be_right() {
        for (text, expected) in [
            ("blurr:3", "did you mean \"blur\""),
            ("blur:sigm=3", "did you mean \"sigma\""),
            ("blur:nan", "blur: sigma must be a number from 0.1 to 500"),
            ("blur", "sigma is missing"),
            ("blur:1,5", "a point for decimals"),
            ("blur:1,sigma=2", "given twice"),
            ("median:1.5", "whole number from 1 to 7"),
            ("resize:width=9,scale=2", "not both"),
            ("resize:9,kernel=lanczos", "did you mean \"lanczos3\""),
            ("levels:black=0.5,white=0.5", "above black"),
            ("curves:0/0 0/1", "only once"),
            ("invert:1", "no value"),
            ("profile:srbg", "did you mean \"srgb\""),
            ("lut:absent,1.cube", "absent,1.cube: lut: no such file"),
        ] {
            assert!(parsed(text).contains(expected), "{text}: {}", parsed(text));
        }
    }
}
