//! What a file's channels mean, and their conversion to grey or RGB with straight alpha.

use std::sync::{Arc, OnceLock};

use moxcms::{ColorProfile, DataColorSpace, TransformF32Executor};

use super::pool::Pool;
use super::samples::Encoding;
use crate::base::error::{Error, Result};
use crate::base::geometry::{Rect, Size};
use crate::raster::{Buffer, Depth, Input, Layout, RowReader, Sample, Source, with_sample};

pub(super) enum Colour {
    Grey,
    /// Zero is white.
    InvertedGrey,
    Rgb,
    Palette(Palette),
    Cmyk(Inks),
    /// CIELAB under D50. `a` and `b` are in two's complement if `signed`, else offset by half.
    Lab {
        signed: bool,
    },
    YCbCr(YCbCr),
}

/// Alpha, where there is any, is the last channel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Alpha {
    None,
    Straight,
    /// The colours have been multiplied by it.
    Associated,
    /// The colours have been blended with white by it.
    OnWhite,
    /// There is no channel: this one colour is transparent.
    Key([f32; 3]),
}

pub(super) struct Model {
    pub colour: Colour,
    pub alpha: Alpha,
    pub depth: Depth,
}

impl Colour {
    pub fn channels(&self) -> usize {
        match self {
            Self::Grey | Self::InvertedGrey | Self::Palette(_) => 1,
            Self::Rgb | Self::Lab { .. } | Self::YCbCr(_) => 3,
            Self::Cmyk(_) => 4,
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Grey | Self::InvertedGrey => "grey",
            Self::Rgb => "RGB",
            Self::Palette(_) => "palette",
            Self::Cmyk(_) => "CMYK",
            Self::Lab { .. } => "Lab",
            Self::YCbCr(_) => "YCbCr",
        }
    }

    pub fn warning(&self) -> Option<String> {
        let how = match self {
            Self::Cmyk(Inks { profile: Some(_), .. }) => "sRGB through its profile",
            Self::Cmyk(_) => "RGB without a profile, so its colours are approximate",
            Self::Lab { .. } => "sRGB, which clips its strongest colours",
            _ => return None,
        };
        Some(format!("{} was converted to {how}", self.name()))
    }
}

impl Model {
    /// The channels that go in.
    pub fn channels(&self) -> usize {
        self.colour.channels() + usize::from(!matches!(self.alpha, Alpha::None | Alpha::Key(_)))
    }

    /// The layout that comes out.
    pub fn layout(&self) -> Layout {
        let (colours, alpha) = match &self.colour {
            Colour::Palette(palette) => (if palette.grey { 1 } else { 3 }, palette.alpha),
            colour => (colour.channels().min(3), false),
        };
        Layout { depth: self.depth, colours, alpha: alpha || self.alpha != Alpha::None }
    }

    /// Converts stored channels as they are read.
    pub fn apply(self: &Arc<Self>, input: Input) -> Input {
        match input {
            Input::Random(inner) => Input::Random(self.apply_to_source(inner)),
            Input::Sequential(inner) if !self.is_plain() => {
                Input::Sequential(Box::new(Converted { inner, model: self.clone(), stored: Pool::default() }))
            }
            plain => plain,
        }
    }

    pub fn apply_to_source(self: &Arc<Self>, inner: Arc<dyn Source>) -> Arc<dyn Source> {
        if self.is_plain() {
            return inner;
        }
        Arc::new(Converted { inner, model: self.clone(), stored: Pool::default() })
    }

    fn is_plain(&self) -> bool {
        matches!((&self.colour, self.alpha), (Colour::Grey | Colour::Rgb, Alpha::None | Alpha::Straight))
    }

    fn read(
        &self,
        buffer: &mut Buffer,
        out: &mut [u8],
        read: impl FnOnce(&mut [u8]) -> Result<()>,
    ) -> Result<()> {
        let stored = buffer.reuse(out.len() / self.layout().channels() * self.channels());
        read(stored)?;
        match (&self.colour, self.alpha, self.depth) {
            (Colour::InvertedGrey, Alpha::None, Depth::U8 | Depth::U16) => {
                out.iter_mut().zip(stored).for_each(|(out, stored)| *out = !*stored);
            }
            (Colour::Palette(palette), Alpha::None, Depth::U8) => palette.look_up(stored, out),
            _ => with_sample!(self.depth, S => {
                self.convert::<S>(bytemuck::cast_slice(stored), bytemuck::cast_slice_mut(out))?;
            }),
        }
        Ok(())
    }

    fn convert<S: Sample>(&self, stored: &[S], out: &mut [S]) -> Result<()> {
        const RUN: usize = 512;
        let (channels, layout) = (self.channels(), self.layout());
        let (mut colours, mut alphas) = ([[0.0; 4]; RUN], [1.0; RUN]);
        for (stored, out) in stored.chunks(RUN * channels).zip(out.chunks_mut(RUN * layout.channels())) {
            let colours = &mut colours[..stored.len() / channels];
            for ((pixel, colour), alpha) in stored.chunks_exact(channels).zip(&mut *colours).zip(&mut alphas)
            {
                *alpha = self.separate(pixel, colour);
            }
            self.to_rgb(colours, &mut alphas)?;
            for ((out, colour), alpha) in out.chunks_exact_mut(layout.channels()).zip(colours).zip(&alphas) {
                colour[layout.colours] = *alpha;
                out.iter_mut().zip(colour).for_each(|(out, value)| *out = S::from_unit(*value));
            }
        }
        Ok(())
    }

    /// Sets `colour` to the pixel's, free of its alpha, and returns the alpha.
    #[inline]
    fn separate<S: Sample>(&self, pixel: &[S], colour: &mut [f32; 4]) -> f32 {
        let colour = &mut colour[..self.colour.channels()];
        colour.iter_mut().zip(pixel).for_each(|(value, sample)| *value = sample.to_unit());
        let alpha = pixel[pixel.len() - 1].to_unit();
        let backdrop = match self.alpha {
            Alpha::None => return 1.0,
            Alpha::Key(key) => return f32::from(*colour != key[..colour.len()]),
            Alpha::Associated if alpha > 0.0 => [0.0; 4],
            Alpha::OnWhite if alpha > 0.0 && matches!(self.colour, Colour::Lab { .. }) => {
                [1.0, 0.5, 0.5, 0.0]
            }
            Alpha::OnWhite if alpha > 0.0 => [1.0; 4],
            _ => return alpha,
        };
        colour
            .iter_mut()
            .zip(backdrop)
            .for_each(|(value, behind)| *value = behind + (*value - behind) / alpha);
        alpha
    }

    fn to_rgb(&self, colours: &mut [[f32; 4]], alphas: &mut [f32]) -> Result<()> {
        let white = self.depth.white();
        match &self.colour {
            Colour::Grey | Colour::Rgb => {}
            Colour::InvertedGrey => colours.iter_mut().for_each(|colour| colour[0] = 1.0 - colour[0]),
            Colour::Cmyk(inks) => inks.to_rgb(colours)?,
            Colour::YCbCr(ycbcr) => colours.iter_mut().for_each(|colour| ycbcr.to_rgb(colour, white)),
            Colour::Lab { signed } => {
                colours.iter_mut().for_each(|colour| lab_to_srgb(colour, *signed, white))
            }
            Colour::Palette(palette) => {
                for (colour, alpha) in colours.iter_mut().zip(alphas) {
                    *colour = palette.entries[(colour[0] * white).round() as usize].map(u16::to_unit);
                    *alpha *= colour[3];
                }
            }
        }
        Ok(())
    }
}

struct Converted<T> {
    inner: T,
    model: Arc<Model>,
    stored: Pool<Buffer>,
}

impl Source for Converted<Arc<dyn Source>> {
    fn block_size(&self) -> Size {
        self.inner.block_size()
    }

    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        self.stored.with(|buffer| self.model.read(buffer, out, |stored| self.inner.read(rect, stored)))
    }
}

impl RowReader for Converted<Box<dyn RowReader>> {
    fn read_rows(&mut self, out: &mut [u8]) -> Result<()> {
        self.stored.with(|buffer| self.model.read(buffer, out, |stored| self.inner.read_rows(stored)))
    }
}

pub(super) struct Palette {
    /// RGBA for each index as [`Encoding::unpack`] stretches it. Those not given are black.
    entries: Vec<[u16; 4]>,
    grey: bool,
    alpha: bool,
}

impl Palette {
    pub fn new(index: Encoding, colours: impl IntoIterator<Item = [u16; 4]>) -> Self {
        let mut entries = vec![[0, 0, 0, u16::MAX]; index.depth().white() as usize + 1];
        for (number, colour) in colours.into_iter().take(1 << index.bits).enumerate() {
            entries[index.stretch(number)] = colour;
        }
        let grey = entries.iter().all(|[red, green, blue, _]| red == green && green == blue);
        Self { grey, alpha: entries.iter().any(|entry| entry[3] < u16::MAX), entries }
    }

    pub fn from_bytes(index: Encoding, colours: impl IntoIterator<Item = [u8; 4]>) -> Self {
        Self::new(index, colours.into_iter().map(|colour| colour.map(|value| u16::from(value) * 257)))
    }

    /// Makes the result RGB even if every entry is grey, as it must be to go with an RGB profile.
    pub fn in_rgb(self, wanted: bool) -> Self {
        Self { grey: self.grey && !wanted, ..self }
    }

    fn look_up(&self, indices: &[u8], out: &mut [u8]) {
        fn run<const N: usize>(entries: &[[u16; 4]], picks: [usize; N], indices: &[u8], out: &mut [u8]) {
            let table: [[u8; N]; 256] =
                std::array::from_fn(|index| picks.map(|pick| u8::from_unit(entries[index][pick].to_unit())));
            out.as_chunks_mut()
                .0
                .iter_mut()
                .zip(indices)
                .for_each(|(out, &index)| *out = table[usize::from(index)]);
        }
        match (self.grey, self.alpha) {
            (true, false) => run(&self.entries, [0], indices, out),
            (true, true) => run(&self.entries, [0, 3], indices, out),
            (false, false) => run(&self.entries, [0, 1, 2], indices, out),
            (false, true) => run(&self.entries, [0, 1, 2, 3], indices, out),
        }
    }
}

/// How four stored channels stand for the printer's inks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum InkCoding {
    Plain,
    /// Adobe's way: zero is full ink.
    Inverted,
    /// As `Inverted`, but with the plain C, M and Y coded as if they were RGB in JPEG's YCbCr.
    Ycck,
}

pub(super) struct Inks {
    coding: InkCoding,
    profile: Option<Box<ColorProfile>>,
    /// Made on first use, which keeps opening cheap.
    transform: OnceLock<Result<Arc<TransformF32Executor>>>,
}

impl Inks {
    /// Takes the file's profile, since it will not describe the converted pixels.
    pub fn new(coding: InkCoding, icc: &mut Option<Vec<u8>>) -> Self {
        let profile = icc.take().and_then(|icc| ColorProfile::new_from_slice(&icc).ok());
        let usable = |profile: &ColorProfile| {
            profile.color_space == DataColorSpace::Cmyk && profile.lut_a_to_b_perceptual.is_some()
        };
        Self { coding, profile: profile.filter(usable).map(Box::new), transform: OnceLock::new() }
    }

    fn to_rgb(&self, colours: &mut [[f32; 4]]) -> Result<()> {
        for colour in &mut *colours {
            match self.coding {
                InkCoding::Plain => {}
                InkCoding::Inverted => *colour = colour.map(|value| 1.0 - value),
                InkCoding::Ycck => {
                    YCbCr::JPEG.to_rgb(colour, 255.0);
                    colour[3] = 1.0 - colour[3];
                }
            }
            *colour = colour.map(|ink| if ink > 0.0 { ink.min(1.0) } else { 0.0 });
        }
        let Some(profile) = &self.profile else {
            colours.iter_mut().for_each(|inks| *inks = inks.map(|ink| (1.0 - ink) * (1.0 - inks[3])));
            return Ok(());
        };
        let unusable = |error| Error::failed(format!("its CMYK profile cannot be used ({error})"));
        let transform = self.transform.get_or_init(|| {
            let (four, three) = (moxcms::Layout::Rgba, moxcms::Layout::Rgb);
            profile
                .create_transform_f32(four, &ColorProfile::new_srgb(), three, Default::default())
                .map_err(unusable)
        });
        let mut rgb = vec![[0.0; 3]; colours.len()];
        transform.clone()?.transform(colours.as_flattened(), rgb.as_flattened_mut()).map_err(unusable)?;
        colours.iter_mut().zip(rgb).for_each(|(colour, rgb)| colour[..3].copy_from_slice(&rgb));
        Ok(())
    }
}

pub(super) struct YCbCr {
    /// The shares of red, green and blue in luma.
    pub weights: [f32; 3],
    /// For each channel, the codes for zero and for full strength, on a scale that ends at 255.
    pub reference: [[f32; 2]; 3],
}

impl YCbCr {
    pub const JPEG: Self =
        Self { weights: [0.299, 0.587, 0.114], reference: [[0.0, 255.0], [128.0, 255.0], [128.0, 255.0]] };

    /// Converts the first three channels, which were stored with `white` as their highest code.
    pub fn to_rgb(&self, colour: &mut [f32; 4], white: f32) {
        let chroma_scale = if white > 255.0 { white * 256.0 / (white + 1.0) } else { 255.0 };
        let level = |channel: usize, scale: f32| {
            let [zero, full] = self.reference[channel];
            (colour[channel] * scale - zero) / (full - zero)
        };
        let luma = level(0, 255.0);
        let [cb, cr] = [1, 2].map(|channel| level(channel, chroma_scale) * (127.0 / 255.0));
        let [in_red, in_green, in_blue] = self.weights;
        let (red, blue) = (luma + cr * (2.0 - 2.0 * in_red), luma + cb * (2.0 - 2.0 * in_blue));
        colour[..3].copy_from_slice(&[red, (luma - in_red * red - in_blue * blue) / in_green, blue]);
    }
}

fn lab_to_srgb(colour: &mut [f32; 4], signed: bool, white: f32) {
    /// From XYZ relative to D50 white, adapted by the Bradford method.
    const TO_LINEAR: [[f32; 3]; 3] =
        [[3.021_73, -1.616_87, -0.404_86], [-0.943_75, 1.916_14, 0.027_61], [0.069_37, -0.228_99, 1.159_62]];
    let [lightness, a, b] = if white == 1.0 {
        [colour[0], colour[1], colour[2]]
    } else {
        let axis = |unit: f32| match (unit * white).round() * 256.0 / (white + 1.0) {
            code if !signed => code - 128.0,
            code if code >= 128.0 => code - 256.0,
            code => code,
        };
        [colour[0] * 100.0, axis(colour[1]), axis(colour[2])]
    };
    let y = (lightness + 16.0) / 116.0;
    let xyz = [y + a / 500.0, y, y - b / 200.0].map(|root| {
        if root > 6.0 / 29.0 { root * root * root } else { (root - 4.0 / 29.0) * (108.0 / 841.0) }
    });
    for (out, row) in colour.iter_mut().zip(TO_LINEAR) {
        let light = (row[0] * xyz[0] + row[1] * xyz[1] + row[2] * xyz[2]).clamp(0.0, 1.0);
        *out = if light <= 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
    }
}
