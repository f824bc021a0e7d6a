//! Arguments and exit codes, with one file a command. Results go to standard output, all else to standard error.

mod adopt;
mod args;
mod check;
mod decide;
mod fix;
mod ignores;
mod record;
mod reports;
mod review;
mod stacks;
mod triage;
mod unmanaged;

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::parser::ValueSource;
use clap::{CommandFactory, FromArgMatches};

use crate::gate::Exit;
use crate::model::text;
use crate::render::terminal::Terminal;
use args::{Cli, Command};

/// Runs the command line.
pub fn main() -> ExitCode {
    let mut out = Output {
        terminal: Terminal::of_stdout(),
        error: None,
    };
    let exit = run(&mut out)
        .and_then(|exit| out.finish().map(|()| exit))
        .unwrap_or_else(|error| {
            warn(&format!("{error:#}"));
            Exit::Failed
        });
    ExitCode::from(exit.code())
}

fn run(out: &mut Output) -> Result<Exit> {
    let matches = match Cli::command().try_get_matches() {
        Ok(matches) => matches,
        // clap's own code for a usage error is 2, which here means that a gate found something.
        Err(error) => {
            return Ok(if error.print().is_ok() && !error.use_stderr() {
                Exit::Done
            } else {
                Exit::Failed
            });
        }
    };
    let Cli {
        command,
        triage,
        places,
    } = Cli::from_arg_matches(&matches)?;
    let is_misplaced = |id: &&clap::Id| {
        matches.value_source(id.as_str()) == Some(ValueSource::CommandLine)
            && !["dir", "record_file", "Places", "Cli"].contains(&id.as_str())
    };
    if let (Some(name), Some(_)) = (matches.subcommand_name(), matches.ids().find(is_misplaced)) {
        bail!("put `{name}` before its plan and options, as in: tftriage {name} --help");
    }
    match command {
        None => triage::run(&triage, &places, out),
        Some(Command::Check(args)) => check::run(&args, &places, out),
        Some(Command::Record(args)) => record::run(&args, &places, out),
        Some(Command::Decide(args)) => decide::run(&args, &places, out),
        Some(Command::Ignores(args)) => ignores::run(args, &places, out),
        Some(Command::Fix(args)) => fix::run(&args, &places, out),
        Some(Command::Unmanaged(args)) => unmanaged::run(&args, &places, out),
        Some(Command::Adopt(args)) => adopt::run(&args, &places, out),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "tftriage", &mut script);
            out.print(&String::from_utf8_lossy(&script));
            Ok(Exit::Done)
        }
    }
}

struct Output {
    terminal: Terminal,
    error: Option<std::io::Error>,
}

impl Output {
    /// A failed write stops the printing and not the work, so that the verdict is still reached.
    fn print(&mut self, text: &str) {
        if self.error.is_none() {
            self.error = match self.terminal.colour {
                true => anstream::stdout().write_all(text.as_bytes()).err(),
                false => std::io::stdout().write_all(text.as_bytes()).err(),
            };
        }
    }

    /// A closed pipe keeps the verdict; a full disk does not.
    fn finish(&mut self) -> Result<()> {
        match self
            .error
            .take()
            .or_else(|| std::io::stdout().flush().err())
        {
            Some(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
                bail!("cannot write the output: {error}")
            }
            _ => Ok(()),
        }
    }
}

fn warn(message: &str) {
    let lines: Vec<_> = message.lines().map(text::one_line).collect();
    let _ = writeln!(std::io::stderr(), "tftriage: {}", lines.join("\n"));
}
