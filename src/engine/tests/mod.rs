mod parity;
mod recovery;
mod streaming;
