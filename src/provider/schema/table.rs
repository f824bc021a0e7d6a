//! Reading a table where it lies. A damaged one gives no answer, and never a panic.

use super::format::{self, DESCRIPTION_BYTES, Description, HEADER_BYTES, MEMBER_BYTES, Shape};

/// The schemas of some providers, as [`format`] lays them out.
pub struct Table {
    members: &'static [[u8; MEMBER_BYTES]],
    descriptions: &'static [[u8; DESCRIPTION_BYTES]],
}

impl Table {
    /// Nothing, if the bytes are cut short.
    pub const fn new(bytes: &'static [u8]) -> Option<Table> {
        let Some((header, rest)) = bytes.split_first_chunk::<HEADER_BYTES>() else {
            return None;
        };
        let length = (u32::from_le_bytes(*header) as usize).saturating_mul(MEMBER_BYTES);
        let Some((members, descriptions)) = rest.split_at_checked(length) else {
            return None;
        };
        let (descriptions @ [_, ..], []) = descriptions.as_chunks() else {
            return None;
        };

        Some(Table {
            members: members.as_chunks().0,
            descriptions,
        })
    }

    pub fn resource(&self, resource_type: &str) -> Option<Description> {
        let root = self.description(self.descriptions.len() - 1)?;
        self.member(root, resource_type)
    }

    pub fn member(&self, object: Description, name: &str) -> Option<Description> {
        let members = self.members.get(object.first as usize..)?;
        let members = members.get(..object.count.into())?;

        let hash_of = |&[a, b, c, d, ..]: &[u8; MEMBER_BYTES]| u32::from_le_bytes([a, b, c, d]);
        let found = members.binary_search_by_key(&format::hash(name), hash_of);

        let [.., low, high] = members[found.ok()?];
        self.description(u16::from_le_bytes([low, high]).into())
    }

    pub fn description(&self, number: usize) -> Option<Description> {
        let [shape, flags, first @ .., low, high] = *self.descriptions.get(number)?;

        Some(Description {
            shape: Shape::from_repr(shape)?,
            flags,
            first: u32::from_le_bytes(first),
            count: u16::from_le_bytes([low, high]),
        })
    }
}
