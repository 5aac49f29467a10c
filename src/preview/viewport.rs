//! Which part of a picture is on screen, and how large. Screen lengths are in device pixels.

use crate::base::geometry::{Rect, Size};

const MAX_ZOOM: f64 = 32.0;
/// Where `+` and `-` stop between one power of two and the next.
const BETWEEN: f64 = 2.0 / 3.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Viewport {
    pub screen: [f64; 2],
    /// What a fitted picture leaves free at each side, and above and below.
    pub margin: [f64; 2],
    /// Screen pixels for each picture pixel, or none to fit.
    zoom: Option<f64>,
    /// The point in the middle of the screen, in fractions of the picture's sides, so that it
    /// stays put when a step changes the picture's size.
    centre: [f64; 2],
}

/// Where a picture of a known size lies on the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placement {
    /// The picture's top left corner. It is whole, so that 100% maps pixels to pixels.
    pub origin: [f64; 2],
    pub zoom: f64,
}

impl Placement {
    pub fn to_screen(self, point: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.origin[axis] + point[axis] * self.zoom)
    }

    pub fn to_picture(self, point: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| (point[axis] - self.origin[axis]) / self.zoom)
    }
}

fn sides(size: Size) -> [f64; 2] {
    [size.width as f64, size.height as f64]
}

impl Viewport {
    pub const fn fitted(screen: [f64; 2]) -> Self {
        Self { screen, margin: [0.0; 2], zoom: None, centre: [0.5; 2] }
    }

    pub fn is_fitted(&self) -> bool {
        self.zoom.is_none()
    }

    pub fn is_actual_size(&self) -> bool {
        self.zoom == Some(1.0)
    }

    pub fn fit(&mut self) {
        (self.zoom, self.centre) = (None, [0.5; 2]);
    }

    /// A small picture is not enlarged to fit.
    fn fitting_zoom(&self, size: Size) -> f64 {
        let room = |axis: usize| (self.screen[axis] - 2.0 * self.margin[axis]).max(1.0) / sides(size)[axis];
        room(0).min(room(1)).min(1.0)
    }

    pub fn place(&self, size: Size) -> Placement {
        let zoom = self.zoom.unwrap_or(0.0).max(self.fitting_zoom(size));
        let origin = [0, 1].map(|axis| {
            let length = sides(size)[axis] * zoom;
            let spare = self.screen[axis] - length;
            let wanted = self.screen[axis] / 2.0 - self.centre[axis] * length;
            let origin = if spare >= 0.0 { spare / 2.0 } else { wanted.clamp(spare, 0.0) };
            origin.round()
        });
        Placement { origin, zoom }
    }

    /// The pixels of the picture that are on screen.
    pub fn visible(&self, size: Size) -> Rect {
        let placement = self.place(size);
        let [first, last] = [[0.0; 2], self.screen].map(|corner| placement.to_picture(corner));
        let span = |axis: usize| first[axis] as usize..last[axis].ceil() as usize;
        Rect::spanning(span(0), span(1)).intersection(size.rect())
    }

    /// Zooms so that what is at the screen position `anchor` stays there.
    pub fn zoom_about(&mut self, size: Size, zoom: f64, anchor: [f64; 2]) {
        if zoom < 1.0 && zoom <= self.fitting_zoom(size) {
            return self.fit();
        }
        let zoom = zoom.min(MAX_ZOOM);
        let point = self.place(size).to_picture(anchor);
        self.zoom = Some(zoom);
        self.look_at(size, [0, 1].map(|axis| point[axis] + (self.screen[axis] / 2.0 - anchor[axis]) / zoom));
    }

    pub fn set_zoom(&mut self, size: Size, zoom: f64) {
        self.zoom_about(size, zoom, self.screen.map(|side| side / 2.0));
    }

    /// Goes to the next round zoom: … 33%, 50%, 67%, 100%, 200%, 400% …
    pub fn step_zoom(&mut self, size: Size, closer: bool) {
        let now = self.place(size).zoom;
        let powers = (-24..=MAX_ZOOM.log2() as i32).map(|power| 2f64.powi(power));
        let mut stops = powers.flat_map(|stop| [if stop <= 1.0 { stop * BETWEEN } else { stop }, stop]);
        let next = if closer {
            stops.find(|stop| *stop > now * 1.05)
        } else {
            stops.rfind(|stop| *stop < now / 1.05)
        };
        self.set_zoom(size, next.unwrap_or(now));
    }

    /// Goes through the picture at 100%, in reading order or against it. Screenfuls overlap a little.
    pub fn turn_page(&mut self, size: Size, forwards: bool) {
        const OVERLAP: f64 = 0.1;
        let Placement { origin, zoom } = self.place(size);
        let spare = [0, 1].map(|axis| (sides(size)[axis] - self.screen[axis]).max(0.0));
        let counts = [0, 1].map(|axis| (spare[axis] / (self.screen[axis] * (1.0 - OVERLAP))).ceil() + 1.0);
        let strides = [0, 1].map(|axis| (spare[axis] / (counts[axis] - 1.0).max(1.0)).max(1.0));
        let [column, row] = [0, 1].map(|axis| (-origin[axis] / strides[axis]).round().max(0.0));
        let last = counts[0] * counts[1] - 1.0;
        let page = match (zoom == 1.0, forwards) {
            (true, true) => (row * counts[0] + column + 1.0).min(last),
            (true, false) => (row * counts[0] + column - 1.0).max(0.0),
            (false, true) => 0.0,
            (false, false) => last,
        };
        let place = [page % counts[0], (page / counts[0]).floor()];
        self.zoom = Some(1.0);
        self.look_at(size, [0, 1].map(|axis| place[axis] * strides[axis] + self.screen[axis] / 2.0));
    }

    /// Moves the picture by this many screen pixels.
    pub fn pan(&mut self, size: Size, by: [f64; 2]) {
        let placement = self.place(size);
        self.look_at(size, placement.to_picture([0, 1].map(|axis| self.screen[axis] / 2.0 - by[axis])));
    }

    /// Brings a point of the picture as near to the middle of the screen as its edges allow.
    pub fn look_at(&mut self, size: Size, point: [f64; 2]) {
        self.centre = [0, 1].map(|axis| (point[axis] / sides(size)[axis]).clamp(0.0, 1.0));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZE: Size = Size::new(2_000_000, 500_000);
    const FITTED: Viewport = Viewport::fitted([1000.0, 800.0]);

    #[test]
    fn a_picture_opens_whole_and_centred() {
        assert_eq!(FITTED.place(SIZE), Placement { origin: [0.0, 275.0], zoom: 0.0005 });
        assert_eq!(FITTED.visible(SIZE), SIZE.rect());
        assert_eq!(FITTED.place(Size::new(100, 100)), Placement { origin: [450.0, 350.0], zoom: 1.0 });
    }

    #[test]
    fn the_point_under_the_pointer_stays_there() {
        let (mut viewport, pointer) = (FITTED, [900.0, 300.0]);
        let point = viewport.place(SIZE).to_picture(pointer);
        viewport.zoom_about(SIZE, 1000.0, pointer);
        assert_eq!(viewport.place(SIZE).zoom, MAX_ZOOM);
        assert_eq!(viewport.place(SIZE).to_screen(point), pointer);
    }

    #[test]
    fn panning_stops_at_the_edge_and_comes_straight_back() {
        let mut viewport = FITTED;
        viewport.set_zoom(SIZE, 1.0);
        viewport.pan(SIZE, [9e9, -9e9]);
        assert_eq!(viewport.visible(SIZE), Rect::new(0, 499_200, 1000, 800));
        viewport.pan(SIZE, [-10.0, 10.0]);
        assert_eq!(viewport.visible(SIZE), Rect::new(10, 499_190, 1000, 800));
    }

    #[test]
    fn steps_pass_through_100_percent_and_end_fitted() {
        let (mut viewport, size) = (FITTED, Size::new(2500, 1000));
        let zooms = [true; 4].map(|closer| {
            viewport.step_zoom(size, closer);
            viewport.place(size).zoom
        });
        assert_eq!(zooms, [0.5, BETWEEN, 1.0, 2.0]);
        (0..4).for_each(|_| viewport.step_zoom(size, false));
        assert!(viewport.is_fitted());
    }

    #[test]
    fn paging_shows_every_pixel_at_full_size_and_stops_at_either_end() {
        for (size, pages) in [(Size::new(2500, 1300), 9), (Size::new(700, 1300), 3), (Size::new(30, 20), 1)] {
            let (mut viewport, mut seen) = (Viewport::fitted([1000.0, 600.0]), Vec::new());
            for _ in 0..12 {
                viewport.turn_page(size, true);
                seen.push(viewport.visible(size));
            }
            seen.dedup();
            assert_eq!((seen.len(), viewport.place(size).zoom), (pages, 1.0));
            assert!(
                size.rect()
                    .tiles(Size::new(10, 10))
                    .all(|cell| seen.iter().any(|view| view.intersection(cell) == cell))
            );
            for _ in 0..12 {
                viewport.turn_page(size, false);
            }
            assert_eq!(viewport.visible(size), seen[0]);
        }
    }
}
