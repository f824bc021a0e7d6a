//! All the objects of an account, with the `[[unmanaged]]` rules applied.

use jiff::civil::Date;
use rustc_hash::FxHashSet;

use super::addresses::Addresses;
use super::object::{Object, ObjectStatus};
use crate::model::date::has_expired;
use crate::model::{Pattern, text};
use crate::secrets::SafeText;
use crate::stack::settings::UnmanagedRule;

pub struct Inventory {
    /// Sorted by status, then type, then id.
    pub objects: Vec<Object>,
    pub addresses: Addresses,
    /// How many in a hundred of the listed objects are managed, rounded down. Built-in objects do
    /// not count, so there is no share where all are.
    pub managed_percent: Option<usize>,
    /// What each rule covers.
    pub notes: Vec<String>,
}

impl Inventory {
    pub fn new(
        mut objects: Vec<Object>,
        addresses: Addresses,
        rules: &[UnmanagedRule],
        today: Date,
    ) -> Inventory {
        let covered = acknowledge(&mut objects, rules, today);
        drop_parts_of_acknowledged(&mut objects);

        objects.sort_by(|a, b| {
            let by_group = (a.status, &a.kind).cmp(&(b.status, &b.kind));
            by_group.then_with(|| text::natural_order(&a.id, &b.id))
        });

        let notes = rules.iter().zip(covered);
        Inventory {
            managed_percent: managed_percent(&objects),
            objects,
            addresses,
            notes: notes
                .map(|(rule, count)| use_of(rule, count, today))
                .collect(),
        }
    }

    pub fn count(&self, status: ObjectStatus) -> usize {
        let objects = self.objects.iter();
        objects.filter(|object| object.status == status).count()
    }
}

/// Marks the unmanaged objects that a rule covers as acknowledged. Returns how many each rule covers.
fn acknowledge(objects: &mut [Object], rules: &[UnmanagedRule], today: Date) -> Vec<usize> {
    let mut covered = vec![0; rules.len()];

    for object in objects {
        if object.status != ObjectStatus::Unmanaged {
            continue;
        }
        for (rule, count) in rules.iter().zip(&mut covered) {
            if has_expired(rule.until, today) || !covers(rule, object) {
                continue;
            }
            *count += 1;

            if object.status == ObjectStatus::Unmanaged {
                object.status = ObjectStatus::Acknowledged;
                object.note.clone_from(&rule.reason);
            }
        }
    }
    covered
}

fn covers(rule: &UnmanagedRule, object: &Object) -> bool {
    let allows = |pattern: &Option<Pattern>, value: &str| {
        pattern
            .as_ref()
            .is_none_or(|pattern| pattern.matches(value))
    };
    if !allows(&rule.id, &object.id) {
        return false;
    }
    if allows(&rule.resource_type, &object.kind) {
        return allows(&rule.name, &object.name);
    }

    // A rule that was written before the type was known has the listing's word for it, and the end
    // of the id as the name. It must keep counting.
    let has_listed_kind = rule.resource_type.as_ref().is_some_and(|pattern| {
        pattern.matches(&object.listed_kind) && pattern.to_string() == object.listed_kind
    });
    let former_name = super::listed::last_part(&object.id);
    has_listed_kind && (allows(&rule.name, &object.name) || allows(&rule.name, former_name))
}

/// Removes the implied parts of acknowledged objects, which stay outside any state with them.
fn drop_parts_of_acknowledged(objects: &mut Vec<Object>) {
    let acknowledged: FxHashSet<SafeText> = objects
        .iter()
        .filter(|object| object.status == ObjectStatus::Acknowledged)
        .map(|object| object.id.clone())
        .collect();

    objects.retain(|object| {
        let parent = object.part_of.as_ref();
        parent.is_none_or(|parent| !acknowledged.contains(parent))
    });
}

fn managed_percent(objects: &[Object]) -> Option<usize> {
    let mut managed = 0;
    let mut all = 0;

    for object in objects {
        if !matches!(object.status, ObjectStatus::BuiltIn | ObjectStatus::Implied) {
            all += 1;
            managed += usize::from(object.status == ObjectStatus::Managed);
        }
    }
    (100 * managed).checked_div(all)
}

/// The note that says how many objects a rule covers.
fn use_of(rule: &UnmanagedRule, covered: usize, today: Date) -> String {
    let mut label = rule.label();
    if has_expired(rule.until, today) {
        label += ", which has expired,";
    }

    match covered {
        0 => format!("{label} is unused: it matches nothing"),
        _ => format!("{label} covers {}", text::count(covered, "object")),
    }
}
