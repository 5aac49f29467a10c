//! Finds a film's frame, or a page, within whatever surrounds it.
//!
//! Any four long edges, or the picture's own, make a candidate. Along a true side the outside is
//! even, and either as clear as anything in the frame (rebate, a white bed) or far darker than it
//! (a holder, a black bed). Of the frames that pass, those with another inside them are the film or
//! the holder, and are passed over.

use std::ops::Range;

use super::lines::{self, Line};
use super::small_copy::{Plane, SmallCopy, quantile};

/// The longer side of the copy that the distances here suit.
pub(crate) const SIDE: usize = 800;
const MOST_LINES: usize = 30;
/// The least share of the picture's width or height that a frame takes, and its most oblong shape.
const LEAST_SHARE: f32 = 0.14;
const LONGEST_ASPECT: f64 = 3.6;
/// Only panoramic frames are more oblong than this.
const USUAL_ASPECT: f64 = 1.65;
/// Tones are compared as logarithms of lightness plus this, which quietens the noise of a black holder.
const FLOOR: f32 = 0.08;
/// In those tones: the least step that shows, and how far an even border may stray.
const VISIBLE: f32 = 0.045;
const EVEN: f32 = 0.07;
/// How much darker a holder is than the middle tone of its frame.
const HOLDER: f32 = 0.6;
/// How far the sides may be from square to each other, in degrees, as when a camera is held askew.
const MOST_SKEW: f32 = 3.0;

/// A turned rectangle, in pixels of the copy.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Frame {
    pub centre: [f64; 2],
    pub sides: [f64; 2],
    /// In radians, clockwise.
    pub angle: f64,
}

impl Frame {
    /// The place at these shares of its sides from its centre.
    pub fn place(&self, shares: [f64; 2]) -> [f64; 2] {
        let ((sin, cos), x, y) = (self.angle.sin_cos(), shares[0] * self.sides[0], shares[1] * self.sides[1]);
        [self.centre[0] + cos * x - sin * y, self.centre[1] + sin * x + cos * y]
    }
}

/// What lies outside a side.
#[derive(Clone, Copy, PartialEq)]
enum Border {
    /// Nothing: it is the picture's own edge.
    Edge,
    /// Each with its tone.
    Clear(f32),
    Dark(f32),
}

/// The tones beside a line, for each row, as if the frame lay on one side of it.
struct Flank {
    /// Just outside; and the darkest a little further, as a holder's edge may be ragged.
    outside: Vec<f32>,
    darkest_outside: Vec<f32>,
    /// Just inside; and the lightest of a deeper band, which a ruled line or a row of text does not fill.
    inside: Vec<f32>,
    lightest_inside: Vec<f32>,
}

impl Flank {
    /// `inwards` is 1 or -1.
    fn new(plane: &Plane, line: Line, inwards: f32) -> Self {
        let along = |depths: Range<i32>, pick: fn(f32, f32) -> f32| {
            let in_row = |y: usize| {
                let at = |depth| {
                    plane
                        .at((line.at(y as f32) + inwards * (depth as f32 + 0.5)).floor() as isize, y as isize)
                };
                depths.clone().map(at).reduce(pick).unwrap_or(0.0)
            };
            Vec::from_iter((0..plane.size.height).map(in_row))
        };
        Self {
            outside: without_holes(&along(-4..-1, f32::max)),
            darkest_outside: along(-9..-1, f32::min),
            inside: along(2..5, f32::min),
            lightest_inside: along(3..13, f32::max),
        }
    }

    fn border(&self, rows: Range<usize>) -> Option<Border> {
        let rows = (rows.start + rows.len() / 25..rows.end - rows.len() / 25).step_by(rows.len() / 60 + 1);
        let share = |test: &dyn Fn(usize) -> bool| {
            rows.clone().filter(|&y| test(y)).count() as f32 / rows.len() as f32
        };
        let is_filled = |y: usize| {
            self.outside[y] - self.lightest_inside[y] > VISIBLE.max(0.4 * (self.outside[y] - self.inside[y]))
        };
        if share(&is_filled) > 0.35 && share(&|y| self.inside[y] - self.outside[y] > VISIBLE) < 0.04 {
            // Beside a strong edge, a little glare leaves no doubt.
            let step = quantile(
                &mut Vec::from_iter(rows.clone().map(|y| self.outside[y] - self.lightest_inside[y])),
                0.5,
            );
            even_tone(rows.map(|y| self.outside[y]).collect(), EVEN.max(0.2 * step)).map(Border::Clear)
        } else if share(&|y| self.lightest_inside[y] - self.darkest_outside[y] > 3.0 * VISIBLE) > 0.9 {
            even_tone(rows.map(|y| self.darkest_outside[y]).collect(), 3.0 * EVEN).map(Border::Dark)
        } else {
            None
        }
    }
}

/// The tones along a rebate, without the short bright runs that sprocket holes make in it.
fn without_holes(tones: &[f32]) -> Vec<f32> {
    const REACH: usize = 14;
    let spread = |tones: &[f32], pick: fn(f32, f32) -> f32| {
        let near = |y: usize| &tones[y.saturating_sub(REACH)..(y + REACH + 1).min(tones.len())];
        Vec::from_iter((0..tones.len()).map(|y| near(y).iter().copied().fold(tones[y], pick)))
    };
    let opened = spread(&spread(tones, f32::min), f32::max);
    // Grain would drag all the rest down as well.
    tones
        .iter()
        .zip(opened)
        .map(|(&tone, floor)| if tone > floor + 2.0 * EVEN { floor } else { tone })
        .collect()
}

/// The middle tone of a run that strays no further than `tolerance` from a gentle curve, as uneven light makes.
fn even_tone(tones: Vec<f32>, tolerance: f32) -> Option<f32> {
    let third = tones.len() / 3;
    let [first, middle, last] =
        [0, 1, 2].map(|part| quantile(&mut tones[part * third..][..third].to_vec(), 0.5));
    let is_near = |&(index, tone): &(usize, &f32)| {
        let t = (index as f32 + 0.5) / third as f32 - 1.5;
        (middle + t * (last - first) / 2.0 + t * t * ((first + last) / 2.0 - middle) - tone).abs() < tolerance
    };
    let is_gentle = (first - middle).abs().max((last - middle).abs()) < 3.0 * tolerance;
    (is_gentle && tones.iter().enumerate().filter(is_near).count() * 100 >= tones.len() * 88)
        .then_some(middle)
}

/// The lines that run one way. The first and the last are the picture's edges.
struct Family {
    plane: Plane,
    lines: Vec<Line>,
    /// For each line: with the frame after it, and with the frame before it.
    flanks: Vec<[Flank; 2]>,
}

impl Family {
    fn new(plane: Plane) -> Self {
        let edge = |start: usize| Line { start: start as f32, slope: 0.0 };
        let lines =
            [vec![edge(0)], lines::strongest(&plane, MOST_LINES), vec![edge(plane.size.width)]].concat();
        let flanks =
            lines.iter().map(|&line| [1.0, -1.0].map(|inwards| Flank::new(&plane, line, inwards))).collect();
        Self { plane, lines, flanks }
    }

    fn middle_of(&self, line: usize) -> f32 {
        self.lines[line].at(self.plane.size.height as f32 / 2.0)
    }

    /// The pairs of lines that are far enough apart.
    fn pairs(&self) -> Vec<[usize; 2]> {
        let all = (0..self.lines.len()).flat_map(|last| (0..last).map(move |first| [first, last]));
        let least = (LEAST_SHARE * self.plane.size.width as f32).max(16.0);
        all.filter(|&[first, last]| self.middle_of(last) - self.middle_of(first) >= least).collect()
    }

    /// The rows of one of its lines that lie between two lines of the other family.
    fn span(&self, line: usize, other: &Self, ends: [usize; 2]) -> Range<usize> {
        let [start, end] = ends.map(|end| crossing(self.lines[line], other.lines[end])[1].max(0.0) as usize);
        start..end.min(self.plane.size.height).max(start)
    }

    /// For each pair of the other family's lines, the border of each line as a first and as a last side.
    fn borders(&self, other: &Self) -> Vec<Vec<[Option<Border>; 2]>> {
        let of_line = |line: usize, ends| match self.span(line, other, ends) {
            _ if line == 0 || line + 1 == self.lines.len() => [Some(Border::Edge); 2],
            rows if rows.len() < 12 => [None; 2],
            rows => self.flanks[line].each_ref().map(|flank| flank.border(rows.clone())),
        };
        other
            .pairs()
            .into_iter()
            .map(|ends| (0..self.lines.len()).map(|line| of_line(line, ends)).collect())
            .collect()
    }
}

/// Where a line that runs down meets one that runs across.
fn crossing(down: Line, across: Line) -> [f32; 2] {
    let x = down.at(across.start) / (1.0 - down.slope * across.slope);
    [x, across.at(x)]
}

struct Candidate {
    /// Left and right, then top and bottom.
    lines: [[usize; 2]; 2],
    borders: [[Border; 2]; 2],
    frame: Frame,
}

impl Candidate {
    fn area(&self) -> f64 {
        self.frame.sides[0] * self.frame.sides[1]
    }

    fn aspect(&self) -> f64 {
        let [width, height] = self.frame.sides;
        (width / height).max(height / width)
    }

    fn true_sides(&self) -> usize {
        self.borders.as_flattened().iter().filter(|border| **border != Border::Edge).count()
    }

    fn holds(&self, inner: &Self) -> bool {
        let is_within = |axis: usize| {
            self.lines[axis][0] <= inner.lines[axis][0] && inner.lines[axis][1] <= self.lines[axis][1]
        };
        self.lines != inner.lines && is_within(0) && is_within(1)
    }

    /// Whether its borders suit what lies inside it.
    fn is_plausible(&self, plane: &Plane) -> bool {
        const GRID: usize = 24;

        let share = |index: usize| (index as f64 + 0.5) / GRID as f64 - 0.5;
        let places =
            (0..GRID * GRID).map(|index| self.frame.place([share(index % GRID), share(index / GRID)]));
        let mut tones: Vec<f32> = places.clone().map(|[x, y]| plane.at(x as isize, y as isize)).collect();
        let [darkest, dark, middle, light] = [0.01, 0.05, 0.5, 0.95].map(|share| quantile(&mut tones, share));
        // A block of text within its margins is no frame: nearly everywhere it has both ink and paper.
        let is_text_on = |paper: f32| {
            let is_printed = |&[x, y]: &[f64; 2]| {
                let mut near = (-6..=6).map(|by| plane.at(x as isize + by / 2, y as isize + by));
                near.clone().any(|tone| tone > paper - 2.0 * EVEN)
                    && near.any(|tone| tone < paper - 5.0 * EVEN)
            };
            places.clone().filter(is_printed).count() * 2 > GRID * GRID
        };
        let suits = |border: &Border| match *border {
            Border::Edge => true,
            Border::Clear(tone) => tone > light - EVEN && tone > middle + VISIBLE && !is_text_on(tone),
            Border::Dark(tone) => tone < middle - HOLDER && tone < dark + EVEN,
        };
        // The more that it cuts away, the surer it must be: one side alone might be a horizon.
        let is_enclosed = match self.area() / plane.size.area() as f64 {
            0.85.. => self.true_sides() >= 1,
            0.3.. => self.true_sides() >= 2,
            _ => self.true_sides() == 4,
        };
        self.aspect() <= LONGEST_ASPECT
            && light - darkest > EVEN
            && is_enclosed
            && self.borders.as_flattened().iter().all(suits)
    }
}

/// The largest rectangle within four lines that is turned as its true sides are, if they agree on that.
fn frame_within(lines: [[Line; 2]; 2], borders: [[Border; 2]; 2]) -> Option<Frame> {
    let corners =
        [[0, 0], [1, 0], [1, 1], [0, 1]].map(|[x, y]| crossing(lines[0][x], lines[1][y]).map(f64::from));
    let lengths = [corners[3][1] - corners[0][1], corners[1][0] - corners[0][0]];
    let mut turns = Vec::new();
    for (axis, sign) in [-1.0, 1.0].into_iter().enumerate() {
        let sides = lines[axis].iter().zip(borders[axis]).filter(|(_, border)| *border != Border::Edge);
        turns.extend(sides.map(|(line, _)| (sign * f64::from(line.slope.atan()), lengths[axis])));
    }
    let weight: f64 = turns.iter().map(|(_, length)| length).sum();
    let angle = turns.iter().map(|(turn, length)| turn * length).sum::<f64>() / weight.max(1.0);
    if turns.iter().any(|(turn, _)| (turn - angle).abs().to_degrees() > f64::from(MOST_SKEW)) {
        return None;
    }
    let (sin, cos) = angle.sin_cos();
    let [a, b, c, d] = corners.map(|[x, y]| [cos * x + sin * y, cos * y - sin * x]);
    let (left, right, top, bottom) = (a[0].max(d[0]), b[0].min(c[0]), a[1].max(b[1]), c[1].min(d[1]));
    let (x, y) = ((left + right) / 2.0, (top + bottom) / 2.0);
    let frame =
        Frame { centre: [cos * x - sin * y, sin * x + cos * y], sides: [right - left, bottom - top], angle };
    (frame.sides[0] >= 8.0 && frame.sides[1] >= 8.0).then_some(frame)
}

fn candidates(down: &Family, across: &Family) -> Vec<Candidate> {
    let (of_down, of_across, all_rows) = (down.borders(across), across.borders(down), across.pairs());
    let mut found = Vec::new();
    for (columns, of_across) in down.pairs().into_iter().zip(&of_across) {
        for (&rows, of_down) in all_rows.iter().zip(&of_down) {
            let sides = [
                of_down[columns[0]][0],
                of_down[columns[1]][1],
                of_across[rows[0]][0],
                of_across[rows[1]][1],
            ];
            let [Some(left), Some(right), Some(top), Some(bottom)] = sides else { continue };
            let borders = [[left, right], [top, bottom]];
            let lines = [columns.map(|line| down.lines[line]), rows.map(|line| across.lines[line])];
            let candidate = frame_within(lines, borders).map(|frame| Candidate {
                lines: [columns, rows],
                borders,
                frame,
            });
            found.extend(candidate.filter(|candidate| candidate.is_plausible(&down.plane)));
        }
    }
    found
}

/// Of several frames, the one nearest the centre.
pub(crate) fn find(copy: &SmallCopy) -> Option<Frame> {
    let mut plane = copy.lightness();
    for (tone, alpha) in plane.values.iter_mut().zip(&copy.alpha) {
        *tone = (*tone * alpha + FLOOR).ln();
    }
    // A blurred scan has crisp edges at half the size.
    let halved = plane.halved();
    let doubled = |frame: Frame| Frame {
        centre: frame.centre.map(|at| 2.0 * at),
        sides: frame.sides.map(|side| 2.0 * side),
        ..frame
    };
    let is_large = |frame: &Frame| frame.sides[0] * frame.sides[1] > 0.08 * copy.size.area() as f64;
    match find_in(plane) {
        Some(frame) if is_large(&frame) => Some(frame),
        small => find_in(halved).map(doubled).or(small),
    }
}

fn find_in(plane: Plane) -> Option<Frame> {
    let size = plane.size;
    if size.width.min(size.height) < 32 {
        return None;
    }
    let across = Family::new(plane.transposed());
    let down = Family::new(plane);
    let found = candidates(&down, &across);

    // Something small in the scene, or a strip of it, does not count against the frame round it.
    let is_outer = |outer: &Candidate| {
        let least = |inner: &Candidate| {
            if inner.aspect() > USUAL_ASPECT && outer.aspect() <= USUAL_ASPECT { 0.7 } else { 0.1 }
        };
        found.iter().any(|inner| {
            outer.holds(inner)
                && inner.area() > least(inner) * outer.area()
                && inner.true_sides() >= outer.true_sides()
        })
    };
    let innermost: Vec<&Candidate> = found.iter().filter(|candidate| !is_outer(candidate)).collect();
    let largest = innermost.iter().map(|candidate| candidate.area()).fold(0.0, f64::max);
    let off_centre = |candidate: &Candidate| {
        let [x, y] = candidate.frame.centre;
        (x - size.width as f64 / 2.0).hypot(y - size.height as f64 / 2.0)
    };
    let is_part = |candidate: &Candidate| innermost.iter().any(|whole| whole.holds(candidate));
    let large = innermost.iter().filter(|candidate| candidate.area() > 0.35 * largest && !is_part(candidate));
    let best = large.min_by(|a, b| off_centre(a).total_cmp(&off_centre(b)))?;

    let exactly = |axis: usize, own: &Family, other: &Family| {
        [0, 1].map(|side| match best.lines[axis][side] {
            line if best.borders[axis][side] == Border::Edge => own.lines[line],
            line => own.lines[line].refined(&own.plane, own.span(line, other, best.lines[1 - axis])),
        })
    };
    frame_within([exactly(0, &down, &across), exactly(1, &across, &down)], best.borders).or(Some(best.frame))
}
