//! The tools for masks and spots.

use egui::{Event, Key, Modifiers, Role, vec2};
use egui_kittest::kittest::Queryable;

use super::window::{BLUE, CYAN, RED, Window};
use crate::base::geometry::Size;
use crate::filters::heal;
use crate::preview::Overlay;
use crate::testing::files::painted;
use crate::testing::scans::{ScanLayout, colour_film, write_scan};

fn inverted() -> Window {
    let mut window = Window::with_picture();
    window.ctrl(Key::I);
    window.shows(CYAN);
    window
}

/// A red picture with a blue square at each of these points.
fn spotted(points: &[[usize; 2]]) -> Window {
    let mut window = Window::empty();
    let is_spot =
        |x: usize, y: usize| points.iter().any(|point| x.abs_diff(point[0]).max(y.abs_diff(point[1])) < 4);
    window.write("a.png", painted(Size::new(600, 400), |x, y| if is_spot(x, y) { BLUE } else { RED }));
    window.drop(&["a.png"]);
    window.until("the picture", Window::is_drawn);
    window
}

fn drag_handle(window: &mut Window, name: &str, by: [f32; 2]) {
    let from = window.rect_of(name).center();
    window.drag(&[0.0, 0.5, 1.0].map(|share| from + vec2(by[0], by[1]) * share));
}

fn holding(window: &mut Window, modifiers: Modifiers, work: impl FnOnce(&mut Window)) {
    window.harness.event(Event::ModifiersChanged(modifiers));
    work(window);
    window.harness.event(Event::ModifiersChanged(Modifiers::NONE));
    window.settle();
}

#[test]
fn the_brush_confines_the_chosen_step_and_each_stroke_is_one_undo() {
    let mut window = inverted();
    window.key(Key::B);
    window.draw(&[[100.0, 200.0], [200.0, 200.0], [300.0, 200.0], [400.0, 200.0]]);
    assert_eq!(window.steps(), "invert mask:brush,points=100/200 400/200,radius=13.7,feather=0.5");
    window.shows_at([300.0, 100.0], RED);
    window.shows(CYAN);

    window.key(Key::CloseBracket);
    holding(&mut window, Modifiers::ALT, |window| window.draw(&[[300.0, 200.0]]));
    assert!(
        window.steps().ends_with("mask:brush,points=300/200,radius=17.1,feather=0.5,combine=subtract"),
        "{}",
        window.steps()
    );
    window.shows(RED);
    window.ctrl(Key::Z);
    window.shows(CYAN);

    // Undo has left the brush in hand.
    window.draw(&[[100.0, 300.0], [150.0, 300.0]]);
    window.key(Key::Escape);
    window.click("2 strokes");
    drag_handle(&mut window, "Start of the strokes", [0.0, -100.0]);
    window.shows_at([300.0, 100.0], CYAN);
    window.shows_at([120.0, 200.0], CYAN);
}

#[test]
fn erasing_from_a_step_without_a_mask_leaves_the_rest() {
    let mut window = inverted();
    window.key(Key::B);
    window.click("Subtract");
    window.draw(&[[300.0, 200.0]]);
    window.shows(RED);
    window.shows_at([50.0, 50.0], CYAN);
    assert!(window.has("Whole picture"));
}

#[test]
fn with_no_step_a_gradient_adds_an_exposure_and_shows_its_mask_until_the_slider_moves() {
    let mut window = Window::with_picture();
    window.key(Key::G);
    window.draw(&[[300.0, 200.0]]);
    assert_eq!(window.steps(), "");
    window.draw(&[[300.0, 40.0], [300.0, 100.0], [300.0, 200.0]]);
    assert_eq!(window.steps(), "exposure:stops=0 mask:gradient,from=50%/10%,to=50%/50%");
    drag_handle(&mut window, "End of the gradient", [60.0, 40.0]);
    drag_handle(&mut window, "Middle of the gradient", [0.0, 20.0]);
    assert_eq!(window.steps(), "exposure:stops=0 mask:gradient,from=50%/15%,to=60%/65%");

    let overlays = |window: &mut Window| {
        window.until("the preview", Window::is_drawn);
        window.editor().frame.as_ref().unwrap().request.overlays.clone()
    };
    assert_eq!(overlays(&mut window), [Overlay::Mask(0)]);
    window.click("Exposure value");
    window.type_text("-1");
    window.key(Key::Enter);
    assert_eq!(overlays(&mut window), []);
    window.key(Key::O);
    assert_eq!(overlays(&mut window), [Overlay::Mask(0)]);
    for _ in 0..4 {
        window.ctrl(Key::Z);
    }
    assert_eq!(window.steps(), "");
}

#[test]
fn an_ellipse_is_drawn_on_a_turned_picture_and_stays_on_its_subject() {
    let mut window = Window::with_picture();
    std::fs::write(window.path("turn.toml"), "version = 1\nstep = [{filter = 'rotate', degrees = 90}]")
        .unwrap();
    window.drop(&["turn.toml"]);
    window.ctrl(Key::I);
    window.shows(CYAN);
    window.key(Key::E);
    window.draw(&[[100.0, 150.0], [130.0, 200.0], [160.0, 270.0]]);
    assert!(
        window.steps().ends_with("invert mask:ellipse,centre=25%/75%,radius=10%/20%,angle=-90"),
        "{}",
        window.steps()
    );
    drag_handle(&mut window, "Height 1", [0.0, -30.0]);
    drag_handle(&mut window, "Width and angle 1", [-60.0, 90.0]);
    assert!(window.steps().ends_with("radius=15%,angle=0"), "{}", window.steps());
    window.key(Key::Escape);
    window.click("Remove Rotate");
    window.shows_at([150.0, 300.0], CYAN);
    window.shows_at([100.0, 150.0], RED);
}

#[test]
fn a_polygon_is_closed_on_its_first_corner_and_then_reshaped() {
    let mut window = inverted();
    window.click("Polygon mask");
    for corner in [[100.0, 100.0], [500.0, 100.0], [500.0, 300.0], [100.0, 300.0], [100.0, 100.0]] {
        window.draw(&[corner]);
    }
    window.click("New corner 1");
    drag_handle(&mut window, "Corner 2", [0.0, -60.0]);
    assert_eq!(window.steps(), "invert mask:polygon,points=100/100 300/40 500/100 500/300 100/300");
    window.shows_at([300.0, 70.0], CYAN);
    window.shows_at([120.0, 70.0], RED);
    window.key(Key::Delete);
    assert_eq!(window.steps(), "invert");
}

#[test]
fn the_eyedroppers_select_a_colour_and_a_tone_of_the_steps_input() {
    let mut window = spotted(&[[100, 100]]);
    window.ctrl(Key::I);
    window.shows(CYAN);
    window.click("Colour range mask");
    window.draw(&[[100.5, 100.5]]);
    window
        .until("the colour", |window| window.steps().contains("mask:colour,colour=0.07843 0.23529 0.86275"));
    window.draw(&[[300.0, 200.0]]);
    window.until("another in its place", |window| {
        window.steps() == "invert mask:colour,colour=0.78431 0.11765 0.23529"
    });
    window.click("Tone range mask");

    window.click("Intersect");
    window.draw(&[[300.0, 200.0]]);
    window.until("the tone", |window| {
        window.steps().ends_with("mask:luminance,low=0.17,high=0.37,combine=intersect")
    });
    window.key(Key::O);
    window.shows(CYAN);
    window.shows_at([100.0, 100.0], BLUE);
}

#[test]
fn shapes_are_hidden_copied_and_removed_in_the_card_and_come_back_after_a_restart() {
    let mut window = inverted();
    window.click("Add a shape to Invert");
    window.click("Ellipse");
    window.draw(&[[300.0, 200.0], [340.0, 240.0], [400.0, 300.0]]);
    window.key(Key::Escape);
    window.add_step("gray");
    window.click("Copy the mask of Invert");
    window.click_at(window.harness.get_by_role_and_label(Role::MenuItem, "Grayscale").rect().center());
    window.shows_at([20.0, 20.0], RED);
    window.click("Remove Ellipse");
    window.shows_at([20.0, 20.0], [68; 3]);
    window.click("Hide Ellipse");
    window.shows([68; 3]);
    let steps = window.steps();
    assert!(steps.ends_with("(hidden) grayscale"), "{steps}");
    window.until("the save", |window| window.app().pictures.autosave.is_all_saved());

    let mut window = window.restart();
    window.drop(&["a.png"]);
    assert_eq!(window.steps(), steps);
}

#[test]
fn a_click_heals_a_spot_whose_source_can_be_moved() {
    let mut window = spotted(&[[300, 200], [100, 100], [450, 300], [480, 300]]);
    window.ctrl(Key::I);
    window.key(Key::H);
    window.draw(&[[300.0, 200.0]]);
    window.shows(CYAN);
    window.draw(&[[445.0, 300.0], [465.0, 300.0], [485.0, 300.0]]);
    window.shows_at([450.0, 300.0], CYAN);
    window.shows_at([480.0, 300.0], CYAN);
    assert_eq!(
        Vec::from_iter(window.editor().steps().map(|step| (step.filter.name, step.spots().len()))),
        [("heal", 2), ("invert", 0)]
    );

    window.click("Spot 1");
    window.click("Clone");
    let to = window.on_screen([100.0, 100.0]) - window.rect_of("Source").center();
    drag_handle(&mut window, "Source", to.into());
    window.shows(BLUE.map(|value| 255 - value));
    let source = |window: &Window| window.editor().cards()[0].step.spots()[0].value(&heal::SOURCE);
    let by_hand = source(&window);
    window.click("Find another source");
    window.until("another source", |window| source(window) != by_hand);
    drag_handle(&mut window, "Spot 1", [-60.0, 0.0]);
    assert!(window.steps().starts_with("heal:at=240/200,"), "{}", window.steps());
    window.key(Key::Delete);
    assert!(window.steps().starts_with("heal:at=445/300 485/300,"), "{}", window.steps());
    for _ in 0..7 {
        window.ctrl(Key::Z);
    }
    assert_eq!(window.steps(), "invert");
}

#[test]
fn dust_goes_first_and_is_marked_on_request() {
    let mut window = Window::empty();
    write_scan(&window.path("scan.tif"), ScanLayout::FourthSample, colour_film);
    window.drop(&["scan.tif"]);
    window.ctrl(Key::I);
    window.add_step("dust");
    assert_eq!(window.steps(), "dust invert");
    window.click("Show dust");
    window.until("the marks", |window| {
        window.is_drawn() && !window.editor().frame.as_ref().unwrap().overlays.is_empty()
    });
    let is_marked =
        |x: u8| window.colour_at(window.on_screen([200.5 + f64::from(x), 90.5])) == Some([255, 60, 200]);
    assert!(!is_marked(0) && (4..16).any(is_marked));
}
