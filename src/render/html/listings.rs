//! The pages of things other than rows: `ignore_changes` entries and live objects.

use std::borrow::Cow;

use super::data::{
    self, FieldValues, FilterSchema, ListedData, Notice, PageData, PartData, Problem, SectionData,
    Tone, TopicData,
};
use super::rows;
use crate::filter::{Field, Filter};
use crate::gate::Exit;
use crate::ignores::{Audit, AuditedEntry};
use crate::model::value::HIDDEN;
use crate::model::{Pattern, Value};
use crate::render::listing::Listing;
use crate::report::sentences;
use crate::unmanaged::{Object, ObjectStatus};

const TO_LOOK_AT: SectionData = SectionData {
    rank: 0,
    title: "To look at",
    tone: Tone::Warning,
    folded: false,
    aside: false,
};

const THE_REST: SectionData = SectionData {
    rank: 1,
    title: "Nothing is wrong with these",
    tone: Tone::Plain,
    ..TO_LOOK_AT
};

/// The section under a stack's rows that lists its `ignore_changes` entries.
const IGNORES_ASIDE: SectionData = SectionData {
    rank: 101,
    title: "ignore_changes entries in the code",
    tone: Tone::Plain,
    folded: true,
    aside: true,
};

/// The page of `ignores`. `listing` is that of the audit.
pub fn ignores(listing: &Listing, audit: &Audit, filter: &Filter, exit: Exit) -> String {
    let mut topics = Vec::new();
    for entry in &audit.entries {
        let section = if entry.findings.is_empty() {
            THE_REST
        } else {
            TO_LOOK_AT
        };
        add(&mut topics, section, &entry.address, &ignore_entry(entry));
    }

    let facets = [Field::Finding, Field::Stack, Field::Owner, Field::Type];
    let mut page = PageData {
        command: "tftriage ignores",
        noun: "entry",
        nouns: "entries",
        facets: data::names(&facets),
        ..page_of(listing, FilterSchema::of::<AuditedEntry>(), exit)
    };
    // The entries that it left out may have findings.
    if !filter.is_empty() {
        page.tone = page.tone.min(Tone::Plain);
    }
    whole_page(&page, listing, topics, exit)
}

pub(super) fn ignores_aside(audit: &Audit) -> Vec<TopicData<'_>> {
    let mut topics = Vec::new();
    for entry in &audit.entries {
        let listed = ListedData {
            fields: Vec::new(),
            ..ignore_entry(entry)
        };
        add(&mut topics, IGNORES_ASIDE, &entry.address, &listed);
    }
    topics
}

fn ignore_entry(entry: &AuditedEntry) -> ListedData<'_> {
    let mut facts = vec![format!("{}:{}", entry.file, entry.line).into()];
    if !entry.owner.is_empty() {
        facts.push(format!("owner {}", entry.owner).into());
    }
    if !entry.stack.is_empty() {
        facts.push(format!("stack {}", entry.stack).into());
    }

    let hides = entry.hides.iter().map(|row| PartData {
        place: row.name(),
        sides: rows::whole_values(row),
    });
    let problems = entry.findings.iter().map(|(finding, advice)| Problem {
        sentence: sentences::from_phrase(advice),
        tag: finding.into(),
    });
    let line = &entry.excerpt.line;
    let at = &entry.excerpt.entry;
    let code = [&line[..at.start], &line[at.clone()], &line[at.end..]];

    ListedData {
        fields: data::fields(entry, &entry.stack),
        title: &entry.attribute,
        facts,
        problems: problems.collect(),
        hides: hides.collect(),
        code: (!entry.findings.is_empty()).then_some(code),
        ..ListedData::default()
    }
}

/// The page of `unmanaged`. `listing` is that of the objects.
pub fn objects(listing: &Listing, objects: &[Object], exit: Exit) -> String {
    let mut topics = Vec::new();
    for (object, item) in objects.iter().zip(&listing.items) {
        let name = Some(&*object.name).filter(|name| !object.id.ends_with(name));
        let facts = [name.unwrap_or_default(), &object.address, &object.note];
        let facts = facts.into_iter().filter(|fact| !fact.is_empty());

        let listed = ListedData {
            fields: data::fields(object, ""),
            title: &object.id,
            facts: facts.map(Cow::Borrowed).collect(),
            import: item.details.get("import").and_then(|block| block.as_str()),
            has_code: object.home.is_some(),
            rule: rule_for(object),
            ..ListedData::default()
        };
        let kind = Some(&*object.kind).filter(|kind| !kind.is_empty());
        let kind = kind.unwrap_or("The type is not known");
        add(&mut topics, section_of(object.status), kind, &listed);
    }

    let page = PageData {
        command: "tftriage unmanaged",
        facets: data::names(&[Field::Status, Field::Type]),
        ..page_of(listing, FilterSchema::of::<Object>(), exit)
    };
    whole_page(&page, listing, topics, exit)
}

fn section_of(status: ObjectStatus) -> SectionData {
    let (title, tone, folded) = match status {
        ObjectStatus::Unmanaged => ("Unmanaged: no state has them", Tone::Danger, false),
        ObjectStatus::Implied => ("Parts that probably exist too", Tone::Warning, false),
        ObjectStatus::Importing => ("Being imported", Tone::Plain, false),
        ObjectStatus::Acknowledged => ("Acknowledged by a rule", Tone::Plain, false),
        ObjectStatus::BuiltIn => ("Built in", Tone::Plain, true),
        ObjectStatus::Managed => ("Managed", Tone::Plain, true),
    };
    SectionData {
        rank: status as usize,
        title,
        tone,
        folded,
        aside: false,
    }
}

/// A rule for this object alone, up to its reason. A hidden id would stand for others too.
fn rule_for(object: &Object) -> Option<String> {
    if object.status != ObjectStatus::Unmanaged || object.id.contains(HIDDEN) {
        return None;
    }

    let quoted = |text: &str| Value::string(Pattern::only(text).to_string()).json();
    Some(format!(
        "[[unmanaged]]\ntype = {}\nid = {}\n",
        quoted(&object.kind),
        quoted(&object.id)
    ))
}

/// The page of a listing that has no `--filter`, such as that of `adopt`, made from its cells.
pub fn plain(listing: &Listing) -> String {
    let lines: Vec<Vec<String>> = listing
        .items
        .iter()
        .map(|item| item.texts().collect())
        .collect();
    let fields = [Field::Status, Field::Type, Field::Id, Field::Address];

    let mut topics = Vec::new();
    for (line, item) in lines.iter().zip(&listing.items) {
        let cell = |column: &str| {
            let index = listing.columns.iter().position(|name| *name == column);
            index.map_or("", |index| &*line[index])
        };
        let facts = [cell("type"), cell("address"), cell("reason")];

        let listed = ListedData {
            fields: Vec::from(fields.map(|field| FieldValues::One(cell(&field.to_string())))),
            title: cell("id"),
            facts: facts.map(Cow::Borrowed).into(),
            ..ListedData::default()
        };
        let section = if item.problems.is_empty() {
            SectionData {
                title: "Objects",
                ..THE_REST
            }
        } else {
            TO_LOOK_AT
        };
        add(&mut topics, section, cell("status"), &listed);
    }

    let mut page = page_of(listing, FilterSchema::of_open_fields(&fields), Exit::Done);
    page.facets = data::names(&[Field::Status, Field::Type]);
    // Only the command knows whether all went well.
    page.tone = page.tone.min(Tone::Plain);
    whole_page(&page, listing, topics, Exit::Done)
}

/// Puts a thing in the last topic if that is its own, and otherwise in a new one.
fn add<'a>(
    topics: &mut Vec<TopicData<'a>>,
    section: SectionData,
    heading: &'a str,
    listed: &ListedData,
) {
    let item = data::item(listed);

    match topics.last_mut() {
        Some(last) if last.section.rank == section.rank && last.sentence == heading => {
            last.items.push(item);
        }
        _ => topics.push(TopicData {
            section,
            sentence: heading.into(),
            items: vec![item],
            ..TopicData::default()
        }),
    }
}

fn page_of(listing: &Listing, schema: FilterSchema, exit: Exit) -> PageData<'_> {
    let has_problems = listing.items.iter().any(|item| !item.problems.is_empty());

    let tone = if exit != Exit::Done {
        Tone::Danger
    } else if has_problems {
        Tone::Warning
    } else if listing.notes.is_empty() {
        Tone::Good
    } else {
        Tone::Plain
    };
    PageData {
        command: "tftriage",
        headline: &listing.headline,
        tone,
        noun: "object",
        nouns: "objects",
        schema,
        facets: Vec::new(),
        cards: Vec::new(),
    }
}

fn whole_page(page: &PageData, listing: &Listing, topics: Vec<TopicData>, exit: Exit) -> String {
    let note_tone = match exit {
        Exit::Failed => Tone::Danger,
        _ => Tone::Plain,
    };
    let stack = data::StackData {
        notices: Notice::each(note_tone, &listing.notes).collect(),
        topics,
        ..data::StackData::default()
    };
    super::opening() + &data::embedded(&stack) + &super::closing(page)
}
