//! Makes any rectangle of the picture from the sensor's numbers.

use std::sync::Arc;

use parking_lot::Mutex;

use super::sensor::{Framing, PERIOD, Pattern, Sensor};
use super::sheet::{MARGIN, Sheet};
use super::{any_mosaic, bayer};
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::codec::camera::HEADROOM;
use crate::raster::{Sample, Source};
use crate::system::vectorised;

/// Its planes stay in a core's second cache.
const TILE: Size = Size::new(236, 64);

pub struct Demosaiced {
    pub sensor: Sensor,
    pub framing: Arc<Framing>,
    /// The gains that make white neutral. The least is 1, and each is where its channel clips.
    pub balance: [f32; 3],
    pub idle: Mutex<Vec<Sheet>>,
}

impl Source for Demosaiced {
    fn block_size(&self) -> Size {
        TILE
    }

    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        let out = bytemuck::cast_slice_mut::<u8, [u16; 3]>(out);
        let mut sheet = self.idle.lock().pop().unwrap_or_default();
        for tile in rect.tiles(TILE) {
            sheet.size = Size::new(tile.width + 2 * MARGIN, tile.height + 2 * MARGIN);
            let planes = self.planes(&mut sheet, tile);
            for y in 0..tile.height {
                let rows = planes
                    .each_ref()
                    .map(|plane| &plane[(y + MARGIN) * sheet.size.width + MARGIN..][..tile.width]);
                finish(
                    rows,
                    self.balance,
                    &mut out[(tile.y - rect.y + y) * rect.width + tile.x - rect.x..][..tile.width],
                );
            }
            sheet.give_back(planes);
        }
        self.idle.lock().push(sheet);
        Ok(())
    }
}

impl Demosaiced {
    /// The square roots of red, green and blue, balanced.
    fn planes(&self, sheet: &mut Sheet, tile: Rect) -> [Vec<f32>; 3] {
        let mut colours = sheet.plane();
        let mut plane = |index| load(self, sheet, tile, index, &mut colours);
        let planes = match self.sensor.pattern {
            Pattern::Colour => [0, 1, 2].map(plane),
            Pattern::Grey => [0; 3].map(plane),
            pattern => {
                let mosaic = plane(0);
                let demosaic = if pattern == Pattern::Bayer { bayer::demosaic } else { any_mosaic::demosaic };
                let planes = demosaic(sheet, &mosaic, &colours);
                sheet.give_back([mosaic]);
                planes
            }
        };
        sheet.give_back([colours]);
        planes
    }
}

vectorised!(
    /// One plane of the sensor, as balanced square roots. `colours` gets the colour of each.
    fn load(
        source: &Demosaiced,
        sheet: &mut Sheet,
        tile: Rect,
        plane: usize,
        colours: &mut [f32],
    ) -> Vec<f32> {
        let (sensor, crop, Size { width, height }) = (&source.sensor, source.framing.crop, sheet.size);
        let (active, [left, top]) =
            (sensor.active, [crop.x + tile.x, crop.y + tile.y].map(|start| start as isize - MARGIN as isize));
        let columns =
            Vec::from_iter((left..left + width as isize).map(|x| sensor.within(x, active.columns())));
        // For each row of the pattern: the colours, the blacks, one over the ranges, and the gains.
        let mut patterns: [Option<[Vec<f32>; 4]>; PERIOD] = Default::default();
        let mut values = sheet.plane();
        for row in 0..height {
            let (y, values) =
                (sensor.within(top + row as isize, active.rows()), &mut values[row * width..][..width]);
            let [own_colours, blacks, scales, gains] = patterns[y % PERIOD].get_or_insert_with(|| {
                let sites = sensor.sites_of(plane, y, &columns);
                [
                    sites.iter().map(|site| site.colour as f32).collect(),
                    sites.iter().map(|site| site.black).collect(),
                    sites.iter().map(|site| 1.0 / (site.white - site.black)).collect(),
                    sites.iter().map(|site| source.balance[site.colour]).collect(),
                ]
            });
            colours[row * width..][..width].copy_from_slice(own_colours);
            sensor.read(plane, y, &columns, values);
            for ((value, black), scale) in values.iter_mut().zip(&*blacks).zip(&*scales) {
                *value = (*value - black) * scale;
            }
            for map in &source.framing.gain_maps {
                map.apply(plane, active.size(), y - active.y, columns.iter().map(|x| x - active.x), values);
            }
            for (value, gain) in values.iter_mut().zip(&*gains) {
                *value = (within_unit(*value) * gain).sqrt();
            }
        }
        values
    }
);

/// Takes NaN as 0.
#[inline(always)]
fn within_unit(value: f32) -> f32 {
    let floored = if value > 0.0 { value } else { 0.0 };
    if floored < 1.0 { floored } else { 1.0 }
}

vectorised!(
    /// A channel that has clipped was at least as strong as the other two. Where two have, the colour is
    /// unknown, and fades to neutral, so that a blown sky is white and not pink.
    fn finish(roots: [&[f32]; 3], balance: [f32; 3], out: &mut [[u16; 3]]) {
        let (to_share, to_stored) = (balance.map(|gain| gain.sqrt().recip()), HEADROOM.sqrt().recip());
        let (more, less) =
            (|a: f32, b: f32| if a > b { a } else { b }, |a: f32, b: f32| if a < b { a } else { b });
        for (out, ((&red, &green), &blue)) in out.iter_mut().zip(roots[0].iter().zip(roots[1]).zip(roots[2]))
        {
            let shares = [red * to_share[0], green * to_share[1], blue * to_share[2]];
            let rebuilt = |own: f32, others: f32, share: f32| {
                own + within_unit((share - 0.955) / 0.03) * more(0.5 * others - own, 0.0)
            };
            let colour = [
                rebuilt(red, green + blue, shares[0]),
                rebuilt(green, red + blue, shares[1]),
                rebuilt(blue, red + green, shares[2]),
            ];
            let second = more(less(shares[0], shares[1]), less(more(shares[0], shares[1]), shares[2]));
            let (blown, lightest) =
                (within_unit((second - 0.88) / 0.1), more(more(colour[0], colour[1]), colour[2]));
            for c in 0..3 {
                out[c] = u16::from_unit((colour[c] + blown * blown * (lightest - colour[c])) * to_stored);
            }
        }
    }
);
