//! Why `fix` leaves a row as it is.

use thiserror::Error;

use crate::config::{Config, is_setting};
use crate::hcl::syntax::{Ownership, Span};
use crate::triage::{Decision, Diagnosis, Impact, Reason, Void};

/// Why a row gets no edit. Each reads as the end of a sentence that starts with "Because".
#[derive(Clone, Debug, PartialEq, Eq, Error)]
pub enum Withheld {
    // The row is not one for `fix` to settle.
    #[error("no edit to an argument clears it: {}", .0.next_move())]
    NotAnArgument(Reason),
    #[error("it was decided {0}; decide it `code` if the live value is to stay")]
    Decided(Decision),
    #[error("its decision does not count ({0}); decide it again")]
    Lapsed(Void),
    #[error("it was changed by hand; decide it `code` to put it in the code")]
    ChangedByHand,
    #[error("someone typed this value; --all overwrites it")]
    Typed,
    #[error("the platform keeps this key itself; decide it `ignore`")]
    PlatformTag,
    #[error("the platform scales this value by itself; decide it `ignore`")]
    Autoscaled,
    #[error("its live value would not last in the code, or would mean something else there")]
    Misleading,

    // Apply leaves the live value alone.
    #[error(
        "apply leaves the live value as it is, and only the state lags; run terraform apply -refresh-only"
    )]
    StateLags,
    #[error(
        "only the provider sets it, so the code cannot declare it; run terraform apply -refresh-only"
    )]
    ReadOnlyDrift,
    #[error(
        "no schema says whether the code may set it; --run --write tries the edit, and terraform \
         apply -refresh-only does without one"
    )]
    MayBeReadOnly,
    #[error(
        "it is part of a value that the code leaves to the provider, and declaring one part would \
         make apply remove the rest; declare all of it, or run terraform apply -refresh-only"
    )]
    PartOfUndeclared,
    #[error(
        "it was decided revert, but apply leaves the live value as it is; put the old value in the \
         code, or change the object back"
    )]
    NotReverted,
    #[error("ignore_changes hides it; take the entry out, or decide it `ignore`")]
    SweptAside,
    #[error("ignore_changes hides it, as was decided")]
    IgnoredAsDecided,

    // Its diagnosis shows that the live value does not belong in the code.
    #[error(
        "the list behind a count shifted, and editing it would undo your change or drop the wrong \
         element; use for_each, with moved blocks from the old indexes"
    )]
    Shifted,
    #[error("apply would destroy an object that it imports at another address; do not apply")]
    ImportedAndDestroyed,
    #[error("another resource of the stack manages it too; keep the setting in one of the two")]
    TwoOwners,
    #[error(
        "it comes from a function that gives another value on every run; decide it `ignore`, or take the function out"
    )]
    ChangesEveryRun,
    #[error("it comes from a lookup of the latest; apply, pin the lookup, or decide it `ignore`")]
    LatestLookup,
    #[error(
        "it depends on who runs Terraform, or where; give a value that is the same for everyone"
    )]
    WhoRunsIt,
    #[error(
        "an import cannot read it, so check that the code has the live value; then decide it `ignore`, or apply once if that replaces nothing"
    )]
    NotImported,
    #[error(
        "the code has the right value in the wrong argument, and half of that edit would do harm"
    )]
    WrongArgument,

    // A `moved` block may be wrong.
    #[error(
        "it only looks renamed, and may be meant as a new object; decide it `code` if it is one object"
    )]
    UnsureMove,
    #[error("its address has a key that may be a secret")]
    SecretKey,
    #[error(
        "a moved or removed block names one of its addresses already; if that is new, plan again"
    )]
    MovedAlready,
    #[error(
        "its provider has several configurations, and the plan does not say which one made the old \
         object; --run --write checks the moved block, and --all writes it unchecked"
    )]
    OtherProvider,
    #[error(
        "the folder has other environments, where the same keys may be other objects; --all writes \
         the moved block"
    )]
    KeysOfOneEnvironment,

    // The live value cannot go into the code.
    #[error("{0}")]
    Harmful(&'static str),
    #[error("it holds a secret: take it from the live object, and pass it in a sensitive variable")]
    Secret,
    #[error("the provider's default tags add it: change those, or apply")]
    DefaultTags,
    #[error(
        "no edit can clear it: only the provider knows this setting, so it goes with the \
         resource's other rows or with one harmless apply"
    )]
    OneApply,
    #[error("only the provider sets it, so the code can neither declare nor ignore it")]
    ReadOnly,
    #[error(
        "the provider reports no value, which does not prove that the object has none; check the \
         object, then apply once or decide it `ignore`"
    )]
    Unreported,
    #[error(
        "the code keeps a like argument that live lacks, and the two may exclude each other; settle \
         both rows together"
    )]
    Rival,
    #[error("it needs a write-only value, which no plan holds")]
    WriteOnly,

    // No place in the code can be made to give it.
    #[error("its module is not installed; run terraform init")]
    ModuleNotInstalled,
    #[error("it is not in the code")]
    NotInCode,
    #[error(
        "the code gives neither the live value nor the planned one; if it has changed, plan again"
    )]
    StalePlan,
    #[error("the code already gives the live value, or none; if it has changed, plan again")]
    AlreadyLive,
    #[error("an edit for an earlier stack gives the live value")]
    EditedForEarlierStack,
    #[error(
        "the value is worked out by an expression, and no edit was found that makes it the live one"
    )]
    Computed,
    #[error("edits were found for only a part of the value")]
    OnlyInPart,
    #[error("another row of the same list is withheld, and a list is edited whole or not at all")]
    RestOfList,
    #[error(
        "its count or for_each leaves it out, and no flag or key was found that brings it back as it is"
    )]
    NoSwitch,
    #[error(
        "the list's order is not written in one place, a comment in it cannot move with one element, \
         or its elements are being edited and it needs another plan"
    )]
    Order,
    #[error("there are too many edits to try at once; run fix again")]
    OutOfTrials,
    #[error("the value comes from {0}")]
    ComesFrom(String),
    #[error(
        "the value is set by -var, by TF_VAR_, or by a variable file that a saved plan does not \
         name and --run would"
    )]
    SetOutside,
    #[error(
        "jsonencode cannot give the live spelling, and a plain string would lose the references"
    )]
    Respelled,

    // An edit would do more than it should.
    #[error("its edit would also change {0}")]
    WouldChange(String),
    #[error("its edit would also change {what} in {environment}")]
    WouldChangeElsewhere { what: String, environment: String },
    #[error("its edit would also change another value of the same resource")]
    ChangesItsNeighbour,
    #[error("the place is shared, and not everything that uses it needs this value")]
    SharedPlace,
    #[error(
        "it would put one instance's value in a module that for_each repeats; give the module an input for it"
    )]
    GenericModule,
    #[error("its file is shared with another folder through a symbolic link")]
    Linked,
    #[error("some of the code nests too deeply to tell what else its edit would change")]
    TooDeep,

    // The place is not the stack's to edit.
    #[error("the value is inside an expression in a JSON string")]
    InsideJsonString,
    #[error("the code is generated: set the argument on the construct {0}")]
    Construct(String),
    #[error("the code is generated: edit what generates it")]
    Generated,
    #[error("it is set in a downloaded module, and no input was found that gives the live value")]
    Downloaded,
    #[error("it is in a module outside --dir, which other stacks may use")]
    OutsideDir,
    #[error("it is in a file outside --dir, and there is no telling who else reads that")]
    UnknownReaders,

    // The `ignore_changes` entry cannot be added.
    #[error(
        "ignoring {entry} would also hide {other}, which is not decided ignore; settle that row first"
    )]
    WouldHide { entry: String, other: String },
    #[error(
        "an entry covers every instance of the resource, and this plan may lack some; plan the whole stack"
    )]
    InstancesNotPlanned,
    #[error("an entry would also cover the stack of {0}, which cannot be read; mend that file")]
    UnreadableRecord(String),
    #[error("ignore_changes has its entry already; plan again")]
    AlreadyIgnored,
    #[error(
        "its resource is in a downloaded module, and a module call cannot give it ignore_changes; \
         add the entry to the module's source, or pass the live value in"
    )]
    IgnoreInDownloaded,
    #[error("it already ignores everything")]
    IgnoresAll,

    // The edit was tried.
    #[error("the edit cannot be made now: {0}")]
    DoesNotFit(String),
    #[error("its edit broke the plan and was undone: {0}")]
    BrokeThePlan(String),
    #[error("its edit did not clear the row, and was undone")]
    DidNotClear,
    #[error("its edit made apply {impact} {address}, and was undone")]
    MadeWorse { impact: Impact, address: String },
    #[error("its edit gave the plan a new row, {0}, and was undone")]
    NewRow(String),
    #[error("{0} rounds were not enough; run fix again")]
    OutOfRounds(usize),
}

impl Withheld {
    /// Whether a person could still do what `fix` did not, and put the live value in the code.
    pub(super) fn leaves_an_edit_to_make(&self) -> bool {
        !matches!(
            self,
            Withheld::NotAnArgument(_)
                | Withheld::Decided(_)
                | Withheld::Lapsed(_)
                | Withheld::Autoscaled
                | Withheld::Misleading
                | Withheld::StateLags
                | Withheld::PartOfUndeclared
                | Withheld::NotReverted
                | Withheld::SweptAside
                | Withheld::IgnoredAsDecided
                | Withheld::Shifted
                | Withheld::OneApply
                | Withheld::Rival
                | Withheld::AlreadyLive
        )
    }

    /// Why a row with this diagnosis must not be given its live value, if it must not.
    pub(super) fn for_diagnosis(diagnosis: Diagnosis) -> Option<Withheld> {
        match diagnosis {
            Diagnosis::Shifted => Some(Withheld::Shifted),
            Diagnosis::ImportedAndDestroyed => Some(Withheld::ImportedAndDestroyed),
            Diagnosis::TwoOwners | Diagnosis::Mirror => Some(Withheld::TwoOwners),
            Diagnosis::ChangesEveryRun => Some(Withheld::ChangesEveryRun),
            Diagnosis::LatestLookup => Some(Withheld::LatestLookup),
            Diagnosis::WhoRunsIt => Some(Withheld::WhoRunsIt),
            Diagnosis::WrongArgument => Some(Withheld::WrongArgument),
            Diagnosis::NotImported => Some(Withheld::NotImported),
            _ => None,
        }
    }
}

/// Why the code at `span` may not be edited, if it may not.
pub fn ownership_obstacle(config: &Config, span: Span) -> Option<Withheld> {
    let file = config.file(span)?;
    match file.ownership {
        Ownership::Shared if is_setting(file) => {
            (!config.may_edit(file)).then_some(Withheld::UnknownReaders)
        }
        Ownership::Own if span.is_exact() => None,
        Ownership::Own => Some(Withheld::InsideJsonString),
        Ownership::Generated => Some(Withheld::Generated),
        Ownership::Downloaded => Some(Withheld::Downloaded),
        Ownership::Shared => Some(Withheld::OutsideDir),
    }
}
