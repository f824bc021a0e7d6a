//! The table: what a person sees in a terminal.
//!
//! It is the format that large plans are printed in, so all of it is appended to a few buffers, one
//! for each batch of rows.

mod change;
mod estate;
mod rows;
mod stack;

pub use change::change_of_cells;
pub use estate::estate;
pub use stack::stack;
