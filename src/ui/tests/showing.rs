//! The monitor's profile, and letters that no font has.

use egui::Color32;

use super::window::{RED, Window};
use crate::colour::Profile;
use crate::ui::kit::theme::font;
use crate::ui::request::PathPurpose;

/// By Little CMS.
fn red_in(name: &str) -> [u8; 3] {
    use lcms2::{Intent, PixelFormat, Transform};
    let monitor = lcms2::Profile::new_icc(Profile::built_in(name).unwrap().icc()).unwrap();
    let (srgb, rgb) = (lcms2::Profile::new_srgb(), PixelFormat::RGB_8);
    let mut colours = [RED];
    Transform::new(&srgb, rgb, &monitor, rgb, Intent::RelativeColorimetric)
        .unwrap()
        .transform_in_place(&mut colours);
    assert_ne!(colours[0], RED);
    colours[0]
}

#[test]
fn pictures_are_shown_through_the_chosen_monitor_profile_which_lasts() {
    let mut window = Window::with_picture();
    window.click("View");
    window.click("Display P3");
    window.shows(red_in("display-p3"));

    let mut window = window.restart();
    window.drop(&["a.png"]);
    window.shows(red_in("display-p3"));
    let file = window.path("monitor.icc");
    std::fs::write(&file, Profile::built_in("adobe-rgb").unwrap().icc()).unwrap();
    window.app_mut().use_paths(PathPurpose::MonitorProfile, vec![file]);
    window.shows(red_in("adobe-rgb"));
}

#[test]
fn a_monitor_profile_of_no_use_is_named_and_srgb_stands_in() {
    let grey = Profile::srgb().for_colours(1);
    for bytes in [b"not a profile", grey.icc()] {
        let mut window = Window::with_picture();
        let file = window.path("monitor.icc");
        std::fs::write(&file, bytes).unwrap();
        window.app_mut().use_paths(PathPurpose::MonitorProfile, vec![file]);
        window.says("Pictures are shown as sRGB");
        window.says("monitor.icc");
        window.shows(RED);
    }
}

#[test]
fn only_a_profile_with_the_primaries_and_the_curve_of_srgb_is_passed_over() {
    let other_makers = Profile::parse(lcms2::Profile::new_srgb().icc().unwrap()).unwrap();
    let others = ["linear", "display-p3"].map(|name| Profile::built_in(name).unwrap());
    assert!(other_makers.is_like_srgb() && !others.iter().any(Profile::is_like_srgb));
}

#[test]
fn a_letter_that_no_font_has_gets_a_placeholder() {
    let mut window = Window::empty();
    window.app().ctx.set_missing_glyph_policy(egui::MissingGlyphPolicy::Tofu);
    window.settle();
    for font in [font::body(), font::strong()] {
        let name = window
            .app()
            .ctx
            .fonts_mut(|fonts| fonts.layout_no_wrap("\u{10fffd}".into(), font, Color32::WHITE));
        assert!(name.mesh_bounds.width() > 3.0 && name.mesh_bounds.height() > 3.0, "{:?}", name.mesh_bounds);
    }
}
