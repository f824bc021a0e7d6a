//! Finding the part that has a claim, and the holder that a part belongs to.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::model::Value;
use crate::provider::owners::SharedSetting;
use crate::triage::diagnose::claims::{self, OwnerRole, SettingClaim};
use crate::triage::diagnose::objects::{ManagedObject, ManagedObjects};
use crate::triage::diagnose::places::{LocatedObject, PlaceComparer};

/// The most objects of one name, each in a place of its own, that are told apart.
const NAMESAKES: usize = 32;

/// The plan's holders and parts of one shared setting. Each map is built when it is first needed.
pub struct SettingIndex<'c, 'a> {
    pub shared: &'static SharedSetting,
    objects: &'c ManagedObjects<'a>,
    places: &'c PlaceComparer<'a>,
    /// By their link and by each of their claims.
    parts: OnceLock<FxHashMap<(String, SettingClaim), Vec<ManagedObject<'a>>>>,
    /// By their link, which roles of one name in two accounts share.
    holders: OnceLock<FxHashMap<String, Vec<ManagedObject<'a>>>>,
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
    pub fn part(
        &self,
        holder: &str,
        link: &str,
        claim: &SettingClaim,
    ) -> Option<ManagedObject<'a>> {
        let parts = self.parts.get_or_init(|| self.parts_by_claim());
        let namesakes = parts.get(&(link.to_owned(), claim.clone()))?;

        namesakes.iter().take(NAMESAKES).copied().find(|part| {
            let located = LocatedObject {
                address: part.address,
                values: &part.live.value(),
            };
            self.holder(link, located) == Some(holder)
        })
    }

    /// The address of the holder that a part belongs to, if only one can be meant.
    pub fn holder(&self, link: &str, part: LocatedObject) -> Option<&'a str> {
        let holders = self.holders.get_or_init(|| self.holders_by_link());
        let namesakes = holders.get(link).filter(|all| all.len() <= NAMESAKES)?;

        let mut meant = namesakes
            .iter()
            .filter(|holder| self.places.agree_with(link, part, holder));
        let first = meant.next()?;
        meant.next().is_none().then_some(first.address)
    }

    fn parts_by_claim(&self) -> FxHashMap<(String, SettingClaim), Vec<ManagedObject<'a>>> {
        let mut parts: FxHashMap<_, Vec<ManagedObject>> = FxHashMap::default();

        for part in self.objects.staying(self.shared.part) {
            let live = part.live.value();
            let Some(link) = claims::link(self.shared, OwnerRole::Part, part.resource_type, &live)
            else {
                continue;
            };
            for claim in claims::of_part(self.shared, &live) {
                parts.entry((link.clone(), claim)).or_default().push(part);
            }
        }
        parts
    }

    fn holders_by_link(&self) -> FxHashMap<String, Vec<ManagedObject<'a>>> {
        let shared = self.shared;
        let mut holders: FxHashMap<_, Vec<ManagedObject>> = FxHashMap::default();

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
                holders.entry(link).or_default().push(holder);
            }
        }
        holders
    }
}
