mod colour;
mod memory;
mod queries;
mod support;
