//! Following a name and the attributes, indexes and splats after it.

use std::rc::Rc;

use super::Evaluator;
use super::resource_attributes::any_instance;
use super::scenario::Scenario;
use super::scope::Repetition;
use crate::hcl::syntax::{Access, Block, Expr, ExprKind, Span};
use crate::model::Value;
use crate::trace::Key;
use crate::trace::node::{Env, Hop, Node, PartialValue, Provenance, Reference, Scope, Trace};

/// What a traversal starts from. For `data.aws_ami.base.id` it is the data source, which takes two
/// accesses to name.
struct Start<'s> {
    value: Option<Trace<'s>>,
    accesses: usize,
}

impl<'s> Start<'s> {
    fn after(accesses: usize, value: Option<Trace<'s>>) -> Start<'s> {
        Start { value, accesses }
    }
}

impl<'s> Evaluator<'s> {
    pub(super) fn traversal(
        &self,
        span: Span,
        base: &'s Expr,
        accesses: &'s [Access],
        env: &Env<'s>,
    ) -> Trace<'s> {
        let ExprKind::Variable(root) = &base.kind else {
            return Node::through(span, None, self.follow(self.eval(base, env), accesses, env));
        };

        // An origin lists the names that a person would look up.
        let name = name_in(accesses.first());
        let is_listed = match env.bound(root) {
            Some(_) => root == "each" && name == "value",
            None => matches!(&**root, "var" | "local" | "module") && !name.is_empty(),
        };
        let hop = is_listed.then_some(Hop { span, root, name });

        let start = self.start(root, accesses, env);
        let value = start.value.unwrap_or_else(|| Node::unknown(Span::NOWHERE));
        let rest = accesses.get(start.accesses..).unwrap_or_default();
        Node::through(span, hop, self.follow(value, rest, env))
    }

    fn start(&self, root: &str, accesses: &'s [Access], env: &Env<'s>) -> Start<'s> {
        if let Some(value) = env.bound(root) {
            return Start::after(0, Some(value.clone()));
        }

        let scope = &env.scope;
        if let Some(context) = &scope.terragrunt
            && !matches!(root, "local" | "dependency")
        {
            return Start::after(0, self.terragrunt_name(context, root));
        }

        let name = name_in(accesses.first());
        match root {
            "var" => Start::after(1, self.variable(scope, name)),
            // Terragrunt, unlike Terraform, allows `local` as a whole.
            "local" if name.is_empty() => Start::after(0, Some(self.all_locals(scope))),
            "local" => Start::after(1, self.local(scope, name)),
            "module" => self.module_output(accesses, env),
            "terraform" | "tofu" if name == "workspace" => Start::after(1, self.workspace()),
            "path" => Start::after(1, self.path(scope, name)),
            "terraform" | "tofu" | "self" | "each" | "count" => Start::after(0, None),
            "data" | "ephemeral" => {
                let resource = format!("{root}.{name}.{}", name_in(accesses.get(1)));
                Start::after(2, Some(self.referred(scope, &resource)))
            }
            _ => Start::after(1, Some(self.referred(scope, &format!("{root}.{name}")))),
        }
    }

    fn workspace(&self) -> Option<Trace<'s>> {
        let name = match &self.scenario {
            Scenario::Planned(_) => self.config.workspace(),
            Scenario::Other { workspace, .. } => workspace.clone(),
        };
        Some(Node::constant(&Value::string(name?)))
    }

    /// What the accesses after `module` name. One output is evaluated alone where it can be,
    /// because two modules may each use an output of the other.
    fn module_output(&self, accesses: &'s [Access], env: &Env<'s>) -> Start<'s> {
        let scope = &env.scope;
        let name = name_in(accesses.first());
        let Some(call) = scope.module.calls.get(name) else {
            return Start::after(1, None);
        };
        let output = |key: Option<&Key>, output: &str| {
            self.output(&self.child_scope(scope, name, key)?, output)
        };

        if let [_, Access::Name(output_name), ..] = accesses
            && call.repetition().is_none()
        {
            return Start::after(2, output(None, output_name));
        }
        if let [_, instance, Access::Name(output_name), ..] = accesses
            && let Some(key) = self.instance_key(call, instance, env)
        {
            return Start::after(3, output(Some(&key), output_name));
        }

        let whole = self.remembered(scope, call, || self.whole_module(scope, name, call));
        Start::after(1, Some(whole))
    }

    /// The instance of a call that `["prod"]` or `.prod` names, unless it is known that there is
    /// none.
    fn instance_key(&self, call: &'s Block, access: &'s Access, env: &Env<'s>) -> Option<Key> {
        let index = match access {
            Access::Name(name) => Node::constant(&Value::string(name)),
            Access::Index(index) => self.eval(index, env),
            Access::Splat | Access::AttributeSplat(_) => return None,
        };
        let text = index.text()?;

        match self.repetition(&env.scope, call) {
            Repetition::ForEach(map) => {
                let is_missing =
                    matches!(map.shape, PartialValue::Map(_)) && map.member(text).is_none();
                (!is_missing).then(|| Key::name(text))
            }
            Repetition::Count(count) => {
                let position = text.parse().ok()?;
                let count = count.text().and_then(|count| count.parse::<usize>().ok());
                count
                    .is_none_or(|count| position < count)
                    .then_some(Key::Index(position))
            }
            Repetition::Single => None,
        }
    }

    /// `module.name`: its outputs, or the list or map of its instances' outputs.
    fn whole_module(&self, scope: &Rc<Scope<'s>>, name: &str, call: &'s Block) -> Trace<'s> {
        let repetition = self.repetition(scope, call);
        let (Repetition::Count(many) | Repetition::ForEach(many)) = &repetition else {
            return self.outputs(scope, name, None);
        };

        let instances = repetition.instances(|key| self.outputs(scope, name, Some(key)));
        instances.unwrap_or_else(|| {
            let of_any = self.outputs(scope, name, None);
            Node::derived(Span::NOWHERE, vec![many.clone(), of_any])
        })
    }

    /// The outputs of one instance of the module that `scope` calls by `name`, as a map.
    fn outputs(&self, scope: &Rc<Scope<'s>>, name: &str, key: Option<&Key>) -> Trace<'s> {
        let Some(instance) = self.child_scope(scope, name, key) else {
            return Node::unknown(Span::NOWHERE);
        };

        let names = instance.module.outputs.keys();
        let members = names.filter_map(|name| Some((name.into(), self.output(&instance, name)?)));
        Node::assembled(PartialValue::map(members.collect()))
    }

    fn follow(&self, mut value: Trace<'s>, accesses: &'s [Access], env: &Env<'s>) -> Trace<'s> {
        for (position, access) in accesses.iter().enumerate() {
            let rest = &accesses[position + 1..];
            value = match access {
                Access::Name(name) => self.select(&value, Key::name(name)),
                Access::Index(index) => self.index(&value, self.eval(index, env)),
                Access::Splat => return self.splat(value, rest, env),
                Access::AttributeSplat(count) => {
                    let (for_each, for_all) = rest.split_at(rest.len().min(*count));
                    return self.follow(self.splat(value, for_each, env), for_all, env);
                }
            };
        }
        value
    }

    /// `parent[index]`.
    pub(super) fn index(&self, parent: &Trace<'s>, index: Trace<'s>) -> Trace<'s> {
        let Some(text) = index.text() else {
            let is_error = parent.is_invalid() || !index.is_opaque();
            let inputs = vec![parent.clone(), index];
            if is_error {
                return Node::invalid(Span::NOWHERE, inputs);
            }
            return Node::derived(Span::NOWHERE, inputs);
        };

        // `list["0"]` is a position, and `map[0]` a name.
        let is_number = matches!(index.scalar(), Some(Value::Number(_)));
        let is_position = parent.elements().is_some() || (is_number && parent.members().is_none());
        let key = match text.parse() {
            Ok(position) if is_position => Key::Index(position),
            _ => Key::name(text),
        };

        match unresolved_reference(parent) {
            Some(reference) => self.inside(reference, &key),
            None if index.is_written() => self.child(parent, key, None),
            None => self.child(parent, key, Some(index)),
        }
    }

    /// The child of `parent` with this key. Of a resource, that may come from the plan.
    pub(super) fn select(&self, parent: &Trace<'s>, key: Key) -> Trace<'s> {
        match unresolved_reference(parent) {
            Some(reference) => self.inside(reference, &key),
            None => self.child(parent, key, None),
        }
    }

    /// A member or element of a value of the code. One that an unknown map may override is unknown.
    fn child(&self, parent: &Trace<'s>, key: Key, computed_key: Option<Trace<'s>>) -> Trace<'s> {
        let overrides = match &key {
            Key::Name(name) if !self.assumes_no_overrides => parent.possible_overrides(name),
            _ => Vec::new(),
        };

        let child = Node::selected_by(parent, key, computed_key);
        if overrides.is_empty() {
            return child;
        }
        Node::derived(Span::NOWHERE, [vec![child], overrides].concat())
    }

    /// `value[*]`, with the accesses that apply to each element.
    fn splat(&self, value: Trace<'s>, accesses: &'s [Access], env: &Env<'s>) -> Trace<'s> {
        let elements: Vec<Trace> = match &value.shape {
            PartialValue::List(_) | PartialValue::Set(_) => {
                Node::selected_children(&value).collect()
            }
            PartialValue::Scalar(Value::Null) => Vec::new(),
            PartialValue::Scalar(_) | PartialValue::Map(_) | PartialValue::OpenMap(_) => {
                vec![value.clone()]
            }
            PartialValue::Invalid => return value,
            PartialValue::Opaque => {
                let any = unresolved_reference(&value).map_or_else(|| value.clone(), any_instance);
                let call = Provenance::Call(SPLAT, vec![self.follow(any, accesses, env)]);
                return Node::new(Span::NOWHERE, PartialValue::Opaque, call);
            }
        };

        let elements: Rc<[Trace]> = elements
            .into_iter()
            .map(|element| self.follow(element, accesses, env))
            .collect();
        let shape = if elements.iter().any(|element| element.is_invalid()) {
            PartialValue::Invalid
        } else {
            PartialValue::List(elements)
        };

        // Only a bare splat has the same elements as its value, so that a goal can be passed on to
        // that.
        let inputs = if accesses.is_empty() {
            vec![value]
        } else {
            Vec::new()
        };
        Node::new(Span::NOWHERE, shape, Provenance::Call(SPLAT, inputs))
    }
}

/// A splat is traced as a call of this name.
pub const SPLAT: &str = "[*]";

/// The resource, or the part of one, that a value is, if nothing more is known of it.
fn unresolved_reference<'n>(value: &'n Node) -> Option<&'n Reference> {
    if value.is_opaque()
        && let Provenance::Refers(reference) = &value.definition().provenance
    {
        return Some(reference);
    }
    None
}

fn name_in(access: Option<&Access>) -> &str {
    match access {
        Some(Access::Name(name)) => name,
        _ => "",
    }
}
