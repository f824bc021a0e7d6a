//! Two owners of one setting, on types that `provider::owners` does not list.
//!
//! Apply would remove something from one resource that another resource exists to put there:
//!
//! ```text
//! acme_group.ops          id = "g-17"          members = ["ann", "bob"] → ["ann"]
//! acme_group_member.bob   group_id = "g-17"    user = "bob"
//! ```
//!
//! The second names the first, and has all of what would be removed. Many resources happen to do
//! both, as a cluster's instance has one of its zones, so the words must fit too: the second's type
//! has the attribute's word (`member`), or is a kind of link with an argument that has that word.

use std::cell::{LazyCell, OnceCell};

use rustc_hash::{FxHashMap, FxHashSet};

use super::objects::{ManagedObject, scalars};
use super::places::{LocatedObject, Whereabouts};
use super::{DiagnosisContext, Finding, two_owners};
use crate::model::{Address, Value};
use crate::provider::owners::{LINK_WORDS, OWN_NAMES, PLACES, SHARED_SETTINGS, VAGUE_WORDS, fit};
use crate::triage::Reason;
use crate::triage::classify::RawRow;
use crate::triage::resource_rows::ResourceRows;

/// The most resources with one value in common that are looked at.
const MOST_ALIKE: usize = 256;

pub fn is_candidate(_: &str, row: &RawRow) -> bool {
    let is_whole_value_or_element = match &row.path.0[..] {
        [_] => true,
        [_, element] => element.key().is_none(),
        _ => false,
    };
    is_whole_value_or_element
        && row.impact.changes_the_object()
        && matches!(
            row.reason,
            Reason::Edited | Reason::Differs | Reason::Omitted | Reason::Overwrites
        )
        && row.values.planned.is_empty()
        && !row.values.live.is_empty()
}

pub fn diagnose<'a>(context: &DiagnosisContext<'_, 'a>, by_resource: &mut [&mut ResourceRows<'a>]) {
    let mut parts_of_setting: FxHashMap<(&str, String), Parts> = FxHashMap::default();

    for found in by_resource {
        let Some(resource) = found.resource else {
            continue;
        };
        let holder_type = Address::type_of(found.address);
        let live = LazyCell::new(|| resource.change.before.value.value());
        let holder_place = LazyCell::new(|| Whereabouts::of(found.address, &live));

        for row in &mut found.raw_rows {
            if row.finding.is_some() || !is_candidate(holder_type, row) {
                continue;
            }
            let attribute = row.path.root().to_owned();
            let parts = parts_of_setting
                .entry((holder_type, attribute.clone()))
                .or_insert_with(|| Parts::of(context, holder_type, &attribute));

            if parts.all.is_empty() {
                continue;
            }

            let holder = LocatedObject {
                address: found.address,
                values: &live,
            };
            let mut owners = parts.with_all_of(row, holder);
            owners.retain(|part| {
                let place = Whereabouts::of(part.object.address, &part.values);
                part.name_for(holder)
                    .is_some_and(|name| context.places.agree(name, &holder_place, &place))
            });
            if let [owner] = owners[..] {
                row.diagnose(finding(owner.object.address, attribute));
            }
        }
    }
}

fn finding(owner: &str, attribute: String) -> Finding<'_> {
    let explanation =
        "it seems to belong to {others}, and this resource's {0} undoes it at each apply";
    let mut finding = two_owners::fight(explanation, vec![owner], attribute);
    finding.is_certain = false;
    finding
}

/// A resource that, by its type, may manage a piece of another's attribute.
struct Part<'a> {
    object: ManagedObject<'a>,
    /// Its live values.
    values: Value<'a>,
    /// The texts in its planned values.
    kept: OnceCell<FxHashSet<String>>,
    /// Whether its type has the attribute's word. If not, it is some kind of link.
    is_named_after_it: bool,
}

/// All that may manage a piece of one attribute of one type.
#[derive(Default)]
struct Parts<'a> {
    all: Vec<Part<'a>>,
    /// Their positions, in order, by each text that they have.
    by_text: FxHashMap<String, Vec<usize>>,
}

impl<'a> Parts<'a> {
    fn of(context: &DiagnosisContext<'_, 'a>, holder_type: &str, attribute: &str) -> Parts<'a> {
        let mut parts = Parts::default();
        if is_listed(holder_type, attribute) {
            return parts;
        }
        let (provider, holder_name) = holder_type.split_once('_').unwrap_or_default();

        for part_type in context.plans.main().resource_types() {
            let (its_provider, part_name) = part_type.split_once('_').unwrap_or_default();
            if its_provider != provider
                || part_type == holder_type
                || !share_a_word(part_name, holder_name)
            {
                continue;
            }

            let is_named_after_it = words(attribute)
                .any(|word| has_word(part_name, word) && !has_word(holder_name, word));
            if is_named_after_it || LINK_WORDS.iter().any(|word| has_word(part_name, word)) {
                for object in context.objects.staying(part_type) {
                    parts.add(object, is_named_after_it);
                }
            }
        }
        parts
    }

    fn add(&mut self, object: ManagedObject<'a>, is_named_after_it: bool) {
        let values = object.live.value();
        let mut texts = scalars(&values);
        texts.sort_unstable();
        texts.dedup();
        for text in texts {
            self.by_text
                .entry(text.to_owned())
                .or_default()
                .push(self.all.len());
        }

        self.all.push(Part {
            object,
            values,
            kept: OnceCell::new(),
            is_named_after_it,
        });
    }

    fn having(&self, text: &str) -> &[usize] {
        self.by_text.get(text).map_or(&[], Vec::as_slice)
    }

    /// Those that have and keep every value that the row would remove, in arguments that fit its attribute.
    fn with_all_of(&self, row: &RawRow, holder: LocatedObject) -> Vec<&Part<'a>> {
        // A flag or a number alone is in too many resources to tell anything.
        let removed = &row.values.live;
        if !removed.any(&|value| value.as_str().is_some_and(|text| !text.is_empty())) {
            return Vec::new();
        }

        let wanted = scalars(removed);
        let mut found = Vec::new();
        for position in self.worth_a_look(&wanted, holder) {
            let part = &self.all[position];
            let has = |text: &&str| self.having(text).binary_search(&position).is_ok();
            if wanted.iter().all(has) && part.fits(row, &wanted) && part.keeps(&wanted) {
                found.push(part);
            }
        }
        found
    }

    /// The parts with the rarest of the values. Where even that is common, as one user is to many
    /// groups, those with a name of the holder.
    fn worth_a_look(&self, wanted: &[&str], holder: LocatedObject) -> Vec<usize> {
        let lists = wanted.iter().map(|text| self.having(text));
        let rarest = lists.min_by_key(|list| list.len()).unwrap_or_default();
        if rarest.len() <= MOST_ALIKE {
            return rarest.to_vec();
        }

        let names = OWN_NAMES
            .iter()
            .filter_map(|name| holder.values.get(name).as_str());
        let mut positions = Vec::new();
        for name in names {
            positions.extend(self.having(name).iter().take(MOST_ALIKE));
        }
        positions.sort_unstable();
        positions.dedup();
        positions
    }
}

impl Part<'_> {
    fn keeps(&self, wanted: &[&str]) -> bool {
        let kept = self.kept.get_or_init(|| {
            let planned = self.object.planned.value();
            scalars(&planned).into_iter().map(str::to_owned).collect()
        });
        wanted.iter().all(|text| kept.contains(*text))
    }

    /// Whether its words say that it is about the row's attribute, of which it has the `wanted` values.
    fn fits(&self, row: &RawRow, wanted: &[&str]) -> bool {
        // A single string, such as a region or an email, is in many resources for other reasons.
        let is_single = row.path.0.len() == 1 && row.values.live.as_str().is_some();

        (self.is_named_after_it && !is_single)
            || self.values.members().iter().any(|(key, value)| {
                share_a_word(key, row.path.root())
                    && !PLACES.contains(&&**key)
                    && value.as_str().is_some_and(|text| wanted.contains(&text))
            })
    }

    /// The text by which it names `holder`, if it does. `group_id` can name an `acme_group`.
    fn name_for(&self, holder: LocatedObject) -> Option<&str> {
        let (_, holder_name) = Address::type_of(holder.address).split_once('_')?;

        self.values.members().iter().find_map(|(key, value)| {
            let text = value.as_str().filter(|text| !text.is_empty())?;
            let mut fields = OWN_NAMES.iter().copied().chain([&**key]);
            let is_its_name = fields.any(|field| holder.values.get(field).as_str() == Some(text));
            (is_its_name && share_a_word(key, holder_name)).then_some(text)
        })
    }
}

/// Whether `two_owners` knows the attribute, and so has said all that there is to say.
fn is_listed(holder_type: &str, attribute: &str) -> bool {
    SHARED_SETTINGS.iter().any(|shared| {
        let mut holders = shared.holders.iter();
        shared.attribute == attribute && holders.any(|holder| fit(holder, holder_type).is_some())
    })
}

/// The words of a name that say something, each without a final `s`.
fn words(name: &str) -> impl Iterator<Item = &str> {
    let singular = name
        .split('_')
        .map(|word| word.strip_suffix('s').unwrap_or(word));
    singular.filter(|word| !VAGUE_WORDS.contains(word))
}

fn has_word(name: &str, word: &str) -> bool {
    words(name).any(|own| own == word)
}

fn share_a_word(one: &str, other: &str) -> bool {
    words(one).any(|word| has_word(other, word))
}
