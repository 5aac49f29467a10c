//! What all tools share, and the graphs and cards beside the picture.

use egui::{Event, Key, Modifiers, vec2};

use super::window::{BLUE, CYAN, RED, Window};
use crate::base::geometry::Size;
use crate::preview::Overlay;
use crate::testing::files::{grainy, read};
use crate::ui::canvas::tools::toolbox::picture_tools;

fn zoomed_in() -> Window {
    let mut window = Window::empty();
    window.write("a.png", grainy(Size::new(2400, 1800)));
    window.drop(&["a.png"]);
    window.ctrl(Key::Num1);
    window.until("the picture", Window::is_drawn);
    window
}

#[test]
fn no_tool_moves_the_picture_and_in_each_space_pans() {
    let mut window = zoomed_in();
    let space = |pressed| Event::Key {
        key: Key::Space,
        physical_key: None,
        pressed,
        repeat: false,
        modifiers: Modifiers::NONE,
    };
    for tool in picture_tools() {
        let corner = window.on_screen([0.0; 2]);
        window.click(tool.title);
        window.until("the picture", Window::is_drawn);
        assert_eq!(window.on_screen([0.0; 2]), corner, "{}", tool.title);
        window.harness.event(space(true));
        window.drag(&[0.0, 10.0, 20.0].map(|by| window.canvas().center() + vec2(by, 0.0)));
        window.harness.event(space(false));
        window.key(Key::Escape);
        assert_eq!(
            (window.on_screen([0.0; 2]), window.steps()),
            (corner + vec2(20.0, 0.0), String::new()),
            "{}",
            tool.title
        );
    }
}

#[test]
fn page_down_goes_through_the_picture_with_the_tool_in_hand() {
    let mut window = zoomed_in();
    window.ctrl(Key::Num0);
    window.key(Key::H);
    let mut corners = Vec::new();
    for key in [Key::PageDown, Key::PageDown, Key::PageUp] {
        window.key(key);
        let view = window.editor().viewport.visible(Size::new(2400, 1800));
        corners.push((view.x, view.y));
    }
    assert_eq!(corners, [(0, 0), (744, 0), (0, 0)]);
    assert!(window.has("Find another source"));
}

#[test]
fn esc_keeps_a_crop_which_takes_any_ratio_and_remembers_it() {
    let mut window = Window::with_picture();
    window.key(Key::C);
    window.fill("Ratio", "5:2");
    window.key(Key::Enter);
    window.key(Key::Escape);
    assert_eq!(window.steps(), "crop:x=0,y=80,width=600,height=240");
    window.key(Key::C);
    window.until("the uncropped picture", Window::is_drawn);
    window.draw(&[[0.0, 80.0], [50.0, 100.0], [100.0, 150.0]]);
    window.key(Key::Escape);
    assert_eq!(window.steps(), "crop:x=100,y=120,width=500,height=200");

    window.write_plain("b.png", BLUE);
    window.drop(&["b.png"]);
    window.shows(BLUE);
    window.key(Key::C);
    window.draw(&[[100.0, 100.0], [200.0, 110.0], [350.0, 120.0]]);
    assert_eq!(window.steps(), "crop:x=100,y=100,width=250,height=100");
}

#[test]
fn each_tab_has_a_curve_of_its_own() {
    let mut window = Window::with_picture();
    window.add_step("curves");
    let plot = window.rect_of("Add a point to the curve").shrink(8.0);
    for (tab, to) in [("RGB", [0.25, 0.25]), ("Blue", [0.75, 0.5])] {
        window.click(tab);
        window.drag(&[plot.center(), plot.lerp_inside([0.4, 0.4]), plot.lerp_inside(to)]);
    }
    assert_eq!(window.steps(), "curves:points=0/0 0.25/0.75 1/1,blue=0/0 0.75/0.5 1/1");
    window.double_click_at(window.rect_of("Point 2").center());
    assert_eq!(window.steps(), "curves:points=0/0 0.25/0.75 1/1");
}

#[test]
fn levels_are_set_by_handles_and_clipping_is_shown_on_the_picture() {
    let mut window = Window::with_picture();
    window.add_step("levels");
    let [black, white] =
        ["Black point handle", "White point handle"].map(|name| window.rect_of(name).center());
    for (name, share) in [("White point handle", 0.6), ("Black point handle", 0.2), ("Midtone handle", 0.3)] {
        let from = window.rect_of(name).center();
        window.drag(&[from, from.lerp(black.lerp(white, share), 0.5), black.lerp(white, share)]);
    }
    assert_eq!(window.steps(), "levels:black=0.2,white=0.6,gamma=2");
    window.until("the preview", Window::is_drawn);
    window.click("Highlights clipped: 100.0%");
    window.shows([255, 40, 40]);
    assert_eq!(window.editor().frame.as_ref().unwrap().request.overlays, [Overlay::Clipping]);
    window.key(Key::J);
    window.shows([255, 0, 76]);
}

#[test]
fn tab_goes_on_from_a_new_step_and_the_arrows_still_change_the_picture() {
    let mut window = Window::with_picture();
    window.write_plain("b.png", BLUE);
    window.ctrl(Key::I);
    window.add_step("saturation");
    window.key(Key::Tab);
    window.key(Key::ArrowLeft);
    assert_eq!(window.steps(), "invert saturation:amount=0.99");
    window.key(Key::Escape);
    window.add_step("blur");
    window.key(Key::ArrowRight);
    window.shows(BLUE);
}

#[test]
fn a_click_on_a_card_chooses_the_step_that_is_drawn_on() {
    let mut window = Window::with_picture();
    window.ctrl(Key::I);
    window.add_step("saturation");
    window.click("Invert");
    window.key(Key::B);
    window.draw(&[[300.0, 200.0]]);
    assert!(window.steps().starts_with("invert mask:brush"), "{}", window.steps());
    window.shows(CYAN);
}

#[test]
fn a_message_keeps_off_the_canvas_while_a_tool_is_in_hand() {
    let mut window = Window::with_picture();
    window.drop(&["missing.png"]);
    window.says("Could not open");
    let is_on_canvas = |window: &Window| window.rect_of("Dismiss").intersects(window.canvas());
    assert!(is_on_canvas(&window));
    window.key(Key::C);
    assert!(!is_on_canvas(&window));
}

#[test]
fn a_dialog_that_grows_keeps_its_controls_in_place() {
    let mut window = Window::with_picture();
    window.ctrl(Key::E);
    let before = window.rect_of("Pixels");
    window.click("Pixels");
    assert!(window.has("Long side"));
    assert_eq!(window.rect_of("Pixels"), before);
}

#[test]
fn a_scan_is_declared_linear_for_the_canvas_the_export_and_the_next_time() {
    let mut window = Window::with_picture();
    window.add_step("convert to profile");
    window.shows(RED);
    window.click("Input");
    window.click("Read as");
    window.click("Linear");
    let lighter = [229, 96, 133];
    window.shows(lighter);
    window.ctrl(Key::Z);
    window.shows(RED);
    window.ctrl(Key::Y);
    window.shows(lighter);
    window.ctrl(Key::E);
    window.key(Key::Enter);
    window.until("the export", |window| window.app().exports.last().is_some());
    assert_eq!(read(&window.path("a-edited.png")).bytes[..3], lighter);

    let mut window = window.restart();
    window.drop(&["a.png"]);
    window.shows(lighter);
}

#[test]
fn a_recipes_page_is_shown_and_one_that_is_not_there_is_refused() {
    let mut window = Window::empty();
    let mut file = b"II*\0\x0a\0\0\0\x20\xc0".to_vec();
    // Two pages of one grey pixel each, which are the two bytes after the header.
    for (pixel, next) in [(8, 76u32), (9, 0)] {
        file.extend([5, 0]);
        for (tag, value) in [(256u16, 1u32), (257, 1), (258, 8), (262, 1), (273, pixel)] {
            file.extend([&tag.to_le_bytes()[..], &[4, 0, 1, 0, 0, 0], &value.to_le_bytes()].concat());
        }
        file.extend(next.to_le_bytes());
    }
    std::fs::write(window.path("book.tif"), file).unwrap();
    let shows_page = |window: &mut Window, grey: u8| window.shows_at([0.5; 2], [grey; 3]);
    window.drop(&["book.tif"]);
    shows_page(&mut window, 0x20);
    for page in [2, 3] {
        std::fs::write(window.path("page.toml"), format!("version = 2\n[input]\npage = {page}")).unwrap();
        window.drop(&["page.toml"]);
        shows_page(&mut window, 0xc0);
    }
    window.says("is no page 3");
    assert_eq!(window.editor().input().page, Some(2));

    window.click("Previous page");
    shows_page(&mut window, 0x20);
    window.key(Key::Period);
    shows_page(&mut window, 0xc0);
    assert!(window.has("Page 2 of 2"));

    window.ctrl(Key::E);
    window.click("All 2 pages");
    window.key(Key::Enter);
    let output = window.path("book-edited.tif");
    window.until("the export", |_| output.exists());
    assert_eq!(crate::codec::open(&output, None).unwrap().pages, 2);
}
