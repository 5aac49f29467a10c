//! Makes the number of channels a constant.

/// Evaluates `$body` with `$constant` as the number of channels, so that loops over them unroll.
macro_rules! with_channels {
    ($channels:expr, $constant:ident => $body:expr) => {
        match $channels {
            1 => {
                const $constant: usize = 1;
                $body
            }
            2 => {
                const $constant: usize = 2;
                $body
            }
            3 => {
                const $constant: usize = 3;
                $body
            }
            _ => {
                const $constant: usize = 4;
                $body
            }
        }
    };
}
pub(super) use with_channels;
