//! Small pictures for the rows in view, made one at a time on a thread of their own.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{ColorImage, Context, TextureHandle, TextureOptions};

use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::job;
use crate::raster::Shape;
use crate::system::Workspace;
use crate::ui::kit::Task;

/// A thumbnail has twice its size on screen, for dense displays.
const SIZE: Size = Size::new(108, 72);
const MOST_KEPT: usize = 600;
const MEMORY: usize = 64 << 20;

pub(super) struct Thumbnails {
    ctx: Context,
    scratch: PathBuf,
    /// The value is `None` for a file that cannot be read.
    made: HashMap<PathBuf, Option<TextureHandle>>,
    making: Option<Making>,
}

struct Making {
    path: PathBuf,
    control: Arc<Control>,
    task: Task<ColorImage>,
}

impl Thumbnails {
    pub fn new(ctx: &Context) -> Self {
        Self { ctx: ctx.clone(), scratch: PathBuf::new(), made: HashMap::new(), making: None }
    }

    pub fn get(&self, path: &Path) -> Option<&TextureHandle> {
        self.made.get(path)?.as_ref()
    }

    /// Forgets what was made, before each showing, since the files and the scratch folder may have changed.
    pub fn reset(&mut self, scratch: PathBuf) {
        self.scratch = scratch;
        self.made.clear();
    }

    /// Takes the files in view, with their sizes. Work on one that has left the view is cancelled.
    pub fn want(&mut self, visible: &[(&Path, Size)]) {
        let is_visible = |path: &Path| visible.iter().any(|(visible, _)| *visible == path);
        if let Some(Making { path, control, task }) = &self.making {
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
        // The rows go from the top down, but a giant does not hold up its neighbours.
        let missing = visible.iter().filter(|(path, _)| !self.made.contains_key(*path));
        if let Some(&(path, _)) = missing.min_by_key(|(_, size)| size.area() / 100_000_000) {
            let workspace =
                Workspace { memory: MEMORY, scratch: self.scratch.clone(), control: Control::new() };
            let control = workspace.control.clone();
            let file = path.to_owned();
            let task = Task::spawn(&self.ctx, move || make(&file, &workspace));
            self.making = Some(Making { path: path.to_owned(), control, task });
        }
    }
}

impl Drop for Thumbnails {
    fn drop(&mut self) {
        self.want(&[]);
    }
}

fn make(path: &Path, workspace: &Workspace) -> Result<ColorImage> {
    let pixels = job::thumbnail(path, SIZE, workspace)?;
    let Shape { size, layout } = pixels.shape;
    let image = if layout.alpha { ColorImage::from_rgba_unmultiplied } else { ColorImage::from_rgb };
    Ok(image([size.width, size.height], &pixels.bytes))
}
