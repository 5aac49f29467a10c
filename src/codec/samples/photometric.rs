//! What a file's channels mean, and their conversion to grey or RGB with straight alpha.

use std::sync::Arc;

use super::cmyk::Inks;
use super::lab::lab_to_light;
use super::light::srgb_of_light;
use super::palette::ColourMap;
use super::ycbcr::YCbCr;
use crate::base::error::{Hint, Result};
use crate::base::geometry::{Rect, Size};
use crate::base::warning::{Topic, Warning};
use crate::codec::io::pool::ScratchPool;
use crate::codec::rendering::Rendering;
use crate::raster::{Buffer, Depth, Input, Layout, RowReader, Sample, Source, with_sample};

pub enum Photometric {
    Grey,
    /// Zero is white.
    InvertedGrey,
    Rgb,
    Palette(ColourMap),
    Cmyk(Inks),
    /// CIELAB under D50. `a` and `b` are in two's complement if `signed`, else offset by half.
    Lab {
        signed: bool,
    },
    YCbCr(YCbCr),
}

/// Alpha, where there is any, is the last channel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    None,
    Straight,
    /// The colours have been multiplied by it.
    Associated,
    /// The colours have been blended with white by it.
    OnWhite,
    /// There is no channel: this one colour is transparent.
    Key([f32; 3]),
}

pub struct ColourModel {
    pub colour: Photometric,
    pub alpha: Alpha,
    pub depth: Depth,
}

impl Photometric {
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

    pub fn warning(&self) -> Option<Warning> {
        let how = match self {
            Self::Cmyk(inks) if inks.profile().is_some() => "RGB through its profile",
            Self::Cmyk(_) => "RGB without a profile, so its colours are approximate",
            Self::Lab { .. } => "RGB, which may clip its strongest colours",
            _ => return None,
        };
        let text = format!("{} was converted to {how}", self.name());
        Some(Warning::new(Topic::Converted, text).with_hint(Hint::KeepAsStored))
    }
}

impl ColourModel {
    /// The channels that go in.
    pub fn channels(&self) -> usize {
        self.colour.channels() + usize::from(!matches!(self.alpha, Alpha::None | Alpha::Key(_)))
    }

    /// The layout that comes out.
    pub fn layout(&self) -> Layout {
        let (colours, alpha) = match &self.colour {
            Photometric::Palette(palette) => (if palette.grey { 1 } else { 3 }, palette.alpha),
            colour => (colour.channels().min(3), false),
        };
        Layout { depth: self.depth, colours, alpha: alpha || self.alpha != Alpha::None }
    }

    /// Converts stored channels as they are read.
    pub fn apply(self: &Arc<Self>, input: Input) -> Input {
        match input {
            Input::Random(inner) => Input::Random(self.apply_to_source(inner)),
            Input::Sequential(inner) => Input::Sequential(self.apply_to_rows(inner)),
        }
    }

    /// For inks and Lab, the model that carries out `rendering`. Other colours are never clipped.
    pub fn beyond_srgb(&self, rendering: Rendering) -> Option<Self> {
        let colour = match &self.colour {
            Photometric::Cmyk(inks) if inks.profile().is_some() => {
                Photometric::Cmyk(inks.with_rendering(rendering))
            }
            &Photometric::Lab { signed } => Photometric::Lab { signed },
            _ => return None,
        };
        Some(Self { colour, ..*self })
    }

    /// As [`Self::apply`], but into floats.
    pub fn apply_as_floats(self: &Arc<Self>, input: Input) -> Input {
        let (model, depth) = (self.clone(), Depth::F32);
        match input {
            Input::Random(inner) => Input::Random(Arc::new(Converted::new(inner, model, depth))),
            Input::Sequential(inner) => Input::Sequential(Box::new(Converted::new(inner, model, depth))),
        }
    }

    pub fn apply_to_source(self: &Arc<Self>, inner: Arc<dyn Source>) -> Arc<dyn Source> {
        if self.is_plain() {
            return inner;
        }
        Arc::new(Converted::new(inner, self.clone(), self.depth))
    }

    pub fn apply_to_rows(self: &Arc<Self>, inner: Box<dyn RowReader>) -> Box<dyn RowReader> {
        if self.is_plain() {
            return inner;
        }
        Box::new(Converted::new(inner, self.clone(), self.depth))
    }

    fn is_plain(&self) -> bool {
        matches!(
            (&self.colour, self.alpha),
            (Photometric::Grey | Photometric::Rgb, Alpha::None | Alpha::Straight)
        )
    }

    fn read(
        &self,
        buffer: &mut Buffer,
        out: &mut [u8],
        out_depth: Depth,
        read: impl FnOnce(&mut [u8]) -> Result<()>,
    ) -> Result<()> {
        let pixels = out.len() / self.layout().with_depth(out_depth).bytes();
        let stored = buffer.reuse(pixels * self.channels() * self.depth.bytes());
        read(stored)?;
        match (&self.colour, self.alpha, self.depth) {
            (Photometric::InvertedGrey, Alpha::None, Depth::U8 | Depth::U16) => {
                for (out, stored) in out.iter_mut().zip(stored) {
                    *out = !*stored;
                }
            }
            (Photometric::Palette(palette), Alpha::None, Depth::U8) => palette.look_up(stored, out),
            _ => with_sample!(self.depth, S => {
                let stored: &[S] = bytemuck::cast_slice(stored);
                if out_depth == Depth::F32 {
                    self.convert::<S, f32>(stored, bytemuck::cast_slice_mut(out), false)?;
                } else {
                    self.convert::<S, S>(stored, bytemuck::cast_slice_mut(out), true)?;
                }
            }),
        }
        Ok(())
    }

    /// Inks and Lab come out with sRGB's curve if `encoded`, and else linear, as floats with no profile are.
    fn convert<S: Sample, O: Sample>(&self, stored: &[S], out: &mut [O], encoded: bool) -> Result<()> {
        const RUN: usize = 512;
        let channels = self.channels();
        let layout = self.layout();
        let mut colours = [[0.0; 4]; RUN];
        let mut alphas = [1.0; RUN];
        for (stored, out) in stored.chunks(RUN * channels).zip(out.chunks_mut(RUN * layout.channels())) {
            let colours = &mut colours[..stored.len() / channels];
            for ((pixel, colour), alpha) in stored.chunks_exact(channels).zip(&mut *colours).zip(&mut alphas)
            {
                *alpha = self.separate(pixel, colour);
            }
            self.to_rgb(colours, &mut alphas, encoded)?;
            for ((out, colour), alpha) in out.chunks_exact_mut(layout.channels()).zip(colours).zip(&alphas) {
                colour[layout.colours] = *alpha;
                for (out, value) in out.iter_mut().zip(colour) {
                    *out = O::from_unit(*value);
                }
            }
        }
        Ok(())
    }

    /// Sets `colour` to the pixel's, free of its alpha, and returns the alpha.
    #[inline]
    fn separate<S: Sample>(&self, pixel: &[S], colour: &mut [f32; 4]) -> f32 {
        let colour = &mut colour[..self.colour.channels()];
        for (value, sample) in colour.iter_mut().zip(pixel) {
            *value = sample.to_unit();
        }
        let alpha = pixel[pixel.len() - 1].to_unit();
        let backdrop = match self.alpha {
            Alpha::None => return 1.0,
            Alpha::Key(key) => return f32::from(*colour != key[..colour.len()]),
            Alpha::Associated if alpha > 0.0 => [0.0; 4],
            Alpha::OnWhite if alpha > 0.0 && matches!(self.colour, Photometric::Lab { .. }) => {
                [1.0, 0.5, 0.5, 0.0]
            }
            Alpha::OnWhite if alpha > 0.0 => [1.0; 4],
            _ => return alpha,
        };
        for (value, behind) in colour.iter_mut().zip(backdrop) {
            *value = behind + (*value - behind) / alpha;
        }
        alpha
    }

    fn to_rgb(&self, colours: &mut [[f32; 4]], alphas: &mut [f32], encoded: bool) -> Result<()> {
        let white = self.depth.white();
        match &self.colour {
            Photometric::Grey | Photometric::Rgb => {}
            Photometric::InvertedGrey => {
                for colour in colours {
                    colour[0] = 1.0 - colour[0];
                }
            }
            Photometric::Cmyk(inks) => inks.to_rgb(colours, encoded)?,
            Photometric::YCbCr(ycbcr) => {
                for colour in colours {
                    ycbcr.to_rgb(colour, white);
                }
            }
            Photometric::Lab { signed } => {
                for colour in colours {
                    lab_to_light(colour, *signed, white);
                    if encoded {
                        *colour = colour.map(srgb_of_light);
                    }
                }
            }
            Photometric::Palette(palette) => {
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
    model: Arc<ColourModel>,
    depth: Depth,
    stored: ScratchPool<Buffer>,
}

impl<T> Converted<T> {
    fn new(inner: T, model: Arc<ColourModel>, depth: Depth) -> Self {
        Self { inner, model, depth, stored: ScratchPool::default() }
    }
}

impl Source for Converted<Arc<dyn Source>> {
    fn block_size(&self) -> Size {
        self.inner.block_size()
    }

    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        self.stored
            .with(|buffer| self.model.read(buffer, out, self.depth, |stored| self.inner.read(rect, stored)))
    }
}

impl RowReader for Converted<Box<dyn RowReader>> {
    fn read_rows(&mut self, out: &mut [u8]) -> Result<()> {
        self.stored
            .with(|buffer| self.model.read(buffer, out, self.depth, |stored| self.inner.read_rows(stored)))
    }
}
