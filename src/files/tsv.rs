//! A table as editors, spreadsheets and git leave it. Columns are read by name.
//!
//! This is read as one row, and the title and the added column are there again when it is written:
//!
//! ```text
//! Our drift
//! Ticket;Decision;Address;Attribute
//! OPS-1;accept;aws_sqs_queue.jobs;delay_seconds
//! ```

use std::borrow::Cow;
use std::fmt::Display;
use std::path::Path;

use csv::{ReaderBuilder, StringRecord};

use super::conflict;

const DELIMITERS: [char; 3] = ['\t', ';', ','];
const BOM: &str = "\u{feff}";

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
    added_columns: Vec<String>,
}

pub struct TsvRow {
    pub line: usize,
    /// One for each known column, in the order in which they were asked for.
    pub cells: Vec<String>,
    pub added: Vec<String>,
}

#[derive(Default)]
pub struct Tsv {
    pub extras: Extras,
    pub rows: Vec<TsvRow>,
    pub header_line: usize,
    /// The known columns that the header lacks, whose cells are empty.
    pub missing: Vec<&'static str>,
}

/// A row of the file that is not blank.
struct WrittenRow {
    line: usize,
    cells: StringRecord,
}

impl WrittenRow {
    fn cell(&self, position: usize) -> &str {
        self.cells.get(position).unwrap_or_default().trim()
    }

    fn filled_cells(&self) -> Vec<String> {
        let filled = self
            .cells
            .iter()
            .map(str::trim)
            .filter(|cell| !cell.is_empty());
        filled.map(str::to_owned).collect()
    }
}

impl Tsv {
    /// Reads the cells of `columns`. The header is the first line that names all the `required` columns.
    pub fn parse(text: &str, columns: &[&'static str], required: &[&str]) -> Result<Tsv, TsvError> {
        let mut text = Cow::from(text);
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n").into();
        }
        if let Some(index) = text.lines().position(conflict::is_marker) {
            let cause = "there is a git conflict marker; tftriage record settles the conflict \
                         where the two sides touched different rows";
            return Err(TsvError::at(index + 1, cause));
        }
        if text.trim().is_empty() {
            return Ok(Tsv::default());
        }

        let no_header = || {
            let required = required.join(", ");
            let cause =
                format!("no header names the columns {required}; restore it, with tabs between");
            TsvError::at(1, cause)
        };
        let delimiter = text.lines().find_map(|line| {
            let mut delimiters = DELIMITERS.into_iter();
            delimiters.find(|delimiter| is_header(line.split(*delimiter), required))
        });

        let mut written = written_rows(&text, delimiter.ok_or_else(no_header)?)?;
        let header_at = written
            .iter()
            .position(|row| is_header(row.cells.iter(), required));
        let header = written.remove(header_at.ok_or_else(no_header)?);

        let is_another_header =
            |row: &&WrittenRow| row.cells != header.cells && is_header(row.cells.iter(), required);
        if let Some(second) = written.iter().find(is_another_header) {
            let cause = "there is a second header with other columns, as merge=union leaves one. Undo the \
                         merge, take merge=union out of .gitattributes on this branch, merge again, and run record";
            return Err(TsvError::at(second.line, cause));
        }

        Tsv::of(&header, &written, columns)
    }

    fn of(
        header: &WrittenRow,
        written: &[WrittenRow],
        columns: &[&'static str],
    ) -> Result<Tsv, TsvError> {
        let names: Vec<String> = header.cells.iter().map(column_name).collect();
        let mut table = Tsv {
            header_line: header.line,
            ..Tsv::default()
        };

        let known =
            positions_of(columns, &names).map_err(|cause| TsvError::at(header.line, cause))?;
        for (column, position) in columns.iter().zip(&known) {
            if position.is_none() {
                table.missing.push(column);
            }
        }

        let mut added = Vec::new();
        for (position, name) in names.iter().enumerate() {
            let is_used =
                !name.is_empty() || written.iter().any(|row| !row.cell(position).is_empty());
            if is_used && !known.contains(&Some(position)) {
                added.push(position);
                table
                    .extras
                    .added_columns
                    .push(header.cell(position).to_owned());
            }
        }

        for row in written {
            // Sorting a whole sheet can put rows above the header. Those have more cells than a title.
            if row.line < header.line && row.filled_cells().len() < 3 {
                table.extras.above.push(row.filled_cells());
                continue;
            }
            // A merge can repeat the header.
            if row.cells == header.cells {
                continue;
            }
            if (names.len()..row.cells.len()).any(|position| !row.cell(position).is_empty()) {
                let cause = "the row has more cells than the header; take out the stray tab, or \
                             name the column";
                return Err(TsvError::at(row.line, cause));
            }

            let cell = |position: Option<usize>| position.map_or("", |at| row.cell(at)).to_owned();
            table.rows.push(TsvRow {
                line: row.line,
                cells: known.iter().copied().map(cell).collect(),
                added: added.iter().copied().map(Some).map(cell).collect(),
            });
        }
        Ok(table)
    }
}

/// Where the header's `names` have each of the known `columns`.
fn positions_of(columns: &[&str], names: &[String]) -> Result<Vec<Option<usize>>, String> {
    let mut positions = Vec::new();

    for column in columns {
        let position = names.iter().position(|name| name == column);
        if position != names.iter().rposition(|name| name == column) {
            return Err(format!("the column `{column}` is there twice; rename one"));
        }
        positions.push(position);
    }
    Ok(positions)
}

/// `decided_on`, for the header's cell `Decided on`.
fn column_name(cell: &str) -> String {
    bare(cell).to_lowercase().replace([' ', '-'], "_")
}

fn bare(cell: &str) -> &str {
    cell.trim_matches(|letter: char| letter.is_whitespace() || letter == '"')
}

fn is_header<'c>(cells: impl Iterator<Item = &'c str> + Clone, required: &[&str]) -> bool {
    // Every row is asked, and the length spares spelling nearly all of their cells.
    let names =
        |cell: &str, column: &str| bare(cell).len() == column.len() && column_name(cell) == column;
    required
        .iter()
        .all(|column| cells.clone().any(|cell| names(cell, column)))
}

fn written_rows(text: &str, delimiter: char) -> Result<Vec<WrittenRow>, TsvError> {
    let mut reader = ReaderBuilder::new()
        .delimiter(delimiter as u8)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());

    let mut rows = Vec::new();
    let mut cells = StringRecord::new();
    let mut start = 0;
    let mut line = 1;
    while reader
        .read_record(&mut cells)
        .map_err(|error| TsvError::at(line, error))?
    {
        // The reader passes over empty lines, so they are in front of the record's own text.
        let written = &text[start..reader.position().byte() as usize];
        let first_line = line + written.len() - written.trim_start_matches('\n').len();

        if !is_quoted_soundly(written.trim_matches('\n'), &cells, delimiter) {
            let cause = "a cell opens with a quote that is unclosed at the cell's end; close it or \
                         take it out";
            return Err(TsvError::at(first_line, cause));
        }
        if cells.iter().any(|cell| !cell.trim().is_empty()) {
            rows.push(WrittenRow {
                line: first_line,
                cells: cells.clone(),
            });
        }

        start += written.len();
        line += written.matches('\n').count();
    }
    Ok(rows)
}

/// Whether the cells spell back to what was written, and none holds what looks like further rows.
/// The csv crate lets a stray quote swallow text, even whole rows.
fn is_quoted_soundly(mut written: &str, cells: &StringRecord, delimiter: char) -> bool {
    for cell in cells {
        let spelled = if written.starts_with('"') {
            Cow::from(quoted(cell))
        } else {
            Cow::from(cell)
        };
        let Some(rest) = written.strip_prefix(&*spelled) else {
            return false;
        };
        if cell.contains('\n') && cell.matches(delimiter).count() * 2 >= cells.len() {
            return false;
        }
        written = rest.strip_prefix(delimiter).unwrap_or_default();
    }
    true
}

fn quoted(cell: &str) -> String {
    format!("\"{}\"", cell.replace('"', "\"\""))
}

impl Extras {
    /// Renames the added columns that have one of these names, so that they stay the team's own.
    pub fn rename_apart_from(&mut self, columns: &[&str]) {
        for added in &mut self.added_columns {
            if columns.contains(&column_name(added).as_str()) {
                *added += " (added)";
            }
        }
    }

    /// The whole file. Each row has the cells of `columns`, and then those of the added columns.
    pub fn text<'c>(
        &self,
        columns: &[&str],
        rows: impl Iterator<Item = Vec<Cow<'c, str>>>,
    ) -> String {
        let mut header = columns.to_vec();
        header.extend(self.added_columns.iter().map(String::as_str));

        let mut out = String::new();
        for cells in &self.above {
            push_line(&mut out, cells);
        }
        push_line(&mut out, &header);
        for mut cells in rows {
            cells.resize(header.len(), Cow::Borrowed(""));
            push_line(&mut out, &cells);
        }
        out
    }
}

/// Adds one line. It quotes only the cells that would be misread without, so that addresses and JSON
/// stay as they are printed.
fn push_line(out: &mut String, cells: &[impl AsRef<str>]) {
    for (position, cell) in cells.iter().enumerate() {
        let cell = cell.as_ref();
        if position > 0 {
            out.push('\t');
        }
        if cell.starts_with('"') || memchr::memchr2(b'\t', b'\n', cell.as_bytes()).is_some() {
            out.push_str(&quoted(cell));
        } else {
            out.push_str(cell);
        }
    }
    out.push('\n');
}

/// Writes a table with the line ends and the BOM that its file has now.
pub fn save(path: &Path, text: &str) -> anyhow::Result<()> {
    let old = super::Input::open_text(path).ok();
    let has_bom = old
        .as_ref()
        .is_some_and(|old| old.bytes().starts_with(BOM.as_bytes()));
    let old_text = old
        .as_ref()
        .and_then(|old| old.text().ok())
        .unwrap_or_default();
    let first_line = old_text.split_inclusive('\n').next().unwrap_or_default();

    let mut text = text.to_owned();
    if first_line.ends_with("\r\n") {
        text = text.replace('\n', "\r\n");
    }
    if has_bom {
        text.insert_str(0, BOM);
    }
    super::replace(path, &text)
}
