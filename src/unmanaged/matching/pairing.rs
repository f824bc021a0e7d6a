//! Which listed objects a resource that is to be created could be.
//!
//! An object and a resource of one family are compared on the fields that both know. Say that the
//! listing has these, and the plan would create the resources on the right:
//!
//! ```text
//! role   name=ci                     aws_iam_role.ci     name=ci           Named
//! vpc    id=vpc-1  Name tag=main     aws_vpc.main        Name tag=main     Alike
//! vpc    id=vpc-2                    aws_vpc.main        Name tag=main     Possible
//! vpc    id=vpc-3  Name tag=old      aws_vpc.main        Name tag=main     (another object)
//! ```
//!
//! Comparing every pair would take quadratic time. So the objects that have the same fields form a
//! group, and a group is sorted into buckets once for each set of fields that resources know.

use rustc_hash::{FxHashMap, FxHashSet};

use super::create::Create;
use crate::provider::objects::known::{PLACE_ARGUMENTS, PREFIXED_ARGUMENTS, SHORTENED_NAMES};
use crate::unmanaged::key;
use crate::unmanaged::listed::{ListedObject, last_part};

/// The fields of a scope. No argument can be called these.
const ACCOUNT: &str = "(account)";
const REGION: &str = "(region)";

/// What a field can show of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum ClueRole {
    /// All of these together name the object.
    Name,
    /// It can only tell two objects apart.
    Place,
    /// It counts where the names are not all known.
    Mark,
}

/// How much an object that does not contradict a resource has in common with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum MatchStrength {
    /// Nothing says that they differ.
    Possible,
    /// They share a mark, such as the Name tag.
    Alike,
    /// They share all the arguments that name the object.
    Named,
}

/// Objects that agree on the fields by which they were compared.
pub type Bucket = usize;

/// Which listed objects one resource could be.
pub enum ObjectMatch {
    /// The one object that it is.
    Is(usize),
    /// It is like each of the objects in these buckets.
    LikeSeveral(Vec<Bucket>),
    /// Nothing tells it from the objects in these buckets. There are none if it is new.
    Unsettled(Vec<Bucket>),
}

type Fields<'o> = Vec<(&'o str, ClueRole)>;

/// The objects of one family of which the listing knows the same fields.
struct ObjectGroup<'o> {
    fields: Fields<'o>,
    /// Each object, with its value for each field.
    members: Vec<(usize, Vec<String>)>,
    /// By the positions of the fields that are compared, and then by their values.
    sortings: FxHashMap<(MatchStrength, Vec<usize>), FxHashMap<Vec<String>, Bucket>>,
}

pub struct Pairer<'o> {
    groups: FxHashMap<&'o str, Vec<ObjectGroup<'o>>>,
    buckets: Vec<Vec<usize>>,
    is_in_a_state: &'o dyn Fn(usize) -> bool,
}

impl<'o> Pairer<'o> {
    pub fn new(
        objects: &'o [ListedObject],
        creates: &[Create],
        is_in_a_state: &'o dyn Fn(usize) -> bool,
    ) -> Pairer<'o> {
        let wanted: FxHashSet<&str> = creates.iter().map(|create| &*create.family).collect();
        let mut groups: FxHashMap<&str, Vec<ObjectGroup>> = FxHashMap::default();

        for (index, object) in objects.iter().enumerate() {
            let Some(family) = object
                .family
                .as_deref()
                .filter(|name| wanted.contains(name))
            else {
                continue;
            };
            let (fields, values) = clues(object, family);

            let of_family = groups.entry(family).or_default();
            match of_family.iter_mut().find(|group| group.fields == fields) {
                Some(group) => group.members.push((index, values)),
                None => of_family.push(ObjectGroup {
                    fields,
                    members: vec![(index, values)],
                    sortings: FxHashMap::default(),
                }),
            }
        }

        Pairer {
            groups,
            buckets: Vec::new(),
            is_in_a_state,
        }
    }

    pub fn objects_in(&self, bucket: Bucket) -> &[usize] {
        &self.buckets[bucket]
    }

    pub fn pair(&mut self, create: &Create) -> ObjectMatch {
        let mut found = self.compare(create, "");

        // `www` may be `www.example.com`, so a short name rules nothing out.
        let mut shortened = SHORTENED_NAMES.iter();
        if found.is_empty()
            && let Some((_, field)) = shortened.find(|(name, _)| *name == create.resource_type)
        {
            found = self.compare(create, field);
        }

        for resemblance in [MatchStrength::Named, MatchStrength::Alike] {
            let buckets = buckets_with(&found, resemblance);
            match buckets[..] {
                [] => {}
                [only] if self.buckets[only].len() == 1 => {
                    return ObjectMatch::Is(self.buckets[only][0]);
                }
                _ => return ObjectMatch::LikeSeveral(buckets),
            }
        }
        ObjectMatch::Unsettled(buckets_with(&found, MatchStrength::Possible))
    }

    /// From each group of its family, the objects that do not contradict it in any field but `skipped`.
    fn compare(&mut self, create: &Create, skipped: &str) -> Vec<(MatchStrength, Bucket)> {
        let mut found = Vec::new();

        for group in self.groups.get_mut(&*create.family).into_iter().flatten() {
            let GroupComparison {
                resemblance,
                positions,
                values,
            } = comparison(&group.fields, create, skipped);

            let sorting = group.sortings.entry((resemblance, positions));
            let sorting = sorting.or_insert_with_key(|(_, positions)| {
                let mut sorting = FxHashMap::default();

                for (index, values) in &group.members {
                    // A name can show that a create will collide. A tag on what has an owner shows nothing.
                    if resemblance != MatchStrength::Named && (self.is_in_a_state)(*index) {
                        continue;
                    }
                    let values = positions.iter().map(|&at| values[at].clone()).collect();
                    let bucket = *sorting.entry(values).or_insert_with(|| {
                        self.buckets.push(Vec::new());
                        self.buckets.len() - 1
                    });
                    self.buckets[bucket].push(*index);
                }
                sorting
            });
            found.extend(sorting.get(&values).map(|&bucket| (resemblance, bucket)));
        }
        found
    }
}

fn buckets_with(found: &[(MatchStrength, Bucket)], wanted: MatchStrength) -> Vec<Bucket> {
    let with_it = found
        .iter()
        .filter(|(resemblance, _)| *resemblance == wanted);
    with_it.map(|(_, bucket)| *bucket).collect()
}

/// The fields that a listing knows of an object, and their values.
fn clues<'o>(object: &'o ListedObject, family: &str) -> (Fields<'o>, Vec<String>) {
    let mut clues: Vec<(&str, ClueRole, &str)> = Vec::new();

    for (field, value) in &object.names {
        let role = if PLACE_ARGUMENTS.contains(&&**field) {
            ClueRole::Place
        } else {
            ClueRole::Name
        };
        clues.push((field, role, value));
    }
    for (field, value) in &object.marks {
        clues.push((field, ClueRole::Mark, value));
    }
    for (field, value) in object.names.iter().chain(&object.marks) {
        let mut prefixed = PREFIXED_ARGUMENTS.iter();
        if let Some((_, prefix_field)) = prefixed.find(|(argument, _)| argument == field) {
            clues.push((prefix_field, ClueRole::Mark, generated_prefix(value)));
        }
    }
    for (field, value) in [
        (ACCOUNT, &object.scope.account),
        (REGION, &object.scope.region),
    ] {
        if !value.is_empty() {
            clues.push((field, ClueRole::Place, value));
        }
    }

    let clues = clues.into_iter();
    clues
        .map(|(field, role, value)| ((field, role), comparable(family, field, value)))
        .unzip()
}

/// The `name_prefix` from which the AWS provider would have made this name. It is empty if none.
fn generated_prefix(name: &str) -> &str {
    const SUFFIX_LENGTH: usize = 26;

    let start = name.len().checked_sub(SUFFIX_LENGTH);
    match start.and_then(|start| name.split_at_checked(start)) {
        Some((prefix, suffix)) if suffix.bytes().all(|byte| byte.is_ascii_hexdigit()) => prefix,
        _ => "",
    }
}

/// How one resource is compared with the objects of one group.
struct GroupComparison {
    /// What it would show if an object agreed.
    resemblance: MatchStrength,
    /// The positions of the fields that both know.
    positions: Vec<usize>,
    /// The resource's values for those fields.
    values: Vec<String>,
}

fn comparison(fields: &Fields, create: &Create, skipped: &str) -> GroupComparison {
    let value_of = |(field, role): (&str, ClueRole)| {
        let value = match field {
            _ if field == skipped => return None,
            ACCOUNT => &create.scope.account,
            REGION => &create.scope.region,
            _ => create.known(field)?,
        };
        // A name that is null is not this object's. Any other null says nothing.
        (role == ClueRole::Name || !value.is_empty()).then_some(value)
    };

    let mut names = fields
        .iter()
        .filter(|(_, role)| *role == ClueRole::Name)
        .peekable();
    let is_named = names.peek().is_some() && names.all(|name| value_of(*name).is_some());

    let mut resemblance = if is_named {
        MatchStrength::Named
    } else {
        MatchStrength::Possible
    };
    let mut positions = Vec::new();
    let mut values = Vec::new();

    for (position, &(field, role)) in fields.iter().enumerate() {
        let Some(value) = value_of((field, role)) else {
            continue;
        };
        if role == ClueRole::Mark {
            // Of an object that is known by name, another tag is only drift.
            if is_named {
                continue;
            }
            resemblance = MatchStrength::Alike;
        }
        positions.push(position);
        values.push(comparable(&create.family, field, value));
    }
    GroupComparison {
        resemblance,
        positions,
        values,
    }
}

/// One spelling for all those of a value that name the same object.
pub fn comparable(family: &str, field: &str, value: &str) -> String {
    // Many arguments take a name or an ARN, as a service's `cluster` does.
    if value.starts_with("arn:") && !field.ends_with("arn") {
        return last_part(value).to_owned();
    }

    match family {
        "aws_iam_openid_connect_provider" => value.trim_start_matches("https://").to_owned(),
        "aws_route53_record" | "aws_route53_zone" => value.trim_end_matches('.').to_lowercase(),
        "aws_ssm_parameter" => value.trim_start_matches('/').to_owned(),
        _ if family.starts_with("azurerm_") => value.to_lowercase(),
        _ => key::of_id(value),
    }
}
