//! The one loop that lowers steps, and the one rule for the colour space that they start from.

use crate::base::error::{Kind, Result};
use crate::base::warning::{Topic, Warning};
use crate::codec::Picture;
use crate::colour::{ColourSpace, Profile};
use crate::filters::{Analyst, Chain, Step};

/// A picture's colour space, with a warning if its own profile had to be passed over.
pub(crate) fn colour_space_of(
    picture: &Picture,
    assumed: Option<&Profile>,
) -> (ColourSpace, Option<Warning>) {
    let layout = picture.shape.layout;
    match (assumed, picture.metadata.icc.clone().map(Profile::parse)) {
        (Some(assumed), _) => (ColourSpace::new(Some(assumed.clone()), layout), None),
        (None, Some(Err(error))) => {
            let text = format!("its colour profile is of no use, so it is taken as sRGB: {error}");
            (ColourSpace::new(None, layout), Some(Warning::new(Topic::Profile, text)))
        }
        (None, parsed) => (ColourSpace::new(parsed.and_then(Result::ok), layout), None),
    }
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
