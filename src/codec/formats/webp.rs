//! WebP. It is written lossy, or lossless at quality 100, by libwebp: the encoder of the crate that
//! reads it predicts only flat blocks.

use image_webp::{DecodingError, WebPDecoder};

use super::{webp_planes, whole};
use crate::base::error::{Error, Kind, Result};
use crate::base::geometry::Size;
use crate::codec::errors::{cut_short, damaged};
use crate::codec::format::{
    Capabilities, Encoder, Format, FormatReader, FormatWriter, PictureHeader, WriteRequest, first_frame_only,
};
use crate::codec::io::bytes::{ByteOrder, Bytes};
use crate::codec::io::input_file::InputFile;
use crate::codec::metadata::{Exif, Metadata, MetadataPart};
use crate::codec::options::WriteOptions;
use crate::raster::{Depth, Layout, Shape};

/// The quality that stands for lossless coding.
const LOSSLESS: u8 = 100;

pub static FORMAT: Format = Format {
    name: "WebP",
    extensions: &["webp"],
    reads: "lossy and lossless; the first frame of an animation",
    streams: false,
    reader: Some(FormatReader {
        recognises: |head| head.starts_with(b"RIFF") && head.get(8..12) == Some(b"WEBP"),
        open,
    }),
    writer: Some(FormatWriter {
        keeps: &[MetadataPart::Profile, MetadataPart::Resolution, MetadataPart::Exif, MetadataPart::Xmp],
        ..FormatWriter::new(capabilities, start)
    }),
};

fn capabilities(options: &WriteOptions) -> Capabilities {
    Capabilities {
        grey: false,
        lossy: true,
        lossless_quality: Some(LOSSLESS),
        largest: Size::new(16_383, 16_383),
        ratio: if options.quality == Some(LOSSLESS) { 0.3 } else { 0.1 },
        ..Capabilities::PLAIN
    }
}

pub fn failure(error: DecodingError) -> Error {
    match error {
        DecodingError::IoError(error) => error.into(),
        other => damaged(format!("WebP: {other}")),
    }
}

fn open(file: &InputFile, _page: usize) -> Result<PictureHeader> {
    // The lossy code has no end, so only the container's length shows that a file is cut.
    if !file.holds(8, file.number_at(4, 4, ByteOrder::Little)?.saturating_sub(1)) {
        return Err(cut_short());
    }
    let mut decoder = WebPDecoder::new(file.cursor_from(0)).map_err(failure)?;
    decoder.set_memory_limit(file.length());
    let size = Size::new(decoder.dimensions().0 as usize, decoder.dimensions().1 as usize);
    let shape = Shape { size, layout: Layout { alpha: decoder.has_alpha(), ..Layout::new(Depth::U8, 3) } };
    let mut metadata = Metadata { icc: decoder.icc_profile().map_err(failure)?, ..Metadata::default() };
    if let Some(block) = &decoder.exif_metadata().map_err(failure)? {
        metadata.set_exif(block);
    }
    if let Some(packet) = &decoder.xmp_metadata().map_err(failure)? {
        metadata.set_xmp(packet);
    }
    note_unread_chunks(file, &mut metadata);
    let lossless = !decoder.is_lossy();
    let details = vec![("compression", if lossless { "lossless" } else { "lossy" }.into())];
    let warnings = Vec::from_iter((decoder.num_frames() > 1).then(first_frame_only));
    let file = file.clone();
    let header = if lossless || shape.layout.alpha || decoder.is_animated() {
        whole::header(shape, move |out| {
            WebPDecoder::new(file.cursor_from(0)).and_then(|mut each| each.read_image(out)).map_err(failure)
        })
    } else {
        PictureHeader::new(shape, move |workspace| webp_planes::decode(&file, size, workspace))
    };
    Ok(PictureHeader { metadata, lossless, details, warnings, ..header })
}

fn note_unread_chunks(file: &InputFile, metadata: &mut Metadata) {
    const READ: &[&[u8; 4]] =
        &[b"VP8 ", b"VP8L", b"VP8X", b"ALPH", b"ANIM", b"ANMF", b"ICCP", b"EXIF", b"XMP "];
    let mut offset = 12;
    for _ in 0..1 << 16 {
        let (Ok(name), Ok(length)) =
            (file.array_at(offset), file.number_at(offset + 4, 4, ByteOrder::Little))
        else {
            return;
        };
        if !READ.contains(&&name) {
            metadata.left_out.note(format!("chunk {}", name.escape_ascii()));
        }
        offset += 8 + length.next_multiple_of(2);
    }
}

fn start(request: WriteRequest) -> Result<Box<dyn Encoder>> {
    let shape = request.shape;
    let metadata = request.metadata.clone();
    let quality = request.options.quality_or_default();
    whole::encoder(&request, move |pixels| {
        let layout = if shape.layout.alpha { webp::PixelLayout::Rgba } else { webp::PixelLayout::Rgb };
        let encoder = webp::Encoder::new(pixels, layout, shape.size.width as u32, shape.size.height as u32);
        let failed = |detail| Error::new(Kind::Unsuitable, format!("WebP compression failed ({detail})"));
        let mut config = webp::WebPConfig::new().map_err(|()| failed("libwebp would not start".into()))?;
        config.quality = quality.into();
        if quality == LOSSLESS {
            config.lossless = 1;
            config.alpha_compression = 0;
            // Here the number is the effort to spend.
            config.quality = 50.0;
            // Otherwise libwebp changes the colour of transparent pixels.
            config.exact = 1;
        }
        let coded = encoder.encode_advanced(&config).map_err(|error| failed(format!("{error:?}")))?;
        Ok(with_metadata(&coded, shape, metadata))
    })
}

/// Puts the chunks of a plain file into the extended container, if there is metadata to add.
fn with_metadata(plain: &[u8], shape: Shape, metadata: Metadata) -> Vec<u8> {
    let chunk = |name: &[u8], body: &[u8]| {
        [name, &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]].concat()
    };
    // EXIF is the only place that WebP has for a resolution.
    let exif = metadata.exif.or(metadata.dpi.map(|_| Exif::default())).map(|mut exif| {
        exif.complete_for_jpeg(shape.size);
        chunk(b"EXIF", &exif.to_block(metadata.dpi))
    });
    let icc = metadata.icc.map(|icc| chunk(b"ICCP", &icc));
    let xmp = metadata.xmp.map(|xmp| chunk(b"XMP ", xmp.bytes()));
    let flags = u8::from(icc.is_some()) << 5 | u8::from(exif.is_some()) << 3 | u8::from(xmp.is_some()) << 2;
    if flags == 0 {
        return plain.to_vec();
    }
    let mut header = [flags | u8::from(shape.layout.alpha) << 4; 10];
    header[1..4].fill(0);
    ByteOrder::Little.store(shape.size.width - 1, &mut header[4..7]);
    ByteOrder::Little.store(shape.size.height - 1, &mut header[7..]);
    let picture = &plain[if plain[12..].starts_with(b"VP8X") { 30 } else { 12 }..];
    let [icc, exif, xmp] = [icc, exif, xmp].map(Option::unwrap_or_default);
    chunk(b"RIFF", &[b"WEBP", &chunk(b"VP8X", &header)[..], &icc, picture, &exif, &xmp].concat())
}
