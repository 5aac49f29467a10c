//! The batch dialog, worked as a user works it.

use std::fs;

use egui::{Key, Role};
use egui_kittest::kittest::Queryable;

use crate::testing::files::read;
use crate::ui::tests::window::{BLUE, CYAN, RED, SLOW, Window};

fn with_roll(mut window: Window, names: &[&str]) -> Window {
    fs::create_dir(window.path("roll")).unwrap();
    for name in names {
        window.write_plain(&format!("roll/{name}"), RED);
    }
    window.drop(&["roll"]);
    window.says(&format!("{} to do", names.len()));
    window
}

fn colour(window: &Window, name: &str) -> [u8; 3] {
    *read(&window.path(name)).bytes.first_chunk().unwrap()
}

fn choose(window: &mut Window, list: &str, option: &str) {
    window.scroll_to(list);
    window.click(list);
    // The form may have a button of the same name.
    window.click_at(window.harness.get_by_role_and_label(Role::MenuItem, option).rect().center());
}

/// A window with a batch under way that would take minutes.
fn running() -> Window {
    let mut window = with_roll(Window::empty(), &["a.png"]);
    fs::write(window.path("slow.toml"), SLOW).unwrap();
    window.drop(&["roll", "slow.toml"]);
    window.says("Resize");
    window.click("Start");
    window.says("a.png: Working");
    window
}

#[test]
fn a_dropped_folder_gets_the_open_pictures_steps_and_resumes() {
    let mut window = Window::with_picture();
    window.ctrl(Key::I);
    let mut window = with_roll(window, &["1.png", "2.png"]);
    assert!(window.has("Needs about") && !window.path("roll-edited").exists());
    window.key(Key::Enter);
    window.says("2 done");
    assert_eq!(colour(&window, "roll-edited/2.png"), CYAN);
    window.key(Key::Enter);
    assert!(!window.has("2 done"));
    window.drop(&["roll"]);
    window.says("2 already done");
}

/// A window with `roll/a.png` open, whose folder has been through a batch with no steps.
fn with_finished_roll() -> Window {
    let mut window = Window::empty();
    fs::create_dir(window.path("roll")).unwrap();
    window.write_plain("roll/a.png", RED);
    window.drop(&["roll/a.png"]);
    window.ctrl(Key::B);
    window.says("1 to do");
    window.key(Key::Enter);
    window.says("1 done");
    window.key(Key::Escape);
    window
}

#[test]
fn the_dialog_follows_the_open_picture_to_another_folder() {
    let mut window = with_finished_roll();
    fs::create_dir(window.path("other")).unwrap();
    window.write_plain("other/b.png", RED);
    window.drop(&["other/b.png"]);
    window.ctrl(Key::I);
    window.ctrl(Key::B);
    window.says("b.png → b.png: Ready");
    window.key(Key::Enter);
    window.says("1 done");
    assert_eq!([colour(&window, "roll-edited/a.png"), colour(&window, "other-edited/b.png")], [RED, CYAN]);
}

#[test]
fn earlier_outputs_are_replaced_only_after_the_dialog_has_said_so() {
    let mut window = with_finished_roll();
    window.write_plain("roll/b.png", RED);
    window.ctrl(Key::I);
    window.ctrl(Key::B);
    window.says("1 earlier output in roll-edited will be replaced");
    assert!(window.has("a.png → a.png: Will replace") && window.has("b.png → b.png: Ready"));
    window.key(Key::Enter);
    window.says("2 done");
    assert_eq!(colour(&window, "roll-edited/a.png"), CYAN);
}

#[test]
fn rows_get_thumbnails() {
    let mut window = with_roll(Window::empty(), &["a.png"]);
    let row = window.rect_of("a.png → a.png: Ready");
    let middle = egui::pos2(row.left() + 47.0, row.center().y);
    window.until("a thumbnail", |window| window.colour_at(middle) == Some(RED));
}

#[test]
fn a_preset_sets_the_names_and_the_format() {
    let mut window = with_roll(Window::empty(), &["a.png"]);
    choose(&mut window, "Preset", "Thumbnail");
    window.says("a.png → thumbnails/a.jpg");
    assert!(!window.has("a.png → a.png"));
}

#[test]
fn a_list_opens_in_front_of_its_dialog_even_at_a_tap_within_one_frame() {
    let mut window = with_roll(Window::empty(), &["a.png"]);
    choose(&mut window, "Preset", "Thumbnail");
    window.says("a.png → thumbnails/a.jpg");
    window.click("Only names like");
    let pos = window.rect_of("Preset").center();
    let button = |pressed| egui::Event::PointerButton {
        pos,
        button: egui::PointerButton::Primary,
        pressed,
        modifiers: egui::Modifiers::NONE,
    };
    window.harness.input_mut().events.extend([egui::Event::PointerMoved(pos), button(true), button(false)]);
    window.settle();
    window.click("As the original");
    window.says("a.png → a.png");
}

#[test]
fn names_format_and_filter_show_before_anything_is_written() {
    let mut window = with_roll(Window::empty(), &["f2.png", "f10.png", "other.png"]);
    window.fill("Names", "../{stem}");
    window.says("could leave the output folder");
    window.key(Key::Enter);
    window.fill("Names", "{folder}-{n:03}");
    window.fill("Only names like", "F*");
    choose(&mut window, "Format", "JPEG");
    window.scroll_to("To");
    window.fill("To", "web");
    window.says("f10.png → roll-002.jpg: Ready");
    assert!(window.has("f2.png  →  roll-001.jpg") && !window.has("other.png"));
    window.click("Start");
    window.says("2 done");
    assert!(window.path("web/roll-002.jpg").exists() && !window.path("roll-edited").exists());
}

#[test]
fn a_conflict_is_shown_first_and_both_can_be_kept() {
    let window = Window::empty();
    fs::create_dir(window.path("roll-edited")).unwrap();
    window.write_plain("roll-edited/a.png", BLUE);
    let mut window = with_roll(window, &["b.png"]);
    window.write_plain("roll/a.png", RED);
    window.drop(&["roll"]);
    window.says("\"a.png\" is taken by a file");
    choose(&mut window, "If the name is taken", "Keep both");
    window.says("a.png → a-2.png: Ready");
    window.click("Start");
    window.says("2 done");
    assert_eq!([colour(&window, "roll-edited/a.png"), colour(&window, "roll-edited/a-2.png")], [BLUE, RED]);
}

#[test]
fn a_failure_names_its_cause_and_can_be_retried() {
    let mut window = with_roll(Window::empty(), &["a.png", "b.png"]);
    let whole = fs::read(window.path("roll/b.png")).unwrap();
    fs::write(window.path("roll/b.png"), &whole[..whole.len() - 30]).unwrap();
    window.click("Start");
    window.says("Finished");
    window.click("Show 1 problem");
    assert!(window.has("b.png: Failed\nThe file") && !window.has("a.png: Done") && window.has("Show folder"));
    fs::write(window.path("roll/b.png"), whole).unwrap();
    window.click("Retry failed");
    window.says("1 done  ·  1 already done");
}

#[test]
fn it_pauses_goes_on_out_of_sight_and_cancels_cleanly() {
    let mut window = running();
    window.click("Pause");
    assert!(window.has("paused") && window.has("Resume"));
    window.click("Resume");
    window.key(Key::Escape);
    window.click("Show batch");
    window.click("Cancel");
    window.says("Stopped");
    assert!(window.has("Continue"));
    assert_eq!(window.path("roll-edited").read_dir().unwrap().count(), 0);
}

#[test]
fn closing_the_window_during_a_batch_asks_first() {
    let mut window = running();
    window.ask_to_close();
    window.says("A batch is still running");
    window.click("Stop and quit");
    window.until("the batch to stop", |window| !window.app().batch.is_running());
}

#[test]
fn a_watch_takes_what_arrives() {
    let mut window = with_roll(Window::empty(), &["a.png"]);
    window.click("Keep watching for new files");
    window.click("Start");
    window.says("Watching  ·  1 done");
    window.write_plain("roll/b.png", BLUE);
    window.says("Watching  ·  2 done");
    window.click("Stop watching");
    window.until("the watch to stop", |window| !window.app().batch.is_running());
}

#[test]
fn of_ten_thousand_files_only_those_in_view_are_drawn() {
    let mut window = Window::empty();
    fs::create_dir(window.path("roll")).unwrap();
    for number in 0..10_000 {
        fs::write(window.path(&format!("roll/{number}.pgm")), "P5 1 1 255\nx").unwrap();
    }
    window.drop(&["roll"]);
    window.says("10,000 to do");
    assert!(window.has("1.pgm → 1.pgm") && !window.has("20.pgm"));
    window.key(Key::PageDown);
    window.says("20.pgm");
}
