//! Guessing the amendments that would make a value meet a goal.
//!
//! The goal is carried backwards through the value's history, and changes form on the way. To give
//! `delay` the value 90, where a module has `delay = try(var.settings.delay, 0)` and its call has
//! `settings = { size = 1 }`:
//!
//! | at                   | the goal is         |
//! |----------------------|---------------------|
//! | `try(…)`             | be 90               |
//! | `var.settings.delay` | be 90               |
//! | `var.settings`       | have `delay` be 90  |
//! | `{ size = 1 }`       | the same, and here an amendment can add the key |
//!
//! The goal also reaches the `0`, but that is in no file of the user's, so it gives no suggestion.
//! Where several places would do, each is a [`Suggestion`], and their [`Rank`] orders them.
//!
//! `Suggester::step_back` has one rule for each kind of [`Provenance`], and is the place to start:
//!
//! | the value is | its rule is in |
//! |---|---|
//! | a literal, a list, an object, a block or an input: the goal becomes an amendment | `written` |
//! | a name, a member or a conversion: the goal is passed on | `handed_on`, with `object_types` |
//! | a default, a `try` or a conditional | `choices`, with `overriding` |
//! | an operator | `operators`, with `environment_name` |
//! | a call | `calls`, then `guessing` |
//! | a template or JSON text | `strings` |
//! | a `for` expression or a `dynamic` block | `new_elements`, with `part_by_part` |
//! | an IAM policy document | `iam_policy` |
//!
//! Where no place serves just the one instance, `per_instance` and `new_input` make one.
//!
//! Nothing here has to be right. A suggestion counts only once an evaluator has shown what it does.

mod calls;
mod choices;
mod environment_name;
mod fitting;
mod guessing;
mod handed_on;
mod iam_policy;
mod instances;
mod new_elements;
mod new_input;
mod object_types;
mod operators;
mod overriding;
mod part_by_part;
mod per_instance;
mod strings;
mod written;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::amendment::{Amendment, Site};
use super::evaluate::Evaluator;
use super::goal::{Goal, ValueChange};
use super::node::{Node, Provenance, Trace};
use crate::hcl::syntax::{Dialect, Span};
use crate::model::{Address, Value};

pub use fitting::typed_like;
use fitting::{gives, meets, narrowed};

/// The most values that one goal is carried to.
const MOST_STEPS: usize = 20_000;
/// The longest history that is followed, which keeps the stack small.
const MOST_DEPTH: usize = 300;
/// The most suggestions that any value passes on.
const MOST_SUGGESTIONS: usize = 16;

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

/// Amendments that may meet a goal, if they are all made.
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

    /// Both suggestions as one, with the worse of their ranks.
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
    /// Whether the goal is to bring back an instance that `count` or `for_each` leaves out.
    pub wants_an_instance: bool,
    /// The resource, if the goal is for its body and the code may get new variables and keys.
    pub resource: Option<&'c Address<'c>>,
}

impl<'s> Evaluator<'s> {
    /// Amendments to the stack's own files that may make `value` meet the goal, best first.
    pub fn suggest(&self, value: &Trace<'s>, goal: &Goal, hints: Hints) -> Vec<Suggestion<'s>> {
        self.reset_steps();
        let mut suggester = Suggester {
            evaluator: self,
            hints,
            steps: 0,
            depth: 0,
            placeholders: 0,
            answered: FxHashMap::default(),
        };

        let mut suggestions = suggester.for_goal(value, goal);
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
    /// The number of the newest placeholder.
    placeholders: usize,
    /// The suggestions so far for each variable or local and goal, since those are reached by many
    /// ways. Each node is kept, so that no other gets its address.
    answered: FxHashMap<(*const Node<'s>, Goal), (Trace<'s>, Suggestions<'s>)>,
}

impl<'s> Suggester<'_, 's> {
    /// The suggestions that may make `node` meet the goal. Every rule passes goals on through here.
    fn for_goal(&mut self, node: &Trace<'s>, goal: &Goal) -> Suggestions<'s> {
        self.steps += 1;
        if self.steps > MOST_STEPS || self.depth > MOST_DEPTH {
            return Vec::new();
        }

        self.depth += 1;
        let narrower = narrowed(node, goal);
        let mut suggestions = self.step_back(node, narrower.as_ref().unwrap_or(goal));
        self.depth -= 1;

        let is_test = matches!(
            node.provenance,
            Provenance::Binary(..) | Provenance::Call(..)
        ) && matches!(node.scalar(), Some(Value::Bool(_)));
        if is_test {
            suggestions = self.in_same_environment(node, suggestions);
        }
        best_few(suggestions)
    }

    /// Carries the goal one step back in the value's history.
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
            // What is written at a type is no value.
            Provenance::Amended(site, _) if matches!(**site, Site::TypeAttribute { .. }) => {
                Vec::new()
            }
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
            Provenance::PolicyPart(made_from) => self.policy_part(node, made_from, goal),
            Provenance::Comprehension(comprehension) => {
                self.for_expression(node, comprehension, goal)
            }

            Provenance::Derived(_) => self.descend(node, goal),
            Provenance::Refers(_) | Provenance::InstanceKey | Provenance::Outside => Vec::new(),
        }
    }

    /// One amendment, if its site may be edited.
    fn amend(&self, site: Site<'s>, goal: Goal, rank: Rank) -> Suggestions<'s> {
        let has_no_value =
            matches!(&goal.change, ValueChange::Insert(new) if new.takes_any_element());
        let is_editable = matches!(site, Site::Placeholder(_)) || self.is_own(site.span());
        if has_no_value || !is_editable {
            return Vec::new();
        }

        let site = Rc::new(site);
        let amendments = vec![Amendment { site, goal }];
        vec![Suggestion { amendments, rank }]
    }

    /// Whether an edit may be made at this span.
    fn is_own(&self, span: Span) -> bool {
        let file = self.evaluator.config.file(span);
        span.is_exact() && file.is_some_and(|file| self.evaluator.config.may_edit(file))
    }

    fn is_native(&self, span: Span) -> bool {
        let file = self.evaluator.config.file(span);
        file.is_some_and(|file| file.dialect == Dialect::Native)
    }

    /// Carries the goal to the child that its path names.
    fn descend(&mut self, node: &Node<'s>, goal: &Goal) -> Suggestions<'s> {
        match goal.path.first().and_then(|key| node.child(key)) {
            Some(child) => self.for_goal(child, &goal.below(1)),
            None => Vec::new(),
        }
    }
}

/// The best [`MOST_SUGGESTIONS`], each once.
fn best_few(mut suggestions: Suggestions) -> Suggestions {
    if suggestions.len() <= 1 {
        return suggestions;
    }
    suggestions.sort_by_key(|suggestion| suggestion.rank);

    let mut best: Suggestions = Vec::new();
    for suggestion in suggestions {
        let is_new = best
            .iter()
            .all(|kept| kept.amendments != suggestion.amendments);
        if is_new && best.len() < MOST_SUGGESTIONS {
            best.push(suggestion);
        }
    }
    best
}

/// The suggestions, with any better rank lowered to `rank`.
fn no_better_than(mut suggestions: Suggestions, rank: Rank) -> Suggestions {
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
