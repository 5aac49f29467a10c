//! What a batch needs to know of the outputs that are folders of tiles.

use std::path::{Path, PathBuf};

use super::format::SideFolder;
use super::formats::deepzoom;
use super::registry::{FORMATS, output_format};
use crate::base::geometry::Size;

fn kind_of(output: &Path) -> Option<&'static SideFolder> {
    output_format(output).ok()?.writer.as_ref()?.folder.as_ref()
}

/// The file that stands for an output: itself, unless it is a folder.
pub(crate) fn main_file(output: &Path) -> PathBuf {
    kind_of(output).and_then(|kind| kind.descriptor).map_or_else(|| output.into(), |name| output.join(name))
}

/// Where an output keeps its tiles, if it has any.
pub(crate) fn tiles_folder(output: &Path) -> Option<PathBuf> {
    kind_of(output).map(|kind| (kind.path)(output))
}

/// Whether an output has every tile of a picture of this size. A plain file lacks none.
pub(crate) fn has_all_tiles(output: &Path, size: Size) -> bool {
    kind_of(output).is_none_or(|kind| (kind.is_whole)(output, size))
}

/// The folder that a file would be a tile of, by its name.
pub(crate) fn folder_of_tile(file: &Path) -> Option<&Path> {
    let mut kinds = FORMATS.iter().filter_map(|format| format.writer.as_ref()?.folder.as_ref());
    kinds.find_map(|kind| {
        let folder = file.ancestors().nth(kind.depth)?;
        (kind.may_hold)(file.strip_prefix(folder).ok()?, false).then_some(folder)
    })
}

/// `a.dzi` for `a_files/9/0_0.jpeg`, and `a.iiif` for a tile in that.
pub(crate) fn owner_of_tile(file: &Path) -> Option<PathBuf> {
    let folder = folder_of_tile(file)?;
    kind_of(folder).map(|_| folder.into()).or_else(|| deepzoom::owner_of(folder))
}
