//! The commands and their arguments. The doc comments here are the text of `--help`.

mod filter;
mod places;
mod plans;

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use jiff::civil::Date;
use strum::VariantNames;

pub use places::Places;
pub use plans::{EngineChoice, MorePlans, PlanArgs};

use crate::gate::FailOn;
use crate::ignores::AuditedEntry;
use crate::model::Pattern;
use crate::model::date::parse_date;
use crate::pull_request::{BaseName, PullRequest};
use crate::record::Entry;
use crate::render::Format;
use crate::triage::{Decision, Row};
use crate::unmanaged::Object;
use filter::FilterArg;

/// Says why each attribute in a Terraform or OpenTofu plan differs.
#[derive(Debug, Parser)]
#[command(
    name = "tftriage",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  terraform show -json tfplan | tftriage     explain a plan
  tftriage --run --filter class:out-of-band  plan, and show only hand edits
  tftriage plans --dir live                  explain every plan under plans/
  tftriage check --run                       fail CI unless every plan is empty

Exit codes: 0 done or clean, 2 a check failed, 1 it could not do its job."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub triage: TriageArgs,
    #[command(flatten)]
    pub places: Places,
}

#[derive(Debug, Args)]
pub struct TriageArgs {
    /// How to print
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    #[command(flatten)]
    pub filter: FilterArg<Row>,
    /// A list of live objects, to show which of the plan's new objects exist already; it can be
    /// given several times
    #[arg(long, value_name = "LISTING")]
    pub listing: Vec<PathBuf>,
    #[command(flatten)]
    pub plan: PlanArgs,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Write the plan's differences into triage.tsv, which keeps the team's decisions
    #[command(after_help = "Example:\n  terraform show -json tfplan | tftriage record")]
    Record(RecordArgs),
    /// Put a decision on rows of triage.tsv; with no arguments, ask about each
    #[command(after_help = "Examples:
  tftriage decide
  tftriage decide aws_ecs_service.api desired_count --as ignore --owner autoscaler
  tftriage decide --filter class:default --as code")]
    Decide(DecideArgs),
    /// Fail, with exit code 2, on any difference that nobody accepted
    #[command(after_help = "Examples:
  tftriage check plan.json
  tftriage check --run --pull-request --base main
  tftriage check --run --twice --fail-on pending --strict
  tftriage check --fail-on ignores,unowned
  tftriage check --run --shard 1/4 --format json > results/1.json
  tftriage check results --format markdown")]
    Check(CheckArgs),
    /// List ignore_changes entries with their owners, their faults and what they hide
    #[command(
        after_help = "Examples:\n  tftriage ignores --plan plan.json\n  tftriage ignores --recursive --format tsv"
    )]
    Ignores(IgnoresArgs),
    /// Edit the code to match the live objects; without --write, print the diff
    #[command(
        after_help = "Examples:\n  tftriage fix plan.json\n  tftriage fix --run --all --write"
    )]
    Fix(FixArgs),
    /// Find live objects that are in no state
    #[command(
        after_help = "Example:\n  kubectl get rolebindings -A -o json | tftriage unmanaged - --plan plan.json"
    )]
    Unmanaged(UnmanagedArgs),
    /// Write code and import blocks for unmanaged objects, until their plan changes nothing
    #[command(
        after_help = "Example:\n  terraform query -json > live.jsonl && tftriage adopt live.jsonl --write"
    )]
    Adopt(AdoptArgs),
    /// Print a shell's completions
    #[command(after_help = "Example:\n  source <(tftriage completions bash)")]
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
}

#[derive(Debug, Args)]
pub struct RecordArgs {
    /// Remove the rows that are gone from the plan
    #[arg(long, conflicts_with = "pull_request")]
    pub prune: bool,
    /// Add only the rows that check --pull-request fails on, so that they can be decided
    #[arg(long)]
    pub pull_request: bool,
    #[command(flatten)]
    pub base: BaseArgs,
    #[command(flatten)]
    pub plan: PlanArgs,
}

#[derive(Debug, Args)]
pub struct BaseArgs {
    /// The branch or commit that the pull request goes into [default: what the CI system says]
    #[arg(long, value_name = "REF", requires = "pull_request")]
    pub base: Option<String>,
    /// Do not compare with the base commit, even where the CI system names one
    #[arg(long, requires = "pull_request", conflicts_with = "base")]
    pub no_base: bool,
}

impl BaseArgs {
    pub fn pull_request(&self, places: &Places) -> Result<PullRequest> {
        let name = match &self.base {
            Some(name) => Some(BaseName::given(name)),
            None if self.no_base => None,
            None => BaseName::from_ci(),
        };
        PullRequest::open(name, places.dir())
    }
}

#[derive(Debug, Args)]
pub struct DecideArgs {
    /// An address, or a pattern with * and ?
    #[arg(requires = "decision")]
    pub address: Option<String>,
    /// An attribute or a pattern; nothing means all of the address's rows
    pub attribute: Option<String>,
    /// code: change the code. revert: apply. ignore: add ignore_changes. accept: let it pass the
    /// check, which does not protect the value from apply
    #[arg(long = "as", value_parser = word::<Decision>(), ignore_case = true)]
    pub decision: Option<Decision>,
    /// Why; accept needs one
    #[arg(long, requires = "decision", allow_hyphen_values = true)]
    pub note: Option<String>,
    /// Who or what changes it; ignore needs one
    #[arg(long, requires = "decision", allow_hyphen_values = true)]
    pub owner: Option<String>,
    /// The last day on which the decision counts
    #[arg(long, value_name = "YYYY-MM-DD", requires = "decision", value_parser = parse_date)]
    pub until: Option<Date>,
    #[command(flatten)]
    pub filter: FilterArg<Entry>,
    /// Let a pattern replace decisions that still count
    #[arg(long, requires = "decision")]
    pub overwrite: bool,

    /// In a terminal, ask about what fails a pull request, and offer only what can let it pass
    #[arg(long, conflicts_with = "decision")]
    pub pull_request: bool,
}

#[derive(Debug, Args)]
pub struct CheckArgs {
    /// What fails the check [default: pending,drift, and ignores once `record` has run]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = fail_on(), ignore_case = true)]
    pub fail_on: Vec<FailOn>,
    /// Pass what the change asks for; fail on what its apply would also undo, replace or destroy
    #[arg(long)]
    pub pull_request: bool,
    #[command(flatten)]
    pub base: BaseArgs,
    /// Fail on accepted rows too
    #[arg(long)]
    pub strict: bool,
    /// With --run, plan twice, and name the rows that differ between the two
    #[arg(long, requires = "run")]
    pub twice: bool,
    /// How to print
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    #[command(flatten)]
    pub plan: PlanArgs,
}

#[derive(Debug, Args)]
pub struct IgnoresArgs {
    /// Read every configuration file under DIR, each block once
    #[arg(long, conflicts_with_all = ["plan", "run", "no_refresh_plan", "refresh_only_plan"])]
    pub recursive: bool,
    /// Show the drift that each entry hides in this plan
    #[arg(long, conflicts_with = "run")]
    pub plan: Option<PathBuf>,
    /// How to print
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    #[command(flatten)]
    pub filter: FilterArg<AuditedEntry>,
    #[command(flatten)]
    pub more: MorePlans,
}

#[derive(Debug, Args)]
pub struct FixArgs {
    /// Also change values that someone typed into the code
    #[arg(long)]
    pub all: bool,
    /// Edit the files; with --run, plan and edit until nothing fixable is left
    #[arg(long, conflicts_with_all = ["all_plans", "keep_json"])]
    pub write: bool,
    #[command(flatten)]
    pub plan: PlanArgs,
}

#[derive(Debug, Args)]
pub struct Listings {
    /// Lists of live objects, from `terraform query`, kubectl or a cloud's CLI; `-` for standard
    /// input
    #[arg(value_name = "LISTING", required = true)]
    pub inventories: Vec<PathBuf>,
    /// A plan's JSON or a folder of them; give it once for each stack of the account
    #[arg(long, num_args = 1..)]
    pub plan: Vec<PathBuf>,
}

#[derive(Debug, Args)]
pub struct UnmanagedArgs {
    #[command(flatten)]
    pub listings: Listings,
    /// Make a plan by running Terraform or OpenTofu in DIR
    #[arg(long, required_unless_present = "plan")]
    pub run: bool,
    /// Exit 2 while any object is unmanaged
    #[arg(long)]
    pub exit_code: bool,
    /// Print import blocks for the unmanaged objects
    #[arg(long, conflicts_with = "format")]
    pub imports: bool,
    /// How to print
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    #[command(flatten)]
    pub filter: FilterArg<Object>,
    #[command(flatten)]
    pub engine: EngineChoice,
}

#[derive(Debug, Args)]
pub struct AdoptArgs {
    #[command(flatten)]
    pub listings: Listings,
    /// Only the objects whose id, name or type matches
    #[arg(long, value_name = "PATTERN")]
    pub select: Vec<Pattern>,
    /// Write the code; without it, only say what would be adopted
    #[arg(long)]
    pub write: bool,
    /// Plan DIR too when previewing with --plan
    #[arg(long)]
    pub run: bool,
    /// How to print
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    #[command(flatten)]
    pub engine: EngineChoice,
}

/// Parses what `--fail-on` takes. `undo` has no meaning without `--pull-request`, which brings it.
fn fail_on() -> impl TypedValueParser<Value = FailOn> {
    let words = FailOn::VARIANTS.iter();
    let words = words.filter(|word| word.parse() != Ok(FailOn::Undo));

    PossibleValuesParser::new(words).try_map(|word| word.parse::<FailOn>())
}

/// Parses one of an enum's words, and lists them in the help and in completions.
fn word<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|word| word.parse::<T>())
}
