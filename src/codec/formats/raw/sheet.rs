//! Planes of a tile and its margin, and the one loop that works on them.

use crate::base::geometry::Size;

/// All that a demosaicer looks at lies within this many pixels.
pub const MARGIN: usize = 10;

/// Where a neighbour is: across, and down.
pub type Offset = (isize, isize);
pub const HERE: Offset = (0, 0);

/// A plane is one run of numbers, row after row. Sums run straight on from one row into the next, which
/// spoils only the margin, and lets every loop be a long one that vectorises.
#[derive(Default)]
pub struct Sheet {
    pub size: Size,
    spare: Vec<Vec<f32>>,
}

impl Sheet {
    /// Its numbers are whatever its last user left.
    pub fn plane(&mut self) -> Vec<f32> {
        let mut plane = self.spare.pop().unwrap_or_default();
        plane.resize(self.size.area(), 0.0);
        plane
    }

    pub fn give_back(&mut self, planes: impl IntoIterator<Item = Vec<f32>>) {
        self.spare.extend(planes);
    }

    /// A plane of `function` of some neighbours of each pixel.
    #[inline(always)]
    pub fn map<const N: usize>(
        &mut self,
        inputs: [(&[f32], Offset); N],
        function: impl Fn([f32; N]) -> f32,
    ) -> Vec<f32> {
        let mut plane = self.plane();
        let shifts = inputs.map(|(_, (across, down))| down * self.size.width as isize + across);
        let reach = shifts.iter().map(|shift| shift.unsigned_abs()).max().unwrap_or(0);
        let length = plane.len() - 2 * reach;
        let mut runs = [&[][..]; N];
        for input in 0..N {
            runs[input] = &inputs[input].0[reach.wrapping_add_signed(shifts[input])..][..length];
        }
        // A chunk is made whole before it is stored, so the compiler need not fear that it overlaps an input.
        const CHUNK: usize = 16;
        for start in (0..length).step_by(CHUNK).map(|start| start.min(length - CHUNK)) {
            let (mut values, mut made) = ([[0.0; CHUNK]; N], [0.0; CHUNK]);
            for input in 0..N {
                values[input].copy_from_slice(&runs[input][start..start + CHUNK]);
            }
            for (lane, made) in made.iter_mut().enumerate() {
                let mut own = [0.0; N];
                for input in 0..N {
                    own[input] = values[input][lane];
                }
                *made = function(own);
            }
            plane[reach + start..][..CHUNK].copy_from_slice(&made);
        }
        plane
    }

    /// The sum of the 3 × 3 pixels round each.
    #[inline(always)]
    pub fn boxed(&mut self, plane: Vec<f32>) -> Vec<f32> {
        let rows = self.map([(&plane, (-1, 0)), (&plane, HERE), (&plane, (1, 0))], |[a, b, c]| a + b + c);
        let sums = self.map([(&rows, (0, -1)), (&rows, HERE), (&rows, (0, 1))], |[a, b, c]| a + b + c);
        self.give_back([plane, rows]);
        sums
    }
}
