//! Setting listed objects against the plans of an account's stacks.
//!
//! As each stack is added, `owners` finds the objects that its state has, and the resources that it
//! would create are kept. Once all are in, `homes` pairs those with the objects that no state has,
//! `implied` adds their parts, and `status` says what follows for each. `inline` knows the parts
//! that their parents' blocks write.

mod accounts;

mod create;
mod homes;
mod implied;
mod inline;
mod managed;
mod owners;
mod pairing;
mod references;
mod resource;
mod status;

use rustc_hash::{FxHashMap, FxHashSet};

use self::accounts::Accounts;
use self::create::{Arguments, Create};
use self::homes::{Claims, CodeClaim, LooseHolders};
use self::implied::{Implied, PartId};
use self::inline::{Inline, InlineSettings};
use self::managed::ManagedResource;
use self::owners::{Directory, ParsedResource, Tie};
use self::pairing::Pairer;
use self::resource::Attributes;
use self::status::ObjectOwner;
use crate::model::Address;
use crate::parallel;
use crate::plan::{Action, Mode};
use crate::provider::objects::family;
use crate::provider::objects::parts::PartType;
use crate::secrets::{Redactor, SecretRules, SecretSet};
use crate::trace::{Evaluator, PlanValues};
use crate::triage::Analysis;
use crate::unmanaged::addresses::Addresses;
use crate::unmanaged::code::{StackCode, Writing};
use crate::unmanaged::listed::ListedObject;
use crate::unmanaged::object::{self, Home, Object};

/// Takes the listed objects and then each stack, and gives each object its status.
pub struct Matcher {
    objects: Vec<ListedObject>,
    directory: Directory,
    /// The families of the listed objects.
    families: FxHashSet<String>,

    /// For each object, the resource that has the strongest tie to it.
    owners: Vec<Option<ObjectOwner>>,
    stored_parts: FxHashSet<PartId>,
    creates: Vec<Create>,
    inline: InlineSettings,
    /// By their labels, the settings of the resources that are yet to be paired with an object.
    inline_to_come: FxHashMap<String, Vec<Inline>>,
    addresses: Addresses,
    secrets: SecretSet,
}

/// What one resource of a state shows.
struct StateEvidence {
    /// The listed objects that it has to do with, by their places in the listing.
    ties: Vec<(usize, Tie)>,
    /// Its type and import id, if it is a part.
    part: Option<PartId>,
    /// Empty if it does not say.
    account: String,
}

impl Matcher {
    pub fn new(mut objects: Vec<ListedObject>) -> Matcher {
        let families: FxHashSet<&str> = objects
            .iter()
            .filter_map(|object| object.family.as_deref())
            .collect();

        Matcher {
            families: families.into_iter().map(str::to_owned).collect(),
            directory: Directory::new(&mut objects),
            owners: vec![None; objects.len()],
            objects,
            stored_parts: FxHashSet::default(),
            creates: Vec::new(),
            inline: InlineSettings::default(),
            inline_to_come: FxHashMap::default(),
            addresses: Addresses::default(),
            secrets: SecretSet::default(),
        }
    }

    pub fn add_stack(&mut self, stack: &str, analysis: &Analysis) {
        let code = StackCode::of(analysis);

        let accounts = self.add_owners(stack, analysis, &code);
        self.add_creates(stack, analysis, &code, &accounts);
        self.add_inline(stack, analysis, &code);
        self.reserve_addresses(analysis);
        self.secrets.add_known_to(&analysis.redactor);
    }

    /// Notes the objects that the stack's state has. Returns the accounts that its resources are in.
    fn add_owners(&mut self, stack: &str, analysis: &Analysis, code: &StackCode) -> Accounts {
        let existing = managed::existing(analysis.plans.main());
        let evidence = parallel::map_all(&existing, |resource| self.evidence(resource, code));

        let mut accounts = Accounts::default();
        for (resource, evidence) in existing.iter().zip(evidence) {
            self.stored_parts.extend(evidence.part);
            accounts.add(Address::type_of(resource.address), evidence.account);

            for (index, tie) in evidence.ties {
                let owner = self.owners[index].as_ref();
                if owner.is_some_and(|owner| owner.tie.strength() >= tie.strength()) {
                    continue;
                }
                self.owners[index] = Some(ObjectOwner {
                    tie,
                    label: object::label(stack, &analysis.redactor.address(resource.address)),
                    is_importing: resource.is_importing,
                });
            }
        }
        accounts
    }

    fn evidence(&self, resource: &ManagedResource, code: &StackCode) -> StateEvidence {
        let address = Address::parse(resource.address);
        let attributes = Attributes::new(address.resource_type(), resource.values);
        let identity = resource.identity.value();
        let scope = attributes.scope(&identity);

        let stored = ParsedResource {
            address: &address,
            attributes: &attributes,
            identity: &identity,
            scope: &scope,
        };
        let part = PartType::of(attributes.resource_type).and_then(|part| {
            let spelled = Arguments::of(&attributes).import_id(part, "").ok();
            let import_id = spelled.or_else(|| attributes.text("id"))?;
            Some((attributes.resource_type.to_owned(), import_id))
        });

        StateEvidence {
            ties: self.directory.ties(&self.objects, &stored, code),
            part,
            account: scope.account,
        }
    }

    /// Keeps the resources that the stack would create, and that could be listed objects or their parts.
    fn add_creates(
        &mut self,
        stack: &str,
        analysis: &Analysis,
        code: &StackCode,
        accounts: &Accounts,
    ) {
        let mut creates = Vec::new();

        for change in &analysis.plans.main().changes {
            if change.mode == Mode::Managed
                && change.action == Action::Create
                && self.could_be_listed(Address::type_of(&change.address))
            {
                let home = Home {
                    stack: stack.to_owned(),
                    address: analysis.redactor.address(&change.address),
                };
                creates.push(Create::new(change, home));
            }
        }
        if creates.is_empty() {
            return;
        }
        accounts.place(&mut creates, code);

        let is_in_a_state = |index: usize| self.is_in_a_state(index);
        let mut pairer = Pairer::new(&self.objects, &creates, &is_in_a_state);
        references::resolve(&mut creates, &mut pairer, &self.objects, analysis, code);
        self.creates.extend(creates);
    }

    /// Keeps the settings that the stack's blocks write inline, where the listing has such parts.
    fn add_inline(&mut self, stack: &str, analysis: &Analysis, code: &StackCode) {
        let plan = analysis.plans.main();
        let values = PlanValues::new(plan);
        let evaluator = std::cell::LazyCell::new(|| {
            Evaluator::new(code.best(), &analysis.variables).with_plan(&values)
        });

        for resource in managed::existing(plan)
            .into_iter()
            .chain(managed::created(plan))
        {
            let address = Address::parse(resource.address);
            let is_listed = |family: &str| self.families.contains(family);

            for setting in inline::settings_of(address.resource_type(), is_listed) {
                let writing = code.writes(&evaluator, &address, setting.attribute);
                if writing == Writing::No {
                    continue;
                }

                let attributes = Attributes::new(address.resource_type(), resource.values);
                let planned = resource.planned.get(setting.attribute).value();
                let is_shown = writing == Writing::Surely && !planned.is_null_or_absent();
                let mut inline = Inline {
                    setting,
                    label: object::label(stack, &analysis.redactor.address(resource.address)),
                    is_importing: resource.is_importing,
                    is_unseen: writing == Writing::Unseen,
                    scope: attributes.scope(&resource.identity.value()),
                    wanted: is_shown.then(|| planned.into_owned()),
                };

                if let Some(name) = attributes.text(inline::naming_attribute(setting)) {
                    self.inline.add(&name, inline);
                } else {
                    // No state has the parent, so none has its parts.
                    inline.wanted = None;
                    let to_come = self.inline_to_come.entry(inline.label.clone());
                    to_come.or_default().push(inline);
                }
            }
        }
    }

    fn could_be_listed(&self, resource_type: &str) -> bool {
        self.families.contains(family(resource_type))
            || PartType::of(resource_type)
                .is_some_and(|part| self.families.contains(part.parent_type))
            || homes::held_families(resource_type).any(|held| self.families.contains(held))
            || matches!(resource_type, "kubernetes_manifest" | "kubectl_manifest")
    }

    fn reserve_addresses(&mut self, analysis: &Analysis) {
        let plan = analysis.plans.main();
        let planned = plan.changes.iter().map(|change| &change.address);
        let stored = plan.prior_state.iter().map(|stored| &stored.address);

        for address in planned.chain(stored) {
            self.addresses.reserve(Address::parse(address).unkeyed);
        }
        if let Some(config) = analysis.config.usable() {
            self.addresses.reserve_blocks_of(config);
        }
    }

    /// Whether an object is in a state, or about to be.
    fn is_in_a_state(&self, index: usize) -> bool {
        let owner = self.owners[index].as_ref();
        owner.is_some_and(|owner| owner.tie.manages())
    }

    /// Whether no resource is known to have to do with an object, and the platform did not make it.
    fn is_loose(&self, index: usize) -> bool {
        let owner = self.owners[index].as_ref();
        owner.is_none_or(|owner| owner.tie == Tie::PerhapsHolds)
            && self.objects[index].built_in.is_none()
    }

    /// Every object with its status, implied parts included, and the addresses that are in use.
    pub fn finish(mut self) -> (Vec<Object>, Addresses) {
        let is_in_a_state = |index: usize| self.is_in_a_state(index);
        let mut pairer = Pairer::new(&self.objects, &self.creates, &is_in_a_state);
        let claims = homes::claims(&self.creates, &mut pairer, &self.objects);
        self.add_inline_of_homes(&claims);

        let secrets = std::mem::take(&mut self.secrets);
        let indexes: Vec<usize> = (0..self.objects.len()).collect();
        let loose = indexes.iter().filter(|&&index| self.is_loose(index));
        let rules = status::StatusRules {
            loose_holders: LooseHolders::among(loose.map(|&index| &self.objects[index])),
            creates: &self.creates,
            inline: &self.inline,
            redactor: Redactor::new(secrets, &SecretRules::default()),
        };

        let mut objects = parallel::map_all(&indexes, |&index| {
            let owner = self.owners[index].as_ref();
            rules.object(&self.objects[index], owner, claims.of_objects.get(&index))
        });
        for part in self.implied_parts(&claims) {
            let parent = &self.objects[part.parent];
            objects.push(rules.part(part, parent));
        }

        parallel::discard_all(self.objects);
        (objects, self.addresses)
    }

    /// Files the inline settings of the resources that are yet to be imported, now that their objects are known.
    fn add_inline_of_homes(&mut self, claims: &Claims) {
        for (index, object) in self.objects.iter().enumerate() {
            if let Some(CodeClaim::Home(position)) = claims.of_objects.get(&index)
                && let Some(name) = object.import_id()
            {
                let label = self.creates[*position].home.label();
                for mut inline in self.inline_to_come.remove(&label).unwrap_or_default() {
                    inline.scope = object.scope.clone();
                    self.inline.add(name, inline);
                }
            }
        }
    }

    /// The unlisted parts that the plans would create of objects that are importing or in no state.
    fn implied_parts(&self, claims: &Claims) -> Vec<Implied<'_>> {
        let creates = self.creates.iter().zip(&claims.is_listed);
        let unlisted = creates
            .filter(|(_, is_listed)| !**is_listed)
            .map(|(create, _)| create);

        let parents = (0..self.objects.len()).filter(|&index| {
            let owner = self.owners[index].as_ref();
            self.is_loose(index) || owner.is_some_and(|owner| owner.is_importing)
        });
        implied::parts(unlisted, parents, &self.objects, &self.stored_parts)
    }
}
