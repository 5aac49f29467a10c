//! A gain that depends on the distance from the picture's centre.

use super::chain::Chain;
use crate::base::geometry::Affine;
use crate::graph::{Curve, Drawing, Field, Layer, Mixing};

/// A disc's field is flat at its rim, where it could not be told apart. So it reaches past the corners.
const RIM: f64 = 1.3;

/// `gain` is given 0 at the centre and 1 at the corners. The rings between are of the shape `aspect`.
pub(crate) fn amplify(chain: &mut Chain, aspect: [f64; 2], gain: impl Fn(f64) -> f64) {
    let (light, size) = (chain.light(), chain.working_size());
    let [x, y] = chain.size().centre().map(|along| along * chain.scale());
    let reach = RIM * (x / aspect[0]).hypot(y / aspect[1]);
    let to_field =
        Affine::shift(-x, -y).then(Affine::scale(1.0 / (reach * aspect[0]), 1.0 / (reach * aspect[1])));
    let disc = Layer::new(Field::Disc { steepness: 1.0 }, to_field, Mixing::PLAIN, size);
    let field = chain.graph.draw(light, None, Drawing::new(size, vec![disc]));
    // This undoes the field's smoothstep.
    let distance = |field: f64| RIM * (0.5 + ((1.0 - 2.0 * field).asin() / 3.0).sin());
    let gains = chain.graph.curves(field, [Curve::sampled(|field| gain(distance(field)))]);
    chain.amplify(gains);
}
