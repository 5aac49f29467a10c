//! Finds a source for a spot: a place nearby whose surroundings look like the spot's, and which has
//! nothing in it that they lack.
//!
//! Every place is tried on a coarse copy, and the best is then moved by finer and finer steps, so
//! that an edge through the spot lines up. A stroke is judged at a few *probes* along it.

use super::means::{Mean, Squares};
use super::outline::{Outline, Point, distance};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::retouch::area::ALPHA;
use crate::retouch::view::View;

/// How far away a source may be, how far a probe sees, and how far apart probes are, in depths.
const RANGE: f64 = 4.5;
const SIGHT: f64 = 1.6;
const PROBE_SPACING: f64 = 1.5;
const MOST_PROBES: usize = 10;
/// Each round has squares this many times smaller than the last. The first has this many to a depth.
const REFINEMENT: usize = 4;
const ROUNDS: usize = 3;
/// How many squares of a probe are compared, in the spot and round it. The later rounds try few
/// places, and must see enough of the ring to notice an edge that is a pixel out.
const MOST_COMPARED: usize = 100;
const MOST_IN_A_FINE_RING: usize = 700;
/// A difference of tone counts this much beside one of texture, since the membrane evens it out.
const TONE_WEIGHT: f32 = 0.05;

pub(super) type Offset = [isize; 2];

/// The way from a spot to its source. It keeps clear of `unwanted`, where it can.
pub(super) fn best_offset(
    view: View,
    outline: &Outline,
    unwanted: Option<Offset>,
    control: &Control,
) -> Result<Offset> {
    let search = Search { view, outline, unwanted, control, probes: probes(outline, view.shape.size) };
    let mut side = ((outline.depth() / REFINEMENT as f64).round() as usize).max(1);
    let mut best = search.best_near([0, 0], (RANGE * outline.depth()) as usize + 1, side)?;
    for _ in 1..ROUNDS {
        if side > 1 {
            let range = side * 3 / 4;
            side = side.div_ceil(REFINEMENT);
            best = search.best_near(best, range, side)?;
        }
    }
    Ok(best)
}

/// How far beyond a spot's bounds the search may read, and its source may lie.
pub(super) fn reach(outline: &Outline) -> usize {
    // The rounds that follow the first, and the rounding to whole squares, add less than two depths.
    ((RANGE + SIGHT + 2.0) * outline.depth()) as usize + 4
}

/// Points of the line that are spread along it, each moved into the picture.
fn probes(outline: &Outline, size: Size) -> Vec<Point> {
    let mut probes: Vec<Point> = Vec::new();
    for &[x, y] in &outline.samples {
        let point = [x.clamp(0.0, size.width as f64), y.clamp(0.0, size.height as f64)];
        if probes.iter().all(|&other| distance(point, other) >= PROBE_SPACING * outline.depth()) {
            probes.push(point);
        }
    }
    let stride = probes.len().div_ceil(MOST_PROBES);
    probes.into_iter().step_by(stride).collect()
}

struct Search<'a> {
    view: View<'a>,
    outline: &'a Outline,
    unwanted: Option<Offset>,
    control: &'a Control,
    probes: Vec<Point>,
}

/// What a probe sees, and all that it may be compared with.
struct Probe {
    /// The squares round the spot, each with its index in `window` at the first offset.
    ring: Vec<(usize, Mean)>,
    /// The same indices of the squares in the spot.
    inside: Vec<usize>,
    /// Of the colours in the ring, and their mean roughness.
    variance: f32,
    roughness: f32,
    window: Vec<Mean>,
}

impl Search<'_> {
    /// Tries the offsets within `range` of `centre`, in steps of `side`.
    fn best_near(&self, centre: Offset, range: usize, side: usize) -> Result<Offset> {
        let (steps, sight) = (range.div_ceil(side), (SIGHT * self.outline.depth()) as usize / side + 2);
        let probes = self.probes.iter().map(|&point| self.probe(point, centre, side, sight, steps));
        let probes = probes.collect::<Result<Vec<_>>>()?;
        let mut best = ((usize::MAX, f32::MAX), centre);
        for row in 0..=2 * steps {
            for column in 0..=2 * steps {
                let offset = [(centre[0], column), (centre[1], row)]
                    .map(|(centre, step)| centre + (step as isize - steps as isize) * side as isize);
                let overlap = self.overlap(offset);
                if rank(overlap) > best.0.0 {
                    continue;
                }
                let (mut missing, mut cost) = (0.0, 0.0);
                for probe in &probes {
                    let (its_missing, its_cost) = probe.compare(row * 2 * (sight + steps) + column);
                    missing += its_missing / probes.len() as f32;
                    cost += its_cost;
                }
                // Of places that look alike, the nearer is likelier to have the same light and focus.
                let remoteness =
                    distance(offset.map(|at| at as f64), [0.0; 2]) / (RANGE * self.outline.depth());
                let score = (rank(overlap + missing), (cost + 1e-7) * (1.0 + 0.25 * remoteness as f32));
                if score < best.0 {
                    best = (score, offset);
                }
            }
        }
        Ok(best.1)
    }

    /// The share of the spot whose source would be the spot itself, or the one that is not wanted.
    fn overlap(&self, offset: Offset) -> f32 {
        let Outline { samples, radius, .. } = self.outline;
        let [across, down] = offset.map(|at| at as f64);
        if self.unwanted.is_some_and(|other| {
            distance([across, down], other.map(|at| at as f64)) < 1.5 * self.outline.depth()
        }) {
            return 0.5;
        }
        let lands_on_it =
            |[x, y]: &&Point| self.outline.is_within([x + across, y + down], 2.0 * radius + 1.0);
        samples.iter().filter(lands_on_it).count() as f32 / samples.len() as f32
    }

    /// It sees `sight` squares each way, and its window is `steps` squares larger on each side.
    fn probe(&self, point: Point, offset: Offset, side: usize, sight: usize, steps: usize) -> Result<Probe> {
        let size = self.view.shape.size;
        let around = |offset: Offset, half: usize| Squares {
            corner: [0, 1].map(|axis| point[axis] as isize + offset[axis] - (half * side) as isize),
            side,
            count: Size::new(2 * half, 2 * half),
        };
        let read = |rect| self.control.check().and_then(|()| self.view.area(rect));
        let (seen, window) = (around([0, 0], sight), around(offset, sight + steps));
        let inner = self.outline.radius + 0.5 * side as f64;
        let outer = inner + (0.6 * self.outline.depth()).max(2.0);
        let nearby = self.outline.near(seen.pixels(size), outer);
        let (mut ring, mut inside) = (Vec::new(), Vec::new());
        for (index, mean) in
            seen.means(size, read)?.into_iter().enumerate().filter(|(_, mean)| has_pixels(mean))
        {
            let in_window = index / seen.count.width * window.count.width + index % seen.count.width;
            match nearby.distance(seen.centre(index)) {
                distance if distance <= inner => inside.push(in_window),
                distance if distance <= outer => ring.push((in_window, mean)),
                _ => {}
            }
        }
        let (ring, inside) = (
            thinned(ring, if offset == [0, 0] { MOST_COMPARED } else { MOST_IN_A_FINE_RING }),
            thinned(inside, MOST_COMPARED),
        );
        let (mut colours, mut roughness) = (Moments::default(), 0.0);
        for (_, mean) in &ring {
            colours.add(features(mean, 0.0));
            roughness += mean.roughness / ring.len() as f32;
        }
        Ok(Probe { ring, inside, variance: colours.variance(), roughness, window: window.means(size, read)? })
    }
}

impl Probe {
    /// With the window moved on by `shift` squares: the share of the source that has no pixels, and
    /// how unlike the spot's surroundings it is.
    fn compare(&self, shift: usize) -> (f32, f32) {
        let (mut differences, mut colours) = (Moments::default(), Moments::default());
        for (index, ours) in &self.ring {
            let theirs = &self.window[index + shift];
            if has_pixels(theirs) {
                let (ours, with_roughness) = (features(ours, 1.0), features(theirs, 1.0));
                differences.add([0, 1, 2, 3].map(|feature| ours[feature] - with_roughness[feature]));
                colours.add(features(theirs, 0.0));
            }
        }
        let (mut contents, mut roughness) = (Moments::default(), 0.0);
        let ring_colour = colours.mean();
        for theirs in
            self.inside.iter().map(|index| &self.window[index + shift]).filter(|mean| has_pixels(mean))
        {
            let colour = features(theirs, 0.0);
            contents.add([0, 1, 2, 3].map(|feature| colour[feature] - ring_colour[feature]));
            roughness += theirs.roughness;
        }
        let [red, green, blue, rougher] = differences.mean();
        let surroundings = differences.variance()
            + TONE_WEIGHT * (red * red + green * green + blue * blue)
            + rougher * rougher;
        let foreign = (contents.mean_square() - self.variance).max(0.0)
            + (roughness / contents.count.max(1.0) - self.roughness).powi(2);
        let missing = |count: f32, of: usize| 1.0 - (count + 1.0) / (of + 1) as f32;
        let missing_ring = (missing(differences.count, self.ring.len()) - 0.25).max(0.0);
        (missing(contents.count, self.inside.len()) + missing_ring, surroundings + foreign)
    }
}

/// A source that lacks or overlaps a tenth more loses, however well it looks.
fn rank(unusable: f32) -> usize {
    (unusable * 10.0 + 0.9) as usize
}

#[inline]
fn has_pixels(mean: &Mean) -> bool {
    mean.colour[ALPHA] > 0.7
}

#[inline]
fn features(mean: &Mean, roughness_weight: f32) -> [f32; 4] {
    [mean.colour[0], mean.colour[1], mean.colour[2], roughness_weight * mean.roughness]
}

fn thinned<T>(items: Vec<T>, most: usize) -> Vec<T> {
    let stride = items.len().div_ceil(most).max(1);
    items.into_iter().step_by(stride).collect()
}

#[derive(Default)]
struct Moments {
    count: f32,
    sums: [f32; 4],
    squares: [f32; 4],
}

impl Moments {
    #[inline]
    fn add(&mut self, values: [f32; 4]) {
        self.count += 1.0;
        for ((sum, square), value) in self.sums.iter_mut().zip(&mut self.squares).zip(values) {
            *sum += value;
            *square += value * value;
        }
    }

    fn mean(&self) -> [f32; 4] {
        self.sums.map(|sum| sum / self.count.max(1.0))
    }

    fn mean_square(&self) -> f32 {
        self.squares.iter().sum::<f32>() / self.count.max(1.0)
    }

    fn variance(&self) -> f32 {
        (self.mean_square() - self.mean().iter().map(|mean| mean * mean).sum::<f32>()).max(0.0)
    }
}
