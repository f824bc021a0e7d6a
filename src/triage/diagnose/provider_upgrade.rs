//! A newer provider reports an attribute that the older one did not.
//!
//! The state has null for it, and the refresh finds a value. A hand edit can look just the same, so
//! more is asked for:
//!
//! ```text
//! region                        null to "us-east-1"   no edit can give an object that
//! deletion_protection_enabled   null to false         a recent attribute, and it is off
//! a new argument                null to any value     the code omits it, and apply leaves it alone
//! bucket_namespace              null to "global"      a recent attribute, in a plan that has the first kind
//! ```

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use super::{Diagnosis, DiagnosisContext, Finding};
use crate::model::{Address, Value};
use crate::provider::INNATE_ATTRIBUTES;
use crate::provider::schema::Schema;
use crate::trace::Evaluator;
use crate::triage::classify::RawRow;
use crate::triage::resource_rows::ResourceRows;
use crate::triage::{Impact, Reason};

pub fn is_candidate(_: &str, row: &RawRow) -> bool {
    is_newly_reported(row) || is_newly_planned(row)
}

pub fn diagnose<'a>(context: &DiagnosisContext<'_, 'a>, by_resource: &mut [&mut ResourceRows<'a>]) {
    let upgraded = upgraded_providers(by_resource);
    let code = OnceCell::new();

    for found in by_resource {
        let rows = found.raw_rows.iter_mut();
        for raw in rows.filter(|raw| is_newly_reported(raw) || is_newly_planned(raw)) {
            let address = Address::parse(found.address);
            let resource = Schema::of(address.resource_type());
            let about = resource.at(&raw.path.0);
            let is_upgraded = upgraded.contains(provider_of(&address));

            if is_newly_planned(raw) {
                if is_upgraded && about.is_recent() {
                    raw.diagnose(Finding::new(
                        Diagnosis::ProviderUpgrade,
                        "the provider was upgraded, and has a default for this new argument",
                        "check the default in the provider's upgrade guide, then apply once",
                    ));
                }
                continue;
            }

            let live = &raw.values.live;
            let is_explained = if is_innate(raw, about) {
                true
            } else if !about.is_recent() {
                false
            } else if about.is_read_only() {
                is_upgraded || live.is_zero()
            } else if about.is_computed() {
                // The provider takes whatever is live, so `true` or a number may be someone's choice.
                live.is_zero() || (is_upgraded && live.as_str().is_some())
            } else {
                let code = code.get_or_init(|| context.written());
                live.is_zero() || (raw.impact == Impact::None && omits(code, &address, raw))
            };

            if is_explained {
                raw.excuse();
                raw.diagnose(Finding::new(
                    Diagnosis::ProviderUpgrade,
                    "the provider that wrote the state did not report it, and this one does",
                    "nothing, or refresh the state",
                ));
            }
        }
    }
}

/// Whether the state has null, live has a value, and apply is not out to change that.
fn is_newly_reported(raw: &RawRow) -> bool {
    let is_left_alone = raw.reason == Reason::StateStale || raw.impact == Impact::Effect;
    raw.drifted && is_left_alone && *raw.values.state.plain() == Value::Null
}

fn is_newly_planned(raw: &RawRow) -> bool {
    raw.reason == Reason::Fills && *raw.values.live.plain() == Value::Null
}

/// Whether no edit can have given an object this attribute.
fn is_innate(raw: &RawRow, about: Schema) -> bool {
    raw.path.0.len() == 1 && INNATE_ATTRIBUTES.contains(&raw.path.root()) && about.is_computed()
}

/// The providers that the plan itself shows to be newer than the state.
fn upgraded_providers<'a>(by_resource: &[&mut ResourceRows<'a>]) -> FxHashSet<&'a str> {
    let mut upgraded = FxHashSet::default();

    for found in by_resource {
        for raw in found.raw_rows.iter().filter(|raw| is_newly_reported(raw)) {
            let address = Address::parse(found.address);
            let about = Schema::of(address.resource_type()).at(&raw.path.0);

            if is_innate(raw, about) && about.is_recent() {
                upgraded.insert(provider_of(&address));
            }
        }
    }
    upgraded
}

fn provider_of<'a>(address: &Address<'a>) -> &'a str {
    let mut words = address.resource_type().split('_');
    words.next().unwrap_or_default()
}

/// Whether the source surely leaves a top-level argument out. If apply leaves it alone too, it is at its default.
fn omits(code: &Option<Evaluator>, address: &Address, raw: &RawRow) -> bool {
    let name = raw.path.root();
    let body = code
        .as_ref()
        .and_then(|code| code.resource(address, &|argument| argument == name));

    raw.path.0.len() == 1
        && body.is_some_and(|body| body.member(name).is_none_or(|set| set.is_null()))
}
