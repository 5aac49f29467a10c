//! What is done by walking the table of output options.

use toml::{Table, Value as Toml};

use super::field::{OptionKind, OptionValue};
use super::option::{DialogSection, OutputOption};
use super::settings::OutputSettings;
use super::table::OUTPUT_OPTIONS;
use crate::base::error::{Error, Result};
use crate::base::text;

impl DialogSection {
    /// Its options from the top down. Choices come first, as they decide which others apply.
    pub fn options(self) -> Vec<&'static OutputOption> {
        let mut options: Vec<_> =
            OUTPUT_OPTIONS.iter().filter(|option| option.section == Some(self)).collect();
        options.sort_by_key(|option| !matches!(option.kind(), OptionKind::Choice(_)));
        options
    }
}

impl OutputSettings {
    /// Sets the option that a recipe calls `key`, from its value as it would be typed.
    pub(in crate::recipe) fn set(&mut self, key: &str, typed: &str) -> Result<()> {
        let Some(option) =
            OUTPUT_OPTIONS.iter().find(|option| option.key.eq_ignore_ascii_case(&key.replace('_', "-")))
        else {
            let keys = OUTPUT_OPTIONS.iter().map(|option| option.key);
            return Err(Error::usage(text::unknown("setting", key, keys)));
        };
        let value = option.kind().parse(typed).map_err(|error| error.at(key))?;
        option.set(self, value);
        Ok(())
    }

    /// Itself, unless the window has let text in that a recipe would refuse.
    pub fn checked(&self) -> Result<Self> {
        Self::from_table(&self.to_table())
    }

    fn from_table(table: &Table) -> Result<Self> {
        let mut settings = Self::default();
        for (key, value) in table {
            settings.set(key, &value.as_str().map_or_else(|| value.to_string(), Into::into))?;
        }
        Ok(settings)
    }

    /// The options that are set, with their values.
    pub fn given(&self) -> impl Iterator<Item = (&'static OutputOption, OptionValue)> {
        OUTPUT_OPTIONS.iter().filter_map(|option| Some((option, option.get(self)?)))
    }

    /// Takes over every option that is set in `other`.
    pub fn overlay(&mut self, other: &Self) {
        for (option, value) in other.given() {
            option.set(self, value);
        }
    }

    /// A recipe's `[output]` table: the options for every output, then those for some formats.
    pub(in crate::recipe) fn to_table(&self) -> Table {
        let mut given: Vec<_> = self.given().collect();
        given.sort_by_key(|(option, _)| option.only_if.is_some());
        let mut table = Table::new();
        for (option, value) in given {
            let value = match value {
                OptionValue::Switch(on) => Toml::Boolean(on),
                OptionValue::Whole(whole) => Toml::Integer(whole.into()),
                OptionValue::Number(number) => Toml::Float(number),
                OptionValue::Choice(name) => Toml::String(name.into()),
                OptionValue::Text(text) => Toml::String(text),
            };
            table.insert(option.key.into(), value);
        }
        table
    }
}

impl serde::Serialize for OutputSettings {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_table().serialize(serializer)
    }
}

impl<'a> serde::Deserialize<'a> for OutputSettings {
    fn deserialize<D: serde::Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_table(&Table::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::codec::{MetadataLevel, writable_format};
    use crate::raster::Depth;
    use crate::recipe::output::option::OutputTarget;
    use crate::recipe::output::table::{DEPTH, PYRAMID};

    fn settings(pairs: &str) -> OutputSettings {
        let mut settings = OutputSettings::default();
        for pair in pairs.split_whitespace() {
            let (key, typed) = pair.split_once('=').unwrap();
            settings.set(key, typed).unwrap();
        }
        settings
    }

    fn target<'a>(extension: &str, settings: &'a OutputSettings) -> OutputTarget<'a> {
        OutputTarget { format: Some(writable_format(extension).unwrap()), settings, input_depth: Depth::U16 }
    }

    #[test]
    fn every_value_of_every_option_reaches_a_field_of_its_own() {
        for option in OUTPUT_OPTIONS {
            let values = match option.kind() {
                OptionKind::Text => vec![OptionValue::Text("© Ann".into())],
                OptionKind::Switch => vec![OptionValue::Switch(true)],
                OptionKind::Whole(range) => [*range.start(), *range.end()].map(OptionValue::Whole).into(),
                OptionKind::Number(range) => [*range.start(), *range.end()].map(OptionValue::Number).into(),
                OptionKind::Choice(choices) => {
                    choices.iter().map(|choice| OptionValue::Choice(choice.name)).collect()
                }
            };
            for value in values {
                let mut settings = OutputSettings::default();
                option.set(&mut settings, value.clone());
                let given: Vec<_> = settings.given().map(|(option, value)| (option.key, value)).collect();
                assert_eq!(given, [(option.key, value)]);
            }
            assert_eq!(option.value_name.is_none(), matches!(option.kind(), OptionKind::Switch));
        }
    }

    #[test]
    fn recipes_are_written_as_the_first_release_wrote_them() {
        let all = settings(
            "Depth=Float quality=85 chroma=420 compression=lzw tiled=true pyramid=TRUE bigtiff=true dpi=300 strip=true",
        );
        let expected = "depth = \"float\"\ndpi = 300.0\nstrip = true\nquality = 85\nchroma = \"420\"\n\
            compression = \"lzw\"\ntiled = true\npyramid = true\nbigtiff = true\n";
        assert_eq!(all.to_table().to_string(), expected);
        assert!(settings("strip=false").to_table().is_empty());
    }

    #[test]
    fn an_overlay_changes_only_what_it_sets() {
        let mut saved = settings("quality=85 dpi=300 strip=true");
        saved.overlay(&settings("quality=60 tiled=true"));
        assert_eq!(saved, settings("quality=60 dpi=300 strip=true tiled=true"));
    }

    #[test]
    fn of_strip_and_metadata_the_overlay_wins() {
        for (saved, typed, expected) in [
            ("strip=true", "metadata=copyright", MetadataLevel::Copyright),
            ("metadata=copyright", "strip=true", MetadataLevel::None),
            ("metadata=no-location strip=false", "", MetadataLevel::NoLocation),
        ] {
            let mut saved = settings(saved);
            saved.overlay(&settings(typed));
            assert_eq!(saved.metadata_level(), expected);
        }
    }

    #[test]
    fn values_out_of_range_are_refused() {
        for (key, typed) in
            [("quality", "0"), ("quality", "1.5"), ("dpi", "nan"), ("depth", "12"), ("strip", "1")]
        {
            assert!(OutputSettings::default().set(key, typed).is_err(), "{key} = {typed}");
        }
    }

    #[test]
    fn controls_follow_the_format_and_the_other_settings() {
        let shown = |extension, pairs| {
            let settings = settings(pairs);
            let mut options = DialogSection::Encoding.options();
            options.retain(|option| option.applies_to(&target(extension, &settings)));
            options.iter().map(|option| option.key).collect::<Vec<_>>()
        };
        assert_eq!(shown("tif", ""), ["compression", "pyramid", "cog"]);
        assert_eq!(shown("tif", "compression=jpeg"), ["compression", "quality", "pyramid", "cog"]);
        assert_eq!(shown("jpg", ""), ["quality"]);
        assert!(shown("png", "").is_empty());

        let mut float = settings("depth=float");
        let depth = |extension| DEPTH.control_value(&target(extension, &float)).unwrap();
        assert_eq!(["tif", "png", "jpg"].map(depth), ["float", "16", "8"].map(OptionValue::Choice));
        let offered = DEPTH.control_kind(&target("png", &float));
        assert!(matches!(offered, OptionKind::Choice(choices) if choices.len() == 2));

        PYRAMID.set_by_control(&mut float, OptionValue::Switch(true));
        assert!(float.write.pyramid && float.write.tiled);
    }
}
