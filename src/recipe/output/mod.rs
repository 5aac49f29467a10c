//! How the result is to be written: a recipe's `[output]` table, or the same options typed.
//!
//! Each option has one entry in [`OUTPUT_OPTIONS`]. Recipes, the command line, the export dialog and
//! a batch's fingerprint all walk that table, and know no option by name.

mod settings;

mod field;

mod option;

mod table;

mod walking;

pub(crate) use field::{OptionKind, OptionValue};
pub(crate) use option::{DialogSection, OutputOption, OutputTarget};
pub(crate) use settings::OutputSettings;
pub(crate) use table::OUTPUT_OPTIONS;
