//! One resource's body in both commits, and what the base's gives where a row's path leads.

use std::rc::Rc;

use super::compare::{AtBase, BaseValue, Comparer, gives};
use super::parts::OlderParts;
use super::snapshot::Snapshot;
use crate::hcl::syntax::Ownership;
use crate::model::{Address, Path, Sides, Step, Value};
use crate::plan::Resource;
use crate::trace::node::{Node, Provenance, Trace};
use crate::trace::{Evaluator, Key, Locator, Presence};
use crate::triage::classify::RawRow;

/// No provider's default is a longer text than this.
const LONGEST_DEFAULT: usize = 64;

/// What the base commit's code says of one row.
#[derive(Clone)]
pub struct BaseAnswer {
    pub whole: AtBase,
    /// Nothing, where the base has no value to look into.
    pub parts: Option<OlderParts>,
}

impl From<AtBase> for BaseAnswer {
    fn from(whole: AtBase) -> BaseAnswer {
        BaseAnswer { whole, parts: None }
    }
}

pub struct Bodies<'b, 's> {
    base_code: &'b Evaluator<'s>,
    head_code: &'b Evaluator<'s>,
    base: Trace<'s>,
    head: Trace<'s>,
    /// All of the resource, as the plan has it.
    whole: &'b Sides<Value<'b>>,
    locator: Locator<'s>,
    comparer: Comparer<'s>,
}

impl<'b, 's> Bodies<'b, 's> {
    /// Nothing, where either commit's block cannot be evaluated.
    pub fn of(
        base_code: &'b Evaluator<'s>,
        head_code: &'b Evaluator<'s>,
        snapshot: &'s Snapshot,
        resource: &Resource,
        whole: &'b Sides<Value<'b>>,
    ) -> Option<Bodies<'b, 's>> {
        let change = resource.change;
        let earlier = change.moved_from().unwrap_or(&change.address);

        Some(Bodies {
            base_code,
            head_code,
            base: base_code.resource(&Address::parse(earlier), &|_| true)?,
            head: head_code.resource(&Address::parse(&change.address), &|_| true)?,
            whole,
            locator: Locator::default(),
            comparer: Comparer::new(snapshot),
        })
    }

    pub fn answer(&mut self, row: &RawRow) -> BaseAnswer {
        BaseAnswer {
            whole: self.compare_whole(row),
            parts: self.compare_parts(row),
        }
    }

    /// Whether the row's planned value is a constant in the team's own files.
    pub fn is_written_by_the_caller(&mut self, row: &RawRow) -> bool {
        let located = self
            .locator
            .locate(&self.head, &self.whole.planned, &row.path.0);
        let value = located.last().definition();
        let Provenance::Written(expr) = &value.provenance else {
            return false;
        };

        let file = self.head_code.config.file(expr.span);
        located.end == Presence::Found
            && value.text().is_some()
            && file.is_some_and(|file| file.ownership != Ownership::Downloaded)
    }

    /// Whether the base's code gives the row's planned value too.
    pub fn compare_whole(&mut self, row: &RawRow) -> AtBase {
        let steps = &row.path.0[..];
        let located = self.locator.locate(&self.head, &self.whole.planned, steps);
        let keys = match &located.keys {
            Some(keys) if located.end != Presence::Unclear => keys,
            _ => return AtBase::Unknown,
        };

        let head = located.last();
        let base = match self.comparer.follow(&self.base, &self.head, keys) {
            BaseValue::Found(base) => Some(base),
            BaseValue::Unset => None,
            BaseValue::NewElement => return AtBase::Differs,
            BaseValue::Unknown => return AtBase::Unknown,
        };

        let (taken, rest) = steps.split_at(located.steps());
        if rest.is_empty() && !head.is_null() {
            return self.compare_set_value(base.as_deref(), head, row);
        }

        // From here on, the pull request's code leaves the value out.
        let answer = match (base, rest.first()) {
            (Some(base), Some(Step::Index(slot))) if head.elements().is_some() => {
                let live = Path::live_in(taken, &self.whole.live).elements();
                let position = slot.live.map_or(live.len(), |position| position as usize);
                return self.comparer.dropped_element(&base, head, live, position);
            }
            (Some(base), _) => self.compare_unset_value(&base, rest),
            (None, _) => AtBase::Same,
        };
        match answer {
            AtBase::Same if row.in_mirror => self.compare_provider_defaults(row),
            AtBase::Same => self.compare_computed_value(row),
            answer => answer,
        }
    }

    /// Compares a value that the pull request's code sets to `head`.
    fn compare_set_value(&self, base: Option<&Node<'s>>, head: &Node<'s>, row: &RawRow) -> AtBase {
        let answer = self.comparer.values(base, Some(head));
        let base = match base {
            Some(base) if base.text().is_some() && answer != AtBase::Same => base,
            _ => return answer,
        };

        // The two may be spellings of one value, such as `1024Mi` and `1Gi`.
        if gives(base, &row.values.live) {
            AtBase::Differs
        } else if gives(base, &row.values.planned) {
            AtBase::Same
        } else if gives(head, &row.values.planned) {
            AtBase::Differs
        } else {
            answer
        }
    }

    /// Whether the base's code too leaves out the `rest` of a row's path.
    fn compare_unset_value(&self, mut base: &Trace<'s>, rest: &[Step]) -> AtBase {
        for step in rest {
            // A single block is a list in the code, and may be a list or an object in the plan.
            if let Some([only]) = base.elements()
                && only.scalar().is_none()
            {
                base = only;
            }
            if base.members().is_none() {
                break;
            }

            if let Some(key) = step.key() {
                match base.member(key) {
                    Some(member) => base = member,
                    None if base.is_known() => return AtBase::Same,
                    None => return AtBase::Unknown,
                }
            }
        }
        self.comparer.values(Some(base), None)
    }

    /// Compares what the `provider` blocks give to a row of `tags_all` or its like.
    fn compare_provider_defaults(&self, row: &RawRow) -> AtBase {
        let key = (row.path.0.len() > 1).then(|| row.path.last_key());
        let before = provider_defaults(self.base_code, key);
        let now = provider_defaults(self.head_code, key);

        let mut answer = AtBase::Same;
        for position in 0..before.len().max(now.len()) {
            let before = before.get(position).map(Rc::as_ref);
            let now = now.get(position).map(Rc::as_ref);
            answer = answer.and(self.comparer.values(before, now));
        }
        answer
    }

    /// Compares a value that neither commit sets. A short one is the provider's default, and so the
    /// same. A long one, such as a manifest, may be rendered from any of the resource's arguments.
    fn compare_computed_value(&self, row: &RawRow) -> AtBase {
        let planned = row.values.planned.as_str().unwrap_or_default();
        if planned.len() <= LONGEST_DEFAULT && !planned.contains('\n') {
            return AtBase::Same;
        }

        let arguments = self.comparer.values(Some(&self.base), Some(&self.head));
        arguments.same_or_unknown()
    }

    /// Looks inside the row, where both commits' code can be followed to it.
    fn compare_parts(&mut self, row: &RawRow) -> Option<OlderParts> {
        let steps = &row.path.0[..];
        let located = self.locator.locate(&self.head, &self.whole.planned, steps);
        let keys = located.keys.as_ref()?;
        let base = match self.comparer.follow(&self.base, &self.head, keys) {
            BaseValue::Found(base) => Some(base),
            BaseValue::Unset => None,
            BaseValue::NewElement | BaseValue::Unknown => return None,
        };

        let mut rest = Vec::new();
        for step in &steps[located.steps()..] {
            rest.push(Key::name(step.key()?));
        }
        let base = base.as_ref().and_then(|base| base.descendant(&rest));
        let base = base.filter(|base| !base.is_null());
        let head = Some(&**located.last()).filter(|head| rest.is_empty() && !head.is_null());

        // Where the base sets nothing, what is live may be the provider's own. A map's keys are not.
        let Sides { live, planned, .. } = &row.values;
        let is_left_to_the_provider =
            head.is_none_or(|head| !live.is_empty() && head.members().is_none());
        if base.is_none() && is_left_to_the_provider {
            return None;
        }

        let mut parts = OlderParts::of(base, head, row);
        if live.holds_secret() || planned.holds_secret() {
            self.keep_written_keys(&mut parts, head);
        }
        Some(parts)
    }

    /// Drops the keys inside a secret, which may be secret too, but for those that the resource's
    /// block spells out.
    fn keep_written_keys(&self, parts: &mut OlderParts, head: Option<&Node>) {
        let written = match head.map(|head| &head.provenance) {
            Some(Provenance::Written(expr) | Provenance::Encoded(Some(expr), _)) => {
                self.head_code.config.text(expr.span)
            }
            _ => "",
        };
        let is_assigned = |key: &String| {
            let mut after = written.split(key.as_str()).skip(1);
            after.any(|rest| rest.trim_start_matches(['"', ' ']).starts_with('='))
        };

        for keys in &mut parts.undone {
            keys.truncate(keys.iter().take_while(|key| is_assigned(key)).count());
        }
    }
}

/// What the providers' defaults give for one key, or for any, and whatever in them is unknown.
fn provider_defaults<'s>(code: &Evaluator<'s>, key: Option<&str>) -> Vec<Trace<'s>> {
    let mut found = Vec::new();
    for block in code.provider_defaults() {
        add_defaults(&block, key, &mut found);
    }
    found
}

fn add_defaults<'s>(node: &Trace<'s>, key: Option<&str>, found: &mut Vec<Trace<'s>>) {
    if !node.is_known() || (key.is_none() && node.scalar().is_some()) {
        return found.push(node.clone());
    }

    if let Some(value) = key.and_then(|key| node.member(key)) {
        found.push(value.clone());
    }
    for child in node.children() {
        add_defaults(child, key, found);
    }
}
