//! `tftriage ignores`

use anyhow::{Result, bail, ensure};

use super::args::{self, Places};
use super::{Output, stacks, warn};
use crate::config::{Config, Flavour};
use crate::gate::Exit;
use crate::ignores::Audit;
use crate::plan::Extent;
use crate::render::{Format, ignores};
use crate::report::RecordFiles;
use crate::stack::Location;
use crate::triage::{ConfigStatus, FOREIGN_PLAN};

const NO_SOURCE: &str =
    "there is no Terraform source in --dir. Give it the stack's folder, or add --recursive.";

pub fn run(args: args::IgnoresArgs, places: &Places, out: &mut Output) -> Result<Exit> {
    let stack = places.stack(Vec::new())?;
    let has_plan = args.plan.is_some()
        || args.more.run
        || args.more.no_refresh_plan.is_some()
        || args.more.refresh_only_plan.is_some();
    let owned = |audit: Audit, location: &Location| {
        RecordFiles::load(location)
            .map(|stored| audit.with_owners(stored.record.as_ref(), stored.count.as_ref()))
    };
    let mut is_errored = false;
    let mut audit = if has_plan {
        let job = stacks::single(
            stacks::jobs(args.plan.as_deref(), &args.more, places)?,
            "ignores --plan",
        )?;
        job.analyse(|analysis, _| {
            analysis.coverage.caveat().inspect(|caveat| warn(caveat));
            is_errored = analysis.coverage.extent == Extent::Errored;
            match &analysis.config {
                ConfigStatus::Found(config) => {
                    Ok(owned(Audit::of_stack(config), &job.stack.location)?
                        .against(&analysis, config))
                }
                ConfigStatus::Foreign => bail!(FOREIGN_PLAN),
                ConfigStatus::Missing => bail!(NO_SOURCE),
            }
        })?
    } else if args.recursive {
        let config = Config::load_tree(&stack.dir)?;
        ensure!(
            !config.is_empty(),
            "there is no Terraform source under {}. Give --dir the repository's folder.",
            stack.dir.display()
        );
        // Each folder's own record names the owners of its entries.
        let mut audit = Audit {
            problems: Vec::new(),
            entries: Vec::new(),
        };
        for (folder, part) in Audit::of_tree(&config) {
            let part = owned(
                part,
                &Location::at(stack.dir.join(folder).join(crate::stack::RECORD_NAME)),
            )?;
            audit.entries.extend(part.entries);
        }
        Audit {
            problems: config
                .problems
                .into_iter()
                .map(|problem| problem.message)
                .collect(),
            ..audit
        }
    } else {
        let config = Config::load(&stack.dir, Flavour::Either);
        ensure!(!config.is_empty(), NO_SOURCE);
        owned(Audit::of_stack(&config), &stack.location)?
    };
    audit
        .entries
        .retain(|ignore| ignore.passes(&args.view.filter));
    out.print(
        &ignores::listing(&audit, &stack.dir, has_plan)
            .render(args.view.format, || ignores::table(&audit, out.terminal)),
    );
    audit
        .problems
        .iter()
        .filter(|_| args.view.format != Format::Table)
        .for_each(|problem| warn(problem));
    Ok(if audit.problems.is_empty() && !is_errored {
        Exit::Done
    } else {
        Exit::Failed
    })
}
