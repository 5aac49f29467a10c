//! The kernels, each built the first time that it is needed and kept for the session.

use std::collections::HashMap;
use std::sync::Arc;

use opencl3::device::Device;
use opencl3::kernel::Kernel;
use opencl3::program::Program;
use parking_lot::Mutex;

use super::driver::{Driver, Held};
use super::point_program;
use crate::backend::contract::Fault;

/// The work-group of the kernels that share a patch of local memory. The widest patch, the
/// bilateral filter's, then fits the 32 KiB that every device has.
pub(super) const PATCH_GROUP: [usize; 2] = [16, 8];

/// A kernel's name, and the source that holds it.
pub(super) type Shader = (&'static str, &'static str);

pub(super) type SharedKernel = Arc<Mutex<Held<Kernel>>>;

#[derive(Default)]
pub(super) struct Kernels(Mutex<HashMap<&'static str, SharedKernel>>);

impl Kernels {
    pub fn get(
        &self,
        driver: &Driver,
        device: &Device,
        (name, source): Shader,
    ) -> Result<SharedKernel, Fault> {
        let mut built = self.0.lock();
        if let Some(kernel) = built.get(name) {
            return Ok(kernel.clone());
        }
        let [width, height] = PATCH_GROUP;
        let text = format!(
            "#define GROUP_WIDTH {width}\n#define GROUP_HEIGHT {height}\n{}{}{source}",
            point_program::definitions(),
            include_str!("../../../shaders/common.cl"),
        );
        let mut program = Held::from(Program::create_from_source(&driver.context, &text)?);
        if let Err(error) = program.build(&[device.id()], "-w") {
            let log = program.get_build_log(device.id()).unwrap_or_default();
            let first = log.lines().find(|line| line.contains("error")).unwrap_or_default();
            return Err(Fault::Lost(format!("its driver cannot build the {name} kernel: {error} {first}")));
        }
        let kernel = Arc::new(Mutex::new(Held::from(Kernel::create(&program, name)?)));
        built.insert(name, kernel.clone());
        Ok(kernel)
    }
}
