//! The values that are given for a table of parameters.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::param::{Former, Param};
use super::value::{FromValue, IntoValue, Value};
use crate::base::error::{Error, Result};
use crate::base::text;

/// Whether the files that values name must be readable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Files {
    Needed,
    /// One that cannot be read becomes a [`Value::Unread`].
    Optional,
}

/// Each value that it holds is one that its parameter allows, or an unread file.
#[derive(Clone)]
pub(crate) struct Arguments {
    params: &'static [Param],
    /// One for each parameter. Clones share them, as undo keeps many copies of many shapes.
    values: Arc<[Option<Value>]>,
}

impl Arguments {
    /// With the values that the window starts from.
    pub(in crate::filters) fn starting(params: &'static [Param]) -> Self {
        let values = params.iter().map(|param| param.parse(param.start?, Path::new("")).ok());
        Self { params, values: values.collect() }
    }

    /// From names and values as they are typed. Paths may be relative to `base`.
    pub(super) fn parse(
        params: &'static [Param],
        typed: &[(String, String)],
        base: &Path,
        files: Files,
    ) -> Result<Self> {
        let mut arguments = Self { params, values: vec![None; params.len()].into() };
        for (name, text) in typed {
            let index = arguments.position(name)?;
            let param = &params[index];
            if arguments.values[index].is_some() {
                return Err(Error::usage(format!("{name} is given twice")));
            }
            if let Some((other, _)) = arguments.given().find(|(other, _)| clash(param, other)) {
                return Err(Error::usage(format!("give {} or {name}, not both", other.name)));
            }
            Arc::make_mut(&mut arguments.values)[index] = Some(match param.parse(text, base) {
                Err(_) if files == Files::Optional && param.takes_file() && !text.trim().is_empty() => {
                    Value::Unread(std::path::absolute(base.join(text.trim()))?)
                }
                parsed => parsed?,
            });
        }
        Ok(arguments)
    }

    /// A parameter that has a [`Former`] value is never left out, so that no later reader has to guess.
    pub(super) fn spell_out_changed_defaults(&mut self) {
        for (index, param) in self.params.iter().enumerate() {
            if let (Some(Former { value, is_implied }), None) = (param.former, &self.values[index]) {
                let value = if is_implied(&|name| self.get(name).is_some()) {
                    Some(Value::Choice(value))
                } else {
                    param.default_value()
                };
                Arc::make_mut(&mut self.values)[index] = value;
            }
        }
    }

    /// The value of a parameter that is required or has a default.
    pub fn value<T: FromValue>(&self, param: &Param<T>) -> T {
        self.optional(param).expect("the parameter is required or has a default")
    }

    /// The value that was given, or else the default, if there is one.
    pub fn optional<T: FromValue>(&self, param: &Param<T>) -> Option<T> {
        T::from_value(self.get(param.name)?)
    }

    /// Like [`Self::optional`], for code that walks a table and so has only the name.
    pub fn get(&self, name: &str) -> Option<Value> {
        let index = self.params.iter().position(|param| param.name == name)?;
        self.values[index].clone().or_else(|| self.params[index].default_value())
    }

    /// Sets a value, and clears those that cannot go with it.
    pub fn set(&mut self, name: &str, value: Value) -> Result<()> {
        let index = self.position(name)?;
        let param = &self.params[index];
        if !param.allows(&value) {
            return Err(param.refusal(&value.to_string()));
        }
        for (other, value) in self.params.iter().zip(Arc::make_mut(&mut self.values)) {
            if clash(param, other) {
                *value = None;
            }
        }
        Arc::make_mut(&mut self.values)[index] = Some(value);
        Ok(())
    }

    /// The same, for code that knows the parameter. A value that it does not allow changes nothing.
    pub fn put<T: IntoValue>(&mut self, param: &Param<T>, value: T) {
        self.set(param.name, value.into_value()).ok();
    }

    /// Whether any value is what its parameter was before it was one.
    pub fn has_former_value(&self) -> bool {
        self.given().any(|(param, value)| param.was_formerly(value))
    }

    /// How many positions its lists hold.
    pub fn points(&self) -> usize {
        self.given()
            .map(|(_, value)| if let Value::Positions(positions) = value { positions.len() } else { 0 })
            .sum()
    }

    pub fn clear(&mut self, name: &str) {
        if let Ok(index) = self.position(name) {
            Arc::make_mut(&mut self.values)[index] = None;
        }
    }

    /// What the window starts a parameter from, or else its default.
    pub fn resting(&self, name: &str) -> Option<Value> {
        Self::starting(self.params).get(name)
    }

    /// The values that were given, without the defaults.
    pub fn given(&self) -> impl Iterator<Item = (&'static Param, &Value)> {
        self.params.iter().zip(&*self.values).filter_map(|(param, value)| Some((param, value.as_ref()?)))
    }

    pub(super) fn unread_file(&self) -> Option<&Path> {
        self.given().find_map(|(_, value)| if let Value::Unread(path) = value { Some(&**path) } else { None })
    }

    /// Tries again to read the files that could not be.
    pub(super) fn read_files(&mut self) -> Result<()> {
        for (param, value) in self.params.iter().zip(Arc::make_mut(&mut self.values)) {
            if let Some(Value::Unread(path)) = value {
                *value = Some(param.parse(&path.to_string_lossy(), Path::new(""))?);
            }
        }
        Ok(())
    }

    pub(super) fn check_required(&self) -> Result<()> {
        for (param, value) in self.params.iter().zip(&*self.values) {
            if param.required && value.is_none() {
                return Err(Error::usage(format!("{} is missing; give {}", param.name, param.accepts())));
            }
        }
        Ok(())
    }

    fn position(&self, name: &str) -> Result<usize> {
        let names = self.params.iter().map(|param| param.name);
        let found = names.clone().position(|known| known.eq_ignore_ascii_case(name));
        found.ok_or_else(|| Error::usage(text::unknown("parameter", name, names)))
    }
}

fn clash(a: &Param, b: &Param) -> bool {
    a.excludes.contains(&b.name) || b.excludes.contains(&a.name)
}

impl PartialEq for Arguments {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.values, &other.values) || self.values == other.values
    }
}

/// As on the command line: `key=value,key=value`.
impl fmt::Display for Arguments {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (index, (param, value)) in self.given().enumerate() {
            write!(f, "{}{}={value}", if index == 0 { "" } else { "," }, param.name)?;
        }
        Ok(())
    }
}
