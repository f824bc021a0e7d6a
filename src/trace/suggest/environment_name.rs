//! A value that names the environment is no switch.
//!
//! In dev, `var.env == "prod" ? 30 : 7` gives 30 once `env` is `"prod"`. If nothing else reads
//! `env` yet, that edit changes no other value, and it is still wrong.

use rustc_hash::FxHashSet;

use super::{Suggester, Suggestions};
use crate::model::Value;
use crate::trace::Key;
use crate::trace::amendment::Site;
use crate::trace::node::{Node, Provenance};

/// What people call the variable, local or key that holds the environment's name.
const NAMES: [&str; 4] = ["env", "environment", "stage", "workspace"];

impl<'s> Suggester<'_, 's> {
    /// The suggestions for `switch`, a condition or a table's key, less those that would give the
    /// environment another name.
    pub(super) fn in_same_environment(
        &self,
        switch: &Node<'s>,
        mut suggestions: Suggestions<'s>,
    ) -> Suggestions<'s> {
        if suggestions.is_empty() {
            return suggestions;
        }

        let names = switch
            .history()
            .filter(|part| self.is_environment_name(part));
        let places = FxHashSet::from_iter(names.map(|name| name.definition().span));

        suggestions.retain(|suggestion| {
            let mut sites = suggestion
                .amendments
                .iter()
                .map(|amendment| &*amendment.site);
            !sites.any(|site| matches!(site, Site::Expression(span) if places.contains(span)))
        });
        suggestions
    }

    /// Whether it goes by one of the [`NAMES`], or is its own file's name, as `"prod"` is in
    /// `prod.tfvars`.
    fn is_environment_name(&self, value: &Node<'s>) -> bool {
        let Some(text) = value.scalar().and_then(Value::as_str) else {
            return false;
        };

        match &value.provenance {
            Provenance::Through(Some(hop), _) => is_one_of_the_names(hop.name),
            Provenance::Selected(selection) => {
                matches!(&selection.key, Key::Name(name) if is_one_of_the_names(name))
            }
            Provenance::Written(_) => {
                let file = self.evaluator.config.file(value.span);
                let stem = file.and_then(|file| file.path.file_stem());
                stem.is_some_and(|stem| stem == text)
            }
            _ => false,
        }
    }
}

fn is_one_of_the_names(name: &str) -> bool {
    NAMES.contains(&name.strip_suffix("_name").unwrap_or(name))
}
