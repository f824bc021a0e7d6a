//! Made-up plans.

use serde_json::{Value, json};

/// An entry of `resource_changes`, and what the state had if that is not what is live.
#[derive(Clone, Debug)]
pub struct Resource {
    entry: Value,
    state: Option<Value>,
}

pub fn resource(address: &str, live: Value, planned: Value) -> Resource {
    let action = if live == planned {
        "no-op"
    } else if live.is_null() {
        "create"
    } else if planned.is_null() {
        "delete"
    } else {
        "update"
    };

    let change = json!({"actions": [action], "before": live, "after": planned});
    Resource {
        entry: json!({"address": address, "mode": "managed", "change": change}),
        state: None,
    }
}

/// A resource that the plan leaves as it is.
pub fn unchanged(address: &str, live: Value) -> Resource {
    resource(address, live.clone(), live)
}

impl Resource {
    pub fn state(self, state: Value) -> Resource {
        Resource {
            state: Some(state),
            ..self
        }
    }

    pub fn change(mut self, key: &str, value: Value) -> Resource {
        self.entry["change"][key] = value;
        self
    }

    pub fn entry(mut self, key: &str, value: &str) -> Resource {
        self.entry[key] = json!(value);
        self
    }

    pub fn replaced(self, paths: Value) -> Resource {
        self.change("actions", json!(["delete", "create"]))
            .change("replace_paths", paths)
    }
}

pub fn plan(changes: &[Resource]) -> Value {
    let drift = changes.iter().filter_map(|change| {
        let sides = json!({"actions": ["update"], "before": change.state.as_ref()?, "after": change.entry["change"]["before"]});
        Some(json!({"address": change.entry["address"], "mode": "managed", "change": sides}))
    });
    json!({
        "format_version": "1.2",
        "planned_values": {},
        "resource_drift": drift.collect::<Vec<_>>(),
        "resource_changes": changes.iter().map(|change| &change.entry).collect::<Vec<_>>(),
    })
}

/// A resource whose code says `size = 1`.
pub fn sized(address: &str, live: u32) -> Resource {
    resource(address, json!({"size": live}), json!({"size": 1}))
}

/// The same, as a live object of one account, which the state remembers as the code has it.
pub fn queue(account: &str, address: &str, live: u32) -> Resource {
    let name = address.rsplit('.').next().unwrap();
    let object =
        |size| json!({"id": name, "arn": format!("arn:aws:sqs:{account}:{name}"), "size": size});
    resource(address, object(live), object(1)).state(object(1))
}
