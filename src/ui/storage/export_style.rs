//! How pictures go out: the answers that the export dialog and the batch dialog share.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Kind, Result};
use crate::codec::{self, Compression, Format};
use crate::filters::{self, Files, Step};
use crate::recipe::{Delivery, OutputSettings, Recipe, Template};

const VERSION: i64 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ExportStyle {
    /// Without one, it is beside the source.
    pub folder: Option<PathBuf>,
    /// A template, which may have subfolders. If it is empty, the dialog's usual names serve.
    pub names: String,
    /// An extension. Without one, each picture keeps its format.
    pub format: Option<String>,
    pub size: OutputSize,
    /// The name of a profile to convert to.
    pub profile: Option<String>,
    pub sharpening: Sharpening,
    pub watermark: String,
    pub output: OutputSettings,
}

/// Each length is that of the longer side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum OutputSize {
    #[default]
    Full,
    Pixels(f64),
    Centimetres(f64),
    Inches(f64),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Sharpening {
    #[default]
    None,
    Screen,
    Print,
}

impl ExportStyle {
    pub const PRINT_DPI: f64 = 300.0;

    pub fn parse(text: &str) -> Result<Self> {
        let damaged = |error: toml::de::Error| Error::new(Kind::Damaged, error.message());
        let table: toml::Table = text.parse().map_err(damaged)?;
        if table.get("version").and_then(toml::Value::as_integer) != Some(VERSION) {
            return Err(Error::new(Kind::Unsupported, "its version is not one that this Tilewright reads"));
        }
        table.try_into().map_err(damaged)
    }

    pub fn to_toml(&self) -> Result<String> {
        Ok(format!(
            "version = {VERSION}\n{}",
            toml::to_string(self).map_err(|error| Error::usage(error.to_string()))?
        ))
    }

    pub fn chosen_format(&self) -> Option<&'static Format> {
        codec::writable_format(self.format.as_ref()?).ok()
    }

    pub fn template(&self) -> Result<Option<Template>> {
        Some(self.names.trim()).filter(|names| !names.is_empty()).map(str::parse).transpose()
    }

    /// `format` is the one that will be written, if all outputs have one.
    pub fn delivery(&self, format: Option<&Format>) -> Result<Delivery> {
        let mut own = Recipe { steps: self.steps()?, output: self.output.checked()?, ..Recipe::default() };
        // A control that is hidden or has no such choice may have left its value behind.
        let write = &mut own.output.write;
        write.bilevel &= format.is_none_or(|format| format.extensions[0] == "tif");
        let unfit = if write.bilevel { Compression::Jpeg } else { Compression::Group4 };
        write.compression.take_if(|compression| *compression == unfit);
        if let Some(format) = format {
            own.output.depth.take_if(|depth| !format.depths(&own.output.write).contains(depth));
        }
        Ok(Delivery {
            name: self.template().map_err(|error| error.at("names"))?,
            format: self.format.clone(),
            own,
        })
    }

    /// Sharpening follows the resize, which is what it makes up for.
    fn steps(&self) -> Result<Vec<Step>> {
        let step = |name: &str, values: &[(&str, &str)]| {
            let typed = Vec::from_iter(values.iter().map(|&(key, value)| (key.to_owned(), value.to_owned())));
            Step::from_text(filters::find(name)?, &typed, Path::new(""), Files::Needed)
                .map_err(|error| error.at(name))
        };
        let dpi = self.output.dpi.unwrap_or(Self::PRINT_DPI).to_string();
        let within = |side: String, limit| step("resize", &[("width", &side), ("height", &side), limit]);
        let resize = match self.size {
            OutputSize::Full => None,
            OutputSize::Pixels(side) => Some(within(side.round().to_string(), ("enlarge", "false"))),
            OutputSize::Centimetres(side) => Some(within(format!("{side}cm"), ("dpi", &dpi))),
            OutputSize::Inches(side) => Some(within(format!("{side}in"), ("dpi", &dpi))),
        };
        let sharpen =
            |sigma, amount| step("sharpen", &[("sigma", sigma), ("amount", amount), ("luma", "true")]);
        let steps = [
            resize,
            self.profile.as_ref().map(|profile| step("profile", &[("to", profile)])),
            match self.sharpening {
                Sharpening::None => None,
                Sharpening::Screen => Some(sharpen("0.6", "0.6")),
                Sharpening::Print => Some(sharpen("1.2", "0.8")),
            },
            Some(self.watermark.trim())
                .filter(|text| !text.is_empty())
                .map(|text| step("watermark", &[("text", text)])),
        ];
        steps.into_iter().flatten().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_1_preset_opens_whole_and_is_saved_the_same() {
        let style =
            ExportStyle::parse(include_str!("../../../tests/fixtures/export-preset-v1.toml")).unwrap();
        let Delivery { own, format, .. } = style.delivery(None).unwrap();
        assert_eq!(
            Vec::from_iter(own.steps.iter().map(|step| step.filter.name)),
            ["resize", "profile", "sharpen", "watermark"]
        );
        assert_eq!(
            (format.as_deref(), own.output.write.quality, &*own.output.copyright),
            (Some("jpg"), Some(85), "© Ann, 2026")
        );
        assert_eq!(
            (style.size, style.folder.as_deref()),
            (OutputSize::Centimetres(30.0), Some(Path::new("/prints")))
        );
        assert_eq!(ExportStyle::parse(&style.to_toml().unwrap()).unwrap(), style);
    }
}
