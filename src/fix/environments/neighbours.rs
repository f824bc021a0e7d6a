//! The other units and stacks of the repository, which an edit must leave as they are.
//!
//! There may be hundreds, so each is read only as far as it takes to rule out that it uses an edited file.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::variable_files::declared_and_nearby;
use crate::config::{self, Config, Flavour, is_setting};
use crate::files::folder_of;
use crate::hcl::syntax::{Block, Body, Dialect, Ownership};
use crate::model::Value;
use crate::trace::amendment::Amendments;
use crate::trace::node::Trace;
use crate::trace::{EditedFiles, Evaluator, FileRead, Layer, Scenario};

pub struct Neighbours<'c> {
    own: &'c Config,
    all: OnceCell<Vec<Neighbour>>,
}

/// A value in another folder that amendments change. It may have come or gone.
pub struct Disturbed<'s> {
    /// The folder, from the stack's own.
    pub folder: String,
    pub name: String,
    pub old: Option<Trace<'s>>,
    pub new: Option<Trace<'s>>,
}

struct Neighbour {
    dir: PathBuf,
    outline: OnceCell<FolderOutline>,
    config: OnceCell<Config>,
    /// All the files that its evaluation reads.
    opened: OnceCell<Vec<FileRead>>,
}

/// What can be told of a folder without reading its modules.
struct FolderOutline {
    /// The files that its Terragrunt files read.
    opened: Vec<FileRead>,
    /// It lies in the stack's folder or names it, as any path from outside into that folder must.
    may_lead_into_stack: bool,
    /// It is a unit whose own file or includes cannot be read.
    is_unreadable_unit: bool,
}

/// Which files amendments are in, and of which kinds.
struct EditedKinds {
    files: EditedFiles,
    folders_of_settings: BTreeSet<PathBuf>,
    reach_data: bool,
    reach_code: bool,
}

impl EditedKinds {
    fn of(amendments: &Amendments, own: &Config) -> EditedKinds {
        let mut edits = EditedKinds {
            files: EditedFiles::of(amendments, own),
            folders_of_settings: BTreeSet::new(),
            reach_data: false,
            reach_code: false,
        };

        for file in amendments
            .files()
            .filter_map(|number| own.files.get(number as usize))
        {
            edits.reach_data |= matches!(file.dialect, Dialect::Data(_));
            if is_setting(file) && !file.is_tfvars {
                edits
                    .folders_of_settings
                    .extend(folder_of(&file.path).canonicalize());
            } else {
                edits.reach_code = true;
            }
        }
        edits
    }
}

impl<'c> Neighbours<'c> {
    pub fn of(own: &'c Config) -> Neighbours<'c> {
        Neighbours {
            own,
            all: OnceCell::new(),
        }
    }

    fn all(&self) -> &[Neighbour] {
        self.all.get_or_init(|| {
            let folders = self.own.other_folders();
            folders.into_iter().map(Neighbour::at).collect()
        })
    }

    /// The name and the code of each folder that has this resource block, by calling its module.
    pub fn with_block(&self, resource: &Block) -> Vec<(String, &Config)> {
        let mut folders = Vec::new();
        for neighbour in self.all() {
            if !neighbour.outline(self.own).may_lead_into_stack {
                continue;
            }

            let config = neighbour.config(self.own);
            let mut blocks = config.modules().iter().flat_map(|module| &module.resources);
            if blocks.any(|(_, block)| block.span == resource.span) {
                folders.push((self.own.files.name(&neighbour.dir), config));
            }
        }
        folders
    }

    /// What the amendments change in the first folder that they disturb.
    pub fn disturbed_by(&'c self, amendments: &Rc<Amendments<'c>>) -> Vec<Disturbed<'c>> {
        let own = self.own;
        let edits = EditedKinds::of(amendments, own);
        let variable_files = edited_outside(own, amendments);
        let may_be_given = !variable_files.is_empty();

        for neighbour in self.all() {
            let disturbed = if neighbour.may_include_unseen(own, &edits)
                || (may_be_given && is_spoiled(neighbour.config(own)))
            {
                vec![neighbour.disturbed(own, "what cannot be read", None, None)]
            } else if may_be_given || neighbour.uses(own, &edits) {
                neighbour.compare(own, amendments, &variable_files)
            } else {
                continue;
            };
            if !disturbed.is_empty() {
                return disturbed;
            }
        }
        Vec::new()
    }
}

impl Neighbour {
    fn at(dir: PathBuf) -> Neighbour {
        Neighbour {
            dir,
            outline: OnceCell::new(),
            config: OnceCell::new(),
            opened: OnceCell::new(),
        }
    }

    fn outline(&self, own: &Config) -> &FolderOutline {
        self.outline.get_or_init(|| {
            let config = own.beside(&self.dir);
            let evaluator = Evaluator::new(&config, &Value::Absent);
            let settings = evaluator.unit_settings();
            evaluator.unit_inputs();

            let name = own
                .real_dir
                .file_name()
                .unwrap_or_default()
                .to_string_lossy();
            let mut values = settings
                .iter()
                .flatten()
                .flat_map(|(_, setting)| setting.history());
            let is_named =
                values.any(|value| value.text().is_some_and(|text| text.contains(&*name)));

            FolderOutline {
                opened: evaluator.files_read(),
                may_lead_into_stack: is_named
                    || self.dir.starts_with(&own.real_dir)
                    || config::mentions(&self.dir, &name),
                is_unreadable_unit: config.unit_file.is_some() && settings.is_none(),
            }
        })
    }

    /// Whether it is a unit that cannot be read, below an edited file of settings that it may include.
    fn may_include_unseen(&self, own: &Config, edits: &EditedKinds) -> bool {
        let mut above = self.dir.ancestors();
        above.any(|folder| edits.folders_of_settings.contains(folder))
            && self.outline(own).is_unreadable_unit
    }

    /// Whether it reads an edited file.
    fn uses(&self, own: &Config, edits: &EditedKinds) -> bool {
        let is_edited = |opened: &[FileRead]| {
            opened
                .iter()
                .any(|opened| edits.files.may_hold(opened, None))
        };

        // A module may build the path of a data file in any way.
        let may_use = edits.reach_data || {
            let outline = self.outline(own);
            is_edited(&outline.opened) || (edits.reach_code && outline.may_lead_into_stack)
        };
        may_use && is_edited(self.opened(own))
    }

    fn config(&self, own: &Config) -> &Config {
        self.config.get_or_init(|| {
            let mut config = own.beside(&self.dir);
            config.read_code(Flavour::Either);
            config
        })
    }

    fn opened(&self, own: &Config) -> &[FileRead] {
        self.opened.get_or_init(|| {
            let config = self.config(own);
            let mut opened: Vec<FileRead> = config
                .code_paths()
                .map(|path| FileRead::Path(path.to_owned()))
                .collect();
            for scenario in scenarios(config) {
                let evaluator = Evaluator::in_scenario(config, scenario);
                values(&evaluator);
                opened.extend(evaluator.files_read());
            }
            opened
        })
    }

    /// The values of the folder that the amendments change, in any of its environments.
    fn compare<'s>(
        &'s self,
        own: &Config,
        amendments: &Rc<Amendments<'s>>,
        variable_files: &[&'s Body],
    ) -> Vec<Disturbed<'s>> {
        let config = self.config(own);
        let mut disturbed = Vec::new();

        let mut scenarios = scenarios(config);
        for body in variable_files {
            scenarios.push(Scenario::Other {
                layers: vec![Layer::Unread, Layer::VariableFile(body)],
                workspace: None,
            });
        }

        for scenario in scenarios {
            let before = Rc::new(Evaluator::in_scenario(config, scenario));
            let after = before.amended(amendments.clone());
            let old = values(&before);
            let new = values(&after);

            for name in BTreeSet::from_iter(old.keys().chain(new.keys())) {
                let old = old.get(name);
                let new = new.get(name);
                if old.map(|old| old.fingerprint()) != new.map(|new| new.fingerprint()) {
                    disturbed.push(self.disturbed(own, name, old, new));
                }
            }
            if after.gave_up() {
                disturbed.push(self.disturbed(own, "what cannot be followed", None, None));
            }
        }
        disturbed
    }

    fn disturbed<'s>(
        &self,
        own: &Config,
        name: &str,
        old: Option<&Trace<'s>>,
        new: Option<&Trace<'s>>,
    ) -> Disturbed<'s> {
        Disturbed {
            folder: own.files.name(&self.dir),
            name: name.to_owned(),
            old: old.cloned(),
            new: new.cloned(),
        }
    }
}

/// The amended variable files outside the stack's folder. Any other folder may be given them too, with nothing to show it.
fn edited_outside<'c>(own: &'c Config, amendments: &Amendments) -> Vec<&'c Body> {
    let mut bodies = Vec::new();
    for body in own.loaded_tfvars.iter().chain(&own.other_tfvars) {
        if let Some(first) = body.attributes.first()
            && amendments.files().any(|number| number == first.key.file)
            && own
                .file(first.key)
                .is_some_and(|file| file.ownership == Ownership::Shared)
        {
            bodies.push(body);
        }
    }
    bodies
}

fn is_spoiled(config: &Config) -> bool {
    let mut problems = config.problems.iter();
    problems.any(|problem| problem.spoils_the_rest)
}

/// The environments of a folder. Unless it is a unit, its variables may also be set in ways that are not at hand.
fn scenarios(config: &Config) -> Vec<Scenario<'_>> {
    let evaluator = Evaluator::new(config, &Value::Absent);
    let others = declared_and_nearby(&evaluator, &[]).into_iter();

    let mut layers = evaluator.layers().to_vec();
    if config.unit_file.is_none() {
        layers.insert(0, Layer::Unread);
    }
    let usual = Scenario::Other {
        layers,
        workspace: None,
    };
    others.map(|other| other.scenario).chain([usual]).collect()
}

/// All that the folder gives to the world. Where a unit's module is not at hand, any of its inputs may matter.
fn values<'s>(evaluator: &Evaluator<'s>) -> FxHashMap<String, Trace<'s>> {
    let surveyed = evaluator.all_values(false).into_iter();
    let mut values: FxHashMap<_, _> = surveyed.map(|found| (found.name, found.value)).collect();

    if is_spoiled(evaluator.config) {
        values.extend(
            evaluator
                .unit_inputs()
                .map(|inputs| ("the inputs".to_owned(), inputs)),
        );
    }
    values
}
