//! Spelling what a holder has and what a part manages in one way, so that the two can be compared.
//!
//! `provider::owners` has the words. Both sides are cut into *claims*, the smallest pieces that a
//! part can manage. This element of a security group's `ingress` has two:
//!
//! ```text
//! {protocol = "6", from_port = 443, to_port = 443, cidr_blocks = ["10.0.0.0/8", "10.1.0.0/16"]}
//!
//! ["tcp", "443", "443", "", "10.0.0.0/8"]
//! ["tcp", "443", "443", "", "10.1.0.0/16"]
//! ```
//!
//! A rule resource for the second range has that second claim, so the range is its doing.

use rustc_hash::FxHashSet;

use super::objects::{field, scalars};
use crate::diff::respelling;
use crate::model::{Sides, Step, Value};
use crate::provider::owners::{FieldPair, Form, Link, OFF, ON, SharedSetting, fit};
use crate::provider::{PORT_RANGE, SYNONYMS};
use crate::triage::classify::RawRow;

/// The smallest piece of a setting that a part can manage.
pub type SettingClaim = Vec<String>;

/// Which of the two resources that share a setting is being read.
#[derive(Clone, Copy, PartialEq)]
pub enum OwnerRole {
    Holder,
    Part,
}

impl OwnerRole {
    fn name_in(self, (holder, part): FieldPair) -> &'static str {
        match self {
            OwnerRole::Holder => holder,
            OwnerRole::Part => part,
        }
    }
}

/// What a holder and its parts have in common, and no other holder has.
pub fn link(
    setting: &SharedSetting,
    role: OwnerRole,
    resource_type: &str,
    object: &Value,
) -> Option<String> {
    if role == OwnerRole::Part
        && let Some((name, wanted)) = setting.only_with
        && spelled(object.get(name)) != wanted
    {
        return None;
    }

    let link = match setting.link {
        Link::Field(pair) => object.get(role.name_in(pair)).as_str()?.to_owned(),
        Link::ParentId if role == OwnerRole::Holder => object.get("id").as_str()?.to_lowercase(),
        Link::ParentId => object
            .get("id")
            .as_str()?
            .rsplitn(3, '/')
            .nth(2)?
            .to_lowercase(),
        Link::AllBut(own_fields) => {
            let pattern = role.name_in((setting.holders[0], setting.part));
            let mut link = fit(pattern, resource_type)?.to_owned();
            for (name, value) in object.filled_members() {
                if !own_fields.contains(&&**name) {
                    link += &format!("\t{name}={}", spelled(value));
                }
            }
            link
        }
    };
    (!link.is_empty()).then_some(link)
}

/// The claims of a part. One that is all of a setting has a single claim, which is empty.
pub fn of_part(setting: &SharedSetting, part: &Value) -> Vec<SettingClaim> {
    match setting.form {
        Form::Values(name) => each_scalar(&[], part.get(name)),
        Form::Element(fields) => vec![of_fields(fields, OwnerRole::Part, part)],
        Form::Rule { fields, sources } => {
            let Link::Field((_, group)) = setting.link else {
                return Vec::new();
            };
            of_rule(fields, sources, OwnerRole::Part, part, part.get(group))
        }
        Form::Entry => vec![vec![spelled(part.get("key")), spelled(part.get("value"))]],
        Form::Grants => of_grant(part),
        Form::Document(_) | Form::Whole(_) | Form::Outline(_) => vec![SettingClaim::new()],
    }
}

/// The claims of the live value that a holder's row is about.
pub fn of_row(setting: &SharedSetting, holder: &Value, row: &RawRow) -> Vec<SettingClaim> {
    let live = &row.values.live;
    let inside = &row.path.0[1..];
    let list = holder.get(setting.attribute);
    let elements = match inside.first() {
        Some(Step::Index(slot)) if slot.live.is_some() => std::slice::from_ref(list.at(slot.live)),
        Some(_) => &[],
        None => list.elements(),
    };

    match setting.form {
        Form::Document(_) | Form::Whole(_) | Form::Outline(_) => vec![SettingClaim::new()],
        _ if *live == Value::Absent => Vec::new(),
        Form::Values(_) => each_scalar(&[], live),
        Form::Element(fields) => {
            let of_element = |element| of_fields(fields, OwnerRole::Holder, element);
            elements.iter().map(of_element).collect()
        }
        Form::Rule { fields, sources } => {
            let inner_field = inside.get(1).and_then(Step::key);
            let is_source = sources.iter().any(|(name, _)| Some(*name) == inner_field);

            let mut claims = Vec::new();
            for rule in elements {
                if is_source && inner_field != Some("self") {
                    claims.extend(each_scalar(
                        &of_fields(fields, OwnerRole::Holder, rule),
                        live,
                    ));
                } else {
                    claims.extend(of_rule(
                        fields,
                        sources,
                        OwnerRole::Holder,
                        rule,
                        holder.get("id"),
                    ));
                }
            }
            claims
        }
        Form::Entry => match inside.first().and_then(Step::key) {
            Some(key) => vec![vec![key.to_owned(), spelled(live)]],
            None => {
                let entries = live.members().iter();
                entries
                    .map(|(key, value)| vec![key.to_string(), spelled(value)])
                    .collect()
            }
        },
        Form::Grants => grants_at_stake(&row.values),
    }
}

/// Whether a holder's attribute says what a part says that is all of it. Any other part is
/// compared by its claims.
pub fn is_same_setting(form: Form, held: &Value, part: &Value) -> bool {
    let words_of_part = |names: &[&str]| {
        let mut all: Vec<&str> = names
            .iter()
            .flat_map(|name| words(part.get(name)))
            .collect();
        all.sort_unstable();
        all
    };

    match form {
        Form::Document(name) => {
            let own = part.get(name);
            held.eq_ignoring_empties(own) || respelling::how(held, own).is_some()
        }
        Form::Whole(names) => words(held) == words_of_part(names),
        Form::Outline(names) => {
            let outline = words(held);
            let whole = words_of_part(names);
            !outline.is_empty() && outline.iter().all(|word| whole.binary_search(word).is_ok())
        }
        _ => true,
    }
}

/// The values in a setting, sorted, whatever its shape and however it says on and off.
pub fn words<'v>(setting: &'v Value) -> Vec<&'v str> {
    let mut words = scalars(setting);
    words.retain(|word| !OFF.contains(word));
    for word in &mut words {
        if ON.contains(word) {
            *word = "true";
        }
    }
    words.sort_unstable();
    words
}

/// One claim for each scalar of `values`, after what they have in `common`.
fn each_scalar(common: &[String], values: &Value) -> Vec<SettingClaim> {
    let claim = |value: &str| [common, &[value.to_owned()]].concat();
    scalars(values).into_iter().map(claim).collect()
}

fn of_fields(fields: &[FieldPair], role: OwnerRole, element: &Value) -> SettingClaim {
    let mut is_for_all_protocols = false;
    let mut claim = SettingClaim::new();

    for &pair in fields {
        let mut text = spelled(field(element, role.name_in(pair)));
        if pair.0 == "protocol" {
            text = protocol_name(&text);
            is_for_all_protocols = text == "all";
        } else if is_for_all_protocols && PORT_RANGE.contains(&pair.0) {
            text.clear();
        }
        claim.push(text);
    }
    claim
}

/// The claims of a rule, one for each source. `self = true` is a claim on the `group`'s own id.
fn of_rule(
    fields: &[FieldPair],
    sources: &[FieldPair],
    role: OwnerRole,
    rule: &Value,
    group: &Value,
) -> Vec<SettingClaim> {
    let common = of_fields(fields, role, rule);
    let of_source = |&pair: &FieldPair| match rule.get(role.name_in(pair)).plain() {
        Value::Bool(true) => each_scalar(&common, group),
        source => each_scalar(&common, source),
    };
    sources.iter().flat_map(of_source).collect()
}

fn of_grant(grant: &Value) -> Vec<SettingClaim> {
    let common = [
        spelled(grant.get("role")),
        spelled(field(grant, "condition.expression")),
    ];
    let members = ["member", "members"].map(|name| each_scalar(&common, grant.get(name)));
    members.concat()
}

fn grants_in(policy: &Value) -> Vec<SettingClaim> {
    let document = policy.document().unwrap_or_default();
    let bindings = document.get("bindings").elements();
    bindings.iter().flat_map(of_grant).collect()
}

/// The grants of a live policy that apply would take away, or else those that are new to the state.
fn grants_at_stake(policies: &Sides<Value>) -> Vec<SettingClaim> {
    let other = if policies.planned.eq_ignoring_marks(&policies.live) {
        &policies.state
    } else {
        &policies.planned
    };

    let kept: FxHashSet<SettingClaim> = grants_in(other).into_iter().collect();
    let mut at_stake = grants_in(&policies.live);
    at_stake.retain(|grant| !kept.contains(grant));
    at_stake
}

fn protocol_name(protocol: &str) -> String {
    let mut synonyms = SYNONYMS.iter();
    match synonyms.find(|(name, [_, number])| *name == "protocol" && *number == protocol) {
        Some((_, [name, _])) => (*name).to_owned(),
        None => protocol.to_lowercase(),
    }
}

/// A value as text in which order, layout and the kind of empty do not show.
fn spelled(value: &Value) -> String {
    if value.is_empty() || value.is_zero() {
        return String::new();
    }
    if let Some(document) = value.document() {
        return spelled_inside(&document);
    }
    spelled_inside(value)
}

fn spelled_inside(value: &Value) -> String {
    let mut pieces: Vec<String> = match (value.scalar(), value.elements()) {
        (Some(text), _) => return text.to_owned(),
        // A policy may have `"x"` for `["x"]`.
        (_, [only]) => return spelled_inside(only),
        (_, elements) => elements.iter().map(spelled_inside).collect(),
    };
    for (name, member) in value.filled_members() {
        pieces.push(format!("{name}={}", spelled_inside(member)));
    }
    pieces.sort_unstable();
    format!("{pieces:?}")
}
