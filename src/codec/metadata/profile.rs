//! The little that codecs need to know about ICC profiles, and profiles made for files that state
//! their colours in other ways.

use moxcms::{
    Chromaticity, CicpProfile, ColorPrimaries, ColorProfile, LocalizableString, MatrixCoefficients,
    ProfileText, ToneReprCurve, Xyzd,
};

use super::left_out::LeftOut;
use crate::codec::hdr::Hdr;
use crate::codec::samples::primaries::Primaries;

/// How many colour channels a profile is for, if it is a grey or RGB one.
pub fn colours(icc: &[u8]) -> Option<usize> {
    match (icc.get(16..20)?, icc.get(36..40)?) {
        (b"GRAY", b"acsp") => Some(1),
        (b"RGB ", b"acsp") => Some(3),
        _ => None,
    }
}

/// Whether a profile has sRGB's primaries and, near enough, its curve.
pub fn is_srgb(icc: &[u8]) -> bool {
    let Ok(profile) = ColorProfile::new_from_slice(icc) else { return false };
    let middle = profile.green_trc.as_ref().and_then(|curve| curve.make_linear_evaluator().ok());
    has_srgb_primaries(&profile)
        && middle.is_some_and(|curve| (curve.evaluate_value(0.5) - 0.214).abs() < 0.01)
}

pub fn has_srgb_primaries(profile: &ColorProfile) -> bool {
    let primaries =
        |profile: &ColorProfile| [profile.red_colorant, profile.green_colorant, profile.blue_colorant];
    let near = |(a, b): (Xyzd, Xyzd)| (a.x - b.x).abs() + (a.y - b.y).abs() + (a.z - b.z).abs() < 0.01;
    primaries(profile).into_iter().zip(primaries(&ColorProfile::new_srgb())).all(near)
}

/// The profile of a file that has code points, and perhaps a profile too. Beside the code points of
/// HDR, that is a stand-in for readers that do not know HDR.
pub fn beside_code_points(
    embedded: Option<Vec<u8>>,
    primaries: u8,
    transfer: u8,
    colours: usize,
) -> Option<Vec<u8>> {
    if embedded.is_some() && Hdr::from_code(transfer).is_none() {
        return embedded;
    }
    from_code_points(primaries, transfer, colours).or(embedded)
}

/// A profile for the code points of ITU-T H.273, unless they are unknown or amount to sRGB.
pub fn from_code_points(primaries: u8, transfer: u8, colours: usize) -> Option<Vec<u8>> {
    const SRGB: u8 = 13;
    // Still pictures marked with a video camera's curve are shown everywhere as if it were sRGB's.
    let transfer = if matches!(transfer, 0..=3 | 6 | 14 | 15) { SRGB } else { transfer };
    let primaries = if matches!(primaries, 0 | 2) { 1 } else { primaries };
    if (primaries, transfer) == (1, SRGB) {
        return None;
    }
    let mut profile = ColorProfile::new_from_cicp(CicpProfile {
        color_primaries: primaries.try_into().ok()?,
        transfer_characteristics: transfer.try_into().ok()?,
        matrix_coefficients: MatrixCoefficients::Identity,
        full_range: true,
    });
    // Readers that know HDR go by the code points in the profile. The curves are for all others.
    if let Some(hdr) = Hdr::from_code(transfer) {
        set_curves(&mut profile, hdr.rolled_off());
    }
    encode(profile, colours, format!("H.273 primaries {primaries}, transfer {transfer}"))
}

/// A profile for a power curve and, if given, x and y of white, red, green and blue, unless they
/// amount to sRGB.
pub fn from_gamma(gamma: f32, chromaticities: Option<[f32; 8]>, colours: usize) -> Option<Vec<u8>> {
    let mut profile = ColorProfile::new_srgb();
    if let Some(numbers) =
        chromaticities.filter(|numbers| numbers.iter().all(|each| (0.0001..1.0).contains(each)))
    {
        let [white, red, green, blue] =
            [0, 2, 4, 6].map(|at| Chromaticity::new(numbers[at], numbers[at + 1]));
        profile.update_rgb_colorimetry(white.to_xyyb(), ColorPrimaries { red, green, blue });
    }
    if !(0.1..10.0).contains(&gamma)
        || (gamma - 2.2).abs() < 0.05 && (colours == 1 || has_srgb_primaries(&profile))
    {
        return None;
    }
    set_curves(&mut profile, moxcms::curve_from_gamma(gamma));
    profile.cicp = None;
    encode(profile, colours, format!("Gamma {gamma:.2}"))
}

/// A profile for linear light, unless its primaries are sRGB's, which floats are taken to have.
pub(in crate::codec) fn from_primaries(primaries: Primaries, left_out: &mut LeftOut) -> Option<Vec<u8>> {
    if primaries.is_near(Primaries::REC_709) {
        return None;
    }
    let Some(mut profile) = primaries.to_profile() else {
        left_out.note("its primaries, which are impossible");
        return None;
    };
    set_curves(&mut profile, moxcms::curve_from_gamma(1.0));
    encode(profile, 3, "Linear, with the file's primaries".into())
}

pub fn set_curves(profile: &mut ColorProfile, curve: ToneReprCurve) {
    profile.red_trc = Some(curve.clone());
    profile.green_trc = Some(curve.clone());
    profile.blue_trc = Some(curve);
}

fn encode(mut profile: ColorProfile, colours: usize, name: String) -> Option<Vec<u8>> {
    let curve = profile.green_trc.clone()?;
    if colours == 1 {
        profile = ColorProfile::new_gray_with_gamma(1.0);
        profile.gray_trc = Some(curve);
    }
    profile.description =
        Some(ProfileText::Localizable(vec![LocalizableString::new("en".into(), "US".into(), name)]));
    profile.copyright = ColorProfile::new_srgb().copyright;
    to_bytes(&profile)
}

/// What raw files are developed into: the primaries of Rec. 2020, with the curve of sRGB.
#[cfg(feature = "raw")]
pub fn wide_gamut() -> Option<Vec<u8>> {
    let mut profile = ColorProfile::new_bt2020();
    set_curves(&mut profile, ColorProfile::new_srgb().green_trc?);
    profile.cicp = None;
    encode(profile, 3, "Rec. 2020, with the curve of sRGB".into())
}

pub fn adobe_rgb() -> Option<Vec<u8>> {
    to_bytes(&ColorProfile::new_adobe_rgb())
}

/// The library writes the time of day as the date of creation. A fixed one lets equal jobs give equal bytes.
pub fn to_bytes(profile: &ColorProfile) -> Option<Vec<u8>> {
    let mut icc = profile.encode().ok()?;
    icc[24..36].copy_from_slice([2026u16, 1, 1, 0, 0, 0].map(u16::to_be_bytes).as_flattened());
    Some(icc)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_code_points_of_hdr_overrule_a_profile() {
        assert_eq!(beside_code_points(adobe_rgb(), 12, 13, 3), adobe_rgb());
        assert_eq!(beside_code_points(adobe_rgb(), 9, 16, 3), from_code_points(9, 16, 3));
    }

    #[test]
    fn a_generated_profile_has_a_fixed_date() {
        for icc in
            [adobe_rgb(), from_gamma(1.8, None, 1), from_gamma(1.8, None, 3), from_code_points(12, 13, 3)]
        {
            assert_eq!(icc.unwrap()[24..36], [7, 234, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0]);
        }
    }
}
