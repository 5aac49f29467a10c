//! Carries out a planned batch, once or as files arrive.

pub(super) mod output;
pub(super) mod settle;

pub(super) mod scheduler;

pub(super) mod watch;
