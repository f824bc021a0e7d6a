//! Closed sets of words. Their spellings are part of the interface, and their order is how they sort.

/// Declares enums that print, parse and list themselves in kebab case.
macro_rules! words {
    ($($(#[$doc:meta])* pub enum $name:ident $body:tt)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(strum::Display, strum::EnumIter, strum::EnumString, strum::IntoStaticStr, strum::VariantNames)]
        #[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
        pub enum $name $body
    )*};
}

pub(crate) use words;
