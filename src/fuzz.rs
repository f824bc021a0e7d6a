//! Seeded fuzzing of what tftriage parses itself. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make it go further.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use regex::Regex;
use serde_json::json;

use crate::filter::Filter;
use crate::hcl;
use crate::hcl::syntax::Syntax;
use crate::hcl::write::{self, Layout};
use crate::model::path::{self, Segment};
use crate::model::{Address, Path, Pattern, Step, Value, text};
use crate::record::Record;
use crate::secrets::Redactor;
use crate::triage::Row;

/// The same cases on every run, unless `PROPTEST_RNG_SEED` asks for others.
pub fn seeded() -> Config {
    let mut config = Config {
        failure_persistence: None,
        ..Config::default()
    };
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(2027);
    }
    config
}

/// Any value, of few keys and few scalars, so that elements often resemble each other.
pub fn value() -> impl Strategy<Value = Value<'static>> {
    let scalars = [
        "null", "true", "false", "0", "1", "\"\"", "\"1\"", "\"a\"", "\"A\"", "\"b.\"",
    ];
    let scalar = prop::sample::select(scalars.to_vec())
        .prop_map(|json| crate::model::Raw::parse(json).unwrap().value());
    scalar.prop_recursive(3, 24, 4, |inner| {
        let key = prop::sample::select(vec!["name", "a", "b", "id"]).prop_map(Into::into);
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::List),
            prop::collection::vec((key, inner), 0..4).prop_map(Value::map),
        ]
    })
}

/// Random text made of these pieces. They are what a parser looks for, so it gets further than in noise.
fn soup(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(pieces), 0..24).prop_map(|pieces| pieces.concat())
}

const PATHS: &[&str] = &[
    "module",
    "data",
    ".",
    "[",
    "]",
    "\"",
    "\\",
    "+",
    "0",
    "99999999999",
    "a",
    "é",
    "$${",
    "*",
    "?",
    ":",
    "-",
    " ",
    "class",
];
const TEXTS: &[&str] = &[
    "password",
    "name",
    "value",
    "=",
    ":",
    ": ",
    ">",
    "<",
    "\"",
    "\\\"",
    "'",
    "\n",
    " ",
    "é",
    "://",
    "@",
    "/",
    "--",
    "|\n",
    "<<",
    "x",
    "PRIVATE KEY",
    "-----BEGIN ",
    "-----END",
    "-----",
    "ghp_",
    "cGFzc3dvcmQ9eA==",
    "${",
    "%{",
    "$",
    "EOT",
    "\t",
    "\r",
    "\u{202e}",
];
const RECORDS: &[&str] = &[
    "\t",
    "\n",
    "\r",
    "\"",
    "a.b",
    "accept",
    "é",
    "2030-01-02",
    " ",
    ";",
    "=======",
    "address\tattribute\tdecision\tnote\n",
];
const CODE: &[&str] = &[
    "a",
    " = ",
    "{",
    "}",
    "[",
    "]",
    "\n",
    "\"",
    "é",
    "<<A\n",
    "A",
    "for k in x : ",
    "k => ",
    "? ",
    ": ",
    "#",
    ",",
    "1",
    "${",
    "\r\n",
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn addresses_paths_and_filters_take_any_text(written in soup(PATHS)) {
        let address = Address::parse(&written);
        prop_assert!(written.starts_with(address.unkeyed));
        prop_assert!(written.starts_with(address.module()));

        prop_assert!(path::without_positions(&written).len() <= written.len());
        prop_assert!(!Redactor::default().address(&written).contains('\n'));

        // Only a term that names a field can be wrong.
        prop_assert!(Filter::parse::<Row>(&written).is_ok() || written.contains(':'));
    }

    #[test]
    fn keys_survive_being_written(keys in prop::collection::vec(soup(PATHS), 1..4)) {
        let path = Path(keys.iter().map(|key| Step::Key(key.into())).collect());
        let written = path.text();
        prop_assert_eq!(Path::parse(&written), path);
        let address = format!("module.m{0}.a.b{0}", Segment::Key((&keys[0]).into()));
        prop_assert_eq!(Address::parse(&address).block(), "module.m.a.b");
    }

    #[test]
    fn patterns_agree_with_regular_expressions(
        pattern in "[ab.*?\\[]{0,6}",
        candidate in "[ab.\\[]{0,6}",
    ) {
        let translated = regex::escape(&pattern).replace("\\*", ".*").replace("\\?", ".");
        let expression = Regex::new(&format!("^{translated}$")).unwrap();

        let matches = Pattern::new(&pattern).matches(&candidate);
        prop_assert_eq!(matches, expression.is_match(&candidate));
    }

    #[test]
    fn natural_order_is_an_order(mut words in prop::collection::vec("[01a9\\[]{0,4}", 3)) {
        words.sort_by(|a, b| text::natural_order(a, b));
        prop_assert!(text::natural_order(&words[0], &words[2]).is_le());
        prop_assert_eq!(text::natural_order(&words[0], &words[1]).is_eq(), words[0] == words[1]);
    }

    #[test]
    fn scrubbing_takes_any_text(written in soup(TEXTS)) {
        let shown = Redactor::default().scrub(&written);
        prop_assert!(*shown == *written || shown.contains("(sensitive)"));
    }

    #[test]
    fn a_written_string_reads_back_the_same(written in soup(TEXTS)) {
        let spelled = write::value(&Value::string(&written), Layout::LinesAndHeredocs);
        let code = format!("x = {spelled}\n");

        let body = hcl::parse(&code, Syntax::Native);
        let body = body.unwrap_or_else(|error| panic!("{code}: {error:?}"));

        match body.get("x").and_then(|expr| expr.as_str()) {
            Some(read) => prop_assert_eq!(read, &written, "{}", code),
            None => prop_assert!(code.contains("<<-"), "{}", code),
        }
    }

    #[test]
    fn source_is_parsed_or_refused_with_a_place(written in soup(CODE)) {
        let lines = 1..=written.lines().count() + 1;
        for syntax in [Syntax::Native, Syntax::Json] {
            if let Err(error) = hcl::parse(&written, syntax) {
                prop_assert!(lines.contains(&error.line));
            }
        }
    }

    #[test]
    fn a_record_that_is_read_is_written_back_whole(rest in soup(RECORDS)) {
        let written = format!("address\tattribute\tdecision\tnote\n{rest}");
        if let Ok(record) = Record::parse(&written) {
            prop_assert_eq!(Record::parse(&record.text()).unwrap(), record);
        }
    }

    #[test]
    fn any_values_under_any_masks_give_a_pending_row(
        before in value(),
        after in value(),
        [unknown, before_sensitive, after_sensitive] in prop::array::uniform3(value()),
    ) {
        let parsed = |value: Value| value.json().parse::<serde_json::Value>().unwrap();
        let change = json!({
            "actions": ["update"],
            "before": parsed(before),
            "after": parsed(after),
            "after_unknown": parsed(unknown),
            "before_sensitive": parsed(before_sensitive),
            "after_sensitive": parsed(after_sensitive),
        });
        let plan = json!({"resource_changes": [{"address": "a.b", "change": change}]});

        let rows = crate::triage(plan.to_string().into_bytes(), None).unwrap().rows;
        prop_assert!(rows.iter().any(|row| row.is_pending()));
        for row in &rows {
            prop_assert!(row.values.each().iter().all(|value| !value.holds_secret()));
        }
    }
}
