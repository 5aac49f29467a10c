mod definitions;
mod parity;
mod planning;
mod recovery;
mod streaming;
