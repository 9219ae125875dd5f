//! The imports between the top-level modules of each crate.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

type Imports = BTreeMap<String, BTreeSet<String>>;

fn crates() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates")
}

/// Without comments and tests.
fn code(path: &Path) -> String {
    let name = path.file_stem().unwrap().to_string_lossy();
    if name.ends_with("tests") || ["testing", "robustness"].contains(&&*name) {
        return String::new();
    }
    if path.is_dir() {
        let entries = path.read_dir().unwrap();
        return entries.map(|entry| code(&entry.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path).unwrap();
    let lines = text.lines().take_while(|line| *line != "mod tests {");
    Vec::from_iter(lines.filter(|line| !line.trim_start().starts_with("//"))).join("\n")
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    parts.filter(|word| !word.is_empty())
}

/// The first name of each path after `crate::`.
fn roots(code: &str) -> impl Iterator<Item = &str> {
    code.split("crate::").skip(1).flat_map(|rest| {
        let paths = match rest.strip_prefix('{') {
            Some(list) => Vec::from_iter(list.split(';').next().unwrap().split(',')),
            None => vec![rest],
        };
        paths.into_iter().filter_map(|path| words(path).next())
    })
}

/// The modules in the order of their declarations, and what each imports.
fn modules(source: &Path) -> (Vec<String>, Imports) {
    let root = ["lib.rs", "main.rs"].map(|name| source.join(name));
    let root = code(root.iter().find(|path| path.exists()).unwrap());
    let mut order = Vec::new();
    let mut homes = BTreeMap::new();
    for item in root.split(';') {
        let words = Vec::from_iter(words(item));
        if let [.., "mod", name] = words[..] {
            order.push(name.to_owned());
            homes.insert(name, name);
        } else if let ["pub", "use", home, names @ ..] | ["use", home, names @ ..] = &words[..] {
            homes.extend(names.iter().map(|name| (*name, *home)));
        }
    }
    let imports = order.iter().map(|name| {
        let places = [source.join(name), source.join(format!("{name}.rs"))];
        let code: String = places
            .iter()
            .filter(|path| path.exists())
            .map(|path| code(path))
            .collect();
        let found = roots(&code).filter_map(|root| Some(homes.get(root)?.to_string()));
        let found = found.filter(|home| home != name && order.contains(home));
        (name.clone(), found.collect())
    });
    let imports = imports.collect();
    (order, imports)
}

#[test]
fn no_crate_has_a_cycle() {
    for folder in crates().read_dir().unwrap() {
        let folder = folder.unwrap().path();
        let (_, mut left) = modules(&folder.join("src"));
        let is_free =
            |left: &Imports, name: &String| left[name].iter().all(|each| !left.contains_key(each));
        while let Some(free) = left.keys().find(|name| is_free(&left, name)).cloned() {
            left.remove(&free);
        }
        assert!(left.is_empty(), "{}: {left:#?}", folder.display());
    }
}

#[test]
fn the_librarys_modules_import_only_those_declared_before_them() {
    let (order, imports) = modules(&crates().join("burn-rbm/src"));
    assert!(imports["training"].contains("machine") && imports["store"].contains("stack"));
    for (index, name) in order.iter().enumerate() {
        let later = Vec::from_iter(
            imports[name]
                .iter()
                .filter(|each| order[index..].contains(each)),
        );
        assert!(later.is_empty(), "{name} imports {later:?}");
    }
}
