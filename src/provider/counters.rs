//! Counters and clocks that an API moves by itself.
//!
//! Being read-only is not enough. An instance's `public_ip`, a policy's `attachment_count` and a
//! function's `code_sha256` are read-only too, and each can be the only trace of an edit.

use super::schema::{Schema, Shape};
use crate::model::Step;

/// Attributes that count writes or tell the time, under the same name in many providers.
const BOOKKEEPING: &[&str] = &[
    "available_ip_address_count",
    "earliest_restore_date",
    "etag",
    "generation",
    "label_fingerprint",
    "last_accessed_date",
    "last_modified",
    "last_modified_date",
    "last_modified_time",
    "last_update_time",
    "last_updated",
    "last_updated_date",
    "last_updated_time",
    "last_used_date",
    "latest_restorable_time",
    "metadata_fingerprint",
    "metageneration",
    "modified_at",
    "modified_on",
    "resourceVersion",
    "resource_version",
    "tags_fingerprint",
    "update_time",
    "updated",
    "updated_at",
];

/// Attributes that move with ordinary use. Each counts only where the provider says that it is read-only.
const USAGE: &[&str] = &[
    "approximate_row_count",
    "archive_size_bytes",
    "billed_size_in_bytes",
    "date_last_run",
    "date_next_run",
    "date_updated",
    "estimated_number_of_users",
    "execution_count",
    "in_progress_invalidation_batches",
    "in_progress_validation_batches",
    "item_count",
    "job_count",
    "last_deployed",
    "latest_created_execution",
    "num_bytes",
    "num_long_term_bytes",
    "num_rows",
    "recovery_points",
    "size_in_bytes",
    "storage_bytes",
    "time_modified",
    "total_size_in_bytes",
    "used_bytes",
];

/// A read-only attribute is a clock if its name has one of these words, and ends in one of the next.
const RECURRING: &[&str] = &[
    "earliest", "last", "latest", "modified", "next", "previous", "update", "updated",
];
const MOMENTS: &[&str] = &["at", "date", "on", "time", "timestamp", "utc"];

/// A time with one of these words may be all that shows of a new secret.
const SECRET_EVENTS: &[&str] = &["key", "password", "rotated", "rotation", "secret"];

/// A type whose name ends so is a piece of content, so that a new `etag`, size or time is an edit.
const CONTENT_TYPES: &[&str] = &["_blob", "_file", "_object", "_object_copy"];

/// Google's `fingerprint` only guards against two writes at once. Elsewhere it is the digest of a key.
const LOCKS_BY_FINGERPRINT: &str = "google_";

/// The bookkeeping that moves only when someone writes this very object.
const WRITE_MARKERS: &[&str] = &[
    "generation",
    "label_fingerprint",
    "metadata_fingerprint",
    "metageneration",
    "tags_fingerprint",
];

/// The bookkeeping that every write to an object moves on, and that never comes back to a value.
pub const OBJECT_VERSIONS: &[&str] = &[
    "last_modified",
    "last_modified_time",
    "metageneration",
    "resourceVersion",
    "resource_version",
    "update_time",
    "updated_at",
];

/// Attributes that a store of secrets changes with each new content.
pub const CONTENT_VERSIONS: &[&str] = &["version", "version_id"];

/// The kinds of Kubernetes object whose status no controller keeps updating, so that their
/// `resource_version` is such a marker too.
const QUIET_KINDS: &[&str] = &[
    "cluster_role",
    "cluster_role_binding",
    "config_map",
    "csi_driver",
    "default_service_account",
    "ingress_class",
    "limit_range",
    "mutating_webhook_configuration",
    "namespace",
    "network_policy",
    "priority_class",
    "role",
    "role_binding",
    "runtime_class",
    "secret",
    "service_account",
    "storage_class",
    "validating_webhook_configuration",
];

/// Whether the attribute is bookkeeping that only a write to the object moves.
pub fn marks_a_write(resource_type: &str, steps: &[Step]) -> bool {
    let name = steps.last().and_then(Step::key).unwrap_or_default();
    let is_quiet = || {
        let kind = resource_type.strip_prefix("kubernetes_");
        kind.is_some_and(|kind| QUIET_KINDS.contains(&kind.trim_end_matches("_v1")))
    };

    let is_marker = WRITE_MARKERS.contains(&name) || (name == "resource_version" && is_quiet());
    is_marker && moves_by_itself(resource_type, steps)
}

/// Whether an attribute is a counter or a clock, which changes without any edit.
pub fn moves_by_itself(resource_type: &str, steps: &[Step]) -> bool {
    let is_content = CONTENT_TYPES.iter().any(|end| resource_type.ends_with(end));
    !is_content
        && (is_bookkeeping(resource_type, steps) || is_read_only_meter(resource_type, steps))
}

fn is_bookkeeping(resource_type: &str, steps: &[Step]) -> bool {
    let [parents @ .., Step::Key(name)] = steps else {
        return false;
    };
    let is_lock = name == "fingerprint" && resource_type.starts_with(LOCKS_BY_FINGERPRINT);
    if !is_lock && !BOOKKEEPING.contains(&&**name) {
        return false;
    }

    // Under any other parent, such as `tags`, the same name is something that a person wrote.
    let is_in_place = match parents {
        [] => true,
        [.., Step::Key(parent), Step::Index(_)] => parent == "metadata",
        [.., Step::Key(outer), Step::Key(parent)] => outer == "object" && parent == "metadata",
        _ => false,
    };

    let about = Schema::of(resource_type).at(steps);
    is_in_place && (about.is_computed() || !about.says_who_sets_it())
}

/// Whether the path leads to, or into, a read-only attribute that measures use or tells the time.
fn is_read_only_meter(resource_type: &str, steps: &[Step]) -> bool {
    let is_meter = |name| USAGE.contains(&name) || is_clock(name);
    if !steps.iter().filter_map(Step::key).any(is_meter) {
        return false;
    }

    let mut holder = Schema::of(resource_type);
    for step in steps {
        // A map's keys are people's words, even where the map is read-only.
        if matches!(holder.shape(), None | Some(Shape::Map | Shape::Dynamic)) {
            return false;
        }

        holder = holder.step(step);
        if holder.is_read_only() && step.key().is_some_and(is_meter) {
            return true;
        }
    }
    false
}

fn is_clock(name: &str) -> bool {
    let has_word_of = |list: &[&str]| name.split('_').any(|word| list.contains(&word));
    let last_word = name.rsplit('_').next().unwrap_or_default();

    MOMENTS.contains(&last_word) && has_word_of(RECURRING) && !has_word_of(SECRET_EVENTS)
}
