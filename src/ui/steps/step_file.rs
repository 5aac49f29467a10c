//! Steps that come from a file or the clipboard, and the saving of them as a recipe file.

use std::path::{Path, PathBuf};

use crate::base::error::{Error, InFile, Kind, Result};
use crate::filters::{self, Step};
use crate::recipe::Recipe;
use crate::storage::own_file::write_whole;
use crate::ui::kit::{Tasks, file_name};
use crate::ui::messages::notices::{Notices, Severity};
use crate::ui::request::Preset;
use crate::ui::storage::worker::Storage;

pub(crate) const STEP_FILE_EXTENSIONS: [&str; 2] = ["toml", "cube"];

#[expect(clippy::large_enum_variant, reason = "few are ever held")]
pub(crate) enum LoadedSteps {
    /// A recipe takes the place of the picture's steps.
    Recipe(Recipe),
    /// A `.cube` table joins them.
    Lut(Step),
}

impl LoadedSteps {
    pub fn load(path: &Path) -> Result<Self> {
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cube")) {
            filters::lut::from_file(path).map(Self::Lut).in_file(path)
        } else {
            Recipe::load(path).map(Self::Recipe)
        }
    }
}

/// Steps, and what a notice calls them.
pub(crate) struct NamedSteps {
    pub name: String,
    pub steps: LoadedSteps,
}

impl NamedSteps {
    pub fn load(path: &Path) -> Result<Self> {
        Ok(Self::called(&file_name(&path.with_extension("")), LoadedSteps::load(path)?))
    }

    pub fn of_preset(preset: &Preset) -> Result<Self> {
        let (name, recipe) = match preset {
            Preset::BuiltIn { name, recipe } => (name.to_string(), Recipe::parse(recipe, Path::new(""))?),
            Preset::File(path) => (file_name(&path.with_extension("")), Recipe::load_saved(path)?),
        };
        Ok(Self::called(&name, LoadedSteps::Recipe(recipe)))
    }

    fn called(name: &str, steps: LoadedSteps) -> Self {
        Self { name: format!("“{name}”"), steps }
    }

    pub fn from_clipboard(text: &str) -> Result<Self> {
        match Recipe::parse(text, Path::new("")) {
            Ok(recipe) if !recipe.steps.is_empty() => {
                Ok(Self { name: "the copied steps".into(), steps: LoadedSteps::Recipe(recipe) })
            }
            Err(error) if Recipe::lists_steps(text) => Err(error),
            _ => Err(Error::new(
                Kind::Unrecognised,
                "the clipboard holds no steps; copy them from another picture first",
            )),
        }
    }
}

#[derive(Default)]
pub(crate) struct RecipeSaver {
    /// Each gives the path that it has written.
    saves: Tasks<PathBuf>,
}

impl RecipeSaver {
    pub fn save(&mut self, storage: &Storage, path: PathBuf, recipe: &Recipe) {
        let text = recipe.to_toml();
        self.saves.push(storage.run(move |_| write_recipe(path, &text)));
    }

    pub fn poll(&mut self, notices: &mut Notices) {
        for saved in self.saves.finished() {
            if let Some(path) = notices.check("save", saved) {
                let notice = notices.tell(Severity::Done, format!("Saved {}", file_name(&path)), "");
                notice.folder = path.parent().map(Into::into);
            }
        }
    }
}

fn write_recipe(mut path: PathBuf, text: &str) -> Result<PathBuf> {
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
        // The user has agreed to replace only the name that was chosen.
        path.add_extension("toml");
        if path.exists() {
            return Err(Error::new(Kind::NameTaken, "the name is taken; choose it in full to replace it")
                .in_file(&path));
        }
    }
    write_whole(&path, text)?;
    Ok(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_clipboard_is_told_from_a_wrong_recipe_by_its_structure() {
        let fault = |text| NamedSteps::from_clipboard(text).err().map(|error| error.kind);
        assert_eq!(fault("version = 1\nstep = [{filter = 'invert'}]"), None);
        assert_eq!(fault("version = 1\n[[step]]\nfilter = 'none'"), Some(Kind::Usage));
        for text in ["", "version = 1", "Begin each with [[step]]"] {
            assert_eq!(fault(text), Some(Kind::Unrecognised), "{text}");
        }
    }
}
