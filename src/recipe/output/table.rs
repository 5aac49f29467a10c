//! The table of output options, and what is done by walking it.

use toml::{Table, Value as Toml};

use super::field::{ChoiceField, NumberField, OptionKind, OptionValue, SwitchField, TextField, WholeField};
use super::option::{DialogSection, OutputOption, OutputTarget};
use super::settings::OutputSettings;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::codec::{Chroma, Compression, Format, MetadataLevel, WriteOptions};
use crate::raster::Depth;

/// In the order of `--help`.
pub(crate) static OUTPUT_OPTIONS: &[OutputOption] = &[
    DEPTH,
    DITHER,
    EXACT,
    QUALITY,
    CHROMA,
    PROGRESSIVE,
    LOSSLESS,
    COMPRESSION,
    TILED,
    PYRAMID,
    BIGTIFF,
    DPI,
    METADATA,
    STRIP,
    COPYRIGHT,
    CREATOR,
    KEEP_DATES,
];

const DEPTHS: ChoiceField<Depth> = ChoiceField {
    choices: &[(Depth::U8, "8", "8-bit"), (Depth::U16, "16", "16-bit"), (Depth::F32, "float", "float")],
    get: |settings| settings.depth,
    set: |settings, depth| settings.depth = Some(depth),
};

const DEPTH: OutputOption = OutputOption {
    value_name: Some("8|16|float"),
    section: Some(DialogSection::Format),
    default: |target| {
        let depths = depths_of(target);
        let enough = depths.iter().find(|&&depth| depth >= target.input_depth);
        enough.or(depths.last()).map(|&depth| DEPTHS.value_of(depth))
    },
    allows: |target, value| depths_of(target).iter().any(|&depth| DEPTHS.value_of(depth) == value),
    ..OutputOption::new(
        "depth",
        "Depth",
        "[default: the input's, or the nearest that the format has]",
        &DEPTHS,
    )
};

const QUALITY: OutputOption = OutputOption {
    value_name: Some("1..100"),
    section: Some(DialogSection::Encoding),
    only_if: Some(|target| target.format.is_some_and(Format::is_lossy) || is_jpeg_in_tiff(target)),
    default: |_| Some(OptionValue::Whole(WriteOptions::default().quality_or_default().into())),
    ..OutputOption::new(
        "quality",
        "Quality",
        "For lossy formats [default: 90]",
        &WholeField {
            range: 1..=100,
            get: |settings| settings.write.quality.map(u32::from),
            set: |settings, quality| settings.write.quality = Some(quality as u8),
        },
    )
};

const CHROMA: OutputOption = OutputOption {
    value_name: Some("444|420"),
    only_if: Some(|target| is_format(target, "jpg") || is_format(target, "dzi") || is_jpeg_in_tiff(target)),
    ..OutputOption::new(
        "chroma",
        "Colour sampling",
        "JPEG's colour sampling [default: 444 from quality 90 up, else 420]",
        &ChoiceField {
            choices: &[(Chroma::Full, "444", "4:4:4"), (Chroma::Halved, "420", "4:2:0")],
            get: |settings| settings.write.chroma,
            set: |settings, chroma| settings.write.chroma = Some(chroma),
        },
    )
};

const SCHEMES: ChoiceField<Compression> = ChoiceField {
    choices: &[
        (Compression::None, "none", "None"),
        (Compression::Lzw, "lzw", "LZW"),
        (Compression::Deflate, "deflate", "Deflate"),
        (Compression::Zstd, "zstd", "Zstd"),
        (Compression::Jpeg, "jpeg", "JPEG"),
    ],
    get: |settings| settings.write.compression,
    set: |settings, scheme| settings.write.compression = Some(scheme),
};

const COMPRESSION: OutputOption = OutputOption {
    value_name: Some("SCHEME"),
    section: Some(DialogSection::Encoding),
    only_if: Some(is_tiff),
    default: |_| Some(SCHEMES.value_of(WriteOptions::default().compression_or_default())),
    ..OutputOption::new(
        "compression",
        "Compression",
        "For TIFF: none, lzw, deflate, zstd or jpeg [default: deflate]",
        &SCHEMES,
    )
};

const TILED: OutputOption = OutputOption {
    only_if: Some(is_tiff),
    ..OutputOption::new(
        "tiled",
        "Tiles",
        "Write a TIFF as tiles",
        &SwitchField { get: |settings| settings.write.tiled, set: |settings, on| settings.write.tiled = on },
    )
};

const PYRAMID: OutputOption = OutputOption {
    section: Some(DialogSection::Encoding),
    only_if: Some(is_tiff),
    also_sets: Some(&TILED),
    ..OutputOption::new(
        "pyramid",
        "Tiles and a pyramid",
        "Write a TIFF as tiles, with a pyramid of smaller copies",
        &SwitchField {
            get: |settings| settings.write.pyramid,
            set: |settings, on| settings.write.pyramid = on,
        },
    )
};

const BIGTIFF: OutputOption = OutputOption {
    only_if: Some(is_tiff),
    ..OutputOption::new(
        "bigtiff",
        "BigTIFF",
        "Write BigTIFF even when 4 GiB cannot be passed",
        &SwitchField {
            get: |settings| settings.write.bigtiff,
            set: |settings, on| settings.write.bigtiff = on,
        },
    )
};

const DPI: OutputOption = OutputOption {
    value_name: Some("N"),
    ..OutputOption::new(
        "dpi",
        "Resolution",
        "The resolution [default: the input's]",
        &NumberField {
            range: 0.01..=1e7,
            get: |settings| settings.dpi,
            set: |settings, dpi| settings.dpi = Some(dpi),
        },
    )
};

const METADATA_LEVELS: ChoiceField<MetadataLevel> = ChoiceField {
    choices: &[
        (MetadataLevel::All, "all", "All"),
        (MetadataLevel::NoLocation, "no-location", "No location"),
        (MetadataLevel::Copyright, "copyright", "Copyright only"),
        (MetadataLevel::None, "none", "None"),
    ],
    get: |settings| settings.metadata,
    set: |settings, level| {
        settings.metadata = Some(level);
        settings.strip = false;
    },
};

const METADATA: OutputOption = OutputOption {
    value_name: Some("LEVEL"),
    section: Some(DialogSection::Sharing),
    default: |target| Some(METADATA_LEVELS.value_of(target.settings.metadata_level())),
    ..OutputOption::new(
        "metadata",
        "Metadata to keep",
        "What to keep of EXIF, XMP and IPTC: all, no-location, copyright (author and rights) or none [default: all]",
        &METADATA_LEVELS,
    )
};

const STRIP: OutputOption = OutputOption::new(
    "strip",
    "No metadata",
    "Drop EXIF, XMP and IPTC; the colour profile and resolution stay",
    &SwitchField {
        get: |settings| settings.strip,
        set: |settings, on| {
            settings.strip = on;
            if on {
                settings.metadata = None;
            }
        },
    },
);

const DITHER: OutputOption = OutputOption::new(
    "dither",
    "Dither",
    "Round to the output's depth by chance, so that smooth skies show no bands",
    &SwitchField { get: |settings| settings.dither, set: |settings, on| settings.dither = on },
);

const EXACT: OutputOption = OutputOption::new(
    "exact",
    "Exact",
    "Shrink from every pixel, never from a pyramid's level or a JPEG's block means",
    &SwitchField { get: |settings| settings.exact, set: |settings, on| settings.exact = on },
);

const PROGRESSIVE: OutputOption = OutputOption {
    only_if: Some(|target| is_format(target, "jpg")),
    ..OutputOption::new(
        "progressive",
        "Progressive",
        "Write a JPEG that is smaller and shows early; it is held whole in memory",
        &SwitchField {
            get: |settings| settings.write.progressive,
            set: |settings, on| settings.write.progressive = on,
        },
    )
};

const LOSSLESS: OutputOption = OutputOption {
    only_if: Some(|target| target.format.is_some_and(|format| format.lossless_quality().is_some())),
    ..OutputOption::new(
        "lossless",
        "Lossless",
        "Write a WebP without loss",
        &SwitchField { get: |settings| settings.lossless, set: |settings, on| settings.lossless = on },
    )
};

const COPYRIGHT: OutputOption = OutputOption {
    section: Some(DialogSection::Sharing),
    value_name: Some("TEXT"),
    ..OutputOption::new(
        "copyright",
        "Copyright",
        "The copyright notice, in EXIF and XMP, whatever else is dropped",
        &TextField { get: |settings| &settings.copyright, set: |settings, text| settings.copyright = text },
    )
};

const CREATOR: OutputOption = OutputOption {
    section: Some(DialogSection::Sharing),
    value_name: Some("TEXT"),
    ..OutputOption::new(
        "creator",
        "Creator",
        "The photographer's name, likewise",
        &TextField { get: |settings| &settings.creator, set: |settings, text| settings.creator = text },
    )
};

const KEEP_DATES: OutputOption = OutputOption::new(
    "keep-dates",
    "Keep the file's date",
    "Give the output the input's time of modification",
    &SwitchField { get: |settings| settings.keep_dates, set: |settings, on| settings.keep_dates = on },
);

fn is_format(target: &OutputTarget, extension: &str) -> bool {
    target.format.is_some_and(|format| format.extensions.contains(&extension))
}

fn is_tiff(target: &OutputTarget) -> bool {
    is_format(target, "tif")
}

fn is_jpeg_in_tiff(target: &OutputTarget) -> bool {
    is_tiff(target) && target.settings.write.compression == Some(Compression::Jpeg)
}

fn depths_of(target: &OutputTarget) -> &'static [Depth] {
    target.format.map_or(&[], |format| format.depths(&target.settings.write))
}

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
    use crate::codec::writable_format;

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
        assert_eq!(shown("tif", ""), ["compression", "pyramid"]);
        assert_eq!(shown("tif", "compression=jpeg"), ["compression", "quality", "pyramid"]);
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
