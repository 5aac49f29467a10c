//! The `channel` parameter that `levels` and `curves` share.

use super::chain::Chain;
use super::param::{Kind, Param};
use super::step::Step;

const NAMES: [&str; 4] = ["all", "red", "green", "blue"];

pub(crate) const CHANNEL: Param = Param::new(
    "channel",
    "Channel",
    "The channel to change; naming one makes a grey picture RGB",
    Kind::Choice(&NAMES),
)
.default("all");

/// For each of red, green and blue: `chosen` if the step changes it, else `other`.
pub(crate) fn per_channel<T: Clone>(step: &Step, chain: &mut Chain, chosen: T, other: T) -> [T; 3] {
    let name = step.choice("channel");
    if name != "all" {
        chain.require_rgb();
    }
    [1, 2, 3].map(|index| if name == "all" || name == NAMES[index] { chosen.clone() } else { other.clone() })
}
