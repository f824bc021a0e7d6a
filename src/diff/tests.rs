//! Respellings by example, and the properties that the walk and the pairing have for any values.

use proptest::prelude::*;

use super::names::{self, NamePair};
use super::respelling::{Respelling, how, rough_hash};
use super::{Difference, Leaf, LeafKind, leaves, pairs};
use crate::fuzz::{seeded, value};
use crate::model::{Sides, Value};
use crate::triage::excerpt;

#[test]
fn respellings_and_their_look_alikes() {
    use Respelling::*;
    let cases = [
        ("1Gi", "1024Mi", Some(Unit)),
        ("0.5", "500m", Some(Unit)),
        ("PT5M", "P0DT0H5M0S", Some(Unit)),
        ("90s", "1m30s", Some(Unit)),
        ("a.example.", "a.example", Some(Dot)),
        ("a\r\nb\r\n", "a\nb", Some(Newline)),
        ("RAW", "raw", Some(Case)),
        (
            "https://www.googleapis.com/compute/v1/projects/p/x",
            "projects/p/x",
            Some(SelfLink),
        ),
        (r#"{"a": 1, "b": null}"#, r#"{"a":1}"#, Some(Json)),
        (r#"{"a": ["x"]}"#, r#"{"a": "x"}"#, Some(Type)),
        (
            r#"[{"n": 1}, {"n": 2}]"#,
            r#"[{"n": 2}, {"n": 1}]"#,
            Some(Order),
        ),
        ("500m", "500M", None),
        ("1.3", "1.30", None),
        ("P5M", "PT5M", None),
        ("https://example.com/projects/p/x", "projects/p/x", None),
        (r#"{"a": 1, "b": 2}"#, r#"{"a": 2, "b": 1}"#, None),
        ("[1, 1, 2]", "[1, 2, 2]", None),
    ];
    for (a_text, b_text, expected) in cases {
        let a = Value::string(a_text);
        let b = Value::string(b_text);
        assert_eq!([how(&a, &b), how(&b, &a)], [expected; 2], "{a} and {b}");

        if expected.is_some() {
            assert_eq!(rough_hash(&a), rough_hash(&b), "{a} and {b}");
        }
    }
}

#[test]
fn a_final_wildcard_ends_the_arn_of_a_log_group_and_is_no_name() {
    let log_group = "arn:aws:logs:eu-west-1:123456789012:log-group:app:*";
    let pair = names::pair("log_group", log_group, "app");
    assert!(matches!(pair, Some(NamePair::Arn(arn)) if arn.written == log_group));

    let all_queues = "arn:aws:sqs:eu-west-1:123456789012:*";
    assert_eq!(names::pair("resource", all_queues, "*"), None);
}

/// The leaves of a value that did not drift.
fn leaves_of_change<'a>(live: &Value<'a>, planned: &Value<'a>) -> Vec<Leaf<'a>> {
    leaves(Sides {
        state: live,
        live,
        planned,
    })
}

fn objects_named(names: &[i32]) -> Value<'static> {
    let object = |name: &i32| Value::Map(vec![("name".into(), Value::string(name.to_string()))]);
    Value::List(names.iter().map(object).collect())
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_difference_is_lost_and_none_invented(
        state in value(),
        live in value(),
        planned in value(),
    ) {
        let found = leaves(Sides { state: &state, live: &live, planned: &planned });
        prop_assert_eq!(found.is_empty(), state == live && live == planned);

        let drifted = found.iter().any(|leaf| leaf.drift != Difference::Same);
        let changed = found.iter().any(|leaf| leaf.change != Difference::Same);
        for (is_found, other) in [(drifted, &state), (changed, &planned)] {
            if is_found {
                prop_assert_ne!(&live, other, "{:?}", found);
            } else {
                // Where the third side has content, the leaves are about that, and not about two
                // ways of being empty.
                let is_same = live.without_empties().eq_ignoring_empties(&other.without_empties());
                prop_assert!(is_same, "{:?}", found);
            }
        }
    }

    #[test]
    fn no_element_is_paired_twice(
        left in prop::collection::vec(value(), 0..8),
        right in prop::collection::vec(value(), 0..8),
    ) {
        let mut taken: Vec<u32> = pairs(&left, &right).into_iter().flatten().collect();
        let count = taken.len();
        taken.sort_unstable();
        taken.dedup();
        prop_assert_eq!(taken.len(), count);
    }

    #[test]
    fn an_insertion_is_one_leaf(
        list in prop::collection::vec(value(), 1..8),
        new in value(),
        at: prop::sample::Index,
    ) {
        let mut longer = list.clone();
        longer.insert(at.index(list.len() + 1), new);

        let mut found = leaves_of_change(&Value::List(list), &Value::List(longer));
        found.retain(|leaf| leaf.change == Difference::Real);
        prop_assert!(matches!(&found[..], [only] if only.path.text() == "[+0]"), "{:?}", found);
    }

    #[test]
    fn a_shuffle_is_one_leaf_on_the_list(order in Just(Vec::from_iter(0..6)).prop_shuffle()) {
        let live = objects_named(&[0, 1, 2, 3, 4, 5]);
        let planned = objects_named(&order);

        let found = leaves_of_change(&live, &planned);
        let kinds: Vec<LeafKind> = found.iter().map(|leaf| leaf.kind).collect();
        if order.is_sorted() {
            prop_assert_eq!(kinds, []);
        } else {
            prop_assert_eq!(kinds, [LeafKind::Order]);
        }
    }

    #[test]
    fn cells_fit_on_one_line(
        texts in prop::array::uniform3("(é|a|\n|\\{|\"|\u{1}){0,90}"),
        width in 20..60usize,
    ) {
        let [state, live, planned] = texts.map(Value::string);
        let values = Sides { state: &state, live: &live, planned: &planned };

        for cell in excerpt::cells(values, width).each() {
            prop_assert!(cell.chars().count() <= width, "{}", cell);
            prop_assert!(!cell.contains(char::is_control), "{}", cell);
        }
    }
}
