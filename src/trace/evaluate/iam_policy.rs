//! The JSON that `aws_iam_policy_document` makes of its blocks, so that a policy's parts can be
//! traced to them.
//!
//! ```text
//! statement {                          { "Version": "2012-10-17",
//!   actions = ["s3:GetObject"]           "Statement": [{
//!   principals {                           "Effect": "Allow",
//!     type        = "AWS"                  "Action": ["s3:GetObject"],
//!     identifiers = [var.role]             "Principal": { "AWS": [var.role] }
//!   }                                    }]
//! }                                    }
//! ```
//!
//! Lists stay lists here. The provider writes a list of one as its element, and chooses the order.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::functions::concat;
use crate::hcl::syntax::Span;
use crate::model::{Address, Value};
use crate::trace::Key;
use crate::trace::node::{Members, Node, PartialValue, Provenance, Trace};

const DATA_SOURCE: &str = "data.aws_iam_policy_document.";
pub const DEFAULT_EFFECT: &str = "Allow";
const DEFAULT_VERSION: &str = "2012-10-17";

/// A statement's keys in JSON, and the arguments that give them as they are.
pub const ARGUMENTS: [(&str, &str); 6] = [
    ("Sid", "sid"),
    ("Effect", "effect"),
    ("Action", "actions"),
    ("NotAction", "not_actions"),
    ("Resource", "resources"),
    ("NotResource", "not_resources"),
];

/// The arguments that take other documents.
pub const INCLUDES: [&str; 2] = ["source_policy_documents", "override_policy_documents"];

/// The keys for principals in JSON, and the blocks that give them.
pub const PRINCIPALS: [(&str, &str); 2] = [
    ("Principal", "principals"),
    ("NotPrincipal", "not_principals"),
];

pub fn is_document(address: &Address, attribute: &str) -> bool {
    is_document_block(address.resource.name) && matches!(attribute, "json" | "minified_json")
}

/// Whether all that a block gives is a policy document.
pub fn is_document_block(name: &str) -> bool {
    name.starts_with(DATA_SOURCE)
}

/// The `json` attribute of the data source with this body. `planned` is the provider's own text,
/// where that still holds.
pub fn json<'s>(body: &Trace<'s>, planned: Option<&str>) -> Trace<'s> {
    let document =
        document(body).unwrap_or_else(|| Node::derived(Span::NOWHERE, vec![body.clone()]));
    if document.is_invalid() {
        return document;
    }

    let text = planned
        .map(str::to_owned)
        .or_else(|| Some(document.value()?.json()));
    let shape = match text {
        Some(text) => PartialValue::Scalar(Value::string(text)),
        None => PartialValue::Opaque,
    };
    Node::new(Span::NOWHERE, shape, Provenance::Encoded(None, document))
}

/// The document, if its outline is known.
///
/// It starts with the statements of the source documents. Each of the data source's own, and then
/// each of the override documents', replaces the one that has its `Sid`, or else is added.
fn document<'s>(body: &Trace<'s>) -> Option<Trace<'s>> {
    let [sources, overrides] = INCLUDES;
    let mut statements = included_statements(body, sources)?;

    let mut own = Vec::new();
    for block in elements_of(body, "statement")? {
        own.push(statement(&block)?);
    }
    // The provider refuses these.
    if repeats_a_sid(&statements) || repeats_a_sid(&own) {
        return Some(part(PartialValue::Invalid, body));
    }

    for statement in own.into_iter().chain(included_statements(body, overrides)?) {
        let same =
            sid(&statement).and_then(|own| statements.iter().position(|old| sid(old) == Some(own)));
        match same {
            Some(position) => statements[position] = statement,
            None => statements.push(statement),
        }
    }

    let version = match body.member("version") {
        Some(version) if !version.is_null() => version.clone(),
        _ => Node::constant(&Value::string(DEFAULT_VERSION)),
    };
    let statements = part(PartialValue::List(statements.into()), body);
    let mut members: Members = vec![
        ("Version".into(), version),
        ("Statement".into(), statements),
    ];
    if let Some(id) = body.member("policy_id").filter(|id| !id.is_empty()) {
        members.push(("Id".into(), id.clone()));
    }
    Some(Node::assembled(PartialValue::map(members)))
}

/// The statements of the documents that one of the [`INCLUDES`] lists.
fn included_statements<'s>(body: &Trace<'s>, argument: &str) -> Option<Vec<Trace<'s>>> {
    let mut statements = Vec::new();

    for text in elements_of(body, argument)? {
        let document = match text.document() {
            Some(document) if document.is_known() => document.clone(),
            _ if text.is_empty() => continue,
            _ => Node::constant(&text.scalar()?.document()?),
        };
        statements.extend(elements_of(&document, "Statement")?);
    }
    Some(statements)
}

fn statement<'s>(block: &Trace<'s>) -> Option<Trace<'s>> {
    let default_effect = Node::constant(&Value::string(DEFAULT_EFFECT));
    let mut members: Members = vec![("Effect".into(), default_effect)];

    for (key, argument) in ARGUMENTS {
        if block
            .member(argument)
            .is_some_and(|value| !value.is_empty())
        {
            members.push((key.into(), Node::selected(block, Key::name(argument))));
        }
    }

    for (key, kind) in PRINCIPALS {
        let principals = elements_of(block, kind)?;
        let value = match &principals[..] {
            [] => continue,
            [only] if only.member("type")?.text() == Some("*") => only.member("type")?.clone(),
            _ => grouped(&principals, "type", "identifiers")?,
        };
        members.push((key.into(), value));
    }

    let tests = conditions(block)?;
    if !tests.is_empty() {
        members.push((
            "Condition".into(),
            Node::assembled(PartialValue::map(tests)),
        ));
    }
    Some(part(PartialValue::map(members), block))
}

/// A statement's `condition` blocks, by their tests and then by their variables.
fn conditions<'s>(statement: &Trace<'s>) -> Option<Members<'s>> {
    let mut by_test: BTreeMap<String, Vec<Trace>> = BTreeMap::new();
    for condition in elements_of(statement, "condition")? {
        let test = condition.member("test")?.text()?.to_owned();
        by_test.entry(test).or_default().push(condition);
    }

    let mut tests = Vec::new();
    for (test, conditions) in by_test {
        tests.push((test.into(), grouped(&conditions, "variable", "values")?));
    }
    Some(tests)
}

/// A map from each block's argument `key` to its argument `values`. Lists under one key are joined.
fn grouped<'s>(blocks: &[Trace<'s>], key: &str, values: &str) -> Option<Trace<'s>> {
    let mut lists: BTreeMap<Cow<str>, Vec<Trace>> = BTreeMap::new();
    for block in blocks {
        let name = block.member(key)?.text()?.to_owned();
        let list = Node::selected(block, Key::name(values));
        lists.entry(name.into()).or_default().push(list);
    }

    let members = lists
        .into_iter()
        .map(|(name, lists)| (name, concat(Span::NOWHERE, lists)));
    Some(Node::assembled(PartialValue::map(members.collect())))
}

fn part<'s>(shape: PartialValue<'s>, made_from: &Trace<'s>) -> Trace<'s> {
    let provenance = Provenance::PolicyPart(made_from.clone());
    Node::new(made_from.span, shape, provenance)
}

/// The elements of a block's list or nested blocks, or nothing if they are not known.
fn elements_of<'s>(body: &Trace<'s>, name: &str) -> Option<Vec<Trace<'s>>> {
    if body.member(name).is_none_or(|list| list.is_null()) {
        return Some(Vec::new());
    }

    let list = Node::selected(body, Key::name(name));
    if let Provenance::Blocks(dynamics) = &list.definition().provenance
        && dynamics.iter().any(|dynamic| dynamic.pattern.is_some())
    {
        return None;
    }
    list.elements()?;
    Some(Node::selected_children(&list).collect())
}

fn sid<'n>(statement: &'n Node) -> Option<&'n str> {
    statement.member("Sid")?.text()
}

fn repeats_a_sid(statements: &[Trace]) -> bool {
    let mut seen = FxHashSet::default();
    let mut sids = statements.iter().filter_map(|statement| sid(statement));
    sids.any(|sid| !seen.insert(sid))
}
