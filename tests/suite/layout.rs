//! The order of the modules, which docs/architecture.md explains.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;

use crate::support::read;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The first group of each match.
fn captured(pattern: &str, text: &str) -> Vec<String> {
    let pattern = Regex::new(pattern).unwrap();
    let matches = pattern.captures_iter(text);
    matches.map(|found| found[1].to_owned()).collect()
}

/// The top-level modules, in the order of `lib.rs`.
fn layers() -> Vec<String> {
    let library = read(root().join("src/lib.rs"));
    let without_tests = library.split("#[cfg(test)]").next().unwrap();
    captured(r"(?m)^(?:pub )?mod ([a-z_]+);", without_tests)
}

/// Each source file's module path, such as `hcl::splice`, with its code up to its unit tests.
fn sources() -> BTreeMap<String, String> {
    let source_folder = root().join("src");
    let mut sources = BTreeMap::new();

    for entry in walkdir::WalkDir::new(&source_folder) {
        let path = entry.unwrap().into_path();
        let relative = path.strip_prefix(&source_folder).unwrap();
        let name = relative.to_str().unwrap().replace(['/', '\\'], "::");
        let Some(module) = name.strip_suffix(".rs") else {
            continue;
        };
        if module.ends_with("tests") || module.contains("tests::") {
            continue;
        }

        let text = read(&path);
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        sources.insert(module.to_owned(), code.to_owned());
    }
    sources
}

#[test]
fn each_module_uses_only_those_above_it() {
    let layers = layers();
    let rank = |name: &str| layers.iter().position(|layer| layer == name);
    let mut uses = 0;

    for (module, code) in sources() {
        let Some(own_rank) = rank(module.split("::").next().unwrap()) else {
            continue;
        };
        for used in captured(r"crate::([A-Za-z_{]+)", &code) {
            assert!(
                rank(&used).is_some_and(|used_rank| used_rank <= own_rank),
                "{module} uses crate::{used}, which is not above it in lib.rs"
            );
            uses += 1;
        }
    }
    assert!(uses > 100, "the search found only {uses} imports");
}

#[test]
fn no_files_of_one_folder_import_each_other_in_a_circle() {
    let sources = sources();
    let mut imports: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    for (module, code) in &sources {
        let folder = module.rsplit_once("::").map_or("", |(folder, _)| folder);
        let mut named = captured(r"super::([a-z_]+)", code);
        for list in captured(r"super::\{([^}]*)\}", code) {
            named.extend(list.split(',').map(|name| name.trim().to_owned()));
        }
        let siblings = named.iter().map(|name| format!("{folder}::{name}"));
        let siblings = siblings.filter(|sibling| sibling != module);
        imports.insert(module, siblings.collect());
    }

    // Files that import nothing which is left can go. What never goes is in a circle, or uses one.
    loop {
        let left: BTreeSet<&str> = imports.keys().copied().collect();
        imports.retain(|_, used| used.iter().any(|name| left.contains(name.as_str())));
        if imports.len() == left.len() {
            break;
        }
    }
    assert_eq!(imports, BTreeMap::new());
}

#[test]
fn the_architecture_page_lists_the_modules_in_their_order() {
    let page = read(root().join("docs/architecture.md"));
    let table = page.split("\n## Modules").nth(1).unwrap();
    let table = table.split("\n## ").next().unwrap();

    assert_eq!(captured(r"(?m)^\| `([a-z_]+)` \|", table), layers());
}
