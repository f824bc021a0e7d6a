//! Asking the code where a row's planned value comes from.

use rustc_hash::FxHashSet;

use super::{DiagnosisContext, Finding};
use crate::config::IgnoreIndex;
use crate::model::Address;
use crate::parallel::map_batches;
use crate::provider::schema::Schema;
use crate::trace::node::{Hop, Node, Provenance};
use crate::trace::{Evaluator, Locator, Presence};
use crate::triage::classify::RawRow;
use crate::triage::resource_rows::ResourceRows;

/// Gives each row that `may_apply` accepts what `judge` finds in the code's value for it.
///
/// Rows that `ignore_changes` covers are passed over, since their values move nothing.
pub fn diagnose_by_value<'a>(
    context: &DiagnosisContext<'_, 'a>,
    by_resource: &mut [&mut ResourceRows<'a>],
    may_apply: impl Fn(&RawRow) -> bool + Sync,
    judge: impl Fn(&RawRow, &Node) -> Option<Finding<'a>> + Sync,
) {
    let is_open = |row: &RawRow| row.finding.is_none() && !row.path.0.is_empty() && may_apply(row);

    let batches = map_batches(by_resource, |batch| {
        let code = context.best_code();
        let found = batch
            .iter()
            .map(|found| findings(&code, found, &is_open, &judge));
        found.collect::<Vec<_>>()
    });

    for (found, findings) in by_resource.iter_mut().zip(batches.into_iter().flatten()) {
        for (position, finding) in findings {
            found.raw_rows[position].diagnose(finding);
        }
    }
}

/// The findings for one resource, each with the position of its row.
fn findings<'a>(
    code: &Evaluator,
    found: &ResourceRows<'a>,
    is_open: &impl Fn(&RawRow) -> bool,
    judge: &impl Fn(&RawRow, &Node) -> Option<Finding<'a>>,
) -> Vec<(usize, Finding<'a>)> {
    let open = found
        .raw_rows
        .iter()
        .enumerate()
        .filter(|(_, row)| is_open(row));
    let open: Vec<(usize, &RawRow)> = open.collect();
    if open.is_empty() {
        return Vec::new();
    }
    let Some(resource) = found.resource else {
        return Vec::new();
    };

    let address = Address::parse(found.address);
    let wanted: FxHashSet<&str> = open.iter().map(|(_, row)| row.path.root()).collect();
    let body = code.resource(&address, &|name| wanted.contains(name));
    let (Some(body), Some(block)) = (body, code.config.block(&address)) else {
        return Vec::new();
    };
    if body.is_empty() {
        return Vec::new();
    }

    let ignored = code.config.ignored_by(block);
    let schema = Schema::of(address.resource_type());
    let ignored = IgnoreIndex::new(schema, ignored.iter().map(|entry| &entry.target));
    let planned = resource.planned();
    let mut locator = Locator::default();
    let mut findings = Vec::new();

    for (position, row) in open {
        let located = locator.locate(&body, &planned, &row.path.0);
        let is_set = located.end != Presence::Missing && located.steps() > 0;
        let is_ignored = !ignored.covering(&row.path.0).is_empty();

        if is_set
            && !is_ignored
            && let Some(finding) = judge(row, located.last())
        {
            findings.push((position, finding));
        }
    }
    findings
}

/// Something that a value is made from.
#[derive(Clone, Copy)]
pub struct Ingredient<'n, 's> {
    pub node: &'n Node<'s>,
    /// The last local on the way from the value to it.
    pub local: Option<Hop<'s>>,
}

/// A value and all that it is made from, each once. It looks inside those that `is_open` accepts.
pub fn ingredients<'n, 's>(
    value: &'n Node<'s>,
    is_open: fn(&Node) -> bool,
) -> Vec<Ingredient<'n, 's>> {
    let mut found = Vec::new();
    let mut seen = FxHashSet::default();
    let mut waiting = vec![Ingredient {
        node: value,
        local: None,
    }];

    while let Some(ingredient @ Ingredient { node, mut local }) = waiting.pop() {
        if !is_open(node) || !seen.insert(std::ptr::from_ref(node)) {
            continue;
        }
        found.push(ingredient);

        let mut inputs: Vec<&Node> = Vec::new();
        match &node.provenance {
            Provenance::Through(Some(hop), _) if hop.root == "local" => local = Some(*hop),
            // A part of an attribute is a plain value, and only its parent says whose.
            Provenance::Selected(selection)
                if matches!(
                    selection.parent.definition().provenance,
                    Provenance::Refers(_)
                ) =>
            {
                inputs.push(&selection.parent);
            }
            _ => {}
        }
        if node.provenance.handed_on().is_none() {
            inputs.extend(node.children().map(|child| &**child));
        }
        node.provenance.each_input(|input| inputs.push(input));
        waiting.extend(inputs.into_iter().map(|node| Ingredient { node, local }));
    }
    found
}

/// An attribute of one instance of a resource or data source.
#[derive(Clone, Debug)]
pub struct ReferredAttribute {
    pub address: String,
    /// It is `None` where all of the instance is meant.
    pub attribute: Option<String>,
}

impl ReferredAttribute {
    pub fn of(node: &Node) -> Option<ReferredAttribute> {
        let Provenance::Refers(reference) = &node.provenance else {
            return None;
        };
        let mut rest = reference.rest.iter();
        let mut address = reference.resource.clone();
        if reference.is_repeated {
            address.extend(rest.next().map(ToString::to_string));
        }

        let attribute = rest
            .next()
            .and_then(|segment| segment.word())
            .map(str::to_owned);
        Some(ReferredAttribute { address, attribute })
    }
}
