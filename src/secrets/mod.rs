//! Secrets: finding them first, and hiding them before anything is cut, digested or printed.
//!
//! A secret is known or guessed. The known ones are gathered by `collect` into a `SecretSet`, and `copies` finds them
//! again. A guess rests on a value's `place` or on its `looks`. `scan` applies both kinds to one string, `code` to a
//! source file, and only `redact` makes what may be printed.

mod assignments;
mod code;
pub mod collect;
mod commands;
mod copies;
mod format_1;
pub mod guess;
mod harmless;
mod looks;
mod names;
pub mod numbered;
mod ordinary;
mod passwords;
mod place;
mod random;
mod redact;
mod replaced;
mod rules;
mod safe_text;
mod scan;
mod search;
mod secret_set;
mod spans;
mod spellings;
mod substitutions;
mod tokens;
mod words;

pub use code::{Code, CodeEdit, ShownTexts};
pub use redact::{Redacted, Redactor, value_of_cell};
pub use rules::SecretRules;
pub use safe_text::SafeText;
pub use secret_set::SecretSet;
pub use words::SECRET_ID_TYPES;
