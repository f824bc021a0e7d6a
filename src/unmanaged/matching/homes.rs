//! What the resources that the plans would create mean for the objects that are in no state.
//!
//! An object that one of them is gets imported there. An object that one of them may be gets no
//! import block at all, since a block to a new address could give it a second owner.

use rustc_hash::FxHashMap;

use super::create::Create;
use super::pairing::{Bucket, ObjectMatch, Pairer};
use crate::provider::objects::holdings::{Hold, Holding};
use crate::provider::objects::parts::PartType;
use crate::unmanaged::listed::{CloudScope, ListedObject};

/// What the code has to do with one object. The numbers are positions among the resources that would be created.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CodeClaim {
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
    pub of_objects: FxHashMap<usize, CodeClaim>,
    /// For each create, whether the listing has its object, or several that it could be.
    pub is_listed: Vec<bool>,
}

/// Pairs each resource that would be created with the listed objects.
pub fn claims(creates: &[Create], pairer: &mut Pairer, objects: &[ListedObject]) -> Claims {
    let mut of_objects = FxHashMap::default();
    let mut is_listed = Vec::with_capacity(creates.len());
    let mut doubts: FxHashMap<Bucket, CodeClaim> = FxHashMap::default();
    let mut holders: FxHashMap<&str, usize> = FxHashMap::default();

    for (position, create) in creates.iter().enumerate() {
        let pairing = pairer.pair(create);
        is_listed.push(!matches!(pairing, ObjectMatch::Unsettled(_)));

        // That a part is in no listing does not make it new.
        let is_new = matches!(&pairing, ObjectMatch::Unsettled(buckets) if buckets.is_empty());
        if !is_new || PartType::of(&create.resource_type).is_some() {
            for family in held_families(&create.resource_type) {
                holders.entry(family).or_insert(position);
            }
        }

        let (buckets, doubt) = match pairing {
            ObjectMatch::Is(index) => {
                let claim = match of_objects.get(&index) {
                    Some(&(CodeClaim::Home(first) | CodeClaim::Contested(first, _))) => {
                        CodeClaim::Contested(first, position)
                    }
                    _ => CodeClaim::Home(position),
                };
                of_objects.insert(index, claim);
                continue;
            }
            ObjectMatch::LikeSeveral(buckets) => (buckets, CodeClaim::OneOfSeveral(position)),
            ObjectMatch::Unsettled(buckets) => (buckets, CodeClaim::Unsettled(position)),
        };
        for bucket in buckets {
            doubts.entry(bucket).or_insert_with(|| doubt.clone());
        }
    }

    // In the order of the buckets, so that every run names the same resource.
    let mut doubts: Vec<(Bucket, CodeClaim)> = doubts.into_iter().collect();
    doubts.sort_by_key(|(bucket, _)| *bucket);
    for (bucket, doubt) in doubts {
        for &index in pairer.objects_in(bucket) {
            of_objects.entry(index).or_insert_with(|| doubt.clone());
        }
    }

    for (index, object) in objects.iter().enumerate() {
        if let Some(family) = object.family.as_deref()
            && let Some(&holder) = holders.get(family)
        {
            of_objects
                .entry(index)
                .or_insert(CodeClaim::PerhapsInside(holder));
        }
    }
    Claims {
        of_objects,
        is_listed,
    }
}

/// Listed objects that are in no state and can hold others, as an instance does its root volume.
pub struct LooseHolders(FxHashMap<&'static str, Vec<(CloudScope, String)>>);

impl LooseHolders {
    pub fn among<'o>(loose: impl Iterator<Item = &'o ListedObject>) -> LooseHolders {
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
    pub fn around(&self, object: &ListedObject) -> Option<&str> {
        let mut holders = self.0.get(object.family.as_deref()?)?.iter();
        let (_, kind) = holders.find(|(scope, _)| scope.allows(&object.scope))?;
        Some(kind)
    }
}

/// The families of the objects that a resource of this type manages along with its own.
pub fn held_families(resource_type: &str) -> impl Iterator<Item = &'static str> {
    Holding::of(resource_type)
        .filter(|holding| holding.hold == Hold::Always)
        .map(|holding| holding.family)
}
