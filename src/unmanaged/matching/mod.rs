//! Setting listed objects against the plans of an account's stacks.
//!
//! As each stack is added, `owners` finds the objects that its state has, and the resources that it
//! would create are kept. Once all are in, `homes` pairs those with the objects that no state has,
//! `implied` adds their parts, and `verdict` says what follows for each. `inline` knows the parts
//! that their parents' blocks write.

mod code;
mod create;
mod homes;
mod implied;
mod inline;
mod owners;
mod pairing;
mod references;
mod resource;
mod verdict;

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::code::Code;
use self::create::{Arguments, Create};
use self::homes::{Claim, LooseHolders};
use self::implied::PartId;
use self::inline::{Inline, InlineSettings};
use self::owners::{Directory, Stored, Tie};
use self::pairing::Pairer;
use self::resource::Attributes;
use self::verdict::Owner;
use crate::model::{Address, Raw};
use crate::plan::{Action, Mode, Plan};
use crate::provider::objects::family;
use crate::provider::objects::parts::Part;
use crate::secrets::Redactor;
use crate::trace::{Evaluator, PlanValues};
use crate::triage::Analysis;
use crate::unmanaged::listed::Listed;
use crate::unmanaged::names::Names;
use crate::unmanaged::object::{self, Home, Object};

pub struct Matcher {
    objects: Vec<Listed>,
    directory: Directory,
    /// The families of the listed objects.
    families: FxHashSet<String>,

    /// For each object, the resource that has the strongest tie to it.
    owners: Vec<Option<Owner>>,
    stored_parts: FxHashSet<PartId>,
    creates: Vec<Create>,
    inline: InlineSettings,
    /// By their labels, the settings of the resources that are yet to be paired with an object.
    inline_to_come: FxHashMap<String, Vec<Inline>>,
    names: Names,
    redactors: Vec<Arc<Redactor>>,
}

/// A managed resource that has an object, or is about to import one.
struct Existing<'a> {
    address: &'a str,
    values: Raw<'a>,
    /// Null where the plan does not say.
    planned: Raw<'a>,
    identity: Raw<'a>,
    is_importing: bool,
}

/// What one such resource shows.
struct Evidence {
    ties: Vec<(usize, Tie)>,
    part: Option<PartId>,
    account: String,
}

impl Matcher {
    pub fn new(mut objects: Vec<Listed>) -> Matcher {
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
            names: Names::default(),
            redactors: vec![Arc::default()],
        }
    }

    pub fn add_stack(&mut self, stack: &str, analysis: &Analysis) {
        let code = Code::of(analysis);

        let accounts = self.add_owners(stack, analysis, &code);
        self.add_creates(stack, analysis, &code, &accounts);
        self.add_inline(stack, analysis, &code);
        self.add_taken_names(analysis);
        self.redactors.push(analysis.redactor.clone());
    }

    /// Returns each provider's name with each account that its resources are in.
    fn add_owners(
        &mut self,
        stack: &str,
        analysis: &Analysis,
        code: &Code,
    ) -> FxHashSet<(String, String)> {
        let existing = existing(analysis.plans.main());
        let evidence = existing.par_iter().with_min_len(256);
        let evidence: Vec<Evidence> = evidence
            .map(|resource| self.evidence(resource, code))
            .collect();

        let mut accounts = FxHashSet::default();
        for (resource, evidence) in existing.iter().zip(evidence) {
            self.stored_parts.extend(evidence.part);
            if !evidence.account.is_empty() {
                let provider = provider_of(Address::type_of(resource.address));
                accounts.insert((provider.to_owned(), evidence.account));
            }

            for (index, tie) in evidence.ties {
                if self.owners[index]
                    .as_ref()
                    .is_some_and(|owner| owner.tie >= tie)
                {
                    continue;
                }
                self.owners[index] = Some(Owner {
                    tie,
                    label: object::label(stack, &analysis.redactor.address(resource.address)),
                    is_importing: resource.is_importing,
                });
            }
        }
        accounts
    }

    fn evidence(&self, resource: &Existing, code: &Code) -> Evidence {
        let address = Address::parse(resource.address);
        let attributes = Attributes::new(address.resource_type(), resource.values);
        let identity = resource.identity.value();
        let scope = attributes.scope(&identity);

        let stored = Stored {
            address: &address,
            attributes: &attributes,
            identity: &identity,
            scope: &scope,
        };
        let part = Part::of(attributes.resource_type).and_then(|part| {
            let spelled = Arguments::of(&attributes).import_id(part, "").ok();
            let import_id = spelled.or_else(|| attributes.text("id"))?;
            Some((attributes.resource_type.to_owned(), import_id))
        });

        Evidence {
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
        code: &Code,
        accounts: &FxHashSet<(String, String)>,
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
        place(&mut creates, code, accounts);

        let is_in_a_state = |index: usize| Owner::has(&self.owners[index]);
        let mut pairer = Pairer::new(&self.objects, &creates, &is_in_a_state);
        references::resolve(&mut creates, &mut pairer, &self.objects, analysis, code);
        self.creates.extend(creates);
    }

    /// Keeps the settings that the stack's blocks write inline, where the listing has such parts.
    fn add_inline(&mut self, stack: &str, analysis: &Analysis, code: &Code) {
        let plan = analysis.plans.main();
        let values = PlanValues::new(plan);
        let evaluator = std::cell::LazyCell::new(|| {
            Evaluator::new(code.best(), &analysis.variables).with_plan(&values)
        });

        let changes = plan.changes.iter();
        let changes = changes.filter(|change| change.mode == Mode::Managed);
        let created = changes.filter(|change| change.action == Action::Create);
        let created = created.map(|change| Existing {
            address: &change.address,
            values: Raw::default(),
            planned: change.after.value,
            identity: Raw::default(),
            is_importing: false,
        });

        for resource in existing(plan).into_iter().chain(created) {
            let address = Address::parse(resource.address);
            let is_listed = |family: &str| self.families.contains(family);

            for setting in inline::settings_of(address.resource_type(), is_listed) {
                let attributes = Attributes::new(address.resource_type(), resource.values);
                let Some(mut inline) = Inline::new(
                    setting,
                    code.writes(&evaluator, &address, setting.attribute),
                    resource.planned.get(setting.attribute).value(),
                    object::label(stack, &analysis.redactor.address(resource.address)),
                    attributes.scope(&resource.identity.value()),
                ) else {
                    continue;
                };
                inline.is_importing = resource.is_importing;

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
            || Part::of(resource_type).is_some_and(|part| self.families.contains(part.parent_type))
            || homes::held_families(resource_type).any(|held| self.families.contains(held))
            || matches!(resource_type, "kubernetes_manifest" | "kubectl_manifest")
    }

    fn add_taken_names(&mut self, analysis: &Analysis) {
        let plan = analysis.plans.main();
        let planned = plan.changes.iter().map(|change| &change.address);
        let stored = plan.prior_state.iter().map(|stored| &stored.address);

        for address in planned.chain(stored) {
            let unkeyed = Address::parse(address).unkeyed;
            if !self.names.taken.contains(unkeyed) {
                self.names.taken.insert(unkeyed.to_owned());
            }
        }

        // A block with `count = 0` is in no plan.
        if let Some(root) = analysis
            .config
            .usable()
            .and_then(|config| config.module(""))
        {
            self.names
                .taken
                .extend(root.managed().map(|(name, _)| name.clone()));
        }
    }

    pub fn finish(mut self) -> (Vec<Object>, Names) {
        let is_in_a_state = |index: usize| Owner::has(&self.owners[index]);
        let mut pairer = Pairer::new(&self.objects, &self.creates, &is_in_a_state);
        let claims = homes::claims(&self.creates, &mut pairer, &self.objects);

        for (index, object) in self.objects.iter().enumerate() {
            if let Some(Claim::Home(position)) = claims.of_objects.get(&index)
                && let Some(name) = object.import_id()
            {
                let label = self.creates[*position].home.label();
                for mut inline in self.inline_to_come.remove(&label).unwrap_or_default() {
                    inline.scope = object.scope.clone();
                    self.inline.add(name, inline);
                }
            }
        }

        let creates = self.creates.iter().zip(&claims.is_listed);
        let unlisted = creates
            .filter(|(_, is_listed)| !**is_listed)
            .map(|(create, _)| create);
        let parents = (0..self.objects.len()).filter(|&index| match &self.owners[index] {
            Some(owner) => owner.is_importing,
            None => self.objects[index].built_in.is_none(),
        });
        let implied = implied::parts(unlisted, parents, &self.objects, &self.stored_parts);

        let objects = self.objects.iter().zip(&self.owners);
        let loose = objects.filter(|(object, owner)| owner.is_none() && object.built_in.is_none());

        let judge = verdict::Judge {
            loose_holders: LooseHolders::among(loose.map(|(object, _)| object)),
            creates: &self.creates,
            inline: &self.inline,
            redactors: &self.redactors,
        };
        let parts: Vec<Object> = implied
            .into_iter()
            .map(|part| {
                let parent = &self.objects[part.parent];
                judge.part(part, parent)
            })
            .collect();

        let listed = self.objects.into_par_iter().zip(self.owners).enumerate();
        let mut objects: Vec<Object> = listed
            .with_min_len(1024)
            .map(|(index, (object, owner))| {
                judge.object(object, owner, claims.of_objects.get(&index))
            })
            .collect();

        objects.extend(parts);
        (objects, self.names)
    }
}

fn existing<'a>(plan: &'a Plan) -> Vec<Existing<'a>> {
    let mut existing = Vec::with_capacity(plan.changes.len());

    for change in plan
        .changes
        .iter()
        .filter(|change| change.mode == Mode::Managed)
    {
        existing.push(Existing {
            address: &change.address,
            values: change.before.value,
            planned: change.after.value,
            identity: change.identity,
            is_importing: change.uncommon().importing.is_some(),
        });
    }

    // Only the stored state has what a partial or refresh-only plan leaves out.
    let planned: FxHashSet<&str> = existing.iter().map(|resource| resource.address).collect();
    for stored in &plan.prior_state {
        if stored.mode == Mode::Managed && !planned.contains(&*stored.address) {
            existing.push(Existing {
                address: &stored.address,
                values: stored.values.value,
                planned: Raw::default(),
                identity: stored.identity,
                is_importing: false,
            });
        }
    }

    existing.retain(|resource| !resource.values.is_null());
    existing
}

fn provider_of(resource_type: &str) -> &str {
    resource_type.split('_').next().unwrap_or_default()
}

/// A plan does not say which account a new resource goes to. With one configuration of its
/// provider, it goes where the stack's other resources are.
fn place(creates: &mut [Create], code: &Code, accounts: &FxHashSet<(String, String)>) {
    for provider in ["aws", "azurerm"] {
        let Some(configuration) = code.only_provider(provider) else {
            continue;
        };
        let region = configuration
            .get("expressions")
            .get("region")
            .get("constant_value")
            .value();
        let own: Vec<_> = accounts
            .iter()
            .filter(|(name, _)| name == provider)
            .collect();

        for create in creates.iter_mut() {
            if provider_of(&create.resource_type) != provider {
                continue;
            }
            if let [(_, account)] = own[..] {
                create.scope.account.clone_from(account);
            }
            if create.scope.region.is_empty() {
                create.scope.region = region.as_str().unwrap_or_default().to_owned();
            }
        }
    }
}
