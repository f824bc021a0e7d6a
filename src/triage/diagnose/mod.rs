//! Naming the real cause of a row, where more is known than its reason says.
//!
//! Classification looks at one resource at a time. A diagnosis may look across the whole plan, to
//! say "you renamed it" or "those two resources fight". Each has a file here, and an example in
//! docs/diagnoses.md. They run on raw rows, after classification and before redaction.
//!
//! A wrong diagnosis is worse than none, so each asks for evidence and is silent without it.

mod assigned_fields;
mod attachments;
mod autoscaled;
mod claims;
mod configuration;
mod counter;
mod depends_on;
mod deployed;
mod empty_block;
mod every_run;
mod finding;
mod first_reading;
mod floating_version;
mod history;
mod imported_and_destroyed;
mod known_cause;
mod latest_lookup;
mod not_imported;
mod objects;
mod places;
mod platform_tag;
mod platform_upgrade;
mod provider_upgrade;
mod renamed;
mod shifted;
mod twins;
mod two_names;
mod two_owners;
mod unlisted_owners;
mod unlisted_twins;
mod unowned;
mod unseen_edit;
mod who_runs_it;
mod wrong_argument;

pub use finding::{Diagnosed, Finding};
pub use objects::ManagedObjects;
pub use places::PlaceComparer;

use super::analysis::Analysis;
use super::classify::RawRow;
use super::resource_rows::ResourceRows;
use crate::config::{Config, PlanConfig};
use crate::model::{Address, Value, words};
use crate::parallel;
use crate::plan::{Extent, Plans};
use crate::trace::{Evaluator, PlanValues};

words! {
    /// The real cause of a row. It is no part of a row's key or fingerprint.
    pub enum Diagnosis {
        /// One object is destroyed at its old address and created at a new one.
        Renamed,
        /// An element came or went in the middle of a list, and `count` moved the rest along.
        Shifted,
        /// One object is imported at one address and destroyed at another.
        ImportedAndDestroyed,
        /// Two resources manage the same setting.
        TwoOwners,
        /// The attribute only reports what another resource of the stack manages.
        Mirror,
        /// The value comes from a function such as `timestamp()`.
        ChangesEveryRun,
        /// A data source that asks for the latest of something has a new answer.
        LatestLookup,
        /// An import cannot read the value, so the state lacks it.
        NotImported,
        /// A newer provider reports an attribute that the older one did not.
        ProviderUpgrade,
        /// The platform upgraded a version by itself.
        PlatformUpgrade,
        /// The platform added a tag or a label of its own.
        PlatformTag,
        /// A read-only counter or clock moved.
        Counter,
        /// The code and the API name one thing in two ways.
        TwoNames,
        /// An object that is to be created is there already.
        ExistsAlready,
        /// A marker shows that the object was written, and no attribute shows what changed.
        UnseenEdit,
        /// The code gives a value in one argument, and live has it in another.
        WrongArgument,
        /// The platform scales the value by itself, as the stack lets it.
        Autoscaled,
        /// Something other than Terraform deployed another version of an image or a task.
        Deployed,
        /// The code leaves a version open, and the API reports a fixed one.
        FloatingVersion,
        /// The value depends on who runs Terraform, or on which machine.
        WhoRunsIt,
        /// A `depends_on` puts off reading a data source.
        DependsOn,
        /// The attribute is known to differ for a reason of the platform's.
        KnownCause,
    }
}

/// What a diagnosis may look at, beside the rows.
pub struct DiagnosisContext<'s, 'a> {
    pub plans: &'a Plans<'a>,
    pub objects: ManagedObjects<'a>,
    pub places: PlaceComparer<'a>,
    /// The source files, if they were found.
    pub config: Option<&'s Config>,
    pub plan_config: &'s PlanConfig,
    pub variables: &'s Value<'s>,
    pub plan_values: &'s PlanValues<'s>,
}

impl<'s> DiagnosisContext<'s, '_> {
    /// An evaluator of the source files. It remembers what it works out, so make one for all rows.
    pub fn written(&self) -> Option<Evaluator<'s>> {
        Some(Evaluator::new(self.config?, self.variables).with_plan(self.plan_values))
    }

    /// An evaluator of the source files or, without them, of the plan's `configuration`, which says less.
    pub fn best_code(&self) -> Evaluator<'s> {
        self.written()
            .unwrap_or_else(|| Evaluator::new(&self.plan_config.0, self.variables))
    }
}

/// How one diagnosis is run.
struct Diagnoser {
    /// Whether a row of a resource of this type may have a part in the diagnosis. It is asked of
    /// every row before any diagnosis runs, so it must be cheap, and must allow for what the
    /// earlier diagnoses change.
    is_candidate: IsCandidate,
    diagnose: Diagnose,
}

type IsCandidate = fn(&str, &RawRow) -> bool;
type AcrossResources = for<'s, 'a> fn(&DiagnosisContext<'s, 'a>, &mut [&mut ResourceRows<'a>]);

/// Gives findings to rows, with [`RawRow::diagnose`].
enum Diagnose {
    /// It gets all the resources that have a candidate row, in address order.
    Across(AcrossResources),
    /// It gets one of them at a time, on any thread.
    Alone(fn(&mut ResourceRows)),
}

const fn across(is_candidate: IsCandidate, diagnose: AcrossResources) -> Diagnoser {
    Diagnoser {
        is_candidate,
        diagnose: Diagnose::Across(diagnose),
    }
}

const fn alone(is_candidate: IsCandidate, diagnose: fn(&mut ResourceRows)) -> Diagnoser {
    Diagnoser {
        is_candidate,
        diagnose: Diagnose::Alone(diagnose),
    }
}

/// A row keeps the first finding that it is given, so the surest and gravest come first.
#[rustfmt::skip]
const DIAGNOSES: &[Diagnoser] = &[
    across(imported_and_destroyed::is_candidate, imported_and_destroyed::diagnose),
    across(shifted::is_candidate, shifted::diagnose),
    across(renamed::is_candidate, renamed::diagnose),
    across(two_owners::is_candidate, two_owners::diagnose),
    across(twins::is_candidate, twins::diagnose),
    across(attachments::is_candidate, attachments::diagnose),
    alone(wrong_argument::is_candidate, wrong_argument::diagnose),
    across(unlisted_owners::is_candidate, unlisted_owners::diagnose),
    across(unlisted_twins::is_candidate, unlisted_twins::diagnose),
    alone(not_imported::is_candidate, not_imported::diagnose),
    across(every_run::is_candidate, every_run::diagnose),
    across(latest_lookup::is_candidate, latest_lookup::diagnose),
    across(who_runs_it::is_candidate, who_runs_it::diagnose),
    across(depends_on::is_candidate, depends_on::diagnose),
    across(two_names::is_candidate, two_names::diagnose),
    across(provider_upgrade::is_candidate, provider_upgrade::diagnose),
    across(platform_upgrade::is_candidate, platform_upgrade::diagnose),
    alone(platform_tag::is_candidate, platform_tag::diagnose),
    across(autoscaled::is_candidate, autoscaled::diagnose),
    alone(known_cause::is_candidate, known_cause::diagnose),
    alone(assigned_fields::is_candidate, assigned_fields::diagnose),
    alone(empty_block::is_candidate, empty_block::diagnose),
    alone(deployed::is_candidate, deployed::diagnose),
    alone(floating_version::is_candidate, floating_version::diagnose),
    alone(first_reading::is_candidate, first_reading::excuse),
    // It asks what the others have left unexplained.
    alone(unseen_edit::is_candidate, unseen_edit::diagnose),
    alone(counter::is_candidate, counter::diagnose),
];

/// Some of [`DIAGNOSES`], with one bit for each position there.
pub type DiagnosisSet = u32;
const _: () = assert!(DIAGNOSES.len() <= DiagnosisSet::BITS as usize);

/// Runs every diagnosis, on the resources for which it is [`possible`].
pub fn all<'a>(context: &DiagnosisContext<'_, 'a>, by_resource: &mut [ResourceRows<'a>]) {
    let possible = Vec::from_iter(by_resource.iter().map(|found| found.possible_diagnoses));
    let possible_anywhere = possible.iter().fold(0, |all, set| all | set);

    for (position, diagnoser) in DIAGNOSES.iter().enumerate() {
        let bit = 1 << position;
        if possible_anywhere & bit == 0 {
            continue;
        }

        let mut candidates = Vec::new();
        for (found, set) in by_resource.iter_mut().zip(&possible) {
            if set & bit != 0 {
                candidates.push(found);
            }
        }

        match diagnoser.diagnose {
            Diagnose::Across(diagnose) => diagnose(context, &mut candidates),
            Diagnose::Alone(diagnose) => {
                parallel::change_all(&mut candidates, |found| diagnose(found));
            }
        }
    }
}

/// The diagnoses for which a resource has a candidate row. Most rows get none.
pub fn possible(found: &ResourceRows) -> DiagnosisSet {
    let resource_type = Address::type_of(found.address);
    let mut possible = 0;

    for (position, diagnoser) in DIAGNOSES.iter().enumerate() {
        let mut rows = found.raw_rows.iter();
        if rows.any(|row| (diagnoser.is_candidate)(resource_type, row)) {
            possible |= 1 << position;
        }
    }
    possible
}

/// The notes of the diagnoses: what matters and has no row, or must not depend on one being shown.
pub fn notes(analysis: &Analysis) -> Vec<String> {
    let redactor = &analysis.redactor;
    let mut notes = imported_and_destroyed::notes(&analysis.by_resource, redactor);

    if analysis.coverage.extent == Extent::Whole {
        notes.extend(unowned::notes(
            analysis.plans.main(),
            analysis.config.usable(),
            redactor,
        ));
    }
    notes
}
