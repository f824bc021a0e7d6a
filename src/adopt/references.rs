//! Which resource a text stands for.
//!
//! An ARN, a URL or a generated id can only be one object's, so it is a reference wherever it
//! stands. A name proves nothing, since a queue, a role and a table may all be called `orders`. It
//! is a reference only in an argument that is known to name that type:
//!
//! ```text
//! Resource = "arn:aws:s3:::orders/*"    "${aws_s3_bucket.orders.arn}/*"
//! role     = "orders"                   aws_iam_role.orders.name, in an aws_iam_ resource
//! STAGE    = "orders"                   stays as it is
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::Value;
use crate::model::value::HIDDEN;
use crate::provider::adoption::{
    ARN_CONTAINERS, HANDLES, NAMED_BY, NAMES, SCOPES, SHARED_ZONES, ZONE, covers, unversioned,
};
use crate::provider::schema::Schema;

/// A resource that code can refer to.
#[derive(Clone, Copy)]
pub struct Referable<'t> {
    pub address: &'t str,
    pub kind: &'t str,
    pub schema: Schema,
    pub values: &'t Value<'static>,
}

/// An attribute of a target.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Handle {
    target: usize,
    attribute: &'static str,
}

/// A stretch of a string: text to keep, or the reference that takes its place.
#[derive(Debug, PartialEq)]
pub enum TextPiece<'p> {
    Text(&'p str),
    Reference(String),
}

/// Where a text is written.
#[derive(Clone, Copy)]
pub struct TextSite<'s> {
    pub owner: Referable<'s>,
    /// The argument or key whose whole value the text is, if that may name an object.
    pub argument: Option<&'s str>,
}

pub struct References<'t> {
    targets: Vec<Referable<'t>>,
    by_id: FxHashMap<&'t str, Vec<Handle>>,
    by_name: FxHashMap<&'t str, Vec<Handle>>,
    /// The addresses that each address refers to so far.
    edges: FxHashMap<String, FxHashSet<&'t str>>,
}

impl<'t> References<'t> {
    pub fn new(targets: Vec<Referable<'t>>) -> References<'t> {
        let mut by_id: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();

        for (index, target) in targets.iter().enumerate() {
            let handle = |attribute| Handle {
                target: index,
                attribute,
            };
            for (attribute, id) in own_ids(target) {
                by_id.entry(id).or_default().push(handle(attribute));
            }
            if let Some((attribute, name)) = own_name(target.kind, target.values) {
                by_name.entry(name).or_default().push(handle(attribute));
            }
        }

        References {
            targets,
            by_id,
            by_name,
            edges: FxHashMap::default(),
        }
    }

    /// The resource that a whole text stands for.
    pub fn target(&self, site: TextSite, text: &str) -> Option<Referable<'t>> {
        let handle = self.whole(site, text)?;
        Some(self.targets[handle.target])
    }

    /// A text, with a reference for each id in it unless that would close a cycle.
    pub fn pieces<'p>(&mut self, site: TextSite, text: &'p str) -> Vec<TextPiece<'p>> {
        if let Some(handle) = self.whole(site, text)
            && let Some(reference) = self.refer(site.owner.address, handle)
        {
            return vec![TextPiece::Reference(reference)];
        }

        let mut pieces = Vec::new();
        let mut copied = 0;
        let mut start = 0;
        for word in text.split([' ', '\n', '\r', '\t', '"', '\'', ',', ';']) {
            if let Some((handle, length)) = self.at_start_of(word)
                && let Some(reference) = self.refer(site.owner.address, handle)
            {
                pieces.push(TextPiece::Text(&text[copied..start]));
                pieces.push(TextPiece::Reference(reference));
                copied = start + length;
            }
            start += word.len() + 1;
        }

        pieces.push(TextPiece::Text(&text[copied..]));
        pieces.retain(|piece| *piece != TextPiece::Text(""));
        pieces
    }

    /// The zone of the resource that has this DNS name, as an alias record wants both.
    pub fn zone_of(&mut self, site: TextSite, dns_name: &str, zone: &str) -> Option<String> {
        let target = self.by_whole_id(dns_name, None)?.target;
        let values = self.targets[target].values;

        let mut attributes = SHARED_ZONES.iter();
        let attribute = attributes.find(|name| values.get(name).as_str() == Some(zone))?;
        self.refer(site.owner.address, Handle { target, attribute })
    }

    /// The attribute that a whole text is, as an id or as a name.
    fn whole(&self, site: TextSite, text: &str) -> Option<Handle> {
        self.by_whole_id(text, site.argument)
            .or_else(|| self.by_whole_name(site, text))
    }

    /// The one resource of this name whose type the argument names.
    fn by_whole_name(&self, site: TextSite, text: &str) -> Option<Handle> {
        let argument = site.argument?;
        let mut named = self.by_name.get(text)?.iter().filter(|handle| {
            let target = &self.targets[handle.target];
            names_type(site.owner.kind, argument, target.kind)
                && share_scope(site.owner.values, target.values)
        });

        let only = *named.next()?;
        named.next().is_none().then_some(only)
    }

    /// The attribute that has this id, unless two resources claim it.
    ///
    /// Of one resource's several, it is the one that the argument's name ends in.
    fn by_whole_id(&self, id: &str, argument: Option<&str>) -> Option<Handle> {
        let handles = self.by_id.get(id)?;
        let first = handles[0];
        if handles.iter().any(|handle| handle.target != first.target) {
            return None;
        }

        let argument = argument.unwrap_or_default();
        let fitting = handles
            .iter()
            .find(|handle| argument.ends_with(handle.attribute));
        Some(*fitting.unwrap_or(&first))
    }

    /// The id that a word is, or the ARN of the container that it is inside, with its length.
    fn at_start_of(&self, word: &str) -> Option<(Handle, usize)> {
        if let Some(handle) = self.by_whole_id(word, None) {
            return Some((handle, word.len()));
        }
        if !word.starts_with("arn:") {
            return None;
        }

        word.rmatch_indices(['/', ':']).find_map(|(end, sign)| {
            let handle = self.by_whole_id(&word[..end], None)?;
            let container = (self.targets[handle.target].kind, sign.chars().next()?);
            ARN_CONTAINERS.contains(&container).then_some((handle, end))
        })
    }

    /// Spells a reference and remembers it, unless it would close a cycle.
    fn refer(&mut self, from: &str, handle: Handle) -> Option<String> {
        let to = self.targets[handle.target].address;
        if self.leads(to, from) {
            return None;
        }

        self.edges.entry(from.to_owned()).or_default().insert(to);
        Some(format!("{to}.{}", handle.attribute))
    }

    /// Whether the references so far lead from one address to another.
    fn leads(&self, from: &str, to: &str) -> bool {
        let mut seen = FxHashSet::default();
        let mut waiting = vec![from];

        while let Some(address) = waiting.pop() {
            if address == to {
                return true;
            }
            if seen.insert(address) {
                waiting.extend(self.edges.get(address).into_iter().flatten());
            }
        }
        false
    }
}

/// The ids that were made for this very object, each with its attribute.
///
/// An id that is also one of its arguments is another object's, as a policy's `id` often is.
fn own_ids<'t>(target: &Referable<'t>) -> Vec<(&'static str, &'t str)> {
    let is_given = |id: &str| {
        target.values.members().iter().any(|(name, value)| {
            let about = target.schema.get(name);
            let is_argument = about.is_required() || about.is_optional();
            let is_own = about.is_computed() && ["id", "arn"].contains(&&**name);
            is_argument && !is_own && value.as_str() == Some(id)
        })
    };

    let ids = HANDLES.iter().filter_map(|&attribute| {
        let id = target.values.get(attribute).as_str()?;
        let is_shared = SHARED_ZONES.contains(&attribute) && target.kind != ZONE;
        (is_unique(id) && !is_given(id) && !is_shared).then_some((attribute, id))
    });
    ids.collect()
}

/// The attribute that has an object's name, and that name. An instance's `key_name` is another object's.
pub fn own_name<'v>(kind: &str, values: &'v Value) -> Option<(&'static str, &'v str)> {
    let names_another = |argument: &str| {
        NAMED_BY.iter().any(|(listed, name, named)| {
            *name == argument && covers(listed, kind) && !covers(named, kind)
        })
    };

    let in_metadata = values.get("metadata").at(Some(0)).get("name");
    let own = NAMES.iter().filter(|name| !names_another(name));
    let named = own.map(|&name| (name, values.get(name)));

    named
        .chain([("metadata[0].name", in_metadata)])
        .filter_map(|(attribute, value)| Some((attribute, value.as_str()?)))
        .find(|(_, name)| !name.is_empty() && !name.starts_with("arn:") && !name.contains(HIDDEN))
}

/// Whether a text is too particular to be equal to another by chance.
fn is_unique(text: &str) -> bool {
    const STARTS: [&str; 4] = ["arn:", "https://", "/subscriptions/", "projects/"];
    const ENDS: [&str; 3] = [".amazonaws.com", ".cloudfront.net", ".gserviceaccount.com"];

    // As in `vpc-0a1b2c3d`, a UUID, or `Z0123456789ABC`.
    let is_hex = |word: &str| word.len() >= 8 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let ends_in_hex = text.rsplit_once('-').is_some_and(|(_, last)| is_hex(last));
    let is_capitals = text.len() >= 13
        && text.contains(|letter: char| letter.is_ascii_uppercase())
        && text
            .bytes()
            .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());

    let has_known_form = STARTS.iter().any(|start| text.starts_with(start))
        || ENDS.iter().any(|end| text.ends_with(end))
        || text.contains(".amazonaws.com/");
    (has_known_form || ends_in_hex || is_capitals) && !text.contains(HIDDEN)
}

/// Whether an argument of one type holds names of another type.
///
/// `db_subnet_group_name` spells all of `aws_db_subnet_group`. `cluster_name` spells only the end of
/// `aws_eks_cluster`, so it counts in `aws_eks_` types alone.
fn names_type(owner: &str, argument: &str, target: &str) -> bool {
    let is_listed = NAMED_BY.iter().any(|(listed, name, named)| {
        covers(listed, owner) && *name == argument && covers(named, target)
    });
    if is_listed {
        return true;
    }

    let (provider, noun) = provider_and_noun(target);
    let (own_provider, own_noun) = provider_and_noun(owner);
    let stem = ["_names", "_name", "_identifier", "_id", "s"]
        .iter()
        .find_map(|ending| argument.strip_suffix(ending))
        .unwrap_or(argument);
    let is_same_service = noun.split('_').next() == own_noun.split('_').next();

    provider == own_provider
        && noun != own_noun
        && (noun == stem || (is_same_service && noun.ends_with(&format!("_{stem}"))))
}

/// `aws` and `eks_cluster`, for `aws_eks_cluster`.
fn provider_and_noun(kind: &str) -> (&str, &str) {
    unversioned(kind).split_once('_').unwrap_or((kind, ""))
}

/// Whether two resources may be in the same region, project, group and namespace.
fn share_scope(a: &Value, b: &Value) -> bool {
    let agree = |a: &Value, b: &Value| a.is_empty() || b.is_empty() || a == b;
    let namespace = |values: &Value| {
        let metadata = values.get("metadata").at(Some(0));
        metadata.get("namespace").clone().into_owned()
    };

    SCOPES.iter().all(|scope| agree(a.get(scope), b.get(scope)))
        && agree(&namespace(a), &namespace(b))
}
