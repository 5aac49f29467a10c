//! `watermark`: text or a logo, laid on top.

use std::sync::Arc;

use super::lettering;
use crate::base::geometry::{Axis, Rect};
use crate::codec::Rendering;
use crate::colour::conversion;
use crate::filters::declare::picture_file::PictureFile;
use crate::filters::declare::prelude::*;
use crate::graph::{Formula, Kernel, LUMA, SidePicture};

pub(crate) static FILTER: Filter = Filter {
    name: "watermark",
    label: "Watermark",
    group: Group::Finish,
    effect: Effect::Spatial,
    summary: "Lay text or a logo on the picture",
    definition: "Text is set in Inter, and what that lacks in the system's fonts. It is an error if none has a letter. A file keeps its own colours and transparency. A mark that would be too tall is made smaller.",
    example: "watermark:text=© Tilewright,size=45",
    params: &[TEXT.any(), FILE.any(), POSITION.any(), SIZE.any(), OPACITY.any(), MARGIN.any(), COLOUR.any()],
    presentation: Presentation {
        also_called: &["logo", "signature", "copyright", "caption", "text"],
        shows: |step, param| param.name != COLOUR.name || step.get(FILE.name).is_none(),
        ..Presentation::PLAIN
    },
    check,
    lower: Lower::Querying(lower),
};

const TEXT: Param<String> =
    Param::text("text", "Text", "What to write").start("© Your name").excludes(&["file"]);
const FILE: Param<Arc<PictureFile>> = Param::picture("file", "Logo", "A picture to lay on instead");
const POSITION: Param<&str> =
    Param::choice("position", "Position", "Where it goes", ANCHORS).default("bottom-right");
const SIZE: Param<f64> = Param::number(
    "size",
    "Size",
    "Its width, as a percentage of the picture's",
    Number::new(0.1..=100.0, Unit::Percent).slider(1.0..=100.0),
)
.default("20");
const OPACITY: Param<f64> =
    Param::number("opacity", "Opacity", "How much it covers", Number::new(0.0..=1.0, Unit::Fraction))
        .default("0.7");
const MARGIN: Param<Length> = Param::length(
    "margin",
    "Margin",
    "From the edges: in pixels of the picture as it reaches this step, or as a share of its longer side",
    true,
)
.default("2%");
const COLOUR: Param<[f64; 3]> = Param::paint("colour", "Colour", "The colour of the text").default("white");
/// In reading order.
const ANCHORS: &[ChoiceItem] = &[
    ChoiceItem::new("top-left", "Top left"),
    ChoiceItem::new("top", "Top"),
    ChoiceItem::new("top-right", "Top right"),
    ChoiceItem::new("left", "Left"),
    ChoiceItem::new("centre", "Centre"),
    ChoiceItem::new("right", "Right"),
    ChoiceItem::new("bottom-left", "Bottom left"),
    ChoiceItem::new("bottom", "Bottom"),
    ChoiceItem::new("bottom-right", "Bottom right"),
];

fn check(step: &Arguments) -> Result<()> {
    match (step.optional(&TEXT), step.get(FILE.name)) {
        (None, None) => Err(Error::usage("give a text or a file")),
        (Some(text), _) => lettering::draw(&text, 1).map(|_| ()),
        (None, Some(_)) => Ok(()),
    }
}

fn lower(step: &Step, chain: &mut Chain, queries: &Queries) -> Result<()> {
    let size = chain.working_size();
    let margin = step.value(&MARGIN).in_pixels(chain.size()) * chain.scale();
    let width = size.scaled(step.value(&SIZE) / 100.0).width;
    let (mark, ops) = match step.optional(&FILE) {
        Some(file) => from_file(&file, width, chain, queries)?,
        None => {
            let tint = Curve::Line { scale: chain.paint(step.value(&COLOUR)), offset: [0.0; 3] };
            let to_grey = chain.is_grey().then_some(PointOp::ToGrey(LUMA));
            (
                lettering::draw(&step.value(&TEXT), width)?,
                [PointOp::Curve(tint)].into_iter().chain(to_grey).collect(),
            )
        }
    };
    let [own_width, own_height] = mark.shape.size.sides();
    let tallest = (size.height as f64 - 2.0 * margin).max(size.height as f64 / 2.0);
    let laid = mark.shape.size.scaled((width as f64 / own_width).min(tallest / own_height));
    let anchor = ANCHORS.iter().position(|anchor| anchor.name == step.value(&POSITION)).unwrap_or_default();
    let corner = [(anchor % 3, Axis::X), (anchor / 3, Axis::Y)].map(|(place, axis)| {
        let room = size.along(axis).saturating_sub(laid.along(axis)) as f64;
        let margin = margin.min(room / 2.0);
        (margin + place as f64 / 2.0 * (room - 2.0 * margin)).round() as usize
    });

    let (picture, graph) = (chain.node(), &mut chain.graph);
    let node = graph.side(mark);
    let node = graph.point(node, [ops, vec![PointOp::Premultiply]].concat());
    let node = graph.resize(node, laid, Kernel::Linear);
    let node = graph.pad(node, corner, [0.0; 4], size);
    let area = Rect::new(corner[0], corner[1], laid.width, laid.height);
    let marked =
        graph.combine(Formula::Over { area, opacity: step.value(&OPACITY) as f32 }, vec![picture, node]);
    if chain.has_holes() {
        chain.take_colours(marked, false);
    } else {
        chain.go_on_from(marked);
    }
    Ok(())
}

/// The file at about this width, and the operations that give it the picture's colours, and alpha.
fn from_file(
    file: &PictureFile,
    width: usize,
    chain: &mut Chain,
    queries: &Queries,
) -> Result<(SidePicture, Vec<PointOp>)> {
    let levels = queries.read(file)?;
    // Halving does not weight colour by alpha, so a level with pixels to spare keeps its edges clean.
    let mark = levels.iter().rfind(|level| level.shape.size.width >= 4 * width).unwrap_or(&levels[0]).clone();
    if file.layout.colours == 3 {
        chain.require_rgb();
    }
    let mut ops = Vec::from_iter((mark.shape.layout.colours == 1).then_some(PointOp::ToRgb));
    let [from, to] = [&file.colour, chain.colour()].map(|colour| colour.profile().for_colours(3));
    ops.extend(conversion(&from, &to, Rendering::default())?);
    ops.extend(chain.is_grey().then_some(PointOp::ToGrey(LUMA)));
    ops.extend((!mark.shape.layout.alpha).then_some(PointOp::AddAlpha));
    Ok((mark, ops))
}
