//! Which device the preview and the exports get, as the setting changes and drivers load.

use std::path::Path;
use std::sync::Arc;

use egui::Context;

use super::display_gpu::drives_display;
use crate::backend::{self, Backends, Choice, DeviceInfo, DeviceKind};
use crate::base::control::Control;
use crate::job::Resources;
use crate::preview::Device;
use crate::system::{GlContext, Workspace};
use crate::ui::kit::Task;

/// How the settings name the built-in path.
pub(crate) const CPU: &str = "cpu";

/// With the preview's own share, this keeps the window under a gibibyte.
const EXPORT_MEMORY: usize = 256 << 20;

/// What draws the window.
pub(crate) struct Display {
    /// OpenGL's name for it.
    pub renderer: String,
    pub context: Option<Arc<GlContext>>,
}

pub(crate) struct Devices {
    /// This is empty until OpenCL has answered.
    all: &'static [DeviceInfo],
    display: Option<Display>,
    /// Everything that the window runs shares these, so that each device is opened once.
    backends: Arc<Backends>,
    /// The device of exports and batches.
    choice: Choice,
    preview: Arc<Device>,
    discovery: Option<Task<&'static [DeviceInfo]>>,
    /// The OpenCL device that the preview is on or is waiting for.
    wanted: Option<usize>,
    opening: Option<Task<Arc<Device>>>,
}

impl Devices {
    /// The preview starts on the CPU, as loading a driver takes a while.
    pub fn discover(ctx: &Context, display: Option<Display>) -> Self {
        Self {
            all: &[],
            display,
            backends: Backends::for_user(None, None).into(),
            choice: Choice::Auto,
            preview: Device::cpu(),
            wanted: None,
            opening: None,
            discovery: Some(Task::spawn(ctx, || Ok(backend::devices()))),
        }
    }

    pub fn all(&self) -> &'static [DeviceInfo] {
        self.all
    }

    pub fn choice(&self) -> Choice {
        self.choice
    }

    pub fn preview(&self) -> &Arc<Device> {
        &self.preview
    }

    /// What an export or a batch may use. It comes with a control of its own.
    pub fn resources(&self, scratch: &Path) -> Resources {
        let workspace =
            Workspace { memory: EXPORT_MEMORY, scratch: scratch.to_owned(), control: Control::new() };
        Resources::new(self.backends.clone(), self.choice, workspace)
    }

    pub fn is_starting(&self) -> bool {
        self.discovery.is_some() || self.opening.is_some()
    }

    /// Follows the setting. One that names a device that has gone counts as automatic.
    pub fn poll(&mut self, ctx: &Context, setting: Option<&str>) {
        if let Some(found) = Task::finished(&mut self.discovery) {
            self.all = found.unwrap_or_default();
            if let (Some(gpu), Some(context)) = (self.display_gpu(), self.gl_context()) {
                self.backends.share_with(&self.all[gpu], context);
            }
        }
        let named = self.all.iter().find(|device| Some(&*self.name_of(device)) == setting);
        self.choice = match named {
            Some(device) => Choice::Index(device.index),
            None if setting == Some(CPU) => Choice::Cpu,
            None => Choice::Auto,
        };
        let gpus = self.gpus();
        let index = match self.choice {
            Choice::Index(index) => Some(index),
            Choice::Auto => self.display_gpu().or(gpus.first().map(|(index, _)| *index)),
            _ => None,
        };
        if std::mem::replace(&mut self.wanted, index) != index {
            let backends = self.backends.clone();
            let choice = index.map_or(Choice::Cpu, Choice::Index);
            self.opening = Some(Task::spawn(ctx, move || Device::open(&backends, choice)));
        }
        if let Some(opened) = Task::finished(&mut self.opening) {
            self.preview = opened.unwrap_or_else(|_| Device::cpu());
        }
    }

    /// Its name, with a number if an earlier device has the same one.
    pub fn name_of(&self, device: &DeviceInfo) -> String {
        match self.all[..device.index].iter().filter(|earlier| earlier.name == device.name).count() {
            0 => device.name.clone(),
            twins => format!("{} ({})", device.name, twins + 1),
        }
    }

    pub fn preview_device(&self) -> Option<&'static DeviceInfo> {
        self.all.get(self.preview.backend.device()?)
    }

    /// The display's name, if the preview runs on some other GPU.
    pub fn other_display(&self) -> Option<&str> {
        let gpu = self.preview_device().filter(|device| device.kind == DeviceKind::Gpu)?;
        self.renderer().filter(|_| self.display_gpu() != Some(gpu.index))
    }

    /// Keeps devices away from OpenGL from now on.
    pub fn stop_sharing(&self) {
        if let Some(context) = self.gl_context() {
            context.retire();
        }
    }

    fn renderer(&self) -> Option<&str> {
        Some(&self.display.as_ref()?.renderer)
    }

    fn gl_context(&self) -> Option<&Arc<GlContext>> {
        self.display.as_ref()?.context.as_ref()
    }

    fn gpus(&self) -> Vec<(usize, &'static str)> {
        let gpus = self.all.iter().filter(|device| device.kind == DeviceKind::Gpu);
        gpus.map(|device| (device.index, device.name.as_str())).collect()
    }

    fn display_gpu(&self) -> Option<usize> {
        drives_display(self.renderer()?, &self.gpus())
    }
}

impl Drop for Devices {
    fn drop(&mut self) {
        self.stop_sharing();
    }
}
