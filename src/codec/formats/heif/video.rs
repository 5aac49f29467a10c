//! The two video decoders, each asked for a single frame.

use super::frame::VideoFrame;
use super::items::HeifItem;
use crate::base::error::Result;
use crate::codec::errors::{damaged, unsupported};

/// The bits of a coded item's samples, and whether it has colour.
pub fn describe(item: &HeifItem) -> Result<(usize, bool)> {
    match (&item.kind, item.property(b"av1C").or(item.property(b"hvcC")).map(|fields| fields.0)) {
        (b"av01", Some(&[_, _, flags, ..])) => {
            Ok(([8, 8, 10, 12][usize::from(flags >> 5 & 3)], flags & 0x10 == 0))
        }
        (b"hvc1", Some(config)) if config.len() > 22 => {
            Ok((8 + usize::from(config[17] & 7), config[16] & 3 != 0))
        }
        (b"av01" | b"hvc1", _) => Err(damaged("its decoder configuration is missing")),
        (kind, _) => Err(unsupported(format_args!("a HEIF picture of type \"{}\"", kind.escape_ascii()))),
    }
}

/// `area` is the size that the container gives, and `threads` how many the decoder may start.
pub fn decode(item: &HeifItem, data: Vec<u8>, area: usize, threads: usize) -> Result<VideoFrame> {
    #[cfg(not(all(feature = "avif", feature = "heic")))]
    let _ = (&data, area, threads);
    match item.property(b"hvcC") {
        #[cfg(feature = "heic")]
        Some(config) => hevc::decode(config, &data, threads),
        #[cfg(feature = "avif")]
        None => av1::decode(data, area, threads),
        #[cfg(not(all(feature = "avif", feature = "heic")))]
        other => Err(crate::codec::errors::left_out(if other.is_some() { "heic" } else { "avif" })),
    }
}

#[cfg(feature = "avif")]
mod av1 {
    use re_rav1d::{Decoder, PixelLayout, PlanarImageComponent, Settings, pixel};

    use crate::base::error::Result;
    use crate::base::geometry::Size;
    use crate::codec::errors::damaged;
    use crate::codec::formats::heif::frame::{Coding, Plane, VideoFrame};
    use crate::codec::io::bytes::ByteOrder;

    pub fn decode(data: Vec<u8>, area: usize, threads: usize) -> Result<VideoFrame> {
        let failure = |error| damaged(format!("AV1: {error}"));
        let mut settings = Settings::new();
        settings.set_n_threads(threads.min(64) as u32);
        settings.set_max_frame_delay(1);
        settings.set_all_layers(false);
        settings.set_frame_size_limit(u32::try_from(2 * area + 65536).unwrap_or(u32::MAX));
        let mut decoder = Decoder::with_settings(&settings).map_err(failure)?;
        if data.is_empty() {
            return Err(damaged("a frame is empty"));
        }
        if let Err(error) = decoder.send_data(data, None, None, None)
            && !error.is_again()
        {
            return Err(failure(error));
        }
        let picture = match decoder.get_picture() {
            Err(error) if error.is_again() => decoder.get_picture(),
            outcome => outcome,
        };
        let picture = picture.map_err(failure)?;

        let bits = picture.bits_per_component().map_or(8, |bits| bits.0);
        let size = Size::new(picture.width() as usize, picture.height() as usize);
        let plane = |component, size: Size| {
            let bytes = picture.plane(component);
            let width = bits.div_ceil(8);
            let rows = bytes.chunks(picture.stride(component) as usize).take(size.height);
            let samples = rows.flat_map(|row| row[..size.width * width].chunks_exact(width));
            Plane { size, samples: samples.map(|sample| ByteOrder::NATIVE.number(sample) as u16).collect() }
        };
        let chroma = match picture.pixel_layout() {
            PixelLayout::I400 => None,
            PixelLayout::I420 => Some(size.at_level(1)),
            PixelLayout::I422 => Some(Size::new(size.width.div_ceil(2), size.height)),
            PixelLayout::I444 => Some(size),
        };
        let full_range = picture.color_range() == pixel::YUVRange::Full;
        Ok(VideoFrame {
            luma: plane(PlanarImageComponent::Y, size),
            chroma: chroma
                .map(|size| [PlanarImageComponent::U, PlanarImageComponent::V].map(|each| plane(each, size))),
            bits,
            coding: Coding { matrix: picture.matrix_coefficients() as usize, full_range },
        })
    }
}

#[cfg(feature = "heic")]
mod hevc {
    use hpvcd::{SampleBuf, VideoDecoder};

    use crate::base::error::Result;
    use crate::base::geometry::Size;
    use crate::codec::errors::damaged;
    use crate::codec::formats::heif::boxes::Fields;
    use crate::codec::formats::heif::frame::{Coding, Plane, VideoFrame};

    pub fn decode(config: Fields, data: &[u8], threads: usize) -> Result<VideoFrame> {
        let frames = VideoDecoder::with_threads(threads).decode_all(&byte_stream(config, Fields(data))?);
        let frames = frames.map_err(|error| damaged(format!("HEVC: {error}")))?;
        let frame = frames.first().ok_or_else(|| damaged("it has no frame"))?;
        let yuv = frame.to_yuv();
        let colour = frame.color();
        let plane = |samples, width, height| Plane {
            size: Size::new(width, height),
            samples: match samples {
                SampleBuf::U8(samples) => samples.into_iter().map(u16::from).collect(),
                SampleBuf::U16(samples) => samples,
            },
        };
        Ok(VideoFrame {
            luma: plane(yuv.y, yuv.width, yuv.height),
            chroma: (!yuv.chroma.is_monochrome())
                .then(|| [yuv.cb, yuv.cr].map(|each| plane(each, yuv.chroma_width, yuv.chroma_height))),
            bits: yuv.bit_depth.into(),
            coding: Coding { matrix: colour.matrix as usize, full_range: colour.full_range },
        })
    }

    /// The parameter sets and then the coded units, each after a start code.
    fn byte_stream(mut config: Fields, mut data: Fields) -> Result<Vec<u8>> {
        let mut stream = Vec::new();
        let mut copy = |from: &mut Fields, length_width| -> Result<()> {
            let length = from.number(length_width)?;
            stream.extend([0, 0, 0, 1].iter().chain(from.take(length)?));
            Ok(())
        };
        let length_width = 1 + usize::from(config.take(22)?[21] & 3);
        for _ in 0..config.number(1)? {
            for _ in 0..config.number(3)? & 0xffff {
                copy(&mut config, 2)?;
            }
        }
        while !data.0.is_empty() {
            copy(&mut data, length_width)?;
        }
        Ok(stream)
    }
}
