//! The generated sample, and the measurements that `tilewright bench` makes on it.

pub(crate) mod sample;

pub(crate) mod filter_bench;
