//! From an ARN, an Azure id or a Google asset name to a type, an import id and the arguments that name the object.
//!
//! A line of a table has a service, a [`template`] for the rest of the id, the type, a template for
//! the import id, and any number of `argument=template`:
//!
//! ```text
//! events  rule/{name}  aws_cloudwatch_event_rule  {name}  event_bus_name=default
//! ```
//!
//! - A hole is named after the argument that has its value. `{id}` is an id that the cloud made
//!   up, and a hole that starts with `_` says nothing of which object it is.
//! - The other templates may also use `{whole}`, the whole id, and `{prefix}`, the part before the
//!   shape. AWS's have `{partition}`, `{dns_suffix}`, `{region}` and `{account}` too.
//! - Types joined by `|` all manage objects of this shape, and the id does not say which one does.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::template::{self, Case, Holes};
use crate::provider::arn::Arn;

/// One line of a table: a form of id, and what such an id says.
pub struct IdShape {
    service: &'static str,
    pattern: &'static str,
    types: &'static str,
    import_id: &'static str,
    arguments: Vec<(&'static str, &'static str)>,
}

/// What an id of a known shape says.
pub struct Recognised {
    pub shape: &'static IdShape,
    pub import_id: String,
    /// The arguments that name the object, with its own name or id last among those of the shape.
    pub names: Vec<(&'static str, String)>,
}

/// The shapes of each service, by its name in lower case.
type ShapesByService = FxHashMap<String, Vec<IdShape>>;

static AWS: LazyLock<ShapesByService> = LazyLock::new(|| table(include_str!("aws.txt")));
static AZURE: LazyLock<ShapesByService> = LazyLock::new(|| table(include_str!("azure.txt")));
static GOOGLE: LazyLock<ShapesByService> = LazyLock::new(|| table(include_str!("google.txt")));

fn table(text: &'static str) -> ShapesByService {
    let mut table = ShapesByService::default();

    for row in super::rows(text) {
        let arguments = row[4..].iter().filter_map(|word| word.split_once('='));
        let shape = IdShape {
            service: row[0],
            pattern: row[1],
            types: row[2],
            import_id: row[3],
            arguments: arguments.collect(),
        };
        table.entry(row[0].to_lowercase()).or_default().push(shape);
    }
    table
}

pub(super) fn all() -> impl Iterator<Item = &'static IdShape> {
    [&AWS, &AZURE, &GOOGLE]
        .into_iter()
        .flat_map(|table| table.values().flatten())
}

impl IdShape {
    pub fn types(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.types.split('|')
    }

    pub fn first_type(&self) -> &'static str {
        self.types().next().unwrap_or_default()
    }

    pub fn has_one_type(&self) -> bool {
        !self.types.contains('|')
    }

    /// What an id of this shape says, given its `holes` and those that come from `around` the shape.
    fn recognised(&'static self, holes: &Holes, around: &[(&str, &str)]) -> Option<Recognised> {
        let fill = |text| {
            let value_of = |name| {
                let mut known = holes.iter().chain(around);
                let found = known.find(|(hole, _)| *hole == name);
                found.map(|(_, value)| *value).ok_or(())
            };
            template::fill(text, value_of).ok()
        };

        let mut names = Vec::new();
        for (argument, text) in &self.arguments {
            names.push((*argument, fill(text)?));
        }
        for (hole, value) in holes {
            if !hole.starts_with('_') {
                names.push((*hole, (*value).to_owned()));
            }
        }

        Some(Recognised {
            shape: self,
            import_id: fill(self.import_id)?,
            names,
        })
    }
}

/// The first of a service's shapes that a text fits, with what its holes take.
fn first_fit<'t>(
    table: &'static ShapesByService,
    service: &str,
    text: &'t str,
    case: Case,
) -> Option<(&'static IdShape, Holes<'t>)> {
    // No cloud allows such an id, and trying its every split would take long.
    const LONGEST_ID: usize = 2048;
    if text.len() > LONGEST_ID {
        return None;
    }

    let mut shapes = table.get(service)?.iter();
    shapes.find_map(|shape| Some((shape, template::read(shape.pattern, text, case)?)))
}

impl Arn<'_> {
    pub fn recognise(&self) -> Option<Recognised> {
        let (shape, holes) = first_fit(&AWS, self.service, self.resource, Case::Exact)?;
        let dns_suffix = match self.partition {
            "aws-cn" => "amazonaws.com.cn",
            _ => "amazonaws.com",
        };

        let around = [
            ("whole", self.whole),
            (
                "prefix",
                &self.whole[..self.whole.len() - self.resource.len()],
            ),
            ("partition", self.partition),
            ("dns_suffix", dns_suffix),
            ("region", self.region),
            ("account", self.account),
        ];
        shape.recognised(&holes, &around)
    }
}

/// Reads `/subscriptions/S/resourceGroups/G/providers/SERVICE/…`, or the id of a resource group.
pub fn recognise_azure(id: &str) -> Option<Recognised> {
    const GROUP: &str = "/subscriptions/{_subscription}/resourceGroups/{name}";
    const RESOURCE: &str = "/subscriptions/{s}/resourceGroups/{group}/providers/{service}/{rest+}";
    static RESOURCE_GROUP: IdShape = IdShape {
        service: "",
        pattern: GROUP,
        types: "azurerm_resource_group",
        import_id: GROUP,
        arguments: Vec::new(),
    };

    if let Some(holes) = template::read(GROUP, id, Case::Ignored) {
        return RESOURCE_GROUP.recognised(&holes, &[]);
    }

    let outer = template::read(RESOURCE, id, Case::Ignored)?;
    let [(_, subscription), (_, group), (_, service), (_, rest)] = outer[..] else {
        return None;
    };
    let (shape, holes) = first_fit(&AZURE, &service.to_lowercase(), rest, Case::Ignored)?;

    let prefix = format!(
        "/subscriptions/{subscription}/resourceGroups/{group}/providers/{}/",
        shape.service
    );
    let respelled = template::fill(shape.pattern, |name| {
        let found = holes.iter().find(|(hole, _)| *hole == name);
        found.map(|(_, value)| *value).ok_or(())
    });
    let whole = format!("{prefix}{}", respelled.ok()?);

    let mut recognised = shape.recognised(&holes, &[("whole", &whole), ("prefix", &prefix)])?;
    // A type that takes its parent's id has no argument for the group.
    if shape.arguments.is_empty() {
        let group = ("resource_group_name", group.to_owned());
        recognised.names.insert(0, group);
    }
    Some(recognised)
}

/// Reads the two halves of `//SERVICE.googleapis.com/RELATIVE`.
pub fn recognise_google(service: &str, relative: &str) -> Option<Recognised> {
    let (shape, holes) = first_fit(&GOOGLE, service, relative, Case::Exact)?;
    shape.recognised(&holes, &[("whole", relative)])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An id of this shape, in which each hole has its own name as its value.
    fn example(shape: &IdShape) -> String {
        let filled = template::fill(shape.pattern, |hole| Ok::<_, ()>(format!("x{hole}")));
        filled.unwrap()
    }

    fn is_read_by(recognised: Option<Recognised>, shape: &IdShape) -> bool {
        recognised.is_some_and(|recognised| recognised.shape.types == shape.types)
    }

    #[test]
    fn no_line_is_misspelled_or_hidden_by_an_earlier_one() {
        for shape in AWS.values().flatten() {
            let arn = format!("arn:aws:{}:r:1:{}", shape.service, example(shape));
            assert!(
                is_read_by(Arn::parse(&arn).unwrap().recognise(), shape),
                "{arn}"
            );
        }
        for shape in AZURE.values().flatten() {
            let prefix = "/subscriptions/1/resourceGroups/g/providers";
            let id = format!("{prefix}/{}/{}", shape.service, example(shape));
            assert!(
                is_read_by(recognise_azure(&id.to_lowercase()), shape),
                "{id}"
            );
        }
        for shape in GOOGLE.values().flatten() {
            let name = example(shape);
            assert!(
                is_read_by(recognise_google(shape.service, &name), shape),
                "{name}"
            );
        }
    }
}
