//! Finding the plan in what people pipe in, and saying what the input is when it is no plan.
//!
//! No message quotes the input, which is full of secrets.

use std::borrow::Cow;

use anyhow::{Result, anyhow, bail, ensure};
use jiter::{JiterError, JiterErrorType, JsonErrorType, LinePosition};

use super::Plan;
use super::scan::{HeadStart, Release, scan};
use crate::files::Input;
use crate::model::json::Reader;

const MAKE_A_PLAN: &str =
    "Make one with: terraform plan -out=tfplan && terraform show -json tfplan > plan.json";

/// Other JSON that Terraform writes, by a top-level key that gives it away.
const OTHER_DOCUMENTS: &[(&str, &str)] = &[
    ("@level", "the event stream of `plan -json`"),
    ("encrypted_data", "an encrypted OpenTofu plan file"),
    (
        "remote_plan_format",
        "a pointer to a remote HCP Terraform run",
    ),
    ("provider_schemas", "a provider schema"),
    ("valid", "the output of `validate -json`"),
    ("root_module", "a configuration, from `show -json -config`"),
    ("lineage", "a state file"),
    (
        "values",
        "a state, which `show -json` prints when it is given no plan file",
    ),
];

/// Decodes the input, and refuses the binary files that are often given by mistake.
pub fn text_of(input: &Input) -> Result<Cow<'_, str>> {
    let name = &input.name;
    ensure!(
        !input.bytes().starts_with(b"PK\x03\x04"),
        "{name} is a binary plan file. Convert it with: terraform show -json FILE | tftriage"
    );
    ensure!(
        !input.bytes().starts_with(b"\x1f\x8b"),
        "{name} is compressed. Unpack it with: gunzip -c FILE | tftriage"
    );

    input.text()
}

/// Reads the one plan in `text`. Wrappers and hooks may have put lines around it.
pub fn read<'a>(name: &str, text: &'a str, release: Release) -> Result<Plan<'a>> {
    ensure!(
        !text.trim_start().is_empty(),
        "{name} is empty, as a failed `terraform show -json` leaves it.\n{MAKE_A_PLAN}"
    );

    let contents = InputContents::of(name, text, release)?;
    let Some(plan) = contents.plan else {
        let what = contents
            .other_document
            .unwrap_or("text, such as `terraform show` prints without -json");
        bail!("{name} is not a plan: it is {what}.\n{MAKE_A_PLAN}");
    };
    if let Some(trouble) = contents.trouble {
        bail!(
            "{name} holds {trouble} beside the plan, so the plan may not be the whole story.\n{MAKE_A_PLAN}"
        );
    }

    ensure_usable(name, &plan)?;
    Ok(plan)
}

/// What an input was found to hold.
#[derive(Default)]
struct InputContents<'a> {
    plan: Option<Plan<'a>>,
    /// A description of the first JSON object that is no plan.
    other_document: Option<&'static str>,
    /// A description of the first line that shows that something went wrong.
    trouble: Option<&'static str>,
}

impl<'a> InputContents<'a> {
    /// Goes through `text` as a series of JSON objects and lines of other text.
    fn of(name: &str, text: &'a str, release: Release) -> Result<InputContents<'a>> {
        let mut contents = InputContents::default();
        let mut head_start = HeadStart::of(text, release);
        let mut rest = text.trim_start();

        while !rest.is_empty() {
            if rest.starts_with('{') {
                let mut reader = Reader::new(rest);
                let mut document = Plan::default();

                match scan(&mut reader, &mut document, &mut head_start, release) {
                    Ok(()) => {
                        contents.add_document(name, document)?;
                        rest = rest[reader.position()..].trim_start();
                        continue;
                    }
                    // Is this broken JSON, or a hook's line that happens to start with a brace?
                    // If not even one key could be read and more lines follow, it is a line.
                    Err(_) if document.keys.is_empty() && rest.trim_end().contains('\n') => {}
                    Err(error) => {
                        let offset = text.len() - rest.len() + reader.position_of(&error);
                        return Err(unreadable(name, text, offset, &error));
                    }
                }
            }

            let line = rest.lines().next().unwrap_or_default();
            contents.trouble = contents.trouble.or(trouble_in(line));
            rest = rest[line.len()..].trim_start();
        }
        Ok(contents)
    }

    fn add_document(&mut self, name: &str, document: Plan<'a>) -> Result<()> {
        if !document.is_plan() {
            self.other_document.get_or_insert(document.describe());
            return Ok(());
        }

        ensure!(
            self.plan.is_none(),
            "{name} holds several plans, and nothing says whose each is. With Terragrunt, use: \
             terragrunt run --all --json-out-dir plans -- plan && tftriage plans"
        );
        self.plan = Some(document);
        Ok(())
    }
}

/// Refuses a plan of a later format, or one whose changes cannot be told apart.
fn ensure_usable(name: &str, plan: &Plan) -> Result<()> {
    let major_version = plan.format_version.split('.').next();
    if !matches!(major_version, Some("" | "0" | "1")) {
        let version: String = plan.format_version.chars().take(8).collect();
        bail!(
            "{name} has format version {}, and this release reads 0.x and 1.x. Upgrade tftriage.",
            version.escape_debug()
        );
    }

    let mut changes = plan.changes.iter().chain(&plan.drift);
    ensure!(
        changes.all(|change| !change.address.is_empty()),
        "{name} has a change with no address, so it is damaged.\n{MAKE_A_PLAN}"
    );
    Ok(())
}

/// Describes what a line outside the plan shows to have gone wrong, if anything.
fn trouble_in(line: &str) -> Option<&'static str> {
    if line.starts_with("::debug::") {
        None
    } else if line.contains("\"format_version\"") || line.contains("\"resource_changes\"") {
        Some("part of another plan")
    } else if line.contains("Error: ") || line.contains(" ERROR ") {
        Some("an error message")
    } else {
        None
    }
}

impl Plan<'_> {
    /// Whether the object that was scanned is a plan.
    ///
    /// `format_version` is no proof: a state has it too, and would pass for a plan with no changes.
    fn is_plan(&self) -> bool {
        self.has_key("planned_values") || self.has_key("resource_changes")
    }

    /// Says what an object that is no plan seems to be.
    fn describe(&self) -> &'static str {
        match OTHER_DOCUMENTS.iter().find(|(key, _)| self.has_key(key)) {
            Some((_, what)) => what,
            None if self.keys == ["format_version"] => {
                "an empty state, from `show -json` with no plan file"
            }
            None => "some other JSON",
        }
    }
}

/// Turns the parser's error at `offset` into one that says what to do.
fn unreadable(name: &str, text: &str, offset: usize, error: &JiterError) -> anyhow::Error {
    use JsonErrorType::*;

    let place = LinePosition::find(text.as_bytes(), offset);

    match &error.error_type {
        JiterErrorType::JsonError(
            EofWhileParsingList
            | EofWhileParsingObject
            | EofWhileParsingString
            | EofWhileParsingValue,
        ) => anyhow!(
            "{name} is cut short: it ends inside the JSON, after {} bytes.\n{MAKE_A_PLAN}",
            text.len()
        ),
        JiterErrorType::JsonError(RecursionLimitExceeded) => {
            anyhow!(
                "{name} nests deeper than the limit of 200 levels, at {place}. Flatten that value."
            )
        }
        cause => anyhow!("{name} is not a well-formed plan: {cause} at {place}.\n{MAKE_A_PLAN}"),
    }
}
