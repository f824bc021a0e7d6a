//! The table of docs/classes.md: the first rule that fits a leaf decides its reason.

use std::cell::OnceCell;

use super::declared::{Declared, Evidence, Witness, declared};
use super::upstream::Causes;
use super::{Classifier, RawRow, nesting};
use crate::config::IgnoreIndex;
use crate::config::Module;
use crate::config::lifecycle::IgnoreEntry;
use crate::diff::respelling::{self, Respelling};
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
pub struct Rules<'r, 's, 'a> {
    classifier: &'r Classifier<'s, 'a>,
    resource: &'r Resource<'a, 'a>,
    address: &'r Address<'r>,
    /// The attributes that differ.
    values: Sides<&'r Value<'a>>,
    /// The stack's own, where it is at hand. It says how to write a row, and never what the row is.
    own_schema: Schema,

    /// The resource's block and its `ignore_changes`, when the source has it.
    block: Option<(&'s Block, Vec<IgnoreEntry>)>,
    ignore_index: OnceCell<IgnoreIndex>,
    body: OnceCell<Option<(Trace<'s>, Witness)>>,
    locator: Locator<'s>,
}

impl<'r, 's, 'a> Rules<'r, 's, 'a> {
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

        Rules {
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
    fn body(&self) -> Option<(Trace<'s>, Witness)> {
        if let Some(code) = &self.classifier.written
            && let Some(body) = self.evaluate(code)
        {
            return Some((body, Witness::Config));
        }
        Some((
            self.evaluate(&self.classifier.from_plan)?,
            Witness::PlanConfig,
        ))
    }

    fn locate(&mut self, leaf: &Leaf) -> Option<Evidence<'s>> {
        let (body, witness) = self.body.get_or_init(|| self.body()).as_ref()?;
        Some(Evidence {
            located: self.locator.locate(body, self.values.planned, &leaf.path.0),
            witness: *witness,
        })
    }

    /// The module that declares the resource, when the source has it.
    fn module(&self) -> Option<&'s Module> {
        let block = self.address.block();
        let prefix = block.strip_suffix(self.address.resource.name)?;
        self.classifier.written.as_ref()?.config.module(prefix)
    }

    fn ignore_entry(&self, leaf: &Leaf) -> Option<&IgnoreEntry> {
        let (_, entries) = self.block.as_ref()?;
        let index = self.ignore_index.get_or_init(|| {
            let schema = Schema::of(self.address.resource_type());
            IgnoreIndex::new(schema, entries.iter().map(|entry| &entry.target))
        });
        Some(&entries[*index.covering(&leaf.path.0).first()?])
    }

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
        let evidence = if is_left_alone && is_noise {
            None
        } else {
            self.locate(&leaf)
        };
        let evidence = evidence.as_ref();

        let mut raw = match leaf.kind {
            LeafKind::Mark => RawRow::whole(Impact::State, Reason::Sensitivity),
            _ if *leaf.values.planned.plain() == Value::Unknown => self.unknown(&leaf, evidence),
            _ if is_left_alone && is_noise => RawRow::whole(Impact::None, Reason::Noise),
            _ if is_left_alone && is_ignored => RawRow::whole(Impact::None, Reason::Ignored),
            _ if is_left_alone => left_alone_without_an_entry(&leaf, evidence),
            _ => self.changed(&leaf, declared(evidence, &leaf, self.values.planned)),
        };

        let is_excused =
            (is_noise || is_ignored) && matches!(raw.impact, Impact::None | Impact::Effect);
        raw.drifted = has_drifted && !is_excused;
        raw.origin = self.origin(&leaf, raw.reason, evidence).map(Box::new);
        raw.nesting =
            nesting::observe(self.own_schema, &leaf.path.0, self.values, evidence, || {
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

    fn origin(
        &self,
        leaf: &Leaf,
        reason: Reason,
        evidence: Option<&Evidence<'s>>,
    ) -> Option<Origin> {
        let (block, _) = self.block.as_ref()?;
        let code = self.classifier.written.as_ref()?;
        let located = &evidence?.located;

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

    fn unknown(&self, leaf: &Leaf, evidence: Option<&Evidence<'s>>) -> RawRow<'a> {
        match evidence.and_then(|evidence| self.causes(leaf, evidence)) {
            Some(causes) => RawRow {
                causes: causes.addresses,
                guess: causes.guess,
                ..RawRow::whole(Impact::Effect, Reason::Upstream).because(causes.fate)
            },
            None if self.resource.action == Action::Replace => {
                RawRow::whole(Impact::Effect, Reason::Replaced)
            }
            None => RawRow::whole(Impact::Effect, Reason::Recomputed),
        }
    }

    /// The changes that make a value unknown, if the code sets it.
    fn causes(&self, leaf: &Leaf, evidence: &Evidence<'s>) -> Option<Causes<'a>> {
        let Evidence { located, witness } = evidence;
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
        let node = match (witness, located.end) {
            (Witness::PlanConfig, _) => located.last(),
            (Witness::Config, Presence::Found) => argument,
            (Witness::Config, _) => return None,
        };
        upstream
            .causes_of(node, Some(self.address))
            .or_else(|| upstream.likely_causes(node, self.address))
    }

    fn changed(&self, leaf: &Leaf, declared: Declared) -> RawRow<'a> {
        let (live, planned) = (&leaf.values.live, &leaf.values.planned);
        let respelling = match leaf.kind {
            LeafKind::Order => Some(Respelling::Order),
            LeafKind::Value if declared.is_likely() => respelling::how(live, planned),
            _ => None,
        };

        let reason = reason_for_change(leaf, declared, respelling);
        let is_between_empties = reason == Reason::Empty || leaf.change == Difference::Empties;
        let raw = if self.resource.action == Action::Replace && is_between_empties {
            RawRow::whole(Impact::Effect, reason)
        } else {
            RawRow::whole(Impact::Update, reason)
        };

        let raw = match (reason, respelling) {
            (Reason::Respelled, Some(how)) => raw.because(format!("only {how} differs from live")),
            (Reason::Omitted, _) if leaf.in_mirror => {
                raw.because("only the provider's copy of the tags loses it")
            }
            (Reason::Differs, _) if lacks(leaf, live) => {
                raw.because("the code has it and live does not")
            }
            (Reason::Differs, _) if lacks(leaf, planned) => {
                raw.because("live has it and the code's value does not")
            }
            _ => raw,
        };

        let doubt = match (reason, declared) {
            (Reason::Edited, Declared::No) if self.resource.planned_blind => {
                "only the normal plan can say that apply would"
            }
            (Reason::Edited | Reason::AlsoDrifted | Reason::DefaultTags, _) => return raw,
            (_, Declared::Guess { doubt, .. }) => doubt,
            _ => return raw,
        };
        let why = format!("{} (a guess: {doubt})", raw.why);
        RawRow {
            guess: true,
            ..raw.because(why)
        }
    }
}

/// Whether one side of a leaf has nothing there. An empty element is still something.
fn lacks(leaf: &Leaf, side: &Value) -> bool {
    if leaf.kind == LeafKind::Element {
        *side == Value::Absent
    } else {
        side.is_empty()
    }
}

/// Whether apply would put back what the state had. The state has it in the API's spelling.
fn restores(leaf: &Leaf) -> bool {
    if leaf.restores || leaf.kind != LeafKind::Value {
        return leaf.restores;
    }

    // Providers store an unset number or flag as null or as zero, and plan it as either.
    let Sides { state, planned, .. } = &leaf.values;
    let is_unset = |value: &Value| value.is_zero() || *value.plain() == Value::Null;
    if is_unset(state) && is_unset(planned) {
        return true;
    }

    match respelling::how(state, planned) {
        // APIs sort the lists of a document, but elsewhere these two are as likely a change of the code.
        Some(Respelling::Case | Respelling::Order) => state.document().is_some(),
        other => other.is_some(),
    }
}

fn reason_for_change(leaf: &Leaf, declared: Declared, respelling: Option<Respelling>) -> Reason {
    let (live, planned) = (&leaf.values.live, &leaf.values.planned);

    if leaf.drift == Difference::Real {
        return if restores(leaf) {
            Reason::Edited
        } else {
            Reason::AlsoDrifted
        };
    }
    if leaf.in_mirror && !lacks(leaf, planned) {
        return Reason::DefaultTags;
    }
    if declared.is_likely() {
        return if respelling.is_some() {
            Reason::Respelled
        } else {
            Reason::Differs
        };
    }

    if leaf.change == Difference::Empties || (live.is_zero() && planned.is_null_or_absent()) {
        Reason::Empty
    } else if lacks(leaf, live) {
        Reason::Fills
    } else if lacks(leaf, planned) {
        Reason::Omitted
    } else {
        Reason::Overwrites
    }
}

/// Without the source, `ignore_changes` shows only as a constant that differs from live and is left alone.
fn left_alone_without_an_entry<'a>(leaf: &Leaf, evidence: Option<&Evidence>) -> RawRow<'a> {
    let live = &leaf.values.live;

    if let Some(Evidence {
        located,
        witness: Witness::PlanConfig,
    }) = evidence
        && located.end == Presence::Found
        && let Some(constant) = located.last().scalar()
        && !constant.is_null_or_absent()
        && !constant.eq_ignoring_marks(live)
        && respelling::how(constant, live).is_none()
    {
        let why = "the code says otherwise, yet apply leaves it alone (a guess: the source would show ignore_changes)";
        return RawRow {
            guess: true,
            ..RawRow::whole(Impact::None, Reason::Ignored).because(why)
        };
    }
    RawRow::whole(Impact::None, Reason::StateStale)
}
