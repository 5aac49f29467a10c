//! Conversions between profiles, with Little CMS as the judge.

use std::path::Path;
use std::sync::Arc;

use lcms2::{Flags, Intent, PixelFormat, Transform};

use super::profiles;
use super::support::*;
use crate::backend::Choice;
use crate::base::geometry::Size;
use crate::codec::Metadata;
use crate::colour::Profile;
use crate::job::Resources;
use crate::raster::{Depth, Layout};
use crate::recipe::Recipe;
use crate::system::Workspace;
use crate::testing::files;
use crate::testing::steps::{largest_difference, parse, picture, values};

const GREYS: usize = 256;
const RENDERINGS: [(&str, Intent, bool); 5] = [
    ("", Intent::RelativeColorimetric, true),
    (",compensate=false", Intent::RelativeColorimetric, false),
    (",intent=perceptual", Intent::Perceptual, true),
    (",intent=saturation,compensate=false", Intent::Saturation, false),
    (",intent=absolute", Intent::AbsoluteColorimetric, true),
];

/// A ramp of equal samples, and then random ones. Both are dense in the shadows.
fn samples(channels: usize) -> Vec<u16> {
    let mut random = fastrand::Rng::with_seed(3);
    let ramp = (0..GREYS * channels).map(|index| (index / channels) as f64 / (GREYS - 1) as f64);
    let all = ramp.chain((0..2000 * channels).map(|_| random.f64()));
    all.map(|value| (value * value * 65535.0) as u16).collect()
}

fn judge(
    samples: &[u16],
    format: PixelFormat,
    from: &[u8],
    to: &[u8],
    intent: Intent,
    compensate: bool,
) -> Vec<f64> {
    let [from, to] = [from, to].map(|icc| lcms2::Profile::new_icc(icc).unwrap());
    let flags =
        if compensate { Flags::NO_OPTIMIZE | Flags::BLACKPOINT_COMPENSATION } else { Flags::NO_OPTIMIZE };
    let transform = Transform::new_flags(&from, format, &to, PixelFormat::RGB_16, intent, flags).unwrap();
    let mut out = vec![[0u16; 3]; samples.len() / format.channels()];
    transform.transform_pixels(bytemuck::cast_slice::<u16, u8>(samples), &mut out);
    out.as_flattened().iter().map(|&sample| f64::from(sample) / 65535.0).collect()
}

/// On the CPU, which OpenCL must agree with.
fn converted(input: &Path, steps: &str) -> Vec<f64> {
    let (output, recipe) =
        (input.with_file_name("out.tif"), Recipe { steps: parse(steps), ..Recipe::default() });
    let [on_cpu, on_device] = [Choice::Cpu, Choice::OpenCl].map(|choice| {
        run(input, &recipe, &output, &Resources::new(Arc::default(), choice, Workspace::default()));
        values(&files::read(&output))
    });
    assert!(largest_difference(&on_cpu, &on_device) < 0.5 / 255.0, "{steps}");
    on_cpu
}

fn assert_agree(ours: &[f64], theirs: &[f64], case: &str) {
    let greys = 255.0 * largest_difference(&ours[..3 * GREYS], &theirs[..3 * GREYS]);
    let all = 255.0 * largest_difference(ours, theirs);
    assert!(greys <= 1.0 && all <= 2.0, "{case}: {greys} on greys, {all} on all");
}

/// Little CMS's own sRGB, whose white is D50 as version 4 demands.
fn srgb() -> Vec<u8> {
    lcms2::Profile::new_srgb().icc().unwrap()
}

#[test]
fn rgb_and_grey_profiles_of_every_kind_agree_with_little_cms() {
    let folder = tempfile::tempdir().unwrap();
    let (input, target_file) = (folder.path().join("in.tif"), folder.path().join("target.icc"));
    for (name, source, target) in [
        ("scanner", profiles::scanner(), srgb()),
        ("camera", profiles::camera(), srgb()),
        ("from a printer", profiles::printer(), srgb()),
        ("to a printer", srgb(), profiles::printer()),
        ("lightness", profiles::lightness(), srgb()),
    ] {
        let channels = Profile::parse(source.clone()).unwrap().colours();
        let samples = samples(channels);
        let pixels =
            picture(Size::new(samples.len() / channels, 1), Layout::new(Depth::U16, channels), |x, _, c| {
                f64::from(samples[x * channels + c]) / 65535.0
            });
        let metadata = Metadata { icc: Some(source.clone()), ..Metadata::default() };
        files::write(&input, Arc::into_inner(pixels).unwrap(), &metadata, &Default::default());
        std::fs::write(&target_file, &target).unwrap();
        let format = if channels == 1 { PixelFormat::GRAY_16 } else { PixelFormat::RGB_16 };
        for (options, intent, compensate) in &RENDERINGS[..if channels == 1 { 1 } else { 5 }] {
            let ours = converted(&input, &format!("profile:{}{options}", target_file.display()));
            let theirs = judge(&samples, format, &source, &target, *intent, *compensate);
            assert_agree(&ours, &theirs, &format!("{name}{options}"));
        }
    }
}

/// One row of 16-bit inks.
fn cmyk_tiff(inks: &[u16], icc: &[u8]) -> Vec<u8> {
    const START: usize = 128;
    let length = 2 * inks.len();
    let entries = [
        (256, 4, 1, inks.len() / 4),
        (257, 4, 1, 1),
        (258, 3, 1, 16),
        (262, 3, 1, 5),
        (273, 4, 1, START),
        (277, 3, 1, 4),
        (279, 4, 1, length),
        (34675, 7, icc.len(), START + length),
    ];
    let mut file = [&b"II*\0\x08\0\0\0"[..], &[entries.len() as u8, 0]].concat();
    for (tag, kind, count, value) in entries {
        file.extend([tag, kind].map(u16::to_le_bytes).as_flattened());
        file.extend([count as u32, value as u32].map(u32::to_le_bytes).as_flattened());
    }
    file.resize(START, 0);
    file.extend(inks.iter().flat_map(|ink| ink.to_le_bytes()));
    [&file, icc].concat()
}

#[test]
fn cmyk_goes_straight_to_its_target_with_all_its_levels() {
    let folder = tempfile::tempdir().unwrap();
    let (input, inks, press) = (folder.path().join("in.tif"), samples(4), profiles::press());
    std::fs::write(&input, cmyk_tiff(&inks, &press)).unwrap();
    let plain = converted(&input, "flip:vertical");
    let relative = Intent::RelativeColorimetric;
    assert_agree(
        &plain,
        &judge(&inks, PixelFormat::CMYK_16, &press, &srgb(), relative, true),
        "no profile step",
    );
    let levels: std::collections::BTreeSet<u64> = plain.iter().map(|value| value.to_bits()).collect();
    assert!(levels.len() > 4000, "{}", levels.len());

    let wide = Profile::built_in("adobe-rgb").unwrap();
    for (options, intent, compensate) in &RENDERINGS[..4] {
        let ours = converted(&input, &format!("flip:vertical|exposure:0|profile:adobe-rgb{options}"));
        assert_agree(
            &ours,
            &judge(&inks, PixelFormat::CMYK_16, &press, wide.icc(), *intent, *compensate),
            options,
        );
    }
    let ours = converted(&input, "profile:srgb,intent=absolute");
    assert_agree(
        &ours,
        &judge(&inks, PixelFormat::CMYK_16, &press, &srgb(), Intent::AbsoluteColorimetric, false),
        "absolute",
    );
}
