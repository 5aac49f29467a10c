//! Joins the changes that two editors have made to one recipe.

use super::steps::Recipe;
use crate::base::error::Result;
use crate::filters::Step;

/// A step of one editor's list.
struct Entry {
    step: Step,
    /// The index of the step in the common list that it was made from. A new step has none.
    origin: Option<usize>,
    /// Whether it already stands for a change from the list that is being merged in.
    is_claimed: bool,
}

impl Recipe {
    /// `self` and `other` were both made from `base`. The result has the changes of both. Where both
    /// changed one step, it has both versions, one of them switched off. It fails past a limit.
    pub fn merge(&self, other: &Self, base: &Self) -> Result<Self> {
        let mut merged = Self {
            input: if self.input == base.input { &other.input } else { &self.input }.clone(),
            output: if self.output == base.output { &other.output } else { &self.output }.clone(),
            steps: Vec::new(),
            rating: if self.rating == base.rating { other.rating } else { self.rating },
            deliveries: if self.deliveries == base.deliveries { &other.deliveries } else { &self.deliveries }
                .clone(),
        };
        let ours = trace(&self.steps, &base.steps);
        let theirs = trace(&other.steps, &base.steps);
        let have_we_reordered = !ours.iter().filter_map(|entry| entry.origin).is_sorted();
        let entries = if have_we_reordered {
            apply_changes(ours, &theirs, &base.steps)
        } else {
            apply_changes(theirs, &ours, &base.steps)
        };
        for entry in entries {
            merged.push(entry.step)?;
        }
        Ok(merged)
    }
}

/// Finds each step's origin: an equal step of `base`, or else a remaining one of the same filter.
fn trace(steps: &[Step], base: &[Step]) -> Vec<Entry> {
    let mut entries: Vec<Entry> =
        steps.iter().map(|step| Entry { step: step.clone(), origin: None, is_claimed: false }).collect();
    let mut is_taken = vec![false; base.len()];
    let likenesses: [fn(&Step, &Step) -> bool; 2] = [Step::eq, |a, b| a.filter.name == b.filter.name];
    for is_like in likenesses {
        for entry in entries.iter_mut().filter(|entry| entry.origin.is_none()) {
            entry.origin =
                (0..base.len()).find(|&index| !is_taken[index] && is_like(&base[index], &entry.step));
            if let Some(index) = entry.origin {
                is_taken[index] = true;
            }
        }
    }
    entries
}

/// Does to `list` what turned `base` into `changed`, and keeps the order of `list`.
fn apply_changes(mut list: Vec<Entry>, changed: &[Entry], base: &[Step]) -> Vec<Entry> {
    let is_untouched = |entry: &Entry| entry.origin.is_some_and(|index| entry.step == base[index]);
    list.retain(|entry| !is_untouched(entry) || changed.iter().any(|kept| kept.origin == entry.origin));
    for (index, change) in changed.iter().enumerate().filter(|(_, change)| !is_untouched(change)) {
        let new = Entry { step: change.step.clone(), origin: change.origin, is_claimed: true };
        let counterpart = list.iter().position(|entry| {
            !entry.is_claimed
                && entry.origin == change.origin
                && (change.origin.is_some() || entry.step == change.step)
        });
        match counterpart {
            Some(at) if is_untouched(&list[at]) || list[at].step == change.step => list[at] = new,
            Some(at) => {
                list[at].step.enabled = false;
                list.insert(at + 1, new);
            }
            None => {
                let mut followers = changed[index + 1..].iter().filter_map(|entry| entry.origin);
                let before =
                    followers.find_map(|origin| list.iter().position(|entry| entry.origin == Some(origin)));
                list.insert(before.unwrap_or(list.len()), new);
            }
        }
    }
    list
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recipe::parse_step;

    fn recipe(steps: &str) -> Recipe {
        let steps = steps.split_whitespace().map(|step| parse_step(step, "".as_ref()).unwrap());
        Recipe { steps: steps.collect(), ..Recipe::default() }
    }

    #[test]
    fn the_changes_of_both_survive() {
        for (base, theirs, ours, expected) in [
            ("", "invert", "flip flip", "[invert, flip, flip]"),
            ("", "invert", "invert", "[invert]"),
            ("flip", "flip invert", "", "[invert]"),
            ("flip", "", "flip invert", "[invert]"),
            ("blur:1", "blur:1 invert", "blur:2", "[blur:sigma=2, invert]"),
            ("blur:1", "blur:3", "", "[blur:sigma=3]"),
            ("blur:1", "", "blur:2", "[blur:sigma=2]"),
            ("blur:1", "blur:3", "flip blur:1", "[flip, blur:sigma=3]"),
            ("blur:1", "blur:3", "blur:2", "[blur:sigma=3 (off), blur:sigma=2]"),
            ("flip invert", "invert flip", "flip invert edges", "[invert, flip, edges]"),
            ("flip invert", "flip invert edges", "invert flip", "[invert, flip, edges]"),
        ] {
            let merged = recipe(ours).merge(&recipe(theirs), &recipe(base)).unwrap();
            assert_eq!(format!("{:?}", merged.steps), expected, "{base} / {theirs} / {ours}");
        }
    }
}
