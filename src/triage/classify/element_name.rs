//! What a reader calls the list element that a row is in, since `env[3].value` does not say.

use crate::model::{Path, Step, Value};
use crate::provider::identity::ELEMENT_NAME_FIELDS;

/// The field that names an element, with its text as the plan has it.
#[derive(Clone, Debug)]
pub struct ElementName<'a> {
    pub field: Path<'a>,
    pub value: Value<'a>,
}

/// The name of the innermost element on `path` that has one and needs it.
///
/// ```text
/// container[1].env[3].value   POOL_SIZE   the name of env[3]
/// container[1].env[3].name    agent       the row shows the variable's name itself
/// container[0].image          nothing     if there is no other container
/// ```
pub fn of<'a>(live: &Value<'a>, path: &Path<'a>) -> Option<Box<ElementName<'a>>> {
    let mut innermost = None;
    let mut value = live;

    for (depth, pair) in path.0.windows(2).enumerate() {
        let parent = value;
        value = Path::live_in(&pair[..1], parent);
        if value.mark().is_some() || parent.mark().is_some() {
            break;
        }

        let (Step::Index(_), Step::Key(key)) = (&pair[0], &pair[1]) else {
            continue;
        };
        let needs_a_name = parent.elements().len() > 1 || key == "value";
        if needs_a_name
            && let Some(field) = naming_field(value)
            && field != key
        {
            innermost = Some((depth, field, value));
        }
    }

    let (depth, field, element) = innermost?;
    let mut steps = path.0[..=depth].to_vec();
    steps.push(Step::Key(field.into()));
    Some(Box::new(ElementName {
        field: Path(steps),
        value: element.get(field).clone(),
    }))
}

fn naming_field(element: &Value) -> Option<&'static str> {
    let has = |field: &&str| {
        element
            .get(field)
            .scalar()
            .is_some_and(|text| !text.is_empty())
    };
    ELEMENT_NAME_FIELDS.iter().copied().find(has)
}
