//! The objects that a plan imports for the first time: taking their values, and naming them.

use super::candidate::{CandidateSource, Dropped, ImportCandidate, SCRATCH_PREFIX};
use super::references::{References, TextSite};
use super::trial_plan::TrialPlan;
use super::work::Work;
use super::{discovery, names, owners};
use crate::provider::arn::Arn;
use crate::provider::discovery::FindablePart;

/// Gives each newly read candidate its values, its address and its twins.
pub fn take_values(work: &mut Work, plan: &TrialPlan) {
    let mut new = Vec::new();

    for (position, candidate) in work.candidates.iter_mut().enumerate() {
        if candidate.is_alive()
            && !candidate.is_read()
            && let Some(live) = plan.live(&candidate.address, &candidate.address)
        {
            candidate.live = live;
            if let Some(why) = why_another_object(candidate) {
                candidate.dropped = Some(Dropped::Withheld(why));
            } else if discovery::is_only_defaults(candidate, &work.defaults) {
                candidate.dropped = Some(Dropped::Needless);
            }
            new.push(position);
        }
    }

    // What gets no code must not use up a name.
    work.drop_orphans();
    owners::settle(&mut work.candidates, &work.existing);
    new.retain(|&position| work.candidates[position].has_code());

    for positions in in_naming_order(&work.candidates, &new) {
        give_addresses(work, &positions, plan);
    }
    for position in new {
        work.twins
            .add(position, &work.candidates[position], &work.defaults);
    }
}

/// Says so if the provider has read a namesake of the listed object.
///
/// Most import ids are only names, and the provider looks for them in its own region and account.
/// What it finds there may have an owner already.
fn why_another_object(candidate: &ImportCandidate) -> Option<String> {
    let listed = Arn::parse(&candidate.listed_id)?;
    let read = Arn::parse(candidate.live.get("arn").as_str()?)?;

    for (wanted, found) in [(listed.region, read.region), (listed.account, read.account)] {
        if !wanted.is_empty() && !found.is_empty() && wanted != found {
            return Some(format!(
                "it is in {wanted}, and the provider finds its namesake in {found}; adopt it in a stack for {wanted}"
            ));
        }
    }
    None
}

/// Splits the positions into three groups, of which each may borrow names from those before it.
fn in_naming_order(candidates: &[ImportCandidate], positions: &[usize]) -> [Vec<usize>; 3] {
    let mut named = Vec::new();
    let mut nameless = Vec::new();
    let mut parts = Vec::new();

    for &position in positions {
        let candidate = &candidates[position];
        if candidate.parent().is_some() {
            parts.push(position);
        } else if names::label(&candidate.kind, &candidate.live).is_some() {
            named.push(position);
        } else {
            nameless.push(position);
        }
    }
    [named, nameless, parts]
}

fn give_addresses(work: &mut Work, positions: &[usize], plan: &TrialPlan) {
    let references = work.references();
    let mut labels = Vec::new();
    for &position in positions {
        let candidate = &work.candidates[position];
        labels.push(match candidate.source {
            CandidateSource::Part(parent, part) => {
                part_label(candidate, part, &work.candidates[parent], &references)
            }
            CandidateSource::Listed | CandidateSource::Declared => {
                object_label(candidate, &references)
            }
        });
    }

    for (&position, label) in positions.iter().zip(labels) {
        let candidate = &mut work.candidates[position];
        let name = names::resource_name(&candidate.kind, &label);
        let address = work.addresses.claim(&candidate.kind, &name);

        // The patterns of `[secrets]` name the real address, so the values are read again.
        candidate.live = plan.live(&candidate.address, &address).unwrap_or_default();
        candidate.address = address;
    }
}

/// An object's own label, or else the name of a resource that it needs, or else its name in the listing.
fn object_label(candidate: &ImportCandidate, references: &References) -> String {
    if let Some(label) = names::label(&candidate.kind, &candidate.live) {
        return label;
    }

    for (argument, _) in candidate.live.members().iter().rev() {
        if candidate.schema.get(argument).is_required()
            && let Some(name) = name_referred_to(candidate, argument, references)
        {
            return name.to_owned();
        }
    }
    names::of(&candidate.listed_as).to_owned()
}

/// The parent's name, and the words that tell this part from the parent's others.
fn part_label(
    candidate: &ImportCandidate,
    part: &FindablePart,
    parent: &ImportCandidate,
    references: &References,
) -> String {
    let mut words = Vec::new();
    for argument in part.label {
        let referred = name_referred_to(candidate, argument, references);
        words.extend(referred.or_else(|| names::word_for(candidate.live.get(argument))));
    }
    names::joined(names::of(&parent.address), &words.join(" "))
}

/// The name of the resource that an argument refers to, if that has its real name by now.
fn name_referred_to<'t>(
    candidate: &ImportCandidate,
    argument: &str,
    references: &References<'t>,
) -> Option<&'t str> {
    let site = TextSite {
        owner: candidate.target(),
        argument: Some(argument),
    };
    let target = references.target(site, candidate.live.get(argument).as_str()?)?;

    let name = names::of(target.address);
    (!name.starts_with(SCRATCH_PREFIX)).then_some(name)
}
