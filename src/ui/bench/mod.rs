//! Benchmarks of the real window, run without a display.

mod headless;

mod export;
mod shoot;

pub(crate) use export::bench;
pub(crate) use shoot::bench_shoot;
