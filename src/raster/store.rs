//! A picture with random access, held in memory as far as the budget goes and in a scratch file
//! beyond it.
//!
//! It is kept as narrow columns that run its whole height. A band, a column or a tile then costs
//! one contiguous transfer for each column that it touches, whatever its height.

use std::fs::File;

use parking_lot::RwLock;

use super::pixel::Shape;
use super::source::{Sink, Source};
use crate::base::error::Result;
use crate::base::geometry::Rect;
use crate::system::{self, Workspace};

const COLUMN_WIDTH: usize = 128;
/// A turned band may be a single column of a picture taller than this, and reading that reads all the
/// store's column that it lies in. So a narrow one gets narrower columns.
const TALL: usize = 1 << 16;
const LEAST_COLUMNS_IF_TALL: usize = 16;

pub(crate) struct Store {
    shape: Shape,
    column_width: usize,
    /// The leftmost columns. The rest follow each other in `spill`.
    resident: Vec<RwLock<Vec<u8>>>,
    spill: Option<File>,
    workspace: Workspace,
}

impl Store {
    /// An all-zero picture that takes at most `workspace.memory` bytes of memory. Its scratch file,
    /// if it needs one, has no name, so nothing is left of it after a kill.
    pub fn new(shape: Shape, workspace: &Workspace) -> Result<Self> {
        let columns = if shape.size.height > TALL { LEAST_COLUMNS_IF_TALL } else { 1 };
        let column_width = shape.size.width.div_ceil(columns).min(COLUMN_WIDTH);
        let mut store =
            Self { shape, column_width, resident: Vec::new(), spill: None, workspace: workspace.clone() };
        let mut held = 0;
        for index in 0..shape.size.width.div_ceil(column_width) {
            let bytes = store.column(index).area() * shape.layout.bytes();
            if held + bytes > workspace.memory {
                break;
            }
            held += bytes;
            store.resident.push(RwLock::new(vec![0; bytes]));
        }
        if held < shape.bytes() {
            let open = || {
                let file = system::scratch_file(&workspace.scratch)?;
                file.set_len((shape.bytes() - held) as u64).map(|()| file)
            };
            store.spill = Some(open().map_err(|error| system::scratch_error(error, &workspace.scratch))?);
        }
        Ok(store)
    }

    /// Stores the pixels of `rect`. Full-width bands are the cheapest to write. It fails once the
    /// workspace is cancelled; reading never does, as a store may outlive the job that filled it.
    pub fn write_rect(&self, rect: Rect, pixels: &[u8]) -> Result<()> {
        let mut staging = Vec::new();
        for piece in self.pieces(rect) {
            self.workspace.control.check()?;
            let rows = pixels[piece.outer_start..].chunks(piece.outer_stride).take(rect.height);
            let rows = rows.map(|row| &row[..piece.row_bytes]);
            if let Some(column) = self.resident.get(piece.column) {
                for (row, kept) in rows.zip(column.write()[piece.start..].chunks_mut(piece.stride)) {
                    kept[..piece.row_bytes].copy_from_slice(row);
                }
            } else if piece.row_bytes == piece.stride {
                staging.clear();
                rows.for_each(|row| staging.extend_from_slice(row));
                self.spilled(&piece, |file, offset| system::write_at(file, &staging, offset))?;
            } else {
                for (row, down) in rows.zip((0..).step_by(piece.stride)) {
                    self.spilled(&piece, |file, offset| system::write_at(file, row, offset + down))?;
                }
            }
        }
        Ok(())
    }

    fn column(&self, index: usize) -> Rect {
        Rect::new(index * self.column_width, 0, self.column_width, self.shape.size.height)
            .intersection(self.shape.size.rect())
    }

    fn pieces(&self, rect: Rect) -> impl Iterator<Item = ColumnPart> {
        let pixel = self.shape.layout.bytes();
        (rect.x / self.column_width..rect.right().div_ceil(self.column_width)).map(move |index| {
            let column = self.column(index);
            let part = column.intersection(rect);
            ColumnPart {
                column: index,
                start: (part.y * column.width + part.x - column.x) * pixel,
                stride: column.width * pixel,
                row_bytes: part.width * pixel,
                outer_start: (part.x - rect.x) * pixel,
                outer_stride: rect.width * pixel,
            }
        })
    }

    /// Calls `transfer` with the scratch file and the offset of the piece's first pixel in it.
    fn spilled(
        &self,
        piece: &ColumnPart,
        transfer: impl FnOnce(&File, u64) -> std::io::Result<()>,
    ) -> Result<()> {
        let file = self.spill.as_ref().expect("columns that are not resident have a file");
        let column_bytes = self.column_width * self.shape.size.height * self.shape.layout.bytes();
        let offset = (piece.column - self.resident.len()) * column_bytes + piece.start;
        transfer(file, offset as u64).map_err(|error| system::scratch_error(error, &self.workspace.scratch))
    }
}

/// The part of a rectangle that lies in one column, in bytes: where it is in the column, and where
/// it is in the caller's (outer) rows.
struct ColumnPart {
    column: usize,
    start: usize,
    stride: usize,
    row_bytes: usize,
    outer_start: usize,
    outer_stride: usize,
}

impl Source for Store {
    fn is_decoded(&self) -> bool {
        true
    }

    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        let mut staging = Vec::new();
        for piece in self.pieces(rect) {
            let mut copy_from = |kept: &[u8]| {
                let rows = out[piece.outer_start..].chunks_mut(piece.outer_stride).take(rect.height);
                for (row, kept) in rows.zip(kept.chunks(piece.stride)) {
                    row[..piece.row_bytes].copy_from_slice(&kept[..piece.row_bytes]);
                }
            };
            if let Some(column) = self.resident.get(piece.column) {
                copy_from(&column.read()[piece.start..]);
            } else {
                staging.resize((rect.height - 1) * piece.stride + piece.row_bytes, 0);
                self.spilled(&piece, |file, offset| system::read_at(file, &mut staging, offset))?;
                copy_from(&staging);
            }
        }
        Ok(())
    }
}

impl Sink for Store {
    fn write(&self, top: usize, band: &mut [u8]) -> Result<()> {
        self.write_rect(Rect::new(0, top, self.shape.size.width, band.len() / self.shape.row_bytes()), band)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::error::{Error, Hint};
    use crate::base::geometry::Size;
    use crate::raster::Layout;
    use crate::raster::Pixels;

    const SHAPE: Shape = Shape { size: Size::new(300, 41), layout: Layout::RGB8 };

    fn read(source: &dyn Source, rect: Rect) -> Vec<u8> {
        let mut bytes = vec![0; rect.area() * 3];
        source.read(rect, &mut bytes).unwrap();
        bytes
    }

    #[test]
    fn any_rectangle_comes_back_whatever_the_budget() {
        let folder = tempfile::tempdir().unwrap();
        let mut picture = Pixels::zeroed(SHAPE);
        fastrand::Rng::with_seed(1).fill(&mut picture.bytes);
        for memory in [0, 20_000, usize::MAX] {
            let workspace = Workspace { memory, scratch: folder.path().into(), ..Workspace::default() };
            let store = Store::new(SHAPE, &workspace).unwrap();
            for rect in SHAPE.size.rect().tiles(Size::new(170, 7)) {
                store.write_rect(rect, &read(&picture, rect)).unwrap();
            }
            for rect in SHAPE.size.rect().tiles(Size::new(97, 30)) {
                assert_eq!(read(&store, rect), read(&picture, rect));
            }
            // Windows keeps the name until the file is closed, as it is by a kill too.
            let _still_open = cfg!(unix).then_some(store);
            assert_eq!(folder.path().read_dir().unwrap().count(), 0);
        }
    }

    #[test]
    fn a_tall_and_narrow_picture_has_narrow_columns() {
        let (folder, shape) =
            (tempfile::tempdir().unwrap(), Shape { size: Size::new(35, TALL + 1), ..SHAPE });
        let mut picture = Pixels::zeroed(shape);
        fastrand::Rng::with_seed(2).fill(&mut picture.bytes);
        let workspace = Workspace { memory: 1 << 20, scratch: folder.path().into(), ..Workspace::default() };
        let store = Store::new(shape, &workspace).unwrap();
        store.write_rect(shape.size.rect(), &picture.bytes).unwrap();
        assert_eq!(store.column_width, 3);
        for rect in shape.size.rect().tiles(Size::new(8, 40_000)) {
            assert!(read(&store, rect) == read(&picture, rect));
        }
    }

    #[test]
    fn a_cancel_stops_writing_but_not_reading() {
        let workspace = Workspace::default();
        let (store, pixel) = (Store::new(SHAPE, &workspace).unwrap(), Rect::new(0, 0, 1, 1));
        store.write_rect(pixel, &[1, 2, 3]).unwrap();
        workspace.control.cancel();
        assert_eq!(store.write_rect(pixel, &[0; 3]), Err(Error::cancelled()));
        assert_eq!(read(&store, pixel), [1, 2, 3]);
    }

    #[test]
    fn a_scratch_folder_is_needed_only_past_the_budget() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let nowhere =
            |memory| Workspace { memory, scratch: file.path().join("scratch"), ..Workspace::default() };
        assert!(Store::new(SHAPE, &nowhere(SHAPE.bytes())).is_ok());
        let error = Store::new(SHAPE, &nowhere(SHAPE.bytes() - 1)).err().unwrap();
        assert_eq!(error.hint, Some(Hint::ChooseScratchFolder));
    }
}
