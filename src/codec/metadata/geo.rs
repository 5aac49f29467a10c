//! GeoTIFF tags, which tie pixels to places and so must move with them.

use super::ifd::{Directory, Ifd, TagValue, tag};
use crate::base::geometry::Affine;
use crate::codec::io::bytes::Bytes;

const PLACEMENT: [u16; 3] = [tag::PIXEL_SCALE, tag::TIE_POINTS, tag::TRANSFORMATION];
const MEANING: [u16; 6] = [
    tag::GEO_KEYS,
    tag::GEO_DOUBLES,
    tag::GEO_TEXT,
    tag::NO_DATA,
    tag::GDAL_METADATA,
    tag::CAMERA_MODEL_COEFFICIENTS,
];

#[derive(Clone, Debug, PartialEq)]
pub struct Geo {
    pub tags: Directory,
}

impl Geo {
    pub fn from_directory<B: Bytes + ?Sized>(ifd: &Ifd<B>) -> Option<Self> {
        let mut tags = ifd.load(|tag| PLACEMENT.contains(&tag) || MEANING.contains(&tag));
        // Signed samples are shifted as they are read, and any edit changes the statistics.
        let shifted = ifd.integer(tag::SAMPLE_FORMAT, 1) == Ok(2);
        tags.values.retain(|&tag, value| match tag {
            tag::NO_DATA => !shifted,
            tag::GDAL_METADATA => !shifted && memchr::memmem::find(&value.bytes, b"STATISTICS_").is_none(),
            _ => true,
        });
        (!tags.is_empty()).then_some(Self { tags })
    }

    pub(super) fn follow(&mut self, to_source: Affine) {
        self.move_camera_model(to_source);
        let keys = self.tags.reals(tag::GEO_KEYS);
        let is_point = keys.chunks_exact(4).skip(1).any(|key| key == [1025.0, 0.0, 1.0, 2.0]);
        let to_source = if is_point { between_centres(to_source) } else { to_source };

        let [scale, mut ties, matrix] = PLACEMENT.map(|tag| self.tags.reals(tag));
        match (&scale[..], &ties[..], &matrix[..]) {
            (&[across, down, ref rest @ ..], &[column, row, layer, east, north, height, ..], _) => {
                let to_model = Affine::shift(-column, -row)
                    .then(Affine::scale(across, -down))
                    .then(Affine::shift(east, north));
                let upward = rest.first().copied().unwrap_or(0.0);
                self.place(to_source.then(to_model), upward, height - layer * upward);
            }
            (_, _, &[a, b, _, c, d, e, _, f, _, _, upward, height, _, _, _, _]) => {
                self.place(to_source.then(Affine { x: [a, b, c], y: [d, e, f] }), upward, height);
            }
            _ => {
                // Loose control points: each keeps its place on the ground, and moves in the raster.
                let Affine { x: [a, b, c], y: [d, e, f] } = to_source;
                for tie in ties.chunks_exact_mut(6) {
                    let x = tie[0] - c;
                    let y = tie[1] - f;
                    let determinant = a * e - b * d;
                    tie[0] = (e * x - b * y) / determinant;
                    tie[1] = (a * y - d * x) / determinant;
                }
                self.tags.correct(tag::TIE_POINTS, TagValue::doubles(&ties));
            }
        }
    }

    /// A satellite's rational polynomial model can follow a crop, a resize or a flip, but not a turn.
    fn move_camera_model(&mut self, to_source: Affine) {
        let mut camera = self.tags.reals(tag::CAMERA_MODEL_COEFFICIENTS);
        match (between_centres(to_source), camera.get_mut(2..9)) {
            (
                Affine { x: [across, 0.0, left], y: [0.0, down, top] },
                Some([row, column, _, _, _, rows, columns]),
            ) => {
                *row = (*row - top) / down;
                *column = (*column - left) / across;
                *rows /= down;
                *columns /= across;
                self.tags.set(tag::CAMERA_MODEL_COEFFICIENTS, TagValue::doubles(&camera));
            }
            _ => {
                self.tags.values.remove(&tag::CAMERA_MODEL_COEFFICIENTS);
            }
        }
    }

    /// Writes a map from raster to model as a scale and a tie point if north is up, else as a matrix.
    fn place(&mut self, to_model: Affine, upward: f64, height: f64) {
        let Affine { x: [a, b, east], y: [d, e, north] } = to_model;
        self.tags.values.retain(|tag, _| !PLACEMENT.contains(tag));
        if b == 0.0 && d == 0.0 && a > 0.0 && e < 0.0 {
            self.tags.set(tag::PIXEL_SCALE, TagValue::doubles(&[a, -e, upward]));
            self.tags.set(tag::TIE_POINTS, TagValue::doubles(&[0.0, 0.0, 0.0, east, north, height]));
        } else {
            let matrix =
                [[a, b, 0.0, east], [d, e, 0.0, north], [0.0, 0.0, upward, height], [0.0, 0.0, 0.0, 1.0]];
            self.tags.set(tag::TRANSFORMATION, TagValue::doubles(matrix.as_flattened()));
        }
    }
}

/// The same map for positions that count from the first pixel's centre, not from its corner.
fn between_centres(map: Affine) -> Affine {
    Affine::shift(0.5, 0.5).then(map).then(Affine::shift(-0.5, -0.5))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn map(raster_type: u16) -> Geo {
        let mut tags = Directory::default();
        tags.set(tag::PIXEL_SCALE, TagValue::doubles(&[2.0, 2.0, 0.0]));
        tags.set(tag::TIE_POINTS, TagValue::doubles(&[0.0, 0.0, 0.0, 1000.0, 5000.0, 0.0]));
        tags.set(tag::GEO_KEYS, TagValue::shorts(&[1, 1, 0, 1, 1025, 0, 1, raster_type]));
        Geo { tags }
    }

    #[test]
    fn a_crop_and_a_halving_move_the_corner_or_the_first_centre() {
        for (raster_type, place) in [(1, [1020.0, 4960.0]), (2, [1021.0, 4959.0])] {
            let mut geo = map(raster_type);
            geo.follow(Affine::scale(2.0, 2.0).then(Affine::shift(10.0, 20.0)));
            assert_eq!(geo.tags.reals(tag::PIXEL_SCALE), [4.0, 4.0, 0.0]);
            assert_eq!(geo.tags.reals(tag::TIE_POINTS)[3..5], place);
        }
    }

    #[test]
    fn a_quarter_turn_needs_a_matrix_and_turning_back_does_not() {
        let mut geo = map(1);
        geo.follow(Affine { x: [0.0, 1.0, 0.0], y: [-1.0, 0.0, 100.0] });
        assert_eq!(geo.tags.reals(tag::TRANSFORMATION)[..8], [0.0, 2.0, 0.0, 1000.0, 2.0, 0.0, 0.0, 4800.0]);
        geo.follow(Affine { x: [0.0, -1.0, 100.0], y: [1.0, 0.0, 0.0] });
        assert_eq!(geo.tags.reals(tag::TIE_POINTS), map(1).tags.reals(tag::TIE_POINTS));
    }

    #[test]
    fn a_camera_model_follows_a_crop_and_a_halving() {
        let mut geo = map(1);
        geo.tags.set(
            tag::CAMERA_MODEL_COEFFICIENTS,
            TagValue::doubles(&[0.0, 0.0, 100.5, 200.5, 1.0, 2.0, 3.0, 80.0, 60.0]),
        );
        geo.follow(Affine::scale(2.0, 2.0).then(Affine::shift(10.0, 20.0)));
        assert_eq!(
            geo.tags.reals(tag::CAMERA_MODEL_COEFFICIENTS)[2..],
            [40.0, 95.0, 1.0, 2.0, 3.0, 40.0, 30.0]
        );
    }

    #[test]
    fn control_points_move_in_the_raster() {
        let mut geo = map(1);
        geo.tags.values.remove(&tag::PIXEL_SCALE);
        geo.follow(Affine::scale(2.0, 2.0).then(Affine::shift(10.0, 20.0)));
        assert_eq!(geo.tags.reals(tag::TIE_POINTS), [-5.0, -10.0, 0.0, 1000.0, 5000.0, 0.0]);
    }
}
