//! The export dialog, its queue, and closing while it runs.

use egui::{Key, ViewportCommand};

use super::window::{CYAN, RED, SLOW, Window};
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::testing::files::{grainy, read};

fn export(window: &mut Window) {
    window.ctrl(Key::E);
    window.key(Key::Enter);
}

/// A window with an export under way that would take minutes.
fn exporting() -> Window {
    let mut window = Window::with_picture();
    std::fs::write(window.path("slow.toml"), SLOW).unwrap();
    window.drop(&["slow.toml"]);
    export(&mut window);
    window.says("Exporting a-edited.png");
    window
}

#[test]
fn at_100_percent_the_canvas_is_the_export() {
    let mut window = Window::empty();
    window.write("a.png", grainy(Size::new(1500, 1100)));
    window.drop(&["a.png"]);
    for name in ["auto levels", "sharpen", "blur"] {
        window.add_step(name);
    }
    window.ctrl(Key::Num1);
    export(&mut window);
    window.says("Exported a-edited.png");
    window.until("the preview", Window::is_drawn);

    let exported = read(&window.path("a-edited.png"));
    // The navigator covers a corner.
    let mut visible = window.editor().viewport.visible(exported.shape.size);
    visible.height -= 160;
    let origin = window.on_screen([0.5, 0.5]);
    for (y, row) in visible.rows().zip(exported.rows(visible)).step_by(3) {
        for (x, pixel) in visible.columns().zip(row.as_chunks().0).step_by(3) {
            assert_eq!(
                window.colour_at(origin + egui::vec2(x as f32, y as f32)),
                Some(*pixel),
                "at {x}, {y}"
            );
        }
    }
    window.click("Engine");
    assert!(window.has("Timeline"));
}

#[test]
fn a_file_is_replaced_only_when_asked_and_the_original_never() {
    let mut window = Window::with_picture();
    window.write_plain("a-edited.png", RED);
    window.ctrl(Key::I);
    export(&mut window);
    window.says("already exists");
    window.key(Key::Enter);
    window.says("Exported a-edited-2.png");
    assert_eq!(
        ["a-edited.png", "a-edited-2.png"].map(|name| read(&window.path(name)).bytes[0]),
        [RED[0], CYAN[0]]
    );

    export(&mut window);
    window.says("already exists");
    window.click("Replace");
    window.says("Exported a-edited.png");
    assert_eq!(read(&window.path("a-edited.png")).bytes[..3], CYAN);

    window.ctrl(Key::E);
    window.fill("Save as", "./a.png");
    window.key(Key::Enter);
    window.says("This is the original");
    assert_eq!(read(&window.path("a.png")).bytes[..3], RED);
}

#[test]
fn the_dialog_makes_a_web_jpeg() {
    let mut window = Window::with_picture();
    window.ctrl(Key::E);
    window.click("Format");
    window.click("JPEG");
    window.click("Pixels");
    window.click("Long side value");
    window.type_text("300");
    window.key(Key::Enter);
    assert!(window.has("300 × 200") && !window.app().exports.is_busy());
    window.key(Key::Enter);
    window.says("Exported a-edited.jpg");
    assert_eq!(read(&window.path("a-edited.jpg")).shape.size, Size::new(300, 200));
}

#[test]
fn a_failed_export_names_file_and_cause_and_leaves_the_work() {
    let mut window = Window::with_picture();
    window.ctrl(Key::I);
    window.ctrl(Key::E);
    window.fill("Save as", "b.xyz");
    window.key(Key::Enter);
    assert!(window.has("No format has the extension") && !window.app().exports.is_busy());
    window.fill("Save as", "nowhere/b.png");
    window.says("Its folder does not exist");
    std::fs::create_dir(window.path("gone")).unwrap();
    window.fill("Save as", "gone/b.png");
    window.until("the name to be checked", |window| window.has("In ") && window.has("gone"));
    window.harness.run_steps(200);
    std::fs::remove_dir(window.path("gone")).unwrap();
    window.key(Key::Enter);
    window.says("does not exist");
    window.shows(CYAN);
}

#[test]
fn exports_queue_while_editing_goes_on_and_cancel_leaves_nothing() {
    let mut window = exporting();
    window.ctrl(Key::Z);
    window.ctrl(Key::I);
    window.shows(CYAN);
    window.ctrl(Key::E);
    window.fill("Save as", "second.png");
    window.click("Add to queue");
    window.says("Waiting exports");
    window.click("Cancel the export");
    window.says("Exported second.png");
    assert!(!window.path("a-edited.png").exists());
}

#[test]
fn closing_during_an_export_asks_first() {
    let mut window = exporting();
    window.ask_to_close();
    assert!(window.has_sent(&ViewportCommand::CancelClose));
    window.says("Stop and quit");
    window.click("Stop and quit");
    window.until("the export to stop", |window| !window.app().exports.is_busy());
    assert!(!window.app().shutdown.is_quitting() && !window.path("a-edited.png").exists());
}

#[test]
fn an_original_that_has_changed_since_it_was_opened_is_not_exported() {
    let mut window = Window::with_picture();
    std::fs::write(window.path("a.png"), "overwritten in place").unwrap();
    export(&mut window);
    window.says("Could not export a-edited.png");
    assert!(window.has("a.png: the file has changed") && !window.path("a-edited.png").exists());
    window.shows(RED);
}

#[test]
fn a_signal_closes_the_window_without_asking_and_leaves_no_half_export() {
    let mut window = Window::with_picture();
    std::fs::write(window.path("slow.toml"), SLOW).unwrap();
    window.drop(&["slow.toml"]);
    let out = window.path("out");
    std::fs::create_dir(&out).unwrap();
    window.ctrl(Key::E);
    // DeepZoom's unfinished folder has a name on every system.
    window.fill("Save as", "out/a.dzi");
    window.key(Key::Enter);
    window.until("the export to begin", |_| out.read_dir().unwrap().count() > 0);
    window.interrupt.cancel();
    window.ask_to_close();
    assert!(window.has_sent(&ViewportCommand::Close) && !window.has_sent(&ViewportCommand::CancelClose));
    let _window = window.restart();
    assert_eq!(out.read_dir().unwrap().count(), 0);
}

#[test]
fn an_export_counts_as_work_from_the_moment_that_it_is_asked_for() {
    let mut window = Window::with_picture();
    window.ctrl(Key::E);
    window.harness.key_down(Key::Enter);
    window.harness.step();
    assert!(window.app().exports.is_busy());
}

#[test]
fn the_tile_plan_is_that_of_the_export_as_it_is_set() {
    let mut window = Window::with_picture();
    window.click("Engine");
    window.says("Export on");
    window.ctrl(Key::E);
    window.fill("Save as", "b.xyz");
    window.until("the plan to go", |window| window.app().engine.plan().is_some_and(Result::is_err));
    assert!(!window.has("Export on"));
}

#[test]
fn each_format_has_the_controls_that_the_table_gives_it() {
    let mut window = Window::with_picture();
    window.ctrl(Key::E);
    assert!(window.has("Depth") && window.has("Metadata to keep") && !window.has("Compression"));
    window.fill("Save as", "b.tif");
    assert!(window.has("Compression") && !window.has("Quality"));
    window.click("JPEG");
    window.click("Quality value");
    window.type_text("70");
    window.key(Key::Enter);
    window.click("Tiles and a pyramid");
    let picture = window.app().pictures.current.as_ref().unwrap();
    let options = picture.export.form(&picture.editor).style.output.write;
    assert_eq!((options.quality, options.compression), (Some(70), Some(crate::codec::Compression::Jpeg)));
    assert!(options.tiled && options.pyramid);
}
