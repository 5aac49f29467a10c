//! Lays one picture's steps on another, which keeps what belongs to it alone.

use super::steps::{Recipe, check_limits};
use crate::filters::masks::{colour, luminance};
use crate::filters::{Effect, Lower, Step};

/// What a step is that suits only the picture that it was made on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OwnWork {
    Framing,
    Spots,
    /// Its mask has a shape that was drawn on the picture.
    Masked,
}

impl OwnWork {
    pub fn of(step: &Step) -> Option<Self> {
        match step.filter.effect {
            // A step that finds its own framing suits any picture.
            Effect::Framing if matches!(step.filter.lower, Lower::Direct(_)) => Some(Self::Framing),
            Effect::Spots => Some(Self::Spots),
            _ => step
                .mask()
                .iter()
                .any(|shape| ![luminance::SHAPE.name, colour::SHAPE.name].contains(&shape.kind.name))
                .then_some(Self::Masked),
        }
    }
}

impl Recipe {
    /// With the steps of `pasted` in place of its own. Its own work stays, unless they bring work of
    /// that kind: framing and spots ahead of them, and masked steps after.
    pub fn with_pasted(&self, pasted: &Self) -> Self {
        let stays = |kind| !pasted.steps.iter().any(|step| OwnWork::of(step) == Some(kind));
        let kept = self.steps.iter().filter(|step| OwnWork::of(step).is_some_and(stays)).cloned();
        let (mut after, mut ahead): (Vec<_>, Vec<_>) =
            kept.partition(|step| OwnWork::of(step) == Some(OwnWork::Masked));
        while check_limits(ahead.iter().chain(&pasted.steps).chain(&after)).is_err()
            && after.pop().or_else(|| ahead.pop()).is_some()
        {}
        let output = if pasted.output == Default::default() { &self.output } else { &pasted.output };
        Self {
            steps: [ahead, pasted.steps.clone(), after].concat(),
            input: pasted.input.clone().or(self.input.clone()),
            output: output.clone(),
            ..self.clone()
        }
    }

    /// With what another frame of its roll measured. A step of that kind which it has already keeps its
    /// mask, its exposure and its contrast.
    pub fn with_measured(&self, measured: &Step) -> Self {
        let mut recipe = self.clone();
        let Some(own) = recipe.steps.iter_mut().find(|step| step.filter.name == measured.filter.name) else {
            // At the limit of steps it stays as it is.
            recipe.push(measured.clone()).ok();
            return recipe;
        };
        for param in
            measured.filter.params.iter().filter(|param| !["exposure", "contrast"].contains(&param.name))
        {
            own.clear(param.name);
            if let Some((_, value)) = measured.given().find(|(given, _)| given.name == param.name) {
                own.set(param.name, value.clone()).ok();
            }
        }
        recipe
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::steps::parse;

    fn recipe(steps: &str) -> Recipe {
        Recipe { steps: parse(steps), ..Recipe::default() }
    }

    #[test]
    fn a_picture_keeps_its_own_work_unless_that_kind_is_pasted() {
        let masked = "exposure:1|mask:gradient,from=0/0,to=0/9";
        let own = recipe(&format!(
            "heal:at=5/5,radius=2|{masked}|blur:2|mask:luminance,low=0.5|rotate:90|auto-crop"
        ));
        let after = |pasted| own.with_pasted(&recipe(pasted));
        assert_eq!(
            after("deskew|invert"),
            recipe(&format!("heal:at=5/5,radius=2|rotate:90|deskew|invert|{masked}"))
        );
        assert_eq!(after("flip"), recipe(&format!("heal:at=5/5,radius=2|flip|{masked}")));
    }

    #[test]
    fn a_frame_takes_the_colour_of_its_roll_and_keeps_its_exposure() {
        let measured = &parse("negative:base=0.9 0.6 0.4,exposure=1")[0];
        let frame = recipe("negative:exposure=-1,tint=5|invert").with_measured(measured);
        assert_eq!(frame, recipe("negative:base=0.9 0.6 0.4,exposure=-1|invert"));
        assert_eq!(recipe("flip").with_measured(measured).steps[1], *measured);
    }
}
