//! `perspective`: the picture as a camera that faced its subject would have taken it.

use std::sync::Arc;

use super::homography::{Camera, onto_corners};
use crate::base::error::Kind;
use crate::base::geometry::MAX_SIDE;
use crate::base::mapping::{Bend, Mapping};
use crate::base::matrix::Matrix;
use crate::filters::declare::prelude::*;
use crate::graph::Kernel;

pub(crate) static FILTER: Filter = Filter {
    name: "perspective",
    label: "Perspective",
    group: Group::Geometry,
    effect: Effect::Framing,
    summary: "Make leaning walls upright, or a slanted page square",
    definition: "With `corners`, that shape becomes the whole output. Otherwise the camera is turned, by the `guides` or by up to 35 degrees each way, and the largest view of the picture's own shape that has no empty corner is kept. Bicubic. Positions are on the upright source.",
    example: "perspective:vertical=0.6",
    params: &[VERTICAL.any(), HORIZONTAL.any(), GUIDES.any(), CORNERS.any(), WIDTH.any(), HEIGHT.any()],
    presentation: Presentation {
        also_called: &["keystone", "upright", "converging verticals", "transform", "rectify"],
        tool: Some(Tool::Perspective),
        shows,
        ..Presentation::PLAIN
    },
    check,
    lower: Lower::Direct(lower),
};

const VERTICAL: Param<f64> =
    Param::amount("vertical", "Vertical", "Above 0 widens the top, for a camera that looked up")
        .excludes(DRAWN);
const HORIZONTAL: Param<f64> =
    Param::amount("horizontal", "Horizontal", "Above 0 enlarges the right side").excludes(DRAWN);
pub(crate) const GUIDES: Param<Arc<[Position]>> =
    Param::positions("guides", "Guides", "Pairs of positions on lines that should be upright or level", 2)
        .excludes(&["corners"]);
pub(crate) const CORNERS: Param<Arc<[Position]>> =
    Param::positions("corners", "Corners", "Four positions, clockwise from the top left", 4);
const WIDTH: Param<f64> = Param::number(
    "width",
    "Width",
    "Of the output, with `corners`. If left out, it follows from their shape",
    SIDE,
)
.excludes(TURNED);
const HEIGHT: Param<f64> =
    Param::number("height", "Height", "The same for the height", SIDE).excludes(TURNED);
const DRAWN: &[&str] = &["guides", "corners"];
const TURNED: &[&str] = &["guides", "vertical", "horizontal"];
const SIDE: Number =
    Number::new(1.0..=MAX_SIDE as f64, Unit::Pixels).slider(100.0..=20_000.0).whole().logarithmic();

const LARGEST_TURN: f64 = 35f64.to_radians();
pub(crate) const MOST_GUIDES: usize = 8;

fn check(step: &Arguments) -> Result<()> {
    let count = |param| step.optional(param).map(|positions: Arc<[Position]>| positions.len());
    let problem = match (count(&CORNERS), count(&GUIDES)) {
        (Some(5..), _) => "give exactly four corners".into(),
        (_, Some(count)) if count % 2 == 1 || count > 2 * MOST_GUIDES => {
            format!("give two positions for each guide, and at most {MOST_GUIDES} guides")
        }
        (None, _) if step.optional(&WIDTH).or(step.optional(&HEIGHT)).is_some() => {
            "width and height need corners".into()
        }
        _ => return Ok(()),
    };
    Err(Error::usage(problem))
}

/// Positions are the tool's, and the sliders would replace them.
fn shows(step: &Step, param: &Param) -> bool {
    match param.name {
        "width" | "height" => step.optional(&CORNERS).is_some(),
        "vertical" | "horizontal" => DRAWN.iter().all(|name| step.get(name).is_none()),
        _ => false,
    }
}

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    let (to_picture, upright, camera) =
        (chain.to_upright().inverse(), chain.upright_size(), Camera::new(chain.size()));
    let placed = |positions: Arc<[Position]>| {
        Vec::from_iter(positions.iter().map(|position| to_picture.apply(position.in_pixels(upright))))
    };
    let refusal = |cause| Error::new(Kind::Unsuitable, cause);
    if let Some(corners) = step.optional(&CORNERS).map(placed) {
        let corners = [corners[0], corners[1], corners[2], corners[3]];
        let view = onto_corners(corners).ok_or_else(|| {
            refusal("the corners must go round a shape that has no dent, and does not cross itself")
        })?;
        let length = |from: usize, to: usize| {
            (corners[from][0] - corners[to][0]).hypot(corners[from][1] - corners[to][1])
        };
        let natural = [(length(0, 1) + length(3, 2)) / 2.0, (length(0, 3) + length(1, 2)) / 2.0];
        let given = [WIDTH, HEIGHT].map(|param| step.optional(&param));
        let scale = [0, 1].into_iter().find_map(|axis| Some(given[axis]? / natural[axis])).unwrap_or(1.0);
        return show(chain, view, natural, [0, 1].map(|axis| given[axis].unwrap_or(natural[axis] * scale)));
    }
    let directions =
        match (step.optional(&GUIDES).map(placed), [VERTICAL, HORIZONTAL].map(|param| step.value(&param))) {
            (Some(ends), _) => camera.guided(ends.as_chunks().0),
            (None, [0.0, 0.0]) => return Ok(()),
            (None, [up, right]) => Camera::tilted(up * LARGEST_TURN, right * LARGEST_TURN),
        };
    let view = camera
        .facing(directions)
        .ok_or_else(|| refusal("no camera could make these guides upright and level"))?;
    // The middle of the result keeps its number of pixels.
    let (sides, middle) = (
        chain.size().sides(),
        Mapping::from(Bend::Projective(view)).after(Affine::scale(1e-3, 1e-3)).near([500.0; 2]),
    );
    let scale = (middle.stretch()[0] * middle.stretch()[1] * 1e6 / (sides[0] * sides[1])).sqrt().min(1.0);
    show(chain, view, sides.map(|side| side * scale), sides.map(|side| side * scale))
}

/// `view` leads from the unit square to a part of the picture that has about `natural` pixels each way.
fn show(chain: &mut Chain, view: Matrix, natural: [f64; 2], wanted: [f64; 2]) -> Result<()> {
    let whole = |sides: [f64; 2]| {
        Size::new(sides[0].round().max(1.0) as usize, sides[1].round().max(1.0) as usize).within_limits()
    };
    // A warp would alias in a strong shrink, and a preview has no use for an enlargement's pixels.
    let is_near = (0..2).all(|axis| (0.7..2.0).contains(&(wanted[axis] / natural[axis])));
    let (size, wanted) = (whole(if is_near { wanted } else { natural })?, whole(wanted)?);
    let [width, height] = size.sides();
    chain.warp(Mapping::from(Bend::Projective(view)).after(Affine::scale(1.0 / width, 1.0 / height)), size);
    if size != wanted {
        chain.resize(wanted, Kernel::Lanczos3);
    }
    Ok(())
}
