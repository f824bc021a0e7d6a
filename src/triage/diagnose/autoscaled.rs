//! A size or a count that the platform scales by itself, and that apply would set back.
//!
//! A person can change such a value too, so the row fails the gate as before. Only the advice differs.

use std::cell::LazyCell;

use rustc_hash::FxHashMap;

use super::objects::{ManagedObject, field};
use super::places::{LocatedObject, PlaceComparer};
use super::{Diagnosis, DiagnosisContext, Finding};
use crate::model::{Address, Value, path};
use crate::provider::owners::fit;
use crate::provider::scaling::{SCALED, Scaler};
use crate::triage::Reason;
use crate::triage::classify::RawRow;
use crate::triage::resource_rows::ResourceRows;

/// The most scalers whose targets have one name that are looked at.
const NAMESAKES: usize = 32;

/// The resources that scale others, by the position of their entry in [`SCALED`] and their target's name.
type Scalers<'a> = FxHashMap<(usize, String), Vec<ManagedObject<'a>>>;

pub fn is_candidate(resource_type: &str, row: &RawRow) -> bool {
    is_set_back(row)
        && SCALED
            .iter()
            .any(|scaled| fit(scaled.resource_type, resource_type).is_some())
}

pub fn diagnose<'a>(context: &DiagnosisContext<'_, 'a>, by_resource: &mut [&mut ResourceRows<'a>]) {
    let scalers = LazyCell::new(|| scalers(context));

    for found in by_resource {
        let Some(resource) = found.resource else {
            continue;
        };

        for row in found.raw_rows.iter_mut().filter(|row| is_set_back(row)) {
            let resource_type = Address::type_of(found.address);

            for (entry, scaled) in SCALED.iter().enumerate() {
                if fit(scaled.resource_type, resource_type).is_none()
                    || *path::without_positions(&row.path.text()) != *scaled.attribute
                {
                    continue;
                }
                let live = resource.change.before.value.value();
                let own = LocatedObject {
                    address: found.address,
                    values: &live,
                };

                let finding = match scaled.scaler {
                    Scaler::Growth(switches) if has_grown(row) => by_switch(switches, &live),
                    Scaler::Own(switches) if row.drifted => by_switch(switches, &live),
                    Scaler::Other { .. } if row.drifted => {
                        by_other(&scalers, &context.places, entry, own)
                    }
                    _ => None,
                };
                if let Some(finding) = finding {
                    row.diagnose(finding);
                }
            }
        }
    }
}

fn number(value: &Value) -> Option<u64> {
    value.scalar()?.parse().ok()
}

fn is_set_back(row: &RawRow) -> bool {
    matches!(
        row.reason,
        Reason::Edited | Reason::AlsoDrifted | Reason::Differs
    ) && number(&row.values.live).is_some()
}

/// Whether live is larger than the code says, even if a refresh has put that size in the state.
fn has_grown(row: &RawRow) -> bool {
    let sizes = row.values.as_ref().map(|value| number(value));
    sizes.live > sizes.planned && sizes.live >= sizes.state
}

fn finding<'a>(explanation: &'static str) -> Finding<'a> {
    let next_move = "add it to ignore_changes, which tftriage fix does once you decide it ignore";
    Finding::new(Diagnosis::Autoscaled, explanation, next_move)
}

/// The finding for an object that has one of its own scaling settings on.
fn by_switch<'a>(switches: &[&'static str], live: &Value) -> Option<Finding<'a>> {
    let switch = switches.iter().find(|name| {
        let setting = field(live, name);
        !setting.is_empty() && !setting.is_zero()
    })?;
    let explanation = "{0} lets the platform scale this by itself, and apply would set it back";
    Some(finding(explanation).with_text(*switch))
}

/// The finding for an object that another resource of the stack scales.
fn by_other<'a>(
    scalers: &Scalers<'a>,
    places: &PlaceComparer,
    entry: usize,
    own: LocatedObject,
) -> Option<Finding<'a>> {
    let mut names = ["name", "metadata.name"].into_iter();
    let name = names.find_map(|name| field(own.values, name).as_str())?;

    let namesakes = scalers.get(&(entry, name.to_owned()))?;
    let mut namesakes = namesakes.iter().take(NAMESAKES);
    let scaler = namesakes.find(|scaler| places.agree_with(name, own, scaler))?;
    Some(finding("{others} scales this, and apply would set it back").with_others([scaler.address]))
}

fn scalers<'a>(context: &DiagnosisContext<'_, 'a>) -> Scalers<'a> {
    let mut scalers = Scalers::default();

    for (entry, scaled) in SCALED.iter().enumerate() {
        let Scaler::Other {
            resource_type,
            target,
            only_with,
        } = scaled.scaler
        else {
            continue;
        };

        for scaler in context.objects.staying(resource_type) {
            let live = scaler.live.value();
            let text = |name| field(&live, name).as_str().unwrap_or_default();

            if only_with.is_none_or(|(name, ending)| text(name).ends_with(ending)) {
                let name = text(target).rsplit('/').next().unwrap_or_default();
                scalers
                    .entry((entry, name.to_owned()))
                    .or_default()
                    .push(scaler);
            }
        }
    }
    scalers
}
