//! One of several outputs: a recipe's `[[output]]`.

use super::steps::{Delivery, Recipe, check_limits};
use super::template::Template;
use crate::base::error::{Error, Result};
use crate::codec::{self, Format};
use crate::filters::Step;
use crate::filters::profile::{is_conversion, is_for_a_press};
use crate::filters::{Effect, resize};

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
            .map(|mut whole| {
                whole.move_press_last(edit.steps.len());
                whole
            })
    }

    /// In the window, a conversion to CMYK is shown as if it were last wherever it stands. This puts one
    /// that is among the first so many steps there, or drops it if another conversion follows.
    pub fn move_press_last(&mut self, among: usize) {
        while let Some(index) = self.steps.iter().take(among).position(is_for_a_press) {
            let press = self.steps.remove(index);
            if !self.steps[index..].iter().any(is_conversion) {
                return self.steps.push(press);
            }
        }
    }

    /// One recipe for each page if all are wanted and `name` tells them apart. Otherwise there is only this one.
    pub fn for_each_page(self, name: &Template, pages: usize) -> Vec<Self> {
        if !self.input.all_pages || !name.has_page() {
            return vec![self];
        }
        (1..=pages).map(|page| Self { input: self.input.for_page(page), ..self.clone() }).collect()
    }

    /// Refuses steps and options that do not go together, whatever the picture.
    pub fn check(&self, format: Option<&Format>) -> Result<()> {
        let mut steps = self.steps.iter().filter(|step| step.enabled);
        let changes_values =
            |step: &&Step| step.filter.effect != Effect::Framing && step.filter.name != resize::FILTER.name;
        if let Some(step) = steps.clone().find(changes_values).filter(|_| self.output.as_stored) {
            let cause = "samples that stay as stored can only be cropped, turned, straightened and resized";
            return Err(Error::usage(cause).at(step.filter.name));
        } else if steps.any(is_for_a_press) && steps.next().is_some() {
            return Err(Error::usage("a conversion to CMYK must be the last step").at("profile"));
        }
        self.output.check(format)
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
