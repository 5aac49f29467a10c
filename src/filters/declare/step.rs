//! A filter's declaration, and a step: a filter with its values, its spots and its mask.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::path::Path;
use std::sync::Arc;

use super::arguments::{Arguments, Files};
use super::chain::Chain;
use super::mask::Mask;
use super::param::Param;
use super::query::{Analyst, Queries};
use super::shape::MaskShape;
use crate::base::error::{Error, Result};
use crate::graph::Paste;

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
    pub check: fn(&Arguments) -> Result<()>,
    pub lower: Lower,
}

impl Filter {
    /// Those of `params` that a step holds itself, and not in its spots.
    pub fn own_params(&self) -> &'static [Param] {
        if self.effect == Effect::Spots { &[] } else { self.params }
    }
}

/// The values of one spot.
pub(crate) type Spot = Arguments;

/// What a filter does to the picture. Other code decides by this, and never by the filter's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// It changes each pixel by itself.
    Tone,
    /// It changes each pixel by its neighbours.
    Spatial,
    /// It changes the places that its spots name. Its parameters are those of a spot.
    Spots,
    /// It chooses what is in the picture and which way up, which differs from frame to frame.
    Framing,
    /// It moves pixels in a way that suits any picture, as a resize or a border does.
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
    /// What its card edits it on, besides plain controls.
    pub graph: Option<CardGraph>,
    /// Other editors' words for it, for the search.
    pub also_called: &'static [&'static str],
    /// Marks what it finds, as patches for a mask.
    pub marks: Option<Marks>,
    /// Its place among the steps that an empty stack suggests.
    pub suggested: Option<u8>,
    /// Whether the card of this step has a control for this parameter.
    pub shows: fn(&Step, &Param) -> bool,
    /// The manual's picture that `example` is applied to.
    #[cfg_attr(not(test), expect(dead_code, reason = "only a test generates the manual"))]
    pub example_picture: &'static str,
}

type Marks = fn(&Step, &Chain, &Queries) -> Result<Paste>;

impl Presentation {
    pub const PLAIN: Self = Self {
        tool: None,
        graph: None,
        also_called: &[],
        marks: None,
        suggested: None,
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
    Perspective,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CardGraph {
    Curves,
    Levels,
    /// A swatch for each band of hue, with the sliders of the one that is picked.
    Bands,
    /// A hue and a strength for each colour.
    Tints,
}

impl CardGraph {
    pub fn has_histogram(self) -> bool {
        matches!(self, Self::Curves | Self::Levels)
    }
}

/// A heading in the menu of steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Group {
    Tone,
    Colour,
    Film,
    Detail,
    /// Its steps do best on the picture as it was scanned, so the window puts them first.
    Retouch,
    Geometry,
    Finish,
}

/// How a filter adds itself to the chain.
#[derive(Debug)]
pub(crate) enum Lower {
    Direct(fn(&Step, &mut Chain) -> Result<()>),
    /// From the answers to queries about the picture as it reaches the step.
    Querying(fn(&Step, &mut Chain, &Queries) -> Result<()>),
    /// The same, for a step whose measurements can be fixed for other pictures. While it `is_open`, it
    /// has something to fix, and `lower` returns it with that written in.
    Measuring {
        is_open: fn(&Step) -> bool,
        lower: fn(&Step, &mut Chain, &Queries) -> Result<Step>,
    },
}

/// The `check` of a filter or shape whose parameters are independent.
pub(crate) fn any_combination(_: &Arguments) -> Result<()> {
    Ok(())
}

/// Its values are read and set through its [`Arguments`].
#[derive(Clone)]
pub(crate) struct Step {
    pub filter: &'static Filter,
    pub enabled: bool,
    arguments: Arguments,
    spots: Arc<Vec<Spot>>,
    mask: Mask,
}

impl Step {
    /// With the values that the window starts from.
    pub fn new(filter: &'static Filter) -> Self {
        Self {
            filter,
            enabled: true,
            arguments: Arguments::starting(filter.own_params()),
            spots: Arc::default(),
            mask: Mask::default(),
        }
    }

    /// From names and values as they are typed, all checked. Paths may be relative to `base`.
    pub fn from_text(
        filter: &'static Filter,
        typed: &[(String, String)],
        base: &Path,
        files: Files,
    ) -> Result<Self> {
        let mut step = Self::new(filter);
        if filter.effect != Effect::Spots {
            step.arguments = Arguments::parse(filter.params, typed, base, files)?;
            step.arguments.spell_out_changed_defaults();
        } else if !typed.is_empty() {
            step.add_spot(typed)?;
        }
        step.check()?;
        Ok(step)
    }

    /// Adds a spot from names and values as they are typed, all checked.
    pub fn add_spot(&mut self, typed: &[(String, String)]) -> Result<()> {
        if self.filter.effect != Effect::Spots {
            return Err(Error::usage("it takes no spots"));
        }
        let spot = Arguments::parse(self.filter.params, typed, Path::new(""), Files::Needed)?;
        spot.check_required()?;
        self.spots_mut().push(spot);
        Ok(())
    }

    /// In the order in which they apply.
    pub fn spots(&self) -> &[Spot] {
        &self.spots
    }

    /// Only for a filter that takes spots.
    pub fn spots_mut(&mut self) -> &mut Vec<Spot> {
        Arc::make_mut(&mut self.spots)
    }

    /// Whether nothing is missing and the values go together.
    pub fn check(&self) -> Result<()> {
        self.check_required()?;
        (self.filter.check)(self)
    }

    /// A file that it or its mask names, and that could not be read. It cannot apply while it has one.
    pub fn unread_file(&self) -> Option<&Path> {
        self.arguments.unread_file().or_else(|| self.mask().iter().find_map(|shape| shape.unread_file()))
    }

    /// Switches it on, once the files that could not be read have been. It waits for the disk.
    pub fn switched_on(mut self) -> Result<Self> {
        self.arguments.read_files()?;
        self.mask.read_files()?;
        Ok(Self { enabled: true, ..self })
    }

    /// The shapes of its mask. Without any, it applies everywhere.
    pub fn mask(&self) -> &[MaskShape] {
        self.mask.shapes()
    }

    pub fn add_to_mask(&mut self, shape: MaskShape) -> Result<()> {
        self.mask_mut().map(|shapes| shapes.push(shape))
    }

    pub fn mask_mut(&mut self) -> Result<&mut Vec<MaskShape>> {
        if self.filter.effect.moves_pixels() {
            return Err(Error::usage("it moves pixels, so it cannot take a mask"));
        }
        Ok(self.mask.shapes_mut())
    }

    /// In place of [`Self::lower`]: makes the picture a grey one of the step's mask, or with `marks`,
    /// of what the step finds within its mask.
    pub fn lower_overlay(
        &self,
        index: usize,
        chain: &mut Chain,
        analyst: &dyn Analyst,
        marks: bool,
    ) -> Result<()> {
        chain.graph.step = index + 1;
        let queries = Queries { analyst, step: index, input: chain.clone() };
        let marks =
            self.filter.presentation.marks.filter(|_| marks).map(|marks| marks(self, chain, &queries));
        self.mask.draw_alone(chain, analyst, marks.transpose()?)
    }

    /// Whether it has parameters that are left to be measured from the picture.
    pub fn has_values_to_measure(&self) -> bool {
        self.enabled && matches!(self.filter.lower, Lower::Measuring { is_open, .. } if is_open(self))
    }

    /// Adds the step of this index to `chain`. If it had values to measure, it returns itself with
    /// those written in, so that other pictures can get the same treatment.
    pub fn lower(&self, index: usize, chain: &mut Chain, analyst: &dyn Analyst) -> Result<Option<Self>> {
        if !self.enabled {
            return Ok(None);
        }
        self.check()?;
        if let Some(path) = self.unread_file() {
            return Err(Error::usage("the file could not be read").in_file(path));
        }
        chain.graph.step = index + 1;
        self.mask.around(chain, analyst, |chain| {
            let queries = |chain: &Chain| Queries { analyst, step: index, input: chain.clone() };
            match self.filter.lower {
                Lower::Direct(lower) => lower(self, chain)?,
                Lower::Querying(lower) => {
                    let queries = queries(chain);
                    lower(self, chain, &queries)?;
                }
                Lower::Measuring { is_open, lower } => {
                    let queries = queries(chain);
                    return Ok(Some(lower(self, chain, &queries)?).filter(|_| is_open(self)));
                }
            }
            Ok(None)
        })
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
        (self.filter.name, self.enabled, &self.arguments, &self.mask)
            == (other.filter.name, other.enabled, &other.arguments, &other.mask)
            && (Arc::ptr_eq(&self.spots, &other.spots) || self.spots == other.spots)
    }
}

/// As on the command line, where the shapes of its mask would follow it, and each spot is a step.
impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if !self.spots.is_empty() {
            let spots = self.spots.iter().map(|spot| format!("{}:{spot}", self.filter.name));
            return f.write_str(&Vec::from_iter(spots).join(" "));
        }
        let colon = if self.given().next().is_some() { ":" } else { "" };
        write!(f, "{}{colon}{}", self.filter.name, self.arguments)
    }
}

impl fmt::Debug for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{self}")?;
        for shape in self.mask() {
            write!(f, " {shape}{}", if shape.enabled { "" } else { " (hidden)" })?;
        }
        f.write_str(if self.enabled { "" } else { " (off)" })
    }
}
