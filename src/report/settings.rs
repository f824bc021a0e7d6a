//! What there is to say of a stack's `tftriage.toml`: rules that have expired or match nothing.

use super::Report;
use crate::model::date::{has_expired, today};
use crate::plan::Extent;
use crate::record;
use crate::stack::settings::{FILE_NAME, hide_label};
use crate::triage::Triage;

/// An `[[accept]]` rule or a `hide` pattern, and whether one stack has a use for it.
pub struct SettingUse {
    pub label: String,
    /// It matches something, or may match what the plan does not cover.
    pub is_needed: bool,
}

impl Report {
    /// Notes the rules that have expired, and the rules and patterns that match nothing.
    pub(super) fn review_settings(&mut self, triage: &Triage, unused_hide_patterns: &[String]) {
        let settings = &self.stack.settings;
        let mut uses = Vec::new();

        let is_whole = triage.coverage.extent == Extent::Whole;
        for pattern in settings.secrets.hide.iter().map(ToString::to_string) {
            uses.push(SettingUse {
                label: hide_label(&pattern),
                is_needed: !is_whole || !unused_hide_patterns.contains(&pattern),
            });
        }

        let used_rules = record::used_rules(&settings.accept, &triage.rows);
        for (rule, is_used) in settings.accept.iter().zip(used_rules) {
            let label = rule.label();
            match rule.until {
                Some(until) if has_expired(rule.until, today()) => {
                    self.notes
                        .push(format!("{FILE_NAME}: {label} expired on {until}"));
                }
                _ => uses.push(SettingUse {
                    label,
                    is_needed: is_used || !triage.coverage.is_complete(),
                }),
            }
        }

        // One that other stacks share is unused only if none of them needs it.
        for setting in uses {
            if settings.shared.contains(&setting.label) {
                self.shared_settings.push(setting);
            } else if !setting.is_needed {
                self.notes.push(unused(&setting.label));
            }
        }
    }
}

/// The remark on a rule or a pattern that matches nothing.
pub fn unused(label: &str) -> String {
    format!("{FILE_NAME}: {label} is unused: it matches nothing")
}
