//! Lays out point operations as the words that `point.cl` reads. They are data, not source, so a
//! moved slider compiles nothing.

use super::drawing_table::{self, integer};
use crate::graph::{Curve, Hues, PointOp, Tints};
use crate::raster::LEAST_WHOLE_ALPHA;

/// A code, and then eight words for each channel.
const RECORD_WORDS: usize = 25;

/// Declares the codes once, for both languages.
macro_rules! codes {
    ($($code:ident),+) => {
        #[derive(Clone, Copy)]
        enum Code { $($code),+ }

        const CODE_NAMES: &[&str] = &[$(stringify!($code)),+];
    };
}
codes!(
    Line,
    Clamp,
    Power,
    Log2,
    Exp2,
    Step,
    Table,
    Matrix,
    Cube,
    Hues,
    Tints,
    ToGrey,
    ToRgb,
    Premultiply,
    Unpremultiply,
    UnpremultiplyHoles,
    Flatten,
    Opaque,
    Mask,
    Blend
);

pub(super) fn definitions() -> String {
    let mut text = format!("#define RECORD_WORDS {RECORD_WORDS}\n");
    for (code, name) in CODE_NAMES.iter().enumerate() {
        text += &format!("#define OP_{} {code}\n", name.to_uppercase());
    }
    text
}

/// The records, and after them their tables.
pub(super) struct Program {
    pub words: Vec<f32>,
    pub records: usize,
}

pub(super) fn encode(ops: &[PointOp]) -> Program {
    let records = records_of(ops);
    let mut program = Program { words: vec![0.0; (records * RECORD_WORDS).max(1)], records: 0 };
    for op in ops {
        program.add(op);
    }
    program
}

fn records_of(ops: &[PointOp]) -> usize {
    let records = ops.iter().map(|op| match op {
        PointOp::Masked(masked) => records_of(&masked.ops) + 2,
        PointOp::Curve(Curve::Relight(_)) => 3,
        _ => 1,
    });
    records.sum()
}

impl Program {
    fn add(&mut self, op: &PointOp) {
        let end = integer(self.words.len());
        match op {
            PointOp::Curve(curve) => self.add_curve(curve),
            PointOp::Matrix(rows) => self.record(Code::Matrix, *rows),
            PointOp::Cube(cube) => {
                self.words.extend(cube.entries.as_flattened());
                self.record(Code::Cube, [[end, cube.side as f32, cube.is_trilinear.into()]; 3]);
            }
            PointOp::Hues(hues) => {
                self.words.extend(hues.0.as_flattened());
                self.record(Code::Hues, [[end, Hues::STEPS as f32]; 3]);
            }
            PointOp::Tints(tints) => {
                self.words.extend(tints.0.as_flattened());
                self.record(Code::Tints, [[end, Tints::STEPS as f32]; 3]);
            }
            PointOp::AddAlpha | PointOp::DropAlpha => self.record(Code::Opaque, [[]; 3]),
            PointOp::ToGrey(weights) => self.record(Code::ToGrey, [*weights; 3]),
            PointOp::ToRgb => self.record(Code::ToRgb, [[]; 3]),
            PointOp::Premultiply => self.record(Code::Premultiply, [[]; 3]),
            PointOp::Unpremultiply => self.record(Code::Unpremultiply, [[]; 3]),
            PointOp::UnpremultiplyHoles => self.record(Code::UnpremultiplyHoles, [[LEAST_WHOLE_ALPHA]; 3]),
            PointOp::Flatten => self.record(Code::Flatten, [[]; 3]),
            PointOp::Masked(masked) => {
                drawing_table::append(&masked.mask, &mut self.words);
                self.record(Code::Mask, [[end, integer(records_of(&masked.ops) + 1)]; 3]);
                for op in &masked.ops {
                    self.add(op);
                }
                self.record(Code::Blend, [[]; 3]);
            }
        }
    }

    fn add_curve(&mut self, curve: &Curve) {
        match curve {
            Curve::Line { scale, offset } => {
                self.record(Code::Line, [0, 1, 2].map(|c| [scale[c], offset[c]]))
            }
            Curve::Clamp { low, high } => self.record(Code::Clamp, [0, 1, 2].map(|c| [low[c], high[c]])),
            Curve::Power(powers) => {
                let words =
                    powers.map(|p| [p.knee, p.slope, p.toe, p.scale, p.offset, p.exponent, p.gain, p.lift]);
                self.record(Code::Power, words);
            }
            // A device waits for the bus, and not for two powers.
            Curve::Relight(channels) => {
                self.add_curve(&Curve::Power(channels.map(|channel| channel.decode)));
                self.record(Code::Line, channels.map(|channel| [channel.gain, 0.0]));
                self.add_curve(&Curve::Power(channels.map(|channel| channel.encode)));
            }
            Curve::Log2 => self.record(Code::Log2, [[]; 3]),
            Curve::Exp2 => self.record(Code::Exp2, [[]; 3]),
            Curve::Step(level) => self.record(Code::Step, [[*level]; 3]),
            Curve::Table(tables) => {
                let words = tables.each_ref().map(|table| {
                    let start = integer(self.words.len());
                    self.words.extend(&table.samples);
                    [start, (table.samples.len() - 1) as f32, table.beyond[0], table.beyond[1]]
                });
                self.record(Code::Table, words);
            }
        }
    }

    fn record<const WORDS: usize>(&mut self, code: Code, channels: [[f32; WORDS]; 3]) {
        let record = &mut self.words[self.records * RECORD_WORDS..];
        record[0] = integer(code as usize);
        for (channel, words) in channels.iter().enumerate() {
            record[1 + 8 * channel..][..WORDS].copy_from_slice(words);
        }
        self.records += 1;
    }
}
