//! The rows that a search cannot fix or has not fixed, each with the reason.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::gaps::{Gap, GapKind, Request};
use super::search::Search;
use super::target::RowNumber;
use super::trial::{HarmJudge, Version};
use super::withheld::{Withheld, ownership_obstacle};
use crate::config::Config;
use crate::model::Address;
use crate::trace::node::Provenance;
use crate::triage::Reason;

type Reasons = BTreeMap<RowNumber, Withheld>;

/// An open gap, and one row that asks to have it closed.
pub struct RequestedGap<'v, 's> {
    pub row: RowNumber,
    pub gap: &'v Gap<'s>,
    request: &'v Request<'s>,
    address: &'s str,
}

pub fn requested_gaps<'v, 's>(
    judge: &HarmJudge<'_, 's>,
    version: &'v Version<'s>,
) -> Vec<RequestedGap<'v, 's>> {
    let mut requested = Vec::new();
    for (subject, resource) in judge.subjects.iter().enumerate() {
        let Some(gaps) = judge.gaps(version, subject) else {
            continue;
        };

        for gap in &gaps.open {
            let Some(request) = &gap.request else {
                continue;
            };
            for &row in &request.rows {
                requested.push(RequestedGap {
                    row,
                    gap,
                    request,
                    address: resource.address,
                });
            }
        }
    }
    requested
}

/// The rows for which the code as it stands does not give the planned value, so that no search is begun.
pub fn hopeless_rows<'s>(judge: &HarmJudge<'_, 's>, version: &Version<'s>) -> Reasons {
    let mut with_gaps = FxHashSet::default();
    let mut hopeless = Reasons::new();
    for RequestedGap { row, request, .. } in requested_gaps(judge, version) {
        with_gaps.insert(row);
        if request.is_stale {
            hopeless.insert(row, Withheld::StalePlan);
        }
    }

    for subject in judge.subjects {
        for &row in &subject.target.rows {
            if !with_gaps.contains(&row) {
                hopeless.insert(row, Withheld::AlreadyLive);
            }
        }
        if let Some(row) = subject.stays
            && !with_gaps.contains(&row)
        {
            hopeless.insert(row, Withheld::NotAnArgument(Reason::NotInCode));
        }
    }
    hopeless
}

/// Those of the `state-stale` rows that get no edit.
///
/// One gets an edit only where a block that the code has leaves its argument out. The plan agrees with
/// live, so any other edit could only make it disagree.
pub fn undeclarable_rows<'s>(
    state_stale: impl Iterator<Item = RowNumber>,
    judge: &HarmJudge<'_, 's>,
    version: &Version<'s>,
) -> Reasons {
    let mut rows = Reasons::from_iter(state_stale.map(|row| (row, Withheld::StateLags)));

    let mut declarable = FxHashSet::default();
    for RequestedGap { row, gap, .. } in requested_gaps(judge, version) {
        let Some(why) = rows.get_mut(&row) else {
            continue;
        };
        if gap.is_unset_argument() {
            declarable.insert(row);
        } else if matches!(gap.kind, GapKind::Unset | GapKind::Missing) {
            *why = Withheld::PartOfUndeclared;
        }
    }

    rows.retain(|row, why| !declarable.contains(row) || *why == Withheld::PartOfUndeclared);
    rows
}

/// The rows that still have a gap when the search has ended.
pub fn failed_rows<'s>(judge: &HarmJudge<'_, 's>, search: &Search<'_, 's>) -> Reasons {
    let config = search.version.evaluator().config;
    let helped: FxHashSet<&RowNumber> = search.kept.iter().flat_map(|kept| &kept.rows).collect();

    let mut failed = Reasons::new();
    for open in requested_gaps(judge, &search.version) {
        let may_stay_open = open.request.is_optional && helped.contains(&open.row);
        if may_stay_open || failed.contains_key(&open.row) {
            continue;
        }

        let why = match search.objections.get(&open.row) {
            _ if search.is_exhausted() => Withheld::OutOfTrials,
            Some(objection) => objection.clone(),
            None => why_nothing_helps(config, &open),
        };
        failed.insert(open.row, why);
    }
    failed
}

/// Why no candidate was found for a gap. The reason lies in where its value comes from.
fn why_nothing_helps(config: &Config, open: &RequestedGap) -> Withheld {
    let gap = open.gap;
    let block = config.block(&Address::parse(open.address));
    if let Some(construct) = block.and_then(|block| block.construct()) {
        return Withheld::Construct(construct.to_owned());
    }
    if gap.kind == GapKind::NoInstance {
        return Withheld::NoSwitch;
    }
    if open.request.awaits_order {
        return Withheld::RestOfList;
    }

    let place = match &gap.node.source().provenance {
        Provenance::Refers(reference) => {
            return Withheld::ComesFrom(Address::parse(&reference.resource).block());
        }
        Provenance::InstanceKey => return Withheld::ComesFrom("the instance's own key".to_owned()),
        Provenance::Outside => return Withheld::SetOutside,
        _ if matches!(gap.kind, GapKind::Order { .. }) => return Withheld::Order,
        Provenance::Encoded(Some(_), _) if gap.node.is_known() => return Withheld::Respelled,
        Provenance::Blocks(dynamics) if !dynamics.is_empty() => Some(dynamics[0].block.span),
        _ => {
            let spans = gap.node.chain().map(|link| link.span);
            let written = spans.filter(|span| config.file(*span).is_some()).last();
            written.or(block.map(|block| block.span))
        }
    };
    place
        .and_then(|span| ownership_obstacle(config, span))
        .unwrap_or(Withheld::Computed)
}
