//! A small copy of a picture with its edit, for lists. It leaves the other cores to the preview.

use std::sync::Arc;

use super::analyse::answer;
use super::colour::colour_space_of;
use super::lower::{lower, lower_each, start_chain};
use super::side_picture::read_side_picture;
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::codec::Picture;
use crate::colour::Profile;
use crate::engine::Engine;
use crate::filters::{Analyst, Answer, Chain, Levels, Needs, PictureFile, Query, resize};
use crate::graph::Kernel;
use crate::raster::{Depth, Input, Pixels, Shape, Source};
use crate::recipe::Recipe;
use crate::retouch::Retoucher;
use crate::system::Workspace;

/// Steps that measure, or that crop, need more of the picture than a thumbnail shows.
const LEAST_SIDE: usize = 640;

/// A picture's own samples, halved until they are few. Each edit of it is then quick to show.
pub(crate) struct SmallPicture {
    picture: Picture,
    level: u32,
    pixels: Arc<Pixels>,
}

impl SmallPicture {
    fn level_for(picture: &Picture) -> u32 {
        (picture.shape.size.longer_side() / LEAST_SIDE).max(1).ilog2()
    }

    /// From a pyramid that has been made already, if `level` gives that of it.
    pub fn from_pyramid<'a>(
        picture: &Picture,
        level: impl FnOnce(u32) -> Option<&'a dyn Source>,
    ) -> Option<Self> {
        let wanted = Self::level_for(picture);
        let (source, size) = (level(wanted)?, picture.shape.size.at_level(wanted));
        let mut pixels = Pixels::zeroed(Shape { size, ..picture.shape });
        source.read(size.rect(), &mut pixels.bytes).ok()?;
        Some(Self { picture: picture.clone(), level: wanted, pixels: Arc::new(pixels) })
    }

    /// From the file's own smallest fitting copy, if it has any.
    pub fn of(picture: Picture, workspace: &Workspace) -> Result<Self> {
        let level = Self::level_for(&picture);
        let wanted = picture.shape.size.at_level(level);
        let copy =
            picture.reduced_copies().into_iter().rfind(|copy| copy.shape.size.width + 1 >= wanted.width);
        let copy = copy.as_ref().unwrap_or(&picture);
        let input = copy.decode(workspace)?;
        let (colour, _) = colour_space_of(&picture, None);
        let mut chain =
            Chain::new(copy.shape, Default::default(), colour, 0).with_alpha(picture.alpha_kind());
        chain.resize(wanted, Kernel::Linear);
        let pixels = Engine::on_one_thread().collect(
            &chain.schedule(picture.shape.layout.depth),
            input,
            workspace,
            1.0,
        )?;
        Ok(Self { picture, level, pixels: Arc::new(pixels) })
    }

    /// With its edit, fitted inside `bounds`: upright, in 8 bits for the monitor, with alpha if it has any.
    /// As in the preview, a step that fails is left out. So is retouching, which is too small to see.
    pub fn thumbnail(
        &self,
        recipe: &Recipe,
        bounds: Size,
        monitor: Option<&Profile>,
        workspace: &Workspace,
    ) -> Result<Pixels> {
        let (picture, analyst) = (&self.picture, SmallAnalyst { pixels: &self.pixels, workspace });
        let (colour, _) = colour_space_of(picture, recipe.input.profile.as_ref());
        let mut chain =
            start_chain(picture, picture.shape.size, colour, recipe.input.development, self.level);
        lower_each(&mut chain, recipe.steps.iter().enumerate(), &analyst, |_, _| Ok(()))?;
        chain.convert_for_display(monitor);
        chain.require_rgb();
        let input = Input::Random(self.pixels.clone());
        let shown =
            Arc::new(Engine::on_one_thread().collect(&chain.schedule(Depth::U8), input, workspace, 0.0)?);

        let mut chain = Chain::plain(shown.shape);
        lower(&mut chain, &[resize::quickly_fitting(bounds)?], &analyst)?;
        Engine::on_one_thread().collect(&chain.schedule(Depth::U8), Input::Random(shown), workspace, 0.0)
    }
}

struct SmallAnalyst<'a> {
    pixels: &'a Arc<Pixels>,
    workspace: &'a Workspace,
}

impl Analyst for SmallAnalyst<'_> {
    fn answer(&self, _: usize, query: &Query, input: &Chain) -> Result<Answer> {
        answer(
            query,
            input.clone(),
            Input::Random(self.pixels.clone()),
            &Engine::on_one_thread(),
            self.workspace,
            0.0,
        )
    }

    fn read(&self, file: &PictureFile) -> Result<Levels> {
        file.levels(|path| read_side_picture(path, self.workspace.memory / 4, self.workspace))
    }

    fn retoucher(&self, _: &Chain, _: Needs) -> Result<Option<Arc<Retoucher>>> {
        Ok(None)
    }
}
