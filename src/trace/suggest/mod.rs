//! Guessing the amendments that would make a value meet a goal.
//!
//! The goal is carried backwards through the value's history, and changes form on the way. To give `delay` the value
//! 90, where a module has `delay = try(var.settings.delay, 0)` and its call has `settings = { size = 1 }`:
//!
//! | at                   | the goal is         |
//! |----------------------|---------------------|
//! | `try(…)`             | be 90               |
//! | `var.settings.delay` | be 90               |
//! | `var.settings`       | have `delay` be 90  |
//! | `{ size = 1 }`       | the same, and here an amendment can add the key |
//!
//! The `0` is in no file of the user's, so it gives no second suggestion.
//!
//! Nothing here has to be right. A suggestion counts only once an evaluator has shown what it does.

mod calls;
mod choices;
mod fitting;
mod iam_policy;
mod instances;
mod new_elements;
mod new_input;
mod object_types;
mod per_instance;
mod text;
mod written;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Key;
use super::amendment::{Amendment, Site};
use super::evaluate::Evaluator;
use super::goal::{Goal, ValueChange};
use super::node::{Node, PartialValue, Provenance, SelectedChild, Trace};
use crate::hcl::syntax::{Dialect, Span};
use crate::model::{Address, Value};

pub use fitting::typed_like;
use fitting::{gives, meets, narrowed};

/// The most values that one goal is carried to.
const STEPS: usize = 20_000;
/// The longest history that is followed, which keeps the stack small.
const DEPTH: usize = 300;
/// The most suggestions that any value passes on.
const SUGGESTIONS: usize = 16;
/// The most values in a default that is copied, to change a part of it.
const COPIED_VALUES: usize = 32;
/// The largest table in which another key is looked for.
const TABLE_ROWS: usize = 512;

/// How much a person would like an edit, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// It changes what the user wrote.
    InPlace,
    /// It sets an input that was left out.
    NewInput,
    /// It changes a default, or overrides all of one.
    Fallback,
    /// It wraps a reference in `merge`.
    Wrapped,
    /// It gives a module of the user's own another variable, or a `for_each` entry another key.
    NewVariable,
}

#[derive(Clone, Debug)]
pub struct Suggestion<'s> {
    pub amendments: Vec<Amendment<'s>>,
    pub rank: Rank,
}

impl<'s> Suggestion<'s> {
    fn nothing() -> Self {
        Suggestion {
            amendments: Vec::new(),
            rank: Rank::InPlace,
        }
    }

    fn and(&self, other: &Suggestion<'s>) -> Suggestion<'s> {
        let mut both = self.clone();
        both.rank = self.rank.max(other.rank);
        for amendment in &other.amendments {
            if !both.amendments.contains(amendment) {
                both.amendments.push(amendment.clone());
            }
        }
        both
    }
}

type Suggestions<'s> = Vec<Suggestion<'s>>;

/// What is known of the attribute that a goal is for.
#[derive(Clone, Copy, Default)]
pub struct Hints<'c> {
    /// Whether a list of objects is written as blocks.
    pub uses_blocks: bool,
    /// The planned string, which tells what the interpolations that are not known hold.
    pub planned_text: Option<&'c str>,
    /// The key, if the goal is to set one entry of a map such as `tags`.
    pub entry: Option<&'c str>,
    /// The resource, if the goal is for its body and the code may get new variables and keys for it.
    pub resource: Option<&'c Address<'c>>,
}

impl<'s> Evaluator<'s> {
    /// Amendments to the stack's own files that may make `value` meet the goal, best first.
    pub fn suggest(&self, value: &Trace<'s>, goal: &Goal, hints: Hints) -> Vec<Suggestion<'s>> {
        self.steps.set(0);
        let mut suggester = Suggester {
            evaluator: self,
            hints,
            steps: 0,
            depth: 0,
            placeholders: 0,
            answered: FxHashMap::default(),
        };

        let mut suggestions = suggester.reach(value, goal);
        if let Some(address) = hints.resource {
            let per_instance = suggester.per_instance(address, &suggestions);
            suggestions.extend(per_instance);
            suggestions.extend(suggester.new_input(address, goal).unwrap_or_default());
        }
        suggestions.retain(|suggestion| !suggestion.amendments.is_empty());
        suggestions.sort_by_key(|suggestion| suggestion.rank);
        suggestions
    }
}

struct Suggester<'e, 's> {
    evaluator: &'e Evaluator<'s>,
    hints: Hints<'e>,
    steps: usize,
    depth: usize,
    placeholders: usize,
    /// Variables and locals are reached by many ways. Each node is kept, so that no other gets its address.
    answered: FxHashMap<(*const Node<'s>, Goal), (Trace<'s>, Suggestions<'s>)>,
}

impl<'s> Suggester<'_, 's> {
    fn reach(&mut self, node: &Trace<'s>, goal: &Goal) -> Suggestions<'s> {
        self.steps += 1;
        if self.steps > STEPS || self.depth > DEPTH {
            return Vec::new();
        }

        self.depth += 1;
        let mut suggestions = match narrowed(node, goal) {
            Some(narrower) => self.step_back(node, &narrower),
            None => self.step_back(node, goal),
        };
        self.depth -= 1;

        if suggestions.len() > 1 {
            let mut distinct: Suggestions = Vec::new();
            suggestions.sort_by_key(|suggestion| suggestion.rank);
            for suggestion in suggestions {
                if distinct.len() < SUGGESTIONS
                    && distinct
                        .iter()
                        .all(|kept| kept.amendments != suggestion.amendments)
                {
                    distinct.push(suggestion);
                }
            }
            suggestions = distinct;
        }
        suggestions
    }

    fn step_back(&mut self, node: &Trace<'s>, goal: &Goal) -> Suggestions<'s> {
        match &node.provenance {
            Provenance::Written(expr) => self.written(node, expr, goal),
            Provenance::BrokenList(elements) => self.only_element(elements, goal),
            Provenance::Body(block, _) => self.body(node, block, goal),
            Provenance::Blocks(dynamics) => self.dynamic_blocks(node, dynamics, goal),
            Provenance::Input {
                holder,
                name,
                given,
            } => self.input(*holder, name, given.as_ref(), goal),
            Provenance::Amended(site, path) => {
                self.amend((**site).clone(), goal.under(path), Rank::InPlace)
            }
            Provenance::Placeholder(id) => {
                self.amend(Site::Placeholder(*id), goal.clone(), Rank::InPlace)
            }

            Provenance::Through(_, inner) => self.through(node, inner, goal),
            Provenance::Converted(inner) => self.converted(node, inner, goal),
            Provenance::Selected(selection) => self.selected(selection, goal),
            Provenance::Chosen(choice) => self.chosen(choice, goal),
            Provenance::Conditional(conditional) => self.conditional(conditional, goal),

            Provenance::Template { texts, holes } => self.template(node, texts, holes, goal),
            Provenance::Unary(operator, operand) => self.unary(node, *operator, operand, goal),
            Provenance::Binary(operator, operands) => self.binary(*operator, operands, goal),
            Provenance::Call(name, arguments) => self.call(node, name, arguments, goal),
            Provenance::Encoded(call, document) => self.encoded(*call, document, goal),
            Provenance::Policy(made_from) => self.policy(node, made_from, goal),
            Provenance::Comprehension(comprehension) => {
                self.comprehension(node, comprehension, goal)
            }

            Provenance::Derived(_) => self.descend(node, goal),
            Provenance::Refers(_) | Provenance::InstanceKey | Provenance::Outside => Vec::new(),
        }
    }

    /// One amendment, if its site may be edited.
    fn amend(&self, site: Site<'s>, goal: Goal, rank: Rank) -> Suggestions<'s> {
        let has_no_value =
            matches!(&goal.change, ValueChange::Insert(new) if *new.element == Value::Absent);
        let is_editable = matches!(site, Site::Placeholder(_)) || self.is_own(site.span());
        if has_no_value || !is_editable {
            return Vec::new();
        }

        let site = Rc::new(site);
        let amendments = vec![Amendment { site, goal }];
        vec![Suggestion { amendments, rank }]
    }

    fn is_own(&self, span: Span) -> bool {
        let file = self.evaluator.config.file(span);
        span.is_exact() && file.is_some_and(|file| self.evaluator.config.may_edit(file))
    }

    fn is_native(&self, span: Span) -> bool {
        let file = self.evaluator.config.file(span);
        file.is_some_and(|file| file.dialect == Dialect::Native)
    }

    /// The goal for an input that is to take the place of `default`, and must repeat the rest of it.
    fn overriding(&self, goal: &Goal, default: &Node<'s>) -> Option<Goal> {
        if goal.clears() {
            return (!default.is_null()).then(|| Goal::set(Value::Null));
        }
        if goal.replacement().is_some() || default.is_empty() || !default.is_known() {
            return Some(goal.clone());
        }
        if matches!(&goal.change, ValueChange::Insert(new) if *new.element == Value::Absent) {
            return None;
        }

        // Where the only element is replaced, nothing of the default is left to repeat.
        let replaces_all = goal.path.len() == 1
            && matches!(goal.change, ValueChange::Set(_))
            && default.keys().eq(goal.path.iter().cloned());
        let rest = if replaces_all {
            Value::Null
        } else {
            self.copy_of(default)?
        };
        Some(Goal::set(goal.applied_to(rest)))
    }

    /// A value to write in another place, if the code alone gives it. One from the plan, a variable file or a data
    /// file may be a secret that no row shows.
    fn copy_of(&self, node: &Node<'s>) -> Option<Value<'static>> {
        let value = node.value_within(COPIED_VALUES)?;
        let is_from_elsewhere = |part: &Node| {
            let file = self.evaluator.config.file(part.span);
            matches!(
                part.source().provenance,
                Provenance::Refers(_) | Provenance::Outside
            ) || file.is_some_and(|file| file.is_tfvars)
        };

        let may_be_secret =
            self.evaluator.is_kept_out_of_code(node) || node.history().any(is_from_elsewhere);
        (!may_be_secret).then_some(value)
    }

    /// Carries the goal to the child that its path names.
    fn descend(&mut self, node: &Node<'s>, goal: &Goal) -> Suggestions<'s> {
        match goal.path.first().and_then(|key| node.child(key)) {
            Some(child) => self.reach(child, &goal.below(1)),
            None => Vec::new(),
        }
    }

    fn through(&mut self, node: &Node<'s>, inner: &Trace<'s>, goal: &Goal) -> Suggestions<'s> {
        let question = (Rc::as_ptr(inner), goal.clone());
        let mut suggestions = match self.answered.get(&question) {
            Some((_, known)) => known.clone(),
            None => {
                let found = self.reach(inner, goal);
                self.answered
                    .insert(question, (inner.clone(), found.clone()));
                found
            }
        };

        if let Some(attribute) = self.new_type_attribute(node, goal) {
            suggestions = suggestions.iter().map(|one| one.and(&attribute)).collect();
        }
        suggestions.extend(self.wrapped(node, goal));
        suggestions
    }

    /// Adds a map's entry through `merge`, which leaves a shared map as it is.
    fn wrapped(&self, map: &Node<'s>, goal: &Goal) -> Suggestions<'s> {
        let is_the_entry =
            matches!(&goal.path[..], [Key::Name(key)] if Some(&**key) == self.hints.entry);
        let may_be_a_map =
            map.members().is_some() || map.is_null() || matches!(map.shape, PartialValue::Opaque);

        if is_the_entry
            && may_be_a_map
            && matches!(goal.change, ValueChange::Set(_))
            && self.is_native(map.span)
        {
            self.amend(Site::Merged(map.span), goal.clone(), Rank::Wrapped)
        } else {
            Vec::new()
        }
    }

    fn converted(&mut self, node: &Node<'s>, inner: &Trace<'s>, goal: &Goal) -> Suggestions<'s> {
        // Where the type fills in a default, the input must give all of that attribute.
        for steps in 1..=goal.path.len() {
            let path = &goal.path[..steps];
            if inner.descendant(path).is_none_or(Node::is_null)
                && let Some(default) = node.descendant(path)
            {
                return match self.overriding(&goal.below(steps), default) {
                    Some(whole) => {
                        self.reach(inner, &without_filled_nulls(whole, default).under(path))
                    }
                    None => Vec::new(),
                };
            }
        }

        match (inner.descendant(&goal.path), &goal.change) {
            (Some(written), ValueChange::Set(value)) => self.reach(
                inner,
                &Goal::set(typed_like(written, value)).under(&goal.path),
            ),
            _ => self.reach(inner, goal),
        }
    }

    fn selected(&mut self, selection: &SelectedChild<'s>, goal: &Goal) -> Suggestions<'s> {
        let SelectedChild {
            parent,
            key,
            computed_key,
            ..
        } = selection;
        let mut suggestions = self.reach(parent, &goal.under(std::slice::from_ref(key)));

        // In `local.sizes[var.tier]`, another key may lead to the value.
        if let Some(computed_key) = computed_key
            && !matches!(
                computed_key.definition().provenance,
                Provenance::InstanceKey
            )
        {
            let mut rows = parent.keys().zip(parent.children()).take(TABLE_ROWS);
            if let Some((other, _)) =
                rows.find(|(_, row)| matches!(goal.change, ValueChange::Set(_)) && meets(row, goal))
            {
                let changed = self.reach(computed_key, &Goal::set(other.value()));
                suggestions.extend(ranked(changed, Rank::Fallback));
            }
        }
        suggestions
    }
}

/// The goal for an object that overrides `default`, less the nulls that only its type put there.
fn without_filled_nulls(goal: Goal, default: &Node) -> Goal {
    let written = default.definition();
    let (Some(Value::Map(members)), Some(_)) = (goal.replacement(), written.members()) else {
        return goal;
    };

    let mut members = members.clone();
    members.retain(|(name, member)| *member != Value::Null || written.member(name).is_some());
    Goal::set(Value::Map(members))
}

fn ranked(mut suggestions: Suggestions, rank: Rank) -> Suggestions {
    for suggestion in &mut suggestions {
        suggestion.rank = suggestion.rank.max(rank);
    }
    suggestions
}

/// The best few of `first`, each together with the best few of `second`.
fn together<'s>(first: &[Suggestion<'s>], second: &[Suggestion<'s>]) -> Suggestions<'s> {
    let pairs = first
        .iter()
        .take(4)
        .flat_map(|one| second.iter().take(2).map(|other| one.and(other)));
    pairs.collect()
}
