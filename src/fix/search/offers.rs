//! The candidates for each open gap, in the order in which they are tried.
//!
//! An edit that several resources ask for comes first, since one edit is smaller than one for each.
//! Say three queues have `delay = local.delay`, and 15 is live in all three:
//!
//! ```text
//! candidate                        votes
//! set local.delay to 15            3       tried first, and closes all three gaps
//! any edit for one queue alone     1
//! ```

use std::cmp::Reverse;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::batch::{EditCandidate, GapId};
use crate::config::Config;
use crate::files;
use crate::fix::environments::Links;
use crate::fix::gaps::{GapKind, Request};
use crate::fix::trial::{HarmJudge, Version};
use crate::fix::withheld::Withheld;
use crate::hcl::syntax::{Dialect, Span};
use crate::model::Address;
use crate::trace::Evaluator;
use crate::trace::amendment::{Amendment, Holder, Site};
use crate::trace::goal::{Insertion, ValueChange};
use crate::trace::node::Provenance;
use crate::trace::suggest::{Hints, Rank};

/// The most candidates that are tried for one gap.
const CANDIDATES: usize = 12;
/// The characters that count as one line of an edit.
const LINE_LENGTH: usize = 80;

/// A candidate for one gap.
pub struct Offer<'s> {
    pub candidate: EditCandidate<'s>,
    /// The map that it adds an entry to, if some resources that use that map do not ask for the entry.
    pub contested_map: Option<Span>,
    /// Why it may not be made, whatever it does.
    pub obstacle: Option<Withheld>,
    /// The position of its goal among the gap's.
    goal: usize,
    rank: Rank,
}

impl Offer<'_> {
    /// Whether it gives the value to one instance, through that one's entry or key in a `for_each`.
    pub fn is_through_an_entry(&self) -> bool {
        let mut sites = self.candidate.iter().map(|amendment| &*amendment.site);
        sites.any(|site| matches!(site, Site::Forwarded { .. } | Site::ByKey { .. }))
    }
}

/// The offers for one gap, best first.
pub struct Offers<'s> {
    pub gap: GapId,
    pub list: Vec<Offer<'s>>,
}

/// The offers for every open gap of `version`.
pub fn offers<'s>(
    judge: &HarmJudge<'_, 's>,
    version: &Version<'s>,
    links: &Links,
) -> Vec<Offers<'s>> {
    let mut all = unranked(judge, version);
    let votes = Votes::count(&all);

    for offers in &mut all {
        for offer in &mut offers.list {
            let voters = &votes.voters[&offer.candidate];
            offer
                .contested_map
                .take_if(|map| votes.users[map].len() <= voters.len());
            offer.obstacle = obstacle(judge, links, offer, offers.gap, voters);
        }

        votes.put_best_first(&mut offers.list);
        offers.list.truncate(CANDIDATES);
    }
    all
}

/// Why an offer may not be made, whatever it does. `voters` are the subjects that ask for it.
fn obstacle(
    judge: &HarmJudge,
    links: &Links,
    offer: &Offer,
    gap: GapId,
    voters: &FxHashSet<usize>,
) -> Option<Withheld> {
    let config = judge.unamended.config;
    let spans = offer
        .candidate
        .iter()
        .map(|amendment| amendment.site.span());
    if spans
        .clone()
        .filter_map(|span| config.file(span))
        .any(|file| links.is_linked(file))
    {
        return Some(Withheld::Linked);
    }

    // A new variable's value is its first amendment. The others only pass it on, for every instance alike.
    let with_values = match offer.rank {
        Rank::NewVariable => 1,
        _ => offer.candidate.len(),
    };
    let address = Address::parse(judge.subjects[gap.subject].address);
    let instance = spans
        .take(with_values)
        .find_map(|span| generic_instance(config, &address, span))?;

    let mut addresses = voters.iter().map(|&voter| judge.subjects[voter].address);
    let is_for_one_instance = addresses.all(|address| address.starts_with(instance));
    is_for_one_instance.then_some(Withheld::GenericModule)
}

fn unranked<'s>(judge: &HarmJudge<'_, 's>, version: &Version<'s>) -> Vec<Offers<'s>> {
    let mut all = Vec::new();

    for (subject, resource) in judge.subjects.iter().enumerate() {
        let Some(gaps) = judge.gaps(version, subject) else {
            continue;
        };

        for (position, gap) in gaps.open.iter().enumerate() {
            if let Some(request) = &gap.request {
                all.push(Offers {
                    gap: GapId {
                        subject,
                        gap: position,
                    },
                    list: suggested(version.evaluator(), resource.address, gap.kind, request),
                });
            }
        }
    }
    all
}

/// Which resources ask for what, each by its position among those to fix.
#[derive(Default)]
struct Votes<'s> {
    voters: FxHashMap<EditCandidate<'s>, FxHashSet<usize>>,
    /// For a map, the resources that would add any entry to it.
    users: FxHashMap<Span, FxHashSet<usize>>,
}

impl<'s> Votes<'s> {
    fn count(all: &[Offers<'s>]) -> Votes<'s> {
        let mut votes = Votes::default();

        for offers in all {
            let subject = offers.gap.subject;
            for offer in &offers.list {
                votes
                    .voters
                    .entry(offer.candidate.clone())
                    .or_default()
                    .insert(subject);
                if let Some(map) = offer.contested_map {
                    votes.users.entry(map).or_default().insert(subject);
                }
            }
        }
        votes
    }

    fn put_best_first(&self, offers: &mut [Offer<'s>]) {
        offers.sort_by_cached_key(|offer| {
            let votes = self.voters[&offer.candidate].len();

            // Between these three kinds of edit, the votes decide.
            let class = match offer.rank {
                Rank::InPlace => Rank::NewInput,
                Rank::Wrapped if votes > 1 => Rank::NewInput,
                rank => rank,
            };

            (
                offer.goal,
                offer.contested_map.is_some(),
                class,
                Reverse(votes),
                size(&offer.candidate),
                offer.rank,
            )
        });
    }
}

/// Roughly how many lines a candidate writes: the order of magnitude of its values' length.
fn size(candidate: &EditCandidate) -> u32 {
    let length = |amendment: &Amendment| match &amendment.goal.change {
        ValueChange::Set(value) | ValueChange::Insert(Insertion { element: value, .. }) => {
            value.json().len()
        }
        ValueChange::Remove | ValueChange::Reorder(_) => 0,
    };
    (candidate.iter().map(length).sum::<usize>() / LINE_LENGTH + 1).ilog2()
}

/// The offers that `trace` suggests for a request of the resource at `address`.
fn suggested<'s>(
    evaluator: &Evaluator<'s>,
    address: &str,
    kind: GapKind,
    request: &Request<'s>,
) -> Vec<Offer<'s>> {
    let address = Address::parse(address);
    let is_for_body = matches!(request.root.provenance, Provenance::Body(..));
    let hints = Hints {
        uses_blocks: request.uses_blocks,
        planned_text: request.planned_text.as_deref(),
        entry: request.entry.as_deref(),
        wants_an_instance: kind == GapKind::NoInstance,
        resource: is_for_body.then_some(&address),
    };

    let mut offers = Vec::new();
    for (position, goal) in request.goals.iter().enumerate() {
        for suggestion in evaluator.suggest(&request.root, goal, hints) {
            let first = &suggestion.amendments[0];
            let contested_map = match &*first.site {
                Site::Member {
                    holder: Holder::Collection(map),
                    name,
                } if Some(name) == request.entry.as_ref() => Some(map.span),
                _ => None,
            };
            offers.push(Offer {
                candidate: Rc::new(suggestion.amendments),
                contested_map,
                obstacle: None,
                goal: position,
                rank: suggestion.rank,
            });
        }
    }
    offers
}

/// The module instance that holds the resource, if `span` is in code that `for_each` makes instances of.
fn generic_instance<'a>(config: &Config, address: &Address<'a>, span: Span) -> Option<&'a str> {
    let calls = config.calls_to(address);
    let repeated = calls
        .iter()
        .position(|call| call.body.get("for_each").is_some())?;

    let folder = |span: Span| config.file(span).map(|file| files::folder_of(&file.path));
    let mut inside = calls[repeated + 1..]
        .iter()
        .copied()
        .chain(config.block(address));
    let is_code = !matches!(config.file(span)?.dialect, Dialect::Data(_));

    (is_code && inside.any(|block| folder(block.span) == folder(span)))
        .then(|| address.modules[repeated].address)
}
