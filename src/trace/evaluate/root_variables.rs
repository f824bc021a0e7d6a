//! Where the root module's variables get their values.
//!
//! The sources are a list of [`Layer`]s, of which the last that sets a variable counts:
//!
//! ```text
//! Terragrunt's inputs, TF_VAR_, the variable files that were loaded, those that likely were, -var
//! ```
//!
//! A plan has the value that each variable had, but not where that came from. So a layer is
//! believed only if it gives the plan's value. If none does, the variable was set from outside,
//! where no edit reaches.

use super::Evaluator;
use super::scenario::{Layer, Scenario};
use super::variables::is_given;
use crate::config::Config;
use crate::hcl::syntax::{Block, Body, Span};
use crate::model::Value;
use crate::trace::amendment::Holder;
use crate::trace::node::{Env, Node, Provenance, Trace};

impl<'s> Evaluator<'s> {
    pub(super) fn root_variable(
        &self,
        name: &'s str,
        declaration: &'s Block,
        env: &Env<'s>,
    ) -> Trace<'s> {
        let layered = self.layered(self.layers(), name, declaration, env);
        let planned = self.planned_variable(name);
        if *planned == Value::Absent {
            return layered;
        }

        // A variant is meant to differ from the plan, so its baseline says whether the files count.
        let is_from_the_files = match &self.baseline {
            Some(baseline) => !baseline.is_set_outside(name),
            None => self.fits_plan(name, &layered, env),
        };
        if is_from_the_files && !is_outside(&layered) {
            layered
        } else {
            Node::outside(planned)
        }
    }

    /// A root variable's value, if it is a known scalar.
    pub fn root_text(&self, name: &str) -> Option<String> {
        let value = self.variable(&self.root_scope()?, name)?;
        value.text().map(str::to_owned)
    }

    /// Whether a root variable gets its value where no edit reaches.
    pub fn is_set_outside(&self, name: &str) -> bool {
        let value = self
            .root_scope()
            .and_then(|root| self.variable(&root, name));
        value.is_none_or(|value| is_outside(&value))
    }

    /// Whether Terragrunt's `inputs` give the variable another value than the plan used.
    pub fn contradicts_inputs(&self, name: &str) -> bool {
        let Some(root) = self.root_scope() else {
            return false;
        };
        let Some(declaration) = root.module.variables.get(name) else {
            return false;
        };
        let Some(input) = self.unit_input(name, declaration, self.planned_variable(name)) else {
            return false;
        };

        is_given(&input) && !input.is_null() && !self.fits_plan(name, &input, &Env::of(&root))
    }

    /// The sources of root variables, weakest first.
    pub fn layers(&self) -> &[Layer<'s>] {
        self.layers.get_or_init(|| match &self.scenario {
            Scenario::Planned(_) => self.planned_layers(),
            Scenario::Other { layers, .. } => layers.clone(),
        })
    }

    fn planned_layers(&self) -> Vec<Layer<'s>> {
        let mut layers = vec![Layer::Inputs, self.outside_layer(Config::is_set_by_env)];
        layers.extend(self.config.loaded_tfvars.iter().map(Layer::VariableFile));

        // An amended file no longer agrees with the plan, so the guess is the baseline's.
        if !self.config.knows_its_tfvars() {
            let baseline = self.baseline_or_self();
            let likely = baseline
                .likely_layers
                .get_or_init(|| baseline.find_likely_layers(&layers));
            layers.extend_from_slice(likely);
        }

        layers.push(self.outside_layer(Config::is_set_by_option));
        layers
    }

    fn outside_layer(&self, is_set: fn(&Config, &str) -> bool) -> Layer<'s> {
        let root = self.config.module("").into_iter();
        let names = root
            .flat_map(|root| root.variables.keys())
            .map(String::as_str);
        Layer::Outside(names.filter(|name| is_set(self.config, name)).collect())
    }

    /// The value that the strongest of `layers` gives a root variable, or else its default.
    fn layered(
        &self,
        layers: &[Layer<'s>],
        name: &'s str,
        declaration: &'s Block,
        env: &Env<'s>,
    ) -> Trace<'s> {
        let mut strongest_first = Vec::new();

        for (position, layer) in layers.iter().enumerate().rev() {
            let input = match layer {
                Layer::VariableFile(body) => {
                    Some(self.input(Holder::VariableFile(body), body, name, env))
                }
                Layer::Inputs => self.unit_input(name, declaration, self.planned_variable(name)),
                Layer::Outside(names) if names.contains(&name) => {
                    Some(Node::outside(&Value::Unknown))
                }
                Layer::Given(variable, text) if *variable == name => {
                    Some(Node::outside(&Value::string(text.as_str())))
                }
                Layer::Outside(_) | Layer::Given(..) => None,
                Layer::Unread => {
                    let weaker = self.layered(&layers[..position], name, declaration, env);
                    Some(Node::derived(Span::NOWHERE, vec![weaker]))
                }
            };
            strongest_first.extend(input);
        }
        self.first_given(strongest_first, declaration, env)
    }

    /// The value that the plan says a variable had. It is absent if there is no plan.
    fn planned_variable(&self, name: &str) -> &'s Value<'s> {
        match self.scenario {
            Scenario::Planned(variables) => variables.get(name).get("value"),
            Scenario::Other { .. } => &Value::Absent,
        }
    }

    /// Whether the plan can have got its value for the variable from `written`.
    fn fits_plan(&self, name: &str, written: &Trace<'s>, env: &Env<'s>) -> bool {
        let planned = self.planned_variable(name);
        let Some(declaration) = env.scope.module.variables.get(name) else {
            return true;
        };
        if *planned == Value::Absent {
            return true;
        }

        let written = self.as_declared(written.clone(), declaration, env);
        let planned = self.as_declared(Node::constant(planned), declaration, env);
        may_be_equal(&written, &planned)
    }

    /// The variable files that a saved plan was probably made with. It does not name its
    /// `-var-file`.
    ///
    /// A file is taken for one if all of it agrees with the plan, and it gives a value that nothing
    /// else does. Another environment's file seldom does both. For a plan with `env = "prod"` and
    /// `size = 10`:
    ///
    /// ```text
    /// prod.tfvars      env = "prod", size = 10    taken
    /// staging.tfvars   env = "stage", size = 10   does not agree
    /// common.tfvars    size = 10                  agrees, but is not needed if that is the default
    /// ```
    fn find_likely_layers(&self, loaded: &[Layer<'s>]) -> Vec<Layer<'s>> {
        let Some(root) = self.root_scope() else {
            return Vec::new();
        };
        let env = Env::of(&root);

        let mut layers = Vec::new();
        let mut set_once = Vec::new();
        let mut set_twice = Vec::new();
        for body in &self.config.other_tfvars {
            let names = || body.attributes.iter().map(|given| given.name.as_str());
            if !self.all_fits_plan(body, &env)
                || names().all(|name| self.explains(loaded, name, &env))
            {
                continue;
            }

            layers.push(Layer::VariableFile(body));
            for name in names() {
                if set_once.contains(&name) {
                    set_twice.push(name);
                }
                set_once.push(name);
            }
        }

        // Of two likely files that set one variable, either may be the one that counted.
        layers.push(Layer::Outside(set_twice));
        layers
    }

    fn all_fits_plan(&self, variable_file: &'s Body, env: &Env<'s>) -> bool {
        let mut all = variable_file.attributes.iter();
        all.all(|given| self.fits_plan(&given.name, &self.eval(&given.value, env), env))
    }

    /// Whether `layers` and the default are enough to account for a variable's planned value.
    fn explains(&self, layers: &[Layer<'s>], name: &'s str, env: &Env<'s>) -> bool {
        let Some(declaration) = env.scope.module.variables.get(name) else {
            return true;
        };

        let value = self.layered(layers, name, declaration, env);
        *self.planned_variable(name) == Value::Absent
            || (!is_outside(&value) && self.fits_plan(name, &value, env))
    }
}

fn is_outside(value: &Node) -> bool {
    matches!(value.definition().provenance, Provenance::Outside)
}

/// Whether `written` may be what gave `planned`. The command line gives every value as a string, so
/// the types of scalars do not count.
fn may_be_equal(written: &Node, planned: &Node) -> bool {
    if !written.is_known() {
        return !written.is_invalid();
    }

    let mut children = written.children().zip(planned.children());
    written.text() == planned.text()
        && written.is_null() == planned.is_null()
        && written.keys().eq(planned.keys())
        && children.all(|(written, planned)| may_be_equal(written, planned))
}
