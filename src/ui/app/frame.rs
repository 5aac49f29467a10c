//! One frame of the window: input, layout and title.

use std::path::PathBuf;

use egui::{CentralPanel, Context, Event, Frame, Key, Panel, Popup, ThemePreference, Ui, ViewportCommand};

use super::state::Session;
use crate::base::error::Result;
use crate::ui::batch::dialog::BatchDialog;
use crate::ui::canvas::view;
use crate::ui::command::Command;
use crate::ui::kit::file_name;
use crate::ui::kit::theme::{self, palette};
use crate::ui::messages::toasts;
use crate::ui::open::{drop_hint, welcome};
use crate::ui::shell::{help, status_bar, top_bar};
use crate::ui::steps::panel;
use crate::ui::storage::folders::Folders;
use crate::ui::storage::settings::ThemeChoice;

pub(crate) const NAME: &str = "Tilewright";
const BAR_HEIGHT: f32 = 44.0;
const STATUS_HEIGHT: f32 = 34.0;
const ENGINE_HEIGHT: f32 = 204.0;
const SIDE_WIDTH: f32 = 320.0;

pub(crate) struct App {
    pub session: Session,
    canvas: view::Canvas,
    batch: BatchDialog,
    title: String,
}

impl App {
    /// `display` is the name of the OpenGL renderer.
    pub fn new(
        ctx: &Context,
        folders: Folders,
        display: Option<String>,
        paths: Vec<PathBuf>,
    ) -> Result<Self> {
        theme::install(ctx);
        ctx.options_mut(|options| {
            // These keys zoom the picture, and quitting may have to ask first.
            options.zoom_with_keyboard = false;
            options.quit_shortcuts.clear();
        });
        let batch = BatchDialog::new(ctx);
        let mut session = Session::new(ctx, folders, display)?;
        session.open_paths(paths);
        let app = Self { session, canvas: view::Canvas::default(), batch, title: NAME.into() };
        app.apply_theme(ctx);
        Ok(app)
    }

    fn apply_theme(&self, ctx: &Context) {
        ctx.set_theme(match self.session.settings.theme {
            ThemeChoice::Dark => ThemePreference::Dark,
            ThemeChoice::Light => ThemePreference::Light,
            ThemeChoice::System => ThemePreference::System,
        });
    }

    fn read_files(&mut self, ctx: &Context) {
        let (hovered, dropped) = ctx.input_mut(|input| {
            let hovered = input.raw.hovered_files.iter().filter_map(|file| file.path.clone()).collect();
            (hovered, input.raw.dropped_files.drain(..).map(|file| file.path().to_owned()).collect())
        });
        self.session.hover(hovered);
        self.session.open_paths(dropped);
    }

    /// Runs the commands of this frame's keys, unless a dialog, menu or field has a use for them.
    fn read_keys(&mut self, ctx: &Context, had_focus: bool) {
        if ctx.memory(|memory| memory.top_modal_layer().is_some()) || Popup::is_any_open(ctx) {
            return;
        }
        let is_typing = ctx.text_edit_focused();
        for event in ctx.input(|input| input.events.clone()) {
            if self.session.modal.is_some() || self.session.chooser.is_some() {
                return;
            }
            match event {
                Event::Copy if !is_typing => self.session.run(Command::CopySteps),
                Event::Paste(text) if !is_typing && self.session.editor.is_some() => self.session.paste(text),
                Event::Key { key: Key::Escape, pressed: true, .. } if !is_typing => self.session.escape(),
                Event::Key { key: Key::Enter, pressed: true, .. } if !had_focus => {
                    self.session.editor.iter_mut().for_each(|editor| editor.put_tool_away());
                }
                Event::Key { key, pressed: true, modifiers, .. } => {
                    let is_taken = |command: &Command| match command {
                        Command::Previous | Command::Next => had_focus,
                        Command::Undo | Command::Redo | Command::CopySteps | Command::PasteSteps => is_typing,
                        _ => is_typing && !modifiers.command,
                    };
                    if let Some(command) =
                        Command::of_key(key, modifiers).filter(|command| !is_taken(command))
                    {
                        ctx.input_mut(|input| input.consume_key(modifiers, key));
                        self.session.run(command);
                    }
                }
                _ => {}
            }
        }
    }

    fn update_title(&mut self, ctx: &Context) {
        let picture = self.session.editor.as_ref().map(|editor| file_name(editor.path()));
        let title = picture.map_or_else(|| NAME.into(), |name| format!("{name} — {NAME}"));
        if title != self.title {
            self.title.clone_from(&title);
            ctx.send_viewport_cmd(ViewportCommand::Title(title));
        }
    }
}

impl eframe::App for App {
    fn logic(&mut self, ctx: &Context, _: &mut eframe::Frame) {
        self.think(ctx);
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.draw(ui);
    }
}

impl App {
    /// The part of a frame that also runs while the window is hidden.
    pub fn think(&mut self, ctx: &Context) {
        self.session.poll();
        self.batch.poll(&mut self.session);
        self.session.guard_closing();
        self.update_title(ctx);
    }

    pub fn draw(&mut self, ui: &mut Ui) {
        self.session.refresh_picture();
        self.read_files(ui);
        self.read_keys(ui, ui.memory(|memory| memory.focused().is_some()));

        let (session, palette) = (&mut self.session, palette(ui));
        let fixed = |panel: Panel, size| {
            panel.exact_size(size).resizable(false).frame(Frame::new().fill(palette.panel))
        };
        fixed(Panel::top("bar"), BAR_HEIGHT).show(ui, |ui| top_bar::show(ui, session));
        fixed(Panel::bottom("status"), STATUS_HEIGHT)
            .show(ui, |ui| status_bar::show(ui, session, &self.canvas));
        if session.shows_engine {
            fixed(Panel::bottom("engine"), ENGINE_HEIGHT)
                .show(ui, |ui| crate::ui::diagnostics::panel::show(ui, session));
        }
        if session.editor.is_some() {
            fixed(Panel::right("steps"), SIDE_WIDTH).show(ui, |ui| panel::show(ui, session));
        }
        let middle = ui.available_rect_before_wrap();
        let fill = if session.editor.is_some() { palette.surround } else { palette.backdrop };
        CentralPanel::no_frame().frame(Frame::new().fill(fill)).show(ui, |ui| match session.editor {
            Some(_) => self.canvas.show(ui, session),
            None => welcome::show(ui, session),
        });
        self.batch.show(ui, session, middle);
        help::show(ui, session);
        toasts::show(ui, session, middle);
        drop_hint::show(ui, session, middle);

        session.settle(ui.input(|input| input.pointer.any_down()));
        self.apply_theme(ui);
    }
}
