//! The page's data. `script/types.js` describes the same shapes, under these names without `Data`,
//! and says what each field means.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::value::RawValue;

use crate::filter::{Field, Filterable, NAMING_FIELDS};

/// JSON that cannot end the element that it is in.
pub fn embedded(data: &impl Serialize) -> String {
    let json = serde_json::to_string(data).expect("its keys are strings");
    if json.contains('<') {
        return json.replace('<', "\\u003c");
    }
    json
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    Danger,
    Warning,
    #[default]
    Plain,
    Good,
}

#[derive(Serialize)]
pub struct PageData<'a> {
    pub command: &'static str,
    pub headline: &'a str,
    pub tone: Tone,
    pub noun: &'static str,
    pub nouns: &'static str,
    pub schema: FilterSchema,
    pub facets: Vec<String>,
    pub cards: Vec<Card<'a>>,
}

#[derive(Serialize)]
pub struct Card<'a> {
    pub name: &'a str,
    pub brief: String,
}

#[derive(Serialize)]
pub struct FilterSchema {
    fields: Vec<String>,
    choices: BTreeMap<String, Vec<&'static str>>,
    naming: Vec<String>,
}

impl FilterSchema {
    pub fn of<T: Filterable>() -> FilterSchema {
        let mut schema = FilterSchema::of_open_fields(T::FIELDS);
        for field in T::FIELDS {
            let choices = T::choices(*field);
            if !choices.is_empty() {
                schema.choices.insert(field.to_string(), choices);
            }
        }
        schema
    }

    pub fn of_open_fields(fields: &[Field]) -> FilterSchema {
        FilterSchema {
            fields: names(fields),
            choices: BTreeMap::new(),
            naming: names(&NAMING_FIELDS),
        }
    }
}

pub fn names(fields: &[Field]) -> Vec<String> {
    fields.iter().map(Field::to_string).collect()
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum FieldValues<'a> {
    One(&'a str),
    Several(Vec<&'a str>),
}

/// What `--filter` sees of a thing, in the order of its schema's fields.
pub fn fields<'a, T: Filterable>(thing: &'a T, stack: &'a str) -> Vec<FieldValues<'a>> {
    let values_in = |field: &Field| {
        if *field == Field::Stack {
            return FieldValues::One(stack);
        }

        let values = thing.values(*field);
        match values[..] {
            [one] => FieldValues::One(one),
            _ => FieldValues::Several(values),
        }
    };
    T::FIELDS.iter().map(values_in).collect()
}

#[derive(Default, Serialize)]
pub struct StackData<'a> {
    pub name: &'a str,
    pub tone: Tone,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<&'a str>,
    pub notices: Vec<Notice<'a>>,
    pub steps: Vec<StepData<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shell: Option<Shell>,
    pub topics: Vec<TopicData<'a>>,
}

#[derive(Serialize)]
pub struct Notice<'a> {
    tone: Tone,
    text: &'a str,
}

impl<'a> Notice<'a> {
    pub fn each(tone: Tone, texts: &'a [String]) -> impl Iterator<Item = Notice<'a>> {
        texts.iter().map(move |text| Notice { tone, text })
    }
}

#[derive(Serialize)]
pub struct StepData<'a> {
    pub purpose: &'a str,
    pub command: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Shell {
    pub in_repository: bool,
    pub decide: String,
    pub record: String,
    pub plan_and_record: String,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct SectionData {
    pub rank: usize,
    pub title: &'static str,
    pub tone: Tone,
    pub folded: bool,
    pub aside: bool,
}

#[derive(Default, Serialize)]
pub struct TopicData<'a> {
    pub section: SectionData,
    pub sentence: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alarm: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
    pub tags: Vec<Tag>,
    /// Each is a [`RowData`] or a [`ListedData`], spelled by whichever thread made it.
    pub items: Vec<Box<RawValue>>,
}

pub fn item(data: &impl Serialize) -> Box<RawValue> {
    serde_json::value::to_raw_value(data).expect("its keys are strings")
}

#[derive(Serialize)]
pub struct Tag {
    pub tone: Tone,
    pub text: String,
}

#[derive(Serialize)]
pub struct RowData<'a> {
    pub fields: Vec<FieldValues<'a>>,
    pub label: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<SidesData>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<PartData>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub whole: Option<SidesData>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub facts: Vec<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<FixData>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decide: Option<Decidable>,
}

#[derive(Serialize)]
pub struct SidesData {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<String>,
    pub live: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub planned: Option<String>,
}

#[derive(Serialize)]
pub struct PartData {
    pub place: String,
    #[serde(flatten)]
    pub sides: SidesData,
}

#[derive(Serialize)]
pub struct FixData {
    pub code: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
}

#[derive(Serialize)]
pub struct Decidable {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub recorded: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub standing: Option<&'static str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub gated: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub barred: Vec<&'static str>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ListedData<'a> {
    pub fields: Vec<FieldValues<'a>>,
    pub title: &'a str,
    pub facts: Vec<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<Problem>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hides: Vec<PartData>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<[&'a str; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub import: Option<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_code: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
}

#[derive(Serialize)]
pub struct Problem {
    pub sentence: String,
    pub tag: &'static str,
}
