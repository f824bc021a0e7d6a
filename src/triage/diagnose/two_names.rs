//! The code and the API name one thing in two ways, so that the plan never comes out empty.
//!
//! ```text
//! live      arn:aws:kms:eu-west-1:123456789012:key/96e83b7b-50a7-472f-9ffd-2e9d7a5a76b3
//! planned   96e83b7b-50a7-472f-9ffd-2e9d7a5a76b3
//! ```
//!
//! Where the two are surely one, the row becomes `respelled`, which `fix` edits unasked. A bare name
//! means something only in an account or a project. If the plan does not show that it is the same
//! one, the row keeps its reason and the diagnosis says "if". An alias says nothing of its key, so
//! it takes an object in the plan that has both names.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Context, Diagnosis, Finding};
use crate::diff::LeafKind;
use crate::diff::names::{self, Arn, Pair};
use crate::model::{Address, Step, Value};
use crate::plan::{Plan, Resource, StateResource};
use crate::provider::spellings::{NAME_HOLDERS, REFERENCE_ATTRIBUTES, VERBATIM_KEYS};
use crate::triage::Reason;
use crate::triage::classify::RawRow;
use crate::triage::resource_rows::ResourceRows;

const USE_LIVE_SPELLING: &str = "write it as the API does";

pub fn is_candidate(_: &str, row: &RawRow) -> bool {
    match (text(&row.values.live), text(&row.values.planned)) {
        (Some(live), Some(planned)) if is_open(row, LeafKind::Value) => {
            let key = row.path.last_key();
            names::pair(key, live, planned).is_some() || may_have_a_holder(key, live, planned)
        }
        (Some(_), None) => is_open(row, LeafKind::Element),
        _ => false,
    }
}

pub fn diagnose<'a>(context: &Context<'_, 'a>, by_resource: &mut [&mut ResourceRows<'a>]) {
    let objects = Objects::of(context.plans.main());

    for resource_rows in by_resource {
        let Some(resource) = resource_rows.resource else {
            continue;
        };
        let judge = Judge {
            resource,
            objects: &objects,
            live: OnceCell::new(),
        };

        let rows = &mut resource_rows.raw_rows;
        for row in rows.iter_mut().filter(|row| is_open(row, LeafKind::Value)) {
            if let (Some(live), Some(planned)) = (text(&row.values.live), text(&row.values.planned))
                && let Some(verdict) = judge.names(row, live, planned)
            {
                verdict.give_to(row);
            }
        }
        in_lists(&judge, rows);
    }
}

/// An element that goes and one that comes are two rows, which may be one thing.
fn in_lists<'a>(judge: &Judge<'_, 'a>, rows: &mut [RawRow<'a>]) {
    let mut going = FxHashMap::default();
    let mut coming = Vec::new();

    for (index, row) in rows.iter().enumerate() {
        if !is_open(row, LeafKind::Element) {
            continue;
        }

        let list = &row.path.0[..row.path.0.len() - 1];
        match (text(&row.values.live), text(&row.values.planned)) {
            (Some(live), None) => {
                going.insert((list, names::stem(live)), (index, live));
            }
            (None, Some(planned)) => coming.push((index, list, planned)),
            _ => {}
        }
    }

    let mut verdicts = Vec::new();
    for (index, list, planned) in coming {
        if let Some((partner, live)) = going.remove(&(list, names::stem(planned)))
            && let Some(verdict) = judge.names(&rows[index], live, planned)
        {
            verdicts.push((partner, verdict.clone()));
            verdicts.push((index, verdict));
        }
    }
    for (index, verdict) in verdicts {
        verdict.give_to(&mut rows[index]);
    }
}

/// `edited` is among these because the state holds the code's spelling until the next refresh.
fn is_open(row: &RawRow, kind: LeafKind) -> bool {
    row.kind == kind
        && matches!(
            row.reason,
            Reason::Differs | Reason::Respelled | Reason::Edited
        )
        && row.diagnosis().is_none()
}

/// A string that is no secret.
fn text<'v>(value: &'v Value) -> Option<&'v str> {
    match value {
        Value::String(text) if !text.is_empty() => Some(text),
        _ => None,
    }
}

#[derive(Clone)]
struct Verdict<'a> {
    finding: Finding<'a>,
    is_sure: bool,
}

impl<'a> Verdict<'a> {
    fn sure(explanation: &'static str, next_move: &'static str) -> Self {
        Verdict {
            finding: Finding::new(Diagnosis::TwoNames, explanation, next_move),
            is_sure: true,
        }
    }

    fn unsure(explanation: &'static str) -> Self {
        let next_move = "check that they are one, then write it as the API does";
        Verdict {
            finding: Finding::new(Diagnosis::TwoNames, explanation, next_move),
            is_sure: false,
        }
    }

    fn give_to(self, row: &mut RawRow<'a>) {
        if self.is_sure {
            row.reason = Reason::Respelled;
        }
        row.diagnose(self.finding);
    }
}

/// Judges the values of one resource.
struct Judge<'j, 'a> {
    resource: &'a Resource<'a, 'a>,
    objects: &'j Objects<'a>,
    /// All of the live object, which says where it is.
    live: OnceCell<Value<'a>>,
}

impl<'a> Judge<'_, 'a> {
    fn names(&self, row: &RawRow, live: &str, planned: &str) -> Option<Verdict<'a>> {
        let mut keys = row.path.0.iter().filter_map(Step::key);
        if keys.any(|key| VERBATIM_KEYS.contains(&key)) || live == planned {
            return None;
        }

        let key = row.path.last_key();
        let Some(pair) = names::pair(key, live, planned) else {
            return self.by_holder(key, live, planned);
        };

        let explanation = match pair {
            Pair::Arn(arn) => return self.arn_and_name(arn, live, planned),
            Pair::LinkAndName(link) => return self.link_and_name(link, live, planned),
            Pair::Digest => return Some(digest(live, planned)),
            Pair::Links => "a self link and the path at its end name the same object",
            Pair::Account => "an account's number and the ARN of its root name the same account",
            Pair::AzureId => "these are the same Azure id, in which letter case means nothing",
            Pair::AzureRegion => "a region's display name and its short name are the same region",
            Pair::Address => "these are two spellings of the same IP address or range",
            Pair::Network => "these are the same network: the API clears the host bits",
            Pair::Duration => "these are the same length of time, in other units",
            Pair::Decimal => "these are the same number, with more or fewer zeros",
            Pair::Synonym => "the API takes these two for the same value",
        };
        Some(Verdict::sure(explanation, USE_LIVE_SPELLING))
    }

    fn arn_and_name(&self, arn: Arn, live: &str, planned: &str) -> Option<Verdict<'a>> {
        let explanation = if arn.whole == live {
            "the code gives an id or name, and the API returns the ARN of the same object"
        } else {
            "the code gives an ARN, and the API returns the id or name of the same object"
        };

        let own = self.own("arn").and_then(Arn::parse);
        let is_elsewhere = own.is_some_and(|own| {
            conflict(own.account, arn.account) || conflict(own.region, arn.region)
        });
        if is_elsewhere {
            return None;
        }

        if let Some(verdict) = self.by_reference(arn.whole, live, planned, explanation) {
            return Some(verdict);
        }

        // A bucket's ARN has no account, and AWS's own policies are in none.
        let is_here = arn.account.is_empty() || own.is_some_and(|own| own.account == arn.account);
        Some(if is_here {
            Verdict::sure(explanation, USE_LIVE_SPELLING)
        } else {
            Verdict::unsure(
                "an ARN and the id or name at its end are the same object, if it is in this \
                 resource's account and region",
            )
        })
    }

    fn link_and_name(&self, link: &str, live: &str, planned: &str) -> Option<Verdict<'a>> {
        let live_is_longer = live.len() > planned.len();
        let explanation = if live_is_longer {
            "the code gives a name, and the API returns the link to the same object"
        } else {
            "the code gives a link, and the API returns the name of the same object"
        };

        // A link goes on in pairs, such as `projects/shop/regions/us-east1/subnetworks/web`.
        let in_link = |collection: &str| {
            let mut segments = link.split('/');
            segments.find(|segment| *segment == collection)?;
            segments.next()
        };
        let scopes = [
            ("projects", "project"),
            ("regions", "region"),
            ("zones", "zone"),
        ];
        for (collection, attribute) in scopes {
            let own = self.own(attribute).and_then(|own| own.rsplit('/').next());
            if conflict(
                own.unwrap_or_default(),
                in_link(collection).unwrap_or_default(),
            ) {
                return None;
            }
        }

        let long = if live_is_longer { live } else { planned };
        if let Some(verdict) = self.by_reference(long, live, planned, explanation) {
            return Some(verdict);
        }

        Some(match self.own("project") {
            Some(_) => Verdict::sure(explanation, USE_LIVE_SPELLING),
            None => Verdict::unsure(
                "a link and the name at its end are the same object, if it is in this resource's \
                 project",
            ),
        })
    }

    /// Where the stack has the object that `long` names, the code should refer to its other attribute.
    fn by_reference(
        &self,
        long: &str,
        live: &str,
        planned: &str,
        explanation: &'static str,
    ) -> Option<Verdict<'a>> {
        let object = self.objects.known_as(long)?;
        let attribute_with = |name: &str| {
            let mut attributes = REFERENCE_ATTRIBUTES.iter().copied();
            attributes.find(|attribute| attribute_of(object, attribute).as_deref() == Some(name))
        };
        attribute_with(planned)?;

        let finding = Finding::new(Diagnosis::TwoNames, explanation, "use the {0} of {others}")
            .with_others([&*object.address])
            .with_text(attribute_with(live)?);
        Some(Verdict {
            finding,
            is_sure: true,
        })
    }

    /// An alias and its key, or a project's id and its number, have nothing in common to see.
    fn by_holder(&self, key: &str, live: &str, planned: &str) -> Option<Verdict<'a>> {
        if !may_have_a_holder(key, live, planned) {
            return None;
        }

        let holders = self.objects.holders();
        let holder = holders.get(live)?.iter().find(|holder| {
            let mut values = holder
                .attributes
                .iter()
                .map(|name| attribute_of(holder.object, name));
            values.any(|value| value.as_deref() == Some(planned))
        })?;

        let finding = Finding::new(
            Diagnosis::TwoNames,
            "{others} shows that these are two names for the same object",
            "use the {0} of {others}",
        );
        Some(Verdict {
            finding: finding
                .with_others([&*holder.object.address])
                .with_text(holder.attribute),
            is_sure: true,
        })
    }

    /// One of the resource's own live attributes.
    fn own(&self, attribute: &str) -> Option<&str> {
        text(
            self.live
                .get_or_init(|| self.resource.whole().live)
                .get(attribute),
        )
    }
}

/// Whether the two may be an alias and its key, or a project's id and its number.
fn may_have_a_holder(key: &str, live: &str, planned: &str) -> bool {
    is_alias(live) || is_alias(planned) || key.contains("project")
}

fn is_alias(name: &str) -> bool {
    name.starts_with("alias/") || name.contains(":alias/")
}

fn digest<'a>(live: &str, planned: &str) -> Verdict<'a> {
    if live.len() < planned.len() {
        Verdict::sure(
            "these are the same digest: the code gives it in hexadecimal, and the API in base64",
            "use a function that gives base64, such as filebase64sha256",
        )
    } else {
        Verdict::sure(
            "these are the same digest: the code gives it in base64, and the API in hexadecimal",
            "use a function that gives hexadecimal, such as filesha256",
        )
    }
}

/// Whether two accounts, projects or regions are both known, and differ.
fn conflict(a: &str, b: &str) -> bool {
    !a.is_empty() && !b.is_empty() && a != b
}

/// The objects of the state by their names. Most plans never ask, so each index waits until one does.
struct Objects<'a> {
    plan: &'a Plan<'a>,
    by_long_name: OnceCell<FxHashMap<String, &'a StateResource<'a>>>,
    holders: OnceCell<FxHashMap<String, Vec<Holder<'a>>>>,
}

/// An object that has several names for one thing, filed under one of them.
struct Holder<'a> {
    object: &'a StateResource<'a>,
    /// The attribute with the name that it is filed under.
    attribute: &'static str,
    attributes: &'static [&'static str],
}

impl<'a> Objects<'a> {
    fn of(plan: &'a Plan<'a>) -> Self {
        Objects {
            plan,
            by_long_name: OnceCell::new(),
            holders: OnceCell::new(),
        }
    }

    /// The object with this ARN or self link.
    fn known_as(&self, long_name: &str) -> Option<&'a StateResource<'a>> {
        let index = self.by_long_name.get_or_init(|| {
            let mut index = FxHashMap::default();
            for object in &self.plan.prior_state {
                if let Some(name) =
                    attribute_of(object, "arn").or_else(|| attribute_of(object, "self_link"))
                {
                    index.entry(name).or_insert(object);
                }
            }
            index
        });
        index.get(long_name).copied()
    }

    fn holders(&self) -> &FxHashMap<String, Vec<Holder<'a>>> {
        self.holders.get_or_init(|| {
            let mut index: FxHashMap<_, Vec<_>> = FxHashMap::default();

            // An alias that apply points at another key will not be the old key's name for long.
            let changes = self.plan.changes.iter();
            let changing: FxHashSet<&str> = changes
                .filter(|change| change.is_pending())
                .map(|change| &*change.address)
                .collect();

            for object in &self.plan.prior_state {
                let own_type = Address::type_of(&object.address);
                let Some((_, attributes)) = NAME_HOLDERS.iter().find(|(name, _)| *name == own_type)
                else {
                    continue;
                };
                if changing.contains(&*object.address) {
                    continue;
                }

                for attribute in *attributes {
                    if let Some(name) = attribute_of(object, attribute) {
                        index.entry(name).or_default().push(Holder {
                            object,
                            attribute,
                            attributes,
                        });
                    }
                }
            }
            index
        })
    }
}

fn attribute_of(object: &StateResource, attribute: &str) -> Option<String> {
    let value = object.values.value.get(attribute).value();
    text(&value).map(str::to_owned)
}
