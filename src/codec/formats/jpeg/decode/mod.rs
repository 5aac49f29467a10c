//! A decoder for the common kinds of JPEG (8 bits, Huffman codes, one scan or progressive) that can
//! start at any row.
//!
//! That is what lets several threads decode one file. It gives the same pixels as libjpeg.

mod coded;
mod colour;

mod entropy;

mod idct;
mod scan;

mod frame;

mod intervals;
mod progressive;
mod sequential;

mod walk;

mod index;

mod rows;

mod source;

pub use frame::Frame;
pub(super) use frame::Scale;
pub(super) use index::RowIndex;
pub(super) use rows::FrameRows;
pub(super) use source::FrameSource;
