//! What a value looks like: words, a pointer, an identifier, or something that a machine drew at random.

use std::sync::LazyLock;

use super::names::is_name_byte;
use super::words::{
    FLAGS, IDENTIFIER_PREFIXES, MEMBER_KINDS, POINTERS, QUALIFIERS, SECRET_NAME_ENDINGS, TECHNICAL,
    UNITS,
};
use crate::model::value::HIDDEN;

/// For each letter from `a` to `z`, those that commonly follow it in English and in code.
const FOLLOWERS: [&str; 26] = [
    "bcdfgiklmnprstuvwxyz",
    "aeilorsuy",
    "acehiklorstuy",
    "abdeilorsuy",
    "abcdefglmnpqrstuvwxy",
    "aefilortuy",
    "aeghilnorsu",
    "aeiortu",
    "abcdefglmnoprstvxz",
    "aeosu",
    "aeisu",
    "adeilostuy",
    "abeimopsu",
    "acdefgiklnostuvy",
    "abcdfgiklmnoprstuvwx",
    "aehiloprstu",
    "lu",
    "acdegikmnorstuvy",
    "acehiklmopqstuy",
    "acehiloprstuy",
    "abcdegilmnprst",
    "aeio",
    "aehinors",
    "aeipt",
    "elmnopst",
    "aeio",
];

/// The same, with a bit for each letter.
static FOLLOWER_BITS: LazyLock<[u32; 26]> =
    LazyLock::new(|| FOLLOWERS.map(|letters| letters.bytes().map(bit_of).sum()));

fn bit_of(letter: u8) -> u32 {
    1 << (letter.to_ascii_lowercase() - b'a')
}

/// How often neighbouring characters are such as words seldom have.
///
/// A pair is odd if it is a letter and a digit, a small letter and then a capital, or two letters that seldom meet.
/// Two digits do not count. Random letters and digits score about 75%, and names under 35%:
///
/// ```text
/// S3EventHandler    S3 3E tH                 3 of 13
/// q7XfTz2kW         q7 7X Xf fT Tz z2 2k kW  8 of 8
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Oddness {
    odd: usize,
    pairs: usize,
}

impl Oddness {
    /// `segment` has only letters and digits.
    pub fn of(segment: &str) -> Oddness {
        let followers = &*FOLLOWER_BITS;
        let mut oddness = Oddness::default();

        for pair in segment.as_bytes().windows(2) {
            let is_odd = match (pair[0], pair[1]) {
                (b'0'..=b'9', b'0'..=b'9') => continue,
                (b'0'..=b'9', _) | (_, b'0'..=b'9') | (b'a'..=b'z', b'A'..=b'Z') => true,
                (first, second) => {
                    followers[usize::from(first.to_ascii_lowercase() - b'a')] & bit_of(second) == 0
                }
            };
            oddness.pairs += 1;
            oddness.odd += usize::from(is_odd);
        }
        oddness
    }

    pub fn add(&mut self, other: Oddness) {
        self.odd += other.odd;
        self.pairs += other.pairs;
    }

    pub fn percent(self) -> usize {
        self.odd * 100 / self.pairs.max(1)
    }
}

/// The runs of letters and digits.
pub fn segments(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_ascii_alphanumeric())
        .filter(|segment| !segment.is_empty())
}

/// Whether it is words and numbers with plain separators, as names and settings are: `orders.created-v2`.
pub fn is_wordy(text: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_./,* ".contains(&byte);
    let is_word = |segment: &str| {
        let is_letters = segment.bytes().all(|byte| byte.is_ascii_alphabetic());
        segment.len() <= 3
            || is_quantity(segment)
            || (is_letters && (segment.len() < 8 || Oddness::of(segment).percent() < 45))
            || TECHNICAL.has_any_case(segment)
    };

    // One colon can stand between a user and a password. More make a name, as in `shop:cart:v2`.
    let has_scopes = text.matches(':').count() > 1;
    text.bytes()
        .all(|byte| is_plain(byte) || (has_scopes && byte == b':'))
        && segments(text).all(is_word)
}

/// `300`, `300s` or `512Mi`.
fn is_quantity(segment: &str) -> bool {
    let unit = segment.trim_start_matches(|letter: char| letter.is_ascii_digit());
    unit.is_empty() || (unit.len() < segment.len() && UNITS.has_any_case(unit))
}

/// Whether a value under a secret's name could be one. Flags, small numbers and pointers are not.
pub fn could_be_secret(text: &str) -> bool {
    let text = text.trim();
    let credential = ["Bearer ", "Basic ", "token "]
        .into_iter()
        .find_map(|scheme| text.strip_prefix(scheme))
        .unwrap_or(text);

    // A recorded text comes here again, with what was hidden the first time.
    let is_hidden = credential.trim_start_matches('(').starts_with(&HIDDEN[1..]);
    let is_punctuation = credential.len() < 4 && !credential.contains(char::is_alphanumeric);

    let is_harmless = is_trivial(credential)
        || (credential.len() <= 4
            && credential.ends_with(char::is_alphabetic)
            && is_quantity(credential))
        || is_constant(credential)
        || is_iam_member(credential)
        || is_timestamp(credential);
    let is_name = SECRET_NAME_ENDINGS.ends(credential) && is_wordy(credential);

    !(is_hidden || is_punctuation || is_harmless || is_name || is_pointer(credential))
}

/// Whether it is a flag or a small number.
pub fn is_trivial(text: &str) -> bool {
    let is_small_number = text.len() < 4 && text.bytes().all(|byte| byte.is_ascii_digit());
    is_small_number || FLAGS.has_any_case(text)
}

/// `user:alice@example.com`
fn is_iam_member(text: &str) -> bool {
    text.split_once(':').is_some_and(|(kind, member)| {
        MEMBER_KINDS.has_any_case(kind)
            && member.contains('@')
            && member.ends_with(char::is_alphabetic)
            && member.contains('.')
    })
}

/// `ops:plumtree`, and not `system:anonymous`, `app:app` or a host and a port.
pub fn is_user_and_password(text: &str) -> bool {
    text.split_once(':').is_some_and(|(user, password)| {
        let is_kind = MEMBER_KINDS.has_any_case(user) || matches!(user, "system" | "domain");
        let has_more_parts =
            password.contains([':', '/', ' ']) || password.contains('@') && password.contains('.');

        user.bytes().all(is_name_byte)
            && password.len() >= 6
            && password != user
            && !(is_kind || has_more_parts)
            && could_be_secret(password)
    })
}

fn is_timestamp(text: &str) -> bool {
    text.parse::<jiff::Timestamp>().is_ok()
}

/// `AWS_IAM`, or the name of an environment variable.
fn is_constant(text: &str) -> bool {
    text.contains('_')
        && text
            .bytes()
            .all(|byte| byte.is_ascii_uppercase() || byte == b'_')
}

/// Whether it only says where a value is: a variable, a template's hole, a path, or an address in a vault.
fn is_pointer(text: &str) -> bool {
    let between = |open, close| text.strip_prefix(open)?.strip_suffix::<&str>(close);

    if POINTERS.starts(text) || text.ends_with(":latest") {
        return true;
    }
    if let Some((before, hole)) = text.split_once("${") {
        // `${PASSWORD:-fallback}` holds one.
        let (inside, after) = hole.split_once('}').unwrap_or((hole, ""));
        let has_fallback = inside
            .split_once(":-")
            .is_some_and(|(_, fallback)| !fallback.is_empty());
        let after = after.split_once("${").map_or(after, |(between, _)| between);
        return !has_fallback
            && is_wordy(before.trim_end_matches('$'))
            && is_wordy(after.trim_end_matches(';'));
    }
    if let Some(rest) = text.strip_prefix('$') {
        let name = rest
            .split([' ', ';', ':', '[', '(', '"'])
            .next()
            .unwrap_or_default();
        return is_wordy(name);
    }

    let placeholder = between("%", "%")
        .or(between("<", ">"))
        .or(between("{", "}"))
        .or(between("__", "__"));
    if placeholder.is_some_and(is_wordy) || text.starts_with("%s") {
        return true;
    }

    // An expression of an ARM template.
    if between("[", "]").is_some_and(is_call) {
        return true;
    }

    text.starts_with('`') || is_path(text) || is_call(text) || text.contains(".vault.azure.net/")
}

/// `/run/secrets/db`, or a secret's name in a store, with or without a field: `prod/db:password`.
fn is_path(text: &str) -> bool {
    if let Some(rest) = ["/", "./", "~/"]
        .iter()
        .find_map(|root| text.strip_prefix(root))
    {
        return is_wordy(rest) || (rest.contains('/') && segments(rest).all(is_tame));
    }

    // With one slash it could be a user and a password.
    let Some((first, rest)) = text.split_once('/') else {
        return false;
    };
    let is_long =
        rest.contains(['/', ':']) && !text.contains(' ') && is_wordy(&text.replacen(':', "/", 1));
    is_long || (first.len() > 2 && QUALIFIERS.has(first))
}

fn is_tame(segment: &str) -> bool {
    segment.len() <= 3 || Oddness::of(segment).percent() <= 35
}

/// Code that fetches a value: `load_password()`, `event["token"]`.
fn is_call(text: &str) -> bool {
    let is_name = |letter: char| letter.is_ascii_alphabetic() || matches!(letter, '_' | '.');
    let arguments = text.trim_start_matches(is_name);

    // A value that ends at a quote has only the bracket left.
    let is_closed =
        arguments.len() == 1 || arguments.trim_end_matches([';', ',']).ends_with([')', ']']);
    arguments.len() < text.len() && arguments.starts_with(['(', '[']) && is_closed
}

/// Whether one word is a known kind of identifier: an ARN, a labelled digest, a public key, a host's or a file's name.
pub fn is_identifier(word: &str) -> bool {
    has_identifier_prefix(word)
        || is_host(word.split([':', '/']).next().unwrap_or_default()) && !word.contains('@')
}

pub fn has_identifier_prefix(word: &str) -> bool {
    IDENTIFIER_PREFIXES.starts(word)
}

/// Whether a word and a number together are a term such as `sha256`.
pub fn is_technical(stem: &str, number: &str) -> bool {
    TECHNICAL.has_any_case(&[stem, number].concat())
}

fn is_host(text: &str) -> bool {
    let is_host_byte =
        |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-_.*".contains(&byte);
    let Some((_, last)) = text.trim_end_matches('.').rsplit_once('.') else {
        return false;
    };

    (2..=8).contains(&last.len())
        && last.bytes().all(|byte| byte.is_ascii_lowercase())
        && text.bytes().all(is_host_byte)
}

/// `subnet-0a1b2c3d`
pub fn is_resource_id(text: &str) -> bool {
    text.rsplit_once('-').is_some_and(|(kind, number)| {
        is_wordy(kind)
            && matches!(number.len(), 8 | 17)
            && number.bytes().all(|byte| byte.is_ascii_hexdigit())
    })
}

pub fn is_uuid(text: &str) -> bool {
    let is_in_place = |(at, byte): (usize, u8)| match at {
        8 | 13 | 18 | 23 => byte == b'-',
        _ => byte.is_ascii_hexdigit(),
    };
    text.len() == 36 && text.bytes().enumerate().all(is_in_place)
}
