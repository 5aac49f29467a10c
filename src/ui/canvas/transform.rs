//! Where the picture lies on the canvas, in egui's points, and the painting of its tiles.

use egui::{Color32, ColorImage, Id, Painter, Pos2, Rect, TextureHandle, TextureOptions, Vec2, pos2, vec2};

use crate::base::geometry::{self, Size};
use crate::preview::{Placement, ScreenTile};
use crate::ui::kit::theme::overlay;

const CHEQUER_SIDE: f32 = 8.0;

#[derive(Clone, Copy)]
pub(crate) struct CanvasTransform {
    /// What the placement's screen positions are counted from.
    pub canvas: Rect,
    pub pixels_per_point: f32,
    pub placement: Placement,
    pub size: Size,
}

impl CanvasTransform {
    /// A position on the canvas in device pixels, as the viewport takes it.
    pub fn device(&self, position: Pos2) -> [f64; 2] {
        self.device_length(position - self.canvas.min)
    }

    pub fn device_length(&self, length: Vec2) -> [f64; 2] {
        [length.x, length.y].map(|points| f64::from(points * self.pixels_per_point))
    }

    pub fn to_picture(self, position: Pos2) -> [f64; 2] {
        self.placement.to_picture(self.device(position))
    }

    /// The pixel at a position, if the picture is there.
    pub fn pixel_at(&self, position: Pos2) -> Option<[usize; 2]> {
        let [x, y] = self.to_picture(position).map(|at| at as usize);
        self.picture().contains(position).then(|| [x.min(self.size.width - 1), y.min(self.size.height - 1)])
    }

    pub fn to_screen(self, point: [f64; 2]) -> Pos2 {
        let [x, y] = self.placement.to_screen(point).map(|device| device.round() as f32);
        self.canvas.min + vec2(x, y) / self.pixels_per_point
    }

    pub fn rect_of(&self, rect: geometry::Rect) -> Rect {
        let corners = [[rect.x, rect.y], [rect.right(), rect.bottom()]];
        let [min, max] = corners.map(|corner| self.to_screen(corner.map(|at| at as f64)));
        Rect { min, max }
    }

    /// The part of the canvas that the picture covers.
    pub fn picture(&self) -> Rect {
        self.rect_of(self.size.rect()).intersect(self.canvas)
    }

    /// Paints tiles over what is there. Transparent ones bring their own chequerboard, so that no
    /// tile beneath shows through.
    pub fn paint(
        &self,
        painter: &Painter,
        tiles: &[std::sync::Arc<ScreenTile<TextureHandle>>],
        has_alpha: bool,
    ) {
        let clip = self.picture().intersect(painter.clip_rect());
        let painter = painter.with_clip_rect(clip);
        let chequers = has_alpha.then(|| chequerboard(&painter));
        for tile in tiles {
            // Cutting here, in 64 bits, keeps a coarse tile at 3200% within what OpenGL can draw.
            let place = tile.place;
            let corners = [[place.x, place.y], [place.right(), place.bottom()]];
            let [first, last] = corners.map(|corner| self.placement.to_screen(corner.map(|at| at as f64)));
            let shown = self.rect_of(place).intersect(clip);
            if !shown.is_positive() {
                continue;
            }
            let [min, max] = [shown.min, shown.max].map(|corner| {
                let along =
                    |axis: usize| (self.device(corner)[axis] - first[axis]) / (last[axis] - first[axis]);
                pos2(along(0) as f32, along(1) as f32)
            });
            if let Some(chequers) = &chequers {
                painter.image(chequers.id(), shown, shown / (2.0 * CHEQUER_SIDE), Color32::WHITE);
            }
            painter.image(tile.texture.id(), shown, Rect { min, max }, Color32::WHITE);
        }
    }
}

fn chequerboard(painter: &Painter) -> TextureHandle {
    let [light, dark] = overlay::CHEQUERS;
    let image = ColorImage::new([2, 2], vec![light, dark, dark, light]);
    painter.ctx().load_texture_cached(
        "chequers",
        Id::unique("chequers"),
        image,
        TextureOptions::NEAREST_REPEAT,
    )
}
