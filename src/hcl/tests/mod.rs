//! Seeded fuzzing: valid files, with a few stretches replaced by pieces of syntax.

pub mod invariants;

use proptest::prelude::*;
use proptest::sample::{Index, select};

const SAMPLES: [&str; 4] = [
    "a \"b\" {\n  c = [for k, v in d.*.e : \"${k}é\" if !v] # f\n  g = <<-H\n  %{ if i ~}\n  H\n  j { k = -1.5 }\n}\n",
    "a = { b = c(1, d...), (e) : f[0] ? 1 + 2 : null }\r\n",
    "a: &a\n  b: 'é' # c\n  d:\n  - |\n    e\n  -\n  - {f: [1, ~]}\ng:\n  <<: *a\n",
    r#"{"resource": {"a": {"b": [{"c": "${d}é", "lifecycle": {"e": [1.5, null]}}]}}}"#,
];

const PIECES: [&str; 36] = [
    "", " ", "\n", "\r", "\t", "é", "\u{feff}", "\"", "'", "\\", "{", "}", "[", "]", "(", ")",
    "${", "%{", "~}", "%{endif}", "<<H\n", "#", "/*", ",", ":", "=", ".", "*", "-", "- ", "? ",
    "&a ", "!", "|", "0", "for ",
];

proptest! {
    #![proptest_config(crate::fuzz::seeded())]

    #[test]
    fn any_text_is_read_with_true_spans_or_refused_with_a_place(
        sample in select(&SAMPLES[..]),
        changes in prop::collection::vec((any::<Index>(), 0..6_usize, select(&PIECES[..])), 0..4),
    ) {
        let mut text = sample.to_owned();
        for (place, length, piece) in changes {
            let start = text.floor_char_boundary(place.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + length), piece);
        }
        invariants::check(&text);
    }
}
