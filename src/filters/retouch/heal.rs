//! `heal`: replaces spots with texture from elsewhere.

use std::sync::Arc;

use crate::base::control::Control;
use crate::filters::declare::prelude::*;
use crate::filters::declare::step::Spot;
use crate::graph::Paste;
use crate::retouch::{self, Retoucher};

pub(crate) static FILTER: Filter = Filter {
    name: "heal",
    label: "Heal",
    group: Group::Retouch,
    effect: Effect::Spots,
    summary: "Take out a spot, a hair, a wire or a passer-by",
    definition: "Replaces each spot with the texture at its source, matched to the tones round the spot. Nothing beyond its radius changes, and alpha never does. A typed step has one spot, and a recipe lists any number.",
    example: "heal:at=30%/22%,radius=4%",
    params: &[AT.any(), RADIUS.any(), SOURCE.any(), MODE.any(), FEATHER.any()],
    presentation: Presentation {
        also_called: &[
            "spot removal",
            "clone stamp",
            "healing brush",
            "retouch",
            "blemish",
            "repair",
            "erase",
        ],
        example_picture: "marked",
        ..Presentation::PLAIN
    },
    check: any_combination,
    lower: Lower::Querying(lower),
};

pub(crate) const AT: Param<Arc<[Position]>> =
    Param::positions("at", "At", "The middle of the spot, or the path of a stroke", 1).required();
pub(crate) const RADIUS: Param<Length> =
    Param::length("radius", "Radius", "Half the width of the spot", false).required();
pub(crate) const SOURCE: Param<Position> = Param::position(
    "source",
    "Source",
    "What the first point of `at` is taken from; without it, a good place nearby",
);
pub(crate) const MODE: Param<&str> = Param::choice(
    "mode",
    "Mode",
    "`clone` copies the source exactly",
    &[ChoiceItem::new("heal", "Heal"), ChoiceItem::new("clone", "Clone")],
)
.default("heal");
pub(crate) const FEATHER: Param<f64> = Param::number(
    "feather",
    "Feather",
    "The share of the radius over which it fades; 0 is a hard edge",
    Number::new(0.0..=1.0, Unit::Fraction),
)
.default("0.3");

/// In a shrunk preview a blemish smears into the pixels beside it, so a spot grows by this many.
const SMEAR: f64 = 0.7;

pub(crate) fn spot(at: Arc<[Position]>, radius: Length) -> Spot {
    let mut spot = Arguments::starting(FILTER.params);
    spot.put(&AT, at);
    spot.put(&RADIUS, radius);
    spot
}

/// A good source for a spot in the picture of `input`, and another one if it has one already.
pub(crate) fn find_source(
    spot: &Spot,
    input: &Chain,
    retoucher: &Retoucher,
    control: &Control,
) -> Result<Position> {
    let placed = placed(spot, input);
    let offset = retoucher.find_source(&placed, control)?;
    let source = [0, 1].map(|axis| placed.points[0][axis] + offset[axis] as f64);
    Ok(Position::at(input.working_to_upright().apply(source)))
}

fn lower(step: &Step, chain: &mut Chain, queries: &Queries) -> Result<()> {
    if !step.spots().is_empty() {
        let spots: Vec<_> = step.spots().iter().map(|spot| placed(spot, chain)).collect();
        let paste = match queries.retoucher(Needs::Spots(&spots))? {
            Some(retoucher) => retoucher.heal(spots),
            None => Paste::blank(Retoucher::HEALING_COST),
        };
        chain.paste(paste);
    }
    Ok(())
}

/// The spot in the working pixels of the picture so far.
fn placed(spot: &Spot, chain: &Chain) -> retouch::Spot {
    let (upright, to_working) = (chain.upright_size(), chain.working_to_upright().inverse());
    let place = |position: Position| to_working.apply(position.in_pixels(upright));
    let points: Vec<[f64; 2]> = spot.value(&AT).iter().copied().map(place).collect();
    let [across, down] = to_working.near(spot.value(&AT)[0].in_pixels(upright)).stretch();
    let is_shrunk = chain.level() > 0;
    let radius =
        spot.value(&RADIUS).in_pixels(upright) * across.min(down) + if is_shrunk { SMEAR } else { 0.0 };
    let offset = spot
        .optional(&SOURCE)
        .map(place)
        .map(|source| [0, 1].map(|axis| (source[axis] - points[0][axis]).round()));
    // A source that has been cropped away is found anew, as is one that is too near to tell apart.
    let is_usable = |offset: &[f64; 2]| {
        let sides = [chain.working_size().width, chain.working_size().height];
        let has_pixels = |axis: usize| {
            let moved = points.iter().map(|point| point[axis] + offset[axis]);
            moved.clone().any(|at| at > -radius) && moved.clone().any(|at| at < sides[axis] as f64 + radius)
        };
        has_pixels(0) && has_pixels(1) && !(is_shrunk && *offset == [0.0; 2])
    };
    retouch::Spot {
        offset: offset.filter(is_usable).map(|offset| offset.map(|by| by as isize)),
        points,
        radius,
        feather: spot.value(&FEATHER),
        is_clone: spot.value(&MODE) == "clone",
    }
}
