//! A setting that one resource holds and another manages, as a security group holds the rule that a
//! rule resource adds. `provider::owners` lists them, and calls the two a holder and a part.
//!
//! - If the holder's code has the setting too, the two fight: `two-owners`. One apply takes the part
//!   away, and the next makes it again, so either may have the row.
//! - If not, the holder only reports it: `mirror`. Its state is written before the part is made, so
//!   the next refresh shows drift that no hand made.

mod index;

use std::cell::LazyCell;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use self::index::{Part, SettingIndex};
use super::claims::{self, SettingClaim};
use super::places::LocatedObject;
use super::{Diagnosis, DiagnosisContext, Finding};
use crate::diff::respelling;
use crate::model::{Address, Value};
use crate::parallel;
use crate::provider::owners::{Form, SHARED_SETTINGS, SharedSetting, fit};
use crate::triage::classify::RawRow;
use crate::triage::resource_rows::ResourceRows;
use crate::triage::{Impact, Reason};

pub fn is_candidate(_: &str, row: &RawRow) -> bool {
    may_be_held(row) || is_undone(row) || is_touched(row)
}

pub fn diagnose<'a>(context: &DiagnosisContext<'_, 'a>, by_resource: &mut [&mut ResourceRows<'a>]) {
    let mut rows = by_resource.iter().flat_map(|found| &found.raw_rows);
    if !rows.any(|row| may_be_held(row) || is_undone(row)) {
        return;
    }

    let owners = Owners::new(context, by_resource);
    if owners.settings.is_empty() {
        return;
    }

    parallel::change_all(by_resource, |found| owners.diagnose(context, found));
}

/// Whether the row is about an attribute that, on some type, another resource can manage.
fn may_be_held(row: &RawRow) -> bool {
    static ATTRIBUTES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
        SHARED_SETTINGS
            .iter()
            .map(|shared| shared.attribute)
            .collect()
    });

    is_real(row) && ATTRIBUTES.contains(attribute_of(row))
}

/// Whether the row is a known difference that is more than one kind of empty for another.
fn is_real(row: &RawRow) -> bool {
    !matches!(row.reason, Reason::Noise | Reason::Empty)
        && (row.impact == Impact::None || row.impact.changes_the_object())
        && *row.values.planned.plain() != Value::Unknown
}

/// Whether something took away what apply would put back.
fn is_undone(row: &RawRow) -> bool {
    matches!(row.reason, Reason::Deleted | Reason::Edited) && row.impact.changes_the_object()
}

/// Whether the row shows that live may not be what Terraform wrote.
fn is_touched(row: &RawRow) -> bool {
    // A first refresh often finds `0` for the null that apply stored, which is nobody's edit.
    let is_first_reading = row.values.state.is_null_or_absent() && row.values.live.is_zero();
    (row.drifted && !is_first_reading) || matches!(row.reason, Reason::Ignored | Reason::Import)
}

fn attribute_of<'r>(row: &'r RawRow) -> &'r str {
    match row.path.root() {
        "tags_all" => "tags",
        other => other,
    }
}

/// The shared settings of which the plan has parts.
struct Owners<'c, 'a> {
    settings: Vec<SettingIndex<'c, 'a>>,
    /// The resources whose live values are not known to be what Terraform wrote.
    touched: FxHashSet<&'a str>,
}

/// The parts that have claims on the live value of a holder's row.
struct Claimants<'a> {
    /// Sorted, and each once.
    addresses: Vec<&'a str>,
    /// Whether they have all of that value between them.
    have_all: bool,
    /// Whether applying them is all that it takes to get from the holder's state to that value.
    explain_the_drift: bool,
    /// Whether one of them is all of the setting.
    is_whole: bool,
}

impl<'c, 'a> Owners<'c, 'a> {
    fn new(context: &'c DiagnosisContext<'_, 'a>, by_resource: &[&mut ResourceRows<'a>]) -> Self {
        let mut settings = Vec::new();
        for shared in SHARED_SETTINGS {
            if context.objects.has_type(shared.part) {
                settings.push(SettingIndex::new(shared, &context.objects, &context.places));
            }
        }

        let mut touched = FxHashSet::default();
        if !settings.is_empty() {
            let found = by_resource
                .iter()
                .filter(|found| found.raw_rows.iter().any(is_touched));
            touched.extend(found.map(|found| found.address));
        }
        Owners { settings, touched }
    }

    fn diagnose(&self, context: &DiagnosisContext, found: &mut ResourceRows<'a>) {
        let Some(resource) = found.resource else {
            return;
        };
        let values = LazyCell::new(|| resource.whole());
        let address = found.address;
        let resource_type = Address::type_of(address);
        let is_holder = self.held_by(resource_type).next().is_some();
        let is_part = self.managed_by(resource_type).next().is_some();

        for row in &mut found.raw_rows {
            if is_holder && may_be_held(row) && self.held_in(resource_type, row).next().is_some() {
                let values = &values.live;
                self.diagnose_holder(LocatedObject { address, values }, row);
            }
            if is_part && is_undone(row) {
                let values = &values.state;
                self.diagnose_part(context, LocatedObject { address, values }, row);
            }
        }
    }

    /// The settings that a resource of this type holds in the row's attribute.
    fn held_in(
        &self,
        resource_type: &str,
        row: &RawRow,
    ) -> impl Iterator<Item = &SettingIndex<'c, 'a>> {
        let settings = self.held_by(resource_type);
        settings.filter(|setting| setting.shared.attribute == attribute_of(row))
    }

    /// The settings that a resource of this type holds in any attribute.
    fn held_by(&self, resource_type: &str) -> impl Iterator<Item = &SettingIndex<'c, 'a>> {
        self.settings.iter().filter(move |setting| {
            let mut holders = setting.shared.holders.iter();
            holders.any(|holder| fit(holder, resource_type).is_some())
        })
    }

    /// The settings that a resource of this type is a part of.
    fn managed_by(&self, resource_type: &str) -> impl Iterator<Item = &SettingIndex<'c, 'a>> {
        let settings = self.settings.iter();
        settings.filter(move |setting| fit(setting.shared.part, resource_type).is_some())
    }

    fn diagnose_holder(&self, holder: LocatedObject, row: &mut RawRow<'a>) {
        let claimants = self.claimants(holder, row);
        if claimants.addresses.is_empty() {
            return;
        }

        if row.impact != Impact::None {
            let finding = of_overwriting_holder(claimants, row);
            row.diagnose(finding);
        } else if claimants.explain_the_drift && claimants.have_all {
            row.excuse();

            let explanation = "it only reports what {others} set; nobody edited it";
            let finding = Finding::new(Diagnosis::Mirror, explanation, Reason::Noise.next_move());
            row.diagnose(finding.with_others(claimants.addresses));
        }
    }

    fn claimants(&self, holder: LocatedObject, row: &RawRow) -> Claimants<'a> {
        let resource_type = Address::type_of(holder.address);
        let live = holder.values;

        let mut addresses = Vec::new();
        let mut claims: FxHashSet<SettingClaim> = FxHashSet::default();
        let mut owned: FxHashSet<SettingClaim> = FxHashSet::default();
        let mut explain_the_drift = true;
        let mut is_whole = false;

        // Parts of several types can share one element, each with some of its claims.
        for setting in self.held_in(resource_type, row) {
            let shared = setting.shared;
            for claim in claims::of_row(shared, live, row) {
                claims.insert(claim.clone());
                if let Some(part) = setting.part(holder.address, &claim) {
                    explain_the_drift &= self.explains(shared, part, live, row);
                    is_whole |= shared.form.is_whole();
                    addresses.push(part.object.address);
                    owned.insert(claim);
                }
            }
        }

        addresses.sort_unstable();
        addresses.dedup();
        Claimants {
            addresses,
            have_all: owned.len() == claims.len(),
            explain_the_drift,
            is_whole,
        }
    }

    /// Whether applying the part is all that it takes to get from the holder's state to its live value.
    fn explains(&self, shared: &SharedSetting, part: &Part, holder: &Value, row: &RawRow) -> bool {
        if self.touched.contains(part.object.address) {
            return false;
        }
        if shared.form.is_whole() {
            return *part.is_same_setting.get_or_init(|| {
                let held = holder.get(shared.attribute);
                claims::is_same_setting(shared.form, held, &part.object.live.value())
            });
        }

        // Nothing shows who took away what the state had.
        row.values.state.is_empty() || row.values.state.is_zero()
    }

    /// Names the holder that undoes a part. The part is located by its state, since it may be gone.
    fn diagnose_part(&self, context: &DiagnosisContext, part: LocatedObject, row: &mut RawRow<'a>) {
        let resource_type = Address::type_of(part.address);

        for setting in self.managed_by(resource_type) {
            let shared = setting.shared;
            // A holder takes an element away. It does not edit it.
            let can_be_its_doing = row.reason == Reason::Deleted || shared.form.is_whole();

            if can_be_its_doing
                && let Some(holder) = setting.holder(part.address, part.values)
                && let address = holder.whereabouts.address
                && *holder
                    .writes_all
                    .get_or_init(|| writes(context, address, shared))
            {
                let explanation =
                    "it is undone at each apply by {others}, which manages all of its own {0}";
                row.diagnose(fight(
                    explanation,
                    vec![address],
                    shared.attribute.to_owned(),
                ));
            }
        }
    }
}

/// The finding for a holder that apply would write over what its parts have set.
fn of_overwriting_holder<'a>(claimants: Claimants<'a>, row: &RawRow) -> Finding<'a> {
    // A provider may only put a part's text in its own form.
    if claimants.is_whole && respelling::how(&row.values.live, &row.values.planned).is_some() {
        let finding = Finding::new(
            Diagnosis::Mirror,
            "it has what {others} set, and apply would only spell that another way",
            "apply, and keep the setting out of this resource",
        );
        return finding.with_others(claimants.addresses);
    }

    let explanation = if claimants.have_all {
        "it belongs to {others}, and this resource's {0} undoes it at each apply"
    } else {
        "some of it belongs to {others}, which this resource's {0} undoes at each apply; \
         no resource has the rest"
    };
    fight(
        explanation,
        claimants.addresses,
        attribute_of(row).to_owned(),
    )
}

pub fn fight<'a>(
    explanation: &'static str,
    others: Vec<&'a str>,
    attribute: String,
) -> Finding<'a> {
    let next_move = "keep {0} in one place: all inline, or all in resources of its own";
    Finding::new(Diagnosis::TwoOwners, explanation, next_move)
        .with_others(others)
        .with_text(attribute)
}

/// Whether the source shows that applying the holder writes the whole attribute.
fn writes(context: &DiagnosisContext, holder: &str, shared: &SharedSetting) -> bool {
    let address = Address::parse(holder);
    let (Some(config), Some(code)) = (context.config, context.written()) else {
        return false;
    };
    let Some(block) = config.block(&address) else {
        return false;
    };
    if config.ignores_any_of(block, shared.attribute) {
        return false;
    }

    // Tags that the code lacks are removed. A list that it leaves out is only read.
    if matches!(shared.form, Form::Entry) {
        return true;
    }
    let body = code.resource(&address, &|name| name == shared.attribute);
    let written = body.as_ref().and_then(|body| body.member(shared.attribute));
    written.is_some_and(|value| {
        let is_argument = block.body.get(shared.attribute).is_some();
        !value.is_null() && (is_argument || !value.is_empty())
    })
}
