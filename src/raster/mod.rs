//! Where pixels come from and go to, and where they wait in between.

mod buffer;
pub(crate) mod coded;
mod in_order;
pub(crate) mod pixel;
mod rows;

mod halve;
mod histogram;
mod source;

mod pixels;
mod store;

mod block_cache;

pub(crate) mod pyramid;

pub(crate) use block_cache::{BlockCache, Cached};
pub(crate) use buffer::Buffer;
pub(crate) use halve::halve_into;
pub(crate) use histogram::Histogram;
pub(crate) use in_order::InOrder;
pub(crate) use pixel::{AlphaKind, Depth, LEAST_WHOLE_ALPHA, Layout, Sample, Shape, with_sample};
pub(crate) use pixels::Pixels;
pub(crate) use rows::{Rows, RowsMut};
pub(crate) use source::{Input, RowReader, Sink, Source};
pub(crate) use store::Store;
