//! The twin of `mix.cl`.

use crate::graph::Mix;
use crate::raster::{Rows, RowsMut};
use crate::system::vectorised;

vectorised! {
    pub(super) fn run(mix: &Mix, original: &Rows, soft: &Rows, output: &mut RowsMut) {
        let Mix { amount, threshold, .. } = *mix;
        for (y, out) in output.numbered::<f32>() {
            for ((out, &value), &soft) in out.iter_mut().zip(original.nearest::<f32>(y)).zip(soft.nearest::<f32>(y)) {
                let detail = value - soft;
                *out = if detail.abs() >= threshold { value + amount * detail } else { value };
            }
        }
    }
}
