//! `resize`: a new size with the same aspect.

use crate::base::geometry::MAX_SIDE;
use crate::colour::Transfer;
use crate::filters::declare::prelude::*;
use crate::graph::Kernel;

pub(crate) static FILTER: Filter = Filter {
    name: "resize",
    label: "Resize",
    group: Group::Geometry,
    effect: Effect::Scale,
    summary: "Make the picture smaller or larger",
    definition: "Keeps the aspect; with both sides given, it fits inside them. Sides are rounded, and at least 1. Pixel centres line up, the kernel widens when shrinking, and colour is weighted by alpha. `cubic` is Catmull-Rom. A shrink of 16 times or more goes in stages, within 2 of 255.",
    example: "resize:scale=0.4",
    params: &[WIDTH.any(), HEIGHT.any(), SCALE.any(), KERNEL.any(), ENLARGE.any(), DPI.any(), LIGHT.any()],
    presentation: Presentation {
        also_called: &["image size", "resample", "downscale", "enlarge"],
        ..Presentation::PLAIN
    },
    check,
    lower: Lower::Direct(lower),
};

const WIDTH: Param<f64> = Param::number("width", "Width", "The largest width", SIDE);
const HEIGHT: Param<f64> = Param::number("height", "Height", "The largest height", SIDE);
const SCALE: Param<f64> = Param::number(
    "scale",
    "Scale",
    "The factor for both sides",
    Number::new(1e-6..=1000.0, Unit::Fraction).slider(0.02..=4.0).logarithmic(),
)
.start("0.5")
.excludes(&["width", "height"]);
const KERNEL: Param<&str> = Param::choice(
    "kernel",
    "Method",
    "How pixels are interpolated",
    &[
        ChoiceItem::new("lanczos3", "Lanczos"),
        ChoiceItem::new("cubic", "Cubic"),
        ChoiceItem::new("linear", "Linear"),
        ChoiceItem::new("nearest", "Nearest"),
    ],
)
.default("lanczos3");
const ENLARGE: Param<bool> =
    Param::switch("enlarge", "Allow enlarging", "If false, a smaller picture keeps its size").default("true");
const SIDE: Number = Number::new(1.0..=MAX_SIDE as f64, Unit::Pixels)
    .slider(100.0..=20_000.0)
    .whole()
    .logarithmic()
    .or_print();
pub(crate) const DPI: Param<f64> = Param::number(
    "dpi",
    "Resolution",
    "Pixels to the inch, which the output then carries. For a side in mm, cm or in, it is 300 if left out",
    Number::new(1.0..=100_000.0, Unit::Plain).slider(72.0..=720.0),
);
const LIGHT: Param<&str> = Param::choice(
    "light",
    "Mix pixels",
    "`linear` keeps the brightness of fine, contrasty detail, such as stars and print",
    &[ChoiceItem::new("encoded", "As encoded"), ChoiceItem::new("linear", "As light")],
)
.default("encoded");
pub(crate) const PRINT_DPI: f64 = 300.0;

fn check(step: &Arguments) -> Result<()> {
    if [WIDTH, HEIGHT, SCALE].iter().all(|param| step.get(param.name).is_none()) {
        return Err(Error::usage("give a width, a height or a scale"));
    }
    Ok(())
}

/// The step that fits a picture inside `bounds`.
pub(crate) fn fitting(bounds: Size, enlarge: bool) -> Result<Step> {
    let mut step = Step::new(&FILTER);
    step.set(WIDTH.name, Value::Number(bounds.width as f64))?;
    step.set(HEIGHT.name, Value::Number(bounds.height as f64))?;
    if !enlarge {
        step.set(ENLARGE.name, Value::Switch(false))?;
    }
    Ok(step)
}

/// The same, with the cheapest kernel that does not alias.
pub(crate) fn quickly_fitting(bounds: Size) -> Result<Step> {
    let mut step = fitting(bounds, true)?;
    step.set(KERNEL.name, Value::Choice("linear"))?;
    Ok(step)
}

/// How the last of these steps that resizes interpolates.
pub(crate) fn last_kernel(steps: &[Step]) -> Option<Kernel> {
    steps.iter().rfind(|step| step.enabled && step.filter.name == FILTER.name).map(kernel)
}

fn kernel(step: &Step) -> Kernel {
    match step.value(&KERNEL) {
        "cubic" => Kernel::CatmullRom,
        "linear" => Kernel::Linear,
        "nearest" => Kernel::Nearest,
        _ => Kernel::Lanczos3,
    }
}

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    let old = chain.size();
    let is_print = [WIDTH, HEIGHT].iter().any(|side| matches!(step.get(side.name), Some(Value::Print(_))));
    let dpi = step.optional(&DPI).or(is_print.then_some(PRINT_DPI));
    let to_fit = |param: &Param<f64>, side: usize| match step.get(param.name)? {
        Value::Print(length) => Some(((length.inches() * dpi?).round().max(1.0), side as f64)),
        _ => Some((step.optional(param)?, side as f64)),
    };
    let limits = [
        to_fit(&WIDTH, old.width),
        to_fit(&HEIGHT, old.height),
        to_fit(&SCALE, 1),
        (!step.value(&ENLARGE)).then_some((1.0, 1.0)),
    ];
    // The factor stays a fraction, so that a side that comes to exactly a half rounds as it should.
    let (over, under) =
        limits.into_iter().flatten().min_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1))).unwrap_or((1.0, 1.0));
    let scaled = |side: usize| ((side as f64 * over / under).round() as usize).max(1);
    let size = Size::new(scaled(old.width), scaled(old.height)).within_limits()?;
    let Transfer { decode, encode } = if step.value(&LIGHT) == "linear" && !chain.is_mask() {
        chain.colour().transfer().clone()
    } else {
        Transfer::default()
    };
    decode.into_iter().for_each(|curve| chain.curve(curve));
    chain.resize(size, kernel(step));
    encode.into_iter().for_each(|curve| chain.curve(curve));
    if let Some(dpi) = dpi {
        chain.set_dpi(dpi);
    }
    Ok(())
}
