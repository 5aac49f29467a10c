//! Each filter against its definition, worked out by hand or restated plainly in 64 bits.

use std::sync::Arc;

use crate::base::geometry::Size;
use crate::raster::{Depth, Layout, Pixels};
use crate::testing::steps::*;

const SIXTEEN_BITS: f64 = 16.0 / 65535.0;

fn row(channels: usize, samples: &[f64]) -> Arc<Pixels> {
    grid(samples.len() / channels, channels, samples)
}

fn grid(width: usize, channels: usize, samples: &[f64]) -> Arc<Pixels> {
    let size = Size::new(width, samples.len() / channels / width);
    picture(size, Layout::new(Depth::F32, channels), |x, y, c| samples[(y * width + x) * channels + c])
}

fn check(steps: &str, source: &Arc<Pixels>, expected: &[f64], allowed: f64) {
    for backend in [cpu(), opencl()] {
        let got = values(&apply(backend, steps, source));
        let difference = largest_difference(&got, expected);
        assert!(difference <= allowed, "{steps} is off by {difference}: {:?}", &got[..got.len().min(12)]);
    }
}

/// Compares with `definition`, which is given the samples round one sample, edges repeated.
fn check_window(
    steps: &str,
    source: &Arc<Pixels>,
    allowed: f64,
    definition: impl Fn(&dyn Fn(i32, i32) -> f64) -> f64,
) {
    let (Size { width, height }, channels) = (source.shape.size, source.shape.layout.channels());
    let samples = values(source);
    let at = |index: usize, dx: i32, dy: i32| {
        let x = ((index / channels % width) as i32 + dx).clamp(0, width as i32 - 1) as usize;
        let y = ((index / channels / width) as i32 + dy).clamp(0, height as i32 - 1) as usize;
        samples[(y * width + x) * channels + index % channels]
    };
    let expected: Vec<f64> =
        (0..samples.len()).map(|index| definition(&|dx, dy| at(index, dx, dy))).collect();
    check(steps, source, &expected, allowed);
}

fn square(radius: i32) -> impl Iterator<Item = (i32, i32)> + Clone {
    (-radius..=radius).flat_map(move |y| (-radius..=radius).map(move |x| (x, y)))
}

fn mean(weighted: impl Iterator<Item = (f64, f64)>) -> f64 {
    let (sum, total) =
        weighted.fold((0.0, 0.0), |(sum, total), (value, weight)| (sum + value * weight, total + weight));
    sum / total
}

fn bell(square: impl Into<f64>, sigma: f64) -> f64 {
    (-square.into() / (2.0 * sigma * sigma)).exp()
}

#[test]
fn point_filters_give_the_values_worked_out_by_hand() {
    let pixel = picture(Size::new(1, 1), Layout::new(Depth::U16, 4), |_, _, c| [0.8, 0.4, 0.2, 0.6][c]);
    let cases: [(&str, &[f64]); 13] = [
        ("invert", &[0.2, 0.6, 0.8, 0.6]),
        ("grayscale", &[0.4706, 0.6]),
        ("levels:black=0.3,white=0.7,gamma=2", &[1.0, 0.5, 0.0, 0.6]),
        ("levels:white=0.5,channel=blue", &[0.8, 0.4, 0.4, 0.6]),
        // sRGB's 0.8, 0.4 and 0.2 are 0.60383, 0.13287 and 0.03310 of light.
        ("exposure:-1", &[0.58551, 0.28586, 0.13605, 0.6]),
        ("brightness-contrast:0.1,contrast=-0.5", &[0.75, 0.55, 0.45, 0.6]),
        ("curves:0/0 0.2/0.5 0.4/0.6 0.8/0.7 1/1", &[0.7, 0.6, 0.5, 0.6]),
        // That colour's luma is 0.22579 of light.
        ("white-balance:gray=0.8 0.4 0.2", &[0.51251, 0.51251, 0.51251, 0.6]),
        ("saturation:0.5", &[0.6353, 0.4353, 0.3353, 0.6]),
        ("threshold:0.47", &[1.0, 0.6]),
        ("threshold:0.48", &[0.0, 0.6]),
        // 0.2 black + 0.4 red + 0.2 yellow + 0.2 white, from the table's corners.
        ("lut:warm.cube", &[0.804, 0.426, 0.23, 0.6]),
        ("brightness-contrast:1|invert|brightness-contrast:1", &[0.2, 0.6, 0.8, 0.6]),
    ];
    cases.iter().for_each(|(steps, expected)| check(steps, &pixel, expected, SIXTEEN_BITS));
}

#[test]
fn floats_are_linear_light_and_are_not_clamped() {
    check("exposure:2|curves", &row(1, &[-0.25, 0.1, 3.0]), &[-1.0, 0.4, 12.0], 1e-5);
    // Gains of 2, 1 and ½, over their luma of 1.1765.
    check("white-balance:100", &row(3, &[1.0; 3]), &[1.69996, 0.84998, 0.42499], 1e-4);
}

#[test]
fn profile_gives_the_published_value_of_srgb_red_in_display_p3() {
    check("profile:display-p3", &row(3, &[1.0, 0.0, 0.0]), &[0.9175, 0.2003, 0.1386], 1e-3);
}

#[test]
fn auto_levels_stretches_each_channel_or_all_alike() {
    let source = row(3, &[0.2, 0.4, 0.5, 0.3, 0.7, 0.5, 0.6, 0.8, 0.5]);
    check("auto-levels:0", &source, &[0.0, 0.0, 0.5, 0.25, 0.75, 0.5, 1.0, 1.0, 0.5], SIXTEEN_BITS);
    let linked: Vec<f64> = values(&source).iter().map(|v| (v - 0.2) / 0.6).collect();
    check("auto-levels:0,linked=true", &source, &linked, SIXTEEN_BITS);
}

#[test]
fn negative_by_extremes_prints_a_grey_wedge_neutral_rising_and_unclipped() {
    let film = |x: usize, _, c: usize| {
        [0.8, 0.42, 0.22][c] * 10f64.powf(-[0.55, 0.62, 0.7][c] * 2.2 * x as f64 / 99.0)
    };
    let scan = picture(Size::new(100, 1), Layout::new(Depth::F32, 3), film);
    let print = values(&apply(cpu(), "negative:measure=extremes", &scan));
    let wedge = print.as_chunks::<3>().0;
    assert!(wedge.iter().all(|[r, g, b]| (r - g).abs() < 0.003 && (b - g).abs() < 0.003));
    assert!(
        wedge.is_sorted_by(|a, b| a[1] < b[1]) && wedge[0][1] < 0.001 && (0.9..1.0).contains(&wedge[99][1])
    );
    // The roll's values give a frame with no white in it the same print.
    let fixed = "negative:base=0.8 0.42 0.22,black=0,white=1.21 1.364 1.54";
    check(&format!("crop:width=50|{fixed}"), &scan, &print[..150], 0.002);
}

#[test]
fn blur_and_sharpen_follow_the_gaussian() {
    let source = noise(23, 17, Depth::F32, 3);
    let blurred =
        |at: &dyn Fn(i32, i32) -> f64| mean(square(5).map(|(x, y)| (at(x, y), bell(x * x + y * y, 1.5))));
    check_window("blur:1.5", &source, 1e-5, blurred);
    check_window("sharpen:1.5,amount=0.7,threshold=0.2", &source, 1e-5, |at| {
        let detail = at(0, 0) - blurred(at);
        at(0, 0) + if detail.abs() >= 0.2 { 0.7 * detail } else { 0.0 }
    });
}

#[test]
fn a_staged_blur_is_within_2_of_255_at_steps_stripes_and_the_edge() {
    let pattern =
        |x: usize, _, _| f64::from(u8::from(x == 0 || (500..800).contains(&x) || (x > 1000 && x % 7 < 3)));
    let source = picture(Size::new(1500, 2), Layout::new(Depth::F32, 1), pattern);
    for sigma in [10.0, 21.5, 47.0, 95.0, 200.0, 500.0] {
        let radius = (3.0f64 * sigma).ceil() as i32;
        check_window(&format!("blur:{sigma}"), &source, 1.4 / 255.0, |at| {
            mean((-radius..=radius).map(|x| (at(x, 0), bell(x * x, sigma))))
        });
    }
}

#[test]
fn median_takes_the_middle_value_at_every_depth_and_radius() {
    for depth in [Depth::U8, Depth::U16, Depth::F32] {
        for radius in [1, 2, 4, 5, 7] {
            check_window(&format!("median:{radius}"), &noise(50, 19, depth, 3), 0.0, |at| {
                let mut near: Vec<f64> = square(radius).map(|(x, y)| at(x, y)).collect();
                near.sort_by(f64::total_cmp);
                near[near.len() / 2]
            });
        }
    }
    check("median", &row(1, &[-3.0, 2.0, -1.0, -2.0]), &[-3.0, -1.0, -1.0, -2.0], 0.0);
}

#[test]
fn denoise_edges_and_convolve_follow_their_definitions() {
    let source = noise(37, 13, Depth::F32, 1);
    check_window("denoise:1.4,range=0.2", &source, SIXTEEN_BITS, |at| {
        mean(
            square(3).map(|(x, y)| {
                (at(x, y), bell(x * x + y * y, 1.4) * bell((at(x, y) - at(0, 0)).powi(2), 0.2))
            }),
        )
    });
    check_window("edges", &source, 1e-5, |at| {
        let sobel = |x: i32, y: i32| f64::from(x * (2 - y.abs()));
        let sum =
            |weight: &dyn Fn(i32, i32) -> f64| square(1).map(|(x, y)| at(x, y) * weight(x, y)).sum::<f64>();
        sum(&sobel).hypot(sum(&|x, y| sobel(y, x))) / 4.0
    });
    check_window("convolve:0 0 3 -1 0 0 0 0 0", &source, 1e-5, |at| (3.0 * at(1, -1) - at(-1, 0)) / 2.0);
    check_window("convolve:0 0.1 0 0 0.2 0 0 -0.3 0", &source, 1e-5, |at| {
        0.1 * at(0, -1) + 0.2 * at(0, 0) - 0.3 * at(0, 1)
    });
}

#[test]
fn lossless_geometry_moves_pixels_where_they_belong() {
    let source = grid(3, 1, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    let cases: [(&str, &[f64]); 9] = [
        ("flip", &[3.0, 2.0, 1.0, 6.0, 5.0, 4.0]),
        ("flip:vertical", &[4.0, 5.0, 6.0, 1.0, 2.0, 3.0]),
        ("rotate:90", &[4.0, 1.0, 5.0, 2.0, 6.0, 3.0]),
        ("rotate:180", &[6.0, 5.0, 4.0, 3.0, 2.0, 1.0]),
        ("rotate:-90", &[3.0, 6.0, 2.0, 5.0, 1.0, 4.0]),
        ("crop:x=1,y=-4,width=9,height=5", &[2.0, 3.0]),
        ("crop:aspect=1:2", &[2.0, 5.0]),
        ("rotate:90|crop:y=1|flip", &[2.0, 5.0, 3.0, 6.0]),
        ("crop:height=1|resize:scale=2,kernel=nearest|crop:height=1", &[1.0, 1.0, 2.0, 2.0, 3.0, 3.0]),
    ];
    cases.iter().for_each(|(steps, expected)| check(steps, &source, expected, 0.0));
}

#[test]
fn resize_follows_its_kernels_staged_or_not() {
    let sinc =
        |x: f64| if x == 0.0 { 1.0 } else { (x * std::f64::consts::PI).sin() / (x * std::f64::consts::PI) };
    let lanczos = |d: f64| if d < 3.0 { sinc(d) * sinc(d / 3.0) } else { 0.0 };
    let stripes = |x: usize, _, _| f64::from(u8::from(x == 0 || (x * x / 3000) % 2 == 1));
    let source = picture(Size::new(1200, 100), Layout::new(Depth::F32, 1), stripes);
    for (width, allowed) in [(1560, 1e-5), (444, 1e-5), (72, 1.4 / 255.0), (24, 1.4 / 255.0)] {
        let shrink = 1200.0 / f64::from(width);
        let expected = (0..width).map(|x| {
            let centre = (f64::from(x) + 0.5) * shrink - 0.5;
            let tap = |i: i32| {
                (
                    stripes(i.clamp(0, 1199) as usize, 0, 0),
                    lanczos((f64::from(i) - centre).abs() / shrink.max(1.0)),
                )
            };
            mean((-200..1400).map(tap))
        });
        check(
            &format!("resize:width={width}|crop:height=1"),
            &source,
            &expected.collect::<Vec<_>>(),
            allowed,
        );
    }
    let step = row(1, &[0.0, 1.0]);
    check("resize:scale=2,kernel=linear|crop:height=1", &step, &[0.0, 0.25, 0.75, 1.0], 1e-6);
    check(
        "resize:scale=2,kernel=cubic|crop:height=1",
        &step,
        &[-0.0703125, 0.203125, 0.796875, 1.0703125],
        1e-6,
    );
    check("resize:scale=2,enlarge=false", &step, &[0.0, 1.0], 0.0);
}

#[test]
fn free_rotation_turns_a_ramp_clockwise_about_the_centre() {
    let ramp = picture(Size::new(61, 41), Layout::new(Depth::F32, 1), |x, _, _| x as f64 - 30.0);
    assert_eq!(lower("rotate:30", &ramp).output().size, Size::new(41, 23));
    let (sin, cos) = 30f64.to_radians().sin_cos();
    let expected: Vec<f64> = square(2).map(|(x, y)| f64::from(x) * cos + f64::from(y) * sin).collect();
    check("rotate:30|crop:x=18,y=9,width=5,height=5", &ramp, &expected, 1e-4);
}

#[test]
fn invisible_colour_does_not_bleed() {
    let source = picture(Size::new(40, 40), Layout::new(Depth::F32, 2), |x, _, c| {
        if x < 20 { [0.25, 1.0][c] } else { [1.0, 0.0][c] }
    });
    for steps in ["blur:2", "blur:12", "resize:scale=0.4", "rotate:10"] {
        let result = values(&apply(cpu(), steps, &source));
        let visible = result.as_chunks::<2>().0.iter().filter(|[_, alpha]| *alpha > 0.01);
        assert!(
            visible.clone().count() > 0 && visible.into_iter().all(|[grey, _]| (grey - 0.25).abs() < 1e-4),
            "{steps}"
        );
    }
}

#[test]
fn the_black_point_of_levels_is_black_under_any_gamma() {
    for depth in [Depth::U8, Depth::U16, Depth::F32] {
        for black in [0.2, 0.4, 0.6, 0.8] {
            let plain = |value: f64| picture(Size::new(1, 1), Layout::new(depth, 3), move |_, _, _| value);
            let levels = format!("levels:black={black},gamma=10");
            check(&levels, &plain(black), &[0.0; 3], 0.0);
            check(&format!("invert|{levels}"), &plain(1.0 - black), &[0.0; 3], 0.0);
        }
    }
    let just_above = (1.0 / 65535.0 / 0.8f64).powf(0.1);
    check("levels:black=0.2,gamma=10", &row(1, &[0.2 + 1.0 / 65535.0]), &[just_above], 1e-3);
}

#[test]
fn each_channels_own_curve_comes_after_the_shared_one() {
    let grey = picture(Size::new(1, 1), Layout::new(Depth::F32, 1), |_, _, _| 0.4);
    let result = values(&apply(cpu(), "curves:points=0/0 1/0.5,red=0/0.5 1/1,blue=0/1 1/0", &grey));
    assert!(largest_difference(&result, &[0.6, 0.2, 0.8]) < 1e-5, "{result:?}");
}
