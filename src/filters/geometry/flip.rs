//! `flip`: a mirror image.

use crate::base::geometry::Orientation;
use crate::filters::declare::prelude::*;

pub(crate) static FILTER: Filter = Filter {
    name: "flip",
    label: "Flip",
    group: Group::Geometry,
    effect: Effect::Framing,
    summary: "Mirror the picture",
    definition: "`horizontal` swaps left and right; `vertical` swaps top and bottom.",
    example: "flip",
    params: &[AXIS.any()],
    presentation: Presentation { also_called: &["mirror"], ..Presentation::PLAIN },
    check: any_combination,
    lower: Lower::Direct(lower),
};

const AXIS: Param<&str> = Param::choice(
    "axis",
    "Direction",
    "The way to mirror",
    &[ChoiceItem::new("horizontal", "Horizontal"), ChoiceItem::new("vertical", "Vertical")],
)
.default("horizontal");

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    let vertical = step.value(&AXIS) == "vertical";
    chain.orient(Orientation { transpose: false, mirror_x: !vertical, mirror_y: vertical });
    Ok(())
}
