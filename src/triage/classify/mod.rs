//! Saying why each difference exists.
//!
//! `whole` makes the rows about a whole resource, and `attribute` a row for each leaf. `replacement`
//! and `effects` then look at the rows of one resource together.
//!
//! The [`RawRow`]s that are made here still hold secrets, and must be redacted before they are shown.

mod attribute;
mod changed;
mod declared;
mod effects;
mod element_name;
mod nesting;
mod raw_row;
mod replacement;
mod row_tree;
mod upstream;
mod whole;

pub use raw_row::RawRow;
pub use upstream::Upstream;

use self::replacement::Suspect;
use self::upstream::Causes;
use crate::config::{Config, PlanConfig};
use crate::diff::{self, Difference, LeafKind};
use crate::model::{Address, Value};
use crate::plan::{Action, Differing, Resource};
use crate::provider::schema::Schemas;
use crate::trace::{Evaluator, PlanValues};

/// Turns resources and outputs into rows.
///
/// Its evaluators remember what they have worked out, so each thread needs its own.
pub struct Classifier<'s, 'a> {
    /// Evaluates the source files, if they were found.
    written: Option<Evaluator<'s>>,
    /// Evaluates the plan's own `configuration`, which is always there but says less.
    from_plan: Evaluator<'s>,
    upstream: &'s Upstream<'a>,
    schemas: &'s Schemas,
}

impl<'s, 'a> Classifier<'s, 'a> {
    pub fn new(
        config: Option<&'s Config>,
        plan_config: &'s PlanConfig,
        variables: &'s Value<'s>,
        plan_values: &'s PlanValues<'s>,
        upstream: &'s Upstream<'a>,
        schemas: &'s Schemas,
    ) -> Self {
        let written = config.map(|config| Evaluator::new(config, variables).with_plan(plan_values));
        Classifier {
            written,
            from_plan: Evaluator::new(&plan_config.0, variables),
            upstream,
            schemas,
        }
    }

    /// Makes all the rows of one resource.
    ///
    /// `prepare` sees the values before they are compared, and may mark more of them as secret.
    pub fn resource(
        &self,
        resource: &Resource<'a, 'a>,
        prepare: &dyn Fn(&mut Value<'a>),
    ) -> Vec<RawRow<'a>> {
        let address = Address::parse(&resource.change.address);
        let mut rows = whole::bookkeeping(resource);

        if let Some(mut row) = whole::lifecycle(resource) {
            // Its attributes get no rows, so this one must tell if any of them drifted.
            if resource.has_drift() && !row.drifted {
                let attributes = self.attributes(resource, &address, prepare);
                row.drifted = attributes.iter().any(|attribute| attribute.drifted);
            }
            if let Some(object) = &mut row.object {
                prepare(object);
            }
            rows.reserve_exact(1);
            rows.push(row);
        } else {
            let attributes = self.attributes(resource, &address, prepare);
            rows.extend(whole::unexplained(resource, &attributes));
            if rows.is_empty() {
                rows = attributes;
            } else {
                rows.reserve_exact(attributes.len());
                rows.extend(attributes);
            }
        }

        // A row about the whole resource points at the resource's block.
        if let Some(written) = &self.written
            && let Some(block) = written.config.block(&address)
        {
            for row in &mut rows {
                if row.path.0.is_empty() {
                    let origin = written
                        .config
                        .origin_in_resource(block.span, &address, block);
                    row.origin = origin.map(Box::new);
                }
            }
        }

        rows
    }

    /// Makes a row for each attribute that differs.
    fn attributes(
        &self,
        resource: &Resource<'a, 'a>,
        address: &Address,
        prepare: &dyn Fn(&mut Value<'a>),
    ) -> Vec<RawRow<'a>> {
        let mut values = Differing::of(resource, crate::secrets::guess::companions);

        // An object that goes has no planned values, and only its drift is of interest.
        if matches!(resource.action, Action::Delete | Action::Forget) {
            values.planned = None;
        }

        if let Some(state) = &mut values.state {
            prepare(state);
        }
        prepare(&mut values.live);
        if let Some(planned) = &mut values.planned {
            prepare(planned);
        }

        let leaves = diff::leaves(values.sides());
        let mut rules = attribute::AttributeRules::new(self, resource, address, values.sides());
        let mut rows = Vec::with_capacity(leaves.len());
        let mut suspects = Vec::new();

        for mut leaf in leaves {
            // A change of sensitivity alone is worth a row only where it may explain an update.
            let is_idle_mark = leaf.kind == LeafKind::Mark && resource.action != Action::Update;
            if leaf.path.0.is_empty() || is_idle_mark {
                continue;
            }

            if resource.action == Action::Replace {
                let mirrored_at = std::mem::take(&mut leaf.mirrored_at);
                if leaf.change != Difference::Same {
                    let row = rows.len();
                    suspects.push(Suspect { row, mirrored_at });
                }
            }
            let mut row = rules.apply(leaf);
            row.element_name = element_name::of(&values.live, &row.path);
            rows.push(row);
        }

        if resource.action == Action::Replace {
            replacement::mark_forcing(resource.change, &mut rows, &suspects);

            let survivors = || self.upstream.survivors();
            effects::mark_own_blocks(address, values.sides().planned, &mut rows, survivors);
        }
        effects::mark_read_only(address.resource_type(), &mut rows);
        rows
    }

    /// Makes the row of a root output that changes.
    pub fn output(&self, output: &Resource<'a, 'a>) -> RawRow<'a> {
        let name = output.change.address.trim_start_matches("output.");
        let root_module = self.from_plan.config.module("");
        let mut row = whole::output(output, root_module.and_then(|root| root.outputs.get(name)));

        if row.values.planned.holds_unknown()
            && let Some(causes) = self.causes_of_output(name)
            && !causes.guess
        {
            row.causes = causes.addresses;
        }

        if let Some(written) = &self.written
            && let Some(root) = written.config.module("")
            && let Some(block) = root.outputs.get(name)
        {
            row.origin = written.config.origin_at(block.span, block).map(Box::new);
        }

        row
    }

    /// Finds what makes an output unknown, from the source or failing that from the plan.
    fn causes_of_output(&self, name: &str) -> Option<Causes<'a>> {
        self.written
            .iter()
            .chain([&self.from_plan])
            .filter_map(|evaluator| evaluator.root_output(name))
            .find_map(|value| self.upstream.causes_of(&value, None))
    }
}
