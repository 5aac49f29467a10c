//! Finds how far lines of text are from level: at the right angle, their ink piles up in sharp rows.

use super::small_copy::{SmallCopy, quantile};

/// The longer side of the copy, on which lines of small print are still apart.
pub(crate) const SIDE: usize = 1400;
/// A little more than is promised, so that the limit itself is a peak. In degrees.
const STEEPEST: f64 = 16.0;
const MOST_MARKS: usize = 60_000;
/// The best angle must be this many times as sharp as the typical one.
const LEAST_PEAK: f32 = 2.0;

/// A place where the tone changes from one row to the next, and by how much.
struct Mark {
    x: f32,
    y: f32,
    step: f32,
}

/// In degrees, clockwise, or `None` if nothing in the picture lines up.
pub(crate) fn find(copy: &SmallCopy) -> Option<f64> {
    let (plane, width) = (copy.lightness(), copy.size.width);
    let mut marks = Vec::new();
    for index in width..plane.values.len() {
        let step = (plane.values[index] - plane.values[index - width])
            * copy.alpha[index].min(copy.alpha[index - width]);
        // The limit keeps the edge of a page or of a scanner's lid from outweighing the text.
        if step.abs() > 0.06 {
            marks.push(Mark {
                x: (index % width) as f32 - width as f32 / 2.0,
                y: (index / width) as f32,
                step: step.clamp(-0.25, 0.25),
            });
        }
    }
    // Whole columns are left out, as that keeps the marks of a row together.
    let stride = marks.len().div_ceil(MOST_MARKS).max(1);
    marks.retain(|mark| ((mark.x + width as f32) as usize).is_multiple_of(stride));
    let sharpness = |degrees: f64| sharpness(&marks, degrees, copy);
    let search = |middle: f64, step: f64, reach: f64| {
        let count = (reach / step) as i32;
        Vec::from_iter(
            (-count..=count)
                .map(|index| middle + f64::from(index) * step)
                .map(|angle| (sharpness(angle), angle)),
        )
    };
    let best =
        |tried: &[(f32, f64)]| tried.iter().copied().max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
    let coarse = search(0.0, 0.2, STEEPEST);
    let (peak, angle) = best(&search(best(&coarse).1, 0.02, 0.24));
    let typical = quantile(&mut Vec::from_iter(coarse.iter().map(|tried| tried.0)), 0.5);
    (marks.len() > 50 && peak > LEAST_PEAK * typical).then_some(angle)
}

fn sharpness(marks: &[Mark], degrees: f64, copy: &SmallCopy) -> f32 {
    // Rows are finer than pixels, and then smoothed, or else the pixels' own grid would win at 0 degrees.
    const FINE: f32 = 4.0;
    const SMOOTHING: [f32; 11] = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 5.0, 4.0, 3.0, 2.0, 1.0];
    let (slope, margin) = (degrees.to_radians().tan() as f32, copy.size.width as f32 * 0.2 + 4.0);
    let mut rows = vec![0.0f32; (FINE * (copy.size.height as f32 + 2.0 * margin)) as usize];
    for mark in marks {
        rows[(FINE * (mark.y - slope * mark.x + margin)) as usize] += mark.step;
    }
    rows.windows(SMOOTHING.len())
        .map(|rows| rows.iter().zip(SMOOTHING).map(|(row, weight)| row * weight).sum::<f32>().powi(2))
        .sum()
}
