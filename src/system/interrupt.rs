//! Ctrl-C, SIGTERM and a closed terminal. The first cancels, which clears up. A second one ends the
//! process at once.

use std::sync::Arc;

use parking_lot::Mutex;

use super::process::honour_nohup;
use crate::base::control::Control;

/// The exit status of a process that was cancelled.
pub(crate) const STATUS: u8 = 130;

struct Listener {
    control: Arc<Control>,
    wake: Box<dyn Fn() + Send>,
}

/// A process can set its handler only once, but `demo` runs a job and then the window.
static LISTENER: Mutex<Option<Listener>> = Mutex::new(None);

/// From now on a signal cancels `control`.
pub(crate) fn cancel(control: &Arc<Control>) {
    cancel_and_wake(control, || {});
}

/// Like [`cancel`], for work that sleeps until `wake` is called.
pub(crate) fn cancel_and_wake(control: &Arc<Control>, wake: impl Fn() + Send + 'static) {
    let earlier = LISTENER.lock().replace(Listener { control: control.clone(), wake: Box::new(wake) });
    if earlier.is_none() {
        honour_nohup(|| {
            // If this fails, a signal ends the process as a kill would, which loses nothing either.
            ctrlc::set_handler(handle).ok();
        });
    }
}

fn handle() {
    match &*LISTENER.lock() {
        Some(Listener { control, wake }) if !control.is_cancelled() => {
            control.cancel();
            wake();
        }
        _ => std::process::exit(STATUS.into()),
    }
}
