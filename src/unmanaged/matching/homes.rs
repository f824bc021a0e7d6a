//! What the resources that the plans would create mean for the objects that are in no state.
//!
//! An object that one of them is gets imported there. An object that one of them may be gets no
//! import block at all, since a block to a new address could give it a second owner.

use rustc_hash::FxHashMap;

use super::create::Create;
use super::pairing::{Bucket, Pairer, Pairing};
use crate::provider::objects::known::{HOLDINGS, Hold};
use crate::provider::objects::parts::Part;
use crate::unmanaged::listed::{Listed, Scope};

/// What the code has to do with one object. Each holds places in the list of creates.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Claim {
    /// This resource is the object.
    Home(usize),
    /// Both of these are, and perhaps more.
    Contested(usize, usize),
    /// This resource is like the object, and like others too.
    OneOfSeveral(usize),
    /// Nothing tells this resource from the object.
    Unsettled(usize),
    /// The object may be inside this resource, as a root volume is in an instance.
    PerhapsInside(usize),
}

pub struct Claims {
    /// By the object's place in the listing.
    pub of_objects: FxHashMap<usize, Claim>,
    /// For each create, whether the listing has its object, or several that it could be.
    pub is_listed: Vec<bool>,
}

pub fn claims(creates: &[Create], pairer: &mut Pairer, objects: &[Listed]) -> Claims {
    let mut of_objects = FxHashMap::default();
    let mut is_listed = Vec::with_capacity(creates.len());
    let mut doubts: FxHashMap<Bucket, Claim> = FxHashMap::default();
    let mut holders: FxHashMap<&str, usize> = FxHashMap::default();

    for (position, create) in creates.iter().enumerate() {
        let pairing = pairer.pair(create);
        is_listed.push(!matches!(pairing, Pairing::Unsettled(_)));

        // That a part is in no listing does not make it new.
        let is_new = matches!(&pairing, Pairing::Unsettled(buckets) if buckets.is_empty());
        if !is_new || Part::of(&create.resource_type).is_some() {
            for family in held_families(&create.resource_type) {
                holders.entry(family).or_insert(position);
            }
        }

        let (buckets, doubt) = match pairing {
            Pairing::Is(index) => {
                let claim = match of_objects.get(&index) {
                    Some(&(Claim::Home(first) | Claim::Contested(first, _))) => {
                        Claim::Contested(first, position)
                    }
                    _ => Claim::Home(position),
                };
                of_objects.insert(index, claim);
                continue;
            }
            Pairing::LikeSeveral(buckets) => (buckets, Claim::OneOfSeveral(position)),
            Pairing::Unsettled(buckets) => (buckets, Claim::Unsettled(position)),
        };
        for bucket in buckets {
            doubts.entry(bucket).or_insert_with(|| doubt.clone());
        }
    }

    // In the order of the buckets, so that every run names the same resource.
    let mut doubts: Vec<(Bucket, Claim)> = doubts.into_iter().collect();
    doubts.sort_by_key(|(bucket, _)| *bucket);
    for (bucket, doubt) in doubts {
        for &index in pairer.objects_in(bucket) {
            of_objects.entry(index).or_insert_with(|| doubt.clone());
        }
    }

    for (index, object) in objects.iter().enumerate() {
        if let Some(&holder) = object
            .family
            .as_deref()
            .and_then(|family| holders.get(family))
        {
            of_objects
                .entry(index)
                .or_insert(Claim::PerhapsInside(holder));
        }
    }
    Claims {
        of_objects,
        is_listed,
    }
}

/// Listed objects that are in no state and can hold others, as an instance does its root volume.
pub struct LooseHolders(FxHashMap<&'static str, Vec<(Scope, String)>>);

impl LooseHolders {
    pub fn among<'o>(loose: impl Iterator<Item = &'o Listed>) -> LooseHolders {
        let mut by_held_family: FxHashMap<_, Vec<_>> = FxHashMap::default();

        for object in loose {
            for kind in object.types() {
                for family in held_families(kind) {
                    let holders = by_held_family.entry(family).or_default();
                    if !holders.iter().any(|(scope, _)| *scope == object.scope) {
                        holders.push((object.scope.clone(), kind.to_owned()));
                    }
                }
            }
        }
        LooseHolders(by_held_family)
    }

    /// The type of one that the object may be inside.
    pub fn around(&self, object: &Listed) -> Option<&str> {
        let mut holders = self.0.get(object.family.as_deref()?)?.iter();
        let (_, kind) = holders.find(|(scope, _)| scope.allows(&object.scope))?;
        Some(kind)
    }
}

/// The families of the objects that a resource of this type manages along with its own.
pub fn held_families(resource_type: &str) -> impl Iterator<Item = &'static str> {
    let holdings = HOLDINGS.iter();
    holdings
        .filter(move |(holder, .., hold)| *holder == resource_type && *hold == Hold::Always)
        .map(|(_, _, family, _)| *family)
}
