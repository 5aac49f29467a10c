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

/// Whether [`vectorised`] functions have AVX-512's registers, which hold four times what AVX2's do.
pub(crate) fn has_wide_vectors() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx512vbmi");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// Starts fetching these values into the cache, where they lie in too many runs for the processor to foresee.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub(crate) fn prefetch<T>(values: &[T]) {
    #[cfg(target_arch = "x86_64")]
    for value in values.iter().step_by(64 / size_of::<T>()) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        #[expect(unsafe_code, reason = "there is no safe call")]
        // SAFETY: every x86-64 has the instruction, and it changes no memory.
        unsafe {
            _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(value).cast());
        }
    }
}
