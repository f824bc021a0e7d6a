//! Applying what the team has said to the rows: first the record, then the standing rules.

use jiff::civil::Date;

use super::Record;
use super::reconcile::Reconciled;
use crate::model::date::has_expired;
use crate::parallel::map_all;
use crate::stack::settings::AcceptRule;
use crate::triage::{Decision, Row, RowDecision, Status, Triage};

/// Puts each decision on its row, and gives the record as `record` would write it.
///
/// The triage must be one that [`triage`](super::triage) made.
pub fn apply(
    record: &Record,
    rules: &[AcceptRule],
    triage: &mut Triage,
    today: Date,
) -> Reconciled {
    let has_rule = |row: &Row| rule_for(row, &rules_naming(&row.address, rules), today).is_some();
    let reconciled = record.reconcile(triage, &has_rule, today);
    if rules.is_empty() {
        return reconciled;
    }

    let resources: Vec<&[Row]> = triage
        .rows
        .chunk_by(|a, b| a.address == b.address)
        .collect();
    let covering = map_all(&resources, |rows| {
        let named = rules_naming(&rows[0].address, rules);
        Vec::from_iter(rows.iter().map(|row| rule_for(row, &named, today)))
    });

    for (row, rule) in triage.rows.iter_mut().zip(covering.into_iter().flatten()) {
        // A person's decision is the more specific one, even when it no longer counts.
        let is_decided = row
            .recorded
            .as_ref()
            .is_some_and(|said| said.decision.is_some());
        if !is_decided && let Some(rule) = rule {
            row.recorded = Some(Box::new(RowDecision {
                status: Status::Open,
                decision: Some(Decision::Accept),
                owner: String::new(),
                note: format!("{} (a standing rule)", rule.reason),
                until: rule.until,
                void_because: None,
            }));
        }
    }
    reconciled
}

/// For each rule, whether it matches any of the rows.
pub fn used_rules(rules: &[AcceptRule], rows: &[Row]) -> Vec<bool> {
    let is_used = |rule: &AcceptRule| {
        let mut rows = rows.iter();
        rows.any(|row| rule.matches(&row.address, &row.attribute))
    };
    map_all(rules, is_used)
}

/// The rules for one resource. Finding them once spares trying every rule on each of its rows.
fn rules_naming<'r>(address: &str, rules: &'r [AcceptRule]) -> Vec<&'r AcceptRule> {
    let rules = rules.iter();
    rules.filter(|rule| rule.address.matches(address)).collect()
}

fn rule_for<'r>(row: &Row, rules: &[&'r AcceptRule], today: Date) -> Option<&'r AcceptRule> {
    if row.impact.destroys() {
        return None;
    }

    let mut in_force = rules
        .iter()
        .copied()
        .filter(|rule| !has_expired(rule.until, today));
    in_force.find(|rule| rule.matches(&row.address, &row.attribute))
}
