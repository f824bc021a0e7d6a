//! Hints to Linux that make large inputs quicker or smaller. None changes a result, so any may fail.

use std::sync::Arc;

use memmap2::Mmap;

use super::MIB;
use crate::parallel;

/// Below this size, to clear a plan's huge pages takes longer than they save.
const SMALL_PLAN: u64 = 2 * MIB;
/// From this size on, a plan takes most of the memory that is used.
const LARGE_PLAN: u64 = 32 * MIB;

/// Makes the pipe larger. With the usual 64 KiB, its two ends spend much of their time waking each other.
pub fn widen_standard_input() {
    #[cfg(target_os = "linux")]
    let _ = nix::fcntl::fcntl(std::io::stdin(), nix::fcntl::F_SETPIPE_SZ(1 << 20));
}

/// Huge pages spare a tenth of the time, and add some 15 MB to the heap. So they are off at the
/// peak, while all of a large plan is in memory.
pub fn expect_plan_of(size: u64) {
    allow_huge_pages((SMALL_PLAN..LARGE_PLAN).contains(&size));
}

/// For a plan that was read from a stream. That fills huge pages, so a large one keeps them.
pub fn expect_streamed_plan_of(size: u64) {
    allow_huge_pages(size >= SMALL_PLAN);
}

/// Which thread gives back memory.
#[derive(Clone, Copy)]
pub enum Releaser {
    ThisThread,
    /// It must have time, or the memory stays until it has.
    AnotherThread,
}

/// Gives back a part of a large plan, which is then past the peak.
#[cfg_attr(not(unix), allow(unused_variables))]
pub fn release(map: &Arc<Mmap>, offset: usize, length: usize, releaser: Releaser) {
    if (map.len() as u64) < LARGE_PLAN {
        return;
    }

    let map = map.clone();
    let give_back = move || {
        // SAFETY: the pages of a read-only map of a file are read from it again if they are touched.
        #[cfg(unix)]
        let _ = unsafe {
            map.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, offset, length)
        };
        allow_huge_pages(true);
    };

    match releaser {
        Releaser::ThisThread => give_back(),
        Releaser::AnotherThread => parallel::meanwhile(length, give_back),
    }
}

#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
fn allow_huge_pages(is_allowed: bool) {
    #[cfg(target_os = "linux")]
    let _ = nix::sys::prctl::set_thp_disable(!is_allowed);
}

/// Does `read`, which goes through `map` from its start, while another thread maps the pages ahead of it.
pub fn while_paging_in<T: Send>(map: &Mmap, read: impl FnOnce() -> T + Send) -> T {
    let page_in = || {
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::PopulateRead);
    };

    parallel::beside(map.len(), read, page_in)
}
