//! The preview's thread, and the mailbox between it and the window. Only the newest request counts.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::frame::{Frame, Request, Textures};
use super::renderer::{Controls, Renderer};
use crate::base::control::Control;
use crate::base::error::{Error, Kind, Result, contain_panic};

/// How often the thread looks whether more has loaded, or an analysis has ended.
const POLL: Duration = Duration::from_millis(25);
/// While a picture loads, the preview rests this many times as long as it worked, and at least
/// this long once there is something to see.
const LOADING_REST: (u32, Duration) = (4, Duration::from_millis(200));

struct Mailbox<T> {
    request: Option<Arc<Request>>,
    is_new: bool,
    closed: bool,
    /// They stop the work that is under way.
    controls: Option<Controls>,
    frame: Option<Arc<Frame<T>>>,
    failure: Option<Error>,
}

struct Shared<T> {
    mailbox: Mutex<Mailbox<T>>,
    changed: Condvar,
    wake: Box<dyn Fn() + Send + Sync>,
}

/// `T` is a texture. With nothing to do, its threads sleep.
pub(crate) struct Preview<T>(Arc<Shared<T>>);

impl<T: Send + Sync + 'static> Preview<T> {
    /// `wake` is called on the preview's threads, when there is a frame or a failure.
    pub fn start(
        textures: impl Textures<T> + 'static,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> Result<Self> {
        // A pool of its own, so that its tiles do not queue behind those of an export.
        let pool = rayon::ThreadPoolBuilder::new().thread_name(|index| format!("preview {index}")).build();
        let pool =
            pool.map_err(|error| Error::new(Kind::Io, error.to_string()).at("cannot start the preview"))?;
        let mailbox = Mailbox {
            request: None,
            is_new: false,
            closed: false,
            controls: None,
            frame: None,
            failure: None,
        };
        let shared =
            Arc::new(Shared { mailbox: Mutex::new(mailbox), changed: Condvar::new(), wake: Box::new(wake) });
        let theirs = shared.clone();
        std::thread::Builder::new().spawn(move || theirs.serve(&pool, Renderer::new(Box::new(textures))))?;
        Ok(Self(shared))
    }

    /// Asks for a view, or for none. Asking for the same again costs nothing.
    pub fn show(&self, request: Option<Request>) {
        let mut mailbox = self.0.mailbox.lock();
        if mailbox.request.as_deref() == request.as_ref() {
            return;
        }
        let same_document = mailbox.request.as_ref().zip(request.as_ref());
        let same_document = same_document.is_some_and(|(old, new)| Arc::ptr_eq(&old.document, &new.document));
        if let Some(Controls { draft, sharp }) = &mailbox.controls {
            if same_document { sharp } else { draft }.cancel();
        }
        mailbox.request = request.map(Arc::new);
        mailbox.is_new = true;
        self.0.changed.notify_one();
    }

    /// The newest frame, once.
    pub fn take_frame(&self) -> Option<Arc<Frame<T>>> {
        self.0.mailbox.lock().frame.take()
    }

    /// Why the latest request could not be served, once.
    pub fn take_failure(&self) -> Option<Error> {
        self.0.mailbox.lock().failure.take()
    }
}

impl<T> Drop for Preview<T> {
    fn drop(&mut self) {
        let mut mailbox = self.0.mailbox.lock();
        mailbox.closed = true;
        if let Some(controls) = &mailbox.controls {
            controls.draft.cancel();
        }
        self.0.changed.notify_one();
    }
}

/// A picture that was still loading when it was last rendered.
#[derive(Clone, Copy)]
struct PartlyShown {
    rows: usize,
    /// When it is worth showing more.
    due: Instant,
}

impl<T: Send + Sync> Shared<T> {
    fn serve(&self, pool: &rayon::ThreadPool, mut renderer: Renderer<T>) {
        let mut loading = None;
        while let Some((request, controls)) = self.next(&renderer, loading) {
            let Some(request) = request else {
                renderer.forget();
                loading = None;
                continue;
            };
            let document = &request.document;
            let (started, rows) =
                (Instant::now(), document.outcome().is_none().then(|| document.rows_ready(1)));
            let publish = |frame| {
                let _replaced = self.mailbox.lock().frame.replace(Arc::new(frame));
                (self.wake)();
            };
            let outcome = pool.install(|| contain_panic(|| renderer.render(&request, &controls, &publish)));
            let rest = (started.elapsed() * LOADING_REST.0).max(LOADING_REST.1);
            loading = rows
                .map(|rows| PartlyShown { rows, due: Instant::now() + if rows > 0 { rest } else { POLL } });
            if let Some(error) = outcome.err().filter(|error| error.kind != Kind::Cancelled) {
                self.mailbox.lock().failure = Some(error.in_file(&document.picture.path));
                (self.wake)();
            }
        }
    }

    /// Waits for a reason to render. None means that the window has gone.
    fn next(
        &self,
        renderer: &Renderer<T>,
        loading: Option<PartlyShown>,
    ) -> Option<(Option<Arc<Request>>, Controls)> {
        let mut mailbox = self.mailbox.lock();
        loop {
            let has_loaded_more =
                loading.zip(mailbox.request.as_ref()).is_some_and(|(PartlyShown { rows, due }, request)| {
                    let document = &request.document;
                    // A hidden window takes no frames, and textures for it would only pile up.
                    let is_due = mailbox.frame.is_none() && Instant::now() >= due;
                    document.outcome().is_some() || (is_due && document.rows_ready(1) > rows)
                });
            if mailbox.closed {
                return None;
            } else if std::mem::take(&mut mailbox.is_new) || has_loaded_more || renderer.analyses.has_ended()
            {
                break;
            } else if loading.is_some() || renderer.analyses.is_running() {
                self.changed.wait_for(&mut mailbox, POLL);
            } else {
                self.changed.wait(&mut mailbox);
            }
        }
        let draft = Control::urgent();
        let controls = mailbox.controls.insert(Controls { sharp: draft.child(), draft }).clone();
        Some((mailbox.request.clone(), controls))
    }
}
