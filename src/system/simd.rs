//! Picks the widest vector instructions that the processor has.

/// Compiles a function for each instruction set, and picks one when it is first called. What it
/// calls must be inlined to share that choice.
macro_rules! vectorised {
    ($function:item) => {
        #[multiversion::multiversion(targets(
            "x86_64+avx512f+avx512bw+avx512vl+avx512dq+avx512vbmi+bmi1+bmi2+lzcnt+movbe+popcnt",
            "x86_64+avx2+bmi1+bmi2+lzcnt+movbe+popcnt"
        ))]
        $function
    };
}
pub(crate) use vectorised;
