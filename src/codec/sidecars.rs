//! The files that map programs keep beside a picture: read with an input, and written with an output.

use std::io::Write;
use std::path::{Path, PathBuf};

use same_file::is_same_file;

use super::metadata::world_file::{self, find_beside};
use super::metadata::{Geo, Metadata, WorldFileSource};
use crate::base::error::{Error, InFile, Kind, Result};
use crate::base::geometry::{Affine, Size};
use crate::base::text::printable;
use crate::base::warning::{Topic, Warning};
use crate::system::atomic_file::AtomicFile;
use crate::system::small_file;

/// GeoTIFF counts a text's bytes in 16 bits.
const MOST_PROJECTION_BYTES: u64 = 60_000;

/// Places a picture by its world file, unless it has a place already, and reads its `.prj` file.
pub(super) fn read(picture: &Path, metadata: &mut Metadata) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let mut ignore = |path: &Path| {
        let text = format!("{} is damaged or cannot be read, and is ignored", name_of(path));
        warnings.push(Warning::new(Topic::Metadata, text));
    };
    let is_placed = |metadata: &Metadata| metadata.geo.as_ref().is_some_and(Geo::is_placed);
    if !is_placed(metadata) {
        for path in world_files(picture) {
            let Some(to_ground) = world_file::read(&path) else {
                ignore(&path);
                continue;
            };
            let geo = metadata.geo.get_or_insert_default();
            geo.set_to_ground(to_ground);
            geo.world_file = Some(WorldFileSource { path, picture: picture.to_owned() });
            break;
        }
    }
    if let Some(geo) = metadata.geo.as_mut().filter(|geo| geo.is_placed() && geo.projection.is_none())
        && let Some(path) = find_beside(picture, "prj")
    {
        match small_file::read(&path, MOST_PROJECTION_BYTES) {
            Ok(projection) => geo.projection = Some(projection),
            Err(_) => ignore(&path),
        }
    }
    if let Some(path) = with_suffix(picture, "msk") {
        let text = format!("its mask in {} is not read, so its holes count as data", name_of(&path));
        warnings.push(Warning::new(Topic::PartLeftOut, text));
    }
    if let Some(path) = with_suffix(picture, "aux.xml").filter(|path| says_more_than_statistics(path)) {
        metadata.left_out.note(format!("what {} says", name_of(&path)));
    }
    warnings
}

/// Most `.aux.xml` files are only GDAL's notes of a picture's statistics.
fn says_more_than_statistics(aux: &Path) -> bool {
    const ELEMENTS: [&str; 8] = [
        "<SRS",
        "<GeoTransform",
        "<GCPList",
        "<NoDataValue",
        "<Scale",
        "<Offset",
        "<CategoryNames",
        "<GDALRasterAttributeTable",
    ];
    let Ok(xml) = small_file::read(aux, 16 << 20) else { return true };
    ELEMENTS.iter().any(|element| memchr::memmem::find(&xml, element.as_bytes()).is_some())
}

/// The files that go beside an output. They are whole and on the disk, but have no names yet.
#[derive(Default)]
pub(super) struct Sidecars {
    files: Vec<(PathBuf, AtomicFile)>,
}

impl Sidecars {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// The world file, and the `.prj` file if the coordinate system is known in that form.
    pub fn new(output: &Path, geo: &Geo, overwrite: bool) -> Result<Self> {
        let mut sidecars = Self::default();
        let Some(to_ground) = geo.to_ground() else { return Ok(sidecars) };
        let path = own_world_file(output);
        let text = world_file::to_text(to_ground);
        if world_file::read(&path).is_none_or(|old| world_file::to_text(old) != text) {
            if belongs_to_another(&path, output, geo) {
                let cause = "this is the input's world file, so it is not replaced; choose another name";
                return Err(Error::new(Kind::NameTaken, cause).in_file(&path));
            }
            sidecars.add(&path, text.as_bytes(), overwrite).in_file(&path)?;
        }
        if let Some(projection) = &geo.projection {
            // Pictures that differ only in their extension share this file.
            let path = find_beside(output, "prj").unwrap_or(output.with_extension("prj"));
            if !path.is_file()
                || small_file::read(&path, MOST_PROJECTION_BYTES).ok().as_ref() != Some(projection)
            {
                sidecars.add(&path, projection, overwrite).in_file(&path)?;
            }
        }
        Ok(sidecars)
    }

    fn add(&mut self, path: &Path, contents: &[u8], overwrite: bool) -> Result<()> {
        let atomic = AtomicFile::new(path, overwrite)?;
        atomic.file().write_all(contents)?;
        atomic.sync()?;
        self.files.push((path.to_owned(), atomic));
        Ok(())
    }

    pub fn commit(self) -> Result<()> {
        for (path, atomic) in self.files {
            atomic.commit().in_file(&path)?;
        }
        Ok(())
    }
}

/// A warning for the files beside an output that map programs will take for its own, although they
/// were made for another picture.
pub(super) fn stale(output: &Path, size: Size, geo: Option<&Geo>, new: &Sidecars) -> Option<Warning> {
    let to_ground = geo.and_then(Geo::to_ground);
    let mut paths = Vec::from_iter(
        ["ovr", "msk", "aux.xml"].into_iter().filter_map(|suffix| with_suffix(output, suffix)),
    );
    for path in world_files(output) {
        let is_replaced = new.files.iter().any(|(new, _)| *new == path);
        let is_true = world_file::read(&path).zip(to_ground).is_some_and(|(old, new)| agree(old, new, size));
        if !is_replaced && !is_true && !geo.is_some_and(|geo| belongs_to_another(&path, output, geo)) {
            paths.push(path);
        }
    }
    let names: Vec<String> = paths.iter().map(|path| name_of(path)).collect();
    let text = format!(
        "files beside the output were made for an earlier picture, and will mislead map programs until they are removed: {}",
        names.join(", ")
    );
    (!names.is_empty()).then(|| Warning::new(Topic::Metadata, text))
}

/// Whether two maps put a picture's corners within a hundredth of a pixel of each other.
fn agree(first: Affine, second: Affine, size: Size) -> bool {
    let there_and_back = first.then(second.inverse());
    [[0.0, 0.0], [size.width as f64, 0.0], [0.0, size.height as f64]].into_iter().all(|corner| {
        let [x, y] = there_and_back.apply(corner);
        (x - corner[0]).hypot(y - corner[1]) < 0.01
    })
}

/// Whether `path` is the input's world file, and the input stays beside the output.
fn belongs_to_another(path: &Path, output: &Path, geo: &Geo) -> bool {
    geo.world_file.as_ref().is_some_and(|source| {
        is_same_file(path, &source.path).unwrap_or(false)
            && !is_same_file(output, &source.picture).unwrap_or(false)
    })
}

fn world_files(picture: &Path) -> impl Iterator<Item = PathBuf> {
    world_file::extensions(picture).into_iter().filter_map(|extension| find_beside(picture, &extension))
}

/// The name that GDAL tries first, in the letter case that it has already.
fn own_world_file(output: &Path) -> PathBuf {
    let extension = &world_file::extensions(output)[0];
    find_beside(output, extension).unwrap_or(output.with_extension(extension))
}

/// The file that has a picture's whole name and then this, as `map.tif.ovr` has.
fn with_suffix(picture: &Path, suffix: &str) -> Option<PathBuf> {
    let paths = [suffix, &suffix.to_uppercase()].map(|suffix| picture.with_added_extension(suffix));
    paths.into_iter().find(|path| path.is_file())
}

fn name_of(path: &Path) -> String {
    printable(&path.file_name().unwrap_or_default().to_string_lossy())
}
