//! The rail of tools beside the canvas.

use egui::{Align, Layout, Ui, vec2};

use crate::ui::canvas::tools::toolbox::{RAIL, Toolbox};
use crate::ui::command::Command;
use crate::ui::kit::theme::{palette, space};
use crate::ui::kit::{Button, icons};
use crate::ui::request::{AppRequest, Requests};

pub(crate) fn show(ui: &mut Ui, tools: &Toolbox, requests: &mut Requests) {
    ui.with_layout(Layout::top_down(Align::Center), |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.add_space(space::S);
        if ui
            .add(Button::new("Pan").detail("Space").icon(icons::HAND).tool().selected(!tools.has_tool()))
            .clicked()
        {
            requests.push(AppRequest::PutToolDown);
        }
        for (index, group) in RAIL.iter().enumerate() {
            if index > 0 {
                let (_, rect) = ui.allocate_space(vec2(space::XL, 9.0));
                ui.painter().hline(rect.x_range(), rect.center().y, (1.0, palette(ui).line));
            }
            for &kind in *group {
                let keys = Command::Tool(kind).keys(ui);
                if ui
                    .add(
                        Button::new(kind.title)
                            .detail(&keys)
                            .icon(kind.icon)
                            .tool()
                            .selected(tools.holds(kind)),
                    )
                    .clicked()
                {
                    requests.command(Command::Tool(kind));
                }
            }
        }
    });
}
