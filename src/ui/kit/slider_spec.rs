//! How a slider's number is bounded, shown, typed and laid along its track.

use std::ops::RangeInclusive;

use egui::lerp;

#[derive(Clone, Debug)]
pub(crate) struct SliderSpec<'a> {
    /// What the track spans.
    pub span: RangeInclusive<f64>,
    /// What may be typed.
    pub limits: RangeInclusive<f64>,
    pub default: f64,
    /// Whether equal ratios get equal lengths of the track.
    pub logarithmic: bool,
    /// How many decimals are shown.
    pub decimals: usize,
    /// The value is shown multiplied by this: 100 for a percentage.
    pub factor: f64,
    /// The unit follows the number directly, so it starts with a space if it needs one.
    pub unit: &'a str,
    /// The colours along the track, if it has any.
    pub ramp: &'a [[u8; 3]],
}

impl SliderSpec<'_> {
    pub fn whole(span: RangeInclusive<f64>, default: f64) -> Self {
        Self {
            limits: span.clone(),
            span,
            default,
            logarithmic: false,
            decimals: 0,
            factor: 1.0,
            unit: "",
            ramp: &[],
        }
    }

    pub fn text(&self, value: f64) -> String {
        let digits = format!("{:.*}", self.decimals, (value * self.factor).abs());
        let sign = match self.rounded(value) {
            value if value < 0.0 => "−",
            value if value > 0.0 && *self.span.start() < 0.0 => "+",
            _ => "",
        };
        format!("{sign}{digits}{}", self.unit)
    }

    /// Reads a number with or without its unit, and with a decimal point or comma.
    pub(super) fn parse(&self, text: &str) -> Option<f64> {
        let text = text.trim().trim_end_matches(self.unit.trim()).trim().replace('−', "-");
        let text = text.replace(',', if self.decimals == 0 { "" } else { "." });
        let value = text.parse::<f64>().ok().filter(|value| value.is_finite())?;
        Some((value / self.factor).clamp(*self.limits.start(), *self.limits.end()))
    }

    /// How many steps of the last shown digit make 1.
    fn precision(&self) -> f64 {
        self.factor * 10f64.powi(self.decimals as i32)
    }

    fn rounded(&self, value: f64) -> f64 {
        (value * self.precision()).round() / self.precision()
    }

    pub(super) fn position_of(&self, value: f64) -> f32 {
        let low = *self.span.start();
        let high = *self.span.end();
        let value = value.clamp(low, high);
        let warp = |value: f64| if self.logarithmic { value.ln() } else { value };
        ((warp(value) - warp(low)) / (warp(high) - warp(low))) as f32
    }

    pub(super) fn value_at(&self, position: f32) -> f64 {
        let low = *self.span.start();
        let high = *self.span.end();
        let position = f64::from(position);
        let value =
            if self.logarithmic { low * (high / low).powf(position) } else { lerp(low..=high, position) };
        self.rounded(value).clamp(low, high)
    }

    /// `value` after some presses of an arrow key.
    pub(super) fn nudged(&self, value: f64, presses: f32) -> f64 {
        let moved = self.value_at(self.position_of(value) + presses / 200.0);
        let least = self.rounded(value + f64::from(presses) / self.precision());
        let further = if presses > 0.0 { moved.max(least) } else { moved.min(least) };
        further.clamp(*self.limits.start(), *self.limits.end())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_shown_can_be_typed_back() {
        let percent = SliderSpec { factor: 100.0, unit: "%", ..SliderSpec::whole(-1.0..=1.0, 0.0) };
        assert_eq!([-0.04, 0.001, 0.8].map(|value| percent.text(value)), ["−4%", "0%", "+80%"]);
        assert_eq!(["−4%", " +80 ", "900"].map(|text| percent.parse(text)), [-0.04, 0.8, 1.0].map(Some));
        assert_eq!(["", "much", "NaN"].map(|text| percent.parse(text)), [None; 3]);
    }

    #[test]
    fn keys_always_move_a_logarithmic_slider() {
        let radius = SliderSpec { decimals: 1, logarithmic: true, ..SliderSpec::whole(0.1..=1000.0, 1.0) };
        assert_eq!([0.0, 0.25, 1.0].map(|position| radius.value_at(position)), [0.1, 1.0, 1000.0]);
        assert_eq!([radius.nudged(0.1, 1.0), radius.nudged(0.1, -1.0)], [0.2, 0.1]);
    }
}
