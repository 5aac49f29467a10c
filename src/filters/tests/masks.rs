//! Each shape against its definition in 64 bits, and how masks combine and follow the geometry.

use std::sync::Arc;

use crate::base::geometry::{Orientation, Rect, Size};
use crate::colour::ColourSpace;
use crate::filters::{Chain, StandIn};
use crate::job;
use crate::raster::{Depth, Layout, Pixels, Shape};
use crate::system::Workspace;
use crate::testing::steps::*;

const SIZE: Size = Size::new(200, 120);
/// A step that adds 1, so that its masked result less its input is the mask.
const LIFT: &str = "brightness-contrast:1";

fn smooth(t: f64) -> f64 {
    let t = t.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

fn black() -> Arc<Pixels> {
    picture(SIZE, Layout::new(Depth::F32, 1), |_, _, _| 0.0)
}

/// The value of a mask at each pixel of a float picture.
fn mask_on(source: &Arc<Pixels>, shapes: &str) -> Vec<f64> {
    let lifted = values(&apply(cpu(), &format!("{LIFT}|{shapes}"), source));
    let differences = lifted.iter().zip(values(source)).map(|(after, before)| after - before);
    differences.step_by(source.shape.layout.channels()).collect()
}

fn check(source: &Arc<Pixels>, shapes: &str, expected: impl Fn(f64, f64) -> f64) {
    let centres =
        SIZE.rect().tiles(Size::new(1, 1)).map(|pixel| (pixel.x as f64 + 0.5, pixel.y as f64 + 0.5));
    let expected: Vec<f64> = centres.map(|(x, y)| expected(x, y)).collect();
    assert!(expected.iter().any(|&m| m > 0.3) && expected.iter().any(|&m| m < 0.3), "{shapes} shows nothing");
    let difference = largest_difference(&mask_on(source, shapes), &expected);
    assert!(difference < 2e-5, "{shapes}: {difference}");
}

fn distance(x: f64, y: f64, line: &[[f64; 2]]) -> f64 {
    let from_segment = |[start, end]: &[[f64; 2]; 2]| {
        let (across, down, x, y) = (end[0] - start[0], end[1] - start[1], x - start[0], y - start[1]);
        let along = ((x * across + y * down) / (across * across + down * down)).clamp(0.0, 1.0);
        (x - along * across).hypot(y - along * down)
    };
    line.array_windows().map(from_segment).fold(f64::MAX, f64::min)
}

#[test]
fn gradient_and_ellipse() {
    check(&black(), "mask:gradient,from=10%/0,to=100/50%", |x, y| {
        1.0 - smooth(((x - 20.0) * 80.0 + y * 60.0) / 1e4)
    });
    check(&black(), "mask:ellipse,centre=90/50,radius=25%/20,angle=30,feather=0.7", |x, y| {
        let (sin, cos) = 30f64.to_radians().sin_cos();
        let (along, across) = ((x - 90.0) * cos + (y - 50.0) * sin, (y - 50.0) * cos - (x - 90.0) * sin);
        smooth((1.0 - (along / 50.0).hypot(across / 20.0)) / 0.7)
    });
    check(&black(), "mask:ellipse,centre=0/0,radius=30.2,feather=0", |x, y| f64::from(x.hypot(y) < 30.2));
}

#[test]
fn brush_of_one_point_or_of_many() {
    check(&black(), "mask:brush,points=50/60,radius=30", |x, y| {
        smooth((1.0 - (x - 50.0).hypot(y - 60.0) / 30.0) / 0.5)
    });
    let spiral: Vec<[f64; 2]> = (0..300)
        .map(|i| f64::from(i) / 20.0)
        .map(|t| [100.0 + 8.0 * t * t.cos(), 60.0 + 4.0 * t * t.sin()])
        .collect();
    let points: Vec<String> = spiral.iter().map(|[x, y]| format!("{x}/{y}")).collect();
    check(&black(), &format!("mask:brush,points={},radius=6,feather=1", points.join(" ")), |x, y| {
        smooth(1.0 - distance(x, y, &spiral) / 6.0)
    });
}

#[test]
fn polygon_with_a_notch_whichever_way_round() {
    let outline = [
        [20.0, 10.0],
        [180.0, 10.0],
        [180.0, 110.0],
        [120.0, 110.0],
        [120.0, 50.0],
        [20.0, 50.0],
        [20.0, 10.0],
    ];
    let is_inside =
        |x: f64, y: f64| x < 180.0 && y > 10.0 && ((x > 20.0 && y < 50.0) || (x > 120.0 && y < 110.0));
    check(&black(), "mask:polygon,points=20/10 180/10 180/110 120/110 120/50 20/50,feather=12", |x, y| {
        f64::from(is_inside(x, y)) * smooth(distance(x, y, &outline) / 12.0)
    });
    check(&black(), "mask:polygon,points=20/50 120/50 120/110 180/110 180/10 20/10", |x, y| {
        f64::from(is_inside(x, y))
    });
}

#[test]
fn luminance_looks_at_the_input_of_its_step() {
    let ramp =
        picture(SIZE, Layout::new(Depth::F32, 3), |x, _, c| if c == 1 { x as f64 / 200.0 } else { 0.0 });
    check(&ramp, "mask:luminance,low=0.3,high=0.4,feather=0.2", |x, _| {
        let luma = 0.7152 * (x - 0.5) / 200.0;
        smooth(1.0 - (0.3 - luma).max(luma - 0.4) / 0.2)
    });
    let white = picture(Size::new(1, 1), Layout::RGB8, |_, _, _| 1.0);
    assert_eq!(values(&apply(cpu(), "invert|mask:luminance,low=1,feather=0", &white)), [0.0; 3]);
}

#[test]
fn colour_takes_its_hue_in_sun_and_shade_and_no_other() {
    let reds = [[0.8, 0.2, 0.15], [0.42, 0.08, 0.055], [1.0, 0.26, 0.2]];
    let others = [[0.8, 0.5, 0.15], [0.5, 0.5, 0.5], [0.0; 3], [0.2, 0.3, 0.8], [0.8, 0.2, 0.6]];
    let colours = [&reds[..], &others].concat();
    let source = picture(Size::new(colours.len(), 1), Layout::new(Depth::U16, 3), |x, _, c| colours[x][c]);
    let result = values(&apply(cpu(), "brightness-contrast:-1|mask:colour,0.8 0.2 0.15", &source));
    assert_eq!(result[..9], [0.0; 9]);
    assert_eq!(result[9..], values(&source)[9..]);
}

#[test]
fn a_file_is_stretched_over_the_source_whatever_its_size() {
    let folder = tempfile::tempdir().unwrap();
    for size in [SIZE, Size::new(50, 9), Size::new(1000, 600)] {
        let path = folder.path().join(format!("{}.png", size.width));
        let ramp = picture(size, Layout::new(Depth::U16, 1), |x, _, _| (x as f64 + 0.5) / size.width as f64);
        crate::testing::files::write(
            &path,
            Arc::into_inner(ramp).unwrap(),
            &Default::default(),
            &Default::default(),
        );
        let mask = mask_on(&black(), &format!("mask:file,file={},invert=true", path.display()));
        for x in 2..198 {
            assert!((mask[7000 + x] - (1.0 - (x as f64 + 0.5) / 200.0)).abs() < 1e-4, "{size} at {x}");
        }
    }
}

#[test]
fn shapes_are_inverted_scaled_and_combined_in_that_order() {
    let shapes = "mask:gradient,from=0/0,to=200/0|mask:gradient,from=0/0,to=0/120,invert=true,opacity=0.6\
        |mask:ellipse,centre=0/0,radius=80,feather=1,combine=subtract|mask:gradient,from=0/120,to=0/-120,combine=intersect";
    let expected = |x: f64, y: f64| {
        let added = (1.0 - smooth(x / 200.0)).max(0.6 * smooth(y / 120.0));
        added * (1.0 - smooth(1.0 - x.hypot(y) / 80.0)) * (1.0 - smooth((120.0 - y) / 240.0))
    };
    check(&black(), shapes, expected);
    assert!(mask_on(&black(), "mask:luminance,combine=intersect").iter().all(|&m| m == 0.0));
    assert!(mask_on(&black(), "mask:ellipse,centre=-500/9000,radius=100").iter().all(|&m| m == 0.0));
}

#[test]
fn every_filter_that_moves_no_pixels_is_blended_with_its_input() {
    let (source, shape) = (noise(200, 120, Depth::F32, 4), "mask:ellipse,centre=60/60,radius=50");
    let (before, mask) = (values(&source), mask_on(&black(), shape));
    for filter in crate::filters::FILTERS.iter().filter(|filter| !filter.effect.moves_pixels()) {
        let after = apply(cpu(), filter.example, &source);
        let (channels, after) = (after.shape.layout.channels(), values(&after));
        let expected = before.iter().enumerate().map(|(index, before)| {
            let (pixel, channel) = (index / 4, index % 4);
            let after = after[pixel * channels + if channels == 4 { channel } else { channel / 3 }];
            before + mask[pixel] * (after - before)
        });
        let masked = values(&apply(cpu(), &format!("{}|{shape}", filter.example), &source));
        assert!(largest_difference(&masked, &expected.collect::<Vec<_>>()) < 1e-5, "{}", filter.name);
    }
}

#[test]
fn integer_pictures_are_masked_as_their_floats_would_be() {
    for (depth, channels) in [(Depth::U8, 3), (Depth::U8, 4), (Depth::U16, 1), (Depth::U16, 2)] {
        let source = noise(700, 9, depth, channels);
        let samples = values(&source);
        let floats = picture(source.shape.size, Layout::new(Depth::F32, channels), |x, y, c| {
            samples[(y * 700 + x) * channels + c]
        });
        for step in
            ["curves:0/0.1 0.5/0.3 1/1", "curves:0/0.1 1/0.7|levels:gamma=2", "saturation:0.3", "invert"]
        {
            let steps = format!("{step}|mask:gradient,from=10%/0,to=60%/9");
            let [integer, float] = [&source, &floats].map(|source| values(&apply(cpu(), &steps, source)));
            assert!(
                largest_difference(&integer, &float) < 0.51 / f64::from(depth.white()),
                "{steps} on {depth}"
            );
        }
    }
}

#[test]
fn a_mask_stays_on_its_subject_through_any_geometry() {
    let edit = format!("{LIFT}|mask:ellipse,centre=80/50,radius=50/30,feather=1");
    for geometry in ["crop:x=30,y=11,width=120|rotate:90|flip", "rotate:-12|resize:scale=0.7"] {
        let [first, last] = [format!("{edit}|{geometry}"), format!("{geometry}|{edit}")]
            .map(|steps| values(&apply(cpu(), &steps, &black())));
        assert!(largest_difference(&first, &last) < 0.005, "{geometry}");
    }
}

#[test]
fn positions_are_on_the_upright_source_at_any_level() {
    let stored = Shape { size: Size::new(240, 400), layout: Layout::new(Depth::F32, 1) };
    let mut chain = Chain::new(stored, Orientation::from_exif(6), ColourSpace::implied_by(Depth::F32), 1);
    job::lower(&mut chain, &parse(&format!("{LIFT}|mask:gradient,from=0/0,to=50%/0")), &StandIn).unwrap();
    let halved = Pixels::zeroed(Shape { size: Size::new(120, 200), ..stored });
    let preview = values(&render(&engine(cpu(), 1), &chain.schedule(Depth::F32), &halved));
    assert!(largest_difference(&preview, &mask_on(&black(), "mask:gradient,from=0/0,to=100/0")) < 1e-5);
}

#[test]
fn a_small_shape_is_precise_two_million_pixels_out() {
    let source = picture(Size::new(2_000_000, 1), Layout::new(Depth::U8, 1), |_, _, _| 0.0);
    let pipeline = lower("invert|mask:ellipse,centre=1999990.3/0.5,radius=4,feather=1", &source);
    let far =
        engine(cpu(), 1).render(&pipeline, &*source, Rect::new(1_999_984, 0, 12, 1), &Workspace::default());
    let expected: Vec<f64> = (0..12).map(|x| smooth(1.0 - (f64::from(x) + 0.5 - 6.3).abs() / 4.0)).collect();
    assert!(largest_difference(&values(&far.unwrap()), &expected) < 0.51 / 255.0);
}

#[test]
fn refine_pulls_an_edge_onto_a_skyline_and_leaves_it_where_there_is_none() {
    let skyline = |x: usize| 60.0 + 7.0 * (x as f64 / 12.0).sin();
    let mut random = fastrand::Rng::with_seed(3);
    let landscape = picture(SIZE, Layout::new(Depth::F32, 3), |x, y, c| {
        if (y as f64) < skyline(x) { [0.45, 0.6, 0.9][c] } else { [0.3, 0.4, 0.2][c] + 0.1 * random.f64() }
    });
    let sky = "mask:polygon,points=-50/-50 250/-50 250/60 -50/60";
    let wrong = |mask: &[f64]| {
        let is_wrong = |(index, m): &(usize, &f64)| {
            (*m - f64::from(((index / 200) as f64) < skyline(index % 200))).abs() > 0.1
        };
        mask.iter().enumerate().filter(is_wrong).count()
    };
    let (plain, refined) = (mask_on(&landscape, sky), mask_on(&landscape, &format!("{sky},refine=12")));
    assert!(wrong(&plain) > 800 && wrong(&refined) < 20, "{} and {}", wrong(&plain), wrong(&refined));
    assert!(
        largest_difference(&mask_on(&black(), &format!("{sky},refine=12")), &mask_on(&black(), sky)) < 1e-6
    );
}

#[test]
fn many_strokes_make_the_mask_that_each_makes_by_itself() {
    let mut random = fastrand::Rng::with_seed(9);
    let source = picture(Size::new(700, 150), Layout::new(Depth::F32, 1), |_, _, _| 0.0);
    let (mut shapes, mut expected) = (Vec::new(), vec![0.0; 700 * 150]);
    for _ in 0..40 {
        let line = Vec::from_iter((0..3).map(|_| [700.0, 150.0].map(|side| (side * random.f64()).round())));
        let (radius, feather) = (f64::from(random.u8(3..120)), [0.1, 0.5, 1.0][random.usize(..3)]);
        let (opacity, is_erased) = ([1.0, 1.0, 0.6][random.usize(..3)], random.u8(..3) == 0);
        for (index, mask) in expected.iter_mut().enumerate() {
            let away = distance((index % 700) as f64 + 0.5, (index / 700) as f64 + 0.5, &line);
            let shape = opacity * smooth((1.0 - away / radius) / feather);
            *mask = if is_erased { *mask * (1.0 - shape) } else { shape.max(*mask) };
        }
        let points = Vec::from_iter(line.iter().map(|[x, y]| format!("{x}/{y}"))).join(" ");
        let combine = if is_erased { "subtract" } else { "add" };
        shapes.push(format!(
            "mask:brush,points={points},radius={radius},feather={feather},opacity={opacity},combine={combine}"
        ));
    }
    for backend in [cpu(), opencl()] {
        let mask = values(&apply(backend, &format!("invert|{}", shapes.join("|")), &source));
        assert!(largest_difference(&mask, &expected) < 1e-3);
    }
}

#[test]
fn a_mask_whose_shapes_are_all_hidden_is_empty() {
    let (source, mut steps) =
        (noise(40, 30, Depth::U8, 3), parse("invert|mask:luminance|blur:2|mask:luminance"));
    for step in &mut steps {
        step.mask_mut().unwrap()[0].enabled = false;
    }
    let mut chain = crate::filters::Chain::plain(source.shape);
    crate::job::lower(&mut chain, &steps, &InMemory(&source)).unwrap();
    for backend in [cpu(), opencl()] {
        assert!(*render(&engine(backend, 1), &chain.schedule(Depth::U8), &source).bytes == *source.bytes);
    }
}
