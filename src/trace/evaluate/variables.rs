//! The values of input variables: what a call, a variable file or a default gives them.

use std::rc::Rc;

use super::Evaluator;
use super::scenario::{Layer, Scenario};
use crate::config::Config;
use crate::hcl::syntax::{Block, Body, Expr, Span};
use crate::model::Value;
use crate::trace::amendment::{Holder, Site};
use crate::trace::node::{ChosenValue, Env, Node, PartialValue, Provenance, Scope, Trace};

impl<'s> Evaluator<'s> {
    pub(super) fn variable(&self, scope: &Rc<Scope<'s>>, name: &str) -> Option<Trace<'s>> {
        let (name, declaration) = scope.module.variables.get_key_value(name)?;

        Some(self.remembered(scope, declaration, || {
            let env = Env::of(scope);
            let value = match &scope.caller {
                Some(caller) => {
                    let argument = self.input(
                        Holder::Block(caller.call),
                        &caller.call.body,
                        name,
                        &caller.env,
                    );
                    self.first_given(vec![argument], declaration, &env)
                }
                None => self.root_variable(name, declaration, &env),
            };
            self.as_declared(value, declaration, &env)
        }))
    }

    fn as_declared(&self, value: Trace<'s>, declaration: &'s Block, env: &Env<'s>) -> Trace<'s> {
        match declaration.body.get("type") {
            Some(constraint) => self.converted(&value, constraint, env),
            None => value,
        }
    }

    /// What the body of a call or a variable file gives for a variable.
    fn input(&self, holder: Holder<'s>, body: &'s Body, name: &'s str, env: &Env<'s>) -> Trace<'s> {
        let mut written = body.get(name);
        let mut given = None;

        if self.amendments.touches(holder.span()) {
            written = written.filter(|expr| {
                let item = expr.span;
                self.amendments
                    .get(&Site::Removed { holder, item })
                    .is_none()
            });
            given = self.added_input(holder, &name.into(), env);
        }

        let given = written.map(|expr| self.eval(expr, env)).or(given);
        let shape = given
            .as_ref()
            .map_or(PartialValue::Invalid, |given| given.shape.clone());
        Node::new(
            Span::NOWHERE,
            shape,
            Provenance::Input {
                holder,
                name,
                given,
            },
        )
    }

    /// The first of `inputs` that gives a value, or else the default.
    fn first_given(
        &self,
        mut inputs: Vec<Trace<'s>>,
        declaration: &'s Block,
        env: &Env<'s>,
    ) -> Trace<'s> {
        let default = declaration.body.get("default");
        let refuses_null =
            declaration.body.get("nullable").and_then(Expr::literal) == Some(&Value::Bool(false));

        let first = inputs.iter().position(|input| is_given(input));
        let (taken, is_default) = match first {
            Some(first) if !(refuses_null && inputs[first].is_null()) => {
                let taken = inputs[first].clone();
                inputs.truncate(first);
                (taken, false)
            }
            _ => match default {
                Some(default) => (self.eval(default, env), true),
                None if self.unamended.is_some() && env.scope.caller.is_some() => {
                    (self.required_and_missing(&inputs[0], env), true)
                }
                None => (self.outside(&Value::Unknown), true),
            },
        };
        if inputs.is_empty() {
            return taken;
        }

        let shape = taken.shape.clone();
        let choice = ChosenValue {
            taken,
            passed_over: inputs,
            is_fallback: is_default
                && (env.scope.caller.is_some() || self.config.unit_file.is_some()),
        };
        Node::new(Span::NOWHERE, shape, Provenance::Chosen(choice))
    }

    /// The value of a required variable that its call does not give.
    ///
    /// It is an error if an amendment took the argument out. Otherwise it is only unknown, since a
    /// plan's `configuration` may have left the argument out.
    fn required_and_missing(&self, input: &Trace<'s>, env: &Env<'s>) -> Trace<'s> {
        match (&input.provenance, &env.scope.caller) {
            (Provenance::Input { name, .. }, Some(caller))
                if caller.call.body.get(name).is_some() =>
            {
                self.assembled(PartialValue::Invalid)
            }
            _ => self.outside(&Value::Unknown),
        }
    }

    pub(super) fn outside(&self, value: &Value) -> Trace<'s> {
        Node::new(Span::NOWHERE, self.shape_of(value), Provenance::Outside)
    }

    /// The value of a root variable. The plan has the value that was used, so a file counts as its
    /// source only if it agrees with that.
    fn root_variable(&self, name: &'s str, declaration: &'s Block, env: &Env<'s>) -> Trace<'s> {
        let layered = self.layered(self.layers(), name, declaration, env);
        let used = self.used_value(name);
        if *used == Value::Absent {
            return layered;
        }

        let is_from_the_files = match &self.unamended {
            Some(unamended) => !unamended.is_set_outside(name),
            None => self.fits(name, &layered, env),
        };
        if is_from_the_files && !is_outside(&layered) {
            layered
        } else {
            self.outside(used)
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

    /// The value that the strongest of `layers` gives a root variable, or else its default.
    fn layered(
        &self,
        layers: &[Layer<'s>],
        name: &'s str,
        declaration: &'s Block,
        env: &Env<'s>,
    ) -> Trace<'s> {
        // The strongest goes first.
        let mut inputs = Vec::new();
        for (position, layer) in layers.iter().enumerate().rev() {
            match layer {
                Layer::VariableFile(body) => {
                    inputs.push(self.input(Holder::VariableFile(body), body, name, env))
                }
                Layer::Inputs => {
                    inputs.extend(self.unit_input(name, declaration, self.used_value(name)))
                }
                Layer::Outside(names) if names.contains(&name) => {
                    inputs.push(self.outside(&Value::Unknown))
                }
                Layer::Given(variable, text) if *variable == name => {
                    inputs.push(self.outside(&Value::string(text.as_str())))
                }
                Layer::Outside(_) | Layer::Given(..) => {}

                Layer::Unread => {
                    let weaker = self.layered(&layers[..position], name, declaration, env);
                    inputs.push(self.derived(Span::NOWHERE, vec![weaker]));
                }
            }
        }

        self.first_given(inputs, declaration, env)
    }

    fn used_value(&self, name: &str) -> &'s Value<'s> {
        match self.scenario {
            Scenario::Planned(variables) => variables.get(name).get("value"),
            Scenario::Other { .. } => &Value::Absent,
        }
    }

    /// Whether the plan can have got its value for the variable from `written`.
    fn fits(&self, name: &str, written: &Trace<'s>, env: &Env<'s>) -> bool {
        let used = self.used_value(name);
        let Some(declaration) = env.scope.module.variables.get(name) else {
            return true;
        };
        if *used == Value::Absent {
            return true;
        }

        let written = self.as_declared(written.clone(), declaration, env);
        may_be_equal(
            &written,
            &self.as_declared(self.constant(used), declaration, env),
        )
    }

    /// Whether Terragrunt's `inputs` give the variable another value than the plan used.
    pub fn contradicts_inputs(&self, name: &str) -> bool {
        let Some(root) = self.root_scope() else {
            return false;
        };
        let Some(declaration) = root.module.variables.get(name) else {
            return false;
        };
        let Some(input) = self.unit_input(name, declaration, self.used_value(name)) else {
            return false;
        };

        is_given(&input) && !input.is_null() && !self.fits(name, &input, &Env::of(&root))
    }

    /// The sources of root variables, weakest first.
    pub fn layers(&self) -> &[Layer<'s>] {
        self.layers.get_or_init(|| {
            if let Scenario::Other { layers, .. } = &self.scenario {
                return layers.clone();
            }

            let mut layers = vec![Layer::Inputs, self.set_outside(Config::is_set_by_env)];
            layers.extend(self.config.loaded_tfvars.iter().map(Layer::VariableFile));
            if !self.config.knows_its_tfvars() {
                let unamended = self.unamended.as_deref().unwrap_or(self);
                layers.extend_from_slice(
                    unamended
                        .likely_layers
                        .get_or_init(|| unamended.find_likely_layers(&layers)),
                );
            }
            layers.push(self.set_outside(Config::is_set_by_option));
            layers
        })
    }

    fn set_outside(&self, is_set: fn(&Config, &str) -> bool) -> Layer<'s> {
        let root = self.config.module("").into_iter();
        let names = root
            .flat_map(|root| root.variables.keys())
            .map(String::as_str);
        Layer::Outside(names.filter(|name| is_set(self.config, name)).collect())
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
        let is_explained = |name: &'s str| {
            let Some(declaration) = root.module.variables.get(name) else {
                return true;
            };
            let value = self.layered(loaded, name, declaration, &env);
            *self.used_value(name) == Value::Absent
                || (!is_outside(&value) && self.fits(name, &value, &env))
        };

        let mut layers = Vec::new();
        let mut set_once: Vec<&str> = Vec::new();
        let mut set_twice = Vec::new();
        for body in &self.config.other_tfvars {
            let given = &body.attributes;
            let agrees = given
                .iter()
                .all(|one| self.fits(&one.name, &self.eval(&one.value, &env), &env));
            if !agrees || given.iter().all(|one| is_explained(&one.name)) {
                continue;
            }

            layers.push(Layer::VariableFile(body));
            for one in given {
                if set_once.contains(&&*one.name) {
                    set_twice.push(&*one.name);
                }
                set_once.push(&one.name);
            }
        }

        // Of two likely files that set one variable, either may be the one that counted.
        layers.push(Layer::Outside(set_twice));
        layers
    }
}

fn is_given(input: &Node) -> bool {
    match &input.provenance {
        Provenance::Input { given, .. } => given.is_some(),
        _ => !input.is_invalid(),
    }
}

fn is_outside(value: &Node) -> bool {
    matches!(value.definition().provenance, Provenance::Outside)
}

/// The command line gives every value as a string, so the types of scalars do not count.
fn may_be_equal(written: &Node, used: &Node) -> bool {
    if !written.is_known() {
        return !written.is_invalid();
    }

    written.text() == used.text()
        && written.is_null() == used.is_null()
        && written.keys().eq(used.keys())
        && written
            .children()
            .zip(used.children())
            .all(|(a, b)| may_be_equal(a, b))
}
