//! What `plan -json` says while it runs. No exit code is believed, since CI wrappers rewrite them.

use std::fmt;
use std::path::Path;

use rustc_hash::FxHashSet;

use crate::files;
use crate::model::{Raw, Value, text};
use crate::secrets::{Redactor, SafeText};

/// One of the engine's errors.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Diagnostic {
    pub summary: SafeText,
    pub detail: SafeText,
    pub address: SafeText,
    /// A file, relative to the stack's folder, and a line.
    pub place: Option<(String, usize)>,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let place = self
            .place
            .as_ref()
            .map(|(file, line)| format!("{file}:{line}"));
        let place = place.unwrap_or_default();

        let mut parts: Vec<&str> = vec![
            &place,
            &self.address,
            self.summary.trim(),
            self.detail.trim(),
        ];
        parts.retain(|part| !part.is_empty());

        let message = parts.join(": ");
        let lines: Vec<_> = message.lines().map(text::one_line).collect();
        formatter.write_str(&lines.join("\n"))
    }
}

/// An error as the engine gave it. Providers quote values, so it has no way to be printed.
#[derive(Default)]
pub struct RawDiagnostic {
    summary: String,
    detail: String,
    address: String,
    place: Option<(String, usize)>,
}

impl RawDiagnostic {
    pub fn new(summary: String, detail: &str) -> RawDiagnostic {
        RawDiagnostic {
            summary,
            detail: console::strip_ansi_codes(detail).into_owned(),
            ..RawDiagnostic::default()
        }
    }

    /// Reads one of the engine's diagnostics. Its snippet of code is left out, because code holds secrets.
    fn of(diagnostic: &Value) -> RawDiagnostic {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let range = diagnostic.get("range");
        let file = files::portable(Path::new(&text(range.get("filename"))));
        let line = range
            .get("start")
            .get("line")
            .scalar()
            .and_then(|line| line.parse().ok());

        RawDiagnostic {
            summary: text(diagnostic.get("summary")),
            detail: text(diagnostic.get("detail")),
            address: text(diagnostic.get("address")),
            place: line.map(|line| (file, line)),
        }
    }

    pub fn mentions(&self, words: &str) -> bool {
        self.summary.contains(words) || self.detail.contains(words)
    }

    pub fn scrubbed(self, redactor: &Redactor) -> Diagnostic {
        Diagnostic {
            summary: redactor.scrub(&self.summary),
            detail: redactor.scrub(&self.detail),
            address: redactor.address(&self.address),
            place: self.place,
        }
    }
}

/// What the stream of one plan showed.
#[derive(Default)]
pub struct Events {
    pub errors: Vec<RawDiagnostic>,
    /// The addresses that were read. Nothing, where a wrapper kept the stream to itself.
    pub refreshed: Option<FxHashSet<String>>,
    /// The addresses whose read began and did not end, in order.
    pub unfinished: Vec<String>,
    /// Terragrunt can add `-target` unseen, and only this warning tells of it in OpenTofu.
    pub is_targeted: bool,
}

impl Events {
    pub fn read(stream: &str) -> Events {
        let mut events = Events::default();

        for event in stream.lines().filter_map(Raw::parse) {
            let event = event.value();
            let address = event.get("hook").get("resource").get("addr").as_str();

            match (event.get("type").as_str(), address) {
                (Some("version"), _) => {
                    events.refreshed.get_or_insert_default();
                }
                (Some("refresh_start"), Some(address)) => {
                    let refreshed = events.refreshed.get_or_insert_default();
                    refreshed.insert(address.to_owned());
                    events.unfinished.push(address.to_owned());
                }
                (Some("refresh_complete"), Some(address)) => {
                    events.unfinished.retain(|begun| begun != address);
                }
                _ => events.add_diagnostic(event.get("diagnostic")),
            }
        }
        events
    }

    fn add_diagnostic(&mut self, diagnostic: &Value) {
        if diagnostic.get("severity").as_str() == Some("error") {
            self.errors.push(RawDiagnostic::of(diagnostic));
        }
        if diagnostic.get("summary").as_str() == Some("Resource targeting is in effect") {
            self.is_targeted = true;
        }
    }
}

/// What `validate -json` said, as the engine gave it.
#[derive(Default)]
pub struct RawValidation {
    pub errors: Vec<RawDiagnostic>,
    /// The warnings of deprecated arguments.
    pub deprecations: Vec<RawDiagnostic>,
}

/// Reads the output of `validate -json`.
pub fn validation(output: &str) -> RawValidation {
    // A wrapper may print its own lines around the JSON.
    let json = output.find('{').zip(output.rfind('}'));
    let json = json.and_then(|(start, end)| Raw::parse(output.get(start..=end)?));
    let diagnostics = json.unwrap_or_default().get("diagnostics").value();

    let mut validation = RawValidation::default();
    for diagnostic in diagnostics.elements() {
        let raw = RawDiagnostic::of(diagnostic);
        let summary = raw.summary.to_lowercase();

        if diagnostic.get("severity").as_str() == Some("error") {
            validation.errors.push(raw);
        } else if summary.contains("deprecated") && !summary.contains("value") {
            validation.deprecations.push(raw);
        }
    }
    validation
}

/// The errors in a stream that someone saved, such as that of `query -json`.
pub fn errors_in(stream: &str) -> Vec<Diagnostic> {
    let diagnostics: Vec<&str> = stream
        .lines()
        .filter(|line| line.contains("\"diagnostic\""))
        .collect();
    let errors = Events::read(&diagnostics.join("\n")).errors;

    let redactor = Redactor::default();
    errors
        .into_iter()
        .map(|error| error.scrubbed(&redactor))
        .collect()
}
