//! Writes the built-in table of schemas. It is a program of its own, which `rebuild.sh` runs.
//!
//! It takes the output of `providers schema -json` for the current providers, the same for their
//! previous major releases, and the file to write.

mod compile;
#[allow(dead_code, reason = "the library uses the rest")]
mod format;

use anyhow::{Context, Result, bail};

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [current, earlier, table] = &arguments[..] else {
        bail!("usage: rebuild_schemas CURRENT.json EARLIER.json TABLE");
    };

    let bytes = compile::table(read(current)?.provider_schemas.values(), &read(earlier)?)?;
    std::fs::write(table, bytes).with_context(|| format!("cannot write {table}"))
}

fn read(path: &str) -> Result<compile::Printed> {
    let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {path}"))?;
    serde_json::from_str(&text).with_context(|| format!("{path} holds no provider schemas"))
}
