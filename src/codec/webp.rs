//! WebP. It is written lossy, or lossless at quality 100.

use image_webp::{ColorType, DecodingError, EncoderParams, WebPDecoder, WebPEncoder};

use super::file::{Bytes, InputFile, Order, cut_short, damaged};
use super::format::{Encoder, FIRST_FRAME_ONLY, Format, Header, Limits, Reader, Request, Writer};
use super::metadata::{Exif, Metadata, Part};
use super::whole;
use crate::error::{Error, Result};
use crate::geometry::Size;
use crate::pixel::{Depth, Layout};
use crate::raster::Shape;

pub(super) static FORMAT: Format = Format {
    name: "WebP",
    extensions: &["webp"],
    reads: "lossy and lossless; the first frame of an animation",
    streams: false,
    reader: Some(Reader {
        recognises: |head| head.starts_with(b"RIFF") && head.get(8..12) == Some(b"WEBP"),
        open,
    }),
    writer: Some(Writer {
        keeps: &[Part::Profile, Part::Resolution, Part::Exif, Part::Xmp],
        ..Writer::new(
            |_| Limits { grey: false, lossy: true, max_side: 16_383, ratio: 0.1, ..Limits::PLAIN },
            start,
        )
    }),
};

pub(super) fn failure(error: DecodingError) -> Error {
    match error {
        DecodingError::IoError(error) => error.into(),
        other => damaged(format!("WebP: {other}")),
    }
}

fn open(file: &InputFile, _page: usize) -> Result<Header> {
    // The lossy code has no end, so only the container's length shows that a file is cut.
    if !file.holds(8, file.number_at(4, 4, Order::Little)?.saturating_sub(1)) {
        return Err(cut_short());
    }
    let mut decoder = WebPDecoder::new(file.cursor_from(0)).map_err(failure)?;
    decoder.set_memory_limit(file.length());
    let size = Size::new(decoder.dimensions().0 as usize, decoder.dimensions().1 as usize);
    let shape = Shape { size, layout: Layout { alpha: decoder.has_alpha(), ..Layout::new(Depth::U8, 3) } };
    let mut metadata = Metadata { icc: decoder.icc_profile().map_err(failure)?, ..Metadata::default() };
    decoder.exif_metadata().map_err(failure)?.inspect(|block| metadata.set_exif(block));
    decoder.xmp_metadata().map_err(failure)?.inspect(|packet| metadata.set_xmp(packet));
    let details = vec![("compression", if decoder.is_lossy() { "lossy" } else { "lossless" }.into())];
    let warnings = Vec::from_iter((decoder.num_frames() > 1).then(|| FIRST_FRAME_ONLY.into()));
    let file = file.clone();
    let fill = move |out: &mut [u8]| {
        WebPDecoder::new(file.cursor_from(0)).and_then(|mut each| each.read_image(out)).map_err(failure)
    };
    Ok(Header { metadata, details, warnings, ..whole::header(shape, fill) })
}

fn start(Request { file, shape, metadata, options, .. }: Request) -> Result<Box<dyn Encoder>> {
    let mut settings = EncoderParams::default();
    settings.lossy_quality = options.quality_or_default();
    settings.use_lossy = settings.lossy_quality < 100;
    whole::encoder(file, shape, move |pixels| {
        let mut bytes = Vec::new();
        let mut encoder = WebPEncoder::new(&mut bytes);
        encoder.set_params(settings);
        encoder.set_icc_profile(metadata.icc.unwrap_or_default());
        // EXIF is the only place that WebP has for a resolution.
        let exif = metadata.exif.or(metadata.dpi.map(|_| Exif::default()));
        encoder.set_exif_metadata(exif.map(|exif| exif.to_block(metadata.dpi)).unwrap_or_default());
        encoder.set_xmp_metadata(metadata.xmp.map(|xmp| xmp.bytes().to_vec()).unwrap_or_default());
        let colour = if shape.layout.alpha { ColorType::Rgba8 } else { ColorType::Rgb8 };
        let outcome = encoder.encode(pixels, shape.size.width as u32, shape.size.height as u32, colour);
        outcome.map(|()| bytes).map_err(|error| Error::failed(format!("WebP compression failed ({error})")))
    })
}
