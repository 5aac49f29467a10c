//! Reads all the samples of a page with their own bits, and its mask as one more.

use std::sync::Arc;

use super::page::TiffPage;
use super::source;
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::codec::as_stored::AsStored;
use crate::codec::errors::unsupported;
use crate::codec::io::input_file::InputFile;
use crate::codec::metadata::GdalMetadata;
use crate::codec::metadata::ifd::{Ifd, tag};
use crate::codec::samples::mixer::Mixer;
use crate::codec::samples::model::SampleModel;
use crate::raster::{Buffer, Input, Source};

/// `None` for luma and chroma, which are only a way to code RGB.
pub fn of(ifd: &Ifd<InputFile>, page: &TiffPage, mask: Option<&TiffPage>) -> Option<AsStored> {
    let plain = SampleModel::of(&page.model)?;
    let mut extras =
        Vec::from_iter(ifd.integers(tag::EXTRA_SAMPLES).ok()?.into_iter().map(|kind| kind.min(2) as u16));
    extras.truncate(page.samples - plain.colours());
    let model = SampleModel {
        samples: page.samples,
        bits: page.encoding.bits,
        format: page.encoding.format,
        extras: if extras.is_empty() { plain.extras.clone() } else { extras },
        nodata: ifd.text(tag::NO_DATA),
        has_mask: mask.is_some(),
        ..plain
    };
    let blank = Mixer::new(&model).blank();
    let must_fill = page.sparse && blank.iter().any(|&byte| byte != 0);
    let (pixel, sample) = (model.layout().bytes(), model.sample_bytes());
    let mut page = page.clone();
    (page.kept, page.unchanged) = ((0..page.samples).collect(), Some(blank));
    let (page, mask) = (Arc::new(page), mask.cloned().map(Arc::new));
    let stored = AsStored::new(model, move |workspace| match (source::stored(&page, workspace)?, &mask) {
        (Input::Random(samples), Some(mask)) if source::reads_by_position(mask, workspace) => {
            Ok(Input::Random(Arc::new(Masked {
                samples,
                mask: source::by_position(mask, workspace),
                pixel,
                sample,
            })))
        }
        (input @ Input::Random(_), None) => Ok(input),
        (input, None) if !must_fill => Ok(input),
        _ => Err(unsupported("a TIFF with holes in strips as large as these, as it is stored,")),
    });
    let gdal = ifd.text(tag::GDAL_METADATA).and_then(|text| GdalMetadata::parse(&text));
    Some(AsStored { gdal, ..stored })
}

struct Masked {
    samples: Arc<dyn Source>,
    /// Of 8-bit grey.
    mask: Arc<dyn Source>,
    /// The bytes of a pixel with its mask, and of one sample.
    pixel: usize,
    sample: usize,
}

impl Source for Masked {
    fn block_size(&self) -> Size {
        self.samples.block_size()
    }

    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        let own = self.pixel - self.sample;
        let (mut samples, mut marks) = (Buffer::zeroed(rect.area() * own), Buffer::zeroed(rect.area()));
        self.samples.read(rect, &mut samples)?;
        self.mask.read(rect, &mut marks)?;
        for ((out, samples), &mark) in
            out.chunks_exact_mut(self.pixel).zip(samples.chunks_exact(own)).zip(&*marks)
        {
            out[..own].copy_from_slice(samples);
            out[own..].fill(if mark == 0 { 0 } else { u8::MAX });
        }
        Ok(())
    }
}
