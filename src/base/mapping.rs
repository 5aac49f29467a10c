//! Maps between positions that need not be affine, as after a change of perspective or a lens's correction.

use super::geometry::Affine;
use super::matrix::{self, Matrix};

/// A part of a map that does not keep parallel lines parallel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Bend {
    /// Of (x, y, 1). The third result is above 0 on the near side of the horizon.
    Projective(Matrix),
    /// From a distance r to r (1 + `k` r²) about (0, 0), or back. Beyond 1 it goes on straight.
    Radial { k: f64, is_inverse: bool },
}

impl Bend {
    fn apply(self, [x, y]: [f64; 2]) -> [f64; 2] {
        match self {
            Self::Projective(rows) => {
                let [x, y, depth] = matrix::apply(rows, [x, y, 1.0]);
                [x, y].map(|along| along / depth.max(1e-9))
            }
            Self::Radial { k, is_inverse } => {
                let slope = |r: f64| 1.0 + 3.0 * k * r.min(1.0).powi(2);
                let moved =
                    |r: f64| r.min(1.0) * (1.0 + k * r.min(1.0).powi(2)) + (r - 1.0).max(0.0) * slope(r);
                let from = (x * x + y * y).sqrt().max(1e-12);
                let newton = |r: f64, _| r - (moved(r) - from) / slope(r);
                let to = if is_inverse { (0..8).fold(from, newton) } else { moved(from) };
                [x * to / from, y * to / from]
            }
        }
    }

    fn inverse(self) -> Self {
        match self {
            Self::Projective(rows) => Self::Projective(matrix::inverse(rows)),
            Self::Radial { k, is_inverse } => Self::Radial { k, is_inverse: !is_inverse },
        }
    }
}

/// Affine maps with bends between them.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Mapping {
    first: Affine,
    rest: Vec<(Bend, Affine)>,
}

impl From<Affine> for Mapping {
    fn from(first: Affine) -> Self {
        Self { first, rest: Vec::new() }
    }
}

impl From<Bend> for Mapping {
    fn from(bend: Bend) -> Self {
        Self { first: Affine::IDENTITY, rest: vec![(bend, Affine::IDENTITY)] }
    }
}

impl Mapping {
    pub fn as_affine(&self) -> Option<Affine> {
        self.rest.is_empty().then_some(self.first)
    }

    pub fn apply(&self, point: [f64; 2]) -> [f64; 2] {
        self.rest.iter().fold(self.first.apply(point), |point, (bend, after)| after.apply(bend.apply(point)))
    }

    /// The map that applies `self`, then `next`.
    pub fn then(&self, next: impl Into<Self>) -> Self {
        let (mut both, next) = (self.clone(), next.into());
        let last = both.rest.last_mut().map_or(&mut both.first, |(_, last)| last);
        *last = last.then(next.first);
        both.rest.extend(next.rest);
        both
    }

    /// The map that applies `first`, then `self`.
    pub fn after(&self, first: impl Into<Self>) -> Self {
        first.into().then(self.clone())
    }

    pub fn inverse(&self) -> Self {
        let undo = |so_far: Self, (bend, after): &(Bend, Affine)| {
            so_far.after(bend.inverse()).after(after.inverse())
        };
        self.rest.iter().fold(self.first.inverse().into(), undo)
    }

    /// The affine map that agrees with it round a point.
    pub fn near(&self, [x, y]: [f64; 2]) -> Affine {
        self.as_affine().unwrap_or_else(|| {
            let [here, right, below] = [[x, y], [x + 1.0, y], [x, y + 1.0]].map(|point| self.apply(point));
            let [x_row, y_row] =
                [0, 1].map(|axis| [right[axis] - here[axis], below[axis] - here[axis], here[axis]]);
            Affine::shift(-x, -y).then(Affine { x: x_row, y: y_row })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_inverse_of_any_mapping_undoes_it() {
        let tilt = Bend::Projective([[1.0, 0.1, 5.0], [0.0, 1.2, -3.0], [1e-4, 4e-4, 1.0]]);
        for k in [-0.25, 0.25] {
            let mapping =
                Mapping::from(Affine::shift(7.0, -2.0)).then(tilt).then(Affine::scale(0.002, 0.003));
            let mapping =
                mapping.then(Bend::Radial { k, is_inverse: false }).then(Affine::scale(300.0, 300.0));
            for point in [[0.0, 0.0], [250.0, 90.0], [-400.0, 600.0]] {
                let back = mapping.inverse().apply(mapping.apply(point));
                assert!(
                    (back[0] - point[0]).hypot(back[1] - point[1]) < 1e-6,
                    "{point:?} came back as {back:?}"
                );
            }
        }
    }
}
