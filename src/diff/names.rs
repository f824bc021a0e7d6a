//! Whether two different texts are names for one thing, judging by the texts and their argument.
//!
//! This goes further than [`respelling`], which pairs list elements and so is part of what a stored
//! decision is about. Nothing is paired by these rules, so they are free to grow.

use std::net::IpAddr;

use ipnet::IpNet;

use super::amount::{Amount, duration};
use super::respelling::{self, relative_link};
use crate::document::decode_base64;
use crate::model::Value;
use crate::provider::SYNONYMS;
use crate::provider::arn::Arn;
use crate::provider::spellings::{NETWORK_WORDS, NUMBER_WORDS, TIME_WORDS};

/// The lengths in bytes of MD5, SHA-1, SHA-256, SHA-384 and SHA-512.
const DIGEST_LENGTHS: [usize; 5] = [16, 20, 32, 48, 64];

/// What two names have to do with each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NamePair<'t> {
    /// An ARN, and the id or name at its end. They are one thing in the ARN's account and region.
    Arn(Arn<'t>),
    /// A Google link from `projects/` on, and its end. They are one thing in the link's project.
    LinkAndName(&'t str),
    /// Two whole Google links.
    Links,
    /// An AWS account's number, and the ARN of its root.
    Account,
    AzureId,
    /// `West Europe` and `westeurope`.
    AzureRegion,
    /// `2001:db8::1` and `2001:0db8:0:0:0:0:0:1`, or `10.0.0.1` and `10.0.0.1/32`.
    Address,
    /// `10.0.0.0/24` and `10.0.0.7/24`.
    Network,
    /// `3600` and `1h`, or `60m` and `1h`.
    Duration,
    /// `0.5` and `0.500`.
    Decimal,
    /// The same bytes in hexadecimal and in base64.
    Digest,
    /// `tcp` and `6`.
    Synonym,
}

/// Says how two unequal values of the argument `key` name one thing, if they do.
pub fn pair<'t>(key: &str, live: &'t str, planned: &'t str) -> Option<NamePair<'t>> {
    if let Some(pair) = long_and_short(live, planned).or_else(|| long_and_short(planned, live)) {
        return Some(pair);
    }

    if live.starts_with(['{', '[']) {
        same_document(live, planned)
    } else if relative_link(live) == relative_link(planned) {
        Some(NamePair::Links)
    } else if is_azure_id(live) && live.eq_ignore_ascii_case(planned) {
        Some(NamePair::AzureId)
    } else if key.ends_with("location") && is_same_region(live, planned) {
        Some(NamePair::AzureRegion)
    } else if let Some(live) = network(live) {
        same_network(key, live, network(planned)?)
    } else if has_word(key, TIME_WORDS) && is_same_duration(live, planned) {
        Some(NamePair::Duration)
    } else if is_same_decimal(live, planned) && has_word(key, NUMBER_WORDS) {
        Some(NamePair::Decimal)
    } else if are_synonyms(key, live, planned) {
        Some(NamePair::Synonym)
    } else {
        None
    }
}

/// What is left of a text without what [`pair`] overlooks in the elements of lists. Two elements are
/// worth comparing only if they have the same.
pub fn stem(text: &str) -> String {
    if let Some(network) = network(text) {
        return network.trunc().to_string();
    }

    let text = account_of_root(text).unwrap_or(text);
    let last_word = text.trim_end_matches(":*").rsplit([':', '/']).next();
    last_word.unwrap_or_default().to_ascii_lowercase()
}

/// The pairs in which one name is longer by nature.
fn long_and_short<'t>(long: &'t str, short: &str) -> Option<NamePair<'t>> {
    if account_of_root(long) == Some(short) {
        return Some(NamePair::Account);
    }
    if let Some(arn) = Arn::parse(long) {
        return is_known_as(arn, short).then_some(NamePair::Arn(arn));
    }

    let link = relative_link(long);
    let is_end_of_link = link.starts_with("projects/")
        && link
            .strip_suffix(short)
            .is_some_and(|start| start.ends_with('/'));
    if is_end_of_link && !short.is_empty() {
        return Some(NamePair::LinkAndName(link));
    }

    is_same_digest(long, short).then_some(NamePair::Digest)
}

/// Whether `short` is the id or the name of what `arn` names.
fn is_known_as(arn: Arn, short: &str) -> bool {
    if arn.resource == short {
        return true;
    }

    // Most resources start with their type. What follows a bucket's or a topic's name is a part
    // of it, and a KMS alias keeps its `alias/`.
    let Some((kind, name)) = arn.resource.split_once([':', '/']) else {
        return false;
    };
    match arn.service {
        "s3" | "sns" | "sqs" => false,
        "kms" => kind == "key" && name == short,
        // An IAM name is unique whatever path is in front of it.
        "iam" => name.rsplit('/').next() == Some(short),
        _ => name == short,
    }
}

/// The account in `arn:aws:iam::123456789012:root`.
fn account_of_root(text: &str) -> Option<&str> {
    let arn = Arn::parse(text)?;
    (arn.service == "iam" && arn.resource == "root").then_some(arn.account)
}

fn is_azure_id(text: &str) -> bool {
    text.starts_with("/subscriptions/") || text.starts_with("/providers/")
}

fn is_same_region(a: &str, b: &str) -> bool {
    a.contains(' ') != b.contains(' ')
        && a.replace(' ', "").eq_ignore_ascii_case(&b.replace(' ', ""))
}

/// Reads a network, or an address as the network that holds only it.
fn network(text: &str) -> Option<IpNet> {
    let address = || text.parse::<IpAddr>().ok().map(IpNet::from);
    text.parse().ok().or_else(address)
}

fn same_network(key: &str, live: IpNet, planned: IpNet) -> Option<NamePair<'static>> {
    if live == planned {
        return Some(NamePair::Address);
    }

    // An API clears host bits, and never sets them.
    (live == planned.trunc() && has_word(key, NETWORK_WORDS)).then_some(NamePair::Network)
}

fn is_same_duration(a: &str, b: &str) -> bool {
    match (duration(a), duration(b)) {
        (Some(a), Some(b)) => a == b,
        (Some(length), None) => Amount::of(b) == Some(length),
        (None, Some(length)) => Amount::of(a) == Some(length),
        (None, None) => false,
    }
}

fn is_same_decimal(a: &str, b: &str) -> bool {
    (a.contains('.') || b.contains('.'))
        && Amount::of(a).is_some_and(|amount| Some(amount) == Amount::of(b))
}

fn is_same_digest(hexadecimal: &str, base64: &str) -> bool {
    let length = hexadecimal.len() / 2;
    if !DIGEST_LENGTHS.contains(&length) || base64.len() >= hexadecimal.len() {
        return false;
    }
    hex::decode(hexadecimal).is_ok_and(|bytes| Some(bytes) == decode_base64(base64))
}

/// Whether an API takes both words for the same value of the argument `key`.
pub fn are_synonyms(key: &str, a: &str, b: &str) -> bool {
    SYNONYMS.iter().any(|(name, words)| {
        let has = |text: &str| words.iter().any(|word| word.eq_ignore_ascii_case(text));
        key.ends_with(name) && has(a) && has(b)
    })
}

/// Whether an argument's name has one of these words.
pub fn has_word(key: &str, words: &[&str]) -> bool {
    key.split('_').any(|word| words.contains(&word))
}

/// Two policies that are respellings of each other once every principal is an account's number.
fn same_document(live: &str, planned: &str) -> Option<NamePair<'static>> {
    if !live.contains(":root") && !planned.contains(":root") {
        return None;
    }

    let live = Value::string(live);
    let planned = Value::string(planned);
    if respelling::how(&live, &planned).is_some() {
        return None;
    }

    let live = with_account_numbers(&live)?;
    let planned = with_account_numbers(&planned)?;
    respelling::how(&live, &planned).map(|_| NamePair::Account)
}

/// A policy's text, with the account's number for each principal that is an account's root.
fn with_account_numbers(text: &Value) -> Option<Value<'static>> {
    let mut policy = text.document()?;
    shorten_principals(&mut policy, false);
    Some(Value::string(policy.json()))
}

fn shorten_principals(value: &mut Value, is_principal: bool) {
    match value {
        Value::Map(members) => {
            for (key, member) in members {
                shorten_principals(member, is_principal || key.ends_with("Principal"));
            }
        }
        Value::List(elements) => {
            for element in elements {
                shorten_principals(element, is_principal);
            }
        }
        Value::String(text) if is_principal => {
            if let Some(account) = account_of_root(text) {
                *text = account.to_owned().into();
            }
        }
        _ => {}
    }
}
