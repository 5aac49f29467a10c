//! GeoTIFF tags, which tie pixels to places and so must move with them.

use std::path::PathBuf;

use super::gdal::GdalMetadata;
use super::ifd::{Directory, Ifd, TagValue, tag};
use super::left_out::LeftOut;
use crate::base::geometry::Affine;
use crate::codec::io::bytes::Bytes;

const PLACEMENT: [u16; 3] = [tag::PIXEL_SCALE, tag::TIE_POINTS, tag::TRANSFORMATION];
const MEANING: [u16; 4] = [tag::GEO_KEYS, tag::GEO_DOUBLES, tag::GEO_TEXT, tag::CAMERA_MODEL_COEFFICIENTS];

// GeoTIFF's keys.
const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
const GEOGRAPHIC_SYSTEM: u16 = 2048;
const PROJECTED_SYSTEM: u16 = 3072;
const PROJECTED_CITATION: u16 = 3073;
const USER_DEFINED: u16 = 32767;
/// After this in a citation, GDAL and ArcGIS read a coordinate system as a `.prj` file spells it.
const PROJECTION_PREFIX: &[u8] = b"ESRI PE String = ";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Geo {
    tags: Directory,
    pub gdal: GdalMetadata,
    /// The coordinate system, as the contents of a `.prj` file.
    pub projection: Option<Vec<u8>>,
    pub world_file: Option<WorldFileSource>,
}

/// The world file that a map's position was read from, and the picture that it belongs to.
#[derive(Clone, Debug, PartialEq)]
pub struct WorldFileSource {
    pub path: PathBuf,
    pub picture: PathBuf,
}

impl Geo {
    /// Takes GeoTIFF's own tags. `gdal` is left to the reader, which knows what it does to the samples.
    pub fn from_directory<B: Bytes + ?Sized>(ifd: &Ifd<B>) -> Option<Self> {
        let tags = ifd.load(|tag| PLACEMENT.contains(&tag) || MEANING.contains(&tag));
        let projection = tags.values.get(&tag::GEO_TEXT).and_then(|text| {
            let start = memchr::memmem::find(&text.bytes, PROJECTION_PREFIX)? + PROJECTION_PREFIX.len();
            Some(text.bytes[start..].split(|&byte| byte == b'|' || byte == 0).next()?.to_vec())
        });
        (!tags.is_empty()).then_some(Self { tags, projection, ..Self::default() })
    }

    /// The tags for a TIFF's main directory.
    pub fn to_directory(&self) -> Directory {
        let mut tags = self.tags.clone();
        if !self.gdal.is_empty() {
            tags.set(tag::GDAL_METADATA, TagValue::ascii(self.gdal.to_xml().as_bytes()));
        }
        if let Some(projection) = self.projection.as_ref().filter(|_| self.key(MODEL_TYPE).is_none()) {
            let citation = [PROJECTION_PREFIX, projection, b"|"].concat();
            let keys = [
                [1, 1, 0, 3],
                [MODEL_TYPE, 0, 1, USER_DEFINED],
                [RASTER_TYPE, 0, 1, self.key(RASTER_TYPE).unwrap_or(1)],
                [PROJECTED_CITATION, tag::GEO_TEXT, citation.len() as u16, 0],
            ];
            tags.set(tag::GEO_KEYS, TagValue::shorts(keys.as_flattened()));
            tags.set(tag::GEO_TEXT, TagValue::ascii(&citation));
        }
        tags
    }

    /// Whether it says where the picture lies, in any way.
    pub fn is_placed(&self) -> bool {
        self.tags.values.contains_key(&tag::TIE_POINTS) || self.tags.values.contains_key(&tag::TRANSFORMATION)
    }

    /// The map to the ground from positions that count from the first pixel's corner, if there is one.
    pub fn to_ground(&self) -> Option<Affine> {
        Some(self.corner_to_raster().then(self.placement()?.to_model))
    }

    pub fn set_to_ground(&mut self, to_ground: Affine) {
        self.place(self.corner_to_raster().inverse().then(to_ground), 0.0, 0.0);
    }

    /// The names of its parts that neither a world file nor a `.prj` file can hold.
    pub fn beyond_world_file(&self) -> Vec<String> {
        let mut names = Vec::new();
        if self.projection.is_none() && self.key(MODEL_TYPE).is_some() {
            names.push(match self.key(PROJECTED_SYSTEM).or(self.key(GEOGRAPHIC_SYSTEM)) {
                Some(code @ 1..USER_DEFINED) => format!("the coordinate system (EPSG:{code})"),
                _ => "the coordinate system".into(),
            });
        }
        if self.tags.values.contains_key(&tag::CAMERA_MODEL_COEFFICIENTS) {
            names.push("the RPC model".into());
        }
        if self.gdal.has_scales() {
            names.push("the bands' scale, offset and unit".into());
        }
        if self.gdal.has_more_than_scales() {
            names.push("GDAL's metadata".into());
        }
        names
    }

    /// The value of a key that is a single number.
    fn key(&self, wanted: u16) -> Option<u16> {
        let keys = self.tags.reals(tag::GEO_KEYS);
        let key = keys.chunks_exact(4).skip(1).find(|key| key[..3] == [wanted.into(), 0.0, 1.0])?;
        Some(key[3] as u16)
    }

    /// Whether the tags' positions count from the first pixel's centre.
    fn is_point(&self) -> bool {
        self.key(RASTER_TYPE) == Some(2)
    }

    fn corner_to_raster(&self) -> Affine {
        if self.is_point() { Affine::shift(-0.5, -0.5) } else { Affine::IDENTITY }
    }

    /// `None` for loose control points.
    fn placement(&self) -> Option<Placement> {
        let [scale, ties, matrix] = PLACEMENT.map(|tag| self.tags.reals(tag));
        match (&scale[..], &ties[..], &matrix[..]) {
            (&[across, down, ref rest @ ..], &[column, row, layer, east, north, height, ..], _) => {
                let to_model = Affine::shift(-column, -row)
                    .then(Affine::scale(across, -down))
                    .then(Affine::shift(east, north));
                let upward = rest.first().copied().unwrap_or(0.0);
                Some(Placement { to_model, upward, height: height - layer * upward })
            }
            (_, _, &[a, b, _, c, d, e, _, f, _, _, upward, height, _, _, _, _]) => {
                Some(Placement { to_model: Affine { x: [a, b, c], y: [d, e, f] }, upward, height })
            }
            _ => None,
        }
    }

    pub(super) fn follow(&mut self, to_source: Affine, left_out: &mut LeftOut) {
        self.move_camera_model(to_source, left_out);
        let to_source = if self.is_point() { between_centres(to_source) } else { to_source };
        if let Some(Placement { to_model, upward, height }) = self.placement() {
            return self.place(to_source.then(to_model), upward, height);
        }
        // Each control point keeps its place on the ground, and moves in the raster.
        let mut ties = self.tags.reals(tag::TIE_POINTS);
        for tie in ties.chunks_exact_mut(6) {
            [tie[0], tie[1]] = to_source.inverse().apply([tie[0], tie[1]]);
        }
        self.tags.correct(tag::TIE_POINTS, TagValue::doubles(&ties));
    }

    /// A satellite's rational polynomial model can follow a crop, a resize or a flip, but not a turn.
    fn move_camera_model(&mut self, to_source: Affine, left_out: &mut LeftOut) {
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
                if self.tags.values.remove(&tag::CAMERA_MODEL_COEFFICIENTS).is_some() {
                    left_out.note("the RPC model");
                }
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

/// Where the raster lies, with the scale and the offset of its heights.
struct Placement {
    to_model: Affine,
    upward: f64,
    height: f64,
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
        Geo { tags, ..Geo::default() }
    }

    #[test]
    fn a_crop_and_a_halving_move_the_corner_or_the_first_centre() {
        for (raster_type, place) in [(1, [1020.0, 4960.0]), (2, [1021.0, 4959.0])] {
            let mut geo = map(raster_type);
            geo.follow(Affine::scale(2.0, 2.0).then(Affine::shift(10.0, 20.0)), &mut LeftOut::default());
            assert_eq!(geo.tags.reals(tag::PIXEL_SCALE), [4.0, 4.0, 0.0]);
            assert_eq!(geo.tags.reals(tag::TIE_POINTS)[3..5], place);
        }
    }

    #[test]
    fn a_quarter_turn_needs_a_matrix_and_turning_back_does_not() {
        let mut geo = map(1);
        geo.follow(Affine { x: [0.0, 1.0, 0.0], y: [-1.0, 0.0, 100.0] }, &mut LeftOut::default());
        assert_eq!(geo.tags.reals(tag::TRANSFORMATION)[..8], [0.0, 2.0, 0.0, 1000.0, 2.0, 0.0, 0.0, 4800.0]);
        geo.follow(Affine { x: [0.0, -1.0, 100.0], y: [1.0, 0.0, 0.0] }, &mut LeftOut::default());
        assert_eq!(geo.tags.reals(tag::TIE_POINTS), map(1).tags.reals(tag::TIE_POINTS));
    }

    #[test]
    fn a_camera_model_follows_a_crop_and_a_halving() {
        let mut geo = map(1);
        geo.tags.set(
            tag::CAMERA_MODEL_COEFFICIENTS,
            TagValue::doubles(&[0.0, 0.0, 100.5, 200.5, 1.0, 2.0, 3.0, 80.0, 60.0]),
        );
        geo.follow(Affine::scale(2.0, 2.0).then(Affine::shift(10.0, 20.0)), &mut LeftOut::default());
        assert_eq!(
            geo.tags.reals(tag::CAMERA_MODEL_COEFFICIENTS)[2..],
            [40.0, 95.0, 1.0, 2.0, 3.0, 40.0, 30.0]
        );
    }

    #[test]
    fn a_turn_drops_a_camera_model_with_a_warning() {
        let (mut geo, mut left_out) = (map(1), LeftOut::default());
        geo.tags.set(tag::CAMERA_MODEL_COEFFICIENTS, TagValue::doubles(&[1.0; 92]));
        geo.follow(Affine { x: [0.0, 1.0, 0.0], y: [-1.0, 0.0, 100.0] }, &mut left_out);
        assert!(geo.tags.reals(tag::CAMERA_MODEL_COEFFICIENTS).is_empty() && left_out.warning().is_some());
    }

    #[test]
    fn control_points_move_in_the_raster() {
        let mut geo = map(1);
        geo.tags.values.remove(&tag::PIXEL_SCALE);
        geo.follow(Affine::scale(2.0, 2.0).then(Affine::shift(10.0, 20.0)), &mut LeftOut::default());
        assert_eq!(geo.tags.reals(tag::TIE_POINTS), [-5.0, -10.0, 0.0, 1000.0, 5000.0, 0.0]);
    }
}
