mod rig;

mod local;
mod promises;
