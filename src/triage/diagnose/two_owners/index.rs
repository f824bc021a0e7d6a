//! Finding the part that has a claim, and the holder that a part belongs to.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::model::{Address, Value};
use crate::provider::owners::SharedSetting;
use crate::triage::diagnose::claims::{self, OwnerRole, SettingClaim};
use crate::triage::diagnose::objects::{ManagedObject, ManagedObjects};
use crate::triage::diagnose::places::{PlaceComparer, Whereabouts};

/// The most objects of one name, each in a place of its own, that are told apart.
const NAMESAKES: usize = 32;

/// The plan's holders and parts of one shared setting. Each map is built when it is first needed.
pub struct SettingIndex<'c, 'a> {
    pub shared: &'static SharedSetting,
    objects: &'c ManagedObjects<'a>,
    places: &'c PlaceComparer<'a>,
    parts: OnceLock<Parts<'a>>,
    /// By their link, which roles of one name in two accounts share.
    holders: OnceLock<FxHashMap<String, Vec<Holder<'a>>>>,
}

pub struct Holder<'a> {
    pub whereabouts: Whereabouts<'a>,
    /// Whether applying it writes the whole attribute, which each of its parts may ask.
    pub writes_all: OnceLock<bool>,
}

pub struct Part<'a> {
    pub object: ManagedObject<'a>,
    /// Whether it says what its holder's attribute says, which each row of that attribute may ask.
    pub is_same_setting: OnceLock<bool>,
}

#[derive(Default)]
struct Parts<'a> {
    all: Vec<Part<'a>>,
    /// The position of the first part with a claim, by its holder's address and by that claim.
    by_claim: FxHashMap<&'a str, FxHashMap<SettingClaim, usize>>,
}

impl<'c, 'a> SettingIndex<'c, 'a> {
    pub fn new(
        shared: &'static SharedSetting,
        objects: &'c ManagedObjects<'a>,
        places: &'c PlaceComparer<'a>,
    ) -> Self {
        SettingIndex {
            shared,
            objects,
            places,
            parts: OnceLock::new(),
            holders: OnceLock::new(),
        }
    }

    /// The part that has this claim on the holder at an address.
    pub fn part(&self, holder: &str, claim: &SettingClaim) -> Option<&Part<'a>> {
        let parts = self.parts.get_or_init(|| self.parts_by_claim());
        let position = parts.by_claim.get(holder)?.get(claim)?;
        Some(&parts.all[*position])
    }

    /// The holder that the part with these `values` belongs to, if only one can be meant.
    pub fn holder(&self, address: &str, values: &Value) -> Option<&Holder<'a>> {
        let part_type = Address::type_of(address);
        let link = claims::link(self.shared, OwnerRole::Part, part_type, values)?;

        let holders = self.holders.get_or_init(|| self.holders_by_link());
        let namesakes = holders.get(&link).filter(|all| all.len() <= NAMESAKES)?;

        let part = Whereabouts::of(address, values);
        let mut meant = namesakes
            .iter()
            .filter(|holder| self.places.agree(&link, &part, &holder.whereabouts));
        let first = meant.next()?;
        meant.next().is_none().then_some(first)
    }

    fn parts_by_claim(&self) -> Parts<'a> {
        let mut parts = Parts::default();

        for object in self.objects.staying(self.shared.part) {
            let live = object.live.value();
            let Some(holder) = self.holder(object.address, &live) else {
                continue;
            };

            let of_holder = parts
                .by_claim
                .entry(holder.whereabouts.address)
                .or_default();
            for claim in claims::of_part(self.shared, &live) {
                of_holder.entry(claim).or_insert(parts.all.len());
            }
            parts.all.push(Part {
                object,
                is_same_setting: OnceLock::new(),
            });
        }
        parts
    }

    fn holders_by_link(&self) -> FxHashMap<String, Vec<Holder<'a>>> {
        let shared = self.shared;
        let mut holders: FxHashMap<_, Vec<Holder>> = FxHashMap::default();

        for holder in shared
            .holders
            .iter()
            .flat_map(|pattern| self.objects.of_type(pattern))
        {
            let live = holder.live.value();
            let has_attribute = *live.get(shared.attribute) != Value::Absent;

            if has_attribute
                && let Some(link) =
                    claims::link(shared, OwnerRole::Holder, holder.resource_type, &live)
            {
                holders.entry(link).or_default().push(Holder {
                    whereabouts: Whereabouts::of(holder.address, &live),
                    writes_all: OnceLock::new(),
                });
            }
        }
        holders
    }
}
