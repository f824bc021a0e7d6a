//! Adopting objects: import blocks, generated code, repairs and the `fix` loop, in one new file.
//!
//! Existing code is never touched, and the file stays only with the objects that plan cleanly.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;

use super::generated::{self, Detail};
use super::{Inventory, Object, ObjectStatus};
use crate::files;
use crate::fix::{self, Options};
use crate::hcl::align;
use crate::hcl::syntax::{Block, Body, Dialect, line_around};
use crate::model::{Pattern, text};
use crate::secrets::{Code, Redactor, SecretRules};
use crate::terraform::{Diagnostic, Engine};
use crate::triage::{Inputs, Reason, analyse};

/// The most plans that are spent on getting past the engine's errors.
const ATTEMPTS: usize = 12;
const UNPARSED: &str = "the generated code does not parse";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Fate {
    Failed,
    Withheld,
    /// It would be adopted, with `--write`.
    Selected,
    Adopted,
}

pub struct Adoptee {
    pub object: Object,
    pub fate: Fate,
    pub address: String,
    pub why: String,
    pub import: String,
}

/// The objects that `patterns` name, or all of them, unless they are managed or built in.
pub fn select(inventory: &mut Inventory, patterns: &[Pattern]) -> Vec<Adoptee> {
    let is_named = |object: &&Object| {
        let names = [&*object.id, &object.name, &object.kind];
        patterns.is_empty()
            || patterns
                .iter()
                .any(|pattern| names.iter().any(|name| pattern.matches(name)))
    };
    let outside = inventory.objects.iter().filter(|object| {
        matches!(
            object.status,
            ObjectStatus::Unmanaged | ObjectStatus::Acknowledged
        )
    });
    let adoptees = outside.filter(is_named).map(|object| {
        let withheld = |why: String| Adoptee {
            object: object.clone(),
            fate: Fate::Withheld,
            address: String::new(),
            why,
            import: String::new(),
        };
        if object.status == ObjectStatus::Acknowledged {
            return withheld(format!("it is acknowledged: {}", object.note));
        }
        let address = inventory.names.address_for(object);
        match object.import_block(&address) {
            Ok(import) => Adoptee {
                fate: Fate::Selected,
                address,
                import,
                ..withheld(String::new())
            },
            Err(why) => withheld(why.to_owned()),
        }
    });
    adoptees.collect()
}

/// Returns the new file, if any object was adopted.
pub fn adopt(
    engine: &Engine,
    adoptees: &mut [Adoptee],
    rules: &SecretRules,
) -> Result<Option<PathBuf>> {
    let names = (1..).map(|number| {
        if number == 1 {
            "adopted.tf".to_owned()
        } else {
            format!("adopted-{number}.tf")
        }
    });
    let path = names
        .map(|name| engine.dir.join(name))
        .find(|path| path.symlink_metadata().is_err())
        .context("no free file name")?;
    let mut work = Adoption {
        engine,
        rules,
        adoptees,
        draft: Draft {
            path,
            is_kept: false,
        },
        fuller: FxHashMap::default(),
    };
    work.generate()?;
    for _ in 0..ATTEMPTS {
        if work.pending().next().is_none() || work.attempt()? {
            break;
        }
    }
    work.fail_all(&format!(
        "it did not plan cleanly within {ATTEMPTS} attempts"
    ));
    work.draft.is_kept = work
        .adoptees
        .iter()
        .any(|adoptee| adoptee.fate == Fate::Adopted);
    Ok(work.draft.is_kept.then(|| work.draft.path.clone()))
}

/// The new file, which goes again unless it is kept.
struct Draft {
    path: PathBuf,
    is_kept: bool,
}

impl Drop for Draft {
    fn drop(&mut self) {
        if !self.is_kept {
            let _ = std::fs::remove_file(&self.path);
        }
    }
}

fn parsed(text: &str) -> Result<Body> {
    crate::hcl::parse(text, Dialect::Native, false, 0)
        .ok()
        .context(UNPARSED)
}

/// The resource that a `resource` or `import` block is about.
fn subject(text: &str, block: &Block) -> String {
    block
        .body
        .get("to")
        .filter(|_| block.kind == "import")
        .map_or_else(
            || block.labels.join("."),
            |to| text[to.span.range()].to_owned(),
        )
}

impl Draft {
    fn read(&self) -> Result<(String, Body)> {
        let text = files::read_optional(&self.path)?.unwrap_or_default();
        parsed(&text).map(|body| (text, body))
    }

    fn write(&self, text: &str) -> Result<()> {
        files::replace(
            &self.path,
            &align::all_aligned(&format!("{}\n", text.trim())).context(UNPARSED)?,
        )
    }
}

struct Adoption<'a> {
    engine: &'a Engine,
    rules: &'a SecretRules,
    adoptees: &'a mut [Adoptee],
    draft: Draft,
    /// For each resource, its code with nothing but the empties left out, until that has been tried.
    fuller: FxHashMap<String, String>,
}

impl Adoption<'_> {
    fn pending(&self) -> impl Iterator<Item = &Adoptee> {
        self.adoptees
            .iter()
            .filter(|adoptee| adoptee.fate == Fate::Selected)
    }

    fn fail(&mut self, address: &str, why: &str) {
        for adoptee in self
            .adoptees
            .iter_mut()
            .filter(|adoptee| adoptee.fate == Fate::Selected && adoptee.address == address)
        {
            (adoptee.fate, adoptee.why) = (Fate::Failed, text::truncate(why, 600).into_owned());
        }
    }

    fn fail_all(&mut self, why: &str) {
        self.pending()
            .map(|adoptee| adoptee.address.clone())
            .collect::<Vec<_>>()
            .iter()
            .for_each(|address| self.fail(address, why));
    }

    /// The engine writes into its private folder, and only what holds no secret is copied from there.
    fn generate(&mut self) -> Result<()> {
        let schemas = self.engine.schemas()?;
        let (schemas, mut written) = (generated::schemas(&schemas), FxHashMap::default());
        for attempt in 0..ATTEMPTS {
            let waiting: Vec<&Adoptee> = self
                .pending()
                .filter(|adoptee| !written.contains_key(&adoptee.address))
                .collect();
            if waiting.is_empty() {
                break;
            }
            self.draft.write(
                &waiting
                    .iter()
                    .map(|adoptee| &*adoptee.import)
                    .collect::<Vec<_>>()
                    .join("\n"),
            )?;
            let addresses: Vec<String> = waiting
                .iter()
                .map(|adoptee| adoptee.address.clone())
                .collect();
            let out = self.engine.scratch_file(&format!("generated-{attempt}.tf"));
            let run = self
                .engine
                .plan(&[&format!("-generate-config-out={}", out.display())])?;
            let text = files::read_optional(&out)?.unwrap_or_default();
            let (draft, mut has_progress) = (self.draft.read()?, false);
            let blocks: FxHashMap<String, Block> = parsed(&text)?
                .blocks
                .into_iter()
                .map(|block| (block.labels.join("."), block))
                .collect();
            let tidy = |block: &Block, detail| {
                generated::tidied(
                    &text,
                    block,
                    &schemas
                        .get(&*block.labels[0])
                        .copied()
                        .unwrap_or_default()
                        .value(),
                    detail,
                )
            };
            let tidied = addresses
                .iter()
                .filter_map(|address| Some((address, blocks.get(address)?)));
            let mut tidied: FxHashMap<_, _> = tidied
                .map(|(address, block)| {
                    (
                        address,
                        tidy(block, Detail::Lean)
                            .and_then(|lean| Ok((lean, tidy(block, Detail::Full)?))),
                    )
                })
                .collect();
            self.with_redactor(run.inputs.as_ref(), |redactor| {
                let holds_secret = |code: &&mut Result<(String, String), String>| {
                    code.as_ref().is_ok_and(|(_, full)| {
                        Code::new("adopted.tf".as_ref(), full).holds_secret(redactor)
                    })
                };
                tidied
                    .values_mut()
                    .filter(holds_secret)
                    .for_each(|code| *code = Err("its code would hold a secret".to_owned()));
            })?;
            for address in &addresses {
                match (
                    tidied.remove(address),
                    run.errors
                        .iter()
                        .find(|error| self.concerns(error, address, &draft)),
                ) {
                    (Some(Ok((lean, full))), _) => {
                        self.fuller.insert(address.clone(), full);
                        written.insert(address.clone(), lean);
                    }
                    (Some(Err(why)), _) => self.fail(
                        address,
                        &format!("{why}; write it by hand, with a sensitive variable"),
                    ),
                    (None, Some(error)) => self.fail(address, &error.to_string()),
                    (None, None) => continue,
                }
                has_progress = true;
            }
            if !has_progress {
                addresses.iter().for_each(|address| {
                    self.fail(
                        address,
                        &format!("the engine generated no code for it. {}", run.error_text()),
                    )
                });
            }
        }
        let blocks = self.pending().filter_map(|adoptee| {
            Some(format!(
                "{}\n{}\n",
                adoptee.import,
                written.get(&adoptee.address)?
            ))
        });
        self.draft.write(&blocks.collect::<String>())
    }

    fn with_redactor(&self, inputs: Option<&Inputs>, apply: impl FnOnce(&Redactor)) -> Result<()> {
        match inputs {
            Some(inputs) => analyse(inputs, None, self.rules, |analysis| {
                apply(&analysis.redactor);
                Ok(())
            })?,
            None => apply(&Redactor::default()),
        }
        Ok(())
    }

    /// The offset in the draft of the line that an error points at.
    fn offset(&self, error: &Diagnostic, text: &str) -> Option<usize> {
        let (_, line) = error
            .place
            .as_ref()
            .filter(|(file, _)| Path::new(file).file_name() == self.draft.path.file_name())?;
        Some(
            text.split_inclusive('\n')
                .take(line.checked_sub(1)?)
                .map(str::len)
                .sum(),
        )
    }

    fn concerns(&self, error: &Diagnostic, address: &str, (text, body): &(String, Body)) -> bool {
        let pointed = self.offset(error, text).and_then(|offset| {
            body.blocks
                .iter()
                .find(|block| block.span.range().contains(&offset))
        });
        let mut words = error
            .detail
            .split(|letter: char| !letter.is_alphanumeric() && !"_.".contains(letter));
        *error.address == *address
            || pointed.is_some_and(|block| subject(text, block) == address)
            || words.any(|word| word.trim_end_matches('.') == address)
    }

    /// Plans once, and either repairs what the engine objects to or runs the `fix` loop. Says whether it is done.
    fn attempt(&mut self) -> Result<bool> {
        let run = self.engine.plan(&[])?;
        let addresses: Vec<String> = self
            .pending()
            .map(|adoptee| adoptee.address.clone())
            .collect();
        let Some(inputs) = run.inputs.filter(|_| run.errors.is_empty()) else {
            self.repair(&addresses, &run.errors)?;
            return Ok(false);
        };
        let options = Options {
            all: true,
            only: Some(addresses.iter().cloned().collect()),
            ..Options::default()
        };
        let assess = |inputs: &Inputs, options: &Options| {
            analyse(inputs, Some(&self.engine.dir), self.rules, |analysis| {
                Ok((
                    fix::propose(&analysis, &[], options)?,
                    analysis.triage_for_record(),
                ))
            })
        };
        let converged = fix::converge(self.engine, (inputs, Vec::new()), options, &assess)?;
        for address in &addresses {
            let mut rows = converged
                .last
                .rows
                .iter()
                .filter(|row| *row.address == **address);
            let is_imported = rows.clone().any(|row| row.reason == Reason::Import);
            let left = converged
                .remaining
                .iter()
                .find(|left| *left.row.address == **address);
            match (
                left,
                rows.find(|row| {
                    row.impact.writes_to_the_object() || row.reason == Reason::Sensitivity
                }),
            ) {
                (Some(left), _) => self.fail(
                    address,
                    &format!("{} still differs: {}", left.row.attribute, left.why),
                ),
                (None, Some(row)) => self.fail(
                    address,
                    &format!("{} still differs: {}", row.attribute, row.explanation()),
                ),
                (None, None) if !is_imported => self.fail(address, "the plan does not import it"),
                (None, None) => {}
            }
        }
        let is_done = self.pending().count() == addresses.len();
        self.adoptees
            .iter_mut()
            .filter(|adoptee| is_done && adoptee.fate == Fate::Selected)
            .for_each(|adoptee| adoptee.fate = Fate::Adopted);
        if !is_done {
            self.rewrite(Vec::new())?;
        }
        Ok(is_done)
    }

    /// One repair for each resource, since arguments that conflict are each reported.
    fn repair(&mut self, addresses: &[String], errors: &[Diagnostic]) -> Result<()> {
        let draft = self.draft.read()?;
        let (mut cuts, mut has_progress) = (Vec::new(), false);
        for address in addresses {
            let Some(error) = errors
                .iter()
                .find(|error| self.concerns(error, address, &draft))
            else {
                continue;
            };
            let block = draft
                .1
                .blocks_named("resource")
                .find(|block| block.labels.join(".") == *address);
            let argument = block
                .zip(self.offset(error, &draft.0))
                .and_then(|(block, offset)| argument_on_line(&draft.0, &block.body, offset));
            let lacks_something = argument.is_none() || error.summary.contains("Missing");
            match (
                block.zip(
                    lacks_something
                        .then(|| self.fuller.remove(address))
                        .flatten(),
                ),
                argument,
            ) {
                (Some((block, full)), _) => {
                    cuts.push((block.span.range(), full.trim_end().to_owned()))
                }
                (None, Some(lines)) => cuts.push((lines, String::new())),
                (None, None) => self.fail(address, &error.to_string()),
            }
            has_progress = true;
        }
        if !has_progress {
            self.fail_all(&errors.first().map(ToString::to_string).unwrap_or_default());
        }
        self.rewrite(cuts)
    }

    /// Makes the cuts, and takes out the objects that have failed.
    fn rewrite(&self, mut cuts: Vec<(Range<usize>, String)>) -> Result<()> {
        let (text, body) = self.draft.read()?;
        let pending: rustc_hash::FxHashSet<&String> =
            self.pending().map(|adoptee| &adoptee.address).collect();
        let failed = body
            .blocks
            .iter()
            .filter(|block| !pending.contains(&subject(&text, block)));
        cuts.extend(failed.map(|block| {
            (
                block.span.start..text.len() - text[block.span.end..].trim_start().len(),
                String::new(),
            )
        }));
        self.draft.write(&crate::hcl::replaced(&text, cuts)?.0)
    }
}

/// The whole lines of the argument that holds the line at `offset`.
fn argument_on_line(text: &str, body: &Body, offset: usize) -> Option<Range<usize>> {
    let mut lines = body.attributes.iter().map(|attribute| {
        line_around(text, attribute.key.start).start
            ..line_around(text, attribute.span().end).end + 1
    });
    lines.find(|lines| lines.contains(&offset)).or_else(|| {
        body.blocks
            .iter()
            .find_map(|block| argument_on_line(text, &block.body, offset))
    })
}
