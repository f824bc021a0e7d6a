//! A setting that one resource holds and another manages, as a security group holds the rule that a
//! rule resource adds. `provider::owners` lists them, and calls the two a holder and a part.
//!
//! - If the holder's code has the setting too, the two fight: `two-owners`. One apply takes the part
//!   away, and the next makes it again, so either may have the row.
//! - If not, the holder only reports it: `mirror`. Its state is written before the part is made, so
//!   the next refresh shows drift that no hand made.

use std::cell::OnceCell;
use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::claims::{self, Claim, Role};
use super::objects::{Object, Objects};
use super::places::{Located, Places};
use super::{Context, Diagnosis, Finding};
use crate::diff::respelling;
use crate::model::{Address, Value};
use crate::provider::owners::{Form, SHARED_SETTINGS, SharedSetting, fit};
use crate::triage::classify::RawRow;
use crate::triage::resource_rows::ResourceRows;
use crate::triage::{Impact, Reason};

/// The most objects of one name, each in a place of its own, that are told apart.
const NAMESAKES: usize = 32;

pub fn is_candidate(_: &str, row: &RawRow) -> bool {
    may_be_held(row) || is_undone(row) || is_touched(row)
}

pub fn diagnose<'a>(context: &Context<'_, 'a>, by_resource: &mut [&mut ResourceRows<'a>]) {
    let mut rows = by_resource.iter().flat_map(|found| &found.raw_rows);
    if !rows.any(|row| may_be_held(row) || is_undone(row)) {
        return;
    }
    let owners = Owners::new(context, by_resource);
    if owners.settings.is_empty() {
        return;
    }

    for found in by_resource {
        let Some(resource) = found.resource else {
            continue;
        };
        let values = OnceCell::new();
        let values = || values.get_or_init(|| resource.whole());
        let resource_type = Address::type_of(found.address);

        for row in &mut found.raw_rows {
            if may_be_held(row) && owners.held_in(resource_type, row).next().is_some() {
                let holder = Located {
                    address: found.address,
                    values: &values().live,
                };
                owners.diagnose_holder(holder, row);
            }
            if is_undone(row) {
                owners.diagnose_part(context, found.address, &|| &values().state, row);
            }
        }
    }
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

fn is_real(row: &RawRow) -> bool {
    !matches!(row.reason, Reason::Noise | Reason::Empty)
        && (row.impact == Impact::None || row.impact.changes_the_object())
        && *row.values.planned.plain() != Value::Unknown
}

/// Whether something took away what apply would put back.
fn is_undone(row: &RawRow) -> bool {
    matches!(row.reason, Reason::Deleted | Reason::Edited) && row.impact.changes_the_object()
}

/// A first refresh often finds `0` for the null that apply stored, which is nobody's edit.
fn is_touched(row: &RawRow) -> bool {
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
    objects: &'c Objects<'a>,
    places: Places<'a>,
    settings: Vec<Setting<'a>>,
    /// The resources whose live values are not known to be what Terraform wrote.
    touched: FxHashSet<&'a str>,
}

/// Each index is built when it is first needed.
struct Setting<'a> {
    shared: &'static SharedSetting,
    /// By their link and by each of their claims.
    parts: OnceCell<FxHashMap<(String, Claim), Vec<Object<'a>>>>,
    /// By their link, which roles of one name in two accounts share.
    holders: OnceCell<FxHashMap<String, Vec<Object<'a>>>>,
}

impl<'c, 'a> Owners<'c, 'a> {
    fn new(context: &'c Context<'_, 'a>, by_resource: &[&mut ResourceRows<'a>]) -> Self {
        let objects = &context.objects;

        let mut settings = Vec::new();
        for shared in SHARED_SETTINGS {
            if objects.has_type(shared.part) {
                settings.push(Setting {
                    shared,
                    parts: OnceCell::new(),
                    holders: OnceCell::new(),
                });
            }
        }

        let mut touched = FxHashSet::default();
        if !settings.is_empty() {
            let found = by_resource
                .iter()
                .filter(|found| found.raw_rows.iter().any(is_touched));
            touched.extend(found.map(|found| found.address));
        }

        Owners {
            objects,
            places: Places::of(context),
            settings,
            touched,
        }
    }

    fn held_in(&self, resource_type: &str, row: &RawRow) -> impl Iterator<Item = &Setting<'a>> {
        self.settings.iter().filter(move |Setting { shared, .. }| {
            shared.attribute == attribute_of(row)
                && shared
                    .holders
                    .iter()
                    .any(|holder| fit(holder, resource_type).is_some())
        })
    }

    fn diagnose_holder(&self, holder: Located, row: &mut RawRow<'a>) {
        let (resource_type, live) = (Address::type_of(holder.address), holder.values);
        let mut parts: Vec<&'a str> = Vec::new();
        let mut claims: FxHashSet<Claim> = FxHashSet::default();
        let mut owned: FxHashSet<Claim> = FxHashSet::default();
        let mut is_mirror = true;
        let mut is_whole = false;

        // Parts of several types can share one element, each with some of its claims.
        for setting in self.held_in(resource_type, row) {
            let shared = setting.shared;
            let Some(link) = claims::link(shared, Role::Holder, resource_type, live) else {
                continue;
            };

            for claim in claims::of_row(shared, live, row) {
                claims.insert(claim.clone());
                if let Some(part) = self.part(setting, holder.address, &link, &claim) {
                    is_mirror &= self.explains(shared, part, live, row);
                    is_whole |= shared.form.is_whole();
                    parts.push(part.address);
                    owned.insert(claim);
                }
            }
        }
        if parts.is_empty() {
            return;
        }
        parts.sort_unstable();
        parts.dedup();

        let is_all_theirs = owned.len() == claims.len();
        if row.impact != Impact::None {
            // A provider may only put a part's text in its own form.
            if is_whole && respelling::how(&row.values.live, &row.values.planned).is_some() {
                let explanation =
                    "it has what {others} set, and apply would only spell that another way";
                let finding = Finding::new(
                    Diagnosis::Mirror,
                    explanation,
                    "apply, and keep the setting out of this resource",
                );
                row.diagnose(finding.with_others(parts));
                return;
            }
            let explanation = if is_all_theirs {
                "it belongs to {others}, and this resource's {0} undoes it at each apply"
            } else {
                "some of it belongs to {others}, which this resource's {0} undoes at each apply; \
                 no resource has the rest"
            };
            row.diagnose(fight(explanation, parts, attribute_of(row).to_owned()));
        } else if is_mirror && is_all_theirs {
            if row.reason == Reason::StateStale {
                row.reason = Reason::Noise;
            }
            row.drifted = false;

            let explanation = "it only reports what {others} set; nobody edited it";
            let finding = Finding::new(Diagnosis::Mirror, explanation, Reason::Noise.next_move());
            row.diagnose(finding.with_others(parts));
        }
    }

    /// Whether applying the part is all that it takes to get from the holder's state to its live value.
    fn explains(&self, shared: &SharedSetting, part: Object, holder: &Value, row: &RawRow) -> bool {
        if self.touched.contains(part.address) {
            return false;
        }
        if shared.form.is_whole() {
            return claims::is_same_setting(
                shared.form,
                holder.get(shared.attribute),
                &part.live.value(),
            );
        }

        // Nothing shows who took away what the state had.
        row.values.state.is_empty() || row.values.state.is_zero()
    }

    fn diagnose_part<'v>(
        &self,
        context: &Context,
        address: &str,
        state: &dyn Fn() -> &'v Value<'a>,
        row: &mut RawRow<'a>,
    ) where
        'a: 'v,
    {
        let resource_type = Address::type_of(address);

        for setting in &self.settings {
            let shared = setting.shared;
            // A holder takes an element away. It does not edit it.
            let can_be_its_doing = row.reason == Reason::Deleted || shared.form.is_whole();

            if can_be_its_doing
                && fit(shared.part, resource_type).is_some()
                && let Some(link) = claims::link(shared, Role::Part, resource_type, state())
                && let Some(holder) = self.holder(
                    setting,
                    &link,
                    Located {
                        address,
                        values: state(),
                    },
                )
                && writes(context, holder, shared)
            {
                let explanation =
                    "it is undone at each apply by {others}, which manages all of its own {0}";
                row.diagnose(fight(
                    explanation,
                    vec![holder],
                    shared.attribute.to_owned(),
                ));
            }
        }
    }

    fn part(
        &self,
        setting: &Setting<'a>,
        holder: &str,
        link: &str,
        claim: &Claim,
    ) -> Option<Object<'a>> {
        let shared = setting.shared;
        let parts = setting.parts.get_or_init(|| {
            let mut parts: FxHashMap<_, Vec<Object>> = FxHashMap::default();
            for part in self.objects.staying(shared.part) {
                let live = part.live.value();
                let Some(link) = claims::link(shared, Role::Part, part.resource_type, &live) else {
                    continue;
                };
                for claim in claims::of_part(shared, &live) {
                    parts.entry((link.clone(), claim)).or_default().push(part);
                }
            }
            parts
        });

        let namesakes = parts.get(&(link.to_owned(), claim.clone()))?;
        namesakes.iter().take(NAMESAKES).copied().find(|part| {
            let located = Located {
                address: part.address,
                values: &part.live.value(),
            };
            self.holder(setting, link, located) == Some(holder)
        })
    }

    /// The holder that a part belongs to, if only one can be meant.
    fn holder(&self, setting: &Setting<'a>, link: &str, part: Located) -> Option<&'a str> {
        let shared = setting.shared;
        let holders = setting.holders.get_or_init(|| {
            let mut holders: FxHashMap<_, Vec<Object>> = FxHashMap::default();
            for holder in shared
                .holders
                .iter()
                .flat_map(|pattern| self.objects.of_type(pattern))
            {
                let live = holder.live.value();
                let has_attribute = *live.get(shared.attribute) != Value::Absent;

                if has_attribute
                    && let Some(link) =
                        claims::link(shared, Role::Holder, holder.resource_type, &live)
                {
                    holders.entry(link).or_default().push(holder);
                }
            }
            holders
        });

        let namesakes = holders.get(link).filter(|all| all.len() <= NAMESAKES)?;
        let mut meant = namesakes.iter().filter(|holder| {
            let located = Located {
                address: holder.address,
                values: &holder.live.value(),
            };
            self.places.agree_on(link, located, part)
        });
        let first = meant.next()?;
        meant.next().is_none().then_some(first.address)
    }
}

fn fight<'a>(explanation: &'static str, others: Vec<&'a str>, attribute: String) -> Finding<'a> {
    let next_move = "keep {0} in one place: all inline, or all in resources of its own";
    Finding::new(Diagnosis::TwoOwners, explanation, next_move)
        .with_others(others)
        .with_text(attribute)
}

/// Whether the source shows that applying the holder writes the whole attribute.
fn writes(context: &Context, holder: &str, shared: &SharedSetting) -> bool {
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
