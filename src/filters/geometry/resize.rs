//! `resize`: a new size with the same aspect.

use crate::base::geometry::{MAX_SIDE, Size};
use crate::filters::declare::prelude::*;
use crate::graph::Kernel;

pub(crate) static FILTER: Filter = Filter {
    name: "resize",
    label: "Resize",
    group: Group::Geometry,
    summary: "Make the picture smaller or larger",
    definition: "Keeps the aspect; with both sides given, it fits inside them. Sides are rounded, and at least 1. Pixel centres line up, the kernel widens when shrinking, and colour is weighted by alpha. `cubic` is Catmull-Rom. A shrink of 16 times or more goes in stages, within 2 of 255.",
    example: "resize:scale=0.4",
    params: &[
        Param::number("width", "Width", "The largest width, in pixels", SIDE),
        Param::number("height", "Height", "The largest height, in pixels", SIDE),
        Param::number("scale", "Scale", "The factor for both sides", SCALE)
            .start("0.5")
            .excludes(&["width", "height"]),
        Param::new(
            "kernel",
            "Method",
            "How pixels are interpolated",
            Kind::Choice(&["lanczos3", "cubic", "linear", "nearest"]),
        )
        .default("lanczos3"),
        Param::new("enlarge", "Allow enlarging", "If false, a smaller picture keeps its size", Kind::Switch)
            .default("true"),
    ],
    check,
    lower: Lower::Direct(lower),
};

const SIDE: Number =
    Number::new(1.0..=MAX_SIDE as f64, Unit::Pixels).slider(100.0..=20_000.0).whole().logarithmic();
const SCALE: Number = Number::new(1e-6..=1000.0, Unit::Fraction).slider(0.02..=4.0).logarithmic();

fn check(step: &Step) -> Result<()> {
    let size = ["width", "height", "scale"].into_iter().find_map(|name| step.get(name));
    size.map(drop).ok_or_else(|| Error::usage("give a width, a height or a scale"))
}

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    let old = chain.size();
    let to_fit = |name, side: usize| step.optional_number(name).map(|wanted| (wanted, side as f64));
    let limits = [
        to_fit("width", old.width),
        to_fit("height", old.height),
        to_fit("scale", 1),
        (!step.is_on("enlarge")).then_some((1.0, 1.0)),
    ];
    // The factor stays a fraction, so that a side that comes to exactly a half rounds as it should.
    let (over, under) =
        limits.into_iter().flatten().min_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1))).unwrap_or((1.0, 1.0));
    let scaled = |side: usize| ((side as f64 * over / under).round() as usize).max(1);
    let kernel = match step.choice("kernel") {
        "cubic" => Kernel::CatmullRom,
        "linear" => Kernel::Linear,
        "nearest" => Kernel::Nearest,
        _ => Kernel::Lanczos3,
    };
    chain.resize(Size::new(scaled(old.width), scaled(old.height)).within_limits()?, kernel);
    Ok(())
}
