//! What a picture's numbers mean. Every picture has one colour space, settled when it opens.

use super::profile::Profile;
use super::transfer::Transfer;
use crate::base::matrix::{self, Matrix};
use crate::raster::{Depth, Layout};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ColourSpace {
    profile: Profile,
    /// Whether the file, the user or a step named the profile. If not, it is implied by the depth.
    is_stated: bool,
}

impl ColourSpace {
    /// Without a profile, integers are sRGB and floats are linear sRGB.
    pub fn new(stated: Option<Profile>, layout: Layout) -> Self {
        match stated {
            Some(profile) => Self::stated(profile.for_colours(layout.colours)),
            None => Self::implied_by(layout.depth),
        }
    }

    pub fn stated(profile: Profile) -> Self {
        Self { profile, is_stated: true }
    }

    /// What a reader takes a file of this depth for, if it has no profile.
    pub fn implied_by(depth: Depth) -> Self {
        Self {
            profile: if depth == Depth::F32 { Profile::linear() } else { Profile::srgb() },
            is_stated: false,
        }
    }

    /// An implied profile is an RGB one, even for a grey picture.
    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    pub fn stated_profile(&self) -> Option<&Profile> {
        self.is_stated.then_some(&self.profile)
    }

    pub fn transfer(&self) -> &Transfer {
        self.profile.transfer()
    }

    pub fn is_linear(&self) -> bool {
        self.transfer().decode.is_empty()
    }

    /// From its linear light to sRGB's.
    pub fn to_linear_srgb(&self) -> Matrix {
        matrix::keeping_white(matrix::chained(
            self.profile.primaries(),
            matrix::inverse(Profile::srgb().primaries()),
        ))
    }

    /// The weights of its linear channels in luminance.
    pub fn luminance(&self) -> [f32; 3] {
        matrix::narrowed(matrix::keeping_white(self.profile.primaries()))[1]
    }

    /// The numbers that it has for a colour of sRGB.
    pub fn colour_from_srgb(&self, colour: [f64; 3]) -> [f64; 3] {
        if self.profile == Profile::srgb() {
            return colour;
        }
        let light = Profile::srgb().transfer().light_of(colour);
        self.transfer().colour_of(matrix::apply(matrix::inverse(self.to_linear_srgb()), light))
    }

    /// The space with the same tone curve for a picture of 1 or 3 colour channels.
    pub fn for_colours(&self, colours: usize) -> Self {
        if self.is_stated { Self::stated(self.profile.for_colours(colours)) } else { self.clone() }
    }
}
