//! What came of each listed object, and what its reviewer should know.

use rustc_hash::FxHashMap;

use super::adoptee::{Adoptee, Fate, RemarkKind};
use super::candidate::{CandidateSource, Dropped, ImportCandidate, MISSING};
use super::draft::{Omission, OmissionCause};
use super::effect::ApplyEffect;
use super::work::Work;
use crate::model::text;
use crate::provider::discovery::{HowToFind, PARTS, UNFOUND, UNREAD_SECRETS};
use crate::unmanaged::ObjectStatus;

/// Gives each adoptee its fate, its parts and its remarks. The adoptees are in the order of the first candidates.
pub fn tell(work: &Work, adoptees: &mut [&mut Adoptee]) {
    for (position, candidate) in work.candidates.iter().enumerate() {
        match candidate.source {
            CandidateSource::Part(parent, _) => tell_of_part(work, candidate, adoptees[parent]),
            _ => tell_of_object(work, candidate, adoptees[position]),
        }
    }

    for query in &work.discovery.queries {
        if let Some(Err(why)) = &query.answer {
            let parts = PARTS
                .iter()
                .filter(|part| part.search == HowToFind::Ask(query.finder));
            let kinds: Vec<&str> = parts.map(|part| part.kind).collect();
            let text = format!("{} could not be listed: {why}", text::and_list(&kinds));
            note_unmanaged(adoptees[query.parent], text);
        }
    }
    for (parent, kind) in &work.discovery.with_secret_ids {
        note_unmanaged(
            adoptees[*parent],
            format!("{kind}: its import id would hold a secret"),
        );
    }
}

/// Marks as adopted each withheld object that came as another's part.
///
/// A rule's ARN does not say its type, so the listed rule is withheld. It may come with its group all the same.
pub fn tell_of_listed_parts(work: &Work, adoptees: &mut [Adoptee]) {
    let parts = work.candidates.iter();
    let parts = parts.filter(|part| part.parent().is_some() && part.has_code());
    let by_arn: FxHashMap<&str, &ImportCandidate> = parts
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
        let address = adoptee.address.clone();
        adoptee.remark(RemarkKind::Unmanaged, &address, text);
    }
}

fn tell_of_object(work: &Work, candidate: &ImportCandidate, adoptee: &mut Adoptee) {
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
    if !candidate.is_declared() {
        tell_of_unfound_parts(candidate, adoptee);
    }
}

/// Names what may belong to an object, and that no plan can find or read.
fn tell_of_unfound_parts(candidate: &ImportCandidate, adoptee: &mut Adoptee) {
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
        let text = format!("{secret} is a secret that no import reads");
        adoptee.remark(RemarkKind::LeftOut, &candidate.address, text);
    }
    if let Some((_, parts)) = UNFOUND.iter().find(of_kind) {
        note_unmanaged(
            adoptee,
            format!("it may have {parts}, which no plan can find"),
        );
    }
}

fn tell_of_part(work: &Work, part: &ImportCandidate, adoptee: &mut Adoptee) {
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

/// Says what apply would do besides importing, and what the code leaves out.
fn tell_of_code(work: &Work, candidate: &ImportCandidate, adoptee: &mut Adoptee) {
    let address = &candidate.address;

    match candidate.effect() {
        Some(ApplyEffect::Nothing) => {}
        Some(ApplyEffect::Harmless(settings)) if settings.is_empty() => {
            adoptee.remark(
                RemarkKind::HarmlessApply,
                address,
                "no value changes".to_owned(),
            );
        }
        Some(ApplyEffect::Harmless(settings)) => {
            adoptee.remark(RemarkKind::HarmlessApply, address, text::and_list(settings));
        }
        Some(ApplyEffect::DefaultTags) => {
            adoptee.fate = Fate::Drafted;
            adoptee.why = "apply would add the provider's default tags or labels".to_owned();
        }
        other => {
            let harm = other.and_then(ApplyEffect::harm).unwrap_or_default();
            adoptee.fate = Fate::Drafted;
            adoptee.why =
                format!("{harm}; `tftriage fix --run --all` can make the code say what is live");
        }
    }

    if candidate.has_code() {
        for omission in candidate.draft(&work.defaults).omissions {
            adoptee.remark(RemarkKind::LeftOut, address, describe(&omission));
        }
    }
}

fn describe(omission: &Omission) -> String {
    let what = match omission.cause {
        OmissionCause::Secret => "holds a secret",
        OmissionCause::Unread | OmissionCause::StandIn => "cannot be read back",
        OmissionCause::Refused => {
            "is refused by the provider as it is, or beside the other arguments"
        }
    };
    let kept = if omission.is_ignored {
        "is in ignore_changes"
    } else {
        "keeps its live value"
    };
    format!("{} {what}, and {kept}", omission.entry)
}
