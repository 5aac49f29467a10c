//! Printing inks, and their conversion to sRGB.

use std::sync::{Arc, OnceLock};

use moxcms::{ColorProfile, DataColorSpace, TransformF32Executor};

use super::ycbcr::YCbCr;
use crate::base::error::{Error, Kind, Result};

/// How four stored channels stand for the printer's inks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InkCoding {
    Plain,
    /// Adobe's way: zero is full ink.
    Inverted,
    /// As `Inverted`, but with the plain C, M and Y coded as if they were RGB in JPEG's YCbCr.
    Ycck,
}

pub struct Inks {
    coding: InkCoding,
    profile: Option<Box<ColorProfile>>,
    /// The transform is made on first use, which keeps opening cheap.
    transform: OnceLock<Result<Arc<TransformF32Executor>>>,
}

impl Inks {
    /// Takes the file's profile, since it will not describe the converted pixels.
    pub fn new(coding: InkCoding, icc: &mut Option<Vec<u8>>) -> Self {
        let profile = icc.take().and_then(|icc| ColorProfile::new_from_slice(&icc).ok());
        let usable = |profile: &ColorProfile| {
            profile.color_space == DataColorSpace::Cmyk && profile.lut_a_to_b_perceptual.is_some()
        };
        Self { coding, profile: profile.filter(usable).map(Box::new), transform: OnceLock::new() }
    }

    pub fn has_profile(&self) -> bool {
        self.profile.is_some()
    }

    pub fn to_rgb(&self, colours: &mut [[f32; 4]]) -> Result<()> {
        for colour in &mut *colours {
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
        let Some(profile) = &self.profile else {
            for inks in colours.iter_mut() {
                *inks = inks.map(|ink| (1.0 - ink) * (1.0 - inks[3]));
            }
            return Ok(());
        };
        let unusable =
            |error| Error::new(Kind::Damaged, format!("its CMYK profile cannot be used ({error})"));
        let transform = self.transform.get_or_init(|| {
            let four = moxcms::Layout::Rgba;
            let three = moxcms::Layout::Rgb;
            profile
                .create_transform_f32(four, &ColorProfile::new_srgb(), three, Default::default())
                .map_err(unusable)
        });
        let mut rgb = vec![[0.0; 3]; colours.len()];
        transform.clone()?.transform(colours.as_flattened(), rgb.as_flattened_mut()).map_err(unusable)?;
        for (colour, rgb) in colours.iter_mut().zip(rgb) {
            colour[..3].copy_from_slice(&rgb);
        }
        Ok(())
    }
}
