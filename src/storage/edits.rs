//! The file in which a picture's steps are kept.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::copies::{Copies, EditCopy, content_of};
use super::folders::{Folders, beside, is_beside};
use super::own_file::{Recovered, aside, read_text, recover, write_whole};
use crate::base::error::{Error, InFile, Kind, Result};
use crate::base::text;
use crate::codec;
use crate::colour::Profile;
use crate::recipe::Recipe;

/// It is a comment, so that the file is a recipe like any other.
const VERSION_LINE: &str = "# Saved edits, version 2";
/// It starts the line that says what the picture held, by [`content_of`].
const CONTENT_LINE: &str = "# Content: ";

/// Where a picture's edit goes, unless there is one beside it already.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Place {
    #[default]
    UsersFolder,
    Beside,
}

pub(crate) struct Saved {
    /// Whether the file has another window's changes too.
    pub is_shared: bool,
    /// Whether it is in the user's folder although it was to go beside the picture.
    pub has_fallen_back: bool,
}

/// The edit that a picture has brought from elsewhere, if that is not in `file` yet. A picture that has
/// only been rewritten has no copy, and so keeps the edit of its path.
fn brought_edit(folders: &Folders, file: &Path, picture: &Path) -> Option<EditCopy> {
    let copies = Copies::of(folders, picture).filter(|copies| !is_beside(file) && copies.may_exist())?;
    let content = content_of(picture)?;
    let (own, departed) = copies.find(&content);
    if file.symlink_metadata().is_err() {
        return departed.or(own.filter(|_| !aside(file, 1).exists()));
    }
    // An edit of version 1 has no copy, so it must stay.
    let text = read_text(file).ok()?;
    if text.lines().take(3).find_map(|line| line.strip_prefix(CONTENT_LINE))? == content {
        departed.filter(|copy| copy.is_same_file)
    } else {
        departed.or(own)
    }
}

/// The file of a picture's steps, after those of a picture that has moved have been put there.
pub(crate) fn settled_edits_file(folders: &Folders, picture: &Path) -> PathBuf {
    let file = folders.edits_file(picture);
    let Some(copies) = Copies::of(folders, picture).filter(|_| !is_beside(&file)) else { return file };
    let brought = brought_edit(folders, &file, picture);
    let text = brought.as_ref().map_or_else(|| read_text(&file), |copy| Ok(copy.text.clone()));
    // This also gives an edit of version 1 its copy. If the disk refuses, it is tried at the next opening.
    if let (Ok(text), Some(content)) = (text, content_of(picture))
        && (brought.is_some() || copies.find(&content).0.is_none())
    {
        let _lock = lock_edits(folders);
        let is_settled =
            (brought.is_none() || write_whole(&file, &text).is_ok()) && copies.write(&content, &text).is_ok();
        // The copy of a twin that is only out of reach stays.
        if let Some(old) = brought.filter(|old| is_settled && old.is_same_file && old.has_departed) {
            std::fs::remove_file(old.file).ok();
        }
    }
    file
}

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
    } else if let Some(copy) = brought_edit(folders, &file, picture) {
        parse_own(folders, &copy.text, picture).in_file(&copy.file)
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
pub(crate) fn save_edits(
    folders: &Folders,
    place: Place,
    file: &Path,
    picture: &Path,
    before: &Recipe,
    recipe: &Recipe,
) -> Result<Saved> {
    let (_lock, beside) = (lock_edits(folders), beside(picture));
    let file = if beside.exists() { &beside } else { file };
    let content = content_of(picture);
    let text_of = |file: &Path, recipe: &Recipe| {
        if is_beside(file) { recipe.to_toml() } else { own_text(picture, content.as_deref(), recipe) }
    };
    // Comparing the text spares reading the steps' files again at every edit.
    let merged = if read_text(file).is_ok_and(|text| text == text_of(file, before)) {
        recipe.clone()
    } else {
        let saved = load_edits(folders, file, picture);
        // What is missing from a damaged file was not removed by anyone.
        let base = if saved.trouble.is_some() { &Recipe::default() } else { before };
        recipe.merge(&saved.value, base)?
    };
    let is_empty = merged == Recipe::default();
    let wants_beside = place == Place::Beside && !is_empty && !is_beside(file);
    let has_fallen_back =
        wants_beside && !(picture.exists() && write_whole(&beside, &merged.to_toml()).is_ok());
    // An empty edit is kept where older steps would otherwise come back: from the user's folder, from a
    // copy, or as a file that was set aside.
    if !is_empty || is_beside(file) || aside(file, 1).exists() {
        write_whole(file, &text_of(file, &merged))?;
    } else if file.exists() {
        std::fs::remove_file(file).in_file(file)?;
    }
    if let (Some(copies), Some(content)) = (Copies::of(folders, picture), &content) {
        let text = own_text(picture, Some(content), &merged);
        // The edit itself is safe, and the next save writes its copy again.
        if !is_empty || copies.may_exist() {
            copies.write(content, &text).ok();
        }
    }
    Ok(Saved { is_shared: merged != *recipe, has_fallen_back })
}

fn own_text(picture: &Path, content: Option<&str>, recipe: &Recipe) -> String {
    let content = content.map_or(String::new(), |content| format!("{CONTENT_LINE}{content}\n"));
    format!(
        "# The steps of {}\n{VERSION_LINE}\n{content}{}",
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
        save_edits(&folders, Place::UsersFolder, &file, picture, &loaded.value, &loaded.value).unwrap();
        assert_eq!(
            std::fs::read_to_string(&file).unwrap(),
            include_str!("../../tests/fixtures/edits-v2.toml")
        );
        save_edits(&folders, Place::UsersFolder, &file, picture, &loaded.value, &Recipe::default()).unwrap();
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

    /// Pictures, which need only be files, and what the window does with them.
    struct Shelf {
        root: tempfile::TempDir,
        folders: Folders,
    }

    impl Shelf {
        /// Each letter is a picture that holds the byte under it.
        fn with(names: &str, contents: &[u8]) -> Self {
            let root = tempfile::tempdir().unwrap();
            for (name, byte) in names.chars().zip(contents) {
                std::fs::write(root.path().join(name.to_string()), [*byte; 9000]).unwrap();
            }
            Self { folders: Folders::within(root.path()), root }
        }

        fn path(&self, name: &str) -> PathBuf {
            self.root.path().join(name)
        }

        fn rename(&self, moves: &[(&str, &str)]) {
            moves.iter().for_each(|(from, to)| std::fs::rename(self.path(from), self.path(to)).unwrap());
        }

        /// What a batch finds, which must be what the window then opens.
        fn stars(&self, name: &str) -> u8 {
            let (picture, folders) = (self.path(name), &self.folders);
            let found = saved_edit(folders, &picture).unwrap();
            assert_eq!(load_edits(folders, &settled_edits_file(folders, &picture), &picture).value, found);
            found.rating.stars()
        }

        fn rate(&self, name: &str, stars: u8, place: Place) -> Saved {
            let rated = |stars| Recipe { rating: crate::recipe::Rating::Stars(stars), ..Recipe::default() };
            let (before, picture) = (rated(self.stars(name)), self.path(name));
            save_edits(
                &self.folders,
                place,
                &self.folders.edits_file(&picture),
                &picture,
                &before,
                &rated(stars),
            )
            .unwrap()
        }
    }

    #[test]
    fn an_edit_follows_its_picture_there_and_back_and_through_a_swap() {
        let shelf = Shelf::with("ab", &[1, 2]);
        shelf.rate("a", 1, Place::UsersFolder);
        shelf.rate("b", 2, Place::UsersFolder);
        shelf.rename(&[("a", "c"), ("b", "a"), ("c", "b")]);
        assert_eq!(["a", "b"].map(|name| shelf.stars(name)), [2, 1]);
        shelf.rename(&[("a", "c")]);
        shelf.rate("c", 4, Place::UsersFolder);
        shelf.rename(&[("c", "a")]);
        assert_eq!(shelf.stars("a"), 4);
        shelf.rate("a", 0, Place::UsersFolder);
        shelf.rename(&[("a", "c")]);
        assert_eq!(shelf.stars("c"), 0);
    }

    #[test]
    fn twins_keep_separate_edits_and_a_rewritten_file_keeps_its_own() {
        let shelf = Shelf::with("abc", &[1; 3]);
        shelf.rate("a", 1, Place::UsersFolder);
        shelf.rate("b", 2, Place::UsersFolder);
        assert_eq!(shelf.stars("c"), 0);
        shelf.rename(&[("a", "y"), ("b", "x")]);
        assert_eq!(["x", "y", "c"].map(|name| shelf.stars(name)), [2, 1, 0]);
        std::fs::write(shelf.path("x"), [7; 9000]).unwrap();
        assert_eq!(shelf.stars("x"), 2);
    }

    #[test]
    fn a_version_1_edit_follows_its_picture_once_that_has_been_opened() {
        let shelf = Shelf::with("a", &[1]);
        write_whole(&shelf.folders.edits_file(&shelf.path("a")), EDITS).unwrap();
        shelf.stars("a");
        shelf.rename(&[("a", "b")]);
        assert_eq!(saved_edit(&shelf.folders, &shelf.path("b")).unwrap().steps.len(), 2);
    }

    /// The fixture holds a Unix path.
    #[cfg(unix)]
    #[test]
    fn a_version_1_copy_with_its_rating_is_found_by_its_name() {
        let shelf = Shelf::with("a", &[1]);
        let name = "copies/9000/ae5c932ab2e19291dd20c2c4ac382428-e876499f25989931.toml";
        write_whole(&shelf.folders.data.join(name), include_str!("../../tests/fixtures/edit-copy-v1.toml"))
            .unwrap();
        assert_eq!(shelf.stars("a"), 4);
    }

    #[test]
    fn an_edit_beside_its_picture_wins_and_one_that_cannot_go_there_falls_back() {
        let shelf = Shelf::with("ab", &[1, 2]);
        shelf.rate("a", 1, Place::UsersFolder);
        assert!(!shelf.rate("a", 2, Place::Beside).has_fallen_back);
        shelf.rate("a", 0, Place::UsersFolder);
        assert_eq!(std::fs::read_to_string(shelf.path("a.tilewright.toml")).unwrap(), "version = 1\n");
        assert_eq!(shelf.stars("a"), 0);
        // Even root cannot write a name that is too long.
        let long = "b".repeat(250);
        shelf.rename(&[("b", &long)]);
        assert!(shelf.rate(&long, 3, Place::Beside).has_fallen_back && shelf.stars(&long) == 3);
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
