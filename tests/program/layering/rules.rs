//! Holds each path that a module mentions against the rules.

use std::collections::BTreeSet;

use super::modules::{ItemPath, Modules, Sources, read_crate};

/// A chain of re-exports longer than this is a name that stands for itself, as a macro's does.
const MOST_REEXPORTS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Breach {
    /// No `mod` line leads to the file, so nothing in it has been checked.
    NotInTheTree,
    ImportsFromLaterModule,
    ImportsFromParent,
    UsesEgui,
    UsesOpenCl,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Violation {
    pub file: String,
    pub breach: Breach,
    /// The file or the crate that is imported from.
    pub target: String,
}

pub fn violations(sources: &Sources) -> BTreeSet<Violation> {
    let modules = read_crate(sources);
    let mut violations = BTreeSet::new();
    for file in sources.keys() {
        if file != "main.rs" && !modules.values().any(|module| module.file == *file) {
            violations.insert(Violation {
                file: file.clone(),
                breach: Breach::NotInTheTree,
                target: String::new(),
            });
        }
    }
    for (path, module) in &modules {
        for mention in &module.mentions {
            if let Some((breach, target)) = judge(&modules, path, mention) {
                violations.insert(Violation { file: module.file.clone(), breach, target });
            }
        }
    }
    violations
}

fn judge(modules: &Modules, importer: &[String], mention: &[String]) -> Option<(Breach, String)> {
    let is_test_only = modules[importer].is_test_only;
    let folder = importer.first().map_or("", String::as_str);
    match mention[0].as_str() {
        name @ ("egui" | "eframe") if folder != "ui" => return Some((Breach::UsesEgui, name.into())),
        _ if is_test_only => return None,
        name @ "opencl3" if folder != "backend" => return Some((Breach::UsesOpenCl, name.into())),
        _ => {}
    }
    for source in sources_of(modules, importer, mention) {
        if let Some(breach) =
            direction(modules, file_module(modules, importer), file_module(modules, &source))
        {
            return Some((breach, modules[&source].file.clone()));
        }
    }
    None
}

/// The modules that a mention takes something from: each that imports or re-exports the name on the
/// way, and last the one that defines it. A path into another crate ends the list.
fn sources_of(modules: &Modules, importer: &[String], mention: &[String]) -> Vec<ItemPath> {
    let mut sources = Vec::new();
    let mut module = importer.to_vec();
    let mut names = mention.to_vec();
    while sources.len() < MOST_REEXPORTS {
        let Some(item) = walk(modules, &mut module, &names) else {
            // Naming a module above takes nothing from it yet. What is used through it is judged then.
            if !importer.starts_with(&module) {
                sources.push(module);
            }
            break;
        };
        sources.push(module.clone());
        match modules[&module].imports.get(&names[item]) {
            Some(original) => names = [original, &names[item + 1..]].concat(),
            None => break,
        }
    }
    sources
}

/// Moves `module` along a path, and returns the index of the first name that is not a module's.
fn walk(modules: &Modules, module: &mut ItemPath, names: &[String]) -> Option<usize> {
    for (index, name) in names.iter().enumerate() {
        match name.as_str() {
            "crate" => module.clear(),
            "self" => {}
            "super" => module.truncate(module.len() - 1),
            _ if modules[module].children.contains(name) => module.push(name.clone()),
            _ => return Some(index),
        }
    }
    None
}

/// The rules are about files, so an inline module counts as the module of its file.
fn file_module<'a>(modules: &Modules, mut path: &'a [String]) -> &'a [String] {
    while modules[path].is_inline {
        path = &path[..path.len() - 1];
    }
    path
}

fn direction(modules: &Modules, importer: &[String], source: &[String]) -> Option<Breach> {
    if source.starts_with(importer) {
        return None;
    }
    if importer.starts_with(source) {
        return Some(Breach::ImportsFromParent);
    }
    let shared = importer.iter().zip(source).take_while(|(a, b)| a == b).count();
    let listed = &modules[&importer[..shared]].children;
    let place = |path: &[String]| listed.iter().position(|name| *name == path[shared]);
    (place(source) > place(importer)).then_some(Breach::ImportsFromLaterModule)
}
