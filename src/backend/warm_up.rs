//! Starts a GPU on a thread of its own, so that the first files of a batch need not wait for it.

use std::thread::JoinHandle;
use std::time::Instant;

use parking_lot::Mutex;

#[derive(Default)]
pub(super) struct WarmUp(Mutex<State>);

#[derive(Default)]
enum State {
    #[default]
    NotBegun,
    Begun(Instant, JoinHandle<()>),
    Over,
}

impl WarmUp {
    /// Begins `start` if this is the first call. Returns for how many seconds that has been running, or `None`
    /// once it is over.
    pub fn running_for(&self, start: impl FnOnce() + Send + 'static) -> Option<f64> {
        let mut state = self.0.lock();
        if matches!(*state, State::NotBegun) {
            let thread = std::thread::Builder::new().name("warm-up".into()).spawn(start);
            *state = thread.map_or(State::Over, |thread| State::Begun(Instant::now(), thread));
        }
        match &*state {
            State::Begun(when, thread) if !thread.is_finished() => Some(when.elapsed().as_secs_f64()),
            _ => None,
        }
    }

    /// A process must not end while a driver is starting.
    pub fn wait(&self) {
        let mut state = self.0.lock();
        if matches!(*state, State::Begun(..))
            && let State::Begun(_, thread) = std::mem::replace(&mut *state, State::Over)
        {
            thread.join().ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_starts_once_and_runs_until_the_device_is_open() {
        let (warm_up, (open, opened)) = (WarmUp::default(), std::sync::mpsc::channel::<()>());
        warm_up.wait();
        assert!(warm_up.running_for(move || opened.recv().unwrap()).is_some());
        assert!(warm_up.running_for(|| unreachable!()).is_some());
        open.send(()).unwrap();
        warm_up.wait();
        assert_eq!(warm_up.running_for(|| unreachable!()), None);
    }
}
