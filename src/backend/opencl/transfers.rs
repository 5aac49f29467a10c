//! Measures the bus, and the plain ways to invert a picture that streaming is compared with.

use std::time::Instant;

use serde::Serialize;

use super::driver::{Argument, DeviceBuffer, Done};
use super::kernels;
use super::launch::{self, Launch};
use super::pinned::Pinned;
use super::session::Session;
use crate::backend::contract::Fault;
use crate::base::geometry::Size;
use crate::graph::{Curve, Operation, PointOp};
use crate::plan::Pass;
use crate::raster::{Layout, Shape};

const WIDTH: usize = 8192;
const TILE_ROWS: usize = 170;
const RUNS: usize = 7;

/// Gigabytes of picture a second, each the best of several runs.
#[derive(Debug, Serialize)]
pub(crate) struct TransferRates {
    pub pageable_up: f64,
    pub pageable_down: f64,
    pub pinned_up: f64,
    pub pinned_down: f64,
    /// Each way, with both directions busy.
    pub pinned_both_ways: f64,
    /// Upload, kernel and download in turn, from and to ordinary memory.
    pub invert_serial_pageable: f64,
    pub invert_serial_pinned: f64,
    /// The same tiles with the three queues overlapping.
    pub invert_streamed_pinned: f64,
}

/// A tile that starts and ends in pinned memory.
struct Piece {
    outbound: Pinned,
    inbound: Pinned,
    input: DeviceBuffer,
    output: DeviceBuffer,
}

/// What is timed for each piece, given its share of ordinary memory.
type Move<'a> = dyn Fn(&mut Piece, &mut [u8]) -> Result<(), Fault> + 'a;

pub(super) fn measure(session: &Session, bytes: usize) -> Result<TransferRates, Fault> {
    let driver = &session.driver;
    let shape = Shape { size: Size::new(WIDTH, TILE_ROWS), layout: Layout::RGB8 };
    let length = shape.bytes();
    let piece = |_| {
        let (outbound, inbound) = (Pinned::new(driver, length)?, Pinned::new(driver, length)?);
        Ok(Piece { outbound, inbound, input: driver.allocate(length)?, output: driver.allocate(length)? })
    };
    let mut pieces: Vec<Piece> = (0..bytes.div_ceil(length)).map(piece).collect::<Result<_, Fault>>()?;
    let mut pageable = vec![1u8; pieces.len() * length];

    let operation = Operation::Point(vec![PointOp::Curve(Curve::line(-1.0, 1.0))]);
    let invert = Launch::of(&Pass { operation, operands: vec![0], input: shape, output: shape });
    let kernel = session.kernels.get(driver, &session.device.handle, invert.shader)?;
    let group = kernels::group(&kernel, session.device, [64, 2])?;
    let mut table = driver.allocate(4 * invert.table.len())?;
    driver.write(&mut table, bytemuck::cast_slice(&invert.table))?;
    let run_kernel = |piece: &Piece| -> Result<Done, Fault> {
        let (rect, buffer) = (launch::rect(shape.size.rect()), Argument::Buffer);
        let common =
            [buffer(&piece.input), buffer(&piece.output), rect.clone(), rect, launch::int(3), buffer(&table)];
        let arguments = [&common[..], &invert.arguments].concat();
        driver.launch(&mut kernel.lock(), &arguments, [WIDTH, TILE_ROWS], group, piece.outbound.transfer())
    };
    let up = |piece: &mut Piece| piece.outbound.upload(driver, &mut piece.input, 0..length);
    let down = |piece: &mut Piece| piece.inbound.download(driver, &piece.output, 0..length, None);
    let through = |piece: &mut Piece| {
        up(piece)?;
        let inverted = run_kernel(piece)?;
        piece.inbound.download(driver, &piece.output, 0..length, Some(&inverted))
    };

    let mut rate = |each: &Move| -> Result<f64, Fault> {
        let mut least = f64::MAX;
        for _ in 0..RUNS {
            let start = Instant::now();
            pieces
                .iter_mut()
                .zip(pageable.chunks_mut(length))
                .try_for_each(|(piece, memory)| each(piece, memory))?;
            pieces
                .iter_mut()
                .try_for_each(|piece| piece.outbound.bytes().and(piece.inbound.bytes()).map(drop))?;
            least = least.min(start.elapsed().as_secs_f64());
        }
        Ok(pageable.len() as f64 / least / 1e9)
    };
    Ok(TransferRates {
        pageable_up: rate(&|piece, memory| driver.write(&mut piece.input, memory))?,
        pageable_down: rate(&|piece, memory| driver.read(&piece.output, memory))?,
        pinned_up: rate(&|piece, _| up(piece))?,
        pinned_down: rate(&|piece, _| down(piece))?,
        pinned_both_ways: rate(&|piece, _| up(piece).and_then(|()| down(piece)))?,
        invert_serial_pageable: rate(&|piece, memory| {
            driver.write(&mut piece.input, memory)?;
            driver.wait(&run_kernel(piece)?)?;
            driver.read(&piece.output, memory)
        })?,
        invert_serial_pinned: rate(&|piece, _| {
            through(piece).and_then(|()| piece.inbound.bytes().map(drop))
        })?,
        invert_streamed_pinned: rate(&|piece, _| through(piece))?,
    })
}
