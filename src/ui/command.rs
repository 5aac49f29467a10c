//! Everything that a menu, a button or a key can ask for, with its name and its keys.

use egui::{Key, KeyboardShortcut, Modifiers};

use super::canvas::tools::tool::ToolKind;
use super::canvas::tools::toolbox::picture_tools;
use super::editor::local::dust_step;
use super::editor::state::Editor;
use crate::filters::profile::is_for_a_press;
use crate::filters::{self, Filter};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Command {
    Open,
    OpenSample,
    Previous,
    Next,
    Export,
    Batch,
    ExportAll,
    /// Exports the open picture by way of the batch dialog, which can make several outputs.
    ExportSeveral,
    Stars(u8),
    Reject,
    SelectAll,
    ShowFilmstrip,
    LoadRecipe,
    SaveRecipe,
    SavePreset,
    ChooseScratch,
    ClosePicture,
    Quit,
    Undo,
    Redo,
    AddStep,
    Invert,
    /// Takes up a canvas tool, or puts it down.
    Tool(&'static ToolKind),
    CopySteps,
    PasteSteps,
    RemoveSteps,
    Fit,
    ActualSize,
    ZoomIn,
    ZoomOut,
    Compare,
    ShowMask,
    ShowDust,
    ShowClipping,
    ShowGamut,
    PreviousPage,
    NextPage,
    NextScreenful,
    PreviousScreenful,
    SmallerBrush,
    LargerBrush,
    ShowEngine,
    ShowShortcuts,
    ShowAbout,
}

const fn plain(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::NONE, key)
}

const fn ctrl(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND, key)
}

const fn ctrl_shift(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), key)
}

const KEYS: &[(Command, KeyboardShortcut)] = &[
    (Command::Open, ctrl(Key::O)),
    (Command::Previous, plain(Key::ArrowLeft)),
    (Command::Next, plain(Key::ArrowRight)),
    (Command::Export, ctrl(Key::E)),
    (Command::Batch, ctrl(Key::B)),
    (Command::ExportAll, ctrl_shift(Key::E)),
    (Command::SaveRecipe, ctrl(Key::S)),
    (Command::ClosePicture, ctrl(Key::W)),
    (Command::Quit, ctrl(Key::Q)),
    (Command::Undo, ctrl(Key::Z)),
    (Command::Redo, ctrl_shift(Key::Z)),
    (Command::Redo, ctrl(Key::Y)),
    (Command::AddStep, ctrl(Key::K)),
    (Command::Invert, ctrl(Key::I)),
    (Command::CopySteps, ctrl(Key::C)),
    (Command::PasteSteps, ctrl(Key::V)),
    (Command::SelectAll, ctrl(Key::A)),
    (Command::Stars(0), plain(Key::Num0)),
    (Command::Stars(1), plain(Key::Num1)),
    (Command::Stars(2), plain(Key::Num2)),
    (Command::Stars(3), plain(Key::Num3)),
    (Command::Stars(4), plain(Key::Num4)),
    (Command::Stars(5), plain(Key::Num5)),
    (Command::Reject, plain(Key::X)),
    (Command::ShowFilmstrip, plain(Key::F)),
    (Command::Fit, ctrl(Key::Num0)),
    (Command::ActualSize, ctrl(Key::Num1)),
    (Command::ZoomIn, plain(Key::Plus)),
    (Command::ZoomIn, plain(Key::Equals)),
    (Command::ZoomIn, ctrl(Key::Plus)),
    (Command::ZoomIn, ctrl(Key::Equals)),
    (Command::ZoomOut, plain(Key::Minus)),
    (Command::ZoomOut, ctrl(Key::Minus)),
    (Command::Compare, plain(Key::Backslash)),
    (Command::ShowMask, plain(Key::O)),
    (Command::ShowDust, plain(Key::D)),
    (Command::ShowClipping, plain(Key::J)),
    (Command::ShowGamut, plain(Key::W)),
    (Command::PreviousPage, plain(Key::Comma)),
    (Command::NextPage, plain(Key::Period)),
    (Command::NextScreenful, plain(Key::PageDown)),
    (Command::PreviousScreenful, plain(Key::PageUp)),
    (Command::SmallerBrush, plain(Key::OpenBracket)),
    (Command::LargerBrush, plain(Key::CloseBracket)),
    (Command::ShowShortcuts, plain(Key::F1)),
];

/// Every command that has keys, the tools' among them. Menus show a command's first entry.
pub(crate) fn keymap() -> Vec<(Command, KeyboardShortcut)> {
    let mut keys = KEYS.to_vec();
    let tools = picture_tools().filter_map(|kind| Some((Command::Tool(kind), plain(kind.key?))));
    // The list of shortcuts follows the Edit menu.
    let place = keys.iter().take_while(|(command, _)| *command != Command::CopySteps).count();
    keys.splice(place..place, tools);
    keys
}

/// What decides which commands can be given now.
#[derive(Clone, Copy)]
pub(crate) struct Availability {
    has_picture: bool,
    has_steps: bool,
    has_dust_step: bool,
    has_press: bool,
    /// Counted from 1. Both are 0 without a picture.
    page: usize,
    pages: usize,
    can_undo: bool,
    can_redo: bool,
    is_painting_sample: bool,
}

impl Availability {
    pub fn new(editor: Option<&Editor>, is_painting_sample: bool) -> Self {
        Self {
            has_picture: editor.is_some(),
            has_steps: editor.is_some_and(|editor| !editor.cards().is_empty()),
            has_dust_step: editor.and_then(dust_step).is_some(),
            has_press: editor.is_some_and(|editor| editor.steps().any(is_for_a_press)),
            page: editor.map_or(0, Editor::page),
            pages: editor.map_or(0, |editor| editor.document.picture.pages),
            can_undo: editor.is_some_and(Editor::can_undo),
            can_redo: editor.is_some_and(Editor::can_redo),
            is_painting_sample,
        }
    }

    pub fn allows(self, command: Command) -> bool {
        use Command::*;
        match command {
            Open | Batch | ChooseScratch | Quit | ShowEngine | ShowShortcuts | ShowAbout => true,
            OpenSample => !self.is_painting_sample,
            ShowDust => self.has_dust_step,
            ShowGamut => self.has_press,
            PreviousPage => self.page > 1,
            NextPage => self.page < self.pages,
            Undo => self.can_undo,
            Redo => self.can_redo,
            SaveRecipe | SavePreset | CopySteps | RemoveSteps => self.has_steps,
            _ => self.has_picture,
        }
    }
}

impl Command {
    /// The command that adds a step of this filter, if it has one of its own.
    pub fn adding(filter: &Filter) -> Option<Self> {
        std::ptr::eq(filter, &filters::invert::FILTER).then_some(Self::Invert)
    }

    /// Whether it leaves the tool in hand. Undo does, unless the tool's whole use is one edit.
    pub fn keeps_tool(self, is_one_edit: bool) -> bool {
        use Command::*;
        match self {
            Undo | Redo => !is_one_edit,
            Fit | ActualSize | ZoomIn | ZoomOut | NextScreenful | PreviousScreenful | SmallerBrush
            | LargerBrush | Stars(_) | Reject | ShowFilmstrip => true,
            _ => matches!(self, ShowMask | ShowDust | ShowClipping | ShowGamut | ShowEngine | ShowShortcuts),
        }
    }

    pub const fn label(self) -> &'static str {
        match self {
            Self::Open => "Open…",
            Self::OpenSample => "Try a sample",
            Self::Previous => "Previous picture",
            Self::Next => "Next picture",
            Self::Export => "Export…",
            Self::Batch => "Batch…",
            Self::ExportAll => "Export all…",
            Self::ExportSeveral => "Several outputs…",
            Self::Stars(count) => {
                ["No stars", "1 star", "2 stars", "3 stars", "4 stars", "5 stars"][count as usize]
            }
            Self::Reject => "Reject",
            Self::SelectAll => "Select all pictures",
            Self::ShowFilmstrip => "Filmstrip",
            Self::LoadRecipe => "Load recipe…",
            Self::SaveRecipe => "Save recipe…",
            Self::SavePreset => "Save as preset…",
            Self::ChooseScratch => "Scratch folder…",
            Self::ClosePicture => "Close picture",
            Self::Quit => "Quit",
            Self::Undo => "Undo",
            Self::Redo => "Redo",
            Self::AddStep => "Add step…",
            Self::Invert => "Invert",
            Self::Tool(kind) => kind.title,
            Self::CopySteps => "Copy steps",
            Self::PasteSteps => "Paste steps",
            Self::RemoveSteps => "Remove all steps",
            Self::Fit => "Fit",
            Self::ActualSize => "100%",
            Self::ZoomIn => "Zoom in",
            Self::ZoomOut => "Zoom out",
            Self::Compare => "Before and after",
            Self::ShowMask => "Show mask",
            Self::ShowDust => "Show dust",
            Self::ShowClipping => "Show clipping",
            Self::ShowGamut => "Gamut warning",
            Self::PreviousPage => "Previous page",
            Self::NextPage => "Next page",
            Self::NextScreenful => "Next part at 100%",
            Self::PreviousScreenful => "Previous part at 100%",
            Self::SmallerBrush => "Smaller brush",
            Self::LargerBrush => "Larger brush",
            Self::ShowEngine => "Engine",
            Self::ShowShortcuts => "Keyboard shortcuts",
            Self::ShowAbout => "About Tilewright",
        }
    }

    /// The command of a key press. Shift counts only where it makes a difference, as some
    /// keyboards need it for `+` and the digits.
    pub fn of_key(key: Key, modifiers: Modifiers) -> Option<Self> {
        let matching = keymap().into_iter().filter(|(_, shortcut)| {
            shortcut.logical_key == key && modifiers.matches_logically(shortcut.modifiers)
        });
        matching.max_by_key(|(_, shortcut)| shortcut.modifiers.shift).map(|(command, _)| command)
    }

    /// Its keys as this system writes them, or nothing.
    pub fn keys(self, ctx: &egui::Context) -> String {
        let Some((_, shortcut)) = keymap().into_iter().find(|(command, _)| *command == self) else {
            return String::new();
        };
        let key = match shortcut.logical_key {
            Key::ArrowLeft => "←",
            Key::ArrowRight => "→",
            Key::PageDown => "Page Down",
            Key::PageUp => "Page Up",
            key => key.symbol_or_name(),
        };
        match ctx.format_modifiers(shortcut.modifiers) {
            held if held.ends_with(|last: char| last.is_ascii_alphabetic()) => format!("{held}+{key}"),
            held => format!("{held}{key}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shortcut_reaches_its_own_command() {
        for (command, shortcut) in keymap() {
            assert_eq!(Command::of_key(shortcut.logical_key, shortcut.modifiers), Some(command));
        }
        assert_eq!(Command::of_key(Key::Plus, Modifiers::SHIFT), Some(Command::ZoomIn));
        assert_eq!(Command::of_key(Key::Z, Modifiers::NONE), None);
    }
}
