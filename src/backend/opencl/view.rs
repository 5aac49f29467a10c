//! Pictures that stay on the device from one frame of the preview to the next, and whole pipelines run on them.

use std::ops::Range;
use std::sync::Arc;

use super::driver::{Argument, DeviceBuffer, Done, Driver};
use super::kernels::{self, Shader};
use super::launch::{int, value};
use super::passes::{Holder, ReadyStage};
use super::session::Session;
use crate::backend::contract::Fault;
use crate::backend::tint::Tint;
use crate::base::error::{Error, Kind, Result};
use crate::base::geometry::Rect;
use crate::plan::{Limits, Origin, Pipeline, StageInput};
use crate::raster::{Layout, Pixels, Shape};

const SCREEN: Shader = ("screen", include_str!("../../../shaders/screen.cl"));
/// The kept pictures may take this part of the device's budget, and the work buffers as much again. Both fit
/// in what the bands of an export leave.
const MEMORY_PARTS: usize = 10;
/// The most for each, where the device has memory of its own and where it has the host's.
const MOST_MEMORY: [usize; 2] = [768 << 20, 96 << 20];

/// A buffer that counts against the device's budget.
struct Counted {
    buffer: DeviceBuffer,
    bytes: usize,
    session: Arc<Session>,
}

impl Counted {
    fn new(session: &Arc<Session>, bytes: usize) -> Result<Self, Fault> {
        session.pool.reserve(bytes)?;
        let buffer = session.driver.allocate(bytes).inspect_err(|_| session.pool.release(bytes))?;
        Ok(Self { buffer, bytes, session: session.clone() })
    }

    fn sized(&self) -> (&DeviceBuffer, usize) {
        (&self.buffer, self.bytes)
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.session.pool.release(self.bytes);
    }
}

/// Part of a picture, on the device of the [`View`] that made it.
pub(crate) struct DevicePicture {
    memory: Counted,
    pub rect: Rect,
    layout: Layout,
}

impl DevicePicture {
    pub fn bytes(&self) -> usize {
        self.memory.bytes
    }
}

/// Some of a picture's tiles on their way to the screen.
pub(crate) struct ScreenTiles {
    pub side: usize,
    /// They are numbered in reading order.
    pub numbers: Range<usize>,
    pub tint: Tint,
}

/// After an error, which is of `Kind::Device`, it and its pictures are of no more use.
pub(crate) struct View {
    session: Arc<Session>,
    driver: Arc<Driver>,
    limits: Limits,
    /// The outputs of all stages but the last, and then the buffers between passes.
    work: Vec<Counted>,
    /// For the next output.
    spare: Option<Counted>,
}

impl View {
    pub(super) fn new(session: Arc<Session>, limits: Limits) -> Result<Self, Fault> {
        let driver = session.driver.with_own_queue()?;
        if session.sharing.is_some() {
            session.kernels.get(&driver, &session.device.handle, SCREEN)?;
        }
        Ok(Self { session, driver, limits, work: Vec::new(), spare: None })
    }

    /// Whether it can write to OpenGL's buffers.
    pub fn reaches_the_screen(&self) -> bool {
        self.session.sharing.is_some()
    }

    /// What the pictures that the caller keeps may take together.
    pub fn memory(&self) -> usize {
        let most = MOST_MEMORY[usize::from(self.session.device.integrated)];
        (self.limits.device_memory / MEMORY_PARTS).min(most).min(self.limits.max_alloc)
    }

    /// What [`Self::render`] must be given: the source and side pictures, each time that a stage reads one.
    pub fn inputs(pipeline: &Pipeline, rect: Rect) -> Vec<(&StageInput, Rect)> {
        let (regions, mut inputs) = (pipeline.regions(rect), Vec::new());
        for (stage, &region) in pipeline.stages.iter().zip(&regions.stages) {
            for (input, needed) in stage.inputs.iter().zip(stage.needs(region)) {
                match input.origin {
                    Origin::Source => inputs.push((input, regions.source)),
                    Origin::Side(_) => inputs.push((input, needed)),
                    Origin::Stage(_) => {}
                }
            }
        }
        inputs
    }

    /// Whether the device's limits allow all of `rect` at once. Patches are laid on by the host.
    pub fn fits(&self, pipeline: &Pipeline, rect: Rect) -> bool {
        let mut stages = pipeline.stages.iter().zip(pipeline.regions(rect).stages);
        let output = rect.area() * pipeline.output().layout.bytes();
        stages.all(|(stage, region)| {
            stage.paste().is_none()
                && stage.pass_costs(region.size()).all(|cost| cost <= self.limits.kernel_cost)
                && stage.table_bytes().all(|bytes| bytes <= self.limits.max_alloc)
        }) && pipeline.cost_of(rect) <= self.limits.queue_cost
            && output + work_sizes(pipeline, rect).iter().sum::<usize>() <= self.memory()
    }

    /// `pixels` are those of `rect`.
    pub fn upload(&self, pixels: &Pixels, rect: Rect) -> Result<DevicePicture> {
        let upload = || {
            let mut memory = Counted::new(&self.session, pixels.bytes.len())?;
            self.driver.write(&mut memory.buffer, &pixels.bytes)?;
            Ok(DevicePicture { memory, rect, layout: pixels.shape.layout })
        };
        upload().map_err(|fault| self.failure(fault))
    }

    /// Makes `rect`, which [`Self::fits`], from pictures that cover its [`Self::inputs`].
    pub fn render(
        &mut self,
        pipeline: &Pipeline,
        rect: Rect,
        inputs: &[Arc<DevicePicture>],
    ) -> Result<DevicePicture> {
        self.run(pipeline, rect, inputs).map_err(|fault| self.failure(fault))
    }

    /// Keeps an output's buffer for the next, since allocating takes longer than most kernels do.
    pub fn recycle(&mut self, picture: DevicePicture) {
        self.spare = Some(picture.memory);
    }

    pub fn download(&self, picture: &DevicePicture) -> Result<Pixels> {
        let mut pixels = Pixels::zeroed(Shape { size: picture.rect.size(), layout: picture.layout });
        self.driver.read(&picture.memory.buffer, &mut pixels.bytes).map_err(|fault| self.failure(fault))?;
        Ok(pixels)
    }

    /// Writes tiles of an 8-bit picture to the OpenGL buffer of this name, as `screen.cl` lays them out. False if
    /// that failed, which says nothing against the device's other work.
    pub fn show(&self, picture: &DevicePicture, tiles: &ScreenTiles, buffer: u32) -> bool {
        let fill = |buffer: &DeviceBuffer| self.tint(picture, tiles, buffer);
        self.session
            .sharing
            .as_ref()
            .is_some_and(|sharing| sharing.write_to(&self.driver, buffer, fill).is_ok())
    }

    fn tint(
        &self,
        picture: &DevicePicture,
        tiles: &ScreenTiles,
        output: &DeviceBuffer,
    ) -> Result<Done, Fault> {
        let ScreenTiles { side, ref numbers, tint } = *tiles;
        if numbers.len() * side * side * 4 > opencl3::memory::ClMem::size(&**output)? {
            return Err(Fault::OutOfMemory);
        }
        let kernel = self.session.kernels.get(&self.driver, &self.session.device.handle, SCREEN)?;
        let group = kernels::group(&kernel, self.session.device, [64, 4])?;
        let (tint, [colour, other]) = tint.for_a_device();
        let arguments = [
            Argument::Buffer(&picture.memory.buffer),
            Argument::Buffer(output),
            value([picture.rect.width as i32, picture.rect.height as i32]),
            int(picture.layout.channels()),
            int(side),
            int(numbers.start),
            int(numbers.len()),
            int(tint),
            value(colour),
            value(other),
        ];
        self.driver.launch(&mut kernel.lock(), &arguments, [side, side * numbers.len()], group, None)
    }

    fn run(
        &mut self,
        pipeline: &Pipeline,
        rect: Rect,
        inputs: &[Arc<DevicePicture>],
    ) -> Result<DevicePicture, Fault> {
        let (regions, layout) = (pipeline.regions(rect).stages, pipeline.output().layout);
        let output = self.make_room(&work_sizes(pipeline, rect), rect.area() * layout.bytes())?;
        let (made, between) = self.work.split_at(pipeline.stages.len() - 1);
        let stages = pipeline.stages.iter().map(|stage| ReadyStage::new(self.session.clone(), stage));
        let stages = stages.collect::<Result<Vec<_>, _>>()?;
        let (mut given, mut kernels) = (inputs.iter(), Vec::new());
        for (index, ready) in stages.iter().enumerate() {
            let (mut rects, mut buffers) = (ready.stage.rects(regions[index]), Vec::new());
            for (input, rect) in ready.stage.inputs.iter().zip(&mut rects) {
                if let Origin::Stage(earlier) = input.origin {
                    *rect = Some(regions[earlier]);
                    buffers.push(&made[earlier]);
                } else {
                    let picture = given.next().expect("there is a picture for each input");
                    *rect = Some(picture.rect);
                    buffers.push(&picture.memory);
                }
            }
            let buffer_of = |holder| match holder {
                Holder::Input(input) => buffers[input].sized(),
                Holder::Work(work) => between[work].sized(),
                Holder::Output => made.get(index).unwrap_or(&output).sized(),
            };
            kernels.extend(ready.launch(&self.driver, &rects, buffer_of, None)?);
        }
        // The last is waited for first, after which the others only have their outcome to give.
        for done in kernels.iter().rev() {
            self.driver.wait(done)?;
        }
        Ok(DevicePicture { memory: output, rect, layout })
    }

    /// Makes the work buffers at least this large, and returns one for the output.
    fn make_room(&mut self, sizes: &[usize], output: usize) -> Result<Counted, Fault> {
        let spare = self.spare.take().filter(|spare| spare.bytes >= output);
        let size_of = |index: usize| {
            sizes.get(index).copied().unwrap_or(0).max(self.work.get(index).map_or(0, |work| work.bytes))
        };
        let grown: usize = (0..sizes.len().max(self.work.len())).map(size_of).sum();
        if grown + output > self.memory() {
            self.work.clear();
        }
        for (index, &bytes) in sizes.iter().enumerate() {
            if self.work.get(index).is_some_and(|work| work.bytes < bytes) {
                self.work.remove(index);
            } else if index < self.work.len() {
                continue;
            }
            self.work.insert(index, Counted::new(&self.session, bytes)?);
        }
        spare.map_or_else(|| Counted::new(&self.session, output), Ok)
    }

    fn failure(&self, fault: Fault) -> Error {
        Error::new(Kind::Device, self.session.record_fault(fault).describe(&self.session.device.name))
    }
}

/// In the order of [`View::work`].
fn work_sizes(pipeline: &Pipeline, rect: Rect) -> Vec<usize> {
    let (mut outputs, mut between) = (Vec::new(), Vec::new());
    for (stage, region) in pipeline.stages.iter().zip(pipeline.regions(rect).stages) {
        let rects = stage.needs_of_values(region);
        for ((value, pass), buffer) in stage.numbered_passes().zip(stage.work_buffers()) {
            between.resize(between.len().max(buffer + 1), 0);
            between[buffer] = between[buffer].max(rects[value].area() * pass.output.layout.bytes());
        }
        outputs.push(region.area() * stage.output().layout.bytes());
    }
    outputs.pop();
    [outputs, between].concat()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::Backends;
    use crate::base::geometry::Size;
    use crate::raster::Depth;
    use crate::testing::steps::picture;

    #[test]
    fn every_kernel_runs_on_a_tiny_picture_for_the_screen() {
        let (view, size, side) = (Backends::default().best_device().view().unwrap(), Size::new(13, 11), 5);
        let mut random = fastrand::Rng::with_seed(3);
        let kinds = (1..=4).flat_map(|channels| [(channels, Tint::None), (channels, Tint::Clipping)]);
        for (channels, tint) in kinds.chain([(1, Tint::Mask), (1, Tint::Marks)]) {
            let pixels = picture(size, Layout::new(Depth::U8, channels), |_, _, _| 1.4 * random.f64() - 0.2);
            let (on_device, numbers) = (view.upload(&pixels, size.rect()).unwrap(), 2..9);
            let mut shown = vec![0u32; numbers.len() * side * side];
            let buffer = view.driver.allocate(4 * shown.len()).unwrap();
            view.tint(&on_device, &ScreenTiles { side, numbers, tint }, &buffer).unwrap();
            view.driver.read(&buffer, bytemuck::cast_slice_mut(&mut shown)).unwrap();
            for (tile, shown) in
                size.rect().tiles(Size::new(side, side)).skip(2).zip(shown.chunks(side * side))
            {
                for (row, shown) in pixels.rows(tile).zip(shown.chunks(tile.width)) {
                    let mut expected = vec![0; tile.width];
                    tint.apply(row, channels, &mut expected);
                    assert_eq!(shown, expected, "{channels} channels, {tint:?}");
                }
            }
        }
    }
}
