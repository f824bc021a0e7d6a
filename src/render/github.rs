//! Annotations for GitHub Actions. Each is one line, escaped so that no value can start another command.
//!
//! GitHub shows only the first ten errors and the first ten warnings of a step. So the annotations
//! of all stacks are held back, and printed worst first.

use std::path::Path;

use rustc_hash::FxHashSet;

use crate::files;
use crate::gate::Exit;
use crate::model::text;
use crate::parallel;
use crate::report::summary::Summary;
use crate::report::values::{ShownChange, ShownValues};
use crate::report::{FailedStack, Report, RowView, Section, Severity};
use crate::triage::{Impact, Reason, excerpt};

/// How many parts of a document an annotation lists.
const PARTS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Level {
    Error,
    Warning,
    Notice,
}

/// The order of the annotations.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum AnnotationRank {
    /// That a stack has no verdict, and why. Nothing else about it can be relied on.
    NoVerdict,
    /// A notice, which takes no place from an error.
    Headline,
    Destroys(Level, Severity),
    /// What is wrong with a stack and is no row.
    Stack(Level),
    Row {
        level: Level,
        /// Ten copies of one row would hide nine other problems.
        is_repeat: bool,
        section: Section,
        severity: Severity,
    },
    /// A value that is unknown only because of another row.
    Effect(Level),
}

pub struct Ranked {
    rank: AnnotationRank,
    line: String,
}

pub fn worst_first(mut annotations: Vec<Ranked>) -> String {
    annotations.sort_by_key(|annotation| annotation.rank);
    annotations.iter().map(|ranked| &*ranked.line).collect()
}

/// Where an annotation is shown.
pub struct FileLine {
    /// As the repository names it.
    file: String,
    line: usize,
}

pub fn place(dir: &Path, file: &str, line: usize) -> FileLine {
    let path = dir.join(file);
    let from_top = std::env::var_os("GITHUB_WORKSPACE").and_then(|workspace| {
        let absolute = std::path::absolute(&path).ok()?;
        Some(absolute.strip_prefix(workspace).ok()?.to_owned())
    });
    FileLine {
        file: files::portable(&from_top.unwrap_or(path)),
        line,
    }
}

pub fn annotation(
    level: Level,
    place: Option<&FileLine>,
    title: &str,
    lines: &[impl AsRef<str>],
) -> String {
    let place = match place {
        Some(FileLine { file, line }) => format!("file={},line={line},", as_property(file)),
        None => String::new(),
    };

    let filled = lines
        .iter()
        .map(AsRef::as_ref)
        .filter(|line| !line.is_empty());
    let message: Vec<String> = filled.map(as_data).collect();
    format!(
        "::{level} {place}title={}::{}\n",
        as_property(title),
        message.join("%0A")
    )
}

fn as_data(text: &str) -> String {
    // The runner also obeys `##[command]` anywhere in a line that it cannot read otherwise.
    text::one_line(text)
        .replace('%', "%25")
        .replace("##[", "## [")
}

fn as_property(text: &str) -> String {
    as_data(text).replace(':', "%3A").replace(',', "%2C")
}

fn title(stack: &str) -> String {
    format!("tftriage {stack}").trim_end().to_owned()
}

pub fn annotations(report: &Report) -> Vec<Ranked> {
    let mut annotations = of_stack(report);

    let context = report.context();
    let mut views: Vec<RowView> = report.views(&context).collect();
    views.retain(|view| {
        view.row.belongs_in_record()
            || view.row.reason == Reason::Upstream
            || !view.fails.is_empty()
    });

    let lines = parallel::map_all(&views, |view| (of_row(view, report), view.likeness()));
    let mut seen = FxHashSet::default();
    for (view, (line, likeness)) in views.iter().zip(lines) {
        let level = level_of(view);
        let rank = if view.row.impact.destroys() {
            AnnotationRank::Destroys(level, view.severity())
        } else if view.row.is_mere_effect() {
            AnnotationRank::Effect(level)
        } else {
            AnnotationRank::Row {
                level,
                is_repeat: !seen.insert(likeness),
                section: view.section,
                severity: view.severity(),
            }
        };
        annotations.push(Ranked { rank, line });
    }
    annotations
}

/// The headline, the warnings, and what fails other than rows.
fn of_stack(report: &Report) -> Vec<Ranked> {
    let summary = Summary::of(report);
    let title = title(&report.stack.name);
    let has_verdict = report.exit() != Exit::Failed;
    let mut annotations = Vec::new();

    let mut lines = vec![summary.headline.clone()];
    if !summary.is_calm
        && let Some(owner) = &report.stack.owner
    {
        lines.push(format!("Owner: {owner}"));
    }
    lines.extend(summary.remarks);
    if !has_verdict {
        lines.extend(report.warnings().cloned());
    }

    let (rank, level) = if has_verdict {
        (AnnotationRank::Headline, Level::Notice)
    } else {
        (AnnotationRank::NoVerdict, Level::Error)
    };
    let line = annotation(level, None, &title, &lines);
    annotations.push(Ranked { rank, line });

    if has_verdict {
        for warning in report.warnings() {
            annotations.push(Ranked {
                rank: AnnotationRank::Stack(Level::Warning),
                line: annotation(Level::Warning, None, &title, &[warning]),
            });
        }
    }

    // The failures start with the `ignore_changes` entries, which are all that have a place.
    let verdicts = report.verdict.iter();
    let mut entries = verdicts.flat_map(|verdict| &verdict.failing_ignores);
    for failure in &summary.failures {
        let place = entries
            .next()
            .map(|entry| place(&report.stack.dir, &entry.file, entry.line));
        annotations.push(Ranked {
            rank: AnnotationRank::Stack(Level::Error),
            line: annotation(Level::Error, place.as_ref(), &title, &[failure]),
        });
    }
    annotations
}

fn level_of(view: &RowView) -> Level {
    let row = view.row;
    if !view.fails.is_empty() {
        return Level::Error;
    }

    match (view.section, row.impact) {
        (_, Impact::Replace | Impact::Destroy) if row.part_in_pull_request().is_some() => {
            Level::Warning
        }
        (_, Impact::Replace | Impact::Destroy) => Level::Error,
        (Section::ThisChange | Section::Accepted, _) => Level::Notice,
        (Section::Expiring, _) | (_, Impact::Create | Impact::Update) => Level::Warning,
        _ => Level::Notice,
    }
}

fn of_row(view: &RowView, report: &Report) -> String {
    let row = view.row;
    let mut lines = Vec::new();

    lines.extend(view.alarm().map(str::to_owned));
    lines.push(view.sentence.to_string());

    // The log shows the message and not the title, so the row is named in both.
    let mut name = row.name();
    if let Some(element) = &row.element {
        name += &format!(" ({element})");
    }
    match view.values(excerpt::CELL_WIDTH, PARTS) {
        ShownValues::Nothing => lines.push(name.clone()),
        ShownValues::Whole(change) => lines.push(format!("{name}: {}", spelled(&change))),
        ShownValues::Parts { parts, more } => {
            lines.push(name.clone());
            for part in parts {
                lines.push(format!("{}: {}", part.place, spelled(&part.change)));
            }
            if more > 0 {
                lines.push(format!("and {more} more"));
            }
        }
    }

    lines.extend(view.detail().map(Into::into));
    lines.extend(view.decision());
    lines.extend(view.next_move.map(|next| format!("Next: {next}.")));

    let mut tags = vec![view.section.title().to_owned()];
    tags.extend(view.since().map(|day| format!("since {day}")));
    tags.extend(view.tag());
    tags.extend(view.failure());
    lines.push(format!("[{}]", tags.join(", ")));

    let origin = row.origin.as_ref();
    let place = origin.map(|origin| place(&report.stack.dir, &origin.file, origin.line));
    annotation(
        level_of(view),
        place.as_ref(),
        format!("{} {name}", report.stack.name).trim_start(),
        &lines,
    )
}

fn spelled(change: &ShownChange) -> String {
    let ShownChange { from, to, .. } = change;

    match &change.state {
        _ if change.is_left_alone => format!("was {from}, now {to}"),
        Some(state) => format!("{from} → {to} (state {state})"),
        None => format!("{from} → {to}"),
    }
}

pub fn failure(failure: &FailedStack) -> Ranked {
    let lines: Vec<&str> = failure.message.lines().collect();
    Ranked {
        rank: AnnotationRank::NoVerdict,
        line: annotation(Level::Error, None, &title(&failure.stack), &lines),
    }
}
