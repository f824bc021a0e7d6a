//! The JSON that `aws_iam_policy_document` makes of its blocks, so that a policy's parts can be traced to them.
//!
//! Lists stay lists here. The provider writes a list of one as its element, and chooses the order.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::Evaluator;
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
    address.resource.name.starts_with(DATA_SOURCE) && matches!(attribute, "json" | "minified_json")
}

/// Whether all that a block gives is a policy document.
pub fn is_document_block(name: &str) -> bool {
    name.starts_with(DATA_SOURCE)
}

fn part<'s>(shape: PartialValue<'s>, made_from: &Trace<'s>) -> Trace<'s> {
    Node::new(made_from.span, shape, Provenance::Policy(made_from.clone()))
}

/// The elements of a block's list or nested blocks, or nothing if they are not known.
fn elements_of<'s>(body: &Trace<'s>, name: &str) -> Option<Vec<Trace<'s>>> {
    if body.member(name).is_none_or(|list| list.is_null()) {
        return Some(Vec::new());
    }

    let list = Node::selected(body, Key::name(name), None);
    if let Provenance::Blocks(dynamics) = &list.definition().provenance
        && dynamics.iter().any(|dynamic| dynamic.pattern.is_some())
    {
        return None;
    }
    list.elements()?;
    Some(
        list.keys()
            .map(|key| Node::selected(&list, key, None))
            .collect(),
    )
}

fn sid<'n>(statement: &'n Node) -> Option<&'n str> {
    statement.member("Sid")?.text()
}

/// The provider refuses that.
fn repeats_a_sid(statements: &[Trace]) -> bool {
    let mut seen = FxHashSet::default();
    statements
        .iter()
        .filter_map(|statement| sid(statement))
        .any(|sid| !seen.insert(sid))
}

impl<'s> Evaluator<'s> {
    /// The `json` attribute of the policy document with this body. `planned` is the provider's own
    /// text, where that still holds.
    pub(super) fn policy_text(&self, body: &Trace<'s>, planned: Option<&str>) -> Trace<'s> {
        let document = self
            .policy(body)
            .unwrap_or_else(|| self.derived(Span::NOWHERE, vec![body.clone()]));

        if document.is_invalid() {
            return document;
        }

        let text = planned
            .map(str::to_owned)
            .or_else(|| Some(document.value()?.json()));
        let shape = text.map_or(PartialValue::Opaque, |text| {
            PartialValue::Scalar(Value::string(text))
        });
        Node::new(Span::NOWHERE, shape, Provenance::Encoded(None, document))
    }

    fn policy(&self, body: &Trace<'s>) -> Option<Trace<'s>> {
        let [sources, overrides] = INCLUDES;
        let mut statements = Vec::new();
        for source in elements_of(body, sources)? {
            statements.extend(self.statements_in(&source)?);
        }

        let mut overriding = Vec::new();
        for block in elements_of(body, "statement")? {
            overriding.push(self.statement(&block)?);
        }
        if repeats_a_sid(&statements) || repeats_a_sid(&overriding) {
            return Some(part(PartialValue::Invalid, body));
        }

        for document in elements_of(body, overrides)? {
            overriding.extend(self.statements_in(&document)?);
        }
        for statement in overriding {
            let same = sid(&statement)
                .and_then(|own| statements.iter().position(|old| sid(old) == Some(own)));
            match same {
                Some(position) => statements[position] = statement,
                None => statements.push(statement),
            }
        }

        let version = body
            .member("version")
            .filter(|version| !version.is_null())
            .cloned();
        let mut members: Members = vec![
            (
                "Version".into(),
                version.unwrap_or_else(|| self.constant(&Value::string(DEFAULT_VERSION))),
            ),
            (
                "Statement".into(),
                part(PartialValue::List(statements.into()), body),
            ),
        ];
        if let Some(id) = body.member("policy_id").filter(|id| !id.is_empty()) {
            members.push(("Id".into(), id.clone()));
        }
        Some(self.assembled(PartialValue::map(members)))
    }

    /// The statements of another document's text.
    fn statements_in(&self, text: &Trace<'s>) -> Option<Vec<Trace<'s>>> {
        match text.document() {
            Some(document) if document.is_known() => elements_of(document, "Statement"),
            _ if text.is_empty() => Some(Vec::new()),
            _ => elements_of(&self.constant(&text.scalar()?.document()?), "Statement"),
        }
    }

    fn statement(&self, block: &Trace<'s>) -> Option<Trace<'s>> {
        let mut members: Members = vec![(
            "Effect".into(),
            self.constant(&Value::string(DEFAULT_EFFECT)),
        )];
        for (key, argument) in ARGUMENTS {
            if block
                .member(argument)
                .is_some_and(|value| !value.is_empty())
            {
                members.push((key.into(), Node::selected(block, Key::name(argument), None)));
            }
        }

        for (key, kind) in PRINCIPALS {
            let principals = elements_of(block, kind)?;
            match &principals[..] {
                [] => {}
                [only] if only.member("type")?.text() == Some("*") => {
                    members.push((key.into(), only.member("type")?.clone()));
                }
                _ => members.push((
                    key.into(),
                    self.grouped(&principals, "type", "identifiers")?,
                )),
            }
        }

        let mut by_test: BTreeMap<String, Vec<Trace>> = BTreeMap::new();
        for condition in elements_of(block, "condition")? {
            by_test
                .entry(condition.member("test")?.text()?.to_owned())
                .or_default()
                .push(condition);
        }
        let mut tests: Members = Vec::new();
        for (test, conditions) in by_test {
            tests.push((
                test.into(),
                self.grouped(&conditions, "variable", "values")?,
            ));
        }
        if !tests.is_empty() {
            members.push(("Condition".into(), self.assembled(PartialValue::map(tests))));
        }

        Some(part(PartialValue::map(members), block))
    }

    /// A map from each block's argument `key` to its argument `values`. Lists under one key are joined.
    fn grouped(&self, blocks: &[Trace<'s>], key: &str, values: &str) -> Option<Trace<'s>> {
        let mut lists: BTreeMap<Cow<str>, Vec<Trace>> = BTreeMap::new();
        for block in blocks {
            let name = block.member(key)?.text()?.to_owned();
            lists.entry(name.into()).or_default().push(Node::selected(
                block,
                Key::name(values),
                None,
            ));
        }

        let members = lists
            .into_iter()
            .map(|(name, lists)| (name, self.concat(Span::NOWHERE, lists)));
        Some(self.assembled(PartialValue::map(members.collect())))
    }
}
