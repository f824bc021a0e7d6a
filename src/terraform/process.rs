//! Running one child process, with progress and an orderly end on Ctrl-C.

use std::io::{BufRead, BufReader, IsTerminal, Read};
use std::process::{Child, Command, Stdio};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static GUARDS: AtomicUsize = AtomicUsize::new(0);

/// While one exists, a signal becomes an error, so that destructors remove plan files and undo edits.
pub struct SignalGuard(());

impl SignalGuard {
    pub fn new() -> SignalGuard {
        static HANDLER: Once = Once::new();
        GUARDS.fetch_add(1, SeqCst);
        HANDLER.call_once(|| {
            // It fails only where a program that embeds this one has a handler of its own.
            let _ = ctrlc::set_handler(|| {
                INTERRUPTED.store(true, SeqCst);
                if GUARDS.load(SeqCst) == 0 {
                    std::process::exit(1);
                }
            });
        });
        SignalGuard(())
    }
}

impl Drop for SignalGuard {
    fn drop(&mut self) {
        GUARDS.fetch_sub(1, SeqCst);
    }
}

pub struct Finished {
    pub stdout: Vec<u8>,
    pub stderr: String,
    pub succeeded: bool,
}

pub fn run(mut command: Command, label: &str) -> Result<Finished> {
    ensure!(!INTERRUPTED.load(SeqCst), "interrupted");
    // In a group of its own it gets one signal, from here. Two would make it quit with the state locked.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let spawned = command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn();
    let mut child = spawned.with_context(|| format!("cannot run {label}"))?;
    let (stdout, mut stderr) = (
        child.stdout.take().context("no pipe")?,
        child.stderr.take().context("no pipe")?,
    );
    let progress = spinner(label);
    let output = std::thread::scope(|scope| -> Result<Finished> {
        let printed = scope.spawn(|| read_counting(stdout, &progress));
        let complained = scope.spawn(move || {
            let mut bytes = Vec::new();
            stderr
                .read_to_end(&mut bytes)
                .map(|_| String::from_utf8_lossy(&bytes).into_owned())
        });
        let mut told = false;
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            }
            if INTERRUPTED.load(SeqCst) && !std::mem::replace(&mut told, true) {
                interrupt(&child);
            }
            progress.tick();
            std::thread::sleep(Duration::from_millis(20));
        };
        let (stdout, stderr) = (
            printed.join().expect("reading does not panic")?,
            complained.join().expect("reading does not panic")?,
        );
        Ok(Finished {
            stdout,
            stderr,
            succeeded: status.success(),
        })
    });
    progress.finish_and_clear();
    ensure!(!INTERRUPTED.load(SeqCst), "interrupted");
    output
}

fn spinner(label: &str) -> ProgressBar {
    if !std::io::stderr().is_terminal() {
        eprintln!("Running {label}");
    }
    let style = ProgressStyle::with_template("{spinner} {prefix} {elapsed} {msg}")
        .expect("a valid template");
    ProgressBar::new_spinner()
        .with_style(style)
        .with_prefix(label.to_owned())
}

fn read_counting(stdout: impl Read, progress: &ProgressBar) -> std::io::Result<Vec<u8>> {
    let (mut reader, mut bytes, mut refreshed) = (BufReader::new(stdout), Vec::new(), 0);
    loop {
        let start = bytes.len();
        if reader.read_until(b'\n', &mut bytes)? == 0 {
            return Ok(bytes);
        }
        if bytes[start..]
            .trim_ascii_end()
            .ends_with(b"\"refresh_complete\"}")
        {
            refreshed += 1;
            progress.set_message(format!("{refreshed} refreshed"));
        }
    }
}

#[cfg(unix)]
fn interrupt(child: &Child) {
    let _ = nix::sys::signal::killpg(
        nix::unistd::Pid::from_raw(child.id().cast_signed()),
        nix::sys::signal::SIGINT,
    );
}

/// A console sends Ctrl-C to every process on it.
#[cfg(not(unix))]
fn interrupt(_: &Child) {}
