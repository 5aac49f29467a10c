//! The commands' only ways to the window, which a build may leave out.

pub(in crate::cli) use built::{bench, bench_shoot, open, time_opening};

#[cfg(feature = "window")]
mod built {
    use serde_json::json;

    use crate::base::error::Result;
    use crate::base::geometry::Size;
    use crate::cli::output::print::Json;
    use crate::job::Resources;
    pub(in crate::cli) use crate::ui::run as open;
    use crate::{preview, ui};

    pub(in crate::cli) fn bench(size: Size, resources: &Resources, json: Json) -> Result<()> {
        let scratch = &resources.workspace.scratch;
        let device = resources.backends.get(resources.device)?.name();
        let preview = preview::bench(size, resources)?;
        let frames = ui::bench(size, scratch)?;
        let document = json!({"device": device, "preview": preview, "frames": frames});
        json.print(&document, || toml::to_string(&document).unwrap_or_default())
    }

    pub(in crate::cli) fn bench_shoot(resources: &Resources, json: Json) -> Result<()> {
        let times = ui::bench_shoot(resources)?;
        json.print(&times, || toml::to_string(&times).unwrap_or_default())
    }

    pub(in crate::cli) fn time_opening(
        picture: &std::path::Path,
        resources: &Resources,
        json: Json,
    ) -> Result<()> {
        let times = preview::time_opening(picture, resources)?;
        json.print(&json!(times), || toml::to_string(&times).unwrap_or_default())
    }
}

#[cfg(not(feature = "window"))]
mod built {
    use std::path::PathBuf;

    use crate::base::error::{Error, Kind, Result};
    use crate::base::geometry::Size;
    use crate::cli::output::print::Json;
    use crate::job::Resources;

    pub(in crate::cli) fn open(_: Vec<PathBuf>) -> Result<()> {
        Err(Error::new(
            Kind::Unsupported,
            "this build has no window; \"tilewright --help\" lists its commands",
        ))
    }

    pub(in crate::cli) fn bench_shoot(_: &Resources, _: Json) -> Result<()> {
        open(Vec::new())
    }

    pub(in crate::cli) fn time_opening(_: &std::path::Path, _: &Resources, _: Json) -> Result<()> {
        open(Vec::new())
    }

    pub(in crate::cli) fn bench(_: Size, _: &Resources, _: Json) -> Result<()> {
        open(Vec::new())
    }
}
