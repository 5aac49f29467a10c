//! A picture has one colour space, and an output means what its input meant.

use std::sync::Arc;

use super::support::*;
use crate::base::geometry::Size;
use crate::base::warning::Topic;
use crate::codec::{self, Metadata, icc};
use crate::colour::Profile;
use crate::raster::{Depth, Layout};
use crate::recipe::Recipe;
use crate::system::Workspace;
use crate::testing::files::{read, write};
use crate::testing::steps::{parse, picture, values};

/// Middle grey in linear light, and in sRGB.
const LINEAR: f64 = 0.2;
const ENCODED: f64 = 0.4845;

/// The value and the profile of a grey without a profile, after some steps and a change of depth.
fn converted(from: Depth, value: f64, steps: &str, to: Depth) -> (f64, Option<Profile>) {
    let folder = tempfile::tempdir().unwrap();
    let source = picture(Size::new(1, 1), Layout::new(from, 3), |_, _, _| value);
    let (input, output) =
        (saved(folder.path(), "in.tif", source, &Default::default()), folder.path().join("out.tif"));
    let mut recipe = Recipe { steps: parse(steps), ..Recipe::default() };
    recipe.output.depth = Some(to);
    run(&input, &recipe, &output, &on_cpu(Workspace::default()));
    let icc = codec::open(&output, None).unwrap().metadata.icc;
    (values(&read(&output))[1], icc.map(|icc| Profile::parse(icc).unwrap()))
}

#[test]
fn floats_without_a_profile_are_linear_to_every_step_and_every_output() {
    for (from, value, steps, to, expected, profile) in [
        (Depth::F32, LINEAR, "exposure:1", Depth::F32, 2.0 * LINEAR, None),
        (Depth::F32, LINEAR, "profile:srgb", Depth::F32, ENCODED, Some(Profile::srgb())),
        (Depth::F32, LINEAR, "flip", Depth::U8, ENCODED, None),
        (Depth::F32, LINEAR, "flip", Depth::U16, LINEAR, Some(Profile::linear())),
        (Depth::U16, ENCODED, "flip", Depth::F32, ENCODED, Some(Profile::srgb())),
        (Depth::U16, ENCODED, "flip", Depth::U8, ENCODED, None),
    ] {
        let result = converted(from, value, steps, to);
        assert!(
            (result.0 - expected).abs() < 0.002 && result.1 == profile,
            "{from}, {steps}, {to}: {result:?}"
        );
    }
}

/// Three greys at 16 bits with this profile, after some steps, as 8-bit values and a profile.
fn at_eight_bits(icc: Vec<u8>, greys: [f64; 3], steps: &str) -> ([f64; 3], Option<Profile>) {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (folder.path().join("in.tif"), folder.path().join("out.png"));
    let source = picture(Size::new(3, 1), Layout::new(Depth::U16, 3), |x, _, _| greys[x]);
    let metadata = Metadata { icc: Some(icc), ..Metadata::default() };
    write(&input, Arc::into_inner(source).unwrap(), &metadata, &Default::default());
    let mut recipe = Recipe { steps: parse(steps), ..Recipe::default() };
    recipe.output.depth = Some(Depth::U8);
    run(&input, &recipe, &output, &on_cpu(Workspace::default()));
    let (icc, values) = (codec::open(&output, None).unwrap().metadata.icc, values(&read(&output)));
    ([1, 4, 7].map(|index| (values[index] * 255.0).round()), icc.map(|icc| Profile::parse(icc).unwrap()))
}

#[test]
fn eight_bits_get_the_curve_of_srgb_unless_a_step_asks_for_linear_light() {
    let (linear, greys) = (Profile::linear().icc().to_vec(), [0.001, LINEAR, 1.0]);
    assert_eq!(
        at_eight_bits(linear.clone(), greys, "flip:vertical"),
        ([3.0, 124.0, 255.0], Some(Profile::srgb()))
    );
    assert_eq!(at_eight_bits(linear, greys, "profile:linear"), ([0.0, 51.0, 255.0], Some(Profile::linear())));

    let wide = icc::from_code_points(9, 8, 3).unwrap();
    let (values, profile) = at_eight_bits(wide, greys, "flip:vertical");
    let profile = profile.unwrap();
    assert_eq!(values, [3.0, 124.0, 255.0]);
    assert!(!profile.transfer().decode.is_empty() && !icc::is_srgb(profile.icc()), "it keeps its primaries");
}

#[test]
fn hdr_white_is_bright_and_highlights_are_rolled_off() {
    // BT.2408's signals for an 18% grey card, for diffuse white, and for 1,000 nits.
    for (transfer, signals) in [(16, [0.38, 0.58, 0.75]), (18, [0.38, 0.75, 1.0])] {
        let hdr = icc::from_code_points(9, transfer, 3).unwrap();
        for steps in ["profile:srgb", "flip:vertical"] {
            let ([card, white, highlight], profile) = at_eight_bits(hdr.clone(), signals, steps);
            assert!((98.0..103.0).contains(&card) && (238.0..243.0).contains(&white), "{card}, {white}");
            assert!((250.0..255.0).contains(&highlight) && profile == Some(Profile::srgb()), "{highlight}");
        }
        // The roll-off comes last, so a step can bring the highlights back: 1,000 nits become 125.
        let ([.., highlight], _) = at_eight_bits(hdr, signals, "exposure:-3");
        assert!((203.0..208.0).contains(&highlight), "{highlight}");
    }
}

#[test]
fn hdr_gets_a_warning_whether_it_is_kept_or_rolled_off() {
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("in.png");
    let source = picture(Size::new(1, 1), Layout::new(Depth::U16, 3), |_, _, _| 0.58);
    let metadata = Metadata { icc: icc::from_code_points(9, 16, 3), ..Metadata::default() };
    write(&input, Arc::into_inner(source).unwrap(), &metadata, &Default::default());
    for (name, topic) in [("out.png", Topic::Profile), ("out.jpg", Topic::Converted)] {
        let report =
            run(&input, &Recipe::default(), &folder.path().join(name), &on_cpu(Workspace::default()));
        assert_eq!(Vec::from_iter(report.warnings.iter().map(|warning| warning.topic)), [topic]);
    }
}
