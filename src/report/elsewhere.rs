//! A report that is read on another machine, such as a comment, has none of this machine's paths.

use super::{FailedStack, Report};
use crate::files::{self, git};

/// Where the repository is on this machine.
pub struct Checkout {
    /// Without a slash at its end. Empty where it is not known.
    top: String,
}

impl Checkout {
    pub fn here() -> Checkout {
        let current = std::env::current_dir().ok();
        let top = std::env::var_os("GITHUB_WORKSPACE")
            .map(Into::into)
            .or_else(|| git::top_of(current.as_deref()?))
            .or(current);

        let top = top.map(|top| files::portable(&top)).unwrap_or_default();
        Checkout {
            top: top.trim_end_matches('/').to_owned(),
        }
    }

    /// The text, with each path into the repository spelled from its top.
    fn relative(&self, text: &str) -> String {
        if self.top.is_empty() {
            return text.to_owned();
        }
        if text == self.top {
            return ".".to_owned();
        }

        // `/app` is also in `/mnt/app/main.tf`, which is no path into it.
        let prefix = format!("{}/", self.top);
        let mut relative = String::new();
        for word in text.split_inclusive([' ', '=', '"', '\'', '`', '\n']) {
            relative += word.strip_prefix(&prefix).unwrap_or(word);
        }
        relative
            .strip_prefix(&prefix)
            .unwrap_or(&relative)
            .to_owned()
    }

    pub fn leave_out_of(&self, report: &mut Report) {
        let commands = &mut report.stack.commands;
        *commands = commands.for_elsewhere(|word| self.relative(word));

        let verdicts = report.verdict.iter_mut();
        let blind_spots = verdicts.flat_map(|verdict| &mut verdict.blind_spots);
        for note in blind_spots.chain(&mut report.notes) {
            *note = self.relative(note);
        }
    }

    pub fn leave_out_of_failure(&self, failure: &mut FailedStack) {
        failure.message = self.relative(&failure.message);
    }
}

/// Names the report's files as the pull request's diff does, where the stack is in a repository.
pub fn name_files_from_the_top(report: &mut Report) {
    let Ok(dir) = report.stack.dir.canonicalize() else {
        return;
    };
    let Some(folder) = git::top_of(&dir).and_then(|top| dir.strip_prefix(top).ok()) else {
        return;
    };
    if folder.as_os_str().is_empty() {
        return;
    }

    let rows = report.rows.iter_mut().chain(&mut report.passed);
    let origins = rows.filter_map(|row| Some(&mut row.origin.as_mut()?.file));
    let verdicts = report.verdict.iter_mut();
    let entries = verdicts.flat_map(|verdict| &mut verdict.failing_ignores);

    for file in origins.chain(entries.map(|entry| &mut entry.file)) {
        *file = files::portable(&path_clean::clean(folder.join(&*file)));
    }
}
