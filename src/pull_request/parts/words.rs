//! Comparing three lists of words or lines. A word has no identity, so each is only counted.
//!
//! ```text
//! base       now        live
//! run a1     run a2     run a1 -v    `-v` is in neither commit, so apply would undo it
//! run a1     run a2     run a3       the change rewrites `a1`, and so did someone else
//! ```

use rustc_hash::FxHashMap;

use super::known::HOLE;
use crate::freshness::is_another_scalar;
use crate::model::Value;

/// Among more words than these, no spelling of one is looked for.
const MOST_RESPELLED: usize = 200;

/// What apply does to the words in which live differs from the base.
pub enum LiveWords {
    /// There are none, or the pull request has them too.
    Kept,
    Undone,
    /// They may be what an unknown piece of the base's value comes to.
    Unknown,
    /// The pull request rewrites a word that is plainly another one live.
    Overwritten,
    /// It rewrites one that live lacks, or may only spell another way.
    ThirdValue,
}

/// How often a word is in the base's value, in the pull request's and in the live one.
#[derive(Clone, Copy, Default)]
struct Occurrences {
    base: usize,
    now: usize,
    live: usize,
}

pub struct WordCounts<'w> {
    base: Vec<&'w str>,
    live: Vec<&'w str>,
    counts: FxHashMap<&'w str, Occurrences>,
    /// The words that are not wholly known.
    holes: Occurrences,
}

impl<'w> WordCounts<'w> {
    pub fn count([base, now, live]: [Vec<&'w str>; 3]) -> WordCounts<'w> {
        let mut counts: FxHashMap<&str, Occurrences> = FxHashMap::default();
        let as_counted = |word: &&'w str| if word.contains(HOLE) { HOLE } else { *word };

        for word in base.iter().map(as_counted) {
            counts.entry(word).or_default().base += 1;
        }
        for word in now.iter().map(as_counted) {
            counts.entry(word).or_default().now += 1;
        }
        for word in live.iter().map(as_counted) {
            counts.entry(word).or_default().live += 1;
        }

        WordCounts {
            holes: counts.remove(HOLE).unwrap_or_default(),
            base,
            live,
            counts,
        }
    }

    pub fn fate(&self) -> LiveWords {
        let mut restored = 0;
        let mut only_live = 0;
        let mut only_at_base = 0;
        let mut only_now = 0;
        for &Occurrences { base, now, live } in self.counts.values() {
            restored += base.min(now).saturating_sub(live);
            only_live += live.saturating_sub(base.max(now));
            only_at_base += base.saturating_sub(now.max(live));
            only_now += now.saturating_sub(base.max(live));
        }

        // These are the base's words that the change rewrites, and that live lacks too.
        let rewritten = only_at_base.min(only_now);
        let may_be_restored = only_at_base > rewritten && self.holes.now > self.holes.base;
        let has_extra_words = only_live > rewritten;

        if restored > 0 || may_be_restored || (has_extra_words && self.holes.base == 0) {
            LiveWords::Undone
        } else if has_extra_words {
            LiveWords::Unknown
        } else if only_live > 0 && !self.may_be_respelled() {
            LiveWords::Overwritten
        } else if rewritten > 0 {
            LiveWords::ThirdValue
        } else {
            LiveWords::Kept
        }
    }

    /// Whether each word that only live has may be the provider's spelling of one of the base's,
    /// as an ARN is of a name.
    fn may_be_respelled(&self) -> bool {
        let mut not_live = Vec::new();
        let mut only_live = Vec::new();
        for (word, &Occurrences { base, now, live }) in &self.counts {
            if base > live {
                not_live.push(Value::string(*word));
            } else if live > base.max(now) {
                only_live.push(Value::string(*word));
            }
        }

        let has_a_spelling = |live: &Value| {
            let mut written = not_live.iter();
            written.any(|written| !is_another_scalar("", written, live))
        };
        only_live.len() <= MOST_RESPELLED && only_live.iter().all(has_a_spelling)
    }

    /// Whether the words that the base and live share are in another order live.
    pub fn are_reordered(&self) -> bool {
        let is_shared = |word: &&&str| {
            let counts = self.counts.get(**word);
            counts.is_some_and(|counts| counts.base == counts.live)
        };
        let base = self.base.iter().filter(is_shared);
        !base.eq(self.live.iter().filter(is_shared))
    }
}
