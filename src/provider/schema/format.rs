//! How a table of schemas is laid out, so that it can be searched where it lies.
//!
//! A table is a count of members, the members, and then the descriptions. All numbers are little-endian.
//!
//! ```text
//! member        hash of its name: u32, number of its description: u16
//! description   shape: u8, flags: u8, first: u32, count: u16
//! ```
//!
//! An object has `count` members from number `first`, sorted by hash. For a list, set or map,
//! `first` is the number of its elements' description. The last description is an object whose
//! members are the resource types. Equal descriptions are stored once.
//!
//! Names are left out because they are half of the bytes, and whoever asks has the name already.

/// Changes with the layout, so that an older cached table is not read.
pub const VERSION: u32 = 1;

pub const HEADER_BYTES: usize = 4;
pub const MEMBER_BYTES: usize = 6;
pub const DESCRIPTION_BYTES: usize = 8;

pub const REQUIRED: u8 = 1;
pub const OPTIONAL: u8 = 1 << 1;
pub const COMPUTED: u8 = 1 << 2;
pub const WRITE_ONLY: u8 = 1 << 3;
pub const SENSITIVE: u8 = 1 << 4;
/// It is written as nested blocks.
pub const BLOCK: u8 = 1 << 5;
/// It is an argument that may be written as nested blocks too.
pub const ARGUMENT_OR_BLOCK: u8 = 1 << 6;
/// The provider's previous major release had the resource type, and not this attribute.
pub const RECENT: u8 = 1 << 7;

/// What kind of value an attribute holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::FromRepr)]
#[repr(u8)]
pub enum Shape {
    /// A string, a number or a boolean.
    Scalar,
    List,
    Set,
    Map,
    Object,
    /// Any value: the code decides its type.
    Dynamic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Description {
    pub shape: Shape,
    pub flags: u8,
    pub first: u32,
    pub count: u16,
}

/// 32-bit FNV-1a, which no release of Rust or of a crate can change.
pub fn hash(name: &str) -> u32 {
    name.bytes().fold(0x811c_9dc5, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    })
}
