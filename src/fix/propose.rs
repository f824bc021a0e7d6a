//! Which rows get an edit, and why the others do not.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use rustc_hash::FxHashMap;

use super::candidates::{Alternatives, Candidate, Candidates, EditFinder};
use super::uses::Uses;
use super::withheld::Withheld;
use super::{Fix, Options, Proposal, WithheldRow};
use crate::config::Config;
use crate::hcl::edit::Edit;
use crate::hcl::syntax::{Block, Ownership, Span};
use crate::hcl::write;
use crate::model::value::HIDDEN;
use crate::model::{Address, Path, Step, Value, path};
use crate::plan::Extent;
use crate::provider::{HARMFUL_EDITS, MIRRORS, WAITING_FLAGS};
use crate::trace::{Evaluator, Locator};
use crate::triage::classify::RawRow;
use crate::triage::{Analysis, Class, ConfigStatus, Decision, FOREIGN_PLAN, Reason, Row};

/// A row that should be fixed, and the ways to do it.
struct Wanted<'s> {
    row: Row,
    resource: &'s Block,
    candidates: Vec<Alternatives<'s>>,
    by_hand: Option<String>,
}

/// `rows` are the analysis's own, with what the record says of them.
pub fn propose(analysis: &Analysis, rows: &[Row], options: &Options) -> Result<Proposal> {
    let config = match (&analysis.config, analysis.config.usable()) {
        (_, Some(config)) => config,
        (ConfigStatus::Found(broken), _) => bail!(
            "{}. Mend that first.",
            broken
                .problems
                .iter()
                .map(|problem| &*problem.message)
                .collect::<Vec<_>>()
                .join("\n")
        ),
        (ConfigStatus::Foreign, _) => bail!(FOREIGN_PLAN),
        (ConfigStatus::Missing, _) => {
            bail!("there is no Terraform source to edit. Give --dir the stack's folder.")
        }
    };
    let decisions: FxHashMap<_, _> = rows
        .iter()
        .map(|row| ((&*row.address, &*row.attribute, row.reason), &row.recorded))
        .collect();
    let evaluator = Evaluator::new(config, &analysis.variables).with_pins();
    let mut finder = EditFinder {
        config,
        containers: FxHashMap::default(),
        uses_blocks: true,
    };
    let (mut wanted, mut remaining) = (Vec::new(), Vec::new());
    let mut ignored = Ignored::new();
    for resource_rows in analysis.by_resource.iter().filter(|resource_rows| {
        options
            .only
            .as_ref()
            .is_none_or(|only| only.contains(resource_rows.address))
    }) {
        let address = Address::parse(resource_rows.address);
        let written = std::cell::LazyCell::new(|| {
            Some((
                evaluator.resource(&address, &|_| true)?,
                resource_rows.resource.as_ref()?.whole().planned,
            ))
        });
        let mut locator = Locator::default();
        for (raw, mut row) in resource_rows
            .raw_rows
            .iter()
            .zip(resource_rows.rows(&analysis.redactor))
            .filter(|(_, row)| needs_attention(row))
        {
            row.recorded = decisions
                .get(&(&*row.address, &*row.attribute, row.reason))
                .and_then(|recorded| (*recorded).clone());
            let by_hand = by_hand(&row);
            let outcome = intent(&row, options).and_then(|intent| {
                let resource = config.block(&address).ok_or(Withheld::ModuleNotInstalled)?;
                if intent == Decision::Ignore {
                    ignored
                        .entry(resource.span)
                        .or_insert((resource, Vec::new()))
                        .1
                        .push(row.clone());
                    return Ok(None);
                }
                let (body, planned) = written.as_ref().ok_or(Withheld::NotInCode)?;
                finder.uses_blocks = write::uses_blocks(address.resource_type(), raw.path.root());
                let (path, live) = target(raw, &row, planned)?;
                let candidates =
                    finder.candidates(&mut locator, body, planned, &path.0, raw.kind, &live);
                Ok(Some((resource, editable(candidates, config, resource)?)))
            });
            match outcome {
                Ok(Some((resource, candidates))) => wanted.push(Wanted {
                    row,
                    resource,
                    candidates,
                    by_hand,
                }),
                Ok(None) => {}
                Err(why) => remaining.push(WithheldRow {
                    by_hand: by_hand
                        .filter(|_| why != Withheld::OneApply && row.recorded.is_none()),
                    row,
                    why,
                }),
            }
        }
    }
    let mut uses = if wanted.is_empty() {
        Uses::default()
    } else {
        Uses::of(&evaluator, analysis.plans.main())
    };
    uses.doubt_unless(analysis.coverage.extent == Extent::Whole);
    let mut fixes = agreed(wanted, &uses, &mut remaining);
    fixes.extend(ignore_entries(&mut finder, ignored, rows, &mut remaining));
    Ok(Proposal::new(config, fixes, remaining, finder.containers))
}

/// Each resource block, with those of its rows that were decided `ignore`.
type Ignored<'s> = BTreeMap<Span, (&'s Block, Vec<Row>)>;

/// An entry covers every instance of its block, so it is withheld if it would hide another of `all_rows`.
fn ignore_entries(
    finder: &mut EditFinder,
    ignored: Ignored,
    all_rows: &[Row],
    remaining: &mut Vec<WithheldRow>,
) -> Vec<Fix> {
    if ignored.is_empty() {
        return Vec::new();
    }
    let (config, mut fixes) = (finder.config, Vec::new());
    let mut open = rows_to_keep_in_sight(config, all_rows);
    for (resource, decided) in ignored.into_values() {
        let open = open.remove(&resource.span).unwrap_or_default();
        let mut rows = Vec::new();
        for row in decided {
            let entry = row.ignore_entry();
            let covered = path::segments(&entry);
            match open
                .iter()
                .find(|(_, path)| path::starts_with(&path.0, &covered))
            {
                Some((other, _)) => {
                    let why = Withheld::WouldHide {
                        entry: entry.clone(),
                        other: other.name(),
                    };
                    remaining.push(WithheldRow {
                        row,
                        why: why.clone(),
                        by_hand: None,
                    });
                }
                None => rows.push(row),
            }
        }
        if rows.is_empty() {
            continue;
        }
        let owner = |row: &Row| {
            row.recorded
                .as_ref()
                .map(|recorded| recorded.owner.clone())
                .unwrap_or_default()
        };
        let entries: BTreeMap<String, String> = rows
            .iter()
            .map(|row| (row.ignore_entry(), owner(row)))
            .collect();
        let edits = finder.ignoring(resource, &Vec::from_iter(entries));
        match edits.and_then(|edits| {
            edits
                .iter()
                .find_map(|edit| off_limits(edit, config, resource))
                .map_or(Ok(edits), Err)
        }) {
            Ok(edits) => fixes.extend(rows.into_iter().map(|row| Fix {
                row,
                edits: edits.clone(),
            })),
            Err(why) => remaining.extend(rows.into_iter().map(|row| WithheldRow {
                why: why.clone(),
                by_hand: Some(format!("ignore_changes = [{}]", row.ignore_entry())),
                row,
            })),
        }
    }
    fixes
}

/// By resource block, the rows that nobody decided to ignore.
fn rows_to_keep_in_sight<'r>(
    config: &Config,
    rows: &'r [Row],
) -> FxHashMap<Span, Vec<(&'r Row, Path<'r>)>> {
    let mut by_block: FxHashMap<Span, Vec<_>> = FxHashMap::default();
    let is_open = |row: &&Row| {
        (needs_attention(row) || row.drifted) && row.decision() != Some(Decision::Ignore)
    };
    for row in rows.iter().filter(is_open) {
        if let Some(block) = config.block(&Address::parse(&row.address)) {
            by_block
                .entry(block.span)
                .or_default()
                .push((row, row.attribute.path()));
        }
    }
    by_block
}

/// Effects follow from other rows, and bookkeeping and what apply leaves alone need no edit.
fn needs_attention(row: &Row) -> bool {
    row.impact.changes_the_object() && row.reason != Reason::Upstream
}

/// What to do about a row: `Code` or `Ignore`.
fn intent(row: &Row, options: &Options) -> Result<Decision, Withheld> {
    if let Some(why) = options.undone.get(&row.key()) {
        return Err(why.clone());
    }
    let decided = row.recorded.as_ref().and_then(|recorded| recorded.decision);
    match (decided, row.decision(), row.reason) {
        _ if row.attribute.is_whole_resource() => Err(Withheld::WholeResource(row.reason)),
        (_, Some(decision @ (Decision::Code | Decision::Ignore)), _) => Ok(decision),
        (Some(decision), ..) if decision != Decision::Code => Err(Withheld::Decided(decision)),
        (.., Reason::Edited | Reason::AlsoDrifted) => Err(Withheld::ChangedByHand),
        (.., Reason::Differs) if !options.all => Err(Withheld::Typed),
        _ => Ok(Decision::Code),
    }
}

/// Where the code should give which value.
fn target<'a>(
    raw: &RawRow<'a>,
    row: &Row,
    planned: &Value,
) -> Result<(Path<'a>, Value<'a>), Withheld> {
    let (mut path, live) = (raw.path.clone(), &raw.values.live);
    let is_harmful = |harm: &&crate::provider::HarmfulEdit| {
        row.resource_type().starts_with(harm.type_prefix)
            && row.attribute.ends_with(harm.path_suffix)
            && live.scalar() == Some(harm.live)
    };
    if let Some(harm) = HARMFUL_EDITS.iter().find(is_harmful) {
        return Err(Withheld::Harmful(harm.why));
    }
    if row.hides() || raw.values.live.holds_secret() || *row.attribute != *raw.path.text() {
        return Err(Withheld::Secret);
    }
    if raw.in_mirror {
        let mirror = path.0.iter().enumerate().find_map(|(at, step)| {
            Some((
                at,
                MIRRORS.iter().find(|(name, _)| step.key() == Some(name))?.1,
            ))
        });
        let original = mirror.and_then(|(at, originals)| {
            Some((
                at,
                *originals.iter().find(|name| {
                    *Path::planned_in(&path.0[..at], planned).get(name) != Value::Absent
                })?,
            ))
        });
        match original.filter(|_| !live.is_null_or_absent()) {
            Some((at, original)) => path.0[at] = Step::Key(original.into()),
            None => return Err(Withheld::DefaultTags),
        }
    }
    let is_waiting_flag = WAITING_FLAGS
        .iter()
        .any(|flag| path.last_key().starts_with(flag));
    match (row.reason, live) {
        (_, Value::Null) if is_waiting_flag && raw.values.planned == Value::Bool(true) => {
            Ok((path, Value::Bool(false)))
        }
        (_, Value::Null) if is_waiting_flag => Err(Withheld::OneApply),
        // An empty string under a key that the code's map lacks can be written.
        (Reason::Empty, Value::String(_)) if raw.values.planned == Value::Absent => {
            Ok((path, live.clone()))
        }
        (Reason::Empty, _) | (Reason::Fills, Value::Null | Value::Absent) => {
            Err(Withheld::OneApply)
        }
        _ => Ok((path, live.clone())),
    }
}

fn by_hand(row: &Row) -> Option<String> {
    let path = row.attribute.path();
    match &*row.values.live {
        _ if path.0.is_empty() || row.reason == Reason::DefaultTags => None,
        Value::Absent | Value::Null if row.class() == Class::ProviderDefault => None,
        Value::Absent | Value::Null => Some(format!("take {} out", row.attribute)),
        live => Some(
            write::snippet(row.resource_type(), &path, live)
                .replace(&format!("\"{HIDDEN}\""), "<the live value>"),
        ),
    }
}

fn off_limits(edit: &Edit, config: &Config, resource: &Block) -> Option<Withheld> {
    let Some(file) = config.file(edit.span()).filter(|_| edit.span().is_exact()) else {
        return Some(Withheld::InsideJsonString);
    };
    match (file.ownership, resource.construct()) {
        (Ownership::Own, None) => None,
        (_, Some(construct)) => Some(Withheld::Construct(construct.to_owned())),
        (Ownership::Generated, _) => Some(Withheld::Generated),
        (Ownership::Downloaded, _) => Some(Withheld::Downloaded),
        (Ownership::Shared, _) => Some(Withheld::OutsideDir),
    }
}

/// Keeps the ways that touch only the stack's own files.
fn editable<'s>(candidates: Candidates<'s>, config: &Config, resource: &Block) -> Candidates<'s> {
    let obstacle = |candidate: &Candidate| {
        candidate
            .edits
            .iter()
            .find_map(|edit| off_limits(edit, config, resource))
    };
    let keep = |alternatives: Alternatives<'s>| match alternatives
        .iter()
        .map(obstacle)
        .collect::<Option<Vec<_>>>()
    {
        Some(obstacles) => Err(obstacles.into_iter().next().unwrap_or(Withheld::Computed)),
        None => Ok(alternatives
            .into_iter()
            .filter(|candidate| obstacle(candidate).is_none())
            .collect()),
    };
    candidates?.into_iter().map(keep).collect()
}

/// Gives each wish its first way that every user of the place wants. A row that drops out takes its votes along.
fn agreed(mut wanted: Vec<Wanted>, uses: &Uses, remaining: &mut Vec<WithheldRow>) -> Vec<Fix> {
    loop {
        let mut votes: FxHashMap<&Candidate, usize> = FxHashMap::default();
        wanted
            .iter()
            .flat_map(|one| one.candidates.iter().flatten())
            .for_each(|candidate| *votes.entry(candidate).or_default() += 1);
        let edits_for = |one: &Wanted| -> Option<Vec<Edit>> {
            let (own, mut edits) = (one.resource.span, Vec::new());
            let is_agreed = |candidate: &&Candidate| {
                let is_own = candidate.site.0.file == own.file
                    && own.range().contains(&candidate.site.0.start);
                uses.is_unanimous(candidate.site, votes[*candidate], is_own)
            };
            for alternatives in &one.candidates {
                edits.extend(alternatives.iter().find(is_agreed)?.edits.iter().cloned());
            }
            Some(edits)
        };
        let chosen: Vec<Option<Vec<Edit>>> = wanted.iter().map(edits_for).collect();
        if chosen.iter().all(Option::is_some) {
            return wanted
                .into_iter()
                .zip(chosen.into_iter().flatten())
                .map(|(one, edits)| Fix {
                    row: one.row,
                    edits,
                })
                .collect();
        }
        let mut chosen = chosen.iter();
        let refused = wanted.extract_if(.., |_| chosen.next().is_some_and(Option::is_none));
        let why = Withheld::SharedPlace;
        remaining.extend(refused.map(|one| WithheldRow {
            row: one.row,
            why: why.clone(),
            by_hand: one.by_hand,
        }));
    }
}
