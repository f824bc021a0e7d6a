//! Work on all threads, unless there is so little that starting them would cost more.

use rayon::prelude::*;

/// Up to this many resources or rows are done on the calling thread.
pub const SMALL: usize = 512;

pub fn map_all<'i, I: Sync, T: Send>(
    items: &'i [I],
    each: impl Fn(&'i I) -> T + Sync + Send,
) -> Vec<T> {
    if items.len() <= SMALL {
        items.iter().map(each).collect()
    } else {
        items.par_iter().map(each).collect()
    }
}

/// For work that has something to set up or to gather, once for many items.
pub fn map_batches<'i, I: Sync, T: Send>(
    items: &'i [I],
    each: impl Fn(&'i [I]) -> T + Sync + Send,
) -> Vec<T> {
    if items.len() <= SMALL {
        vec![each(items)]
    } else {
        items.par_chunks(SMALL / 2).map(each).collect()
    }
}
