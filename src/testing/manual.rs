//! Generates the references of filters and masks from their tables, and checks that they are current.
//! With `UPDATE_DOCS=1` it rewrites the pages and their pictures instead.

use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use super::scans::{grain, through_dust};
use super::scenes::{from_light, in_holder, page, to_light};
use super::steps::*;
use crate::base::geometry::Size;
use crate::codec::{self, Metadata, WriteOptions};
use crate::engine::Engine;
use crate::filters::{FILTERS, Filter, Param, SHAPES, ShapeKind};
use crate::raster::{Input, Layout, Pixels, Shape, Source, Store};
use crate::system::Workspace;

/// A page is written by hand above this line.
const MARK: &str = "<!-- Generated from here on: UPDATE_DOCS=1 cargo test manual -->\n";

/// The step that the shapes' pictures show them on.
const MASKED_STEP: &str = "exposure:-3";

fn table(params: &[Param]) -> String {
    if params.is_empty() {
        return String::new();
    }
    let mut text = "| Parameter | Takes | Default | Meaning |\n|---|---|---|---|\n".to_owned();
    for param in params {
        let left_out = if param.required { "required" } else { "" };
        let default = param.default.map_or(left_out.into(), |default| format!("`{default}`"));
        writeln!(text, "| `{}` | {} | {default} | {} |", param.name, param.accepts(), param.help).unwrap();
    }
    text + "\n"
}

fn shape_section(shape: &ShapeKind) -> String {
    let ShapeKind { name, summary, definition, example, params, .. } = shape;
    let own = table(&params[..params.len() - ShapeKind::COMMON_PARAMS]);
    format!(
        "\n### {name}\n\n{summary}. {definition}\n\n{own}| `{MASKED_STEP} {example}` |\n|---|\n| ![](images/filters/mask-{name}.jpg) |\n"
    )
}

fn section(filter: &Filter) -> String {
    let Filter { name, summary, definition, example, .. } = filter;
    let mut text = format!("\n### {name}\n\n{summary}. {definition}\n\n");
    text += &table(filter.params);
    let before = filter.presentation.example_picture;
    text + &format!(
        "| Before | `{example}` |\n|---|---|\n| ![](images/filters/{before}.jpg) | ![](images/filters/{name}.jpg) |\n"
    )
}

fn save(pixels: Pixels, name: &str) {
    let (path, workspace) = (format!("docs/images/filters/{name}.jpg"), Workspace::default());
    let options = WriteOptions { quality: Some(85), ..WriteOptions::default() };
    let output =
        codec::create(Path::new(&path), pixels.shape, &Metadata::default(), &options, true, &workspace)
            .unwrap();
    let pixels = Arc::new(pixels);
    Engine::new(cpu())
        .stream(&lower("flip|flip", &pixels), Input::Random(pixels), &output, &workspace, 1.0)
        .unwrap();
    output.finish().unwrap().commit().unwrap();
}

fn save_pictures() {
    let shape = Shape { size: Size::new(1440, 868), layout: Layout::RGB8 };
    let (store, mut large) = (Store::new(shape, &Workspace::default()).unwrap(), Pixels::zeroed(shape));
    crate::demo::sample::paint(shape.size, &store, &Workspace::default()).unwrap();
    store.read(shape.size.rect(), &mut large.bytes).unwrap();
    let sample = Arc::new(apply(cpu(), "resize:width=360", &Arc::new(large)));
    let scene = values(&sample);
    let (size, bare) =
        (sample.shape.size, Arc::new(super::files::read(Path::new("tests/fixtures/bare.png"))));
    let stretch = format!(
        "perspective:corners=0/0 100%/0 100%/100% 0/100%,width={},height={}",
        size.width, size.height
    );
    let light = values(&apply(cpu(), &stretch, &bare));
    let start = |name: &str| {
        let framed = |[x, y]: [f64; 2], c: usize| {
            let (x, y) = ((x * size.width as f64) as usize, (y * size.height as f64) as usize);
            super::scenes::on_film(scene[(y * size.width + x) * 3 + c], c, 0.0)
        };
        let scene = match name {
            "holder" => values(&in_holder(size, 3.0, framed)),
            "page" => values(&page(size, 5.0)),
            _ => scene.clone(),
        };
        picture(sample.shape.size, Layout::RGB8, |x, y, c| {
            let v = scene[(y * sample.shape.size.width + x) * 3 + c];
            match name {
                "film" => [0.9, 0.67, 0.5][c] * (v.max(0.08) / 0.08).powf(-[0.55, 0.62, 0.7][c]),
                "hazy" => from_light(0.65 * to_light(v) + 0.35 * [0.6, 0.62, 0.66][c]),
                "noisy" => v + 4.0 * grain(3 * x + c, y),
                "uneven" => from_light(to_light(v) * to_light(light[(y * size.width + x) * 3 + c])),
                "faded" => [0.35, 0.3, 0.2][c] + 0.5 * v,
                "marked" if (x as f64 - 108.0).hypot(y as f64 - 48.0) < 8.0 => 0.6 * v,
                "dusty" => v * through_dust((x + 30) % 200 + 20, y + 20).max(f64::from(y > 90 || x > 300)),
                _ => v,
            }
        })
    };
    for filter in FILTERS {
        let source = start(filter.presentation.example_picture);
        save(apply(cpu(), "flip|flip", &source), filter.presentation.example_picture);
        save(apply(cpu(), filter.example, &source), filter.name);
    }
    for shape in SHAPES {
        save(
            apply(cpu(), &format!("{MASKED_STEP}|{}", shape.example), &sample),
            &format!("mask-{}", shape.name),
        );
    }
}

/// Rewrites the generated part of a page, or requires that it is current.
fn check_page(path: &str, generated: &str) {
    let page = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let introduction = page.split_once(MARK).expect("the page has its mark").0;
    let current = format!("{introduction}{MARK}\n{generated}");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &current).unwrap();
    } else {
        assert!(page == current, "{path} is out of date; run: UPDATE_DOCS=1 cargo test manual");
    }
    for picture in generated.split("![](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0)) {
        assert!(Path::new("docs").join(picture).exists(), "{picture} is missing");
    }
}

#[test]
fn the_references_of_filters_and_masks_are_current() {
    if std::env::var_os("UPDATE_DOCS").is_some() {
        save_pictures();
    }
    let links: Vec<String> = FILTERS.iter().map(|filter| format!("[{0}](#{0})", filter.name)).collect();
    let sections: String = FILTERS.iter().map(|filter| section(filter)).collect();
    check_page("docs/filters.md", &format!("{}\n{sections}", links.join(" · ")));

    let params = SHAPES[0].params;
    let common = table(&params[params.len() - ShapeKind::COMMON_PARAMS..]);
    let sections: String = SHAPES.iter().map(|shape| shape_section(shape)).collect();
    check_page("docs/masks.md", &format!("{}\n{sections}", common.trim_end()));
}
