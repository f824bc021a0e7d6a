//! A policy's `attachment_count`, which mirrors the attachments that the stack made after the policy.

use rustc_hash::FxHashMap;

use super::{Diagnosis, DiagnosisContext, Finding};
use crate::provider::owners::{ATTACHMENT_COUNT, COUNTED_ATTACHMENTS, COUNTING_POLICY};
use crate::triage::Reason;
use crate::triage::classify::RawRow;
use crate::triage::resource_rows::ResourceRows;

pub fn is_candidate(resource_type: &str, row: &RawRow) -> bool {
    resource_type == COUNTING_POLICY && has_counted_up(row)
}

pub fn diagnose<'a>(context: &DiagnosisContext<'_, 'a>, by_resource: &mut [&mut ResourceRows<'a>]) {
    let mut attachments = None;

    for found in by_resource {
        let Some(row) = found.raw_rows.iter_mut().find(|row| has_counted_up(row)) else {
            continue;
        };
        let Some(resource) = found.resource else {
            continue;
        };

        let attachments = attachments.get_or_insert_with(|| by_policy(context));
        let arn = resource.change.before.value.get("arn").text();
        let Some(own) = attachments
            .get(arn)
            .filter(|own| count(row.values.live.scalar()) == own.len())
        else {
            continue;
        };

        row.excuse();
        let explanation = "it only counts {others}; nobody edited it";
        let finding = Finding::new(Diagnosis::Mirror, explanation, Reason::Noise.next_move());
        row.diagnose(finding.with_others(own.iter().copied()));
    }
}

fn count(digits: Option<&str>) -> usize {
    digits
        .and_then(|digits| digits.parse().ok())
        .unwrap_or_default()
}

fn has_counted_up(row: &RawRow) -> bool {
    row.reason == Reason::StateStale
        && row.path.root() == ATTACHMENT_COUNT
        && count(row.values.live.scalar()) > count(row.values.state.scalar())
}

/// The attachments that the state already had, by the JSON text of their policy's ARN.
fn by_policy<'a>(context: &DiagnosisContext<'_, 'a>) -> FxHashMap<&'a str, Vec<&'a str>> {
    let mut attachments: FxHashMap<&str, Vec<&str>> = FxHashMap::default();

    for attachment in context.objects.staying(COUNTED_ATTACHMENTS) {
        let change = context.plan_values.change(attachment.address);
        let is_imported = change.is_some_and(|change| change.uncommon().importing.is_some());

        if !is_imported {
            let policy = attachment.live.get("policy_arn").text();
            attachments
                .entry(policy)
                .or_default()
                .push(attachment.address);
        }
    }
    for addresses in attachments.values_mut() {
        addresses.sort_unstable();
    }
    attachments
}
