//! Whether a live and a planned string name one thing, and how sure that is.

use std::cell::OnceCell;

use super::state::{StateByName, attribute_of, text};
use crate::diff::names::{self, NamePair};
use crate::model::Value;
use crate::plan::Resource;
use crate::provider::arn::Arn;
use crate::provider::spellings::REFERENCE_ATTRIBUTES;
use crate::triage::Reason;
use crate::triage::classify::RawRow;
use crate::triage::diagnose::{Diagnosis, Finding};

const USE_LIVE_SPELLING: &str = "write it as the API does";

/// That two names are, or may be, one thing.
#[derive(Clone)]
pub struct NameMatch<'a> {
    finding: Finding<'a>,
    is_sure: bool,
}

impl<'a> NameMatch<'a> {
    fn sure(explanation: &'static str, next_move: &'static str) -> Self {
        NameMatch {
            finding: Finding::new(Diagnosis::TwoNames, explanation, next_move),
            is_sure: true,
        }
    }

    fn unsure(explanation: &'static str) -> Self {
        let next_move = "check that they are one, then write it as the API does";
        NameMatch {
            finding: Finding::new(Diagnosis::TwoNames, explanation, next_move),
            is_sure: false,
        }
    }

    pub fn give_to(self, row: &mut RawRow<'a>) {
        if self.is_sure {
            row.reason = Reason::Respelled;
        }
        row.diagnose(self.finding);
    }
}

/// Compares the live and planned names in one resource.
pub struct NameComparer<'j, 'a> {
    resource: &'a Resource<'a, 'a>,
    state: &'j StateByName<'a>,
    /// All of the live object, which says where it is.
    live: OnceCell<Value<'a>>,
}

impl<'j, 'a> NameComparer<'j, 'a> {
    pub fn new(resource: &'a Resource<'a, 'a>, state: &'j StateByName<'a>) -> Self {
        NameComparer {
            resource,
            state,
            live: OnceCell::new(),
        }
    }

    pub fn compare(&self, row: &RawRow, live: &str, planned: &str) -> Option<NameMatch<'a>> {
        if row.is_verbatim() || live == planned {
            return None;
        }

        let key = row.path.last_key();
        let Some(pair) = names::pair(key, live, planned) else {
            return self.by_holder(key, live, planned);
        };

        let explanation = match pair {
            NamePair::Arn(arn) => return self.arn_and_name(arn, live, planned),
            NamePair::LinkAndName(link) => return self.link_and_name(link, live, planned),
            NamePair::Digest => return Some(digest(live, planned)),
            NamePair::Links => "a self link and the path at its end name the same object",
            NamePair::Account => {
                "an account's number and the ARN of its root name the same account"
            }
            NamePair::AzureId => "these are the same Azure id, in which letter case means nothing",
            NamePair::AzureRegion => {
                "a region's display name and its short name are the same region"
            }
            NamePair::Address => "these are two spellings of the same IP address or range",
            NamePair::Network => "these are the same network: the API clears the host bits",
            NamePair::Duration => "these are the same length of time, in other units",
            NamePair::Decimal => "these are the same number, with more or fewer zeros",
            NamePair::Synonym => "the API takes these two for the same value",
        };
        Some(NameMatch::sure(explanation, USE_LIVE_SPELLING))
    }

    fn arn_and_name(&self, arn: Arn, live: &str, planned: &str) -> Option<NameMatch<'a>> {
        let explanation = if arn.written == live {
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

        if let Some(by_reference) = self.by_reference(arn.written, live, planned, explanation) {
            return Some(by_reference);
        }

        // A bucket's ARN has no account, and AWS's own policies are in none.
        let is_here = arn.account.is_empty() || own.is_some_and(|own| own.account == arn.account);
        Some(if is_here {
            NameMatch::sure(explanation, USE_LIVE_SPELLING)
        } else {
            NameMatch::unsure(
                "an ARN and the id or name at its end are the same object, if it is in this \
                 resource's account and region",
            )
        })
    }

    fn link_and_name(&self, link: &str, live: &str, planned: &str) -> Option<NameMatch<'a>> {
        let live_is_longer = live.len() > planned.len();
        let explanation = if live_is_longer {
            "the code gives a name, and the API returns the link to the same object"
        } else {
            "the code gives a link, and the API returns the name of the same object"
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
                in_link(link, collection).unwrap_or_default(),
            ) {
                return None;
            }
        }

        let long = if live_is_longer { live } else { planned };
        if let Some(by_reference) = self.by_reference(long, live, planned, explanation) {
            return Some(by_reference);
        }

        Some(match self.own("project") {
            Some(_) => NameMatch::sure(explanation, USE_LIVE_SPELLING),
            None => NameMatch::unsure(
                "a link and the name at its end are the same object, if it is in this resource's \
                 project",
            ),
        })
    }

    /// The match where the stack has the object that `long` names, so that the code can refer to it.
    fn by_reference(
        &self,
        long: &str,
        live: &str,
        planned: &str,
        explanation: &'static str,
    ) -> Option<NameMatch<'a>> {
        let object = self.state.known_as(long)?;
        let attribute_with = |name: &str| {
            let mut attributes = REFERENCE_ATTRIBUTES.iter().copied();
            attributes.find(|attribute| attribute_of(object, attribute).as_deref() == Some(name))
        };
        attribute_with(planned)?;

        let finding = Finding::new(Diagnosis::TwoNames, explanation, "use the {0} of {others}")
            .with_others([&*object.address])
            .with_text(attribute_with(live)?);
        Some(NameMatch {
            finding,
            is_sure: true,
        })
    }

    /// The match for two names with no text in common, where some object of the state has both.
    fn by_holder(&self, key: &str, live: &str, planned: &str) -> Option<NameMatch<'a>> {
        if !may_have_a_holder(key, live, planned) {
            return None;
        }

        let holders = self.state.holders();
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
        Some(NameMatch {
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
                .get_or_init(|| self.resource.live())
                .get(attribute),
        )
    }
}

/// Whether the two may be an alias and its key, or a project's id and its number.
pub fn may_have_a_holder(key: &str, live: &str, planned: &str) -> bool {
    is_alias(live) || is_alias(planned) || key.contains("project")
}

fn is_alias(name: &str) -> bool {
    name.starts_with("alias/") || name.contains(":alias/")
}

fn digest<'a>(live: &str, planned: &str) -> NameMatch<'a> {
    if live.len() < planned.len() {
        NameMatch::sure(
            "these are the same digest: the code gives it in hexadecimal, and the API in base64",
            "use a function that gives base64, such as filebase64sha256",
        )
    } else {
        NameMatch::sure(
            "these are the same digest: the code gives it in base64, and the API in hexadecimal",
            "use a function that gives hexadecimal, such as filesha256",
        )
    }
}

/// The name that a link has in a collection. It goes on in pairs, as `projects/shop/regions/us-east1` does.
fn in_link<'l>(link: &'l str, collection: &str) -> Option<&'l str> {
    let mut segments = link.split('/');
    segments.find(|segment| *segment == collection)?;
    segments.next()
}

/// Whether two accounts, projects or regions are both known, and differ.
fn conflict(a: &str, b: &str) -> bool {
    !a.is_empty() && !b.is_empty() && a != b
}
