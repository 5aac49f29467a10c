//! `tilewright info`: what a file is, and what a job on it would do.

use std::path::PathBuf;

use serde_json::json;

use crate::base::error::{InFile, Result};
use crate::base::geometry::Size;
use crate::cli::options::edit::Edit;
use crate::cli::options::machine::Machine;
use crate::cli::output::advice;
use crate::cli::output::print::{self, Json};
use crate::cli::output::tile_plan::StageJson;
use crate::codec::{self, Picture};
use crate::colour::Profile;
use crate::job::Job;

#[derive(clap::Args)]
#[group(skip)]
pub(in crate::cli) struct InfoArguments {
    /// Steps after it are not run, only planned for
    file: PathBuf,
    #[command(flatten)]
    json: Json,
    #[command(flatten)]
    edit: Edit,
    #[command(flatten)]
    machine: Machine,
}

pub(in crate::cli) fn run(arguments: &InfoArguments) -> Result<()> {
    let InfoArguments { file, json, edit, machine } = arguments;
    let recipe = edit.recipe()?;
    let resources = machine.start()?;
    let picture = codec::open(file, recipe.input.page)?;
    let job = Job { picture: &picture, recipe: &recipe };
    // TIFF holds whatever the steps make, so the plan is theirs alone.
    let plan = job.plan(codec::writable_format("tif")?, &resources).in_file(file)?;
    let info = FileInfo {
        profile: profile_name(&picture),
        dropped: dropped(&picture),
        stages: plan.stages.iter().map(StageJson::new).collect(),
        device: plan.device,
        reason: plan.reason,
        picture,
    };
    json.print(&info.to_json(), || format!("{}\n{}", print::path(file), print::table(info.rows())))
}

struct FileInfo {
    picture: Picture,
    profile: Option<String>,
    dropped: Vec<String>,
    device: String,
    /// Why that device would be chosen.
    reason: String,
    stages: Vec<StageJson>,
}

impl FileInfo {
    fn upright_size(&self) -> Size {
        self.picture.orientation.apply(self.picture.shape.size)
    }

    fn to_json(&self) -> serde_json::Value {
        let picture = &self.picture;
        let size = self.upright_size();
        let layout = picture.shape.layout;
        let details: serde_json::Map<_, _> =
            picture.details.iter().map(|(label, value)| (label.to_lowercase(), json!(value))).collect();
        json!({
            "file": picture.path.to_string_lossy(),
            "format": picture.format.name,
            "width": size.width,
            "height": size.height,
            "depth": layout.depth,
            "channels": layout.channels(),
            "alpha": layout.alpha,
            "infrared": picture.has_infrared(),
            "pages": picture.pages,
            "details": details,
            "profile": self.profile,
            "dpi": picture.metadata.dpi,
            "metadata": picture.metadata.contents(),
            "streams": picture.streams,
            "warnings": advice::warning_texts(&picture.warnings),
            "dropped": self.dropped,
            "device": self.device,
            "reason": self.reason,
            "plan": self.stages,
        })
    }

    fn rows(&self) -> Vec<(&'static str, String)> {
        let picture = &self.picture;
        let size = self.upright_size();
        let resolution = match picture.metadata.dpi {
            Some([x, y]) if x == y => format!("{x:.0} dpi"),
            Some([x, y]) => format!("{x:.0} × {y:.0} dpi"),
            None => "none".into(),
        };
        let streams =
            if picture.streams { "yes, within --memory at any size" } else { "no, it is decoded whole" };
        let mut rows = vec![
            ("Format", picture.format.name.to_owned()),
            ("Size", format!("{size} ({:.1} megapixels)", size.area() as f64 / 1e6)),
            ("Pixels", picture.shape.layout.to_string()),
        ];
        rows.extend(picture.details.iter().cloned());
        rows.extend([
            ("Pages", picture.pages.to_string()),
            ("Profile", or_none(self.profile.clone().unwrap_or_default())),
            ("Resolution", resolution),
            ("Metadata", or_none(picture.metadata.contents().join(", "))),
            ("Streams", streams.into()),
        ]);
        rows.extend(picture.warnings.iter().map(|warning| ("Note", advice::warning_text(warning))));
        rows.extend(self.dropped.iter().map(|dropped| ("On export", dropped.clone())));
        rows.push(("Device", format!("{}: {}", self.device, self.reason)));
        rows.extend(self.stages.iter().map(StageJson::row));
        rows
    }
}

fn or_none(text: String) -> String {
    if text.is_empty() { "none".into() } else { text }
}

/// The embedded profile's description, or what is wrong with it.
fn profile_name(picture: &Picture) -> Option<String> {
    Some(match Profile::parse(picture.metadata.icc.clone()?) {
        Ok(profile) => profile.description(),
        Err(error) => error.to_string(),
    })
}

/// What the formats that carry metadata at all would have to drop.
fn dropped(picture: &Picture) -> Vec<String> {
    let formats = ["tif", "png", "jpg"].into_iter().flat_map(codec::writable_format);
    let warnings = formats.flat_map(|format| format.would_drop(&picture.metadata));
    picture
        .metadata
        .left_out
        .warning()
        .into_iter()
        .chain(warnings)
        .map(|warning| advice::warning_text(&warning))
        .collect()
}
