//! Printing inks, and their conversion to linear sRGB.

use std::sync::{Arc, OnceLock};

use lcms2::{ColorSpaceSignature, DisallowCache, Flags, GlobalContext, PixelFormat, Profile};

use super::light::{light_of_srgb, light_of_xyz, srgb_of_light};
use super::ycbcr::YCbCr;
use crate::base::error::{Error, Kind, Result};
use crate::codec::rendering::Rendering;

/// From inks in percent to XYZ. Without its cache, threads can share it.
type Transform = lcms2::Transform<[f32; 4], [f32; 3], GlobalContext, DisallowCache>;

/// How four stored channels stand for the printer's inks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InkCoding {
    Plain,
    /// Adobe's way: zero is full ink.
    Inverted,
    /// As `Inverted`, but with the plain C, M and Y coded as if they were RGB in JPEG's YCbCr.
    Ycck,
}

#[derive(Clone)]
pub struct Inks {
    coding: InkCoding,
    profile: Option<Arc<[u8]>>,
    rendering: Rendering,
    /// The transform is made on first use, which keeps opening cheap.
    transform: OnceLock<Result<Arc<Transform>>>,
}

impl Inks {
    /// Takes the file's profile, since it will not describe the converted pixels.
    pub fn new(coding: InkCoding, icc: &mut Option<Vec<u8>>) -> Self {
        let is_usable = |profile: Profile| {
            profile.color_space() == ColorSpaceSignature::CmykData
                && profile.has_tag(lcms2::TagSignature::AToB0Tag)
        };
        let profile = icc.take().filter(|icc| Profile::new_icc(icc).is_ok_and(is_usable)).map(Arc::from);
        Self { coding, profile, rendering: Rendering::default(), transform: OnceLock::new() }
    }

    pub fn with_rendering(&self, rendering: Rendering) -> Self {
        Self { rendering, transform: OnceLock::new(), ..self.clone() }
    }

    pub fn profile(&self) -> Option<&Arc<[u8]>> {
        self.profile.as_ref()
    }

    /// Turns stored channels into amounts of ink from 0 to 1.
    pub fn to_plain(&self, colour: &mut [f32; 4]) {
        match self.coding {
            InkCoding::Plain => {}
            InkCoding::Inverted => *colour = colour.map(|value| 1.0 - value),
            InkCoding::Ycck => {
                YCbCr::JPEG.to_rgb(colour, 255.0);
                colour[3] = 1.0 - colour[3];
            }
        }
        *colour = colour.map(|ink| if ink > 0.0 { ink.min(1.0) } else { 0.0 });
    }

    /// Gives sRGB's own values if `encoded`, and else its linear light, which is not clipped.
    pub fn to_rgb(&self, colours: &mut [[f32; 4]], encoded: bool) -> Result<()> {
        for colour in &mut *colours {
            self.to_plain(colour);
        }
        let Some(profile) = &self.profile else {
            for inks in colours.iter_mut() {
                let srgb = inks.map(|ink| (1.0 - ink) * (1.0 - inks[3]));
                *inks = if encoded { srgb } else { srgb.map(light_of_srgb) };
            }
            return Ok(());
        };
        let transform = self.transform.get_or_init(|| transform(profile, self.rendering)).clone()?;
        let percents: Vec<_> = colours.iter().map(|inks| inks.map(|ink| ink * 100.0)).collect();
        let mut xyz = vec![[0.0; 3]; colours.len()];
        transform.transform_pixels(&percents, &mut xyz);
        for (colour, xyz) in colours.iter_mut().zip(xyz) {
            let light = light_of_xyz(xyz);
            colour[..3].copy_from_slice(&if encoded { light.map(srgb_of_light) } else { light });
        }
        Ok(())
    }
}

/// Floats go through the profile's own table. For integers, Little CMS would resample it to a coarser
/// one, which is several levels off.
fn transform(icc: &[u8], rendering: Rendering) -> Result<Arc<Transform>> {
    let flags =
        if rendering.compensate { Flags::NO_CACHE | Flags::BLACKPOINT_COMPENSATION } else { Flags::NO_CACHE };
    let (from, to) = (PixelFormat::CMYK_FLT, PixelFormat::XYZ_FLT);
    Profile::new_icc(icc)
        .and_then(|inks| {
            let xyz = Profile::new_xyz();
            Transform::new_flags_context(GlobalContext::new(), &inks, from, &xyz, to, rendering.intent, flags)
        })
        .map(Arc::new)
        .map_err(|_| Error::new(Kind::Damaged, "its CMYK profile cannot be used"))
}
