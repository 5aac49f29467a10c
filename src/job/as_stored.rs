//! A job whose samples stay as the file has them.

use std::sync::Arc;

use super::moved::{Geometry, Moved};
use crate::base::error::{Error, Hint, Kind, Result};
use crate::base::warning::Topic;
use crate::codec::{Format, Mixer, Picture, SampleModel, WriteOptions};
use crate::engine::Engine;
use crate::filters::{Chain, Step, resize};
use crate::graph::{Kernel, Operation};
use crate::raster::{Shape, Sink};
use crate::system::Workspace;

/// Of the input, at most this waits in memory, and the rest in a scratch file.
const MOST_RESIDENT: usize = 64 << 20;

#[derive(Clone)]
pub(super) struct StoredPicture {
    pub picture: Picture,
    pub samples: Arc<SampleModel>,
    /// Whether a new pixel may be a mean of old ones.
    mixes: bool,
}

impl StoredPicture {
    /// `None` if an ordinary job keeps them too, and only that can write this format. `chain` has the steps.
    pub fn plan(
        picture: &Picture,
        steps: &[Step],
        chain: &Chain,
        format: &Format,
        options: &WriteOptions,
    ) -> Result<Option<Self>> {
        if chain.graph.nodes().iter().any(|node| matches!(node.operation(), Some(Operation::Pad(_)))) {
            return Err(Error::usage(
                "samples that stay as stored have no value for the corners that a step adds",
            ));
        }
        if format.is_linear() && !chain.colour().is_linear() {
            let cause = format!(
                "{} holds linear light, which these samples are not; TIFF can keep them",
                format.name
            );
            return Err(Error::new(Kind::Unsuitable, cause));
        }
        let Some((stored, samples)) = picture.as_stored() else {
            if picture.camera.is_none()
                && picture
                    .warnings
                    .iter()
                    .all(|each| each.hint != Some(Hint::KeepAsStored) && each.topic != Topic::Converted)
            {
                return Ok(None);
            }
            return Err(Error::new(Kind::Unsuitable, "its samples cannot be kept as they are stored")
                .in_file(&picture.path));
        };
        let mixes = match resize::last_kernel(steps) {
            Some(Kernel::Nearest) => false,
            Some(Kernel::Linear | Kernel::CatmullRom) => samples.can_be_mixed(),
            Some(Kernel::Lanczos3) | None => !samples.may_be_classes(),
        };
        let is_exact = Geometry::new(chain.to_source(), chain.size()).is_exact();
        let keeps_depth =
            format.depths(options).contains(&picture.shape.layout.depth) && !format.is_bilevel(options);
        if format.holds(&samples, options) {
            Ok(Some(Self { picture: stored, samples, mixes: mixes && !is_exact }))
        } else if samples.is_ordinary() && keeps_depth && (is_exact || !samples.may_be_classes() || mixes) {
            Ok(None)
        } else {
            let advice =
                if samples.has_clear_entries() { "PNG can" } else { "TIFF can, with lossless compression" };
            Err(Error::new(
                Kind::Unsuitable,
                format!("this {} cannot keep {samples} as stored; {advice}", format.name),
            ))
        }
    }

    /// Takes it through the geometry of `chain` into `sink`, and advances the progress by `share`.
    pub fn write(
        &self,
        chain: &Chain,
        sink: &dyn Sink,
        engine: &Engine,
        workspace: &Workspace,
        share: f64,
    ) -> Result<()> {
        let (shape, geometry) = (self.picture.shape, Geometry::new(chain.to_source(), chain.size()));
        let (region, input) = (geometry.region(shape.size), self.picture.decode(&workspace.share(4))?);
        let room = Workspace { memory: (workspace.memory / 4).min(MOST_RESIDENT), ..workspace.clone() };
        let source = engine.keep(input, shape, region, &room, share / 2.0)?;
        let mixer = self.mixes.then(|| Mixer::new(&self.samples));
        let moved = Moved { source, region, layout: shape.layout, geometry, mixer };
        engine.copy(&moved, Shape { size: chain.size(), ..shape }, sink, &workspace.share(4), share / 2.0)
    }
}
