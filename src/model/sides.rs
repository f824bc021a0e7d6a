//! The three views of a resource that every comparison is between.

use std::borrow::Cow;

use super::Value;

/// A map's members, sorted by key.
type Members<'v, 'a> = &'v [(Cow<'a, str>, Value<'a>)];

/// One thing for each of the three views of a resource.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sides<T> {
    /// What Terraform remembered.
    pub state: T,
    /// What the refresh found.
    pub live: T,
    /// What apply would write.
    pub planned: T,
}

impl<T> Sides<T> {
    /// Converts each side, in the order state, live, planned.
    pub(crate) fn map<U>(self, mut each: impl FnMut(T) -> U) -> Sides<U> {
        Sides {
            state: each(self.state),
            live: each(self.live),
            planned: each(self.planned),
        }
    }

    /// Converts each side, unless one of them cannot be.
    pub(crate) fn try_map<U>(self, mut each: impl FnMut(T) -> Option<U>) -> Option<Sides<U>> {
        Some(Sides {
            state: each(self.state)?,
            live: each(self.live)?,
            planned: each(self.planned)?,
        })
    }

    pub(crate) fn as_ref(&self) -> Sides<&T> {
        Sides {
            state: &self.state,
            live: &self.live,
            planned: &self.planned,
        }
    }

    /// The sides in the order state, live, planned.
    pub(crate) fn each(&self) -> [&T; 3] {
        [&self.state, &self.live, &self.planned]
    }

    pub(crate) fn each_mut(&mut self) -> [&mut T; 3] {
        [&mut self.state, &mut self.live, &mut self.planned]
    }
}

impl<'v, 'a> Sides<&'v Value<'a>> {
    /// Each key that any of three maps has, in order, with its value on each side.
    pub(crate) fn members(self) -> impl Iterator<Item = (&'v Cow<'a, str>, Sides<&'v Value<'a>>)> {
        let mut rest = self.map(Value::members);
        std::iter::from_fn(move || next_member(&mut rest))
    }
}

/// Takes the least key off the front of three maps' members, with its value on each side.
fn next_member<'v, 'a>(
    rest: &mut Sides<Members<'v, 'a>>,
) -> Option<(&'v Cow<'a, str>, Sides<&'v Value<'a>>)> {
    // The sides nearly always have the same keys, and then there is no least one to look for.
    if let [state, other_state @ ..] = rest.state
        && let [live, other_live @ ..] = rest.live
        && let [planned, other_planned @ ..] = rest.planned
        && (std::ptr::eq(state, live) || state.0 == live.0)
        && (std::ptr::eq(planned, live) || planned.0 == live.0)
    {
        *rest = Sides {
            state: other_state,
            live: other_live,
            planned: other_planned,
        };
        let values = Sides {
            state,
            live,
            planned,
        };
        return Some((&live.0, values.map(|(_, value)| value)));
    }

    let least_key = rest
        .each()
        .into_iter()
        .filter_map(|members| members.first())
        .map(|(key, _)| key)
        .min()?;
    let values = Sides {
        state: take_if_first(&mut rest.state, least_key),
        live: take_if_first(&mut rest.live, least_key),
        planned: take_if_first(&mut rest.planned, least_key),
    };
    Some((least_key, values))
}

/// Takes the first member off if it has `key`. Otherwise this map lacks that key.
fn take_if_first<'v, 'a>(members: &mut Members<'v, 'a>, key: &str) -> &'v Value<'a> {
    match members.split_first() {
        Some(((name, value), others)) if name == key => {
            *members = others;
            value
        }
        _ => &Value::Absent,
    }
}
