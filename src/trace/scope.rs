//! What names mean: variables, locals, module outputs, `each` and `count`, for one instance of a module.

use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;

use super::env::{Env, Scope};
use super::evaluate::Evaluator;
use super::locate::agrees;
use super::node::{PartialValue, Provenance, Trace};
use crate::hcl::syntax::{Block, Body, Expr, ExprKind, Span};
use crate::model::path::Segment;
use crate::model::{Address, Value};

impl<'s> Evaluator<'s> {
    pub(super) fn root_scope(&self) -> Option<Rc<Scope<'s>>> {
        self.scope("", "", || None)
    }

    /// The scope of the module instance that holds this resource.
    pub(super) fn scope_of(&self, address: &Address) -> Option<Rc<Scope<'s>>> {
        address
            .modules
            .iter()
            .try_fold(self.root_scope()?, |parent, call| {
                self.child_scope(&parent, call.name, call.key.as_ref())
            })
    }

    pub(super) fn has_module(&self, parent: &Scope<'s>, name: &str) -> bool {
        self.config
            .module(&format!("{}module.{name}.", parent.block_prefix))
            .is_some()
    }

    pub(super) fn child_scope(
        &self,
        parent: &Rc<Scope<'s>>,
        name: &str,
        key: Option<&Segment>,
    ) -> Option<Rc<Scope<'s>>> {
        let call = parent.module.calls.get(name)?;
        // An address holds its keys with HCL's escapes still in place.
        let suffix = key
            .map(|key| {
                key.to_string()
                    .replace("$$${", "$${")
                    .replace("%%%{", "%%{")
            })
            .unwrap_or_default();
        let prefix = format!("{}module.{name}{suffix}.", parent.prefix);
        self.scope(
            &format!("{}module.{name}.", parent.block_prefix),
            &prefix,
            || Some((self.instance(parent, call, key), call)),
        )
    }

    fn scope(
        &self,
        block_prefix: &str,
        prefix: &str,
        caller: impl FnOnce() -> Option<(Env<'s>, &'s Block)>,
    ) -> Option<Rc<Scope<'s>>> {
        if let Some(scope) = self.scopes.borrow().get(prefix) {
            return Some(scope.clone());
        }
        let module = self.config.module(block_prefix)?;
        let (block_prefix, prefix) = (block_prefix.to_owned(), prefix.to_owned());
        let scope = Rc::new(Scope {
            module,
            block_prefix,
            prefix: prefix.clone(),
            caller: caller(),
            known: RefCell::default(),
        });
        self.scopes.borrow_mut().insert(prefix, scope.clone());
        Some(scope)
    }

    /// The collection behind a block's `for_each`. That and its `count` decide which instances exist.
    pub(super) fn repetition(&self, scope: &Rc<Scope<'s>>, block: &'s Block) -> Option<Trace<'s>> {
        let for_each = block.body.get("for_each");
        let expr = for_each.or(block.body.get("count"))?;
        let value = self.remembered(scope, expr, || {
            let value = self.eval(expr, &Env::of(scope));
            if value.members().is_some() {
                self.pin_keys(&value)
            } else {
                self.pin(&value)
            }
            value
        });
        for_each.map(|_| value)
    }

    /// The names that one instance of a resource or module call sees.
    pub(super) fn instance(
        &self,
        scope: &Rc<Scope<'s>>,
        block: &'s Block,
        key: Option<&Segment>,
    ) -> Env<'s> {
        let own_key = match key {
            Some(Segment::Index(index)) => {
                self.constant(Span::NOWHERE, &Value::Number(index.to_string().into()))
            }
            Some(Segment::Key(key)) => self.constant(
                Span::NOWHERE,
                &Value::string(key.replace("$${", "${").replace("%%{", "%{")),
            ),
            _ => self.outside(Span::NOWHERE),
        };
        let Some(collection) = self.repetition(scope, block) else {
            return Env::of(scope).with("count", self.record([("index", own_key)]));
        };
        let value = match own_key.text() {
            _ if collection.elements().is_some() => own_key.clone(),
            Some(key) => self.select(&collection, &Segment::Key(key.to_owned().into())),
            None => self.derived(Span::NOWHERE, vec![collection]),
        };
        Env::of(scope).with("each", self.record([("key", own_key), ("value", value)]))
    }

    pub(super) fn record<const N: usize>(&self, members: [(&'s str, Trace<'s>); N]) -> Trace<'s> {
        let members = members
            .into_iter()
            .map(|(name, value)| (Cow::Borrowed(name), value))
            .collect();
        self.node(
            Span::NOWHERE,
            PartialValue::map(members, false),
            Provenance::Outside,
        )
    }

    /// Evaluates a definition once for each scope. A definition that needs itself is opaque.
    fn remembered<T>(
        &self,
        scope: &Scope<'s>,
        definition: &T,
        evaluate: impl FnOnce() -> Trace<'s>,
    ) -> Trace<'s> {
        let key = std::ptr::from_ref(definition).cast();
        if let Some(known) = scope.known.borrow().get(&key) {
            return known.clone();
        }
        scope
            .known
            .borrow_mut()
            .insert(key, self.outside(Span::NOWHERE));
        let value = evaluate();
        scope.known.borrow_mut().insert(key, value.clone());
        value
    }

    pub(super) fn local(&self, scope: &Rc<Scope<'s>>, name: &str) -> Option<Trace<'s>> {
        let expr = scope.module.locals.get(name)?;
        Some(self.remembered(scope, expr, || self.eval(expr, &Env::of(scope))))
    }

    pub(super) fn output(&self, scope: &Rc<Scope<'s>>, name: &str) -> Option<Trace<'s>> {
        let expr = scope.module.outputs.get(name)?.body.get("value")?;
        Some(self.remembered(scope, expr, || self.eval(expr, &Env::of(scope))))
    }

    pub(super) fn variable(&self, scope: &Rc<Scope<'s>>, name: &str) -> Option<Trace<'s>> {
        let (name, declaration) = scope.module.variables.get_key_value(name)?;
        Some(self.remembered(scope, declaration, || {
            let env = Env::of(scope);
            let default = declaration
                .body
                .get("default")
                .map(|default| self.eval(default, &env));
            let value = match &scope.caller {
                None => self.root_variable(name, default, &env),
                Some((caller, call)) => {
                    let never_null = declaration.body.get("nullable").and_then(Expr::literal)
                        == Some(&Value::Bool(false));
                    match (
                        call.body.get(name).map(|given| self.eval(given, caller)),
                        default,
                    ) {
                        (Some(given), _) if !(never_null && given.is_null()) => given,
                        (Some(_), Some(default)) => default,
                        (None, Some(default)) => self.node(
                            Span::NOWHERE,
                            default.shape.clone(),
                            Provenance::Defaulted {
                                call,
                                name,
                                default,
                            },
                        ),
                        (_, None) => self.outside(Span::NOWHERE),
                    }
                }
            };
            declaration
                .body
                .get("type")
                .map_or(value.clone(), |constraint| {
                    self.converted(&value, constraint, &env)
                })
        }))
    }

    /// The plan has the value that was used, and the place that it came from must agree with it.
    fn root_variable(&self, name: &str, default: Option<Trace<'s>>, env: &Env<'s>) -> Trace<'s> {
        let used = self.variables.get(name).get("value");
        let by_option = self
            .config
            .environment
            .as_ref()
            .is_some_and(|environment| environment.var_names.iter().any(|given| given == name));
        let likely = self
            .likely_tfvars
            .get_or_init(|| self.find_likely_tfvars(env));
        let written = match likely
            .iter()
            .filter_map(|body| body.get(name))
            .collect::<Vec<_>>()[..]
        {
            [] => self.loaded_value(name, env).or(default),
            [only] => Some(self.eval(only, env)),
            _ => None,
        };
        match written.filter(|value| !by_option && self.fits(name, value)) {
            Some(value) => value,
            None if *used == Value::Absent => self.outside(Span::NOWHERE),
            None => self.constant(Span::NOWHERE, used),
        }
    }

    fn loaded_value(&self, name: &str, env: &Env<'s>) -> Option<Trace<'s>> {
        Some(
            self.eval(
                self.config
                    .loaded_tfvars
                    .iter()
                    .rev()
                    .find_map(|body| body.get(name))?,
                env,
            ),
        )
    }

    fn fits(&self, name: &str, value: &Trace) -> bool {
        let used = self.variables.get(name).get("value");
        *used == Value::Absent
            || (agrees(value, used) && value.is_null() == used.is_null_or_absent())
    }

    /// A saved plan does not name its `-var-file`. A file is taken for one if all of it agrees with the
    /// plan, and it gives a value that nothing else does. Another environment's file seldom does both.
    fn find_likely_tfvars(&self, env: &Env<'s>) -> Vec<&'s Body> {
        let is_explained = |name: &str| {
            let default = || {
                Some(self.eval(
                    env.scope.module.variables.get(name)?.body.get("default")?,
                    env,
                ))
            };
            *self.variables.get(name) == Value::Absent
                || self
                    .loaded_value(name, env)
                    .or_else(default)
                    .is_some_and(|value| self.fits(name, &value))
        };
        let is_likely = |body: &&'s Body| {
            body.attributes
                .iter()
                .all(|given| self.fits(&given.name, &self.eval(&given.value, env)))
                && !body
                    .attributes
                    .iter()
                    .all(|given| is_explained(&given.name))
        };
        self.config
            .other_tfvars
            .iter()
            .filter(|_| self.config.environment.is_none())
            .filter(is_likely)
            .collect()
    }

    /// `value` as a variable of this type receives it: optional attributes filled in, and sets as sets.
    fn converted(&self, value: &Trace<'s>, constraint: &'s Expr, env: &Env<'s>) -> Trace<'s> {
        let ExprKind::Call(constructor, arguments) = &constraint.kind else {
            return value.clone();
        };
        let Some(inner) = arguments.first() else {
            return value.clone();
        };
        let each = |child: &Trace<'s>| self.converted(child, inner, env);
        let shape = match (&**constructor, &value.shape, &inner.kind) {
            ("optional", PartialValue::Scalar(Value::Null), _) => {
                return arguments
                    .get(1)
                    .map_or(value.clone(), |default| each(&self.eval(default, env)));
            }
            ("optional", ..) => return each(value),
            ("list", PartialValue::List(elements), _) => {
                PartialValue::List(elements.iter().map(each).collect())
            }
            ("set", PartialValue::List(elements), _) => {
                PartialValue::Set(elements.iter().map(each).collect())
            }
            ("map", PartialValue::Map(members), _) => PartialValue::map(
                members
                    .iter()
                    .map(|(key, child)| (key.clone(), each(child)))
                    .collect(),
                false,
            ),
            ("object", PartialValue::Map(_), ExprKind::Object(fields)) => {
                let null = self.constant(Span::NOWHERE, &Value::Null);
                let fields = fields.iter().filter_map(|(name, constraint)| {
                    let name = name.as_str()?;
                    Some((
                        name.into(),
                        self.converted(value.member(name).unwrap_or(&null), constraint, env),
                    ))
                });
                PartialValue::map(fields.collect(), false)
            }
            _ => return value.clone(),
        };
        self.node(
            Span::NOWHERE,
            shape,
            Provenance::Through(Vec::new(), value.clone()),
        )
    }
}
