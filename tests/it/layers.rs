//! The direction of imports in src/, as docs/architecture.md draws it.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use crate::support::in_project;

/// Each top-level module, and all the others that it may use.
const ALLOWED: &[(&str, &str)] = &[
    (
        "cli",
        "http mcp credentials rider import catalog starter records store embedding telemetry domain companion client serving",
    ),
    ("http", "mcp credentials catalog records store serving telemetry domain"),
    ("credentials", "records store domain"),
    ("mcp", "rider catalog records store embedding telemetry domain"),
    ("rider", "catalog records store embedding domain"),
    ("import", "catalog starter records store domain"),
    ("catalog", "starter records store embedding domain"),
    ("starter", "domain"),
    ("records", "store domain"),
    ("companion", "client store embedding serving telemetry domain"),
    ("client", "domain"),
    ("store", "domain"),
    ("embedding", "domain"),
    ("serving", ""),
    ("telemetry", "domain"),
    ("domain", ""),
];

/// Each library that is sealed in, and the modules that may use it.
const SEALED: &[(&str, &str)] = &[
    ("bson", "store records companion"),
    ("mongodb", "store"),
    ("rusqlite", "store companion"),
    ("rmcp", "mcp http cli client companion"),
];

/// A module's path from the crate's root, such as `["store", "mongo", "feed"]`.
type ModulePath = Vec<String>;

/// The code of every module, without its comments and its tests.
fn modules() -> BTreeMap<ModulePath, String> {
    fn visit(folder: &Path, parent: &[String], found: &mut BTreeMap<ModulePath, String>) {
        for entry in std::fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
            let mut module = parent.to_vec();
            module.extend((name != "mod").then_some(name));
            if path.is_dir() {
                visit(&path, &module, found);
            } else if path.extension().is_some_and(|it| it == "rs") {
                let text = std::fs::read_to_string(&path).unwrap();
                let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
                let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
                found.insert(module, lines.collect::<Vec<_>>().join("\n"));
            }
        }
    }
    let mut found = BTreeMap::new();
    visit(&in_project("src"), &[], &mut found);
    found.retain(|module, _| module != &["main"] && module.last().is_some_and(|it| it != "tests"));
    found
}

/// Every path with `::` in the code, with `a::{b, c}` spelled out as `a::b` and `a::c`.
fn paths_in(code: &str) -> Vec<ModulePath> {
    let mut spaced = code.replace("::", " \u{1} ");
    for mark in "{}(),;<>[]&!*=|?.:\"".chars() {
        spaced = spaced.replace(mark, &format!(" {mark} "));
    }
    let mut paths = Vec::new();
    let mut prefixes: Vec<ModulePath> = vec![Vec::new()];
    let mut current = Vec::new();
    let mut follows_colons = false;
    for token in spaced.split_whitespace() {
        let continues = std::mem::replace(&mut follows_colons, token == "\u{1}");
        if token == "\u{1}" {
            continue;
        }
        if !continues {
            paths.push(std::mem::replace(&mut current, prefixes.last().unwrap().clone()));
        }
        match token {
            "{" if continues => prefixes.push(current.clone()),
            "}" if prefixes.len() > 1 => drop(prefixes.pop()),
            _ => current.push(token.to_owned()),
        }
    }
    let ends_in_a_name = |path: &ModulePath| path.last().unwrap().starts_with(char::is_alphabetic);
    paths.retain(|path| path.len() > 1 && ends_in_a_name(path));
    paths
}

/// The modules that `module` uses. An item that a parent exports again leads to its real home.
fn imports_of(module: &ModulePath, modules: &BTreeMap<ModulePath, String>) -> BTreeSet<ModulePath> {
    let mut imports = BTreeSet::new();
    for path in paths_in(&modules[module]) {
        let ups = path.iter().take_while(|part| *part == "super").count();
        let absolute = match path[0].as_str() {
            "crate" => path[1..].to_vec(),
            "super" => [&module[..module.len().saturating_sub(ups)], &path[ups..]].concat(),
            _ => continue,
        };
        let is_module = |length: &usize| modules.contains_key(&absolute[..*length]);
        let Some(length) = (1..=absolute.len()).rev().find(is_module) else { continue };
        let mut home = absolute[..length].to_vec();
        if let Some(item) = absolute.get(length)
            && module.starts_with(&home)
        {
            let is_child = |name: &String| {
                modules.contains_key(&[&home[..], std::slice::from_ref(name)].concat())
            };
            let exports = paths_in(&modules[&home]);
            let export = exports.iter().find(|it| it.last() == Some(item) && is_child(&it[0]));
            home.extend(export.map(|export| export[0].clone()));
        }
        imports.insert(home);
    }
    imports
}

#[test]
fn each_module_uses_only_those_below_it() {
    let modules = modules();
    let mut breaches = BTreeSet::new();
    let mut edges = 0;
    for module in modules.keys() {
        let top = module[0].as_str();
        let rule = ALLOWED.iter().find(|(name, _)| *name == top);
        let (_, allowed) = rule.unwrap_or_else(|| panic!("{top} has no place among the layers"));
        for import in imports_of(module, &modules).iter().filter(|import| import[0] != top) {
            edges += 1;
            if !allowed.split(' ').any(|name| name == import[0]) {
                breaches.insert(format!("{} uses {}", module.join("::"), import[0]));
            }
        }
        for path in paths_in(&modules[module]) {
            let users = SEALED.iter().find(|(library, _)| *library == path[0]);
            if users.is_some_and(|(_, users)| !users.split(' ').any(|name| name == top)) {
                breaches.insert(format!("{} uses {}", module.join("::"), path[0]));
            }
        }
    }
    assert!(edges > 100, "the imports were not read");
    assert_eq!(breaches, BTreeSet::new());
}

/// A module may use its parent's own items, as `impl Store` does in many files.
#[test]
fn no_sibling_modules_import_each_other_in_a_cycle() {
    let modules = modules();
    let mut edges = BTreeSet::new();
    for module in modules.keys() {
        for import in imports_of(module, &modules) {
            let shared = module.iter().zip(&import).take_while(|(a, b)| a == b).count();
            if shared < module.len() && shared < import.len() {
                edges.insert((module[..=shared].join("::"), import[..=shared].join("::")));
            }
        }
    }
    assert!(edges.contains(&("store::transaction".into(), "store::session".into())));

    // An edge can lie on a cycle only if another leads to its start and another leaves its end.
    loop {
        let before = edges.clone();
        edges.retain(|(from, to)| {
            before.iter().any(|(_, end)| end == from) && before.iter().any(|(start, _)| start == to)
        });
        if edges == before {
            break;
        }
    }
    assert_eq!(edges, BTreeSet::new());
}
