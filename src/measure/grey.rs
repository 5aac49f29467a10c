//! Estimates the colour of the light that a picture was taken in.

use super::small_copy::SmallCopy;

pub(crate) const SIDE: usize = 256;

/// In linear light, with 1 for its strongest channel. It starts from a mean that favours the highlights
/// ("shades of grey", after Finlayson and Trezzi), and then narrows in on the pixels near that colour.
pub(crate) fn light(copy: &SmallCopy) -> [f32; 3] {
    let is_usable = |light: &[f32; 3]| {
        light.iter().all(|each| *each > 0.004 && !(0.97..=1.0).contains(each) && each.is_finite())
    };
    let lights: Vec<[f32; 3]> = copy.visible().filter(is_usable).collect();
    if lights.is_empty() {
        return [1.0; 3];
    }
    let tint_of = |light: [f32; 3]| [light[0], light[2]].map(|each| (each / light[1]).log2());
    let mut tint = tint_of(
        [0, 1, 2].map(|c| lights.iter().map(|light| light[c].min(4.0).powi(4)).sum::<f32>().powf(0.25)),
    );
    let tints = Vec::from_iter(lights.iter().map(|&light| (tint_of(light), light[1].min(1.0).sqrt())));
    for reach in [0.6f32, 0.45, 0.35] {
        let (mut sums, mut total) = ([0.0; 2], 1e-6);
        for (own, brightness) in &tints {
            let away = [own[0] - tint[0], own[1] - tint[1]];
            let weight =
                brightness * (-(away[0] * away[0] + away[1] * away[1]) / (2.0 * reach * reach)).exp();
            (sums, total) = ([sums[0] + weight * away[0], sums[1] + weight * away[1]], total + weight);
        }
        tint = [tint[0] + sums[0] / total, tint[1] + sums[1] / total];
    }
    // Real lights run from amber to blue. Green or magenta beyond a little is the subject's own.
    let (warmth, magenta) = ((tint[0] - tint[1]) / 2.0, ((tint[0] + tint[1]) / 2.0).clamp(-0.35, 0.2));
    let light = [(magenta + warmth).exp2(), 1.0, (magenta - warmth).exp2()];
    light.map(|each| each / light[0].max(light[2]).max(1.0))
}
