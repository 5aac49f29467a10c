//! Turns key presses into requests, unless a dialog, a menu or a field has a use for them.

use egui::{Context, Event, Key, Modifiers, Popup};

use crate::ui::command::Command;
use crate::ui::request::AppRequest;

/// What has the keyboard as a frame begins.
#[derive(Clone, Copy)]
pub(crate) struct Keyboard {
    /// Some control has it, and so takes Enter and the arrows.
    has_focus: bool,
    /// That control is a text field.
    is_typing: bool,
}

impl Keyboard {
    /// `None` while a dialog or a menu has all the keys.
    pub fn of(ctx: &Context) -> Option<Self> {
        if ctx.memory(|memory| memory.top_modal_layer().is_some()) || Popup::is_any_open(ctx) {
            return None;
        }
        Some(Self {
            has_focus: ctx.memory(|memory| memory.focused().is_some()),
            is_typing: ctx.text_edit_focused(),
        })
    }

    /// What an event asks for. The key of a command is used up, so that no control sees it.
    pub fn request_for(self, ctx: &Context, event: Event) -> Option<AppRequest> {
        match event {
            Event::Copy if !self.is_typing => Some(AppRequest::Command(Command::CopySteps)),
            Event::Paste(text) if !self.is_typing => Some(AppRequest::Paste(text)),
            Event::Key { key: Key::Escape, pressed: true, .. } if !self.is_typing => {
                Some(AppRequest::BackOut)
            }
            Event::Key { key: Key::Enter, pressed: true, .. } if !self.has_focus => {
                Some(AppRequest::PutToolDown)
            }
            Event::Key { key: Key::Tab, pressed: true, modifiers: Modifiers::NONE, .. }
                if !self.has_focus =>
            {
                Some(AppRequest::TabIntoChosen)
            }
            Event::Key { key, pressed: true, modifiers, .. } => {
                let command = Command::of_key(key, modifiers)?;
                if self.control_takes(command, modifiers) {
                    return None;
                }
                ctx.input_mut(|input| input.consume_key(modifiers, key));
                Some(AppRequest::Command(command))
            }
            _ => None,
        }
    }

    fn control_takes(self, command: Command, modifiers: Modifiers) -> bool {
        match command {
            Command::Previous | Command::Next => self.has_focus,
            Command::Undo | Command::Redo | Command::CopySteps | Command::PasteSteps | Command::SelectAll => {
                self.is_typing
            }
            _ => self.is_typing && !modifiers.command,
        }
    }
}
