//! The gain maps of a DNG, with which phones correct their lenses' fall-off in each colour.

use std::ops::Range;

use crate::base::geometry::{Rect, Size};
use crate::codec::io::bytes::{ByteOrder, Bytes};

const GAIN_MAP: usize = 9;

pub struct GainMap {
    /// It applies to every so many columns and rows of this part of the active area, in these planes.
    area: Rect,
    pitch: Size,
    planes: Range<usize>,
    /// Its points, their spacing and the first one's place, as shares of the active area, across and down.
    points: Size,
    spacing: [f64; 2],
    origin: [f64; 2],
    /// For each point, one for each of its own planes.
    gains: Vec<f32>,
}

/// The gain maps in a list of opcodes, and whether it has anything else.
pub fn parse(list: &[u8]) -> (Vec<GainMap>, bool) {
    let (mut maps, mut at, mut has_others) = (Vec::new(), 4, false);
    while let (Ok(kind), Ok(length)) =
        (list.number_at(at, 4, ByteOrder::Big), list.number_at(at + 12, 4, ByteOrder::Big))
    {
        match list.get(at + 16..at + 16 + length).filter(|_| kind == GAIN_MAP).and_then(GainMap::parse) {
            Some(map) => maps.push(map),
            None => has_others = true,
        }
        at += 16 + length;
    }
    (maps, has_others)
}

impl GainMap {
    fn parse(bytes: &[u8]) -> Option<Self> {
        let (head, gains) = bytes.split_at_checked(76)?;
        let [top, left, bottom, right, plane, planes, row_pitch, column_pitch, down, across] =
            std::array::from_fn(|index| ByteOrder::Big.number(&head[4 * index..][..4]));
        let [spacing_down, spacing_across, origin_down, origin_across] =
            std::array::from_fn(|index| f64::from_be_bytes(head[40..].as_chunks().0[index]));
        let map = Self {
            area: Rect::spanning(left..right, top..bottom),
            pitch: Size::new(column_pitch.max(1), row_pitch.max(1)),
            planes: plane..plane + planes,
            points: Size::new(across, down),
            spacing: [spacing_across, spacing_down],
            origin: [origin_across, origin_down],
            gains: gains.as_chunks().0.iter().map(|bytes| f32::from_be_bytes(*bytes)).collect(),
        };
        let count = map.points.area();
        (count > 0 && map.gains.len() >= count && map.gains.iter().all(|gain| (0.0..64.0).contains(gain)))
            .then_some(map)
    }

    /// Multiplies the samples of one plane at these columns of row `y`, all counted within an active area of this size.
    pub fn apply(
        &self,
        plane: usize,
        active: Size,
        y: usize,
        columns: impl Iterator<Item = usize>,
        samples: &mut [f32],
    ) {
        let is_on = |at: usize, range: Range<usize>, pitch: usize| {
            range.contains(&at) && (at - range.start).is_multiple_of(pitch)
        };
        if !self.planes.contains(&plane) || !is_on(y, self.area.rows(), self.pitch.height) {
            return;
        }
        let locate = |at: usize, side: usize, axis: usize, points: usize| {
            let position = (((at as f64 + 0.5) / side as f64 - self.origin[axis]) / self.spacing[axis])
                .max(0.0)
                .min((points - 1) as f64);
            ([position as usize, (position as usize + 1).min(points - 1)], position.fract() as f32)
        };
        let own_planes = self.gains.len() / self.points.area();
        let (rows, down) = locate(y, active.height, 1, self.points.height);
        let gain_at = |column: usize| {
            let [above, below] = rows.map(|row| {
                self.gains[(row * self.points.width + column) * own_planes
                    + (plane - self.planes.start).min(own_planes - 1)]
            });
            above + down * (below - above)
        };
        for (sample, x) in
            samples.iter_mut().zip(columns).filter(|(_, x)| is_on(*x, self.area.columns(), self.pitch.width))
        {
            let (columns, across) = locate(x, active.width, 0, self.points.width);
            let [left, right] = columns.map(gain_at);
            *sample *= left + across * (right - left);
        }
    }
}
