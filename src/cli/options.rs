//! The options that several commands share.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::backend::{Backends, Caps, Choice};
use crate::base::error::{Error, Result};
use crate::base::geometry::Size;
use crate::codec::{Chroma, Compression};
use crate::colour::Profile;
use crate::job::Resources;
use crate::raster::Depth;
use crate::recipe::{self, Recipe, parse_word};
use crate::system::Workspace;

/// What to do to each picture.
#[derive(Args)]
pub(super) struct Edit {
    /// name, name:value or name:key=value,key=value; "tilewright filters" lists them
    #[arg(value_name = "STEP")]
    steps: Vec<String>,
    /// Steps and output settings from a file; typed steps follow its steps, and options win over its settings
    #[arg(long, value_name = "FILE")]
    recipe: Option<PathBuf>,
    /// Read the input as srgb, linear, display-p3, adobe-rgb or an ICC file, whatever it says itself
    #[arg(long, value_name = "PROFILE", value_parser = |name: &str| Profile::named(name, Path::new("")), help_heading = "Input")]
    assume_profile: Option<Profile>,
    /// The page of a multi-page input, from 1
    #[arg(long, value_name = "N", value_parser = parse_count, help_heading = "Input")]
    page: Option<usize>,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
struct Output {
    /// [default: the input's, or the nearest that the format has]
    #[arg(long, value_name = "8|16|float", value_parser = parse_word::<Depth>)]
    depth: Option<Depth>,
    /// For lossy formats [default: 90]
    #[arg(long, value_name = "1..100", value_parser = recipe::parse_quality)]
    quality: Option<u8>,
    /// JPEG's colour sampling [default: 444 from quality 90 up, else 420]
    #[arg(long, value_name = "444|420", value_parser = parse_word::<Chroma>)]
    chroma: Option<Chroma>,
    /// For TIFF: none, lzw, deflate, zstd or jpeg [default: deflate]
    #[arg(long, value_name = "SCHEME", value_parser = parse_word::<Compression>)]
    compression: Option<Compression>,
    /// Write a TIFF as tiles
    #[arg(long)]
    tiled: bool,
    /// Write a TIFF as tiles, with a pyramid of smaller copies
    #[arg(long)]
    pyramid: bool,
    /// Write BigTIFF even when 4 GiB cannot be passed
    #[arg(long)]
    bigtiff: bool,
    /// The resolution [default: the input's]
    #[arg(long, value_name = "N", value_parser = recipe::parse_dpi)]
    dpi: Option<f64>,
    /// Drop EXIF, XMP and IPTC; the colour profile and resolution stay
    #[arg(long)]
    strip: bool,
}

impl Edit {
    /// The recipe file with the typed steps and options laid over it, all checked.
    pub fn recipe(&self) -> Result<Recipe> {
        let mut recipe = self.recipe.as_deref().map(Recipe::load).transpose()?.unwrap_or_default();
        for step in &self.steps {
            recipe.push(recipe::parse_step(step, Path::new(""))?)?;
        }
        recipe.input.profile = self.assume_profile.clone().or(recipe.input.profile);
        recipe.input.page = self.page.or(recipe.input.page);
        let (typed, saved) = (&self.output, &mut recipe.output);
        saved.depth = typed.depth.or(saved.depth);
        saved.dpi = typed.dpi.or(saved.dpi);
        saved.strip |= typed.strip;
        saved.write.quality = typed.quality.or(saved.write.quality);
        saved.write.chroma = typed.chroma.or(saved.write.chroma);
        saved.write.compression = typed.compression.or(saved.write.compression);
        saved.write.tiled |= typed.tiled;
        saved.write.pyramid |= typed.pyramid;
        saved.write.bigtiff |= typed.bigtiff;
        Ok(recipe)
    }
}

/// What the work may use.
#[derive(Args)]
#[command(next_help_heading = "Machine")]
pub(super) struct Machine {
    /// auto: whatever finishes first; cpu; gpu; opencl: the best device of any type; or an index from "tilewright devices" [default: auto]
    #[arg(long, value_name = "DEVICE")]
    pub device: Option<Choice>,
    /// The budget for pixels in memory (256MiB, 2G); beyond it they go to a scratch file [default: a quarter of memory]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory: Option<usize>,
    /// Lower the device's limit for one allocation, CL_DEVICE_MAX_MEM_ALLOC_SIZE
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_alloc: Option<usize>,
    /// Lower the total that may be allocated on the device
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    device_memory: Option<usize>,
    /// CPU threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    threads: Option<usize>,
    /// Where scratch files go [default: the user's cache folder]
    #[arg(long, value_name = "DIR")]
    scratch: Option<PathBuf>,
}

impl Machine {
    /// Sets the number of threads for the whole process.
    pub fn start(&self) -> Result<Resources> {
        if let Some(threads) = self.threads {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.min(1024)).build_global();
            pool.map_err(|error| Error::failed(format!("cannot start {threads} threads: {error}")))?;
        }
        let mut workspace = Workspace::default();
        workspace.memory = self.memory.unwrap_or(workspace.memory);
        workspace.scratch = self.scratch.clone().unwrap_or(workspace.scratch);
        let backends = Backends::new(Caps { max_alloc: self.max_alloc, device_memory: self.device_memory });
        Ok(Resources::new(backends.into(), self.device.unwrap_or_default(), workspace))
    }
}

pub(super) fn parse_count(typed: &str) -> Result<usize> {
    typed
        .parse()
        .ok()
        .filter(|&count| count > 0)
        .ok_or_else(|| Error::usage("must be a whole number from 1 up"))
}

pub(super) fn parse_dimensions(typed: &str) -> Result<Size> {
    let (width, height) =
        typed.split_once(['x', 'X', '×']).ok_or_else(|| Error::usage("must be like 8165x4915"))?;
    Size::new(parse_count(width)?, parse_count(height)?).within_limits()
}

/// `K`, `KiB` and `KB` all mean 1024, as they do for memory.
fn parse_size(typed: &str) -> Result<usize> {
    let lower = typed.trim().to_lowercase();
    let (number, unit) = lower.split_at(lower.find(char::is_alphabetic).unwrap_or(lower.len()));
    let prefix = unit.strip_suffix("ib").or(unit.strip_suffix('b')).unwrap_or(unit);
    let power = ["", "k", "m", "g", "t"].iter().position(|&known| known == prefix);
    let bytes = number
        .trim()
        .parse::<f64>()
        .ok()
        .zip(power)
        .map(|(number, power)| number * 1024f64.powi(power as i32));
    let bytes = bytes.filter(|bytes| (1.0..1e18).contains(bytes));
    bytes.map(|bytes| bytes as usize).ok_or_else(|| Error::usage("must be a size such as 256MiB or 2G"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_binary_however_they_are_spelled() {
        let sizes = ["4096", "4k", "4 KiB", "1.5MB", "2G"].map(|typed| parse_size(typed).unwrap());
        assert_eq!(sizes, [4096, 4096, 4096, 3 << 19, 2 << 30]);
        assert!(["", "0", "-1G", "lots", "2X", "1e99"].iter().all(|typed| parse_size(typed).is_err()));
    }
}
