//! The plan's `variables` against the variable files at hand.
//!
//! A saved plan does not name its `-var-file`. Unless the stack declares its files, a file counts as
//! used when all of it agrees with the plan. Say the plan has `env = "prod"` and `size = 10`, and
//! prod.tfvars now has `size = 20`. Then no file that agrees gives that `env`, so the plan is old.

use super::constants::{is_same_once_converted, is_same_value, type_text};
use super::is_older_than;
use crate::config::{Config, Module};
use crate::hcl::syntax::{Block, Body, Expr};
use crate::model::Value;
use crate::plan::Plan;
use crate::trace::Evaluator;

/// The plan's variables that the files contradict, each in a few words, such as
/// `var.size is not what prod.tfvars:2 gives`.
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
            differences.extend(variables.difference(name, &used_files));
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
    /// Whether the value that a file gives may be the plan's, which keeps it as it was given.
    fn fits(&self, name: &str, written: &Expr) -> bool {
        let planned = self.planned.get(name).get("value");
        let (Some(declaration), Some(written)) =
            (self.root.variables.get(name), written.constant())
        else {
            return true;
        };

        // No plan has an ephemeral variable's value, and null can stand for the default.
        let is_unknowable = *planned == Value::Absent
            || declaration.body.get("ephemeral").is_some()
            || (written == Value::Null && declaration.body.get("nullable").is_some());
        is_unknowable || is_same_value(&written, planned)
    }

    /// Whether the plan has the variable's default, which it keeps as the type has converted it.
    fn is_the_default(&self, name: &str, declaration: &Block) -> bool {
        let Some(default) = declaration.body.get("default") else {
            return false;
        };

        let planned = self.planned.get(name).get("value");
        let type_text = type_text(self.config, declaration);
        default
            .constant()
            .is_none_or(|default| is_same_once_converted(&default, planned, type_text))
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

    fn place(&self, written: &Expr) -> String {
        self.config.place(written.span)
    }

    fn difference(&self, name: &str, used_files: &[&Body]) -> Option<String> {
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
            return Some(format!(
                "var.{name} is not what {} gives",
                self.place(written)
            ));
        }

        let declaration = self.root.variables.get(name)?;
        if self.is_the_default(name, declaration) || declaration.body.get("ephemeral").is_some() {
            return None;
        }
        self.difference_from_other_files(name)
            .or_else(|| self.lost_line(name, used_files))
    }

    /// Names an edited variable file that may have given a value which no file gives now. If there
    /// is none, the value came from `-var`.
    fn lost_line(&self, name: &str, used_files: &[&Body]) -> Option<String> {
        if self.config.unit_file.is_some() {
            return None;
        }

        let mut unused_files = Vec::new();
        for body in &self.config.other_tfvars {
            let is_used = used_files.iter().any(|used| std::ptr::eq(*used, body));
            if !is_used && let Some(first) = body.attributes.first() {
                unused_files.push(first.key.file);
            }
        }

        for (file, number) in self.config.files.iter().zip(0..) {
            if file.is_tfvars
                && !unused_files.contains(&number)
                && !is_older_than(&file.path, self.plan)
            {
                return Some(format!(
                    "no file gives var.{name} its planned value, and {} is newer than the plan",
                    file.name
                ));
            }
        }
        None
    }

    fn difference_from_other_files(&self, name: &str) -> Option<String> {
        let mut elsewhere = self
            .config
            .other_tfvars
            .iter()
            .filter_map(|file| file.get(name));
        if self.config.knows_its_tfvars() {
            let written = elsewhere.find(|written| self.fits(name, written))?;
            return Some(format!(
                "var.{name} is from {}, which is not this stack's",
                self.place(written)
            ));
        }

        let mut files = self.config.other_tfvars.iter();
        let Some(edited) = files.find(|file| self.gives(file, name)) else {
            return Some(format!(
                "var.{name} is not what {} gives",
                self.place(elsewhere.next()?)
            ));
        };
        let given = edited
            .attributes
            .iter()
            .find(|given| !self.fits(&given.name, &given.value))?;
        Some(format!(
            "var.{} is not what {} gives",
            given.name,
            self.place(&given.value)
        ))
    }
}
