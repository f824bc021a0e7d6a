//! Asking an earlier commit's code about all the rows of a stack, on all threads.

use rustc_hash::{FxHashMap, FxHashSet};

use super::base_code::{BaseCode, NoBase};
use super::bodies::BaseAnswer;
use super::code::{BothCommits, EvaluationInputs};
use super::snapshot::Snapshot;
use crate::parallel::map_batches;
use crate::secrets::SafeText;
use crate::stack::Stack;
use crate::trace::PlanValues;
use crate::triage::classify::RawRow;
use crate::triage::{Analysis, Reason, Row};

/// What the code of one commit says of the rows, by address and attribute.
#[derive(Default)]
pub struct Answers(FxHashMap<SafeText, FxHashMap<SafeText, Vec<BaseAnswer>>>);

impl Answers {
    /// Asks the commit whose files are in `snapshot`.
    pub fn ask(stack: &Stack, analysis: &Analysis, snapshot: &Snapshot) -> Result<Answers, NoBase> {
        let head = analysis.config.usable().ok_or(NoBase::NotAtHand)?;
        let base = BaseCode::load(stack, analysis, head, snapshot)?;

        let plan = analysis.plans.main();
        let vacated = FxHashSet::from_iter(plan.changes.iter().filter_map(|one| one.moved_from()));
        let inputs = EvaluationInputs {
            base: &base,
            head,
            base_variables: &base.variables(analysis, head, &snapshot.tfvars),
            head_variables: &analysis.variables,
            plan_values: &PlanValues::new(plan),
            vacated: &vacated,
            snapshot,
        };

        let batches = map_batches(&analysis.by_resource, |batch| {
            let commits = BothCommits::new(&inputs);
            let mut answers = Answers::default();

            for one in batch {
                let rows = Vec::from_iter(one.raw_rows.iter().filter(|raw| is_asked_about(raw)));
                let Some(resource) = one.resource else {
                    continue;
                };
                if rows.is_empty() {
                    continue;
                }

                let address = analysis.redactor.address(one.address);
                let of_resource = answers.0.entry(address).or_default();
                for (raw, answer) in rows.iter().zip(commits.compare(resource, &rows)) {
                    let attribute = analysis.redactor.attribute(&raw.path);
                    of_resource.entry(attribute).or_default().push(answer);
                }
            }
            answers.0
        });
        Ok(Answers(batches.into_iter().flatten().collect()))
    }

    /// A row has several answers where two hidden keys give one attribute.
    pub fn of(&self, row: &Row) -> &[BaseAnswer] {
        let of_resource = self.0.get(&row.address);
        let answers = of_resource.and_then(|answers| answers.get(&*row.attribute));
        answers.map_or(&[], Vec::as_slice)
    }
}

fn is_asked_about(raw: &RawRow) -> bool {
    let is_from_the_code =
        !raw.path.0.is_empty() || matches!(raw.reason, Reason::NotInState | Reason::NotInCode);
    !raw.drifted && raw.impact.writes_to_the_object() && is_from_the_code
}
