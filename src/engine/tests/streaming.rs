//! Bounded memory, and stopping.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use crate::backend::Choice;
use crate::base::error::{Error, Kind, Result};
use crate::base::geometry::{Rect, Size};
use crate::engine::Engine;
use crate::plan::{Access, Holding, Pipeline};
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
        if read > self.1 { Err(Error::new(Kind::Truncated, "cut short")) } else { Ok(()) }
    }
}

fn cramped() -> Engine {
    engine(capped(Choice::Cpu, 20_000), 4)
}

#[test]
fn reading_never_runs_far_ahead_of_writing_and_needs_no_scratch_file() {
    let source = noise(300, 20_000, Depth::U8, 1);
    let file = tempfile::NamedTempFile::new().unwrap();
    let workspace =
        Workspace { memory: 600_000, scratch: file.path().join("nowhere"), ..Workspace::default() };
    for steps in ["invert", "blur:3", "blur:30|sharpen|flip", "rotate:0.1", "sharpen:40", "resize:scale=0.02"]
    {
        let pipeline = lower(steps, &source);
        let read_for_a_byte = source.shape.bytes() as f64 / pipeline.output().bytes() as f64;
        let (read, written) = (Arc::new(AtomicUsize::new(0)), AtomicUsize::new(0));
        let sink = SinkFn(|_, band: &mut [u8]| {
            let before = (written.load(SeqCst) as f64 * read_for_a_byte) as usize;
            assert!(read.load(SeqCst).saturating_sub(before) <= 2 * workspace.memory, "{steps}");
            written.fetch_add(band.len(), SeqCst);
            Ok(())
        });
        let input = Input::Sequential(Box::new(Counting(read.clone(), usize::MAX)));
        cramped().stream(&pipeline, input, &sink, &workspace, 1.0).unwrap();
        assert_eq!(written.into_inner(), pipeline.output().bytes());
    }
}

#[test]
fn a_turn_or_a_halo_past_the_budget_goes_through_the_scratch_file() {
    let source = noise(900, 200, Depth::U8, 3);
    for steps in ["rotate:90", "rotate:5", "blur:9"] {
        let pipeline = lower(steps, &source);
        assert!(
            cramped()
                .plan(&pipeline, Access::Sequential, 100_000)
                .stages
                .iter()
                .any(|stage| stage.reads_store),
            "{steps}"
        );
        assert!(
            *stream(&cramped(), &pipeline, &source, 100_000).0.bytes == *apply(cpu(), steps, &source).bytes,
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
        let error = cramped().stream(&lower("blur:12", &source), input, &sink, &workspace, 1.0).unwrap_err();
        assert!(workspace.control.progress() < 1.0);
        error
    };
    assert_eq!(run(1_000_000, &|_| Ok(())).kind, Kind::Truncated);
    assert_eq!(run(usize::MAX, &|_| Err(Error::new(Kind::Io, "disk full"))).kind, Kind::Io);
    assert_eq!(run(usize::MAX, &|_| panic!("a codec's bug")).kind, Kind::Internal);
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
    let plans = cramped().plan(&pipeline, Access::Sequential, memory).stages;
    assert!(plans.iter().filter(|plan| plan.reads_store).count() >= 12);
    cramped()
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
    let (pipeline, workspace) =
        (Pipeline::copy(shape), Workspace { memory: 1 << 30, ..Workspace::default() });
    Engine::new(cpu()).stream(&pipeline, Input::Random(source.clone()), &sink, &workspace, 1.0).unwrap();
    assert_eq!((source.0.load(SeqCst), rows.into_inner()), (2, 64));
}

#[test]
fn a_row_of_blocks_past_the_budget_is_read_a_few_blocks_at_a_time() {
    let shape = Shape { size: Size::new(200_000, 100), layout: Layout::new(Depth::U8, 1) };
    let (source, pipeline, memory) = (Arc::new(Tiled(AtomicUsize::new(0))), Pipeline::copy(shape), 8 << 20);
    assert_eq!(cramped().plan(&pipeline, Access::Blocks { rows: 64 }, memory).source, Holding::Store);
    let sink = SinkFn(|top, band: &mut [u8]| {
        assert_eq!([band[0], band[199_999]], [top as u8, (199_999 + top) as u8]);
        Ok(())
    });
    let workspace = Workspace { memory, ..Workspace::default() };
    cramped().stream(&pipeline, Input::Random(source.clone()), &sink, &workspace, 1.0).unwrap();
    assert!((10..40).contains(&source.0.load(SeqCst)));
}
