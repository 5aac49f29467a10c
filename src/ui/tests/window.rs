//! The real app in a test harness, with folders of its own and a record of its textures.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{
    ColorImage, Event, ImageData, Key, Modifiers, PointerButton, Pos2, Rect, Shape, TextureId,
    ViewportCommand, ViewportEvent, ViewportId,
};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use parking_lot::Mutex;

use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::codec::{Metadata, WriteOptions};
use crate::raster::Pixels;
use crate::storage::folders::Folders;
use crate::testing::files;
use crate::ui::app::state::App;
use crate::ui::canvas::live_preview::preview_request;
use crate::ui::editor::state::Editor;

pub(in crate::ui) const RED: [u8; 3] = [200, 30, 60];
pub(in crate::ui) const CYAN: [u8; 3] = [55, 225, 195];
pub(in crate::ui) const BLUE: [u8; 3] = [20, 60, 220];
/// A recipe that would take minutes.
pub(in crate::ui) const SLOW: &str =
    "version = 1\nstep = [{filter = 'resize', scale = 60}, {filter = 'denoise', sigma = 10}]";

#[derive(Clone, Default)]
struct Textures(Arc<Mutex<HashMap<TextureId, Arc<ColorImage>>>>);

impl egui::Plugin for Textures {
    fn debug_name(&self) -> &'static str {
        "textures"
    }

    fn output_hook(&mut self, _: &egui::Context, output: &mut egui::FullOutput) {
        for (id, deltas) in &output.textures_delta.set {
            let ImageData::Color(image) = &deltas[0].image;
            self.0.lock().insert(*id, image.clone());
        }
    }
}

#[derive(Debug)]
struct File(PathBuf);

impl egui::DroppedFile for File {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        panic!("a dropped file must never be read whole")
    }
}

pub(in crate::ui) struct Window {
    pub harness: Harness<'static, App>,
    /// Cancelling this is what a signal does.
    pub interrupt: Arc<Control>,
    textures: Textures,
    root: Arc<tempfile::TempDir>,
}

impl Window {
    pub fn empty() -> Self {
        Self::start(Arc::new(tempfile::tempdir().unwrap()))
    }

    /// A window with a red `a.png` open.
    pub fn with_picture() -> Self {
        let mut window = Self::empty();
        window.write_plain("a.png", RED);
        window.drop(&["a.png"]);
        window.shows(RED);
        window
    }

    fn start(root: Arc<tempfile::TempDir>) -> Self {
        let folders = Folders::within(&root.path().join(".user"));
        let interrupt = Control::new();
        let textures = Textures::default();
        let builder = Harness::builder().with_size([1280.0, 900.0]).with_step_dt(0.02);
        let harness = builder.build_eframe(|context| {
            context.egui_ctx.add_plugin(textures.clone());
            App::new(&context.egui_ctx, folders, None, interrupt.clone()).unwrap()
        });
        Self { harness, interrupt, textures, root }
    }

    /// Closes the window and opens another on the same folders.
    pub fn restart(self) -> Self {
        drop(self.harness);
        Self::start(self.root)
    }

    /// Opens a second window on the same folders.
    pub fn another(&self) -> Self {
        Self::start(self.root.clone())
    }

    /// Presses the window's close button, and runs one frame.
    pub fn ask_to_close(&mut self) {
        let viewport = self.harness.input_mut().viewports.entry(ViewportId::ROOT).or_default();
        viewport.events.push(ViewportEvent::Close);
        self.harness.step();
    }

    /// Whether the last frame sent this to the window system.
    pub fn has_sent(&self, command: &ViewportCommand) -> bool {
        self.harness.output().viewport_output[&ViewportId::ROOT].commands.contains(command)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub fn write(&self, name: &str, pixels: Pixels) {
        files::write(&self.path(name), pixels, &Metadata::default(), &WriteOptions::default());
    }

    pub fn write_plain(&self, name: &str, colour: [u8; 3]) {
        self.write(name, files::painted(Size::new(600, 400), |_, _| colour));
    }

    pub fn app(&self) -> &App {
        self.harness.state()
    }

    pub fn app_mut(&mut self) -> &mut App {
        self.harness.state_mut()
    }

    pub fn editor(&self) -> &Editor {
        self.app().pictures.editor().expect("a picture is open")
    }

    /// The steps as they would be typed, with spaces between.
    pub fn steps(&self) -> String {
        self.editor().steps().map(|step| format!("{step:?}")).collect::<Vec<_>>().join(" ")
    }

    pub fn until(&mut self, what: &str, is_done: impl Fn(&Self) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(60);
        loop {
            self.harness.step();
            if is_done(self) {
                return self.settle();
            }
            assert!(Instant::now() < deadline, "never saw {what}; messages: {:?}", self.app().notices.all());
            std::thread::sleep(Duration::from_millis(3));
        }
    }

    /// Lets popups find their size, and animations end.
    pub fn settle(&mut self) {
        self.harness.run_steps(12);
    }

    pub fn has(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    pub fn says(&mut self, text: &str) {
        self.until(text, |window| window.has(text));
    }

    pub fn shows(&mut self, colour: [u8; 3]) {
        self.until(&format!("{colour:?}"), |window| {
            window.is_drawn() && window.colour_at(window.canvas().center()) == Some(colour)
        });
    }

    /// Whether the canvas has caught up with all that was asked of it.
    pub fn is_drawn(&self) -> bool {
        let Some(picture) = &self.app().pictures.current else { return false };
        let wanted = preview_request(&self.app().ctx, &picture.editor, &picture.tools, &self.app().devices);
        picture.editor.frame.as_ref().is_some_and(|frame| frame.is_final() && *frame.request == wanted)
    }

    pub fn canvas(&self) -> Rect {
        self.rect_of("Picture")
    }

    /// Where a point of the picture is on the screen.
    pub fn on_screen(&self, point: [f64; 2]) -> Pos2 {
        let [x, y] = self.editor().viewport.place(self.editor().shown_size()).to_screen(point);
        self.canvas().min + egui::vec2(x as f32, y as f32)
    }

    /// The topmost tile's texel at a position, from the shapes that the last frame drew.
    pub fn colour_at(&self, position: Pos2) -> Option<[u8; 3]> {
        self.harness.output().shapes.iter().rev().find_map(|clipped| {
            let Shape::Mesh(mesh) = &clipped.shape else { return None };
            let [first, .., last] = mesh.vertices[..] else { return None };
            let rect = Rect { min: first.pos, max: last.pos };
            if mesh.texture_id == TextureId::default()
                || !rect.intersect(clipped.clip_rect).contains(position)
            {
                return None;
            }
            let image = self.textures.0.lock().get(&mesh.texture_id)?.clone();
            let uv = first.uv + (last.uv - first.uv) * (position - rect.min) / rect.size();
            let [x, y] = [0, 1].map(|axis| {
                ((uv[axis] * image.resolution()[axis] as f32) as usize).min(image.resolution()[axis] - 1)
            });
            image[(x, y)].to_array().first_chunk().copied()
        })
    }

    pub fn rect_of(&self, name: &str) -> Rect {
        self.harness.get_all_by_label(name).last().unwrap().rect()
    }

    pub fn scroll_to(&mut self, name: &str) {
        self.harness.get_all_by_label(name).last().unwrap().scroll_to_me();
        self.harness.run_steps(40);
    }

    /// Of several controls with one name, the last is the one in front.
    pub fn click(&mut self, name: &str) {
        self.click_at(self.rect_of(name).center());
    }

    pub fn click_at(&mut self, position: Pos2) {
        self.drag(&[position]);
    }

    pub fn double_click_at(&mut self, position: Pos2) {
        self.harness.run_steps(50);
        self.press_along(&[position]);
        self.drag(&[position]);
    }

    pub fn drag(&mut self, path: &[Pos2]) {
        self.press_along(path);
        self.settle();
        // Longer than a double-click takes.
        self.settle();
    }

    /// The same through points of the picture.
    pub fn draw(&mut self, points: &[[f64; 2]]) {
        self.drag(&Vec::from_iter(points.iter().map(|&point| self.on_screen(point))));
    }

    /// Waits until the picture has this colour at a point.
    pub fn shows_at(&mut self, point: [f64; 2], colour: [u8; 3]) {
        self.until(&format!("{colour:?} at {point:?}"), |window| {
            window.is_drawn() && window.colour_at(window.on_screen(point)) == Some(colour)
        });
    }

    fn press_along(&mut self, path: &[Pos2]) {
        let button = |pos, pressed| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        self.harness.hover_at(path[0]);
        self.harness.event(button(path[0], true));
        for position in &path[1..] {
            self.harness.hover_at(*position);
        }
        self.harness.event(button(path[path.len() - 1], false));
        self.harness.step();
    }

    pub fn key(&mut self, key: Key) {
        self.chord(Modifiers::NONE, key);
    }

    pub fn ctrl(&mut self, key: Key) {
        self.chord(Modifiers::COMMAND, key);
    }

    pub fn chord(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    pub fn type_text(&mut self, text: &str) {
        self.harness.event(Event::Text(text.into()));
        self.settle();
    }

    /// Replaces what is in a field.
    pub fn fill(&mut self, name: &str, text: &str) {
        self.click(name);
        self.ctrl(Key::A);
        self.type_text(text);
    }

    pub fn add_step(&mut self, name: &str) {
        self.ctrl(Key::K);
        self.type_text(name);
        self.key(Key::Enter);
    }

    pub fn drop(&mut self, names: &[&str]) {
        let files = names.iter().map(|name| Arc::new(File(self.path(name))) as _).collect();
        self.harness.input_mut().dropped_files = files;
        self.until("the drop to be taken in", |window| !window.app().opener.is_busy());
    }

    pub fn hover(&mut self, names: &[&str]) {
        let file = |name: &&str| egui::HoveredFile { path: Some(self.path(name)), mime: String::new() };
        self.harness.input_mut().hovered_files = names.iter().map(file).collect();
    }
}
