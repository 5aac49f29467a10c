//! All that has been repaired on one subject, kept so that an edit makes only the patches that it changes.

use std::sync::Arc;

use parking_lot::Mutex;

use super::dust::{Cleaning, DustSearch};
use super::heal::{self, Healing, Repair, Spot};
use super::view::Subject;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::graph::{Paste, PastePart};

/// The patches, their marks, and both as they were before the last change.
const MOST_CLEANINGS: usize = 4;

pub(crate) struct Retoucher {
    subject: Arc<Subject>,
    /// Each has been made on top of all before it.
    repairs: Mutex<Vec<Arc<Repair>>>,
    /// The newest comes first.
    cleanings: Mutex<Vec<Arc<Cleaning>>>,
}

impl Retoucher {
    /// The mean work for one pixel, in the units of a pass's cost.
    pub const HEALING_COST: usize = 6;
    pub const DUSTING_COST: usize = 400;

    pub fn new(subject: Subject) -> Arc<Self> {
        Arc::new(Self { subject: Arc::new(subject), repairs: Mutex::default(), cleanings: Mutex::default() })
    }

    /// Heals the spots in order.
    pub fn heal(&self, spots: Vec<Spot>) -> Paste {
        let mut kept = self.repairs.lock();
        let (count, halo) = (
            spots.len(),
            self.subject.pixels.is_none().then(|| heal::halo_of(&spots, self.subject.shape.size)),
        );
        let unchanged = kept.iter().zip(&spots).take_while(|(repair, spot)| repair.spot == **spot).count();
        if unchanged < count {
            kept.truncate(unchanged);
            kept.extend(
                spots.into_iter().skip(unchanged).map(|spot| Repair::new(spot, self.subject.shape.size)),
            );
        }
        let healing = Healing::new(self.subject.clone(), kept[..count].to_vec());
        Paste { parts: healing.parts(), patches: Some(Arc::new(healing)), halo, cost: Self::HEALING_COST }
    }

    /// The way from a spot to a good source for it. If it has a source already, it is to another one.
    pub fn find_source(&self, spot: &Spot, control: &Control) -> Result<[isize; 2]> {
        heal::find_source(self.subject.view(None), spot, control)
    }

    pub fn remove_dust(&self, search: DustSearch) -> Paste {
        let mut kept = self.cleanings.lock();
        let cleaning = match kept.iter().position(|cleaning| cleaning.search == search) {
            Some(index) => kept.remove(index),
            None => Arc::new(Cleaning::new(self.subject.clone(), search)),
        };
        kept.insert(0, cleaning.clone());
        kept.truncate(MOST_CLEANINGS);
        let part = PastePart { id: cleaning.id, bounds: self.subject.shape.size.rect() };
        Paste { parts: Arc::new([part]), patches: Some(cleaning), halo: None, cost: Self::DUSTING_COST }
    }
}
