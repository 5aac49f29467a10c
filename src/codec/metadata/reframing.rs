//! A change of geometry, as the metadata that gives positions sees it.

use crate::base::geometry::{Affine, Size};

#[derive(Clone, Copy)]
pub struct Reframing {
    /// The picture as it was stored.
    pub source: Size,
    pub output: Size,
    /// From a position in the output to one in the source.
    pub to_source: Affine,
    /// Whether that holds only round the middle, as after a change of perspective.
    pub is_bent: bool,
}

/// An upright box, in shares of the picture's width and height.
#[derive(Clone, Copy)]
pub struct Region {
    pub centre: [f64; 2],
    pub sides: [f64; 2],
}

impl Reframing {
    pub fn changes_nothing(self) -> bool {
        !self.is_bent && self.source == self.output && self.to_source == Affine::IDENTITY
    }

    /// From the source to the output, for positions in shares of the width and height.
    pub fn in_shares(self) -> Affine {
        let to_pixels = |size: Size| Affine::scale(size.width as f64, size.height as f64);
        to_pixels(self.source).then(self.to_source.inverse()).then(to_pixels(self.output).inverse())
    }

    /// The box around a region in the output, cut to the picture. `None` if its centre is cropped away,
    /// or if the picture is bent.
    pub fn follow(self, region: Region) -> Option<Region> {
        let map = self.in_shares();
        let mut moved = Region { centre: map.apply(region.centre), sides: [0.0; 2] };
        for (axis, row) in [map.x, map.y].into_iter().enumerate() {
            let centre = moved.centre[axis];
            let half = (row[0].abs() * region.sides[0] + row[1].abs() * region.sides[1]) / 2.0;
            if self.is_bent || !(0.0..=1.0).contains(&centre) {
                return None;
            }
            let (start, end) = ((centre - half).max(0.0), (centre + half).min(1.0));
            moved.centre[axis] = (start + end) / 2.0;
            moved.sides[axis] = end - start;
        }
        Some(moved)
    }
}
