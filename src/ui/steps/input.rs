//! The card that says how the file is read.

use egui::{Align2, Frame, Margin, Role, Sense, Ui, WidgetInfo, vec2};

use super::parameter::profile_list;
use crate::codec::Camera;
use crate::colour::BUILT_IN;
use crate::colour::develop::{Development, Look};
use crate::filters::{GREEN_TO_MAGENTA, WARMTH};
use crate::recipe::InputSettings;
use crate::ui::editor::state::Editor;
use crate::ui::kit::theme::{self, CONTROL_RADIUS, font, palette, space};
use crate::ui::kit::{Slider, SliderSpec, caption, elided, focus_ring, icons, note, segmented};
use crate::ui::messages::wording::profile_title;
use crate::ui::request::{AppRequest, PathPurpose, Requests};

pub(super) fn show(ui: &mut Ui, editor: &mut Editor, requests: &mut Requests) {
    let id = ui.make_persistent_id("input");
    let mut is_open = ui.data(|data| data.get_temp(id)).unwrap_or(editor.document.picture.camera.is_some());
    theme::card(ui).inner_margin(0).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        is_open ^= heading(ui, editor, is_open);
        if is_open {
            let margin = Margin { left: 14, right: 14, top: 0, bottom: space::M as i8 };
            Frame::new().inner_margin(margin).show(ui, |ui| body(ui, editor, requests));
        }
    });
    ui.data_mut(|data| data.insert_temp(id, is_open));
}

/// Returns whether it was clicked.
fn heading(ui: &mut Ui, editor: &Editor, is_open: bool) -> bool {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 38.0), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::DisclosureTriangle, true, is_open, "Input"));
    focus_ring(ui, &response, rect.shrink(space::XS), CONTROL_RADIUS);
    let (painter, palette) = (ui.painter(), palette(ui));
    let caret = if is_open { icons::CARET_DOWN } else { icons::CARET_RIGHT };
    painter.text(
        rect.left_center() + vec2(space::XL, 0.0),
        Align2::LEFT_CENTER,
        caret,
        font::icon(13.0),
        palette.weak,
    );
    let name = painter.text(
        rect.left_center() + vec2(45.0, 0.0),
        Align2::LEFT_CENTER,
        "Input",
        font::strong(),
        palette.text,
    );
    let right = rect.right_center() - vec2(14.0, 0.0);
    let galley = elided(ui, &summary(editor), font::small(), palette.weak, right.x - name.right() - space::S);
    painter.galley(right - galley.size() * vec2(1.0, 0.5), galley, palette.weak);
    response.clicked()
}

fn summary(editor: &Editor) -> String {
    let (document, pages) = (&editor.document, editor.document.picture.pages);
    let implied = if document.colour.is_linear() { "Linear" } else { "sRGB" };
    let mut parts =
        Vec::from_iter((pages > 1).then(|| format!("Page {} of {pages}", editor.input().page.unwrap_or(1))));
    parts.extend(document.picture.has_infrared().then(|| "Infrared".into()));
    if let Some(camera) = &document.picture.camera {
        let Development { look, kelvin, .. } = editor.input().development;
        return format!(
            "Raw  ·  {}  ·  {:.0} K",
            look_title(look.unwrap_or_default()),
            kelvin.unwrap_or(rounded(camera.as_shot)[0])
        );
    }
    parts.push(match editor.input().profile.as_ref().and_then(|profile| profile.name()) {
        Some(name) if BUILT_IN.contains(&name) => profile_title(name),
        _ => document.colour.stated_profile().map_or(implied.into(), |profile| profile.description()),
    });
    parts.join("  ·  ")
}

fn body(ui: &mut Ui, editor: &mut Editor, requests: &mut Requests) {
    ui.spacing_mut().item_spacing.y = 6.0;
    let input = editor.input().clone();
    if let Some(camera) = editor.document.picture.camera.clone() {
        let development = develop(ui, input.development, &camera);
        if development != input.development {
            editor.set_input(InputSettings { development, ..input });
        }
        return;
    }
    caption(ui, "Read as");
    let current = input.profile.as_ref().and_then(|profile| profile.name()).unwrap_or_default();
    match profile_list(ui, "Read as", current, Some("What the file says".into())) {
        Some(Some(name)) if name.is_empty() => {
            editor.set_input(InputSettings { profile: None, ..input.clone() })
        }
        Some(Some(name)) => editor.assume_profile(ui, name),
        Some(None) => requests.push(AppRequest::ChoosePath(PathPurpose::InputProfile)),
        None => {}
    }
    note(ui, "Choose Linear for a scanner's raw file that looks far too dark.", palette(ui).weak);
    let (pages, mut page) = (editor.document.picture.pages, input.page.unwrap_or(1) as f64);
    if pages > 1
        && ui.add(Slider::new("Page", &mut page, SliderSpec::whole(1.0..=pages as f64, 1.0))).changed()
    {
        editor.turn_to_page(page.round() as usize);
    }
}

fn look_title(look: Look) -> &'static str {
    if look == Look::Camera { "Camera" } else { "Neutral" }
}

fn rounded([kelvin, tint]: [f64; 2]) -> [f64; 2] {
    [(kelvin / 10.0).round() * 10.0, tint.round()]
}

/// A raw file's controls. A slider at rest is as shot.
fn develop(ui: &mut Ui, mut development: Development, camera: &Camera) -> Development {
    let mut look = development.look.unwrap_or_default();
    if segmented(ui, &mut look, &Look::ALL.map(|look| (look, look_title(look)))) {
        development.look = Some(look).filter(|look| *look != Look::default());
    }
    let ([kelvin, tint], [warmest, coolest], most) =
        (rounded(camera.as_shot), Camera::KELVINS, Camera::LARGEST_TINT);
    let kelvins = SliderSpec {
        logarithmic: true,
        unit: " K",
        ramp: WARMTH,
        ..SliderSpec::whole(warmest..=coolest, kelvin)
    };
    let tints = SliderSpec { ramp: GREEN_TO_MAGENTA, ..SliderSpec::whole(-most..=most, tint) };
    for (label, setting, spec) in
        [("Temperature", &mut development.kelvin, kelvins), ("Tint", &mut development.tint, tints)]
    {
        let (as_shot, mut value) = (spec.default, setting.unwrap_or(spec.default));
        if ui.add(Slider::new(label, &mut value, spec).help("Double-click the slider for as shot")).changed()
        {
            *setting = Some(value).filter(|value| *value != as_shot);
        }
    }
    development
}
