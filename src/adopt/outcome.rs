//! What came of each listed object, and what its reviewer should know.

use rustc_hash::FxHashMap;

use super::adoptee::{Adoptee, Fate, Remark, Topic};
use super::candidate::{Candidate, Dropped, MISSING, Source};
use super::draft::Cause;
use super::judge::Verdict;
use super::work::Work;
use crate::model::text;
use crate::provider::discovery::{HowToFind, PARTS, UNFOUND, UNREAD_SECRETS};
use crate::unmanaged::ObjectStatus;

/// The adoptees are in the order of the first candidates.
pub fn tell(work: &Work, adoptees: &mut [&mut Adoptee]) {
    for (position, candidate) in work.candidates.iter().enumerate() {
        match candidate.source {
            Source::Part(parent, _) => tell_of_part(work, candidate, adoptees[parent]),
            _ => tell_of_object(work, candidate, adoptees[position]),
        }
    }

    for question in &work.discovery.questions {
        if let Some(Err(why)) = &question.answer {
            let parts = PARTS
                .iter()
                .filter(|part| part.search == HowToFind::Ask(question.finder));
            let kinds: Vec<&str> = parts.map(|part| part.kind).collect();
            let text = format!("{} could not be listed: {why}", text::and_list(&kinds));
            note_unmanaged(adoptees[question.parent], text);
        }
    }
    for (parent, kind) in &work.discovery.unspeakable {
        note_unmanaged(
            adoptees[*parent],
            format!("{kind}: its import id would hold a secret"),
        );
    }
}

/// A rule's ARN does not say its type, so the listed rule is withheld. It may come with its group all the same.
pub fn tell_of_listed_parts(work: &Work, adoptees: &mut [Adoptee]) {
    let parts = work.candidates.iter();
    let parts = parts.filter(|part| matches!(part.source, Source::Part(..)) && part.has_code());
    let by_arn: FxHashMap<&str, &Candidate> = parts
        .filter_map(|part| Some((part.live.get("arn").as_str()?, part)))
        .collect();

    for adoptee in adoptees.iter_mut().filter(|one| one.fate == Fate::Withheld) {
        if let Some(part) = by_arn.get(&*adoptee.object.id) {
            adoptee.fate = Fate::Adopted;
            adoptee.object.kind.clone_from(&part.kind);
            adoptee.address.clone_from(&part.address);
            adoptee.why.clear();
        }
    }
}

fn note_unmanaged(adoptee: &mut Adoptee, text: String) {
    if matches!(adoptee.fate, Fate::Adopted | Fate::Drafted) {
        adoptee.remarks.push(Remark {
            topic: Topic::Unmanaged,
            address: adoptee.address.clone(),
            text,
        });
    }
}

fn tell_of_object(work: &Work, candidate: &Candidate, adoptee: &mut Adoptee) {
    let is_only_implied = adoptee.object.status == ObjectStatus::Implied;
    (adoptee.fate, adoptee.why) = match &candidate.dropped {
        Some(Dropped::Failed(why)) if is_only_implied && why.contains(MISSING) => (
            Fate::Withheld,
            "it does not exist, so apply would create it".to_owned(),
        ),
        Some(Dropped::Failed(why)) => (Fate::Failed, why.clone()),
        Some(Dropped::Withheld(why)) => (Fate::Withheld, why.clone()),
        _ => (Fate::Adopted, String::new()),
    };
    if !candidate.is_alive() {
        return;
    }

    adoptee.address = candidate.address.clone();
    tell_of_code(work, candidate, adoptee);
    if candidate.is_declared() {
        return;
    }

    // Where no search finds the parts, only those that a listing or the code had are managed.
    if !PARTS.iter().any(|part| part.parent == candidate.kind) {
        for attribute in &candidate.choices.elsewhere {
            note_unmanaged(
                adoptee,
                format!("whatever is in {attribute} and has no resource of its own"),
            );
        }
    }

    let of_kind = |(kind, _): &&(&str, &str)| *kind == candidate.kind;
    if let Some((_, secret)) = UNREAD_SECRETS.iter().find(of_kind) {
        adoptee.remarks.push(Remark {
            topic: Topic::LeftOut,
            address: candidate.address.clone(),
            text: format!("{secret} is a secret that no import reads"),
        });
    }
    if let Some((_, parts)) = UNFOUND.iter().find(of_kind) {
        note_unmanaged(
            adoptee,
            format!("it may have {parts}, which no plan can find"),
        );
    }
}

fn tell_of_part(work: &Work, part: &Candidate, adoptee: &mut Adoptee) {
    match &part.dropped {
        Some(Dropped::Needless) => {}
        Some(Dropped::Failed(why) | Dropped::Withheld(why)) => {
            note_unmanaged(adoptee, format!("{}: {why}", part.kind));
        }
        None => {
            adoptee.parts.push(part.address.clone());
            tell_of_code(work, part, adoptee);
        }
    }
}

fn tell_of_code(work: &Work, candidate: &Candidate, adoptee: &mut Adoptee) {
    let mut remarks = Vec::new();

    match candidate.verdict() {
        Some(Verdict::Nothing) => {}
        Some(Verdict::Harmless(settings)) if settings.is_empty() => {
            remarks.push((Topic::HarmlessApply, "no value changes".to_owned()));
        }
        Some(Verdict::Harmless(settings)) => {
            remarks.push((Topic::HarmlessApply, text::and_list(settings)));
        }
        Some(Verdict::DefaultTags) => {
            adoptee.fate = Fate::Drafted;
            adoptee.why = "apply would add the provider's default tags or labels".to_owned();
        }
        other => {
            let harm = other.and_then(Verdict::harm).unwrap_or_default();
            adoptee.fate = Fate::Drafted;
            adoptee.why =
                format!("{harm}; `tftriage fix --run --all` can make the code say what is live");
        }
    }

    if candidate.has_code() {
        for gap in candidate.draft(&work.defaults).gaps {
            let what = match gap.cause {
                Cause::Secret => "holds a secret",
                Cause::Unread | Cause::StandIn => "cannot be read back",
                Cause::Refused => {
                    "is refused by the provider as it is, or beside the other arguments"
                }
            };
            let kept = if gap.is_ignored {
                "is in ignore_changes"
            } else {
                "keeps its live value"
            };
            remarks.push((Topic::LeftOut, format!("{} {what}, and {kept}", gap.entry)));
        }
    }

    adoptee
        .remarks
        .extend(remarks.into_iter().map(|(topic, text)| Remark {
            topic,
            address: candidate.address.clone(),
            text,
        }));
}
