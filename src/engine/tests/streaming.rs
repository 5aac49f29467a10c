//! Bounded memory, and stopping.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use crate::backend::Choice;
use crate::base::error::{Error, Kind, Result};
use crate::base::geometry::{Rect, Size};
use crate::engine::Engine;
use crate::graph::{Pipeline, Stage};
use crate::raster::{Depth, Input, Layout, RowReader, Shape, Sink, Source};
use crate::system::Workspace;
use crate::testing::steps::*;

struct SinkFn<F>(F);

impl<F: Fn(usize, &mut [u8]) -> Result<()> + Sync> Sink for SinkFn<F> {
    fn write(&self, top: usize, band: &mut [u8]) -> Result<()> {
        self.0(top, band)
    }
}

/// Counts the bytes that it gives, and fails past a number of them.
struct Counting(Arc<AtomicUsize>, usize);

impl RowReader for Counting {
    fn read_rows(&mut self, out: &mut [u8]) -> Result<()> {
        let read = self.0.fetch_add(out.len(), SeqCst) + out.len();
        if read > self.1 { Err(Error::failed("cut short")) } else { Ok(()) }
    }
}

fn engine() -> Engine {
    Engine { threads: 4, ..Engine::new(capped(Choice::Cpu, 20_000)) }
}

#[test]
fn reading_never_runs_far_ahead_of_writing_and_needs_no_scratch_file() {
    let source = noise(300, 20_000, Depth::U8, 1);
    let file = tempfile::NamedTempFile::new().unwrap();
    let workspace =
        Workspace { memory: 600_000, scratch: file.path().join("nowhere"), ..Workspace::default() };
    for steps in ["invert", "blur:3", "blur:30|sharpen|flip"] {
        let (read, written) = (Arc::new(AtomicUsize::new(0)), AtomicUsize::new(0));
        let sink = SinkFn(|_, band: &mut [u8]| {
            let before = written.load(SeqCst);
            assert!(read.load(SeqCst) - before <= 2 * workspace.memory, "{steps}");
            written.fetch_add(band.len(), SeqCst);
            Ok(())
        });
        let input = Input::Sequential(Box::new(Counting(read.clone(), usize::MAX)));
        engine().stream(&lower(steps, &source), input, &sink, &workspace, 1.0).unwrap();
        assert_eq!(written.into_inner(), source.shape.bytes());
    }
}

#[test]
fn a_turn_or_a_halo_past_the_budget_goes_through_the_scratch_file() {
    let source = noise(900, 200, Depth::U8, 3);
    for steps in ["rotate:90", "rotate:5", "blur:9"] {
        let pipeline = lower(steps, &source);
        assert!(
            engine().plan(&pipeline, None, 100_000).iter().any(|plan| plan.bands.slab_rows.is_none()),
            "{steps}"
        );
        assert!(
            *stream(&engine(), &pipeline, &source, 100_000).0.bytes == *apply(cpu(), steps, &source).bytes,
            "{steps}"
        );
    }
}

#[test]
fn a_failure_a_panic_or_a_cancel_stops_every_lane_and_is_reported() {
    let source = noise(300, 9000, Depth::U8, 1);
    let run = |readable: usize, halfway: &(dyn Fn(&Workspace) -> Result<()> + Sync)| {
        let workspace = Workspace::default();
        let sink = SinkFn(|top, _: &mut [u8]| if top > 3000 { halfway(&workspace) } else { Ok(()) });
        let input = Input::Sequential(Box::new(Counting(Arc::default(), readable)));
        let error = engine().stream(&lower("blur:12", &source), input, &sink, &workspace, 1.0).unwrap_err();
        assert!(workspace.control.progress() < 1.0);
        error
    };
    assert_eq!(run(1_000_000, &|_| Ok(())).cause, "cut short");
    assert_eq!(run(usize::MAX, &|_| Err(Error::failed("disk full"))).cause, "disk full");
    assert!(run(usize::MAX, &|_| panic!("a codec's bug")).cause.contains("a codec's bug"));
    let cancel = |workspace: &Workspace| {
        workspace.control.cancel();
        Ok(())
    };
    assert_eq!(run(usize::MAX, &cancel).kind, Kind::Cancelled);
}

#[test]
fn a_long_chain_holds_two_stores_at_a_time() {
    let source = noise(200, 200, Depth::F32, 1);
    let pipeline = lower(&["flip:vertical|blur:12"; 12].join("|"), &source);
    let file = tempfile::NamedTempFile::new().unwrap();
    // Enough for two stores in memory, and nowhere for more to go.
    let memory = 5 * source.shape.bytes();
    let workspace = Workspace { memory, scratch: file.path().join("nowhere"), ..Workspace::default() };
    let plans = engine().plan(&pipeline, None, memory);
    assert!(plans.iter().filter(|plan| plan.bands.slab_rows.is_none()).count() >= 12);
    engine()
        .stream(&pipeline, Input::Random(source), &SinkFn(|_, _: &mut [u8]| Ok(())), &workspace, 1.0)
        .unwrap();
}

/// A file of grey tiles, whose rows start and end with their own coordinates. It counts its reads.
struct Tiled(AtomicUsize);

impl Source for Tiled {
    fn block_size(&self) -> Size {
        Size::new(64, 64)
    }

    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        self.0.fetch_add(1, SeqCst);
        for (y, row) in rect.rows().zip(out.chunks_mut(rect.width)) {
            (row[0], row[rect.width - 1]) = ((rect.x + y) as u8, (rect.right() - 1 + y) as u8);
        }
        Ok(())
    }
}

#[test]
fn a_very_wide_band_is_read_and_written_in_parts() {
    const WIDTH: usize = 1_100_003;
    let shape = Shape { size: Size::new(WIDTH, 64), layout: Layout::new(Depth::U8, 1) };
    let (source, rows) = (Arc::new(Tiled(AtomicUsize::new(0))), AtomicUsize::new(0));
    let sink = SinkFn(|top, band: &mut [u8]| {
        assert!(band.len() <= 16 * WIDTH);
        for (y, row) in (top..).zip(band.chunks(WIDTH)) {
            for x in [0, (1 << 20) - 1, 1 << 20, WIDTH - 1] {
                assert_eq!(row[x], (x + y) as u8);
            }
            rows.fetch_add(1, SeqCst);
        }
        Ok(())
    });
    let (pipeline, workspace) = (
        Pipeline { stages: vec![Stage::copy(shape)] },
        Workspace { memory: 1 << 30, ..Workspace::default() },
    );
    Engine::new(cpu()).stream(&pipeline, Input::Random(source.clone()), &sink, &workspace, 1.0).unwrap();
    assert_eq!((source.0.load(SeqCst), rows.into_inner()), (2, 64));
}
