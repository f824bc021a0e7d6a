//! Going over a plan's own `configuration`, for the fields that `PlanConfig` does not keep.

use crate::model::Raw;

/// Calls `visit` with each module, and with the prefix of its addresses, as in `module.a.`.
pub fn each_module(configuration: Raw, visit: &mut impl FnMut(Raw, &str)) {
    from_module(configuration.get("root_module"), "", visit);
}

fn from_module(module: Raw, prefix: &str, visit: &mut impl FnMut(Raw, &str)) {
    visit(module, prefix);

    for (name, call) in module.get("module_calls").members() {
        from_module(
            call.get("module"),
            &format!("{prefix}module.{name}."),
            visit,
        );
    }
}
