//! The report of `adopt`.

use anstyle::Style;
use serde_json::{Map, json};

use super::listing::{Listing, ListingItem};
use super::terminal::{BOLD, DIM, GREEN, PLAIN, RED, Terminal, YELLOW};
use crate::adopt::{Adoptee, Adoption, Fate, Remark, RemarkKind};
use crate::files;
use crate::model::text;

const TOPICS: [(RemarkKind, &str); 3] = [
    (RemarkKind::HarmlessApply, "one harmless apply follows"),
    (RemarkKind::LeftOut, "left out of the code"),
    (RemarkKind::Unmanaged, "stays unmanaged"),
];

pub struct AdoptionReport<'a> {
    pub adoptees: &'a [Adoptee],
    pub adoption: &'a Adoption,
    pub is_preview: bool,
    /// Why there is nothing to adopt, if there is nothing.
    pub idle_because: Option<String>,
}

impl AdoptionReport<'_> {
    fn with_fate(&self, fate: Fate) -> impl Iterator<Item = &Adoptee> {
        self.adoptees
            .iter()
            .filter(move |adoptee| adoptee.fate == fate)
    }

    fn count(&self, fate: Fate) -> usize {
        self.with_fate(fate).count()
    }

    fn remarks(&self, topic: RemarkKind) -> Vec<&Remark> {
        let all = self.adoptees.iter().flat_map(|adoptee| &adoptee.remarks);
        all.filter(|remark| remark.topic == topic).collect()
    }

    fn parts(&self) -> usize {
        self.adoptees
            .iter()
            .map(|adoptee| adoptee.parts.len())
            .sum()
    }

    /// Whether a selected object was not adopted.
    pub fn falls_short(&self) -> bool {
        self.count(Fate::Failed) + self.count(Fate::Drafted) > 0
    }

    fn outcome(&self) -> &'static str {
        if !self.falls_short() {
            "succeeded"
        } else if self.adoption.files.is_empty() {
            "failed"
        } else {
            "partial"
        }
    }

    fn totals(&self) -> Vec<(&'static str, usize)> {
        let withheld = self.count(Fate::Withheld);
        vec![
            ("selected", self.adoptees.len() - withheld),
            ("adopted", self.count(Fate::Adopted)),
            ("drafted", self.count(Fate::Drafted)),
            ("failed", self.count(Fate::Failed)),
            ("withheld", withheld),
        ]
    }

    fn headline(&self) -> String {
        if let Some(why) = &self.idle_because {
            return format!("Nothing to adopt: {why}.");
        }
        if self.is_preview {
            let selected = self.count(Fate::Selected);
            let withheld = self.count(Fate::Withheld);
            return format!(
                "Preview: {selected} selected and {withheld} withheld. --write adopts them."
            );
        }

        let totals = self.totals().into_iter();
        let totals: Vec<String> = totals
            .filter(|(name, count)| *count > 0 || *name == "adopted")
            .map(|(name, count)| format!("{count} {name}"))
            .collect();
        let parts = match self.parts() {
            0 => String::new(),
            parts => format!(" with {},", text::count(parts, "part")),
        };
        let plans = text::count(self.adoption.plans, "plan");
        format!(
            "Outcome: {}. {},{parts} in {plans}.",
            self.outcome(),
            text::and_list(&totals)
        )
    }

    fn file_names(&self) -> Vec<String> {
        self.adoption
            .files
            .iter()
            .map(|file| files::portable(file))
            .collect()
    }

    /// What the user does now, if anything was written.
    fn next(&self) -> Option<String> {
        let files = self.file_names();
        if files.is_empty() {
            return None;
        }

        let mut next = format!(
            "Wrote {}. Review the code, and apply. ",
            text::and_list(&files)
        );
        next += if self.count(Fate::Drafted) > 0 {
            "That imports these objects, and changes the drafted ones."
        } else if self.remarks(RemarkKind::HarmlessApply).is_empty() {
            "That only imports these objects."
        } else {
            "That imports these objects, and stores settings that only the provider knows. It alters no live value."
        };
        Some(next)
    }

    pub fn listing(&self) -> Listing {
        let facts = [
            ("outcome", json!(self.outcome())),
            ("preview", json!(self.is_preview)),
            ("file", json!(self.file_names().first())),
            ("files", json!(self.file_names())),
            ("plans", json!(self.adoption.plans)),
            ("nothing_to_adopt", json!(self.idle_because)),
        ];

        let mut notes = Vec::new();
        for (topic, title) in TOPICS {
            let remarks = self.remarks(topic).into_iter();
            notes.extend(
                remarks.map(|remark| format!("{}: {title}: {}", remark.address, remark.text)),
            );
        }

        Listing {
            headline: self.headline(),
            noun: "objects",
            columns: vec!["status", "type", "id", "address", "reason"],
            items: self.adoptees.iter().map(item).collect(),
            totals: self.totals(),
            facts: members(facts),
            notes,
        }
    }

    pub fn table(&self, terminal: Terminal) -> String {
        let style = if self.falls_short() { RED.bold() } else { BOLD };
        let mut out = terminal.wrapped(style, "", &self.headline());

        for (fate, style) in [
            (Fate::Failed, RED),
            (Fate::Withheld, YELLOW),
            (Fate::Drafted, YELLOW),
            (Fate::Selected, PLAIN),
            (Fate::Adopted, GREEN),
        ] {
            out += &self.objects(fate, style, terminal);
        }
        for (topic, title) in TOPICS {
            out += &remarks(title, self.remarks(topic), terminal);
        }

        if let Some(next) = self.next() {
            out += &terminal.heading(PLAIN, "Next");
            out += &terminal.wrapped(PLAIN, "", &next);
        }
        out
    }

    fn objects(&self, fate: Fate, style: Style, terminal: Terminal) -> String {
        if self.count(fate) == 0 {
            return String::new();
        }
        let mut out = terminal.heading(style, &format!("{fate} ({})", self.count(fate)));

        for adoptee in self.with_fate(fate) {
            let object = &adoptee.object;
            let title = match fate {
                Fate::Failed | Fate::Withheld => format!("{} {}", object.kind, object.id),
                _ => adoptee.address.clone(),
            };
            out += &terminal.wrapped(PLAIN, "", title.trim());

            if fate == Fate::Selected {
                out += &terminal.wrapped(DIM, "    ", &object.id);
            }
            for part in &adoptee.parts {
                out += &terminal.wrapped(DIM, "  + ", part);
            }
            for line in adoptee.why.lines() {
                out += &terminal.wrapped(DIM, "    ", line);
            }
        }
        out
    }
}

/// The remarks of one topic under a heading. Resources of which the same is said share a line.
fn remarks(title: &str, mut remarks: Vec<&Remark>, terminal: Terminal) -> String {
    if remarks.is_empty() {
        return String::new();
    }
    let mut out = terminal.heading(PLAIN, title);

    remarks.dedup();
    let mut subject = String::new();
    for alike in remarks.chunk_by(|a, b| a.text == b.text) {
        let addresses: Vec<&str> = alike.iter().map(|remark| &*remark.address).collect();
        let own_subject = text::some_of(&addresses, 5);
        if own_subject != subject {
            out += &terminal.wrapped(PLAIN, "", &own_subject);
            subject = own_subject;
        }
        for line in alike[0].text.lines() {
            out += &terminal.wrapped(DIM, "    ", line);
        }
    }
    out
}

fn item(adoptee: &Adoptee) -> ListingItem {
    let cells = [
        &*adoptee.fate.to_string(),
        &adoptee.object.kind,
        &adoptee.object.id,
        &adoptee.address,
        &adoptee.why,
    ];
    let remarks = adoptee.remarks.iter().map(|remark| {
        json!({"topic": remark.topic.to_string(), "address": remark.address, "text": remark.text})
    });
    let problems = match adoptee.fate {
        Fate::Failed | Fate::Drafted => vec![adoptee.why.clone()],
        _ => Vec::new(),
    };

    ListingItem {
        cells: cells.map(|cell| json!(cell)).into(),
        problems,
        details: members([
            ("parts", json!(adoptee.parts)),
            ("remarks", remarks.collect()),
        ]),
        ..ListingItem::default()
    }
}

fn members<const N: usize>(
    pairs: [(&str, serde_json::Value); N],
) -> Map<String, serde_json::Value> {
    pairs
        .into_iter()
        .map(|(key, value)| (key.to_owned(), value))
        .collect()
}
