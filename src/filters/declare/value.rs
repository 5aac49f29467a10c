//! The value of a parameter. It displays as it would be typed.

use std::fmt;
use std::sync::Arc;

use crate::colour::Profile;
use crate::colour::cube_file::CubeFile;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Number(f64),
    Switch(bool),
    Choice(&'static str),
    Triple([f64; 3]),
    /// In and out, sorted by in.
    Points(Vec<[f64; 2]>),
    Numbers(Vec<f64>),
    Aspect([f64; 2]),
    Lut(Arc<CubeFile>),
    /// `name` is a built-in profile's, or an absolute path.
    Profile {
        name: String,
        profile: Profile,
    },
}

impl Value {
    /// A checksum of the file that the value was read from, if any.
    pub fn file_checksum(&self) -> Option<u32> {
        match self {
            Self::Lut(file) => Some(file.checksum),
            Self::Profile { profile, .. } => Some(crc32fast::hash(profile.icc())),
            _ => None,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let joined = |numbers: &[f64], by| numbers.iter().map(f64::to_string).collect::<Vec<_>>().join(by);
        f.write_str(&match self {
            Self::Number(number) => number.to_string(),
            Self::Switch(on) => on.to_string(),
            Self::Choice(chosen) => chosen.to_string(),
            Self::Triple(numbers) => joined(numbers, " "),
            Self::Points(points) => {
                points.iter().map(|point| joined(point, "/")).collect::<Vec<_>>().join(" ")
            }
            Self::Numbers(numbers) => joined(numbers, " "),
            Self::Aspect(sides) => joined(sides, ":"),
            Self::Lut(file) => file.path.to_string_lossy().into(),
            Self::Profile { name, .. } => name.clone(),
        })
    }
}
