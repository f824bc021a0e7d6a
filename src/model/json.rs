//! A cursor over JSON text that borrows from it and parses only what is asked for.

use std::borrow::Cow;
use std::ops::Range;

use jiter::{Jiter, JiterError, JiterResult, Peek};

use super::{Value, text};

/// The usual size of an object's member, for reserving room.
const MEMBER_BYTES: usize = 24;
/// A long object more likely has a few long values than very many members.
const MOST_RESERVED_MEMBERS: usize = 64;

const LIKELY_LONGEST_KEY: usize = 32;

/// Room for most nested blocks.
const LIKELY_MEMBERS: usize = 8;
/// Most lists are a single nested block.
const LIKELY_ELEMENTS: usize = 2;

/// An object's key, and its value as JSON text.
pub type Member<'a> = (Cow<'a, str>, Raw<'a>);

/// A piece of an object that was read [against](Raw::against) a model.
#[derive(Debug, PartialEq)]
pub enum Piece<'a> {
    /// The model's members at these positions.
    Shared(Range<usize>),
    /// A member that the model lacks, or writes in another way.
    Own(Cow<'a, str>, Value<'a>),
}

/// The text of one JSON value, already validated and within the nesting limit.
#[derive(Clone, Copy, Debug, Eq)]
pub struct Raw<'a>(&'a str);

/// A value that repeats another is mostly the very same slice, which need not be read again.
impl PartialEq for Raw<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0) || self.0 == other.0
    }
}

impl Default for Raw<'_> {
    fn default() -> Self {
        Raw("null")
    }
}

impl<'a> Raw<'a> {
    /// Validates `text`, which must be one JSON value and nothing more.
    pub fn parse(text: &'a str) -> Option<Raw<'a>> {
        let mut reader = Reader::new(text);
        let raw = reader.raw().ok()?;
        reader.finish().ok()?;
        Some(raw)
    }

    pub fn text(self) -> &'a str {
        self.0
    }

    pub fn is_null(self) -> bool {
        self.0 == "null"
    }

    /// Whether this mask may mark something, judged without parsing it.
    ///
    /// A key with `true` in its name gives a false yes, which only costs the caller a closer look.
    pub fn may_mark(self) -> bool {
        !self.is_null() && self.0.contains("true")
    }

    /// Parses the whole value.
    pub fn value(self) -> Value<'a> {
        let mut reader = Reader::new(self.0);
        if self.0.starts_with('{') {
            reader.map(self.likely_members())
        } else {
            reader.value()
        }
    }

    fn likely_members(self) -> usize {
        self.0
            .len()
            .div_ceil(MEMBER_BYTES)
            .min(MOST_RESERVED_MEMBERS)
    }

    /// Splits an object into its members, duplicates included. Any other value has none.
    pub fn members(self) -> Vec<Member<'a>> {
        let mut members = Vec::with_capacity(self.likely_members());
        members.extend(self.each_member());
        members
    }

    /// The same members, each read only when it is asked for.
    pub fn each_member(self) -> impl Iterator<Item = Member<'a>> {
        let object = if self.0.starts_with('{') {
            self.0
        } else {
            "{}"
        };
        let mut reader = Reader::new(object);

        let members = std::iter::from_fn(move || reader.next_member());
        members.fuse()
    }

    /// Parses only those members that are not the very bytes of a `model`'s, whose members are at hand.
    ///
    /// ```text
    /// model   {"a":1,"b":[2],"c":3,"d":4}
    /// self    {"a":1,"b":[4],"c":3,"d":4}     Shared(0..1), Own("b", [4]), Shared(2..4)
    /// ```
    pub fn against(self, model: Raw<'a>, model_members: &[Member<'a>]) -> Vec<Piece<'a>> {
        let mut pieces = Vec::with_capacity(LIKELY_MEMBERS);
        if !self.0.starts_with('{') {
            return pieces;
        }

        // Where a member ends in the model, which is where the text of the next one starts.
        let end_of = |(_, value): &Member| {
            offset_in(model.0, value.0).expect("a member is part of its object") + value.0.len()
        };

        let mut rest = self.0;
        let mut passed = 0;
        loop {
            let start = model_members[..passed].last().map_or(0, end_of);
            let same_until = start + text::common_prefix(&model.0[start..], rest);

            // The byte after a member must be the same too, or `1` would pass for the start of `12`.
            let is_shared = |member: &&Member| end_of(member) < same_until;
            let shared =
                passed..passed + model_members[passed..].iter().take_while(is_shared).count();
            if let Some(last) = model_members[shared.clone()].last() {
                rest = &rest[end_of(last) - start..];
                passed = shared.end;
                pieces.push(Piece::Shared(shared));
            }

            let mut reader = Reader::new(rest);
            let Some(key) = reader.next_member_key() else {
                return pieces;
            };
            let from_value = reader.rest();
            let value = reader.value();
            let written = reader.since(from_value).trim_ascii_start();
            rest = reader.rest();

            // Terraform sorts keys, so no member of the model up to this key can still come.
            let is_passed = |(name, _): &&Member| text::key_order(name, &key).is_le();
            let unpassed = &model_members[passed..];
            let count = unpassed.iter().take_while(is_passed).count();
            passed += count;

            // A member is the model's too if only its neighbours differ.
            pieces.push(match unpassed[..count].last() {
                Some((name, raw)) if raw.0 == written && *name == key => {
                    Piece::Shared(passed - 1..passed)
                }
                _ => Piece::Own(key, value),
            });
        }
    }

    /// Splits an array into its elements. Any other value has none.
    pub fn elements(self) -> Vec<Raw<'a>> {
        let mut elements = Vec::new();

        if self.0.starts_with('[') {
            Reader::new(self.0)
                .array(|reader| {
                    elements.push(reader.raw()?);
                    Ok(())
                })
                .expect("the text was validated");
        }
        elements
    }

    /// An object's member, or null. Each call goes over the object as far as that member.
    pub fn get(self, key: &str) -> Raw<'a> {
        let found = self.each_member().find(|(name, _)| name == key);
        found.map(|(_, value)| value).unwrap_or_default()
    }
}

/// Reads JSON one value at a time. What it returns borrows from the text wherever it can.
pub struct Reader<'a> {
    /// The text that `jiter` reads, which starts `passed` bytes into the original.
    text: &'a str,
    /// How much lies before the place that [`Reader::advance`] last jumped to.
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

    /// How many bytes of the original text have been read.
    pub fn position(&self) -> usize {
        self.passed + self.jiter.current_index()
    }

    /// The text that is yet to be read.
    pub fn rest(&self) -> &'a str {
        &self.text[self.jiter.current_index()..]
    }

    /// The text that has been read since [`Reader::rest`] was `earlier_rest`.
    pub fn since(&self, earlier_rest: &'a str) -> &'a str {
        &earlier_rest[..earlier_rest.len() - self.rest().len()]
    }

    /// Jumps over the next `length` bytes, which hold a value that another reader has read.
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

    /// Fails unless only white space is left.
    pub fn finish(&mut self) -> JiterResult<()> {
        self.jiter.finish()
    }

    /// Validates the next value and returns its text.
    pub fn raw(&mut self) -> JiterResult<Raw<'a>> {
        let peek = self.jiter.peek()?;
        let start = self.jiter.current_index();
        self.jiter.known_skip(peek)?;
        Ok(Raw(&self.text[start..self.jiter.current_index()]))
    }

    /// Like [`Reader::raw`], but a value that repeats `earlier` is only compared with it, which
    /// takes a tenth of the time.
    pub fn raw_or_repeat(&mut self, earlier: Raw<'a>) -> JiterResult<Raw<'a>> {
        if self.skip_repeat(earlier.0) {
            return Ok(earlier);
        }
        self.raw()
    }

    /// Passes `earlier`, which was valid in a place like this one, if that very text comes next.
    #[inline]
    pub fn skip_repeat(&mut self, earlier: &str) -> bool {
        // `12` starts with `1`, so only a text with a closing sign can be told by its start.
        earlier.ends_with(['}', ']', '"']) && self.skip_text(earlier)
    }

    /// Passes `expected` if that very text comes next. The caller vouches that it is valid here.
    #[inline]
    pub fn skip_text(&mut self, expected: &str) -> bool {
        let is_next = self.rest().starts_with(expected);
        if is_next {
            self.advance(expected.len());
        }
        is_next
    }

    /// Validates the next value and drops it.
    pub fn skip(&mut self) -> JiterResult<()> {
        self.jiter.next_skip()
    }

    /// Reads a boolean, where null counts as false.
    pub fn flag(&mut self) -> JiterResult<bool> {
        if self.take_null()? {
            Ok(false)
        } else {
            self.jiter.next_bool()
        }
    }

    /// Reads a string, where null counts as the empty one.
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

        let mut next = self.first_key()?;
        while let Some(key) = next {
            member(self, key)?;
            next = self.next_key()?;
        }
        Ok(())
    }

    /// Enters an object, and reads its first key.
    #[inline(always)]
    fn first_key(&mut self) -> JiterResult<Option<Cow<'a, str>>> {
        let written = self.jiter.next_object_bytes()?;
        Ok(written.map(|written| key(self.text, written)))
    }

    /// Reads the key that follows a member, or the end of the object.
    #[inline(always)]
    fn next_key(&mut self) -> JiterResult<Option<Cow<'a, str>>> {
        let written = self.jiter.next_key_bytes()?;
        Ok(written.map(|written| key(self.text, written)))
    }

    /// Reads the next key of a validated object, from its opening brace or from the end of a member.
    #[inline]
    fn next_member_key(&mut self) -> Option<Cow<'a, str>> {
        if self.rest().starts_with('{') {
            valid(self.first_key())
        } else {
            valid(self.next_key())
        }
    }

    #[inline]
    fn next_member(&mut self) -> Option<Member<'a>> {
        Some((self.next_member_key()?, valid(self.raw())))
    }

    /// The keys of the object that comes next, for as long as it is well formed and has only strings.
    pub fn keys_of_leading_strings(mut self) -> impl Iterator<Item = Cow<'a, str>> {
        let first = self.first_key().ok().flatten();

        std::iter::successors(first, move |_| {
            self.jiter.next_bytes().ok()?;
            self.next_key().ok()?
        })
    }

    /// After an element of an array, goes to the next one or past the array's end.
    pub fn has_next_element(&mut self) -> JiterResult<bool> {
        Ok(self.jiter.array_step()?.is_some())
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

    /// Reads the next value only if it is null, and says whether it was.
    fn take_null(&mut self) -> JiterResult<bool> {
        let null = self.jiter.peek()? == Peek::Null;
        if null {
            self.jiter.known_null()?;
        }
        Ok(null)
    }

    /// Parses the next value in full.
    ///
    /// It is private because it recurses, and only a [`Raw`] is known to be shallow enough.
    fn value(&mut self) -> Value<'a> {
        match valid(self.jiter.peek()) {
            Peek::Null => {
                valid(self.jiter.known_null());
                Value::Null
            }
            peek @ (Peek::True | Peek::False) => Value::Bool(valid(self.jiter.known_bool(peek))),
            Peek::String => Value::String(reborrow(self.text, valid(self.jiter.known_str()))),

            Peek::Array => {
                let mut next = valid(self.jiter.known_array());
                let mut elements = Vec::with_capacity(next.map_or(0, |_| LIKELY_ELEMENTS));
                while next.is_some() {
                    elements.push(self.value());
                    next = valid(self.jiter.array_step());
                }
                Value::List(elements)
            }

            Peek::Object => self.map(LIKELY_MEMBERS),
            _ => Value::Number(valid(self.raw()).text().into()),
        }
    }

    fn map(&mut self, likely_members: usize) -> Value<'a> {
        let mut next = valid(self.first_key());
        let mut members = Vec::with_capacity(next.as_ref().map_or(0, |_| likely_members));

        while let Some(key) = next {
            members.push((key, self.value()));
            next = valid(self.next_key());
        }
        Value::map(members)
    }
}

/// What was read from a [`Raw`], which cannot fail.
#[inline(always)]
fn valid<T>(read: JiterResult<T>) -> T {
    read.expect("the text was validated")
}

/// The offset of `part` in `whole`, if it is a slice of it.
pub fn offset_in(whole: impl AsRef<[u8]>, part: &str) -> Option<usize> {
    let whole = whole.as_ref();
    let offset = part.as_ptr().addr().checked_sub(whole.as_ptr().addr())?;
    (offset + part.len() <= whole.len()).then_some(offset)
}

/// The key that stands `written` between two quotes in `text`.
///
/// Hardly any key has an escape, and to look for one is much quicker than to have jiter decode it.
#[inline(always)]
fn key<'a>(text: &'a str, written: &[u8]) -> Cow<'a, str> {
    let start = written.as_ptr().addr() - text.as_ptr().addr();
    let end = start + written.len();

    // A fixed number of bytes is searched at once, where the key's own are gone over one by one.
    let window = text.as_bytes()[start..].first_chunk::<LIKELY_LONGEST_KEY>();
    let is_clear = |window: &[u8; _]| {
        window
            .iter()
            .fold(true, |clear, byte| clear & (*byte != b'\\'))
    };
    let is_surely_plain = written.len() <= LIKELY_LONGEST_KEY && window.is_some_and(is_clear);

    if !is_surely_plain && written.contains(&b'\\') {
        unescaped(&text[start - 1..=end])
    } else {
        Cow::Borrowed(&text[start..end])
    }
}

#[cold]
fn unescaped(quoted: &str) -> Cow<'_, str> {
    Reader::new(quoted).string().expect("the key was validated")
}

/// Makes a string from jiter live as long as the input.
///
/// jiter lends each string only until its next call, even one that is a plain slice of the input.
/// Such a slice is found again by its address, so only strings with escapes are copied.
fn reborrow<'a>(text: &'a str, lent: &str) -> Cow<'a, str> {
    match offset_in(text, lent) {
        Some(start) => Cow::Borrowed(&text[start..start + lent.len()]),
        None => Cow::Owned(lent.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed<'a>(members: &[Member<'a>]) -> Vec<(Cow<'a, str>, Value<'a>)> {
        let members = members.iter();
        members
            .map(|(key, raw)| (key.clone(), raw.value()))
            .collect()
    }

    #[test]
    fn a_model_never_changes_which_members_an_object_has() {
        let objects = [
            r#"{"a":1,"b":[2],"c":"x"}"#,
            r#"{"a":12,"b":[2],"c":"x"}"#,
            r#"{"a":1,"b":[2],"c":"x","d":null}"#,
            r#"{"a":1,"c":"x"}"#,
            r#"{"b":[2],"c":"x"}"#,
            r#"{"c":"x","a":1,"a":1}"#,
            r#"{ "a": 1 , "b": [2] }"#,
            r#"{"a":1}"#,
            "{}",
            "null",
        ]
        .map(|text| Raw::parse(text).unwrap());

        for model in objects {
            for object in objects {
                let model_members = model.members();
                let mut members = Vec::new();
                for piece in object.against(model, &model_members) {
                    match piece {
                        Piece::Shared(positions) => {
                            members.extend(parsed(&model_members[positions]))
                        }
                        Piece::Own(key, value) => members.push((key, value)),
                    }
                }
                assert_eq!(
                    members,
                    parsed(&object.members()),
                    "{object:?} against {model:?}"
                );
            }
        }
    }
}
