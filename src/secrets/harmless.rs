//! Remembering the texts in which a scan found nothing.
//!
//! Where many resources change, most change in the same way: one default tag, one image, one policy.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};
use thread_local::ThreadLocal;

use super::place::Place;
use super::scan::Guessing;
use super::spans::Spans;

/// A longer text is scanned each time, which keeps the memory small.
const LONGEST: usize = 4096;
/// How many texts of one place a thread remembers before it starts afresh.
const REMEMBERED: usize = 1024;

type TextsByPlace = FxHashMap<(Place, Guessing), FxHashSet<Box<str>>>;

/// Its answers hold for one set of known secrets.
#[derive(Default)]
pub struct HarmlessTexts(ThreadLocal<RefCell<TextsByPlace>>);

impl HarmlessTexts {
    /// What `scan` finds in `text`, unless it has found nothing there before in the same place.
    pub fn or_scan(
        &self,
        text: &str,
        place: Place,
        guessing: Guessing,
        scan: impl FnOnce() -> Spans,
    ) -> Spans {
        if text.len() > LONGEST {
            return scan();
        }

        let mut by_place = self.0.get_or_default().borrow_mut();
        let harmless = by_place.entry((place, guessing)).or_default();
        if harmless.contains(text) {
            return Spans::new();
        }

        let spans = scan();
        if spans.is_empty() {
            if harmless.len() == REMEMBERED {
                harmless.clear();
            }
            harmless.insert(text.into());
        }
        spans
    }
}
