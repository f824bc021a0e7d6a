use proptest::prelude::*;

use super::{cells, hunks};
use crate::fuzz::seeded;
use crate::model::{Sides, Value};

/// Texts of several lines that are often YAML, INI or XML, and often broken.
fn text() -> impl Strategy<Value = String> {
    prop_oneof![
        "((  )?(- )?[abé]: (1|'1'|x|\\[x\\]|!T y|&n z|\\*n|)( #é)?\r?\n|---\n){2,6}",
        "([abé] ?= ?(1|\"1\"|é|)\n|\\[s\\]\n|;é\n){2,6}",
        "<r>\n(<[ab]( n=\"[1é]\")?/>|<c>[xé]</c>|<!--é-->|é|\n){0,5}\n</r>",
    ]
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn texts_that_differ_have_a_hunk(live in text(), planned in text()) {
        let live = Value::string(live);
        let planned = Value::string(planned);

        let found = hunks(Sides { state: &live, live: &live, planned: &planned });

        prop_assert_eq!(found.is_empty(), live == planned);
        prop_assert!(found.iter().all(|hunk| hunk.values.live != hunk.values.planned), "{:?}", found);
    }

    #[test]
    fn the_cells_of_documents_fit_on_one_line(texts in prop::array::uniform3(text()), width in 20..60usize) {
        let [state, live, planned] = texts.map(Value::string);

        for cell in cells(Sides { state: &state, live: &live, planned: &planned }, width).each() {
            prop_assert!(cell.chars().count() <= width && !cell.contains(char::is_control), "{}", cell);
        }
    }
}
