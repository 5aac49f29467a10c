//! `tilewright info`: what a file is, and what a job on it would do.

use std::path::PathBuf;

use serde_json::json;

use crate::base::error::{InFile, Result};
use crate::cli::options::edit::Edit;
use crate::cli::options::machine::Machine;
use crate::cli::output::print::{self, Json};
use crate::cli::output::tile_plan::TilePlanSummary;
use crate::codec::{self, Picture};
use crate::colour::Profile;
use crate::job::Job;

#[derive(clap::Args)]
#[group(skip)]
pub(in crate::cli) struct Arguments {
    /// Steps after it are not run, only planned for
    file: PathBuf,
    #[command(flatten)]
    json: Json,
    #[command(flatten)]
    edit: Edit,
    #[command(flatten)]
    machine: Machine,
}

pub(in crate::cli) fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { file, json, edit, machine } = arguments;
    let recipe = edit.recipe()?;
    let resources = machine.start()?;
    let picture = codec::open(file, recipe.input.page)?;
    let job = Job { picture: &picture, recipe: &recipe };
    // TIFF holds whatever the steps make, so the plan is theirs alone.
    let plan = job.plan(codec::writable_format("tif")?, &resources).in_file(file)?;
    let plans: Vec<_> = plan.stages.iter().map(TilePlanSummary::new).collect();

    let (size, layout) = (picture.orientation.apply(picture.shape.size), picture.shape.layout);
    let profile = (picture.metadata.icc.clone()).map(|icc| {
        Profile::parse(icc).map_or_else(|error| error.to_string(), |profile| profile.description())
    });
    let dropped = dropped(&picture);
    let details: serde_json::Map<_, _> =
        picture.details.iter().map(|(label, value)| (label.to_lowercase(), json!(value))).collect();
    let document = json!({
        "file": file.to_string_lossy(), "format": picture.format.name, "width": size.width, "height": size.height,
        "depth": layout.depth, "channels": layout.channels(), "alpha": layout.alpha, "pages": picture.pages,
        "details": details, "profile": profile, "dpi": picture.metadata.dpi, "metadata": picture.metadata.contents(),
        "streams": picture.streams, "warnings": picture.warnings.iter().map(ToString::to_string).collect::<Vec<_>>(), "dropped": dropped,
        "device": plan.device, "reason": plan.reason, "plan": plans,
    });
    json.print(&document, || {
        let or_none = |text: String| if text.is_empty() { "none".into() } else { text };
        let resolution = picture
            .metadata
            .dpi
            .map(|[x, y]| if x == y { format!("{x:.0} dpi") } else { format!("{x:.0} × {y:.0} dpi") });
        let streams =
            if picture.streams { "yes, within --memory at any size" } else { "no, it is decoded whole" };
        let mut rows = vec![
            ("Format", picture.format.name.to_owned()),
            ("Size", format!("{size} ({:.1} megapixels)", size.area() as f64 / 1e6)),
            ("Pixels", layout.to_string()),
        ];
        rows.extend(picture.details.iter().cloned());
        rows.extend([
            ("Pages", picture.pages.to_string()),
            ("Profile", or_none(profile.unwrap_or_default())),
            ("Resolution", or_none(resolution.unwrap_or_default())),
            ("Metadata", or_none(picture.metadata.contents().join(", "))),
            ("Streams", streams.into()),
        ]);
        rows.extend(picture.warnings.iter().map(|warning| ("Note", warning.to_string())));
        rows.extend(dropped.into_iter().map(|dropped| ("On export", dropped)));
        rows.push(("Device", format!("{}: {}", plan.device, plan.reason)));
        rows.extend(plans.iter().map(TilePlanSummary::row));
        format!("{}\n{}", print::path(file), print::table(rows))
    })
}

/// What the formats that carry metadata at all would have to drop.
fn dropped(picture: &Picture) -> Vec<String> {
    let formats = ["tif", "png", "jpg"].into_iter().flat_map(codec::writable_format);
    formats.flat_map(|format| format.would_drop(&picture.metadata)).map(|warning| warning.text).collect()
}
