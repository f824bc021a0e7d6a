//! Hints to Linux that make large inputs quicker or smaller. None changes a result, so any may fail.

/// Makes the pipe larger. With the usual 64 KiB, its two ends spend much of their time waking each other.
pub fn widen_standard_input() {
    #[cfg(target_os = "linux")]
    let _ = nix::fcntl::fcntl(std::io::stdin(), nix::fcntl::F_SETPIPE_SZ(1 << 20));
}

/// Huge pages spare a tenth of the time, and add some 15 MB to the heap. So they are off at the
/// peak, while all of a large plan is in memory.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
pub fn allow_huge_pages(is_allowed: bool) {
    #[cfg(target_os = "linux")]
    let _ = nix::sys::prctl::set_thp_disable(!is_allowed);
}
