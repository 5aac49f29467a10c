//! A preview on a file of its own, and the export to hold it against.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::backend::Choice;
use crate::base::geometry::{Rect, Size};
use crate::codec::{Metadata, WriteOptions};
use crate::job::{Job, Resources};
use crate::preview::bench::watched::Watched;
use crate::preview::*;
use crate::raster::Pixels;
use crate::recipe::Recipe;
use crate::system::Workspace;
use crate::testing::files::{grainy, read, write};
use crate::testing::steps::parse;

pub(super) struct Rig {
    pub folder: tempfile::TempDir,
    pub watched: Watched,
    pub request: Request,
}

impl Rig {
    pub fn new(name: &str, pixels: Pixels, metadata: &Metadata, options: &WriteOptions) -> Self {
        Self::of_file(name, |path| write(path, pixels, metadata, options))
    }

    pub fn of_file(name: &str, write: impl FnOnce(&Path)) -> Self {
        let folder = tempfile::tempdir().unwrap();
        write(&folder.path().join(name));
        let request = Request {
            monitor: None,
            document: Document::open(&folder.path().join(name), Default::default(), folder.path()).unwrap(),
            look: Look { steps: Vec::new(), show: Show::Result },
            viewport: Viewport::fitted([400.0, 300.0]),
            compare: false,
            overlays: Vec::new(),
            device: Device::cpu(),
        };
        Self { folder, watched: Watched::start().unwrap(), request }
    }

    pub fn grainy(size: Size) -> Self {
        Self::new("in.png", grainy(size), &Metadata::default(), &WriteOptions::default())
    }

    pub fn set_steps(&mut self, typed: &[&str]) -> Size {
        self.request.look.steps = if typed.is_empty() { Vec::new() } else { parse(&typed.join("|")) };
        self.request.document.size_after(&self.request.look.steps)
    }

    pub fn frame(&self) -> Arc<Frame<TilePixels>> {
        self.watched.show(&self.request).unwrap().1
    }

    pub fn export(&self) -> Pixels {
        let path: PathBuf = self.folder.path().join("out.tif");
        let recipe = Recipe { steps: self.request.look.steps.clone(), ..Recipe::default() };
        let job = Job { picture: &self.request.document.picture, recipe: &recipe };
        let resources = Resources::new(Arc::default(), Choice::Cpu, Workspace::default());
        job.save(&path, true, &resources).unwrap();
        read(&path)
    }
}

/// The difference of each sample of the layer's detail from `expected`, which is at its level.
pub(super) fn differences(layer: &Pane<TilePixels>, expected: &Pixels, level: u32) -> Vec<u8> {
    let mut all = Vec::new();
    for tile in &layer.detail {
        let place = Rect { x: tile.place.x >> level, y: tile.place.y >> level, ..tile.texture.size.rect() };
        assert_eq!(tile.place.width, place.width << level);
        let expected = expected.rows(place).flat_map(|row| row.chunks(expected.shape.layout.channels()));
        for (shown, expected) in tile.texture.pixels.iter().zip(expected) {
            all.extend(shown.to_ne_bytes().iter().zip(expected).map(|(a, b)| a.abs_diff(*b)));
        }
    }
    assert!(!all.is_empty());
    all
}
