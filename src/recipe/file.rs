//! The recipe's TOML form.

use std::path::Path;

use toml::{Table, Value as Toml};
use toml_parser::lexer::TokenKind;

use super::delivery::MOST_DELIVERIES;
use super::input::InputSettings;
use super::steps::{Delivery, Rating, Recipe};
use crate::base::error::{Error, InFile, Result};
use crate::base::text;
use crate::filters::{self, Arguments, Files, Length, MaskShape, Step, Value};
use crate::system::small_file;

/// Version 2 adds masks, spots, `[input]`, a rating and several outputs, and changes what `negative` measures.
const LATEST_VERSION: i64 = 2;
const LARGEST_FILE: u64 = 16 << 20;

impl Recipe {
    pub fn load(path: &Path) -> Result<Self> {
        Self::load_by(path, Self::parse)
    }

    /// See [`Self::parse_saved`].
    pub fn load_saved(path: &Path) -> Result<Self> {
        Self::load_by(path, Self::parse_saved)
    }

    fn load_by(path: &Path, parse: fn(&str, &Path) -> Result<Self>) -> Result<Self> {
        let bytes = small_file::read(path, LARGEST_FILE).map_err(Error::into_usage).in_file(path)?;
        parse(&text::decode(&bytes), path.parent().unwrap_or(Path::new(""))).in_file(path)
    }

    /// Paths in the recipe may be relative to `base`.
    pub fn parse(text: &str, base: &Path) -> Result<Self> {
        Self::read(text, base, false)
    }

    /// The same for what the window has saved. It writes every default that has changed, so one that is
    /// left out is from before the change, in any version.
    pub fn parse_saved(text: &str, base: &Path) -> Result<Self> {
        Self::read(text, base, true)
    }

    fn read(text: &str, base: &Path, is_saved: bool) -> Result<Self> {
        let document = parse_toml(text)?;
        let version = read_version(&document)?;
        let mut recipe = Self::default();
        for (key, value) in &document {
            match (key.to_lowercase().as_str(), value) {
                ("version", _) => {}
                ("rating", Toml::Integer(-1)) if version > 1 => recipe.rating = Rating::Rejected,
                ("rating", &Toml::Integer(stars @ 0..=5)) if version > 1 => {
                    recipe.rating = Rating::Stars(stars as u8)
                }
                ("rating", _) => {
                    return Err(Error::usage(
                        "rating must be from 0 to 5, or -1 for rejected, and needs the line: version = 2",
                    ));
                }
                ("input", Toml::Table(settings)) => {
                    for (key, value) in settings {
                        recipe.input.set(key, &typed(value), base).map_err(|error| error.at("[input]"))?;
                    }
                }
                ("step", Toml::Array(steps)) => {
                    for step in steps {
                        let place = format!("step {}", recipe.steps.len() + 1);
                        recipe.push(
                            read_step(step, base, is_saved || version == 1)
                                .map_err(|error| error.at(place))?,
                        )?;
                    }
                }
                ("output", Toml::Table(settings)) => {
                    for (key, value) in settings {
                        recipe.output.set(key, &typed(value)).map_err(|error| error.at("[output]"))?;
                    }
                }
                ("output", Toml::Array(outputs)) if outputs.len() > MOST_DELIVERIES => {
                    return Err(Error::usage(format!("past the limit of {MOST_DELIVERIES} outputs")));
                }
                ("output", Toml::Array(outputs)) if version > 1 => {
                    for (output, number) in outputs.iter().zip(1..) {
                        recipe.deliveries.push(
                            read_delivery(output, base)
                                .map_err(|error| error.at(format!("output {number}")))?,
                        );
                    }
                }
                ("output", Toml::Array(_)) => {
                    return Err(Error::usage(
                        "one output begins with the line [output]; several need the line: version = 2",
                    ));
                }
                ("step", _) => return Err(Error::usage("each step begins with the line [[step]]")),
                (table @ ("input" | "output"), _) => {
                    return Err(Error::usage(format!("the {table} settings begin with the line [{table}]")));
                }
                _ => {
                    return Err(Error::usage(text::unknown(
                        "key",
                        key,
                        ["version", "input", "step", "output"],
                    )));
                }
            }
        }
        if recipe.is_local() && version == 1 {
            return Err(Error::usage("masks, spots and [input] need the line: version = 2"));
        }
        for delivery in &recipe.deliveries {
            recipe.for_delivery(delivery)?;
        }
        Ok(recipe)
    }

    /// It is saved as this, so that earlier releases can open what they are able to do.
    fn least_version(&self) -> i64 {
        let mut values = self.steps.iter().flat_map(|step| step.given());
        if self.is_local()
            || !self.deliveries.is_empty()
            || self.rating != Rating::default()
            || values.any(|(param, value)| param.former.is_some() && !param.was_formerly(value))
        {
            2
        } else {
            1
        }
    }

    fn is_local(&self) -> bool {
        self.input != InputSettings::default()
            || self.steps.iter().any(|step| !step.mask().is_empty() || !step.spots().is_empty())
    }

    /// Files are named by their full paths.
    pub fn to_toml(&self) -> String {
        let version = self.least_version();
        let mut document = Table::from_iter([("version".into(), version.into())]);
        document.extend(self.rating.number().map(|number| ("rating".into(), number.into())));
        let input = self.input.to_table();
        if !input.is_empty() {
            document.insert("input".into(), input.into());
        }
        if !self.steps.is_empty() {
            document.insert(
                "step".into(),
                self.steps.iter().map(|step| write_step(step, version)).collect::<Vec<_>>().into(),
            );
        }
        let output = self.output.to_table();
        if !self.deliveries.is_empty() {
            let outputs = self.deliveries.iter().map(|delivery| write_delivery(delivery, &output));
            document.insert("output".into(), Vec::from_iter(outputs).into());
        } else if !output.is_empty() {
            document.insert("output".into(), output.into());
        }
        document.to_string()
    }
}

fn parse_toml(text: &str) -> Result<Table> {
    // Text pasted from a web page may have no-break spaces, which TOML allows only inside strings.
    let mut clean = String::with_capacity(text.len());
    for token in toml_parser::Source::new(text).lex() {
        let written = &text[token.span().start()..token.span().end()];
        match token.kind() {
            TokenKind::Atom => clean += &written.replace('\u{a0}', " "),
            TokenKind::Newline => clean.push('\n'),
            _ => clean += written,
        }
    }
    clean.parse().map_err(|error: toml::de::Error| {
        let before = error.span().and_then(|span| clean.get(..span.start)).unwrap_or_default();
        Error::usage(error.message().replace('\n', "; ")).at(format!("line {}", before.split('\n').count()))
    })
}

fn read_version(document: &Table) -> Result<i64> {
    match entry(document, "version").and_then(|version| typed(version).parse().ok()) {
        Some(version @ 1..=LATEST_VERSION) => Ok(version),
        Some(later @ 1..) => {
            Err(Error::usage(format!("this recipe has version {later}; update Tilewright to read it")))
        }
        _ => Err(Error::usage(format!(
            "a recipe begins with the line: version = 1, or version = {LATEST_VERSION}"
        ))),
    }
}

fn entry<'a>(table: &'a Table, name: &str) -> Option<&'a Toml> {
    table.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}

/// The keys of a table that are parameters, with their values as they would be typed.
fn parameters(table: &Table, other_keys: &[&str]) -> Vec<(String, String)> {
    let given = table.iter().filter(|(key, _)| !other_keys.contains(&key.to_lowercase().as_str()));
    given.map(|(key, value)| (key.clone(), typed(value))).collect()
}

/// With `is_old`, what it leaves out has its former value, if it has one.
fn read_step(step: &Toml, base: &Path, is_old: bool) -> Result<Step> {
    let named = step.as_table().and_then(|table| Some((table, entry(table, "filter")?)));
    let (table, name) =
        named.ok_or_else(|| Error::usage("it names no filter; add a line such as: filter = \"blur\""))?;
    let filter = filters::find(typed(name).trim())?;
    let mut given = parameters(table, &["filter", "enabled", "mask", "spot"]);
    let left_out = filter.params.iter().filter(|param| is_old && entry(table, param.name).is_none());
    given.extend(left_out.filter_map(|param| Some((param.name.into(), param.former?.value.into()))));
    let enabled = read_enabled(table)?;
    let files = if enabled { Files::Needed } else { Files::Optional };
    let mut step = Step::from_text(filter, &given, base, files).map_err(|error| error.at(filter.name))?;
    step.enabled = enabled;
    let spots = match entry(table, "spot") {
        None => &[][..],
        Some(Toml::Array(spots)) if spots.iter().all(Toml::is_table) => spots,
        Some(_) => return Err(Error::usage("each spot begins with the line [[step.spot]]")),
    };
    for (spot, number) in spots.iter().filter_map(Toml::as_table).zip(1..) {
        step.add_spot(&parameters(spot, &[]))
            .map_err(|error| error.at(format!("spot {number}")).at(filter.name))?;
    }
    let shapes = match entry(table, "mask") {
        None => &[][..],
        Some(Toml::Array(shapes)) => shapes,
        Some(_) => return Err(Error::usage("each shape of a mask begins with the line [[step.mask]]")),
    };
    for (shape, number) in shapes.iter().zip(1..) {
        let shape = read_shape(shape, base, files).map_err(|error| error.at(format!("mask {number}")));
        shape.and_then(|shape| step.add_to_mask(shape)).map_err(|error| error.at(filter.name))?;
    }
    Ok(step)
}

/// Each of its steps is as it would be typed, or a table as under `[[step]]`.
fn read_delivery(output: &Toml, base: &Path) -> Result<Delivery> {
    let table =
        output.as_table().ok_or_else(|| Error::usage("each output begins with the line [[output]]"))?;
    let mut delivery = Delivery::default();
    for (key, value) in parameters(table, &["steps"]) {
        delivery.set(&key, &value)?;
    }
    let steps = entry(table, "steps")
        .map_or(&[][..], |steps| steps.as_array().map_or(std::slice::from_ref(steps), Vec::as_slice));
    for (step, number) in steps.iter().zip(1..) {
        let added = match step {
            Toml::String(typed) => delivery.own.push_typed(typed, base),
            table => read_step(table, base, false).and_then(|step| delivery.own.push(step)),
        };
        added.map_err(|error| error.at(format!("step {number}")))?;
    }
    Ok(delivery)
}

/// `for_all` are the settings that win over its own.
fn write_delivery(delivery: &Delivery, for_all: &Table) -> Table {
    let mut table = Table::new();
    table.extend(delivery.name.as_ref().map(|name| ("name".into(), name.typed.clone().into())));
    table.extend(delivery.format.clone().map(|format| ("format".into(), format.into())));
    table.extend(delivery.own.output.to_table().into_iter().chain(for_all.clone()));
    if !delivery.own.steps.is_empty() {
        let steps = delivery.own.steps.iter().map(|step| write_step(step, LATEST_VERSION));
        table.insert("steps".into(), Vec::from_iter(steps).into());
    }
    table
}

fn read_shape(shape: &Toml, base: &Path, files: Files) -> Result<MaskShape> {
    let named = shape.as_table().and_then(|table| Some((table, entry(table, "shape")?)));
    let (table, name) =
        named.ok_or_else(|| Error::usage("it names no shape; add a line such as: shape = \"gradient\""))?;
    let kind = filters::find_shape(typed(name).trim())?;
    let shape = MaskShape::from_text(kind, &parameters(table, &["shape", "enabled"]), base, files);
    let mut shape = shape.map_err(|error| error.at(kind.name))?;
    shape.enabled = read_enabled(table)?;
    Ok(shape)
}

fn read_enabled(table: &Table) -> Result<bool> {
    let enabled = entry(table, "enabled").map_or(Some(true), Toml::as_bool);
    enabled.ok_or_else(|| Error::usage("enabled must be true or false"))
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

fn write_step(step: &Step, version: i64) -> Table {
    let mut table = write_arguments(heading("filter", step.filter.name, step.enabled), step);
    // Version 1 means those by leaving them out.
    table.retain(|key, _| {
        version > 1 || !step.given().any(|(param, value)| param.name == key && param.was_formerly(value))
    });
    if !step.spots().is_empty() {
        let spots = step.spots().iter().map(|spot| write_arguments(Table::new(), spot));
        table.insert("spot".into(), Vec::from_iter(spots).into());
    }
    if !step.mask().is_empty() {
        let shapes = step
            .mask()
            .iter()
            .map(|shape| write_arguments(heading("shape", shape.kind.name, shape.enabled), shape));
        table.insert("mask".into(), Vec::from_iter(shapes).into());
    }
    table
}

/// The first lines of a step or of a shape.
fn heading(key: &str, name: &str, enabled: bool) -> Table {
    let mut table = Table::from_iter([(key.into(), name.into())]);
    if !enabled {
        table.insert("enabled".into(), false.into());
    }
    table
}

fn write_arguments(mut table: Table, arguments: &Arguments) -> Table {
    for (param, value) in arguments.given() {
        let value = match *value {
            Value::Number(number) | Value::Length(Length::Pixels(number)) if number.fract() == 0.0 => {
                Toml::Integer(number as i64)
            }
            Value::Number(number) | Value::Length(Length::Pixels(number)) => Toml::Float(number),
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
                "negative:base=0.9 0.67 0.5,black=0 0 0,white=1.3 1.5 1.7,exposure=0.3,measure=extremes",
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
    fn a_version_2_recipe_opens_whole_and_is_saved_as_it_was_read() {
        let recipe = Recipe::load(Path::new("tests/fixtures/recipe-v2.toml")).unwrap();
        assert_eq!(
            (recipe.input.profile.clone(), recipe.input.page),
            (crate::colour::Profile::built_in("adobe-rgb"), Some(1))
        );
        let shown: Vec<String> = recipe.steps.iter().map(|step| format!("{step:?}")).collect();
        assert_eq!(
            shown[..4],
            [
                "crop:margin=5",
                "exposure:stops=-1 mask:gradient,from=0/0,to=0/40% mask:luminance,low=0.5,feather=0.2,combine=intersect",
                "sharpen:sigma=2 mask:ellipse,centre=50%/30.5,radius=30%/12,angle=15,feather=0.3,invert=true,opacity=0.8 mask:brush,points=5/5 40/20.25 60%/90%,radius=6,combine=subtract",
                "saturation:amount=1.5 mask:polygon,points=0/0 100%/0 50%/60%,feather=2%,refine=4 mask:colour,colour=0.2 0.4 0.8,range=0.3 (off)",
            ]
        );
        assert!(shown[4].starts_with("invert mask:file,file=") && shown[4].ends_with("mask.png"));
        assert_eq!(Recipe::parse(&recipe.to_toml(), Path::new("elsewhere")).unwrap(), recipe);
    }

    #[test]
    fn listed_outputs_are_saved_as_they_were_read() {
        let recipe = Recipe::load(Path::new("tests/fixtures/outputs-v2.toml")).unwrap();
        assert_eq!(Vec::from_iter(recipe.deliveries.iter().map(|each| each.own.steps.len())), [0, 2, 3]);
        assert_eq!(Recipe::parse(&recipe.to_toml(), Path::new("elsewhere")).unwrap(), recipe);
    }

    #[test]
    fn a_recipe_without_masks_is_saved_as_version_1() {
        assert!(fixture().to_toml().starts_with("version = 1\n"));
    }

    #[test]
    fn what_is_saved_reads_back_the_same() {
        let mut recipe = fixture();
        recipe
            .steps
            .extend(FILTERS.iter().map(|filter| Step::new(filter)).filter(|step| step.check().is_ok()));
        assert_eq!(recipe.steps.len(), 8 + FILTERS.len() - 2, "all but lut and flat-field start complete");
        assert_eq!(Recipe::parse(&recipe.to_toml(), Path::new("elsewhere")).unwrap(), recipe);
    }

    #[test]
    fn a_step_that_is_off_needs_no_file_and_is_saved_with_its_path() {
        let folder = tempfile::tempdir().unwrap();
        let gone = folder.path().join("gone");
        for lines in [
            "filter = 'lut'\nfile = 'gone'",
            "filter = 'profile'\nto = 'gone'",
            "filter = 'invert'\n[[step.mask]]\nshape = 'file'\nfile = 'gone'",
        ] {
            let parse =
                |on| Recipe::parse(&format!("version = 2\n[[step]]\nenabled = {on}\n{lines}"), folder.path());
            let recipe = parse(false).unwrap();
            assert_eq!(recipe.steps[0].unread_file(), Some(&*gone));
            assert_eq!(Recipe::parse(&recipe.to_toml(), Path::new("elsewhere")).unwrap(), recipe);
            for error in [parse(true).unwrap_err(), recipe.steps[0].clone().switched_on().unwrap_err()] {
                assert!(error.to_string().contains("gone"), "{error}");
            }
        }
    }

    #[test]
    fn the_manuals_sample_recipe_opens_as_written() {
        let page = include_str!("../../docs/command-line.md");
        let sample = page.split("```toml").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
        assert_eq!(Recipe::parse(sample, Path::new("")).unwrap().steps.len(), 2);
    }

    #[test]
    fn a_recipe_pasted_from_a_web_page_opens() {
        let recipe =
            Recipe::parse("version\u{a0}= 1\n[[step]]\nfilter =\u{a0}'invert'", Path::new("")).unwrap();
        assert_eq!(recipe.steps[0].to_string(), "invert");
    }

    #[test]
    fn a_wrong_recipe_says_where_and_why() {
        const MASKED: &str = "version = 2\n[[step]]\nfilter = 'invert'\n";
        for (text, expected) in [
            ("", "version = 1"),
            ("version = 9", "version 9"),
            ("version = 1\n[[step]]\nfilter = 'invert'\n[[step.mask]]\nshape = 'luminance'", "version = 2"),
            (
                "version = 2\n[[step]]\nfilter = 'flip'\n[[step.mask]]\nshape = 'luminance'",
                "step 1: flip: it moves pixels",
            ),
            (
                &format!("{MASKED}[[step.mask]]\nshape = 'luminance'\n[[step.mask]]\nshape = 'brush'"),
                "step 1: invert: mask 2: brush: points is missing",
            ),
            ("version = 1\nstep = [{filter = 'heal', at = '1/1', radius = 2}]", "version = 2"),
            (
                "version = 2\nstep = [{filter = 'blur', sigma = 1}, {filter = 'heal', spot = [{at = '1/1', radius = 2}, {at = '1/1', radius = 0}]}]",
                "step 2: heal: spot 2: radius must be",
            ),
            ("version = 2\nstep = [{filter = 'heal', spot = [{radius = 2}]}]", "spot 1: at is missing"),
            ("version = 2\n[[step]]\nfilter = 'heal'\n[step.spot]", "[[step.spot]]"),
            (&format!("{MASKED}[[step.spot]]"), "invert: spot 1: it takes no spots"),
            (
                &format!(
                    "version = 2\n[[step]]\nfilter = 'heal'\n{}",
                    "[[step.spot]]\nat = '1/1'\nradius = 1\n".repeat(10_001)
                ),
                "10,000 spots",
            ),
            (&format!("{MASKED}[step.mask]\nshape = 'luminance'"), "[[step.mask]]"),
            (&format!("{MASKED}{}", "[[step.mask]]\nshape = 'luminance'\n".repeat(10_001)), "10,000 shapes"),
            (
                &format!(
                    "{MASKED}[[step.mask]]\nshape = 'brush'\nradius = 1\npoints = '{}'",
                    "1/1 ".repeat(1_000_001)
                ),
                "1,000,000 points",
            ),
            ("version = 2\n[input]\npage = 0", "from 1 up"),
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
            assert!(error.cause.contains(expected), "{expected}: {error}");
        }
    }
}
