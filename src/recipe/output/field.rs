//! The kinds of output option. Each ties a typed field of the settings to an [`OptionValue`].

use std::ops::RangeInclusive;

use super::settings::OutputSettings;
use crate::base::error::{Error, Result};
use crate::base::text;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum OptionValue {
    Switch(bool),
    Whole(u32),
    Number(f64),
    /// The name of an [`OptionChoice`].
    Choice(&'static str),
    Text(String),
}

/// EXIF must fit in one segment of a JPEG.
const LONGEST_TEXT: usize = 1000;

/// The values that an option takes.
#[derive(Debug)]
pub(crate) enum OptionKind {
    Switch,
    Whole(RangeInclusive<u32>),
    Number(RangeInclusive<f64>),
    Choice(Vec<OptionChoice>),
    Text,
}

/// One of the words that an option takes.
#[derive(Debug)]
pub(crate) struct OptionChoice {
    pub name: &'static str,
    /// Its name in the window.
    pub label: &'static str,
}

impl OptionKind {
    /// Reads a value as it is typed, in any letter case.
    pub fn parse(&self, typed: &str) -> Result<OptionValue> {
        let value = match self {
            Self::Switch => typed.to_lowercase().parse().ok().map(OptionValue::Switch),
            Self::Whole(range) => {
                typed.trim().parse().ok().filter(|whole| range.contains(whole)).map(OptionValue::Whole)
            }
            Self::Number(range) => {
                typed.trim().parse().ok().filter(|number| range.contains(number)).map(OptionValue::Number)
            }
            Self::Text => {
                // XML has no way to write the last two.
                let is_unfit =
                    |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
                (typed.len() <= LONGEST_TEXT && !typed.contains(is_unfit))
                    .then(|| OptionValue::Text(typed.trim().into()))
            }
            Self::Choice(choices) => {
                let chosen = choices.iter().find(|choice| choice.name.eq_ignore_ascii_case(typed.trim()));
                chosen.map(|choice| OptionValue::Choice(choice.name))
            }
        };
        value.ok_or_else(|| Error::usage(format!("must be {}", self.accepts())))
    }

    fn accepts(&self) -> String {
        match self {
            Self::Switch => "true or false".into(),
            Self::Text => format!("one line of text, of up to {LONGEST_TEXT} bytes"),
            Self::Whole(range) => format!("a whole number from {} to {}", range.start(), range.end()),
            Self::Number(range) => format!("a number from {} to {}", range.start(), range.end()),
            Self::Choice(choices) => text::alternatives(choices.iter().map(|choice| choice.name)),
        }
    }
}

pub(super) trait OptionField: Sync {
    fn kind(&self) -> OptionKind;

    /// `None` if the option is not set. A switch that is off is not set.
    fn get(&self, settings: &OutputSettings) -> Option<OptionValue>;

    /// Panics on a value that is not of this field's kind, which is the caller's mistake.
    fn set(&self, settings: &mut OutputSettings, value: OptionValue);
}

pub(super) struct SwitchField {
    pub get: fn(&OutputSettings) -> bool,
    pub set: fn(&mut OutputSettings, bool),
}

impl OptionField for SwitchField {
    fn kind(&self) -> OptionKind {
        OptionKind::Switch
    }

    fn get(&self, settings: &OutputSettings) -> Option<OptionValue> {
        (self.get)(settings).then_some(OptionValue::Switch(true))
    }

    fn set(&self, settings: &mut OutputSettings, value: OptionValue) {
        let OptionValue::Switch(on) = value else { panic!("{value:?} is not a switch") };
        (self.set)(settings, on);
    }
}

pub(super) struct WholeField {
    pub range: RangeInclusive<u32>,
    pub get: fn(&OutputSettings) -> Option<u32>,
    /// The number is within `range`.
    pub set: fn(&mut OutputSettings, u32),
}

impl OptionField for WholeField {
    fn kind(&self) -> OptionKind {
        OptionKind::Whole(self.range.clone())
    }

    fn get(&self, settings: &OutputSettings) -> Option<OptionValue> {
        (self.get)(settings).map(OptionValue::Whole)
    }

    fn set(&self, settings: &mut OutputSettings, value: OptionValue) {
        let OptionValue::Whole(whole) = value else { panic!("{value:?} is not a whole number") };
        (self.set)(settings, whole.clamp(*self.range.start(), *self.range.end()));
    }
}

pub(super) struct NumberField {
    pub range: RangeInclusive<f64>,
    pub get: fn(&OutputSettings) -> Option<f64>,
    /// The number is within `range`.
    pub set: fn(&mut OutputSettings, f64),
}

impl OptionField for NumberField {
    fn kind(&self) -> OptionKind {
        OptionKind::Number(self.range.clone())
    }

    fn get(&self, settings: &OutputSettings) -> Option<OptionValue> {
        (self.get)(settings).map(OptionValue::Number)
    }

    fn set(&self, settings: &mut OutputSettings, value: OptionValue) {
        let OptionValue::Number(number) = value else { panic!("{value:?} is not a number") };
        (self.set)(settings, number.clamp(*self.range.start(), *self.range.end()));
    }
}

/// Empty text is not set.
pub(super) struct TextField {
    pub get: fn(&OutputSettings) -> &String,
    pub set: fn(&mut OutputSettings, String),
}

impl OptionField for TextField {
    fn kind(&self) -> OptionKind {
        OptionKind::Text
    }

    fn get(&self, settings: &OutputSettings) -> Option<OptionValue> {
        Some((self.get)(settings)).filter(|text| !text.is_empty()).cloned().map(OptionValue::Text)
    }

    fn set(&self, settings: &mut OutputSettings, value: OptionValue) {
        let OptionValue::Text(text) = value else { panic!("{value:?} is not text") };
        (self.set)(settings, text);
    }
}

/// One variant of an enum.
pub(super) struct ChoiceField<T: 'static> {
    /// Every variant, with its name in recipes and its label in the window.
    pub choices: &'static [(T, &'static str, &'static str)],
    pub get: fn(&OutputSettings) -> Option<T>,
    pub set: fn(&mut OutputSettings, T),
}

impl<T: Copy + PartialEq> ChoiceField<T> {
    pub fn value_of(&self, wanted: T) -> OptionValue {
        let choice = self.choices.iter().find(|(variant, ..)| *variant == wanted);
        let (_, name, _) = choice.expect("every variant is among the choices");
        OptionValue::Choice(name)
    }
}

impl<T: Copy + PartialEq + Sync> OptionField for ChoiceField<T> {
    fn kind(&self) -> OptionKind {
        OptionKind::Choice(
            self.choices.iter().map(|&(_, name, label)| OptionChoice { name, label }).collect(),
        )
    }

    fn get(&self, settings: &OutputSettings) -> Option<OptionValue> {
        (self.get)(settings).map(|variant| self.value_of(variant))
    }

    fn set(&self, settings: &mut OutputSettings, value: OptionValue) {
        let choice = self.choices.iter().find(|(_, name, _)| OptionValue::Choice(name) == value);
        let Some(&(variant, ..)) = choice else { panic!("{value:?} is not among the choices") };
        (self.set)(settings, variant);
    }
}
