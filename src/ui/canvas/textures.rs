//! Makes the preview's textures: from pixels, or from OpenGL buffers that the device has filled.
//!
//! A buffer goes round. The preview's thread takes a free one and has it filled. The next time that the window is
//! painted, it is copied to its textures on the GPU. Once OpenGL has finished that, it is free again.
#![allow(unsafe_code, reason = "OpenGL has no safe calls")]

use std::sync::Arc;

use eframe::egui_glow::{CallbackFn, Painter};
use eframe::glow::{self, HasContext};
use egui::{Color32, ColorImage, Context, PaintCallback, TextureFilter, TextureHandle, TextureOptions, Ui};
use parking_lot::Mutex;

use crate::base::geometry::Size;
use crate::preview::{TILE, TILES_IN_A_BUFFER, Textures, TilePixels};

/// Enough for two frames of a 4K view.
const BUFFERS: usize = 16;
const TILE_BYTES: usize = 4 * TILE.width * TILE.height;

#[derive(Clone)]
pub(super) struct TextureMaker {
    ctx: Context,
    buffers: Arc<Mutex<Buffers>>,
}

#[derive(Default)]
struct Buffers {
    /// They are made only once a device has asked for one.
    are_wanted: bool,
    are_made: bool,
    free: Vec<glow::Buffer>,
    filled: Vec<Filled>,
    copying: Vec<(glow::Buffer, Fence)>,
}

struct Filled {
    buffer: glow::Buffer,
    /// Each holds one pixel until it is copied to.
    textures: Vec<(TextureHandle, Size)>,
}

struct Fence(glow::Fence);

// SAFETY: it is only a name, and is used only while the window is painted.
unsafe impl Send for Fence {}

impl TextureMaker {
    pub fn new(ctx: &Context) -> Self {
        Self { ctx: ctx.clone(), buffers: Arc::default() }
    }

    /// Call it after a frame of the preview is taken, and before any of that is painted.
    pub fn copy_when_painted(&self, ui: &Ui) {
        let buffers = self.buffers.lock();
        if buffers.are_wanted != buffers.are_made || !buffers.filled.is_empty() || !buffers.copying.is_empty()
        {
            let shared = self.buffers.clone();
            let callback = Arc::new(CallbackFn::new(move |_, painter| shared.lock().serve(painter)));
            ui.painter().add(PaintCallback { rect: ui.max_rect(), callback });
        }
    }

    fn texture(&self, image: ColorImage, sharp: bool) -> TextureHandle {
        let magnification = if sharp { TextureFilter::Nearest } else { TextureFilter::Linear };
        self.ctx.load_texture("tile", image, TextureOptions { magnification, ..TextureOptions::LINEAR })
    }
}

impl Textures<TextureHandle> for TextureMaker {
    fn upload(&self, tile: TilePixels) -> TextureHandle {
        // This reuses the allocation, and compiles to nothing.
        let pixels = tile.pixels.into_iter().map(bytemuck::cast::<u32, Color32>).collect();
        self.texture(ColorImage::new([tile.size.width, tile.size.height], pixels), tile.sharp)
    }

    fn through_buffer(
        &self,
        sizes: &[Size],
        sharp: bool,
        fill: &dyn Fn(u32) -> bool,
    ) -> Option<Vec<TextureHandle>> {
        let buffer = {
            let mut buffers = self.buffers.lock();
            buffers.are_wanted = true;
            buffers.free.pop()?
        };
        // After a failure the device may still hold the buffer, so that one is not used again.
        fill(buffer.0.get()).then(|| {
            let blank = |_| self.texture(ColorImage::new([1, 1], vec![Color32::TRANSPARENT]), sharp);
            let made: Vec<TextureHandle> = sizes.iter().map(blank).collect();
            let textures = made.iter().cloned().zip(sizes.iter().copied()).collect();
            self.buffers.lock().filled.push(Filled { buffer, textures });
            made
        })
    }
}

impl Buffers {
    /// The painter's context is current, and none of these calls waits for the GPU.
    fn serve(&mut self, painter: &Painter) {
        let gl = &**painter.gl();
        if !std::mem::replace(&mut self.are_made, true) {
            self.make(gl);
        }
        // SAFETY: each fence is of this context, and is not used after it is deleted.
        let is_over = |(_, fence): &mut (_, Fence)| unsafe { gl.get_sync_status(fence.0) == glow::SIGNALED };
        for (buffer, fence) in self.copying.extract_if(.., is_over) {
            // SAFETY: as above.
            unsafe { gl.delete_sync(fence.0) };
            self.free.push(buffer);
        }
        // The painter hears of a new texture only at the end of a pass.
        let is_ready = |filled: &mut Filled| {
            filled.textures.iter().all(|(texture, _)| painter.texture(texture.id()).is_some())
        };
        for Filled { buffer, textures } in Vec::from_iter(self.filled.extract_if(.., is_ready)) {
            // SAFETY: with a buffer bound, the pixels are read from that, and OpenGL checks its size.
            unsafe {
                gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, Some(buffer));
                for (index, (texture, size)) in textures.iter().enumerate() {
                    gl.bind_texture(glow::TEXTURE_2D, painter.texture(texture.id()));
                    gl.tex_image_2d(
                        glow::TEXTURE_2D,
                        0,
                        glow::RGBA8 as i32,
                        size.width as i32,
                        size.height as i32,
                        0,
                        glow::RGBA,
                        glow::UNSIGNED_BYTE,
                        glow::PixelUnpackData::BufferOffset((index * TILE_BYTES) as u32),
                    );
                }
            }
            self.release(gl, buffer);
        }
    }

    fn make(&mut self, gl: &glow::Context) {
        // Fences came with OpenGL 3.2, and with OpenGL ES 3.
        let version = gl.version();
        if (version.major, version.minor) < (3, if version.is_embedded { 0 } else { 2 }) {
            return;
        }
        for _ in 0..BUFFERS {
            // SAFETY: no memory of ours is handed over.
            let Ok(buffer) = (unsafe { gl.create_buffer() }) else { return };
            // SAFETY: as above.
            unsafe {
                gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, Some(buffer));
                gl.buffer_data_size(
                    glow::PIXEL_UNPACK_BUFFER,
                    (TILES_IN_A_BUFFER * TILE_BYTES) as i32,
                    glow::STREAM_COPY,
                );
            }
            self.release(gl, buffer);
        }
    }

    /// Unbinds a buffer, which is free once all that has been asked of it is done.
    fn release(&mut self, gl: &glow::Context, buffer: glow::Buffer) {
        // SAFETY: neither call takes a pointer.
        let fence = unsafe {
            gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, None);
            gl.fence_sync(glow::SYNC_GPU_COMMANDS_COMPLETE, 0)
        };
        self.copying.extend(fence.map(|fence| (buffer, Fence(fence))));
    }
}
