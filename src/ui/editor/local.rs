//! Edits to a part of the picture: the shapes of masks, and spots.

use std::ops::Range;
use std::path::{Path, PathBuf};

use egui::Context;

use super::state::{CardId, Editor};
use crate::base::error::Result;
use crate::filters::masks::{brush, file, luminance};
use crate::filters::profile::is_for_a_press;
use crate::filters::{COMBINE, Effect, Files, MaskShape, Spot, Step, exposure, heal};
use crate::preview::Overlay;

/// The shapes that are listed, picked and moved as one. They are single, but for the strokes of a brush.
pub(crate) fn shape_groups(shapes: &[MaskShape]) -> Vec<Range<usize>> {
    let are_one = |a: &MaskShape, b: &MaskShape| {
        a.is(&brush::SHAPE)
            && b.is(&brush::SHAPE)
            && (a.enabled, a.value(&COMBINE)) == (b.enabled, b.value(&COMBINE))
    };
    let mut end = 0;
    shapes
        .chunk_by(are_one)
        .map(|group| {
            end += group.len();
            end - group.len()..end
        })
        .collect()
}

/// The chosen step, if the mask tools may draw on it.
pub(crate) fn mask_owner(editor: &Editor) -> Option<(CardId, &Step)> {
    let (card, step) = editor.chosen.and_then(|card| Some((card, editor.step(card)?)))?;
    takes_shapes(step).then_some((card, step))
}

/// Spots say by themselves where they apply.
pub(crate) fn takes_shapes(step: &Step) -> bool {
    !step.filter.effect.moves_pixels() && step.filter.effect != Effect::Spots
}

/// The group of the chosen step's shapes that is picked.
pub(crate) fn picked_shapes(editor: &Editor) -> Option<(Range<usize>, &[MaskShape])> {
    let (picked, shapes) = (editor.picked_shape?, editor.step(editor.chosen?)?.mask());
    let group = shape_groups(shapes).into_iter().find(|group| group.contains(&picked))?;
    Some((group.clone(), &shapes[group]))
}

/// Adds a shape to the chosen step, or else to a new Exposure, and picks it.
pub(crate) fn add_shape(editor: &mut Editor, mut shape: MaskShape, combine: &'static str) {
    let mut add = |editor: &mut Editor| {
        let card = match mask_owner(editor) {
            Some((card, _)) => card,
            None => {
                // It changes nothing yet, so its mask is all that there is to see.
                editor.overlays.mask = true;
                editor.add(Step::new(&exposure::FILTER))?
            }
        };
        editor.change(card, |step| {
            let shapes = step.mask_mut()?;
            // A step without a mask applies everywhere, but a mask starts from nothing.
            if shapes.is_empty() && combine == "subtract" {
                shapes.push(luminance::whole_picture());
            }
            if !shapes.is_empty() && combine != "add" {
                shape.put(&COMBINE, combine);
            }
            shapes.push(shape.clone());
            Ok(())
        })?;
        editor.picked_shape = editor.step(card).map(|step| step.mask().len() - 1);
        editor.collapsed.remove(&card);
        Ok(())
    };
    editor.picked_shape = None;
    editor.refusal = add(editor).err();
}

/// The same for a picture file, once that has been opened.
pub(crate) fn add_mask_file(ctx: &Context, editor: &mut Editor, path: PathBuf) {
    let typed = [(file::FILE.name.to_owned(), path.to_string_lossy().into_owned())];
    let open = move || MaskShape::from_text(&file::SHAPE, &typed, Path::new(""), Files::Needed);
    editor.edit_later(ctx, "use", open, |editor, shape| {
        add_shape(editor, shape, "add");
        Ok(())
    });
}

/// Changes some shapes of a step. If that would make one wrong, nothing changes.
pub(crate) fn change_shapes(
    editor: &mut Editor,
    card: CardId,
    shapes: Range<usize>,
    change: impl FnMut(&mut MaskShape),
) {
    let changed = editor.change(card, |step| {
        step.mask_mut()?.get_mut(shapes).into_iter().flatten().for_each(change);
        Ok(())
    });
    changed.ok();
}

pub(crate) fn remove_shapes(editor: &mut Editor, card: CardId, shapes: Range<usize>) {
    editor.picked_shape = None;
    editor.change(card, |step| step.mask_mut().map(|all| drop(all.drain(shapes)))).ok();
}

/// Gives `to` the mask of `from`, in place of its own.
pub(crate) fn copy_mask(editor: &mut Editor, from: CardId, to: CardId) {
    let shapes = editor.step(from).map(|step| step.mask().to_vec()).unwrap_or_default();
    editor.refusal = editor.change(to, |step| step.mask_mut().map(|own| *own = shapes)).err();
    editor.picked_shape = None;
}

/// The step that the heal tool works on: the chosen one if it heals, or else the last that does.
pub(crate) fn spot_owner(editor: &Editor) -> Option<(CardId, &Step)> {
    let healing = || editor.cards().iter().filter(|card| card.step.filter.effect == Effect::Spots);
    let chosen = healing().find(|card| Some(card.id) == editor.chosen);
    chosen.or_else(|| healing().rfind(|card| card.step.enabled)).map(|card| (card.id, &card.step))
}

/// Adds a spot to [`spot_owner`], or else to a new step, and picks it.
pub(crate) fn add_spot(editor: &mut Editor, spot: Spot) -> Result<()> {
    let card = match spot_owner(editor) {
        Some((card, _)) => card,
        None => editor.add(Step::new(&heal::FILTER))?,
    };
    editor.change(card, |step| {
        step.spots_mut().push(spot);
        Ok(())
    })?;
    editor.choose(card);
    editor.picked_spot = editor.step(card).map(|step| step.spots().len() - 1);
    Ok(())
}

/// The index of the step whose finds "Show dust" marks.
pub(crate) fn dust_step(editor: &Editor) -> Option<usize> {
    let finds = |step: &Step| step.filter.presentation.marks.is_some();
    let chosen = editor.chosen.filter(|&card| editor.step(card).is_some_and(finds));
    chosen.and_then(|card| editor.index_of(card)).or_else(|| editor.steps().position(finds))
}

/// What is to lie over the finished picture.
pub(crate) fn overlays(editor: &Editor) -> Vec<Overlay> {
    let masked = editor.chosen.filter(|&card| editor.step(card).is_some_and(|step| !step.mask().is_empty()));
    let mask =
        masked.and_then(|card| editor.index_of(card)).filter(|_| editor.overlays.mask).map(Overlay::Mask);
    let dust = dust_step(editor).filter(|_| editor.overlays.dust).map(Overlay::Marks);
    let gamut = (editor.overlays.gamut && editor.steps().any(is_for_a_press)).then_some(Overlay::Gamut);
    [gamut, editor.overlays.clipping.then_some(Overlay::Clipping), mask, dust].into_iter().flatten().collect()
}
