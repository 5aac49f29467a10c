//! A filter's declaration, and a step: a filter with its values.

use std::fmt;
use std::path::Path;

use super::chain::Chain;
use super::param::Param;
use super::value::Value;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::raster::Histogram;

#[derive(Debug)]
pub(crate) struct Filter {
    pub name: &'static str,
    /// Its name in the window.
    pub label: &'static str,
    pub group: Group,
    pub summary: &'static str,
    /// What it computes, for the manual.
    pub definition: &'static str,
    /// A step that shows it off: the manual pictures it, and the tests run it on every backend.
    pub example: &'static str,
    pub params: &'static [Param],
    /// Refuses values that are wrong only in combination.
    pub check: fn(&Step) -> Result<()>,
    pub lower: Lower,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Group {
    Tone,
    Colour,
    Detail,
    Geometry,
}

#[derive(Debug)]
pub(crate) enum Lower {
    Direct(fn(&Step, &mut Chain) -> Result<()>),
    /// From a histogram of the whole picture as it reaches the step.
    Measured(fn(&Step, &mut Chain, &Histogram)),
    /// Directly, once `fill` has measured those parameters that have neither value nor default.
    Filled {
        fill: fn(&Step, &Chain, &Histogram) -> Result<Step>,
        lower: fn(&Step, &mut Chain) -> Result<()>,
    },
}

/// For a filter whose parameters are independent.
pub(crate) fn any_combination(_: &Step) -> Result<()> {
    Ok(())
}

impl Filter {
    pub fn param(&self, name: &str) -> Result<&'static Param> {
        self.position(name).map(|index| &self.params[index])
    }

    fn position(&self, name: &str) -> Result<usize> {
        let unknown =
            || Error::usage(text::unknown("parameter", name, self.params.iter().map(|param| param.name)));
        self.params.iter().position(|param| param.name.eq_ignore_ascii_case(name)).ok_or_else(unknown)
    }
}

/// Each value that it holds is one that its parameter allows.
#[derive(Clone)]
pub(crate) struct Step {
    pub filter: &'static Filter,
    pub enabled: bool,
    values: Vec<Option<Value>>,
}

impl Step {
    /// With the values that the window starts from.
    pub fn new(filter: &'static Filter) -> Self {
        let values = filter.params.iter().map(|param| param.parse(param.start?, Path::new("")).ok());
        Self { filter, enabled: true, values: values.collect() }
    }

    /// From names and values as they are typed, all checked. Paths may be relative to `base`.
    pub fn from_text(filter: &'static Filter, typed: &[(String, String)], base: &Path) -> Result<Self> {
        let mut step = Self { filter, enabled: true, values: vec![None; filter.params.len()] };
        for (name, text) in typed {
            let index = filter.position(name)?;
            let param = &filter.params[index];
            if let Some((other, _)) =
                step.given().find(|(other, _)| other.name == param.name || clash(param, other))
            {
                return Err(Error::usage(match other.name == param.name {
                    true => format!("{name} is given twice"),
                    false => format!("give {} or {name}, not both", other.name),
                }));
            }
            step.values[index] = Some(param.parse(text, base)?);
        }
        step.check().map(|()| step)
    }

    /// The value that was given, or else the default.
    pub fn get(&self, name: &str) -> Option<Value> {
        let index = self.filter.position(name).ok()?;
        self.values[index].clone().or_else(|| self.filter.params[index].default_value())
    }

    /// Sets a value, and clears those that cannot go with it.
    pub fn set(&mut self, name: &str, value: Value) -> Result<()> {
        let index = self.filter.position(name)?;
        let param = &self.filter.params[index];
        if !param.allows(&value) {
            return Err(param.refusal(&value.to_string()));
        }
        for (other, value) in self.filter.params.iter().zip(&mut self.values) {
            value.take_if(|_| clash(param, other));
        }
        self.values[index] = Some(value);
        Ok(())
    }

    pub fn clear(&mut self, name: &str) {
        if let Ok(index) = self.filter.position(name) {
            self.values[index] = None;
        }
    }

    pub fn given(&self) -> impl Iterator<Item = (&'static Param, &Value)> {
        self.filter
            .params
            .iter()
            .zip(&self.values)
            .filter_map(|(param, value)| Some((param, value.as_ref()?)))
    }

    /// Whether nothing is missing and the values go together.
    pub fn check(&self) -> Result<()> {
        match self
            .filter
            .params
            .iter()
            .zip(&self.values)
            .find(|(param, value)| param.required && value.is_none())
        {
            Some((param, _)) => {
                Err(Error::usage(format!("{} is missing; give {}", param.name, param.accepts())))
            }
            None => (self.filter.check)(self),
        }
    }

    /// Whether [`Self::lower`] needs a histogram of the picture as it reaches this step.
    pub fn needs_histogram(&self) -> bool {
        self.enabled
            && match self.filter.lower {
                Lower::Direct(_) => false,
                Lower::Measured(_) => true,
                Lower::Filled { .. } => self.filter.params.iter().any(|param| self.get(param.name).is_none()),
            }
    }

    /// The step with what it would measure written in, so that other pictures get the same
    /// treatment. A step that has no parameters for its measurements comes back unchanged.
    pub fn measured(&self, histogram: &Histogram, chain: &Chain) -> Result<Self> {
        match self.filter.lower {
            Lower::Filled { fill, .. } => fill(self, chain, histogram),
            _ => Ok(self.clone()),
        }
    }

    /// Adds the step's passes to `chain`, unless it is switched off.
    pub fn lower(&self, chain: &mut Chain, histogram: Option<&Histogram>) -> Result<()> {
        if !self.enabled {
            return Ok(());
        }
        let histogram = || histogram.ok_or_else(|| Error::failed("the picture has not been measured"));
        let mut lower = || {
            self.check()?;
            match self.filter.lower {
                Lower::Measured(lower) => histogram().map(|histogram| lower(self, chain, histogram)),
                Lower::Filled { fill, lower } if self.needs_histogram() => {
                    lower(&fill(self, chain, histogram()?)?, chain)
                }
                Lower::Direct(lower) | Lower::Filled { lower, .. } => lower(self, chain),
            }
        };
        lower().map_err(|error| error.at(self.filter.name))
    }

    pub fn optional_number(&self, name: &str) -> Option<f64> {
        if let Value::Number(number) = self.get(name)? { Some(number) } else { None }
    }

    pub fn triple(&self, name: &str) -> Option<[f64; 3]> {
        if let Value::Triple(numbers) = self.get(name)? { Some(numbers) } else { None }
    }

    /// For a number that is required or has a default.
    pub fn number(&self, name: &str) -> f64 {
        self.optional_number(name)
            .unwrap_or_else(|| panic!("{name} is a number that {} always has", self.filter.name))
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.get(name) == Some(Value::Switch(true))
    }

    pub fn choice(&self, name: &str) -> &'static str {
        if let Some(Value::Choice(chosen)) = self.get(name) { chosen } else { "" }
    }
}

fn clash(a: &Param, b: &Param) -> bool {
    a.excludes.contains(&b.name) || b.excludes.contains(&a.name)
}

impl PartialEq for Step {
    fn eq(&self, other: &Self) -> bool {
        (self.filter.name, self.enabled, &self.values) == (other.filter.name, other.enabled, &other.values)
    }
}

/// As on the command line.
impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.filter.name)?;
        for (index, (param, value)) in self.given().enumerate() {
            write!(f, "{}{}={value}", if index == 0 { ':' } else { ',' }, param.name)?;
        }
        Ok(())
    }
}

impl fmt::Debug for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{self}{}", if self.enabled { "" } else { " (off)" })
    }
}
