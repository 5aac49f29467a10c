//! A stage's kernels and tables on a device, ready to be run on any tile or band.

use std::sync::Arc;

use super::driver::{Argument, DeviceBuffer, Done, Driver};
use super::kernels::{self, PATCH_GROUP, SharedKernel};
use super::launch::{self, Launch, WorkItem};
use super::session::Session;
use crate::backend::contract::Fault;
use crate::base::geometry::Rect;
use crate::plan::{Pass, Stage};

pub(super) struct ReadyStage<'a> {
    session: Arc<Session>,
    pub stage: &'a Stage,
    work_buffers: Vec<usize>,
    passes: Vec<ReadyPass>,
    table_bytes: usize,
}

struct ReadyPass {
    kernel: SharedKernel,
    work_item: WorkItem,
    group: [usize; 2],
    table: Option<DeviceBuffer>,
    further_inputs: usize,
    arguments: Vec<Argument<'static>>,
}

/// Which buffer holds one of a stage's values.
pub(super) enum Holder {
    Input(usize),
    Work(usize),
    Output,
}

impl<'a> ReadyStage<'a> {
    pub fn new(session: Arc<Session>, stage: &'a Stage) -> Result<Self, Fault> {
        let mut ready =
            Self { session, stage, work_buffers: stage.work_buffers(), passes: Vec::new(), table_bytes: 0 };
        for pass in &stage.passes {
            let pass = ready.prepare(pass).map_err(|fault| ready.session.record_fault(fault))?;
            ready.passes.push(pass);
        }
        Ok(ready)
    }

    fn prepare(&mut self, pass: &Pass) -> Result<ReadyPass, Fault> {
        let Session { device, driver, kernels, pool, .. } = &*self.session;
        let Launch { shader, work_item, table, further_inputs, arguments } = Launch::of(pass);
        let kernel = kernels.get(driver, &device.handle, shader)?;
        let group = kernels::group(
            &kernel,
            device,
            if work_item == WorkItem::PatchPixel { PATCH_GROUP } else { [64, 4] },
        )?;
        let table = match bytemuck::cast_slice::<f32, u8>(&table) {
            [] => None,
            bytes => {
                pool.reserve(bytes.len())?;
                self.table_bytes += bytes.len();
                let mut buffer = driver.allocate(bytes.len())?;
                driver.write(&mut buffer, bytes)?;
                Some(buffer)
            }
        };
        Ok(ReadyPass { kernel, work_item, group, table, further_inputs, arguments })
    }

    /// Enqueues the passes. `rects` are as in [`Stage::rects`], though an input's may be larger, and
    /// `buffer_of` gives each buffer with its size.
    pub fn launch<'b>(
        &'b self,
        driver: &Driver,
        rects: &[Option<Rect>],
        buffer_of: impl Fn(Holder) -> (&'b DeviceBuffer, usize),
        mut after: Option<&Done>,
    ) -> Result<Vec<Done>, Fault> {
        let rect_of = |value: usize| rects[value].expect("a value that is used has a rectangle");
        let buffer = |value: usize| {
            let (buffer, size) = buffer_of(self.holder(value));
            // A kernel that ran past its buffer would damage the picture in silence.
            let bytes = rect_of(value).area() * self.stage.shape_of(value).layout.bytes();
            assert!(bytes <= size, "a planned buffer is too small");
            Argument::Buffer(buffer)
        };
        let mut launched = Vec::new();
        for ((value, pass), ready) in self.stage.numbered_passes().zip(&self.passes) {
            let Some(output) = rects[value] else { continue };
            let (operands, channels) = (pass.operands_for(output), pass.input.layout.channels());
            let mut arguments = vec![
                buffer(operands[0]),
                buffer(value),
                launch::rect(rect_of(operands[0])),
                launch::rect(output),
                launch::int(channels),
            ];
            arguments.extend(ready.table.as_ref().map(Argument::Buffer));
            for further in 1..=ready.further_inputs {
                arguments.extend(match operands.get(further) {
                    Some(&operand) => [buffer(operand), launch::rect(rect_of(operand))],
                    None => [arguments[0].clone(), launch::rect(Rect::default())],
                });
            }
            arguments.extend(ready.arguments.iter().cloned());
            let items = ready.work_item.covering(output, channels);
            // The queue keeps its order, so only the first kernel has to wait.
            launched.push(driver.launch(
                &mut ready.kernel.lock(),
                &arguments,
                items,
                ready.group,
                after.take(),
            )?);
        }
        Ok(launched)
    }

    fn holder(&self, value: usize) -> Holder {
        match value.checked_sub(self.stage.inputs.len()).map(|pass| self.work_buffers.get(pass)) {
            None => Holder::Input(value),
            Some(Some(&work)) => Holder::Work(work),
            Some(None) => Holder::Output,
        }
    }
}

impl Drop for ReadyStage<'_> {
    fn drop(&mut self) {
        self.session.pool.release(self.table_bytes);
    }
}
