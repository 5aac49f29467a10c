//! The stack of steps, and the tools on the canvas.

use std::path::Path;

use egui::{Key, Modifiers, vec2};
use egui_kittest::kittest::Queryable;

use super::window::{CYAN, RED, Window};
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::filters::FILTERS;
use crate::recipe::Recipe;
use crate::testing::files::{grainy, painted};

#[test]
fn steps_are_added_switched_removed_and_undone() {
    let mut window = Window::with_picture();
    window.ctrl(Key::I);
    window.shows(CYAN);
    window.click("Use Invert");
    window.shows(RED);
    window.add_step("gray");
    window.shows([68; 3]);
    window.click("Remove Invert");
    for expected in ["invert (off) grayscale", "invert (off)", "invert", ""] {
        window.ctrl(Key::Z);
        assert_eq!(window.steps(), expected);
    }
    window.chord(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    window.shows(CYAN);
}

#[test]
fn a_recipes_mask_is_shown_kept_over_a_restart_and_can_be_removed() {
    let mut window = Window::with_picture();
    let recipe = "version = 2\n[[step]]\nfilter = 'invert'\n[[step.mask]]\nshape = 'luminance'\nlow = 0.9";
    std::fs::write(window.path("light.toml"), recipe).unwrap();
    window.drop(&["light.toml"]);
    window.says("Bright tones");
    window.shows(RED);
    let picture = window.editor().path().file_name().unwrap().to_str().unwrap().to_owned();
    let mut window = window.restart();
    window.drop(&[&picture]);
    window.says("Bright tones");
    assert_eq!(window.steps(), "invert mask:luminance,low=0.9");
    window.click("Remove the mask of Invert");
    window.shows(CYAN);
    window.ctrl(Key::Z);
    window.shows(RED);
}

/// The harness's `run` fails on a control with no name, and on a window that never comes to rest.
#[test]
fn every_filter_has_named_controls_and_then_the_window_rests() {
    let mut window = Window::with_picture();
    window.click("Engine");
    for filter in FILTERS.iter().filter(|filter| !["crop", "lut", "flat-field"].contains(&filter.name)) {
        window.add_step(filter.label);
        window.until("the preview", |window| {
            window.is_drawn() && window.app().engine.plan().is_some_and(Result::is_ok)
        });
        assert!(
            window.steps().starts_with(filter.name) && window.has(&format!("Use {}", filter.label)),
            "{}: {}",
            filter.name,
            window.steps()
        );
        window.harness.remove_cursor();
        window.until("rest", |window| !window.harness.ctx.has_requested_repaint());
        window.harness.run();
        window.ctrl(Key::Z);
    }
}

#[test]
fn a_slider_is_dragged_as_one_edit_typed_nudged_and_reset() {
    let mut window = Window::with_picture();
    window.add_step("saturation");
    let track = window.rect_of("Amount");
    window.drag(&[0.5, 0.4, 0.2, -0.1].map(|at| track.lerp_inside([at, 0.5])));
    window.shows([68; 3]);
    window.ctrl(Key::Z);
    assert_eq!(window.steps(), "saturation");

    window.click("Amount value");
    window.type_text("350");
    window.key(Key::Enter);
    assert_eq!(window.steps(), "saturation:amount=3.5");
    window.double_click_at(track.lerp_inside([0.2, 0.5]));
    assert_eq!(window.steps(), "saturation:amount=1");
    window.harness.get_by_label("Amount").focus();
    window.settle();
    window.key(Key::ArrowLeft);
    assert_eq!(window.steps(), "saturation:amount=0.99");
}

#[test]
fn steps_are_reordered_by_dragging_and_by_keys() {
    let mut window = Window::with_picture();
    for name in ["invert", "edges", "flip"] {
        window.add_step(name);
    }
    let [from, to] = ["Move Flip", "Move Invert"].map(|name| window.rect_of(name).center());
    window.drag(&[from, from.lerp(to, 0.5), to - vec2(0.0, 8.0)]);
    assert_eq!(window.steps(), "flip invert edges");
    window.harness.get_by_label("Move Flip").focus();
    window.settle();
    window.key(Key::ArrowDown);
    window.key(Key::ArrowDown);
    assert_eq!(window.steps(), "invert edges flip");
}

#[test]
fn a_curve_gets_and_loses_a_point() {
    let mut window = Window::with_picture();
    window.add_step("curves");
    let plot = window.rect_of("Add a point to the curve").shrink(8.0);
    window.drag(&[plot.center(), plot.lerp_inside([0.4, 0.4]), plot.lerp_inside([0.25, 0.25])]);
    assert_eq!(window.steps(), "curves:points=0/0 0.25/0.75 1/1");
    window.double_click_at(window.rect_of("Point 2").center());
    assert_eq!(window.steps(), "curves:points=0/0 1/1");
}

#[test]
fn cropping_is_one_edit_that_goes_before_the_colours_and_cancel_takes_it_back() {
    let mut window = Window::with_picture();
    window.ctrl(Key::I);
    window.key(Key::C);
    window.drag(&[[0.0, 0.0], [50.0, 20.0], [100.0, 40.0]].map(|point| window.on_screen(point)));
    window.click("1:1");
    window.key(Key::Enter);
    assert_eq!(window.steps(), "crop:x=150,y=0,width=400,height=400 invert");

    window.key(Key::C);
    window.until("the uncropped picture", Window::is_drawn);
    window.click("Draw the horizon");
    window.drag(&[[100.0, 100.0], [300.0, 110.0], [500.0, 120.0]].map(|point| window.on_screen(point)));
    assert!(window.steps().starts_with("rotate:degrees=-2.86 crop:"), "{}", window.steps());
    window.click("Cancel");
    assert_eq!(window.steps(), "crop:x=150,y=0,width=400,height=400 invert");
    window.ctrl(Key::Z);
    assert_eq!(window.steps(), "invert");
}

#[test]
fn the_eyedropper_makes_a_colour_neutral() {
    let mut window = Window::empty();
    window.write_plain("a.png", [180, 150, 120]);
    window.drop(&["a.png"]);
    window.add_step("white");
    window.until("the preview", Window::is_drawn);
    window.click("Pick neutral");
    window.click("Picture");
    window.until("grey", |window| {
        window
            .colour_at(window.canvas().center())
            .is_some_and(|[red, green, blue]| red == green && green == blue)
    });
}

#[test]
fn film_base_is_picked_outside_the_crop_and_fixed_for_the_roll() {
    let mut window = Window::empty();
    let scene = grainy(Size::new(600, 400));
    let scan = |x, y| {
        if x < 50 { [255, 204, 204] } else { *scene.bytes[(y * 600 + x) * 3..].first_chunk().unwrap() }
    };
    window.write("a.png", painted(scene.shape.size, scan));
    std::fs::write(
        window.path("look.toml"),
        "version = 1\nstep = [{filter = 'crop', x = 60}, {filter = 'negative'}]",
    )
    .unwrap();
    window.drop(&["a.png", "look.toml"]);
    window.until("the preview", Window::is_drawn);
    window.click("Pick film base");
    window.until("the whole scan", Window::is_drawn);
    window.click_at(window.on_screen([20.0, 200.0]));
    window.until("the base", |window| window.steps().contains("base=1 0.8 0.8") && window.is_drawn());
    let measured = window.colour_at(window.canvas().center()).unwrap();
    window.click("Use for the roll");
    assert!(!window.editor().steps().any(|step| step.has_values_to_measure()), "{}", window.steps());
    window.shows(measured);
}

#[test]
fn the_split_shows_before_on_its_left_and_can_be_dragged() {
    let mut window = Window::with_picture();
    window.ctrl(Key::I);
    window.key(Key::Backslash);
    window.until("both", Window::is_drawn);
    let [left, middle, right, edge] = [100.0, 300.0, 450.0, 550.0].map(|x| window.on_screen([x, 300.0]));
    assert_eq!([left, right].map(|at| window.colour_at(at)), [Some(RED), Some(CYAN)]);
    window.drag(&[middle, right, edge]);
    assert_eq!(window.colour_at(right), Some(RED));
}

#[test]
fn zooming_brings_the_navigator_and_the_status_bar_reads_the_pixel() {
    let mut window = Window::with_picture();
    window.harness.hover_at(window.on_screen([12.5, 34.5]));
    window.says("x 12   y 34      R 200   G 30   B 60");
    assert!(!window.has("Navigator"));
    for _ in 0..9 {
        window.key(Key::Plus);
    }
    assert!(window.has("3200%"));
    window.click_at(window.rect_of("Navigator").min + vec2(4.0, 4.0));
    assert_eq!(window.editor().viewport.visible(Size::new(600, 400)).x, 0);
    window.ctrl(Key::Num0);
    assert!(!window.has("Navigator"));
}

#[test]
fn the_preview_moves_to_the_device_that_is_picked() {
    let mut window = Window::with_picture();
    window.add_step("denoise");
    window.click("Engine");
    window.until("the devices", |window| !window.app().devices.is_starting());
    let device = window.app().devices.all().first().expect("the tests need an OpenCL device, such as PoCL");
    window.click_at(window.harness.get_by_role_and_label(egui::Role::ComboBox, "Device").rect().center());
    window.click(&device.name);
    window.until("the device", |window| window.app().devices.preview().backend.device() == Some(0));
    window.ctrl(Key::I);
    window.shows(CYAN);
    assert!(window.has("Largest allocation") && window.app().devices.preview().trouble().is_none());
}

#[test]
fn random_use_breaks_nothing_and_can_all_be_undone() {
    use Key::*;
    const KEYS: [Key; 16] = [
        H,
        G,
        E,
        B,
        O,
        J,
        PageDown,
        CloseBracket,
        C,
        Backslash,
        Plus,
        Minus,
        Escape,
        ArrowUp,
        ArrowDown,
        Delete,
    ];
    for (seed, size) in (1..).zip([Size::new(1, 1), Size::new(3000, 2), Size::new(900, 700)]) {
        let mut window = Window::empty();
        let mut random = fastrand::Rng::with_seed(seed);
        window.write("a.png", grainy(size));
        window.drop(&["a.png"]);
        let canvas = window.canvas();
        // Below the presets, which lead out of the window.
        let steps = egui::Rect::from_x_y_ranges(canvas.right()..=1280.0, 200.0..=canvas.bottom());
        for _ in 0..150 {
            let area = if random.bool() { canvas } else { steps };
            let [from, to] = [(); 2].map(|()| area.lerp_inside([random.f32(), random.f32()]));
            match random.u8(..10) {
                0 => window.add_step(random.choice(FILTERS).unwrap().name),
                1 => window.ctrl(Z),
                2 | 3 => window.key(random.choice(KEYS).unwrap()),
                4..7 => window.click_at(from),
                _ => window.drag(&[from, from.lerp(to, 0.5), to]),
            }
            window.app_mut().prompt = Default::default();
            let saved = window.editor().recipe();
            assert_eq!(Recipe::parse(&saved.to_toml(), Path::new("")).unwrap(), saved);
            assert!(!window.has("internal fault"), "{}: {:?}", window.steps(), window.app().notices.all());
        }
        for _ in 0..3 {
            window.key(Escape);
        }
        while window.editor().can_undo() {
            window.click("Undo");
        }
        assert_eq!(window.steps(), "");
        window.until("the original", Window::is_drawn);
    }
}

#[test]
fn a_tool_is_put_down_by_its_own_button_and_by_an_edit() {
    let mut window = Window::with_picture();
    window.add_step("white");
    let has_tool = |window: &Window| window.app().pictures.current.as_ref().unwrap().tools.has_tool();
    for (click, is_in_hand) in [
        ("Pick neutral", true),
        ("Pick neutral", false),
        ("Pick neutral", true),
        ("Remove White balance", false),
        ("Add Crop", true),
        ("Done", false),
    ] {
        window.click(click);
        assert_eq!(has_tool(&window), is_in_hand, "after {click}");
    }
    for is_in_hand in [true, false] {
        window.key(Key::C);
        assert_eq!(has_tool(&window), is_in_hand);
    }
}

#[test]
fn the_crop_tool_rewrites_the_card_that_it_was_taken_up_for() {
    let mut window = Window::with_picture();
    std::fs::write(
        window.path("look.toml"),
        "version = 1\nstep = [{filter = 'invert'}, {filter = 'crop', margin = 25}]",
    )
    .unwrap();
    window.drop(&["look.toml"]);
    let card = window.editor().cards()[1].id;
    window.click("Adjust on the picture");
    assert_eq!(window.steps(), "invert crop:margin=25");
    window.click("Swap width and height");
    window.key(Key::Enter);
    assert_eq!(window.steps(), "invert crop:x=200,y=50,width=200,height=300");
    assert_eq!(window.editor().cards()[1].id, card);
}
