//! Work on all threads, unless there is so little that starting them would cost more.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, Once, mpsc};

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

/// As much as the main thread has, since a job does all that it would.
const STACK_BYTES: usize = 8 << 20;

/// Up to this many resources or rows are done on the calling thread.
pub const SMALL: usize = 48;

/// About what one resource adds to a plan, over all sections.
pub const ITEM_BYTES: usize = 4096;

/// How many batches each thread gets, so that one slow batch does not keep the others waiting.
const BATCHES_PER_THREAD: usize = 8;

/// How many items a thread takes at once, where there is nothing to set up.
const MOST_AT_ONCE: usize = 128;

static IS_ONLY_JOB: AtomicBool = AtomicBool::new(false);

/// Promises that the program does one job, from this thread, and then ends. The thread does its share
/// in place of waiting, which spares starting one thread and waking two for each step.
pub fn start_the_only_job() {
    IS_ONLY_JOB.store(true, Ordering::Relaxed);
}

/// The number of threads that work is shared among, which starts them.
pub fn threads() -> usize {
    static STARTED: Once = Once::new();

    STARTED.call_once(|| {
        let mut builder = ThreadPoolBuilder::new().stack_size(STACK_BYTES);
        if IS_ONLY_JOB.load(Ordering::Relaxed) {
            builder = builder.use_current_thread();
        }

        // This fails only in a program that uses the library and has set up the threads itself.
        let _ = builder.build_global();
    });
    rayon::current_num_threads()
}

fn takes_threads(items: usize) -> bool {
    items > SMALL && threads() > 1
}

/// For items that are each much work, such as files to parse.
pub fn map_large<'i, I: Sync, T: Send>(
    items: &'i [I],
    each: impl Fn(&'i I) -> T + Sync + Send,
) -> Vec<T> {
    if items.len() > 1 && threads() > 1 {
        items.par_iter().with_max_len(1).map(each).collect()
    } else {
        items.iter().map(each).collect()
    }
}

/// Does two pieces of work, side by side if they are about more than a few `items`.
pub fn both<A: Send, B: Send>(
    items: usize,
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    if !takes_threads(items) {
        (first(), second())
    } else {
        rayon::join(first, second)
    }
}

/// Does `work`, and beside it a `chore` on so many `bytes` of a text.
pub fn beside<T: Send>(
    bytes: usize,
    work: impl FnOnce() -> T + Send,
    chore: impl FnOnce() + Send,
) -> T {
    let (result, ()) = both(bytes / ITEM_BYTES, work, chore);
    result
}

/// Leaves a `chore` on so many `bytes` of a text to another thread, and does not wait for it.
pub fn meanwhile(bytes: usize, chore: impl FnOnce() + Send + 'static) {
    if takes_threads(bytes / ITEM_BYTES) {
        rayon::spawn(chore);
    } else {
        chore();
    }
}

/// Maps items that are each little work.
pub fn map_all<'i, I: Sync, T: Send>(
    items: &'i [I],
    each: impl Fn(&'i I) -> T + Sync + Send,
) -> Vec<T> {
    if !takes_threads(items.len()) {
        items.iter().map(each).collect()
    } else {
        let size = small_batch_size(items.len());
        items.par_iter().with_max_len(size).map(each).collect()
    }
}

/// For work that has something to set up or to gather, once for many items.
pub fn map_batches<'i, I: Sync, T: Send>(
    items: &'i [I],
    each: impl Fn(&'i [I]) -> T + Sync + Send,
) -> Vec<T> {
    if !takes_threads(items.len()) {
        vec![each(items)]
    } else {
        items
            .par_chunks(batch_size(items.len()))
            .with_max_len(1)
            .map(each)
            .collect()
    }
}

/// The same, with a tool that is costly to set up. Each thread makes one, for all of its batches.
pub fn map_batches_with<'i, I: Sync, Tool, T: Send>(
    items: &'i [I],
    set_up: impl Fn() -> Tool + Sync,
    each: impl Fn(&Tool, &'i [I]) -> T + Sync,
) -> Vec<T> {
    if !takes_threads(items.len()) {
        return vec![each(&set_up(), items)];
    }

    let waiting = Mutex::new(items.chunks(small_batch_size(items.len())).enumerate());
    let next_batch = || waiting.lock().ok()?.next();
    let work = |_| {
        let tool = set_up();
        let mut results = Vec::new();
        while let Some((position, batch)) = next_batch() {
            results.push((position, each(&tool, batch)));
        }
        discard(tool);
        results
    };

    let workers = (0..threads()).into_par_iter().with_max_len(1);
    let mut results: Vec<(usize, T)> = workers.flat_map_iter(work).collect();
    results.sort_unstable_by_key(|(position, _)| *position);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Like [`map_batches`], for work that changes the items.
pub fn map_batches_mut<I: Send, T: Send>(
    items: &mut [I],
    each: impl Fn(&mut [I]) -> T + Sync + Send,
) -> Vec<T> {
    if !takes_threads(items.len()) {
        vec![each(items)]
    } else {
        let size = batch_size(items.len());
        items
            .par_chunks_mut(size)
            .with_max_len(1)
            .map(each)
            .collect()
    }
}

/// Changes items that are each little work.
pub fn change_all<I: Send>(items: &mut [I], each: impl Fn(&mut I) + Sync + Send) {
    map_batches_mut(items, |batch| {
        for item in batch {
            each(item);
        }
    });
}

/// Setting up may take as long as all the items do, so the number of batches has a bound.
fn batch_size(items: usize) -> usize {
    (SMALL / 2).max(items.div_ceil(BATCHES_PER_THREAD * threads()))
}

/// Where a batch costs nothing to set up, small ones keep all threads busy to the end.
fn small_batch_size(items: usize) -> usize {
    items
        .div_ceil(BATCHES_PER_THREAD * threads())
        .min(MOST_AT_ONCE)
}

/// Frees `value`, unless the program is about to end. That takes as long as making it did.
pub fn discard<T>(value: T) {
    if IS_ONLY_JOB.load(Ordering::Relaxed) {
        std::mem::forget(value);
    }
}

/// The same for many items, on all threads.
pub fn discard_all<T: Send>(items: Vec<T>) {
    if !IS_ONLY_JOB.load(Ordering::Relaxed) && takes_threads(items.len()) {
        items.into_par_iter().for_each(drop);
    } else {
        discard(items);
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
