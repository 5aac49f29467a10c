//! Raw files, film and perspective, in the window.

use std::sync::Arc;

use egui::Key;

use super::window::Window;
use crate::base::geometry::Size;
use crate::testing::scenes::{in_holder, on_film, scene};

#[test]
fn a_raw_file_is_balanced_on_its_input_card_which_lasts() {
    let mut window = Window::empty();
    std::fs::copy("tests/fixtures/pictures/camera.dng", window.path("a.dng")).unwrap();
    window.drop(&["a.dng"]);
    window.until("the picture", Window::is_drawn);
    let warmth = |window: &Window| {
        let [red, _, blue] = window.colour_at(window.on_screen([48.0, 56.0])).unwrap();
        i32::from(red) - i32::from(blue)
    };
    assert!(warmth(&window).abs() < 4);
    let slider = window.rect_of("Temperature");
    window.click_at(slider.lerp_inside([0.2, 0.8]));
    window.click("Neutral");
    window.until("a cooler picture", |window| window.is_drawn() && warmth(window) < -20);
    let development = window.editor().input().development;
    assert!(development.look.is_some() && development.kelvin.is_some());

    let mut window = window.restart();
    window.drop(&["a.dng"]);
    assert_eq!(window.editor().input().development, development);
}

#[test]
fn a_negative_offers_the_frame_that_it_found() {
    let mut window = Window::empty();
    let scan = in_holder(Size::new(600, 460), 2.0, |at, channel| on_film(scene(at, channel), channel, 0.0));
    window.write("a.png", Arc::into_inner(scan).unwrap());
    window.drop(&["a.png"]);
    window.add_step("negative");
    window.says("Crop to the frame");
    window.click("Crop to the frame");
    window.until("the frame", |window| window.is_drawn() && window.editor().shown_size().width <= 420);
    assert!(window.steps().starts_with("auto-crop negative") && !window.has("Crop to the frame"));
}

#[test]
fn guides_and_corners_are_drawn_on_the_picture() {
    let mut window = Window::with_picture();
    window.key(Key::P);
    window.draw(&[[200.0, 100.0], [190.0, 200.0], [170.0, 300.0]]);
    window.until("the picture", Window::is_drawn);
    window.draw(&[[400.0, 100.0], [410.0, 200.0], [430.0, 300.0]]);
    assert_eq!(window.steps(), "perspective:guides=200/100 170/300 400/100 430/300");
    window.click("Start again");
    window.click("Corners");
    window.draw(&[[90.0, 60.0], [100.0, 70.0], [120.0, 80.0]]);
    assert_eq!(window.steps(), "perspective:corners=120/80 510/60 510/340 90/340");
    window.key(Key::Escape);
    window.until("the result", |window| window.is_drawn() && window.editor().shown_size().width < 450);
}

#[test]
fn a_swatch_chooses_the_band_that_the_sliders_set() {
    let mut window = Window::with_picture();
    window.add_step("colour mixer");
    window.click("Aqua");
    window.click_at(window.rect_of("Aqua saturation").lerp_inside([0.2, 0.8]));
    assert!(window.steps().starts_with("colour-mixer:aqua=0 -0."), "{}", window.steps());
}
