//! A picture has one colour space, and an output means what its input meant.

use super::support::*;
use crate::base::geometry::Size;
use crate::codec;
use crate::colour::Profile;
use crate::raster::{Depth, Layout};
use crate::recipe::Recipe;
use crate::system::Workspace;
use crate::testing::files::read;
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
