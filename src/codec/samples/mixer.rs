//! Weighted means of pixels as stored. A mean never leaves the range of its values, takes in no hole, and
//! makes none.

use super::encoding::SampleFormat;
use super::model::{Meaning, STRAIGHT_ALPHA, SampleModel};
use crate::codec::io::bytes::ByteOrder;
use crate::raster::Shape;

#[derive(Clone, Copy)]
enum Number {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    F32,
    F64,
}

impl Number {
    fn new(format: SampleFormat, bytes: usize) -> Self {
        match (format, bytes) {
            (SampleFormat::Float, 4) => Self::F32,
            (SampleFormat::Float, _) => Self::F64,
            (SampleFormat::Signed, 1) => Self::I8,
            (SampleFormat::Signed, 2) => Self::I16,
            (SampleFormat::Signed, _) => Self::I32,
            (SampleFormat::Unsigned, 1) => Self::U8,
            (SampleFormat::Unsigned, 2) => Self::U16,
            (SampleFormat::Unsigned, _) => Self::U32,
        }
    }

    /// The one that `bytes` start with.
    #[inline(always)]
    fn read(self, bytes: &[u8]) -> f64 {
        fn first<T: bytemuck::Pod + Into<f64>>(bytes: &[u8]) -> f64 {
            bytemuck::pod_read_unaligned::<T>(&bytes[..size_of::<T>()]).into()
        }
        match self {
            Self::U8 => first::<u8>(bytes),
            Self::I8 => first::<i8>(bytes),
            Self::U16 => first::<u16>(bytes),
            Self::I16 => first::<i16>(bytes),
            Self::U32 => first::<u32>(bytes),
            Self::I32 => first::<i32>(bytes),
            Self::F32 => first::<f32>(bytes),
            Self::F64 => first::<f64>(bytes),
        }
    }

    fn write(self, value: f64, out: &mut [u8]) {
        let bits = match self {
            Self::F32 => (value as f32).to_bits().into(),
            Self::F64 => value.to_bits(),
            _ => value.round() as i64 as u64,
        };
        ByteOrder::NATIVE.store(bits as usize, out);
    }
}

/// A pixel, and its weight.
pub(crate) type Tap<'a> = (&'a [u8], f64);

pub(crate) struct Mixer {
    /// For each sample.
    numbers: Vec<Number>,
    width: usize,
    /// NaN if there is none.
    nodata: f64,
    /// The sample that weights the colours, and how many of those there are.
    alpha: Option<usize>,
    colours: usize,
    has_mask: bool,
}

impl Mixer {
    /// For a model that [`SampleModel::can_be_mixed`].
    pub fn new(model: &SampleModel) -> Self {
        let width = model.sample_bytes();
        let mut numbers = vec![Number::new(model.format, width); model.samples];
        if model.meaning == (Meaning::Lab { signed: true }) {
            numbers[1..3].fill(Number::new(SampleFormat::Signed, width));
        }
        let stated = model.nodata.as_ref().and_then(|text| text.trim().parse().ok()).unwrap_or(f64::NAN);
        Self {
            nodata: if matches!(numbers[0], Number::F32) { f64::from(stated as f32) } else { stated },
            numbers,
            width,
            alpha: model
                .extras
                .iter()
                .position(|&kind| kind == STRAIGHT_ALPHA)
                .map(|at| model.colours() + at),
            colours: model.colours(),
            has_mask: model.has_mask,
        }
    }

    /// One sample of the nodata value, or of zero.
    pub fn blank(&self) -> Vec<u8> {
        let mut sample = vec![0; self.width];
        self.numbers[0].write(self.nodata, &mut sample);
        sample
    }

    /// `out` comes with the nearest pixel, and keeps those of its samples that are holes.
    pub fn mix(&self, taps: &[Tap], out: &mut [u8]) {
        let is_data = |value: f64| value.is_finite() && value != self.nodata;
        let is_masked = |pixel: &[u8]| self.has_mask && pixel[pixel.len() - 1] == 0;
        if is_masked(out) {
            return;
        }
        for (index, (&number, out)) in self.numbers.iter().zip(out.chunks_exact_mut(self.width)).enumerate() {
            let alpha = self.alpha.filter(|_| index < self.colours);
            let (mut sum, mut total) = (0.0, 0.0);
            for &(pixel, weight) in taps {
                let value = number.read(&pixel[index * self.width..]);
                if is_data(value) && !is_masked(pixel) {
                    let weight =
                        alpha.map_or(weight, |at| weight * self.numbers[at].read(&pixel[at * self.width..]));
                    sum += weight * value;
                    total += weight;
                }
            }
            let mean = &mut [0; 8][..self.width];
            number.write(sum / total, mean);
            if total > 0.0 && is_data(number.read(out)) && is_data(number.read(mean)) {
                out.copy_from_slice(mean);
            }
        }
    }
}

/// One step down a pyramid, for a picture whose rows lie `stride` bytes apart. Without a mixer, each
/// square of four gives its first pixel.
pub fn halve(mixer: Option<&Mixer>, shape: Shape, pixels: &[u8], stride: usize, out: &mut [u8]) {
    let (size, bytes) = (shape.size, shape.layout.bytes());
    let pixel = |x: usize, y: usize| {
        &pixels[y.min(size.height - 1) * stride + x.min(size.width - 1) * bytes..][..bytes]
    };
    for (y, row) in out.chunks_exact_mut(size.width.div_ceil(2) * bytes).enumerate() {
        for (x, out) in row.chunks_exact_mut(bytes).enumerate() {
            out.copy_from_slice(pixel(2 * x, 2 * y));
            if let Some(mixer) = mixer {
                mixer.mix(
                    &[0, 1, 2, 3].map(|corner| (pixel(2 * x + corner % 2, 2 * y + corner / 2), 1.0)),
                    out,
                );
            }
        }
    }
}
