//! A parsed profile, and the conversion between two.

use std::path::Path;
use std::sync::{Arc, LazyLock, OnceLock};

use moxcms::{
    ColorProfile, DataColorSpace, Layout, LocalizableString, ProfileText, ToneReprCurve, TransformOptions,
};
use parking_lot::Mutex;

use super::transfer::Transfer;
use crate::base::error::{Error, InFile, Kind, Result, contain_panic};
use crate::base::text;
use crate::graph::{Cube, Curve, PointOp};
use crate::system::small_file;

/// The profiles that can be named instead of a file.
pub(crate) const BUILT_IN: [&str; 4] = ["srgb", "display-p3", "adobe-rgb", "linear"];
const LARGEST_FILE: u64 = 64 << 20;
const CUBE_SIDE: usize = 65;

/// An RGB or grey profile. Clones share their data.
#[derive(Clone)]
pub(crate) struct Profile(Arc<Parsed>);

struct Parsed {
    icc: Vec<u8>,
    name: OnceLock<String>,
    model: ColorProfile,
    transfer: Transfer,
    /// The last table sampled, with its destination's bytes: the preview asks for it at every change.
    sampled: Mutex<Option<(Vec<u8>, Arc<Cube>)>>,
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
        let model = contain_panic(|| {
            ColorProfile::new_from_slice(&icc)
                .map_err(|error| Error::new(Kind::Damaged, format!("not a valid ICC profile ({error})")))
        })?;
        if !matches!(model.color_space, DataColorSpace::Rgb | DataColorSpace::Gray) {
            return Err(Error::new(Kind::Unsupported, "the ICC profile is for neither RGB nor grey"));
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
        if let Some(profile) = Self::built_in(name) {
            profile.0.name.get_or_init(|| name.to_lowercase());
            return Ok(profile);
        }
        let path = base.join(name);
        if !path.exists() && path.extension().is_none() {
            return Err(Error::usage(text::unknown("profile", name, BUILT_IN)));
        }
        let profile = small_file::read(&path, LARGEST_FILE).and_then(Self::parse).in_file(&path)?;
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

    /// The operations that take RGB in this profile to RGB, or grey, in `target`.
    pub fn conversion(&self, target: &Self) -> Result<Vec<PointOp>> {
        if self.icc() == target.icc() {
            return Ok(Vec::new());
        }
        if target.colours() == 1 {
            let linear = Self::linear();
            let luminance =
                PointOp::ToGrey(linear.0.model.colorant_matrix().v[1].map(|weight| weight as f32));
            let encode = target.transfer().encode.iter().cloned().map(PointOp::Curve);
            return Ok(self.conversion(&linear)?.into_iter().chain([luminance]).chain(encode).collect());
        }
        let (from, to) = (&self.0.model, &target.0.model);
        let tables = from.lut_a_to_b_perceptual.is_some() || to.lut_b_to_a_perceptual.is_some();
        if tables || !from.is_matrix_shaper() || !to.is_matrix_shaper() {
            return Ok(vec![PointOp::Curve(Curve::gamma(0.5)), PointOp::Cube(self.sample(target)?)]);
        }
        let matrix = PointOp::Matrix(from.transform_matrix(to).v.map(|row| row.map(|value| value as f32)));
        let ops = |curves: &[Curve]| curves.iter().cloned().map(PointOp::Curve).collect::<Vec<_>>();
        Ok([ops(&self.transfer().decode), vec![matrix], ops(&target.transfer().encode)].concat())
    }

    /// Samples at squares, which is closest where a scanner's linear values need it: in the shadows.
    fn sample(&self, target: &Self) -> Result<Arc<Cube>> {
        let mut cached = self.0.sampled.lock();
        if let Some((_, cube)) = cached.as_ref().filter(|(icc, _)| icc == target.icc()) {
            return Ok(cube.clone());
        }
        let node = |index: usize| ((index % CUBE_SIDE) as f32 / (CUBE_SIDE - 1) as f32).powi(2);
        let nodes: Vec<[f32; 3]> = (0..CUBE_SIDE.pow(3))
            .map(|i| [node(i), node(i / CUBE_SIDE), node(i / CUBE_SIDE.pow(2))])
            .collect();
        let mut entries = nodes.clone();
        contain_panic(|| {
            (self.0.model)
                .create_transform_f32(Layout::Rgb, &target.0.model, Layout::Rgb, TransformOptions::default())
                .and_then(|transform| transform.transform(nodes.as_flattened(), entries.as_flattened_mut()))
                .map_err(|error| {
                    Error::new(
                        Kind::Unsupported,
                        format!(
                            "cannot convert from {} to {} ({error})",
                            self.description(),
                            target.description()
                        ),
                    )
                })
        })?;
        let cube = Arc::new(Cube { side: CUBE_SIDE, entries });
        *cached = Some((target.icc().to_vec(), cube.clone()));
        Ok(cube)
    }

    fn rgb_with_curve(curve: ToneReprCurve, name: &str) -> Self {
        let mut model = ColorProfile::new_srgb();
        (model.red_trc, model.green_trc, model.blue_trc) =
            (Some(curve.clone()), Some(curve.clone()), Some(curve));
        model.description = named(name);
        Self::made(model)
    }

    fn made(mut model: ColorProfile) -> Self {
        // Readers would let this tag overrule the curves.
        model.cicp = None;
        let mut icc = model.encode().expect("a profile of curves and a matrix can be written");
        // A fixed date of creation, so that the same job always writes the same bytes.
        icc[24..36].copy_from_slice([2026u16, 1, 1, 0, 0, 0].map(u16::to_be_bytes).as_flattened());
        Self::new(icc, model)
    }

    fn new(icc: Vec<u8>, model: ColorProfile) -> Self {
        Self(Arc::new(Parsed {
            icc,
            transfer: Transfer::new(curves(&model)),
            model,
            sampled: Mutex::default(),
            name: OnceLock::new(),
        }))
    }
}

impl PartialEq for Profile {
    fn eq(&self, other: &Self) -> bool {
        self.icc() == other.icc()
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

fn named(name: &str) -> Option<ProfileText> {
    Some(ProfileText::Localizable(vec![LocalizableString::new("en".into(), "US".into(), name.into())]))
}
