//! Opening, dropping, and what is kept from one run to the next.

use egui::{Event, Key, ViewportCommand};

use super::window::{BLUE, CYAN, RED, Window};
use crate::base::geometry::Size;
use crate::testing::files::grainy;
use crate::ui::request::PathPurpose;
use crate::ui::storage::settings::ThemeChoice;

const INVERT: &str = "version = 1\n[[step]]\nfilter = \"invert\"\n";

#[test]
fn hovering_says_what_a_drop_will_do() {
    let mut window = Window::empty();
    window.write_plain("a.png", RED);
    window.write_plain("b.png", RED);
    std::fs::write(window.path("notes.txt"), "text").unwrap();
    std::fs::create_dir(window.path("roll")).unwrap();
    for (names, expected) in [
        (&["a.png"][..], "Open a.png"),
        (&["a.png", "b.png"], "Batch 2 pictures"),
        (&["roll"], "Batch the folder roll"),
        (&["look.toml"], "Open a picture first"),
        (&["notes.txt"], "not a picture"),
    ] {
        window.hover(names);
        window.says(expected);
    }
    window.hover(&[]);
    window.until("the hint to go", |window| !window.has("not a picture"));
}

#[test]
fn bad_files_give_a_message_and_leave_the_work_as_it_was() {
    let mut window = Window::with_picture();
    window.ctrl(Key::I);
    window.write("whole.png", grainy(Size::new(500, 500)));
    let whole = std::fs::read(window.path("whole.png")).unwrap();
    for (name, bytes) in
        [("text.jpg", &b"text"[..]), ("cut.png", &whole[..whole.len() / 2]), ("bad.toml", b"= =")]
    {
        std::fs::write(window.path(name), bytes).unwrap();
        window.drop(&[name]);
        window.says(name);
        window.until("the message", |window| window.has("Could not"));
        window.shows(CYAN);
        assert_eq!(window.editor().path(), window.path("a.png"));
        window.key(Key::Escape);
        assert!(!window.has("Could not"));
    }
    window.ctrl(Key::Z);
    window.shows(RED);
}

#[test]
fn a_recipe_or_a_table_is_applied_and_keeps_the_framing() {
    let mut window = Window::with_picture();
    window.add_step("flip");
    window.add_step("blur");
    std::fs::write(window.path("look.toml"), INVERT).unwrap();
    std::fs::write(window.path("invert.cube"), "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n").unwrap();
    window.drop(&["look.toml"]);
    window.shows(CYAN);
    assert_eq!(window.steps(), "flip invert");
    window.drop(&["invert.cube"]);
    window.shows(RED);

    window.write_plain("b.png", CYAN);
    window.drop(&["look.toml", "b.png"]);
    assert_eq!((window.editor().path(), &*window.steps()), (&*window.path("b.png"), "invert"));
}

#[test]
fn arrows_walk_the_folder_past_a_bad_file_and_each_picture_keeps_its_steps() {
    let mut window = Window::with_picture();
    std::fs::write(window.path("b.png"), "text").unwrap();
    window.write_plain("c.png", BLUE);
    window.ctrl(Key::I);
    window.key(Key::ArrowRight);
    window.says("Could not open b.png");
    window.key(Key::ArrowRight);
    window.shows(BLUE);
    window.key(Key::ArrowLeft);
    window.key(Key::ArrowLeft);
    window.shows(CYAN);
}

#[test]
fn steps_recent_files_and_the_theme_come_back() {
    let mut window = Window::with_picture();
    window.ctrl(Key::I);
    window.click("View");
    window.click("Light");
    let mut window = window.restart();
    assert_eq!(window.harness.ctx.theme(), egui::Theme::Light);
    window.click("a.png");
    window.shows(CYAN);
}

#[test]
fn damaged_settings_and_edits_are_set_aside() {
    let mut window = Window::with_picture();
    window.ctrl(Key::I);
    let window = window.restart();
    let edits = window.path(".user/data/edits").read_dir().unwrap().next().unwrap().unwrap().path();
    let damaged = [window.path(".user/config/settings.toml"), edits];
    for file in &damaged {
        std::fs::write(file, "\0\0\0").unwrap();
    }
    let mut window = window.restart();
    window.says("The settings could not be read");
    assert_eq!(window.app().settings.current.theme, ThemeChoice::Dark);
    window.drop(&["a.png"]);
    window.says("saved steps of a.png could not be read");
    window.shows(RED);
    for file in damaged {
        assert_eq!(std::fs::read(file.with_extension("damaged-1")).unwrap(), b"\0\0\0");
    }
}

#[test]
fn steps_that_the_disk_refuses_are_kept_and_asked_about_and_saved_once_it_can() {
    let mut window = Window::with_picture();
    let obstacle = window.path(".user/data");
    std::fs::create_dir_all(window.path(".user")).unwrap();
    std::fs::write(&obstacle, "a file where the folder should be").unwrap();
    window.ctrl(Key::I);
    window.says("Could not save the steps of a.png");
    window.write_plain("b.png", BLUE);
    window.drop(&["b.png"]);
    window.shows(BLUE);
    window.drop(&["a.png"]);
    window.shows(CYAN);

    window.ask_to_close();
    assert!(window.has_sent(&ViewportCommand::CancelClose));
    window.says("The steps of a.png are not saved");
    std::fs::remove_file(obstacle).unwrap();
    let mut window = window.restart();
    window.drop(&["a.png"]);
    window.shows(CYAN);
}

#[test]
fn steps_made_while_the_file_is_away_come_back_with_it() {
    let mut window = Window::empty();
    std::fs::create_dir(window.path("roll")).unwrap();
    window.write_plain("a.png", RED);
    // Not its real path, as with a link, and with every path on Windows.
    window.drop(&["roll/../a.png"]);
    window.shows(RED);
    std::fs::rename(window.path("a.png"), window.path("away")).unwrap();
    window.ctrl(Key::I);
    let mut window = window.restart();
    std::fs::rename(window.path("away"), window.path("a.png")).unwrap();
    window.drop(&["a.png"]);
    window.shows(CYAN);
}

#[test]
fn our_own_browser_opens_a_picture_and_saves_a_recipe() {
    let mut window = Window::with_picture();
    std::fs::create_dir(window.path("roll")).unwrap();
    window.write_plain("roll/b.png", BLUE);
    window.ctrl(Key::O);
    window.says("roll");
    window.click("roll");
    window.says("b.png");
    window.click("b.png");
    window.key(Key::Enter);
    window.shows(BLUE);

    window.ctrl(Key::I);
    window.ctrl(Key::S);
    window.says("Nothing to choose");
    window.type_text("mine");
    window.key(Key::Enter);
    window.says("Saved mine.toml");
    assert_eq!(
        crate::recipe::Recipe::load(&window.path("roll/mine.toml")).unwrap(),
        window.editor().recipe()
    );
}

#[test]
fn a_recipe_is_not_replaced_by_nothing_once_the_picture_is_closed() {
    let mut window = Window::empty();
    let recipe = window.path("mine.toml");
    std::fs::write(&recipe, INVERT).unwrap();
    window.app_mut().use_paths(PathPurpose::SaveRecipe, vec![recipe.clone()]);
    window.says("Could not save mine.toml");
    assert_eq!(std::fs::read_to_string(recipe).unwrap(), INVERT);
}

#[test]
fn presets_and_pasting_carry_steps_to_another_picture() {
    let mut window = Window::with_picture();
    window.ctrl(Key::I);
    window.click("Presets");
    window.click("Save as preset…");
    window.type_text("Night");
    window.key(Key::Enter);
    window.write_plain("b.png", CYAN);
    window.drop(&["b.png"]);
    window.click("Presets");
    window.says("Night");
    assert!(window.app().presets.named("nIGHT").is_some());
    window.click("Night");
    window.shows(RED);

    window.ctrl(Key::Z);
    window.shows(CYAN);
    window.harness.event(Event::Paste(INVERT.into()));
    window.shows(RED);
}

#[test]
fn a_scratch_folder_is_chosen_and_remembered() {
    let mut window = Window::empty();
    std::fs::create_dir(window.path("roomy")).unwrap();
    window.click("File");
    window.click("Scratch folder…");
    window.type_text(&window.path("roomy").to_string_lossy());
    window.key(Key::Enter);
    window.says("Use this folder");
    window.key(Key::Enter);
    window.says("Scratch folder changed");
    let unfit = window.path("notes.txt");
    std::fs::write(&unfit, "text").unwrap();
    window.app_mut().use_paths(PathPurpose::ScratchFolder, vec![unfit]);
    window.says("Could not use notes.txt");
    let window = window.restart();
    assert_eq!(window.app().settings.scratch(), window.path("roomy"));
}

#[test]
fn two_windows_on_one_picture_keep_each_others_steps() {
    let is_saved = |window: &Window| window.app().pictures.autosave.is_all_saved();
    let mut first = Window::with_picture();
    let mut second = first.another();
    second.drop(&["a.png"]);
    first.ctrl(Key::I);
    first.until("the save", is_saved);
    second.add_step("edges");
    second.says("Another window has edited a.png too");
    second.ctrl(Key::Z);
    second.add_step("flip");
    second.until("the save", is_saved);
    first.drop(&["a.png"]);
    assert_eq!(first.steps(), "invert flip");
}

#[test]
fn the_picture_before_comes_back_whole_however_soon_the_next_ones_fail() {
    let mut window = Window::with_picture();
    window.write("cut.jpg", grainy(Size::new(600, 400)));
    let whole = std::fs::read(window.path("cut.jpg")).unwrap();
    std::fs::write(window.path("cut.jpg"), &whole[..whole.len() / 2]).unwrap();
    let cut = window.path("cut.jpg");
    let app = window.app_mut();
    app.opener.open_paths(vec![cut.clone()]);
    app.opener.open_paths(vec![cut]);
    // No frame is drawn meanwhile, so the preview never hears of another picture.
    while app.opener.is_busy()
        || app.pictures.editor().is_some_and(|editor| editor.path().ends_with("cut.jpg"))
    {
        app.poll();
        std::thread::yield_now();
    }
    window.says("Could not open cut.jpg");
    window.shows(RED);
}

#[test]
fn a_step_whose_file_is_missing_stays_off_until_the_file_is_back() {
    let mut window = Window::with_picture();
    let recipe = "version = 1\n[[step]]\nfilter = 'lut'\nfile = 'look.cube'\nenabled = false\n";
    std::fs::write(window.path("look.toml"), recipe).unwrap();
    window.drop(&["look.toml"]);
    let mut window = window.restart();
    window.drop(&["a.png"]);
    let switch = format!("Use {}", crate::filters::lut::FILTER.label);
    window.click(&switch);
    window.says("Could not use look.cube");
    assert!(window.steps().ends_with("look.cube (off)"));
    std::fs::write(window.path("look.cube"), "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n").unwrap();
    window.click(&switch);
    window.shows(CYAN);
}
