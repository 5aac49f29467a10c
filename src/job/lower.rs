//! The one way to start a chain from a picture, and the one loop that lowers steps.

use crate::base::error::{Kind, Result};
use crate::base::geometry::Size;
use crate::codec::Picture;
use crate::colour::ColourSpace;
use crate::colour::develop::Development;
use crate::filters::{Analyst, Chain, Step};
use crate::raster::Shape;

/// A chain that sets upright a picture, or a copy of it that has another `size`, fed in halved `level` times.
/// A raw file is developed too.
pub(crate) fn start_chain(
    picture: &Picture,
    size: Size,
    colour: ColourSpace,
    development: Development,
    level: u32,
) -> Chain {
    let mut chain = Chain::new(Shape { size, ..picture.shape }, picture.orientation, colour, level);
    chain.has_infrared = picture.has_infrared();
    for operation in picture.camera.iter().flat_map(|camera| development.operations(camera)) {
        chain.point(operation);
    }
    chain.with_alpha(picture.alpha_kind())
}

/// Adds the steps to a chain, and stops at the first that cannot apply.
pub(crate) fn lower(chain: &mut Chain, steps: &[Step], analyst: &dyn Analyst) -> Result<()> {
    lower_each(chain, steps.iter().enumerate(), analyst, |step, outcome| match outcome {
        // An error that names a file is about that file, and not about the step.
        Err(error) if error.file.is_none() => Err(error.at(step.filter.name)),
        outcome => outcome.map(|_| ()),
    })
}

/// Adds steps, each with its index in the recipe, and tells `note` how each went: see [`Step::lower`].
/// A step that fails is left out, and the rest follow unless `note` fails too.
pub(crate) fn lower_each<'a>(
    chain: &mut Chain,
    steps: impl IntoIterator<Item = (usize, &'a Step)>,
    analyst: &dyn Analyst,
    mut note: impl FnMut(&Step, Result<Option<Step>>) -> Result<()>,
) -> Result<()> {
    for (index, step) in steps {
        let before = chain.tip();
        let outcome = step.lower(index, chain, analyst);
        match outcome {
            Err(error) if error.kind == Kind::Cancelled => return Err(error),
            Err(_) => chain.return_to(before),
            Ok(_) => {}
        }
        note(step, outcome)?;
    }
    Ok(())
}
