//! Where two operations may make different pixels from the same input.

use std::sync::Arc;

use super::operation::Operation;
use super::ops::combine::Formula;
use super::ops::draw::{Drawing, Field, Layer};
use super::ops::point::PointOp;
use super::ops::polyline::Polyline;
use crate::base::geometry::Rect;

/// The pixels under some layers, and in some rectangles.
#[derive(Default)]
pub(crate) struct Difference {
    layers: Vec<Layer>,
    rects: Vec<Rect>,
}

impl Difference {
    /// `None` if they may differ anywhere.
    pub fn between(old: &Operation, new: &Operation) -> Option<Self> {
        let mut difference = Self::default();
        match (old, new) {
            (Operation::Draw(old), Operation::Draw(new)) => difference.add_drawings(old, new)?,
            // They differ only in the tiles that they skip. The mask itself is another operation.
            (Operation::Combine(Formula::Blend(_)), Operation::Combine(Formula::Blend(_))) => {}
            (Operation::Paste(old), Operation::Paste(new)) => {
                difference
                    .rects
                    .extend(unlike(&old.parts, &new.parts).into_iter().flatten().map(|part| part.bounds));
            }
            (Operation::Point(old), Operation::Point(new)) if old.len() == new.len() => {
                for pair in old.iter().zip(new) {
                    match pair {
                        (PointOp::Masked(old), PointOp::Masked(new)) if old.ops == new.ops => {
                            difference.add_drawings(&old.mask, &new.mask)?
                        }
                        (old, new) => (old == new).then_some(())?,
                    }
                }
            }
            _ => (old == new).then_some(())?,
        }
        Some(difference)
    }

    pub fn is_empty(&self) -> bool {
        self.layers.is_empty() && self.rects.is_empty()
    }

    pub fn touches(&self, rect: Rect) -> bool {
        self.layers.iter().any(|layer| layer.touches(rect))
            || self.rects.iter().any(|own| own.intersection(rect).area() > 0)
    }

    fn add_drawings(&mut self, old: &Drawing, new: &Drawing) -> Option<()> {
        let [old, new] = unlike(&old.layers, &new.layers);
        if old.iter().chain(new).any(|layer| layer.mixing.acts_everywhere()) {
            return None;
        }
        if let ([old], [new]) = (old, new)
            && let Some(ends) = unlike_ends(old, new)
        {
            self.layers.extend(ends);
        } else {
            self.layers.extend(old.iter().chain(new).cloned());
        }
        Some(())
    }
}

/// What is left of two lists without the start and the end that they share.
fn unlike<'a, T: PartialEq>(old: &'a [T], new: &'a [T]) -> [&'a [T]; 2] {
    let start = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let (old, new) = (&old[start..], &new[start..]);
    let end = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    [&old[..old.len() - end], &new[..new.len() - end]]
}

/// Of a stroke that is being drawn, before and after a move: the two ends from where they part.
fn unlike_ends(old: &Layer, new: &Layer) -> Option<[Layer; 2]> {
    let Field::Stroke { line, radius, steepness } = &old.field else { return None };
    let stroke = |line: Arc<Polyline>| Field::Stroke { line, radius: *radius, steepness: *steepness };
    if !matches!(&new.field, Field::Stroke { line: longer, .. } if new.field == stroke(longer.clone()))
        || (old.mixing, old.anchor, old.map) != (new.mixing, new.anchor, new.map)
    {
        return None;
    }
    let other = new.field.line()?;
    let last_shared =
        line.points.iter().zip(&other.points).take_while(|(old, new)| old == new).count().checked_sub(1)?;
    Some([(old, &**line), (new, other)].map(|(layer, line)| Layer {
        field: stroke(Arc::new(Polyline::through(line.points[last_shared..].to_vec()))),
        ..layer.clone()
    }))
}
