//! The modules that `terraform init` installed.

use std::path::Path;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::files;
use crate::hcl::syntax::{Block, Expr};

pub const MANIFEST: &str = "modules/modules.json";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct ModulesManifest {
    modules: Vec<InstalledModule>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct InstalledModule {
    /// The names of the calls that lead to it, joined by dots.
    key: String,
    source: String,
    version: Option<String>,
    /// Its folder, from the one where `init` ran.
    pub dir: String,
}

impl InstalledModule {
    /// Whether the call pins another version or ref, so that this copy is not its code.
    pub fn is_outdated(&self, call: &Block) -> bool {
        let source = call.body.get("source").and_then(Expr::as_str);
        let version = call.body.get("version").and_then(Expr::as_str);

        surely_differ(source.and_then(git_ref), git_ref(&self.source))
            || surely_differ(version.and_then(exact_version), self.version.as_deref())
    }
}

fn surely_differ(pinned: Option<&str>, installed: Option<&str>) -> bool {
    pinned.is_some() && installed.is_some() && pinned != installed
}

/// The `ref=` of a git source. One with punctuation gives nothing, because Terraform writes that
/// with escapes and it could not be compared.
fn git_ref(source: &str) -> Option<&str> {
    let (_, query) = source.split_once('?')?;
    let reference = query
        .split('&')
        .find_map(|pair| pair.strip_prefix("ref="))?;
    (!reference.contains(['%', '/', '+'])).then_some(reference)
}

/// The one version that a constraint such as `= 1.2.3` allows, if there is only one.
fn exact_version(constraint: &str) -> Option<&str> {
    let version = constraint.trim_start_matches(['=', ' ', 'v']).trim_end();
    let parts: Vec<&str> = version.split('.').collect();
    let is_exact = parts.len() == 3 && parts.iter().all(|part| part.parse::<u64>().is_ok());
    is_exact.then_some(version)
}

/// The installed modules, by address prefix. Without a manifest that can be read, there are none.
pub fn installed_modules(data_dir: &Path) -> FxHashMap<String, InstalledModule> {
    let text = files::read_optional(&data_dir.join(MANIFEST))
        .ok()
        .flatten();
    let manifest: ModulesManifest =
        serde_json::from_str(&text.unwrap_or_default()).unwrap_or_default();

    let mut by_prefix = FxHashMap::default();
    for module in manifest.modules {
        let calls = module.key.split('.');
        let prefix = calls.map(|name| format!("module.{name}.")).collect();
        by_prefix.insert(prefix, module);
    }
    by_prefix
}
