//! Samples as stored, seen through a recipe's geometry.
//!
//! The graph works on grey and RGB as floats, which cannot hold every band or every 32-bit integer. So
//! only the way that its steps move pixels is taken from it, and they are moved here.

use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::base::mapping::Mapping;
use crate::codec::Mixer;
use crate::raster::{Layout, Pixels, RowsMut, Source};

/// About this much of the source is read at a time.
const PART_SIDE: f64 = 512.0;
/// In a stronger shrink, an output pixel is the mean of the middle of what it covers.
const WIDEST_REACH: f64 = 128.0;

pub(super) struct Moved<S> {
    pub source: S,
    /// The part of it that can be read. Its edge pixels stand for all beyond.
    pub region: Rect,
    pub layout: Layout,
    pub geometry: Geometry,
    /// Without one, each pixel is the source's nearest.
    pub mixer: Option<Mixer>,
}

pub(super) struct Geometry {
    to_source: Mapping,
    size: Size,
    /// The pixels of the source that one of the output spans, across and down.
    span: [f64; 2],
}

impl Geometry {
    pub fn new(to_source: Mapping, size: Size) -> Self {
        let near = to_source.near(size.centre());
        Self { span: [near.x, near.y].map(|row| row[0].hypot(row[1]).max(1.0)), to_source, size }
    }

    /// Whether every pixel lands exactly on one of the source's.
    pub fn is_exact(&self) -> bool {
        self.to_source.as_affine().is_some_and(|map| {
            [map.x, map.y]
                .iter()
                .all(|row| row.iter().all(|each| each.fract() == 0.0) && row[0].abs() + row[1].abs() == 1.0)
        })
    }

    /// What the whole output shows of a source of this size.
    pub fn region(&self, source: Size) -> Rect {
        self.shown_by(self.size.rect(), [-1e-6; 2], source.rect())
    }

    /// The box round what `rect` shows, with a margin, and with at least a pixel of `within`.
    fn shown_by(&self, rect: Rect, margin: [f64; 2], within: Rect) -> Rect {
        let corners = [
            [rect.x, rect.y],
            [rect.right(), rect.y],
            [rect.x, rect.bottom()],
            [rect.right(), rect.bottom()],
        ];
        let corners = corners.map(|corner| self.to_source.apply(corner.map(|along| along as f64)));
        let [columns, rows] = [(0, within.columns()), (1, within.rows())].map(|(axis, limits)| {
            let along = corners.map(|corner| corner[axis]);
            let start = (along.into_iter().fold(f64::MAX, f64::min) - margin[axis]) as usize;
            let end = (along.into_iter().fold(f64::MIN, f64::max) + margin[axis]).ceil() as usize;
            let start = start.clamp(limits.start, limits.end - 1);
            start..end.clamp(start + 1, limits.end)
        });
        Rect::spanning(columns, rows)
    }
}

impl<S: Source> Moved<S> {
    fn fill(&self, mut part: RowsMut) -> Result<()> {
        let Geometry { to_source, span, .. } = &self.geometry;
        let reach = span.map(|span| if self.mixer.is_some() { span.min(WIDEST_REACH) } else { 0.0 });
        // A lone pixel needs only what is round its centre, however much it covers.
        let margin =
            [0, 1].map(|axis| 1.0 + reach[axis] - if part.rect.area() == 1 { span[axis] / 2.0 } else { 0.0 });
        let held = self.geometry.shown_by(part.rect, margin, self.region);
        let (pixels, bytes) = (Pixels::read_from(&self.source, self.layout, held)?, self.layout.bytes());
        let pixel = |x: usize, y: usize| &pixels.bytes[(y * held.width + x) * bytes..][..bytes];
        let (affine, columns) = (to_source.as_affine(), part.rect.columns());
        let (mut taps, mut across, mut down) = (Vec::new(), Vec::new(), Vec::new());
        for (y, row) in part.numbered::<u8>() {
            for (x, out) in columns.clone().zip(row.chunks_exact_mut(bytes)) {
                let centre = [x as f64 + 0.5, y as f64 + 0.5];
                let [x, y] = affine.map_or_else(|| to_source.apply(centre), |map| map.apply(centre));
                let (x, y) = (x - held.x as f64, y - held.y as f64);
                out.copy_from_slice(pixel(
                    (x as usize).min(held.width - 1),
                    (y as usize).min(held.height - 1),
                ));
                let Some(mixer) = &self.mixer else { continue };
                tent(x, reach[0], held.width, &mut across);
                tent(y, reach[1], held.height, &mut down);
                taps.clear();
                for &(y, row_weight) in &down {
                    taps.extend(across.iter().map(|&(x, weight)| (pixel(x, y), row_weight * weight)));
                }
                mixer.mix(&taps, out);
            }
        }
        Ok(())
    }
}

/// The pixels within `reach` of a position, with weights that fall in a straight line. Unlike a sharper
/// kernel, it never overshoots: no height passes a summit, and no inks pass the press's limit.
fn tent(position: f64, reach: f64, length: usize, taps: &mut Vec<(usize, f64)>) {
    taps.clear();
    for index in (position - reach + 0.5) as usize..((position + reach + 0.5) as usize).min(length) {
        taps.push((index, (1.0 - (index as f64 + 0.5 - position).abs() / reach).max(0.0)));
    }
}

impl<S: Source> Source for Moved<S> {
    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        let side = ((PART_SIDE / self.geometry.span[0].max(self.geometry.span[1])) as usize).max(1);
        RowsMut::over(out, rect)
            .into_tiles(Size::new(side, side))
            .into_iter()
            .try_for_each(|part| self.fill(part))
    }
}
