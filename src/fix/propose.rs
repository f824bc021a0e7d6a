//! From a plan's rows to edits, and the reasons for the rows that get none.

use std::cell::OnceCell;
use std::rc::Rc;

use anyhow::{Result, bail};
use rustc_hash::FxHashMap;

use super::Options;
use super::editor::Editor;
use super::environments::{Links, Neighbours};
use super::ignoring::EntryReach;
use super::proposal::{FixKind, Misfit, Proposal, RowFix, WithheldRow};
use super::search::KeptCandidate;
use super::siblings::Sibling;
use super::solve::Solver;
use super::sort::SortedRows;
use super::target::{RowNumber, Target};
use crate::config::{Config, Environment};
use crate::hcl::syntax::Span;
use crate::model::Address;
use crate::trace::PlanValues;
use crate::trace::amendment::{Amendments, Site};
use crate::triage::{Analysis, ConfigStatus, FOREIGN_PLAN, Row};

/// Finds the edits for a plan. `rows` are the analysis's own, with what the record says of them.
pub fn propose(
    analysis: &Analysis,
    rows: &[Row],
    options: &Options,
    siblings: &[&Sibling],
) -> Result<Proposal> {
    let config = editable_config(&analysis.config)?;
    let work = SortedRows::sort(analysis, config, rows, options);

    let plan = PlanValues::new(analysis.plans.main());
    let neighbours = Neighbours::of(config);
    let links = Links::around(&config.dir);
    let declared = &options.other_environments;
    let mut solver = Solver::new(analysis, config, &plan, declared, &neighbours, &links);
    solver.siblings = declared
        .iter()
        .map(|environment| {
            siblings
                .iter()
                .copied()
                .find(|sibling| sibling.environment == *environment)
        })
        .collect();
    let reach = EntryReach {
        analysis,
        config,
        rows,
        record: &options.record,
        environments: solver.other_environments(),
        neighbours: &neighbours,
        links: &links,
        by_block: OnceCell::new(),
    };

    // Amendments are shown to be harmless as a whole, so if one cannot be written, all are sought again.
    loop {
        let kept = solve_whole_lists(&work, &mut solver);

        let mut proposal = Proposal::default();
        let mut editor = Editor::new(config);
        add_value_fixes(&work, &solver, &kept, &mut editor, &mut proposal);
        work.to_ignore
            .add_entries(&reach, &mut editor, &mut proposal);
        work.moves.add_blocks(
            analysis.plans.main(),
            config,
            &links,
            options,
            &mut proposal,
        );
        proposal.read_files(config, editor.containers);

        let withheld_before = solver.withheld.len();
        withhold_misfits(&mut proposal, &mut solver);
        if solver.withheld.len() > withheld_before {
            continue;
        }

        proposal.remaining.extend(work.withheld);
        for (number, why) in solver.withheld {
            let row = work.to_code[number].clone();
            proposal.remaining.push(WithheldRow::new(config, row, why));
        }
        return Ok(proposal);
    }
}

/// What a stack's plan asks for, for the stacks that share its code. `rows` are as for [`propose`].
pub fn as_sibling(
    environment: Environment,
    analysis: &Analysis,
    rows: &[Row],
    options: &Options,
) -> Result<Sibling> {
    let config = editable_config(&analysis.config)?;
    let work = SortedRows::sort(analysis, config, rows, options);

    let mut targets = FxHashMap::default();
    for resource in &work.corrections {
        if resource.list.is_empty() || resource.stays.is_some() {
            continue;
        }

        let values = &resource.values;
        let corrections = Vec::from_iter(&resource.list);
        let target = Target::new(&values.planned, &values.live, &corrections);
        let schema = analysis
            .schemas
            .resource(Address::type_of(resource.address));
        targets.insert(
            resource.address.to_owned(),
            (target, schema.if_it_fits(&values.live)),
        );
    }
    Ok(Sibling {
        environment,
        targets,
    })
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

/// Solves again and again, until no list has one row withheld and another fixed.
fn solve_whole_lists<'s>(work: &SortedRows<'s>, solver: &mut Solver<'s>) -> Vec<KeptCandidate<'s>> {
    work.lists.withhold_the_rest(&mut solver.withheld);
    loop {
        let kept = solver.solve(&work.corrections);
        if !work.lists.withhold_the_rest(&mut solver.withheld) {
            return kept;
        }
    }
}

/// Adds a fix for each row whose live value the kept candidates give.
fn add_value_fixes(
    work: &SortedRows,
    solver: &Solver,
    kept: &[KeptCandidate],
    editor: &mut Editor,
    proposal: &mut Proposal,
) {
    let mut edits_by_row = add_edits(kept, editor, proposal);
    let first_rows = work.lists.first_rows();

    for (number, row) in work.to_code.iter().enumerate() {
        if !solver.withheld.contains_key(&number) {
            let list = first_rows.get(&number).copied();
            proposal.fixes.push(RowFix {
                row: row.clone(),
                kind: FixKind::Value { number, list },
                edits: edits_by_row.remove(&number).unwrap_or_default(),
            });
        }
    }
}

fn withhold_misfits(proposal: &mut Proposal, solver: &mut Solver) {
    for Misfit { fix, why } in proposal.take_out_misfits() {
        if let FixKind::Value { number, .. } = fix.kind {
            solver.withheld.insert(number, why);
        } else {
            proposal.remaining.push(WithheldRow {
                row: fix.row,
                why,
                by_hand: None,
            });
        }
    }
}

/// Adds the edits for the amendments, and gives the positions of each row's.
fn add_edits(
    kept: &[KeptCandidate],
    editor: &mut Editor,
    proposal: &mut Proposal,
) -> FxHashMap<RowNumber, Vec<usize>> {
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

    let mut by_row: FxHashMap<RowNumber, Vec<usize>> = FxHashMap::default();
    for KeptCandidate {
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
    spans.dedup_by(|(later, _), (earlier, _)| earlier.holds(*later));
    spans
}

/// Whether a site lies in what another overwrites. It then has no effect, and its edit would overlap the other's.
fn is_overwritten<'s>(site: &Site<'s>, overwritten: &[(Span, &Site<'s>)]) -> bool {
    let span = site.span();
    let later = overwritten
        .partition_point(|(outer, _)| (outer.file, outer.start) <= (span.file, span.start));

    overwritten[..later]
        .last()
        .is_some_and(|(outer, by)| outer.holds(span) && *by != site)
}
