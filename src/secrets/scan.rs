//! Finding the secrets in one string: in its tree if it is a document, and otherwise word by word.
//!
//! A document's strings are scanned in their turn, so the scan goes down through any mix of formats:
//!
//! ```text
//! {"run": "psql postgres://app:plumtree@db"}   JSON, so each scalar is scanned in its place
//!          psql postgres://app:plumtree@db     no document, so its words are scanned
//!               postgres://app:plumtree@db     a URL, and the place `password` gives `plumtree` away
//! ```

use std::ops::Range;

use super::copies::Copies;
use super::names::is_name_byte;
use super::place::Place;
use super::spans::{Spans, between, merged, shifted};
use super::{assignments, commands, passwords, random, substitutions, tokens};
use crate::document::{self, Content, Document, DocumentFormat, DocumentNode, Unpacked, escapes};
use crate::model::Mark;
use crate::model::json::offset_in;
use crate::model::value::HIDDEN;

/// Strings inside strings are opened this deep.
const NESTING: u8 = 8;
/// Shorter strings have no room for a name and a value, or for anything encoded.
const SHORTEST: usize = 6;
/// After how many of its slashes a path is tried as base64.
const SLASHES: usize = 8;

/// Whether guesses from names and looks apply, which `[secrets] show` can lift.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Guessing {
    On,
    Lifted,
}

impl Guessing {
    /// The weakest mark that still hides.
    pub fn weakest_mark(self) -> Mark {
        match self {
            Guessing::On => Mark::Guess,
            Guessing::Lifted => Mark::Terraform,
        }
    }
}

/// Where `text` holds secrets, in order and without overlaps.
pub fn find(text: &str, place: Place, copies: &Copies, guessing: Guessing) -> Spans {
    let mut scanner = Scanner {
        copies,
        guessing,
        depth: 0,
        budget: document::unpacking_budget(text),
    };
    let mut spans = scanner.all(text, place);

    // A recorded text comes here again, and what was hidden in it must not be hidden by halves.
    if !spans.is_empty() {
        spans.extend(
            text.match_indices(HIDDEN)
                .map(|(start, _)| start..start + HIDDEN.len()),
        );
    }
    merged(spans)
}

struct Scanner<'c> {
    copies: &'c Copies,
    guessing: Guessing,
    depth: u8,
    /// How many more bytes may be unpacked.
    budget: usize,
}

impl Scanner<'_> {
    fn guesses(&self) -> bool {
        self.guessing == Guessing::On
    }

    /// Finds the secrets of every kind in `text`.
    fn all(&mut self, text: &str, place: Place) -> Spans {
        let mut spans = self.by_structure(text, place);
        self.copies
            .find(text, self.guessing.weakest_mark(), &mut spans);
        if self.guesses() && text.len() >= 2 * SHORTEST {
            tokens::find(text, &mut spans);
        }
        spans
    }

    /// Finds the secrets that only reading the text shows. Copies and tokens are left to [`Self::all`],
    /// which finds them in one pass however deep they lie.
    fn by_structure(&mut self, text: &str, place: Place) -> Spans {
        let mut spans = Vec::new();
        if text.len() < SHORTEST || (!place.may_give_away() && is_plain_name(text)) {
            return spans;
        }
        if is_plain_arn(text) {
            return spans;
        }
        if self.depth == NESTING {
            // What is not looked into is not known to be safe.
            spans.push(0..text.len());
            return spans;
        }

        self.depth += 1;
        match document::read(text) {
            Some(document) => self.in_document(text, &document, place, &mut spans),
            None => self.in_words(text, place, &mut spans),
        }
        self.depth -= 1;
        spans
    }

    fn in_part(&mut self, text: &str, part: Range<usize>, place: Place, spans: &mut Spans) {
        let found = self.by_structure(&text[part.clone()], place);
        spans.extend(shifted(found, part.start));
    }

    fn in_document(&mut self, text: &str, document: &Document, place: Place, spans: &mut Spans) {
        let root = match (&document.root.content, document.format) {
            (Content::Map(parts), DocumentFormat::Url) => {
                let host = parts.iter().find(|(name, _)| name == "host");
                place.url(
                    text,
                    host.and_then(|(_, host)| host.text()).unwrap_or_default(),
                )
            }
            _ => Place::TEXT,
        };

        self.in_node(text, &document.root, root, spans);
        for remark in &document.remarks {
            let mut found = Vec::new();
            self.in_words(&text[remark.clone()], Place::TEXT, &mut found);
            spans.extend(shifted(found, remark.start));
        }
    }

    fn in_node(&mut self, text: &str, node: &DocumentNode, place: Place, spans: &mut Spans) {
        match &node.content {
            Content::Scalar(meant) => self.in_scalar(text, node.span.clone(), meant, place, spans),
            Content::List(elements) => {
                let arguments: Option<Vec<&str>> =
                    elements.iter().map(DocumentNode::text).collect();
                if let Some(arguments) = arguments
                    && self.guesses()
                {
                    let secret = commands::secret_arguments(&arguments);
                    spans.extend(secret.into_iter().map(|index| elements[index].span.clone()));
                }
                for element in elements {
                    self.in_node(text, element, place, spans);
                }
            }
            Content::Map(members) => {
                let map = place.map(members.iter().map(|(key, member)| (&**key, member.text())));
                for (key, member) in members {
                    self.in_node(text, member, map.member(key), spans);
                }
            }
        }
    }

    /// Scans the scalar at `span` of `text`, which is `meant` once its escapes are undone.
    fn in_scalar(
        &mut self,
        text: &str,
        span: Range<usize>,
        meant: &str,
        place: Place,
        spans: &mut Spans,
    ) {
        let written = &text[span.clone()];

        if (self.guesses() && place.gives_away(meant))
            || self.copies.is_secret(meant, self.guessing.weakest_mark())
        {
            spans.push(span);
        } else if written == meant {
            self.in_part(text, span, place, spans);
        } else {
            let found = self.all(meant, place);
            if found.is_empty() {
                return;
            }
            match escapes::locate(meant, written, &found) {
                Some(located) => spans.extend(shifted(located, span.start)),
                None => spans.push(span),
            }
        }
    }

    /// Scans a text that is no document, such as a script, a sentence or a single word.
    fn in_words(&mut self, text: &str, place: Place, spans: &mut Spans) {
        let has_words = memchr::memchr3(b' ', b'\t', b'\n', text.trim().as_bytes()).is_some();
        let place = if has_words { Place::TEXT } else { place };

        // What has been read as something else is not random, whatever it looks like.
        let mut understood = self.in_base64(text, spans);
        self.copies.find_hex_digests(text, spans);

        if has_words {
            self.in_blocks(text, spans, &mut understood);
            self.in_substitutions(text, spans);
        }
        if text.contains('\\') {
            for quoted in escapes::quoted_with_escapes(text) {
                let meant = escapes::unescaped(&text[quoted.clone()]);
                self.in_scalar(text, quoted, &meant, Place::TEXT, spans);
            }
        }
        if text.contains("://") {
            self.in_urls(text, place, spans, &mut understood);
        }

        if self.guesses() {
            assignments::find(text, spans);
            if has_words || memchr::memchr3(b'@', b'(', b':', text.as_bytes()).is_some() {
                commands::find(text, spans);
            }

            for region in between(merged(understood), text.len()) {
                random::find(text, region.clone(), place, spans);
                passwords::find(text, region, place, spans);
            }
        }
    }

    /// Scans the PEM blocks and the heredocs of a script, and notes where they are in `understood`.
    fn in_blocks(&mut self, text: &str, spans: &mut Spans, understood: &mut Spans) {
        for block in tokens::pem_blocks(text) {
            if !block.is_public && self.guesses() {
                spans.push(block.span.clone());
            }
            understood.push(block.span);
        }

        for Heredoc { opener, body } in heredocs(text) {
            if self.guesses() {
                commands::find_in_heredoc(text, opener, &text[body.clone()], spans);
            }
            self.in_part(text, body.clone(), Place::TEXT, spans);
            understood.push(body);
        }
    }

    /// Scans what `sed` is told to write.
    fn in_substitutions(&mut self, text: &str, spans: &mut Spans) {
        for substitutions::Replacement { span, place } in substitutions::find(text) {
            self.in_scalar(text, span.clone(), &text[span], place, spans);
        }
    }

    /// Scans each URL in a text as a document, and notes where it is in `understood`.
    fn in_urls(&mut self, text: &str, place: Place, spans: &mut Spans, understood: &mut Spans) {
        for url in document::url::find(text) {
            if let Some(document) = document::url::read(&text[url.clone()]) {
                let mut found = Vec::new();
                self.in_document(&text[url.clone()], &document, place, &mut found);
                spans.extend(shifted(found, url.start));
                understood.push(url);
            }
        }
    }

    /// Hides all of any base64 that holds a secret, and gives the runs that hold a harmless text.
    fn in_base64(&mut self, text: &str, spans: &mut Spans) -> Spans {
        let mut harmless = Vec::new();

        for run in document::base64_runs(text) {
            let slashes = text[run.clone()].match_indices('/').take(SLASHES);
            let starts = slashes.map(|(slash, _)| run.start + slash + 1);

            for start in [run.start].into_iter().chain(starts) {
                let span = start..run.end;
                match document::unpack(&text[span.clone()], &mut self.budget) {
                    Some(Unpacked::Unreadable) if self.guesses() => spans.push(span),
                    Some(Unpacked::Bytes(bytes)) if self.copies.is_digest(&bytes) => {
                        spans.push(span)
                    }
                    Some(Unpacked::Text(inner)) if self.holds_secret(&inner) => spans.push(span),
                    Some(Unpacked::Text(inner)) if document::is_body(&inner) => harmless.push(span),
                    _ => continue,
                }
                break;
            }
        }
        harmless
    }

    fn holds_secret(&mut self, unpacked: &str) -> bool {
        self.copies
            .is_secret(unpacked, self.guessing.weakest_mark())
            || self
                .all(unpacked, Place::TEXT)
                .iter()
                .any(|span| !span.is_empty())
    }
}

/// Whether it is a short name in lower case, which no rule would hide. Most strings are.
fn is_plain_name(text: &str) -> bool {
    let mut digits_in_segment = 0;
    let mut segment = 0;

    for byte in text.bytes() {
        match byte {
            b'a'..=b'z' => segment += 1,
            b'0'..=b'9' => {
                segment += 1;
                digits_in_segment += 1;
            }
            b'-' | b'_' | b'.' | b'/' => {
                segment = 0;
                digits_in_segment = 0;
            }
            _ => return false,
        }
        if segment >= 20 || (segment >= 8 && digits_in_segment > 0) {
            return false;
        }
    }
    true
}

/// Whether it is an ARN and nothing more. Policies are full of these.
fn is_plain_arn(text: &str) -> bool {
    let is_plain = |byte: u8| is_name_byte(byte) || matches!(byte, b':' | b'/' | b'*');
    text.starts_with("arn:") && text.bytes().all(is_plain)
}

struct Heredoc<'t> {
    /// The line with the `<<`.
    opener: &'t str,
    /// It is often a document.
    body: Range<usize>,
}

fn heredocs(text: &str) -> Vec<Heredoc<'_>> {
    let mut heredocs = Vec::new();
    if !text.contains("<<") {
        return heredocs;
    }

    let mut opener = "";
    let mut open: Option<(&str, usize)> = None;

    for line in text.split_inclusive('\n') {
        let start = offset_in(text, line).expect("the line is in the text");
        match open {
            Some((delimiter, body_start)) if line.trim() == delimiter => {
                let body = body_start..start;
                heredocs.push(Heredoc { opener, body });
                open = None;
            }
            Some(_) => {}
            None => {
                opener = line.trim_end();
                open = delimiter(line).map(|delimiter| (delimiter, start + line.len()));
            }
        }
    }
    heredocs
}

/// The word that ends the heredoc which this line opens, if it opens one.
fn delimiter(line: &str) -> Option<&str> {
    let (_, after) = line.split_once("<<")?;
    let word = after.trim_start_matches(['-', ' ', '\'', '"']);
    let delimiter = word
        .split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
        .next()?;
    delimiter
        .starts_with(char::is_alphabetic)
        .then_some(delimiter)
}
