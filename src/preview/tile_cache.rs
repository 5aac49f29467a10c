//! Rendered tiles, kept as textures under a budget so that each is made once.

use std::collections::HashMap;
use std::sync::Arc;

use super::frame::{ScreenTile, TILE};
use super::level_pipeline::{LevelPipeline, Loaded};
use super::merge::merged;
use crate::backend::Tint;
use crate::base::geometry::Rect;

/// What the textures may take. Those in use may pass it, on a very large screen.
const BUDGET: usize = 128 << 20;
/// Pipelines out of use are kept for undo, and for a step that is switched off and on.
const SPARE_PIPELINES: usize = 6;

struct Kept<T> {
    tile: Arc<ScreenTile<T>>,
    used: u64,
    /// How many rows of the source had loaded, unless all had.
    loaded_rows: Option<usize>,
    has_gaps: bool,
}

/// How rendered pixels become a texture.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Finish {
    pub tint: Tint,
    /// Whether it is to be enlarged without smoothing.
    pub sharp: bool,
}

/// The tiles of one pipeline.
struct LevelTiles<T> {
    pipeline: Arc<LevelPipeline>,
    finish: Finish,
    used: u64,
    tiles: HashMap<Rect, Kept<T>>,
}

/// Names a pipeline in the cache, until the next [`TileCache::trim`].
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Key(usize);

pub(super) struct TileCache<T> {
    levels: Vec<LevelTiles<T>>,
    clock: u64,
}

impl<T: Send + Sync> TileCache<T> {
    pub fn new() -> Self {
        Self { levels: Vec::new(), clock: 0 }
    }

    pub fn clear(&mut self) {
        self.levels.clear();
    }

    pub fn key(&mut self, pipeline: LevelPipeline, finish: Finish) -> Key {
        let found =
            self.levels.iter().position(|level| level.finish == finish && *level.pipeline == pipeline);
        let index = found.unwrap_or(self.levels.len());
        match self.levels.get_mut(index) {
            // The pixels are the same, but another step may be in hand.
            Some(level) => level.pipeline = Arc::new(pipeline),
            None => {
                let tiles = self.unchanged_tiles(&pipeline, finish).unwrap_or_default();
                self.levels.push(LevelTiles { pipeline: Arc::new(pipeline), finish, used: 0, tiles });
            }
        }
        self.levels[index].used = self.clock;
        Key(index)
    }

    /// A stroke or a spot changes few tiles. The rest are those of the pipeline that it was added to.
    fn unchanged_tiles(&self, pipeline: &LevelPipeline, finish: Finish) -> Option<HashMap<Rect, Kept<T>>> {
        let mut alike = self.levels.iter().filter(|level| level.finish == finish && !level.tiles.is_empty());
        let (earlier, change) =
            alike.find_map(|level| Some((level, pipeline.change_from(&level.pipeline)?)))?;
        let unchanged = earlier
            .tiles
            .iter()
            .filter(|(place, kept)| kept.loaded_rows.is_none() && !change.touches(**place));
        Some(unchanged.map(|(place, kept)| (*place, Kept { tile: kept.tile.clone(), ..*kept })).collect())
    }

    pub fn pipeline(&self, key: Key) -> Arc<LevelPipeline> {
        self.levels[key.0].pipeline.clone()
    }

    pub fn finish(&self, key: Key) -> Finish {
        self.levels[key.0].finish
    }

    pub fn tiles(&self, key: Key) -> impl Iterator<Item = Arc<ScreenTile<T>>> {
        self.levels[key.0].tiles.values().map(|kept| kept.tile.clone())
    }

    /// Marks the tiles that cover `wanted` as in use, and returns what must be rendered of them, in
    /// few rectangles because each pays for its halo.
    pub fn missing(&mut self, key: Key, wanted: Rect, loaded: Loaded) -> Vec<Rect> {
        let level = &mut self.levels[key.0];
        // Halos near the edge of the loaded part were wrong, so all is made again at the end.
        level.tiles.retain(|_, kept| kept.loaded_rows.is_none() || loaded.rows.is_some());
        let area = wanted.aligned_to(TILE).intersection(level.pipeline.shape().size.rect());
        let is_missing = |place: &Rect| match level.tiles.get_mut(place) {
            Some(kept) => {
                kept.used = self.clock;
                kept.has_gaps && kept.loaded_rows != loaded.rows
            }
            None => loaded.has_any(*place),
        };
        merged(area.tiles(TILE).filter(is_missing))
    }

    pub fn insert(&mut self, key: Key, textures: Vec<(Rect, T)>, loaded: Loaded) {
        let LevelTiles { pipeline, tiles, .. } = &mut self.levels[key.0];
        for (place, texture) in textures {
            let [x, y, width, height] =
                [place.x, place.y, place.width, place.height].map(|n| n << pipeline.level);
            let tile = Arc::new(ScreenTile { place: Rect::new(x, y, width, height), texture });
            let has_gaps = !loaded.has_all(place);
            tiles.insert(place, Kept { tile, used: self.clock, loaded_rows: loaded.rows, has_gaps });
        }
    }

    /// Ends a round of work: gives up the longest unused of what that round did not need.
    pub fn trim(&mut self) {
        self.levels.sort_by_key(|level| std::cmp::Reverse(level.used));
        self.levels.truncate(self.levels.partition_point(|level| level.used == self.clock) + SPARE_PIPELINES);
        let tiles = self.levels.iter().flat_map(|level| &level.tiles);
        let mut ages: Vec<(u64, usize)> = tiles.map(|(place, kept)| (kept.used, place.area() * 4)).collect();
        ages.sort_unstable_by(|a, b| b.cmp(a));
        let mut total = 0;
        let mut too_old = None;
        for (used, bytes) in ages {
            total += bytes;
            if total > BUDGET {
                too_old = Some(used);
                break;
            }
        }
        if let Some(too_old) = too_old {
            for level in &mut self.levels {
                level.tiles.retain(|_, kept| kept.used > too_old || kept.used == self.clock);
            }
        }
        self.clock += 1;
    }
}
