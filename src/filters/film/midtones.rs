//! The print of `negative:measure=midtones`: its colour comes from the step, where that has been fixed,
//! and its exposure always from the frame.

use std::f64::consts::LOG2_10;

use super::auto_crop::frame_in;
use super::settings::*;
use crate::colour::Profile;
use crate::filters::colour::saturation;
use crate::filters::declare::prelude::*;
use crate::graph::Table;
use crate::measure::film::{self, Balance, DIMMEST_LIGHT};
use crate::measure::{Paper, frame};

/// The densities above the base that the print's table spans.
const DENSITIES: [f64; 2] = [-1.0, 5.0];

/// A scanner sees each dye a little in the other channels, which paper does not.
const SATURATION: f32 = 1.15;

/// All that a print depends on, but for its sliders.
struct Measured {
    /// The step, with its colour written in.
    fixed: Step,
    /// From the scan's light to shares of the base's.
    to_film: [[f32; 3]; 3],
    balance: Balance,
    paper: Paper,
}

/// Returns the step with its colour fixed.
pub(super) fn print(step: &Step, chain: &mut Chain, queries: &Queries) -> Result<Step> {
    let guide = queries.guide(frame::SIDE)?;
    let frame = frame_in(&guide);
    if frame.is_some_and(|frame| frame.sides[0] * frame.sides[1] < 0.97 * guide.copy.size.area() as f64) {
        chain.note(Note::FrameFound);
    }
    let colours = [BASE, BLACK, GREY, WHITE, RESCUE];
    let key =
        format!("print {:?} {}", colours.each_ref().map(|param| step.optional(param)), step.value(&FILM));
    let measured = guide.memo.get(&key, || measure(step, chain, &film::samples(&guide.copy, frame)));

    let (warmth, tint) = (step.value(&TEMPERATURE) / 100.0, step.value(&TINT) / 100.0);
    let is_grey = is_grey(step, chain);
    let casts = if is_grey { [0.0; 3] } else { [warmth + tint / 2.0, -tint / 2.0, tint / 2.0 - warmth] };
    let (srgb, contrast, exposure) = (Profile::srgb(), 1.0 + step.value(&CONTRAST), step.value(&EXPOSURE));
    // Every channel has the same paper, which is the slow part.
    const TONES: [f64; 2] = [-1.5, 3.5];
    let paper = Table::of(
        |share| measured.paper.lightness(TONES[0] + share * (TONES[1] - TONES[0]), contrast),
        [0.0; 2],
    );
    let table = |channel: usize| {
        let tone = |share: f64| {
            measured
                .balance
                .tone(channel, (DENSITIES[0] + share * (DENSITIES[1] - DENSITIES[0])) as f32)
                .into()
        };
        let mut table = Table::of(tone, [0.0; 2]);
        for curve in [Curve::stretch([TONES[0]; 3], [TONES[1]; 3]), Curve::for_all_channels(paper.clone())]
            .iter()
            .chain(&srgb.transfer().decode)
        {
            curve.apply(0, &mut table.samples);
        }
        // More light on the paper moves the midtones, and leaves black and white where they are.
        let gain = (exposure + casts[channel]).exp2() as f32;
        table.samples.iter_mut().for_each(|light| *light = gain * *light / (1.0 + (gain - 1.0) * *light));
        table
    };
    let (light, to_film) = (chain.light(), measured.to_film);
    let to_film = if chain.is_grey() {
        PointOp::Curve(Curve::line(to_film[0].iter().sum::<f32>().into(), 0.0))
    } else {
        PointOp::Matrix(to_film)
    };
    let film = chain.graph.point(light, vec![to_film]);
    chain.go_on_from(film);
    chain.in_linear_light(vec![
        Curve::Log2,
        Curve::stretch([-DENSITIES[0] * LOG2_10; 3], [-DENSITIES[1] * LOG2_10; 3]),
        Curve::Table([0, 1, 2].map(table).into()),
    ]);
    if !is_grey {
        let (light, richer) = (chain.light(), saturation::matrix(SATURATION));
        let print = chain.graph.point(light, vec![richer]);
        chain.go_on_from(print);
    }
    let mut fixed = step.clone();
    for param in &colours {
        fixed.put(param, measured.fixed.value(param));
    }
    Ok(fixed)
}

fn is_grey(step: &Step, chain: &Chain) -> bool {
    chain.is_grey() || step.value(&FILM) == "black-white"
}

fn measure(step: &Step, chain: &Chain, samples: &[[f32; 3]]) -> Measured {
    let (mut fixed, transfer, is_grey) = (step.clone(), chain.colour().transfer(), is_grey(step, chain));
    let narrow = |values: [f64; 3]| values.map(|value| value as f32);
    // Rounded, so that the values read well in a recipe and give there what they give here.
    let mut settle = |param: &Param<[f64; 3]>, measured: [f32; 3]| {
        let value = step
            .optional(param)
            .unwrap_or(measured.map(|value| (f64::from(value).clamp(-6.0, 6.0) * 1e4).round() / 1e4));
        fixed.put(param, value);
        value
    };
    let base = settle(
        &BASE,
        narrow(transfer.colour_of(film::base(samples).map(f64::from))).map(|value| value.clamp(0.0, 1.0)),
    );
    let base = narrow(transfer.light_of(base)).map(|light| light.max(DIMMEST_LIGHT));
    let rescue = narrow(settle(&RESCUE, if is_grey { [0.0; 3] } else { film::rescue(samples) }));
    let to_film = [0, 1, 2].map(|c| {
        let neighbour = if c == 1 { 0 } else { 1 };
        let own = [0, 1, 2].map(|from| {
            (f32::from(from == c) * (1.0 - rescue[c]) + f32::from(from == neighbour) * rescue[c]) / base[from]
        });
        // Each channel counts by the light that it has, so that an empty one adds no noise.
        if is_grey { [1.0 / (base[0] + base[1] + base[2]); 3] } else { own }
    });
    let density = |light: &[f32; 3]| {
        to_film.map(|row| -(0..3).map(|c| row[c] * light[c]).sum::<f32>().max(DIMMEST_LIGHT).log10())
    };
    let densities: Vec<[f32; 3]> = samples.iter().map(density).collect();
    // A base that was picked is the truest black.
    let black = step.optional(&BLACK).or(step.optional(&BASE).map(|_| [0.0; 3]));
    let found = Balance::of(&densities, black.map(narrow), step.optional(&WHITE).map(narrow));
    let [black, grey, white] =
        [(BLACK, found.black), (GREY, found.grey), (WHITE, found.white)].map(|(param, found)| {
            let value = narrow(settle(&param, found));
            if is_grey { [value[1]; 3] } else { value }
        });
    let balance = Balance { black, grey, white };
    let paper = Paper::for_frame(balance.exposure_of(&densities), f64::from(white[1] - black[1]).max(0.01));
    Measured { fixed, to_film, balance, paper }
}
