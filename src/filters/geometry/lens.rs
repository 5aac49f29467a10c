//! `lens`: undoes what a lens does to lines, colours and corners.

use crate::base::mapping::{Bend, Mapping};
use crate::filters::declare::prelude::*;
use crate::filters::declare::radial;

pub(crate) static FILTER: Filter = Filter {
    name: "lens",
    label: "Lens",
    group: Group::Geometry,
    effect: Effect::Scale,
    summary: "Correct distortion, colour fringes and fall-off",
    definition: "A point at a distance `r` from the centre, where 1 is a corner, comes from `r (1 - distortion r² / 4)`, enlarged so that no corner is left empty. `red` and `blue` enlarge those channels by up to 0.3%. `vignetting` brightens the corners by up to 2 stops. Put it ahead of any crop.",
    example: "lens:-0.8,vignetting=0.3",
    params: &[DISTORTION.any(), RED.any(), BLUE.any(), VIGNETTING.any()],
    presentation: Presentation {
        also_called: &["barrel", "pincushion", "chromatic aberration", "lens correction", "defringe"],
        ..Presentation::PLAIN
    },
    check: any_combination,
    lower: Lower::Direct(lower),
};

const DISTORTION: Param<f64> =
    Param::amount("distortion", "Distortion", "Above 0 straightens a barrel, below a pincushion");
const RED: Param<f64> = Param::number(
    "red",
    "Red fringes",
    "Enlarges or shrinks the red channel",
    Number::AMOUNT.ramp(&[[60, 196, 204], [190, 190, 190], [224, 62, 60]]),
)
.default("0");
const BLUE: Param<f64> = Param::number(
    "blue",
    "Blue fringes",
    "Enlarges or shrinks the blue channel",
    Number::AMOUNT.ramp(&[[226, 206, 58], [190, 190, 190], [62, 110, 230]]),
)
.default("0");
const VIGNETTING: Param<f64> = Param::amount("vignetting", "Fall-off", "Above 0 brightens the corners");

const LARGEST_FRINGE: f64 = 0.003;

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    let vignetting = step.value(&VIGNETTING);
    if vignetting != 0.0 && !chain.is_mask() {
        radial::amplify(chain, [1.0; 2], |distance| (1.0 + distance * distance).powf(2.0 * vignetting));
    }
    let k = -step.value(&DISTORTION) / 4.0;
    let fringes = if chain.is_grey() { [0.0; 2] } else { [step.value(&RED), step.value(&BLUE)] };
    if k == 0.0 && fringes == [0.0; 2] {
        return Ok(());
    }
    let [x, y] = chain.size().centre();
    let radius = x.hypot(y);
    // The outline is furthest out at the corners, or else in the middle of the longer sides.
    let furthest = if k > 0.0 { 1.0 } else { x.min(y) / radius };
    let scale = radius / (1.0 + k * furthest * furthest);
    let bent = Mapping::from(Bend::Radial { k, is_inverse: false })
        .after(Affine::shift(-x, -y).then(Affine::scale(1.0 / radius, 1.0 / radius)));
    let map = |fringe: f64| {
        let scale = scale * (1.0 - LARGEST_FRINGE * fringe);
        bent.then(Affine::scale(scale, scale).then(Affine::shift(x, y)))
    };
    let planes = if fringes == [0.0; 2] { vec![0.0] } else { vec![fringes[0], 0.0, fringes[1]] };
    chain.warp_colours(planes.into_iter().map(map).collect(), chain.size());
    Ok(())
}
