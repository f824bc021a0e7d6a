//! Finding and parsing the files of a stack, or of every folder in a repository.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Config, Environment, Module, Problem};
use crate::files::{self, GENERATED_FOLDERS, Input};
use crate::hcl::syntax::{Body, Dialect, File, Ownership};
use crate::model::Raw;

const MODULE_DEPTH: usize = 32;
const MODULE_CALLS: usize = 100_000;

/// Which files count: OpenTofu reads `.tofu` files too, and prefers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavour {
    Terraform,
    Either,
}

const CODE_ENDINGS: [&str; 4] = [".tf", ".tf.json", ".tofu", ".tofu.json"];

fn stem(name: &str) -> Option<&str> {
    CODE_ENDINGS
        .iter()
        .find_map(|ending| name.strip_suffix(ending))
        .filter(|_| !name.starts_with('.'))
}

fn is_override(name: &str) -> bool {
    stem(name).is_some_and(|stem| stem == "override" || stem.ends_with("_override"))
}

fn names_in(dir: &Path) -> std::io::Result<BTreeSet<String>> {
    fs::read_dir(dir)?
        .map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()))
        .collect()
}

/// The folder's code files, with override files last.
fn code_files(dir: &Path, flavour: Flavour) -> std::io::Result<Vec<PathBuf>> {
    let names = names_in(dir)?;
    let counts = |name: &&String| match stem(name).map(|stem| (stem, &name[stem.len()..])) {
        Some((_, ending)) if ending.starts_with(".tofu") => flavour == Flavour::Either,
        Some((stem, ending)) => {
            flavour == Flavour::Terraform
                || !names.contains(&format!("{stem}.tofu{}", &ending[3..]))
        }
        None => false,
    };
    let mut code: Vec<_> = names.iter().filter(counts).collect();
    code.sort_by_key(|name| is_override(name));
    Ok(code
        .into_iter()
        .map(|name| dir.join(name))
        .filter(|path| !path.is_dir())
        .collect())
}

pub fn has_code(dir: &Path) -> bool {
    code_files(dir, Flavour::Either).is_ok_and(|files| !files.is_empty())
}

/// The folder where Terragrunt last ran a unit whose code comes from a `source`.
fn terragrunt_copy(dir: &Path) -> Option<PathBuf> {
    let copies = walkdir::WalkDir::new(dir.join(".terragrunt-cache"))
        .max_depth(8)
        .into_iter()
        .flatten();
    let run_there = copies.filter(|entry| {
        entry.file_name() == "terragrunt.hcl" && has_code(files::folder_of(entry.path()))
    });
    let newest = run_there.max_by_key(|entry| {
        files::folder_of(entry.path())
            .metadata()
            .and_then(|about| about.modified())
            .ok()
    });
    newest.map(|entry| files::folder_of(entry.path()).to_owned())
}

impl Config {
    /// Reads the root module in `dir` and every module that it calls. A folder with no code gives an empty source.
    pub fn load(dir: &Path, flavour: Flavour) -> Config {
        Config::load_as_planned(dir, flavour, None)
    }

    /// The same, with the options that the plan was given, where those are known.
    pub fn load_as_planned(
        dir: &Path,
        flavour: Flavour,
        environment: Option<Environment>,
    ) -> Config {
        let mut config = Config {
            dir: dir.to_owned(),
            environment,
            ..Config::default()
        };
        let root = terragrunt_copy(dir).unwrap_or_else(|| dir.to_owned());
        if !has_code(&root) {
            return config;
        }
        let installed = installed_modules(&root);
        let mut loaded: FxHashMap<String, usize> = FxHashMap::default();
        let mut level = vec![(String::new(), root.clone())];
        for depth in 0.. {
            if level.is_empty() {
                break;
            }
            if depth > MODULE_DEPTH || config.by_prefix.len() + level.len() > MODULE_CALLS {
                config.spoil(format!(
                    "modules nest past {MODULE_DEPTH} levels or {MODULE_CALLS} calls; does one call itself?"
                ));
                break;
            }
            let mut new_dirs = Vec::new();
            for (prefix, dir) in &level {
                let next = loaded.len();
                let index = *loaded.entry(files::portable(dir)).or_insert(next);
                new_dirs.extend((index == next).then(|| dir.clone()));
                config.by_prefix.insert(prefix.clone(), index);
            }
            config.add_modules(&new_dirs, flavour);
            level = level
                .iter()
                .flat_map(|(prefix, dir)| config.called_from(prefix, dir, &installed))
                .collect();
        }
        config.add_tfvars(&root);
        config.problems.sort_by(|a, b| a.message.cmp(&b.message));
        config
    }

    /// Reads every folder under `dir` as a module of its own, and follows no calls.
    pub fn load_tree(dir: &Path) -> Result<Config> {
        let mut dirs = BTreeSet::new();
        for entry in files::walk(dir, false) {
            let path = entry?;
            if path
                .file_name()
                .and_then(|name| stem(name.to_str()?))
                .is_some()
            {
                dirs.insert(files::folder_of(&path).to_owned());
            }
        }
        let mut config = Config {
            dir: dir.to_owned(),
            ..Config::default()
        };
        config.add_modules(&dirs.into_iter().collect::<Vec<_>>(), Flavour::Either);
        Ok(config)
    }

    /// Every module once, however often it is called.
    pub fn modules(&self) -> &[Module] {
        &self.modules
    }

    fn spoil(&mut self, message: String) {
        self.problems.push(Problem {
            message,
            spoils_the_rest: true,
        });
    }

    fn called_from(
        &mut self,
        prefix: &str,
        dir: &Path,
        installed: &FxHashMap<String, PathBuf>,
    ) -> Vec<(String, PathBuf)> {
        let mut called = Vec::new();
        for (name, call) in &self.modules[self.by_prefix[prefix]].calls {
            let child = format!("{prefix}module.{name}.");
            let written = call
                .body
                .get("source")
                .and_then(|config| config.as_str())
                .unwrap_or_default();
            let is_local = ["./", "../", ".\\", "..\\"]
                .iter()
                .any(|start| written.starts_with(start));
            let found = if is_local {
                Some(dir.join(written.replace('\\', "/")))
            } else {
                installed.get(&child).cloned()
            };
            match found.filter(|dir| dir.is_dir()) {
                Some(dir) => called.push((child, dir)),
                None => {
                    let place = self.files[call.span.file as usize].place(call.span.start);
                    let cause = if is_local {
                        "has no folder at its source"
                    } else {
                        "is not installed; run terraform init"
                    };
                    let message = format!("{place}: {} {cause}", child.trim_end_matches('.'));
                    self.problems.push(Problem {
                        message,
                        spoils_the_rest: false,
                    });
                }
            }
        }
        called.sort();
        called
    }

    fn add_modules(&mut self, dirs: &[PathBuf], flavour: Flavour) {
        let (mut owners, mut paths) = (Vec::new(), Vec::new());
        for dir in dirs {
            match code_files(dir, flavour) {
                Ok(found) => paths.extend(found),
                Err(error) => self.spoil(format!("cannot read {}: {error}", dir.display())),
            }
            owners.resize(paths.len(), self.modules.len());
            self.modules.push(Module::default());
        }
        for ((owner, path), parsed) in owners
            .into_iter()
            .zip(&paths)
            .zip(self.parse_files(&paths, false))
        {
            let overrides = path
                .file_name()
                .and_then(|name| name.to_str())
                .is_some_and(is_override);
            match parsed {
                Ok(body) => body
                    .blocks
                    .into_iter()
                    .for_each(|block| self.modules[owner].add(block, overrides)),
                Err(message) => self.spoil(message),
            }
        }
    }

    fn add_tfvars(&mut self, root: &Path) {
        let is_tfvars = |path: &Path| {
            path.to_string_lossy()
                .trim_end_matches(".json")
                .ends_with(".tfvars")
        };
        let nearby = walkdir::WalkDir::new(root)
            .max_depth(3)
            .sort_by_file_name()
            .into_iter();
        let visible = nearby.filter_entry(|entry| {
            entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
        });
        let mut paths: Vec<PathBuf> = visible
            .flatten()
            .map(|entry| entry.into_path())
            .filter(|path| is_tfvars(path))
            .collect();
        paths.retain(|path| files::folder_of(path) == root || !has_code(files::folder_of(path)));
        let named: Vec<PathBuf> = self
            .environment
            .iter()
            .flat_map(|environment| &environment.var_files)
            .map(|file| root.join(file))
            .collect();
        let is_same = |a: &Path, b: &Path| {
            a.canonicalize()
                .is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
        };
        for file in &named {
            if !paths.iter().any(|path| is_same(path, file)) {
                paths.push(file.clone());
            }
        }
        let automatic = |path: &Path| match path
            .strip_prefix(root)
            .ok()?
            .to_str()?
            .trim_end_matches(".json")
        {
            "terraform.tfvars" => Some(0),
            name => (name.ends_with(".auto.tfvars") && files::folder_of(path) == root).then_some(1),
        };
        let rank = |path: &Path| {
            named
                .iter()
                .rposition(|file| is_same(path, file))
                .map(|at| at + 2)
                .or(automatic(path))
        };
        paths.sort_by_cached_key(|path| rank(path));
        for (path, parsed) in paths.iter().zip(self.parse_files(&paths, true)) {
            match (parsed, rank(path)) {
                (Ok(body), Some(_)) => self.loaded_tfvars.push(body),
                (Ok(body), None) => self.other_tfvars.push(body),
                (Err(message), Some(_)) => self.spoil(message),
                // Terraform does not read it either, unless it is asked to.
                (Err(_), None) => {}
            }
        }
    }

    fn parse_files(&mut self, paths: &[PathBuf], are_tfvars: bool) -> Vec<Result<Body, String>> {
        let first = self.files.len();
        let parse = |(offset, path): (usize, &PathBuf)| {
            parse_file(&self.dir, path, are_tfvars, (first + offset) as u32)
        };
        let parsed: Vec<_> = paths.par_iter().enumerate().map(parse).collect();

        let mut bodies = Vec::new();
        for (file, read) in parsed {
            self.files.push(file);
            bodies.push(read.map(|(body, unreadable)| {
                self.problems.extend(unreadable);
                body
            }));
        }
        bodies
    }
}

/// A body, and a problem for each value in it that could not be read.
type PartlyRead = (Body, Vec<Problem>);

fn parse_file(
    dir: &Path,
    path: &Path,
    is_tfvars: bool,
    id: u32,
) -> (File, Result<PartlyRead, String>) {
    let name = files::portable(path.strip_prefix(dir).unwrap_or(path));
    let dialect = if name.ends_with(".json") {
        Dialect::Json
    } else {
        Dialect::Native
    };
    let read = Input::open_text(path)
        .and_then(|input| {
            Ok((
                input.text()?.into_owned(),
                input.bytes().starts_with("\u{feff}".as_bytes()),
            ))
        })
        .map_err(|error| format!("{error:#}"));
    let body = read.as_ref().map_err(String::clone).and_then(|(text, _)| {
        let (body, unreadable) = crate::hcl::parse_partly(text, dialect, is_tfvars, id)
            .map_err(|error| error.in_file(&name))?;
        // A variable file may be one that this plan never read, so it is a problem only if loaded.
        if is_tfvars && let Some(error) = unreadable.first() {
            return Err(error.in_file(&name));
        }
        let problems = unreadable.iter().map(|error| Problem {
            message: error.in_file(&name),
            spoils_the_rest: false,
        });
        Ok((body, problems.collect()))
    });
    let (text, has_bom) = read.unwrap_or_default();
    let ownership = ownership(&name, path, &text);
    (
        File {
            path: path.to_owned(),
            name,
            text,
            has_bom,
            is_tfvars,
            dialect,
            ownership,
            line_ends: Default::default(),
        },
        body,
    )
}

fn ownership(name: &str, path: &Path, text: &str) -> Ownership {
    let first_line = text.lines().next().unwrap_or_default().to_lowercase();
    let says_generated =
        first_line.contains("generated by terragrunt") || first_line.contains("do not edit");
    let inside = |folder: &str| path.components().any(|part| part.as_os_str() == folder);
    if inside(".terraform")
        || std::env::var_os("TF_DATA_DIR")
            .is_some_and(|data| path.ancestors().any(|up| up.ends_with(&data)))
    {
        Ownership::Downloaded
    } else if says_generated
        || name.starts_with("cdk.tf")
        || GENERATED_FOLDERS.iter().any(|folder| inside(folder))
    {
        Ownership::Generated
    } else if name.starts_with("../") {
        Ownership::Shared
    } else {
        Ownership::Own
    }
}

/// What `terraform init` installed, by address prefix.
fn installed_modules(root: &Path) -> FxHashMap<String, PathBuf> {
    let data = root.join(std::env::var_os("TF_DATA_DIR").unwrap_or(".terraform".into()));
    let manifest = files::read_optional(&data.join("modules/modules.json"))
        .ok()
        .flatten()
        .unwrap_or_default();
    let manifest = Raw::parse(&manifest).unwrap_or_default().value();
    let entries = manifest
        .get("Modules")
        .elements()
        .iter()
        .filter_map(|entry| {
            let prefix = entry
                .get("Key")
                .as_str()?
                .split('.')
                .map(|name| format!("module.{name}."))
                .collect();
            Some((prefix, root.join(entry.get("Dir").as_str()?)))
        });
    entries.collect()
}
