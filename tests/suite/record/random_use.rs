//! Whatever people do with a record, in whatever order, what they wrote stays in it.

use std::collections::BTreeMap;

use proptest::prelude::*;
use serde_json::json;

use super::resaving::{RESAVINGS, Resaving, resaved};
use crate::support::*;

#[derive(Clone, Debug)]
enum Step {
    /// A new plan, with the live size of each of three resources. A size of 1 gives no row.
    Plan {
        sizes: [u32; 3],
        is_complete: bool,
    },
    Decide {
        row: usize,
        decision: &'static str,
    },
    Resave(Resaving),
}

fn step() -> impl Strategy<Value = Step> {
    let plans = (prop::array::uniform3(1..4u32), any::<bool>());
    let words = prop::sample::select(vec!["code", "revert", "ignore", "accept"]);

    prop_oneof![
        plans.prop_map(|(sizes, is_complete)| Step::Plan { sizes, is_complete }),
        (0..3usize, words).prop_map(|(row, decision)| Step::Decide { row, decision }),
        prop::sample::select(&RESAVINGS[..]).prop_map(Step::Resave),
    ]
}

/// Saves the record in another way, and has `record` write it again.
fn resave(stack: &Stack, way: Resaving) {
    stack.write("triage.tsv", resaved(&stack.read("triage.tsv"), way));

    // Only news makes `record` write the file, so a passing row comes and goes.
    let mut more = plan(&[sized("a.passing", 2)]);
    more["complete"] = json!(false);
    stack.write("more.json", more.to_string());
    stack.run("record more.json").exits(0);

    let plain = stack.read("triage.tsv").replace(['\u{feff}', '\r'], "");
    stack.write("triage.tsv", plain);
    stack.amend(json!({"complete": true}));
}

fn keeps_what_people_wrote(steps: Vec<Step>) {
    let stack = Stack::with(&[sized("a.r0", 2), sized("a.r1", 2)]);
    stack.run("record plan.json").exits(0);
    let mut written = BTreeMap::new();

    for (number, step) in steps.into_iter().enumerate() {
        match step {
            Step::Plan { sizes, is_complete } => {
                let changes = [0, 1, 2].map(|row| sized(&format!("a.r{row}"), sizes[row]));
                stack.plan(&changes).amend(json!({"complete": is_complete}));
            }
            Step::Decide { row, decision } => {
                let owner = format!("o{number}");
                let note = format!("n \"{number}\"; é");
                let line =
                    format!("decide a.r{row} --as {decision} --note '{note}' --owner {owner}");

                // It is refused where the resource has no row just now.
                if stack.run(&line).code == 0 {
                    written.insert(row, format!("a.r{row} {decision} {owner} {note}"));
                }
            }
            Step::Resave(way) => resave(&stack, way),
        }

        stack.run("record plan.json").exits(0);
        let recorded = stack.recorded("address decision owner note");
        for cells in written.values() {
            assert!(recorded.contains(cells), "{recorded:?} lacks {cells}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn no_human_cell_is_lost_without_prune(steps in prop::collection::vec(step(), 1..14)) {
        keeps_what_people_wrote(steps);
    }
}
