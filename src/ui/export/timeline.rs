//! A job's trace, boiled down to what a small chart can show.

use crate::base::trace::{Phase, Span};

const SLICES: usize = 300;

pub(crate) struct Timeline {
    pub seconds: f64,
    /// The phases that took place.
    pub phases: Vec<PhaseLoad>,
}

pub(crate) struct PhaseLoad {
    pub phase: Phase,
    /// How many threads or queues were in the phase, on average, during each slice of the time.
    pub slices: Vec<f32>,
}

impl Timeline {
    pub fn new(spans: &[Span]) -> Self {
        let seconds =
            spans.iter().map(|span| span.time.end).max().unwrap_or_default().as_secs_f64().max(1e-6);
        let mut phases = Phase::ALL.map(|phase| PhaseLoad { phase, slices: Vec::new() });
        for span in spans {
            let slices = &mut phases[span.phase as usize].slices;
            slices.resize(SLICES, 0.0);
            let [start, end] =
                [span.time.start, span.time.end].map(|time| time.as_secs_f64() / seconds * SLICES as f64);
            for (index, busy) in slices.iter_mut().enumerate().take(end.ceil() as usize).skip(start as usize)
            {
                *busy += (end.min(index as f64 + 1.0) - start.max(index as f64)) as f32;
            }
        }
        Self { seconds, phases: phases.into_iter().filter(|load| !load.slices.is_empty()).collect() }
    }

    /// The time that a phase took, summed over its threads.
    pub fn busy_seconds(&self, slices: &[f32]) -> f64 {
        f64::from(slices.iter().sum::<f32>()) * self.seconds / SLICES as f64
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::base::geometry::Rect;

    #[test]
    fn overlapping_spans_add_up() {
        let span = |phase, start, end| Span {
            phase,
            time: Duration::from_secs(start)..Duration::from_secs(end),
            rect: Rect::default(),
            thread: 0,
        };
        let timeline =
            Timeline::new(&[span(Phase::Decode, 0, 2), span(Phase::Decode, 1, 3), span(Phase::Encode, 3, 4)]);
        let [PhaseLoad { slices: decode, .. }, PhaseLoad { phase: Phase::Encode, .. }] = &timeline.phases[..]
        else {
            panic!("two phases")
        };
        assert_eq!([10, 100, 200, 290].map(|slice| decode[slice]), [1.0, 2.0, 1.0, 0.0]);
        assert_eq!(timeline.busy_seconds(decode), 4.0);
    }
}
