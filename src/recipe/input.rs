//! How the file is to be read: a recipe's `[input]` table, or the same options typed.

use std::path::Path;

use toml::Table;

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::codec::Camera;
use crate::colour::Profile;
use crate::colour::develop::{Development, Look};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct InputSettings {
    /// Overrules the picture's own profile.
    pub profile: Option<Profile>,
    /// Counted from 1.
    pub page: Option<usize>,
    /// Whether the later pages follow, in which case `page` is the first.
    pub all_pages: bool,
    /// Only a raw file has a use for it.
    pub development: Development,
}

impl InputSettings {
    /// A path may be relative to `base`.
    pub fn set(&mut self, key: &str, typed: &str, base: &Path) -> Result<()> {
        let (key, typed) = (key.to_lowercase(), typed.trim());
        let within = |[low, high]: [f64; 2]| match typed.replace('−', "-").parse() {
            Ok(number) if (low..=high).contains(&number) => Ok(Some(number)),
            _ => Err(Error::usage(format!("{key} must be a number from {low} to {high}"))),
        };
        match key.as_str() {
            "profile" => self.profile = Some(Profile::named(typed, base).map_err(Error::into_usage)?),
            "page" if typed.eq_ignore_ascii_case("all") => (self.page, self.all_pages) = (Some(1), true),
            "page" => match typed.parse() {
                Ok(page @ 1..) => (self.page, self.all_pages) = (Some(page), false),
                _ => return Err(Error::usage("page must be a whole number from 1 up, or all")),
            },
            "develop" => match Look::ALL.into_iter().find(|look| look.name().eq_ignore_ascii_case(typed)) {
                None => {
                    return Err(Error::usage(text::unknown("development", typed, Look::ALL.map(Look::name))));
                }
                look => self.development.look = look,
            },
            "kelvin" => self.development.kelvin = within(Camera::KELVINS)?,
            "tint" => self.development.tint = within([-Camera::LARGEST_TINT, Camera::LARGEST_TINT])?,
            _ => {
                return Err(Error::usage(text::unknown(
                    "setting",
                    &key,
                    ["profile", "page", "develop", "kelvin", "tint"],
                )));
            }
        }
        Ok(())
    }

    /// The same for one page alone.
    pub fn for_page(&self, page: usize) -> Self {
        Self { page: Some(page), all_pages: false, ..self.clone() }
    }

    /// These, with whatever they leave out taken from `others`.
    pub fn or(self, others: Self) -> Self {
        let (own, other) = (self.development, others.development);
        Self {
            profile: self.profile.or(others.profile),
            page: self.page.or(others.page),
            all_pages: if self.page.is_some() { self.all_pages } else { others.all_pages },
            development: Development {
                look: own.look.or(other.look),
                kelvin: own.kelvin.or(other.kelvin),
                tint: own.tint.or(other.tint),
            },
        }
    }

    pub(super) fn to_table(&self) -> Table {
        let Development { look, kelvin, tint } = self.development;
        let entries = [
            ("profile", self.profile.as_ref().and_then(Profile::name).map(Into::into)),
            ("page", self.page.map(|page| if self.all_pages { "all".into() } else { (page as i64).into() })),
            ("develop", look.map(|look| look.name().into())),
            ("kelvin", kelvin.map(Into::into)),
            ("tint", tint.map(Into::into)),
        ];
        entries.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect()
    }
}
