mod profiles;
mod support;

mod colour;
mod device_jpeg;
mod little_cms;
mod memory;
mod queries;
mod reduction;
mod retouch;
