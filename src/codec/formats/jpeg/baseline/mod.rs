//! A decoder for the common kind of JPEG (8 bits, Huffman codes, one scan) that can start at any row.
//!
//! That is what lets several threads decode one file. It gives the same pixels as libjpeg.

mod coded;
mod colour;

mod entropy;

mod idct;
mod scan;

mod rows;

mod source;

pub(super) use rows::BaselineRows;
pub(super) use scan::Scan;
pub(super) use source::IndexedScan;
