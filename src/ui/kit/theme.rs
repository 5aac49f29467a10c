//! The look, named in one place: colours, sizes, spacing and fonts.

use std::sync::Arc;

use egui::style::{ScrollStyle, WidgetVisuals};
use egui::{
    Color32, Context, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, Frame, Margin, Shadow,
    Stroke, Style, TextStyle, Theme, Ui, vec2,
};

/// The spacing scale.
pub(crate) mod space {
    pub const XS: f32 = 4.0;
    pub const S: f32 = 8.0;
    pub const M: f32 = 12.0;
    pub const L: f32 = 16.0;
    pub const XL: f32 = 24.0;
}

pub(crate) const CONTROL_HEIGHT: f32 = 28.0;
pub(crate) const CONTROL_RADIUS: u8 = 6;
pub(crate) const CARD_RADIUS: u8 = 8;
pub(crate) const DIALOG_RADIUS: u8 = 12;

/// Marks on the picture look the same in both themes, as the picture does.
pub(crate) mod overlay {
    use egui::Color32;

    pub const INK: Color32 = Color32::WHITE;
    pub const FAINT_INK: Color32 = Color32::from_rgba_premultiplied(90, 90, 90, 90);
    /// Round thin lines, so that they show on white too.
    pub const HALO: Color32 = Color32::from_black_alpha(90);
    pub const SHADE: Color32 = Color32::from_black_alpha(160);
    pub const CHEQUERS: [Color32; 2] = [Color32::from_gray(204), Color32::from_gray(153)];
}

/// Red, green and blue, as graphs show them.
pub(crate) const CHANNELS: [Color32; 3] = [rgb(0xe5544b), rgb(0x4fbf6b), rgb(0x4f8df0)];
/// The colours of the series of a chart.
pub(crate) const SERIES: [Color32; 5] =
    [rgb(0x4f8df0), rgb(0x3fb8b0), rgb(0xf2a33a), rgb(0xa57be8), rgb(0x5fc187)];

pub(crate) struct Palette {
    /// Around the picture. Neutral, so that it does not tint what the eye sees.
    pub surround: Color32,
    /// Where there is no picture.
    pub backdrop: Color32,
    pub panel: Color32,
    /// Cards and buttons.
    pub raised: Color32,
    pub hovered: Color32,
    /// Fields and graphs.
    pub sunken: Color32,
    pub line: Color32,
    /// The empty part of a slider, switch or bar.
    pub track: Color32,
    pub knob: Color32,
    pub text: Color32,
    pub weak: Color32,
    pub accent: Color32,
    /// The accent where it must be read as text.
    pub accent_text: Color32,
    pub on_accent: Color32,
    pub good: Color32,
    pub bad: Color32,
    /// Over the window, behind a dialog.
    pub veil: Color32,
    pub shadow: Color32,
}

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

pub(crate) const DARK: Palette = Palette {
    surround: rgb(0x151515),
    backdrop: rgb(0x151515),
    panel: rgb(0x1e1f21),
    raised: rgb(0x292b2e),
    hovered: rgb(0x36383c),
    sunken: rgb(0x141516),
    line: rgb(0x35373b),
    track: rgb(0x3d3f44),
    knob: rgb(0xececee),
    text: rgb(0xe9e9eb),
    weak: rgb(0x9a9da3),
    accent: rgb(0xf2a33a),
    accent_text: rgb(0xf2a33a),
    on_accent: rgb(0x1c1405),
    good: rgb(0x5fc187),
    bad: rgb(0xf07468),
    veil: Color32::from_black_alpha(165),
    shadow: Color32::from_black_alpha(100),
};

const LIGHT: Palette = Palette {
    surround: rgb(0xd6d6d6),
    backdrop: rgb(0xefeff0),
    panel: rgb(0xf6f6f7),
    raised: rgb(0xe8e9eb),
    hovered: rgb(0xdadbde),
    sunken: rgb(0xffffff),
    line: rgb(0xcfd1d5),
    track: rgb(0xc2c4c9),
    knob: rgb(0xffffff),
    text: rgb(0x1c1d20),
    weak: rgb(0x5f636a),
    accent: rgb(0xf09d2c),
    accent_text: rgb(0xa05a00),
    on_accent: rgb(0x1c1405),
    good: rgb(0x1c7f48),
    bad: rgb(0xc0352a),
    veil: Color32::from_black_alpha(110),
    shadow: Color32::from_black_alpha(45),
};

pub(crate) fn palette(ctx: &Context) -> &'static Palette {
    palette_of(ctx.theme())
}

fn palette_of(theme: Theme) -> &'static Palette {
    match theme {
        Theme::Dark => &DARK,
        Theme::Light => &LIGHT,
    }
}

pub(crate) mod font {
    use egui::{FontFamily, FontId};

    pub(super) const SEMIBOLD: &str = "Inter SemiBold";
    pub(super) const ICONS: &str = "Phosphor";

    pub fn body() -> FontId {
        FontId::proportional(13.0)
    }

    pub fn small() -> FontId {
        FontId::proportional(12.0)
    }

    pub fn strong() -> FontId {
        semibold(13.0)
    }

    pub fn heading() -> FontId {
        semibold(17.0)
    }

    pub fn title() -> FontId {
        semibold(22.0)
    }

    pub fn icon(size: f32) -> FontId {
        FontId::new(size, FontFamily::Name(ICONS.into()))
    }

    fn semibold(size: f32) -> FontId {
        FontId::new(size, FontFamily::Name(SEMIBOLD.into()))
    }
}

/// A rounded surface for a group of controls.
pub(crate) fn card(ui: &Ui) -> Frame {
    Frame::new().fill(palette(ui).raised).corner_radius(CARD_RADIUS).inner_margin(space::M)
}

/// A surface that floats over the picture.
pub(crate) fn floating(ctx: &Context) -> Frame {
    Frame::popup(&ctx.global_style())
}

/// Gives the context our fonts, and our style in both themes. The fonts arrive with the next frame.
pub(crate) fn install(ctx: &Context) {
    ctx.set_fonts(fonts());
    for theme in [Theme::Dark, Theme::Light] {
        ctx.style_mut_of(theme, |style| {
            apply_sizes(style);
            apply_colours(style, palette_of(theme));
        });
    }
}

fn fonts() -> FontDefinitions {
    let mut fonts = FontDefinitions::default();
    let regular: &[u8] = include_bytes!("../../../assets/fonts/Inter-Regular.otf");
    let semibold: &[u8] = include_bytes!("../../../assets/fonts/Inter-SemiBold.otf");
    let icons: &[u8] = include_bytes!("../../../assets/fonts/Phosphor.ttf");
    let fallbacks = fonts.families[&FontFamily::Proportional].clone();
    for (name, bytes, family) in [
        ("Inter", regular, FontFamily::Proportional),
        (font::SEMIBOLD, semibold, FontFamily::Name(font::SEMIBOLD.into())),
        (font::ICONS, icons, FontFamily::Name(font::ICONS.into())),
    ] {
        fonts.font_data.insert(name.into(), Arc::new(FontData::from_static(bytes)));
        fonts.families.insert(family, [&[name.to_owned()], &fallbacks[..]].concat());
    }
    fonts
}

fn apply_sizes(style: &mut Style) {
    style.text_styles = [
        (TextStyle::Small, font::small()),
        (TextStyle::Body, font::body()),
        (TextStyle::Button, font::body()),
        (TextStyle::Heading, font::heading()),
        (TextStyle::Monospace, FontId::monospace(12.0)),
    ]
    .into();
    let spacing = &mut style.spacing;
    spacing.item_spacing = vec2(space::S, space::S);
    spacing.button_padding = vec2(space::M, space::XS);
    spacing.interact_size = vec2(CONTROL_HEIGHT, CONTROL_HEIGHT);
    spacing.menu_margin = Margin::same(6);
    spacing.tooltip_width = 320.0;
    spacing.scroll = ScrollStyle { bar_width: 6.0, floating_width: 3.0, ..ScrollStyle::floating() };
    spacing.scroll.dormant_handle_opacity = 0.35;
    style.interaction.selectable_labels = false;
    style.animation_time = 0.1;
}

fn apply_colours(style: &mut Style, palette: &Palette) {
    let visuals = &mut style.visuals;
    let widget = |fill, outline| WidgetVisuals {
        bg_fill: fill,
        weak_bg_fill: fill,
        bg_stroke: Stroke::new(1.0, outline),
        corner_radius: CornerRadius::same(CONTROL_RADIUS),
        fg_stroke: Stroke::new(1.0, palette.text),
        expansion: 0.0,
    };
    visuals.widgets.noninteractive = widget(palette.panel, palette.line);
    visuals.widgets.inactive = widget(palette.raised, palette.line);
    visuals.widgets.hovered = widget(palette.hovered, palette.track);
    visuals.widgets.active = widget(palette.hovered, palette.accent);
    visuals.widgets.open = widget(palette.hovered, palette.line);
    visuals.selection.bg_fill = palette.accent.gamma_multiply(0.35);
    visuals.selection.stroke = Stroke::new(1.0, palette.accent_text);
    visuals.text_cursor.stroke = Stroke::new(1.5, palette.accent_text);
    // A blinking cursor would repaint an idle window.
    visuals.text_cursor.blink = false;
    visuals.weak_text_color = Some(palette.weak);
    visuals.warn_fg_color = palette.accent_text;
    visuals.error_fg_color = palette.bad;
    visuals.extreme_bg_color = palette.sunken;
    visuals.faint_bg_color = palette.raised;
    visuals.panel_fill = palette.panel;
    visuals.window_fill = palette.panel;
    visuals.window_stroke = Stroke::new(1.0, palette.line);
    visuals.window_corner_radius = CornerRadius::same(DIALOG_RADIUS);
    visuals.menu_corner_radius = CornerRadius::same(CARD_RADIUS + 2);
    visuals.popup_shadow = Shadow { offset: [0, 4], blur: 16, spread: 0, color: palette.shadow };
    visuals.window_shadow = Shadow { offset: [0, 10], blur: 36, spread: 0, color: palette.shadow };
    visuals.disabled_alpha = 0.4;
}
