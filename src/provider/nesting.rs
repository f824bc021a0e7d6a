//! How a row's attribute is nested, which decides how `ignore_changes` can reach it.
//!
//! Terraform follows an entry step by step, in the live value and in the code's:
//!
//! ```text
//! list     rule[0].port     only if both have that element
//! set      rule             a set has no positions
//! map      tags["Name"]     a dot ignores nothing
//! object   timeouts.create  only if both have it; ["create"] ignores all of `timeouts`
//! ```

use super::SHARED_MAPS;
use super::schema::{Schema, Shape};
use crate::model::path::{self, Segment};
use crate::model::text;

/// For how many steps of a path [`Nesting`] keeps what the plan and the code show.
pub const SEEN_STEPS: usize = 12;

/// What the plan and the code show of one step of a path.
#[derive(Clone, Copy, Debug, Default)]
pub struct Seen {
    /// What the step leads into. It counts only where the schema does not say.
    pub shape: Option<Shape>,
    /// Whether live or planned lacks what it leads to, or has that at another position.
    pub is_one_sided: bool,
}

/// All that is known of the way from a resource to one of its values.
#[derive(Clone, Copy, Debug, Default)]
pub struct Nesting {
    /// The schema of the whole resource.
    pub schema: Schema,
    pub seen: [Seen; SEEN_STEPS],
    /// Whether the plan or the code shows that the way leads through an argument, which has no blocks in it.
    pub is_in_argument: bool,
}

/// An entry for `ignore_changes`.
pub struct SpelledEntry<'p> {
    segments: Vec<Segment<'p>>,
    /// It ends in `["key"]`, and nothing says whether that is of a map or of an object.
    may_hide_siblings: bool,
}

impl<'p> SpelledEntry<'p> {
    pub fn spelling(&self) -> String {
        path::spell(&self.segments)
    }

    /// The path under which it may hide anything.
    pub fn reach(&self) -> &[Segment<'p>] {
        &self.segments[..self.segments.len() - usize::from(self.may_hide_siblings)]
    }
}

impl Nesting {
    /// The nesting that a recorded entry shows, for when the plan is no longer at hand.
    pub fn of_entry(schema: Schema, entry: &str) -> Nesting {
        let closed = Seen {
            shape: Some(Shape::Set),
            is_one_sided: true,
        };
        let mut seen = [closed; SEEN_STEPS];

        for (seen, segment) in seen.iter_mut().zip(path::segments(entry)) {
            seen.is_one_sided = false;
            seen.shape = Some(match segment {
                Segment::Name(_) => Shape::Object,
                Segment::Key(_) => Shape::Map,
                Segment::Index(_) | Segment::Added(_) => Shape::List,
            });
        }

        Nesting {
            schema,
            seen,
            is_in_argument: false,
        }
    }

    /// The narrowest entry for a row's attribute that Terraform is sure to honour.
    pub fn entry<'p>(&self, attribute: &'p str) -> SpelledEntry<'p> {
        let written = path::segments(attribute);
        let length = written.len();
        let mut holder = self.schema;
        let mut entry = SpelledEntry {
            segments: Vec::new(),
            may_hide_siblings: false,
        };

        for (index, segment) in written.into_iter().enumerate() {
            let seen = self.seen.get(index).copied().unwrap_or_default();
            let shape = match holder.shape() {
                _ if index == 0 => Some(Shape::Object),
                None | Some(Shape::Dynamic) => seen.shape,
                known => known,
            };
            let is_on_both_sides = index == 0 || !seen.is_one_sided;

            holder = match segment.word() {
                Some(name) => holder.get(name),
                None => holder.element(),
            };

            match (shape, segment) {
                // An element that is the whole row comes or goes, and the others would shift.
                (Some(Shape::List), position @ Segment::Index(_))
                    if is_on_both_sides && index + 1 < length =>
                {
                    entry.segments.push(position);
                }
                (Some(Shape::Object), Segment::Name(name) | Segment::Key(name))
                    if is_on_both_sides && text::is_identifier(&name) =>
                {
                    entry.segments.push(Segment::Name(name));
                }
                (_, Segment::Name(key) | Segment::Key(key))
                    if index == 0 || matches!(shape, None | Some(Shape::Map)) =>
                {
                    entry.segments.push(Segment::Key(key));
                    entry.may_hide_siblings = shape.is_none();
                    if shape.is_none() || !is_on_both_sides {
                        break;
                    }
                }
                _ => break,
            }
        }
        entry
    }
}

/// Whether nearly every provider has a map by this name, such as `tags` or `default_tags`.
pub fn is_named_like_a_map(name: &str) -> bool {
    SHARED_MAPS.iter().any(|map| {
        name.strip_suffix(map)
            .is_some_and(|start| start.is_empty() || start.ends_with('_'))
    })
}

/// For each segment of a written entry, the shape of what it leads into.
pub fn shapes_along(schema: Schema, segments: &[Segment]) -> Vec<Option<Shape>> {
    let mut shapes = Vec::with_capacity(segments.len());
    let mut holder = schema;

    for (index, segment) in segments.iter().enumerate() {
        // Deeper in an unknown provider's argument, `tags` may be part of a free-form object.
        let is_likely_map = match &segments[..index] {
            [name] | [.., Segment::Index(_), name] => name.word().is_some_and(is_named_like_a_map),
            _ => false,
        };
        shapes.push(holder.shape().or(is_likely_map.then_some(Shape::Map)));

        holder = match (segment.word(), holder.shape()) {
            (None, _) | (_, Some(Shape::List)) => holder.element(),
            (Some(name), _) => holder.get(name),
        };
    }
    shapes
}
