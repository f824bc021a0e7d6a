//! A table as editors, spreadsheets and git leave it. Columns are read by name.

use std::borrow::Cow;
use std::fmt::Display;
use std::path::Path;

use csv::{ReaderBuilder, StringRecord};

/// What is wrong with a file, and where.
#[derive(Debug)]
pub struct TsvError {
    line: usize,
    cause: String,
}

impl TsvError {
    pub fn at(line: usize, cause: impl Display) -> TsvError {
        TsvError {
            line,
            cause: cause.to_string(),
        }
    }

    pub fn in_file(self, path: &Path) -> anyhow::Error {
        anyhow::anyhow!(
            "{}, line {}: {}. The file was left as it is.",
            path.display(),
            self.line,
            self.cause
        )
    }
}

/// What people put around the known columns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Extras {
    /// Lines above the header, such as a title.
    above: Vec<Vec<String>>,
    pub added_columns: Vec<String>,
}

pub struct TsvRow<const N: usize> {
    pub line: usize,
    pub cells: [String; N],
    pub added: Vec<String>,
}

pub struct Tsv<const N: usize> {
    pub extras: Extras,
    pub rows: Vec<TsvRow<N>>,
}

fn column_name(cell: &str) -> String {
    cell.trim_matches(|letter: char| letter.is_whitespace() || letter == '"')
        .to_lowercase()
        .replace([' ', '-'], "_")
}

impl<const N: usize> Tsv<N> {
    pub fn parse(text: &str, columns: &[&str; N], required: &[&str]) -> Result<Tsv<N>, TsvError> {
        let text = if text.contains('\r') {
            text.replace("\r\n", "\n").replace('\r', "\n").into()
        } else {
            Cow::from(text)
        };
        let is_marker = |line: &str| {
            ["<<<<<<<", ">>>>>>>", "|||||||"]
                .iter()
                .any(|marker| line.starts_with(marker))
                || line == "======="
        };
        if let Some(index) = text.lines().position(is_marker) {
            return Err(TsvError::at(
                index + 1,
                "there is a git conflict marker; finish the merge first",
            ));
        }
        let is_header = |names: &[String]| {
            required
                .iter()
                .all(|name| names.iter().any(|found| found == name))
        };
        let delimiter = text.lines().find_map(|line| {
            ['\t', ';', ','].into_iter().find(|delimiter| {
                is_header(&line.split(*delimiter).map(column_name).collect::<Vec<_>>())
            })
        });
        if text.trim().is_empty() {
            return Ok(Tsv {
                extras: Extras::default(),
                rows: Vec::new(),
            });
        }
        let no_header = || {
            TsvError::at(
                1,
                format!(
                    "no header names the columns {}; restore it, with tabs between",
                    required.join(", ")
                ),
            )
        };
        let mut lines = records(&text, delimiter.ok_or_else(no_header)?)?;
        let names_of = |record: &StringRecord| record.iter().map(column_name).collect::<Vec<_>>();
        let at = lines
            .iter()
            .position(|(_, record)| is_header(&names_of(record)))
            .ok_or_else(no_header)?;
        let (header_line, header) = lines.remove(at);
        let names = names_of(&header);
        if let Some(twice) = columns
            .iter()
            .find(|column| names.iter().filter(|name| name == column).count() > 1)
        {
            return Err(TsvError::at(
                header_line,
                format!("the column `{twice}` is there twice; rename one"),
            ));
        }
        let positions = columns.map(|column| names.iter().position(|name| name == column));
        let is_used = |index: usize| {
            lines.iter().any(|(_, record)| {
                record
                    .get(index)
                    .is_some_and(|cell| !cell.trim().is_empty())
            })
        };
        let added: Vec<usize> = (0..header.len())
            .filter(|&index| {
                !positions.contains(&Some(index)) && (!names[index].is_empty() || is_used(index))
            })
            .collect();
        let mut extras = Extras {
            above: Vec::new(),
            added_columns: added
                .iter()
                .map(|&index| header[index].trim().to_owned())
                .collect(),
        };
        let mut rows = Vec::with_capacity(lines.len());
        for (index, (line, record)) in lines.iter().enumerate() {
            let filled = || record.iter().map(str::trim).filter(|cell| !cell.is_empty());
            let cell = |position: usize| record.get(position).unwrap_or_default().trim().to_owned();
            // Sorting a whole sheet can put rows above the header, and a union merge can repeat the header.
            if index < at && filled().count() < 3 {
                extras.above.push(filled().map(str::to_owned).collect());
            } else if record
                .iter()
                .skip(header.len())
                .any(|cell| !cell.trim().is_empty())
            {
                return Err(TsvError::at(
                    *line,
                    "the row has more cells than the header; take out the stray tab, or name the column",
                ));
            } else if *record != header {
                let cells = positions.map(|position| position.map(cell).unwrap_or_default());
                rows.push(TsvRow {
                    line: *line,
                    cells,
                    added: added.iter().copied().map(cell).collect(),
                });
            }
        }
        Ok(Tsv { extras, rows })
    }
}

/// The records that are not blank, each with its line.
fn records(text: &str, delimiter: char) -> Result<Vec<(usize, StringRecord)>, TsvError> {
    let mut reader = ReaderBuilder::new()
        .delimiter(delimiter as u8)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let (mut records, mut start, mut line) = (Vec::new(), 0, 1);
    let mut record = StringRecord::new();
    while reader
        .read_record(&mut record)
        .map_err(|error| TsvError::at(line, error))?
    {
        let written = &text[start..reader.position().byte() as usize];
        let first_line = line + written.len() - written.trim_start_matches('\n').len();
        if !is_quoted_soundly(written.trim_matches('\n'), &record, delimiter) {
            return Err(TsvError::at(
                first_line,
                "a cell opens with a quote that is unclosed at the cell's end; close it or take it out",
            ));
        }
        if record.iter().any(|cell| !cell.trim().is_empty()) {
            records.push((first_line, record.clone()));
        }
        start += written.len();
        line += written.matches('\n').count();
    }
    Ok(records)
}

/// The csv crate lets a stray quote swallow text, even whole rows. Sound cells spell back to what was written.
fn is_quoted_soundly(mut written: &str, record: &StringRecord, delimiter: char) -> bool {
    record.iter().all(|cell| {
        let spelled = if written.starts_with('"') {
            Cow::from(quoted(cell))
        } else {
            cell.into()
        };
        let holds_rows = cell.contains('\n') && cell.matches(delimiter).count() * 2 >= record.len();
        let rest = written.strip_prefix(&*spelled);
        written = rest
            .and_then(|rest| rest.strip_prefix(delimiter))
            .unwrap_or_default();
        rest.is_some() && !holds_rows
    })
}

fn quoted(cell: &str) -> String {
    format!("\"{}\"", cell.replace('"', "\"\""))
}

impl Extras {
    /// Quotes only the cells that would be misread without, so that addresses and JSON stay as they are printed.
    pub fn text<'c>(
        &self,
        columns: &[&str],
        rows: impl Iterator<Item = Vec<Cow<'c, str>>>,
    ) -> String {
        let mut out = String::new();
        let mut push_line = |cells: &mut dyn Iterator<Item = &str>| {
            for (index, cell) in cells.enumerate() {
                out.push_str(if index == 0 { "" } else { "\t" });
                let needs_quotes = cell.starts_with('"')
                    || memchr::memchr2(b'\t', b'\n', cell.as_bytes()).is_some();
                if needs_quotes {
                    out.push_str(&quoted(cell))
                } else {
                    out.push_str(cell)
                }
            }
            out.push('\n');
        };
        self.above
            .iter()
            .for_each(|cells| push_line(&mut cells.iter().map(String::as_str)));
        push_line(
            &mut columns
                .iter()
                .copied()
                .chain(self.added_columns.iter().map(String::as_str)),
        );
        for cells in rows {
            let padded = cells
                .iter()
                .map(|cell| &**cell)
                .chain(std::iter::repeat(""));
            push_line(&mut padded.take(columns.len() + self.added_columns.len()));
        }
        out
    }
}

/// Says whether the file changed.
pub fn save_if_changed(path: &Path, text: &str) -> anyhow::Result<bool> {
    let changed = !std::fs::read(path).is_ok_and(|old| old == text.as_bytes());
    if changed {
        super::replace(path, text)?;
    }
    Ok(changed)
}
