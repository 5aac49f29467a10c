//! Opens a HEIF file's primary picture, and puts it together from its tiles and its alpha.

use std::collections::HashSet;

use parking_lot::Mutex;
use rayon::prelude::*;

use super::boxes::Fields;
use super::frame::{Coding, VideoFrame};
use super::items::{HeifItem, HeifItems};
use super::video;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::geometry::{Orientation, Rect, Size};
use crate::base::warning::{Topic, Warning};
use crate::codec::errors::{damaged, unsupported};
use crate::codec::format::PictureHeader;
use crate::codec::formats::whole;
use crate::codec::io::input_file::InputFile;
use crate::codec::metadata::{Metadata, profile};
use crate::codec::samples::photometric::{Alpha, ColourModel, Photometric};
use crate::raster::{Depth, Layout, Sample, with_sample};

const ALPHA_NAMES: [&[u8]; 2] =
    [b"urn:mpeg:mpegB:cicp:systems:auxiliary:alpha\0", b"urn:mpeg:hevc:2015:auxid:1\0"];

/// The colour or the alpha of a picture: one coded item, or a grid of them.
struct ImageLayer {
    size: Size,
    tiles: Vec<usize>,
    columns: usize,
    tile: Size,
    /// The container's word on the coding, which overrules the frames'.
    coding: Option<Coding>,
}

pub(super) fn open(file: &InputFile, _page: usize) -> Result<PictureHeader> {
    let items = HeifItems::read(file)?;
    let primary = items.get(items.primary)?;
    let mut colour = ImageLayer::new(&items, items.primary)?;
    let first_tile = items.get(colour.tiles[0])?;
    let (bits, has_colour) = video::describe(first_tile)?;
    let (crop, orientation) = transforms(primary, colour.size)?;

    let is_alpha = |item: &HeifItem| {
        item.property(b"auxC").is_some_and(|name| {
            ALPHA_NAMES.iter().any(|each| name.0.get(4..).is_some_and(|name| name.starts_with(each)))
        })
    };
    let alpha = items.pointing_to(items.primary, b"auxl").find(|(_, item)| is_alpha(item));
    let alpha = alpha.map(|(id, _)| ImageLayer::new(&items, id)).transpose()?;
    if alpha.as_ref().is_some_and(|alpha| alpha.size != colour.size) {
        return Err(unsupported("a picture whose alpha has another size"));
    } else if alpha.is_none() && items.pointing_to(colour.tiles[0], b"auxl").any(|(_, item)| is_alpha(item)) {
        return Err(unsupported("a grid with separate alpha for each tile"));
    }
    let model = ColourModel {
        colour: if has_colour { Photometric::Rgb } else { Photometric::Grey },
        alpha: match (&alpha, primary.targets(b"prem").next()) {
            (None, _) => Alpha::None,
            (_, None) => Alpha::Straight,
            _ => Alpha::Associated,
        },
        depth: if bits > 8 { Depth::U16 } else { Depth::U8 },
    };

    let mut metadata = metadata(&items);
    let colours = model.colour.channels();
    let (icc, code_points) = colour_description(first_tile, primary);
    colour.coding = code_points.map(|points| points.coding);
    metadata.icc = match code_points {
        Some(points) => profile::beside_code_points(icc, points.primaries, points.transfer, colours),
        None => icc,
    };
    let warnings = Vec::from_iter(has_further_pictures(&items, is_alpha).then(|| {
        Warning::new(
            Topic::PartLeftOut,
            "only its main picture is used, and not its other pictures, depth map or gain map",
        )
    }));
    let details = vec![("stored as", format!("{bits}-bit {}", if has_colour { "YCbCr" } else { "grey" }))];
    let layout = model.layout();
    let copies = 4 * colour.size.area().div_ceil(crop.size().within_limits()?.area());
    let header = whole::converting_header(model, crop.size(), copies, move |out, control| {
        let composite = Composite { pixels: Mutex::new(out), crop, layout, control };
        colour.paint(&items, &composite, 0..colours)?;
        if let Some(alpha) = &alpha {
            alpha.paint(&items, &composite, colours..colours + 1)?;
        }
        Ok(())
    });
    Ok(PictureHeader { orientation: Some(orientation), metadata, details, warnings, ..header })
}

/// Colours as ITU-T H.273 numbers them.
#[derive(Clone, Copy)]
struct CodePoints {
    primaries: u8,
    transfer: u8,
    coding: Coding,
}

/// The profile and the code points. What the primary item says overrules its tiles.
fn colour_description(tile: &HeifItem, primary: &HeifItem) -> (Option<Vec<u8>>, Option<CodePoints>) {
    let mut icc = None;
    let mut code_points = None;
    for (_, body) in tile.properties.iter().chain(&primary.properties).filter(|(name, _)| name == b"colr") {
        match body.split_first_chunk() {
            Some((b"prof" | b"rICC", profile)) => icc = Some(profile),
            Some((b"nclx", &[_, primaries, _, transfer, _, matrix, range, ..])) => {
                let coding = Coding { matrix: matrix.into(), full_range: range & 0x80 != 0 };
                code_points = Some(CodePoints { primaries, transfer, coding });
            }
            _ => {}
        }
    }
    (icc.map(<[u8]>::to_vec), code_points)
}

/// The part to keep and the way to set it upright.
fn transforms(item: &HeifItem, size: Size) -> Result<(Rect, Orientation)> {
    let mut crop = size.rect();
    let mut turn = Orientation::default();
    for (name, body) in &item.properties {
        let mut body = Fields(body);
        match name {
            b"irot" => {
                for _ in 0..body.number(1)? & 3 {
                    turn = Orientation {
                        transpose: !turn.transpose,
                        mirror_x: turn.mirror_y,
                        mirror_y: !turn.mirror_x,
                    };
                }
            }
            b"imir" if body.number(1)? & 1 == 1 => turn.mirror_x ^= true,
            b"imir" => turn.mirror_y ^= true,
            b"clap" => {
                let mut fraction =
                    || -> Result<f64> { Ok(f64::from(body.number(4)? as i32) / body.number(4)? as f64) };
                let mut sides = [fraction()?, fraction()?];
                let mut shift = [fraction()?, fraction()?];
                // Its centre is given from the centre of the picture as it has been turned so far.
                shift = [
                    if turn.mirror_x { -shift[0] } else { shift[0] },
                    if turn.mirror_y { -shift[1] } else { shift[1] },
                ];
                if turn.transpose {
                    sides.reverse();
                    shift.reverse();
                }
                let span = |axis: usize, full: usize| {
                    let start = (((full as f64 - sides[axis]) / 2.0 + shift[axis]) as usize).min(full);
                    start..start.saturating_add(sides[axis].round() as usize).min(full)
                };
                crop = Rect::spanning(span(0, size.width), span(1, size.height));
            }
            _ => {}
        }
    }
    Ok((crop, turn))
}

/// Whether there is a picture other than the primary one, its alpha, their tiles, and thumbnails.
fn has_further_pictures(items: &HeifItems, is_alpha: impl Fn(&HeifItem) -> bool) -> bool {
    let grids = items.iter().filter(|(_, item)| &item.kind == b"grid");
    let tiles: HashSet<usize> = grids.flat_map(|(_, grid)| grid.targets(b"dimg")).collect();
    items.iter().any(|(id, item)| {
        let is_picture = item.property(b"ispe").is_some() && item.targets(b"thmb").next().is_none();
        is_picture && id != items.primary && !tiles.contains(&id) && !is_alpha(item)
    })
}

fn metadata(items: &HeifItems) -> Metadata {
    let mut metadata = Metadata::default();
    for (_, item) in items.pointing_to(items.primary, b"cdsc").take(16) {
        let Ok(data) = items.data(item) else { continue };
        let mut fields = Fields(&data);
        if &item.kind == b"Exif" && fields.number(4).and_then(|skip| fields.take(skip)).is_ok() {
            metadata.set_exif(fields.0);
        } else if &item.kind == b"mime"
            && item.label.split(|&byte| byte == 0).any(|part| part == b"application/rdf+xml")
        {
            metadata.set_xmp(&data);
        } else {
            metadata.left_out.note(format!("item {}", item.kind.trim_ascii().escape_ascii()));
        }
    }
    metadata
}

struct Composite<'a> {
    pixels: Mutex<&'a mut [u8]>,
    crop: Rect,
    layout: Layout,
    control: &'a Control,
}

impl ImageLayer {
    fn new(items: &HeifItems, id: usize) -> Result<Self> {
        let stated_size = |item: &HeifItem| -> Result<Size> {
            let mut fields = item.property(b"ispe").ok_or_else(|| damaged("it does not state its size"))?;
            fields.version()?;
            Size::new(fields.number(4)?, fields.number(4)?).within_limits()
        };
        let item = items.get(id)?;
        if &item.kind != b"grid" {
            video::describe(item)?;
            let size = stated_size(item)?;
            return Ok(Self { size, tiles: vec![id], columns: 1, tile: size, coding: None });
        }
        let data = items.data(item)?;
        let mut fields = Fields(&data);
        let wide = fields.number(2)? & 1 == 1;
        let rows = fields.number(1)? + 1;
        let columns = fields.number(1)? + 1;
        let size = Size::new(fields.id(wide)?, fields.id(wide)?).within_limits()?;
        let tiles: Vec<_> = item.targets(b"dimg").collect();
        let tile = stated_size(items.get(tiles.first().copied().unwrap_or(usize::MAX))?)?;
        if tiles.len() != rows * columns
            || tile.width * columns < size.width
            || tile.height * rows < size.height
        {
            return Err(damaged("its tiles do not cover it"));
        }
        Ok(Self { size, tiles, columns, tile, coding: None })
    }

    /// Decodes the tiles into some channels of the composite.
    fn paint(
        &self,
        items: &HeifItems,
        composite: &Composite,
        channels: std::ops::Range<usize>,
    ) -> Result<()> {
        let threads = (rayon::current_num_threads() / self.tiles.len()).max(1);
        self.tiles.par_iter().enumerate().try_for_each(|(index, &id)| {
            composite.control.check()?;
            let left = index % self.columns * self.tile.width;
            let top = index / self.columns * self.tile.height;
            let place = Rect::new(left, top, self.tile.width, self.tile.height);
            let part = place.intersection(composite.crop);
            if part.area() == 0 {
                return Ok(());
            }
            let frame = self.decode_tile(items, id, channels.start > 0, threads)?;
            if frame.luma.size.width < part.right() - left || frame.luma.size.height < part.bottom() - top {
                return Err(damaged("a frame is smaller than its place"));
            }
            let pixel_at = frame.reader()?;
            for y in part.rows() {
                let row: Vec<_> = part.columns().map(|x| pixel_at(x - left, y - top)).collect();
                with_sample!(composite.layout.depth, S => composite.put_row::<S>(part.x, y, &row, channels.clone()));
            }
            Ok(())
        })
    }

    fn decode_tile(
        &self,
        items: &HeifItems,
        id: usize,
        is_alpha: bool,
        threads: usize,
    ) -> Result<VideoFrame> {
        let item = items.get(id)?;
        let mut frame = video::decode(item, items.data(item)?, self.tile.area(), threads)?;
        frame.coding = self.coding.unwrap_or(frame.coding);
        if is_alpha {
            // HEVC encoders write alpha at full range, whatever they flag.
            frame.coding = Coding { matrix: 0, full_range: frame.coding.full_range || &item.kind == b"hvc1" };
            frame.chroma = None;
        }
        Ok(frame)
    }
}

impl Composite<'_> {
    /// Sets some channels of the pixels from `x` and `y` on, which count from the uncropped corner.
    fn put_row<S: Sample>(&self, x: usize, y: usize, row: &[[f32; 3]], channels: std::ops::Range<usize>) {
        let step = self.layout.channels();
        let start = ((y - self.crop.y) * self.crop.width + x - self.crop.x) * step;
        let mut pixels = self.pixels.lock();
        let samples = &mut bytemuck::cast_slice_mut::<u8, S>(&mut pixels)[start..];
        for (out, pixel) in samples.chunks_exact_mut(step).zip(row) {
            for (out, &value) in out[channels.clone()].iter_mut().zip(pixel) {
                *out = S::from_unit(value);
            }
        }
    }
}
