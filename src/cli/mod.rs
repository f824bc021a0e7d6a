//! The command line: its arguments, the jobs that they mean, and one file a command.

mod args;
mod job;
mod jobs;
mod output;
mod reports;

mod adopt;
mod check;
mod code_alone;
mod decide;
mod fix;
mod ignores;
mod join;
mod record;
mod review;
mod triage;
mod unmanaged;

use std::io::ErrorKind;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::parser::ValueSource;
use clap::{ArgMatches, CommandFactory, FromArgMatches};

use crate::gate::Exit;
use args::{Cli, Command};
use output::{Output, warn};

/// Runs the command line.
pub fn main() -> ExitCode {
    let mut out = Output::stdout();
    let result = run(&mut out).and_then(|exit| out.finish().map(|()| exit));

    let exit = result.unwrap_or_else(|error| {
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
            let failure = error.print().err();
            let is_printed = failure.is_none_or(|failure| failure.kind() == ErrorKind::BrokenPipe);
            let is_help = is_printed && !error.use_stderr();
            return Ok(if is_help { Exit::Done } else { Exit::Failed });
        }
    };
    ensure_command_comes_first(&matches)?;

    let Cli {
        command,
        triage,
        places,
    } = Cli::from_arg_matches(&matches)?;
    match command {
        None => triage::run(&triage, &places, out),
        Some(Command::Check(args)) => check::run(&args, &places, out),
        Some(Command::Record(args)) => record::run(&args, &places, out),
        Some(Command::Decide(args)) => decide::run(&args, &places, out),
        Some(Command::Ignores(args)) => ignores::run(&args, &places, out),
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

/// In `tftriage plan.json check`, the plan would go to the triage, and `check` would not see it.
fn ensure_command_comes_first(matches: &ArgMatches) -> Result<()> {
    let Some(name) = matches.subcommand_name() else {
        return Ok(());
    };

    for argument in Cli::command().get_arguments() {
        let is_given =
            matches.value_source(argument.get_id().as_str()) == Some(ValueSource::CommandLine);
        if is_given && !argument.is_global_set() {
            bail!("put `{name}` before its plan and options, as in: tftriage {name} --help");
        }
    }
    Ok(())
}
