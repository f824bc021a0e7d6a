//! Every row on one line. The same input gives the same bytes.

use super::Style;
use crate::model::text;
use crate::report::{Failure, Report};

const COLUMNS: &str = "impact\tclass\treason\taddress\tattribute\tstate\tlive\tplanned";

pub fn header(style: Style) -> String {
    format!(
        "{}{COLUMNS}{}\n",
        if style.several_stacks { "stack\t" } else { "" },
        if style.is_check { "\tfails" } else { "" }
    )
}

pub fn rows(report: &Report, style: Style) -> Vec<String> {
    let stack = if style.several_stacks {
        format!("{}\t", text::inert_cell(&report.stack.name))
    } else {
        String::new()
    };
    crate::parallel::map_batches(&report.judged_rows().collect::<Vec<_>>(), |rows| {
        let mut out = String::with_capacity(rows.len() * 200);
        for (row, fails) in rows {
            let cells = row.cells();
            out.extend([
                &*stack,
                row.impact.into(),
                "\t",
                row.class().into(),
                "\t",
                row.reason.into(),
                "\t",
                &row.address,
                "\t",
            ]);
            out.extend([
                &*text::inert_cell(&row.attribute),
                "\t",
                &cells.state,
                "\t",
                &cells.live,
                "\t",
                &cells.planned,
            ]);
            out.extend(
                fails
                    .iter()
                    .enumerate()
                    .flat_map(|(index, kind)| [if index == 0 { "\t" } else { "," }, kind.into()]),
            );
            out.push('\n');
        }
        out
    })
}

/// A stack with no result has a line too, so that no reader takes its lack of rows for a clean plan.
pub fn failure(failure: &Failure, style: Style) -> String {
    let fails = if style.is_check { "\tno-verdict" } else { "" };
    format!(
        "{}\t\t\tno-result\t\t\t\t\t{fails}\n",
        text::inert_cell(&failure.stack)
    )
}
