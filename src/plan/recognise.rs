//! Finding the plan in what people pipe in, and saying what the input is when it is no plan.
//!
//! No message quotes the input, which is full of secrets.

use std::borrow::Cow;

use anyhow::{Result, anyhow, bail, ensure};
use jiter::{JiterError, JiterErrorType, JsonErrorType, LinePosition};

use super::Plan;
use super::scan::{head_starts, scan};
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
pub fn read<'a>(name: &str, text: &'a str) -> Result<Plan<'a>> {
    let (mut found, mut other) = (None, None);
    let mut rest = text.trim_start();
    ensure!(
        !rest.is_empty(),
        "{name} is empty, as a failed `terraform show -json` leaves it.\n{MAKE_A_PLAN}"
    );
    let (mut stray, mut ahead) = (None, head_starts(text));
    while !rest.is_empty() {
        let mut consumed = None;
        if rest.starts_with('{') {
            let (mut reader, mut plan) = (Reader::new(rest), Plan::default());
            match scan(&mut reader, &mut plan, &mut ahead) {
                Ok(()) if plan.is_plan() => {
                    ensure!(
                        found.replace(plan).is_none(),
                        "{name} holds several plans, and nothing says whose each is. With Terragrunt, use: \
                         terragrunt run --all --json-out-dir plans -- plan && tftriage plans"
                    );
                    consumed = Some(reader.position());
                }
                Ok(()) => {
                    other = other.or(Some(plan.describe()));
                    consumed = Some(reader.position());
                }
                // A hook's line can start with a brace too.
                Err(_) if plan.keys.is_empty() && rest.trim_end().contains('\n') => {}
                Err(error) => {
                    return Err(unreadable(
                        name,
                        text,
                        text.len() - rest.len() + reader.position_of(&error),
                        &error,
                    ));
                }
            }
        }
        let consumed = consumed.unwrap_or_else(|| {
            let line = rest.lines().next().unwrap_or_default();
            stray = stray.or(trouble_in(line));
            line.len()
        });
        rest = rest[consumed..].trim_start();
    }
    let Some(plan) = found else {
        let what = other.unwrap_or("text, such as `terraform show` prints without -json");
        bail!("{name} is not a plan: it is {what}.\n{MAKE_A_PLAN}");
    };
    if let Some(trouble) = stray {
        bail!(
            "{name} holds {trouble} beside the plan, so the plan may not be the whole story.\n{MAKE_A_PLAN}"
        );
    }
    ensure!(
        matches!(plan.format_version.split('.').next(), Some("" | "0" | "1")),
        "{name} has format version {}, and this release reads 0.x and 1.x. Upgrade tftriage.",
        plan.format_version
            .chars()
            .take(8)
            .collect::<String>()
            .escape_debug()
    );
    ensure!(
        plan.changes
            .iter()
            .chain(&plan.drift)
            .all(|change| !change.address.is_empty()),
        "{name} has a change with no address, so it is damaged.\n{MAKE_A_PLAN}"
    );
    Ok(plan)
}

/// What a line around the plan says went wrong, if anything.
fn trouble_in(line: &str) -> Option<&'static str> {
    if line.starts_with("::debug::") {
        None
    } else if line.contains("\"format_version\"") || line.contains("\"resource_changes\"") {
        Some("part of another plan")
    } else {
        (line.contains("Error: ") || line.contains(" ERROR ")).then_some("an error message")
    }
}

impl Plan<'_> {
    /// State has `format_version` too and no changes, so it would pass for a clean plan.
    fn is_plan(&self) -> bool {
        self.has_key("planned_values") || self.has_key("resource_changes")
    }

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
