//! The way to a part of a document, spelled for people and for programs.
//!
//! ```text
//! path                                            place
//! [0].environment[1].value                        container "api", env LOG_LEVEL
//! Statement[2].Action[+0]                         statement "Guard" (Deny), Action
//! [1].spec.template.spec.containers[0].image      Deployment "web", container "app", image
//! policies[0].inbound[0].rate-limit[0]["@calls"]  policies.inbound.rate-limit.@calls
//! write_files[0].content line 3                   file "/etc/motd", content, line 3
//! ```
//!
//! Names are taken from redacted values, and one that hides anything is not used.

use crate::diff::alignment::Aligned;
use crate::document::OWN_TEXT;
use crate::model::value::HIDDEN;
use crate::model::{Path, Slot, Step, Value, text};
use crate::provider::parts::{NAMING_FIELDS, NOUNS, Noun, VALUE_FIELDS, WRAPPERS};

/// The most characters of an element's name that are shown.
const LONGEST_NAME: usize = 60;

/// What is known of a list, for naming its elements.
pub struct ListKind<'k> {
    /// The key under which it stands, if any.
    pub key: &'k str,
    /// Whether any side has more than one element.
    pub has_several: bool,
    pub is_xml: bool,
}

#[derive(Default)]
pub struct Trail(Vec<Crumb>);

enum Crumb {
    Key {
        key: String,
        is_xml: bool,
    },
    Element {
        /// Its position. It has none if it stands alone in place of a list.
        slot: Option<Slot>,
        called: Called,
    },
    /// A line of a text, by its number in the live text unless it is new.
    Line {
        number: usize,
        is_new: bool,
    },
    /// A word for people, such as `decoded`, that is no step of a path.
    Remark(String),
}

/// How people are told which element is meant.
enum Called {
    /// It needs no name, being the only one, or a value that is shown anyway.
    Nothing,
    /// `tolerations[2]`
    Position(u32),
    /// `listeners "https"`
    Name(String),
    /// `container "api"`, in place of the list's key if it has one.
    Phrase { phrase: String, replaces_key: bool },
}

impl Trail {
    pub fn is_started(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn push_key(&mut self, key: &str, is_xml: bool) {
        let key = key.to_owned();
        self.0.push(Crumb::Key { key, is_xml });
    }

    pub fn push_element(&mut self, list: &ListKind, aligned: &Aligned, element: &Value) {
        let slot = aligned.slot;
        let position = slot.live.or(slot.planned).or(aligned.state);
        let called = called(list, position.unwrap_or_default(), element);
        self.0.push(Crumb::Element {
            slot: Some(slot),
            called,
        });
    }

    /// Names a map that stands for a list of one, as a policy's only statement may.
    pub fn push_lone_element(&mut self, key: &str, element: &Value) {
        let list = ListKind {
            key,
            has_several: false,
            is_xml: false,
        };
        let is_element = noun_for(&list, element).is_some_and(|noun| noun.qualifier.is_some());
        let called = if is_element {
            called(&list, 0, element)
        } else {
            Called::Nothing
        };
        self.0.push(Crumb::Element { slot: None, called });
    }

    pub fn push_line(&mut self, number: usize) {
        self.0.push(Crumb::Line {
            number,
            is_new: false,
        });
    }

    /// Goes to a line that only the planned text has.
    pub fn push_new_line(&mut self, number: usize) {
        self.0.push(Crumb::Line {
            number,
            is_new: true,
        });
    }

    pub fn push_remark(&mut self, remark: impl Into<String>) {
        self.0.push(Crumb::Remark(remark.into()));
    }

    pub fn pop(&mut self) {
        self.0.pop();
    }

    /// The trail as a row's attribute is spelled, with a line's number after it.
    pub fn path(&self) -> String {
        let mut steps = Vec::new();
        let mut line = String::new();

        for crumb in &self.0 {
            match crumb {
                Crumb::Key { key, .. } => steps.push(Step::Key(key.into())),
                Crumb::Element { slot, .. } => steps.extend(slot.map(Step::Index)),
                Crumb::Line { number, .. } => line = format!(" line {number}"),
                Crumb::Remark(_) => {}
            }
        }
        (Path(steps).text() + &line).trim_start().to_owned()
    }

    /// The trail as a person would say it.
    pub fn place(&self) -> String {
        let mut place = PlaceInWords::default();

        for crumb in &self.0 {
            match crumb {
                Crumb::Key { key, is_xml: true } if key == OWN_TEXT => {}
                Crumb::Key { key, is_xml } => place.add_key(key, *is_xml),
                Crumb::Element { called, .. } => place.add_element(called),
                Crumb::Line {
                    number,
                    is_new: true,
                } => place.add_phrase(format!("new line {number}")),
                Crumb::Line { number, .. } => place.add_phrase(format!("line {number}")),
                Crumb::Remark(remark) => place.add_phrase(remark.clone()),
            }
        }
        place.finish()
    }
}

/// A place that is being put into words: phrases with commas between them.
#[derive(Default)]
struct PlaceInWords {
    phrases: Vec<String>,
    /// The keys since the last phrase, which will make one together.
    keys: Vec<String>,
    /// Whether the last phrase names an element.
    follows_a_name: bool,
}

impl PlaceInWords {
    fn add_key(&mut self, key: &str, is_xml: bool) {
        // The first key needs no brackets for its dots, as in a properties file's `pool.size`.
        let is_dotted_name = self.keys.is_empty() && key.split('.').all(text::is_bare_key);

        if is_xml || is_dotted_name || text::is_bare_key(key) {
            self.keys.push(text::one_line(key).into_owned());
        } else {
            self.keys.push(format!("[{}]", quoted(key)));
        }
    }

    fn add_element(&mut self, called: &Called) {
        match called {
            Called::Nothing => {}
            Called::Position(position) => self.keys.push(format!("[{position}]")),
            Called::Name(name) => {
                let list = self.take_keys();
                let list = if list.is_empty() { "element" } else { &list };
                self.add_phrase(format!("{list} {name}"));
                self.follows_a_name = true;
            }
            Called::Phrase {
                phrase,
                replaces_key,
            } => {
                if *replaces_key {
                    self.keys.pop();
                }
                if self.keys.iter().all(|key| WRAPPERS.contains(&key.as_str())) {
                    self.keys.clear();
                }
                self.add_phrase(phrase.clone());
                self.follows_a_name = true;
            }
        }
    }

    fn add_phrase(&mut self, phrase: String) {
        self.close_keys();
        self.phrases.push(phrase);
        self.follows_a_name = false;
    }

    fn close_keys(&mut self) {
        let keys = self.take_keys();
        let goes_without_saying = self.follows_a_name && VALUE_FIELDS.contains(&keys.as_str());
        if !keys.is_empty() && !goes_without_saying {
            self.phrases.push(keys);
        }
    }

    fn take_keys(&mut self) -> String {
        let mut joined = String::new();
        for key in self.keys.drain(..) {
            if !joined.is_empty() && !key.starts_with('[') {
                joined.push('.');
            }
            joined += &key;
        }
        joined
    }

    fn finish(mut self) -> String {
        self.close_keys();
        if self.phrases.is_empty() {
            return "element".to_owned();
        }
        self.phrases.join(", ")
    }
}

fn called(list: &ListKind, position: u32, element: &Value) -> Called {
    if !element.is_map() && !element.is_list() {
        return Called::Nothing;
    }
    if let Some((kind, name)) = kind_and_name(element) {
        return Called::Phrase {
            phrase: format!("{} {}", text::one_line(kind), quoted_name(name)),
            replaces_key: false,
        };
    }

    match (noun_for(list, element), name_of(element)) {
        (Some(noun), name) => Called::Phrase {
            phrase: phrase(noun, name, position, element),
            replaces_key: !list.key.is_empty(),
        },
        (None, Some(name)) => Called::Name(quoted_name(name)),
        (None, None) if list.has_several => Called::Position(position),
        (None, None) => Called::Nothing,
    }
}

fn noun_for(list: &ListKind, element: &Value) -> Option<&'static Noun> {
    if list.is_xml {
        return None;
    }

    let has = |field: &&str| *element.get(field) != Value::Absent;
    NOUNS.iter().find(|noun| match list.key {
        "" => !noun.telltales.is_empty() && noun.telltales.iter().all(has),
        key => noun.lists.contains(&key),
    })
}

/// `statement "Guard" (Deny)`. An element with no name is counted from 1, as in `rule #3`.
fn phrase(noun: &Noun, name: Option<&str>, position: u32, element: &Value) -> String {
    let name = match name {
        Some(name) if noun.is_bare && text::is_bare_key(name) => {
            text::truncate(name, LONGEST_NAME).into_owned()
        }
        Some(name) => quoted_name(name),
        None => format!("#{}", position + 1),
    };

    let qualifier = noun
        .qualifier
        .and_then(|field| usable_text(element.get(field)));
    match qualifier {
        Some(qualifier) if text::is_bare_key(qualifier) => {
            format!("{} {name} ({qualifier})", noun.word)
        }
        _ => format!("{} {name}", noun.word),
    }
}

/// What an element is called by one of its own fields.
pub fn name_of<'v>(element: &'v Value) -> Option<&'v str> {
    if let Some((_, name)) = kind_and_name(element) {
        return Some(name);
    }

    NAMING_FIELDS
        .iter()
        .find_map(|field| match element.get(field) {
            // In XML, the field is a child element.
            Value::List(children) if children.len() == 1 => usable_text(children[0].get(OWN_TEXT)),
            field => usable_text(field),
        })
}

/// The kind and the name of a Kubernetes object.
pub fn kind_and_name<'v>(object: &'v Value) -> Option<(&'v str, &'v str)> {
    let kind = usable_text(object.get("kind"))?;
    let name = usable_text(object.get("metadata").get("name"))?;
    Some((kind, name))
}

fn usable_text<'v>(value: &'v Value) -> Option<&'v str> {
    // A numbered placeholder ends otherwise than the plain one.
    let start_of_placeholder = HIDDEN.trim_end_matches(')');
    value
        .scalar()
        .filter(|text| !text.is_empty() && !text.contains(start_of_placeholder))
}

/// An element's name, cut and in quotes. A number, such as a port, needs none.
fn quoted_name(name: &str) -> String {
    let name = text::truncate(name, LONGEST_NAME);
    if name.bytes().all(|byte| byte.is_ascii_digit()) {
        return name.into_owned();
    }
    quoted(&name)
}

fn quoted(text: &str) -> String {
    let mut out = String::new();
    text::push_quoted(&mut out, text, '"');
    out
}
