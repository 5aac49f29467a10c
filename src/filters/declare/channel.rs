//! The `channel` parameter that `levels` and `curves` share.

use super::chain::Chain;
use super::param::{ChoiceItem, Param};
use super::step::Step;

const CHOICES: [ChoiceItem; 4] = [
    ChoiceItem::new("all", "RGB"),
    ChoiceItem::new("red", "Red"),
    ChoiceItem::new("green", "Green"),
    ChoiceItem::new("blue", "Blue"),
];

pub(crate) const CHANNEL: Param<&str> = Param::choice(
    "channel",
    "Channel",
    "The channel to change; naming one makes a grey picture RGB",
    &CHOICES,
)
.default("all");

/// The one channel that a step changes, if it names one: 0 for red, 1 for green and 2 for blue.
pub(crate) fn channel_of(step: &Step) -> Option<usize> {
    let name = step.optional(&CHANNEL)?;
    CHOICES[1..].iter().position(|choice| choice.name == name)
}

/// For each of red, green and blue: `chosen` if the step changes it, else `other`.
pub(crate) fn per_channel<T: Clone>(step: &Step, chain: &mut Chain, chosen: T, other: T) -> [T; 3] {
    let Some(channel) = channel_of(step) else { return [chosen.clone(), chosen.clone(), chosen] };
    chain.require_rgb();
    let mut all = [other.clone(), other.clone(), other];
    all[channel] = chosen;
    all
}
