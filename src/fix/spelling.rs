//! Writing a live JSON document in place of one that the code has as text.

use crate::diff::Leaf;
use crate::model::Value;

/// One scalar of a document for another, both as JSON.
pub struct ScalarReplacement {
    /// The key that it is the value of, as JSON.
    key: String,
    old: String,
    new: String,
}

impl ScalarReplacement {
    pub fn of(leaf: &Leaf) -> Option<ScalarReplacement> {
        let old = &leaf.values.planned;
        let new = &leaf.values.live;
        old.scalar().and(new.scalar())?;

        Some(ScalarReplacement {
            key: Value::string(leaf.path.last_key()).json(),
            old: old.json(),
            new: new.json(),
        })
    }

    /// The text with this replacement made, if there is no doubt where in it the old scalar is.
    pub fn made_in(&self, text: &str) -> Option<String> {
        let is_whole = |start: &usize| {
            let is_part_of_word = |letter: char| letter.is_alphanumeric() || letter == '.';
            !text[..*start].ends_with(is_part_of_word)
                && !text[start + self.old.len()..].starts_with(is_part_of_word)
        };
        let follows_key = |start: &usize| {
            let before = text[..*start].trim_end().strip_suffix(':');
            before.is_some_and(|before| before.trim_end().ends_with(&self.key))
        };

        let mut starts: Vec<usize> = text
            .match_indices(&self.old)
            .map(|(start, _)| start)
            .filter(is_whole)
            .collect();
        if starts.len() > 1 {
            starts.retain(follows_key);
        }
        let [start] = starts[..] else { return None };
        Some([&text[..start], &self.new, &text[start + self.old.len()..]].concat())
    }
}

/// Texts for the document `live` in place of `written`, best first. `replacements` are all that differs, if only scalars do.
///
/// An API that gives a document back on one line has normalised it, and takes the author's layout for the same.
pub fn spellings(live: &str, written: &str, replacements: &[ScalarReplacement]) -> Vec<String> {
    let is_normalised = !live.trim_end().contains('\n') && written.contains('\n');
    let replaced = replacements
        .iter()
        .try_fold(written.to_owned(), |text, replacement| {
            replacement.made_in(&text)
        });

    let mut spellings = Vec::from_iter(replaced.filter(|text| text != written));
    if is_normalised && let Ok(document) = serde_json::from_str::<serde_json::Value>(live) {
        let laid_out = format!("{document:#}\n");
        if Value::string(&laid_out).document() == Value::string(live).document() {
            spellings.push(laid_out);
        }
    }

    let place_of_exact = if is_normalised { spellings.len() } else { 0 };
    spellings.insert(place_of_exact, live.to_owned());
    spellings
}
