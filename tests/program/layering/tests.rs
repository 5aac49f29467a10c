//! The rules applied to this crate, and to made-up crates that break each of them.

use std::path::Path;

use super::modules::Sources;
use super::rules::{Breach, violations};

#[test]
fn imports_run_one_way_in_every_folder() {
    let mut sources = Sources::new();
    read_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), "", &mut sources);
    let lines: Vec<String> = (violations(&sources).iter())
        .map(|violation| format!("src/{}: {:?} {}", violation.file, violation.breach, violation.target))
        .collect();
    assert!(lines.is_empty(), "the rules in tests/program/layering/mod.rs are broken:\n{}", lines.join("\n"));
}

fn read_folder(folder: &Path, prefix: &str, sources: &mut Sources) {
    for entry in folder.read_dir().unwrap() {
        let entry = entry.unwrap();
        let name = format!("{prefix}{}", entry.file_name().display());
        if entry.path().is_dir() {
            read_folder(&entry.path(), &format!("{name}/"), sources);
        } else if name.ends_with(".rs") {
            sources.insert(name, std::fs::read_to_string(entry.path()).unwrap());
        }
    }
}

/// The breaches in one file of a small and otherwise sound crate, if that file has this text.
fn breaches(file: &str, text: &str) -> Vec<Breach> {
    let files = [
        ("lib.rs", "pub mod base; pub(crate) mod backend; mod ui; #[cfg(test)] mod testing;"),
        ("base.rs", ""),
        ("backend/mod.rs", "mod low; pub(super) mod deep; mod high; pub use low::Low; struct Own;"),
        ("backend/low.rs", "pub struct Low;"),
        ("backend/deep/mod.rs", "pub(in crate::backend) mod first; mod second;"),
        ("backend/deep/first.rs", ""),
        ("backend/deep/second.rs", ""),
        ("backend/high.rs", ""),
        ("ui.rs", ""),
        ("testing.rs", ""),
        (file, text),
    ];
    let mut sources = Sources::new();
    for (file, text) in files {
        sources.insert(file.into(), text.into());
    }
    let in_file = violations(&sources).into_iter().filter(|violation| violation.file == file);
    in_file.map(|violation| violation.breach).collect()
}

#[test]
fn an_import_from_a_later_module_is_found_however_it_is_spelled() {
    for (file, text) in [
        ("base.rs", "use crate::ui::App;"),
        ("base.rs", "use crate::{backend as later};"),
        ("base.rs", "use super::{base::{self}, backend::{Low, Own}};"),
        ("base.rs", "fn f<'a>(c: &'a str) { g('\"', '\\'', r#\"\"\"#); m!(crate::ui::open()) }"),
        ("base.rs", "#[cfg(test)] mod tests {} mod inline { use super::super::ui::App; }"),
        ("base.rs", "#[cfg(not(test))] mod product { use crate::ui::App; }"),
        ("backend/low.rs", "use super::high::*;"),
        ("backend/low.rs", "use crate::backend; fn f() { backend::high::g() }"),
        ("backend/deep/first.rs", "use self::super::second::Item;"),
        ("backend/deep/second.rs", "pub use crate::backend::high::Item;"),
    ] {
        let found = breaches(file, text);
        assert_eq!(found.first(), Some(&Breach::ImportsFromLaterModule), "{file}: {text}");
    }
}

#[test]
fn an_import_from_a_parent_is_found_even_if_the_parent_only_reexports_it() {
    for text in ["use super::Own;", "use super::Low;", "use super::*;", "use crate::backend::Low;"] {
        assert_eq!(breaches("backend/high.rs", text), [Breach::ImportsFromParent], "{text}");
    }
    let by_alias = "use crate::backend::{self}; fn f() -> backend::Own {}";
    assert_eq!(breaches("backend/deep/first.rs", by_alias), [Breach::ImportsFromParent]);
}

#[test]
fn a_stray_file_and_a_library_out_of_its_place_are_found() {
    assert_eq!(breaches("backend/deep/stray.rs", ""), [Breach::NotInTheTree]);
    assert_eq!(breaches("base.rs", "use egui::Ui;"), [Breach::UsesEgui]);
    assert_eq!(breaches("ui.rs", "fn f(_: opencl3::Device) {}"), [Breach::UsesOpenCl]);
}

#[test]
fn imports_from_below_and_imports_in_tests_are_allowed() {
    for (file, text) in [
        ("ui.rs", "use crate::{base, backend::{Low, Own}}; use egui::Ui;"),
        ("backend/high.rs", "use super::low::Low; use super::deep::first; use opencl3::Device;"),
        ("backend/deep/second.rs", "use super::first::Item; pub(in crate::backend) fn f() {}"),
        (
            "base.rs",
            "// crate::ui::App\nconst TEXT: &str = \"crate::ui::App\"; mod inline { use super::TEXT; }",
        ),
        ("base.rs", "#[cfg(test)] pub(crate) mod tests { use crate::ui::App; }"),
        ("testing.rs", "use super::*; use opencl3::Device;"),
    ] {
        assert_eq!(breaches(file, text), [], "{file}: {text}");
    }
}
