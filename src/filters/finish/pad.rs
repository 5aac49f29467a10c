//! `pad`: a border, or a plain ground of another shape.

use crate::filters::declare::prelude::*;

pub(crate) static FILTER: Filter = Filter {
    name: "pad",
    label: "Border",
    group: Group::Finish,
    effect: Effect::Scale,
    summary: "Add a border, or fill out to an aspect",
    definition: "Adds `border` all round, and then as much on two sides as makes `aspect`.",
    example: "pad:4%,aspect=1:1",
    params: &[BORDER.any(), ASPECT.any(), COLOUR.any()],
    presentation: Presentation {
        also_called: &["canvas size", "frame", "margin", "letterbox", "mat"],
        ..Presentation::PLAIN
    },
    check: any_combination,
    lower: Lower::Direct(lower),
};

const BORDER: Param<Length> = Param::length(
    "border",
    "Border",
    "In pixels of the picture as it reaches this step, or as a share of its longer side",
    true,
)
.default("0")
.start("3%");
const ASPECT: Param<[f64; 2]> = Param::aspect("aspect", "Aspect", "The shape to fill out to");
const COLOUR: Param<[f64; 3]> =
    Param::paint("colour", "Colour", "The colour of what is added").default("white");

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    let old = chain.size();
    let border = step.value(&BORDER).in_pixels(old).round();
    let [mut width, mut height] = old.sides().map(|side| side + 2.0 * border);
    if let Some([across, down]) = step.optional(&ASPECT) {
        (width, height) =
            (width.max((height * across / down).round()), height.max((width * down / across).round()));
    }
    let size = Size::new(width as usize, height as usize).within_limits()?;
    if size != old {
        let (mut fill, colour) = ([1.0; 4], chain.paint(step.value(&COLOUR)));
        fill[..chain.layout().colours].copy_from_slice(&colour[..chain.layout().colours]);
        chain.pad([(size.width - old.width) / 2, (size.height - old.height) / 2], size, fill);
    }
    Ok(())
}
