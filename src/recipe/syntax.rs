//! Steps and masks as they are typed: `name`, `name:value` or `name:key=value,key=value`, and
//! `mask:shape,key=value`.

use std::path::Path;

use crate::base::error::{Error, Result};
use crate::filters::{self, Files, MaskShape, Param, ParamKind, Step};

/// One word of a command line.
pub(super) enum Typed {
    Step(Step),
    /// It belongs to the step before it.
    Shape(MaskShape),
}

pub(crate) fn is_mask(text: &str) -> bool {
    text.split(':').next().is_some_and(|name| name.trim().eq_ignore_ascii_case("mask"))
}

/// Paths may be relative to `base`.
pub(super) fn parse(text: &str, base: &Path) -> Result<Typed> {
    if is_mask(text) {
        let (_, values) = text.split_once(':').unwrap_or_default();
        return parse_shape(values, base).map(Typed::Shape).map_err(|error| error.at("mask"));
    }
    parse_step(text, base).map(Typed::Step)
}

/// Paths in the step may be relative to `base`.
pub(crate) fn parse_step(text: &str, base: &Path) -> Result<Step> {
    let (name, values) = text.split_once(':').unwrap_or((text, ""));
    let filter = filters::find(name.trim())?;
    split(filter.params, values)
        .and_then(|pairs| Step::from_text(filter, &pairs, base, Files::Needed))
        .map_err(|error| error.at(filter.name))
}

fn parse_shape(text: &str, base: &Path) -> Result<MaskShape> {
    let (name, values) = text.split_once(',').unwrap_or((text, ""));
    let name = name.trim();
    let kind = filters::find_shape(name.strip_prefix("shape=").unwrap_or(name))?;
    split(kind.params, values)
        .and_then(|pairs| MaskShape::from_text(kind, &pairs, base, Files::Needed))
        .map_err(|error| error.at(kind.name))
}

fn split(params: &[Param], values: &str) -> Result<Vec<(String, String)>> {
    let mut pairs: Vec<(String, String)> = Vec::new();
    let is_key = |key: &str| key.trim().chars().all(|c| c.is_ascii_alphabetic() || c == '-' || c == '_');
    let takes_commas = |key: &str| {
        params.iter().any(|param| {
            param.name.eq_ignore_ascii_case(key)
                && matches!(
                    param.kind,
                    ParamKind::Text
                        | ParamKind::Lut
                        | ParamKind::Picture
                        | ParamKind::Profile
                        | ParamKind::Matrix
                )
        })
    };
    for piece in values.split(',').filter(|piece| !piece.trim().is_empty()) {
        // Within a text, only a parameter's own name begins the next value.
        let in_hand = pairs.last().map(|(key, _)| key.as_str());
        let is_text = params.iter().any(|param| {
            matches!(param.kind, ParamKind::Text)
                && in_hand.is_some_and(|key| param.name.eq_ignore_ascii_case(key))
        });
        let is_known = |key: &str| params.iter().any(|param| param.name.eq_ignore_ascii_case(key.trim()));
        match (
            piece.split_once('=').filter(|(key, _)| is_key(key) && (!is_text || is_known(key))),
            pairs.last_mut(),
            params.first(),
        ) {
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
        match parse(text, Path::new("")) {
            Ok(Typed::Step(step)) => step.to_string(),
            Ok(Typed::Shape(shape)) => shape.to_string(),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn every_spelling_of_a_step_means_the_same() {
        for text in ["sharpen:2,amount=0.5", "Sharpen: Amount = 0.50 , SIGMA=2e0,"] {
            assert_eq!(parsed(text), "sharpen:sigma=2,amount=0.5");
        }
        assert_eq!(parsed("Mask: Ellipse, 50% / 2, radius=3/3"), "mask:ellipse,centre=50%/2,radius=3");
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
            ("mask:elipse", "did you mean \"ellipse\""),
            ("mask:gradient,from=0/0", "mask: gradient: to is missing"),
            ("mask:gradient,from=1/2,to=1/2", "different positions"),
            ("mask:ellipse,centre=5,radius=1", "centre must be x/y"),
            ("mask:ellipse,centre=5/5,radius=0", "above 0"),
            ("mask:brush,points=1/1e99,radius=2", "positions x/y"),
            ("mask:polygon,points=1/1 2/2", "3 or more"),
            ("mask:luminance,low=0.6,high=0.5", "above high"),
            ("mask:file,absent.png", "absent.png"),
            ("profile:srbg", "did you mean \"srgb\""),
            ("lut:absent,1.cube", "absent,1.cube: lut: no such file"),
        ] {
            assert!(parsed(text).contains(expected), "{text}: {}", parsed(text));
        }
    }
}
