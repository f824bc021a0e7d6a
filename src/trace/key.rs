//! One step into a value of the code.

use std::rc::Rc;

use crate::model::Value;
use crate::model::path::Segment;

/// A member's name or an element's position.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Key {
    Name(Rc<str>),
    Index(usize),
}

impl Key {
    pub fn name(name: &str) -> Key {
        Key::Name(name.into())
    }

    /// The key of an instance. An address holds it with HCL's escapes still in place.
    pub fn of_instance(segment: &Segment) -> Key {
        match segment {
            Segment::Index(index) | Segment::Added(index) => Key::Index(*index as usize),
            Segment::Name(name) | Segment::Key(name) => {
                Key::name(&name.replace("$${", "${").replace("%%{", "%{"))
            }
        }
    }

    /// The key as it is written between brackets.
    pub fn segment(&self) -> Segment<'static> {
        match self {
            Key::Name(name) => Segment::Key(name.to_string().into()),
            Key::Index(index) => Segment::Index(*index as u32),
        }
    }

    pub fn value(&self) -> Value<'static> {
        match self {
            Key::Name(name) => Value::string(name.to_string()),
            Key::Index(index) => Value::Number(index.to_string().into()),
        }
    }
}
