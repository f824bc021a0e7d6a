//! Saying why each difference exists. Findings still hold raw values, and must not be printed.

mod attribute;
mod declared;
mod replacement;
mod upstream;
mod whole;

use std::borrow::Cow;

pub use upstream::Upstream;

use super::{Impact, Reason};
use crate::config::{Config, PlanConfig};
use crate::diff::{self, Difference, LeafKind};
use crate::model::{Address, Path, Sides, Value};
use crate::plan::{Action, Resource};
use crate::trace::{Evaluator, Origin};

#[derive(Clone, Debug)]
pub struct RawRow<'a> {
    pub impact: Impact,
    pub reason: Reason,
    /// Empty for a whole resource.
    pub path: Path<'a>,
    pub values: Sides<Value<'a>>,
    pub kind: LeafKind,
    /// State and live differ, and it is neither noise nor provably ignored.
    pub drifted: bool,
    /// The evidence for the reason is missing.
    pub guess: bool,
    /// The evidence, where there is more to say than the reason does. It holds no text from the plan.
    pub why: Cow<'static, str>,
    /// The resources whose changes make this value unknown.
    pub causes: Vec<&'a str>,
    pub origin: Option<Box<Origin>>,
    pub in_mirror: bool,
    /// All of an object that is to be created, of which `values` has only the name.
    pub object: Option<Box<Value<'a>>>,
}

impl<'a> RawRow<'a> {
    pub fn whole(impact: Impact, reason: Reason) -> RawRow<'a> {
        RawRow {
            impact,
            reason,
            path: Path::default(),
            values: Sides::default(),
            kind: LeafKind::Value,
            drifted: false,
            guess: false,
            why: reason.meaning().into(),
            causes: Vec::new(),
            origin: None,
            in_mirror: false,
            object: None,
        }
    }

    fn because(self, why: impl Into<Cow<'static, str>>) -> RawRow<'a> {
        RawRow {
            why: why.into(),
            ..self
        }
    }
}

/// Holds evaluators, which remember what they have worked out, so each thread needs its own.
pub struct Classifier<'s, 'a> {
    written: Option<Evaluator<'s>>,
    from_plan: Evaluator<'s>,
    upstream: &'s Upstream<'a>,
}

impl<'s, 'a> Classifier<'s, 'a> {
    pub fn new(
        config: Option<&'s Config>,
        plan_config: &'s PlanConfig,
        variables: &'s Value<'s>,
        upstream: &'s Upstream<'a>,
    ) -> Self {
        let written = config.map(|config| Evaluator::new(config, variables));
        Classifier {
            written,
            from_plan: Evaluator::new(&plan_config.0, variables),
            upstream,
        }
    }

    /// `prepare` sees the values before they are compared, and may mark more of them as secret.
    pub fn resource(
        &self,
        resource: &Resource<'a, 'a>,
        prepare: &dyn Fn(&mut Value<'a>),
    ) -> Vec<RawRow<'a>> {
        let address = Address::parse(&resource.change.address);
        let mut raw_rows = whole::bookkeeping(resource);
        if let Some(mut raw) = whole::lifecycle(resource) {
            raw.drifted |= resource.has_drift()
                && self
                    .attributes(resource, &address, prepare)
                    .iter()
                    .any(|found| found.drifted);
            raw.object.iter_mut().for_each(|object| prepare(object));
            raw_rows.push(raw);
        } else {
            let attributes = self.attributes(resource, &address, prepare);
            raw_rows.extend(whole::unexplained(resource, &attributes));
            raw_rows.extend(attributes);
        }
        if let Some((config, block)) = self
            .written
            .as_ref()
            .and_then(|code| Some((code.config, code.config.block(&address)?)))
        {
            for raw in raw_rows.iter_mut().filter(|raw| raw.path.0.is_empty()) {
                raw.origin = config.origin_at(block.span, block).map(Box::new);
            }
        }
        raw_rows
    }

    fn attributes(
        &self,
        resource: &Resource<'a, 'a>,
        address: &Address,
        prepare: &dyn Fn(&mut Value<'a>),
    ) -> Vec<RawRow<'a>> {
        let mut values = resource.differing(crate::secrets::guess::companions);
        values
            .planned
            .take_if(|_| matches!(resource.action, Action::Delete | Action::Forget));
        values
            .state
            .iter_mut()
            .chain([&mut values.live])
            .chain(&mut values.planned)
            .for_each(prepare);
        let mut leaves = diff::leaves(values.sides());
        leaves.retain(|leaf| {
            !leaf.path.0.is_empty()
                && (leaf.kind != LeafKind::Mark || resource.action == Action::Update)
        });
        let mut rules = attribute::Rules::new(self, resource, address, values.sides().planned);
        let mut mirrors = Vec::new();
        let mut raw_rows = Vec::with_capacity(leaves.len());
        for mut leaf in leaves {
            if resource.action == Action::Replace {
                mirrors.push((
                    std::mem::take(&mut leaf.mirrored_at),
                    leaf.change != Difference::Same,
                ));
            }
            raw_rows.push(rules.apply(leaf));
        }
        if resource.action == Action::Replace {
            replacement::mark_forcing(resource.change, &mut raw_rows, &mirrors);
        }
        raw_rows
    }

    pub fn output(&self, output: &Resource<'a, 'a>) -> RawRow<'a> {
        let name = output.change.address.trim_start_matches("output.");
        let mut raw = whole::output(
            output,
            self.from_plan
                .config
                .module("")
                .and_then(|root| root.outputs.get(name)),
        );
        if raw.values.planned.holds_unknown() {
            let values = self
                .written
                .iter()
                .chain([&self.from_plan])
                .filter_map(|code| code.root_output(name));
            let found = values
                .filter_map(|value| self.upstream.causes_of(&value, None))
                .next();
            raw.causes = found
                .filter(|causes| !causes.guess)
                .map(|causes| causes.addresses)
                .unwrap_or_default();
        }
        if let Some((config, block)) = self
            .written
            .as_ref()
            .and_then(|code| Some((code.config, code.config.module("")?.outputs.get(name)?)))
        {
            raw.origin = config.origin_at(block.span, block).map(Box::new);
        }
        raw
    }
}
