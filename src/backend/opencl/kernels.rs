//! The kernels, each built the first time that it is needed and kept for the session.

use std::collections::HashMap;
use std::sync::Arc;

use opencl3::device::Device;
use opencl3::kernel::Kernel;
use opencl3::program::Program;
use parking_lot::Mutex;

use super::device::DeviceInfo;
use super::driver::{Driver, Held};
use super::point_program;
use crate::backend::contract::Fault;

/// The largest work-group of the kernels that share a patch of local memory. The widest patch, the
/// bilateral filter's, then fits the 32 KiB that every device has.
pub(super) const PATCH_GROUP: [usize; 2] = [16, 8];

/// A kernel's name, and the source that holds it.
pub(super) type Shader = (&'static str, &'static str);

pub(super) type SharedKernel = Arc<Mutex<Held<Kernel>>>;

#[derive(Default)]
pub(super) struct Kernels(Mutex<Built>);

#[derive(Default)]
struct Built {
    /// By name, and by source.
    kernels: HashMap<&'static str, SharedKernel>,
    programs: HashMap<&'static str, Held<Program>>,
}

impl Kernels {
    pub fn get(
        &self,
        driver: &Driver,
        device: &Device,
        (name, source): Shader,
    ) -> Result<SharedKernel, Fault> {
        let mut built = self.0.lock();
        if let Some(kernel) = built.kernels.get(name) {
            return Ok(kernel.clone());
        }
        if !built.programs.contains_key(source) {
            built.programs.insert(source, build(driver, device, (name, source))?);
        }
        let kernel = Arc::new(Mutex::new(Held::from(Kernel::create(&built.programs[source], name)?)));
        built.kernels.insert(name, kernel.clone());
        Ok(kernel)
    }
}

fn build(driver: &Driver, device: &Device, (name, source): Shader) -> Result<Held<Program>, Fault> {
    let text =
        format!("{}{}{source}", point_program::definitions(), include_str!("../../../shaders/common.cl"));
    let mut program = Held::from(Program::create_from_source(&driver.context, &text)?);
    if let Err(error) = program.build(&[device.id()], "-w") {
        let log = program.get_build_log(device.id()).unwrap_or_default();
        let first = log.lines().find(|line| line.contains("error")).unwrap_or_default();
        return Err(Fault::Lost(format!("its driver cannot build the {name} kernel: {error} {first}")));
    }
    Ok(program)
}

/// As much of the `wanted` work-group as the device can run this kernel in.
pub(super) fn group(
    kernel: &SharedKernel,
    device: &DeviceInfo,
    wanted: [usize; 2],
) -> Result<[usize; 2], Fault> {
    let items = kernel.lock().get_work_group_size(device.handle.id())?;
    Ok(fitted(wanted, device.largest_group, items))
}

fn fitted(wanted: [usize; 2], sides: [usize; 2], items: usize) -> [usize; 2] {
    let width = wanted[0].min(sides[0]).min(items).max(1);
    [width, wanted[1].min(sides[1]).min(items / width).max(1)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_group_keeps_within_each_side_and_the_total() {
        assert_eq!(fitted(PATCH_GROUP, [1024, 1024], 256), PATCH_GROUP);
        assert_eq!(fitted(PATCH_GROUP, [1024, 1024], 64), [16, 4]);
        assert_eq!(fitted([64, 4], [1024, 1], 1024), [64, 1]);
        assert_eq!(fitted([64, 4], [1024, 1], 1), [1, 1]);
    }
}
