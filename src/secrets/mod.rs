//! Secrets: finding them first, and hiding them before anything is cut, digested or printed.

pub mod collect;
mod copies;
pub mod guess;
pub mod names;
mod redact;
mod rules;
mod safe_text;
mod shapes;

pub use copies::SecretSet;
pub use redact::{Redacted, Redactor};
pub use rules::SecretRules;
pub use safe_text::SafeText;
