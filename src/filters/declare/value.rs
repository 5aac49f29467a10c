//! The value of a parameter. It displays as it would be typed.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use super::picture_file::PictureFile;
use super::position::{Length, Position, PrintLength};
use crate::colour::Profile;
use crate::colour::cube_file::CubeFile;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Number(f64),
    Print(PrintLength),
    Text(String),
    Switch(bool),
    Choice(&'static str),
    Triple([f64; 3]),
    /// In and out, sorted by in.
    Points(Vec<[f64; 2]>),
    Numbers(Vec<f64>),
    Aspect([f64; 2]),
    Position(Position),
    /// Shared, as a stroke may have many, and steps are cloned freely.
    Positions(Arc<[Position]>),
    Length(Length),
    Radii([Length; 2]),
    Picture(Arc<PictureFile>),
    Lut(Arc<CubeFile>),
    /// `name` is a built-in profile's, or an absolute path.
    Profile {
        name: String,
        profile: Profile,
    },
    /// The absolute path of a file that could not be read. Only a step that is switched off has one.
    Unread(PathBuf),
}

impl Value {
    /// A checksum of the file that the value was read from, if any.
    pub fn file_checksum(&self) -> Option<u32> {
        match self {
            Self::Picture(file) => Some(file.checksum),
            Self::Lut(file) => Some(file.checksum),
            Self::Profile { profile, .. } => Some(crc32fast::hash(profile.icc())),
            _ => None,
        }
    }
}

/// The Rust type of one kind of [`Value`].
pub(crate) trait FromValue: Sized {
    fn from_value(value: Value) -> Option<Self>;
}

macro_rules! from_value {
    ($type:ty, $pattern:pat => $inner:expr) => {
        impl FromValue for $type {
            fn from_value(value: Value) -> Option<Self> {
                if let $pattern = value { Some($inner) } else { None }
            }
        }
    };
}
from_value!(f64, Value::Number(number) => number);
from_value!(String, Value::Text(text) => text);
from_value!(bool, Value::Switch(on) => on);
from_value!(&'static str, Value::Choice(name) => name);
from_value!([f64; 3], Value::Triple(numbers) => numbers);
from_value!(Vec<[f64; 2]>, Value::Points(points) => points);
from_value!(Vec<f64>, Value::Numbers(numbers) => numbers);
from_value!([f64; 2], Value::Aspect(sides) => sides);
from_value!(Position, Value::Position(position) => position);
from_value!(Arc<[Position]>, Value::Positions(positions) => positions);
from_value!(Length, Value::Length(length) => length);
from_value!([Length; 2], Value::Radii(radii) => radii);
from_value!(Arc<PictureFile>, Value::Picture(file) => file);
from_value!(Arc<CubeFile>, Value::Lut(file) => file);
from_value!(Profile, Value::Profile { profile, .. } => profile);

/// The Rust type of a [`Value`] that the window's tools set.
pub(crate) trait IntoValue {
    fn into_value(self) -> Value;
}

macro_rules! into_value {
    ($($type:ty => $variant:ident),*) => {
        $(impl IntoValue for $type {
            fn into_value(self) -> Value {
                Value::$variant(self)
            }
        })*
    };
}

into_value!(f64 => Number, &'static str => Choice, [f64; 3] => Triple, Length => Length);
into_value!(Position => Position, Arc<[Position]> => Positions, [Length; 2] => Radii, bool => Switch);

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let joined = |numbers: &[f64], by| numbers.iter().map(f64::to_string).collect::<Vec<_>>().join(by);
        f.write_str(&match self {
            Self::Number(number) => number.to_string(),
            Self::Print(length) => format!("{}{}", length.number, length.unit.0),
            Self::Text(text) => text.clone(),
            Self::Switch(on) => on.to_string(),
            Self::Choice(chosen) => chosen.to_string(),
            Self::Triple(numbers) => joined(numbers, " "),
            Self::Points(points) => {
                points.iter().map(|point| joined(point, "/")).collect::<Vec<_>>().join(" ")
            }
            Self::Numbers(numbers) => joined(numbers, " "),
            Self::Aspect(sides) => joined(sides, ":"),
            Self::Position(position) => position.to_string(),
            Self::Positions(positions) => {
                positions.iter().map(Position::to_string).collect::<Vec<_>>().join(" ")
            }
            Self::Length(length) => length.to_string(),
            Self::Radii([across, down]) if across == down => across.to_string(),
            Self::Radii([across, down]) => format!("{across}/{down}"),
            Self::Picture(file) => file.path.to_string_lossy().into(),
            Self::Lut(file) => file.path.to_string_lossy().into(),
            Self::Profile { name, .. } => name.clone(),
            Self::Unread(path) => path.to_string_lossy().into(),
        })
    }
}
