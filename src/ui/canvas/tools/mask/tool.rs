//! What all mask tools do: choose the step, pick shapes, and show the bar.

use egui::{Key, Response, Ui};

use crate::base::error::Result;
use crate::filters::{MaskShape, ShapeKind};
use crate::ui::canvas::tools::bar;
use crate::ui::canvas::tools::stroke::Point;
use crate::ui::canvas::tools::surface::{Grip, Held, Press, Surface};
use crate::ui::canvas::tools::tool::{CanvasTool, Target, ToolKind, ToolStatus};
use crate::ui::canvas::transform::CanvasTransform;
use crate::ui::editor::local::{add_shape, change_shapes, mask_owner, picked_shapes, remove_shapes};
use crate::ui::editor::options::{Tip, ToolOptions};
use crate::ui::editor::state::Editor;
use crate::ui::kit::labelled_switch;

const COMBINATIONS: [(&str, &str); 3] =
    [("add", "Add"), ("subtract", "Subtract"), ("intersect", "Intersect")];

/// How one kind of shape is drawn and handled.
pub(super) trait ShapeTool: Default + 'static {
    const KIND: &'static ShapeKind;
    const LABEL: &'static str;
    const HINT: &'static str;
    /// Whether taking it up picks the mask's last shape of its kind, to show its handles.
    const RESUMES: bool = true;

    /// Makes or continues a shape.
    fn on_press(&mut self, surface: &Surface, press: &Press, mask: &mut MaskInHand);

    /// Draws its marks, and the handles of the picked shape.
    fn show(&mut self, surface: &Surface, mask: &mut MaskInHand);

    /// Where a shape that is not picked has a pin to pick it by.
    fn pin(_shape: &MaskShape, _surface: &Surface) -> Option<Point> {
        None
    }

    fn show_options(_ui: &mut Ui, _options: &mut ToolOptions) {}

    fn tip(_options: &mut ToolOptions) -> Option<&mut Tip> {
        None
    }
}

pub(super) const fn kind<T: ShapeTool>(
    title: &'static str,
    icon: &'static str,
    key: Option<Key>,
) -> ToolKind {
    ToolKind { label: T::LABEL, title, icon, key, accepts: accepts::<T>, start: start::<T> }
}

/// The chosen step's mask, as the tool for one kind of shape sees it.
pub(super) struct MaskInHand<'a> {
    pub editor: &'a mut Editor,
    kind: &'static ShapeKind,
    /// How the next shape goes into the mask.
    pub combine: &'static str,
}

impl MaskInHand<'_> {
    /// The picked shape, if it is of the tool's kind.
    pub fn picked(&self) -> Option<MaskShape> {
        let shape = mask_owner(self.editor)?.1.mask().get(self.editor.picked_shape?)?;
        shape.is(self.kind).then(|| shape.clone())
    }

    /// Adds a shape, which `fill` gives its values, and picks it.
    pub fn add(&mut self, fill: impl FnOnce(&mut MaskShape)) {
        let mut shape = MaskShape::new(self.kind);
        fill(&mut shape);
        if shape.check().is_ok() {
            add_shape(self.editor, shape, self.combine);
        }
    }

    /// Changes the picked shape.
    pub fn change(&mut self, change: impl FnMut(&mut MaskShape)) {
        if let (Some(card), Some(index), Some(_)) =
            (self.editor.chosen, self.editor.picked_shape, self.picked())
        {
            change_shapes(self.editor, card, index..index + 1, change);
        }
    }

    /// For a shape that a drag draws: adds it at first, and then changes it.
    pub fn draw(&mut self, press: &Press, fill: impl FnMut(&mut MaskShape)) {
        if press.is_new {
            self.editor.picked_shape = None;
        }
        match self.picked() {
            _ if !press.is_drag => {}
            Some(_) => self.change(fill),
            None => self.add(fill),
        }
    }
}

struct MaskTool<T> {
    shape: T,
    held: Option<Held>,
    combine: &'static str,
}

fn accepts<T: ShapeTool>(target: Target) -> bool {
    match target {
        Target::Picture => true,
        Target::NewShape(kind) | Target::PickedShape(kind) => std::ptr::eq(kind, T::KIND),
        _ => false,
    }
}

fn start<T: ShapeTool>(editor: &mut Editor, target: Target) -> Result<Box<dyn CanvasTool>> {
    editor.picked_shape = match target {
        Target::PickedShape(_) => editor.picked_shape,
        Target::Picture if T::RESUMES => {
            mask_owner(editor).and_then(|(_, step)| step.mask().iter().rposition(|shape| shape.is(T::KIND)))
        }
        _ => None,
    };
    Ok(Box::new(MaskTool { shape: T::default(), held: None, combine: "add" }))
}

impl<T: ShapeTool> MaskTool<T> {
    /// Picks the shape whose pin is pressed.
    fn show_pins(surface: &Surface, editor: &mut Editor) {
        let shapes = mask_owner(editor).map_or(&[][..], |(_, step)| step.mask());
        let others = shapes
            .iter()
            .enumerate()
            .filter(|(index, shape)| shape.is(T::KIND) && Some(*index) != editor.picked_shape);
        let pins = others.filter_map(|(index, shape)| {
            Some((index, surface.handle(T::LABEL, index + 1, T::pin(shape, surface)?, Grip::Faint)?))
        });
        if let Some((index, _)) = Vec::from_iter(pins)
            .into_iter()
            .find(|(_, pin)| pin.response.clicked() || pin.response.drag_started())
        {
            editor.picked_shape = Some(index);
        }
    }
}

impl<T: ShapeTool> CanvasTool for MaskTool<T> {
    fn show_on_canvas(
        &mut self,
        ui: &Ui,
        response: &Response,
        editor: &mut Editor,
        transform: &CanvasTransform,
    ) -> ToolStatus {
        let step = mask_owner(editor).map_or("a new Exposure", |(_, step)| step.filter.label);
        bar::show(ui, transform.canvas, &format!("{} on {step}", T::LABEL), |ui| {
            bar::choice(ui, &mut self.combine, &COMBINATIONS);
            T::show_options(ui, &mut editor.options);
            labelled_switch(ui, "Show mask", &mut editor.overlays.mask);
        });
        let Some(surface) = Surface::new(ui, response, editor, transform) else { return ToolStatus::InUse };
        let combine = if ui.input(|input| input.modifiers.alt) { "subtract" } else { self.combine };
        let mut mask = MaskInHand { editor, kind: T::KIND, combine };
        if let Some(press) = surface.press(&mut self.held) {
            self.shape.on_press(&surface, &press, &mut mask);
        }
        Self::show_pins(&surface, mask.editor);
        self.shape.show(&surface, &mut mask);
        if surface.wants_removal()
            && let (Some(card), Some((group, _))) = (editor.chosen, picked_shapes(editor))
        {
            remove_shapes(editor, card, group);
        }
        ToolStatus::InUse
    }

    fn hint(&self) -> &'static str {
        T::HINT
    }

    fn tip<'a>(&self, options: &'a mut ToolOptions) -> Option<&'a mut Tip> {
        T::tip(options)
    }

    fn takes_drags(&self) -> bool {
        true
    }
}
