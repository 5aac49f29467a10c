//! Functions of a small square around each pixel. They leave alpha alone.

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Neighbourhood {
    /// The one window that works on integers as well as on floats. With `skips_holes`, pixels
    /// without any alpha do not count, and of two middle values it takes the higher.
    Median { radius: usize, skips_holes: bool },
    /// A neighbour's weight is 2 ^ (its entry in `spatial` + `range` × its squared colour distance).
    Bilateral { radius: usize, spatial: Vec<f32>, range: f32 },
    /// The Sobel gradient's magnitude, times `gain`.
    Sobel { gain: f32 },
    /// A correlation with `weights`, row by row.
    Convolve { radius: usize, weights: Vec<f32> },
}

impl Neighbourhood {
    pub fn radius(&self) -> usize {
        match *self {
            Self::Median { radius, .. } | Self::Bilateral { radius, .. } | Self::Convolve { radius, .. } => {
                radius
            }
            Self::Sobel { .. } => 1,
        }
    }

    pub fn side(&self) -> usize {
        2 * self.radius() + 1
    }
}
