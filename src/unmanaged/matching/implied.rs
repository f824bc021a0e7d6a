//! The parts that the plans would create of objects that exist, such as a role's attachments.
//!
//! Most listings have no parts. But code for an object that is being imported was written from
//! that object, so its parts probably exist too, and their import ids follow from their arguments.

use rustc_hash::{FxHashMap, FxHashSet};

use super::create::{Create, Unspelled};
use super::pairing::comparable;
use crate::provider::objects::known::CONTAINER_ARGUMENTS;
use crate::provider::objects::parts::PartType;
use crate::unmanaged::listed::ListedObject;

pub struct Implied<'c> {
    pub create: &'c Create,
    /// The parent's place in the listing.
    pub parent: usize,
    /// Its import id, or why it has none.
    pub import_id: Result<String, String>,
}

/// A part's type and import id.
pub type PartId = (String, String);

/// Those of the `creates` that are parts of one of the `parents`, which are objects that no state has yet.
///
/// `stored` are the parts that a state has.
pub fn parts<'c>(
    creates: impl Iterator<Item = &'c Create>,
    parents: impl Iterator<Item = usize>,
    objects: &[ListedObject],
    stored: &FxHashSet<PartId>,
) -> Vec<Implied<'c>> {
    let parts: Vec<(&Create, &PartType)> = creates
        .filter_map(|create| Some((create, PartType::of(&create.resource_type)?)))
        .collect();
    let families = parts.iter().map(|(_, part)| part.parent_type).collect();
    let parents = Parents::new(parents, objects, &families);

    let mut implied = Vec::new();
    for (create, part) in parts {
        let Some(parent) = parents.of(create, part) else {
            continue;
        };

        let parent_id = objects[parent].import_id().unwrap_or_default();
        let import_id = create.arguments.import_id(part, parent_id);
        implied.push(Implied {
            create,
            parent,
            import_id: import_id.map_err(why_unspelled),
        });
    }

    withhold_second_owners(&mut implied, stored);
    implied
}

fn why_unspelled(unspelled: Unspelled) -> String {
    match unspelled {
        Unspelled::Unset(name) => {
            format!("its import id needs `{name}`, which the code leaves out")
        }
        Unspelled::Unknown(name) => {
            format!("its import id needs `{name}`, which is known only after apply")
        }
        Unspelled::Sensitive(name) => format!("its import id needs `{name}`, which is sensitive"),
    }
}

/// Takes the import id from each part that a state has, or that two resources would create.
fn withhold_second_owners(implied: &mut [Implied], stored: &FxHashSet<PartId>) {
    let id_of = |part: &Implied| {
        let import_id = part.import_id.clone().ok()?;
        Some((part.create.resource_type.clone(), import_id))
    };

    // Namesakes in two regions have parts with one id.
    let mut claimants: FxHashMap<(usize, PartId), usize> = FxHashMap::default();
    for part in implied.iter() {
        if let Some(id) = id_of(part) {
            *claimants.entry((part.parent, id)).or_default() += 1;
        }
    }

    for part in implied {
        let Some(id) = id_of(part) else { continue };

        if stored.contains(&id) {
            part.import_id = Err("another resource has it already".to_owned());
        } else if claimants[&(part.parent, id)] > 1 {
            part.import_id = Err("another resource would create the same part".to_owned());
        }
    }
}

/// Listed objects, by their family and by each value with which an argument can name them.
struct Parents<'o> {
    objects: &'o [ListedObject],
    by_name: FxHashMap<(&'o str, String), Vec<usize>>,
}

impl<'o> Parents<'o> {
    /// How many namesakes are looked through. Any number would take quadratic time.
    const NAMESAKES: usize = 64;

    fn new(
        indexes: impl Iterator<Item = usize>,
        objects: &'o [ListedObject],
        families: &FxHashSet<&str>,
    ) -> Parents<'o> {
        let mut by_name: FxHashMap<_, Vec<usize>> = FxHashMap::default();

        for index in indexes {
            let object = &objects[index];
            let Some(family) = object
                .family
                .as_deref()
                .filter(|name| families.contains(name))
            else {
                continue;
            };

            let mut own_names = object.names.iter().rev();
            let own_name = own_names
                .find(|(field, _)| field == "name")
                .map(|(_, name)| &**name);
            for name in [Some(&*object.id), object.import_id(), own_name]
                .into_iter()
                .flatten()
            {
                let namesakes = by_name.entry((family, spelling(family, name))).or_default();
                if namesakes.last() != Some(&index) {
                    namesakes.push(index);
                }
            }
        }
        Parents { objects, by_name }
    }

    /// The one object that a part's argument names.
    fn of(&self, create: &Create, part: &'o PartType) -> Option<usize> {
        let family = part.parent_type;
        let name = spelling(family, create.known(part.parent_argument)?);
        let namesakes = self.by_name.get(&(family, name))?;
        if namesakes.len() > Self::NAMESAKES {
            return None;
        }

        let mut fitting = namesakes.iter().copied().filter(|&index| {
            let object = &self.objects[index];
            object.scope.allows(&create.scope) && is_in_same_container(create, object, family)
        });

        let only = fitting.next()?;
        fitting.next().is_none().then_some(only)
    }
}

/// Whether nothing puts a part and an object in different groups, projects or buses.
fn is_in_same_container(create: &Create, object: &ListedObject, family: &str) -> bool {
    for (field, value) in &object.names {
        if CONTAINER_ARGUMENTS.contains(&&**field)
            && let Some(own) = create.known(field)
            && !own.is_empty()
            && comparable(family, field, own) != comparable(family, field, value)
        {
            return false;
        }
    }
    true
}

/// One spelling for a parent's name. An ARN stays whole, since its end could be any object's name.
fn spelling(family: &str, name: &str) -> String {
    comparable(family, "arn", name)
}
