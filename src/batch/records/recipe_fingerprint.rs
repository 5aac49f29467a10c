//! A checksum of all in a recipe that decides what an output holds.
//!
//! Records store it, so changing the lines of an existing recipe would make every user's batches start
//! again. A new setting adds a line only when it is set.

use crate::colour::develop::{Development, Look};
use crate::filters::Arguments;
use crate::recipe::{InputSettings, OptionValue, OutputSettings, Recipe};

pub(in crate::batch) fn recipe_fingerprint(recipe: &Recipe) -> u32 {
    let mut lines = Vec::new();
    for step in recipe.steps.iter().filter(|step| step.enabled) {
        lines.extend(argument_lines(step.filter.name.to_owned(), step));
        for spot in step.spots() {
            lines.extend(argument_lines("spot".into(), spot));
        }
        for shape in step.mask() {
            let role = if shape.enabled { "mask" } else { "hidden" };
            lines.extend(argument_lines(format!("{role} {}", shape.kind.name), shape));
        }
    }
    lines.extend(output_lines(&recipe.output));
    lines.extend(input_lines(&recipe.input));
    lines.extend(recipe.rating.number().map(|number| format!("rating {number}")));
    crc32fast::hash(lines.join("\n").as_bytes())
}

/// The name of a filter or shape, then each value that is not its parameter's default.
fn argument_lines(name: String, arguments: &Arguments) -> Vec<String> {
    let mut lines = vec![name];
    for (param, value) in arguments.given() {
        // Records go by what the default was when they began.
        if param.was_formerly(value)
            || param.former.is_none() && param.default_value().as_ref() == Some(value)
        {
            continue;
        }
        lines.push(match value.file_checksum() {
            // A file counts by what it holds, not by where it lies.
            Some(checksum) => format!("{}={checksum}", param.name),
            None => format!("{}={value}", param.name),
        });
    }
    lines
}

/// The lines are sorted, so that the order of the table of options does not matter.
fn output_lines(settings: &OutputSettings) -> Vec<String> {
    let mut lines = Vec::new();
    for (option, value) in settings.given() {
        let value = match value {
            OptionValue::Switch(on) => on.to_string(),
            OptionValue::Whole(whole) => whole.to_string(),
            OptionValue::Number(number) => format!("{number:?}"),
            OptionValue::Text(text) => format!("{text:?}"),
            OptionValue::Choice(name) => format!("\"{name}\""),
        };
        lines.push(format!("output {}={value}", option.key));
    }
    lines.sort();
    lines
}

fn input_lines(settings: &InputSettings) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(page @ 2..) = settings.page {
        lines.push(format!("page {page}"));
    }
    if settings.all_pages {
        lines.push("page all".into());
    }
    if let Some(profile) = &settings.profile {
        lines.push(format!("assume {}", crc32fast::hash(profile.icc())));
    }
    let Development { look, kelvin, tint } = settings.development;
    lines.extend(look.filter(|look| *look != Look::default()).map(|look| format!("develop {}", look.name())));
    lines.extend(kelvin.map(|kelvin| format!("kelvin {kelvin}")));
    lines.extend(tint.map(|tint| format!("tint {tint}")));
    lines
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::colour::Profile;
    use crate::recipe::parse_step;
    use std::path::Path;

    /// The numbers are from records that version 0.1.0 wrote.
    #[test]
    fn fingerprints_are_those_of_the_first_release() {
        let all = "depth = 8, quality = 7, chroma = 444, compression = 'lzw', tiled = true, pyramid = true, \
            bigtiff = true, dpi = 600, strip = true";
        for (steps, output, expected) in [
            ("", "", 0),
            ("sharpen:2 invert", "strip = false", 1403738023),
            ("", "depth = 16", 226804194),
            ("", "depth = 'float', dpi = 300", 1066070537),
            ("", "dpi = 0.01", 2171301866),
            ("", "dpi = 1e7, strip = true", 1108162261),
            ("", "dpi = 72.5, quality = 85, chroma = 420", 230938105),
            ("", "compression = 'none'", 545160940),
            ("", "compression = 'deflate'", 2599989878),
            ("", "compression = 'zstd'", 2809901166),
            ("", "compression = 'jpeg'", 3823571590),
            ("blur:3", all, 705993449),
        ] {
            let text = format!("version = 1\noutput = {{ {output} }}");
            let mut recipe = Recipe::parse(&text, Path::new("")).unwrap();
            for step in steps.split_whitespace() {
                recipe.push(parse_step(step, Path::new("")).unwrap()).unwrap();
            }
            assert_eq!(recipe_fingerprint(&recipe), expected, "{steps} {output}");
        }
    }

    #[test]
    fn the_fingerprint_follows_what_changes_the_output() {
        let of = |steps: &[&str], change: fn(&mut Recipe)| {
            let mut recipe =
                Recipe { steps: crate::testing::steps::parse(&steps.join("|")), ..Recipe::default() };
            change(&mut recipe);
            recipe_fingerprint(&recipe)
        };
        let plain = of(&["sharpen:2"], |_| {});
        assert_eq!(plain, of(&["sharpen:amount=1,sigma=2.0"], |recipe| recipe.input.page = Some(1)));
        assert_eq!(plain, of(&["sharpen:2", "invert"], |recipe| recipe.steps[1].enabled = false));
        let masked = of(&["sharpen:2", "mask:luminance,low=0.5"], |_| {});
        assert_ne!(masked, plain);
        assert_ne!(masked, of(&["sharpen:2", "mask:luminance,low=0.6"], |_| {}));
        assert_ne!(plain, of(&["sharpen:3"], |_| {}));
        assert_ne!(plain, of(&["sharpen:2"], |recipe| recipe.output.write.quality = Some(80)));
        assert_ne!(plain, of(&["sharpen:2"], |recipe| recipe.output.strip = true));
        assert_ne!(plain, of(&["sharpen:2"], |recipe| recipe.input.page = Some(2)));
        assert_ne!(plain, of(&["sharpen:2"], |recipe| recipe.input.profile = Some(Profile::srgb())));
    }
}
