//! The file in which a picture's steps are kept.

use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;

use super::folders::{Folders, beside, is_beside};
use super::own_file::{Recovered, aside, read_text, recover, write_whole};
use crate::base::error::{Error, InFile, Kind, Result};
use crate::base::text;
use crate::codec;
use crate::colour::Profile;
use crate::recipe::Recipe;

/// It is a comment, so that the file is a recipe like any other.
const VERSION_LINE: &str = "# Saved edits, version 2";

/// A damaged file gives the steps that still make sense, as when one table file has been moved.
pub(crate) fn load_edits(folders: &Folders, file: &Path, picture: &Path) -> Recovered<Recipe> {
    if is_beside(file) {
        let base = file.parent().unwrap_or(Path::new(""));
        return recover(file, |text| Recipe::parse(text, base), |text| Recipe::salvage(text, base));
    }
    recover(
        file,
        |text| parse_own(folders, text, picture),
        |text| migrated(Recipe::salvage(text, &folders.data), text, picture),
    )
}

/// A picture's edit for a job that nobody watches. One that cannot be read stays in its place and is an
/// error, this time and the next, so that the picture never goes out without it.
pub(crate) fn saved_edit(folders: &Folders, picture: &Path) -> Result<Recipe> {
    let file = folders.edits_file(picture);
    let is_missing = |file: &Path| {
        file.symlink_metadata().is_err_and(|error| {
            matches!(
                error.kind(),
                ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename
            )
        })
    };
    let edit = if is_beside(&file) {
        Recipe::load(&file)
    } else if !is_missing(&file) {
        read_text(&file).and_then(|text| parse_own(folders, &text, picture)).in_file(&file)
    } else if let Some(damaged) =
        [beside(picture), file].iter().map(|file| aside(file, 1)).find(|file| !is_missing(file))
    {
        Err(Error::new(
            Kind::Damaged,
            "the window has set it aside; mend it, remove it, or edit the picture again",
        )
        .in_file(&damaged))
    } else {
        Ok(Recipe::default())
    };
    edit.map_err(|error| {
        Error::new(Kind::Damaged, format!("its saved edit cannot be read: {error}")).in_file(picture)
    })
}

fn parse_own(folders: &Folders, text: &str, picture: &Path) -> Result<Recipe> {
    Ok(migrated(Recipe::parse_saved(text, &folders.data)?, text, picture))
}

/// Version 1 of these files read a scanner's linear file as sRGB, and what was edited so must look the same.
fn migrated(mut recipe: Recipe, text: &str, picture: &Path) -> Recipe {
    let is_old = !text.lines().any(|line| line == VERSION_LINE) && !recipe.steps.is_empty();
    if is_old
        && recipe.input.profile.is_none()
        && codec::open(picture, recipe.input.page).is_ok_and(|picture| picture.is_linear_scan)
    {
        recipe.input.profile = Profile::named("srgb", Path::new("")).ok();
    }
    recipe
}

/// Saves the change from `before` to `recipe`, and keeps what other windows have saved since `before`.
/// Returns whether the file now differs from `recipe` for that reason. No steps at all remove the user's own file.
pub(crate) fn save_edits(
    folders: &Folders,
    file: &Path,
    picture: &Path,
    before: &Recipe,
    recipe: &Recipe,
) -> Result<bool> {
    let _lock = lock_edits(folders);
    // Comparing the text spares reading the steps' files again at every edit.
    let merged = if read_text(file).is_ok_and(|text| text == edits_text(file, picture, before)) {
        recipe.clone()
    } else {
        let saved = load_edits(folders, file, picture);
        // What is missing from a damaged file was not removed by anyone.
        let base = if saved.trouble.is_some() { &Recipe::default() } else { before };
        recipe.merge(&saved.value, base)?
    };
    // Without the file beside it, older steps in the user's folder would come back.
    if merged != Recipe::default() || is_beside(file) {
        write_whole(file, &edits_text(file, picture, &merged))?;
    } else if file.exists() {
        std::fs::remove_file(file).in_file(file)?;
    }
    Ok(merged != *recipe)
}

fn edits_text(file: &Path, picture: &Path, recipe: &Recipe) -> String {
    if is_beside(file) {
        return recipe.to_toml();
    }
    format!(
        "# The steps of {}\n{VERSION_LINE}\n{}",
        text::printable(&picture.to_string_lossy()),
        recipe.to_toml()
    )
}

/// Keeps other windows from saving until the result is dropped. A disk without locks must still save.
fn lock_edits(folders: &Folders) -> Option<File> {
    std::fs::create_dir_all(&folders.data).ok()?;
    let lock = File::options().write(true).create(true).truncate(false).open(folders.data.join("edits.lock"));
    lock.ok().filter(|lock| lock.lock().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    const EDITS: &str = include_str!("../../tests/fixtures/edits-v1.toml");

    #[test]
    fn version_1_edits_are_found_by_their_name_and_saved_as_version_2() {
        let root = tempfile::tempdir().unwrap();
        let folders = Folders::within(root.path());
        let picture = Path::new("/scans/a.tif");
        let file = folders.data.join("edits/e876499f25989931.toml");
        write_whole(&file, EDITS).unwrap();
        let loaded = load_edits(&folders, &folders.edits_file(picture), picture);
        assert_eq!(format!("{:?}", loaded.value.steps), "[invert, blur:sigma=2.5 (off)]");
        save_edits(&folders, &file, picture, &loaded.value, &loaded.value).unwrap();
        assert_eq!(
            std::fs::read_to_string(&file).unwrap(),
            include_str!("../../tests/fixtures/edits-v2.toml")
        );
        save_edits(&folders, &file, picture, &loaded.value, &Recipe::default()).unwrap();
        assert!(!file.exists());
    }

    #[test]
    fn only_version_1_edits_read_a_linear_scan_as_srgb() {
        let root = tempfile::tempdir().unwrap();
        let (picture, file) = (root.path().join("a.tif"), root.path().join("edits.toml"));
        let reads_as_srgb = |software: &str, edits: &str| {
            crate::testing::scans::write_scan_by(software, &picture);
            write_whole(&file, edits).unwrap();
            load_edits(&Folders::within(root.path()), &file, &picture).value.input.profile.is_some()
        };
        assert!(reads_as_srgb("VueScan 9", EDITS) && !reads_as_srgb("A scanner", EDITS));
        assert!(!reads_as_srgb("VueScan 9", include_str!("../../tests/fixtures/edits-v2.toml")));
    }

    #[test]
    fn damaged_edits_are_set_aside_each_time_and_the_good_steps_survive() {
        let root = tempfile::tempdir().unwrap();
        let folders = Folders::within(root.path());
        let picture = Path::new("a.tif");
        let file = folders.edits_file(picture);
        let damaged = format!("{EDITS}\n[[step]]\nfilter = \"lut\"\nfile = \"gone.cube\"\n");
        for number in 1..=2 {
            write_whole(&file, &damaged).unwrap();
            let loaded = load_edits(&folders, &file, Path::new("a.tif"));
            assert_eq!(loaded.value.steps.len(), 2);
            assert!(loaded.trouble.unwrap().contains("gone.cube"));
            let aside = file.with_extension(format!("damaged-{number}"));
            assert_eq!(std::fs::read_to_string(aside).unwrap(), damaged);
        }
    }

    #[test]
    fn edits_that_are_not_utf_8_are_damage() {
        let root = tempfile::tempdir().unwrap();
        let file = root.path().join("edits.toml");
        let utf_16: Vec<u8> = format!("\u{feff}{EDITS}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        std::fs::write(&file, &utf_16).unwrap();
        let loaded = load_edits(&Folders::within(root.path()), &file, Path::new("a.tif"));
        assert!(loaded.trouble.is_some() && loaded.value.steps.is_empty());
        assert_eq!(std::fs::read(file.with_extension("damaged-1")).unwrap(), utf_16);
    }
}
