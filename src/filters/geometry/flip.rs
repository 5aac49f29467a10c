//! `flip`: a mirror image.

use crate::base::geometry::Orientation;
use crate::filters::declare::prelude::*;

pub(crate) static FILTER: Filter = Filter {
    name: "flip",
    label: "Flip",
    group: Group::Geometry,
    summary: "Mirror the picture",
    definition: "`horizontal` swaps left and right; `vertical` swaps top and bottom.",
    example: "flip",
    params: &[Param::new(
        "axis",
        "Direction",
        "The way to mirror",
        Kind::Choice(&["horizontal", "vertical"]),
    )
    .default("horizontal")],
    check: any_combination,
    lower: Lower::Direct(lower),
};

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    let vertical = step.choice("axis") == "vertical";
    chain.orient(Orientation { transpose: false, mirror_x: !vertical, mirror_y: vertical });
    Ok(())
}
