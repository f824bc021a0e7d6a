//! The older provider SDK stores null for an unset number or flag at apply, and reads `0` or `false` later.
//!
//! That is one empty for another only if the argument is optional and not computed. Apply would then
//! undo any value that the code lacks, so its leaving the zero alone shows that zero means unset.

use crate::model::{Address, Value};
use crate::provider::schema::Schema;
use crate::triage::Reason;
use crate::triage::classify::RawRow;
use crate::triage::resource_rows::ResourceRows;

pub fn is_candidate(_: &str, row: &RawRow) -> bool {
    is_first_reading(row)
}

pub fn excuse(found: &mut ResourceRows) {
    for row in &mut found.raw_rows {
        if !is_first_reading(row) {
            continue;
        }

        let about = Schema::of(Address::type_of(found.address)).at(&row.path.0);
        if about.is_optional() && !about.is_computed() {
            row.excuse();
            row.why = "the provider reads an unset argument as zero; nobody edited it".into();
        }
    }
}

fn is_first_reading(row: &RawRow) -> bool {
    row.reason == Reason::StateStale
        && *row.values.state.plain() == Value::Null
        && row.values.live.is_zero()
}
