//! Makes one thumbnail. It reads the disk.

use std::path::PathBuf;
use std::sync::{Arc, Weak};

use egui::ColorImage;

use super::disk_cache::DiskCache;
use crate::base::error::{InFile, Result};
use crate::base::geometry::Size;
use crate::codec;
use crate::colour::Profile;
use crate::job::SmallPicture;
use crate::preview::Document;
use crate::raster::Shape;
use crate::recipe::Recipe;
use crate::storage::edits::saved_edit;
use crate::storage::folders::Folders;
use crate::system::Workspace;

/// Twice the largest size on screen, for dense displays.
const SIZE: Size = Size::new(208, 144);

#[derive(Clone, PartialEq)]
pub(crate) struct Subject {
    pub path: PathBuf,
    pub edit: Edit,
    /// It differs whenever the file, or its saved edit, is known to have changed.
    pub revision: u64,
}

#[derive(Clone)]
pub(crate) enum Edit {
    Saved,
    Given(Arc<Recipe>),
}

/// Asked in every frame, so recipes are told apart by their places in memory.
impl PartialEq for Edit {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Given(own), Self::Given(other)) => Arc::ptr_eq(own, other),
            _ => matches!((self, other), (Self::Saved, Self::Saved)),
        }
    }
}

pub(super) struct Maker {
    folders: Folders,
    cache: DiskCache,
}

impl Maker {
    pub fn new(folders: Folders) -> Self {
        Self { cache: DiskCache::new(&folders.cache), folders }
    }

    /// The `open` picture need not be decoded again.
    pub fn make(
        &mut self,
        Subject { path, edit, .. }: &Subject,
        open: &Weak<Document>,
        monitor: Option<&Profile>,
        workspace: &Workspace,
    ) -> Result<ColorImage> {
        let recipe = match edit {
            Edit::Given(recipe) => (**recipe).clone(),
            Edit::Saved => saved_edit(&self.folders, path)?,
        };
        let recipe = Recipe { steps: recipe.steps, input: recipe.input, ..Recipe::default() };
        let facts = path.metadata().in_file(path)?;
        let mut key = format!("{path:?} {} {:?} {}", facts.len(), facts.modified().ok(), recipe.to_toml());
        key.extend(monitor.map(|monitor| crc32fast::hash(monitor.icc()).to_string()));
        if let Some(image) = self.cache.get(&key) {
            return Ok(image);
        }
        let open =
            open.upgrade().filter(|open| open.picture.path == *path && open.input.page == recipe.input.page);
        let small = match open.and_then(|open| open.small_picture()) {
            Some(small) => small,
            None => SmallPicture::of(codec::open(path, recipe.input.page)?, workspace)?,
        };
        let pixels = small.thumbnail(&recipe, SIZE, monitor, workspace)?;
        let Shape { size, layout } = pixels.shape;
        let image = if layout.alpha { ColorImage::from_rgba_unmultiplied } else { ColorImage::from_rgb };
        let image = image([size.width, size.height], &pixels.bytes);
        self.cache.put(&key, &image);
        Ok(image)
    }
}
