//! Running one child process, which may ask on the terminal, and ends in order on Ctrl-C.

use std::io::{BufRead, BufReader, IsTerminal, Read};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::signals;

const POLL: Duration = Duration::from_millis(5);

/// How often a person at a terminal hears that a long plan is getting on. It is a new line each
/// time: a spinner would draw over a prompt for a one-time code.
const PROGRESS: Duration = Duration::from_secs(10);

pub struct Finished {
    pub stdout: Vec<u8>,
    pub stderr: String,
    pub succeeded: bool,
}

/// Runs a command to its end, and collects its output. `label` is what messages call it.
pub fn run(mut command: Command, label: &str) -> Result<Finished> {
    ensure!(!signals::is_interrupted(), "interrupted");

    let group = ProcessGroup::choose(&mut command);
    command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command
        .spawn()
        .with_context(|| format!("cannot run {label}"))?;
    let stdout = child.stdout.take().context("no pipe")?;
    let stderr = child.stderr.take().context("no pipe")?;

    let refreshed = AtomicUsize::new(0);
    let finished = std::thread::scope(|scope| -> Result<Finished> {
        let stdout = scope.spawn(|| read_counting(stdout, &refreshed));
        let stderr = scope.spawn(|| read_counting(stderr, &refreshed));
        let status = wait(&mut child, group, label, &refreshed)?;

        let stderr = stderr.join().expect("reading does not panic")?;
        Ok(Finished {
            stdout: stdout.join().expect("reading does not panic")?,
            stderr: String::from_utf8_lossy(&stderr).into_owned(),
            succeeded: status.success(),
        })
    });

    ensure!(!signals::is_interrupted(), "interrupted");
    finished
}

fn wait(
    child: &mut Child,
    group: ProcessGroup,
    label: &str,
    refreshed: &AtomicUsize,
) -> Result<ExitStatus> {
    let mut was_interrupted = false;
    let mut last_report = Instant::now();
    let mut reported = 0;

    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        if signals::is_interrupted() && !was_interrupted {
            was_interrupted = true;
            group.interrupt(child);
        }

        let count = refreshed.load(Relaxed);
        if count > reported && last_report.elapsed() > PROGRESS && std::io::stderr().is_terminal() {
            eprintln!("{label}: {count} refreshed");
            last_report = Instant::now();
            reported = count;
        }
        std::thread::sleep(POLL);
    }
}

/// Reads a pipe to its end, and counts the objects that it says were refreshed.
fn read_counting(pipe: impl Read, refreshed: &AtomicUsize) -> std::io::Result<Vec<u8>> {
    let mut reader = BufReader::new(pipe);
    let mut bytes = Vec::new();

    loop {
        let start = bytes.len();
        if reader.read_until(b'\n', &mut bytes)? == 0 {
            return Ok(bytes);
        }
        if bytes[start..]
            .trim_ascii_end()
            .ends_with(b"\"refresh_complete\"}")
        {
            refreshed.fetch_add(1, Relaxed);
        }
    }
}

/// Which process group the child is in. It must get one signal and no more: at a second, Terraform
/// quits with the state still locked.
#[derive(Clone, Copy, PartialEq)]
enum ProcessGroup {
    /// Only the terminal's foreground group may read from it, as a credential helper or ssh does.
    /// Ctrl-C reaches that whole group by itself.
    Ours,
    /// With no terminal, a signal that is meant for this group reaches the child only from here.
    #[cfg(unix)]
    ItsOwn,
}

#[cfg(unix)]
impl ProcessGroup {
    fn choose(command: &mut Command) -> ProcessGroup {
        if std::fs::File::open("/dev/tty").is_ok() {
            return ProcessGroup::Ours;
        }
        std::os::unix::process::CommandExt::process_group(command, 0);
        ProcessGroup::ItsOwn
    }

    fn interrupt(self, child: &Child) {
        use nix::sys::signal::{SIGINT, kill, killpg};

        let id = nix::unistd::Pid::from_raw(child.id().cast_signed());
        let _ = match self {
            ProcessGroup::Ours if signals::came_from_terminal() => Ok(()),
            ProcessGroup::Ours => kill(id, SIGINT),
            ProcessGroup::ItsOwn => killpg(id, SIGINT),
        };
    }
}

/// A console sends Ctrl-C to every process on it.
#[cfg(not(unix))]
impl ProcessGroup {
    fn choose(_: &mut Command) -> ProcessGroup {
        ProcessGroup::Ours
    }

    fn interrupt(self, _: &Child) {
        debug_assert!(signals::came_from_terminal());
    }
}
