//! Measures a backend, memory to memory, on a picture the size of the sample.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use serde::Serialize;

use super::sample;
use crate::backend::Backend;
use crate::base::control::Control;
use crate::base::error::{Error, Hint, Kind, Result};
use crate::base::geometry::Size;
use crate::engine::Engine;
use crate::filters::{Analyst, Answer, Chain, FILTERS, Levels, Needs, PictureFile, Query, StandIn, Step};
use crate::job::{self, RetouchRoom};
use crate::raster::{Buffer, Layout, Pixels, RowsMut, Shape, Source, Store};
use crate::recipe::Recipe;
use crate::retouch::Retoucher;
use crate::system::Workspace;

/// Beside each filter's example: the cases that other programs are compared on, and the chains
/// that show what masks cost and what fusing saves.
const CASES: [&str; 14] = [
    "blur:20",
    "blur:200",
    "median:2",
    "median:7",
    "denoise:3.5",
    "rotate:90",
    "exposure:1 mask:gradient,from=0/0,to=100%/100%",
    "saturation:1.7 mask:gradient,from=0/0,to=100%/100%",
    "exposure:1 mask:gradient,from=0/0,to=0/40%",
    "sharpen:sigma=1.5,amount=1.5 mask:gradient,from=0/0,to=100%/100%",
    "sharpen:sigma=1.5,amount=1.5 mask:ellipse,centre=50%/50%,radius=10%",
    "exposure:0.5 white-balance:20 levels:0.05 curves brightness-contrast:0.1",
    "exposure:0.5 white-balance:20 levels:0.05 curves saturation:1.2",
    "exposure:0.5 white-balance:20 saturation:1.2 levels:0.05 curves",
];
/// A case is run again and again, within these limits, and its best time is taken.
const MOST_RUNS: usize = 9;
const PATIENCE_SECONDS: f64 = 1.0;

#[derive(Serialize)]
pub(crate) struct Timing {
    pub steps: String,
    pub milliseconds: f64,
    pub megapixels_a_second: f64,
    /// Of input.
    pub gigabytes_a_second: f64,
}

pub(crate) struct Bench {
    source: Arc<Pixels>,
    /// Kept from case to case, so that page faults are not timed.
    output: Buffer,
    workspace: Workspace,
}

/// Gives blank answers, as they change no step's speed, but retouches in earnest.
struct Unmeasured<'a> {
    source: &'a Arc<Pixels>,
    workspace: &'a Workspace,
}

impl Analyst for Unmeasured<'_> {
    fn answer(&self, step: usize, query: &Query, input: &Chain) -> Result<Answer> {
        StandIn.answer(step, query, input)
    }

    fn read(&self, file: &PictureFile) -> Result<Levels> {
        StandIn.read(file)
    }

    fn retoucher(&self, input: &Chain, _: Needs) -> Result<Option<Arc<Retoucher>>> {
        Ok(Some(RetouchRoom::new(64 << 20, self.workspace.clone()).retoucher(
            input,
            self.source.clone(),
            None,
        )))
    }
}

impl Bench {
    pub fn new(size: Size, workspace: &Workspace) -> Result<Self> {
        let shape = Shape { size, layout: Layout::RGB8 };
        if 3 * shape.bytes() > workspace.memory {
            return Err(Error::new(
                Kind::TooLarge,
                format!("a picture of {size} does not fit the memory budget"),
            )
            .with_hint(Hint::RaiseMemory));
        }
        let (store, mut source) = (Store::new(shape, workspace)?, Pixels::zeroed(shape));
        sample::paint(size, &store, workspace)?;
        store.read(size.rect(), &mut source.bytes)?;
        Ok(Self { source: Arc::new(source), output: Buffer::default(), workspace: workspace.clone() })
    }

    /// Each case is a list of steps. A filter that needs a file is left out.
    pub fn standard_cases() -> Vec<Vec<String>> {
        let examples = FILTERS
            .iter()
            .filter(|filter| Step::new(filter).check().is_ok())
            .map(|filter| vec![filter.example.into()]);
        examples.chain(CASES.map(|case| case.split(' ').map(String::from).collect())).collect()
    }

    pub fn time(
        &mut self,
        backend: &Arc<dyn Backend>,
        steps: &[String],
        control: &Arc<Control>,
    ) -> Result<Timing> {
        let shape = self.source.shape;
        let mut recipe = Recipe::default();
        for typed in steps {
            recipe.push_typed(typed, Path::new(""))?;
        }
        let workspace = Workspace { control: control.clone(), ..self.workspace.clone() };
        let engine = Engine::new(backend.clone());
        let mut run = || {
            // Lowered anew, so that no run finds the patches of the one before.
            let mut chain = Chain::plain(shape);
            job::lower(
                &mut chain,
                &recipe.steps,
                &Unmeasured { source: &self.source, workspace: &workspace },
            )?;
            let pipeline = chain.schedule(shape.layout.depth);
            let output =
                RowsMut::over(self.output.reuse(pipeline.output().bytes()), pipeline.output().size.rect());
            let start = Instant::now();
            engine
                .render_into(&pipeline, &*self.source, output, &workspace)
                .map(|()| start.elapsed().as_secs_f64())
        };
        let mut times = vec![run()?, run()?];
        while times.len() < MOST_RUNS && times[1..].iter().sum::<f64>() < PATIENCE_SECONDS {
            times.push(run()?);
        }
        if let Some(reason) = engine.tally().fallback {
            return Err(Error::new(Kind::Device, reason));
        }
        let seconds = times.into_iter().fold(f64::MAX, f64::min);
        Ok(Timing {
            steps: steps.join(" "),
            milliseconds: seconds * 1e3,
            megapixels_a_second: shape.size.area() as f64 / seconds / 1e6,
            gigabytes_a_second: shape.bytes() as f64 / seconds / 1e9,
        })
    }
}
