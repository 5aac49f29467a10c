//! What the tests and the fuzzer share. None of it is in the program.

#[cfg(test)]
pub(crate) mod files;
pub(crate) mod fuzz;
#[cfg(test)]
pub(crate) mod scans;
#[cfg(test)]
pub(crate) mod scenes;
#[cfg(test)]
pub(crate) mod steps;

#[cfg(test)]
mod manual;
