//! Which live object a row is about. An address does not say: dev and prod share their addresses.

use std::collections::BTreeSet;
use std::fmt;

use rustc_hash::FxHashMap;

use super::fingerprint::short_digest;
use crate::model::json::Member;
use crate::model::{Address, Value, text};
use crate::parallel::map_all;
use crate::plan::{Masked, Mode, Plans};
use crate::provider::identity::{
    NAMES_OF_OBJECTS, RANDOM_VALUE_TYPES, UNIQUE_FIELDS, UNIQUE_ID_PREFIXES,
};
use crate::secrets::{Redactor, SafeText};

const NO_OBJECT: &str = "(none)";
const LABEL_WIDTH: usize = 60;

/// Which live object a row is about, spelled `default/app-dev #id:kqzjfhwb,uid:xmrapqzc`. The label
/// is for people, and is not compared.
///
/// It has a digest for each field that names the object, so that a provider which comes to report
/// one more of them does not make it another object.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId {
    fields: Vec<NamingField>,
    label: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct NamingField {
    name: String,
    digest: String,
}

impl ObjectId {
    pub fn parse(cell: &str) -> Option<ObjectId> {
        if cell.eq_ignore_ascii_case(NO_OBJECT) {
            return Some(ObjectId::default());
        }

        let (label, digests) = cell.rsplit_once('#')?;
        let mut fields = Vec::new();
        for field in digests.to_lowercase().split(',') {
            let (name, digest) = field.split_once(':')?;
            fields.push(NamingField {
                name: name.to_owned(),
                digest: digest.to_owned(),
            });
        }
        Some(ObjectId {
            fields,
            label: label.trim_end().to_owned(),
        })
    }

    fn of(address: &str, object: Masked, redactor: &Redactor) -> ObjectId {
        let members = object.value.members();
        let mut id = ObjectId::default();

        // The id of a random value is that value, which may well be used as a secret.
        let is_own_value = Address::parse(address)
            .resource_type()
            .starts_with(RANDOM_VALUE_TYPES);

        for (name, places) in NAMES_OF_OBJECTS {
            let Some(value) = places
                .iter()
                .find_map(|place| text_at(&members, object, place))
            else {
                continue;
            };
            // A name only stands in for an id, and may be the very attribute that drifts.
            if *name == "name" && !id.is_none() {
                continue;
            }

            if id.is_none() && !is_own_value {
                let label = redactor.identifier(&value);
                id.label = text::inert_cell(&text::truncate(&label, LABEL_WIDTH)).into_owned();
            }
            let is_generated_id = *name == "id" && is_generated(&value);
            id.fields.push(NamingField {
                name: if is_generated_id { "gid" } else { name }.to_owned(),
                digest: short_digest(&value),
            });
        }
        id
    }

    /// Whether there is no object yet, or nothing in the plan names it.
    pub fn is_none(&self) -> bool {
        self.fields.is_empty()
    }

    pub fn label(&self) -> &str {
        &self.label
    }

    /// The same object under a label that has no secret in it.
    pub fn scrubbed(&self, redactor: &Redactor) -> ObjectId {
        ObjectId {
            fields: self.fields.clone(),
            label: redactor.identifier(&self.label).to_string(),
        }
    }

    /// The digests that no other environment's object can have, such as that of an ARN.
    fn unique_digests(&self) -> impl Iterator<Item = &String> {
        let is_unique = |field: &&NamingField| UNIQUE_FIELDS.contains(&field.name.as_str());
        self.fields
            .iter()
            .filter(is_unique)
            .map(|field| &field.digest)
    }

    /// Whether the id alone tells it from its namesake in another account or cluster.
    pub fn is_unique(&self) -> bool {
        self.unique_digests().next().is_some()
    }

    /// Whether the two have a field in common, and agree in all that they have in common.
    fn is_same_as(&self, other: &ObjectId) -> bool {
        let mut has_common_field = false;
        for ours in &self.fields {
            match other.fields.iter().find(|theirs| theirs.name == ours.name) {
                Some(theirs) if theirs.digest != ours.digest => return false,
                Some(_) => has_common_field = true,
                None => {}
            }
        }
        has_common_field
    }

    /// The cell without its label.
    pub fn digests(&self) -> String {
        let fields = self.fields.iter();
        let spelled: Vec<String> = fields
            .map(|field| format!("{}:{}", field.name, field.digest))
            .collect();
        spelled.join(",")
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if self.is_none() {
            return formatter.write_str(NO_OBJECT);
        }
        write!(formatter, "{} #{}", self.label, self.digests())
    }
}

/// The string at a path of keys, unless Terraform marks it. A block counts as its first element.
fn text_at(members: &[Member], object: Masked, place: &[&str]) -> Option<String> {
    let (_, raw) = members.iter().find(|(name, _)| name == place[0])?;
    if object.sensitive.get(place[0]).text() == "true" {
        return None;
    }

    let mut raw = *raw;
    for key in &place[1..] {
        raw = raw.elements().first().unwrap_or(&raw).get(key);
    }
    match raw.value() {
        Value::String(text) | Value::Number(text) if !text.is_empty() => Some(text.into_owned()),
        _ => None,
    }
}

/// Whether a platform made the id up, as with `vpc-0a1b2c3d` or a UUID, or it names its account.
fn is_generated(id: &str) -> bool {
    const RUN: usize = 8;
    // A whole digest is of the content, which environments can share.
    const DIGEST_LENGTHS: [usize; 2] = [40, 64];

    let looks_random = |run: &str| {
        run.len() >= RUN
            && !DIGEST_LENGTHS.contains(&run.len())
            && run.bytes().all(|byte| byte.is_ascii_hexdigit())
            && run.bytes().any(|byte| byte.is_ascii_digit())
    };
    let mut runs = id.split(|letter: char| !letter.is_ascii_alphanumeric());
    runs.any(looks_random)
        || UNIQUE_ID_PREFIXES
            .iter()
            .any(|prefix| id.starts_with(prefix))
}

/// All the managed objects of a plan, changed or not.
#[derive(Debug, Default)]
pub struct LiveObjects {
    by_address: FxHashMap<SafeText, ObjectId>,
    /// By the digest of their first naming field.
    addresses: FxHashMap<String, Vec<SafeText>>,
    unique: BTreeSet<String>,
}

impl LiveObjects {
    pub fn of(plans: &Plans, redactor: &Redactor) -> LiveObjects {
        let plan = plans.main();
        let mut found: FxHashMap<&str, Masked> = FxHashMap::default();
        for change in plan.changes.iter().chain(&plan.drift) {
            let exists = !change.before.value.is_null();
            if change.mode == Mode::Managed && exists && !change.is_deposed() {
                found.entry(&change.address).or_insert(change.before);
            }
        }
        for resource in &plan.prior_state {
            if resource.mode == Mode::Managed {
                found.entry(&resource.address).or_insert(resource.values);
            }
        }

        let found = Vec::from_iter(found);
        let identified = map_all(&found, |(address, object)| {
            (
                redactor.address(address),
                ObjectId::of(address, *object, redactor),
            )
        });

        let mut objects = LiveObjects::default();
        for (address, id) in identified {
            let Some(first) = id.fields.first() else {
                continue;
            };
            let sharing = objects.addresses.entry(first.digest.clone()).or_default();
            sharing.push(address.clone());
            objects.unique.extend(id.unique_digests().last().cloned());
            objects.by_address.insert(address, id);
        }
        objects
    }

    pub fn at(&self, address: &str) -> ObjectId {
        self.by_address.get(address).cloned().unwrap_or_default()
    }

    /// Where an object that was at `address` is now, if the plan holds it and leaves no doubt.
    pub fn address_of(&self, object: &ObjectId, address: &str) -> Option<&str> {
        let is_at = |place: &str| {
            let found = self.by_address.get(place);
            found.is_some_and(|found| found.is_same_as(object))
        };
        if is_at(address) {
            return self
                .by_address
                .get_key_value(address)
                .map(|(key, _)| &**key);
        }

        // A bucket and its policy have one id, so the type must be the same too.
        let resource_type = Address::type_of(address);
        let sharing = self.addresses.get(&object.fields.first()?.digest)?;
        let mut moved_to = sharing
            .iter()
            .filter(|place| Address::type_of(place) == resource_type && is_at(place));
        match (moved_to.next(), moved_to.next()) {
            (Some(only), None) => Some(only),
            _ => None,
        }
    }

    /// A few objects by which a later plan can be known as one of this same state.
    pub fn landmarks(&self) -> Vec<String> {
        const LANDMARKS: usize = 3;

        self.unique.iter().take(LANDMARKS).cloned().collect()
    }

    /// How many of these landmarks the plan holds.
    pub fn holds(&self, landmarks: &[String]) -> usize {
        let held = landmarks.iter().filter(|one| self.unique.contains(*one));
        held.count()
    }
}
