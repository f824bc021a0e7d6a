//! The schemas of a stack's own providers, kept in the user's cache folder.
//!
//! Printing them takes seconds, so that is done only for a plan that would change an object of a
//! provider whose release is not the built-in one, and only once for each release.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

use crate::files::{self, Input};
use crate::hcl::parse;
use crate::hcl::syntax::Syntax;
use crate::model::Address;
use crate::plan::{Action, PlanSet, Plans};
use crate::provider::schema::compile::{self, Printed};
use crate::provider::schema::{self, Schemas, TABLE_VERSION};

/// The tables that this process has read. Holding it while one is made keeps stacks that are
/// planned side by side from each printing the same schemas.
static LOADED: Mutex<BTreeMap<LockedProvider, Schemas>> = Mutex::new(BTreeMap::new());

/// One provider of a lock file.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct LockedProvider {
    source: String,
    version: String,
}

/// The schemas for a plan of the stack in `dir`. `print` runs `providers schema -json`.
pub fn for_plan(
    dir: &Path,
    plans: &PlanSet<Input>,
    print: impl FnOnce() -> Result<String>,
) -> Result<Schemas> {
    let (built_in, others): (Vec<_>, Vec<_>) = locked_releases(dir)
        .into_iter()
        .partition(|release| schema::is_built_in(&release.source, &release.version));
    if others.is_empty() || !changes_an_object_beyond(&built_in, plans) {
        return Ok(Schemas::default());
    }
    load(&others, print)
}

/// The schemas of all the providers of the stack in `dir`.
pub fn for_stack(dir: &Path, print: impl FnOnce() -> Result<String>) -> Result<Schemas> {
    let mut others = locked_releases(dir);
    others.retain(|release| !schema::is_built_in(&release.source, &release.version));
    load(&others, print)
}

fn load(others: &[LockedProvider], print: impl FnOnce() -> Result<String>) -> Result<Schemas> {
    let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
    let mut missing = Vec::new();
    for release in others.iter().filter(|one| !loaded.contains_key(one)) {
        missing.push((release, release.cached()));
    }

    let mut printed = Printed::default();
    if missing.iter().any(|(_, cached)| cached.is_none()) {
        printed = serde_json::from_str(&print()?).context("cannot read the providers' schemas")?;
    }
    for (release, cached) in missing {
        let schemas = match cached {
            Some(schemas) => schemas,
            None => release.compiled(&printed)?,
        };
        loaded.insert(release.clone(), schemas);
    }

    Ok(others.iter().map(|release| &loaded[release]).collect())
}

/// The providers of the stack's lock file. There are none if it cannot be read, of which the engine
/// has its own complaint.
fn locked_releases(dir: &Path) -> Vec<LockedProvider> {
    let text = files::read_optional(&dir.join(".terraform.lock.hcl"));
    let text = text.ok().flatten().unwrap_or_default();
    let Ok(lock) = parse(&text, Syntax::Native) else {
        return Vec::new();
    };

    let releases = lock.blocks_named("provider").filter_map(|provider| {
        Some(LockedProvider {
            source: provider.labels.first()?.clone(),
            version: provider.body.get("version")?.as_str()?.to_owned(),
        })
    });
    releases.collect()
}

/// Whether apply would change an attribute of an object that none of these releases manages.
fn changes_an_object_beyond(releases: &[LockedProvider], plans: &PlanSet<Input>) -> bool {
    let names = releases
        .iter()
        .filter_map(|release| release.source.rsplit('/').next());
    let names: Vec<&str> = names.chain(["terraform"]).collect();

    // A plan that cannot be read is reported by whoever uses it.
    let Ok(texts) = plans.decode() else {
        return false;
    };
    let Ok(plans) = Plans::read(&texts) else {
        return false;
    };

    plans.main().changes.iter().any(|change| {
        let is_covered = || {
            let resource_type = Address::type_of(&change.address);
            names.contains(&resource_type.split('_').next().unwrap_or_default())
        };
        matches!(change.action, Action::Update | Action::Replace) && !is_covered()
    })
}

impl LockedProvider {
    fn cache_file(&self) -> Option<PathBuf> {
        let key = format!("{TABLE_VERSION} {} {}", self.source, self.version);
        let name = hex::encode(Sha256::digest(key));
        Some(cache_folder()?.join("tftriage/schemas").join(name))
    }

    /// The schemas from the cache, unless the file is missing or damaged. It holds a table's
    /// SHA-256, and then the table.
    fn cached(&self) -> Option<Schemas> {
        let bytes = std::fs::read(self.cache_file()?).ok()?;
        let (digest, table) = bytes.split_at_checked(Sha256::output_size())?;
        if digest != &Sha256::digest(table)[..] {
            return None;
        }
        Schemas::from_table(table.to_vec())
    }

    fn compiled(&self, printed: &Printed) -> Result<Schemas> {
        let provider = printed.provider_schemas.get(&self.source);
        let table = compile::table(provider, &Printed::default())?;

        // A lock file may name a provider that this stack no longer uses, and another stack does.
        // A cache that cannot be written only costs time.
        if provider.is_some()
            && let Some(path) = self.cache_file()
        {
            let _ = save(&path, &table);
        }
        Ok(Schemas::from_table(table).unwrap_or_default())
    }
}

fn save(path: &Path, table: &[u8]) -> std::io::Result<()> {
    let folder = files::folder_of(path);
    std::fs::create_dir_all(folder)?;

    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(&Sha256::digest(table))?;
    draft.write_all(table)?;
    draft.persist(path)?;
    Ok(())
}

fn cache_folder() -> Option<PathBuf> {
    let named = ["XDG_CACHE_HOME", "LOCALAPPDATA"]
        .into_iter()
        .filter_map(std::env::var_os)
        .map(PathBuf::from)
        .find(|folder| folder.is_absolute());
    named.or_else(|| Some(std::env::home_dir()?.join(".cache")))
}
