//! Lays out point operations as the words that `point.cl` reads. They are data, not source, so a
//! moved slider compiles nothing.

use crate::graph::{Curve, PointOp};

/// A code, and then eight words for each channel.
const RECORD_WORDS: usize = 25;
const CODES: [&str; 14] = [
    "LINE",
    "CLAMP",
    "POWER",
    "LOG2",
    "EXP2",
    "STEP",
    "TABLE",
    "MATRIX",
    "CUBE",
    "GATHER",
    "SPREAD",
    "PREMULTIPLY",
    "UNPREMULTIPLY",
    "FLATTEN",
];

pub(super) fn definitions() -> String {
    let codes: String =
        CODES.iter().enumerate().map(|(code, name)| format!("#define OP_{name} {code}\n")).collect();
    format!("#define RECORD_WORDS {RECORD_WORDS}\n{codes}")
}

pub(super) fn encode(ops: &[PointOp]) -> Vec<f32> {
    let mut program = vec![0.0; (ops.len() * RECORD_WORDS).max(1)];
    for (index, op) in ops.iter().enumerate() {
        for channel in 0..3 {
            let (name, words) = record(op, channel, &mut program);
            let record = &mut program[index * RECORD_WORDS..];
            record[0] =
                integer(CODES.iter().position(|&known| known == name).expect("every operation has a code"));
            record[1 + 8 * channel..][..words.len()].copy_from_slice(&words);
        }
    }
    program
}

/// An operation's name and its words for one channel. A table goes on the end of `program`.
fn record(op: &PointOp, c: usize, program: &mut Vec<f32>) -> (&'static str, Vec<f32>) {
    let end = integer(program.len());
    match op {
        PointOp::Curve(Curve::Line { scale, offset }) => ("LINE", vec![scale[c], offset[c]]),
        PointOp::Curve(Curve::Clamp { low, high }) => ("CLAMP", vec![low[c], high[c]]),
        PointOp::Curve(Curve::Power(powers)) => {
            let p = powers[c];
            ("POWER", vec![p.knee, p.slope, p.toe, p.scale, p.offset, p.exponent, p.gain, p.lift])
        }
        PointOp::Curve(Curve::Log2) => ("LOG2", Vec::new()),
        PointOp::Curve(Curve::Exp2) => ("EXP2", Vec::new()),
        PointOp::Curve(Curve::Step(level)) => ("STEP", vec![*level]),
        PointOp::Curve(Curve::Table(tables)) => {
            let table = &tables[c];
            program.extend(&table.samples);
            ("TABLE", vec![end, (table.samples.len() - 1) as f32, table.beyond[0], table.beyond[1]])
        }
        PointOp::Matrix(rows) => ("MATRIX", rows[c].to_vec()),
        PointOp::Cube(cube) => {
            program.extend(if c == 0 { cube.entries.as_flattened() } else { &[] });
            ("CUBE", vec![end, cube.side as f32])
        }
        PointOp::ToGrey(weights) => ("GATHER", weights.to_vec()),
        PointOp::ToRgb => ("SPREAD", Vec::new()),
        PointOp::Premultiply => ("PREMULTIPLY", Vec::new()),
        PointOp::Unpremultiply => ("UNPREMULTIPLY", Vec::new()),
        PointOp::Flatten => ("FLATTEN", Vec::new()),
    }
}

fn integer(value: usize) -> f32 {
    f32::from_bits(value as u32)
}
