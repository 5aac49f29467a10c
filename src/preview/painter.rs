//! Turns rectangles of a pipeline's output into textures, by the shortest way that the device allows.

use std::cell::Cell;
use std::sync::Arc;

use rayon::prelude::*;

use super::device::Device;
use super::device_cache::DeviceCache;
use super::document::Document;
use super::frame::{Route, TILE, TILES_IN_A_BUFFER, Textures, TilePixels};
use super::input_cache::InputCache;
use super::level_pipeline::{LevelPipeline, Loaded, RenderContext};
use super::tile_cache::Finish;
use crate::backend::{DevicePicture, ScreenTiles, View};
use crate::base::error::{Kind, Result};
use crate::base::geometry::{Rect, Size};
use crate::raster::Pixels;

/// What is to be painted.
#[derive(Clone, Copy)]
pub(super) struct Layer<'a> {
    pub pipeline: &'a LevelPipeline,
    pub finish: Finish,
    pub loaded: Loaded,
    pub context: RenderContext<'a>,
}

pub(super) struct Painter<T> {
    textures: Box<dyn Textures<T>>,
    pub inputs: InputCache,
    on_device: Option<DeviceCache>,
    /// The device was to write to OpenGL's buffers, and could not.
    has_sharing_failed: bool,
    route: Route,
    /// Whether anything has been painted since the route was last asked for.
    has_painted: bool,
}

impl<T: Send + Sync> Painter<T> {
    pub fn new(textures: Box<dyn Textures<T>>) -> Self {
        Self {
            textures,
            inputs: InputCache::default(),
            on_device: None,
            has_sharing_failed: false,
            route: Route::default(),
            has_painted: false,
        }
    }

    /// For another document or another device.
    pub fn forget(&mut self) {
        self.inputs = InputCache::default();
        self.on_device = None;
        self.has_sharing_failed = false;
    }

    /// Opens the device's cache, also anew after a fault.
    pub fn prepare(&mut self, device: &Arc<Device>) {
        if self.on_device.is_none() {
            self.on_device = DeviceCache::open(device);
        }
    }

    pub fn reaches_the_screen(&self) -> bool {
        !self.has_sharing_failed
            && self.on_device.as_ref().is_some_and(|cache| cache.view.reaches_the_screen())
    }

    pub fn route(&mut self, device: &Device) -> Route {
        let copied = device.take_copied();
        if std::mem::take(&mut self.has_painted) {
            self.route.copied = copied;
        }
        self.route
    }

    /// The work for `rect`, given what is kept already.
    pub fn cost(&self, pipeline: &LevelPipeline, rect: Rect, document: &Document) -> f64 {
        let on_device = self.on_device.as_ref().and_then(|cache| pipeline.cost_on_device(rect, cache));
        on_device.unwrap_or_else(|| pipeline.cost(rect, document, &self.inputs))
    }

    /// A texture for each tile of `rect`, which is made of whole ones.
    pub fn paint(&mut self, layer: Layer, rect: Rect) -> Result<Vec<(Rect, T)>> {
        self.has_painted = true;
        self.route.is_direct = false;
        // While the picture loads, what the device would keep soon goes stale.
        let is_worthwhile =
            layer.loaded.rows.is_none() && (self.reaches_the_screen() || !layer.pipeline.is_light(rect));
        if is_worthwhile && let Some(mut cache) = self.on_device.take() {
            let painted = self.paint_on_device(layer, rect, &mut cache);
            // The engine's tiles know how to recover from a fault.
            if !painted.as_ref().is_err_and(|error| error.kind == Kind::Device) {
                self.on_device = Some(cache);
                if let Some(textures) = painted? {
                    return Ok(textures);
                }
            }
        }
        let pixels = layer.pipeline.render(rect, &layer.context, &mut self.inputs)?;
        Ok(self.upload(layer, rect, &pixels))
    }

    /// `None` if it does not suit the device.
    fn paint_on_device(
        &mut self,
        layer: Layer,
        rect: Rect,
        cache: &mut DeviceCache,
    ) -> Result<Option<Vec<(Rect, T)>>> {
        let Some(bands) = layer.pipeline.bands_for_device(rect, TILE.height, cache) else { return Ok(None) };
        let mut textures = Vec::new();
        for band in bands {
            layer.context.control.check()?;
            let picture = layer.pipeline.render_on_device(band, &layer.context, cache, &mut self.inputs)?;
            let shown = self.show(layer.finish, &picture, &cache.view);
            self.route.is_direct = shown.is_some();
            match shown {
                Some(shown) => textures.extend(shown),
                None => {
                    let pixels = cache.view.download(&picture)?;
                    layer.context.device.count_copy(pixels.bytes.len());
                    textures.extend(self.upload(layer, band, &pixels));
                }
            }
            cache.view.recycle(picture);
        }
        Ok(Some(textures))
    }

    /// Makes textures without the host, if it can.
    fn show(
        &mut self,
        Finish { tint, sharp }: Finish,
        picture: &DevicePicture,
        view: &View,
    ) -> Option<Vec<(Rect, T)>> {
        if self.has_sharing_failed || !view.reaches_the_screen() {
            return None;
        }
        let places: Vec<Rect> = picture.rect.tiles(TILE).collect();
        let (mut textures, has_failed) = (Vec::new(), Cell::new(false));
        for group in places.chunks(TILES_IN_A_BUFFER) {
            let sizes: Vec<Size> = group.iter().map(|place| place.size()).collect();
            let numbers = textures.len()..textures.len() + group.len();
            let tiles = ScreenTiles { side: TILE.width, numbers, tint };
            let made = self.textures.through_buffer(&sizes, sharp, &|buffer| {
                has_failed.set(!view.show(picture, &tiles, buffer));
                !has_failed.get()
            });
            self.has_sharing_failed = has_failed.get();
            textures.extend(made?);
        }
        Some(places.into_iter().zip(textures).collect())
    }

    fn upload(
        &self,
        Layer { finish, loaded, context, .. }: Layer,
        rect: Rect,
        pixels: &Pixels,
    ) -> Vec<(Rect, T)> {
        context.device.count_copy(4 * rect.area());
        let (places, textures) = (Vec::from_iter(rect.tiles(TILE)), &self.textures);
        let upload = |place: Rect| {
            let within = Rect { x: place.x - rect.x, y: place.y - rect.y, ..place };
            let mut out = vec![0; place.area()];
            for ((row, out), y) in pixels.rows(within).zip(out.chunks_mut(place.width)).zip(place.rows()) {
                let run = loaded.run(place.columns(), y);
                let (first, end, channels) =
                    (run.start - place.x, run.end - place.x, row.len() / place.width);
                finish.tint.apply(&row[first * channels..], channels, &mut out[first..end]);
            }
            (place, textures.upload(TilePixels { size: place.size(), pixels: out, sharp: finish.sharp }))
        };
        places.into_par_iter().map(upload).collect()
    }
}
