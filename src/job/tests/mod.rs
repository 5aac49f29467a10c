mod profiles;
mod support;

mod colour;
mod little_cms;
mod memory;
mod queries;
mod reduction;
mod retouch;
