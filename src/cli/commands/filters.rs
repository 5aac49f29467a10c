//! `tilewright filters`.

use serde_json::json;

use crate::base::error::Result;
use crate::cli::output::print::{self, Json};
use crate::filters::{FILTERS, Filter, Param, ParamKind, SHAPES};

pub(in crate::cli) fn run(json: Json) -> Result<()> {
    let document: Vec<_> = FILTERS.iter().map(|filter| filter_json(filter)).collect();
    json.print(&document, || {
        let filters = FILTERS.iter().map(|filter| describe(filter.name, filter.summary, filter.params));
        let shapes =
            SHAPES.iter().map(|shape| describe(&format!("mask:{}", shape.name), shape.summary, shape.params));
        filters.chain(shapes).collect()
    })
}

fn filter_json(filter: &Filter) -> serde_json::Value {
    json!({
        "name": filter.name,
        "summary": filter.summary,
        "definition": filter.definition,
        "example": filter.example,
        "parameters": Vec::from_iter(filter.params.iter().map(param_json)),
    })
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

fn describe(name: &str, summary: &str, params: &[Param]) -> String {
    let mut rows = Vec::new();
    for param in params {
        let if_left_out = match param.default {
            Some(default) => format!("; default {default}"),
            None if param.required => "; required".into(),
            None => String::new(),
        };
        rows.push((param.name, param.help.to_owned()));
        rows.push(("", format!("({}{if_left_out})", param.accepts())));
    }
    format!("{name}: {summary}\n{}\n", print::table(rows))
}
