//! Reads a page's holes as alpha: nodata, an internal mask, and blocks that are not stored.

use std::sync::Arc;

use super::map::{self, StoredNoData};
use super::page::TiffPage;
use super::source;
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::codec::io::pool::ScratchPool;
use crate::codec::metadata::{Holes, NoData};
use crate::codec::samples::photometric::{Alpha, ColourModel, Photometric};
use crate::raster::{Buffer, Depth, Input, Layout, RowReader, Sample, Source, with_sample};
use crate::system::Workspace;

/// A page, and all that marks holes in it.
pub struct HoledPage {
    pub page: Arc<TiffPage>,
    /// For each colour channel.
    nodata: Option<[NoData; 3]>,
    /// Of 8-bit grey, with zeros in the holes.
    mask: Option<Arc<TiffPage>>,
    /// What is read.
    pub layout: Layout,
}

impl HoledPage {
    pub fn new(mut page: TiffPage, stored: Option<StoredNoData>, mask: Option<TiffPage>) -> Self {
        if let Some(StoredNoData::Value(index)) = stored {
            clear_palette_entry(&mut page, index);
        }
        let nodata = stored.and_then(|stored| {
            let colour = match stored {
                StoredNoData::Value(value) => [value; 3],
                StoredNoData::Colour(colour) => colour,
            };
            let [red, green, blue] = colour.map(|value| map::nodata_as_read(&page, value));
            Some([red?, green?, blue?])
        });
        let mut layout = page.model.layout();
        layout.alpha |= nodata.is_some() || mask.is_some() || page.sparse;
        Self { page: Arc::new(page), nodata, mask: mask.map(Arc::new), layout }
    }

    pub fn has_mask(&self) -> bool {
        self.mask.is_some()
    }

    /// `None` if it has no way to mark one.
    pub fn holes(&self) -> Option<Holes> {
        let beside_alpha = self.page.model.alpha != Alpha::None;
        let has_holes = self.has_marks() || self.layout.alpha && !beside_alpha;
        let is_one_value =
            |[red, green, blue]: &[NoData; 3]| red.matches(green.unit) && red.matches(blue.unit);
        let nodata = self.nodata.filter(is_one_value).map(|colour| colour[0]);
        has_holes.then_some(Holes { nodata, beside_alpha, has_new_values: false })
    }

    /// What marks its holes, for people to read.
    pub fn describe(&self) -> Option<String> {
        let is_palette_entry = self.page.model.layout().alpha && self.page.model.alpha == Alpha::None;
        let marks = [
            (self.nodata.is_some() || is_palette_entry, "nodata"),
            (self.has_mask(), "mask"),
            (self.page.sparse, "sparse"),
        ];
        let names: Vec<&str> = marks.into_iter().filter(|(has, _)| *has).map(|(_, name)| name).collect();
        (!names.is_empty()).then(|| names.join(", "))
    }

    fn has_marks(&self) -> bool {
        self.nodata.is_some() || self.has_mask() || self.page.sparse
    }

    /// Whether there is nothing to add to the page's own pixels.
    pub fn is_plain(&self) -> bool {
        !self.has_marks() && self.layout == self.page.model.layout()
    }

    pub fn decode(self: &Arc<Self>, workspace: &Workspace) -> Result<Input> {
        if self.is_plain() {
            return Ok(self.page.model.apply(source::stored(&self.page, workspace)?));
        }
        let holed = self.clone();
        if source::reads_by_position(&self.page, workspace)
            && self.mask.iter().all(|mask| source::reads_by_position(mask, workspace))
        {
            let pixels = source::by_position(&self.page, workspace);
            let mask = self.mask.as_ref().map(|mask| source::by_position(mask, &workspace.share(4)));
            return Ok(Input::Random(Arc::new(HoledSource {
                holed,
                pixels,
                mask,
                scratch: ScratchPool::default(),
            })));
        }
        let pixels = source::in_order(&self.page, workspace)?;
        let mask = self.mask.as_ref().map(|mask| source::in_order(mask, &workspace.share(4))).transpose()?;
        Ok(Input::Sequential(Box::new(HoledRows {
            holed,
            pixels,
            mask,
            next_row: 0,
            scratch: Buffer::default(),
        })))
    }

    /// Fills `out` with `pixels`, to which it adds alpha, and clears those that are nodata.
    fn copy_pixels(&self, pixels: &[u8], out: &mut [u8]) {
        with_sample!(self.layout.depth, S => {
            let (pixels, out) = (bytemuck::cast_slice::<u8, S>(pixels), bytemuck::cast_slice_mut(out));
            match self.page.model.layout().channels() {
                1 => self.copy_as::<S, 1, 2>(pixels, out),
                2 => self.copy_as::<S, 2, 2>(pixels, out),
                3 => self.copy_as::<S, 3, 4>(pixels, out),
                _ => self.copy_as::<S, 4, 4>(pixels, out),
            }
        });
    }

    fn copy_as<S: Sample, const IN: usize, const OUT: usize>(&self, pixels: &[S], out: &mut [S]) {
        let colours = OUT - 1;
        // In a photograph, one channel at the nodata value is just a strong colour. Among
        // measurements it is a gap, which alpha can keep from its neighbours only with the whole pixel.
        let holds_measurements = self.layout.depth == Depth::F32 || self.page.is_signed();
        let enough = if holds_measurements { 1 } else { colours };
        let mut has_partial_holes = false;
        for (pixel, out) in pixels.as_chunks::<IN>().0.iter().zip(out.as_chunks_mut::<OUT>().0) {
            *out = [S::from_unit(1.0); OUT];
            out[..IN].copy_from_slice(pixel);
            let Some(nodata) = &self.nodata else { continue };
            let missing =
                (0..colours).filter(|&channel| nodata[channel].matches(pixel[channel].to_unit())).count();
            if missing >= enough {
                *out = [S::zeroed(); OUT];
                has_partial_holes |= missing < colours;
            }
        }
        if has_partial_holes {
            self.page.file.note_damage("some pixels lack data in only some bands, and become holes in all");
        }
    }

    fn apply_mask(&self, mask: &[u8], out: &mut [u8]) {
        for (pixel, &mark) in out.chunks_exact_mut(self.layout.bytes()).zip(mask) {
            if mark == 0 {
                self.make_hole(pixel);
            }
        }
    }

    /// `out` holds the pixels of `rect`.
    fn clear_missing_blocks(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        if !self.page.sparse {
            return Ok(());
        }
        let (block, pixel_bytes) = (self.page.block, self.layout.bytes());
        let columns = rect.x / block.width..rect.right().div_ceil(block.width);
        for row in rect.y / block.height..rect.bottom().div_ceil(block.height) {
            for column in self.page.missing_blocks(row, columns.clone())? {
                let hole = Rect::new(column * block.width, row * block.height, block.width, block.height)
                    .intersection(rect);
                for y in hole.rows() {
                    let first = (y - rect.y) * rect.width + hole.x - rect.x;
                    for pixel in
                        out[first * pixel_bytes..][..hole.width * pixel_bytes].chunks_exact_mut(pixel_bytes)
                    {
                        self.make_hole(pixel);
                    }
                }
            }
        }
        Ok(())
    }

    /// Integers keep the colour that is hidden there. A float may be NaN, which no weight would remove.
    #[inline]
    fn make_hole(&self, pixel: &mut [u8]) {
        match self.layout.depth {
            Depth::F32 => pixel.fill(0),
            depth => pixel[self.layout.colours * depth.bytes()..].fill(0),
        }
    }
}

/// Makes transparent the palette's entry of this number, if there is one.
fn clear_palette_entry(page: &mut TiffPage, index: f64) {
    let encoding = page.encoding;
    if let Photometric::Palette(palette) = &page.model.colour
        && index.fract() == 0.0
        && (0.0..f64::from(1 << encoding.bits)).contains(&index)
    {
        let mut palette = palette.clone();
        palette.entries[encoding.stretch(index as usize)][3] = 0;
        palette.alpha = true;
        page.model = Arc::new(ColourModel { colour: Photometric::Palette(palette), ..*page.model });
    }
}

struct HoledSource {
    holed: Arc<HoledPage>,
    pixels: Arc<dyn Source>,
    mask: Option<Arc<dyn Source>>,
    scratch: ScratchPool<Buffer>,
}

impl Source for HoledSource {
    fn block_size(&self) -> Size {
        let own = self.pixels.block_size();
        self.mask
            .as_ref()
            .map(|mask| mask.block_size())
            .filter(|mask| mask.height > own.height)
            .unwrap_or(own)
    }

    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        self.scratch.with(|scratch| {
            let pixels = scratch.reuse(rect.area() * self.holed.page.model.layout().bytes());
            self.pixels.read(rect, pixels)?;
            self.holed.copy_pixels(pixels, out);
            if let Some(mask) = &self.mask {
                let marks = scratch.reuse(rect.area());
                mask.read(rect, marks)?;
                self.holed.apply_mask(marks, out);
            }
            self.holed.clear_missing_blocks(rect, out)
        })
    }
}

struct HoledRows {
    holed: Arc<HoledPage>,
    pixels: Box<dyn RowReader>,
    mask: Option<Box<dyn RowReader>>,
    next_row: usize,
    scratch: Buffer,
}

impl RowReader for HoledRows {
    fn read_rows(&mut self, out: &mut [u8]) -> Result<()> {
        let width = self.holed.page.size.width;
        let rect = Rect::new(0, self.next_row, width, out.len() / (width * self.holed.layout.bytes()));
        self.next_row = rect.bottom();
        let pixels = self.scratch.reuse(rect.area() * self.holed.page.model.layout().bytes());
        self.pixels.read_rows(pixels)?;
        self.holed.copy_pixels(pixels, out);
        if let Some(mask) = &mut self.mask {
            let marks = self.scratch.reuse(rect.area());
            mask.read_rows(marks)?;
            self.holed.apply_mask(marks, out);
        }
        self.holed.clear_missing_blocks(rect, out)
    }
}
