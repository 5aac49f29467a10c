//! Shows whichever dialog is open, and holds the small ones.

use std::task::Poll;

use egui::{Context, Label, RichText, Ui};

use crate::ui::app::state::{Modal, Session};
use crate::ui::command::{Command, KEYS};
use crate::ui::export::queue::IfTaken;
use crate::ui::kit::theme::{font, palette, space};
use crate::ui::kit::{
    Button, Dialog, caption, dialog, file_name, logo, note, right_aligned, row, text_field, weak,
};
use crate::ui::messages::notices::sentence;

pub(crate) fn show(ctx: &Context, session: &mut Session) {
    match session.modal {
        Some(Modal::Export) => crate::ui::export::dialog::show(ctx, session),
        Some(Modal::Replace) => replace(ctx, session),
        Some(Modal::SavePreset { .. }) => save_preset(ctx, session),
        Some(Modal::Quit) => quit(ctx, session),
        Some(Modal::Unsaved) => unsaved(ctx, session),
        Some(Modal::Shortcuts) => inform(ctx, session, Dialog::new("Keyboard shortcuts", 680.0), shortcuts),
        Some(Modal::About) => inform(ctx, session, Dialog::new("About", 420.0), about),
        Some(Modal::AddStep { .. }) | None => {}
    }
    if let Some((chooser, errand)) = &mut session.chooser
        && let (Poll::Ready(paths), errand) = (chooser.show(ctx), *errand)
    {
        session.chooser = None;
        session.finish_errand(errand, paths);
    }
}

/// Asks a question, and returns the index of the answer. The first is what Enter gives, and the
/// last what Esc gives.
fn ask(ctx: &Context, title: &str, question: &str, answers: &[&str]) -> Option<usize> {
    let mut clicked = None;
    let answer = Dialog::new(title, 480.0).show(ctx, |ui| {
        dialog::body(ui, |ui| ui.add(Label::new(question).wrap()));
        dialog::foot(ui, |ui| {
            for (index, text) in answers.iter().enumerate() {
                let button = Button::new(text).large();
                if ui.add(if index == 0 { button.primary() } else { button }).clicked() {
                    clicked = Some(index);
                }
            }
        });
    });
    clicked.or(answer.entered.then_some(0)).or(answer.dismissed.then_some(answers.len() - 1))
}

fn replace(ctx: &Context, session: &mut Session) {
    let path = session.editor.as_ref().and_then(|editor| Some(editor.export_form.as_ref()?.path()));
    let name = path.as_deref().map(file_name).unwrap_or_default();
    let question =
        format!("{name} already exists. If you replace it, it stays as it is until the new one is whole.");
    // Enter, pressed once too often, must not cost a file.
    match ask(ctx, "Replace the file?", &question, &["Keep both", "Replace", "Back"]) {
        Some(0) => session.export(IfTaken::KeepBoth),
        Some(1) => session.export(IfTaken::Replace),
        Some(_) => session.modal = Some(Modal::Export),
        None => {}
    }
}

fn quit(ctx: &Context, session: &mut Session) {
    let question = match session.batch {
        Some(_) => "A batch is still running. If you stop it, starting it again does only what is left.",
        None => {
            "An export is still running. If you stop it, no file is written. Your steps are saved either way."
        }
    };
    let Some(answer) = ask(ctx, "Quit now?", question, &["Quit when done", "Stop and quit", "Keep working"])
    else {
        return;
    };
    if answer == 1 {
        session.stop_work();
    }
    (session.modal, session.is_quitting) = (None, answer < 2);
    ctx.request_repaint();
}

fn unsaved(ctx: &Context, session: &mut Session) {
    let Some((picture, error)) = session.unsaved.refused().next() else { return };
    let whose = match session.unsaved.refused().count() {
        1 => file_name(picture),
        count => format!("{count} pictures"),
    };
    let question = format!("The steps of {whose} are not saved. {}", sentence(&error.cause));
    let answers = ["Try again", "Quit without them", "Keep working"];
    let Some(answer) = ask(ctx, "Lose these steps?", &question, &answers) else { return };
    session.modal = None;
    match answer {
        0 => session.run(Command::Quit),
        1 => session.quit_without_saving(),
        _ => {}
    }
    ctx.request_repaint();
}

fn save_preset(ctx: &Context, session: &mut Session) {
    let Some(Modal::SavePreset { mut name }) = session.modal.take() else { return };
    let (mut saved, mut cancelled) = (false, false);
    let answer = Dialog::new("Save as preset", 420.0).show(ctx, |ui| {
        let exists = session.preset_named(&name).is_some();
        dialog::body(ui, |ui| {
            caption(ui, "Name");
            let field = text_field(ui, "Preset name", &mut name, "Portra 400 roll");
            if ui.memory(|memory| memory.focused().is_none()) && !field.lost_focus() {
                field.request_focus();
            }
            let remark = if exists {
                "A preset has this name already."
            } else {
                "It will be under Presets for every picture."
            };
            note(ui, remark, if exists { palette(ui).accent_text } else { palette(ui).weak });
        });
        dialog::foot(ui, |ui| {
            let save = Button::new(if exists { "Replace" } else { "Save" }).primary().large();
            saved = ui.add_enabled(!name.trim().is_empty(), save).clicked();
            cancelled = ui.add(Button::new("Cancel").large()).clicked();
        });
    });
    if (saved || answer.entered) && !name.trim().is_empty() {
        session.save_preset(&name);
    } else if !cancelled && !answer.dismissed {
        session.modal = Some(Modal::SavePreset { name });
    }
}

fn inform(ctx: &Context, session: &mut Session, frame: Dialog, contents: fn(&mut Ui)) {
    let answer = frame.show(ctx, |ui| dialog::body(ui, contents));
    if answer.dismissed || answer.entered {
        session.modal = None;
    }
}

fn shortcuts(ui: &mut Ui) {
    let mut commands: Vec<Command> = KEYS.iter().map(|(command, _)| *command).collect();
    commands.dedup();
    let keys = commands.iter().map(|command| (command.label().trim_end_matches('…'), command.keys(ui)));
    let gestures = [
        ("Zoom about the pointer", "Wheel"),
        ("Fit or 100%", "Double-click"),
        ("Reset a slider", "Double-click"),
        ("Start, or keep a crop", "Enter"),
        ("Close, or back out", "Esc"),
    ];
    let lines: Vec<_> = keys.chain(gestures.map(|(name, keys)| (name, keys.to_owned()))).collect();
    ui.spacing_mut().item_spacing = egui::vec2(2.0 * space::XL, 0.0);
    ui.columns(2, |columns| {
        for (ui, half) in columns.iter_mut().zip(lines.chunks(lines.len().div_ceil(2))) {
            for (name, keys) in half {
                row(ui, 28.0, |ui| {
                    ui.label(*name);
                    right_aligned(ui, |ui| key_cap(ui, keys));
                });
            }
        }
    });
}

fn key_cap(ui: &mut Ui, keys: &str) {
    let behind = ui.painter().add(egui::Shape::Noop);
    let text = ui.label(RichText::new(keys).small()).rect;
    let cap = egui::Shape::rect_filled(text.expand2(egui::vec2(7.0, 3.0)), 4, palette(ui).raised);
    ui.painter().set(behind, cap);
}

fn about(ui: &mut Ui) {
    ui.vertical_centered(|ui| {
        ui.add_space(space::M);
        logo::show(ui, 48.0);
        ui.add_space(space::XS);
        ui.label(RichText::new(concat!("Tilewright ", env!("CARGO_PKG_VERSION"))).font(font::heading()));
        ui.label("An editor for pictures too big for other editors.");
        ui.label(weak(
            "Free under the MIT or Apache 2.0 licence.\nSet in Inter (OFL), with Phosphor icons (MIT).",
        ));
        ui.add_space(space::M);
    });
}
