//! From a plan's rows to edits, and the reasons for the rows that get none.

use std::rc::Rc;

use anyhow::{Result, bail};
use rustc_hash::{FxHashMap, FxHashSet};

use super::editor::Editor;
use super::ignoring::Ignored;
use super::intent::{
    Intent, Surroundings, by_hand, correction, intent, may_be_unreported, needs_attention,
};
use super::moves::Moves;
use super::neighbours::Neighbours;
use super::proposal::{Fix, Proposal, WithheldRow};
use super::rivals::Rivals;
use super::search::Kept;
use super::solve::{Corrections, Solver};
use super::whole_lists::{ListPart, WholeLists};
use super::withheld::Withheld;
use super::{Options, contains};
use crate::config::Config;
use crate::hcl::syntax::Span;
use crate::model::Address;
use crate::trace::PlanValues;
use crate::trace::amendment::{Amendments, Site};
use crate::triage::{Analysis, ConfigStatus, Diagnosis, FOREIGN_PLAN, Impact, Reason, Row};

/// The rows that need attention, by what is to be done.
#[derive(Default)]
struct Sorted<'s> {
    /// Those that the code is to give the live value for. Corrections refer to them by position.
    to_code: Vec<Row>,
    corrections: Vec<Corrections<'s>>,
    lists: WholeLists,
    ignored: Ignored<'s>,
    moves: Moves<'s>,
    withheld: Vec<WithheldRow>,
}

impl Sorted<'_> {
    fn withhold(&mut self, row: Row, part: Option<ListPart>, why: Withheld) {
        if let Some(part) = part {
            self.lists.add_withheld(part, &why);
        }
        self.withheld.push(withheld_row(row, why));
    }
}

/// `rows` are the analysis's own, with what the record says of them.
pub fn propose(analysis: &Analysis, rows: &[Row], options: &Options) -> Result<Proposal> {
    let config = editable_config(&analysis.config)?;
    let sorted = sort(analysis, config, rows, options);
    let plan = PlanValues::new(analysis.plans.main());
    let neighbours = Neighbours::of(config);
    let mut solver = Solver::new(
        analysis,
        config,
        &plan,
        &options.other_environments,
        &neighbours,
    );

    let first_rows = sorted.lists.first_rows();

    // Amendments are shown to be harmless as a whole, so if one cannot be written, all are sought again.
    loop {
        sorted.lists.withhold_the_rest(&mut solver.withheld);
        let kept = solver.solve(&sorted.corrections);
        if sorted.lists.withhold_the_rest(&mut solver.withheld) {
            continue;
        }

        let mut proposal = Proposal::default();
        let mut editor = Editor {
            config,
            containers: FxHashMap::default(),
        };

        let edits_by_row = add_edits(&kept, &mut editor, &mut proposal);
        let numbers: Vec<usize> = (0..sorted.to_code.len())
            .filter(|row| !solver.withheld.contains_key(row))
            .collect();
        for number in &numbers {
            let edits = edits_by_row.get(number).cloned().unwrap_or_default();
            proposal.fixes.push(Fix {
                row: sorted.to_code[*number].clone(),
                edits,
                list: first_rows.get(number).copied(),
            });
        }
        sorted.ignored.add_entries(&mut editor, rows, &mut proposal);
        let (main, first_group) = (analysis.plans.main(), sorted.to_code.len());
        sorted
            .moves
            .add_blocks(main, config, options, first_group, &mut proposal);
        proposal.read_files(config, editor.containers);

        let misfits = proposal.take_out_misfits();
        let mut is_settled = true;
        for (position, fix, why) in misfits {
            match numbers.get(position) {
                Some(&number) => is_settled &= solver.withheld.insert(number, why).is_some(),
                None => proposal.remaining.push(withheld_row(fix.row, why)),
            }
        }

        if is_settled {
            proposal.remaining.extend(sorted.withheld);
            let unsolved = solver.withheld.into_iter();
            proposal.remaining.extend(
                unsolved.map(|(number, why)| withheld_row(sorted.to_code[number].clone(), why)),
            );
            return Ok(proposal);
        }
    }
}

fn editable_config(status: &ConfigStatus) -> Result<&Config> {
    match (status.usable(), status) {
        (Some(config), _) => Ok(config),
        (None, ConfigStatus::Found(broken)) => {
            let problems: Vec<&str> = broken
                .problems
                .iter()
                .map(|problem| &*problem.message)
                .collect();
            bail!("{}. Mend that first.", problems.join("\n"))
        }
        (None, ConfigStatus::Foreign) => bail!(FOREIGN_PLAN),
        (None, ConfigStatus::Missing) => {
            bail!("there is no Terraform source to edit. Give --dir the stack's folder.")
        }
    }
}

fn sort<'s>(
    analysis: &'s Analysis,
    config: &'s Config,
    rows: &[Row],
    options: &Options,
) -> Sorted<'s> {
    let decisions: FxHashMap<_, _> = rows
        .iter()
        .map(|row| ((&*row.address, &*row.attribute, row.reason), &row.recorded))
        .collect();
    let created = rows.iter().filter(|row| row.impact == Impact::Create);
    let created_types: FxHashSet<&str> = created.map(Row::resource_type).collect();
    let mut sorted = Sorted::default();

    for found in &analysis.by_resource {
        let is_chosen = options
            .only
            .as_ref()
            .is_none_or(|only| only.contains(found.address));
        let all = found.raw_rows.iter().zip(found.rows(&analysis.redactor));
        let mut open: Vec<_> = all.filter(|(_, row)| needs_attention(row)).collect();
        if !is_chosen || open.is_empty() {
            continue;
        }

        let address = Address::parse(found.address);
        let block = config
            .block(&address)
            .ok_or_else(|| why_no_block(config, &address));
        let values = found
            .resource
            .map(|resource| resource.whole())
            .unwrap_or_default();
        let around = Surroundings {
            live: &values.live,
            planned: &values.planned,
            has_real_rows: open.iter().any(|(_, row)| row.reason != Reason::Empty),
        };

        // Its rows compare two different objects.
        let is_shifted = open
            .iter()
            .any(|(raw, _)| raw.diagnosis() == Some(Diagnosis::Shifted));

        for (_, row) in &mut open {
            let recorded = decisions.get(&(&*row.address, &*row.attribute, row.reason));
            row.recorded = recorded.and_then(|recorded| (*recorded).clone());
        }
        let kept = open.iter().filter(|(raw, row)| {
            raw.values.live.is_empty()
                && (intent(row, options) != Ok(Intent::Code) || may_be_unreported(raw))
        });
        let rivals = Rivals::among(kept.map(|(raw, _)| *raw));

        let mut list = Vec::new();
        let mut stays = None;
        for (raw, row) in open {
            let part = ListPart::of(found.address, raw);

            if is_shifted {
                sorted.withhold(row, part, Withheld::Shifted);
                continue;
            }
            if raw.diagnosis() == Some(Diagnosis::Renamed) {
                sorted.moves.add(found, raw, row);
                continue;
            }

            match (intent(&row, options), block.clone()) {
                (Ok(Intent::Keep), block) => {
                    // Beside a new object of its type, it may have been renamed. A key may be a secret.
                    if block.is_ok()
                        && !created_types.contains(address.resource_type())
                        && *row.address == *found.address
                    {
                        stays = Some(sorted.to_code.len());
                        sorted.to_code.push(row);
                    } else {
                        let why = Withheld::WholeResource(row.reason);
                        sorted.withheld.push(withheld_row(row, why));
                    }
                }
                (Err(why), _) | (_, Err(why)) => sorted.withhold(row, part, why),
                (Ok(Intent::Ignore), Ok(block)) => sorted.ignored.add(block, row),
                (Ok(Intent::Code), Ok(_)) if rivals.exclude(raw) => {
                    sorted.withhold(row, part, Withheld::Rival);
                }
                (Ok(Intent::Code), Ok(_)) => {
                    match correction(sorted.to_code.len(), raw, &row, around) {
                        Ok(correction) => {
                            if let Some(part) = part {
                                sorted.lists.add(correction.row, part);
                            }
                            list.push(correction);
                            sorted.to_code.push(row);
                        }
                        Err(why) => sorted.withhold(row, part, why),
                    }
                }
            }
        }
        sorted.corrections.push(Corrections {
            address: found.address,
            values,
            list,
            stays,
        });
    }
    sorted
}

fn why_no_block(config: &Config, address: &Address) -> Withheld {
    let block = address.block();
    let prefix = &block[..block.len() - address.resource.name.len()];

    if config.module(prefix).is_none() && !config.calls_to(address).is_empty() {
        Withheld::ModuleNotInstalled
    } else {
        Withheld::NotInCode
    }
}

fn withheld_row(row: Row, why: Withheld) -> WithheldRow {
    let is_advice_of_use = !matches!(
        why,
        Withheld::OneApply
            | Withheld::Decided(_)
            | Withheld::AlreadyLive
            | Withheld::Autoscaled
            | Withheld::Rival
    );
    let is_code_right =
        why == Withheld::Shifted || row.diagnosis().and_then(Withheld::for_diagnosis).is_some();
    let by_hand = if why == Withheld::WrongArgument || (is_advice_of_use && !is_code_right) {
        by_hand(&row)
    } else {
        None
    };
    WithheldRow { row, why, by_hand }
}

/// Adds the edits for the amendments, and gives the positions of each row's.
fn add_edits(
    kept: &[Kept],
    editor: &mut Editor,
    proposal: &mut Proposal,
) -> FxHashMap<usize, Vec<usize>> {
    let mut amendments = Amendments::default();
    for amendment in kept.iter().flat_map(|kept| &*kept.candidate) {
        amendments.add(amendment);
    }

    let overwritten = overwritten_spans(&amendments);
    let mut by_site: FxHashMap<&Rc<Site>, Vec<usize>> = FxHashMap::default();
    for amended in amendments.sites() {
        if !is_overwritten(&amended.site, &overwritten) {
            by_site.insert(
                &amended.site,
                proposal.add_edits(editor.edits(amended, &amendments)),
            );
        }
    }

    let mut by_row: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
    for Kept {
        candidate, rows, ..
    } in kept
    {
        for &row in rows {
            let edits = candidate
                .iter()
                .filter_map(|amendment| by_site.get(&amendment.site));
            by_row.entry(row).or_default().extend(edits.flatten());
        }
    }
    by_row
}

/// The outermost spans that are replaced or taken out, in order. Of two at one span, the removal counts.
fn overwritten_spans<'a, 's>(amendments: &'a Amendments<'s>) -> Vec<(Span, &'a Site<'s>)> {
    let mut spans = Vec::new();
    for amended in amendments.sites() {
        if let Site::Expression(span) | Site::Removed { item: span, .. } = &*amended.site {
            spans.push((*span, &*amended.site));
        }
    }

    spans.sort_by_key(|(span, site)| {
        (
            span.file,
            span.start,
            std::cmp::Reverse(span.end),
            matches!(site, Site::Expression(_)),
        )
    });
    spans.dedup_by(|(later, _), (earlier, _)| contains(*earlier, *later));
    spans
}

/// An amendment inside what another overwrites has no effect, and its edit would overlap the other's.
fn is_overwritten<'s>(site: &Site<'s>, overwritten: &[(Span, &Site<'s>)]) -> bool {
    let span = site.span();
    let later = overwritten
        .partition_point(|(outer, _)| (outer.file, outer.start) <= (span.file, span.start));

    overwritten[..later]
        .last()
        .is_some_and(|(outer, by)| contains(*outer, span) && *by != site)
}
