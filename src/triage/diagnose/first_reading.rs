//! The older provider SDK stores null for an unset number or flag at apply, and reads `0` or `false` later.
//!
//! That is one empty for another only if the argument is optional and not computed. Apply would then
//! undo any value that the code lacks, so its leaving the zero alone shows that zero means unset.

use super::Context;
use crate::model::{Address, Value};
use crate::provider::schema::Schema;
use crate::triage::Reason;
use crate::triage::analysis::ResourceRows;

pub fn excuse<'a>(_: &Context<'_, 'a>, by_resource: &mut [ResourceRows<'a>]) {
    for found in by_resource {
        for row in &mut found.raw_rows {
            let is_first_reading = row.reason == Reason::StateStale
                && *row.values.state.plain() == Value::Null
                && row.values.live.is_zero();
            if !is_first_reading {
                continue;
            }

            let about = Schema::of(Address::type_of(found.address)).at(&row.path.0);
            if about.is_optional() && !about.is_computed() {
                row.excuse();
                row.why = "the provider reads an unset argument as zero; nobody edited it".into();
            }
        }
    }
}
