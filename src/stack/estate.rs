//! All the stacks under `--dir`: those that are declared, and those that only a record shows.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

use super::declared::{self, DeclaredStack, path_from};
use super::location::{Location, RECORD_NAME, with_label};
use super::settings::{FILE_NAME, Settings};
use super::settings_files::{SettingsFiles, Sharing};
use super::{Commands, Stack};
use crate::config::Environment;
use crate::config::terragrunt::UNIT_FILE;
use crate::files::{self, git};
use crate::model::text;

/// Where declarations are looked for.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// From the top of the repository down to `--dir`, which is all that one plan needs.
    Above,
    /// In the folders under `--dir` too.
    AboveAndBelow,
}

pub struct Estate {
    /// `--dir` as it was given, and the same as an absolute path.
    dir: PathBuf,
    folder: PathBuf,
    /// Where settings start to count: the top of the repository, or else `--dir`.
    top: PathBuf,
    is_in_repository: bool,
    record_file: Option<PathBuf>,
    settings: SettingsFiles,
}

impl Estate {
    pub fn open(dir: &Path, record_file: Option<&Path>) -> Result<Estate> {
        ensure!(
            dir.is_dir(),
            "--dir {} is not a folder. Give it the stack's folder.",
            dir.display()
        );
        let folder = dir
            .canonicalize()
            .with_context(|| format!("cannot open {}", dir.display()))?;
        let repository = git::top_of(&folder);
        let top = repository.clone().unwrap_or_else(|| folder.clone());

        // A mistake in the settings is reported at once, whatever the command.
        let mut settings = SettingsFiles::new(dir, &folder, &top);
        settings.in_force(&folder, Sharing::Alone)?;

        Ok(Estate {
            dir: dir.to_owned(),
            folder,
            top,
            is_in_repository: repository.is_some(),
            record_file: record_file.map(Path::to_owned),
            settings,
        })
    }

    /// The stack that `--dir` itself is, when nothing declares it.
    pub fn lone_stack(&mut self) -> Result<Stack> {
        let record = self
            .record_file
            .clone()
            .unwrap_or_else(|| self.dir.join(RECORD_NAME));
        let commands = Commands::in_places(&self.dir, self.record_file.as_deref(), None);

        let mut stack = self.stack("", &self.dir.clone(), Sharing::Alone)?;
        keep_rules_for(&mut stack.settings, &[&path_from(&self.top, &self.folder)]);
        Ok(Stack {
            location: Location::at(record),
            commands,
            ..stack
        })
    }

    /// A stack that nothing declares, known by the path of its plan or of its record.
    pub fn undeclared_stack(&mut self, path: &Path, dir: &Path) -> Result<Stack> {
        let name = path_from(Path::new(""), path);
        let mut stack = self.stack(&name, dir, Sharing::Alone)?;
        keep_rules_for(
            &mut stack.settings,
            &[&name, &path_from(&self.top, &self.absolute(dir))],
        );

        let record_file = self.record_file.as_ref().map(|_| self.record_path(path));
        stack.location = Location::at(record_file.clone().unwrap_or_else(|| dir.join(RECORD_NAME)));

        // Outside a repository, the settings above the stack count only from this `--dir`.
        stack.commands = if !self.is_in_repository && !stack.settings.shared.is_empty() {
            Commands::in_places(&self.dir, self.record_file.as_deref(), Some(&name))
                .with_folder(dir)
        } else {
            Commands::in_places(dir, record_file.as_deref(), None)
        };
        Ok(stack)
    }

    /// The declared stacks whose folder is `--dir` or under it, in the order of their names.
    pub fn declared_stacks(&mut self, reach: Reach) -> Result<Vec<Stack>> {
        let declarations = self.declarations(reach)?;
        let mut by_folder: FxHashMap<&Path, Vec<&DeclaredStack>> = FxHashMap::default();
        for one in &declarations {
            by_folder.entry(&one.folder).or_default().push(one);
        }

        let mut stacks = Vec::new();
        let mut records = FxHashSet::default();
        for one in &declarations {
            let Ok(path) = one.folder.strip_prefix(&self.folder) else {
                continue;
            };
            let others = by_folder[&*one.folder]
                .iter()
                .filter(|other| other.name != one.name);
            let others = others.map(|other| other.environment.clone()).collect();

            let stack = self.declared_stack(one, path, others)?;
            if !records.insert(files::portable(&stack.location.record).to_lowercase()) {
                bail!(
                    "{FILE_NAME}: two stacks would share {}. Rename one.",
                    stack.location.record.display()
                );
            }
            stacks.push(stack);
        }

        stacks.sort_by(|a, b| text::natural_order(&a.name, &b.name));
        Ok(stacks)
    }

    /// The names of the declared stacks that are not under `--dir`, each with what to do about it.
    pub fn stacks_elsewhere(&mut self) -> Result<FxHashMap<String, String>> {
        let mut elsewhere = FxHashMap::default();

        for one in self.declarations(Reach::Above)? {
            if !one.folder.starts_with(&self.folder) {
                let advice = format!(
                    "it is declared outside {}, so its code and record were not read. Give --dir {}",
                    self.folder.display(),
                    self.top.display()
                );
                elsewhere.insert(one.name, advice);
            }
        }
        Ok(elsewhere)
    }

    /// All that the settings in and above `--dir` declare. Their folders may be elsewhere, or missing.
    pub(super) fn all_declared(&self) -> Result<Vec<DeclaredStack>> {
        self.expanded(|_| false)
    }

    fn declarations(&mut self, reach: Reach) -> Result<Vec<DeclaredStack>> {
        if reach == Reach::AboveAndBelow {
            for path in visible_files(&self.folder, |name| name == FILE_NAME)? {
                self.settings.read(files::folder_of(&path))?;
            }
        }

        // A checkout of one part of the repository need not have the other parts.
        self.expanded(|home| home.starts_with(&self.folder))
    }

    /// The stacks of all the settings that were read. `must_be_found` is asked of each file's folder.
    fn expanded(&self, must_be_found: impl Fn(&Path) -> bool) -> Result<Vec<DeclaredStack>> {
        let mut all = Vec::new();
        for (home, settings) in self.settings.all_read() {
            for declaration in &settings.stacks {
                let stacks = declared::expand(declaration, home, &self.top);
                if must_be_found(home) {
                    declared::ensure_found(declaration, &stacks, home)?;
                }
                all.extend(stacks);
            }
        }

        declared::ensure_distinct(&all)?;
        Ok(all)
    }

    /// The stack of one declaration. `path` leads from `--dir` to its folder, which `others` share.
    fn declared_stack(
        &mut self,
        one: &DeclaredStack,
        path: &Path,
        others: Vec<Environment>,
    ) -> Result<Stack> {
        let dir = self.dir.join(path).components().collect::<PathBuf>();
        let mut record = self.record_path(path);
        let mut sharing = Sharing::Alone;
        if !others.is_empty() {
            record = with_label(&record, &one.label);
            sharing = Sharing::WithOthers;
        }

        let mut stack = self.stack(&one.name, &dir, sharing)?;
        keep_rules_for(&mut stack.settings, &[&one.name]);

        // A declaration of a folder alone says nothing of how its saved plans were made.
        let says_how = one.environment != Environment::default() || !others.is_empty();
        Ok(Stack {
            owner: one.owner.clone(),
            environment: says_how.then(|| one.environment.clone()),
            other_environments: others,
            is_declared: true,
            location: Location::at(record),
            commands: Commands::in_places(&self.dir, self.record_file.as_deref(), Some(&one.name))
                .with_folder(&dir),
            ..stack
        })
    }

    /// The stacks that have a record under `under` (or beside `--record-file`) and are not `known`.
    pub fn recorded_stacks(&mut self, under: &Path, known: &[&Stack]) -> Result<Vec<Stack>> {
        let root = self.record_file.as_deref().map_or(under, files::folder_of);
        let root = root.to_owned();
        if !root.is_dir() {
            return Ok(Vec::new());
        }

        let own_record = self.record_path(Path::new(""));
        let file_name = own_record.file_name().unwrap_or_default().to_string_lossy();
        let known_records: FxHashSet<PathBuf> = known
            .iter()
            .filter_map(|stack| stack.location.record.canonicalize().ok())
            .collect();
        let known_names: FxHashSet<&str> = known.iter().map(|stack| &*stack.name).collect();

        let mut stacks = Vec::new();
        for record in visible_files(&root, |name| is_record_name(name, &file_name))? {
            let real = record.canonicalize();
            if real.is_ok_and(|real| known_records.contains(&real)) {
                continue;
            }

            let from_root = record.strip_prefix(&root).unwrap_or(&record);
            let path = from_root.parent().unwrap_or(Path::new(""));
            let mut stack = self.undeclared_stack(path, &under.join(path))?;

            // Where its folder's name would not tell it from another, it is named by its record.
            if !record.ends_with(&*file_name)
                || path.as_os_str().is_empty()
                || known_names.contains(&*stack.name)
            {
                stack.name = files::portable(from_root);
            }
            stack.location = Location::at(record);
            stacks.push(stack);
        }
        Ok(stacks)
    }

    /// The Terragrunt units that lie among the declared ones, and that are none of the `known` stacks.
    ///
    /// A unit one folder deeper than a pattern reaches would otherwise be in no check, and nobody
    /// would know. A `terragrunt.hcl` above a stack is the root that it includes.
    pub fn undeclared_units(&self, known: &[&Stack]) -> Result<Vec<String>> {
        let folders = Vec::from_iter(known.iter().map(|stack| self.absolute(&stack.dir)));
        let units = Vec::from_iter(folders.iter().filter(|at| at.join(UNIT_FILE).is_file()));

        let holds_them_all = |top: &&Path| units.iter().all(|unit| unit.starts_with(top));
        let tree = units
            .first()
            .and_then(|unit| unit.ancestors().find(holds_them_all));
        let Some(tree) = tree else {
            return Ok(Vec::new());
        };

        let covered = FxHashSet::from_iter(folders.iter().flat_map(|folder| folder.ancestors()));
        let mut undeclared = Vec::new();
        for file in visible_files(tree, |name| name == UNIT_FILE)? {
            let folder = files::folder_of(&file);
            if !covered.contains(folder) {
                undeclared.push(path_from(&self.top, folder));
            }
        }
        Ok(undeclared)
    }

    /// Where a stack keeps its record if it has the folder at `path`, from `--dir`, to itself.
    fn record_path(&self, path: &Path) -> PathBuf {
        match &self.record_file {
            Some(file) => files::folder_of(file)
                .join(path)
                .join(file.file_name().unwrap_or_default()),
            None => self.dir.join(path).join(RECORD_NAME),
        }
    }

    /// A stack with its settings, and the rest yet to be filled in.
    fn stack(&mut self, name: &str, dir: &Path, sharing: Sharing) -> Result<Stack> {
        Ok(Stack {
            name: name.to_owned(),
            dir: dir.to_owned(),
            owner: None,
            environment: None,
            other_environments: Vec::new(),
            is_declared: false,
            settings: self.settings.in_force(&self.absolute(dir), sharing)?,
            location: Location::at(dir.join(RECORD_NAME)),
            commands: Commands::default(),
        })
    }

    /// The absolute path of a folder. One under `--dir` keeps its place there, even if it is a link or does not exist.
    fn absolute(&self, dir: &Path) -> PathBuf {
        match dir.strip_prefix(&self.dir) {
            Ok(path) => PathBuf::from(files::portable(&self.folder.join(path))),
            Err(_) => dir.canonicalize().unwrap_or_else(|_| dir.to_owned()),
        }
    }

    /// Whether `--dir` is as high as any settings are, so that its stacks are all that they are for.
    pub fn is_at_the_top(&self) -> bool {
        !self.settings.has_rules_above_dir()
    }
}

/// Whether `name` is `triage.tsv` or `triage.NAME.tsv`, where `file_name` is `triage.tsv`.
fn is_record_name(name: &str, file_name: &str) -> bool {
    let (stem, extension) = file_name.rsplit_once('.').unwrap_or((file_name, ""));
    name == file_name
        || (name.starts_with(&format!("{stem}.")) && name.ends_with(&format!(".{extension}")))
}

/// Drops the `[[accept]]` rules that are for stacks of other names.
fn keep_rules_for(settings: &mut Settings, names: &[&str]) {
    settings.accept.retain(|rule| {
        let pattern = rule.stack.as_ref();
        pattern.is_none_or(|pattern| names.iter().any(|name| pattern.matches(name)))
    });
}

/// The files with a wanted name under `root`, outside hidden folders.
fn visible_files(root: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();

    for entry in files::walk(root) {
        let path =
            entry.with_context(|| format!("cannot look for stacks under {}", root.display()))?;
        if !path
            .file_name()
            .and_then(|name| name.to_str())
            .is_some_and(&is_wanted)
        {
            continue;
        }

        let mut folders = path.strip_prefix(root).unwrap_or(&path).iter();
        if !folders.any(|name| name.to_string_lossy().starts_with('.')) {
            found.push(path);
        }
    }
    Ok(found)
}
