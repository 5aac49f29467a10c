//! A parsed profile, and those that are built in or derived from it.

use std::path::Path;
use std::sync::{Arc, LazyLock, OnceLock};

use moxcms::{ColorProfile, DataColorSpace, LocalizableString, ProfileText, ToneReprCurve};

use super::transfer::Transfer;
use crate::base::error::{Error, InFile, Kind, Result, contain_panic};
use crate::base::matrix::{self, Matrix};
use crate::base::text;
use crate::codec::{Hdr, icc};
use crate::system::small_file;

/// The profiles that can be named instead of a file.
pub(crate) const BUILT_IN: [&str; 4] = ["srgb", "display-p3", "adobe-rgb", "linear"];
const LARGEST_FILE: u64 = 64 << 20;

/// An RGB or grey profile, or as the target of a conversion, a CMYK one. Clones share their data.
#[derive(Clone)]
pub(crate) struct Profile(Arc<Parsed>);

struct Parsed {
    icc: Vec<u8>,
    name: OnceLock<String>,
    model: ColorProfile,
    transfer: Transfer,
    hdr: Option<Hdr>,
}

impl Profile {
    pub fn srgb() -> Self {
        static SRGB: LazyLock<Profile> = LazyLock::new(|| Profile::made(ColorProfile::new_srgb()));
        SRGB.clone()
    }

    /// sRGB's primaries, in linear light.
    pub fn linear() -> Self {
        static LINEAR: LazyLock<Profile> =
            LazyLock::new(|| Profile::rgb_with_curve(moxcms::curve_from_gamma(1.0), "Linear sRGB"));
        LINEAR.clone()
    }

    pub fn parse(icc: Vec<u8>) -> Result<Self> {
        Self::parse_target(icc)?.for_reading()
    }

    fn for_reading(self) -> Result<Self> {
        if self.is_for_a_press() {
            return Err(Error::new(Kind::Unsupported, "the ICC profile is for neither RGB nor grey"));
        }
        Ok(self)
    }

    pub fn is_for_a_press(&self) -> bool {
        self.0.model.color_space == DataColorSpace::Cmyk
    }

    fn parse_target(icc: Vec<u8>) -> Result<Self> {
        let mut model = contain_panic(|| {
            ColorProfile::new_from_slice(&icc)
                .map_err(|error| Error::new(Kind::Damaged, format!("not a valid ICC profile ({error})")))
        })?;
        if !matches!(model.color_space, DataColorSpace::Rgb | DataColorSpace::Gray | DataColorSpace::Cmyk) {
            return Err(Error::new(Kind::Unsupported, "the ICC profile is for none of RGB, grey and CMYK"));
        }
        if model.color_space == DataColorSpace::Gray
            && (model.pcs == DataColorSpace::Lab || model.lut_a_to_b_perceptual.is_some())
        {
            model.gray_trc = measured_grey(&icc).or(model.gray_trc);
        }
        // The code points of an HDR profile overrule its tables, which are some program's tone mapping.
        if let Some((points, hdr)) = model.cicp.zip(hdr_of(&model)) {
            let mut plain = ColorProfile::new_from_cicp(points);
            icc::set_curves(&mut plain, hdr.rolled_off());
            plain.description = model.description.clone();
            if plain.is_matrix_shaper() {
                model = plain;
            }
        }
        Ok(Self::new(icc, model))
    }

    /// One of [`BUILT_IN`], in any letter case.
    pub fn built_in(name: &str) -> Option<Self> {
        Some(match name.to_lowercase().as_str() {
            "srgb" => Self::srgb(),
            "display-p3" => Self::made(ColorProfile::new_display_p3()),
            "adobe-rgb" => Self::made(ColorProfile::new_adobe_rgb()),
            "linear" => Self::linear(),
            _ => return None,
        })
    }

    /// What [`Self::named`] would find it by from any folder, if it came from there.
    pub fn name(&self) -> Option<&str> {
        self.0.name.get().map(String::as_str)
    }

    /// A built-in profile, or an ICC file whose path may be relative to `base`.
    pub fn named(name: &str, base: &Path) -> Result<Self> {
        Self::target_named(name, base)?.for_reading().in_file(&base.join(name))
    }

    /// The same, but it may be a press's.
    pub fn target_named(name: &str, base: &Path) -> Result<Self> {
        if let Some(profile) = Self::built_in(name) {
            profile.0.name.get_or_init(|| name.to_lowercase());
            return Ok(profile);
        }
        let path = base.join(name);
        if !path.exists() && path.extension().is_none() {
            return Err(Error::usage(text::unknown("profile", name, BUILT_IN)));
        }
        let profile = small_file::read(&path, LARGEST_FILE).and_then(Self::parse_target).in_file(&path)?;
        let absolute = std::path::absolute(&path)?;
        profile.0.name.get_or_init(|| absolute.to_string_lossy().into());
        Ok(profile)
    }

    pub fn icc(&self) -> &[u8] {
        &self.0.icc
    }

    pub fn description(&self) -> String {
        let text = match &self.0.model.description {
            Some(ProfileText::PlainString(text)) => text,
            Some(ProfileText::Description(text)) => &text.ascii_string,
            Some(ProfileText::Localizable(texts)) if !texts.is_empty() => &texts[0].value,
            _ => "Unnamed profile",
        };
        text::printable(text.trim_matches(['\0', ' ']))
    }

    pub fn colours(&self) -> usize {
        if self.0.model.color_space == DataColorSpace::Gray { 1 } else { 3 }
    }

    /// A profile made only of tables has no curves of its own, and is given sRGB's.
    pub fn transfer(&self) -> &Transfer {
        &self.0.transfer
    }

    /// The profile with the same tone curve for a picture of 1 or 3 colour channels.
    pub fn for_colours(&self, colours: usize) -> Self {
        let curve = || curves(&self.0.model)[1].clone();
        match colours {
            _ if colours == self.colours() => self.clone(),
            3 => Self::rgb_with_curve(curve(), &format!("RGB of {}", self.description())),
            _ => {
                let mut model = ColorProfile::new_gray_with_gamma(1.0);
                model.gray_trc = Some(curve());
                model.description = named(&format!("Grey of {}", self.description()));
                Self::made(model)
            }
        }
    }

    /// The same primaries with sRGB's curve.
    pub fn with_srgb_curve(&self) -> Self {
        let (own, mut model) = (&self.0.model, ColorProfile::new_srgb());
        if !own.is_matrix_shaper() || icc::has_srgb_primaries(own) {
            return Self::srgb().for_colours(self.colours());
        }
        model.red_colorant = own.red_colorant;
        model.green_colorant = own.green_colorant;
        model.blue_colorant = own.blue_colorant;
        model.description = named(&format!("{}, with the curve of sRGB", self.description()));
        Self::made(model)
    }

    /// The same primaries in linear light. `None` for a profile of tables, which has none.
    pub fn without_curve(&self) -> Option<Self> {
        let own = &self.0.model;
        if self.colours() == 1 || icc::has_srgb_primaries(own) && own.lut_a_to_b_perceptual.is_none() {
            return Some(Self::linear().for_colours(self.colours()));
        } else if !own.is_matrix_shaper() || own.lut_a_to_b_perceptual.is_some() {
            return None;
        }
        let mut model = Self::linear().0.model.clone();
        model.red_colorant = own.red_colorant;
        model.green_colorant = own.green_colorant;
        model.blue_colorant = own.blue_colorant;
        model.chromatic_adaptation = own.chromatic_adaptation;
        model.description = named(&format!("Linear {}", self.description()));
        Some(Self::made(model))
    }

    /// From linear light to XYZ. A profile that has no primaries is given sRGB's.
    pub(super) fn primaries(&self) -> Matrix {
        let own = Some(&self.0.model).filter(|model| model.is_matrix_shaper() && self.colours() == 3);
        let own =
            own.map(|model| model.colorant_matrix().v).filter(|&own| matrix::is_finite(matrix::inverse(own)));
        own.unwrap_or_else(|| Self::srgb().0.model.colorant_matrix().v)
    }

    /// Whether it gives every colour sRGB's own numbers, to about half a level of 255.
    pub fn is_like_srgb(&self) -> bool {
        let (own, srgb) = (&self.0.model, Self::srgb());
        let has_its_curve = (0..=16).map(|step| [f64::from(step) / 16.0; 3]).all(|grey| {
            let same = self.transfer().colour_of(srgb.transfer().light_of(grey));
            same.iter().all(|value| (value - grey[0]).abs() < 0.002)
        });
        own.lut_b_to_a_perceptual.is_none() && icc::has_srgb_primaries(own) && has_its_curve
    }

    pub fn hdr(&self) -> Option<Hdr> {
        self.0.hdr
    }

    pub(super) fn model(&self) -> &ColorProfile {
        &self.0.model
    }

    fn rgb_with_curve(curve: ToneReprCurve, name: &str) -> Self {
        let mut model = ColorProfile::new_srgb();
        icc::set_curves(&mut model, curve);
        model.description = named(name);
        Self::made(model)
    }

    fn made(mut model: ColorProfile) -> Self {
        // Readers would let this tag overrule the curves.
        model.cicp = None;
        Self::new(icc::to_bytes(&model).expect("a profile of curves and a matrix can be written"), model)
    }

    fn new(icc: Vec<u8>, model: ColorProfile) -> Self {
        let hdr = hdr_of(&model);
        let transfer = hdr.map_or_else(|| Transfer::new(curves(&model)), Transfer::of_hdr);
        Self(Arc::new(Parsed { icc, transfer, hdr, model, name: OnceLock::new() }))
    }
}

impl PartialEq for Profile {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.icc() == other.icc()
    }
}

impl std::fmt::Debug for Profile {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.description())
    }
}

fn curves(model: &ColorProfile) -> [&ToneReprCurve; 3] {
    static SRGB: LazyLock<ToneReprCurve> = LazyLock::new(|| {
        ToneReprCurve::Parametric(vec![2.4, 1.0 / 1.055, 0.055 / 1.055, 1.0 / 12.92, 0.04045])
    });
    [&model.red_trc, &model.green_trc, &model.blue_trc]
        .map(|curve| curve.as_ref().or(model.gray_trc.as_ref()).unwrap_or(&SRGB))
}

fn hdr_of(model: &ColorProfile) -> Option<Hdr> {
    Hdr::from_code(model.cicp?.transfer_characteristics as u8)
}

/// The light of each grey, for a profile whose own curve gives lightness, or that has only a table.
fn measured_grey(icc: &[u8]) -> Option<ToneReprCurve> {
    use lcms2::{Intent, PixelFormat, Profile, Transform};
    let (grey, xyz) = (Profile::new_icc(icc).ok()?, Profile::new_xyz());
    let intent = Intent::RelativeColorimetric;
    let transform = Transform::new(&grey, PixelFormat::GRAY_FLT, &xyz, PixelFormat::XYZ_FLT, intent).ok()?;
    let greys: Vec<f32> = (0..=1023u16).map(|index| f32::from(index) / 1023.0).collect();
    let mut colours = vec![[0f32; 3]; greys.len()];
    transform.transform_pixels(&greys, &mut colours);
    Some(ToneReprCurve::Lut(colours.iter().map(|xyz| (xyz[1] * 65535.0).round() as u16).collect()))
}

fn named(name: &str) -> Option<ProfileText> {
    Some(ProfileText::Localizable(vec![LocalizableString::new("en".into(), "US".into(), name.into())]))
}
