//! The table of docs/classes.md: the first rule that fits a leaf decides its reason.

use std::cell::OnceCell;

use super::declared::{CodeAtLeaf, ConfigSource, declared};
use super::upstream::Causes;
use super::{Classifier, RawRow, changed, nesting};
use crate::config::lifecycle::IgnoreEntry;
use crate::config::{IgnoreIndex, Module};
use crate::diff::respelling;
use crate::diff::{Difference, Leaf, LeafKind};
use crate::hcl::syntax::Block;
use crate::model::{Address, Sides, Value};
use crate::plan::{Action, Resource};
use crate::provider::counters::moves_by_itself;
use crate::provider::schema::Schema;
use crate::trace::node::Trace;
use crate::trace::{Evaluator, LocatedDifference, Locator, Origin, Presence};
use crate::triage::{Impact, Reason};

/// The rules, with what they know of one resource.
pub struct AttributeRules<'r, 's, 'a> {
    classifier: &'r Classifier<'s, 'a>,
    resource: &'r Resource<'a, 'a>,
    address: &'r Address<'r>,
    /// The attributes that differ.
    values: Sides<&'r Value<'a>>,
    /// The stack's own schema, where it is at hand. It says how to write a row, and never what the row is.
    own_schema: Schema,

    /// The resource's block and its `ignore_changes`, when the source has it.
    block: Option<(&'s Block, Vec<IgnoreEntry>)>,
    ignore_index: OnceCell<IgnoreIndex>,
    body: OnceCell<Option<(Trace<'s>, ConfigSource)>>,
    locator: Locator<'s>,
}

impl<'r, 's, 'a> AttributeRules<'r, 's, 'a> {
    pub fn new(
        classifier: &'r Classifier<'s, 'a>,
        resource: &'r Resource<'a, 'a>,
        address: &'r Address<'r>,
        values: Sides<&'r Value<'a>>,
    ) -> Self {
        let config = classifier.written.as_ref().map(|code| code.config);
        let block = config.and_then(|config| {
            config
                .block(address)
                .map(|block| (block, config.ignored_by(block)))
        });

        let own_schema = classifier.schemas.resource(address.resource_type());

        AttributeRules {
            classifier,
            resource,
            address,
            values,
            own_schema: own_schema.if_it_fits(values.live),
            block,
            ignore_index: OnceCell::new(),
            body: OnceCell::new(),
            locator: Locator::default(),
        }
    }

    fn evaluate(&self, code: &Evaluator<'s>) -> Option<Trace<'s>> {
        code.resource(self.address, &|name| {
            *self.values.planned.get(name) != Value::Absent
        })
    }

    /// The resource's body from the source, or failing that from the plan.
    fn body(&self) -> Option<(Trace<'s>, ConfigSource)> {
        if let Some(code) = &self.classifier.written
            && let Some(body) = self.evaluate(code)
        {
            return Some((body, ConfigSource::Files));
        }
        Some((
            self.evaluate(&self.classifier.from_plan)?,
            ConfigSource::Plan,
        ))
    }

    /// Follows a leaf's path into the resource's body.
    fn locate(&mut self, leaf: &Leaf) -> Option<CodeAtLeaf<'s>> {
        let (body, source) = self.body.get_or_init(|| self.body()).as_ref()?;
        Some(CodeAtLeaf {
            located: self.locator.locate(body, self.values.planned, &leaf.path.0),
            source: *source,
        })
    }

    /// The module that declares the resource, when the source has it.
    fn module(&self) -> Option<&'s Module> {
        let block = self.address.block();
        let prefix = block.strip_suffix(self.address.resource.name)?;
        self.classifier.written.as_ref()?.config.module(prefix)
    }

    /// The first `ignore_changes` entry that covers a leaf.
    fn ignore_entry(&self, leaf: &Leaf) -> Option<&IgnoreEntry> {
        let (_, entries) = self.block.as_ref()?;
        let index = self.ignore_index.get_or_init(|| {
            let schema = Schema::of(self.address.resource_type());
            IgnoreIndex::new(schema, entries.iter().map(|entry| &entry.target))
        });
        Some(&entries[*index.covering(&leaf.path.0).first()?])
    }

    /// Makes the row of one leaf.
    pub fn apply(&mut self, mut leaf: Leaf<'a>) -> RawRow<'a> {
        let has_drifted = leaf.drift == Difference::Real;
        let is_counter = has_drifted && moves_by_itself(self.address.resource_type(), &leaf.path.0);
        let is_noise = leaf.drift == Difference::Empties || is_counter;
        let is_ignored = has_drifted && self.ignore_entry(&leaf).is_some();

        // A plan that did not look at live only seems to put these back.
        if self.resource.planned_blind
            && leaf.values.state.eq_ignoring_marks(&leaf.values.planned)
            && (is_noise || is_ignored)
        {
            leaf.values.planned = leaf.values.live.clone();
            leaf.change = Difference::Same;
        }

        let is_left_alone = leaf.change == Difference::Same;
        let is_unknown = *leaf.values.planned.plain() == Value::Unknown;

        // Drift that apply overwrites needs the code only to point at a line.
        let is_overwritten =
            has_drifted && !is_left_alone && !is_unknown && !self.resource.planned_blind;
        let needs_no_code =
            (is_left_alone && is_noise) || (is_overwritten && self.classifier.written.is_none());
        let in_code = if needs_no_code {
            None
        } else {
            self.locate(&leaf)
        };
        let in_code = in_code.as_ref();

        let mut raw = match leaf.kind {
            LeafKind::Mark => RawRow::new(Impact::State, Reason::Sensitivity),
            _ if is_unknown => self.unknown(&leaf, in_code),
            _ if is_left_alone && is_noise => RawRow::new(Impact::None, Reason::Noise),
            _ if is_left_alone && is_ignored => RawRow::new(Impact::None, Reason::Ignored),
            _ if is_left_alone => left_alone_without_an_entry(&leaf, in_code),
            _ => changed::row(
                self.resource,
                &leaf,
                declared(in_code, &leaf, self.values.planned),
            ),
        };

        let is_excused =
            (is_noise || is_ignored) && matches!(raw.impact, Impact::None | Impact::Effect);
        raw.drifted = has_drifted && !is_excused;
        raw.origin = self.origin(&leaf, raw.reason, in_code).map(Box::new);
        raw.nesting = nesting::observe(self.own_schema, &leaf.path.0, self.values, in_code, || {
            self.module()
        });

        RawRow {
            path: leaf.path,
            values: leaf.values,
            kind: leaf.kind,
            in_mirror: leaf.in_mirror,
            ..raw
        }
    }

    /// The place in the source that a row points at.
    fn origin(
        &self,
        leaf: &Leaf,
        reason: Reason,
        in_code: Option<&CodeAtLeaf<'s>>,
    ) -> Option<Origin> {
        let (block, _) = self.block.as_ref()?;
        let code = self.classifier.written.as_ref()?;
        let located = &in_code?.located;

        if reason == Reason::Ignored
            && let Some(entry) = self.ignore_entry(leaf)
        {
            return code
                .config
                .origin_in_resource(entry.span, self.address, block);
        }
        if leaf.in_mirror || matches!(reason, Reason::Replaced | Reason::Recomputed) {
            return code
                .config
                .origin_in_resource(block.span, self.address, block);
        }

        let traced = LocatedDifference {
            located,
            path: &leaf.path.0,
            values: leaf.values.as_ref(),
        };
        code.origin(self.address, block, traced)
    }

    /// Starts the row of a leaf whose planned value is known only after apply.
    fn unknown(&self, leaf: &Leaf, in_code: Option<&CodeAtLeaf<'s>>) -> RawRow<'a> {
        match in_code.and_then(|in_code| self.causes(leaf, in_code)) {
            Some(causes) => RawRow {
                causes: causes.addresses,
                guess: causes.guess,
                ..RawRow::new(Impact::Effect, Reason::Upstream).because(causes.fate)
            },
            None if self.resource.action == Action::Replace => {
                RawRow::new(Impact::Effect, Reason::Replaced)
            }
            None => RawRow::new(Impact::Effect, Reason::Recomputed),
        }
    }

    /// The changes that make a value unknown, if the code sets it.
    fn causes(&self, leaf: &Leaf, in_code: &CodeAtLeaf<'s>) -> Option<Causes<'a>> {
        let CodeAtLeaf { located, source } = in_code;
        if located.end == Presence::Missing || located.last().is_null() {
            return None;
        }

        let upstream = self.classifier.upstream;
        if let Some(causes) = upstream.causes_of(located.last(), Some(self.address)) {
            return Some(causes);
        }

        // The source lacks modules that are not installed, and the plan's configuration lacks locals.
        let from_plan = self.evaluate(&self.classifier.from_plan)?;
        let argument = from_plan.member(leaf.path.root())?;
        let node = match (source, located.end) {
            (ConfigSource::Plan, _) => located.last(),
            (ConfigSource::Files, Presence::Found) => argument,
            (ConfigSource::Files, _) => return None,
        };
        upstream
            .causes_of(node, Some(self.address))
            .or_else(|| upstream.likely_causes(node, self.address))
    }
}

/// Starts the row of drift that apply leaves alone, and that no known `ignore_changes` entry covers.
///
/// Without the source, such an entry shows only as a constant that differs from live.
fn left_alone_without_an_entry<'a>(leaf: &Leaf, in_code: Option<&CodeAtLeaf>) -> RawRow<'a> {
    let live = &leaf.values.live;

    if let Some(CodeAtLeaf {
        located,
        source: ConfigSource::Plan,
    }) = in_code
        && located.end == Presence::Found
        && let Some(constant) = located.last().scalar()
        && !constant.is_null_or_absent()
        && !constant.eq_ignoring_marks(live)
        && respelling::how(constant, live).is_none()
    {
        let why = "the code says otherwise, yet apply leaves it alone (a guess: the source would show ignore_changes)";
        return RawRow {
            guess: true,
            ..RawRow::new(Impact::None, Reason::Ignored).because(why)
        };
    }
    RawRow::new(Impact::None, Reason::StateStale)
}
