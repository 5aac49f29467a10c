//! A filter's declaration, and a step: a filter with its values.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::path::Path;

use super::arguments::Arguments;
use super::chain::Chain;
use super::param::Param;
use crate::base::error::{Error, Result};
use crate::raster::Histogram;

#[derive(Debug)]
pub(crate) struct Filter {
    pub name: &'static str,
    /// Its name in the window.
    pub label: &'static str,
    pub group: Group,
    pub effect: Effect,
    pub summary: &'static str,
    /// What it computes, for the manual.
    pub definition: &'static str,
    /// A step that shows it off: the manual pictures it, and the tests run it on every backend.
    pub example: &'static str,
    pub params: &'static [Param],
    pub presentation: Presentation,
    /// Refuses values that are wrong only in combination.
    pub check: fn(&Step) -> Result<()>,
    pub lower: Lower,
}

/// What a filter does to the picture. Other code decides by this, and never by the filter's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// It changes each pixel by itself.
    Tone,
    /// It changes each pixel by its neighbours.
    Spatial,
    /// It chooses what is in the picture and which way up, which differs from frame to frame.
    Framing,
    /// It changes the number of pixels.
    Scale,
}

impl Effect {
    pub fn moves_pixels(self) -> bool {
        matches!(self, Self::Framing | Self::Scale)
    }
}

/// How the window and the manual show a filter, beyond a control for each parameter.
#[derive(Debug)]
pub(crate) struct Presentation {
    /// The part that it plays in a tool on the canvas.
    pub tool: Option<Tool>,
    /// Its place among the steps that an empty stack suggests.
    pub suggested: Option<u8>,
    /// Shown on its card while it measures a picture that has not been cropped.
    pub advice_if_uncropped: Option<&'static str>,
    /// Whether the card of this step has a control for this parameter.
    pub shows: fn(&Step, &Param) -> bool,
    /// The manual's picture that `example` is applied to.
    #[cfg_attr(not(test), expect(dead_code, reason = "only a test generates the manual"))]
    pub example_picture: &'static str,
}

impl Presentation {
    pub const PLAIN: Self = Self {
        tool: None,
        suggested: None,
        advice_if_uncropped: None,
        shows: |_, _| true,
        example_picture: "sample",
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tool {
    /// The crop tool's frame.
    CropFrame,
    /// The crop tool's angle.
    CropAngle,
}

/// A heading in the menu of steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Group {
    Tone,
    Colour,
    Detail,
    Geometry,
}

#[derive(Debug)]
pub(crate) enum Lower {
    Direct(fn(&Step, &mut Chain) -> Result<()>),
    /// From a histogram of the whole picture as it reaches the step.
    Measured(fn(&Step, &mut Chain, &Histogram)),
    /// Directly, once `fill` has measured those parameters that have neither value nor default.
    Filled {
        fill: fn(&Step, &Chain, &Histogram) -> Result<Step>,
        lower: fn(&Step, &mut Chain) -> Result<()>,
    },
}

/// For a filter whose parameters are independent.
pub(crate) fn any_combination(_: &Step) -> Result<()> {
    Ok(())
}

/// A filter with its values, which are read and set through its [`Arguments`].
#[derive(Clone)]
pub(crate) struct Step {
    pub filter: &'static Filter,
    pub enabled: bool,
    arguments: Arguments,
}

impl Step {
    /// With the values that the window starts from.
    pub fn new(filter: &'static Filter) -> Self {
        Self { filter, enabled: true, arguments: Arguments::starting(filter.params) }
    }

    /// From names and values as they are typed, all checked. Paths may be relative to `base`.
    pub fn from_text(filter: &'static Filter, typed: &[(String, String)], base: &Path) -> Result<Self> {
        let step = Self { filter, enabled: true, arguments: Arguments::parse(filter.params, typed, base)? };
        step.check()?;
        Ok(step)
    }

    /// Whether nothing is missing and the values go together.
    pub fn check(&self) -> Result<()> {
        self.check_required()?;
        (self.filter.check)(self)
    }

    /// Whether it has parameters that are left to be measured from the picture.
    pub fn has_values_to_measure(&self) -> bool {
        self.needs_histogram() && matches!(self.filter.lower, Lower::Filled { .. })
    }

    /// Whether [`Self::lower`] needs a histogram of the picture as it reaches this step.
    pub fn needs_histogram(&self) -> bool {
        self.enabled
            && match self.filter.lower {
                Lower::Direct(_) => false,
                Lower::Measured(_) => true,
                Lower::Filled { .. } => self.filter.params.iter().any(|param| self.get(param.name).is_none()),
            }
    }

    /// The step with what it would measure written in, so that other pictures get the same
    /// treatment. A step that has no parameters for its measurements comes back unchanged.
    pub fn measured(&self, histogram: &Histogram, chain: &Chain) -> Result<Self> {
        match self.filter.lower {
            Lower::Filled { fill, .. } => fill(self, chain, histogram),
            _ => Ok(self.clone()),
        }
    }

    /// Adds the step's passes to `chain`, unless it is switched off.
    pub fn lower(&self, chain: &mut Chain, histogram: Option<&Histogram>) -> Result<()> {
        if !self.enabled {
            return Ok(());
        }
        let histogram = || histogram.ok_or_else(|| Error::failed("the picture has not been measured"));
        let mut lower = || {
            self.check()?;
            match self.filter.lower {
                Lower::Measured(lower) => histogram().map(|histogram| lower(self, chain, histogram)),
                Lower::Filled { fill, lower } if self.needs_histogram() => {
                    lower(&fill(self, chain, histogram()?)?, chain)
                }
                Lower::Direct(lower) | Lower::Filled { lower, .. } => lower(self, chain),
            }
        };
        lower()
    }
}

impl Deref for Step {
    type Target = Arguments;

    fn deref(&self) -> &Arguments {
        &self.arguments
    }
}

impl DerefMut for Step {
    fn deref_mut(&mut self) -> &mut Arguments {
        &mut self.arguments
    }
}

impl PartialEq for Step {
    fn eq(&self, other: &Self) -> bool {
        (self.filter.name, self.enabled, &self.arguments)
            == (other.filter.name, other.enabled, &other.arguments)
    }
}

/// As on the command line.
impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let colon = if self.given().next().is_some() { ":" } else { "" };
        write!(f, "{}{colon}{}", self.filter.name, self.arguments)
    }
}

impl fmt::Debug for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{self}{}", if self.enabled { "" } else { " (off)" })
    }
}
