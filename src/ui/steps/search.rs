//! Finds filters by what is typed in the menu of steps.

use crate::filters::{FILTERS, Filter};

/// The filters that match, the likeliest first. With nothing typed: all of them, group by group.
pub(crate) fn find_filters(typed: &str) -> Vec<&'static Filter> {
    let typed = plain(typed.trim());
    let mut found: Vec<_> =
        FILTERS.iter().filter_map(|filter| Some((rank(filter, &typed)?, *filter))).collect();
    found.sort_by_key(|(rank, filter)| (*rank, filter.group));
    found.into_iter().map(|(_, filter)| filter).collect()
}

/// The text without the differences of case and spelling that should not matter.
fn plain(text: &str) -> String {
    text.to_lowercase().replace('-', " ").replace("grey", "gray").replace("colour", "color")
}

fn rank(filter: &Filter, typed: &str) -> Option<usize> {
    let names = [plain(filter.label), plain(filter.name)];
    let starts_a_word = |text: &str| format!(" {text}").contains(&format!(" {typed}"));
    let tests = [
        names.iter().any(|name| name.starts_with(typed)),
        names.iter().any(|name| starts_a_word(name)),
        filter.presentation.also_called.iter().any(|word| plain(word).starts_with(typed)),
        filter.params.iter().any(|param| starts_a_word(&plain(param.label))),
        filter.presentation.also_called.iter().any(|word| starts_a_word(&plain(word))),
        names.iter().any(|name| name.contains(typed)),
        starts_a_word(&plain(filter.summary)),
        names.iter().any(|name| strsim::jaro_winkler(name, typed) > 0.87),
    ];
    tests.iter().position(|&passed| passed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_filter_comes_first_under_its_own_names() {
        for filter in FILTERS {
            assert_eq!(
                [find_filters(filter.name)[0].name, find_filters(filter.label)[0].name],
                [filter.name; 2]
            );
        }
    }

    #[test]
    fn other_spellings_and_purposes_are_understood() {
        let first = ["Grey", "neg", "dust", "shrapen", "straighten"].map(|typed| find_filters(typed)[0].name);
        assert_eq!(first, ["grayscale", "negative", "dust", "sharpen", "rotate"]);
        let by_slider = ["temperature", "tint", "midtones"].map(|typed| find_filters(typed)[0].name);
        assert_eq!(by_slider, ["white-balance", "white-balance", "levels"]);
        let by_other_words = ["unsharp mask", "Clone stamp", "B&W", "ICE", "noise red"]
            .map(|typed| find_filters(typed)[0].name);
        assert_eq!(by_other_words, ["sharpen", "heal", "black-white", "dust", "reduce-noise"]);
        assert!(find_filters("zzz").is_empty() && find_filters("").len() == FILTERS.len());
    }
}
