//! Everything that differs between Linux, macOS and Windows, or between processors.

mod desktop;
mod files;
pub(crate) mod interrupt;
mod process;
pub(crate) mod small_file;
mod workspace;

pub(crate) use desktop::*;
pub(crate) use files::*;
pub(crate) use process::*;
pub(crate) use workspace::Workspace;

/// Compiles a function for each instruction set, and picks one when it is first called. What it
/// calls must be inlined to share that choice.
macro_rules! vectorised {
    ($function:item) => {
        #[multiversion::multiversion(targets(
            "x86_64+avx512f+avx512bw+avx512vl+avx512dq+avx512vbmi+bmi1+bmi2+lzcnt+movbe",
            "x86_64+avx2+bmi1+bmi2+lzcnt+movbe"
        ))]
        $function
    };
}
pub(crate) use vectorised;
