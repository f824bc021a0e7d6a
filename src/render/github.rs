//! Annotations for GitHub Actions. Each is one line, escaped so that no value can start another command.

use std::path::Path;

use crate::files;
use crate::gate::Exit;
use crate::model::text;
use crate::report::summary::{self, Summary};
use crate::report::{Failure, Report};
use crate::triage::{Decision, Impact, Reason};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Level {
    Error,
    Warning,
    Notice,
}

/// A file, as the repository names it, and a line.
pub fn place(dir: &Path, file: &str, line: usize) -> (String, usize) {
    let path = dir.join(file);
    let workspace = std::env::var_os("GITHUB_WORKSPACE").zip(std::path::absolute(&path).ok());
    let from_root = workspace
        .and_then(|(workspace, absolute)| Some(absolute.strip_prefix(workspace).ok()?.to_owned()));
    (files::portable(&from_root.unwrap_or(path)), line)
}

pub fn annotation(
    level: Level,
    place: Option<&(String, usize)>,
    title: &str,
    lines: &[&str],
) -> String {
    // The runner also obeys `##[command]` anywhere in a line that it cannot read otherwise.
    let data = |text: &str| {
        text::one_line(text)
            .replace('%', "%25")
            .replace("##[", "## [")
    };
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let place = place
        .map(|(file, line)| format!("file={},line={line},", property(file)))
        .unwrap_or_default();
    let message: Vec<String> = lines
        .iter()
        .filter(|line| !line.is_empty())
        .map(|line| data(line))
        .collect();
    format!(
        "::{level} {place}title={}::{}\n",
        property(title),
        message.join("%0A")
    )
}

fn title(stack: &str) -> String {
    format!("tftriage {stack}").trim_end().to_owned()
}

pub fn annotations(report: &Report) -> String {
    let (summary, dir, title) = (
        Summary::of(report),
        &report.stack.dir,
        title(&report.stack.name),
    );
    let level = if report.exit() == Exit::Done {
        Level::Notice
    } else {
        Level::Error
    };
    let lines: Vec<&str> = [&summary.headline]
        .into_iter()
        .chain(&summary.remarks)
        .map(String::as_str)
        .collect();
    let mut out = annotation(level, None, &title, &lines);
    out.extend(
        report
            .warnings()
            .map(|warning| annotation(Level::Warning, None, &title, &[warning])),
    );
    for line in summary.reset_lines() {
        out += &annotation(Level::Warning, None, &title, &[&line]);
    }
    let ignores = report
        .verdict
        .iter()
        .flat_map(|verdict| &verdict.failing_ignores)
        .map(|ignore| place(dir, &ignore.file, ignore.line));
    let places = ignores.map(Some).chain(std::iter::repeat(None));
    out.extend(
        summary
            .failures
            .iter()
            .zip(places)
            .map(|(failure, place)| annotation(Level::Error, place.as_ref(), &title, &[failure])),
    );
    for (row, fails) in report.judged_rows().filter(|(row, fails)| {
        row.belongs_in_record() || row.reason == Reason::Upstream || !fails.is_empty()
    }) {
        let level = match row.impact {
            _ if !fails.is_empty() || row.impact.destroys() => Level::Error,
            Impact::Create | Impact::Update if row.decision() != Some(Decision::Accept) => {
                Level::Warning
            }
            _ => Level::Notice,
        };
        let cells = row.cells();
        let values = if row.attribute.is_whole_resource() {
            String::new()
        } else {
            format!(
                "state {}, live {}, planned {}",
                cells.state, cells.live, cells.planned
            )
        };
        let why = format!(
            "{} · {} · {}: {}",
            row.impact,
            row.class(),
            row.reason,
            row.explanation()
        );
        let place = row
            .origin
            .as_ref()
            .map(|origin| place(dir, &origin.file, origin.line));
        let lines = [
            &*row.name(),
            &why,
            &values,
            &format!("Next: {}", row.next_move()),
            &summary::decision_note(row).unwrap_or_default(),
        ];
        out += &annotation(
            level,
            place.as_ref(),
            format!("{} {}", report.stack.name, row.name()).trim_start(),
            &lines,
        );
    }
    out
}

pub fn failure(failure: &Failure) -> String {
    annotation(
        Level::Error,
        None,
        &title(&failure.stack),
        &failure.message.lines().collect::<Vec<_>>(),
    )
}
