//! Keeps the last few things that were worked out, as steps are lowered again at every move of a slider.

use std::any::Any;
use std::sync::Arc;

use parking_lot::Mutex;

const MOST_KEPT: usize = 8;

/// The most recently used comes last.
#[derive(Default)]
pub(crate) struct Memo(Mutex<Vec<(String, Arc<dyn Any + Send + Sync>)>>);

impl Memo {
    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    /// What is kept under `key`, or else what `make` gives. That may use the memo too.
    pub fn get<T: Send + Sync + 'static>(&self, key: &str, make: impl FnOnce() -> T) -> Arc<T> {
        let known = self.0.lock().iter().find(|(known, _)| known == key).map(|(_, value)| value.clone());
        let value = known.and_then(|value| value.downcast().ok()).unwrap_or_else(|| Arc::new(make()));
        let mut kept = self.0.lock();
        kept.retain(|(known, _)| known != key);
        if kept.len() == MOST_KEPT {
            kept.remove(0);
        }
        kept.push((key.into(), value.clone()));
        value
    }
}
