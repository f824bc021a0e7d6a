//! An object's status, where it is imported to and why, in words that are safe to print.

use std::sync::Arc;

use super::create::Create;
use super::homes::{Claim, LooseHolders};
use super::implied::Implied;
use super::inline::{Inline, InlineSettings, Standing};
use super::owners::Tie;
use crate::provider::objects::known::TAKING_OVER;
use crate::secrets::{Redactor, SafeText};
use crate::unmanaged::listed::Listed;
use crate::unmanaged::object::{Import, Object, ObjectStatus};

/// The resource that has the strongest tie to an object.
#[derive(Clone)]
pub struct Owner {
    pub tie: Tie,
    /// Its address, after its stack's name.
    pub label: String,
    pub is_importing: bool,
}

impl Owner {
    /// Whether the object is in a state, or about to be.
    pub fn has(owner: &Option<Owner>) -> bool {
        owner.as_ref().is_some_and(|owner| owner.tie >= Tie::Holds)
    }
}

pub struct Judge<'m> {
    pub creates: &'m [Create],
    pub loose_holders: LooseHolders,
    pub inline: &'m InlineSettings,
    /// Each knows the secrets of one stack.
    pub redactors: &'m [Arc<Redactor>],
}

impl Judge<'_> {
    pub fn object(&self, listed: Listed, owner: Option<Owner>, claim: Option<&Claim>) -> Object {
        let inline = self.inline.around(&listed);
        let holder = self.loose_holders.around(&listed);
        let mut object = self.unmanaged(listed.kind, &listed.id, &listed.name, listed.import);
        object.listed_kind = listed.listed_kind;

        match (owner, listed.built_in, claim) {
            (Some(owner), ..) if owner.tie >= Tie::Holds => self.manage(&mut object, owner, claim),
            (Some(owner), ..) if owner.tie == Tie::Default => {
                object.status = ObjectStatus::BuiltIn;
                object.note = format!("the platform makes it for {}", owner.label);
            }
            (_, Some(why), _) => {
                object.status = ObjectStatus::BuiltIn;
                object.note = why + &self.collision(claim, "; ").unwrap_or_default();
            }
            (Some(owner), ..) => {
                let why = format!("{} has its id, and may manage it", owner.label);
                withhold(&mut object, why);
            }
            (None, None, Some(claim)) => {
                if let (Claim::Home(position), [_, ..]) = (claim, &listed.possible_types[..]) {
                    object
                        .kind
                        .clone_from(&self.creates[*position].resource_type);
                }
                self.settle(&mut object, claim);
            }
            (None, None, None) if !listed.possible_types.is_empty() => {
                let types = listed.possible_types.join(" or ");
                withhold(
                    &mut object,
                    format!("its id does not say whether it is {types}"),
                );
            }
            (None, None, None) => {
                if let Some(holder) = holder {
                    let why = format!(
                        "it may be inside an unmanaged {holder}; `tftriage adopt` finds out"
                    );
                    withhold_until_read(&mut object, why);
                }
            }
        }

        if let Some((inline, standing)) = inline.filter(|_| object.wants_importing()) {
            leave_to_parent(&mut object, inline, standing);
        }

        // An id can be a secret, as a password's is.
        if *object.id != *listed.id && object.wants_importing() {
            withhold(&mut object, "its id holds a secret".to_owned());
        }
        object
    }

    pub fn part(&self, part: Implied, parent: &Listed) -> Object {
        let id = part.import_id.as_deref().unwrap_or_default();
        let import = Some(Import::Id(id.to_owned()));
        let parent_name = self.safe(&parent.name);

        let mut object = self.unmanaged(part.create.resource_type.clone(), id, id, import);
        object.status = ObjectStatus::Implied;
        object.part_of = Some(self.safe(&parent.id));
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

    fn unmanaged(&self, kind: String, id: &str, name: &str, import: Option<Import>) -> Object {
        Object {
            kind,
            listed_kind: String::new(),
            id: self.safe(id),
            name: self.safe(name),
            import,
            import_to_read: None,
            status: ObjectStatus::Unmanaged,
            address: String::new(),
            note: String::new(),
            home: None,
            part_of: None,
        }
    }

    /// The text without any stack's secrets.
    fn safe(&self, text: &str) -> SafeText {
        let mut safe = self.redactors[0].identifier(text);
        for redactor in &self.redactors[1..] {
            safe = redactor.identifier(&safe);
        }
        safe
    }

    fn label(&self, position: usize) -> String {
        self.creates[position].home.label()
    }

    fn manage(&self, object: &mut Object, owner: Owner, claim: Option<&Claim>) {
        object.status = if owner.is_importing {
            ObjectStatus::Importing
        } else {
            ObjectStatus::Managed
        };
        object.address = owner.label;
        object.note = self.collision(claim, "").unwrap_or_default();
    }

    /// Says that a plan would create an object which has an owner already.
    fn collision(&self, claim: Option<&Claim>, lead: &str) -> Option<String> {
        let (Claim::Home(position) | Claim::Contested(position, _)) = claim? else {
            return None;
        };
        Some(format!(
            "{lead}the plan would create it again, as {}",
            self.label(*position)
        ))
    }

    fn settle(&self, object: &mut Object, claim: &Claim) {
        let why = match *claim {
            Claim::Home(position) => return move_in(object, &self.creates[position]),
            Claim::Contested(first, second) => format!(
                "both {} and {} would create it",
                self.label(first),
                self.label(second)
            ),
            Claim::OneOfSeveral(position) => format!(
                "the plan would create {}, which is like this object and like another",
                self.label(position)
            ),
            Claim::Unsettled(position) => format!(
                "the plan would create {}, which may be this object: no name or Name tag \
                 says whether it is",
                self.label(position)
            ),
            Claim::PerhapsInside(position) => format!(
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

fn leave_to_parent(object: &mut Object, inline: &Inline, standing: Standing) {
    let (parent, attribute) = (&inline.label, inline.setting.attribute);

    match standing {
        Standing::Written => {
            object.status = match inline.is_importing {
                true => ObjectStatus::Importing,
                false => ObjectStatus::Managed,
            };
            object.note = match object.home.take() {
                Some(home) => format!("the plan would create it again, as {}", home.label()),
                None => format!("it is written inline, in {attribute}"),
            };
            object.address.clone_from(parent);
        }
        Standing::Lacking => withhold(
            object,
            format!("{parent} writes {attribute} inline and lacks it, so add it there"),
        ),
        Standing::Unsettled => withhold(
            object,
            format!("{parent} writes {attribute} inline, so it belongs in that block"),
        ),
        // Code that would create it says whose it is.
        Standing::ParentUnknown if object.home.is_some() => {}
        Standing::ParentUnknown => {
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
