//! Which texts a plan shows in the open.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::Value;
use crate::parallel::map_batches;
use crate::plan::{Masked, Plan, apply_sensitive};
use crate::secrets::copies::is_whole_word;
use crate::secrets::search::TextSearch;
use crate::secrets::{Redactor, looks};

/// Those of the `texts` that stand in a value or a key of a resource, where a row would show them.
pub fn shown_by<'t>(plan: &Plan, redactor: &Redactor, texts: &[&'t str]) -> FxHashSet<&'t str> {
    if texts.is_empty() {
        return FxHashSet::default();
    }

    // Letters and digits are spelled alike in any JSON, so they tell which resources are worth parsing.
    let mut texts_by_word = FxHashMap::<&str, usize>::default();
    for text in texts {
        *texts_by_word.entry(longest_word(text)).or_default() += 1;
    }
    let words: Vec<&str> = texts_by_word.keys().copied().collect();
    let hints = TextSearch::new(&words);
    let search = TextSearch::new(texts);

    let mut sides: Vec<Masked> = plan
        .changes
        .iter()
        .flat_map(|change| [change.before, change.after])
        .collect();
    sides.dedup();

    let found = map_batches(&sides, |batch| {
        let mut shown = FxHashSet::default();
        let mut missing = texts_by_word.clone();

        for side in batch {
            let mut hinted = hints.find(side.value.text());
            if !hinted.any(|(word, _)| missing[words[word]] > 0) {
                continue;
            }

            each_text(&redactor.show(&marked(*side)), &mut |text| {
                for (which, span) in search.find(text) {
                    let found = texts[which];
                    if stands_apart(text, span) && shown.insert(found) {
                        missing
                            .entry(longest_word(found))
                            .and_modify(|count| *count -= 1);
                    }
                }
            });
        }
        shown
    });
    found.into_iter().flatten().collect()
}

fn longest_word(text: &str) -> &str {
    looks::segments(text)
        .max_by_key(|word| word.len())
        .unwrap_or(text)
}

/// `admin` is not shown by `administrator`, though `-jobs` is by `prod-jobs`.
fn stands_apart(text: &str, span: Range<usize>) -> bool {
    let is_other = |letter: char| !letter.is_ascii_alphanumeric();
    let part = &text[span.clone()];
    part.starts_with(is_other) || part.ends_with(is_other) || is_whole_word(text, &span)
}

fn marked(side: Masked<'_>) -> Value<'_> {
    let mut value = side.value.value();
    apply_sensitive(&mut value, &side.sensitive.value());
    value
}

fn each_text(value: &Value, visit: &mut dyn FnMut(&str)) {
    if let Some(text) = value.scalar() {
        visit(text);
    }
    for element in value.elements() {
        each_text(element, visit);
    }
    for (key, member) in value.members() {
        visit(key);
        each_text(member, visit);
    }
}
