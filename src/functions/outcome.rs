//! What a function gives, and the limits on its size.

pub use crate::hcl::literal::string;
use crate::model::{Mark, Value};

/// The most values that a result may hold, at any depth.
pub const MOST_VALUES: usize = 200_000;

/// The most text that a result may hold.
pub const MOST_BYTES: usize = 16 << 20;

/// Why there is no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// Terraform raises an error, which `try` and `can` catch.
    Invalid,
    /// Terraform may have a value or an error, but it cannot be told here.
    NotKnown,
}

pub type Outcome<'a> = Result<Value<'a>, Failure>;

/// Fails as Terraform does, unless the condition holds.
pub fn require(condition: bool) -> Result<(), Failure> {
    if condition {
        Ok(())
    } else {
        Err(Failure::Invalid)
    }
}

/// Gives up on the answer, unless the condition holds.
pub fn known_if(condition: bool) -> Result<(), Failure> {
    if condition {
        Ok(())
    } else {
        Err(Failure::NotKnown)
    }
}

pub fn integer(number: impl Into<i128>) -> Value<'static> {
    Value::Number(number.into().to_string().into())
}

/// How much of the limits a result has used so far.
#[derive(Default)]
pub struct ResultSize {
    values: usize,
    bytes: usize,
}

impl ResultSize {
    pub fn add(&mut self, value: &Value) -> Result<(), Failure> {
        self.values += 1;
        self.bytes += value.scalar().map_or(0, str::len);

        for element in value.elements() {
            self.add(element)?;
        }
        for (key, member) in value.members() {
            self.bytes += key.len();
            self.add(member)?;
        }
        known_if(self.values <= MOST_VALUES && self.bytes <= MOST_BYTES)
    }
}

/// Applies `body` to arguments that are wholly known and unmarked. What is made from a secret is a
/// secret.
pub fn apply<'a>(
    arguments: &[Value<'a>],
    body: impl FnOnce(&[Value<'a>]) -> Outcome<'a>,
) -> Outcome<'a> {
    let is_missing =
        |value: &Value| matches!(value, Value::Unknown | Value::Hidden | Value::Absent);
    known_if(!arguments.iter().any(|argument| argument.any(&is_missing)))?;

    let result = if arguments.iter().any(Value::holds_secret) {
        let unmarked: Vec<Value> = arguments.iter().map(without_marks).collect();
        let mut result = body(&unmarked)?;
        result.set_mark(Mark::Terraform);
        result
    } else {
        body(arguments)?
    };

    ResultSize::default().add(&result)?;
    Ok(result)
}

fn without_marks<'a>(value: &Value<'a>) -> Value<'a> {
    match value.plain() {
        Value::List(elements) => Value::List(elements.iter().map(without_marks).collect()),
        Value::Map(members) => {
            let members = members
                .iter()
                .map(|(key, member)| (key.clone(), without_marks(member)));
            Value::Map(members.collect())
        }
        scalar => scalar.clone(),
    }
}
