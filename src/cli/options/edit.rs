//! The options that say what to do to each picture.

use std::path::{Path, PathBuf};

use clap::Args;

use super::output_flags::OutputFlags;
use crate::base::error::Result;
use crate::colour::Profile;
use crate::recipe::Recipe;
use crate::storage::folders::Folders;

/// What to do to each picture.
#[derive(Args)]
pub(in crate::cli) struct Edit {
    /// name, name:value or name:key=value,key=value; "tilewright filters" lists them
    #[arg(value_name = "STEP")]
    steps: Vec<String>,
    /// Steps and output settings from a file; typed steps follow its steps, and options win over its settings
    #[arg(long, value_name = "FILE")]
    recipe: Option<PathBuf>,
    /// Start with each picture's own steps: those in NAME.EXT.tilewright.toml beside it, or else those that the window saved
    #[arg(long)]
    saved_edits: bool,
    /// Read the input as srgb, linear, display-p3, adobe-rgb or an ICC file, whatever it says itself
    #[arg(long, value_name = "PROFILE", value_parser = |name: &str| Profile::named(name, Path::new("")), help_heading = "Input")]
    assume_profile: Option<Profile>,
    /// The page of a multi-page input, from 1; or all of them, into one TIFF or into a batch's names with {page}
    #[arg(long, value_name = "N|all", help_heading = "Input")]
    page: Option<String>,
    /// How a raw file is developed: with a tone curve like a camera's own, or with none, as for a photographed negative
    #[arg(long, value_name = "camera|neutral", help_heading = "Input")]
    develop: Option<String>,
    /// The temperature of the light that a raw file is balanced for; by default, as shot
    #[arg(long, value_name = "K", help_heading = "Input")]
    kelvin: Option<String>,
    /// The tint of that light; above 0 makes the picture more magenta
    #[arg(long, value_name = "N", allow_negative_numbers = true, help_heading = "Input")]
    tint: Option<String>,
    #[command(flatten)]
    output: OutputFlags,
}

impl Edit {
    /// Where to look for each picture's own edit, if that is wanted.
    pub fn saved_edits(&self) -> Option<Folders> {
        self.saved_edits.then(Folders::of_user)
    }

    /// The recipe file with the typed steps and options laid over it, all checked.
    pub fn recipe(&self) -> Result<Recipe> {
        let mut recipe = match &self.recipe {
            Some(path) => Recipe::load(path)?,
            None => Recipe::default(),
        };
        for step in &self.steps {
            recipe.push_typed(step, Path::new(""))?;
        }
        recipe.input.profile = self.assume_profile.clone().or(recipe.input.profile);
        for (key, typed) in
            [("page", &self.page), ("develop", &self.develop), ("kelvin", &self.kelvin), ("tint", &self.tint)]
        {
            if let Some(typed) = typed {
                recipe.input.set(key, typed, Path::new(""))?;
            }
        }
        recipe.output.overlay(&self.output.settings);
        for delivery in recipe.each_delivery() {
            recipe.for_delivery(&delivery)?.check(None)?;
        }
        Ok(recipe)
    }
}
