//! Results go to standard output, and all else to standard error.

use std::io::{ErrorKind, Write};

use anyhow::{Result, bail};

use crate::model::text;
use crate::render::terminal::Terminal;

pub struct Output {
    pub terminal: Terminal,
    error: Option<std::io::Error>,
}

impl Output {
    pub fn stdout() -> Output {
        Output {
            terminal: Terminal::of_stdout(),
            error: None,
        }
    }

    /// Writes to standard output. A failure stops the printing and not the work, so that the
    /// verdict is still reached.
    pub fn print(&mut self, text: &str) {
        if self.error.is_some() {
            return;
        }

        let written = if self.terminal.colour {
            anstream::stdout().write_all(text.as_bytes())
        } else {
            std::io::stdout().write_all(text.as_bytes())
        };
        self.error = written.err();
    }

    /// Fails if output was lost, as on a full disk. A closed pipe is no failure, and keeps the verdict.
    pub fn finish(self) -> Result<()> {
        match self.error.or_else(|| std::io::stdout().flush().err()) {
            Some(error) if error.kind() != ErrorKind::BrokenPipe => {
                bail!("cannot write the output: {error}")
            }
            _ => Ok(()),
        }
    }
}

pub fn warn(message: &str) {
    let lines: Vec<_> = message.lines().map(text::one_line).collect();
    let _ = writeln!(std::io::stderr(), "tftriage: {}", lines.join("\n"));
}
