//! Naming the real cause of a row, where more is known than its reason says.
//!
//! Classification looks at one resource at a time. A diagnosis may look across the whole plan, to
//! say "you renamed it" or "those two resources fight". Each has a file here, and an example in
//! docs/diagnoses.md. They run on raw rows, after classification and before redaction.
//!
//! A wrong diagnosis is worse than none, so each asks for evidence and is silent without it.

mod attachments;
mod autoscaled;
mod claims;
mod counter;
mod every_run;
mod finding;
mod first_reading;
mod history;
mod imported_and_destroyed;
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
mod unowned;
mod unseen_edit;
mod wrong_argument;

pub use finding::{Diagnosed, Finding};

use super::analysis::{Analysis, ResourceRows};
use crate::config::{Config, PlanConfig};
use crate::model::{Value, words};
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
    }
}

/// What a diagnosis may look at, beside the rows.
pub struct Context<'s, 'a> {
    pub plans: &'a Plans<'a>,
    /// The source files, if they were found.
    pub config: Option<&'s Config>,
    pub plan_config: &'s PlanConfig,
    pub variables: &'s Value<'s>,
    pub plan_values: &'s PlanValues<'s>,
}

impl<'s> Context<'s, '_> {
    /// An evaluator of the source files. It remembers what it works out, so make one for all rows.
    pub fn written(&self) -> Option<Evaluator<'s>> {
        Some(Evaluator::new(self.config?, self.variables).with_plan(self.plan_values))
    }

    /// The same or, without the source, one of the plan's own `configuration`, which says less.
    pub fn best_code(&self) -> Evaluator<'s> {
        self.written()
            .unwrap_or_else(|| Evaluator::new(&self.plan_config.0, self.variables))
    }
}

/// One diagnosis. It gets the rows of the whole plan in address order, and gives its findings to
/// them with [`RawRow::diagnose`](super::classify::RawRow::diagnose).
type Diagnose = for<'s, 'a> fn(&Context<'s, 'a>, &mut [ResourceRows<'a>]);

/// A row keeps the first finding that it is given, so the surest and gravest come first.
const DIAGNOSES: &[Diagnose] = &[
    imported_and_destroyed::diagnose,
    shifted::diagnose,
    renamed::diagnose,
    two_owners::diagnose,
    twins::diagnose,
    attachments::diagnose,
    wrong_argument::diagnose,
    not_imported::diagnose,
    every_run::diagnose,
    latest_lookup::diagnose,
    two_names::diagnose,
    provider_upgrade::diagnose,
    platform_upgrade::diagnose,
    platform_tag::diagnose,
    autoscaled::diagnose,
    first_reading::excuse,
    // It asks what the others have left unexplained.
    unseen_edit::diagnose,
    counter::diagnose,
];

/// Runs every diagnosis.
pub fn all<'a>(context: &Context<'_, 'a>, by_resource: &mut [ResourceRows<'a>]) {
    for diagnose in DIAGNOSES {
        diagnose(context, by_resource);
    }
}

/// What there is to say beside the rows.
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
