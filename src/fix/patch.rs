//! A rewrite as a unified diff that shows no secret.

use similar::TextDiff;

use super::Rewrite;
use crate::files;
use crate::secrets::Redactor;

/// What keeping secrets out has done to a diff.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Patch {
    Ordinary,
    WithoutContext,
    /// A changed line holds a secret, so the diff is only for reading.
    Redacted,
}

impl Rewrite {
    /// A unified diff. Its context shrinks until it shows no secret, so that it still applies.
    pub fn diff(&self, redactor: &Redactor) -> (String, Patch) {
        let name = files::portable(&self.path);
        let name = name.trim_start_matches('/');
        let unified = |old: &str, new: &str, context| {
            TextDiff::from_lines(old, new)
                .unified_diff()
                .context_radius(context)
                .header(&format!("a/{name}"), &format!("b/{name}"))
                .to_string()
        };
        let (safe_old, safe_new) = (
            redactor.scrub_lines(&self.old),
            redactor.scrub_lines(&self.new),
        );
        let safe = (0..=3).rev().find_map(|context| {
            let exact = unified(&self.old, &self.new, context);
            (exact == unified(&safe_old, &safe_new, context)).then_some((
                exact,
                if context > 0 {
                    Patch::Ordinary
                } else {
                    Patch::WithoutContext
                },
            ))
        });
        safe.unwrap_or_else(|| (unified(&safe_old, &safe_new, 3), Patch::Redacted))
    }
}
