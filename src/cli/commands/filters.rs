//! `tilewright filters`.

use serde_json::json;

use crate::base::error::Result;
use crate::cli::output::print::{self, Json};
use crate::filters::{FILTERS, Filter, Kind, Param};

pub(in crate::cli) fn run(json: Json) -> Result<()> {
    let document: Vec<_> = (FILTERS.iter())
        .map(|filter| {
            let parameters: Vec<_> = filter.params.iter().map(as_json).collect();
            json!({
                "name": filter.name, "summary": filter.summary, "definition": filter.definition,
                "example": filter.example, "parameters": parameters,
            })
        })
        .collect();
    json.print(&document, || FILTERS.iter().map(|filter| describe(filter)).collect())
}

fn as_json(param: &Param) -> serde_json::Value {
    let mut entry = json!({
        "name": param.name, "help": param.help, "accepts": param.accepts(),
        "required": param.required, "default": param.default,
    });
    match &param.kind {
        Kind::Number(number) | Kind::Triple(number) => {
            (entry["min"], entry["max"]) = (json!(number.range.start()), json!(number.range.end()));
        }
        Kind::Choice(options) => {
            entry["choices"] = json!(Vec::from_iter(options.iter().map(|choice| choice.name)))
        }
        _ => {}
    }
    entry
}

fn describe(filter: &Filter) -> String {
    let row = |param: &Param| {
        let left_out = param.default.map(|default| format!("; default {default}"));
        let left_out = left_out.unwrap_or(if param.required { "; required".into() } else { String::new() });
        [(param.name, param.help.to_owned()), ("", format!("({}{left_out})", param.accepts()))]
    };
    format!("{}: {}\n{}\n", filter.name, filter.summary, print::table(filter.params.iter().flat_map(row)))
}
