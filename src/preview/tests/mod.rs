mod rig;

mod local;
mod on_device;
mod promises;
