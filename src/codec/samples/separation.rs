//! From Lab to the inks of a press.

use std::sync::Arc;

use lcms2::{CIExyY, DisallowCache, Flags, GlobalContext, PixelFormat, Profile};

use super::model::{Meaning, SampleModel};
use crate::base::error::{Error, Kind, Result};
use crate::codec::rendering::Rendering;
use crate::raster::{Depth, Layout};

/// Both sides are 16-bit codes. Without its cache, threads can share it.
pub(crate) type Transform<const FROM: usize, const TO: usize> =
    lcms2::Transform<[u16; FROM], [u16; TO], GlobalContext, DisallowCache>;

/// A conversion to CMYK, which is made as the pixels are written.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Separation {
    pub icc: Arc<[u8]>,
    pub rendering: Rendering,
    /// Of the inks.
    pub depth: Depth,
}

impl Separation {
    /// What it takes: L from 0 to 100, and a and b from -128 to 127.
    pub const LAB: Layout = Layout::new(Depth::U16, 3);

    pub fn model(&self) -> SampleModel {
        SampleModel::new(Meaning::Cmyk(Some(self.icc.clone())), self.depth)
    }

    pub fn to_inks(&self) -> Result<Transform<3, 4>> {
        self.transform(true)
    }

    pub fn to_lab(&self) -> Result<Transform<4, 3>> {
        self.transform(false)
    }

    /// Optimised, Little CMS would resample the profile's table to a coarser one, which is several levels off.
    fn transform<const FROM: usize, const TO: usize>(&self, is_to_inks: bool) -> Result<Transform<FROM, TO>>
    where
        [u16; FROM]: bytemuck::Pod,
        [u16; TO]: bytemuck::Pod,
    {
        let mut flags = Flags::NO_CACHE | Flags::NO_OPTIMIZE;
        if self.rendering.compensate {
            flags = flags | Flags::BLACKPOINT_COMPENSATION;
        }
        let make = || {
            // With version 4 of Lab, some intents would be compensated whatever was asked.
            let lab = (Profile::new_lab2_context(GlobalContext::new(), CIExyY::d50())?, PixelFormat::Lab_16);
            let inks = (Profile::new_icc(&self.icc)?, PixelFormat::CMYK_16);
            let (from, to) = if is_to_inks { (lab, inks) } else { (inks, lab) };
            Transform::new_flags_context(
                GlobalContext::new(),
                &from.0,
                from.1,
                &to.0,
                to.1,
                self.rendering.intent,
                flags,
            )
        };
        make().map_err(|_| Error::new(Kind::Unsupported, "this CMYK profile has no table to convert by"))
    }
}
