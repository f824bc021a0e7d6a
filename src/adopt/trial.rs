//! The code that one plan tries, and which of its blocks an error is about.

use super::fields;
use crate::hcl::syntax::{Body, Syntax, line_around};
use crate::terraform::Diagnostic;

/// The name of the file that holds it while the engine runs.
pub const FILE: &str = "tftriage-adopt-trial.tf";

/// Keeps a trial with twins from being applied, should tftriage be killed before it removes the file.
const GUARD: &str = r#"resource "terraform_data" "tftriage_guard" {
  lifecycle {
    precondition {
      condition     = path.module == ""
      error_message = "tftriage adopt was interrupted. Delete tftriage-adopt-trial.tf."
    }
  }
}
"#;

/// What a block of a trial is for, with its position in the list of such things.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BlockOwner {
    Candidate(usize),
    Twin(usize),
    Query(usize),
    Guard,
}

/// The block that an error is about.
pub struct Blame {
    pub owner: BlockOwner,
    /// The field on the line that the error points at.
    pub field: Option<String>,
}

struct TrialBlock {
    owner: BlockOwner,
    first_line: usize,
    code: String,
}

#[derive(Default)]
pub struct Trial {
    blocks: Vec<TrialBlock>,
    by_address: rustc_hash::FxHashMap<String, BlockOwner>,
    lines: usize,
    /// It imports objects that have no code, so the engine must be asked to generate some.
    pub has_bare_imports: bool,
    /// The engine is to read one object at a time.
    pub is_serial: bool,
}

impl Trial {
    pub fn add(&mut self, owner: BlockOwner, address: &str, code: String) {
        let first_line = self.lines + 1;
        self.lines += code.matches('\n').count();

        self.by_address.insert(address.to_owned(), owner);
        self.blocks.push(TrialBlock {
            owner,
            first_line,
            code,
        });
    }

    pub fn add_guard(&mut self) {
        self.add(
            BlockOwner::Guard,
            "terraform_data.tftriage_guard",
            GUARD.to_owned(),
        );
    }

    pub fn owners(&self) -> impl Iterator<Item = BlockOwner> {
        self.blocks.iter().map(|block| block.owner)
    }

    pub fn text(&self) -> String {
        self.blocks.iter().map(|block| &*block.code).collect()
    }

    /// The block that an error is about, if it is one of this trial.
    pub fn blame(&self, error: &Diagnostic) -> Option<Blame> {
        if let Some((file, line)) = &error.place
            && file.ends_with(FILE)
        {
            let after = self
                .blocks
                .partition_point(|block| block.first_line <= *line);
            let block = &self.blocks[after.checked_sub(1)?];
            return Some(Blame {
                owner: block.owner,
                field: block.field_on(*line),
            });
        }

        // An import that fails has its address only in the message.
        let words = error
            .detail
            .split([' ', '\n'])
            .map(|word| word.trim_matches(['"', ',', '.', ':']));
        let mut addresses = std::iter::once(&*error.address).chain(words);
        let owner = *addresses.find_map(|address| self.by_address.get(address))?;
        Some(Blame { owner, field: None })
    }
}

impl TrialBlock {
    /// The field that is written on this line of the trial.
    fn field_on(&self, line: usize) -> Option<String> {
        let lines = self.code.split_inclusive('\n').take(line - self.first_line);
        let offset = lines.map(str::len).sum();

        let body = crate::hcl::parse(&self.code, Syntax::Native).ok()?;
        let resource = body.blocks_named("resource").next()?;
        self.field_at(&resource.body, offset)
    }

    fn field_at(&self, body: &Body, offset: usize) -> Option<String> {
        let covers = |start, end| (line_around(&self.code, start).start..end).contains(&offset);

        let mut attributes = body.attributes.iter();
        if let Some(attribute) = attributes.find(|one| covers(one.key.start, one.span().end)) {
            return Some(attribute.name.clone());
        }

        let block = body
            .blocks
            .iter()
            .find(|one| covers(one.span.start, one.span.end))?;
        Some(match self.field_at(&block.body, offset) {
            Some(inner) => fields::child(&block.kind, &inner),
            None => block.kind.clone(),
        })
    }
}
