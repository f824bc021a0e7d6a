//! The results of `check` blocks, preconditions, postconditions and variable validations.

use super::Plan;
use crate::model::Value;

/// An object whose conditions did not hold, or could not be evaluated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FailedCheck {
    /// The object as Terraform shows it, such as `check.health` or `aws_instance.web[0]`.
    pub address: String,
    /// The `error_message` of each condition that failed.
    ///
    /// They are the user's text and have no sensitivity mask, so they must be scrubbed for secrets
    /// before they are shown. A condition that could not be evaluated leaves no message.
    pub messages: Vec<String>,
}

impl Plan<'_> {
    /// Lists each instance whose status is `fail` or `error`, in the plan's order.
    pub fn failed_checks(&self) -> Vec<FailedCheck> {
        let mut failed = Vec::new();

        for block in self.checks.value().elements() {
            let earlier = failed.len();
            for instance in block.get("instances").elements() {
                if has_failed(instance) {
                    failed.push(describe(instance));
                }
            }

            // An error can come before `count` or `for_each` is expanded. Then there is no instance
            // to blame, and only the block's own status tells of it.
            if failed.len() == earlier && has_failed(block) {
                failed.push(describe(block));
            }
        }
        failed
    }
}

fn has_failed(result: &Value) -> bool {
    matches!(result.get("status").as_str(), Some("fail" | "error"))
}

fn describe(result: &Value) -> FailedCheck {
    let address = result.get("address").get("to_display").as_str();
    let problems = result.get("problems").elements();

    FailedCheck {
        address: address.unwrap_or("check").to_owned(),
        messages: problems
            .iter()
            .filter_map(|problem| problem.get("message").as_str())
            .map(str::to_owned)
            .collect(),
    }
}
