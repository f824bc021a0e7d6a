//! Ctrl-C and its like, put off while there is something to clean up.

use std::sync::Once;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};

static GUARDS: AtomicUsize = AtomicUsize::new(0);
static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static FROM_TERMINAL: AtomicBool = AtomicBool::new(false);

/// While one exists a signal is only noted, so that destructors remove plan files and undo edits.
pub struct SignalGuard(());

impl SignalGuard {
    pub fn new() -> SignalGuard {
        static HANDLER: Once = Once::new();

        GUARDS.fetch_add(1, SeqCst);
        HANDLER.call_once(set_handler);
        SignalGuard(())
    }
}

impl Drop for SignalGuard {
    fn drop(&mut self) {
        GUARDS.fetch_sub(1, SeqCst);
    }
}

pub fn is_interrupted() -> bool {
    INTERRUPTED.load(SeqCst)
}

/// Whether the terminal sent the signal, and so sent it to this program's children too.
pub fn came_from_terminal() -> bool {
    FROM_TERMINAL.load(SeqCst)
}

/// Says whether the program should end at once.
fn note_signal(from_terminal: bool) -> bool {
    FROM_TERMINAL.store(from_terminal, SeqCst);
    INTERRUPTED.store(true, SeqCst);
    GUARDS.load(SeqCst) == 0
}

#[cfg(unix)]
fn set_handler() {
    use nix::libc::{_exit, c_int, c_void, siginfo_t};
    use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};

    extern "C" fn on_signal(_: c_int, about: *mut siginfo_t, _: *mut c_void) {
        // SAFETY: the kernel gives a valid `siginfo_t`, and `_exit` may be called in a handler.
        unsafe {
            let has_no_sender = (*about).si_pid() == 0;
            if note_signal(has_no_sender) {
                _exit(1);
            }
        }
    }

    // With a handler, a limit on file sizes gives an error where it would end the program.
    extern "C" fn on_file_too_large(_: c_int) {}

    let action = |handler| SigAction::new(handler, SaFlags::SA_RESTART, SigSet::empty());
    // SAFETY: the handlers touch only atomics.
    unsafe {
        for signal in [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP] {
            let _ = sigaction(signal, &action(SigHandler::SigAction(on_signal)));
        }
        let _ = sigaction(
            Signal::SIGXFSZ,
            &action(SigHandler::Handler(on_file_too_large)),
        );
    }
}

#[cfg(not(unix))]
fn set_handler() {
    // It fails only where a program that embeds this one has a handler of its own.
    let _ = ctrlc::set_handler(|| {
        if note_signal(true) {
            std::process::exit(1);
        }
    });
}
