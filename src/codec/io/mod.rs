//! Moving bytes to and from files, on many threads.

pub mod backlog;
pub mod bytes;
pub mod output_file;
pub mod pool;

pub mod input_file;
pub mod ordered_writer;
pub mod tiler;
