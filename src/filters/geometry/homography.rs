//! The projective maps of `perspective`. Each leads from the corrected picture back to the one that was taken.

use crate::base::geometry::Size;
use crate::base::matrix::{self, Matrix, cross, dot};

type Point = [f64; 2];
type Direction = [f64; 3];

/// From the unit square to four corners, clockwise from the top left, if they make a convex shape.
pub(super) fn onto_corners(corners: [Point; 4]) -> Option<Matrix> {
    let [a, b, c, d] = corners.map(|[x, y]| [x, y, 1.0]);
    // c is a sum of the other three, whose weights are how far away each is.
    let [near, right, below] = matrix::apply(matrix::inverse(matrix::transposed([a, b, d])), c);
    let depths = [right / -near, below / -near];
    let side = |to: Direction, depth: f64| [0, 1, 2].map(|index| depth * to[index] - a[index]);
    let is_convex = near < 0.0 && depths.iter().all(|depth| (0.01..100.0).contains(depth));
    is_convex.then(|| matrix::transposed([side(b, depths[0]), side(d, depths[1]), a]))
}

/// The camera that took a picture of this size, taken to have a moderately wide lens.
pub(super) struct Camera {
    size: Size,
    /// From a direction to its place in the picture.
    lens: Matrix,
}

impl Camera {
    pub fn new(size: Size) -> Self {
        let (focal_length, [x, y]) = (0.9 * size.longer_side() as f64, size.centre());
        Self { size, lens: [[focal_length, 0.0, x], [0.0, focal_length, y], [0.0, 0.0, 1.0]] }
    }

    /// The directions of level and of upright lines, for a camera that looked up, and to the right, by these angles.
    pub fn tilted(up: f64, right: f64) -> [Direction; 2] {
        let ((sin_up, cos_up), (sin, cos)) = (up.sin_cos(), right.sin_cos());
        [[cos, sin * sin_up, sin * cos_up], [0.0, cos_up, -sin_up]]
    }

    /// The same from lines in the picture. Each is upright or level, whichever it is nearer to.
    pub fn guided(&self, lines: &[[Point; 2]]) -> [Direction; 2] {
        let ray = |[x, y]: Point| matrix::apply(matrix::inverse(self.lens), [x, y, 1.0]);
        // A line's direction lies in the plane through it and the camera.
        let planes = |upright: bool| {
            let own = lines
                .iter()
                .filter(|[from, to]| ((to[1] - from[1]).abs() > (to[0] - from[0]).abs()) == upright);
            Vec::from_iter(own.map(|&[from, to]| unit(cross(ray(from), ray(to)))))
        };
        let (level, upright) = (planes(false), planes(true));
        // The kind that has more lines is settled first, and the other then keeps square to it if it can.
        let (across, down) = ([1.0, 0.0, 0.0], [0.0, 1.0, 0.0]);
        if upright.len() >= level.len() {
            let down = direction(&upright, down, None);
            [direction(&level, across, Some(down)), down]
        } else {
            let across = direction(&level, across, None);
            [across, direction(&upright, down, Some(across))]
        }
    }

    /// The largest view of the picture's own shape in which these directions are level and upright and no
    /// corner is empty, as a map from the unit square.
    pub fn facing(&self, [across, down]: [Direction; 2]) -> Option<Matrix> {
        let to_picture =
            matrix::chained(matrix::transposed([across, down, unit(cross(across, down))]), self.lens);
        let [width, height] = self.size.sides();
        let [x_row, y_row, depth] = to_picture;
        let within = |row: Direction, side: f64| [0, 1, 2].map(|index| side * depth[index] - row[index]);
        let edges = [x_row, y_row, within(x_row, width), within(y_row, height)];
        let half = [width, height].map(|side| side / 2.0 / self.lens[0][0]);
        let scale_at = |x: f64, y: f64| {
            let room = edges
                .map(|edge| dot(edge, [x, y, 1.0]) / (edge[0].abs() * half[0] + edge[1].abs() * half[1]));
            room.into_iter().fold(f64::MAX, f64::min)
        };
        // There is most room at the wide end, and no end of it at a horizon. The subject is in the middle.
        let [x, y, z] = matrix::apply(matrix::inverse(to_picture), [width / 2.0, height / 2.0, 1.0]);
        let (middle, reach) = ([x / z, y / z], half[0].max(half[1]) / z);
        let worth = |x: f64, y: f64| scale_at(x, y).min(1.5 / z) - 0.9 * (x - middle[0]).hypot(y - middle[1]);
        let best_y = |x: f64| highest(middle[1], reach, |y| worth(x, y));
        let x = highest(middle[0], reach, |x| worth(x, best_y(x)));
        let (y, scale) = (best_y(x), scale_at(x, best_y(x)).min(1.5 / z));
        let [dx, dy] = half.map(|half| half * scale);
        let view =
            matrix::chained([[2.0 * dx, 0.0, x - dx], [0.0, 2.0 * dy, y - dy], [0.0, 0.0, 1.0]], to_picture);
        (z > 0.2 && scale > 0.05 && matrix::is_finite(view)).then_some(view)
    }
}

fn unit(vector: Direction) -> Direction {
    vector.map(|part| part / dot(vector, vector).sqrt())
}

/// The direction that lies most nearly in all these planes. Where they leave a choice, it is square to
/// `square_to`, and then as near to `usual` as it can be.
fn direction(planes: &[Direction], usual: Direction, square_to: Option<Direction>) -> Direction {
    let mut planes = planes.to_vec();
    planes.extend(square_to.filter(|_| planes.len() < 2));
    let mut sum = [0.0; 3];
    for (index, &plane) in planes.iter().enumerate() {
        for shared in planes[..index].iter().map(|&other| cross(plane, other)) {
            sum = [0, 1, 2].map(|axis| sum[axis] + shared[axis] * dot(shared, usual).signum());
        }
    }
    match planes.first() {
        None => usual,
        Some(&plane) if dot(sum, sum) < 1e-12 => unit(cross(plane, cross(usual, plane))),
        Some(_) => unit(sum),
    }
}

/// Where a function that has one peak is highest, within `reach` of `middle`.
fn highest(middle: f64, reach: f64, function: impl Fn(f64) -> f64) -> f64 {
    let (mut low, mut high) = (middle - reach, middle + reach);
    for _ in 0..32 {
        let [left, right] = [0.49, 0.51].map(|share| low + share * (high - low));
        if function(left) < function(right) { low = left } else { high = right }
    }
    (low + high) / 2.0
}
