//! Every row on one line. The same input gives the same bytes.

use super::Style;
use crate::gate::FailOn;
use crate::model::text;
use crate::parallel;
use crate::report::{FailedStack, Report};
use crate::triage::Row;

const COLUMNS: &str = "impact\tclass\treason\taddress\tattribute\tstate\tlive\tplanned";

/// About how many bytes a line takes.
const LINE_BYTES: usize = 200;

pub fn header(style: Style) -> String {
    let stack = if style.several_stacks { "stack\t" } else { "" };
    let fails = if style.is_check { "\tfails" } else { "" };
    format!("{stack}{COLUMNS}{fails}\n")
}

pub fn rows(report: &Report, style: Style) -> Vec<String> {
    let stack = text::inert_cell(&report.stack.name);
    let rows: Vec<_> = report.judged_rows().collect();

    parallel::map_batches(&rows, |rows| {
        let mut out = String::with_capacity(rows.len() * LINE_BYTES);
        for (row, fails) in rows {
            if style.several_stacks {
                out.extend([&stack, "\t"]);
            }
            write_row(&mut out, row);
            if style.is_check {
                write_fails(&mut out, fails);
            }
            out.push('\n');
        }
        out
    })
}

fn write_row(out: &mut String, row: &Row) {
    let values = row.cells();

    out.push_str(row.impact.into());
    for cell in [
        row.class().into(),
        row.reason.into(),
        &*row.address,
        &text::inert_cell(&row.attribute),
        &values.state,
        &values.live,
        &values.planned,
    ] {
        out.extend(["\t", cell]);
    }
}

fn write_fails(out: &mut String, fails: &[FailOn]) {
    out.push('\t');
    for (index, kind) in fails.iter().enumerate() {
        if index > 0 {
            out.push(',');
        }
        out.push_str(kind.into());
    }
}

/// A stack with no result has a line too, so that no reader takes its lack of rows for a clean plan.
pub fn failure(failure: &FailedStack, style: Style) -> String {
    let stack = text::inert_cell(&failure.stack);
    let fails = if style.is_check { "\tno-verdict" } else { "" };
    format!("{stack}\t\t\tno-result\t\t\t\t\t{fails}\n")
}
