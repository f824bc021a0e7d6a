//! What the code says about the workspaces that it is used in.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::config::Config;
use crate::trace::node::{Node, Provenance};
use crate::trace::{Evaluator, Layer, Scenario};

const REFERENCES: [&str; 2] = ["terraform.workspace", "tofu.workspace"];

/// The names that the code tells apart, or nothing if no value depends on the workspace.
///
/// The code is evaluated without a workspace, and a value that is not known keeps all that it is made from. So
/// `local.sizes[terraform.workspace]` gives the keys of `local.sizes`, and `terraform.workspace == "prod"` gives `prod`.
pub fn named_in_code<'s>(config: &'s Config, layers: Vec<Layer<'s>>) -> Option<BTreeSet<String>> {
    let mut files = config.files.iter();
    if !files.any(|file| file.text.contains(".workspace")) {
        return None;
    }

    let scenario = Scenario::Other {
        layers,
        workspace: None,
    };
    let evaluator = Evaluator::in_scenario(config, scenario);
    let survey = evaluator.all_values(false);

    let mut search = WorkspaceSearch {
        config,
        seen: FxHashMap::default(),
        names: BTreeSet::new(),
    };
    let mut is_read = false;
    for found in &survey {
        is_read |= search.depends_on_workspace(&found.value);
    }
    is_read.then_some(search.names)
}

struct WorkspaceSearch<'c> {
    config: &'c Config,
    seen: FxHashMap<*const (), bool>,
    names: BTreeSet<String>,
}

impl WorkspaceSearch<'_> {
    /// Notes, on the way, what the workspace is compared with or looked up in.
    fn depends_on_workspace(&mut self, node: &Node) -> bool {
        let key = std::ptr::from_ref(node).cast();
        if let Some(known) = self.seen.get(&key) {
            return *known;
        }

        let mut inputs = Vec::new();
        node.provenance.each_input(|input| inputs.push(input));
        if node.provenance.handed_on().is_none() {
            inputs.extend(node.children());
        }

        let mut depends = matches!(node.provenance, Provenance::Through(..))
            && REFERENCES.contains(&self.config.text(node.span));
        for input in inputs {
            depends |= self.depends_on_workspace(input);
        }

        if depends {
            self.note_names(node);
        }
        self.seen.insert(key, depends);
        depends
    }

    fn note_names(&mut self, node: &Node) {
        let compared = match &node.provenance {
            Provenance::Binary(_, operands) => &operands[..],
            Provenance::Derived(inputs) | Provenance::Call(_, inputs) => inputs,
            _ => return,
        };
        // A name is only ever told apart from something that is not known here.
        if compared.iter().all(|value| value.is_known()) {
            return;
        }

        for value in compared {
            let keys = value.members().into_iter().flatten();
            self.names.extend(keys.map(|(key, _)| key.to_string()));

            let elements = value.elements().unwrap_or(std::slice::from_ref(value));
            let texts = elements.iter().filter_map(|element| element.text());
            self.names.extend(texts.map(str::to_owned));
        }
    }
}
