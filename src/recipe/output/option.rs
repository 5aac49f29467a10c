//! What an output option declares about itself.

use super::field::{OptionField, OptionKind, OptionValue};
use super::settings::OutputSettings;
use crate::codec::Format;
use crate::raster::Depth;

pub(crate) struct OutputOption {
    /// Its key in a recipe, and its flag on the command line.
    pub key: &'static str,
    /// Its name in the window.
    pub label: &'static str,
    /// Its line in `--help` and the man page.
    pub help: &'static str,
    /// What stands for its value in `--help`. A switch has none.
    pub value_name: Option<&'static str>,
    /// Where the export dialog shows it. With `None`, only recipes and the command line set it.
    pub section: Option<DialogSection>,
    pub(super) field: &'static dyn OptionField,
    /// Whether it has an effect on this output. With `None`, it has one on every output.
    pub(super) only_if: Option<fn(&OutputTarget) -> bool>,
    /// What the job uses while it is not set. The dialog's control starts there.
    pub(super) default: fn(&OutputTarget) -> Option<OptionValue>,
    /// Whether this output can take a value. The dialog leaves out the choices that it cannot.
    pub(super) allows: fn(&OutputTarget, OptionValue) -> bool,
    /// An option without a control of its own, which this one's control sets too.
    pub(super) also_sets: Option<&'static OutputOption>,
}

/// A part of the export dialog.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DialogSection {
    /// Beside the list of formats.
    Format,
    /// How the pixels are stored.
    Encoding,
    /// What is done to a picture that others will get.
    Sharing,
}

/// The output that options are being chosen for.
#[derive(Clone, Copy)]
pub(crate) struct OutputTarget<'a> {
    /// `None` while the output's name gives no format.
    pub format: Option<&'a Format>,
    pub settings: &'a OutputSettings,
    pub input_depth: Depth,
}

impl OutputOption {
    /// An option for every output, with no default and no control. An entry overrides what differs.
    pub(super) const fn new(
        key: &'static str,
        label: &'static str,
        help: &'static str,
        field: &'static dyn OptionField,
    ) -> Self {
        Self {
            key,
            label,
            help,
            value_name: None,
            section: None,
            field,
            only_if: None,
            default: |_| None,
            allows: |_, _| true,
            also_sets: None,
        }
    }

    pub fn kind(&self) -> OptionKind {
        self.field.kind()
    }

    /// `None` if it is not set. A switch that is off is not set.
    pub fn get(&self, settings: &OutputSettings) -> Option<OptionValue> {
        self.field.get(settings)
    }

    /// `value` must be of this option's [`kind`](Self::kind).
    pub fn set(&self, settings: &mut OutputSettings, value: OptionValue) {
        self.field.set(settings, value);
    }

    pub fn applies_to(&self, target: &OutputTarget) -> bool {
        self.only_if.is_none_or(|condition| condition(target))
    }

    /// The kind of its control: as [`Self::kind`], with only the choices that `target` can take.
    pub fn control_kind(&self, target: &OutputTarget) -> OptionKind {
        let mut kind = self.kind();
        if let OptionKind::Choice(choices) = &mut kind {
            choices.retain(|choice| (self.allows)(target, OptionValue::Choice(choice.name)));
        }
        kind
    }

    /// What its control shows: its value if `target` can take that, or else its default.
    pub fn control_value(&self, target: &OutputTarget) -> Option<OptionValue> {
        let value = self.get(target.settings).filter(|value| (self.allows)(target, value.clone()));
        value.or_else(|| self.default_for(target))
    }

    /// `None` for a switch, which is off, and for an option whose default is the input's own value.
    pub fn default_for(&self, target: &OutputTarget) -> Option<OptionValue> {
        (self.default)(target)
    }

    /// Does what changing its control does.
    pub fn set_by_control(&self, settings: &mut OutputSettings, value: OptionValue) {
        self.set(settings, value.clone());
        if let Some(other) = self.also_sets {
            other.set(settings, value);
        }
    }
}
