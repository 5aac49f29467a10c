//! `tilewright filters`.

use serde_json::json;

use crate::base::error::Result;
use crate::cli::output::print::{self, Json};
use crate::filters::{FILTERS, Filter, Param, ParamKind, SHAPES, ShapeKind, find, find_shape};

#[derive(clap::Args)]
#[group(skip)]
pub(in crate::cli) struct FiltersArguments {
    /// Describe this filter or mask:SHAPE alone, in full
    #[arg(id = "filter", value_name = "NAME")]
    name: Option<String>,
    #[command(flatten)]
    json: Json,
}

pub(in crate::cli) fn run(FiltersArguments { name, json }: FiltersArguments) -> Result<()> {
    let Some(name) = name else {
        let document: Vec<_> = FILTERS.iter().map(|filter| Entry::of_filter(filter).to_json()).collect();
        return json.print(&document, || entries().map(|entry| entry.describe()).collect());
    };
    let entry = match name.strip_prefix("mask:") {
        Some(shape) => Entry::of_shape(find_shape(shape)?),
        None => Entry::of_filter(find(&name)?),
    };
    json.print(&[entry.to_json()], || {
        format!("{}{}\n\nExample: {}", entry.describe(), entry.definition, entry.example)
    })
}

/// A filter or a mask's shape.
pub(super) struct Entry {
    /// As it is typed.
    pub name: String,
    pub summary: &'static str,
    definition: &'static str,
    pub example: &'static str,
    pub params: &'static [Param],
}

pub(super) fn entries() -> impl Iterator<Item = Entry> {
    FILTERS
        .iter()
        .map(|filter| Entry::of_filter(filter))
        .chain(SHAPES.iter().map(|shape| Entry::of_shape(shape)))
}

impl Entry {
    fn of_filter(&Filter { name, summary, definition, example, params, .. }: &Filter) -> Self {
        Self { name: name.into(), summary, definition, example, params }
    }

    fn of_shape(&ShapeKind { name, summary, definition, example, params, .. }: &ShapeKind) -> Self {
        Self { name: format!("mask:{name}"), summary, definition, example, params }
    }

    fn to_json(&self) -> serde_json::Value {
        json!({
            "name": self.name,
            "summary": self.summary,
            "definition": self.definition,
            "example": self.example,
            "parameters": Vec::from_iter(self.params.iter().map(param_json)),
        })
    }

    fn describe(&self) -> String {
        let mut rows = Vec::new();
        for param in self.params {
            rows.push((param.name, param.help.to_owned()));
            rows.push(("", format!("({})", takes(param))));
        }
        format!("{}: {}\n{}\n", self.name, self.summary, print::table(rows))
    }
}

/// What a parameter accepts, and what it is if left out.
pub(super) fn takes(param: &Param) -> String {
    match param.default {
        Some(default) => format!("{}; default {default}", param.accepts()),
        None if param.required => format!("{}; required", param.accepts()),
        None => param.accepts(),
    }
}

fn param_json(param: &Param) -> serde_json::Value {
    let mut entry = json!({
        "name": param.name,
        "help": param.help,
        "accepts": param.accepts(),
        "required": param.required,
        "default": param.default,
    });
    match &param.kind {
        ParamKind::Number(number) | ParamKind::Triple(number) => {
            entry["min"] = json!(number.range.start());
            entry["max"] = json!(number.range.end());
        }
        ParamKind::Choice(options) => {
            entry["choices"] = json!(Vec::from_iter(options.iter().map(|choice| choice.name)))
        }
        _ => {}
    }
    entry
}
