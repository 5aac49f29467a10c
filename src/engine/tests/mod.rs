mod definitions;
mod manual;
mod parity;
mod planning;
mod recovery;
mod streaming;
