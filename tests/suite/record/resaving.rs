//! The ways in which editors and spreadsheets save a record again.

#[derive(Clone, Copy, Debug)]
pub enum Resaving {
    Utf16,
    WindowsWithEmptyRows,
    Quoted,
    ColumnsReversed,
    RowsReversed,
    Capitals,
    Semicolons,
}

pub const RESAVINGS: [Resaving; 7] = [
    Resaving::Utf16,
    Resaving::WindowsWithEmptyRows,
    Resaving::Quoted,
    Resaving::ColumnsReversed,
    Resaving::RowsReversed,
    Resaving::Capitals,
    Resaving::Semicolons,
];

/// The record's cells, saved again in one of those ways.
pub fn resaved(text: &str, way: Resaving) -> Vec<u8> {
    let mut lines: Vec<Vec<String>> = text
        .lines()
        .map(|line| line.split('\t').map(str::to_owned).collect())
        .collect();

    match way {
        Resaving::Utf16 => {
            let with_bom = format!("\u{feff}{text}");
            return with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect();
        }
        Resaving::WindowsWithEmptyRows => {
            return format!("\u{feff}{}", text.replace('\n', "\r\n\t\t\r\n")).into();
        }

        Resaving::Quoted | Resaving::Semicolons => {
            for cell in lines.iter_mut().flatten() {
                *cell = format!("\"{}\"", cell.replace('"', "\"\""));
            }
        }
        Resaving::Capitals => {
            for cell in lines.iter_mut().flatten() {
                if ["accept", "decision", "open"].contains(&cell.as_str()) {
                    *cell = format!(" {} ", cell.to_uppercase());
                }
            }
        }
        Resaving::ColumnsReversed => {
            for cells in &mut lines {
                cells.reverse();
            }
        }
        Resaving::RowsReversed => lines.reverse(),
    }

    let delimiter = match way {
        Resaving::Semicolons => ";",
        _ => "\t",
    };
    let lines = lines.iter().map(|cells| cells.join(delimiter) + "\n");
    String::from_iter(lines).into()
}
