//! Asking the processor for a part of a plan a moment before it is read.
//!
//! A large plan does not fit the processor's cache. A step that takes a short look at each resource
//! would spend most of its time waiting for memory. These are hints, and change no result.

use prefetch_index::prefetch_index;

const CACHE_LINE: usize = 64;

/// Past this much of a text, the processor fetches the rest by itself.
const MOST_BYTES: usize = 1024;

pub fn text(text: &str) {
    for offset in (0..text.len().min(MOST_BYTES)).step_by(CACHE_LINE) {
        prefetch_index(text, offset);
    }
}

/// Goes over the items, and while one is in use, fetches the `texts` of the next.
pub fn each<'i, Item, const COUNT: usize>(
    items: &'i [Item],
    texts: impl Fn(&'i Item) -> [&'i str; COUNT],
) -> impl Iterator<Item = &'i Item> {
    items.iter().enumerate().map(move |(position, item)| {
        if let Some(next) = items.get(position + 1) {
            texts(next).into_iter().for_each(text);
        }
        item
    })
}
