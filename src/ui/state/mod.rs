//! What the window knows and can do, apart from how it is drawn.
//!
//! [`Session`] is the whole of it. Whatever touches a disk or a device runs as a task, whose result
//! [`Session::poll`] takes in.

mod closing;
mod command;
mod crop;
mod devices;
mod editor;
mod errand;
mod export_form;
mod exports;
mod history;
mod intake;
mod notices;
mod orders;
mod planner;
mod receiving;
mod search;
mod session;
mod settings;
mod storage;
mod timeline;
mod unsaved;

pub(crate) use command::{Command, KEYS};
pub(crate) use crop::{CropTool, Edges, Grip};
pub(crate) use devices::{CPU, Devices};
pub(crate) use editor::{Card, Editor, Tool};
pub(crate) use errand::Errand;
pub(crate) use export_form::ExportForm;
pub(crate) use exports::{EXPORT_MEMORY, IfTaken};
pub(crate) use intake::{Dropped, Look};
pub(crate) use notices::{Notice, Tone, sentence};
pub(crate) use planner::Plan;
pub(crate) use search::search;
pub(crate) use session::{BatchRequest, Modal, Session};
pub(crate) use settings::ThemeChoice;
pub(crate) use storage::Folders;
pub(crate) use timeline::Timeline;
