//! What a saved result rests on, so that the join can tell when it is out of date.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::config::{Config, Flavour};
use crate::files;
use crate::hcl::syntax::{File, Ownership};
use crate::model::text;
use crate::stack::Stack;
use crate::trace::{Evaluator, PlanValues};
use crate::triage::Analysis;

/// Digests of a stack's code and decisions. Files are named from the stack's folder.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CodeDigests {
    /// A file that holds a secret has no digest, since results are passed around.
    files: BTreeMap<String, Option<String>>,
    /// The files that must exist. No job writes these for itself, as it may a backend's settings.
    committed: BTreeSet<String>,
    /// A digest of the record, the baseline, the standing rules and the stack's declaration.
    decisions: String,
}

impl CodeDigests {
    pub fn of(stack: &Stack, analysis: &Analysis) -> CodeDigests {
        let Some(config) = analysis.config.usable() else {
            return CodeDigests::default();
        };

        // Data files are read only once some expression needs them.
        let plan_values = PlanValues::new(analysis.plans.main());
        Evaluator::new(config, &analysis.variables)
            .with_plan(&plan_values)
            .all_values(true);

        let mut digests = CodeDigests {
            decisions: decisions(stack),
            ..CodeDigests::default()
        };
        for file in edited_files(config) {
            let holds_secret =
                *analysis.redactor.scrub(&file.text) != file.text && !file.name.ends_with(".tf");
            digests.files.insert(
                file.name.clone(),
                (!holds_secret).then(|| digest(&file.text)),
            );
        }
        for module in config.modules() {
            let blocks = module
                .managed()
                .map(|(_, block)| block)
                .chain(module.calls.values());
            let files = blocks
                .filter_map(|block| config.file(block.span))
                .filter(|file| is_edited(file));
            digests
                .committed
                .extend(files.map(|file| file.name.clone()));
        }
        digests
    }

    /// The names of the files that have changed since. There are none where no code is at hand.
    pub fn changed_in(&self, stack: &Stack) -> Vec<String> {
        let config =
            Config::load_as_planned(&stack.dir, Flavour::Either, stack.environment.clone());
        if self.files.is_empty() || config.is_empty() {
            return Vec::new();
        }

        let mut changed = Vec::new();
        for (name, saved) in &self.files {
            let is_same = match (saved, read(&stack.dir.join(name))) {
                (Some(saved), Some(text)) => *saved == digest(&text),
                (None, Some(_)) => true,
                (_, None) => !self.committed.contains(name),
            };
            if !is_same {
                changed.push(name.clone());
            }
        }

        // Terraform does not read `.tofu` files, so its job did not list them.
        for file in edited_files(&config) {
            if !self.files.contains_key(&file.name) && !file.name.contains(".tofu") {
                changed.push(file.name.clone());
            }
        }
        if self.decisions != decisions(stack) {
            changed.push("the record or tftriage.toml".to_owned());
        }
        changed
    }
}

fn is_edited(file: &File) -> bool {
    matches!(file.ownership, Ownership::Own | Ownership::Shared)
}

fn edited_files(config: &Config) -> impl Iterator<Item = &File> {
    config.files.iter().filter(|file| is_edited(file))
}

fn read(path: &Path) -> Option<String> {
    files::read_optional(path).ok()?
}

fn digest(text: &str) -> String {
    text::digest(&text.replace("\r\n", "\n"))
}

fn decisions(stack: &Stack) -> String {
    let mut parts = Vec::new();

    for path in [&stack.location.record, &stack.location.baseline] {
        parts.push(read(path).unwrap_or_default());
    }
    for rule in &stack.settings.accept {
        parts.push(format!("{} {:?}", rule.label(), rule.until));
    }
    if let Some(environment) = &stack.environment {
        parts.push(format!("{environment:?}"));
    }
    digest(&parts.join("\n"))
}
