//! Compresses pixels as baseline JPEG with the standard Huffman tables, so that restart intervals can be joined.

mod colour;

mod fdct;

mod entropy;

pub use entropy::append_stuffed;
use entropy::{BitWriter, Codes};

use super::segment::{Segment, marker};
use super::tables::{self, BATCH_BLOCKS, Huffman, ZIGZAG};
use crate::base::geometry::Size;
use crate::codec::options::{Chroma, WriteOptions};
use crate::raster::Layout;
use crate::raster::coded::{Coding, Cutting, PlaneCoding};

pub(super) const MAX_SIDE: usize = 65_500;

/// The tables for luma or for chroma.
struct ComponentTables {
    quantiser: [u16; 64],
    factors: [f32; 64],
    codes: [Codes; 2],
}

pub struct Compressor {
    colours: usize,
    /// The luma blocks along each side of an MCU.
    sampling: usize,
    tables: Vec<ComponentTables>,
}

impl Compressor {
    /// Four colours are inks, which are stored inverted as Adobe's programs do, and all with the tables for luma.
    pub fn new(layout: Layout, options: &WriteOptions) -> Self {
        let component = |number| {
            let quantiser = tables::quantiser(number, options.quality_or_default());
            ComponentTables {
                quantiser,
                factors: fdct::factors(&quantiser),
                codes: Huffman::standard(number).map(Codes::new),
            }
        };
        let halved = layout.colours == 3 && options.chroma_or_default() == Chroma::Halved;
        Self {
            colours: layout.colours,
            sampling: 1 + usize::from(halved),
            tables: (0..1 + usize::from(layout.colours == 3)).map(component).collect(),
        }
    }

    pub fn mcu_side(&self) -> usize {
        8 * self.sampling
    }

    /// What a device needs to give the same data for pieces of this size, in a single level.
    pub fn cutting(&self, piece: Size) -> Cutting {
        let plane = |plane: usize| PlaneCoding {
            factors: self.tables[plane.min(1)].factors,
            codes: Huffman::standard(plane).map(|table| table.codes().collect()),
        };
        let (planes, sampling) =
            ((0..self.colours).map(plane).collect(), Size::new(self.sampling, self.sampling));
        let coding = Coding { planes, sampling, is_ycbcr: self.colours == 3 };
        Cutting { coding, piece, overlap: 0, is_padded: false, levels: 1 }
    }

    /// Appends the quantisers and the Huffman tables.
    pub fn write_tables(&self, out: &mut Vec<u8>) {
        for (number, component) in (0..).zip(&self.tables) {
            let mut coded = [0; 64];
            for (&place, value) in ZIGZAG.iter().zip(component.quantiser) {
                coded[place] = value as u8;
            }
            Segment::new(marker::DQT, &[&[number], &coded]).write(out);
            for (class, table) in [0, 0x10].into_iter().zip(Huffman::standard(number.into())) {
                Segment::new(marker::DHT, &[&[class | number], table.counts, table.symbols]).write(out);
            }
        }
    }

    /// Appends the headers of the frame and its scan, with a restart interval if one is given.
    pub fn write_headers(&self, size: Size, interval: Option<u16>, out: &mut Vec<u8>) {
        let count = [self.colours as u8];
        let sides = [size.height, size.width].map(|side| (side as u16).to_be_bytes());
        let other = self.tables.len() as u8 - 1;
        let components = [1, 0x11 * self.sampling as u8, 0, 2, 0x11, other, 3, 0x11, other, 4, 0x11, 0];
        Segment::new(
            marker::BASELINE,
            &[&[8], sides.as_flattened(), &count, &components[..3 * self.colours]],
        )
        .write(out);
        if let Some(interval) = interval {
            Segment::new(marker::DRI, &[&interval.to_be_bytes()]).write(out);
        }
        Segment::new(
            marker::SOS,
            &[&count, &[1, 0, 2, 0x11 * other, 3, 0x11 * other, 4, 0][..2 * self.colours], &[0, 63, 0]],
        )
        .write(out);
    }

    /// Appends the headers, the coded data and the end of a picture.
    pub fn write_picture(&self, size: Size, pixels: &[u8], out: &mut Vec<u8>) {
        self.write_headers(size, None, out);
        self.write_data(size, pixels, out);
        out.extend([0xff, marker::EOI]);
    }

    /// The same for a picture that a device has coded.
    pub fn write_coded_picture(&self, size: Size, data: &[u8], out: &mut Vec<u8>) {
        self.write_headers(size, None, out);
        append_stuffed(data, out);
        out.extend([0xff, marker::EOI]);
    }

    /// Appends the coded data of a picture, or of one restart interval.
    pub fn write_data(&self, size: Size, pixels: &[u8], out: &mut Vec<u8>) {
        let side = self.mcu_side();
        let sampling = self.sampling;
        let colours = self.colours;
        let luma_batches = sampling * sampling;
        let mut batches = vec![fdct::QuantisedBatch::EMPTY; luma_batches + colours - 1];
        let mut planes = colour::McuSamples::new();
        let mut output = BitWriter::new(out);
        let mut levels = [0; 4];
        let mut between = fdct::ForwardScratch::default();
        for top in (0..size.height).step_by(side) {
            for left in (0..size.width).step_by(side * BATCH_BLOCKS) {
                let width = (size.width - left).min(side * BATCH_BLOCKS);
                for y in 0..side {
                    let start = (top + y).min(size.height - 1) * size.width + left;
                    planes.set_row(y, &pixels[start * colours..][..width * colours], colours);
                }
                if sampling == 2 {
                    planes.halve_chroma();
                }
                for (index, batch) in batches.iter_mut().enumerate() {
                    let plane = (index + 1).saturating_sub(luma_batches);
                    let (x, y) = if plane == 0 { (index % sampling, index / sampling) } else { (0, 0) };
                    fdct::forward(
                        planes.blocks(plane, x, y),
                        &self.tables[plane.min(self.tables.len() - 1)].factors,
                        &mut between,
                        batch,
                    );
                }
                let codes = [0, self.tables.len() - 1].map(|component| &self.tables[component].codes);
                entropy::encode(&mut output, &batches, sampling, width.div_ceil(side), codes, &mut levels);
            }
        }
        output.finish();
    }
}
