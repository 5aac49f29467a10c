//! A parameter's declaration. Parsing, range errors, sliders, help and the manual all come from it.

use std::marker::PhantomData;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use super::picture_file::PictureFile;
use super::position::{Length, Position};
use super::typed::{
    hex_colour, length, lengths, named_colour, number, numbers, points, position, print_length, triple,
};
use super::value::Value;
use crate::base::error::{Error, Result};
use crate::base::geometry::Axis;
use crate::base::text;
use crate::colour::Profile;
use crate::colour::cube_file::CubeFile;

/// The widest matrix that [`ParamKind::Matrix`] takes.
const LARGEST_MATRIX: usize = 31;
const MOST_POINTS: usize = 256;
const MOST_LETTERS: usize = 500;

/// `T` is the type of its value. A filter reads a value through its `const` parameter, so a wrong
/// name or type does not compile. Tables hold parameters of all types, through [`Self::any`].
#[derive(Debug)]
pub(crate) struct Param<T = Value> {
    pub name: &'static str,
    pub label: &'static str,
    pub help: &'static str,
    pub kind: ParamKind,
    /// What applies when it is left out, as it would be typed.
    pub default: Option<&'static str>,
    /// What a step that is added in the window begins with, as it would be typed.
    pub start: Option<&'static str>,
    pub required: bool,
    /// Parameters that may not be given together with this one.
    pub excludes: &'static [&'static str],
    /// For a position or length in pixels: the side of the picture that its slider runs along.
    pub along: Option<Axis>,
    pub former: Option<Former>,
    value_type: PhantomData<T>,
}

/// Whether the parameter of this name has a value.
type HasValue<'a> = &'a dyn Fn(&str) -> bool;

/// For a choice whose default is not what the step did before it had the choice.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Former {
    /// What a recipe of version 1 means by leaving it out.
    pub value: &'static str,
    /// Whether the other values say that it is meant anyway.
    pub is_implied: fn(HasValue) -> bool,
}

/// How a colour is picked on the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Eyedropper {
    /// What to click on. It completes "Click ...".
    pub target: &'static str,
    /// Whether the target may have been cropped away, so that the whole picture must be shown.
    pub needs_whole_picture: bool,
}

/// One of the words that a parameter takes.
#[derive(Debug)]
pub(crate) struct ChoiceItem {
    pub name: &'static str,
    /// Its name in the window.
    pub label: &'static str,
}

impl ChoiceItem {
    pub const fn new(name: &'static str, label: &'static str) -> Self {
        Self { name, label }
    }
}

#[derive(Debug)]
pub(crate) enum ParamKind {
    Number(Number),
    Switch,
    Choice(&'static [ChoiceItem]),
    /// Red, green and blue from 0 to 1, as the picture holds them at this step. It can be picked.
    Colour(Eyedropper),
    /// A colour of sRGB, whatever the picture's own space is.
    Paint,
    Text,
    /// A number for each of the [`Number::parts`].
    Triple(Number),
    /// The points of a curve.
    Points,
    /// An odd square of numbers.
    Matrix,
    Aspect,
    Position,
    /// At least this many positions.
    Positions {
        least: usize,
    },
    Length {
        may_be_zero: bool,
    },
    /// One length, or one for each axis.
    Radii,
    /// A picture file.
    Picture,
    /// A `.cube` file.
    Lut,
    Profile,
}

#[derive(Debug)]
pub(crate) struct Number {
    pub range: RangeInclusive<f64>,
    /// The useful part of the range.
    pub slider: RangeInclusive<f64>,
    pub whole: bool,
    pub logarithmic: bool,
    pub unit: Unit,
    /// Whether it may be a length on paper instead.
    pub or_print: bool,
    /// What the three of a triple are for.
    pub parts: [&'static str; 3],
    /// The colours along its slider, if it has any.
    pub ramp: &'static [[u8; 3]],
}

/// How the window shows a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    Plain,
    Pixels,
    /// 1 is shown as 100%.
    Fraction,
    Percent,
    Stops,
    Degrees,
}

impl Number {
    pub const fn new(range: RangeInclusive<f64>, unit: Unit) -> Self {
        Self {
            slider: *range.start()..=*range.end(),
            range,
            whole: false,
            logarithmic: false,
            unit,
            or_print: false,
            parts: ["red", "green", "blue"],
            ramp: &[],
        }
    }

    /// From -1 to 1, where 0 changes nothing.
    pub const AMOUNT: Self = Self::new(-1.0..=1.0, Unit::Fraction);

    pub const fn or_print(self) -> Self {
        Self { or_print: true, ..self }
    }

    pub const fn parts(self, parts: [&'static str; 3]) -> Self {
        Self { parts, ..self }
    }

    pub const fn ramp(self, ramp: &'static [[u8; 3]]) -> Self {
        Self { ramp, ..self }
    }

    pub const fn slider(self, slider: RangeInclusive<f64>) -> Self {
        Self { slider, ..self }
    }

    pub const fn whole(self) -> Self {
        Self { whole: true, ..self }
    }

    pub const fn logarithmic(self) -> Self {
        Self { logarithmic: true, ..self }
    }

    fn allows(&self, value: f64) -> bool {
        self.range.contains(&value) && (!self.whole || value.fract() == 0.0)
    }
}

impl Param<f64> {
    pub const fn number(name: &'static str, label: &'static str, help: &'static str, number: Number) -> Self {
        Self::new(name, label, help, ParamKind::Number(number))
    }

    /// See [`Number::AMOUNT`].
    pub const fn amount(name: &'static str, label: &'static str, help: &'static str) -> Self {
        Self::number(name, label, help, Number::AMOUNT).default("0")
    }
}

impl Param<bool> {
    pub const fn switch(name: &'static str, label: &'static str, help: &'static str) -> Self {
        Self::new(name, label, help, ParamKind::Switch)
    }
}

impl Param<&'static str> {
    pub const fn choice(
        name: &'static str,
        label: &'static str,
        help: &'static str,
        choices: &'static [ChoiceItem],
    ) -> Self {
        Self::new(name, label, help, ParamKind::Choice(choices))
    }
}

impl Param<[f64; 3]> {
    pub const fn colour(
        name: &'static str,
        label: &'static str,
        help: &'static str,
        eyedropper: Eyedropper,
    ) -> Self {
        Self::new(name, label, help, ParamKind::Colour(eyedropper))
    }

    pub const fn paint(name: &'static str, label: &'static str, help: &'static str) -> Self {
        Self::new(name, label, help, ParamKind::Paint)
    }

    pub const fn triple(name: &'static str, label: &'static str, help: &'static str, number: Number) -> Self {
        Self::new(name, label, help, ParamKind::Triple(number))
    }
}

impl Param<String> {
    pub const fn text(name: &'static str, label: &'static str, help: &'static str) -> Self {
        Self::new(name, label, help, ParamKind::Text)
    }
}

impl Param<Vec<[f64; 2]>> {
    pub const fn points(name: &'static str, label: &'static str, help: &'static str) -> Self {
        Self::new(name, label, help, ParamKind::Points)
    }
}

impl Param<Vec<f64>> {
    pub const fn matrix(name: &'static str, label: &'static str, help: &'static str) -> Self {
        Self::new(name, label, help, ParamKind::Matrix)
    }
}

impl Param<[f64; 2]> {
    pub const fn aspect(name: &'static str, label: &'static str, help: &'static str) -> Self {
        Self::new(name, label, help, ParamKind::Aspect)
    }
}

impl Param<Position> {
    pub const fn position(name: &'static str, label: &'static str, help: &'static str) -> Self {
        Self::new(name, label, help, ParamKind::Position)
    }
}

impl Param<Arc<[Position]>> {
    pub const fn positions(
        name: &'static str,
        label: &'static str,
        help: &'static str,
        least: usize,
    ) -> Self {
        Self::new(name, label, help, ParamKind::Positions { least })
    }
}

impl Param<Length> {
    pub const fn length(
        name: &'static str,
        label: &'static str,
        help: &'static str,
        may_be_zero: bool,
    ) -> Self {
        Self::new(name, label, help, ParamKind::Length { may_be_zero })
    }
}

impl Param<[Length; 2]> {
    pub const fn radii(name: &'static str, label: &'static str, help: &'static str) -> Self {
        Self::new(name, label, help, ParamKind::Radii)
    }
}

impl Param<Arc<PictureFile>> {
    pub const fn picture(name: &'static str, label: &'static str, help: &'static str) -> Self {
        Self::new(name, label, help, ParamKind::Picture)
    }
}

impl Param<Arc<CubeFile>> {
    pub const fn lut(name: &'static str, label: &'static str, help: &'static str) -> Self {
        Self::new(name, label, help, ParamKind::Lut)
    }
}

impl Param<Profile> {
    pub const fn profile(name: &'static str, label: &'static str, help: &'static str) -> Self {
        Self::new(name, label, help, ParamKind::Profile)
    }
}

impl<T> Param<T> {
    const fn new(name: &'static str, label: &'static str, help: &'static str, kind: ParamKind) -> Self {
        Self {
            name,
            label,
            help,
            kind,
            default: None,
            start: None,
            required: false,
            excludes: &[],
            along: None,
            former: None,
            value_type: PhantomData,
        }
    }

    /// The same parameter without its type, for a table.
    pub const fn any(self) -> Param {
        let Self {
            name,
            label,
            help,
            kind,
            default,
            start,
            required,
            excludes,
            along,
            former,
            value_type: _,
        } = self;
        Param {
            name,
            label,
            help,
            kind,
            default,
            start,
            required,
            excludes,
            along,
            former,
            value_type: PhantomData,
        }
    }

    pub const fn along(self, axis: Axis) -> Self {
        Self { along: Some(axis), ..self }
    }

    pub const fn default(self, text: &'static str) -> Self {
        Self { default: Some(text), ..self }
    }

    pub const fn start(self, text: &'static str) -> Self {
        Self { start: Some(text), ..self }
    }

    pub const fn formerly(self, former: Former) -> Self {
        Self { former: Some(former), ..self }
    }

    pub const fn required(self) -> Self {
        Self { required: true, ..self }
    }

    pub const fn excludes(self, excludes: &'static [&'static str]) -> Self {
        Self { excludes, ..self }
    }
}

impl Param {
    pub fn default_value(&self) -> Option<Value> {
        self.parse(self.default?, Path::new("")).ok()
    }

    /// Whether this is what it was before it was a parameter.
    pub fn was_formerly(&self, value: &Value) -> bool {
        self.former.is_some_and(|former| *value == Value::Choice(former.value))
    }

    pub(super) fn takes_file(&self) -> bool {
        matches!(self.kind, ParamKind::Picture | ParamKind::Lut | ParamKind::Profile)
    }

    /// What it takes, in words.
    pub fn accepts(&self) -> String {
        let span = |number: &Number| format!("from {} to {}", number.range.start(), number.range.end());
        match &self.kind {
            ParamKind::Number(number) if number.or_print => {
                format!("a whole number {}, or a length in mm, cm or in", span(number))
            }
            ParamKind::Number(number) if number.whole => format!("a whole number {}", span(number)),
            ParamKind::Number(number) => format!("a number {}", span(number)),
            ParamKind::Switch => "true or false".into(),
            ParamKind::Choice(choices) => {
                format!("one of {}", Vec::from_iter(choices.iter().map(|choice| choice.name)).join(", "))
            }
            ParamKind::Colour(_) => "red, green and blue from 0 to 1 (0.8 0.5 0.3), or #rrggbb".into(),
            ParamKind::Triple(number) => {
                let [first, second, third] = number.parts;
                format!("one number, or three for {first}, {second} and {third}, {}", span(number))
            }
            ParamKind::Paint => {
                "red, green and blue of sRGB from 0 to 1 (0.8 0.5 0.3), #rrggbb, white or black".into()
            }
            ParamKind::Text => format!("text of 1 to {MOST_LETTERS} letters"),
            ParamKind::Points => {
                format!("2 to {MOST_POINTS} points in/out from 0 to 1, each in only once (0/0 0.5/0.6 1/1)")
            }
            ParamKind::Matrix => {
                format!("an odd square of numbers (9, 25, 49…), at most {LARGEST_MATRIX} a side")
            }
            ParamKind::Aspect => "width:height (3:2)".into(),
            ParamKind::Position => "x/y, each in pixels or with % (120/40%)".into(),
            ParamKind::Positions { least } => {
                format!("{least} or more positions x/y, with spaces between (10/20 50%/80)")
            }
            ParamKind::Length { may_be_zero: true } => "a length from 0 up, in pixels or with %".into(),
            ParamKind::Length { may_be_zero: false } => "a length above 0, in pixels or with %".into(),
            ParamKind::Radii => "a length above 0, or two as x/y, in pixels or with %".into(),
            ParamKind::Picture => "a picture file".into(),
            ParamKind::Lut => "a .cube file".into(),
            ParamKind::Profile => format!("{} or an ICC file", crate::colour::BUILT_IN.join(", ")),
        }
    }

    /// Reads a value as it is typed. A file is read at once, from a path that may be relative to `base`.
    pub fn parse(&self, typed: &str, base: &Path) -> Result<Value> {
        let typed = typed.trim();
        let value = match &self.kind {
            ParamKind::Number(_) => {
                number(typed).map(Value::Number).or_else(|| print_length(typed).map(Value::Print))
            }
            ParamKind::Paint => {
                named_colour(typed).or_else(|| hex_colour(typed)).or_else(|| triple(typed)).map(Value::Triple)
            }
            ParamKind::Text => Some(Value::Text(typed.into())),
            ParamKind::Switch => match typed.to_lowercase().as_str() {
                "true" | "yes" | "on" | "1" => Some(Value::Switch(true)),
                "false" | "no" | "off" | "0" => Some(Value::Switch(false)),
                _ => None,
            },
            ParamKind::Choice(choices) => {
                let names = choices.iter().map(|choice| choice.name);
                match names.clone().find(|name| name.eq_ignore_ascii_case(typed)) {
                    Some(name) => Some(Value::Choice(name)),
                    None => return Err(Error::usage(text::unknown(self.name, typed, names))),
                }
            }
            ParamKind::Colour(_) => hex_colour(typed).or_else(|| triple(typed)).map(Value::Triple),
            ParamKind::Triple(_) => triple(typed).map(Value::Triple),
            ParamKind::Points => points(typed).map(Value::Points),
            ParamKind::Matrix => numbers(typed, &[',', ';']).map(Value::Numbers),
            ParamKind::Aspect => match numbers(typed, &[':', 'x', '×', '/']).as_deref() {
                Some(&[ratio]) => Some(Value::Aspect([ratio, 1.0])),
                Some(&[width, height]) => Some(Value::Aspect([width, height])),
                _ => None,
            },
            ParamKind::Position => position(typed).map(Value::Position),
            ParamKind::Positions { .. } => {
                typed.split_whitespace().map(position).collect::<Option<_>>().map(Value::Positions)
            }
            ParamKind::Length { .. } => length(typed).map(Value::Length),
            ParamKind::Radii => match lengths(typed).as_deref() {
                Some(&[radius]) => Some(Value::Radii([radius; 2])),
                Some(&[across, down]) => Some(Value::Radii([across, down])),
                _ => None,
            },
            ParamKind::Lut | ParamKind::Picture | ParamKind::Profile if typed.is_empty() => None,
            ParamKind::Picture => {
                Some(Value::Picture(PictureFile::open(&base.join(typed)).map_err(Error::into_usage)?.into()))
            }
            ParamKind::Lut => {
                Some(Value::Lut(CubeFile::load(&base.join(typed)).map_err(Error::into_usage)?.into()))
            }
            ParamKind::Profile => Some(Value::Profile {
                profile: Profile::target_named(typed, base).map_err(Error::into_usage)?,
                name: match Profile::built_in(typed) {
                    Some(_) => typed.to_lowercase(),
                    None => std::path::absolute(base.join(typed))?.to_string_lossy().into(),
                },
            }),
        };
        value.filter(|value| self.allows(value)).ok_or_else(|| self.refusal(typed))
    }

    pub fn refusal(&self, typed: &str) -> Error {
        let shown: String = typed.chars().take(60).collect();
        Error::usage(format!("{} must be {}, not \"{shown}\"", self.name, self.accepts()))
    }

    pub fn allows(&self, value: &Value) -> bool {
        let is_positive = |length: &Length| length.number() > 0.0 && length.is_within_limits();
        let unit = |value: &f64| (0.0..=1.0).contains(value);
        match (&self.kind, value) {
            (ParamKind::Number(number), &Value::Number(value)) => number.allows(value),
            (ParamKind::Choice(choices), Value::Choice(chosen)) => {
                choices.iter().any(|choice| choice.name == *chosen)
            }
            (ParamKind::Number(number), Value::Print(length)) => {
                number.or_print && (1e-3..=1e6).contains(&length.number)
            }
            (ParamKind::Text, Value::Text(text)) => {
                !text.trim().is_empty() && text.chars().count() <= MOST_LETTERS
            }
            (ParamKind::Colour(_) | ParamKind::Paint, Value::Triple(colour)) => colour.iter().all(unit),
            (ParamKind::Triple(number), Value::Triple(values)) => {
                values.iter().all(|&value| number.allows(value))
            }
            (ParamKind::Points, Value::Points(points)) => {
                (2..=MOST_POINTS).contains(&points.len())
                    && points.as_flattened().iter().all(unit)
                    && points.is_sorted_by(|a, b| a[0] < b[0])
            }
            (ParamKind::Matrix, Value::Numbers(values)) => {
                let side = values.len().isqrt();
                side * side == values.len()
                    && side % 2 == 1
                    && side <= LARGEST_MATRIX
                    && values.iter().all(|v| v.abs() <= 1e9)
            }
            (ParamKind::Aspect, &Value::Aspect([width, height])) => {
                width > 0.0 && (1e-6..=1e6).contains(&(width / height))
            }
            (ParamKind::Position, Value::Position(position)) => position.is_within_limits(),
            (ParamKind::Positions { least }, Value::Positions(positions)) => {
                positions.len() >= *least && positions.iter().all(|position| position.is_within_limits())
            }
            (ParamKind::Length { may_be_zero }, Value::Length(length)) => {
                is_positive(length) || (*may_be_zero && length.number() == 0.0)
            }
            (ParamKind::Radii, Value::Radii(radii)) => radii.iter().all(is_positive),
            (ParamKind::Switch, Value::Switch(_))
            | (ParamKind::Picture, Value::Picture(_))
            | (ParamKind::Lut, Value::Lut(_))
            | (ParamKind::Profile, Value::Profile { .. }) => true,
            _ => false,
        }
    }
}
