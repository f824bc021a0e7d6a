//! A `depends_on` puts off a data source, and so what uses it is replaced for nothing.
//!
//! ```text
//! module "app" { depends_on = [module.network] }   a tag changes in module.network,
//! module.app.data.aws_subnet.main                  so this is read only during apply,
//! module.app.aws_instance.web  subnet_id           so this is unknown, which forces a replacement
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::configuration::each_module;
use super::{Diagnosis, DiagnosisContext, Finding};
use crate::model::{Address, Raw, Value};
use crate::plan::{Action, Mode, Plan};
use crate::triage::Reason;
use crate::triage::classify::RawRow;
use crate::triage::resource_rows::ResourceRows;

/// The `action_reason` of a data source that waits for a change.
const WAITS: &str = "read_because_dependency_pending";

const NEXT_MOVE: &str =
    "replace the depends_on of {0} with references to what is needed, or apply what it names first";

pub fn is_candidate(_: &str, row: &RawRow) -> bool {
    row.reason == Reason::DeferredRead || is_replaced_by_another(row)
}

pub fn diagnose<'a>(context: &DiagnosisContext<'_, 'a>, by_resource: &mut [&mut ResourceRows<'a>]) {
    let waits = |found: &ResourceRows| {
        let resource = found.resource;
        resource.is_some_and(|resource| resource.change.uncommon().action_reason == WAITS)
    };
    if !by_resource.iter().any(|found| waits(found)) {
        return;
    }

    let dependencies = Dependencies::of(context.plans.main());

    // For each data source that is put off, the block that has the `depends_on`.
    let mut put_off: FxHashMap<&str, &String> = FxHashMap::default();
    for found in by_resource.iter().filter(|found| waits(found)) {
        if let Some(block) = dependencies.block_that_puts_off(found.address) {
            put_off.insert(found.address, block);
        }
    }

    for found in by_resource {
        for row in &mut found.raw_rows {
            if let Some(finding) = judge(found.address, row, &put_off) {
                row.diagnose(finding);
            }
        }
    }
}

fn is_replaced_by_another(row: &RawRow) -> bool {
    row.reason == Reason::Upstream && row.impact.destroys() && !row.guess
}

fn judge<'a>(
    address: &str,
    row: &RawRow<'a>,
    put_off: &FxHashMap<&str, &String>,
) -> Option<Finding<'a>> {
    if row.reason == Reason::DeferredRead {
        let explanation =
            "a depends_on names something that changes, so this is read only during apply";
        let finding = Finding::new(Diagnosis::DependsOn, explanation, NEXT_MOVE);
        return Some(finding.with_address(put_off.get(address)?.to_string()));
    }

    let has_no_other_cause = row.causes.iter().all(|cause| put_off.contains_key(cause));
    if !is_replaced_by_another(row) || !has_no_other_cause {
        return None;
    }
    let block = put_off[row.causes.first()?];
    let explanation = "it comes from {others}, which a depends_on puts off until apply; \
                       that forces the replacement even if the value stays the same";
    let finding = Finding::new(Diagnosis::DependsOn, explanation, NEXT_MOVE);
    Some(
        finding
            .with_others(row.causes.clone())
            .with_address(block.clone()),
    )
}

/// What a data source may be waiting for. All addresses are those of blocks, without keys.
#[derive(Default)]
struct Dependencies {
    /// The managed resources that have a change, and the module calls around them.
    changing: FxHashSet<String>,
    /// For each resource or module call with a `depends_on`, whether that names one of `changing`.
    names_a_change: FxHashMap<String, bool>,
    /// The data sources with a reference to a resource that changes. They wait in any case.
    referring: FxHashSet<String>,
}

impl Dependencies {
    fn of(plan: &Plan) -> Dependencies {
        let mut dependencies = Dependencies::default();
        for change in &plan.changes {
            if change.mode == Mode::Managed && change.action != Action::NoOp {
                let address = Address::parse(&change.address);
                dependencies.changing.extend(blocks_around(&address));
            }
        }

        each_module(plan.configuration, &mut |module, prefix| {
            dependencies.add_module(module, prefix);
        });
        dependencies
    }

    fn add_module(&mut self, module: Raw, prefix: &str) {
        for resource in module.get("resources").elements() {
            let name = resource.get("address").value();
            let Some(name) = name.as_str().filter(|name| name.starts_with("data.")) else {
                continue;
            };

            let address = format!("{prefix}{name}");
            let refers_to_a_change = |expression: &Value| {
                let references = expression.get("references").elements().iter();
                let mut names = references.filter_map(Value::as_str);
                names.any(|name| !name.starts_with("module.") && self.changes(prefix, name))
            };
            if resource.get("expressions").value().any(&refers_to_a_change) {
                self.referring.insert(address.clone());
            }
            self.add_depends_on(resource, prefix, address);
        }

        for (name, call) in module.get("module_calls").members() {
            self.add_depends_on(call, prefix, format!("{prefix}module.{name}"));
        }
    }

    fn add_depends_on(&mut self, block: Raw, prefix: &str, address: String) {
        let depends_on = block.get("depends_on").value();
        if !depends_on.is_empty() {
            let mut names = depends_on.elements().iter().filter_map(Value::as_str);
            let names_a_change = names.any(|name| self.changes(prefix, name));
            self.names_a_change.insert(address, names_a_change);
        }
    }

    /// Whether a name in the module at `prefix` is that of something which changes.
    fn changes(&self, prefix: &str, name: &str) -> bool {
        let block = name.split('[').next().unwrap_or_default();
        self.changing.contains(&format!("{prefix}{block}"))
    }

    /// The block whose `depends_on` makes a data source wait.
    fn block_that_puts_off(&self, address: &str) -> Option<&String> {
        let address = Address::parse(address);
        if self.referring.contains(&address.block()) {
            return None;
        }

        let around = blocks_around(&address);
        let found =
            Vec::from_iter(around.filter_map(|block| self.names_a_change.get_key_value(&block)));
        match found[..] {
            // It also waits for all that the named thing depends on, which the plan does not list.
            [(only, _)] => Some(only),
            _ => found
                .into_iter()
                .find_map(|(block, is_cause)| is_cause.then_some(block)),
        }
    }
}

/// A resource's own block, and then the module calls around it from the nearest outwards.
fn blocks_around(address: &Address) -> impl Iterator<Item = String> {
    let calls = address.modules.iter().rev();
    std::iter::once(address.block()).chain(calls.map(|call| Address::block_of(call.address)))
}
