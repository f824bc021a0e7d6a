//! A cursor over JSON text that borrows from it and parses only what is asked for.

use std::borrow::Cow;

use jiter::{Jiter, JiterError, JiterResult, Peek};

use super::Value;

/// The text of one JSON value, already validated and within the nesting limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Raw<'a>(&'a str);

impl Default for Raw<'_> {
    fn default() -> Self {
        Raw("null")
    }
}

impl<'a> Raw<'a> {
    /// The whole of `text`, if it is JSON.
    pub fn parse(text: &'a str) -> Option<Raw<'a>> {
        let mut reader = Reader::new(text);
        let raw = reader.raw().ok()?;
        reader.finish().ok().map(|()| raw)
    }

    pub fn text(self) -> &'a str {
        self.0
    }

    pub fn is_null(self) -> bool {
        self.0 == "null"
    }

    /// Whether this mask can mark anything. A key that holds the word only costs a closer look.
    pub fn may_mark(self) -> bool {
        self.0.contains("true")
    }

    pub fn value(self) -> Value<'a> {
        Reader::new(self.0).value().expect("the text was validated")
    }

    /// An object's members, duplicates included; nothing for any other value.
    pub fn members(self) -> Vec<(Cow<'a, str>, Raw<'a>)> {
        let mut members = Vec::with_capacity((self.0.len() / 24).min(64));
        if self.0.starts_with('{') {
            let member =
                |reader: &mut Reader<'a>, key| reader.raw().map(|raw| members.push((key, raw)));
            Reader::new(self.0)
                .object(member)
                .expect("the text was validated");
        }
        members
    }

    /// An array's elements; nothing for any other value.
    pub fn elements(self) -> Vec<Raw<'a>> {
        let mut elements = Vec::new();
        if self.0.starts_with('[') {
            let element = |reader: &mut Reader<'a>| reader.raw().map(|raw| elements.push(raw));
            Reader::new(self.0)
                .array(element)
                .expect("the text was validated");
        }
        elements
    }

    pub fn get(self, key: &str) -> Raw<'a> {
        self.members()
            .into_iter()
            .find(|(name, _)| name == key)
            .map(|(_, raw)| raw)
            .unwrap_or_default()
    }
}

pub struct Reader<'a> {
    /// What is left after the bytes that were `passed` without parsing.
    text: &'a str,
    passed: usize,
    jiter: Jiter<'a>,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str) -> Reader<'a> {
        Reader {
            text,
            passed: 0,
            jiter: Jiter::new(text.as_bytes()),
        }
    }

    pub fn position(&self) -> usize {
        self.passed + self.jiter.current_index()
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.jiter.current_index()..]
    }

    /// Moves past a value that another reader has read.
    pub fn advance(&mut self, length: usize) {
        *self = Reader {
            passed: self.position() + length,
            ..Reader::new(&self.rest()[length..])
        };
    }

    /// The position of an error that this reader gave.
    pub fn position_of(&self, error: &JiterError) -> usize {
        self.passed + error.index
    }

    pub fn finish(&mut self) -> JiterResult<()> {
        self.jiter.finish()
    }

    pub fn raw(&mut self) -> JiterResult<Raw<'a>> {
        let peek = self.jiter.peek()?;
        let start = self.jiter.current_index();
        self.jiter.known_skip(peek)?;
        Ok(Raw(&self.text[start..self.jiter.current_index()]))
    }

    pub fn skip(&mut self) -> JiterResult<()> {
        self.jiter.next_skip()
    }

    /// A boolean, where null counts as false.
    pub fn flag(&mut self) -> JiterResult<bool> {
        if self.take_null()? {
            Ok(false)
        } else {
            self.jiter.next_bool()
        }
    }

    /// A string, where null counts as the empty one.
    pub fn string(&mut self) -> JiterResult<Cow<'a, str>> {
        if self.take_null()? {
            return Ok(Cow::Borrowed(""));
        }
        let text = self.text;
        Ok(reborrow(text, self.jiter.next_str()?))
    }

    /// Calls `member` at each value of an object, which it must consume. Null has no members.
    pub fn object(
        &mut self,
        mut member: impl FnMut(&mut Self, Cow<'a, str>) -> JiterResult<()>,
    ) -> JiterResult<()> {
        if self.take_null()? {
            return Ok(());
        }
        let text = self.text;
        let mut next = self.jiter.next_object()?.map(|key| reborrow(text, key));
        while let Some(key) = next {
            member(self, key)?;
            next = self.jiter.next_key()?.map(|key| reborrow(text, key));
        }
        Ok(())
    }

    /// Calls `element` at each value of an array, which it must consume. Null has no elements.
    pub fn array(
        &mut self,
        mut element: impl FnMut(&mut Self) -> JiterResult<()>,
    ) -> JiterResult<()> {
        if self.take_null()? {
            return Ok(());
        }
        let mut next = self.jiter.next_array()?;
        while next.is_some() {
            element(self)?;
            next = self.jiter.array_step()?;
        }
        Ok(())
    }

    fn take_null(&mut self) -> JiterResult<bool> {
        let null = self.jiter.peek()? == Peek::Null;
        if null {
            self.jiter.known_null()?;
        }
        Ok(null)
    }

    /// Private, because only a [`Raw`] is known to be shallow enough for this recursion.
    fn value(&mut self) -> JiterResult<Value<'a>> {
        Ok(match self.jiter.peek()? {
            Peek::Null => self.jiter.known_null().map(|()| Value::Null)?,
            peek @ (Peek::True | Peek::False) => Value::Bool(self.jiter.known_bool(peek)?),
            Peek::String => Value::String(self.string()?),
            Peek::Array => {
                let mut elements = Vec::new();
                self.array(|reader| reader.value().map(|value| elements.push(value)))?;
                Value::List(elements)
            }
            Peek::Object => {
                let mut members = Vec::new();
                self.object(|reader, key| reader.value().map(|value| members.push((key, value))))?;
                Value::map(members)
            }
            _ => Value::Number(self.raw()?.0.into()),
        })
    }
}

/// The offset of `part` in `whole`, if it is a slice of it.
pub fn offset_in(whole: impl AsRef<[u8]>, part: &str) -> Option<usize> {
    let whole = whole.as_ref();
    let offset = part.as_ptr().addr().checked_sub(whole.as_ptr().addr())?;
    (offset + part.len() <= whole.len()).then_some(offset)
}

/// jiter lends every string for one call, even those that are slices of the input.
fn reborrow<'a>(text: &'a str, lent: &str) -> Cow<'a, str> {
    match offset_in(text, lent) {
        Some(start) => Cow::Borrowed(&text[start..start + lent.len()]),
        None => Cow::Owned(lent.to_owned()),
    }
}
