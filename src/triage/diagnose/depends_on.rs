//! A `depends_on` puts off a data source, and so what uses it is replaced for nothing.
//!
//! ```text
//! module "app" { depends_on = [module.network] }   a tag changes in module.network,
//! module.app.data.aws_subnet.main                  so this is read only during apply,
//! module.app.aws_instance.web  subnet_id           so this is unknown, which forces a replacement
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Diagnosis, DiagnosisContext, Finding};
use crate::model::{Address, Raw};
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

    let mut blocks = FxHashSet::default();
    let root = context.plans.main().configuration.get("root_module");
    add_blocks_with_depends_on(root, "", &mut blocks);

    // For each data source that is put off, the block that has the `depends_on`.
    let mut put_off: FxHashMap<&str, &String> = FxHashMap::default();
    for found in by_resource.iter().filter(|found| waits(found)) {
        if let Some(block) = innermost(&blocks, found.address) {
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

/// The data source's own block or else the nearest module call around it, of those in `blocks`.
fn innermost<'b>(blocks: &'b FxHashSet<String>, address: &str) -> Option<&'b String> {
    let address = Address::parse(address);
    let own = blocks.get(&address.block());

    own.or_else(|| {
        let mut calls = address.modules.iter().rev();
        calls.find_map(|call| blocks.get(&Address::block_of(call.address)))
    })
}

/// Adds the addresses of the resources and module calls that have a `depends_on`.
fn add_blocks_with_depends_on(module: Raw, prefix: &str, blocks: &mut FxHashSet<String>) {
    for resource in module.get("resources").elements() {
        if !resource.get("depends_on").is_null()
            && let Some(address) = resource.get("address").value().as_str()
        {
            blocks.insert(format!("{prefix}{address}"));
        }
    }

    for (name, call) in module.get("module_calls").members() {
        let address = format!("{prefix}module.{name}");
        add_blocks_with_depends_on(call.get("module"), &format!("{address}."), blocks);
        if !call.get("depends_on").is_null() {
            blocks.insert(address);
        }
    }
}
