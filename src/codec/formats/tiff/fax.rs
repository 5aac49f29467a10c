//! Fax compression, as rows of bits in which 1 is the code's black.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use hayro_ccitt::{CancelHandle, DecodeSettings, EncodingMode};

use super::scheme::Scheme;
use crate::base::error::{Result, contain_panic};
use crate::base::geometry::Size;
use crate::codec::errors::{cut_short, damaged};
use crate::raster::RowReader;

/// The rows in a message from the decoder.
const BATCH: usize = 64;

/// The decoder pushes rows and cannot be paused, so for a large block it gets a thread to wait on.
pub struct Fax {
    batches: Receiver<Result<Vec<u8>>>,
    batch: std::vec::IntoIter<u8>,
}

impl Fax {
    pub fn new(coded: Vec<u8>, scheme: Scheme, size: Size) -> Result<Self> {
        let is_large = size.area() > 32 << 20;
        let (sender, batches) = sync_channel(if is_large { 2 } else { size.height / BATCH + 2 });
        let run = move || {
            let mut rows =
                RowSender { sender, width: size.width, batch: Vec::new(), unwanted: Arc::default() };
            let outcome = contain_panic(|| decode(&coded, scheme, size, &mut rows));
            // A fault after the last row is never received.
            rows.send();
            rows.sender.send(outcome.and(Err(cut_short()))).ok();
        };
        if is_large {
            std::thread::Builder::new().name("fax".into()).spawn(run)?;
        } else {
            run();
        }
        Ok(Self { batches, batch: Vec::new().into_iter() })
    }
}

impl RowReader for Fax {
    fn read_rows(&mut self, mut out: &mut [u8]) -> Result<()> {
        while !out.is_empty() {
            if self.batch.len() == 0 {
                self.batch = self.batches.recv().map_err(|_| cut_short())??.into_iter();
            }
            let (now, rest) = out.split_at_mut(self.batch.len().min(out.len()));
            for (out, byte) in now.iter_mut().zip(&mut self.batch) {
                *out = byte;
            }
            out = rest;
        }
        Ok(())
    }
}

fn decode(coded: &[u8], scheme: Scheme, size: Size, rows: &mut RowSender) -> Result<()> {
    let unwanted = rows.unwanted.clone();
    let settings = DecodeSettings {
        columns: size.width as u32,
        rows: size.height as u32,
        end_of_block: true,
        end_of_line: false,
        rows_are_byte_aligned: scheme == Scheme::FaxRuns,
        encoding: match scheme {
            Scheme::Fax4 => EncodingMode::Group4,
            Scheme::Fax3 { two_dimensional: true } => EncodingMode::Group3_2D,
            _ => EncodingMode::Group3_1D,
        },
        // Group 3 is made for noisy lines: a garbled row is part of the fax as it was received.
        strict: !matches!(scheme, Scheme::Fax3 { .. }),
        cancel: Some(CancelHandle::new(move || unwanted.load(Relaxed))),
    };
    hayro_ccitt::decode(coded, rows, &settings).map_err(|error| damaged(format!("fax: {error}")))?;
    Ok(())
}

struct RowSender {
    sender: SyncSender<Result<Vec<u8>>>,
    width: usize,
    batch: Vec<u8>,
    unwanted: Arc<AtomicBool>,
}

impl RowSender {
    fn send(&mut self) {
        self.unwanted.store(self.sender.send(Ok(std::mem::take(&mut self.batch))).is_err(), Relaxed);
    }
}

impl hayro_ccitt::Decoder for RowSender {
    fn push_row(&mut self, changes: &[u32]) {
        let start = self.batch.len();
        let row_bytes = self.width.div_ceil(8);
        self.batch.resize(start + row_bytes, 0);
        for run in changes.chunks(2) {
            for x in run[0] as usize..run.get(1).map_or(self.width, |&end| self.width.min(end as usize)) {
                self.batch[start + x / 8] |= 0x80 >> (x % 8);
            }
        }
        if self.batch.len() >= BATCH * row_bytes {
            self.send();
        }
    }
}
