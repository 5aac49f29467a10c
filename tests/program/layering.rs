//! Modules import one way: each only from those that `lib.rs` lists before it.

use std::path::{Path, PathBuf};

fn files_under(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.with_extension("rs")],
    }
}

/// The first name of each path that begins with `crate::`, braces included.
fn imports(source: &str) -> Vec<&str> {
    let groups = source.split("crate::").skip(1).map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split(';').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    groups
        .flatten()
        .filter_map(|path| path.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next())
        .collect()
}

#[test]
fn each_module_imports_only_from_those_before_it() {
    let root = std::fs::read_to_string("src/lib.rs").unwrap();
    let order: Vec<&str> =
        root.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();
    assert!(order.len() > 12, "{order:?}");
    for (rank, module) in order.iter().enumerate() {
        for file in files_under(&Path::new("src").join(module)) {
            let text = std::fs::read_to_string(&file).unwrap();
            for import in imports(&text) {
                assert!(!order[rank + 1..].contains(&import), "{} imports {import}", file.display());
            }
            let interface = ["egui::", "eframe::"].iter().any(|name| text.contains(name));
            assert!(!interface || *module == "ui", "{} uses egui", file.display());
            assert!(
                !text.contains("opencl3::")
                    || *module == "backend"
                    || file.to_string_lossy().contains("tests")
            );
        }
    }
}
