//! Users' text in Markdown. It goes into code spans, where it can neither format, link nor mention.

use crate::model::text;

/// The most characters in one span.
const LONGEST: usize = 1000;

/// `text` as a code span, for a table's cell.
pub fn code(text: &str) -> String {
    in_cell(&span(text))
}

/// Escapes Markdown for a table's cell, where a pipe would end it even inside a code span.
pub fn in_cell(markdown: &str) -> String {
    markdown.replace('|', "\\|")
}

/// `text` as a code span, outside a table.
pub fn span(text: &str) -> String {
    let line = text::one_line(text);
    if line.trim().is_empty() {
        return String::new();
    }
    let line = text::truncate(&line, LONGEST);

    let backticks = line.split(|letter| letter != '`').map(str::len);
    let fence = "`".repeat(backticks.max().unwrap_or(0) + 1);
    let space = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{space}{line}{space}{fence}")
}

/// A sentence that may hold users' text. Plain words stay as they are, and all else becomes code:
///
/// ```text
/// It was renamed to aws_vpc.main, says @ops.     It was renamed to `aws_vpc.main`, says `@ops`.
/// ```
pub fn prose(sentence: &str) -> String {
    let line = text::one_line(sentence);
    let line = text::truncate(&line, LONGEST);
    let mut words = Vec::new();

    for word in words_and_blocks(&line) {
        let word = word.as_str();
        let bare = word.trim_end_matches(['.', ',', ':', ';']);
        let punctuation = &word[bare.len()..];

        if bare.is_empty() {
            words.push(span(word));
        } else if is_plain(bare.trim_start_matches('(').trim_end_matches(')')) {
            words.push(word.to_owned());
        } else {
            words.push(span(bare) + punctuation);
        }
    }
    words.join(" ")
}

/// The words of a line, where a block such as `moved { from = a, to = b }` is one.
fn words_and_blocks(line: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut is_in_block = false;

    for word in line.split_whitespace() {
        is_in_block |= word == "{";
        match words.last_mut() {
            Some(block) if is_in_block => block.extend([" ", word]),
            _ => words.push(word.to_owned()),
        }
        is_in_block &= !word.starts_with('}');
    }
    words
}

/// A word or a number, such as `provider's` or `2027-01-04`. `GH-12` is neither, and would be a link.
fn is_plain(word: &str) -> bool {
    let is_word = word.starts_with(char::is_alphabetic)
        && word
            .chars()
            .all(|letter| letter.is_alphabetic() || matches!(letter, '-' | '\''));
    let is_number = word.starts_with(|letter: char| letter.is_ascii_digit())
        && word
            .bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b'-');

    // By chance, a commit's id can be all digits or all letters.
    let is_commit = word.len() >= 10 && word.bytes().all(|byte| byte.is_ascii_hexdigit());

    (is_word || is_number) && !is_commit
}

#[cfg(test)]
mod tests {
    use super::prose;

    #[test]
    fn a_block_is_one_span() {
        assert_eq!(
            prose("add moved { from = a.b, to = a.c }, then plan"),
            "add `moved { from = a.b, to = a.c }`, then plan"
        );
    }

    #[test]
    fn a_commit_is_code_whatever_its_characters() {
        for commit in ["a61806cf18", "4061806718", "abcdefabcd"] {
            assert_eq!(prose(&format!("on {commit}.")), format!("on `{commit}`."));
        }
    }

    #[test]
    fn prose_keeps_words_and_puts_all_else_in_code() {
        assert_eq!(
            prose("It's (now) aws_vpc.main, says @ops: see GH-12 or www.example.com."),
            "It's (now) `aws_vpc.main`, says `@ops`: see `GH-12` or `www.example.com`."
        );
        assert_eq!(
            prose("<b>a</b> :smile: `x`"),
            "`<b>a</b>` `:smile`: `` `x` ``"
        );
    }
}
