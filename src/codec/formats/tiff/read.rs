//! Opens a TIFF file: sorts its directories into pages and their smaller copies, and reads the metadata.

use std::collections::HashSet;
use std::sync::Arc;

use super::page::TiffPage;
use super::source;
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::base::warning::{Topic, Warning};
use crate::codec::errors::damaged;
use crate::codec::format::PictureHeader;
use crate::codec::formats::camera_raw;
use crate::codec::io::bytes::Bytes;
use crate::codec::io::input_file::InputFile;
use crate::codec::metadata::ifd::{Ifd, TiffStructure, tag};
use crate::codec::metadata::{Exif, Geo, Metadata, photoshop, resolution};
use crate::codec::samples::encoding::SampleFormat;
use crate::raster::{Input, Shape, Source};
use crate::system::Workspace;

const REDUCED: usize = 1;
const MASK: usize = 4;
const MOST_DIRECTORIES: usize = 1 << 20;

/// A page and the directories that go with it.
struct Family<'a> {
    main: Ifd<'a, InputFile>,
    others: Vec<Ifd<'a, InputFile>>,
}

pub(super) fn open(file: &InputFile, number: usize) -> Result<PictureHeader> {
    let mut warnings = Vec::new();
    let (Family { main, others }, pages) = find(TiffStructure::new(file)?, number, &mut warnings)?;
    let mut metadata = metadata(&main)?;
    let profile = metadata.icc.clone();
    let page = Arc::new(TiffPage::new(&main, &mut metadata.icc)?);
    let shape = Shape { size: page.size, layout: page.model.layout() };

    let levels = levels(&others, shape, profile, file.length());
    warnings.extend(losses(&page, &main, &others));
    let details = details(&page, main.structure.big, levels.len());
    let decode = move |workspace: &Workspace| source::decode(&page, workspace);
    Ok(PictureHeader { metadata, pages, details, warnings, levels, ..PictureHeader::new(shape, decode) })
}

/// What the file holds that reading it changes or leaves out.
fn losses(page: &TiffPage, main: &Ifd<InputFile>, others: &[Ifd<InputFile>]) -> Vec<Warning> {
    let mut warnings = Vec::from_iter(page.model.colour.warning());
    let mut warn = |topic, text| warnings.push(Warning::new(topic, text));
    if page.samples > page.kept.len() {
        warn(Topic::PartLeftOut, "its extra channels that are not marked as alpha are dropped");
    }
    if page.model.layout().alpha && !main.has(tag::EXTRA_SAMPLES) {
        warn(Topic::Converted, "its fourth channel is not marked, and is taken as alpha");
    }
    if page.encoding.format == SampleFormat::Signed {
        warn(Topic::Converted, "its signed samples are shifted, so that the lowest is black");
    }
    if !main.is_whole() {
        warn(Topic::Damage, "some of its metadata lies past the end of the file, and is dropped");
    }
    if page.sparse {
        warn(Topic::Damage, "some of its strips or tiles are not stored, and are read as zero");
    }
    if others.iter().any(|ifd| kind(ifd) & MASK != 0) {
        warn(Topic::PartLeftOut, "its separate transparency mask is dropped");
    }
    if main.has(tag::PHOTOSHOP_LAYERS) {
        warn(Topic::PartLeftOut, "its Photoshop layers are dropped; the flattened picture is used");
    }
    warnings
}

fn kind(ifd: &Ifd<InputFile>) -> usize {
    ifd.integer(tag::SUBFILE_TYPE, 0).unwrap_or(0)
}

/// The wanted page, or the first if there is no such page, and the number of pages.
fn find<'a>(
    structure: TiffStructure<'a, InputFile>,
    wanted: usize,
    warnings: &mut Vec<Warning>,
) -> Result<(Family<'a>, usize)> {
    let main = structure.directory(structure.first)?;
    let mut offset = main.next;
    let mut seen = HashSet::from([0, structure.first]);
    // A file may start with a thumbnail, and have the picture after it or under it.
    let mut family = Family::new(main)?;
    let mut pages = usize::from(kind(&family.main) & REDUCED == 0);
    // Directories that overlap could take far longer to read than the file is long.
    let mut gathering = true;
    let mut room = structure.source.length();
    while seen.len() < MOST_DIRECTORIES && seen.insert(offset) {
        let is_sound = |ifd: &Ifd<InputFile>| ifd.has(tag::WIDTH) && ifd.table_length <= room;
        let Some(ifd) = structure.directory(offset).ok().filter(is_sound) else {
            let text = format!("the file is cut short or damaged after page {}", pages.max(1));
            warnings.push(Warning::new(Topic::Damage, text));
            break;
        };
        offset = ifd.next;
        room -= ifd.table_length;
        if kind(&ifd) & (REDUCED | MASK) == 0 {
            gathering = pages == wanted;
            pages += 1;
            if gathering {
                family = Family::new(ifd)?;
            }
        } else if gathering && family.others.len() < 64 {
            family.others.push(ifd);
        }
    }
    Ok((family, pages.max(1)))
}

impl<'a> Family<'a> {
    fn new(mut main: Ifd<'a, InputFile>) -> Result<Self> {
        let offsets = main.integers(tag::SUB_IFDS).unwrap_or_default();
        let mut others: Vec<_> =
            offsets.iter().take(64).filter_map(|&at| main.structure.directory(at).ok()).collect();
        let is_sensor_data =
            |ifd: &Ifd<InputFile>| matches!(ifd.integer(tag::PHOTOMETRIC, 0), Ok(32803 | 34892));
        if main.has(tag::DNG_VERSION) || is_sensor_data(&main) || others.iter().any(is_sensor_data) {
            return Err(camera_raw::refusal());
        }
        if kind(&main) & REDUCED != 0
            && let Some(full) = others.iter_mut().find(|ifd| kind(ifd) == 0 && ifd.has(tag::WIDTH))
        {
            std::mem::swap(&mut main, full);
        }
        if main.has(tag::WIDTH) {
            Ok(Self { main, others })
        } else {
            Err(damaged("its directory holds no picture"))
        }
    }
}

/// The smaller copies of a picture among `others`, largest first.
fn levels(
    others: &[Ifd<InputFile>],
    full: Shape,
    profile: Option<Vec<u8>>,
    file_length: usize,
) -> Vec<(Size, Arc<dyn Source>)> {
    const TABLES: [u16; 4] =
        [tag::STRIP_OFFSETS, tag::TILE_OFFSETS, tag::STRIP_BYTE_COUNTS, tag::TILE_BYTE_COUNTS];
    let mut levels = Vec::new();
    // In a sound file each level has tables of its own, so together they are no longer than it is.
    let mut room = file_length;
    for ifd in others.iter().filter(|ifd| kind(ifd) & MASK == 0) {
        let table_bytes = TABLES.iter().map(|&tag| ifd.length(tag)).fold(0, usize::saturating_add);
        if table_bytes > room {
            continue;
        }
        room -= table_bytes;
        if let Ok(page) = TiffPage::new(ifd, &mut profile.clone()) {
            levels.extend(reduced(page, full));
        }
    }
    levels.sort_by_key(|(size, _)| std::cmp::Reverse(size.width));
    levels
}

/// A page as a level of the pyramid, if it is a smaller copy that can be read by position.
fn reduced(page: TiffPage, full: Shape) -> Option<(Size, Arc<dyn Source>)> {
    let size = page.size;
    let skew = (size.width * full.size.height).abs_diff(size.height * full.size.width);
    let is_copy = size.width < full.size.width && skew <= full.size.width + full.size.height;
    if !is_copy || page.model.layout() != full.layout {
        return None;
    }
    let workspace =
        Workspace { memory: usize::MAX, scratch: Default::default(), control: Default::default() };
    match source::decode(&Arc::new(page), &workspace).ok()? {
        Input::Random(source) => Some((size, source)),
        Input::Sequential(_) => None,
    }
}

fn metadata(ifd: &Ifd<InputFile>) -> Result<Metadata> {
    let iptc = |tag| photoshop::iptc(&ifd.bytes(tag).ok()??);
    let mut metadata = Metadata {
        icc: ifd.bytes(tag::ICC)?,
        dpi: resolution(ifd),
        exif: Exif::from_directory(ifd),
        iptc: iptc(tag::IPTC).or_else(|| iptc(tag::PHOTOSHOP)),
        geo: Geo::from_directory(ifd),
        ..Metadata::default()
    };
    if let Ok(Some(packet)) = ifd.bytes(tag::XMP) {
        metadata.set_xmp(&packet);
    }
    Ok(metadata)
}

fn details(page: &TiffPage, big: bool, levels: usize) -> Vec<(&'static str, String)> {
    let blocks = if page.tiled {
        format!("tiles of {}", page.block)
    } else {
        format!("strips of {} rows", page.block.height)
    };
    let layout = format!(
        "{}{blocks}{}",
        if big { "BigTIFF, " } else { "" },
        if page.planar { ", in planes" } else { "" }
    );
    let colour = if page.ycbcr { "YCbCr" } else { page.model.colour.name() };
    let mut details = vec![
        ("compression", page.scheme.name().into()),
        ("stored as", format!("{}-bit {colour}", page.encoding.bits)),
        ("layout", layout),
    ];
    details.extend((levels > 0).then(|| ("smaller levels", levels.to_string())));
    details
}
