//! Any region of a codestream, at any of its levels.

use std::sync::Arc;

use parking_lot::Mutex;

use super::channels::{Channel, depth_of, interleave};
use super::codestream::Codestream;
use super::header::at_level;
use super::openjpeg::Decoder;
use super::tile::LoneTile;
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::codec::io::pool::{ScratchPool, gather};
use crate::raster::{Buffer, Depth, Rows, Source};
use crate::system::Workspace;

/// A larger tile is decoded in pieces.
const LARGEST_WHOLE_TILE: usize = 2048;
const PIECE: usize = 1024;
/// A tile that takes more memory than this is loaded once for all threads, and OpenJPEG shares out the work.
pub const LARGE_TILE_BYTES: usize = 24 << 20;
/// What decoding takes for each sample: two copies as 32-bit numbers, and the pixels.
const SAMPLE_BYTES: usize = 10;

/// What all levels and readings of a file have in common.
pub struct OpenStream {
    pub codestream: Codestream,
    /// The large tile that was used last, by its number and level.
    loaded: Mutex<Option<((usize, usize), Decoder)>>,
}

impl OpenStream {
    pub fn new(codestream: Codestream) -> Arc<Self> {
        Arc::new(Self { codestream, loaded: Mutex::new(None) })
    }
}

pub struct LevelSource {
    stream: Arc<OpenStream>,
    channels: Arc<[Channel]>,
    level: usize,
    workspace: Workspace,
    scratch: ScratchPool<Buffer>,
}

impl LevelSource {
    pub fn new(
        stream: &Arc<OpenStream>,
        channels: &Arc<[Channel]>,
        level: usize,
        workspace: &Workspace,
    ) -> Self {
        let samples =
            piece_size(&stream.codestream, level).area() * stream.codestream.canvas.components.len();
        let scratch = ScratchPool::within(workspace.memory, samples * SAMPLE_BYTES);
        Self {
            stream: stream.clone(),
            channels: channels.clone(),
            level,
            workspace: workspace.clone(),
            scratch,
        }
    }

    /// Where the picture lies on the reference grid at this level.
    pub fn picture(&self) -> Rect {
        at_level(self.stream.codestream.canvas.picture, self.level)
    }

    /// The whole picture, for a caller that must not wait for other threads.
    pub fn read_in_turn(&self, out: &mut [u8]) -> Result<()> {
        let (picture, mut buffer) = (self.picture(), Buffer::default());
        for piece in self.pieces(picture) {
            let pixels = buffer.reuse(out.len() / picture.area() * piece.area());
            self.decode_piece(piece, pixels)?;
            Rows::over(pixels, piece).paste_into(out, picture);
        }
        Ok(())
    }

    /// The number of the tile that holds the corner of a rectangle of this level.
    fn tile_at(&self, rect: Rect) -> usize {
        let canvas = &self.stream.codestream.canvas;
        let first = canvas.first_tile;
        ((rect.y << self.level) - first.y) / first.height * canvas.grid().width
            + ((rect.x << self.level) - first.x) / first.width
    }

    /// Cuts a rectangle of this level at the edges of tiles, and within large ones.
    fn pieces(&self, rect: Rect) -> Vec<Rect> {
        let codestream = &self.stream.codestream;
        let (first, last) =
            (self.tile_at(rect), self.tile_at(Rect::new(rect.right() - 1, rect.bottom() - 1, 1, 1)));
        let (across, size) = (codestream.canvas.grid().width, piece_size(codestream, self.level));
        let mut pieces = Vec::new();
        for row in first / across..=last / across {
            for column in first % across..=last % across {
                let part =
                    at_level(codestream.canvas.tile(row * across + column), self.level).intersection(rect);
                if part.area() > 0 {
                    pieces.extend(part.tiles(size));
                }
            }
        }
        pieces
    }

    fn decode_piece(&self, piece: Rect, out: &mut [u8]) -> Result<()> {
        self.workspace.control.check()?;
        let (stream, number) = (&*self.stream, self.tile_at(piece));
        let key = (number, self.level);
        let mut loaded = stream.loaded.lock();
        if loaded.as_ref().is_none_or(|(own, _)| *own != key) {
            let tile = LoneTile::new(&stream.codestream, number, self.level)?;
            if tile.memory <= LARGE_TILE_BYTES {
                drop(loaded);
                return self.decode_with(&mut tile.into_decoder(1)?, piece, out);
            }
            // The old one goes first, so that the two are never both held.
            *loaded = None;
            *loaded = Some((key, tile.into_decoder(rayon::current_num_threads())?));
        }
        let (_, mut decoder) = loaded.take().expect("it has just been loaded");
        self.decode_with(&mut decoder, piece, out)?;
        *loaded = Some((key, decoder));
        Ok(())
    }

    fn decode_with(&self, decoder: &mut Decoder, piece: Rect, out: &mut [u8]) -> Result<()> {
        let (canvas, scale) = (&self.stream.codestream.canvas, 1 << self.level);
        let mut needed = piece;
        // A subsampled component's sample may start before the piece does.
        for Size { width, height } in canvas.components.iter().map(|component| component.step) {
            let corner = Rect::new(piece.x / width * width, piece.y / height * height, 1, 1);
            needed = needed.union(corner);
        }
        // Whether a pixel has drifted is told by its neighbours.
        if self.channels.iter().any(|channel| channel.drift > 0) {
            needed = Rect::spanning(needed.x.saturating_sub(1)..needed.right() + 1, needed.rows());
        }
        let region =
            Rect::new(needed.x * scale, needed.y * scale, needed.width * scale, needed.height * scale);
        let planes = decoder.decode(region.intersection(canvas.tile(self.tile_at(piece))))?;
        match depth_of(&self.channels) {
            Depth::U8 => interleave(&self.channels, &planes, piece, out, |value| value as u8),
            _ => interleave(&self.channels, &planes, piece, bytemuck::cast_slice_mut(out), |value| value),
        }
        Ok(())
    }
}

fn piece_size(codestream: &Codestream, level: usize) -> Size {
    let tile = codestream.canvas.first_tile.size().at_level(level as u32);
    let is_cut = tile.longer_side() > LARGEST_WHOLE_TILE && !codestream.coding.is_high_throughput();
    let side = |side: usize| if is_cut { side.min(PIECE) } else { side };
    Size::new(side(tile.width), side(tile.height))
}

impl Source for LevelSource {
    fn block_size(&self) -> Size {
        piece_size(&self.stream.codestream, self.level)
    }

    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        let picture = self.picture();
        let rect = Rect { x: rect.x + picture.x, y: rect.y + picture.y, ..rect };
        gather(self.pieces(rect), (rect, out), &self.scratch, |piece, out| self.decode_piece(piece, out))
    }
}
