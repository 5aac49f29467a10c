//! The geometry of a crop: a frame and an angle, and the two steps that they amount to.

use crate::base::geometry::{Rect, Size};
use crate::filters::{Step, crop, rotate};

/// Which sides of the frame a drag moves: for each axis -1 is the first, 1 the last and 0 neither.
/// With neither on both axes, the whole frame moves.
pub(crate) type Grip = [i8; 2];

/// The first and the last edge on each axis, in fractions of the turned picture's sides.
pub(crate) type Edges = [[f64; 2]; 2];

/// The aspects that have a button, each with its longer side first.
pub(crate) const ASPECTS: [[f64; 2]; 6] =
    [[1.0, 1.0], [3.0, 2.0], [4.0, 3.0], [5.0, 4.0], [16.0, 9.0], [3.0, 1.0]];

const WHOLE: Edges = [[0.0, 1.0]; 2];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CropFrame {
    /// The size of the picture before it is turned.
    input: Size,
    pub edges: Edges,
    /// Width and height, if the frame must keep a shape.
    pub aspect: Option<[f64; 2]>,
    quarter_turns: i32,
    /// The angle is in degrees clockwise, up to 45 either way.
    pub angle: f64,
    /// Whether a drag draws a line along the horizon.
    pub levelling: bool,
}

impl CropFrame {
    pub fn new(input: Size, rotate: Option<&Step>, crop: Option<&Step>) -> Self {
        let degrees = rotate.map_or(0.0, rotate::degrees_of);
        let quarter_turns = (degrees / 90.0).round() as i32;
        let angle = degrees - 90.0 * f64::from(quarter_turns);
        let mut frame = Self { input, edges: WHOLE, aspect: None, quarter_turns, angle, levelling: false };
        if let Some(kept) = crop.and_then(|step| crop::kept(step, frame.size()).ok()) {
            let ranges = [kept.columns(), kept.rows()];
            let sides = frame.sides();
            frame.edges =
                [0, 1].map(|axis| [ranges[axis].start, ranges[axis].end].map(|at| at as f64 / sides[axis]));
        }
        frame
    }

    /// Locks it to the aspect that it was cut to, if that is `last` or a usual one. An uncut picture
    /// takes `last`, which shapes the frame once it is dragged.
    pub fn resume_aspect(&mut self, last: Option<[f64; 2]>) {
        let (kept, whole) = (self.kept(), self.sides());
        let [width, height] = [kept.width as f64, kept.height as f64];
        let mut known = last.into_iter().chain(ASPECTS).chain([whole]).map(|aspect| self.oriented(aspect));
        let fits = |[across, down]: &[f64; 2]| (width * down - height * across).abs() <= across.max(*down);
        let aspect = if self.keeps_all() { last.map(|last| self.oriented(last)) } else { known.find(fits) };
        self.aspect = aspect;
    }

    /// An aspect the way round that the frame is now.
    pub fn oriented(&self, [a, b]: [f64; 2]) -> [f64; 2] {
        if self.kept().height > self.kept().width { [a.min(b), a.max(b)] } else { [a.max(b), a.min(b)] }
    }

    fn degrees(&self) -> f64 {
        let turns = (self.quarter_turns + 1).rem_euclid(4) - 1;
        ((90.0 * f64::from(turns) + self.angle) * 1e6).round() / 1e6
    }

    /// The size of the turned picture.
    pub fn size(&self) -> Size {
        match self.angle {
            0.0 if self.quarter_turns % 2 == 0 => self.input,
            0.0 => self.input.transposed(),
            _ => rotate::upright_size(self.input, self.degrees()),
        }
    }

    fn sides(&self) -> [f64; 2] {
        [self.size().width as f64, self.size().height as f64]
    }

    /// The pixels inside the frame. Its size is rounded apart from its place, so moving it keeps it.
    pub fn kept(&self) -> Rect {
        let [columns, rows] = [0, 1].map(|axis| {
            let [first, last] = self.edges[axis];
            let side = self.sides()[axis];
            let length = ((last - first) * side).round().clamp(1.0, side);
            let start = (first * side).round().clamp(0.0, side - length);
            start as usize..(start + length) as usize
        });
        Rect::spanning(columns, rows)
    }

    pub fn keeps_all(&self) -> bool {
        self.kept() == self.size().rect()
    }

    /// The `rotate` and the `crop` step, each if it does anything.
    pub fn steps(&self) -> [Option<Step>; 2] {
        [
            rotate::by(self.degrees()).ok().filter(|_| self.degrees() != 0.0),
            crop::keeping(self.kept()).ok().filter(|_| !self.keeps_all()),
        ]
    }

    pub fn reset(&mut self) {
        *self = Self::new(self.input, None, None);
    }

    pub fn turn(&mut self, clockwise: bool) {
        let mirrored = |[first, last]: [f64; 2]| [1.0 - last, 1.0 - first];
        let [across, down] = self.edges;
        self.edges = if clockwise { [mirrored(down), across] } else { [down, mirrored(across)] };
        self.quarter_turns += if clockwise { 1 } else { -1 };
        self.aspect = self.aspect.map(|[width, height]| [height, width]);
    }

    pub fn set_angle(&mut self, angle: f64) {
        self.angle = (angle.clamp(-45.0, 45.0) * 100.0).round() / 100.0;
        self.set_aspect(self.aspect);
    }

    /// Turns the picture so that a line drawn on it becomes level, or upright if that is nearer.
    pub fn level_along(&mut self, [across, down]: [f64; 2]) {
        let slope = down.atan2(across).to_degrees();
        self.set_angle(self.angle - (slope - 90.0 * (slope / 90.0).round()));
    }

    /// Reshapes the frame about its centre, keeping its area as far as the picture allows.
    pub fn set_aspect(&mut self, aspect: Option<[f64; 2]>) {
        self.aspect = aspect;
        let Some(shape) = self.shape() else { return };
        let area: f64 = self.edges.iter().map(|[first, last]| last - first).product();
        let scale = (area / (shape[0] * shape[1])).sqrt().min(1.0 / shape[0].max(shape[1]));
        self.edges = [0, 1].map(|axis| placed(middle(self.edges[axis]), shape[axis] * scale));
    }

    /// The aspect, in the units of the edges.
    fn shape(&self) -> Option<[f64; 2]> {
        self.aspect.map(|aspect| [0, 1].map(|axis| aspect[axis] / self.sides()[axis]))
    }

    /// Sets the frame to `start` with `grip` moved by this many pixels.
    pub fn drag(&mut self, start: Edges, grip: Grip, pixels: [f64; 2]) {
        let sides = self.sides();
        let by = [0, 1].map(|axis| pixels[axis] / sides[axis]);
        let length = |axis: usize| start[axis][1] - start[axis][0];
        if grip == [0, 0] {
            self.edges = [0, 1].map(|axis| placed(middle(start[axis]) + by[axis], length(axis)));
            return;
        }
        let room = [0, 1].map(|axis| [start[axis][1], 1.0, 1.0 - start[axis][0]][(grip[axis] + 1) as usize]);
        let mut lengths = [0, 1].map(|axis| {
            (length(axis) + f64::from(grip[axis]) * by[axis]).max(1.0 / sides[axis]).min(room[axis])
        });
        if let Some(shape) = self.shape() {
            let pulled = (0..2).filter(|&axis| grip[axis] != 0).map(|axis| lengths[axis] / shape[axis]);
            let scale = pulled.fold(0.0, f64::max).min(room[0] / shape[0]).min(room[1] / shape[1]);
            lengths = shape.map(|side| side * scale);
        }
        self.edges = [0, 1].map(|axis| match grip[axis] {
            0 => placed(middle(start[axis]), lengths[axis]),
            1 => [start[axis][0], start[axis][0] + lengths[axis]],
            _ => [start[axis][1] - lengths[axis], start[axis][1]],
        });
    }
}

fn middle([first, last]: [f64; 2]) -> f64 {
    (first + last) / 2.0
}

/// A span of this length as near to `centre` as fits in 0..1.
fn placed(centre: f64, length: f64) -> [f64; 2] {
    let first = (centre - length / 2.0).min(1.0 - length).max(0.0);
    [first, first + length]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frame() -> CropFrame {
        CropFrame::new(Size::new(600, 400), None, None)
    }

    #[test]
    fn the_steps_give_back_the_frame() {
        let mut frame = frame();
        assert_eq!(frame.steps(), [None, None]);
        frame.drag(WHOLE, [-1, 1], [100.0, -150.0]);
        frame.turn(true);
        assert_eq!(frame.kept(), Rect::new(150, 100, 250, 500));
        frame.set_angle(-2.5);
        let [rotate, crop] = frame.steps();
        assert_eq!(rotate.as_ref().unwrap().to_string(), "rotate:degrees=87.5");
        assert_eq!(CropFrame::new(frame.input, rotate.as_ref(), crop.as_ref()).steps(), frame.steps());
    }

    #[test]
    fn any_drag_keeps_the_frame_inside_and_in_shape() {
        let mut frame = frame();
        let mut random = fastrand::Rng::with_seed(7);
        frame.set_aspect(Some([1.0, 1.0]));
        assert_eq!(frame.kept(), Rect::new(100, 0, 400, 400));
        for _ in 0..2000 {
            let grip = [random.i8(-1..=1), random.i8(-1..=1)];
            frame.drag(frame.edges, grip, [(); 2].map(|()| random.f64() * 1400.0 - 700.0));
            let kept = frame.kept();
            assert!(kept.area() > 0 && kept.intersection(frame.size().rect()) == kept, "{kept:?}");
            assert!(kept.width.abs_diff(kept.height) <= 1, "{kept:?}");
        }
    }

    #[test]
    fn a_line_levels_the_picture_whichever_way_it_is_drawn() {
        for line in [[100.0, 5.0], [-100.0, -5.0], [-5.0, 100.0]] {
            let mut frame = frame();
            frame.level_along(line);
            assert_eq!(frame.angle, -2.86);
        }
    }
}
