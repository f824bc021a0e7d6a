//! The table of docs/classes.md: the first rule that fits a leaf decides its reason.

use std::cell::OnceCell;

use super::declared::{Declared, Witness, declared};
use super::{Classifier, RawRow};
use crate::config::lifecycle::IgnoreEntry;
use crate::diff::respelling::{self, Respelling};
use crate::diff::{Difference, Leaf, LeafKind};
use crate::hcl::syntax::Block;
use crate::model::{Address, Step, Value};
use crate::plan::{Action, Resource};
use crate::provider::{CONTENT_ADDRESSED_TYPES, COUNTERS};
use crate::trace::node::Trace;
use crate::trace::{Evaluator, Located, Locator, Presence, Traced};
use crate::triage::{Impact, Reason};

/// The rules, with what they know of one resource.
pub struct Rules<'r, 's, 'a> {
    classifier: &'r Classifier<'s, 'a>,
    resource: &'r Resource<'a, 'a>,
    address: &'r Address<'r>,
    planned: &'r Value<'a>,

    /// The resource's block and its `ignore_changes`, when the source has it.
    block: Option<(&'s Block, Vec<IgnoreEntry>)>,
    body: OnceCell<Option<(Trace<'s>, Witness)>>,
    locator: Locator<'s>,
}

impl<'r, 's, 'a> Rules<'r, 's, 'a> {
    pub fn new(
        classifier: &'r Classifier<'s, 'a>,
        resource: &'r Resource<'a, 'a>,
        address: &'r Address<'r>,
        planned: &'r Value<'a>,
    ) -> Self {
        let config = classifier.written.as_ref().map(|code| code.config);
        let block = config.and_then(|config| {
            config
                .block(address)
                .map(|block| (block, config.ignored_by(block)))
        });

        Rules {
            classifier,
            resource,
            address,
            planned,
            block,
            body: OnceCell::new(),
            locator: Locator::default(),
        }
    }

    fn evaluate(&self, code: &Evaluator<'s>) -> Option<Trace<'s>> {
        code.resource(self.address, &|name| {
            *self.planned.get(name) != Value::Absent
        })
    }

    fn locate(&mut self, leaf: &Leaf) -> Option<(Located<'s>, Witness)> {
        let (body, evidence) = self
            .body
            .get_or_init(|| {
                let written = self
                    .classifier
                    .written
                    .as_ref()
                    .and_then(|code| self.evaluate(code));
                written.map(|body| (body, Witness::Config)).or_else(|| {
                    Some((
                        self.evaluate(&self.classifier.from_plan)?,
                        Witness::PlanConfig,
                    ))
                })
            })
            .as_ref()?;
        Some((
            self.locator.locate(body, self.planned, &leaf.path.0),
            *evidence,
        ))
    }

    fn is_ignored(&self, leaf: &Leaf) -> bool {
        self.block
            .iter()
            .flat_map(|(_, entries)| entries)
            .any(|entry| entry.target.covers(&leaf.path.0))
    }

    fn is_counter(&self, leaf: &Leaf) -> bool {
        // Under any other parent, such as `tags`, the same name is something that a person wrote.
        let parents = leaf.path.0.iter().rev().skip(1).map(Step::key);
        COUNTERS.contains(&leaf.path.last_key())
            && matches!(
                parents.take(3).collect::<Vec<_>>()[..],
                [] | [None, Some("metadata")] | [Some("metadata"), Some("object")]
            )
            && !CONTENT_ADDRESSED_TYPES.contains(&self.address.resource_type())
    }

    pub fn apply(&mut self, mut leaf: Leaf<'a>) -> RawRow<'a> {
        let noise = leaf.drift == Difference::Empties
            || (leaf.drift == Difference::Real && self.is_counter(&leaf));
        let ignored = leaf.drift == Difference::Real && self.is_ignored(&leaf);
        if self.resource.planned_blind
            && leaf.values.state.eq_ignoring_marks(&leaf.values.planned)
            && (noise || ignored)
        {
            (leaf.values.planned, leaf.change) = (leaf.values.live.clone(), Difference::Same);
        }
        let left_alone = leaf.change == Difference::Same;
        let found = if left_alone && noise {
            None
        } else {
            self.locate(&leaf)
        };
        let evidence = found
            .as_ref()
            .map(|(located, evidence)| (located, *evidence));
        let mut raw = match leaf.kind {
            LeafKind::Mark => RawRow::whole(Impact::State, Reason::Sensitivity),
            _ if *leaf.values.planned.plain() == Value::Unknown => self.unknown(&leaf, evidence),
            _ if left_alone && noise => RawRow::whole(Impact::None, Reason::Noise),
            _ if left_alone && ignored => RawRow::whole(Impact::None, Reason::Ignored),
            _ if left_alone => left_alone_without_an_entry(&leaf, evidence),
            _ => self.changed(&leaf, declared(evidence, &leaf, self.planned)),
        };
        let excused = (noise || ignored) && matches!(raw.impact, Impact::None | Impact::Effect);
        raw.drifted = leaf.drift == Difference::Real && !excused;
        if let (Some((block, entries)), Some(code), Some((located, _))) =
            (&self.block, &self.classifier.written, &found)
        {
            let origin = match entries
                .iter()
                .find(|entry| raw.reason == Reason::Ignored && entry.target.covers(&leaf.path.0))
            {
                Some(entry) => code
                    .config
                    .origin_in_resource(entry.span, self.address, block),
                None if leaf.in_mirror
                    || matches!(raw.reason, Reason::Replaced | Reason::Recomputed) =>
                {
                    code.config
                        .origin_in_resource(block.span, self.address, block)
                }
                None => code.origin(
                    self.address,
                    block,
                    Traced {
                        located,
                        path: &leaf.path.0,
                        values: leaf.values.as_ref(),
                    },
                ),
            };
            raw.origin = origin.map(Box::new);
        }
        RawRow {
            path: leaf.path,
            values: leaf.values,
            kind: leaf.kind,
            in_mirror: leaf.in_mirror,
            ..raw
        }
    }

    fn unknown(&self, leaf: &Leaf, found: Option<(&Located<'s>, Witness)>) -> RawRow<'a> {
        let upstream = self.classifier.upstream;
        let written = found
            .filter(|(located, _)| located.end != Presence::Missing && !located.last().is_null());
        let causes = written.and_then(|(located, evidence)| {
            upstream
                .causes_of(located.last(), Some(self.address))
                .or_else(|| {
                    // The source lacks modules that are not installed, and the outline lacks locals.
                    let from_plan = self.evaluate(&self.classifier.from_plan)?;
                    let argument = from_plan.member(leaf.path.root()).filter(|_| {
                        located.end == Presence::Found || evidence == Witness::PlanConfig
                    })?;
                    let node = if evidence == Witness::PlanConfig {
                        located.last()
                    } else {
                        argument
                    };
                    upstream
                        .causes_of(node, Some(self.address))
                        .or_else(|| upstream.likely_causes(node, self.address))
                })
        });
        match causes {
            Some(causes) => {
                let raw = RawRow::whole(Impact::Effect, Reason::Upstream).because(causes.fate);
                RawRow {
                    causes: causes.addresses,
                    guess: causes.guess,
                    ..raw
                }
            }
            None if self.resource.action == Action::Replace => {
                RawRow::whole(Impact::Effect, Reason::Replaced)
            }
            None => RawRow::whole(Impact::Effect, Reason::Recomputed),
        }
    }

    fn changed(&self, leaf: &Leaf, declared: Declared) -> RawRow<'a> {
        let (live, planned) = (&leaf.values.live, &leaf.values.planned);
        let lacks = |value: &Value| {
            if leaf.kind == LeafKind::Element {
                *value == Value::Absent
            } else {
                value.is_empty()
            }
        };
        let respelling = match leaf.kind {
            LeafKind::Order => Some(Respelling::Order),
            LeafKind::Value if declared.likely() => respelling::how(live, planned),
            _ => None,
        };
        let reason = match () {
            _ if leaf.drift == Difference::Real && leaf.restores => Reason::Edited,
            _ if leaf.drift == Difference::Real => Reason::AlsoDrifted,
            _ if leaf.in_mirror && !lacks(planned) => Reason::DefaultTags,
            _ if declared.likely() && respelling.is_some() => Reason::Respelled,
            _ if declared.likely() => Reason::Differs,
            _ if leaf.change == Difference::Empties
                || (live.is_zero() && planned.is_null_or_absent()) =>
            {
                Reason::Empty
            }
            _ if lacks(live) => Reason::Fills,
            _ if lacks(planned) => Reason::Omitted,
            _ => Reason::Overwrites,
        };
        let follows = self.resource.action == Action::Replace
            && (reason == Reason::Empty || leaf.change == Difference::Empties);
        let raw = RawRow::whole(
            if follows {
                Impact::Effect
            } else {
                Impact::Update
            },
            reason,
        );
        let raw = match (reason, respelling) {
            (Reason::Respelled, Some(how)) => raw.because(format!("only {how} differs from live")),
            (Reason::Omitted, _) if leaf.in_mirror => {
                raw.because("only the provider's copy of the tags loses it")
            }
            (Reason::Differs, _) if lacks(live) => raw.because("the code has it and live does not"),
            (Reason::Differs, _) if lacks(planned) => {
                raw.because("live has it and the code's value does not")
            }
            _ => raw,
        };
        let doubt = match (reason, declared) {
            (Reason::Edited, Declared::No) if self.resource.planned_blind => {
                "only the normal plan can say that apply would"
            }
            (Reason::Edited | Reason::AlsoDrifted | Reason::DefaultTags, _) => return raw,
            (_, Declared::Guess(_, doubt)) => doubt,
            _ => return raw,
        };
        let why = format!("{} (a guess: {doubt})", raw.why);
        RawRow {
            guess: true,
            ..raw.because(why)
        }
    }
}

/// Without the source, `ignore_changes` shows only as a constant that differs from live and is left alone.
fn left_alone_without_an_entry<'a>(leaf: &Leaf, found: Option<(&Located, Witness)>) -> RawRow<'a> {
    let live = &leaf.values.live;
    let from_plan = found.filter(|(located, evidence)| {
        *evidence == Witness::PlanConfig && located.end == Presence::Found
    });
    let constant = from_plan
        .and_then(|(located, _)| located.last().scalar())
        .filter(|constant| !constant.is_null_or_absent());
    if constant.is_some_and(|constant| {
        !constant.eq_ignoring_marks(live) && respelling::how(constant, live).is_none()
    }) {
        let why = "the code says otherwise, yet apply leaves it alone (a guess: the source would show ignore_changes)";
        return RawRow {
            guess: true,
            ..RawRow::whole(Impact::None, Reason::Ignored).because(why)
        };
    }
    RawRow::whole(Impact::None, Reason::StateStale)
}
