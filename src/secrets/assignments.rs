//! Names and values in text that is no document: `password=…` in a script, or a template that does not parse.

use std::ops::Range;

use super::looks;
use super::names::{is_name_byte, split_off_name};
use super::place::Place;
use super::words::{PAIR_NAMES, PAIR_VALUES, SECRET_OBJECT_FIELDS, SMALL_WORDS, TYPE_NAMES};

/// How far from a separator its name is looked for.
const REACH: usize = 256;

/// Longer ones first, since a shorter one starts each of them.
const QUOTES: [&str; 6] = ["\"\"\"", "'''", "\\\"", "\\'", "\"", "'"];

/// How quotes are written inside a string of SQL, YAML or PowerShell: `EXECUTE '… PASSWORD ''x'''`.
const DOUBLED_QUOTES: [&str; 2] = ["''", "\"\""];

/// Where a value without quotes ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ValueEnd {
    /// It has the line to itself, and a password can hold anything.
    Line,
    /// Among other settings, as in `a=1&b=2`.
    Setting,
    /// An argument of a command.
    Word,
}

/// Adds to `spans` each value that `text` assigns to the name of a secret.
pub fn find(text: &str, spans: &mut Vec<Range<usize>>) {
    let mut finder = AssignmentFinder {
        text,
        pair_value: None,
        is_secret_manifest: is_secret_manifest(text),
    };
    let mut covered = 0;

    for at in memchr::memchr3_iter(b'=', b':', b'>', text.as_bytes()) {
        if at < covered {
            continue;
        }
        let Some(Assigned { span, is_secret }) = finder.assigned(at) else {
            continue;
        };

        // Skipping a long value keeps the time linear.
        if is_secret || span.len() > REACH {
            covered = span.end;
        }
        if is_secret {
            spans.push(span);
        }
    }
}

/// Whether it says `kind: Secret`, as the manifest of a Kubernetes Secret does.
fn is_secret_manifest(text: &str) -> bool {
    memchr::memchr_iter(b'S', text.as_bytes()).any(|at| {
        let Some(after) = text[at..].strip_prefix("Secret") else {
            return false;
        };
        let before = text[..at].trim_end_matches([' ', '"', '\'', ':']);
        before.ends_with("kind") && !after.starts_with(char::is_alphanumeric)
    })
}

struct AssignmentFinder<'t> {
    text: &'t str,
    /// The place that the last `name: …` gives to the next `value: …`.
    pair_value: Option<Place>,
    is_secret_manifest: bool,
}

/// A value whose name may be a secret's.
struct Assigned {
    span: Range<usize>,
    is_secret: bool,
}

/// The text around one `=`, `:` or `>`.
///
/// ```text
/// export DB_PASSWORD = "plumtree"
/// lead   name        ^ rest
/// ```
struct Assignment<'t> {
    separator: u8,
    /// What comes before the name, as far back as [`REACH`].
    lead: &'t str,
    /// The part of `lead` that is on the name's own line.
    indent: &'t str,
    name: &'t str,
    is_name_quoted: bool,
    /// Where the separator is.
    at: usize,
    /// Where the value starts.
    start: usize,
    /// All the text from there on.
    rest: &'t str,
}

impl<'t> Assignment<'t> {
    /// Reads around the separator at `at`, unless that has no name or is part of an operator.
    fn around(text: &'t str, at: usize) -> Option<Assignment<'t>> {
        let separator = text.as_bytes()[at];
        let mut before = &text[text.floor_char_boundary(at.saturating_sub(REACH))..at];
        let after = &text[at + 1..];

        // What a secret's name is compared with is that secret: `if (token != "…")`.
        let is_comparison = separator == b'='
            && before.ends_with(['=', '!'])
            && after.trim_start_matches(' ').starts_with(['"', '\'']);
        if is_comparison {
            before = before.trim_end_matches(['=', '!']);
        }

        // Go's and make's `:=` and `?=`, and the shell's `${NAME:=…}`.
        if separator == b'=' {
            before = before.strip_suffix([':', '?']).unwrap_or(before);
        }

        let (lead, name) = split_off_name(before);
        let is_operator = after.starts_with(['=', ':']) || after.starts_with("//");
        // `<label>Password:</label>`
        let is_label = after.trim_start_matches(' ').starts_with("</");
        if name.is_empty() || is_operator || is_label || (separator == b'>' && !lead.ends_with('<'))
        {
            return None;
        }

        let after_arrow = after.strip_prefix('>').unwrap_or(after);
        let fallback = after.strip_prefix('-').filter(|_| lead.ends_with("${"));
        let rest = fallback
            .unwrap_or(after_arrow)
            .trim_start_matches([' ', '\t']);
        Some(Assignment {
            separator,
            lead,
            indent: lead.rsplit('\n').next().unwrap_or_default(),
            name,
            is_name_quoted: before.ends_with(['"', '\'']),
            at,
            start: text.len() - rest.len(),
            rest,
        })
    }

    /// The place of the braces that it stands in, as in `tokens { agent = "…" }`, if that is a secret's.
    fn parent(&self) -> Place {
        let brace = memchr::memrchr2(b'{', b'}', self.lead.as_bytes());
        let Some(opening) = brace.filter(|at| self.lead.as_bytes()[*at] == b'{') else {
            return Place::TEXT;
        };

        let (_, name) = split_off_name(self.lead[..opening].trim_end_matches([' ', '=', ':']));
        match Place::TEXT.child(name) {
            place if place.is_secret() => place,
            _ => Place::TEXT,
        }
    }

    /// The value as a heredoc or a YAML block.
    fn block(&self) -> Range<usize> {
        self.start..self.start + block_length(self.rest, self.indent.len())
    }

    /// Whether it gives a variable of PowerShell, PHP or JavaScript something without quotes.
    fn assigns_code(&self) -> bool {
        let declares =
            self.lead.ends_with('$') || matches!(self.indent.trim(), "var" | "let" | "const");
        declares && !self.rest.starts_with(['"', '\'', '\\'])
    }

    /// Whether the quote after it closes the string that it stands in, as in the prompt `"Password: " x`.
    fn ends_a_string(&self) -> bool {
        ['"', '\''].into_iter().any(|quote| {
            let is_open = !self.is_name_quoted && self.indent.matches(quote).count() % 2 == 1;
            let after = self.rest.strip_prefix(quote);
            is_open
                && after.is_some_and(|after| {
                    after.is_empty() || after.starts_with([' ', '\n', ';', ')'])
                })
        })
    }

    /// Whether code passes a variable on, or gives a type: `connect(password=db_password)`, `(password: str)`.
    fn passes_a_variable(&self) -> bool {
        let is_listed =
            self.lead.ends_with('(') || self.lead.ends_with(", ") || self.lead.ends_with("{ ");
        let length = self
            .rest
            .bytes()
            .take(REACH)
            .take_while(|byte| is_name_byte(*byte))
            .count();
        let (value, after) = self.rest.split_at(length);

        is_listed
            && (after.starts_with([',', ')']) || after.starts_with(" }"))
            && !value.contains(|letter: char| letter.is_ascii_digit() || letter == '-')
            && (TYPE_NAMES.has_any_case(value)
                || (self.indent.contains('(') && is_called_alike(self.name, value)))
    }

    /// Whether it only looks like the assignment of a secret, given its `value` from `value_start` on.
    fn has_another_use(&self, value: &str, value_start: usize) -> bool {
        // A command that manages secrets is told which one.
        if self.name == "--secret" && self.indent.contains(" secrets ") {
            return looks::is_wordy(value);
        }
        if self.separator != b':' {
            return false;
        }

        // In `arn:aws:secretsmanager:…:secret:name` and in `token:read` a colon assigns nothing.
        if value_start == self.at + 1 && !self.is_name_quoted {
            return self.lead.ends_with(':') || (looks::is_wordy(value) && self.name != "pass");
        }
        value_start == self.start && is_prose(self.rest)
    }
}

impl AssignmentFinder<'_> {
    /// The value that the separator at `at` assigns, if its name may be a secret's.
    fn assigned(&mut self, at: usize) -> Option<Assigned> {
        let text = self.text;
        let assignment = Assignment::around(text, at)?;
        let Assignment {
            name, start, rest, ..
        } = assignment;

        if self.is_secret_manifest && SECRET_OBJECT_FIELDS.contains(&name) {
            let block = assignment.block();
            let length = text[block.clone()].trim_start().len();
            return Some(Assigned {
                span: block.end - length..block.end,
                is_secret: true,
            });
        }

        let place = self.place_of(name, rest, assignment.parent());
        if !place.may_give_away()
            || assignment.assigns_code()
            || assignment.passes_a_variable()
            || assignment.ends_a_string()
        {
            return None;
        }

        let span = if assignment.separator == b'>' {
            start..start + rest.find('<').unwrap_or(rest.len())
        } else if opens_a_block(rest) {
            return Some(Assigned {
                span: assignment.block(),
                is_secret: place.is_secret(),
            });
        } else if place.is_secret() && matches!(assignment.indent.trim(), "" | "-" | "#" | "export")
        {
            value_at(text, start, ValueEnd::Line)?
        } else {
            value_at(text, start, ValueEnd::Setting)?
        };

        let value = &text[span.clone()];
        let is_secret = !assignment.has_another_use(value, span.start) && place.gives_away(value);
        Some(Assigned { span, is_secret })
    }

    /// The place that `name` gives its value. A `name: …` is remembered for the `value: …` after it.
    fn place_of(&mut self, name: &str, value: &str, parent: Place) -> Place {
        if PAIR_NAMES.contains(&name) {
            let given = value
                .trim_start_matches(['"', '\'', '\\'])
                .bytes()
                .take(REACH);
            let given: String = given
                .take_while(|byte| is_name_byte(*byte) || *byte == b'/')
                .map(char::from)
                .collect();
            self.pair_value = Some(Place::TEXT.child(&given));
        } else if PAIR_VALUES.contains(&name) {
            return self.pair_value.take().unwrap_or(Place::TEXT);
        }
        parent.child(name)
    }
}

/// `password` and `self.db_password`.
fn is_called_alike(name: &str, variable: &str) -> bool {
    let qualifier = variable.strip_suffix(name);
    qualifier.is_some_and(|qualifier| qualifier.is_empty() || qualifier.ends_with(['.', '_']))
}

/// Whether it starts with three plain words, as in `Token: issued by the gateway`.
fn is_prose(text: &str) -> bool {
    let line = text[..text.floor_char_boundary(REACH)]
        .lines()
        .next()
        .unwrap_or_default();
    let words: Vec<&str> = line.split(' ').collect();
    let is_plain = |word: &&str| {
        word.bytes()
            .all(|byte| byte.is_ascii_alphabetic() || b".,".contains(&byte))
            || (word.len() <= 3 && word.parse::<u16>().is_ok())
    };
    let is_small = |word: &&str| SMALL_WORDS.has_any_case(word);

    words.len() >= 3 && words[..3].iter().all(is_plain) && words.iter().any(is_small)
}

fn opens_a_block(value: &str) -> bool {
    ["<<", "|\n", "|-", "|\r", ">\n", ">-"]
        .iter()
        .any(|opener| value.starts_with(opener))
}

/// The length of a heredoc, or of a YAML block whose key has this indentation.
fn block_length(value: &str, indent: usize) -> usize {
    let mut lines = value.split_inclusive('\n');
    let opener = lines.next().unwrap_or_default();
    let belongs = |line: &&str| match opener.strip_prefix("<<") {
        Some(delimiter) => line.trim() != delimiter.trim_start_matches('-').trim(),
        None => {
            let is_directive = line.starts_with("{{") || line.starts_with("%{");
            is_directive || line.trim().is_empty() || line.len() - line.trim_start().len() > indent
        }
    };

    let length = opener.len() + lines.take_while(belongs).map(str::len).sum::<usize>();
    value[..length].trim_end().len()
}

/// The value that starts at `start`, without its quotes. A list or a map is none.
pub fn value_at(text: &str, start: usize, extent: ValueEnd) -> Option<Range<usize>> {
    // SQL has `N'…'`, and Python `b"…"`.
    let has_prefix = matches!(
        text.as_bytes()[start..],
        [b'N' | b'b' | b'r' | b'f', b'"' | b'\'', ..]
    );
    let start = start + usize::from(has_prefix);
    let rest = &text[start..];

    if let Some(quote) = opening_quote(rest) {
        let length = quoted_length(&rest[quote.len()..], quote);
        return Some(start + quote.len()..start + quote.len() + length);
    }
    if rest.starts_with(['{', '[']) {
        return None;
    }

    // The word that says how to read a credential is not part of it.
    let scheme = ["Bearer ", "Basic ", "token ", "Token "]
        .into_iter()
        .find(|scheme| rest.starts_with(scheme));
    let start = start + scheme.map_or(0, str::len);

    Some(unquoted_at(text, start, extent))
}

/// The quote that `text` starts with. Two are an empty string, unless a value follows them at once.
fn opening_quote(text: &str) -> Option<&'static str> {
    let ends_a_value = |next: char| next.is_whitespace() || ",;)]}>&|\\\"'".contains(next);
    let doubled = DOUBLED_QUOTES.into_iter().find(|quote| {
        let inside = text.strip_prefix(quote);
        inside.is_some_and(|inside| inside.starts_with(|next| !ends_a_value(next)))
    });

    doubled.or_else(|| QUOTES.into_iter().find(|quote| text.starts_with(quote)))
}

/// How much of `inside` comes before the closing `quote`. In `'it''s'` the two quotes stand for one.
fn quoted_length(inside: &str, quote: &str) -> usize {
    let mut closers = inside.match_indices(quote).map(|(at, _)| at);

    while let Some(at) = closers.next() {
        let goes_on = quote == "'"
            && inside[at..]
                .strip_prefix("''")
                .is_some_and(|after| after.starts_with(char::is_alphanumeric));
        if goes_on {
            closers.next();
        } else if !inside[..at].ends_with('\\') {
            return at;
        }
    }
    inside.len()
}

/// The value without quotes that starts at `start`.
fn unquoted_at(text: &str, start: usize, extent: ValueEnd) -> Range<usize> {
    let ends: &[char] = match extent {
        ValueEnd::Line => &['\r', '\n'],
        ValueEnd::Setting => &['\r', '\n', ' ', '\t', '&', ';', ',', '}', '"', '\''],
        ValueEnd::Word => &['\r', '\n', ' ', '\t', ';', '"', '\''],
    };

    let mut end = start;
    loop {
        end += text[end..].split(ends).next().unwrap_or_default().len();

        // A backslash at the end of a line carries the value on to the next.
        let after = &text[end..];
        let next_line = after.strip_prefix("\r\n").or(after.strip_prefix('\n'));
        match next_line {
            Some(next_line) if text[start..end].ends_with('\\') => {
                let goes_on = match extent {
                    ValueEnd::Line => next_line.trim_start_matches([' ', '\t']),
                    _ => next_line,
                };
                end = text.len() - goes_on.len();
            }
            _ => return start..start + text[start..end].trim_end().len(),
        }
    }
}
