//! The recipe's TOML form.

use std::path::Path;

use toml::{Table, Value as Toml};

use super::Recipe;
use crate::base::error::{Error, InFile, Result};
use crate::base::text;
use crate::filters::{self, Step, Value};
use crate::system::small_file;

const VERSION: i64 = 1;
const LARGEST_FILE: u64 = 1 << 20;

impl Recipe {
    pub fn load(path: &Path) -> Result<Self> {
        let bytes = small_file::read(path, LARGEST_FILE).map_err(Error::into_usage).in_file(path)?;
        Self::parse(&text::decode(&bytes), path.parent().unwrap_or(Path::new(""))).in_file(path)
    }

    /// Paths in the recipe may be relative to `base`.
    pub fn parse(text: &str, base: &Path) -> Result<Self> {
        // Text pasted from a web page may have no-break spaces, which TOML allows only inside strings.
        let text = if text.parse::<Table>().is_ok() { text.into() } else { text.replace('\u{a0}', " ") };
        let document: Table = text.parse().map_err(|error: toml::de::Error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            Error::usage(error.message().replace('\n', "; "))
                .at(format!("line {}", before.split('\n').count()))
        })?;
        match entry(&document, "version") {
            Some(version) if typed(version) == VERSION.to_string() => {}
            Some(Toml::Integer(later @ 2..)) => {
                return Err(Error::usage(format!(
                    "this recipe has version {later}; update Tilewright to read it"
                )));
            }
            _ => return Err(Error::usage(format!("a recipe begins with the line: version = {VERSION}"))),
        }
        let mut recipe = Self::default();
        for (key, value) in &document {
            match (key.to_lowercase().as_str(), value) {
                ("version", _) => {}
                ("step", Toml::Array(steps)) => {
                    for step in steps {
                        let place = format!("step {}", recipe.steps.len() + 1);
                        recipe.push(read_step(step, base).map_err(|error| error.at(place))?)?;
                    }
                }
                ("output", Toml::Table(settings)) => {
                    for (key, value) in settings {
                        recipe.output.set(key, &typed(value)).map_err(|error| error.at("[output]"))?;
                    }
                }
                ("step", _) => return Err(Error::usage("each step begins with the line [[step]]")),
                ("output", _) => {
                    return Err(Error::usage("the output settings begin with the line [output]"));
                }
                _ => return Err(Error::usage(text::unknown("key", key, ["version", "step", "output"]))),
            }
        }
        Ok(recipe)
    }

    /// Table files are named by their full paths.
    pub fn to_toml(&self) -> String {
        let mut document = Table::from_iter([("version".into(), VERSION.into())]);
        if !self.steps.is_empty() {
            document.insert("step".into(), self.steps.iter().map(write_step).collect::<Vec<_>>().into());
        }
        let output = self.output.to_table();
        if !output.is_empty() {
            document.insert("output".into(), output.into());
        }
        document.to_string()
    }
}

fn entry<'a>(table: &'a Table, name: &str) -> Option<&'a Toml> {
    table.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}

fn read_step(step: &Toml, base: &Path) -> Result<Step> {
    let named = step.as_table().and_then(|table| Some((table, entry(table, "filter")?)));
    let (table, name) =
        named.ok_or_else(|| Error::usage("it names no filter; add a line such as: filter = \"blur\""))?;
    let filter = filters::find(typed(name).trim())?;
    let enabled = entry(table, "enabled").map_or(Some(true), Toml::as_bool);
    let enabled = enabled.ok_or_else(|| Error::usage("enabled must be true or false"))?;
    let values =
        table.iter().filter(|(key, _)| !["filter", "enabled"].contains(&key.to_lowercase().as_str()));
    let pairs: Vec<_> = values.map(|(key, value)| (key.clone(), typed(value))).collect();
    let mut step = Step::from_text(filter, &pairs, base).map_err(|error| error.at(filter.name))?;
    step.enabled = enabled;
    Ok(step)
}

/// A TOML value as it would be typed on the command line, so that one parser serves both.
fn typed(value: &Toml) -> String {
    let item = |item: &Toml| match item.as_array().map(Vec::as_slice) {
        Some([input, output]) => format!("{}/{}", typed(input), typed(output)),
        _ => typed(item),
    };
    match value {
        Toml::String(text) => text.clone(),
        Toml::Float(number) => number.to_string(),
        Toml::Array(items) => items.iter().map(item).collect::<Vec<_>>().join(" "),
        other => other.to_string(),
    }
}

fn write_step(step: &Step) -> Table {
    let mut table = Table::from_iter([("filter".into(), step.filter.name.into())]);
    if !step.enabled {
        table.insert("enabled".into(), false.into());
    }
    for (param, value) in step.given() {
        let value = match *value {
            Value::Number(whole) if whole.fract() == 0.0 => Toml::Integer(whole as i64),
            Value::Number(number) => Toml::Float(number),
            Value::Switch(on) => Toml::Boolean(on),
            _ => Toml::String(value.to_string()),
        };
        table.insert(param.name.into(), value);
    }
    table
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::filters::FILTERS;
    use crate::raster::Depth;

    fn fixture() -> Recipe {
        Recipe::load(Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/recipe-v1.toml")))
            .unwrap()
    }

    #[test]
    fn a_version_1_recipe_opens_whole() {
        let recipe = fixture();
        let shown: Vec<String> = recipe.steps.iter().map(|step| format!("{step:?}")).collect();
        assert_eq!(
            shown[..6],
            [
                "crop:aspect=3:2,margin=2.5",
                "negative:base=0.9 0.67 0.5,black=0 0 0,white=1.3 1.5 1.7,exposure=0.3",
                "curves:points=0/0 0.25/0.2 1/1,channel=red",
                "denoise:sigma=2 (off)",
                "resize:width=2400,kernel=cubic,enlarge=false",
                "convolve:matrix=0 -1 0 -1 5 -1 0 -1 0",
            ]
        );
        assert!(shown[6].ends_with("warm.cube") && shown[7] == "profile:to=display-p3");
        let output = recipe.output;
        assert_eq!((output.depth, output.dpi, output.strip), (Some(Depth::U16), Some(300.0), true));
        let written = output.to_table().to_string();
        for line in
            ["quality = 85", "chroma = \"420\"", "compression = \"lzw\"", "tiled = true", "pyramid = true"]
        {
            assert!(written.contains(line), "{written}");
        }
    }

    #[test]
    fn what_is_saved_reads_back_the_same() {
        let mut recipe = fixture();
        recipe
            .steps
            .extend(FILTERS.iter().map(|filter| Step::new(filter)).filter(|step| step.check().is_ok()));
        assert_eq!(recipe.steps.len(), 8 + FILTERS.len() - 1, "all but lut start complete");
        assert_eq!(Recipe::parse(&recipe.to_toml(), Path::new("elsewhere")).unwrap(), recipe);
    }

    #[test]
    fn a_recipe_pasted_from_a_web_page_opens() {
        let recipe =
            Recipe::parse("version\u{a0}= 1\n[[step]]\nfilter =\u{a0}'invert'", Path::new("")).unwrap();
        assert_eq!(recipe.steps[0].to_string(), "invert");
    }

    #[test]
    fn a_wrong_recipe_says_where_and_why() {
        for (text, expected) in [
            ("", "version = 1"),
            ("version = 9", "version 9"),
            ("version = 1\n\nstep = = 2", "line 3"),
            ("version = 1\n[[steps]]", "did you mean \"step\""),
            ("version = 1\n[step]\nfilter = 'invert'", "[[step]]"),
            (
                "version = 1\n[[step]]\nfilter = 'invert'\n[[step]]\nfilter = 'blur'\nsgima = 1",
                "step 2: blur: unknown",
            ),
            ("version = 1\n[output]\nqualty = 3", "did you mean \"quality\""),
            ("version = 1\n[output]\ndepth = 12", "\"float\""),
            (&format!("version = 1\n{}", "[[step]]\nfilter = 'invert'\n".repeat(257)), "256 steps"),
        ] {
            let error = Recipe::parse(text, Path::new("")).unwrap_err();
            assert!(error.cause.contains(expected), "{text}: {error}");
        }
    }
}
