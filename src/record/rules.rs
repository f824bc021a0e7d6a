//! `[[accept]]` rules, applied to rows.

use jiff::civil::Date;
use rayon::prelude::*;

use crate::model::date::has_expired;
use crate::stack::settings::AcceptRule;
use crate::triage::{Decision, Row, RowDecision, Status};

/// Accepts the rows that standing rules cover, and returns remarks on the rules that are of no use.
pub fn apply_rules(
    rules: &[AcceptRule],
    rows: &mut [Row],
    sees_everything: bool,
    today: Date,
) -> Vec<String> {
    if rules.is_empty() {
        return Vec::new();
    }
    let matching = |row: &mut Row| {
        let matches: Vec<usize> = (0..rules.len())
            .filter(|&index| rules[index].matches(&row.address, &row.attribute))
            .collect();
        let rule = matches
            .iter()
            .map(|&index| &rules[index])
            .find(|rule| !has_expired(rule.until, today));
        // A decision on the row itself is the more specific one.
        if let Some(rule) = rule.filter(|_| !row.impact.destroys() && row.decision().is_none()) {
            let (note, until) = (format!("{} (a standing rule)", rule.reason), rule.until);
            let decision = Some(Decision::Accept);
            row.recorded = Some(Box::new(RowDecision {
                status: Status::Open,
                decision,
                owner: String::new(),
                note,
                until,
                void_because: None,
            }));
        }
        matches
    };
    let mut is_used = vec![false; rules.len()];
    let matches: Vec<usize> = rows
        .par_iter_mut()
        .with_min_len(1024)
        .flat_map_iter(matching)
        .collect();
    matches.into_iter().for_each(|index| is_used[index] = true);
    let remarks = rules
        .iter()
        .zip(is_used)
        .filter_map(|(rule, is_used)| match rule.until {
            Some(until) if has_expired(rule.until, today) => Some(format!(
                "tftriage.toml: {} expired on {until}",
                rule.label()
            )),
            _ => (!is_used && sees_everything).then(|| {
                format!(
                    "tftriage.toml: {} is unused: it matches nothing",
                    rule.label()
                )
            }),
        });
    remarks.collect()
}
