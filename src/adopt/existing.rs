//! What the account's stacks have already: resources to refer to, settings that have an owner, and names in use.

use std::cell::LazyCell;

use crate::config::PlanConfig;
use crate::model::{Address, Value};
use crate::plan::{Action, Change, Mode};
use crate::triage::Analysis;
use crate::unmanaged::Addresses;

#[derive(Default)]
pub struct ExistingCode {
    pub(super) resources: Vec<ExistingResource>,
    /// Knows the addresses of the stack that gets the code.
    pub(super) addresses: Addresses,
}

/// A resource that stays, or is to be created.
pub struct ExistingResource {
    /// Safe to print.
    pub address: String,
    pub kind: String,
    /// Its planned names and ids, which are only compared and never written.
    pub values: Value<'static>,
    /// It is in the root module that gets the code, and apply keeps the object.
    pub is_referable: bool,
    /// The arguments and blocks that its code sets.
    pub written: Vec<String>,
}

impl ExistingCode {
    /// Notes what a stack has. `is_target` says that the new code goes into this stack.
    pub fn add_stack(&mut self, analysis: &Analysis, is_target: bool) {
        // Another stack's plan may come without its code, and still shows what each block sets.
        let configuration = analysis.plans.main().configuration;
        let as_planned = LazyCell::new(|| PlanConfig::read_whole(configuration).0);
        let config = analysis.config.usable();

        for change in &analysis.plans.main().changes {
            let address = Address::parse(&change.address);
            if is_target {
                self.addresses.reserve(&address.block());
                if let Some(old) = change.moved_from() {
                    self.addresses.reserve(&Address::parse(old).block());
                }
            }
            if change.mode != Mode::Managed || change.after.value.is_null() {
                continue;
            }

            let mut written = Vec::new();
            let block = config.and_then(|config| config.block(&address));
            if let Some(block) = block.or_else(|| as_planned.block(&address)) {
                written.extend(block.body.attributes.iter().map(|set| set.name.clone()));
                written.extend(block.body.blocks.iter().map(|set| set.fills().to_owned()));
            }

            let shown = analysis.redactor.address(&change.address);
            self.resources.push(ExistingResource {
                address: shown.to_string(),
                kind: address.resource_type().to_owned(),
                values: planned_names(change),
                is_referable: is_target
                    && address.modules.is_empty()
                    && matches!(change.action, Action::NoOp | Action::Update)
                    && *shown == *change.address,
                written,
            });
        }

        if is_target && let Some(config) = config {
            self.addresses.reserve_blocks_of(config);
        }
    }
}

/// The attributes that can identify a resource, where they are not sensitive.
fn planned_names(change: &Change) -> Value<'static> {
    let masks = change.after.sensitive.value();
    let members = change.after.value.members().into_iter();

    let kept = members.filter(|(name, raw)| {
        let is_plain = raw.text().starts_with('"') || raw.text() == "true";
        (is_plain || name == "metadata") && *masks.get(name) != Value::Bool(true)
    });
    Value::map(kept.map(|(name, raw)| (name, raw.value())).collect()).into_owned()
}
