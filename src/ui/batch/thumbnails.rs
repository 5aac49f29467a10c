//! Small pictures for the rows in view, made one at a time on a thread of their own.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{ColorImage, Context, TextureHandle, TextureOptions};

use crate::backend::Cpu;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::codec;
use crate::colour::Profile;
use crate::engine::Engine;
use crate::filters::Chain;
use crate::raster::{Depth, Input, Layout, Pixels, Shape, Source, Store};
use crate::recipe::parse_step;
use crate::system::Workspace;
use crate::ui::kit::Task;

/// Twice the size on screen, for dense displays.
const SIZE: Size = Size::new(108, 72);
const MOST_KEPT: usize = 600;
const MEMORY: usize = 64 << 20;

pub(super) struct Thumbnails {
    ctx: Context,
    scratch: PathBuf,
    /// `None` for a file that cannot be read.
    made: HashMap<PathBuf, Option<TextureHandle>>,
    making: Option<(PathBuf, Arc<Control>, Task<ColorImage>)>,
}

impl Thumbnails {
    pub fn new(ctx: &Context) -> Self {
        Self { ctx: ctx.clone(), scratch: PathBuf::new(), made: HashMap::new(), making: None }
    }

    pub fn get(&self, path: &Path) -> Option<&TextureHandle> {
        self.made.get(path)?.as_ref()
    }

    /// Before each showing, since the files and the scratch folder may have changed.
    pub fn reset(&mut self, scratch: PathBuf) {
        self.scratch = scratch;
        self.made.clear();
    }

    /// Takes the files in view, with their sizes. Work on one that has left the view is cancelled.
    pub fn want(&mut self, visible: &[(&Path, Size)]) {
        let is_visible = |path: &Path| visible.iter().any(|(visible, _)| *visible == path);
        if let Some((path, control, task)) = &self.making {
            if !is_visible(path) {
                control.cancel();
            }
            let Some(image) = task.poll() else { return };
            if !control.is_cancelled() {
                let texture =
                    image.ok().map(|image| self.ctx.load_texture("thumbnail", image, TextureOptions::LINEAR));
                self.made.insert(path.clone(), texture);
                self.ctx.request_repaint();
            }
            self.making = None;
        }
        if self.made.len() > MOST_KEPT {
            self.made.retain(|path, _| is_visible(path));
        }
        // From the top down, but a giant does not hold up its neighbours.
        let missing = visible.iter().filter(|(path, _)| !self.made.contains_key(*path));
        if let Some(&(path, _)) = missing.min_by_key(|(_, size)| size.area() / 100_000_000) {
            let workspace =
                Workspace { memory: MEMORY, scratch: self.scratch.clone(), control: Control::new() };
            let (control, theirs) = (workspace.control.clone(), path.to_owned());
            self.making =
                Some((path.into(), control, Task::spawn(&self.ctx, move || make(&theirs, &workspace))));
        }
    }
}

impl Drop for Thumbnails {
    fn drop(&mut self) {
        self.want(&[]);
    }
}

/// Upright and in sRGB, from the file's own smallest fitting copy if it has any.
fn make(path: &Path, workspace: &Workspace) -> Result<ColorImage> {
    let picture = codec::open(path, None)?;
    let is_enough = |size: &Size| size.width.max(size.height) >= SIZE.width;
    let (size, input) = match picture.reduced_levels().into_iter().rfind(|(size, _)| is_enough(size)) {
        Some((size, source)) => (size, Input::Random(source)),
        None => (picture.shape.size, picture.decode(workspace)?),
    };
    let profile = picture.metadata.icc.clone().and_then(|icc| Profile::parse(icc).ok());
    let mut chain = Chain::new(Shape { size, ..picture.shape }, profile, 0);
    // Turning a small picture is cheap, so it is shrunk first.
    let Size { width, height } = picture.orientation.apply(SIZE);
    parse_step(&format!("resize:width={width},height={height},kernel=linear"), Path::new(""))?
        .lower(&mut chain, None)?;
    chain.orient(picture.orientation);
    // With a profile that is of no use, the numbers are shown as they are.
    chain.convert_profile(&Profile::srgb()).ok();
    chain.fit(Layout { depth: Depth::U8, colours: 3, alpha: picture.shape.layout.alpha });
    let pipeline = chain.finish(Depth::U8);

    let mut engine = Engine::new(Arc::new(Cpu::default()));
    engine.threads = 1;
    let (store, mut pixels) = (Store::new(pipeline.output(), workspace)?, Pixels::zeroed(pipeline.output()));
    engine.stream(&pipeline, input, &store, workspace, 1.0)?;
    let Shape { size, layout } = pixels.shape;
    store.read(size.rect(), &mut pixels.bytes)?;
    let image = if layout.alpha { ColorImage::from_rgba_unmultiplied } else { ColorImage::from_rgb };
    Ok(image([size.width, size.height], &pixels.bytes))
}
