//! The plan's `variables` against the variable files at hand.
//!
//! A saved plan does not name its `-var-file`. Unless the stack declares its files, a file counts as
//! used when all of it agrees with the plan. Say the plan has `env = "prod"` and `size = 10`, and
//! prod.tfvars now has `size = 20`. Then no file that agrees gives that `env`, so the plan is old.

use super::{is_older_than, is_same_once_converted, type_text};
use crate::config::{Config, Module};
use crate::hcl::syntax::{Body, Expr};
use crate::model::Value;
use crate::plan::Plan;
use crate::trace::Evaluator;

/// Each in a few words, such as `var.size is not what prod.tfvars:2 gives`.
pub fn differences(plan: &Plan, config: &Config, evaluator: &Evaluator) -> Vec<String> {
    let Some(root) = config.module("") else {
        return Vec::new();
    };
    let planned = plan.variables.value();
    let variables = Variables {
        plan,
        config,
        root,
        planned: &planned,
    };

    let used_files = variables.likely_files();
    let mut differences = Vec::new();
    for (name, _) in planned.members() {
        let is_explained = used_files.iter().any(|file| variables.gives(file, name));
        if is_explained || variables.is_from_the_environment(name) {
            continue;
        }

        // Terragrunt's inputs travel in the environment, so any variable file overrides them.
        let is_in_a_file = config
            .loaded_tfvars
            .iter()
            .any(|file| file.get(name).is_some());
        if !is_in_a_file && evaluator.contradicts_inputs(name) {
            differences.push(format!("var.{name} is not what Terragrunt's inputs give"));
        } else {
            differences.extend(variables.difference(name));
        }
    }
    differences
}

struct Variables<'v> {
    plan: &'v Plan<'v>,
    config: &'v Config,
    root: &'v Module,
    planned: &'v Value<'v>,
}

impl<'v> Variables<'v> {
    /// Whether nothing that is known of `written` contradicts the plan.
    fn fits(&self, name: &str, written: &Expr) -> bool {
        let planned = self.planned.get(name).get("value");
        let (Some(declaration), Some(written)) =
            (self.root.variables.get(name), written.constant())
        else {
            return true;
        };

        // An ephemeral variable has no value in any plan, and null can stand for the default.
        let is_unknowable = *planned == Value::Absent
            || written == Value::Null && declaration.body.get("nullable").is_some()
            || planned.is_null_or_absent() && declaration.body.get("ephemeral").is_some();
        is_unknowable
            || is_same_once_converted(&written, planned, type_text(self.config, declaration))
    }

    fn gives(&self, file: &Body, name: &str) -> bool {
        file.get(name)
            .is_some_and(|written| self.fits(name, written))
    }

    /// The files near an undeclared stack that the plan may have been given.
    fn likely_files(&self) -> Vec<&'v Body> {
        if self.config.knows_its_tfvars() {
            return Vec::new();
        }

        let agrees = |file: &&Body| {
            file.attributes
                .iter()
                .all(|given| self.fits(&given.name, &given.value))
        };
        let mut used: Vec<&Body> = self.config.other_tfvars.iter().filter(agrees).collect();

        // A file of common values may be overridden in part. So may one that was edited seem to be.
        let overriding = used.clone();
        for file in &self.config.other_tfvars {
            let is_overridden_in_part = file.attributes.iter().all(|given| {
                let is_overridden = overriding
                    .iter()
                    .any(|other| other.get(&given.name).is_some());
                self.fits(&given.name, &given.value)
                    || (is_overridden && self.is_unedited(&given.value))
            });
            if is_overridden_in_part {
                used.push(file);
            }
        }
        used
    }

    fn is_unedited(&self, written: &Expr) -> bool {
        let file = self.config.file(written.span);
        file.is_some_and(|file| is_older_than(&file.path, self.plan))
    }

    fn is_from_the_environment(&self, name: &str) -> bool {
        let Some(given) = self.config.env_var(&format!("TF_VAR_{name}")) else {
            return false;
        };

        // A list or a map is given in HCL, and is taken on trust.
        let planned = self.planned.get(name).get("value");
        planned.scalar().is_none_or(|planned| planned == given)
    }

    fn difference(&self, name: &str) -> Option<String> {
        let place =
            |written: &Expr| Some(self.config.file(written.span)?.place(written.span.start));

        if let Some(written) = self
            .config
            .loaded_tfvars
            .iter()
            .rev()
            .find_map(|file| file.get(name))
        {
            if self.fits(name, written) {
                return None;
            }
            return Some(format!("var.{name} is not what {} gives", place(written)?));
        }

        let default = self.root.variables.get(name)?.body.get("default");
        if default.is_some_and(|default| self.fits(name, default)) {
            return None;
        }

        // A variable that no file sets came from `-var` or the environment, which cannot be checked.
        let mut elsewhere = self
            .config
            .other_tfvars
            .iter()
            .filter_map(|file| file.get(name));
        if self.config.knows_its_tfvars() {
            let written = elsewhere.find(|written| self.fits(name, written))?;
            return Some(format!(
                "var.{name} is from {}, which is not this stack's",
                place(written)?
            ));
        }

        let mut files = self.config.other_tfvars.iter();
        let Some(edited) = files.find(|file| self.gives(file, name)) else {
            return Some(format!(
                "var.{name} is not what {} gives",
                place(elsewhere.next()?)?
            ));
        };
        let given = edited
            .attributes
            .iter()
            .find(|given| !self.fits(&given.name, &given.value))?;
        Some(format!(
            "var.{} is not what {} gives",
            given.name,
            place(&given.value)?
        ))
    }
}
