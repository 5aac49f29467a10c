//! The retouchers of one document. Each keeps its patches, so a new spot costs only its own.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::base::control::Control;
use crate::filters::Chain;
use crate::job::RetouchRoom;
use crate::plan::Pipeline;
use crate::raster::{Layout, Source};
use crate::retouch::Retoucher;
use crate::system::Workspace;

const MEMORY: usize = 128 << 20;
/// Each step that retouches has one for each level in use, and those are about five.
const MOST_KEPT: usize = 24;

/// A level of the source, the steps ahead on that level, and whether the infrared is wanted too.
type Key = (u32, Pipeline, bool);

pub(super) struct Retouchers {
    room: RetouchRoom,
    /// The most recently used comes first.
    kept: Mutex<Vec<(Key, Arc<Retoucher>)>>,
}

impl Retouchers {
    pub fn new(workspace: &Workspace) -> Self {
        let urgent = Workspace { control: Control::urgent(), ..workspace.clone() };
        Self { room: RetouchRoom::new(MEMORY, urgent), kept: Mutex::default() }
    }

    /// See [`RetouchRoom::retoucher`].
    pub fn get(
        &self,
        input: &Chain,
        source: Arc<dyn Source>,
        infrared: Option<(Layout, Arc<dyn Source>)>,
    ) -> Arc<Retoucher> {
        let key = (input.source_level(), RetouchRoom::pipeline_of(input), infrared.is_some());
        let mut kept = self.kept.lock();
        let retoucher = match kept.iter().position(|(known, _)| *known == key) {
            Some(index) => kept.remove(index).1,
            None => self.room.retoucher(input, source, infrared),
        };
        kept.insert(0, (key, retoucher.clone()));
        kept.truncate(MOST_KEPT);
        retoucher
    }
}
