//! A rewrite as a unified diff that prints only lines that are known to be safe.

use std::ops::Range;

use similar::udiff::UnifiedDiffHunk;
use similar::{DiffOp, DiffableStr, TextDiff};

use super::Rewrite;
use crate::files;
use crate::secrets::{Code, CodeEdit, ShownTexts};
use crate::triage::Analysis;

/// The lines of context that a hunk has when all of them are safe.
const CONTEXT: usize = 3;

/// What keeping secrets out has done to a diff.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Patch {
    Ordinary,
    /// A hunk has no context, so `git apply` needs `--unidiff-zero`.
    WithoutContext,
    /// A changed line may hold a secret, so the diff is only for reading.
    Redacted,
}

impl Patch {
    /// What a diff is that has a part of each kind.
    fn and(self, other: Patch) -> Patch {
        match (self, other) {
            (Patch::Redacted, _) | (_, Patch::Redacted) => Patch::Redacted,
            (Patch::WithoutContext, _) | (_, Patch::WithoutContext) => Patch::WithoutContext,
            (Patch::Ordinary, Patch::Ordinary) => Patch::Ordinary,
        }
    }
}

/// A unified diff that is safe to print.
pub struct SafeDiff {
    pub text: String,
    pub patch: Patch,
}

impl Rewrite {
    /// One diff of all the `rewrites`.
    pub fn diff_of_all(rewrites: &[Rewrite], analysis: &Analysis) -> SafeDiff {
        let mut exact_diffs = Vec::new();
        let mut edits = Vec::new();
        for rewrite in rewrites {
            let exact = TextDiff::from_lines(&rewrite.old, &rewrite.new);
            edits.push(CodeEdit {
                old: Code::new(&rewrite.path, &rewrite.old),
                new: Code::new(&rewrite.path, &rewrite.new),
                in_sight: old_bytes(&rewrite.old, &exact.grouped_ops(CONTEXT)),
            });
            exact_diffs.push(exact);
        }

        let shown = ShownTexts::new(&edits, analysis.plans.main(), &analysis.redactor);
        let mut all = SafeDiff {
            text: String::new(),
            patch: Patch::Ordinary,
        };
        for ((rewrite, exact), edit) in rewrites.iter().zip(&exact_diffs).zip(&edits) {
            let (safe_old, safe_new) = edit.masked(&shown, &analysis.redactor);
            let diff = rewrite.diff(exact, &safe_old, &safe_new);
            all.text += &diff.text;
            all.patch = all.patch.and(diff.patch);
        }
        all
    }

    /// The diff of one file. Each hunk's context shrinks until all of it is safe, so that it still applies.
    fn diff<'t>(&self, exact: &TextDiff<'t, 't, str>, safe_old: &str, safe_new: &str) -> SafeDiff {
        let name = files::portable(&self.path);
        let name = name.trim_start_matches('/');
        let mut diff = format!("--- a/{name}\n+++ b/{name}\n");
        let mut patch = Patch::Ordinary;

        let old_lines = SafeLines::new(&self.old, safe_old);
        let new_lines = SafeLines::new(&self.new, safe_new);
        let is_safe =
            |op: &DiffOp| old_lines.are_safe(op.old_range()) && new_lines.are_safe(op.new_range());

        for group in exact.grouped_ops(CONTEXT) {
            let narrowed = (0..=CONTEXT)
                .rev()
                .map(|context| (context, similar::group_diff_ops(group.clone(), context)));
            let Some((context, hunks)) = narrowed
                .into_iter()
                .find(|(_, hunks)| hunks.iter().flatten().all(is_safe))
            else {
                return masked_diff(name, safe_old, safe_new);
            };

            if context == 0 {
                patch = Patch::WithoutContext;
            }
            for hunk in hunks {
                diff += &UnifiedDiffHunk::new(hunk, exact, true).to_string();
            }
        }
        SafeDiff { text: diff, patch }
    }
}

/// The diff between the two texts with their secrets hidden, which is only for reading.
fn masked_diff(name: &str, safe_old: &str, safe_new: &str) -> SafeDiff {
    let text = TextDiff::from_lines(safe_old, safe_new)
        .unified_diff()
        .context_radius(CONTEXT)
        .header(&format!("a/{name}"), &format!("b/{name}"))
        .to_string();
    SafeDiff {
        text,
        patch: Patch::Redacted,
    }
}

/// The bytes of the old text that each group of changes prints.
fn old_bytes(old: &str, groups: &[Vec<DiffOp>]) -> Vec<Range<usize>> {
    let mut line_starts = vec![0];
    line_starts.extend(memchr::memchr_iter(b'\n', old.as_bytes()).map(|end| end + 1));
    let start_of = |line: usize| line_starts.get(line).copied().unwrap_or(old.len());

    let bytes = groups.iter().filter_map(|group| {
        Some(start_of(group.first()?.old_range().start)..start_of(group.last()?.old_range().end))
    });
    bytes.collect()
}

/// For each line of a file, whether masking left it as it was.
struct SafeLines(Vec<bool>);

impl SafeLines {
    fn new(exact: &str, masked: &str) -> SafeLines {
        SafeLines(
            exact
                .tokenize_lines()
                .into_iter()
                .zip(masked.tokenize_lines())
                .map(|(exact, masked)| exact == masked)
                .collect(),
        )
    }

    fn are_safe(&self, lines: Range<usize>) -> bool {
        self.0
            .get(lines)
            .is_some_and(|lines| lines.iter().all(|is_safe| *is_safe))
    }
}
