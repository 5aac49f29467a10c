//! Undo and redo, as whole snapshots.

use std::collections::VecDeque;

const DEPTH: usize = 1000;

#[derive(Clone, Default)]
pub(crate) struct History<T> {
    past: VecDeque<T>,
    present: T,
    future: Vec<T>,
    /// What was there before the gesture that is under way.
    before_gesture: Option<T>,
}

impl<T: PartialEq> History<T> {
    pub fn new(present: T) -> Self {
        Self { past: VecDeque::new(), present, future: Vec::new(), before_gesture: None }
    }

    pub fn present(&self) -> &T {
        &self.present
    }

    /// All changes up to the next [`Self::end_gesture`] are undone as one.
    pub fn change(&mut self, next: T) {
        let before = std::mem::replace(&mut self.present, next);
        self.before_gesture.get_or_insert(before);
    }

    /// Corrects the present, with nothing to undo.
    pub fn amend(&mut self, next: T) {
        self.present = next;
    }

    pub fn end_gesture(&mut self) {
        if let Some(before) = self.before_gesture.take().filter(|before| *before != self.present) {
            if self.past.len() == DEPTH {
                self.past.pop_front();
            }
            self.past.push_back(before);
            self.future.clear();
        }
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty() || self.before_gesture.is_some()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub fn undo(&mut self) {
        self.end_gesture();
        if let Some(earlier) = self.past.pop_back() {
            self.future.push(std::mem::replace(&mut self.present, earlier));
        }
    }

    pub fn redo(&mut self) {
        self.end_gesture();
        if let Some(later) = self.future.pop() {
            self.past.push_back(std::mem::replace(&mut self.present, later));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gesture_is_one_edit() {
        let mut history = History::new(0);
        for value in 1..=5 {
            history.change(value);
        }
        history.end_gesture();
        history.change(6);
        let undone = [(); 3].map(|()| {
            history.undo();
            *history.present()
        });
        assert_eq!(undone, [5, 0, 0]);
        history.redo();
        assert_eq!(*history.present(), 5);
    }

    #[test]
    fn only_a_real_change_forgets_what_was_undone() {
        let mut history = History::new(0);
        history.change(1);
        history.undo();
        for (last, can_redo) in [(0, true), (2, false)] {
            history.change(9);
            history.change(last);
            history.end_gesture();
            assert_eq!(history.can_redo(), can_redo);
        }
    }
}
