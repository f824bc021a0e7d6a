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
/// The triage must be one that [`Analysis::triage_for_record`](crate::triage::Analysis) made.
pub fn apply(
    record: &Record,
    rules: &[AcceptRule],
    triage: &mut Triage,
    today: Date,
) -> Reconciled {
    let has_rule = |row: &Row| rule_for(row, rules, today).is_some();
    let reconciled = record.reconcile(triage, &has_rule, today);
    if rules.is_empty() {
        return reconciled;
    }

    let covering = map_all(&triage.rows, |row| rule_for(row, rules, today));
    for (row, rule) in triage.rows.iter_mut().zip(covering) {
        // A person's decision is the more specific one, even when it no longer counts.
        let is_decided = row
            .recorded
            .as_ref()
            .is_some_and(|said| said.decision.is_some());
        if let (Some(rule), false) = (rule, is_decided) {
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

fn rule_for<'r>(row: &Row, rules: &'r [AcceptRule], today: Date) -> Option<&'r AcceptRule> {
    if row.impact.destroys() {
        return None;
    }

    let mut in_force = rules.iter().filter(|rule| !has_expired(rule.until, today));
    in_force.find(|rule| rule.matches(&row.address, &row.attribute))
}
