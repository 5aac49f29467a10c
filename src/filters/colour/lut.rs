//! `lut`: a look from a `.cube` file.

use crate::filters::declare::prelude::*;

pub(crate) static FILTER: Filter = Filter {
    name: "lut",
    label: "Look (LUT)",
    group: Group::Colour,
    summary: "Apply a look from a .cube file",
    definition: "A 1D or 3D table, or one after the other; a 3D table is read tetrahedrally. A grey picture becomes RGB, unless the table is one curve for all channels.",
    example: "lut:warm.cube",
    params: &[Param::new("file", "File", "The table", Kind::File).required()],
    check: any_combination,
    lower: Lower::Direct(lower),
};

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    let Some(Value::Lut(file)) = step.get("file") else { return Ok(()) };
    if !file.ops.iter().all(|op| matches!(op, PointOp::Curve(curve) if curve.is_uniform())) {
        chain.require_rgb();
    }
    file.ops.iter().for_each(|op| chain.point(op.clone()));
    Ok(())
}
