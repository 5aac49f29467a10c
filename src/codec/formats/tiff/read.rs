//! Opens a page of a TIFF file, with its holes, its smaller copies and its metadata.

use std::sync::Arc;

use super::contents::{Contents, Family};
use super::holes::HoledPage;
use super::map::{self, StoredNoData};
use super::page::{MASK, TiffPage, kind};
use super::{as_stored, infrared, metadata, scanner, slide, source};
use crate::base::error::{Hint, Result};
use crate::base::geometry::Size;
use crate::base::warning::{Topic, Warning};
use crate::codec::format::{OtherPage, PictureHeader};
use crate::codec::io::bytes::Bytes;
use crate::codec::io::input_file::InputFile;
use crate::codec::metadata::ifd::{Ifd, TiffStructure, tag};
use crate::codec::samples::model::SampleModel;
use crate::codec::samples::photometric::Alpha;
use crate::raster::{Depth, Input, Layout, Shape, Source};
use crate::system::Workspace;

pub(super) fn open(file: &InputFile, number: usize) -> Result<PictureHeader> {
    let contents = Arc::new(Contents::read(TiffStructure::new(file)?)?);
    open_page(file, &contents, number)
}

fn open_page(file: &InputFile, contents: &Arc<Contents>, number: usize) -> Result<PictureHeader> {
    let (structure, mut warnings) = (TiffStructure::new(file)?, contents.warnings.clone());
    let Family { main, mut others } = contents.family(structure, number)?;
    let mut metadata = metadata::read(&main)?;
    if let Some(dpi) = slide::resolution(&structure.directory(structure.first)?, &main) {
        metadata.set_measured_dpi(dpi);
    }
    let profile = metadata.icc.clone();
    let is_map = metadata.geo.is_some() || main.has(tag::NO_DATA) || main.has(tag::GDAL_METADATA);
    let page = TiffPage::new(&main, is_map, &mut metadata.icc)?;
    let nodata = map::read(&main, &page, &mut metadata);

    let inferred = scanner::profile(&main, page.model.layout()).filter(|_| profile.is_none());
    let is_linear_scan = inferred.is_some();
    metadata.icc = metadata.icc.or(inferred);

    let infrared_sample = infrared::in_samples(&main, &page)?;
    let used_samples = page.kept.len() + usize::from(infrared_sample.is_some());
    let hint = infrared_sample.as_ref().map(|_| Hint::KeepAsStored);
    let infrared = infrared_sample.or_else(|| infrared::take_page(&main, &page, &mut others));
    if infrared.is_some() {
        let text = "its infrared channel serves the dust step, and is dropped from outputs";
        warnings.push(Warning { hint, ..Warning::new(Topic::PartLeftOut, text) });
    }
    let (mut masks, copies) = companions(&others, is_map, profile, file.length());
    let mask = take_mask(&mut masks, page.size);
    let as_stored = as_stored::of(&main, &page, mask.as_ref());
    let holed = Arc::new(HoledPage::new(page, nodata, mask));
    metadata.holes = holed.holes();
    let shape = Shape { size: holed.page.size, layout: holed.layout };
    let mut levels: Vec<_> =
        copies.into_iter().filter_map(|copy| reduced(copy, nodata, &mut masks, &holed)).collect();
    levels.sort_by_key(|(size, _)| std::cmp::Reverse(size.width));

    warnings.extend(losses(&holed, used_samples, &main, &others));
    let mut details = details(&holed.page, main.structure.big, levels.len());
    details.extend(holed.describe().map(|marks| ("holes", marks)));
    let header = if holed.is_plain() {
        let page = holed.page.clone();
        PictureHeader::converting(page.model.clone(), page.size, move |workspace| {
            source::stored(&page, workspace)
        })
    } else {
        PictureHeader::new(shape, move |workspace| holed.decode(workspace))
    };
    let (pages, file, contents) = (contents.page_count(), file.clone(), contents.clone());
    let other_page: Option<OtherPage> = Some(Arc::new(move |number| open_page(&file, &contents, number)));
    Ok(PictureHeader {
        metadata,
        pages,
        other_page,
        as_stored,
        details,
        warnings,
        levels,
        infrared,
        is_linear_scan,
        ..header
    })
}

/// What the file holds that reading it changes or leaves out.
fn losses(
    holed: &HoledPage,
    used_samples: usize,
    main: &Ifd<InputFile>,
    others: &[Ifd<InputFile>],
) -> Vec<Warning> {
    let page = &holed.page;
    let mut warnings = Vec::from_iter(page.model.colour.warning());
    warnings.extend(map::conversion(page));
    warnings.extend((page.samples > used_samples).then(SampleModel::extras_warning));
    let mut warn = |topic, text| warnings.push(Warning::new(topic, text));
    if page.model.alpha != Alpha::None && !main.has(tag::EXTRA_SAMPLES) {
        warn(Topic::Converted, "its fourth channel is not marked, and is taken as alpha");
    }
    if !main.is_whole() {
        warn(Topic::Damage, "some of its metadata lies past the end of the file, and is dropped");
    }
    // GDAL leaves out empty blocks on purpose. Elsewhere, the writer may have been interrupted.
    if page.sparse && !page.is_map {
        warn(Topic::Damage, "some of its strips or tiles are not stored, and are transparent");
    }
    if !holed.has_mask() && others.iter().any(|ifd| kind(ifd) & MASK != 0) {
        warn(Topic::PartLeftOut, "its transparency mask is damaged or has another size, and is dropped");
    }
    if others.iter().any(|ifd| kind(ifd) == 0 && ifd.integer(tag::WIDTH, 0).unwrap_or(0) >= page.size.width) {
        warn(Topic::PartLeftOut, "a further picture of full size lies under this page, and is dropped");
    }
    if main.has(tag::PHOTOSHOP_LAYERS) {
        warn(Topic::PartLeftOut, "its Photoshop layers are dropped; the flattened picture is used");
    }
    warnings
}

/// The masks among `others`, and the pictures that may be smaller copies.
fn companions(
    others: &[Ifd<InputFile>],
    is_map: bool,
    profile: Option<Vec<u8>>,
    file_length: usize,
) -> (Vec<TiffPage>, Vec<TiffPage>) {
    const TABLES: [u16; 4] =
        [tag::STRIP_OFFSETS, tag::TILE_OFFSETS, tag::STRIP_BYTE_COUNTS, tag::TILE_BYTE_COUNTS];
    let mut masks = Vec::new();
    let mut copies = Vec::new();
    // In a sound file each has tables of its own, so together they are no longer than it is.
    let mut room = file_length;
    for ifd in others {
        let table_bytes = TABLES.iter().map(|&tag| ifd.length(tag)).fold(0, usize::saturating_add);
        if table_bytes > room {
            continue;
        }
        room -= table_bytes;
        match TiffPage::new(ifd, is_map, &mut profile.clone()) {
            Ok(page) if kind(ifd) & MASK == 0 => copies.push(page),
            Ok(page) if page.model.layout() == Layout::new(Depth::U8, 1) => masks.push(page),
            _ => {}
        }
    }
    (masks, copies)
}

fn take_mask(masks: &mut Vec<TiffPage>, size: Size) -> Option<TiffPage> {
    let index = masks.iter().position(|mask| mask.size == size)?;
    Some(masks.remove(index))
}

/// A page as a level of the pyramid, if it is a smaller copy with the same holes that can be read by position.
fn reduced(
    page: TiffPage,
    nodata: Option<StoredNoData>,
    masks: &mut Vec<TiffPage>,
    full: &HoledPage,
) -> Option<(Size, Arc<dyn Source>)> {
    let (size, full_size) = (page.size, full.page.size);
    let skew = (size.width * full_size.height).abs_diff(size.height * full_size.width);
    let is_copy = size.width < full_size.width && skew <= full_size.width + full_size.height;
    let mut level = HoledPage::new(page, nodata, take_mask(masks, size));
    // Of a sparse picture, a small level may have all its blocks.
    level.layout.alpha |= full.page.sparse;
    if !is_copy || level.layout != full.layout || level.has_mask() != full.has_mask() {
        return None;
    }
    match Arc::new(level).decode(&Workspace::unlimited()).ok()? {
        Input::Random(source) => Some((size, source)),
        Input::Sequential(_) => None,
    }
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
