//! An object's status, where it is imported to and why, in words that are safe to print.

use super::create::Create;
use super::homes::{CodeClaim, LooseHolders};
use super::implied::Implied;
use super::inline::{Inline, InlineMatch, InlineSettings};
use super::owners::Tie;
use crate::provider::objects::known::TAKING_OVER;
use crate::secrets::Redactor;
use crate::unmanaged::code::may_be_dynamic;
use crate::unmanaged::listed::ListedObject;
use crate::unmanaged::object::{Import, Object, ObjectStatus};

/// The resource that has the strongest tie to an object.
#[derive(Clone)]
pub struct ObjectOwner {
    pub tie: Tie,
    /// Its address, after its stack's name.
    pub label: String,
    pub is_importing: bool,
}

/// All that decides the status of an object, besides its own ties.
pub struct StatusRules<'m> {
    pub creates: &'m [Create],
    pub loose_holders: LooseHolders,
    pub inline: &'m InlineSettings,
    /// It knows the secrets of every stack.
    pub redactor: Redactor,
}

impl StatusRules<'_> {
    /// A listed object with its status. `claim` is what the code that would be created has to do with it.
    pub fn object(
        &self,
        listed: &ListedObject,
        owner: Option<&ObjectOwner>,
        claim: Option<&CodeClaim>,
    ) -> Object {
        let mut object = self.unmanaged(
            &listed.kind,
            &listed.id,
            &listed.name,
            listed.import.clone(),
        );
        object.listed_kind.clone_from(&listed.listed_kind);

        match (owner, &listed.built_in) {
            (Some(owner), _) if owner.tie.manages() => self.manage(&mut object, owner, claim),
            (Some(owner), _) if owner.tie == Tie::Default => {
                object.status = ObjectStatus::BuiltIn;
                object.note = format!("the platform makes it for {}", owner.label);
            }
            (_, Some(why)) => {
                object.status = ObjectStatus::BuiltIn;
                object.note = match self.collision(claim) {
                    Some(collision) => format!("{why}; {collision}"),
                    None => why.clone(),
                };
            }
            (Some(owner), None) if owner.tie == Tie::PerhapsHolds => {
                self.place_ownerless(&mut object, listed, claim);
                // Code that would create it says whose it is.
                if object.home.is_none() {
                    withhold(&mut object, may_be_dynamic(&owner.label, "it"));
                }
            }
            (Some(owner), None) => {
                let why = format!("{} has its id, and may manage it", owner.label);
                withhold(&mut object, why);
            }
            (None, None) => self.place_ownerless(&mut object, listed, claim),
        }

        if object.wants_importing()
            && let Some((inline, standing)) = self.inline.around(listed)
        {
            leave_to_parent(&mut object, inline, standing);
        }

        // An id can be a secret, as a password's is.
        if *object.id != *listed.id && object.wants_importing() {
            withhold(&mut object, "its id holds a secret".to_owned());
        }
        object
    }

    /// Decides whether an object that no resource has may be imported, and to where.
    fn place_ownerless(
        &self,
        object: &mut Object,
        listed: &ListedObject,
        claim: Option<&CodeClaim>,
    ) {
        let has_one_type = listed.possible_types.is_empty();

        if let Some(claim) = claim {
            if !has_one_type && let CodeClaim::Home(position) = claim {
                object
                    .kind
                    .clone_from(&self.creates[*position].resource_type);
            }
            self.settle(object, claim);
        } else if !has_one_type {
            let types = listed.possible_types.join(" or ");
            withhold(object, format!("its id does not say whether it is {types}"));
        } else if let Some(holder) = self.loose_holders.around(listed) {
            let why = format!("it may be inside an unmanaged {holder}; `tftriage adopt` finds out");
            withhold_until_read(object, why);
        }
    }

    /// An implied part as an object.
    pub fn part(&self, part: Implied, parent: &ListedObject) -> Object {
        let id = part.import_id.as_deref().unwrap_or_default();
        let import = Some(Import::Id(id.to_owned()));
        let parent_name = self.redactor.identifier(&parent.name);

        let mut object = self.unmanaged(&part.create.resource_type, id, id, import);
        object.status = ObjectStatus::Implied;
        object.part_of = Some(self.redactor.identifier(&parent.id));
        move_in(&mut object, part.create);

        if object.import.is_some() {
            object.note =
                format!("the plan would create it, as a part of {parent_name}, which exists");
        }
        if *object.id != *id {
            withhold(&mut object, "its id holds a secret".to_owned());
        }
        if let Err(why) = part.import_id {
            withhold(
                &mut object,
                format!("it is a part of {parent_name}, which exists, but {why}"),
            );
        }
        object
    }

    fn unmanaged(&self, kind: &str, id: &str, name: &str, import: Option<Import>) -> Object {
        Object::unmanaged(
            kind,
            self.redactor.identifier(id),
            self.redactor.identifier(name),
            import,
        )
    }

    fn label(&self, position: usize) -> String {
        self.creates[position].home.label()
    }

    fn manage(&self, object: &mut Object, owner: &ObjectOwner, claim: Option<&CodeClaim>) {
        object.status = if owner.is_importing {
            ObjectStatus::Importing
        } else {
            ObjectStatus::Managed
        };
        object.address.clone_from(&owner.label);
        object.note = self.collision(claim).unwrap_or_default();
    }

    /// The note for an object that has an owner already, if a plan would create it too.
    fn collision(&self, claim: Option<&CodeClaim>) -> Option<String> {
        let (CodeClaim::Home(position) | CodeClaim::Contested(position, _)) = claim? else {
            return None;
        };
        Some(format!(
            "the plan would create it again, as {}",
            self.label(*position)
        ))
    }

    /// Imports an object to the resource that would create it, or withholds it if that is in doubt.
    fn settle(&self, object: &mut Object, claim: &CodeClaim) {
        let why = match *claim {
            CodeClaim::Home(position) => return move_in(object, &self.creates[position]),
            CodeClaim::Contested(first, second) => format!(
                "both {} and {} would create it",
                self.label(first),
                self.label(second)
            ),
            CodeClaim::OneOfSeveral(position) => format!(
                "the plan would create {}, which is like this object and like another",
                self.label(position)
            ),
            CodeClaim::Unsettled(position) => format!(
                "the plan would create {}, which may be this object: no name or Name tag \
                 says whether it is",
                self.label(position)
            ),
            CodeClaim::PerhapsInside(position) => format!(
                "it may belong to {}, which is to be imported first",
                self.label(position)
            ),
        };
        withhold(object, why);
    }
}

/// Makes the resource that would create an object the place to import it to.
fn move_in(object: &mut Object, create: &Create) {
    object.address = create.home.label();
    object.home = Some(create.home.clone());
    object.note = "it exists already, but the plan would create it".to_owned();

    if let Some(id) = &create.import_id {
        object.import = Some(Import::Id(id.clone()));
    }

    if TAKING_OVER
        .iter()
        .any(|start| create.resource_type.starts_with(start))
    {
        withhold(object, "apply takes it over, with no import".to_owned());
    } else if *create.home.address != *create.address {
        withhold(
            object,
            "the address that would create it holds a secret".to_owned(),
        );
    } else if object.import.is_none() {
        object.note += ", and the spelling of its import id is not known";
    }
}

/// Keeps a part from being imported beside a parent whose own block writes that setting.
fn leave_to_parent(object: &mut Object, inline: &Inline, standing: InlineMatch) {
    let parent = &inline.label;
    let attribute = inline.setting.attribute;

    if inline.is_unseen {
        return leave_to_unseen_parent(object, inline, standing);
    }

    match standing {
        InlineMatch::Written => {
            object.status = if inline.is_importing {
                ObjectStatus::Importing
            } else {
                ObjectStatus::Managed
            };
            object.note = match object.home.take() {
                Some(home) => format!("the plan would create it again, as {}", home.label()),
                None => format!("it is written inline, in {attribute}"),
            };
            object.address.clone_from(parent);
        }
        InlineMatch::Lacking => withhold(
            object,
            format!("{parent} writes {attribute} inline and lacks it, so add it there"),
        ),
        InlineMatch::Unsettled => withhold(
            object,
            format!("{parent} writes {attribute} inline, so it belongs in that block"),
        ),
        // Code that would create it says whose it is.
        InlineMatch::ParentUnknown if object.home.is_some() => {}
        InlineMatch::ParentUnknown => {
            withhold_until_read(
                object,
                format!(
                    "it may be written inline, as the {attribute} of {parent} is; \
                     `terraform query` with `include_resource = true` says whose it is"
                ),
            );
        }
    }
}

/// The same, where the parent's code is not at hand.
fn leave_to_unseen_parent(object: &mut Object, inline: &Inline, standing: InlineMatch) {
    // Code that would create it says whose it is.
    if object.home.is_some() {
        return;
    }

    let why = may_be_dynamic(&inline.label, inline.setting.attribute);
    if standing == InlineMatch::ParentUnknown {
        withhold_until_read(object, why);
    } else {
        withhold(object, why);
    }
}

/// Withholds an object, but lets `adopt` read it and so find out whose it is.
fn withhold_until_read(object: &mut Object, why: String) {
    let import = object.import.take();
    withhold(object, why);
    object.import_to_read = import;
}

fn withhold(object: &mut Object, why: String) {
    object.import = None;
    object.import_to_read = None;
    object.note = why;
}
