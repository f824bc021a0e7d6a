//! Work on all threads, unless there is so little that starting them would cost more.

use std::collections::VecDeque;
use std::sync::{Mutex, mpsc};

use rayon::prelude::*;

/// As much as the main thread has, since a job does all that it would.
const STACK_BYTES: usize = 8 << 20;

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
        // Setting up may take as long as all the items do, so the number of batches has a bound.
        let size = (SMALL / 2).max(items.len() / (4 * rayon::current_num_threads()));
        items.par_chunks(size).map(each).collect()
    }
}

/// For work on each of the results of [`map_batches`].
pub fn for_each_mut<T: Send>(batches: &mut [T], each: impl Fn(&mut T) + Sync + Send) {
    match batches {
        [only] => each(only),
        _ => batches.par_iter_mut().for_each(each),
    }
}

/// Freeing many small values takes as long as making them.
pub fn drop_all<T: Send>(items: Vec<T>) {
    if items.len() > SMALL {
        items.into_par_iter().for_each(drop);
    }
}

/// How jobs that are each a whole stack share the machine.
#[derive(Clone, Copy)]
pub struct Pace {
    pub at_once: usize,
    /// How many jobs may be started past the one whose result is waited for. It bounds the memory.
    pub ahead: usize,
}

/// Does the jobs side by side, and hands their results to `take` in order.
///
/// These threads are not rayon's. A job waits for an engine or for a lock, and a rayon thread that
/// held the lock could meanwhile pick up another job that needs it.
pub fn in_order<J: Sync, T: Send>(
    jobs: &[J],
    pace: Pace,
    work: impl Fn(&J) -> T + Sync,
    mut take: impl FnMut(&J, T),
) {
    if let [only] = jobs {
        return take(only, work(only));
    }

    let (start, started) = mpsc::channel::<(&J, mpsc::Sender<T>)>();
    let started = Mutex::new(started);
    let next_job = || started.lock().ok()?.recv().ok();

    std::thread::scope(|scope| {
        for _ in 0..pace.at_once.min(jobs.len()) {
            let worker = std::thread::Builder::new().stack_size(STACK_BYTES);
            let spawned = worker.spawn_scoped(scope, || {
                while let Some((job, result)) = next_job() {
                    let _ = result.send(work(job));
                }
            });
            spawned.expect("a thread can be started");
        }

        let mut unstarted = jobs.iter();
        let mut results = VecDeque::new();
        for job in jobs {
            for next in unstarted.by_ref().take(pace.ahead.max(1) - results.len()) {
                let (sender, receiver) = mpsc::channel();
                let _ = start.send((next, sender));
                results.push_back(receiver);
            }

            // A job that panicked has no result, and the scope passes its panic on.
            match results.pop_front().map(|result| result.recv()) {
                Some(Ok(result)) => take(job, result),
                _ => break,
            }
        }
        drop(start);
    });
}
