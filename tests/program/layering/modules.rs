//! Reads a crate's tree of modules from its sources, with the paths that each module mentions.

use std::collections::BTreeMap;

use super::tokens::{is_word, tokens};

/// Each file's text, by its path below `src`.
pub type Sources = BTreeMap<String, String>;

/// The names in a path, such as `["super", "scan", "resolve"]`.
pub type ItemPath = Vec<String>;

/// Every module, by its path from the crate's root.
pub type Modules = BTreeMap<ItemPath, Module>;

#[derive(Default)]
pub struct Module {
    pub file: String,
    /// Whether it is written inside its parent's file.
    pub is_inline: bool,
    pub is_test_only: bool,
    /// In the order of their `mod` lines.
    pub children: Vec<String>,
    /// What each name that a `use` brings in stands for, as it is written.
    pub imports: BTreeMap<String, ItemPath>,
    /// Every path in a `use` or in the code, as it is written.
    pub mentions: Vec<ItemPath>,
}

pub fn read_crate(sources: &Sources) -> Modules {
    let mut modules = Modules::new();
    read_file(sources, &mut modules, Vec::new(), Module { file: "lib.rs".into(), ..Module::default() });
    modules
}

fn read_file(sources: &Sources, modules: &mut Modules, path: ItemPath, module: Module) {
    let source = sources.get(&module.file).unwrap_or_else(|| panic!("{} is missing", module.file));
    Parser { sources, modules, tokens: tokens(source), position: 0 }.read_module(path, module);
}

struct Parser<'a> {
    sources: &'a Sources,
    modules: &'a mut Modules,
    tokens: Vec<&'a str>,
    position: usize,
}

impl<'a> Parser<'a> {
    /// An empty token marks the end of the file.
    fn peek(&self) -> &'a str {
        self.tokens.get(self.position).copied().unwrap_or_default()
    }

    fn take(&mut self) -> &'a str {
        let token = self.peek();
        self.position += 1;
        token
    }

    fn take_if(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token;
        self.position += usize::from(is_next);
        is_next
    }

    /// Reads to the end of the file, or to the brace that closes an inline module.
    fn read_module(&mut self, path: ItemPath, mut module: Module) {
        let mut depth = 0;
        let mut item_is_test_only = false;
        loop {
            match self.take() {
                "" => break,
                "}" if depth == 0 => break,
                "}" => depth -= 1,
                "{" => depth += 1,
                // Attributes and a visibility come before an item, and do not end it.
                "#" if self.take_if("[") => {
                    item_is_test_only |= is_test_attribute(&self.read_group("[", "]"));
                    continue;
                }
                "pub" => {
                    if self.take_if("(") {
                        self.read_group("(", ")");
                    }
                    continue;
                }
                "mod" => self.read_child(&path, &mut module, item_is_test_only),
                "use" if self.peek() != "<" => self.read_use(Vec::new(), &mut module),
                word if is_word(word) && self.peek() == "::" => {
                    let mut mention = vec![word.to_owned()];
                    while self.take_if("::") && is_word(self.peek()) {
                        mention.push(self.take().into());
                    }
                    module.mentions.push(mention);
                }
                _ => {}
            }
            item_is_test_only = false;
        }
        self.modules.insert(path, module);
    }

    /// The text up to the bracket that closes the one just taken, without spaces.
    fn read_group(&mut self, open: &str, close: &str) -> String {
        let mut text = String::new();
        let mut depth = 1;
        loop {
            let token = self.take();
            assert!(!token.is_empty(), "a bracket is never closed");
            depth += i32::from(token == open) - i32::from(token == close);
            if depth == 0 {
                return text;
            }
            text += token;
        }
    }

    fn read_child(&mut self, parent_path: &[String], parent: &mut Module, is_test_only: bool) {
        let name = self.take().to_owned();
        let path = [parent_path, std::slice::from_ref(&name)].concat();
        parent.children.push(name);
        let child = Module { is_test_only: is_test_only || parent.is_test_only, ..Module::default() };
        if self.take() == "{" {
            self.read_module(path, Module { file: parent.file.clone(), is_inline: true, ..child });
            return;
        }
        let mut file = format!("{}.rs", path.join("/"));
        if !self.sources.contains_key(&file) {
            file = format!("{}/mod.rs", path.join("/"));
        }
        read_file(self.sources, self.modules, path, Module { file, ..child });
    }

    /// Reads one branch of a `use`, which begins with `path`.
    fn read_use(&mut self, mut path: ItemPath, module: &mut Module) {
        self.take_if("::");
        loop {
            if self.take_if("{") {
                while !self.take_if("}") {
                    assert!(!self.peek().is_empty(), "{}: a use is never closed", module.file);
                    self.read_use(path.clone(), module);
                    self.take_if(",");
                }
                return;
            }
            let name = self.take();
            if name != "self" || path.is_empty() {
                path.push(name.into());
            }
            if !self.take_if("::") {
                break;
            }
        }
        let name = if self.take_if("as") { self.take().to_owned() } else { path[path.len() - 1].clone() };
        module.imports.insert(name, path.clone());
        module.mentions.push(path);
    }
}

fn is_test_attribute(attribute: &str) -> bool {
    ["cfg(test)", "cfg(any(test,fuzzing))"].contains(&attribute) || attribute.starts_with("cfg(all(test,")
}
