//! One frame of the window: its input, its layout, and what is saved and asked for afterwards.

use egui::{CentralPanel, Context, Frame, Panel, Rect, Ui};

use super::state::App;
use crate::base::text::grouped;
use crate::system::MonitorId;
use crate::ui::canvas::live_preview::preview_request;
use crate::ui::canvas::view;
use crate::ui::diagnostics::tile_overlay;
use crate::ui::kit::theme::palette;
use crate::ui::messages::toasts::{self, Corner};
use crate::ui::open::welcome;
use crate::ui::shell::keys::Keyboard;
use crate::ui::shell::rail;
use crate::ui::shell::status_bar::StatusBar;
use crate::ui::shell::top_bar::TopBar;
use crate::ui::shoot;
use crate::ui::steps::panel::StepsPanel;

const BAR_HEIGHT: f32 = 44.0;
const STATUS_HEIGHT: f32 = 34.0;
const ENGINE_HEIGHT: f32 = 204.0;
const RAIL_WIDTH: f32 = 48.0;
const SIDE_WIDTH: f32 = 320.0;

impl eframe::App for App {
    fn logic(&mut self, _: &Context, frame: &mut eframe::Frame) {
        let id = frame.winit_window().and_then(|window| MonitorId::of(window));
        self.monitor.poll(&self.ctx, self.settings.current.monitor.as_deref(), id, &mut self.notices);
        self.poll();
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.draw(ui);
    }

    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        self.devices.stop_sharing();
    }
}

impl App {
    pub fn draw(&mut self, ui: &mut Ui) {
        self.preview.deliver(ui, self.pictures.current.as_mut().map(|picture| &mut picture.editor));
        self.read_files(ui);
        self.read_keys(ui);

        self.show_bars(ui);
        self.show_sides(ui);
        // What a menu or a card has asked for shows on the canvas in the same frame.
        self.dispatch_queued();
        let middle = ui.available_rect_before_wrap();
        self.show_middle(ui);
        self.show_dialogs(ui, middle);
        self.dispatch_queued();

        self.finish_frame(ui.input(|input| input.pointer.any_down()));
    }

    fn read_files(&mut self, ctx: &Context) {
        let hovered =
            ctx.input(|input| input.raw.hovered_files.iter().filter_map(|file| file.path.clone()).collect());
        self.drop_overlay.hover(ctx, hovered);
        let dropped = ctx.input_mut(|input| std::mem::take(&mut input.raw.dropped_files));
        self.opener.open_paths(dropped.iter().map(|file| file.path().to_owned()).collect());
    }

    fn read_keys(&mut self, ctx: &Context) {
        let Some(keyboard) = Keyboard::of(ctx) else { return };
        for event in ctx.input(|input| input.events.clone()) {
            // One key may open a dialog, which then gets the rest.
            if self.has_dialog() {
                return;
            }
            if let Some(request) = keyboard.request_for(ctx, event) {
                self.dispatch(request);
            }
        }
    }

    fn show_bars(&mut self, ui: &mut Ui) {
        let available = self.availability();
        let editor = self.pictures.editor();
        let mut top_bar = TopBar {
            editor,
            place: self
                .strip
                .place()
                .filter(|_| self.strip.has_several())
                .map(|place| format!("{} of {}", grouped(place + 1), grouped(self.strip.shown_count()))),
            settings: &mut self.settings.current,
            monitor: self.monitor.description.as_deref(),
            available,
            requests: &mut self.requests,
        };
        fixed_panel(ui, Panel::top("bar"), BAR_HEIGHT, |ui| top_bar.show(ui));

        let mut status_bar = StatusBar {
            editor,
            probe: &self.probe,
            hint: self.pictures.current.as_ref().map_or("", |picture| picture.tools.hint()),
            sample_progress: self.opener.sample_progress(),
            exports: &mut self.exports,
            devices: &self.devices,
            is_engine_open: self.engine.is_open(),
            requests: &mut self.requests,
        };
        fixed_panel(ui, Panel::bottom("status"), STATUS_HEIGHT, |ui| status_bar.show(ui));

        if self.engine.is_open() {
            let device_setting = &mut self.settings.current.device;
            fixed_panel(ui, Panel::bottom("engine"), ENGINE_HEIGHT, |ui| {
                self.engine.show(ui, &self.devices, device_setting, editor, self.exports.last());
            });
        }
    }

    fn show_sides(&mut self, ui: &mut Ui) {
        let available = self.availability();
        let Some(picture) = &mut self.pictures.current else { return };
        fixed_panel(ui, Panel::left("rail"), RAIL_WIDTH, |ui| {
            rail::show(ui, &picture.tools, &mut self.requests)
        });
        let mut panel = StepsPanel {
            editor: &mut picture.editor,
            tools: &mut picture.tools,
            add_menu: &mut picture.add_menu,
            presets: &self.presets,
            available,
            requests: &mut self.requests,
        };
        fixed_panel(ui, Panel::right("steps"), SIDE_WIDTH, |ui| panel.show(ui));
        if self.strip.has_several() && !self.settings.current.hides_filmstrip {
            fixed_panel(ui, Panel::bottom("filmstrip"), shoot::view::HEIGHT, |ui| {
                shoot::view::show(ui, &mut self.strip, picture.editor.rating, &mut self.requests);
            });
        } else {
            self.strip.thumbnails.want(&[]);
        }
    }

    fn show_middle(&mut self, ui: &mut Ui) {
        let fill = if self.pictures.current.is_some() { palette(ui).surround } else { palette(ui).backdrop };
        CentralPanel::no_frame().frame(Frame::new().fill(fill)).show(ui, |ui| {
            let Some(picture) = &mut self.pictures.current else {
                return welcome::show(ui, &self.settings.current.recent, &self.opener, &mut self.requests);
            };
            view::show(ui, &mut picture.editor, &mut picture.tools, &mut self.probe, |ui, transform| {
                if let Some(plan) = self.engine.plan_to_overlay() {
                    tile_overlay::show(ui, plan, transform);
                }
            });
        });
    }

    /// `middle` is the part of the window that the panels leave free.
    fn show_dialogs(&mut self, ctx: &Context, middle: Rect) {
        let (exports, scratch) = (&mut self.export_presets, self.settings.scratch().to_owned());
        let remembered = &mut self.settings.current.export;
        self.batch.show(ctx, self.presets.files(), (exports, remembered), middle, &mut self.requests);
        if let Some(picture) = &mut self.pictures.current
            && let Some(job) = picture.export.show(
                ctx,
                &picture.editor,
                (exports, remembered),
                &scratch,
                self.exports.is_busy(),
                &mut self.requests,
            )
            && let Some(job) = self.notices.check("export", job)
        {
            self.exports.add(ctx, job);
        }
        self.presets.show_dialog(ctx, self.pictures.editor(), &self.storage);
        self.show_paste_dialog();
        self.help.show(ctx);
        self.shutdown.show(ctx, self.active_jobs(), &self.pictures.autosave, &mut self.requests);
        if let Some((purpose, paths)) = self.prompt.show(ctx) {
            self.use_paths(purpose, paths);
        }
        let corner = match &self.pictures.current {
            Some(picture) if picture.tools.has_tool() => {
                Corner::OfPanel(middle.with_min_x(middle.right()).with_max_x(middle.right() + SIDE_WIDTH))
            }
            _ => Corner::OfCanvas(middle),
        };
        if let Some(folder) = toasts::show(ctx, &mut self.notices, corner) {
            self.file_manager.show_folder(ctx, folder);
        }
        self.drop_overlay.show(ctx, self.pictures.current.is_some(), middle);
    }

    /// Saves what has changed, and asks the preview for what is now in view.
    fn finish_frame(&mut self, is_dragging: bool) {
        if !is_dragging {
            if let Some(picture) = &mut self.pictures.current
                && !picture.tools.is_one_edit()
            {
                picture.editor.end_gesture();
            }
            self.pictures.save_steps(&self.storage);
            if let Some(editor) = self.pictures.editor() {
                self.strip.tell(editor.path(), &editor.recipe());
            }
        }
        self.settings.save_if_changed(&self.storage);
        self.ctx.set_theme(self.settings.current.theme);
        let picture = self.pictures.current.as_ref();
        self.preview.ask_for(
            picture.map(|picture| preview_request(&self.ctx, &picture.editor, &picture.tools, &self.devices)),
        );
    }
}

fn fixed_panel(ui: &mut Ui, panel: Panel, size: f32, contents: impl FnOnce(&mut Ui)) {
    panel.exact_size(size).resizable(false).frame(Frame::new().fill(palette(ui).panel)).show(ui, contents);
}
