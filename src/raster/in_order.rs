//! Puts back in sequence what threads finish out of order, without making any of them wait.

use std::collections::BTreeMap;
use std::ops::Range;

use parking_lot::Mutex;

use crate::base::error::Result;

/// Guards `state`, usually a file being appended to, and feeds it items in the order of their rows.
pub(crate) struct InOrder<S, T> {
    queue: Mutex<Queue<T>>,
    state: Mutex<S>,
}

struct Queue<T> {
    /// The first row that has not been consumed.
    next: usize,
    waiting: BTreeMap<usize, (usize, T)>,
}

impl<S, T> InOrder<S, T> {
    pub fn new(state: S) -> Self {
        Self { queue: Mutex::new(Queue { next: 0, waiting: BTreeMap::new() }), state: Mutex::new(state) }
    }

    /// Hands in the item for `rows`. If its turn has come, this thread consumes it and all that
    /// were waiting behind it; otherwise the thread that fills the gap will.
    pub fn push(
        &self,
        rows: Range<usize>,
        item: T,
        mut consume: impl FnMut(&mut S, T) -> Result<()>,
    ) -> Result<()> {
        let mut queue = self.queue.lock();
        queue.waiting.insert(rows.start, (rows.end, item));
        loop {
            let next = queue.next;
            let Some((end, item)) = queue.waiting.remove(&next) else { return Ok(()) };
            drop(queue);
            consume(&mut self.state.lock(), item)?;
            queue = self.queue.lock();
            queue.next = end;
        }
    }

    pub fn into_state(self) -> S {
        self.state.into_inner()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn late_items_release_those_behind_them() {
        let order = InOrder::new(String::new());
        for (rows, letter) in [(4..9, 'c'), (0..2, 'a'), (9..10, 'd'), (2..4, 'b')] {
            let append = |text: &mut String, letter| {
                text.push(letter);
                Ok(())
            };
            order.push(rows, letter, append).unwrap();
        }
        assert_eq!(order.into_state(), "abcd");
    }
}
