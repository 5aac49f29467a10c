//! One of several outputs: a recipe's `[[output]]`.

use super::steps::{Delivery, Recipe, check_limits};
use crate::base::error::{Error, Result};
use crate::codec;

pub(super) const MOST_DELIVERIES: usize = 32;

impl Delivery {
    /// Sets a key that is not `steps`, from its value as it would be typed.
    pub(super) fn set(&mut self, key: &str, typed: &str) -> Result<()> {
        match key.to_lowercase().as_str() {
            "name" => self.name = Some(typed.parse().map_err(|error: Error| error.at("name"))?),
            "format" => {
                self.format = Some(parse_format(typed).map_err(|error| error.into_usage().at("format"))?)
            }
            _ => self.own.output.set(key, typed)?,
        }
        Ok(())
    }
}

impl Recipe {
    /// Its outputs. A recipe that lists none has one, which adds nothing.
    pub fn each_delivery(&self) -> Vec<Delivery> {
        if self.deliveries.is_empty() { vec![Delivery::default()] } else { self.deliveries.clone() }
    }

    /// The recipe for one output alone. Settings that were given for all outputs win over its own.
    pub fn for_delivery(&self, delivery: &Delivery) -> Result<Self> {
        let mut output = delivery.own.output.clone();
        output.overlay(&self.output);
        Self { output, deliveries: Vec::new(), ..self.clone() }.with_steps_of(self, &delivery.own)
    }

    /// This, after a picture's own edit. How the file is read is as the edit has it, unless this says.
    pub fn after_edit(&self, edit: &Self) -> Result<Self> {
        Self { input: self.input.clone().or(edit.input.clone()), rating: edit.rating, ..self.clone() }
            .with_steps_of(edit, self)
    }

    fn with_steps_of(self, first: &Self, second: &Self) -> Result<Self> {
        let steps = [&first.steps[..], &second.steps].concat();
        check_limits(steps.iter())?;
        Ok(Self { steps, ..self })
    }
}

/// The extension of a format that can be written, with or without its dot.
pub(crate) fn parse_format(typed: &str) -> Result<String> {
    let extension = typed.strip_prefix('.').unwrap_or(typed);
    if !extension.chars().all(|character| character.is_ascii_alphanumeric()) {
        return Err(Error::usage("must be an extension such as jpg or tif"));
    }
    codec::writable_format(extension)?;
    Ok(extension.to_owned())
}
