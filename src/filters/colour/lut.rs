//! `lut`: a look from a `.cube` file.

use std::path::Path;
use std::sync::Arc;

use crate::colour::cube_file::CubeFile;
use crate::filters::declare::prelude::*;

pub(crate) static FILTER: Filter = Filter {
    name: "lut",
    label: "Look (LUT)",
    group: Group::Colour,
    effect: Effect::Tone,
    summary: "Apply a look from a .cube file",
    definition: "A 1D or 3D table, or one after the other; a 3D table is read tetrahedrally. A grey picture becomes RGB, unless the table is one curve for all channels.",
    example: "lut:warm.cube",
    params: &[FILE.any()],
    presentation: Presentation { also_called: &["colour lookup", "cube"], ..Presentation::PLAIN },
    check: any_combination,
    lower: Lower::Direct(lower),
};

const FILE: Param<Arc<CubeFile>> = Param::lut("file", "File", "The table").required();

/// The step that applies the table in this file.
pub(crate) fn from_file(path: &Path) -> Result<Step> {
    let mut step = Step::new(&FILTER);
    step.set(FILE.name, Value::Lut(CubeFile::load(path)?.into()))?;
    Ok(step)
}

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    let file = step.value(&FILE);
    if !file.ops.iter().all(|op| matches!(op, PointOp::Curve(curve) if curve.is_uniform())) {
        chain.require_rgb();
    }
    for op in &file.ops {
        chain.point(op.clone());
    }
    Ok(())
}
