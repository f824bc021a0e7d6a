//! What the account's stacks have already: resources to refer to, settings that have an owner, and names in use.

use crate::model::{Address, Value};
use crate::plan::{Action, Change, Mode};
use crate::provider::owners::{SHARED_SETTINGS, fit};
use crate::triage::Analysis;
use crate::unmanaged::{Addresses, Declaration, StackCode};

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
    /// For each setting that a part could manage too, whether its own block has it.
    declarations: Vec<(&'static str, Declaration)>,
}

impl ExistingResource {
    pub fn declaration(&self, attribute: &str) -> Declaration {
        let found = self
            .declarations
            .iter()
            .find(|(name, _)| *name == attribute);
        found.map_or(Declaration::Absent, |(_, declaration)| *declaration)
    }
}

impl ExistingCode {
    /// Notes what a stack has. `is_target` says that the new code goes into this stack.
    pub fn add_stack(&mut self, analysis: &Analysis, is_target: bool) {
        let code = StackCode::of(analysis);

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

            let shown = analysis.redactor.address(&change.address);
            self.resources.push(ExistingResource {
                address: shown.to_string(),
                kind: address.resource_type().to_owned(),
                values: planned_names(change),
                is_referable: is_target
                    && address.modules.is_empty()
                    && matches!(change.action, Action::NoOp | Action::Update)
                    && *shown == *change.address,
                declarations: declarations(&code, &address),
            });
        }

        if is_target && let Some(config) = code.written() {
            self.addresses.reserve_blocks_of(config);
        }
    }
}

fn declarations(code: &StackCode, address: &Address) -> Vec<(&'static str, Declaration)> {
    let mut declarations = Vec::new();

    for setting in SHARED_SETTINGS {
        if setting
            .holders
            .iter()
            .any(|holder| fit(holder, address.resource_type()).is_some())
        {
            declarations.push((
                setting.attribute,
                code.declaration(address, setting.attribute),
            ));
        }
    }
    declarations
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
