//! How the result is to be written: a recipe's `[output]` table, or the same options typed.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::codec::WriteOptions;
use crate::raster::Depth;

const KEYS: [&str; 9] =
    ["depth", "quality", "chroma", "compression", "tiled", "pyramid", "bigtiff", "dpi", "strip"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct OutputSettings {
    pub depth: Option<Depth>,
    pub dpi: Option<f64>,
    /// Drop EXIF, XMP and IPTC.
    pub strip: bool,
    #[serde(flatten)]
    pub write: WriteOptions,
}

impl OutputSettings {
    pub(super) fn set(&mut self, key: &str, typed: &str) -> Result<()> {
        let switch = || typed.to_lowercase().parse().map_err(|_| Error::usage("must be true or false"));
        let set = match key.to_lowercase().as_str() {
            "depth" => parse_word(typed).map(|depth| self.depth = Some(depth)),
            "quality" => parse_quality(typed).map(|quality| self.write.quality = Some(quality)),
            "chroma" => parse_word(typed).map(|chroma| self.write.chroma = Some(chroma)),
            "compression" => parse_word(typed).map(|scheme| self.write.compression = Some(scheme)),
            "tiled" => switch().map(|on| self.write.tiled = on),
            "pyramid" => switch().map(|on| self.write.pyramid = on),
            "bigtiff" => switch().map(|on| self.write.bigtiff = on),
            "dpi" => parse_dpi(typed).map(|dpi| self.dpi = Some(dpi)),
            "strip" => switch().map(|on| self.strip = on),
            _ => return Err(Error::usage(text::unknown("setting", key, KEYS))),
        };
        set.map_err(|error| error.at(key))
    }
}

/// One of an enum's stored names, in any letter case.
pub(crate) fn parse_word<T: DeserializeOwned>(typed: &str) -> Result<T> {
    serde_json::from_value(typed.trim().to_lowercase().into())
        .map_err(|error| Error::usage(error.to_string().replace("variant", "value").replace('`', "\"")))
}

pub(crate) fn parse_quality(typed: &str) -> Result<u8> {
    let quality = typed.trim().parse().ok().filter(|quality| (1..=100).contains(quality));
    quality.ok_or_else(|| Error::usage("must be a whole number from 1 to 100"))
}

pub(crate) fn parse_dpi(typed: &str) -> Result<f64> {
    let dpi = typed.trim().parse().ok().filter(|dpi| (0.01..=1e7).contains(dpi));
    dpi.ok_or_else(|| Error::usage("must be a number from 0.01 to 10000000"))
}
