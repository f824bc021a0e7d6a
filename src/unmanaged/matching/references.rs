//! Working out arguments that a plan leaves unknown only because it does not know what exists.
//!
//! A route has `route_table_id = aws_route_table.public.id`, which is unknown while the plan would
//! create the table. Once the table is known to be `rtb-1`, the code is evaluated again with that
//! id. What that settles may pair further resources, so it goes in rounds.

use rustc_hash::FxHashMap;

use super::create::{Arguments, Create, PlannedArgument};
use super::pairing::{ObjectMatch, Pairer};
use crate::model::{Address, Value};
use crate::trace::node::{Node, Provenance};
use crate::trace::{Evaluator, PlanValues};
use crate::triage::Analysis;
use crate::unmanaged::code::StackCode;
use crate::unmanaged::listed::ListedObject;

/// Few chains are longer than a balancer, its listener and that listener's rule.
const ROUNDS: usize = 5;

/// By address, the attributes that resources will have once their objects are imported.
type Learned = FxHashMap<String, Value<'static>>;

/// Fills in those of the resources' unknown arguments that follow from the listed objects.
pub fn resolve(
    creates: &mut [Create],
    pairer: &mut Pairer,
    objects: &[ListedObject],
    analysis: &Analysis,
    code: &StackCode,
) {
    let mut known_before = None;

    for _ in 0..ROUNDS {
        let learned = learn(creates, pairer, objects);
        if known_before.replace(learned.len()) == Some(learned.len()) {
            break;
        }

        let values = PlanValues::knowing(analysis.plans.main(), learned);
        let evaluator = |config| Evaluator::new(config, &analysis.variables).with_plan(&values);
        let written = code.written().map(evaluator);
        let as_planned = std::cell::LazyCell::new(|| evaluator(code.as_planned()));

        for create in creates.iter_mut() {
            let unknown = create.arguments.unknown();
            if unknown.is_empty() {
                continue;
            }
            let address = Address::parse(&create.address);
            let wanted = |name: &str| unknown.iter().any(|unknown| unknown == name);

            if let Some(body) = written
                .as_ref()
                .and_then(|code| code.resource(&address, &wanted))
            {
                settle(&mut create.arguments, &unknown, &body, Node::text);
            } else if let Some(body) = as_planned.resource(&address, &wanted) {
                settle(&mut create.arguments, &unknown, &body, sole_reference);
            }
        }
    }
}

/// Gives the `unknown` arguments their values in an evaluated body, as far as `text_of` can tell them.
fn settle<'n, 's>(
    arguments: &mut Arguments,
    unknown: &[String],
    body: &'n Node<'s>,
    text_of: fn(&'n Node<'s>) -> Option<&'n str>,
) {
    for name in unknown {
        let argument = match body.member(name) {
            Some(value) if !value.is_null() => match text_of(value) {
                Some(text) => PlannedArgument::Known(text.to_owned()),
                None => PlannedArgument::Unknown,
            },
            _ => PlannedArgument::Unset,
        };
        arguments.set(name, argument);
    }
}

/// The attributes of the objects that one resource each is paired with.
fn learn(creates: &[Create], pairer: &mut Pairer, objects: &[ListedObject]) -> Learned {
    let mut claimants: FxHashMap<usize, Vec<&Create>> = FxHashMap::default();
    for create in creates {
        if let ObjectMatch::Is(index) = pairer.pair(create) {
            claimants.entry(index).or_default().push(create);
        }
    }

    let mut learned = Learned::default();
    for (index, claimants) in claimants {
        if let [only] = claimants[..] {
            learned.insert(only.address.clone(), attributes(&objects[index]));
        }
    }
    learned
}

/// The attributes that a resource will have once it has imported this object.
fn attributes(object: &ListedObject) -> Value<'static> {
    let mut attributes: FxHashMap<&str, &str> = FxHashMap::default();

    if let Some(id) = object.import_id() {
        attributes.insert("id", id);
        if id.starts_with("https://") {
            attributes.insert("url", id);
        }
    }
    if object.id.starts_with("arn:") {
        attributes.insert("arn", object.id.trim_end_matches(":*"));
    }
    for (field, value) in &object.names {
        attributes.entry(field).or_insert(value);
    }

    let members = attributes.into_iter();
    let members =
        members.map(|(name, value)| (name.to_owned().into(), Value::string(value.to_owned())));
    Value::map(members.collect())
}

/// The value of the one attribute that an expression refers to.
///
/// A plan keeps only an expression's references, so one with a single reference is taken to be that.
fn sole_reference<'n>(value: &'n Node) -> Option<&'n str> {
    let definition = value.definition();

    match &definition.provenance {
        Provenance::Refers(_) => definition.text(),
        Provenance::Derived(inputs) if inputs.len() == 1 => sole_reference(&inputs[0]),
        _ => None,
    }
}
