//! One stage's tile plan, as `info` and `demo` print it.

use serde::Serialize;

use crate::base::geometry::Size;
use crate::base::text::{bytes, grouped};
use crate::job::StageSummary;

#[derive(Serialize)]
pub(in crate::cli) struct StageJson {
    band_rows: usize,
    bands_in_flight: usize,
    /// The stage's input goes into a store first, which spills to disk past the memory budget.
    stored: bool,
    /// Absent if the device is too small for the stage.
    #[serde(flatten)]
    tiles: Option<TilesJson>,
}

#[derive(Serialize)]
struct TilesJson {
    tiles: usize,
    tile_width: usize,
    tile_height: usize,
    largest_buffer_bytes: usize,
}

impl StageJson {
    pub fn new(stage: &StageSummary) -> Self {
        let tiles = stage.tiles.map(|tiles| TilesJson {
            tiles: tiles.count,
            tile_width: tiles.size.width,
            tile_height: tiles.size.height,
            largest_buffer_bytes: tiles.largest_buffer_bytes,
        });
        Self {
            band_rows: stage.band_rows,
            bands_in_flight: stage.bands_in_flight,
            stored: stage.stored,
            tiles,
        }
    }

    pub fn row(&self) -> (&'static str, String) {
        let tiles = match &self.tiles {
            Some(tiles) => {
                let size = Size::new(tiles.tile_width, tiles.tile_height);
                format!(
                    "{} of {size}, largest buffer {}",
                    grouped(tiles.tiles),
                    bytes(tiles.largest_buffer_bytes)
                )
            }
            None => "too large for the device, so on the CPU".into(),
        };
        let bands = format!("bands of {} rows, {} at once", self.band_rows, self.bands_in_flight);
        let stored = if self.stored { "; through a store" } else { "" };
        ("Tiles", format!("{tiles}; {bands}{stored}"))
    }
}
