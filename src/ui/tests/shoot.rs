//! A folder of pictures: the filmstrip, edits of several at once, and their delivery.

use egui::{Event, Key, Modifiers};

use super::window::{BLUE, CYAN, RED, Window};
use crate::base::geometry::Size;
use crate::codec;
use crate::storage::edits::saved_edit;
use crate::testing::files::{grainy, read};

/// `roll/a.png` is open. It and `b` are red, and `c` is blue.
fn with_roll() -> Window {
    let mut window = Window::empty();
    std::fs::create_dir(window.path("roll")).unwrap();
    for (name, colour) in [("a", RED), ("b", RED), ("c", BLUE)] {
        window.write_plain(&format!("roll/{name}.png"), colour);
    }
    window.drop(&["roll/a.png"]);
    window.says("1 of 3");
    window
}

fn go(window: &mut Window, key: Key, name: &str) {
    window.key(key);
    window.until(name, |window| window.editor().path().ends_with(name) && window.is_drawn());
}

fn saves(window: &mut Window, name: &str, steps: &str) {
    window.until(steps, |window| {
        let edit = saved_edit(&window.app().storage.folders, &window.path(name)).unwrap();
        format!("{:?}", edit.steps) == steps && !window.app().groups.is_busy()
    });
}

#[test]
fn thumbnails_show_each_edit_and_follow_the_folder() {
    let mut window = with_roll();
    let shows = |window: &mut Window, name: &str, colour| {
        let label = format!("Thumbnail of {name}");
        window.until(&label, |window| {
            window.has(&label) && window.colour_at(window.rect_of(&label).center()) == Some(colour)
        });
    };
    window.ctrl(Key::I);
    shows(&mut window, "a.png", CYAN);
    shows(&mut window, "b.png", RED);
    std::fs::write(window.path("roll/b.png.tilewright.toml"), "version = 1\nstep = [{filter = 'invert'}]")
        .unwrap();
    shows(&mut window, "b.png", CYAN);
    std::fs::write(window.path("roll/d.png"), "no picture").unwrap();
    window.says("not a picture in any format");
    std::fs::remove_file(window.path("roll/b.png")).unwrap();
    window.until("b to go", |window| !window.has("Thumbnail of b.png"));
    window.click("Thumbnail of c.png");
    window.says("2 of 3");
    window.key(Key::F);
    assert!(!window.has("Thumbnail of"));
}

#[test]
fn stars_last_filter_the_strip_and_reach_the_export() {
    let mut window = with_roll();
    window.key(Key::Num4);
    go(&mut window, Key::ArrowRight, "b.png");
    window.key(Key::X);
    let mut window = window.restart();
    window.drop(&["roll/a.png"]);
    window.says("Thumbnail of b.png, rejected");
    assert!(window.has("Thumbnail of a.png, 4 of 5 stars"));
    window.click("All pictures");
    window.click("Not rejected");
    window.says("1 of 2");
    go(&mut window, Key::ArrowRight, "c.png");

    window.chord(Modifiers::COMMAND | Modifiers::SHIFT, Key::E);
    window.says("a.png → a.png");
    window.key(Key::Enter);
    window.says("2 done");
    assert!(!window.path("roll-edited/b.png").exists());
    let xmp = codec::open(&window.path("roll-edited/a.png"), None).unwrap().metadata.xmp.unwrap();
    assert!(String::from_utf8_lossy(xmp.bytes()).contains("Rating>4<"));
}

#[test]
fn a_paste_reaches_the_selection_spares_each_crop_and_is_one_undo() {
    let mut window = with_roll();
    std::fs::write(
        window.path("roll/b.png.tilewright.toml"),
        "version = 1\nstep = [{filter = 'flip'}, {filter = 'edges'}]",
    )
    .unwrap();
    window.ctrl(Key::A);
    window
        .harness
        .event(Event::Paste("version = 1\nstep = [{filter = 'crop', x = 9}, {filter = 'invert'}]".into()));
    window.says("Paste to 3 pictures");
    window.key(Key::Enter);
    assert_eq!(window.steps(), "invert");
    saves(&mut window, "roll/b.png", "[flip, invert]");
    window.ctrl(Key::Z);
    saves(&mut window, "roll/b.png", "[flip, edges]");
    saves(&mut window, "roll/c.png", "[]");
    window.ctrl(Key::Y);
    saves(&mut window, "roll/c.png", "[invert]");

    go(&mut window, Key::ArrowRight, "b.png");
    window.ctrl(Key::Z);
    assert_eq!(window.steps(), "flip edges");
    saves(&mut window, "roll/c.png", "[invert]");
}

#[test]
fn undo_and_a_zoom_of_100_percent_outlast_a_visit_to_the_next_picture() {
    let mut window = Window::empty();
    for name in ["a.png", "b.png"] {
        window.write(name, grainy(Size::new(2000, 1500)));
    }
    window.drop(&["a.png"]);
    window.ctrl(Key::I);
    window.ctrl(Key::Num1);
    window.until("the next picture to be loaded", |window| window.app().opener.is_ahead_loaded());
    // What was loaded ahead must not be shown once its file has changed.
    std::fs::remove_file(window.path("b.png")).unwrap();
    window.write_plain("b.png", BLUE);
    go(&mut window, Key::ArrowRight, "b.png");
    window.shows(BLUE);
    go(&mut window, Key::ArrowLeft, "a.png");
    window.ctrl(Key::Z);
    assert!(window.steps().is_empty() && window.editor().viewport.is_actual_size());
}

#[test]
fn a_setting_keeps_edits_beside_their_pictures() {
    let mut window = with_roll();
    window.click("File");
    window.click("Keep edits beside pictures");
    window.ctrl(Key::I);
    window.until("the file", |window| window.path("roll/a.png.tilewright.toml").exists());
    window.ctrl(Key::Z);
    saves(&mut window, "roll/a.png", "[]");
}

#[test]
fn a_preset_is_remembered_and_several_go_out_in_one_run() {
    let mut window = with_roll();
    window.ctrl(Key::E);
    window.click("Preset");
    window.click("Thumbnail");
    window.fill("Copyright", "© Ann");
    window.click("Save these settings as a preset");
    window.type_text("Proofs");
    window.key(Key::Enter);
    window.says("Remove this preset");
    window.key(Key::Enter);
    window.says("Exported a.jpg");
    assert_eq!(read(&window.path("roll/thumbnails/a.jpg")).shape.size, Size::new(400, 267));

    let mut window = window.restart();
    window.drop(&["roll/b.png"]);
    window.ctrl(Key::E);
    window.says("Remove this preset");
    window.click("Several outputs…");
    window.says("b.png → thumbnails/b.jpg");
    window.click("Master");
    window.says("b.png → masters/b.tif");
    window.key(Key::Enter);
    window.says("2 done");
    assert_eq!(read(&window.path("roll-edited/masters/b.tif")).shape.size, Size::new(600, 400));
    let proof = codec::open(&window.path("roll-edited/thumbnails/b.jpg"), None).unwrap();
    assert!(String::from_utf8_lossy(proof.metadata.xmp.unwrap().bytes()).contains("© Ann"));
}
